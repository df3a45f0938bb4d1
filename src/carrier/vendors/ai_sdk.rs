//! The Vercel AI SDK: the parts of `fullStream`, of a language model's stream, and of a UI message stream.
//!
//! The three have the same types of part, and differ in the names of a few keys.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::{Call, Node, Out, Part, Stop, whole_call};

/// The parts that hold nothing of the answer, besides reasoning, sources and data.
const SILENT: &[&str] = &[
    "start",
    "start-step",
    "stream-start",
    "response-metadata",
    "message-metadata",
    "text-end",
    "tool-input-end",
    "tool-result",
    "tool-error",
    "tool-output-available",
    "tool-output-error",
    "tool-output-denied",
    "tool-approval-request",
    "file",
    "raw",
];

/// What the parts so far have said.
#[derive(Debug, Default)]
pub struct Steps {
    /// The calls whose input has come in deltas. It comes again, whole, after them.
    streamed: HashSet<String>,
    in_mid_line: bool,
    is_new_step: bool,
}

/// The text under the first of these keys that the part has.
fn any_of<'a>(part: Node<'a>, keys: &[&str]) -> Cow<'a, str> {
    let found = keys.iter().find_map(|key| part.get([key]));
    found.map_or(Cow::Borrowed(""), |value| value.text([]))
}

pub fn read(part: Node<'_>, steps: &mut Steps, out: Out<'_>) -> bool {
    let id = || any_of(part, &["toolCallId", "id"]);
    match &*part.text(["type"]) {
        "text-delta" | "text" => steps.say(&any_of(part, &["text", "delta", "textDelta"]), out),
        "text-start" => {}
        "tool-input-start" => out(Part::Call(Call {
            slot: &id(),
            name: &part.text(["toolName"]),
            ..Call::default()
        })),
        "tool-input-delta" => {
            let (slot, arguments) = (id(), any_of(part, &["delta", "inputTextDelta"]));
            if !arguments.is_empty() {
                steps.streamed.get_or_insert_with(&*slot, str::to_owned);
            }
            out(Part::Call(Call {
                slot: &slot,
                arguments: &arguments,
                ..Call::default()
            }));
        }
        // These also close a call that was cut, so one that has been streamed is left to end with the answer.
        "tool-call" | "tool-input-available" | "tool-input-error" => {
            if !steps.streamed.remove(&*id()) {
                let call = Call {
                    slot: &id(),
                    id: "",
                    name: &part.text(["toolName"]),
                    arguments: &any_of(part, &["input", "args"]),
                };
                whole_call(call, out);
            }
        }
        "finish-step" => {
            steps.is_new_step = true;
            let stop = finish(part);
            if !matches!(stop, Stop::Finished(_)) {
                out(Part::Stop(stop));
            }
        }
        "finish" => out(Part::Stop(finish(part))),
        "abort" => out(Part::Stop(Stop::Cut("aborted".to_owned()))),
        "error" => out(Part::Stop(failure(part))),
        other => {
            let families = ["reasoning", "source", "data-"];
            return SILENT.contains(&other) || families.iter().any(|it| other.starts_with(it));
        }
    }
    true
}

impl Steps {
    /// Each step's text starts a line.
    fn say(&mut self, text: &str, out: Out<'_>) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.is_new_step) && self.in_mid_line {
            out(Part::Text("\n"));
        }
        self.in_mid_line = !text.ends_with('\n');
        out(Part::Text(text));
    }
}

/// What a `finish` part says. The SDK has its own word, and beside it the vendor's.
pub fn finish(part: Node<'_>) -> Stop {
    let unified = part.get(["finishReason", "unified"]);
    let unified = unified.map_or_else(|| part.text(["finishReason"]), |word| word.text([]));
    let raw = part.get(["finishReason", "raw"]);
    let raw = raw.map_or_else(|| part.text(["rawFinishReason"]), |word| word.text([]));
    match (&*unified, Stop::of_reason(&raw)) {
        ("other" | "unknown", stop) => stop.unwrap_or_else(Stop::unfinished),
        ("error", Some(stop @ Stop::Failed(_))) => stop,
        (word, _) => Stop::of_reason(&word.replace('-', "_")).unwrap_or_default(),
    }
}

/// What an `error` part says. An `Error` that has been turned into JSON says nothing.
pub fn failure(part: Node<'_>) -> Stop {
    let words = part
        .error()
        .unwrap_or_else(|| part.text(["errorText"]).into_owned());
    Stop::Failed(if words.is_empty() {
        "error".to_owned()
    } else {
        words
    })
}
