//! The tool calls of a run. Those for UI are held back until they end, and are given feedback as their result.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde_json::{Value, json};

use super::{super::calls, AgUiGuard, editable, screens::Verdict};
use crate::{
    Debt, Stop,
    carrier::{
        MAX_NESTING, Node,
        ag_ui::{ACTIVITY_PREFIX, operations},
    },
    json::{Lexer, Step},
    sort,
};

/// The most bytes of events that are held back. Past it, a call counts as cut.
const MAX_HELD_BYTES: usize = 256 << 20;

/// The result that the official middleware gives a call that has none.
const RENDERED: &str = r#"{"status":"rendered"}"#;

#[derive(Debug, Default)]
pub struct Calls {
    /// How many for UI have started.
    count: usize,
    held: HashMap<String, Held>,
    held_bytes: usize,
    /// By their number.
    judged: BTreeMap<usize, Call>,
    numbers: HashMap<String, usize>,
    /// The call that a chunk with no id goes on with.
    chunked: Option<String>,
    /// The calls of other tools that have no result yet.
    pub unanswered: HashSet<String>,
    /// The latest of those. The official middleware paints all calls within it as one activity.
    outer: Option<String>,
    /// The last call that owed something when it was judged, by its surface.
    faulty: HashMap<Option<String>, usize>,
}

#[derive(Debug)]
struct Held {
    number: usize,
    name: String,
    activity: String,
    arguments: String,
    /// Follows the arguments of a call in chunks, which has no event for its end.
    lexer: Lexer,
    step: Step,
    events: Vec<String>,
}

#[derive(Debug)]
struct Call {
    id: String,
    /// The id of the activity that it is painted in.
    activity: String,
    verdict: Verdict,
    is_answered: bool,
    /// The result that it was given here.
    result: Option<String>,
    is_superseded: bool,
}

impl Calls {
    fn find(&mut self, id: &str) -> Option<&mut Call> {
        self.judged.get_mut(self.numbers.get(id)?)
    }

    /// Gives tools' messages the results that their calls were given here, and tells whether there were any.
    pub fn restore_results(&mut self, messages: &mut [Value]) -> bool {
        let mut has_changed = false;
        for message in messages {
            let call = message["toolCallId"].as_str().and_then(|id| self.find(id));
            if let Some(result) = call.and_then(|call| call.result.clone()) {
                message["content"] = result.into();
                has_changed = true;
            }
        }
        has_changed
    }

    pub fn has_result(&mut self, id: &str) -> bool {
        self.find(id).is_some_and(|call| call.result.is_some())
    }
}

impl AgUiGuard {
    pub(super) fn take_call(&mut self, kind: &str, event: Node<'_>, text: &str) {
        let mut id = event.text(["toolCallId"]).into_owned();
        let name = event.text(["toolCallName"]);
        let mut is_start = kind == "TOOL_CALL_START";
        if kind == "TOOL_CALL_CHUNK" {
            let last = self.calls.chunked.take().unwrap_or_default();
            is_start = !id.is_empty() && id != last && !name.is_empty();
            id = if id.is_empty() { last } else { id };
            self.calls.chunked = Some(id.clone());
        }
        if is_start && !self.calls.held.contains_key(&id) {
            self.start_call(&id, &name);
        }
        let Some(held) = self.calls.held.get_mut(&id) else {
            // Arguments that come after their call has been judged would be painted unchecked.
            if !self.calls.numbers.contains_key(&id) || event.count("delta") == 0 {
                self.pass(text);
            }
            return;
        };
        if kind == "TOOL_CALL_START" {
            return self.pass(text);
        }
        held.arguments += &event.text(["delta"]);
        held.events.push(text.to_owned());
        self.calls.held_bytes += text.len();
        if kind == "TOOL_CALL_END" {
            self.judge(&id, Stop::default());
        } else if self.calls.held_bytes > MAX_HELD_BYTES {
            self.judge(&id, Stop::Cut("the call is too long".to_owned()));
        }
    }

