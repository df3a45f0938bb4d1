//! A URL that runs script.

use hashbrown::HashSet;

use super::{Changed, Context, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{plain, quote, words},
    },
    json::Kind,
    protocol::{
        Reading, Site, Text, TextRole, path, text,
        url::{self, Filling},
    },
    state::{Class, Occurrence, Surface, Target, Value, Visibility},
};

pub struct UnsafeUrl;

impl Rule for UnsafeUrl {
    const EXPLANATION: Explanation = Explanation::new(
        "A `javascript:`, `vbscript:` or `data:text/html` URL, in any letter case or padding, would reach a property that \
         has `format: uri` or whose name ends in `url`, `href` or `src`. It may come through a binding, \
         as the first item of a list, or from a `formatString` template. The message that completes it is rejected, \
         whether that is the data or the component.",
        concat!(
            create!(),
            show!(r#"{"id":"root","component":"Image","url":{"path":"/photo"}}"#)
        ),
        fill!(r#""path":"/photo","value":"javascript:alert(1)""#),
        fill!(r#""path":"/photo","value":"https://example.com/pier.jpg""#),
    );

    #[inline(always)]
    fn text(context: &mut Context<'_>, text: Text<'_>) {
        let Text { token, role } = text;
        let tape = context.tape;
        let runs_script = match role {
            TextRole::Url => text::is_script_at(tape, token),
            TextRole::UrlTemplate => url::of_template(&tape.str(token), &mut |_| Filling::Other)
                .script
                .is_some(),
            _ => false,
        };
        if runs_script {
            context.report(Code::UnsafeUrl, token, || {
                let name = Site::name(tape, token);
                words(
                    format!("{name} is {}, which runs script.", quote(tape.bytes(token))),
                    HINT,
                )
            });
        }
    }

    #[inline(always)]
    fn changed(context: &mut Context<'_>, surface: &mut Surface, changed: Changed<'_>) {
        if surface.may_run_script() {
            check_bound_urls(context, surface, changed);
        }
    }
}

#[cold]
fn check_bound_urls(context: &mut Context<'_>, surface: &mut Surface, changed: Changed<'_>) {
    let mut reported = HashSet::new();
    surface.check_urls(|occurrence| {
        let Some((source, visibility)) = source_of_script(occurrence, changed.path) else {
            return false;
        };
        let is_new = changed.defines(occurrence.graph(), occurrence.component().node);
        let token = if is_new {
            occurrence.reference.token
        } else {
            changed.token
        };
        if !reported.contains(&token) && occurrence.is(visibility) {
            reported.insert(token);
            let tape = context.tape;
            context.report(Code::UnsafeUrl, token, || {
                let graph = occurrence.graph();
                let component = occurrence.component();
                let mut holder =
                    Site::holder(graph.tape(component, tape), occurrence.reference.token);
                if !is_new {
                    holder += &format!(" of \"{}\"", plain(graph.name(component.node), 24));
                }
                words(
                    format!(
                        "{holder} would get {}, which runs script.",
                        source.describe(occurrence)
                    ),
                    HINT,
                )
            });
        }
        true
    });
}

const HINT: &str = "Use an https: URL.";

/// Where a URL gets a script's scheme from.
enum Source {
    Data,
    /// A template that comes to this scheme.
    Template(&'static str),
}

impl Source {
    fn describe(&self, occurrence: Occurrence<'_>) -> String {
        if let Self::Template(scheme) = self {
            return format!("\"{scheme}…\" from its template");
        }
        let mut texts = occurrence
            .values(b"")
            .into_iter()
            .filter_map(Value::leading_string);
        let url = texts.find(|url| text::is_script(url)).unwrap_or_default();
        format!(
            "\"{}\" from {}",
            plain(url, 24),
            plain(occurrence.absolute_path(), 32)
        )
    }
}

/// Where a URL would get script from, and how present it must be for that. Data has been written
/// only at the path `written`.
fn source_of_script(occurrence: Occurrence<'_>, written: &[u8]) -> Option<(Source, Visibility)> {
    match occurrence.reference.target {
        Target::UrlTemplate(_) => {
            let template = occurrence.text();
            // If it reads only its own row, a write to one row can change no other.
            let is_local =
                !occurrence.needs_all_rows() && url::reads_only_its_row(template, written);
            filled(
                occurrence,
                template,
                &occurrence.rows(if is_local { written } else { b"" }),
            )
        }
        // A list that is empty now can be filled by an update that holds nothing unsafe.
        _ if occurrence.classes().iter().any(Class::runs_script) => {
            Some((Source::Data, occurrence.visibility_of_path()))
        }
        Target::Binding(_, usage) if usage.reading == Reading::Template => {
            let rows = occurrence.rows(b"");
            if path::is_absolute(occurrence.text()) {
                let data = occurrence.screen.surface.data().root();
                return filled(
                    occurrence,
                    &data.get(occurrence.text())?.leading_string()?,
                    &rows,
                );
            }
            rows.into_iter().find_map(|row| {
                let template = row.get(occurrence.text())?.leading_string()?;
                let (source, _) = filled(occurrence, &template, &[row])?;
                Some((source, Visibility::InScope))
            })
        }
        _ => None,
    }
}

/// The script that a template comes to, whatever its row or else in one of these.
fn filled(
    occurrence: Occurrence<'_>,
    template: &[u8],
    rows: &[Value<'_>],
) -> Option<(Source, Visibility)> {
    let data = occurrence.screen.surface.data().root();
    let template = String::from_utf8_lossy(template);
    let in_row = |row| url::of_template(&template, &mut |path| filling(path, data, row)).script;
    if let Some(scheme) = in_row(None) {
        return Some((Source::Template(scheme), Visibility::InTree));
    }
    let scheme = rows.iter().find_map(|row| in_row(Some(*row)))?;
    Some((Source::Template(scheme), Visibility::InScope))
}

fn filling(path: &str, data: Value<'_>, row: Option<Value<'_>>) -> Filling {
    let path = path::of_binding(path.as_bytes());
    let start = if path::is_absolute(path) {
        Some(data)
    } else {
        row
    };
    let Some(start) = start else {
        return Filling::Other;
    };
    let Some(value) = start.get(path).filter(|value| value.kind() != Kind::Null) else {
        return Filling::Text(String::new());
    };
    match value.string() {
        Some(text) => Filling::Text(String::from_utf8_lossy(&text).into_owned()),
        None => Filling::Other,
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_pathless_update_that_is_rejected_is_still_searched_for_script() {
        let shown = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Image","url":{"path":"/photo"}}"#),
            fill!(r#""value":{"photo":"https://example.com/pier.jpg","tide":1}"#)
        );
        let codes = |update| {
            let faults = faults(&[shown, update].concat());
            Vec::from_iter(faults.iter().map(|fault| fault.code))
        };
        let title = fill!(r#""value":{"title":"JavaScript: a guide"}"#);
        assert_eq!(codes(title), [Code::PathlessUpdate]);
        let photo = fill!(r#""value":{"photo":"javascript:alert(1)"}"#);
        assert_eq!(codes(photo), [Code::PathlessUpdate, Code::UnsafeUrl]);
    }

    #[test]
    fn a_title_may_look_like_script_until_an_image_is_bound_to_it() {
        let titled = concat!(
            create!(),
            fill!(r#""value":{"title":"JavaScript: a guide"}"#),
            show!(r#"{"id":"root","component":"Text","text":{"path":"/title"}}"#)
        );
        assert_eq!(faults(titled), []);
        let image = show!(r#"{"id":"root","component":"Image","url":{"path":"/title"}}"#);
        assert_eq!(
            only(Code::UnsafeUrl, faults(&[titled, image].concat())).line,
            4
        );
    }
}
