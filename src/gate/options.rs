//! How a gate reads and judges.

use crate::{
    carrier::Provider,
    dialect::Dialect,
    fault::{Levels, Limits, Remedy},
    frame::Framing,
};

/// What the gate forwards when the model has made an error. The error is reported all the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum OnError {
    /// All that is sound. A faulty key is left out, and a broken component has a stand-in.
    #[default]
    Salvage,
    /// Every other message, but nothing of the faulty one.
    Reject,
    /// Nothing until the turn ends, and then only if nothing is owed. Otherwise the last good screen stays.
    Hold,
}

/// The settings of a [`Gate`](crate::Gate). The defaults suit a guard in front of a renderer.
///
/// ```
/// use emitgate::{Code, Framing, Level, Options};
///
/// let mut options = Options::default();
/// options.framing = Framing::Jsonl;
/// options.levels.set(Code::Orphan, Level::Deny)?;
/// # Ok::<(), emitgate::RuleError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Options {
    /// How messages are told from the text around them.
    pub framing: Framing,
    /// The dialect to hold the stream to. By default it is read from the stream.
    pub protocol: Option<Dialect>,
    /// Judge each message alone, by syntax and schema only.
    pub stateless: bool,
    /// The input starts in mid-conversation: a surface that it never creates exists, with contents unknown.
    pub continued: bool,
    /// A turn with no message, and no empty list of them, is the fault `no-messages`.
    pub require_messages: bool,
    /// Build no events for accepted messages or prose. The summary still counts the messages.
    pub faults_only: bool,
    /// The input is this vendor's or framework's events or whole reply, not plain model text.
    pub from: Option<Provider>,
    /// Another name for the tool `render_a2ui`, whose arguments are a surface's id, components and data.
    pub tool: Option<String>,
    /// The id of the catalog that its surfaces have. By default that is the first that was given, or else the basic one.
    pub tool_catalog: Option<String>,
    /// What is forwarded after an error: all that is sound (the default), every other message, or nothing of the turn.
    pub on_error: OnError,
    /// Mend punctuation, quotes, and the names and places of keys, where exactly one reading gives a valid message.
    /// The faults of a message then come when it ends.
    pub repair: bool,
    /// Forward each valid component in a message of its own as soon as it closes.
    pub progressive: bool,
    /// Read and forward nothing more of a turn after its first error.
    pub fail_fast: bool,
    /// The rules whose level is not the default.
    #[serde(rename = "rules")]
    pub levels: Levels,
    /// The bounds on what the stream may cost.
    pub limits: Limits,
}

impl Options {
    pub(super) fn salvages(&self) -> bool {
        self.on_error != OnError::Reject && !self.fail_fast
    }

    /// What comes of salvage's remedy, which `owes` something or does not.
    pub(super) fn remedy(&self, remedy: Remedy, owes: bool) -> Remedy {
        if self.holds() && owes {
            Remedy::Held
        } else {
            remedy
        }
    }

    pub(super) fn holds(&self) -> bool {
        self.on_error == OnError::Hold
    }
}
