//! The end of one model answer.

use serde::{Deserialize, Serialize};

use super::{Event, Gate, judge::Judge, locate};
use crate::{
    dialect::Dialect,
    fault::{Code, Fault, Position, Severity},
    rules::{limit, settle, syntax},
    surface::{Notes, Status},
};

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
        *(if accepted { &mut self.accepted } else { &mut self.rejected }) += 1;
    }

    pub(super) fn count_fault(&mut self, fault: &Fault) {
        *(if fault.is_error() { &mut self.errors } else { &mut self.warnings }) += 1;
    }
}

/// What [`Gate::end_turn`] gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The last events: text that was held back, and the faults that were only "not yet" until now.
    pub events: Vec<Event>,
    /// The counts for the whole turn.
    pub summary: Summary,
}

impl Gate {
    /// Closes one model answer. The surfaces stay for the next, whose offsets start again at 0.
    #[must_use = "the turn holds the last faults and the summary"]
    pub fn end_turn(&mut self) -> Turn {
        let mut events = Vec::new();
        self.framer.end();
        self.read(&mut events);
        let (end, seen) = (self.framer.end_position(), self.framer.seen());
        if self.judge.options.require_messages && self.summary.messages == 0 && self.summary.errors == 0 && !seen.list {
            self.report(
                locate::at(end, Code::NoMessages, Severity::Error, syntax::no_messages(seen.bad_utf8)),
                &mut events,
            );
        }
        self.judge.conversation.unreadable |= seen.stray_json;
        let (faults, blank) = self.judge.end_turn(end);
        faults.into_iter().for_each(|fault| self.report(fault, &mut events));
        self.summary.blank_surfaces = blank;
        self.framer.reset();
        Turn { events, summary: std::mem::take(&mut self.summary) }
    }
}

impl Judge {
    /// Settles the surfaces that the turn has changed. Gives their faults, and the ids of the blank surfaces.
    fn end_turn(&mut self, end: Position) -> (Vec<Fault>, Vec<String>) {
        let Self { conversation, findings, options, .. } = self;
        let (turn, unreadable) = (conversation.turn, conversation.unreadable);
        let dialect = options.protocol.or(conversation.dialect).unwrap_or(Dialect::V0_9);
        let (mut faults, mut blank) = (Vec::new(), Vec::new());
        conversation.retain(|surface| {
            let id = |surface: &crate::surface::Surface| String::from_utf8_lossy(&surface.id).into_owned();
            if surface.changed && surface.exists() {
                findings.reset();
                for (sheet, finding) in settle(surface, dialect, turn, unreadable, findings) {
                    faults.push(locate::late(finding, sheet.as_deref(), surface, turn, end));
                }
                faults.extend(findings.unlisted.map(|(count, severity)| Fault {
                    surface: Some(id(surface)),
                    ..locate::at(end, Code::LimitExceeded, severity, limit::unlisted(count))
                }));
            }
            if (surface.status == Status::Live && !surface.has_root()) || surface.status == Status::Refused {
                blank.push(id(surface));
            }
            (surface.changed, surface.redrawn, surface.named_at, surface.notes) =
                (false, false, None, Notes::default());
            surface.exists() || (options.continued && surface.status == Status::Absent)
        });
        faults.sort_by(|a, b| (a.start, &a.surface).cmp(&(b.start, &b.surface)));
        blank.sort_unstable();
        (conversation.turn, conversation.unreadable) = (turn + 1, false);
        conversation.dialect = conversation.dialect.filter(|_| conversation.dialect_settled);
        self.draft.shrink();
        (faults, blank)
    }
}
