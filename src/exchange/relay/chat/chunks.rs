//! A reply as a stream of chunks.
//!
//! Each chunk of the first answer goes on with the text that is ready in the place of its own. The chunk that says why it
//! stopped, and any after that, wait for the last answer.

use serde_json::{Value, json};

use super::{Answers, Ending, Node, emptied_choice, put_text, usual_reason};

/// The members of a chunk that say which completion it is of.
const IDENTITY: [&str; 5] = ["id", "object", "created", "model", "system_fingerprint"];

#[derive(Default)]
pub struct Chunks {
    /// Those members of the first chunk that has a choice.
    identity: Option<Value>,
    ready: Vec<String>,
    waiting: Vec<Value>,
}

impl Chunks {
    pub fn pass(&mut self, event: Node<'_>, answers: &mut Answers) {
        let has_choice = event.list(["choices"]).next().is_some();
        if self.identity.is_none() && has_choice {
            let member = |key: &str| Some((key.to_owned(), event.get([key])?.value()));
            self.identity = Some(IDENTITY.into_iter().filter_map(member).collect());
        }
        match only_text(event).filter(|_| self.waiting.is_empty()) {
            Some(content) => {
                let text = json!(answers.take_text()).to_string();
                self.ready.push(event.with_replaced(content, &text));
            }
            None => self.pass_any(event.value(), answers),
        }
    }

    fn pass_any(&mut self, mut chunk: Value, answers: &mut Answers) {
        let is_usage = chunk["usage"].is_object();
        let Some(choice) = emptied_choice(&mut chunk) else {
            if chunk.is_object() && (is_usage || !self.waiting.is_empty()) {
                self.waiting.push(chunk);
            } else if chunk.is_object() {
                self.ready.push(chunk.to_string());
            }
            return;
        };
        // A server may answer with a whole reply, or say it all again at the end.
        let message = choice.as_object_mut().and_then(|it| it.remove("message"));
        if let Some(message) = message.filter(|_| choice["delta"].is_null()) {
            choice["delta"] = message;
        }
        put_text(&mut choice["delta"], &answers.take_text());
        let is_last = choice["finish_reason"]
            .as_str()
            .is_some_and(|it| !it.is_empty());
        if !is_last && self.waiting.is_empty() {
            return self.ready.push(chunk.to_string());
        }
        if says_anything(&choice["delta"]) {
            let delta = std::mem::replace(&mut choice["delta"], json!({}));
            self.ready.push(self.chunk(delta).to_string());
        }
        self.waiting.push(chunk);
    }

    /// The chunks that are ready, and one more for any text that none of them holds.
    pub fn take(&mut self, text: &str) -> Vec<String> {
        if !text.is_empty() {
            let chunk = self.chunk(json!({ "content": text }));
            self.ready.push(chunk.to_string());
        }
        std::mem::take(&mut self.ready)
    }

    /// A chunk of our own.
    fn chunk(&self, delta: Value) -> Value {
        let mut chunk = self.identity.clone().unwrap_or_else(|| json!({}));
        chunk["object"] = json!("chat.completion.chunk");
        chunk["choices"] = json!([{ "index": 0, "delta": delta, "finish_reason": null }]);
        chunk
    }

    /// The last chunks. A reply that has broken off gives no reason for stopping, since an error follows.
    pub fn finish(mut self, ending: Ending, is_broken: bool) -> Vec<String> {
        let mut chunks = self.take(&ending.text);
        let usual = usual_reason(&ending.calls);
        for (index, mut call) in ending.calls.into_iter().enumerate() {
            call["index"] = json!(index);
            chunks.push(self.chunk(json!({ "tool_calls": [call] })).to_string());
        }
        let mut last = std::mem::take(&mut self.waiting);
        let has_reason = |chunk: &Value| chunk["choices"][0]["finish_reason"].is_string();
        let at = last.iter().position(has_reason).unwrap_or_else(|| {
            let mut chunk = self.chunk(json!({}));
            chunk["choices"][0]["finish_reason"] = json!((!is_broken).then_some(usual));
            last.insert(0, chunk);
            0
        });
        for chunk in last.iter_mut().filter(|chunk| has_reason(chunk)) {
            if let Some(reason) = ending.reason {
                chunk["choices"][0]["finish_reason"] = json!(reason);
            }
        }
        last[at]["emitgate"] = ending.report;
        if !ending.usage.is_null() {
            let with_usage = last.iter().rposition(|chunk| chunk["usage"].is_object());
            last[with_usage.unwrap_or(at)]["usage"] = ending.usage;
        }
        chunks.extend(last.iter().map(Value::to_string));
        chunks
    }
}

/// The string of text in a chunk that says nothing else which we read. Nearly all are such.
fn only_text(event: Node<'_>) -> Option<Node<'_>> {
    let mut choices = event.list(["choices"]);
    let choice = choices.next()?;
    let delta = choice.get(["delta"])?;
    let lacks =
        |holder: Node<'_>, keys: &[&str]| keys.iter().all(|&key| holder.get([key]).is_none());
    let is_plain = choices.next().is_none()
        && choice.text(["index"]) == "0"
        && lacks(choice, &["finish_reason", "message", "text"])
        && lacks(delta, &["tool_calls", "function_call"]);
    delta
        .get(["content"])
        .filter(|it| is_plain && it.raw().starts_with(b"\""))
}

fn says_anything(delta: &Value) -> bool {
    let mut members = delta.as_object().into_iter().flatten();
    members.any(|(_, value)| !value.is_null() && value != "")
}
