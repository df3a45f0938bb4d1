//! What can be wrong with a stream: codes, levels, the [`Fault`] that users see, and the helpers that word it.

#[macro_use]
mod explanation;

mod code;
pub(crate) mod contract;
mod debt;
mod edit;
mod findings;
mod limits;
mod position;
mod table;
pub(crate) mod wording;

use std::fmt;

use serde::{Deserialize, Serialize};
use wording::{Words, clip};

pub use code::{Class, Code, Level, Levels, RuleError};
pub use debt::{Debt, Owed, Reason};
pub use edit::Remedy;
pub(crate) use edit::{Edit, Ground};
pub use explanation::Explanation;
pub(crate) use findings::{Finding, Findings};
pub use limits::Limits;
pub(crate) use position::{Origins, Position};
pub(crate) use table::with_rule_table;

/// How much a fault matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Only some renderers would mind, or it is probably not meant. The message goes through.
    Warning,
    /// A renderer would refuse the text, lose data or show a broken screen.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One thing that is wrong with the model's text.
///
/// Offsets count bytes from the start of the turn. It serialises to the fields of `--format json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The rule that was broken.
    pub code: Code,
    /// The family of that rule.
    pub class: Class,
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// The line of `start`, from 1.
    pub line: u64,
    /// The column of `start`, in characters from 1.
    pub column: u64,
    /// The first byte at fault.
    pub start: u64,
    /// One past the last byte at fault.
    pub end: u64,
    /// How many bytes had to be read for the fault to be certain.
    pub known_at: u64,
    /// The surface concerned, if its id had been read by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surface: Option<String>,
    /// The component concerned, if its id had been read by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The type of that component, such as `Button`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component_type: Option<String>,
    /// The property of that component, or of the message's body, that the fault is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    /// A JSON Pointer into the message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// What is wrong, in one sentence of at most 200 characters.
    pub message: String,
    /// What to write instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Repair has mended it, and the message has been judged as mended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repaired: bool,
    /// What the gate does about it. A warning has none, nor has an error that costs no message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
}

const MAX_MESSAGE_CHARS: usize = 200;

impl Fault {
    /// A fault that takes up no text.
    pub(crate) fn at(position: Position, code: Code, severity: Severity, words: Words) -> Self {
        let Position {
            offset,
            line,
            column,
        } = position;
        Self {
            code,
            class: code.class(),
            severity,
            line,
            column,
            start: offset,
            end: offset,
            known_at: offset,
            surface: None,
            component: None,
            component_type: None,
            property: None,
            pointer: None,
            message: clip(&words.message, MAX_MESSAGE_CHARS),
            repaired: false,
            remedy: None,
            hint: Some(words.hint).filter(|hint| !hint.is_empty()),
        }
    }

    pub(crate) fn mark_repaired(&mut self) {
        self.severity = Severity::Warning;
        self.repaired = true;
        self.remedy = Some(Remedy::Repaired);
    }

    /// Whether this is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: {}[{}]: {}",
            self.line, self.column, self.severity, self.code, self.message
        )
    }
}
