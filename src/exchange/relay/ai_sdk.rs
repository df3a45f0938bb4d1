//! The parts of an AI SDK model's stream in, guarded parts out, over the answers of one exchange.

use serde_json::{Value, json};

use super::{
    Relayed,
    answers::{Answers, Call, Mended},
    readable, usage,
};
use crate::{
    Catalogs, Options, Outcome, Request, Stop,
    carrier::{MAX_NESTING, Node, ai_sdk},
    json::Lexer,
};

/// Guards the stream of a language model of the Vercel AI SDK, and has the model asked again while it owes something.
///
/// Give it the parts for text, for tool calls, for errors and `finish`. If nothing is wrong, their text and their calls
/// come out as they went in.
#[derive(Debug)]
pub struct AiSdkGuard {
    answers: Answers,
    /// The text block that is open, and the part that ends it, which waits for whatever a retry adds.
    block: Option<(String, Option<String>)>,
    /// The calls for UI in the first answer, and in the retry that is being read.
    calls: Vec<HeldCall>,
    retry_calls: Vec<HeldCall>,
    has_other_calls: bool,
    stop: Option<Stop>,
    /// The last `finish`, with the usage of all answers.
    finish: Option<Value>,
    out: Vec<Relayed>,
}

#[derive(Debug)]
struct HeldCall {
    id: String,
    call: Call,
    parts: Vec<String>,
}

impl AiSdkGuard {
    /// Starts an exchange of up to `retries + 1` answers.
    pub fn new(catalogs: &Catalogs, options: Options, retries: u32) -> Self {
        Self {
            answers: Answers::new(catalogs, options, retries),
            block: None,
            calls: Vec::new(),
            retry_calls: Vec::new(),
            has_other_calls: false,
            stop: None,
            finish: None,
            out: Vec::new(),
        }
    }

    /// Takes up the surfaces that the assistant has drawn in a `prompt`, so that the answer may update them.
    pub fn recall(&mut self, prompt: &[Value]) {
        for message in prompt.iter().filter(|it| it["role"] == "assistant") {
            self.answers.recall(|gate| {
                for part in message["content"].as_array().into_iter().flatten() {
                    let text = |key: &str| part[key].as_str().unwrap_or_default();
                    _ = match text("type") {
                        "text" => gate.push(text("text").as_bytes()),
                        "tool-call" => gate.push_call(text("toolName"), &part["input"].to_string()),
                        _ => continue,
                    };
                }
            });
        }
    }

    /// Takes the JSON text of one part, and gives what can now be passed on.
    #[must_use = "it holds the parts to pass on"]
    pub fn push(&mut self, text: &str) -> Vec<Relayed> {
        match Node::parse(&mut Lexer::new(MAX_NESTING), readable(text).as_bytes()) {
            Some(part) => self.take(part, text),
            None => self.stop = Some(Stop::Failed("a part cannot be read".to_owned())),
        }
        std::mem::take(&mut self.out)
    }

    /// Whether the answer cannot be worth finishing, so that its stream is to be cancelled.
    pub fn has_stopped(&self) -> bool {
        self.answers.has_stopped()
    }

    /// Ends an answer, and gives what can now be passed on. The model is then to be asked again, unless there is an
    /// [`outcome`](Self::outcome).
    #[must_use = "it holds the parts to pass on"]
    pub fn end(&mut self) -> Vec<Relayed> {
        let calls = self.held().iter().map(|held| held.call.clone()).collect();
        self.retry_calls.clear();
        self.answers.end(calls, self.stop.take());
        self.pass_text();
        if self.outcome().is_some() {
            self.conclude();
        }
        std::mem::take(&mut self.out)
    }

    /// What to ask the model for the next answer.
    pub fn request(&self) -> &Request {
        self.answers.request()
    }

