//! Whether a tool's arguments were meant as UI.
//!
//! The model has other tools, whose arguments may hold a `version`, a `surfaceId` or `messages`. No one of these counts
//! alone. What is meant as a message need not be a valid one: that is for the gate to say.

use memchr::memmem;

use super::MAX_NESTING;
use crate::{
    dialect::{Dialect, KINDS, MessageKind, Operation},
    json::{Index, Kind, Lexer, Step, Tape},
};

/// The tool whose arguments are a surface's id and components, from which its host makes the messages.
const RENDER_TOOL: &str = "render_a2ui";

/// What a message's body holds beside `surfaceId`.
const BODY_KEYS: [&str; 5] = ["components", "catalogId", "contents", "value", "root"];

/// Whether a key could be one of ours. An unfinished argument's key is tested again and again, so that must be cheap.
pub fn is_short(tape: Tape<'_>, key: Index) -> bool {
    tape.span(key).len() <= 128
}

/// Whether this key names what a message does to a surface, and its object has begun.
pub fn is_operation(tape: Tape<'_>, key: Index) -> bool {
    tape.kind(key + 1) == Some(Kind::Object)
        && is_short(tape, key)
        && MessageKind::named(&tape.bytes(key))
            .is_some_and(|kind| kind.operation != Operation::Remote)
}

/// Whether a list that is still arriving starts with a message. It takes constant time.
pub fn starts_with_message(tape: Tape<'_>, list: Index) -> bool {
    tape.items(list)
        .next()
        .is_some_and(|item| tape.keys(item).take(2).any(|key| is_operation(tape, key)))
}

pub fn has_version(tape: Tape<'_>, object: Index) -> bool {
    tape.string_member(object, b"version")
        .is_some_and(|version| Dialect::of_version(&tape.bytes(version)).is_some())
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

fn is_near_kind(key: &str) -> bool {
    KINDS.iter().any(|kind| {
        key.len().abs_diff(kind.name.len()) <= 2
            && strsim::osa_distance(
                &key.replace(['_', '-'], "").to_lowercase(),
                &kind.name.to_lowercase(),
            ) <= 2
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
        return false;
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

pub fn speaks_of_messages(text: &[u8]) -> bool {
    says(text, "surfaceId") && KINDS.iter().any(|kind| says(text, kind.name))
}

fn says(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

/// Whether whole arguments are components with no message around them.
pub fn is_render_form(tool: &str, tape: Tape<'_>) -> bool {
    let is_component = |item| tape.member(item, b"component").is_some();
    let has_components = tape
        .member(0, b"components")
        .is_some_and(|list| tape.items(list).any(is_component));
    is_render_tool(tool)
        || (has_components && (tape.member(0, b"surfaceId").is_some() || is_ui_tool(tool)))
}

/// A host may put its own name before the tool's.
pub fn is_render_tool(tool: &str) -> bool {
    tool.ends_with(RENDER_TOOL)
}

/// Whether a tool's name says that it shows UI.
pub fn is_ui_tool(tool: &str) -> bool {
    let tool = tool.replace("UI", "_ui_").to_ascii_lowercase();
    let is_ui_word = |word| matches!(word, "ui" | "a2ui" | "render");
    tool.split(|c: char| !c.is_ascii_alphanumeric())
        .any(is_ui_word)
}

/// Whether the value at the end of these keys and indices lies within a message or a component.
pub fn is_path_into_ui(tool: &str, keys: &[&str]) -> bool {
    let is_index = |key: &str| key.bytes().all(|byte| byte.is_ascii_digit());
    match *keys {
        ["components", index, "component", ..] if is_index(index) => is_ui_tool(tool),
        [_, "deleteSurface", "surfaceId"] => is_ui_tool(tool),
        [kind, "surfaceId"] | [_, kind, "surfaceId"] => is_near_kind(kind),
        [_, index, kind, "surfaceId"] if is_index(index) => is_near_kind(kind),
        [.., kind, "surfaceId"] => is_near_kind(kind) && is_ui_tool(tool),
        _ => false,
    }
}
