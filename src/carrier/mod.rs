//! Vendors' event streams, read down to the model's text.
//!
//! The [`Decoder`] has three stages. `wire` cuts the stream into events. `vendors` turns each event into typed parts:
//! text, a tool call with its name and id, a stop. `answer` puts the text, and the messages that `arguments` finds in
//! the calls, one after another for the gate. Reasoning is dropped.

mod a2a_part;
pub(crate) mod ag_ui;
mod answer;
mod arguments;
mod decoded;
mod event;

mod part;
mod stop;
mod tool;
mod vendors;
mod wire;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{fault::wording::quote, json::Lexer};
pub use a2a_part::A2aVersion;
use answer::Answer;
pub(crate) use answer::Ending;
pub use decoded::{Decoded, decoded};
pub(crate) use event::Node;
pub(crate) use part::Part;
pub use stop::Stop;
#[cfg(feature = "tools")]
pub(crate) use tool::RENDER_TOOL;
pub(crate) use tool::Tool;
pub(crate) use vendors::Reader;
pub(crate) use vendors::ai_sdk;
pub(crate) use wire::{Piece, Wire};
#[cfg(feature = "cli")]
pub(crate) use {answer::LatestCall, part::Call, vendors::read_chat_message};

/// The deepest that an event or a call's arguments may nest.
pub(crate) const MAX_NESTING: usize = 512;

/// A vendor's streaming API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Provider {
    /// `openai`: Chat Completions, and the servers that are compatible with it.
    OpenAi,
    /// `openai-responses`: the Responses API.
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    /// `anthropic`: the Messages API.
    Anthropic,
    /// `gemini`: `generateContent` and `streamGenerateContent`.
    Gemini,
    /// `ollama`: `/api/chat` and `/api/generate`.
    Ollama,
    /// `a2a`: an agent's reply or event stream in the Agent2Agent protocol, 0.3 or 1.0.
    A2a,
    /// `adk`: the events of Google's Agent Development Kit.
    Adk,
    /// `ag-ui`: the events of an AG-UI run.
    #[serde(rename = "ag-ui")]
    AgUi,
    /// `ai-sdk`: the parts of the Vercel AI SDK's `fullStream`, of a model's stream or of a UI message stream.
    #[serde(rename = "ai-sdk")]
    AiSdk,
}

impl Provider {
    /// The vendors of models.
    pub const ALL: [Self; 5] = [
        Self::OpenAi,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::Ollama,
    ];

