//! Vendors' event streams, read down to the model's text.
//!
//! The [`Decoder`] cuts the stream into events, `vendors` says what each one means, and `answer` puts text and the
//! arguments of tool calls one after another. Reasoning is dropped.

mod answer;
mod arguments;
mod event;
mod vendors;

use std::{fmt, num::NonZeroUsize, str::FromStr};

use serde::{Deserialize, Serialize};
use sse_core::{SseDecoder, SseEvent};

use crate::{fault::wording::quote, json::Lexer};
use answer::Answer;
use event::Node;

/// The most bytes in one event. The last one of a stream may repeat the whole answer.
const MAX_EVENT_BYTES: usize = 64 << 20;
/// How much is kept of a response that has shown no event, since it may be an error in plain JSON.
const MAX_BODY_BYTES: usize = 64 << 10;

/// A vendor's streaming API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// `openai`: Chat Completions, and the servers that are compatible with it.
    OpenAi,
    /// `openai-responses`: the Responses API.
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    /// `anthropic`: the Messages API.
    Anthropic,
    /// `gemini`: `streamGenerateContent` with `alt=sse`.
    Gemini,
    /// `ollama`: `/api/chat` and `/api/generate`.
    Ollama,
}

impl Provider {
    /// Every provider.
    pub const ALL: [Self; 5] = [Self::OpenAi, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Ollama];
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

/// Why an answer ended. Each reason holds the vendor's own word or message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "stop", content = "reason", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// The model said all that it meant to.
    Finished(String),
    /// The answer was cut short, by a limit on tokens or a lost connection.
    Cut(String),
    /// The model or a filter declined.
    Refused(String),
    /// The vendor reported an error.
    Failed(String),
}

impl Stop {
    pub(crate) fn unfinished() -> Self {
        Self::Cut("the stream ended before its last event".to_owned())
    }
}

impl Default for Stop {
    fn default() -> Self {
        Self::Finished(String::new())
    }
}

/// Reads one answer's event stream.
#[derive(Debug)]
pub struct Decoder {
    provider: Provider,
    sse: SseDecoder,
    /// Ollama's unfinished line, or for the others all that came before the first event.
    raw: Vec<u8>,
    has_events: bool,
    lexer: Lexer,
    answer: Answer,
}

impl Decoder {
    /// With `any_arguments`, every tool call's arguments are text. Otherwise only the A2UI in them is.
    pub fn new(provider: Provider, any_arguments: bool) -> Self {
        let sse = SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(MAX_EVENT_BYTES));
        let (lexer, answer) = (Lexer::new(512), Answer::new(any_arguments));
        Self { provider, sse, raw: Vec::new(), has_events: false, lexer, answer }
    }

    /// Gives the model's text in these bytes.
    pub fn push(&mut self, bytes: &[u8]) -> &[u8] {
        self.answer.text.clear();
        self.read(bytes, false);
        &self.answer.text
    }

    /// Gives the text that was held back and the reason why the answer ended, and makes ready for the next.
    pub fn end(&mut self) -> (Vec<u8>, Stop) {
        self.answer.text.clear();
        let body = if self.has_events { Vec::new() } else { self.raw.clone() };
        self.read(b"\n\n", true);
        let body = body.trim_ascii();
        if !self.has_events && !body.is_empty() {
            // An error may be the whole body of the response, which for Gemini is a list of one.
            let error = Node::parse(&mut self.lexer, body).and_then(|root| root.items().next().unwrap_or(root).error());
            let hint = if self.provider == Provider::Gemini { "; ask for it with alt=sse" } else { "" };
            let other = || format!("the input is not an event stream from {}{hint}: {}", self.provider, quote(body));
            self.answer.stop(Stop::Failed(error.unwrap_or_else(other)));
        }
        std::mem::replace(self, Self::new(self.provider, self.answer.any_arguments)).answer.end()
    }

    fn read(&mut self, mut bytes: &[u8], is_last: bool) {
        if self.provider == Provider::Ollama {
            for part in bytes.split_inclusive(|&byte| byte == b'\n') {
                let mut line = std::mem::take(&mut self.raw);
                line.extend_from_slice(&part[..part.len().min(MAX_EVENT_BYTES - line.len())]);
                if part.ends_with(b"\n") {
                    self.event(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line), is_last);
                    line.clear();
                }
                self.raw = line;
            }
            return;
        }
        if !self.has_events {
            self.raw.extend_from_slice(&bytes[..bytes.len().min(MAX_BODY_BYTES - self.raw.len())]);
        }
        while let Some(event) = self.sse.next(&mut bytes) {
            match event {
                Ok(SseEvent::Message(event)) if event.event == "error" => {
                    self.event(event.data.as_bytes(), true);
                    self.answer.stop(Stop::Failed(event.data));
                }
                Ok(SseEvent::Message(event)) => self.event(event.data.as_bytes(), is_last),
                Ok(SseEvent::Retry(_)) => {}
                Err(_) => self.answer.stop(Stop::Failed("an event is longer than 64 MiB".to_owned())),
            }
        }
    }

    fn event(&mut self, data: &[u8], is_last: bool) {
        let data = data.trim_ascii();
        // Text that follows a lost event could join up into something that the model never wrote.
        if data.is_empty() || self.answer.has_failed() {
            return;
        }
        self.has_events = true;
        match Node::parse(&mut self.lexer, data) {
            Some(event) => vendors::read(self.provider, event, &mut self.answer),
            None if data == b"[DONE]" && self.provider == Provider::OpenAi => self.answer.stop(Stop::default()),
            None if is_last || matches!(data, b"[DONE]" | b"ping" | b"keep-alive" | b"keepalive") => {}
            None => self.answer.stop(Stop::Failed(format!("an event is not JSON: {}", quote(data)))),
        }
    }
}
