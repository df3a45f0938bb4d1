//! A binding, a call or a key that all components share, written as another dialect writes it.

use super::{Explanation, Findings, Site};
use crate::{
    catalog::role,
    dialect::Dialect,
    fault::{
        Code, Severity,
        wording::{Words, words},
    },
    json::{Index, Tape},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "Version `1.0` writes `@path` and `@call`; earlier ones write `path` and `call`. Under `1.0` a bare `path` can \
     pass the official validators, and the renderer then shows the raw object. Version `v1.0` is written both ways: a \
     given catalog decides if it declares either key, and otherwise the first accepted binding or call does. \
     Under `1.0` a component's `checks`, `accessibility`, `catalogId` and `metadata` take an `@` too. The renderer \
     still reads those four bare, so that is only a warning, but it refuses a component with both spellings.",
    concat!(
        create!("1.0"),
        "{\"version\":\"1.0\",\"updateDataModel\":{\"surfaceId\":\"s\",\"value\":{\"tide\":\"High\"}}}\n"
    ),
    show!(
        "1.0",
        r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#
    ),
    show!(
        "1.0",
        r#"{"id":"root","component":"Text","text":{"@path":"/tide"}}"#
    ),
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
    let key = tape
        .keys(object)
        .find(|&key| other(&tape.bytes(key)).is_some())?;
    let is_call = tape.bytes(key).ends_with(b"call");
    let belongs = |other: Index| {
        other == key
            || (is_call && matches!(&*tape.bytes(other), b"args" | b"returnType" | b"catalogId"))
    };
    (tape.string_member(object, &tape.bytes(key)).is_some() && tape.keys(object).all(belongs))
        .then_some(key)
}

pub fn describe(tape: Tape<'_>, key: Index, dialect: Dialect) -> Words {
    let (written, holder) = (tape.str(key), Site::holder(tape, key));
    let right = other(written.as_bytes()).unwrap_or_default();
    words(
        format!("{holder} uses \"{written}\", but this stream ({dialect}) spells it \"{right}\"."),
        format!("Write \"{right}\"."),
    )
}

/// Which of [`role::MIXINS`] a 1.0 component has written without their `@`.
#[derive(Debug, Clone, Copy, Default)]
pub struct LegacyKeys([bool; role::MIXINS.len()]);

impl LegacyKeys {
    pub fn add(&mut self, key: &str) {
        for (mixin, is_written) in role::MIXINS.iter().zip(&mut self.0) {
            *is_written |= *mixin == key;
        }
    }

    /// Reports them once the component has closed, when it is known whether it has the other spelling too.
    #[inline]
    pub fn check(self, findings: &mut Findings, tape: Tape<'_>, component: Index) {
        for (key, is_written) in role::MIXINS.iter().zip(self.0) {
            if is_written {
                legacy_key(findings, tape, component, key);
            }
        }
    }
}

#[cold]
fn legacy_key(findings: &mut Findings, tape: Tape<'_>, component: Index, key: &str) {
    let Some(value) = tape.member(component, key.as_bytes()) else {
        return;
    };
    if tape
        .member(component, format!("@{key}").as_bytes())
        .is_some()
    {
        findings.add(Code::WrongSpelling, value - 1, || {
            words(
                format!("it has both \"{key}\" and \"@{key}\"."),
                format!("Merge them under \"@{key}\"."),
            )
        });
    } else {
        findings.add_as(Code::WrongSpelling, Severity::Warning, value - 1, || {
            words(
                format!("\"{key}\" is the older spelling of \"@{key}\"."),
                format!("Write \"@{key}\"."),
            )
        });
    }
}
