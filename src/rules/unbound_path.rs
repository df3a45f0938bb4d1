//! A path written as plain text.

use super::{Explanation, Site, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{plain, quote, words},
    },
    surface::{Visit, path},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "Text stands where a binding could, and is the path of some data, or holds one as `${/path}` or `{{/path}}`. The \
     renderer will show or send the path itself, not the data: only `formatString` fills in `${…}`.",
    concat!(create!(), fill!(r#""path":"/tide","value":"High""#)),
    show!(r#"{"id":"root","component":"Text","text":"/tide"}"#),
    show!(r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#),
);

/// The most paths that are taken from one text.
const MAX_PATHS: usize = 8;

/// What may be meant as paths in a text: all of it if it starts with a slash, or else what its placeholders hold.
pub fn paths_in(text: &str) -> Vec<&str> {
    if text.starts_with('/') {
        return if path::is_top(text.as_bytes()) {
            Vec::new()
        } else {
            vec![text]
        };
    }
    let is_in_path = |c: char| unicode_ident::is_xid_continue(c) || matches!(c, '/' | '-');
    let mut paths = Vec::new();
    for (at, _) in text
        .match_indices('{')
        .filter(|(at, _)| text[..*at].ends_with(['$', '{']))
    {
        let inside = text[at + 1..].trim_start_matches(' ');
        let (path, rest) = inside.split_at(inside.find(|c| !is_in_path(c)).unwrap_or(inside.len()));
        if rest.trim_start_matches(' ').starts_with('}')
            && !path::is_top(path.as_bytes())
            && paths.len() < MAX_PATHS
        {
            paths.push(path);
        }
    }
    paths
}

pub fn check(settling: &mut Settling<'_>, visit: &Visit<'_, '_>, path: &[u8]) {
    let is_in_data = match path.starts_with(b"/") {
        true => visit.root.get(path).is_some(),
        false => visit.resolve(path).any(|value| value.is_some()),
    };
    if !is_in_data {
        return;
    }
    let (dialect, token) = (settling.dialect, visit.mark.token);
    // One text is one fault, however many paths it holds.
    let earlier = visit.definition.marks()[..visit.number as usize]
        .iter()
        .rev()
        .take_while(|mark| mark.token == token);
    let standing = (
        Code::UnboundPath,
        visit.node,
        visit.number - earlier.count() as u32,
    );
    settling.report(standing, token, false, || {
        let tape = visit.definition.sheet.tape();
        let name = Site::name(tape, token);
        let binding = format!("{{\"{}\":{}}}", dialect.binding_key(), quote(path));
        if tape.says(token, path) {
            let message = format!(
                "{name} is the plain text {}, not the data at that path.",
                quote(path)
            );
            return words(message, format!("Write {binding}."));
        }
        let hint = match dialect.version() {
            None => format!("Show the data in a component of its own, bound with {binding}."),
            Some(_) => format!(
                "Write {{\"{}\":\"formatString\",\"args\":{{\"value\":\"…${{{}}}…\"}}}}.",
                dialect.call_key(),
                plain(path, 48)
            ),
        };
        words(
            format!(
                "{name} is plain text, so the data at {} is not filled in.",
                quote(path)
            ),
            hint,
        )
    });
}
