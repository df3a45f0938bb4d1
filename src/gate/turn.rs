//! The end of one model answer.

use serde::{Deserialize, Serialize};

use super::{Event, Gate, Ledger, Verdict, judge::Judge, locate};
use crate::{
    carrier::Stop,
    dialect::Dialect,
    fault::{Code, Fault, Position, Severity},
    rules::{limit, provider, settle, syntax},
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
        *(if accepted {
            &mut self.accepted
        } else {
            &mut self.rejected
        }) += 1;
    }

    pub(crate) fn count_fault(&mut self, fault: &Fault) {
        *(if fault.is_error() {
            &mut self.errors
        } else {
            &mut self.warnings
        }) += 1;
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

impl Gate {
    /// Closes one model answer. The surfaces stay for the next, whose offsets start again at 0.
    #[must_use = "the turn holds the last faults and the summary"]
    pub fn end_turn(&mut self) -> Turn {
        self.end_turn_with(Stop::default())
    }

    /// [`Gate::end_turn`], for a caller who knows why the answer ended. If it was cut, refused or failed, that is the
    /// fault, and what it left unfinished is not. Under [`Options::from`](crate::Options::from) the vendor's word counts.
    #[must_use = "the turn holds the last faults and the summary"]
    pub fn end_turn_with(&mut self, mut stop: Stop) -> Turn {
        let mut events = Vec::new();
        if let Some(decoder) = &mut self.decoder {
            let text;
            (text, stop) = decoder.end();
            self.framer.feed(&text);
            self.read(&mut events);
        }
        let (stopped_early, mishap) = (self.stopped, provider::describe(&stop));
        self.is_cut = mishap.is_some();
        self.framer.end();
        self.read(&mut events);
        // Fail-fast has stopped within a message. How much more of it was judged depends on the chunks, so none counts.
        if self.judge.is_open() {
            self.judge.dismiss();
            self.conclude(Verdict::Rejected, None, 0, &mut events);
        }
        let (end, seen) = (self.framer.end_position(), self.framer.seen());
        if let Some((code, words)) = mishap {
            self.publish(Fault::at(end, code, Severity::Error, words), &mut events);
        }
        // Text in another encoding would otherwise pass for prose.
        let is_owed = self.judge.options.require_messages || seen.bad_utf8;
        if is_owed && self.summary.messages == 0 && self.summary.errors == 0 && !seen.list {
            self.publish(
                Fault::at(
                    end,
                    Code::NoMessages,
                    Severity::Error,
                    syntax::no_messages(seen.bad_utf8),
                ),
                &mut events,
            );
        }
        self.judge.conversation.unreadable |= seen.stray_json || self.is_cut || self.stopped;
        let (faults, blank) = self.judge.end_turn(end);
        // Stopping would save nothing now, and a late fault is reported only once.
        for fault in faults {
            self.stopped = false;
            self.publish(fault, &mut events);
        }
        self.summary.blank_surfaces = blank;
        self.framer.reset();
        (self.stopped, self.is_cut, self.sent_until) = (false, false, 0);
        let (summary, ledger) = (
            std::mem::take(&mut self.summary),
            std::mem::take(&mut self.ledger),
        );
        Turn {
            events,
            summary,
            stop,
            ledger,
            stopped_early,
        }
    }
}

impl Judge {
    /// Settles the surfaces that the turn has changed. Gives their faults, and the ids of the blank surfaces.
    fn end_turn(&mut self, end: Position) -> (Vec<Fault>, Vec<String>) {
        let Self {
            conversation,
            findings,
            options,
            ..
        } = self;
        let (turn, unreadable) = (conversation.turn, conversation.unreadable);
        let dialect = options
            .protocol
            .or(conversation.dialect)
            .unwrap_or(Dialect::V0_9);
        let (mut faults, mut blank) = (Vec::new(), Vec::new());
        conversation.retain(|surface| {
            let id = |surface: &crate::surface::Surface| {
                String::from_utf8_lossy(&surface.id).into_owned()
            };
            if surface.changed && surface.exists() {
                findings.reset();
                for (sheet, finding) in settle(surface, dialect, turn, unreadable, findings) {
                    faults.push(locate::late(finding, sheet.as_deref(), surface, turn, end));
                }
                faults.extend(findings.unlisted.map(|(count, severity)| Fault {
                    surface: Some(id(surface)),
                    ..Fault::at(end, Code::LimitExceeded, severity, limit::unlisted(count))
                }));
            }
            if (surface.status == Status::Live && !surface.has_root())
                || surface.status == Status::Refused
            {
                blank.push(id(surface));
            }
            (
                surface.changed,
                surface.redrawn,
                surface.named_at,
                surface.notes,
            ) = (false, false, None, Notes::default());
            // A surface that has been deleted stays so, though a message has been sent for it since.
            if options.continued && surface.status == Status::Unheard {
                *surface = *crate::surface::Surface::new(&surface.id, Status::Absent);
            }
            surface.exists() || (options.continued && surface.status == Status::Absent)
        });
        faults.sort_by_cached_key(|fault| {
            (fault.start, fault.surface.clone(), fault.message.clone())
        });
        blank.sort_unstable();
        (conversation.turn, conversation.unreadable) = (turn + 1, false);
        conversation.dialect = conversation
            .dialect
            .filter(|_| conversation.dialect_settled);
        self.draft.shrink();
        (faults, blank)
    }
}
