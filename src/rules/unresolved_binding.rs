//! A binding to nothing.

use super::{Rule, TurnEnd, turn_end::Objection};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Explanation,
        wording::{Words, nearest, quote, words},
    },
    json::escape_segment,
    protocol::path,
    state::{Occurrence, Sight, Target, Value, Visibility},
};

pub struct UnresolvedBinding;

impl Rule for UnresolvedBinding {
    const EXPLANATION: Explanation = Explanation::new(
        "At the end of the turn there is no data at a binding, whether it is shown or an action or a check reads it. \
         Inside a template, it is reported if no row has the data. Paths that an input writes, and the rows of an empty \
         list, are exempt. It is a warning because the host may fill in data later.",
        concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":{"path":"/tide/height"}}"#)
        ),
        fill!(r#""path":"/tides","value":{"height":"2 m"}"#),
        fill!(r#""path":"/tide","value":{"height":"2 m"}"#),
    );

    #[inline(always)]
    fn doubts(_: &Grammar, sight: Sight<'_>) -> bool {
        let needs_data = match sight.reference.target {
            Target::Binding(_, usage) => !usage.is_written,
            Target::Rows(..) => true,
            _ => false,
        };
        needs_data && sight.classes.is_empty() && !sight.reads_input()
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        let surface = end.surface;
        if !occurrence.has_path() || !surface.is_all_known() {
            return;
        }
        let path = occurrence.absolute_path();
        if !surface.inputs().overlaps(&path) {
            let objection = Objection::new(Code::UnresolvedBinding, Visibility::Drawn);
            let is_excused = surface.notes().has_path(&path);
            end.report_in(occurrence, objection.unless(is_excused), || {
                describe(occurrence, &path)
            });
        }
    }
}

fn describe(occurrence: Occurrence<'_>, path: &[u8]) -> Words {
    let data = occurrence.screen.surface.data().root();
    let slashed = Some(path::from_dotted(path)).filter(|slashed| data.get(slashed).is_some());
    let hint = match flipped(occurrence, data)
        .or(slashed)
        .or_else(|| nearest_path(data, path))
    {
        Some(meant) => format!("Did you mean {}?", quote(meant)),
        None => "Send data for that path, or bind to one that has some.".to_owned(),
    };
    let holder = TurnEnd::holder(occurrence);
    words(
        format!(
            "{holder} is bound to {}, where there is no data.",
            quote(path)
        ),
        hint,
    )
}

/// In a template, the path from the row instead of the top or the other way round, if it resolves.
fn flipped(occurrence: Occurrence<'_>, data: Value<'_>) -> Option<Vec<u8>> {
    if !occurrence.is_in_template() {
        return None;
    }
    let written = occurrence.text();
    match written.strip_prefix(b"/") {
        Some(relative) => {
            let resolves = occurrence
                .rows(b"")
                .iter()
                .any(|row| row.get(relative).is_some());
            resolves.then(|| relative.to_vec())
        }
        None => data.get(written).map(|_| [b"/", written].concat()),
    }
}

/// The path with its first wrong segment corrected, if a key there is close to it.
fn nearest_path(mut value: Value<'_>, path: &[u8]) -> Option<Vec<u8>> {
    let mut segments: Vec<_> = path::segments(path)
        .map(|segment| String::from_utf8_lossy(&segment).into_owned())
        .collect();
    for at in 0..segments.len() {
        let child = if segments[at] == "*" {
            value.entries().next().map(|(_, row)| row)
        } else {
            value.child(segments[at].as_bytes())
        };
        let Some(child) = child else {
            let keys: Vec<_> = value
                .entries()
                .take(256)
                .map(|(key, _)| String::from_utf8_lossy(&key).into_owned())
                .collect();
            let near = nearest(&segments[at], keys.iter().map(String::as_str))
                .filter(|_| value.length().is_none());
            segments[at] = escape_segment(near?);
            let row = segments.iter().rposition(|segment| segment == "*");
            return Some(
                row.map_or_else(
                    || format!("/{}", segments.join("/")),
                    |row| segments[row + 1..].join("/"),
                )
                .into_bytes(),
            );
        };
        value = child;
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_path_from_the_top_that_was_meant_from_the_row_is_put_right() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"List","children":{"componentId":"a","path":"/boats"}},
{"id":"a","component":"Text","text":{"path":"/name"}}"#
            ),
            fill!(r#""value":{"boats":[{"name":"Tern"}]}"#)
        );
        assert_eq!(
            hint(Code::UnresolvedBinding, answer),
            r#"Did you mean "name"?"#
        );
    }
}
