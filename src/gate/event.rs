//! What comes out of the gate.

use std::{fmt, ops::Range};

use crate::{fault::Fault, json};

/// Something that the bytes so far have made certain.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(
    clippy::large_enum_variant,
    reason = "a boxed fault would be awkward to match on, and events are few"
)]
pub enum Event {
    /// A message that a renderer can safely apply.
    Message(Message),
    /// Something wrong with the text.
    Fault(Fault),
    /// Prose, in whole characters.
    Text(String),
}

/// An accepted message: the model's own bytes on one line, with no line break at the end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    line: String,
    span: Range<u64>,
}

impl Message {
    pub(super) fn new(text: &[u8], span: Range<u64>) -> Self {
        // The lexer has checked that the text is UTF-8.
        Self {
            line: String::from_utf8(json::one_line(text)).unwrap_or_default(),
            span,
        }
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        &self.line
    }

    /// The JSON text, without copying it.
    pub fn into_string(self) -> String {
        self.line
    }

    /// The JSON text as bytes, without copying it.
    pub fn into_bytes(self) -> Vec<u8> {
        self.line.into_bytes()
    }

    /// Where it stands in the turn, in bytes.
    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}
