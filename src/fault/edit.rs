//! The edits that a rule may offer with a fault, and what the gate did about the fault.

use serde::{Deserialize, Serialize};

/// The place of a token in its message.
type Index = u32;

/// A change to a message that may be what the model meant. The fault's hint says the same in words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// Gives a key of an object another name.
    Rename {
        object: Index,
        key: Index,
        to: String,
        ground: Ground,
    },
    /// Moves a member of an object, as `to`, into the object under `holder`, which is made if need be.
    MoveIn {
        object: Index,
        key: Index,
        holder: String,
        to: String,
    },
    /// Moves a member to stand beside an object that it is in.
    MoveOut {
        key: Index,
        beside: Index,
    },
    /// Puts what a member holds in its place: its members, or if it is alone, its value for its object.
    Unwrap {
        object: Index,
        key: Index,
    },
    /// Puts a value in an object of its own, under this key.
    Wrap {
        value: Index,
        key: String,
    },
    Remove {
        key: Index,
    },
    /// Takes a value out of a literal wrapper, if that is what the object is.
    Strip {
        object: Index,
    },
    /// Writes an object as a list of entries, each with a `key` and a `value`.
    Entries {
        object: Index,
    },
    /// Puts the JSON that a string holds in its place.
    Unquote {
        value: Index,
    },
    AddVersion(&'static str),
    /// Makes a message of each kind in the envelope.
    SplitKinds,
    /// Makes a message of each member of a data update's value, at that member's own path.
    SplitWrite,
}

/// Why a key is taken for another, from the surest reason down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    /// It is spelt nearly the same.
    Slip,
    /// It is a common name for the same thing.
    Synonym,
    /// Its name says nothing, but the other is required and missing.
    Elimination,
}

impl Edit {
    /// The key that the faulty one stands for or belongs in, if its name tells.
    pub fn meant(&self) -> Option<&str> {
        match self {
            Self::Rename { to, ground, .. } if *ground != Ground::Elimination => Some(to),
            Self::MoveIn { holder, .. } => Some(holder),
            _ => None,
        }
    }

    /// Whether nothing but a missing key speaks for it.
    pub fn is_by_elimination(&self) -> bool {
        matches!(
            self,
            Self::Rename {
                ground: Ground::Elimination,
                ..
            }
        )
    }
}

/// What the gate does about a fault. A later fault in the same component or message may cost more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remedy {
    /// The text is mended, and nothing is owed.
    Repaired,
    /// The faulty key, property or component is left out, and the rest is forwarded.
    Dropped,
    /// The faulty key is left out. Only the rest of the component can show whether it will do without.
    DroppedOrStandIn,
    /// A stand-in takes the place of the component.
    StandIn,
    /// The message is forwarded as far as it had closed.
    Trimmed,
    /// The surface is deleted, and then created afresh.
    Restarted,
    /// The message is not forwarded.
    Rejected,
    /// Nothing of the turn is forwarded.
    Held,
    /// Nothing new: it is an earlier turn's error, whose stand-in or loss is still on the screen.
    Standing,
}

impl Remedy {
    /// What was done, as the end of a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Repaired => "repaired",
            Self::Dropped => "left out",
            Self::DroppedOrStandIn => {
                "left out, with a stand-in if the component cannot do without"
            }
            Self::StandIn => "a stand-in takes its place",
            Self::Trimmed => "forwarded as far as it had closed",
            Self::Restarted => "the surface starts afresh",
            Self::Rejected => "the message is rejected",
            Self::Held => "the answer is held back",
            Self::Standing => "it stands from an earlier turn",
        }
    }
}
