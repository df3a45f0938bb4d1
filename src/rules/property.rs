//! Keys that should not be there, and keys that should.

use std::borrow::Cow;

use super::{Explanation, Site, spelling, synonyms};
use crate::{
    catalog::role,
    fault::{
        Code,
        wording::{Words, list, misspelt, plain, quote, suggest, words},
    },
    json::{Index, Tape},
    schema::Table,
};

pub const UNKNOWN_PROPERTY: Explanation = Explanation::new(
    "The schema does not allow this key here. If it is another name for a key that the object has not had, such as \
     `src` for `url`, the hint is the rename, and the same slip in later items of a list is not reported again. Where \
     a catalog leaves a component open, a key that it does not declare is only a warning. On 1.0, no value \
     in a component may have a key with one @, other than `@path` and `@call`.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":"Hello","color":"blue"}"#),
    hello!(),
);

pub const MISPLACED_PROPERTY: Explanation = Explanation::new(
    "The key is not allowed here, but is one level further in or out. A brace in the wrong place is the usual cause.",
    concat!(
        create!(),
        show!(r#"{"id":"label","component":"Text","text":"Save"}"#)
    ),
    show!(
        r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save"},"context":{"id":7}}}"#
    ),
    show!(
        r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save","context":{"id":7}}}}"#
    ),
);

pub const MISSING_PROPERTY: Explanation = Explanation::new(
    "A required key is absent. This is certain when its object closes. It is not reported if an unknown or \
     misplaced key already explains it: each unknown key explains one, and its hint names it.",
    create!(),
    show!(r#"{"id":"root","component":"Text","variant":"h1"}"#),
    hello!(),
);

/// How many of an object's keys are looked at for a hint, so that a huge object costs no more than its size.
pub(super) const MAX_KEYS: usize = 64;

/// Whether a key is one that models wrap around what belongs in the object itself.
pub(super) fn is_wrapper(key: &str, table: &Table) -> bool {
    match key {
        "explicitList" | "template" => {
            table.tag.has(role::TEMPLATE) && !table.declares(b"dataBinding")
        }
        "event" => table.declares(b"name") && table.declares(b"context"),
        "value" | "literal" => {
            table.is_stray && (table.declares(b"path") || table.declares(b"@path"))
        }
        "properties" | "props" => table.declares(b"component"),
        _ => false,
    }
}

/// The hint for a key that stands for no other.
pub(super) fn instead(key: &str, table: &Table) -> String {
    let is_listed =
        |name: &&str| !matches!(*name, "id" | "component") && !role::is_legacy_key(table, name);
    let legal: Vec<_> = table
        .legal()
        .map(|(name, _)| name)
        .filter(is_listed)
        .collect();
    match key {
        "explicitList" if is_wrapper(key, table) => {
            "That wrapper is from v0.8: write the list itself.".to_owned()
        }
        "event" if is_wrapper(key, table) => {
            r#"Write the event's "name" here, with no "event" around it."#.to_owned()
        }
        "value" | "literal" if is_wrapper(key, table) => {
            "Write the value itself, with no object around it.".to_owned()
        }
        _ if is_wrapper(key, table) => {
            "Drop that wrapper, and write what it holds in its place.".to_owned()
        }
        "components" | "dataModel" if table.tag.has(role::BODY) => {
            "Send that in an update of its own.".to_owned()
        }
        _ if legal.is_empty() => "Remove it.".to_owned(),
        _ => format!(
            "Remove it. The properties here are {}.",
            list(&legal, "and", 24)
        ),
    }
}

/// Whether 1.0 keeps a key for itself and gives it no meaning in a value.
pub fn is_reserved(key: &[u8]) -> bool {
    key.starts_with(b"@") && !key.starts_with(b"@@") && spelling::other(key).is_none()
}

pub fn reserved(key: &str) -> Words {
    words(
        format!(
            "{} starts with one @, which is kept for the protocol.",
            quote(key)
        ),
        format!(
            "Rename it, or write {} to mean that key.",
            quote(format!("@{key}"))
        ),
    )
}

/// The words for a key that an open component allows and does not declare.
pub fn undeclared(key: &str, table: &Table) -> Words {
    let hint = misspelt(key, table.legal().map(|(name, _)| name))
        .map_or_else(|| instead(key, table), |near| suggest(key, [near]));
    words(
        format!(
            "{} is not a property that the catalog declares.",
            quote(key)
        ),
        hint,
    )
}

/// `table` is the object's, if it has been chosen.
pub fn missing(tape: Tape<'_>, object: Index, name: &str, table: Option<&Table>) -> Words {
    // Where any key is allowed, one under another name has not been reported.
    let stands_for_it = |key: &Cow<'_, str>| {
        let may_be_any =
            table.is_none_or(|table| !table.others[0].forbidden && !table.declares(key.as_bytes()));
        let is_text_for_child = name == "child" && synonyms::holds_text(key);
        may_be_any
            && !is_text_for_child
            && (synonyms::is_key_for(key, name) || misspelt(key, [name]).is_some())
    };
    let hint = match tape
        .keys(object)
        .take(MAX_KEYS)
        .map(|key| tape.str(key))
        .find(stands_for_it)
    {
        Some(key) => format!(
            "Add {}, in place of {} if that stands for it.",
            quote(name),
            quote(&*key)
        ),
        None => format!("Add {}.", quote(name)),
    };
    let message = match Site::of(tape, object).property() {
        Some(within) => format!("{within} lacks the required {}.", quote(name)),
        None => format!("the required {} is missing.", quote(name)),
    };
    Words {
        key: Some(name.to_owned()),
        ..words(message, hint)
    }
}

/// The code and words for an object that has none, or several, of some groups of keys.
pub fn groups(
    tape: Tape<'_>,
    object: Index,
    groups: &[Vec<Box<str>>],
) -> (Code, impl FnOnce() -> Words) {
    let has = |key: &str| tape.member(object, key.as_bytes()).is_some();
    let several = groups.iter().any(|group| group.iter().all(|key| has(key)));
    let describe = move || {
        let group = |keys: &Vec<Box<str>>| {
            keys.iter()
                .map(|key| format!("\"{}\"", plain(&**key, 32)))
                .collect::<Vec<_>>()
                .join(" with ")
        };
        let (name, choices) = (
            Site::name(tape, object),
            list(&groups.iter().map(group).collect::<Vec<_>>(), "or", 6),
        );
        match several {
            true => words(
                format!("{name} may have only one of {choices}."),
                "Keep one, and remove the rest.",
            ),
            false => words(format!("{name} needs {choices}."), "Add one of them."),
        }
    };
    (
        if several {
            Code::Constraint
        } else {
            Code::MissingProperty
        },
        describe,
    )
}

/// The words for a component that does not say what type it is.
pub fn missing_type(tape: Tape<'_>, object: Index) -> Words {
    let hint = match tape
        .keys(object)
        .find(|&key| matches!(&*tape.bytes(key), b"type" | b"componentType" | b"kind"))
    {
        Some(key) => format!(
            "Write \"component\" in place of {}.",
            quote(tape.bytes(key))
        ),
        None => {
            "Name its type under \"component\", even when it replaces an earlier one.".to_owned()
        }
    };
    words("the required \"component\" is missing or empty.", hint)
}
