//! What the model must still send for the screen to be the one that it meant.

use serde::{Deserialize, Serialize};

use super::{
    Code, Fault, MAX_MESSAGE_CHARS,
    wording::{Words, capitalised, clip},
};

/// The most characters of the model's text that a debt quotes.
const MAX_WRITTEN_CHARS: usize = 2000;
/// The most reasons that it keeps.
const MAX_REASONS: usize = 12;
/// The most debts that are kept, and the most bytes that their surfaces' ids may come to.
const MAX_DEBTS: usize = 1000;
const MAX_ID_BYTES: usize = 4 << 20;

/// One thing that is owed. It lasts across turns and through saved state, until it is sent or no longer needed.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Debt {
    /// What is to be sent.
    #[serde(flatten)]
    pub owed: Owed,
    /// The surface that it is for, if that is known.
    pub surface: Option<String>,
    /// What the model wrote for it, on one line. A long text is cut short with an ellipsis.
    pub written: Option<String>,
    /// What was wrong with that. There is nothing if it only depended on something that was lost.
    pub reasons: Vec<Reason>,
    /// The turn that it last came up in.
    #[serde(skip)]
    pub(crate) turn: u64,
    /// It is for a component that is on the screen, and only lacks a property.
    #[serde(skip)]
    pub(crate) is_shown: bool,
}

/// The sorts of thing that can be owed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "owed", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Owed {
    /// A component that has a stand-in, has lost a property, or never came.
    Component {
        /// Its id.
        id: String,
    },
    /// A data update that was rejected.
    Data {
        /// The path that it was for, which is empty if that is not known.
        path: String,
    },
    /// Any other message that was rejected, or that is missing.
    Message {
        /// The key that says what it does, if that is known.
        kind: Option<String>,
    },
    /// The rest of an answer that was cut short, or of a message that broke off.
    Rest,
    /// The whole answer, since it was held back.
    Answer,
}

/// A fault without its place, since the text that it was in may be gone from the model's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The rule that was broken. There is none for an error that the renderer has reported.
    pub code: Option<Code>,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub hint: Option<String>,
}

/// Turns are counted afresh after a restore.
impl PartialEq for Debt {
    fn eq(&self, other: &Self) -> bool {
        self.owed == other.owed
            && self.surface == other.surface
            && self.written == other.written
            && self.reasons == other.reasons
    }
}

impl Debt {
    pub(crate) fn new(owed: Owed, surface: Option<String>) -> Self {
        Self {
            owed,
            surface,
            written: None,
            reasons: Vec::new(),
            turn: 0,
            is_shown: false,
        }
    }

    /// How many debts there is room for, if they are for this surface. One more then stands for all the rest.
    pub(crate) fn most_for(surface: Option<&str>) -> usize {
        let length = surface.map_or(0, str::len).max(1);
        (MAX_ID_BYTES / length).clamp(1, MAX_DEBTS)
    }

    /// Whether another is worth adding to a list for one surface.
    pub(crate) fn has_room(debts: &[Self]) -> bool {
        let most = |first: &Self| Self::most_for(first.surface.as_deref());
        debts.first().is_none_or(|first| debts.len() <= most(first))
    }

    /// Whether it is for this component, and the screen does not show that.
    pub(crate) fn stands_in_for(&self, surface: &str, id: &str) -> bool {
        let is_it = matches!(&self.owed, Owed::Component { id: owed } if owed == id);
        is_it && !self.is_shown && self.surface.as_deref() == Some(surface)
    }

    /// Whether what it quotes is one component, and no message.
    pub(crate) fn is_for_a_component(&self) -> bool {
        let written = self.written.as_deref().unwrap_or_default();
        written.contains(r#""component""#) && !written.contains(r#""components""#)
    }

    pub(crate) fn quoting(mut self, text: &[u8]) -> Self {
        let head = &text[..text.len().min(16 * MAX_WRITTEN_CHARS)];
        let head = String::from_utf8_lossy(head);
        let line: String = head.lines().map(str::trim).collect();
        self.written = Some(clip(&line, MAX_WRITTEN_CHARS));
        self
    }

    pub(crate) fn because(mut self, reasons: impl IntoIterator<Item = Reason>) -> Self {
        for reason in reasons {
            if self.reasons.len() < MAX_REASONS && !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
        self
    }
}

impl Reason {
    pub(crate) fn new(code: Code, words: &Words) -> Self {
        Self {
            code: Some(code),
            message: clip(&capitalised(&words.message), MAX_MESSAGE_CHARS),
            hint: Some(words.hint.clone()).filter(|hint| !hint.is_empty()),
        }
    }

    pub(crate) fn of(fault: &Fault) -> Self {
        Self {
            code: Some(fault.code),
            message: fault.message.clone(),
            hint: fault.hint.clone(),
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(code) = self.code {
            write!(f, "{code}: ")?;
        }
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, " {hint}"),
            None => Ok(()),
        }
    }
}
