//! AG-UI's events, as typed parts.
//!
//! One screen may be told three times in a run: by a tool call, by the activity snapshots that the official
//! middleware makes of that call, and by a tool's result. `repeats` lets each operation through once. `operations`
//! finds the operations in a result or an activity.

pub mod operations;
mod repeats;

use hashbrown::HashSet;

use super::{
    MAX_NESTING, Node, Part, Stop,
    part::Call,
    vendors::{Out, whole_call},
};
use crate::json::{Lexer, Step};
use operations::Activities;
use repeats::Repeats;

/// The official middleware's id for an activity is this, and then a call's id.
pub const ACTIVITY_PREFIX: &str = "a2ui-surface-";

/// The most calls that are followed at once, and the most bytes of their arguments that are kept.
const MAX_OPEN_CALLS: usize = 256;
const MAX_KEPT_BYTES: usize = 64 << 20;

/// The events that hold nothing of the answer start with these.
const SILENT: &[&str] = &[
    "STEP_",
    "STATE_",
    "REASONING_",
    "THINKING_",
    "SUBAGENT_",
    "RAW",
    "CUSTOM",
];

/// What the events of a run have said so far.
#[derive(Debug, Default)]
pub struct Run {
    /// The text message that is being read.
    message: String,
    has_text: bool,
    in_mid_line: bool,
    /// The text messages that are not the assistant's.
    others_messages: HashSet<String>,
    calls: HashSet<String>,
    answered_calls: HashSet<String>,
    /// The calls that have not ended, with their arguments.
    open: Vec<(String, String)>,
    kept_bytes: usize,
    /// The call that a chunk with no id goes on with.
    chunked: Option<String>,
    /// Follows the arguments of each open call in chunks, which has no event for its end.
    in_chunks: Vec<(String, Lexer)>,
    activities: Activities,
    repeats: Repeats,
}

/// What `RUN_FINISHED` or `RUN_ERROR` says.
pub fn stop(event: Node<'_>) -> Stop {
    if event.text(["type"]) == "RUN_ERROR" {
        return Stop::Failed(event.message());
    }
    match &*event.text(["outcome", "type"]) {
        "cancelled" => Stop::Cut("cancelled".to_owned()),
        outcome => Stop::Finished(outcome.to_owned()),
    }
}

impl Run {
    /// Takes note of the surfaces that earlier turns have left.
    pub fn recall(&mut self, surfaces: Vec<String>) {
        self.repeats.note_surfaces(surfaces);
    }

    /// Tells whether the event is one of AG-UI's.
    pub fn read(&mut self, event: Node<'_>, out: Out<'_>) -> bool {
        let call = || event.text(["toolCallId"]);
        match &*event.text(["type"]) {
            "TEXT_MESSAGE_CONTENT" => self.say(event, out),
            "TOOL_CALL_ARGS" => self.add_arguments(&call(), &event.text(["delta"]), out),
            "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CHUNK" => {
                if !matches!(&*event.text(["role"]), "" | "assistant") {
                    self.others_messages
                        .insert(event.text(["messageId"]).into_owned());
                }
                self.say(event, out);
            }
            "TEXT_MESSAGE_END" => {}
            "TOOL_CALL_START" => self.start_call(&call(), &event.text(["toolCallName"]), out),
            "TOOL_CALL_CHUNK" => self.read_chunk(event, out),
            "TOOL_CALL_END" => self.end_call(&call(), out),
            "TOOL_CALL_RESULT" => self.read_result(event, out),
            "ACTIVITY_SNAPSHOT" => self.read_activity(&event.text(["messageId"]), event, out),
            "ACTIVITY_DELTA" => self.read_patch(event, out),
            "MESSAGES_SNAPSHOT" => self.read_messages(event, out),
            "RUN_STARTED" => {
                self.repeats.start_run();
                out(Part::Resume);
            }
            "RUN_FINISHED" | "RUN_ERROR" => out(Part::Stop(stop(event))),
            other => return SILENT.iter().any(|start| other.starts_with(start)),
        }
        true
    }

    /// Each message's text starts a line.
    fn say(&mut self, event: Node<'_>, out: Out<'_>) {
        let id = event.text(["messageId"]);
        if !id.is_empty() && id != self.message {
            self.message = id.into_owned();
            if std::mem::take(&mut self.in_mid_line) {
                out(Part::Text("\n"));
            }
        }
        let text = event.text(["delta"]);
        if !text.is_empty() && !self.others_messages.contains(&self.message) {
            self.has_text = true;
            self.in_mid_line = !text.ends_with('\n');
            out(Part::Text(&text));
        }
    }

    fn start_call(&mut self, id: &str, name: &str, out: Out<'_>) {
        self.calls.insert(id.to_owned());
        if self.open.len() < MAX_OPEN_CALLS {
            self.open.push((id.to_owned(), String::new()));
        }
        out(Part::Call(Call {
            slot: id,
            name,
            ..Call::default()
        }));
    }

    fn add_arguments(&mut self, id: &str, arguments: &str, out: Out<'_>) {
        if self.kept_bytes < MAX_KEPT_BYTES
            && let Some((_, kept)) = self.open.iter_mut().find(|(open, _)| open == id)
        {
            *kept += arguments;
            self.kept_bytes += arguments.len();
        }
        out(Part::Call(Call {
            slot: id,
            arguments,
            ..Call::default()
        }));
    }

