//! A path that makes the renderer throw.

use super::{Context, Rule, Update, unsafe_key};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, quote, words},
    },
    protocol::{DataPath, path},
    state::{Obstacle, Surface},
};

pub struct BadPath;

impl Rule for BadPath {
    const EXPLANATION: Explanation = Explanation::new(
        "The renderer would throw on this path: it writes through a string, number or boolean; it uses something other \
         than an index, or an index over 10,000, on an array; it has a `~` that is not `~0` or `~1`, or a `constructor` or \
         `prototype` segment; or it is the path of an update and does not start with a slash.",
        concat!(screen!(), fill!(r#""path":"/boats","value":["Tern"]"#)),
        fill!(r#""path":"/boats/-","value":"Gull""#),
        fill!(r#""path":"/boats/1","value":"Gull""#),
    );

    #[inline(always)]
    fn path(context: &mut Context<'_>, path: DataPath<'_>) {
        let is_relative =
            path.is_written && !path.is_rooted && !matches!(path.text, [] | [b'/', ..]);
        let [constructor, prototype] = path::FORBIDDEN;
        if is_relative
            || path.may_hold("~")
            || path.may_hold(constructor)
            || path.may_hold(prototype)
        {
            check_text(context, path, is_relative);
        }
    }

    #[inline]
    fn update(context: &mut Context<'_>, surface: &mut Surface, update: &Update<'_>) {
        let path = &update.write.path;
        let (Err(obstacle), Some(token)) = (update.outcome, update.write.path_token) else {
            return;
        };
        // A rejected update might have cleared the way.
        if !surface.notes().has_path(path) {
            context.report(Code::BadPath, token, || blocked(path, obstacle));
        }
    }
}

#[cold]
fn check_text(context: &mut Context<'_>, path: DataPath<'_>, is_relative: bool) {
    let DataPath { token, text, .. } = path;
    if context.findings.has_just_rejected(token) {
        return;
    }
    if is_relative {
        return context.report(Code::BadPath, token, || relative(text));
    }
    if unsafe_key::is_in(path) {
        return;
    }
    let has = |name: &&str| path::segments(text).any(|segment| *segment == *name.as_bytes());
    let mut after_tildes = text.split(|&byte| byte == b'~').skip(1);
    if let Some(name) = path::FORBIDDEN.into_iter().find(has) {
        context.report(Code::BadPath, token, || {
            let path = quote(text);
            let message =
                format!("the path {path} has the segment \"{name}\", which renderers forbid.");
            words(message, "Use another name for that key.")
        });
    } else if after_tildes.any(|after| !matches!(after, [b'0' | b'1', ..])) {
        context.report(Code::BadPath, token, || {
            words(
                format!("the path {} has a ~ that is not an escape.", quote(text)),
                "Write ~0 for a tilde, and ~1 for a slash within a key.",
            )
        });
    }
}

fn relative(path: &[u8]) -> Words {
    words(
        format!("the path {} does not start with a slash.", quote(path)),
        format!("Write {}.", quote([b"/", path].concat())),
    )
}

fn blocked(path: &[u8], obstacle: Obstacle) -> Words {
    let (Obstacle::Primitive(depth, _) | Obstacle::NotAnIndex(depth) | Obstacle::TooFar(depth)) =
        obstacle;
    let within = quote(path::prefix(path, depth));
    let segment = quote(path::segments(path).nth(depth).unwrap_or_default());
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

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn nothing_can_be_written_inside_a_number() {
        let answer = concat!(
            screen!(),
            fill!(r#""path":"/a","value":1"#),
            fill!(r#""path":"/a/b","value":2"#)
        );
        assert_eq!(hint(Code::BadPath, answer), r#"Replace "/a" as a whole."#);
    }
}
