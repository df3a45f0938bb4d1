//! A binding or a call written as another dialect writes it.

use super::{Explanation, Site};
use crate::{
    dialect::Dialect,
    fault::wording::{Words, words},
    json::{Index, Tape},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "Version `1.0` writes `@path` and `@call`; earlier ones write `path` and `call`. Under `1.0` a bare `path` can \
     pass the official validators, and the renderer then shows the raw object. Version `v1.0` is written both ways: a \
     given catalog decides if it declares either key, and otherwise the first accepted binding or call does.",
    concat!(
        create!("1.0"),
        "{\"version\":\"1.0\",\"updateDataModel\":{\"surfaceId\":\"s\",\"value\":{\"tide\":\"High\"}}}\n"
    ),
    show!("1.0", r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#),
    show!("1.0", r#"{"id":"root","component":"Text","text":{"@path":"/tide"}}"#),
);

/// The same key in the other spelling, if it is one that has two.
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
pub fn telling_key(tape: Tape<'_>, object: Index) -> Option<Index> {
    let key = tape.keys(object).find(|&key| other(&tape.bytes(key)).is_some())?;
    let is_call = tape.bytes(key).ends_with(b"call");
    let belongs = |other: Index| {
        other == key || (is_call && matches!(&*tape.bytes(other), b"args" | b"returnType" | b"catalogId"))
    };
    (tape.string_member(object, &tape.bytes(key)).is_some() && tape.keys(object).all(belongs)).then_some(key)
}

pub fn describe(tape: Tape<'_>, key: Index, dialect: Dialect) -> Words {
    let (written, holder) = (tape.str(key), Site::holder(tape, key));
    let right = other(written.as_bytes()).unwrap_or_default();
    words(
        format!("{holder} uses \"{written}\", but this stream ({dialect}) spells it \"{right}\"."),
        format!("Write \"{right}\"."),
    )
}