    fn end_call(&mut self, id: &str, out: Out<'_>) {
        if let Some(at) = self.open.iter().position(|(open, _)| open == id) {
            let (_, arguments) = self.open.remove(at);
            self.kept_bytes -= arguments.len();
            self.repeats.note_call(&arguments);
        }
        out(Part::CallEnd {
            slot: id,
            arguments: "",
        });
    }

    fn read_chunk(&mut self, event: Node<'_>, out: Out<'_>) {
        let named = event.text(["toolCallId"]);
        let id = match self.chunked.take() {
            Some(id) if named.is_empty() || named == id => id,
            _ => named.into_owned(),
        };
        if !self.calls.contains(&id) {
            self.end_whole_chunks(out);
            if self.in_chunks.len() < MAX_OPEN_CALLS {
                self.in_chunks.push((id.clone(), Lexer::new(MAX_NESTING)));
            }
            self.start_call(&id, &event.text(["toolCallName"]), out);
        }
        self.add_arguments(&id, &event.text(["delta"]), out);
        self.chunked = Some(id);
    }

    /// Ends the calls in chunks whose arguments are whole, so that what tells of them again is known as a repeat.
    fn end_whole_chunks(&mut self, out: Out<'_>) {
        for (id, mut lexer) in std::mem::take(&mut self.in_chunks) {
            let Some((_, arguments)) = self.open.iter().find(|(open, _)| *open == id) else {
                continue;
            };
            match lexer.run_through(arguments.as_bytes()) {
                Step::More => self.in_chunks.push((id, lexer)),
                Step::Done => self.end_call(&id, out),
                _ => {}
            }
        }
    }

    /// Reads a `TOOL_CALL_RESULT`, or a tool's message.
    fn read_result(&mut self, result: Node<'_>, out: Out<'_>) {
        let id = result.text(["toolCallId"]);
        self.end_whole_chunks(out);
        self.end_call(&id, out);
        if let Some(holder) = result.get(["content"]).and_then(operations::in_result) {
            self.pass_operations(&holder, out);
        }
        self.answered_calls.insert(id.into_owned());
    }

    /// Reads an `ACTIVITY_SNAPSHOT`, or an activity's message.
    fn read_activity(&mut self, id: &str, activity: Node<'_>, out: Out<'_>) {
        self.end_whole_chunks(out);
        // The middleware paints a call's arguments before it passes them on, and the call is read in full anyway.
        let call = id.strip_prefix(ACTIVITY_PREFIX);
        let is_of_open_call =
            !self.open.is_empty() && call.is_some_and(|it| self.calls.contains(it));
        if let Some(content) = self.activities.replace(id, activity)
            && !is_of_open_call
        {
            self.pass_operations(&content, out);
        }
    }

    fn read_patch(&mut self, event: Node<'_>, out: Out<'_>) {
        match self.activities.patch(event) {
            Ok(Some(content)) => self.pass_operations(&content, out),
            Ok(None) => {}
            Err(stop) => out(Part::UnreadCall(stop)),
        }
    }

    /// Reads whatever of the answer has come in no other event. What stands before the user's last message is history.
    fn read_messages(&mut self, event: Node<'_>, out: Out<'_>) {
        let messages: Vec<_> = event.list(["messages"]).collect();
        let mut runs = messages.rsplit(|message| message.text(["role"]) == "user");
        let had_text = self.has_text;
        for &message in runs.next().unwrap_or_default() {
            let id = message.text(["id"]);
            match &*message.text(["role"]) {
                "assistant" => {
                    let text = message.text(["content"]);
                    if !had_text && !text.is_empty() {
                        self.has_text = true;
                        out(Part::Text(&format!("{text}\n")));
                    }
                    for call in message.list(["toolCalls"]) {
                        self.read_whole_call(call, out);
                    }
                }
                "tool" if !self.answered_calls.contains(&*message.text(["toolCallId"])) => {
                    self.read_result(message, out);
                }
                "activity" if !self.activities.has(&id) => self.read_activity(&id, message, out),
                _ => {}
            }
        }
    }

    fn read_whole_call(&mut self, call: Node<'_>, out: Out<'_>) {
        let id = call.text(["id"]);
        if !self.calls.contains(&*id) {
            self.start_call(&id, &call.text(["function", "name"]), out);
            self.add_arguments(&id, &call.text(["function", "arguments"]), out);
            self.end_call(&id, out);
        }
    }

    /// Passes on those operations in a JSON object that are new.
    fn pass_operations(&mut self, holder: &str, out: Out<'_>) {
        let mut lexer = Lexer::new(MAX_NESTING);
        let new = match operations::list(&mut lexer, holder) {
            Ok(list) => self.repeats.sift(list.into_iter()),
            Err(stop) => return out(Part::UnreadCall(stop)),
        };
        if !new.is_empty() {
            let call = Call {
                arguments: &operations::as_arguments(&new),
                ..Call::default()
            };
            whole_call(call, out);
        }
    }
}
