//! Likeness in tokens: the members of a wrapper, and the arguments of a tool call.

use std::ops::Range;

use memchr::memmem;

use super::{OWN_KEYS, WRAPPER_KEYS, is_near_kind, kind_names, names_messages, suggests_kind};
use crate::{
    dialect::{Dialect, MessageKind, Operation},
    frame::ahead::Ahead,
    json::{Index, Kind, Lexer, Step, Tape},
};

/// The deepest that JSON in a string is followed.
const MAX_NESTING: usize = 512;

/// What a message's body holds beside `surfaceId`.
const BODY_KEYS: [&str; 5] = ["components", "catalogId", "contents", "value", "root"];

/// Whether a key could be one of ours. An unfinished argument's key is tested again and again, so that must be cheap.
fn is_short(tape: Tape<'_>, key: Index) -> bool {
    tape.span(key).len() <= 128
}

fn is_among(tape: Tape<'_>, key: Index, names: &[&str]) -> bool {
    is_short(tape, key) && names.iter().any(|name| tape.says(key, name.as_bytes()))
}

/// Whether a key holds messages whatever its value looks like.
pub fn is_own_key(tape: Tape<'_>, key: Index) -> bool {
    is_among(tape, key, &OWN_KEYS)
}

/// Whether a member is a list under one of the keys that the protocol's wrappers have.
pub fn is_wrapper_list(tape: Tape<'_>, key: Index) -> bool {
    tape.kind(key + 1) == Some(Kind::Array) && is_among(tape, key, &WRAPPER_KEYS)
}

/// Whether a whole object is a wrapper that says, with no list, that it has no messages.
#[inline]
pub fn is_empty_wrapper(tape: Tape<'_>) -> bool {
    let has_body = tape
        .keys(0)
        .any(|key| tape.kind(key + 1) == Some(Kind::Object));
    !has_body && tape.keys(0).any(|key| says_no_messages(tape, key))
}

/// Whether a member is `null`, or a string with nothing in it, where messages would be.
#[cold]
pub fn says_no_messages(tape: Tape<'_>, key: Index) -> bool {
    let Some(value) = tape.get(key + 1) else {
        return false;
    };
    match &tape.text[value.start as usize..value.end as usize] {
        b"\"[]\"" => names_messages(&tape.str(key)),
        b"\"\"" | b"null" => is_own_key(tape, key) || is_among(tape, key, &WRAPPER_KEYS),
        _ => false,
    }
}

/// Whether this key names what a message does to a surface, and its object has begun.
pub fn is_operation(tape: Tape<'_>, key: Index) -> bool {
    tape.kind(key + 1) == Some(Kind::Object)
        && is_short(tape, key)
        && MessageKind::named(&tape.bytes(key))
            .is_some_and(|kind| kind.operation != Operation::Remote)
}

/// Whether a member is an object under a misspelling of a message's kind.
pub fn is_mistyped_kind(tape: Tape<'_>, key: Index) -> bool {
    tape.kind(key + 1) == Some(Kind::Object) && suggests_kind(&tape.str(key))
}

/// Whether a list that is still arriving starts with a message. It takes constant time.
pub fn starts_with_message(tape: Tape<'_>, list: Index) -> bool {
    tape.items(list)
        .next()
        .is_some_and(|item| tape.keys(item).take(2).any(|key| is_operation(tape, key)))
}

fn has_version(tape: Tape<'_>, object: Index) -> bool {
    tape.string_member(object, b"version")
        .is_some_and(|version| Dialect::of_version(&tape.bytes(version)).is_some())
}

/// Whether a whole list has an item with a version of ours. Anything may have the version "1.0".
pub fn has_versioned_item(tape: Tape<'_>, list: Index) -> bool {
    let has_plain_version = |item| {
        tape.string_member(item, b"version")
            .is_some_and(|version| tape.says(version, b"1.0"))
    };
    tape.items(list).any(|item| {
        has_version(tape, item) && (!has_plain_version(item) || says(tape.raw(item), "surfaceId"))
    })
}

/// Whether a whole value was meant as a message, though its kind may be mistyped or misplaced.
pub fn is_message(tape: Tape<'_>, object: Index) -> bool {
    let has = |object, key: &str| tape.member(object, key.as_bytes()).is_some();
    let has_version = has_version(tape, object);
    let names_surface = has(object, "surfaceId");
    tape.keys(object).any(|key| {
        let value = key + 1;
        if tape.kind(value) == Some(Kind::String) && names_surface && has_version {
            return MessageKind::named(&tape.bytes(value)).is_some();
        }
        let is_body = has(value, "surfaceId");
        is_operation(tape, key)
            || ((is_body || has_version) && is_near_kind(&tape.str(key)))
            || (is_body && has_version && BODY_KEYS.iter().any(|name| has(value, name)))
    })
}

/// Whether a whole argument is a message or a list of them, as JSON or in strings.
pub fn holds_messages(tape: Tape<'_>, value: Index) -> bool {
    holds(tape, value, quotes_messages)
}