    fn start_call(&mut self, id: &str, name: &str) {
        let calls = &mut self.calls;
        calls.numbers.remove(id);
        if !calls::is_ui_tool(name, &self.screens.options) {
            calls.unanswered.insert(id.to_owned());
            calls.outer = Some(id.to_owned());
            return;
        }
        calls.count += 1;
        let held = Held {
            number: calls.count,
            name: name.to_owned(),
            activity: format!("{ACTIVITY_PREFIX}{}", calls.outer.as_deref().unwrap_or(id)),
            arguments: String::new(),
            lexer: Lexer::new(MAX_NESTING),
            step: Step::More,
            events: Vec::new(),
        };
        calls.held.insert(id.to_owned(), held);
    }

    /// A call in chunks has ended when something else comes, unless its arguments are plainly still to go on.
    pub(super) fn end_chunks(&mut self, kind: &str, event: Node<'_>) {
        let Some(id) = self.calls.chunked.clone() else {
            return;
        };
        let named = event.text(["toolCallId"]);
        let goes_on = kind == "TOOL_CALL_CHUNK" && (named.is_empty() || named == id);
        let Some(held) = self.calls.held.get_mut(&id).filter(|_| !goes_on) else {
            return;
        };
        if held.step == Step::More {
            held.step = held.lexer.run_through(held.arguments.as_bytes());
        }
        if held.step == Step::Done {
            self.judge(&id, Stop::default());
        }
    }

    /// Judges the calls that have not ended. If there are none, a bad end is the run's own fault.
    pub(super) fn end_calls(&mut self, stop: &Stop) {
        if self.calls.held.is_empty() && !matches!(stop, Stop::Finished(_)) {
            self.screens.fail(stop.clone());
        }
        let open = self
            .calls
            .held
            .iter()
            .map(|(id, it)| (it.number, id.clone()));
        let mut open: Vec<_> = open.collect();
        sort::by_key(&mut open, |(number, _)| *number);
        for (_, id) in open {
            self.judge(&id, stop.clone());
        }
    }

    fn judge(&mut self, id: &str, stop: Stop) {
        let Some(held) = self.calls.held.remove(id) else {
            return;
        };
        self.calls.held_bytes -= held.events.iter().map(String::len).sum::<usize>();
        let verdict = self.screens.judge_call(&held.name, &held.arguments, stop);
        let owes = !self.screens.owed(&verdict).is_empty();
        if verdict.paints {
            self.supersede(&verdict, &held.activity, owes);
        }
        if owes {
            self.calls
                .faulty
                .insert(verdict.surface.clone(), held.number);
        }
        match &verdict.replacement {
            Some(replacement) => self.pass_replaced(id, &held.events, &replacement.arguments),
            None => {
                for event in held.events {
                    self.pass(event);
                }
            }
        }
        let call = Call {
            id: id.to_owned(),
            activity: held.activity,
            verdict,
            is_answered: false,
            result: None,
            is_superseded: false,
        };
        self.calls.numbers.insert(id.to_owned(), held.number);
        self.calls.judged.insert(held.number, call);
    }

    /// Passes on a call's first piece with all the new arguments, and its end.
    fn pass_replaced(&mut self, id: &str, events: &[String], arguments: &str) {
        let is_end = |event: &Value| event["type"] == "TOOL_CALL_END";
        let first = events.first().map(|it| editable(it));
        let first = first.filter(|it| it.get("type").is_some() && !is_end(it));
        let mut first =
            first.unwrap_or_else(|| json!({ "type": "TOOL_CALL_ARGS", "toolCallId": id }));
        first["delta"] = arguments.into();
        self.pass(first);
        if let Some(end) = events.last().map(|it| editable(it)).filter(is_end) {
            self.pass(end);
        }
    }

    /// Takes from the screen the faulty call that a new one mends, since a client would show both. A retry may have
    /// given the surface another id.
    fn supersede(&mut self, verdict: &Verdict, activity: &str, owes: bool) {
        let faulty = &mut self.calls.faulty;
        let mut number = faulty
            .remove(&verdict.surface)
            .or_else(|| faulty.remove(&None));
        if number.is_none() && self.attempts.is_retry() && !owes && faulty.len() == 1 {
            number = faulty.drain().next().map(|(_, number)| number);
        }
        let Some(old) = number.and_then(|number| self.calls.judged.get_mut(&number)) else {
            return;
        };
        old.is_superseded = true;
        let surface = old.verdict.surface.as_ref().or(verdict.surface.as_ref());
        if surface != verdict.surface.as_ref() {
            surface.map(|id| self.screens.gate.delete_surface(id));
        }
        if old.activity != activity {
            let deletion = json!({ "version": "v0.9", "deleteSurface": { "surfaceId": surface } });
            let event = snapshot(&old.activity, json!({ operations::KEY: [deletion] }));
            self.pass(event);
        }
    }

