//! A path that makes the renderer throw.

use super::{Explanation, Findings, unsafe_key};
use crate::{
    fault::{
        Code,
        wording::{Words, quote, words},
    },
    json::Index,
    surface::{Obstacle, path},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "The renderer would throw on this path: it writes through a string, number or boolean; it uses something other \
     than an index, or an index over 10,000, on an array; it has a `~` that is not `~0` or `~1`, or a `constructor` or \
     `prototype` segment; or it is the path of an update and does not start with a slash.",
    concat!(screen!(), fill!(r#""path":"/boats","value":["Tern"]"#)),
    fill!(r#""path":"/boats/-","value":"Gull""#),
    fill!(r#""path":"/boats/1","value":"Gull""#),
);

/// Checks the text of any path, and tells whether it is sound.
#[inline]
pub fn check_text(findings: &mut Findings, token: Index, path: &[u8]) -> bool {
    // The letters in a path nearly always show that it cannot hold any of these.
    let letters = |text: &[u8]| text.iter().fold(0_u64, |set, byte| set | 1 << (byte % 64));
    let has = letters(path);
    let may_hold = |part: &[u8]| letters(part) & !has == 0;
    let suspect = may_hold(b"~")
        || may_hold(unsafe_key::PROTO)
        || may_hold(b"constructor")
        || may_hold(b"prototype");
    !suspect || check_closely(findings, token, path)
}

#[cold]
fn check_closely(findings: &mut Findings, token: Index, path: &[u8]) -> bool {
    let has = |name: &[u8]| path::segments(path).any(|segment| *segment == *name);
    if has(unsafe_key::PROTO) {
        findings.add(Code::UnsafeKey, token, unsafe_key::in_path);
    } else if let Some(name) = ["constructor", "prototype"]
        .into_iter()
        .find(|name| has(name.as_bytes()))
    {
        let message = format!(
            "the path {} has the segment \"{name}\", which renderers forbid.",
            quote(path)
        );
        findings.add(Code::BadPath, token, || {
            words(message, "Use another name for that key.")
        });
    } else if path
        .split(|&byte| byte == b'~')
        .skip(1)
        .any(|after| !matches!(after, [b'0' | b'1', ..]))
    {
        let message = format!("the path {} has a ~ that is not an escape.", quote(path));
        findings.add(Code::BadPath, token, || {
            words(
                message,
                "Write ~0 for a tilde, and ~1 for a slash within a key.",
            )
        });
    } else {
        return true;
    }
    false
}

pub fn relative(path: &[u8]) -> Words {
    words(
        format!("the path {} does not start with a slash.", quote(path)),
        format!("Write {}.", quote([b"/", path].concat())),
    )
}

pub fn blocked(path: &[u8], obstacle: Obstacle) -> Words {
    let (Obstacle::Primitive(depth, _) | Obstacle::NotAnIndex(depth) | Obstacle::TooFar(depth)) =
        obstacle;
    let (within, segment) = (
        quote(path::prefix(path, depth)),
        quote(path::segments(path).nth(depth).unwrap_or_default()),
    );
    match obstacle {
        Obstacle::Primitive(_, kind) => words(
            format!(
                "{within} holds {}, so nothing can be written inside it.",
                kind.noun()
            ),
            format!("Replace {within} as a whole."),
        ),
        Obstacle::NotAnIndex(_) => words(
            format!("{within} is an array, and {segment} is not an index."),
            "Use a number. To append, use the array's length.",
        ),
        Obstacle::TooFar(_) => words(
            format!(
                "the index {segment} in {within} is over 10,000, the most that renderers allow."
            ),
            "Use the array's length to append, or a key that is not a number.",
        ),
    }
}
