//! AG-UI events in, guarded AG-UI events out.
//!
//! `screens` judges the UI. This file sorts the events, and guards activities and the thread's messages. `tool_calls`
//! holds a call's arguments back until they have been judged, and `runs` ends a run or has it tried again.

mod input;
mod runs;
mod screens;
mod tool_calls;

use std::collections::BTreeMap;

use hashbrown::HashSet;
use serde_json::{Value, json};

use super::{Relayed, readable};
use crate::{
    Catalogs, Code, Options, Stop,
    carrier::{
        MAX_NESTING, Node,
        ag_ui::operations::{self, Activities},
    },
    json::Lexer,
};
use runs::Attempts;
use screens::{Judged, Screens, holding};
use tool_calls::Calls;

/// Guards the events of an AG-UI agent, before the official A2UI middleware or any client paints them.
///
/// What is not UI comes out untouched and in order. The arguments of `render_a2ui` wait for the call's end, and then
/// come out as they were or as the salvaged surface. If the call owes something, its result is the feedback.
///
/// ```
/// use emitgate::{AgUiGuard, Catalogs, Options, Relayed};
///
/// let mut guard = AgUiGuard::new(&Catalogs::builtin(), Options::default());
/// let event = r#"{"type":"RUN_FINISHED","threadId":"t","runId":"r"}"#;
/// assert_eq!(guard.push(event), [Relayed::Event(event.into())]);
/// assert_eq!(guard.end(), []);
/// ```
#[derive(Debug)]
pub struct AgUiGuard {
    screens: Screens,
    calls: Calls,
    attempts: Attempts,
    activities: Activities,
    /// The activities of which the client has another content than the agent has.
    altered: HashSet<String>,
    /// The last snapshot of each activity that lacks something, in case no other comes.
    unfinished: BTreeMap<String, (Value, Judged)>,
    /// The faults of this run. A snapshot or a result would otherwise report them again.
    reported: HashSet<(Code, Option<String>, String)>,
    out: Vec<Relayed>,
}

impl AgUiGuard {
    /// Starts a thread with no surfaces.
    pub fn new(catalogs: &Catalogs, options: Options) -> Self {
        Self {
            screens: Screens::new(catalogs, options),
            calls: Calls::default(),
            attempts: Attempts::default(),
            activities: Activities::default(),
            altered: HashSet::new(),
            unfinished: BTreeMap::new(),
            reported: HashSet::new(),
            out: Vec::new(),
        }
    }

    /// Takes the JSON text of one event, and gives what can now be passed on.
    #[must_use = "it holds the events to pass on"]
    pub fn push(&mut self, text: &str) -> Vec<Relayed> {
        let readable = readable(text.trim_ascii());
        let mut lexer = Lexer::new(MAX_NESTING);
        let event = Node::parse(&mut lexer, readable.as_bytes());
        match event.filter(|it| it.count("type") == 1 && it.raw().len() == readable.len()) {
            Some(event) => self.take(event, text),
            None => self.lose_event(),
        }
        self.take_out()
    }

    /// Says that the agent's stream has ended, however it did, and gives what was held back.
    #[must_use = "it holds the events to pass on"]
    pub fn end(&mut self) -> Vec<Relayed> {
        self.end_stream();
        self.take_out()
    }

    fn take(&mut self, event: Node<'_>, text: &str) {
        let kind = event.text(["type"]);
        self.end_chunks(&kind, event);
        match &*kind {
            "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK" | "TOOL_CALL_END" => {
                self.take_call(&kind, event, text);
            }
            "TOOL_CALL_RESULT" => self.take_result(event, text),
            "ACTIVITY_SNAPSHOT" if operations::is_surface(event) => {
                if let Some(content) = self.activities.replace(&event.text(["messageId"]), event) {
                    self.take_activity(&content, event, text);
                }
            }
            "ACTIVITY_DELTA" => match self.activities.patch(event) {
                Ok(Some(content)) => self.take_activity(&content, event, text),
                Ok(None) => self.pass(text),
                Err(stop) => self.screens.fail(stop),
            },
            "MESSAGES_SNAPSHOT" => self.take_messages(text),
            "RUN_STARTED" => self.start_run(event, text),
            "RUN_FINISHED" | "RUN_ERROR" => self.end_run(event, text),
            // The person at the screen has had the answer's prose.
            _ if self.attempts.is_retry() && kind.starts_with("TEXT_MESSAGE") => {}
            _ => self.pass(text),
        }
    }

