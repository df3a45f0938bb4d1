//! Keys that the dialects spell in two ways, with an `@` and without.
//!
//! `"version":"v1.0"` is written with both. Until a conversation has shown which it uses, a message
//! is matched as the draft, and again as the SDK's dialect if that might fit better.

use super::{Listener, lowering::Lowering, reader::Seen};
use crate::{
    catalog::role,
    dialect::Dialect,
    json::{Index, Kind, Tape},
    schema::{Broken, Container, Violation},
};

/// Where the choice between the two spellings of `"v1.0"` stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Fixed,
    /// The draft is being tried, and nothing has spoken for or against it.
    Open,
    /// The draft failed at this token, and the SDK's dialect is being tried. If that fails no later,
    /// the fault was not one of dialect.
    Trying(Index),
    /// Both failed alike, so only a key in the SDK's spelling can still speak for it.
    Tried,
}

/// Which of [`role::MIXINS`] a 1.0 component has written without their `@`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct OlderKeys(u8);

impl OlderKeys {
    fn bit(key: &str) -> u8 {
        role::MIXINS
            .iter()
            .position(|mixin| *mixin == key)
            .map_or(0, |at| 1 << at)
    }

    pub fn add(&mut self, key: &str) {
        self.0 |= Self::bit(key);
    }

    pub fn has(self, key: &str) -> bool {
        !self.is_empty() && self.0 & Self::bit(key) != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The same key in the other spelling, if it is a binding's or a call's.
pub fn other(key: &[u8]) -> Option<&'static str> {
    match key {
        b"path" => Some("@path"),
        b"call" => Some("@call"),
        b"@path" => Some("path"),
        b"@call" => Some("call"),
        _ => None,
    }
}

/// The key that makes a plain object look like a binding or a call, in either spelling.
pub(super) fn telling_key(tape: Tape<'_>, object: Index) -> Option<Index> {
    let key = tape
        .keys(object)
        .find(|&key| other(&tape.bytes(key)).is_some())?;
    let is_call = tape.bytes(key).ends_with(b"call");
    let belongs = |other: Index| {
        other == key
            || (is_call && matches!(&*tape.bytes(other), b"args" | b"returnType" | b"catalogId"))
    };
    let has_string = tape.string_member(object, &tape.bytes(key)).is_some();
    (has_string && tape.keys(object).all(belongs)).then_some(key)
}

/// Whether a violation comes of a binding or a call in the other spelling.
pub(super) fn is_misspelt(tape: Tape<'_>, violation: Violation<'_>) -> bool {
    let Broken::Key(table) = violation.broken else {
        return misspelt_call(tape, violation).is_some();
    };
    let other = other(&tape.bytes(violation.token));
    let is_dynamic =
        violation.tag.has(role::BINDING | role::CALL) && !table.tag.has(role::TEMPLATE);
    is_dynamic && other.is_some_and(|other| table.declares(other.as_bytes()))
}

/// The key of a call that lacks its name only because it has it in the other spelling.
pub(super) fn misspelt_call(tape: Tape<'_>, violation: Violation<'_>) -> Option<Index> {
    let Broken::Missing(name) = violation.broken else {
        return None;
    };
    let other = other(name.as_bytes()).filter(|_| violation.tag.has(role::CALL))?;
    tape.member(violation.token, other.as_bytes())
        .map(|value| value - 1)
}

/// Whether a violation lies in a binding or a call that is spelt as the dialect wants.
fn shows_spelling(
    host: &Lowering<'_, impl Listener>,
    violation: Violation<'_>,
    known: Index,
) -> bool {
    let Violation {
        token,
        tag,
        containers,
        ..
    } = violation;
    let tape = host.tape.through(known);
    let names = [host.dialect().binding_key(), host.dialect().call_key()];
    let is_telling = |key: Index| names.iter().any(|name| tape.says(key, name.as_bytes()));
    let is_dynamic = |container: &&Container| {
        let table = container.table(&host.grammar.shapes);
        container.tag.has(role::BINDING | role::CALL)
            && !table.is_some_and(|table| table.tag.has(role::TEMPLATE))
    };
    // An unknown function is found before its object has been entered.
    let is_name = tag.has(role::CALL) && token > 0 && tape.kind(token - 1) == Some(Kind::Key);
    (is_name && is_telling(token - 1))
        || containers
            .iter()
            .filter(is_dynamic)
            .any(|container| tape.keys(container.open).any(is_telling))
}

/// Changes the message's dialect if a violation speaks for that, and tells whether it has.
pub(super) fn try_the_other(
    host: &mut Lowering<'_, impl Listener>,
    violation: Violation<'_>,
    known: Index,
) -> bool {
    let is_shown = host.has_seen(Seen::SPELLING) || host.has_seen(Seen::BODY_END);
    let (spelling, dialect) = match host.progress.spelling {
        Spelling::Fixed => return false,
        Spelling::Trying(until) if known <= until => (Spelling::Tried, Some(Dialect::V1Draft)),
        Spelling::Trying(_) => (Spelling::Fixed, None),
        _ if is_shown => (Spelling::Fixed, None),
        _ if is_misspelt(host.tape, violation) => (Spelling::Fixed, Some(Dialect::V1Sdk)),
        _ if shows_spelling(host, violation, known) => (Spelling::Fixed, None),
        Spelling::Open if !host.has_seen(Seen::BAD_BODY) => {
            (Spelling::Trying(known), Some(Dialect::V1Sdk))
        }
        Spelling::Open | Spelling::Tried => return false,
    };
    host.progress.spelling = spelling;
    if let Some(dialect) = dialect {
        host.progress.envelope.dialect = dialect;
    }
    dialect.is_some()
}
