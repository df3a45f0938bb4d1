//! What to tell the model after a turn.

use std::fmt::Write;

use serde_json::{Value, json};
use smallvec::SmallVec;

use super::Turn;
use crate::{
    dialect::Dialect,
    fault::{
        Class, Fault,
        wording::{count, list, quote},
    },
};

/// The most runs of messages, and the most faults, that feedback lists.
const LISTED: usize = 12;

/// What became of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Applied,
    /// Its valid components were forwarded, and the rest were not.
    Partly,
    Rejected,
}

/// Messages in a row that have one kind, surface and fate.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Run {
    first: u64,
    last: u64,
    kind: Option<&'static str>,
    surface: Option<SmallVec<[u8; 32]>>,
    fate: Fate,
}

/// As much of a turn as its feedback needs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ledger {
    runs: Vec<Run>,
    /// How many messages of each fate are in no run.
    unlisted: [u64; 3],
    errors: Vec<Fault>,
    warnings: Vec<Fault>,
}

impl Ledger {
    pub fn message(
        &mut self,
        number: u64,
        kind: Option<&'static str>,
        surface: Option<&[u8]>,
        fate: Fate,
    ) {
        let is_like = |run: &Run| {
            (run.last + 1, run.kind, run.surface.as_deref(), run.fate)
                == (number, kind, surface, fate)
        };
        if !self.has_room(fate) {
            self.unlisted[fate as usize] += 1;
        } else if let Some(run) = self.runs.last_mut().filter(|run| is_like(run)) {
            run.last = number;
        } else if self.runs.iter().filter(|run| run.fate == fate).count() < LISTED {
            self.runs.push(Run {
                first: number,
                last: number,
                kind,
                surface: surface.map(SmallVec::from),
                fate,
            });
        } else {
            self.unlisted[fate as usize] += 1;
        }
    }

    pub fn has_room(&self, fate: Fate) -> bool {
        self.unlisted[fate as usize] == 0
    }

    pub fn fault(&mut self, fault: &Fault) {
        let kept = if fault.is_error() {
            &mut self.errors
        } else {
            &mut self.warnings
        };
        if kept.len() < LISTED && !fault.repaired {
            kept.push(fault.clone());
        }
    }

    /// Forgets the vendor's faults, when there is nothing that the model can do about them.
    pub fn excuse_provider(&mut self) {
        self.errors.retain(|fault| fault.class != Class::Provider);
    }

    fn describe(&self, fate: Fate) -> Option<String> {
        let describe = |run: &Run| {
            let numbers = match run.last - run.first {
                0 => format!("message {}", run.first),
                _ => format!("messages {} to {}", run.first, run.last),
            };
            let surface = run
                .surface
                .as_ref()
                .map_or(String::new(), |id| format!(" on {}", quote(id)));
            format!(
                "{numbers} ({}{surface})",
                run.kind.unwrap_or("unreadable or plain JSON")
            )
        };
        let mut runs: Vec<_> = self
            .runs
            .iter()
            .filter(|run| run.fate == fate)
            .map(describe)
            .collect();
        runs.extend(
            Some(self.unlisted[fate as usize])
                .filter(|&more| more > 0)
                .map(|more| count(more, "more message")),
        );
        (!runs.is_empty())
            .then(|| list(&runs, "and", runs.len()).replace(" (unreadable or plain JSON)", ""))
    }
}

impl Turn {
    /// A short text to send to the model for a retry: what was applied, what was not, and each fault with its fix.
    /// It is `None` if the model made no error.
    pub fn feedback(&self) -> Option<String> {
        let Ledger {
            errors, warnings, ..
        } = &self.ledger;
        errors.first()?;
        let mut text = "Your last answer had errors.\n".to_owned();
        let applied = self.ledger.describe(Fate::Applied);
        _ = writeln!(
            text,
            "Applied, so do not send again: {}.",
            applied.as_deref().unwrap_or("nothing")
        );
        for (fate, title) in [
            (Fate::Partly, "Applied only where valid"),
            (Fate::Rejected, "Not applied"),
        ] {
            text.extend(
                self.ledger
                    .describe(fate)
                    .map(|messages| format!("{title}: {messages}.\n")),
            );
        }
        if self.stopped_early {
            text += "Nothing after the first error was read, so send the rest as well.\n";
        }
        for (title, faults) in [
            ("Fix these:", &errors[..]),
            ("Also check:", &warnings[..warnings.len().min(4)]),
        ] {
            text.extend(faults.first().map(|_| format!("{title}\n")));
            for fault in faults {
                _ = writeln!(
                    text,
                    "- Line {}, {}: {}",
                    fault.line,
                    fault.code,
                    fault.with_hint()
                );
            }
        }
        if errors.len() == LISTED && self.summary.errors > LISTED as u64 {
            _ = writeln!(
                text,
                "And {}.",
                count(self.summary.errors - LISTED as u64, "more error")
            );
        }
        Some(
            text + "Send only what is missing or corrected. If you cannot do it, say so in plain words instead.\n",
        )
    }
}

impl Fault {
    pub(crate) fn with_hint(&self) -> String {
        self.hint.as_ref().map_or_else(
            || self.message.clone(),
            |hint| format!("{} {hint}", self.message),
        )
    }

    /// The protocol's own `VALIDATION_FAILED` message, as a renderer would send it to the agent.
    /// [`Gate::dialect`](crate::Gate::dialect) gives the stream's dialect.
    pub fn validation_failed(&self, dialect: Dialect) -> Value {
        // The protocol's pointers start from the body, not from the envelope.
        let path = self
            .pointer
            .as_deref()
            .and_then(|pointer| Some(&pointer[1 + pointer.get(1..)?.find('/')?..]));
        let mut message = json!({ "error": {
            "code": "VALIDATION_FAILED",
            "surfaceId": self.surface.as_deref().unwrap_or_default(),
            "path": path.unwrap_or("/"),
            "message": self.with_hint(),
        }});
        if let Some(version) = dialect.version() {
            message["version"] = version.into();
        }
        message
    }
}