    fn pass(&mut self, event: impl ToString) {
        self.report();
        self.attempts.has_passed = true;
        self.out.push(Relayed::Event(event.to_string()));
    }

    fn report(&mut self) {
        for fault in std::mem::take(&mut self.screens.faults) {
            if self
                .reported
                .insert((fault.code, fault.surface.clone(), fault.message.clone()))
            {
                self.out.push(Relayed::Fault(fault));
            }
        }
    }

    fn take_out(&mut self) -> Vec<Relayed> {
        self.report();
        std::mem::take(&mut self.out)
    }

    fn lose_event(&mut self) {
        self.screens
            .fail(Stop::Failed("an event cannot be read".to_owned()));
    }

    /// Takes a snapshot or a patch that leaves an activity with this content.
    fn take_activity(&mut self, content: &str, event: Node<'_>, text: &str) {
        let id = event.text(["messageId"]).into_owned();
        let judged = self.screens.judge_list(content);
        self.screens.note(&judged.events);
        let as_snapshot = || {
            let mut snapshot = editable(text);
            snapshot["type"] = "ACTIVITY_SNAPSHOT".into();
            snapshot["activityType"] = operations::ACTIVITY_TYPE.into();
            snapshot["messageId"] = json!(id);
            snapshot["content"] = serde_json::from_str(content).unwrap_or_default();
            snapshot["replace"] = true.into();
            snapshot.as_object_mut().map(|it| it.remove("patch"));
            snapshot
        };
        match judged.unfinished() {
            Some(unfinished) => {
                _ = self
                    .unfinished
                    .insert(id.clone(), (as_snapshot(), unfinished))
            }
            None => _ = self.unfinished.remove(&id),
        }
        let was_altered = self.altered.remove(&id);
        match judged.replacement() {
            Some(messages) => {
                self.pass_activity(as_snapshot(), &messages);
                self.altered.insert(id);
            }
            None if was_altered && event.count("patch") > 0 => self.pass(as_snapshot()),
            None => self.pass(text),
        }
    }

    /// Passes on a snapshot with other operations. With none, the last good screen stays.
    fn pass_activity(&mut self, mut snapshot: Value, messages: &[String]) {
        if !messages.is_empty() {
            snapshot["content"] = holding(&snapshot["content"].to_string(), messages);
            self.pass(snapshot);
        }
    }

    fn finish_activities(&mut self) {
        for (id, (snapshot, judged)) in std::mem::take(&mut self.unfinished) {
            self.screens.note(&judged.events);
            self.pass_activity(snapshot, &judged.replacement().unwrap_or_default());
            self.altered.insert(id);
        }
    }

    /// Keeps the surfaces among a thread's activities for patches to change, and gives their ids.
    fn keep_activities(&mut self, messages: &[Value]) -> Vec<String> {
        let mut ids = Vec::new();
        let mut lexer = Lexer::new(MAX_NESTING);
        for message in messages.iter().filter(|it| it["role"] == "activity") {
            let text = message.to_string();
            let Some(activity) = Node::parse(&mut lexer, text.as_bytes()) else {
                continue;
            };
            let id = activity.text(["id"]);
            if self.activities.replace(&id, activity).is_some() {
                ids.push(id.into_owned());
            }
        }
        ids
    }

    /// The agent's own copy of the thread has all that the model wrote, and none of the feedback.
    fn take_messages(&mut self, text: &str) {
        let mut event = editable(text);
        let Some(messages) = event.get_mut("messages").and_then(Value::as_array_mut) else {
            return match text.contains("surfaceId") {
                true => self.lose_event(),
                false => self.pass(text),
            };
        };
        let count = messages.len();
        messages.retain(|message| !self.attempts.is_own_request(message));
        let mut screens = self.screens.blank();
        let activities = self.keep_activities(messages);
        let has_changed = screens.guard_messages(messages);
        if has_changed {
            self.altered.extend(activities);
        }
        self.screens.faults.append(&mut screens.faults);
        if self.calls.restore_results(messages) || has_changed || messages.len() < count {
            self.pass(event);
        } else {
            self.pass(text);
        }
    }
}

/// An event to change, without the framework's own copy of it, which would still have what was wrong.
fn editable(text: &str) -> Value {
    let mut members: serde_json::Map<_, _> =
        serde_json::from_str(&readable(text)).unwrap_or_default();
    members.remove("rawEvent");
    members.into()
}
