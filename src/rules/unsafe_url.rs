//! A URL that runs script.

use super::{Explanation, Findings, Site};
use crate::{
    fault::{
        Code,
        wording::{Words, plain, quote, words},
    },
    json::{Index, Tape},
    surface::{Definition, Role, Surface, Value, walk},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A `javascript:`, `vbscript:` or `data:text/html` URL, in any letter case or padding, would reach a property that \
     has `format: uri` or whose name ends in `url`, `href` or `src`. If it comes through a binding, the message that \
     completes the pair is rejected, whether that is the data or the component.",
    concat!(create!(), show!(r#"{"id":"root","component":"Image","url":{"path":"/photo"}}"#)),
    fill!(r#""path":"/photo","value":"javascript:alert(1)""#),
    fill!(r#""path":"/photo","value":"https://example.com/pier.jpg""#),
);

const SCHEMES: [&[u8]; 3] = [b"javascript:", b"vbscript:", b"data:text/html"];
const HINT: &str = "Use an https: URL.";

pub fn is_unsafe(url: &[u8]) -> bool {
    // Browsers pass over spaces and control characters, and code that trims text passes over more.
    let padding = |c: &char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}');
    let letters = url.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !padding(c));
    SCHEMES.iter().any(|scheme| {
        letters.clone().take(scheme.len()).map(|c| c.to_ascii_lowercase()).eq(scheme.iter().map(|&b| char::from(b)))
    })
}

/// Whether the string at a token is an unsafe URL. Its first two bytes nearly always settle that it is not.
#[inline]
pub fn is_unsafe_at(tape: Tape<'_>, token: Index) -> bool {
    let start = tape.token(token).start as usize;
    let suspect = match tape.text.get(start + 1..start + 4) {
        Some([b'j' | b'J' | b'v' | b'V' | b'd' | b'D', second, _]) => {
            matches!(second, b'a' | b'A' | b'b' | b'B' | b' ' | b'\\' | 0x7F..)
        }
        Some([b' ' | b'\\' | 0x7F, ..] | [0xC2, 0x80..=0xA0, _] | [0xE1, 0x9A, _] | [0xE2, 0x80 | 0x81, _]) => true,
        Some([0xE3, 0x80, 0x80] | [0xEF, 0xBB, 0xBF]) => true,
        _ => false,
    };
    suspect && is_unsafe(&tape.bytes(token))
}

pub fn literal(tape: Tape<'_>, token: Index) -> Words {
    words(format!("{} is {}, which runs script.", Site::name(tape, token), quote(tape.bytes(token))), HINT)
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
            let (Role::Binding(binding), Some(path)) = (&visit.mark.role, visit.path()) else { return };
            // A list that is empty now can be filled by an update that holds nothing unsafe.
            let anywhere = path.starts_with(b"/").then(|| data.get(path));
            let mut urls = visit.resolve(path).chain(anywhere).flatten().filter_map(Value::string);
            let Some(url) = binding.is_url.then(|| urls.find(|url| is_unsafe(url))).flatten() else { return };
            let token = if is_new(visit.definition) { visit.mark.token } else { elsewhere };
            if reported.insert(token) {
                findings.add(Code::UnsafeUrl, token, || {
                    let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
                    let (id, path) = (plain(surface.graph.name(visit.node), 24), plain(visit.absolute(path), 32));
                    let owner = if token == elsewhere { format!(" of \"{id}\"") } else { String::new() };
                    words(
                        format!("{holder}{owner} would get \"{}\" from {path}, which runs script.", plain(url, 24)),
                        HINT,
                    )
                });
            }
        },
    );
}