    pub(super) fn take_result(&mut self, event: Node<'_>, text: &str) {
        let id = event.text(["toolCallId"]);
        self.judge(&id, Stop::default());
        self.calls.unanswered.remove(&*id);
        self.calls.outer.take_if(|outer| *outer == id);
        let mut content = None;
        if let Some(call) = self.calls.find(&id) {
            call.is_answered = true;
            let feedback = call.verdict.feedback(&self.screens.owed(&call.verdict));
            // The tool may give back the messages that it was given.
            let replaced = call.verdict.replacement.as_ref();
            let echo = replaced
                .and_then(|it| calls::replace_messages(&event.text(["content"]), &it.messages));
            content = match (echo, feedback) {
                (Some(mut echo), Some(feedback)) => {
                    echo["feedback"] = feedback.into();
                    Some(echo.to_string())
                }
                (echo, feedback) => feedback.or(echo.map(|it| it.to_string())),
            };
            call.result.clone_from(&content);
        }
        match content.or_else(|| self.screens.guard_result(event.get(["content"])?)) {
            Some(content) => {
                let mut result = editable(text);
                result["content"] = content.into();
                self.pass(result);
            }
            None => self.pass(text),
        }
    }

    /// What the model still owes for the calls of this run.
    pub fn owed(&self) -> Vec<Debt> {
        let mut numbers: Vec<_> = self.calls.faulty.values().collect();
        numbers.sort_unstable();
        let calls = numbers
            .into_iter()
            .filter_map(|number| self.calls.judged.get(number));
        calls
            .flat_map(|call| self.screens.owed(&call.verdict))
            .collect()
    }

    pub(super) fn feedback(&self, owed: &[Debt]) -> Option<String> {
        self.calls
            .judged
            .values()
            .next_back()?
            .verdict
            .feedback(owed)
    }

    /// Gives the calls with no result their feedback. Before a retry the others need a result too.
    pub(super) fn answer_calls(&mut self, is_retried: bool) {
        let mut events = Vec::new();
        for call in self.calls.judged.values_mut().filter(|it| !it.is_answered) {
            let feedback = call.verdict.feedback(&self.screens.owed(&call.verdict));
            let feedback = feedback.filter(|_| !call.is_superseded);
            call.result = feedback.or(is_retried.then(|| RENDERED.to_owned()));
            call.is_answered = call.result.is_some();
            events.extend(call.result.as_ref().map(|content| {
                json!({
                    "type": "TOOL_CALL_RESULT",
                    "messageId": format!("{}-result", call.id),
                    "toolCallId": call.id,
                    "content": content,
                })
            }));
        }
        for event in events {
            self.pass(event);
        }
    }

    /// The official middleware shows that a call is being built until it is painted, or is said to have failed.
    pub(super) fn give_up_blank_calls(&mut self) {
        let mut blank = BTreeMap::new();
        for call in self.calls.judged.values() {
            let is_blank =
                call.verdict.replacement.is_some() && !call.verdict.paints && !call.is_superseded;
            *blank.entry(call.activity.clone()).or_insert(true) &= is_blank;
        }
        for (activity, _) in blank.iter().filter(|(_, is_blank)| **is_blank) {
            let failure = json!({ "status": "failed", "error": "The screen could not be drawn." });
            self.pass(snapshot(activity, failure));
        }
    }
}

fn snapshot(activity: &str, content: Value) -> Value {
    json!({
        "type": "ACTIVITY_SNAPSHOT",
        "messageId": activity,
        "activityType": operations::ACTIVITY_TYPE,
        "content": content,
        "replace": true,
    })
}
