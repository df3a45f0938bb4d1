//! The outer object: its version, and the one key that says what the message does.

use super::Explanation;
use crate::{
    dialect::{Dialect, MessageKind, Operation, WRAPPER_KEYS},
    fault::wording::{Words, list, nearest, quote, words},
    json::{Index, Kind, Tape},
};

pub const BAD_VERSION: Explanation = Explanation::new(
    "The message has no `version`, an unknown one, or another than the stream's. The first version shown, or \
     `--protocol`, sets the stream's. `v0.9` and `v0.9.1` are the same, and v0.8 messages have none.",
    create!(),
    show!("0.9", r#"{"id":"root","component":"Text","text":"Hello"}"#),
    hello!(),
);

pub const BAD_ENVELOPE: Explanation = Explanation::new(
    "The object is not a message: it has no kind, two kinds, an unknown kind or an unknown key. Often it is a \
     component that was sent bare. The same goes for an item such as `null` in a list of messages, and for an \
     operation beside a wrapper's list.",
    create!(),
    "{\"id\":\"root\",\"component\":\"Text\",\"text\":\"Hello\"}\n",
    hello!(),
);

fn write_version(dialect: Dialect) -> String {
    match dialect.version() {
        Some(version) => format!("Write \"version\":\"{version}\"."),
        None => "Leave \"version\" out: v0.8 messages have none.".to_owned(),
    }
}

pub fn missing_version(dialect: Dialect) -> Words {
    words("The message has no \"version\".", write_version(dialect))
}

pub fn bad_version(tape: Tape<'_>, value: Index, dialect: Dialect) -> Words {
    let message = match tape.token(value).kind {
        _ if dialect == Dialect::V0_8 => "A v0.8 message has a version.".to_owned(),
        Kind::String if Dialect::of_version(&tape.bytes(value)).is_some() => {
            format!(
                "The version is {}, but this stream is {dialect}.",
                quote(tape.bytes(value))
            )
        }
        Kind::String => format!(
            "{} is not a version that a message can carry.",
            quote(tape.bytes(value))
        ),
        kind => format!("The version is {}, not a string.", kind.noun()),
    };
    words(message, write_version(dialect))
}

fn use_a_kind(dialect: Dialect) -> String {
    let kinds: Vec<_> = dialect.kinds().map(|kind| kind.name).collect();
    format!(
        "Give it exactly one of {}.",
        list(&kinds, "or", kinds.len())
    )
}

pub fn no_kind(dialect: Dialect) -> Words {
    words(
        "The object has no key that says what the message does.",
        use_a_kind(dialect),
    )
}

/// The words for a key that the envelope does not allow. `first` is the message's kind, if it has one.
pub fn bad_key(key: &str, first: Option<&MessageKind>, dialect: Dialect) -> Words {
    let name_of = |operation| {
        dialect
            .kinds()
            .find(|kind| kind.operation == operation)
            .map(|kind| kind.name)
    };
    match (MessageKind::named(key.as_bytes()), first) {
        (Some(kind), _) if !kind.dialects.contains(&dialect) => {
            let same = name_of(if kind.operation == Operation::Begin {
                Operation::Create
            } else {
                kind.operation
            });
            let hint = same.map_or_else(
                || use_a_kind(dialect),
                |name| format!("Use {name}, in the form that {dialect} gives it."),
            );
            words(
                format!("{} is not a kind of message in {dialect}.", quote(key)),
                hint,
            )
        }
        (Some(kind), Some(first)) => words(
            format!("One message holds both {} and {}.", first.name, kind.name),
            "Send each in a message of its own.",
        ),
        (_, None) if matches!(key, "id" | "component") => words(
            "A component stands where a message should.",
            format!(
                "Put it in the \"components\" of an {} message.",
                name_of(Operation::Components).unwrap_or_default()
            ),
        ),
        (_, None)
            if matches!(
                key,
                "surfaceId" | "catalogId" | "components" | "path" | "value"
            ) =>
        {
            words(
                format!("{} is not a key of the envelope.", quote(key)),
                "Move it inside the object under the message's kind.",
            )
        }
        (_, Some(first)) if WRAPPER_KEYS.contains(&key) => words(
            format!(
                "{} stands beside the list under {}.",
                first.name,
                quote(key)
            ),
            "Write each operation as a message of its own, inside the list.",
        ),
        (_, Some(first)) => words(
            format!("{} is not a key of the envelope.", quote(key)),
            format!("Remove it, or move it inside {}.", first.name),
        ),
        (_, None) => {
            let near = nearest(key, dialect.kinds().map(|kind| kind.name));
            let hint = near.map_or_else(
                || use_a_kind(dialect) + " If it is no message, leave it out.",
                |name| format!("Did you mean \"{name}\"?"),
            );
            words(format!("{} is not a kind of message.", quote(key)), hint)
        }
    }
}