/// `test` judges what a string says.
fn holds(tape: Tape<'_>, value: Index, test: fn(&[u8]) -> bool) -> bool {
    let is_quoted = |value| tape.kind(value) == Some(Kind::String) && test(&tape.bytes(value));
    match tape.kind(value) {
        Some(Kind::String) => is_quoted(value),
        Some(Kind::Array) => tape
            .items(value)
            .any(|item| is_message(tape, item) || is_quoted(item)),
        // A bare deletion is too little to go by, and the most harmful to take wrongly.
        _ => {
            is_message(tape, value)
                && (has_version(tape, value) || tape.member(value, b"deleteSurface").is_none())
        }
    }
}

pub fn is_quoted_message(tape: Tape<'_>, value: Index) -> bool {
    tape.kind(value) == Some(Kind::String) && quotes_messages(&tape.bytes(value))
}

fn starts_as_json(text: &[u8]) -> bool {
    [&b"["[..], b"{", b"```", b"<a2ui"]
        .iter()
        .any(|start| text.trim_ascii_start().starts_with(start))
}

fn quotes_messages(text: &[u8]) -> bool {
    if !starts_as_json(text) {
        return says(text, "<a2ui-json>") && speaks_of_messages(text);
    }
    let mut lexer = Lexer::new(MAX_NESTING);
    if lexer.run_through(text) != Step::Done {
        return speaks_of_ui(text);
    }
    let tape = Tape {
        text,
        tokens: lexer.tokens(),
    };
    // Strings within the string are not parsed in their turn, or there would be no bound on the depth.
    let holds_messages = |value| {
        holds(tape, value, |text| {
            starts_as_json(text) && speaks_of_messages(text)
        })
    };
    is_message(tape, 0) || holds_messages(0) || tape.keys(0).any(|key| holds_messages(key + 1))
}

/// The test for text that cannot be read as JSON.
pub fn speaks_of_ui(text: &[u8]) -> bool {
    speaks_of_messages(text)
        || (says(text, "surfaceId") && BODY_KEYS.iter().any(|key| says(text, key)))
}

fn speaks_of_messages(text: &[u8]) -> bool {
    says(text, "surfaceId") && kind_names().any(|kind| says(text, kind))
}

fn says(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

/// Whether the framer would find JSON in this text, and not take all of it for prose.
pub fn has_line_of_json(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n').any(|line| {
        matches!(
            line.trim_ascii_start(),
            [b'{', ..] | [b'[', b'{', ..] | [b'<', b'a', b'2', ..]
        )
    })
}

pub fn has_lookalike(text: &[u8]) -> bool {
    memchr::memchr_iter(b'{', text).any(|at| Ahead::new(&text[at..], true).lookalike().is_ok())
}

/// Whether a short piece of code may hold a message, however broken.
pub fn may_hold_message(code: &[u8]) -> bool {
    says(code, "surfaceId") || has_lookalike(code)
}

/// Whether any of these tokens is a message's kind before its body, or a string with a message in it.
pub fn has_message_within(tape: Tape<'_>, mut tokens: Range<Index>) -> bool {
    tokens.any(|token| match tape.token(token).kind {
        Kind::Key => {
            let has_body = tape.kind(token + 1).is_some_and(Kind::is_container);
            has_body && MessageKind::named(&tape.bytes(token)).is_some()
        }
        Kind::String => has_lookalike(tape.raw(token)),
        _ => false,
    })
}

/// Whether a wrapper's member is an operation or a list of components, or has a message somewhere in it.
pub fn is_meant_as_ui(tape: Tape<'_>, key: Index) -> bool {
    let is_components = tape.says(key, b"components") && tape.kind(key + 2) == Some(Kind::Object);
    let end = tape.next_key(key).unwrap_or(tape.len());
    is_components || is_mistyped_kind(tape, key) || has_message_within(tape, key..end)
}

/// Whether a whole object has a list of components, as JSON or in a string.
pub fn has_components(tape: Tape<'_>, object: Index) -> bool {
    let Some(list) = tape.member(object, b"components") else {
        return false;
    };
    if tape.kind(list) == Some(Kind::String) {
        return says(&tape.bytes(list), "\"component\"");
    }
    tape.items(list)
        .any(|item| tape.member(item, b"component").is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    fn is_ui(member: &str) -> bool {
        let document = Document::parse(format!("{{{member}}}").into_bytes(), 16).unwrap();
        is_meant_as_ui(document.tape(), 1)
    }

    #[test]
    fn an_operation_is_ui_however_deep_misspelt_or_quoted() {
        for member in [
            r#""updateDataModel":{}"#,
            r#""updateDataModle":{}"#,
            r#""components":[{"id":"root"}]"#,
            r#""more":{"then":[{"deleteSurface":{"surfaceId":"s"}}]}"#,
            r#""reply":"See {\"deleteSurface\":{\"surfaceId\":\"s\"}}""#,
        ] {
            assert!(is_ui(member), "{member}");
        }
    }

    #[test]
    fn prose_and_metadata_are_not() {
        for member in [
            r#""reply":"I use createSurface: {a} first""#,
            r#""surface":{"surfaceId":"s"}"#,
            r#""counts":{"createSurface":1}"#,
            r#""components":["Text"]"#,
        ] {
            assert!(!is_ui(member), "{member}");
        }
    }
}
