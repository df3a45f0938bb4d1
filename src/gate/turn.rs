//! What is known of one model answer once it has ended.

use serde::{Deserialize, Serialize};

use super::Event;
use crate::{
    carrier::Stop,
    dialect::Dialect,
    fault::{Debt, Fault},
    frame::Form,
};

/// The counts of one turn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Messages found, whole or broken.
    pub messages: u64,
    /// Messages that were forwarded with no error, as written or as repaired.
    pub accepted: u64,
    /// Messages that had an error, and were forwarded as far as they were sound.
    #[serde(default)]
    pub salvaged: u64,
    /// The other messages.
    pub rejected: u64,
    /// Faults that were errors.
    pub errors: u64,
    /// Faults that were warnings.
    pub warnings: u64,
    /// The surfaces that show nothing, since they have no root or their creation was rejected. Sorted.
    pub blank_surfaces: Vec<String>,
}

/// What has become of a message, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Accepted,
    Salvaged,
    Rejected,
}

impl Summary {
    pub(super) fn count_message(&mut self, fate: Fate) {
        self.messages += 1;
        match fate {
            Fate::Accepted => self.accepted += 1,
            Fate::Salvaged => self.salvaged += 1,
            Fate::Rejected => self.rejected += 1,
        }
    }

    pub(crate) fn count_fault(&mut self, fault: &Fault) {
        if fault.is_error() {
            self.errors += 1;
        } else {
            self.warnings += 1;
        }
    }
}

/// What [`Gate::end_turn`](crate::Gate::end_turn) gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The last events: the faults that were only "not yet" until now, stand-ins, and what was held back.
    pub events: Vec<Event>,
    /// The counts for the whole turn.
    pub summary: Summary,
    /// Why the answer ended.
    pub stop: Stop,
    /// What the model must still send for the screen to be the one that it meant, from this turn and earlier ones.
    pub owed: Vec<Debt>,
    /// The text to put in the chat history: the prose, and the messages as they were forwarded, in the form that the
    /// model used. There is none past 1 MiB, or under [`Options::faults_only`](crate::Options::faults_only).
    pub history: Option<String>,
    pub(crate) manner: Manner,
}

/// How the model writes its messages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manner {
    pub dialect: Dialect,
    pub form: Form,
}

/// A turn without its events, as the bindings hand it on.
impl Serialize for Turn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "summary": self.summary, "stop": self.stop, "owed": self.owed, "history": self.history, "feedback": self.feedback() })
            .serialize(serializer)
    }
}