    /// The frameworks, which carry a model's answer and cannot be asked for one.
    pub const FRAMEWORKS: [Self; 4] = [Self::A2a, Self::Adk, Self::AgUi, Self::AiSdk];
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Provider {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// Reads one answer's event stream.
#[derive(Debug)]
pub struct Decoder {
    wire: Wire,
    /// Reads the data of server-sent events.
    lexer: Lexer,
    events: Events,
}

/// What the events so far have come to.
#[derive(Debug)]
struct Events {
    reader: Reader,
    answer: Answer,
    /// Whether any event was the vendor's own.
    has_own: bool,
    /// A quotation of the first thing that was not understood.
    unknown: Option<String>,
}

impl Decoder {
    /// With `any_arguments`, every tool call's arguments are text. Otherwise only the A2UI in them is.
    pub fn new(provider: Provider, any_arguments: bool) -> Self {
        let events = Events {
            reader: Reader::new(provider),
            answer: Answer::new(any_arguments),
            has_own: false,
            unknown: None,
        };
        Self {
            wire: Wire::new(provider == Provider::Ollama),
            lexer: Lexer::new(MAX_NESTING),
            events,
        }
    }

    /// Takes calls of this tool to be those of the render tool too.
    pub fn with_tool(mut self, name: Option<&str>) -> Self {
        self.events.answer.render_tool = name.map(Box::from);
        self
    }

    /// Tells it, before an answer, which surfaces there are. AG-UI creates a surface each time that it tells of it.
    pub fn recall(&mut self, surfaces: impl FnOnce() -> Vec<String>) {
        if self.events.reader.provider == Provider::AgUi {
            self.events.reader.run.recall(surfaces());
        }
    }

    /// Gives the model's text in these bytes, for [`decoded`] to take apart.
    pub fn push(&mut self, bytes: &[u8]) -> &[u8] {
        self.events.answer.text.clear();
        self.wire.push(bytes, &mut |piece| {
            self.events.take(&mut self.lexer, piece, false)
        });
        &self.events.answer.text
    }

    /// Gives the text that was held back and the reason why the answer ended, and makes ready for the next.
    pub fn end(&mut self) -> Ending {
        let next = Self::new(
            self.events.reader.provider,
            self.events.answer.any_arguments,
        );
        let next = next.with_tool(self.events.answer.render_tool.as_deref());
        let Self {
            wire,
            mut lexer,
            mut events,
        } = std::mem::replace(self, next);
        events.answer.text.clear();
        wire.end(&mut |piece| events.take(&mut lexer, piece, true));
        events.end()
    }
}

/// What a [`Decoder`] would make of an answer that is one call, and ends for this reason.
pub fn decode_call(
    name: &str,
    arguments: &str,
    any_arguments: bool,
    render_tool: Option<&str>,
    stop: Stop,
) -> Ending {
    let mut answer = Answer::new(any_arguments);
    answer.render_tool = render_tool.map(Box::from);
    answer.take(Part::Call(part::Call {
        name,
        arguments,
        ..part::Call::default()
    }));
    answer.stop(stop);
    answer.end()
}

impl Events {
    fn take(&mut self, lexer: &mut Lexer, piece: Piece<'_>, is_last: bool) {
        // Text that follows a lost event could join up into something that the model never wrote.
        if self.answer.has_failed() {
            return;
        }
        match piece {
            Piece::Event(event) => self.read_event(event),
            Piece::Data(data) => self.read_data(lexer, data.trim_ascii(), is_last),
            Piece::Error(data) => {
                let message =
                    Node::parse(lexer, data).map(|error| error.error().unwrap_or(error.message()));
                self.fail(
                    message
                        .unwrap_or_else(|| String::from_utf8_lossy(data.trim_ascii()).into_owned()),
                );
            }
            Piece::Other(line) => self.note_unknown(line.trim_ascii()),
            Piece::TooLong => self.fail("an event is longer than 64 MiB".to_owned()),
        }
    }

    /// Data holds several events if the server leaves out the blank lines between them.
    fn read_data(&mut self, lexer: &mut Lexer, mut data: &[u8], is_last: bool) {
        while !data.is_empty() && !self.answer.has_failed() {
            let Some(root) = Node::parse(lexer, data) else {
                return self.read_word(data, is_last);
            };
            let single = if root.is_array() { None } else { Some(root) };
            for event in root.items().chain(single) {
                self.read_event(event);
            }
            data = data[root.raw().len()..].trim_ascii_start();
        }
    }

    fn read_event(&mut self, event: Node<'_>) {
        let mut is_unknown = false;
        let is_own = self.reader.read(event, &mut |part| {
            is_unknown |= matches!(part, Part::Unknown);
            self.answer.take(part);
        });
        self.has_own |= is_own;
        if is_unknown || !is_own {
            self.note_unknown(event.raw());
        }
        if !is_own && let Some(speaker) = vendors::speaker(event) {
            self.fail(format!(
                "the events are in the form of {speaker}, not of {}",
                self.reader.provider
            ));
        }
    }

    /// Reads data that is not JSON.
    fn read_word(&mut self, data: &[u8], is_last: bool) {
        match data {
            b"[DONE]" if self.reader.provider == Provider::OpenAi => {
                self.answer.stop(Stop::default())
            }
            b"[DONE]" | b"ping" | b"keep-alive" | b"keepalive" => {}
            // The stream was cut within this event, which matters only if it has not said that it is over.
            [b'{' | b'[', ..] if is_last => {}
            _ if is_last => self.note_unknown(data),
            _ => self.fail(format!("an event is not JSON: {}", quote(data))),
        }
    }

    fn note_unknown(&mut self, text: &[u8]) {
        self.unknown.get_or_insert_with(|| quote(text));
    }

    fn fail(&mut self, reason: String) {
        self.answer.stop(Stop::Failed(reason));
    }

    /// An empty answer is believed only if all of its stream was understood.
    fn end(mut self) -> Ending {
        self.reader.end(&mut |part| self.answer.take(part));
        let provider = self.reader.provider;
        let is_empty = !self.answer.has_content;
        let ending = self.answer.end();
        let stop = &ending.stop;
        let is_finished = matches!(stop, Stop::Finished(_));
        let reason = match self.unknown {
            Some(unknown) if !self.has_own && (is_finished || *stop == Stop::unfinished()) => {
                format!("the input is not an event stream from {provider}: {unknown}")
            }
            Some(unknown) if is_empty && is_finished => {
                format!("no answer could be read from events like {unknown}")
            }
            None if !self.has_own && is_finished => {
                "the stream ended with no event in it".to_owned()
            }
            _ => return ending,
        };
        Ending {
            stop: Stop::Failed(reason),
            ..ending
        }
    }
}