    /// How the exchange has ended, once it has.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.answers.outcome()
    }

    /// The calls for UI in the answer that is being read.
    fn held(&mut self) -> &mut Vec<HeldCall> {
        if self.answers.is_first() {
            &mut self.calls
        } else {
            &mut self.retry_calls
        }
    }

    fn pass(&mut self, part: impl ToString) {
        self.out.push(Relayed::Event(part.to_string()));
    }

    fn take(&mut self, part: Node<'_>, text: &str) {
        match &*part.text(["type"]) {
            "text-delta" => {
                self.answers.read_text(&part.text(["delta"]));
                self.pass_text();
            }
            kind @ ("tool-input-start" | "tool-input-delta" | "tool-input-end" | "tool-call") => {
                self.take_call(kind, part, text);
            }
            "error" => self.stop = Some(ai_sdk::failure(part)),
            "finish" => {
                self.stop.get_or_insert_with(|| ai_sdk::finish(part));
                let mut finish: Value = serde_json::from_str(text).unwrap_or_else(|_| json!({}));
                if let Some(earlier) = &self.finish {
                    usage::add(&mut finish["usage"], &earlier["usage"]);
                }
                self.finish = Some(finish);
            }
            _ if !self.answers.is_first() => {}
            "text-start" => {
                self.end_block();
                self.block = Some((part.text(["id"]).into_owned(), None));
                self.pass(text);
            }
            "text-end" => {
                let id = part.text(["id"]);
                if let Some((_, end)) = self.block.as_mut().filter(|(open, _)| *open == id) {
                    *end = Some(text.to_owned());
                }
            }
            _ => self.pass(text),
        }
    }

    fn take_call(&mut self, kind: &str, part: Node<'_>, text: &str) {
        let is_whole = kind == "tool-call";
        let id = part.text([if is_whole { "toolCallId" } else { "id" }]);
        let name = part.text(["toolName"]);
        let is_for_ui = self.answers.is_ui_tool(&name)
            || (is_whole && self.answers.holds_messages(&name, &part.text(["input"])));
        let held = self.held();
        let mut at = held.iter().rposition(|call| call.id == id);
        if at.is_none() && is_for_ui {
            at = Some(held.len());
            held.push(HeldCall {
                id: id.into_owned(),
                call: Call {
                    name: name.into_owned(),
                    arguments: String::new(),
                },
                parts: Vec::new(),
            });
        }
        let Some(HeldCall { call, parts, .. }) = at.map(|at| &mut held[at]) else {
            if self.answers.is_first() {
                self.has_other_calls |= is_whole;
                self.pass(text);
            }
            return;
        };
        parts.push(text.to_owned());
        if is_whole {
            call.arguments = part.text(["input"]).into_owned();
        } else {
            call.arguments += &part.text(["delta"]);
        }
    }

    /// Passes on the faults and the text that are ready.
    fn pass_text(&mut self) {
        let faults = self.answers.take_faults();
        self.out.extend(faults.into_iter().map(Relayed::Fault));
        let text = self.answers.take_text();
        if text.is_empty() {
            return;
        }
        if self.block.is_none() {
            self.pass(json!({ "type": "text-start", "id": "emitgate" }));
        }
        let (id, _) = self
            .block
            .get_or_insert_with(|| ("emitgate".to_owned(), None));
        let part = json!({ "type": "text-delta", "id": id, "delta": text });
        self.pass(part);
    }

    fn end_block(&mut self) {
        if let Some((id, end)) = self.block.take() {
            self.pass(end.unwrap_or_else(|| json!({ "type": "text-end", "id": id }).to_string()));
        }
    }

    fn conclude(&mut self) {
        self.end_block();
        let calls = std::mem::take(&mut self.calls);
        let passed = self.out.len();
        let mended = self.answers.mended_calls();
        if let Some(mended) = &mended {
            for new in mended {
                self.pass_call(&calls[new.at], new);
            }
        } else {
            for part in calls.iter().flat_map(|call| &call.parts) {
                self.pass(part);
            }
        }
        let has_calls = self.has_other_calls || self.out.len() > passed;
        let Some(mut finish) = self.finish.take() else {
            return;
        };
        // The last answer may have had calls where the first had none, or none where it had.
        if let Some(reason) = finish.pointer_mut("/finishReason/unified")
            && mended.is_some()
            && (reason == "stop" || reason == "tool-calls")
        {
            *reason = json!(if has_calls { "tool-calls" } else { "stop" });
        }
        self.pass(finish);
    }

    /// Passes on a call with other arguments, keeping what else its parts say.
    fn pass_call(&mut self, held: &HeldCall, new: &Mended) {
        let id = held.id.clone() + &new.id_ending;
        let read = |part: Option<&String>, kind: &str| {
            let part: Value = serde_json::from_str(part?).ok()?;
            (part["type"] == kind).then_some(part)
        };
        if let Some(mut start) = read(held.parts.first(), "tool-input-start") {
            start["id"] = json!(id);
            self.pass(start);
            self.pass(json!({ "type": "tool-input-delta", "id": id, "delta": new.arguments }));
            self.pass(json!({ "type": "tool-input-end", "id": id }));
        }
        let whole = read(held.parts.last(), "tool-call");
        let mut whole =
            whole.unwrap_or_else(|| json!({ "type": "tool-call", "toolName": held.call.name }));
        whole["toolCallId"] = json!(id);
        whole["input"] = json!(new.arguments);
        self.pass(whole);
    }
}
