//! Why an answer ended, and the vendors' words for it.

use serde::{Deserialize, Serialize};

use crate::fault::wording::quote;

/// The reasons that a vendor gives when it cannot use what the model wrote.
const MODELS_FAILURES: [&str; 4] = [
    "malformed_function_call",
    "unexpected_tool_call",
    "too_many_tool_calls",
    "malformed_response",
];

/// How the reason starts when a call could not be read. Recordings keep only the reason.
const UNREAD_CALL: &str = "the model's call of ";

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
    /// The vendor reported an error, or what it sent could not be read.
    Failed(String),
}

impl Stop {
    pub(crate) fn unfinished() -> Self {
        Self::Cut("the stream ended before its last event".to_owned())
    }

    /// What a vendor's reason for stopping means, such as `length` or `end_turn`. The vendors' words do not clash.
    ///
    /// A word that is not known counts as a cut. An empty one, as in the middle of a stream, gives `None`.
    pub fn of_reason(reason: &str) -> Option<Self> {
        let stop = match reason.to_ascii_lowercase().as_str() {
            "" | "null" | "none" | "finish_reason_unspecified" => return None,
            "stop" | "stop_sequence" | "stop_word" | "end" | "end_turn" | "end_of_turn"
            | "endoftext" | "eos" | "eos_token" | "tool_call" | "tool_calls" | "tool_use"
            | "function_call" | "complete" | "completed" | "finished" | "done" | "normal"
            | "success" | "load" | "unload" => Self::Finished,
            "content_filter"
            | "refusal"
            | "safety"
            | "recitation"
            | "language"
            | "blocklist"
            | "prohibited_content"
            | "spii"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation"
            | "model_armor"
            | "escalation"
            | "pup_limited_disabled" => Self::Refused,
            "error"
            | "other"
            | "missing_thought_signature"
            | "insufficient_system_resource"
            | "schema_enforcement_failed"
            | "image_other"
            | "no_image" => Self::Failed,
            word if MODELS_FAILURES.contains(&word) => Self::Failed,
            // Besides the limits on tokens, this is any reason that is not known to mean a whole answer.
            _ => Self::Cut,
        };
        Some(stop(reason.to_owned()))
    }

    /// A call holds UI that did not reach the gate. `what` goes on from the tool's name.
    pub(super) fn unread_call(tool: &str, what: &str) -> Self {
        let tool = if tool.is_empty() {
            "a tool".to_owned()
        } else {
            quote(tool)
        };
        Self::Failed(format!("{UNREAD_CALL}{tool} {what}"))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn reason(&self) -> &str {
        let (Self::Finished(reason)
        | Self::Cut(reason)
        | Self::Refused(reason)
        | Self::Failed(reason)) = self;
        reason
    }

    pub(crate) fn is_unread_call(&self) -> bool {
        matches!(self, Self::Failed(reason) if reason.starts_with(UNREAD_CALL))
    }

    /// Whether it is a failure that comes of what the model wrote, and not of the service.
    pub(crate) fn is_models_failure(&self) -> bool {
        let Self::Failed(reason) = self else {
            return false;
        };
        self.is_unread_call()
            || MODELS_FAILURES
                .iter()
                .any(|word| reason.eq_ignore_ascii_case(word))
    }
}

impl Default for Stop {
    fn default() -> Self {
        Self::Finished(String::new())
    }
}
