//! ADK's tool calls and their responses.
//!
//! A client draws what `send_a2ui_json_to_client` has answered, and never sees a call that the tool refused. So a call of
//! that tool waits for its response. It is read itself only if none comes, or if it was refused and not made again.

use std::collections::{HashSet, VecDeque};

use super::{Call, Node, Out, said::hash, whole_call};
use crate::carrier::wire::MAX_EVENT_BYTES;

const SEND_TOOL: &str = "send_a2ui_json_to_client";

#[derive(Debug, Default)]
pub struct Calls {
    /// Hashes of the calls since the last response. A partial event and the aggregate may both hold one.
    unanswered: HashSet<u64>,
    /// Hashes of the ids of the responses that held messages. An artifact may repeat one.
    answered: HashSet<u64>,
    /// The arguments of the sending tool's calls that wait.
    waiting: VecDeque<String>,
    waiting_bytes: usize,
    /// The arguments of its last call, if it refused that.
    refused: Option<String>,
}

impl Calls {
    pub fn call(&mut self, call: Node<'_>, out: Out<'_>) {
        let name = call.text(["name"]);
        let arguments = call.text(["args"]);
        let is_piece = arguments.is_empty()
            || call.either("partialArgs", "partial_args").is_some()
            || call.either_text("willContinue", "will_continue") == "true";
        if is_piece || !self.unanswered.insert(hash((&name, &arguments))) {
            return;
        }
        if name != SEND_TOOL {
            return send(&name, &arguments, out);
        }
        self.refused = None;
        self.waiting_bytes += arguments.len();
        self.waiting.push_back(arguments.into_owned());
        if self.waiting_bytes > MAX_EVENT_BYTES {
            self.end(out);
        }
    }

    pub fn respond(&mut self, response: Node<'_>, out: Out<'_>) {
        self.unanswered = HashSet::new();
        let name = response.text(["name"]);
        let messages = response.get(["response", "validated_a2ui_json"]);
        let id = response.get(["id"]).unwrap_or(response).raw();
        let is_repeat = messages.is_some() && !self.answered.insert(hash(id));
        let call = if name == SEND_TOOL {
            self.waiting.pop_front()
        } else {
            None
        };
        self.waiting_bytes -= call.as_ref().map_or(0, String::len);
        match (messages, call) {
            (Some(_), None) if is_repeat => {}
            (Some(messages), _) => {
                let messages = String::from_utf8_lossy(messages.raw());
                send(&name, &format!(r#"{{"a2ui_json":{messages}}}"#), out);
            }
            (None, Some(call)) if response.get(["response", "error"]).is_some() => {
                self.refused = Some(call);
            }
            (None, Some(call)) => send(SEND_TOOL, &call, out),
            (None, None) => {}
        }
    }

    pub fn end(&mut self, out: Out<'_>) {
        self.waiting_bytes = 0;
        for arguments in self
            .refused
            .take()
            .into_iter()
            .chain(self.waiting.drain(..))
        {
            send(SEND_TOOL, &arguments, out);
        }
    }
}

fn send(name: &str, arguments: &str, out: Out<'_>) {
    let call = Call {
        name,
        arguments,
        ..Call::default()
    };
    whole_call(call, out);
}
