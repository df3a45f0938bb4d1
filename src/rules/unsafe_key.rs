//! `__proto__`, which can change every object in a JavaScript renderer.

use super::{Context, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, words},
    },
    protocol::{DataPath, Key, KeyPlace, path},
};

pub struct UnsafeKey;

impl Rule for UnsafeKey {
    const EXPLANATION: Explanation = Explanation::new(
        "`__proto__` is a key or a path segment. In a JavaScript renderer that merges or assigns carelessly, it changes \
         the prototype of every object.",
        screen!(),
        fill!(r#""path":"/__proto__/admin","value":true"#),
        fill!(r#""path":"/user/admin","value":true"#),
    );

    #[inline(always)]
    fn key(context: &mut Context<'_>, key: Key<'_>) {
        if !is_unsafe(key) {
            return;
        }
        // Where the schema refuses it too, a mere warning here would be a second fault.
        let is_refused = matches!(key.place, KeyPlace::Refused);
        if !is_refused || context.findings.levels.rejects(Code::UnsafeKey) {
            context.report(Code::UnsafeKey, key.token, || describe("the key"));
        }
    }

    #[inline(always)]
    fn path(context: &mut Context<'_>, path: DataPath<'_>) {
        if is_in(path) && !context.findings.has_just_rejected(path.token) {
            context.report(Code::UnsafeKey, path.token, || describe("the path segment"));
        }
    }
}

const PROTO: &str = "__proto__";

#[inline(always)]
pub fn is_unsafe(key: Key<'_>) -> bool {
    key.tape.says(key.index, PROTO.as_bytes())
}

#[inline(always)]
pub fn is_in(path: DataPath<'_>) -> bool {
    path.may_hold(PROTO) && path::segments(path.text).any(|segment| *segment == *PROTO.as_bytes())
}

fn describe(what: &str) -> Words {
    words(
        format!("{what} \"{PROTO}\" can pollute a renderer's prototypes."),
        "Use another name.",
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn an_escape_does_not_hide_it() {
        let answer = concat!(
            screen!(),
            fill!(r#""path":"/a","value":{"_\u005fproto__":1}"#)
        );
        only(Code::UnsafeKey, faults(answer));
    }
}
