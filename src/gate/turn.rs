//! What is known of one model answer once it has ended.

use serde::{Deserialize, Serialize};

use super::{Event, feedback::Ledger};
use crate::{carrier::Stop, fault::Fault};

/// The counts of one turn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Messages found, whole or broken.
    pub messages: u64,
    /// Messages that were forwarded.
    pub accepted: u64,
    /// Messages that were not.
    pub rejected: u64,
    /// Faults that were errors.
    pub errors: u64,
    /// Faults that were warnings.
    pub warnings: u64,
    /// The surfaces that show nothing, since they have no root or their creation was rejected. Sorted.
    pub blank_surfaces: Vec<String>,
}

impl Summary {
    pub(super) fn count_message(&mut self, accepted: bool) {
        self.messages += 1;
        if accepted {
            self.accepted += 1;
        } else {
            self.rejected += 1;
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
    /// The last events: text that was held back, and the faults that were only "not yet" until now.
    pub events: Vec<Event>,
    /// The counts for the whole turn.
    pub summary: Summary,
    /// Why the answer ended.
    pub stop: Stop,
    pub(super) ledger: Ledger,
    pub(super) stopped_early: bool,
}

/// A turn without its events, as the bindings hand it on.
impl Serialize for Turn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "summary": self.summary, "stop": self.stop, "feedback": self.feedback() })
            .serialize(serializer)
    }
}
