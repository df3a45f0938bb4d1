//! A URL that runs script.

use super::{
    Explanation, Findings, Site,
    url_start::{self, Filling},
};
use crate::{
    fault::{
        Code,
        wording::{Words, plain, quote, words},
    },
    json::{Index, Kind, Tape},
    surface::{Definition, Role, Surface, TextForm, Value, Visit, walk},
};

pub const EXPLANATION: Explanation = Explanation::new(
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

const HINT: &str = "Use an https: URL.";

/// Whether the string at a token is an unsafe URL. Its first two bytes nearly always settle that it is not.
#[inline]
pub fn is_unsafe_at(tape: Tape<'_>, token: Index) -> bool {
    let start = tape.token(token).start as usize;
    let suspect = match tape.text.get(start + 1..start + 4) {
        Some([b'j' | b'J' | b'v' | b'V' | b'd' | b'D', second, _]) => {
            matches!(second, b'a' | b'A' | b'b' | b'B' | b' ' | b'\\' | 0x7F..)
        }
        Some(
            [b' ' | b'\\' | 0x7F, ..]
            | [0xC2, 0x80..=0xA0, _]
            | [0xE1, 0x9A, _]
            | [0xE2, 0x80 | 0x81, _],
        ) => true,
        Some([0xE3, 0x80, 0x80] | [0xEF, 0xBB, 0xBF]) => true,
        _ => false,
    };
    suspect && url_start::is_script(&tape.bytes(token))
}

pub fn literal(tape: Tape<'_>, token: Index) -> Words {
    words(
        format!(
            "{} is {}, which runs script.",
            Site::name(tape, token),
            quote(tape.bytes(token))
        ),
        HINT,
    )
}

/// Checks a URL's template as far as its own text goes, and tells whether data could still make it run script.
pub fn check_template(
    findings: &mut Findings,
    tape: Tape<'_>,
    token: Index,
    template: &str,
) -> bool {
    let mut needs_data = false;
    let starts = url_start::of_template(template, &mut |_| {
        needs_data = true;
        Filling::Other
    });
    if starts.script.is_some() {
        findings.add(Code::UnsafeUrl, token, || literal(tape, token));
    }
    needs_data && starts.script.is_none()
}

/// The text that a URL property makes of a value starts with this. A list is joined with commas.
fn leading_text(mut value: Value<'_>) -> Option<Vec<u8>> {
    while value.kind() == Kind::Array {
        value = value.child(b"0")?;
    }
    value.string().map(|text| text.into_owned())
}

/// The scheme that a template comes to in some row, if it is a script's.
fn filled_scheme(
    visit: &Visit<'_, '_>,
    template: &[u8],
    rows: &[Value<'_>],
) -> Option<&'static str> {
    let in_row = |row: Option<Value<'_>>| {
        let mut fill = |path: &str| {
            let start = if path.starts_with('/') {
                Some(*visit.root)
            } else {
                row
            };
            let Some(start) = start else {
                return Filling::Other;
            };
            let path = if path == "." { "" } else { path };
            match start
                .get(path.as_bytes())
                .filter(|value| value.kind() != Kind::Null)
            {
                None => Filling::Text(String::new()),
                Some(value) => value.string().map_or(Filling::Other, |text| {
                    Filling::Text(String::from_utf8_lossy(&text).into_owned())
                }),
            }
        };
        url_start::of_template(&String::from_utf8_lossy(template), &mut fill).script
    };
    in_row(None).or_else(|| rows.iter().find_map(|row| in_row(Some(*row))))
}

/// The script URL that a mark would get, with where it is from.
fn script_of(visit: &Visit<'_, '_>) -> Option<(Vec<u8>, String)> {
    let rows = if visit.in_template() {
        &visit.scope.rows[..]
    } else {
        std::slice::from_ref(visit.root)
    };
    let from_template =
        |scheme: &str| (format!("{scheme}…").into_bytes(), "its template".to_owned());
    let binding = match &visit.mark.role {
        Role::UrlTemplate(template) => {
            return filled_scheme(visit, visit.definition.sheet.path(template), rows)
                .map(from_template);
        }
        Role::Binding(binding) if binding.is_url => binding,
        _ => return None,
    };
    let path = visit.definition.sheet.path(&binding.path);
    // A list that is empty now can be filled by an update that holds nothing unsafe.
    let starts = if path.starts_with(b"/") {
        std::slice::from_ref(visit.root)
    } else {
        rows
    };
    starts.iter().find_map(|start| {
        let text = leading_text(start.get(path)?)?;
        if url_start::is_script(&text) {
            return Some((text, plain(visit.absolute(path), 32)));
        }
        let rows = if path.starts_with(b"/") {
            rows
        } else {
            std::slice::from_ref(start)
        };
        (binding.reads == TextForm::Template)
            .then(|| filled_scheme(visit, &text, rows))?
            .map(from_template)
    })
}

/// Checks the surface's bound URLs against `data`. A fault is placed at the binding if `is_new` says that its
/// component is in this message, and else at `elsewhere`.
pub fn check_bindings(
    findings: &mut Findings,
    surface: &Surface,
    data: Value<'_>,
    elsewhere: Index,
    is_new: impl Fn(&Definition) -> bool,
) {
    let mut reported = hashbrown::HashSet::new();
    walk(
        surface,
        data,
        surface.unplaced(),
        |_| true,
        |visit| {
            let Some((url, source)) = script_of(&visit) else {
                return;
            };
            let token = if is_new(visit.definition) {
                visit.mark.token
            } else {
                elsewhere
            };
            if reported.insert(token) {
                findings.add(Code::UnsafeUrl, token, || {
                    let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
                    let id = plain(surface.graph.name(visit.node), 24);
                    let owner = if token == elsewhere {
                        format!(" of \"{id}\"")
                    } else {
                        String::new()
                    };
                    words(
                        format!(
                            "{holder}{owner} would get \"{}\" from {source}, which runs script.",
                            plain(url, 24)
                        ),
                        HINT,
                    )
                });
            }
        },
    );
}
