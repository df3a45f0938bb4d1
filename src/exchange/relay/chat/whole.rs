//! A reply in one piece: the first answer's, with the guarded text and calls in it.

use serde_json::{Value, json};

use super::{Ending, Node, emptied_choice, put_text};

#[derive(Default)]
pub struct Whole {
    reply: Option<Value>,
}

impl Whole {
    pub fn keep(&mut self, event: Node<'_>) {
        let mut choices = event.list(["choices"]);
        if choices.any(|choice| choice.get(["message"]).is_some()) {
            self.reply.get_or_insert_with(|| event.value());
        }
    }

    /// There is none if the upstream has sent no completion.
    pub fn finish(self, ending: Ending) -> Option<String> {
        let mut reply = self.reply?;
        let choice = emptied_choice(&mut reply)?;
        put_text(&mut choice["message"], &ending.text);
        if !ending.calls.is_empty() {
            choice["message"]["tool_calls"] = json!(ending.calls);
        }
        if let Some(reason) = ending.reason {
            choice["finish_reason"] = json!(reason);
        }
        if !ending.usage.is_null() {
            reply["usage"] = ending.usage;
        }
        reply["emitgate"] = ending.report;
        Some(reply.to_string())
    }
}
