//! What comes out of the gate.

use std::{fmt, ops::Range};

use super::places::Places;
use crate::{
    carrier::A2aVersion,
    dialect::{MessageKind, Operation},
    fault::{Fault, Position},
    json::{self, Tape},
    mend::Trial,
    protocol::Envelope,
};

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

/// A message to forward: JSON on one line, with no line break at the end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    line: String,
    span: Range<u64>,
    kind: Option<&'static str>,
    surface: Option<Box<str>>,
    is_verbatim: bool,
}

impl Message {
    /// `text` is the message on the tape, or a piece of it.
    pub(super) fn new(text: &[u8], span: Range<u64>, tape: Tape<'_>, envelope: &Envelope) -> Self {
        // The lexer has checked that the text is UTF-8.
        Self {
            line: String::from_utf8(json::one_line(text)).unwrap_or_default(),
            span,
            kind: envelope.kind.map(|kind| kind.name),
            surface: envelope.surface(tape).map(Box::from),
            is_verbatim: true,
        }
    }

    /// A message that the gate has written. `text` is the trial's, or has more of the same kind.
    pub(super) fn own(text: &[u8], trial: &Trial, place: Position) -> Self {
        let span = place.offset..place.offset;
        Self::new(text, span, trial.tape(), &trial.envelope).edited()
    }

    /// Gives it its span in the model's text.
    pub(super) fn placed(self, places: &Places) -> Self {
        let (span, is_of_call) = places.span(self.span());
        Self {
            span,
            is_verbatim: self.is_verbatim && !is_of_call,
            ..self
        }
    }

    /// The same message with other components.
    pub(crate) fn with_text(self, line: String) -> Self {
        Self { line, ..self }.edited()
    }

    /// One that the gate has put together from what it has judged already, at this offset of the turn.
    pub(super) fn joined(text: &[u8], at: u64, kind: Option<&'static str>, surface: &str) -> Self {
        Self {
            line: String::from_utf8(json::one_line(text)).unwrap_or_default(),
            span: at..at,
            kind,
            surface: Some(surface.into()),
            is_verbatim: false,
        }
    }

    /// Says that the gate has had a hand in it.
    pub(super) fn edited(mut self) -> Self {
        self.is_verbatim = false;
        self
    }

    pub(crate) fn operation(&self) -> Option<Operation> {
        Some(MessageKind::named(self.kind?.as_bytes())?.operation)
    }

    /// Whether it is the model's own bytes, but for line breaks and indentation. It is not if it was repaired or
    /// salvaged, is a piece of a message, was made of a tool call, or is one that the gate wrote to carry stand-ins.
    pub fn is_verbatim(&self) -> bool {
        self.is_verbatim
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

    /// The JSON text of an A2A data part that holds it, with the MIME type that its own version calls for.
    ///
    /// From v0.9 on A2UI's data is a list, but A2A 0.3 takes only an object, so there it is always the message alone.
    pub fn to_a2a_part(&self, version: A2aVersion) -> String {
        version.part(&self.line)
    }

    /// The key that says what it does, such as `updateComponents`. JSON that is checked against a
    /// plain schema has none.
    pub fn kind(&self) -> Option<&'static str> {
        self.kind
    }

    /// The id of the surface that it is for, if it names one.
    pub fn surface(&self) -> Option<&str> {
        self.surface.as_deref()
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
