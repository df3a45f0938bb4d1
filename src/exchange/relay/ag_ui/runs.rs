//! The start and the end of a run. A run that is tried again looks like one run to the client.

use serde_json::Value;

use super::{AgUiGuard, editable, tool_calls::Calls};
use crate::{
    Debt, Stop,
    carrier::{Node, ag_ui},
};

#[derive(Debug, Default)]
pub struct Attempts {
    retries: u32,
    state: State,
    /// The feedback that each retry was asked with.
    requests: Vec<String>,
    owed_before: Vec<Debt>,
    /// The `RUN_FINISHED` of the first attempt, with the usage of all so far.
    finish: Option<Value>,
    /// Whether this attempt has passed on any event.
    pub has_passed: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Running,
    ToRetry,
    Ended,
}

impl Attempts {
    pub fn is_retry(&self) -> bool {
        self.finish.is_some()
    }

    /// Whether a message of the thread is one that only asked for a retry.
    pub fn is_own_request(&self, message: &Value) -> bool {
        message["role"] == "user" && self.requests.iter().any(|it| message["content"] == **it)
    }

    /// Whether the same is owed for the same reasons as before this attempt.
    fn is_stuck(&self, owed: &[Debt]) -> bool {
        let stands = |old: &Debt| {
            owed.iter()
                .any(|new| (&new.owed, &new.reasons) == (&old.owed, &old.reasons))
        };
        self.is_retry()
            && owed.len() <= self.owed_before.len()
            && self.owed_before.iter().all(stands)
    }

    /// An attempt's `RUN_FINISHED` as that of the whole run.
    fn join(&mut self, text: &str) -> Value {
        let mut finish = editable(text);
        let Some(first) = self.finish.take() else {
            return finish;
        };
        finish["runId"] = first["runId"].clone();
        let usage = [&first, &finish].map(|it| it["usage"].as_array().cloned().unwrap_or_default());
        if usage.iter().any(|list| !list.is_empty()) {
            finish["usage"] = usage.concat().into();
        }
        finish
    }
}

impl AgUiGuard {
    /// Has a run whose calls owe something tried again, at most this many times. By default it is not.
    #[must_use]
    pub fn with_retries(mut self, retries: u32) -> Self {
        self.attempts.retries = retries;
        self
    }

    /// After [`end`](Self::end): the feedback, if the agent is to be run again and its events given to this guard.
    ///
    /// Its input is the thread as the events so far leave it. Unless that ends with the feedback as a tool's result,
    /// add it as a message of the user's.
    pub fn retry(&self) -> Option<&str> {
        let is_wanted = self.attempts.is_retry();
        self.attempts
            .requests
            .last()
            .filter(|_| is_wanted)
            .map(String::as_str)
    }

    pub(super) fn start_run(&mut self, event: Node<'_>, text: &str) {
        self.attempts.state = State::Running;
        if self.attempts.is_retry() {
            return;
        }
        self.calls = Calls::default();
        self.reported.clear();
        self.attempts.requests.clear();
        let messages = event.get(["input", "messages"]);
        if let Some(messages) = messages.and_then(|it| serde_json::from_slice(it.raw()).ok()) {
            self.recall(messages);
        }
        self.pass(text);
    }

    pub(super) fn end_run(&mut self, event: Node<'_>, text: &str) {
        let stop = ag_ui::stop(event);
        self.end_calls(&stop);
        self.finish_activities();
        if matches!(stop, Stop::Failed(_)) {
            return self.fail_run(Some(text));
        }
        let owed = self.owed();
        let attempts = &self.attempts;
        let may_retry = matches!(&stop, Stop::Finished(outcome) if outcome != "interrupt")
            && attempts.requests.len() < attempts.retries as usize
            && self.calls.unanswered.is_empty()
            && !attempts.is_stuck(&owed);
        let request = self.feedback(&owed).filter(|_| may_retry);
        self.answer_calls(request.is_some());
        let was_retried = self.attempts.is_retry();
        let mut finish = self.attempts.join(text);
        let was_pending = self.strike_answered(&mut finish);
        if let Some(request) = request {
            let attempts = &mut self.attempts;
            attempts.requests.push(request);
            attempts.owed_before = owed;
            attempts.finish = Some(finish);
            attempts.state = State::ToRetry;
            attempts.has_passed = false;
            return;
        }
        self.attempts.state = State::Ended;
        self.give_up_blank_calls();
        match was_retried || was_pending {
            true => self.pass(finish),
            false => self.pass(text),
        }
    }

    /// Takes the calls that were answered here from those that a run leaves to the client, and tells if there were any.
    fn strike_answered(&mut self, finish: &mut Value) -> bool {
        let pending = finish.pointer_mut("/outcome/pendingToolCallIds");
        let Some(pending) = pending.and_then(Value::as_array_mut) else {
            return false;
        };
        let count = pending.len();
        pending.retain(|id| !self.calls.has_result(id.as_str().unwrap_or_default()));
        pending.len() < count
    }

    /// A retry that fails before it has said anything does not fail the run, whose screen is up.
    fn fail_run(&mut self, error: Option<&str>) {
        let finish = self.attempts.finish.take();
        let finish = finish.filter(|_| !self.attempts.has_passed);
        self.attempts.state = State::Ended;
        self.give_up_blank_calls();
        match (finish, error) {
            (Some(finish), _) => self.pass(finish),
            (None, Some(error)) => self.pass(error),
            (None, None) => {}
        }
    }

    pub(super) fn end_stream(&mut self) {
        match self.attempts.state {
            State::ToRetry => self.attempts.state = State::Running,
            State::Ended => {}
            State::Running => {
                self.end_calls(&Stop::unfinished());
                self.finish_activities();
                self.fail_run(None);
            }
        }
    }
}
