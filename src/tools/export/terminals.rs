//! The terminals of a grammar: the texts, names and numbers that no rule of the gate can object to.

use std::fmt::Write;

use serde_json::json;

use super::outline::{Purpose, Text};
use crate::protocol::url::SCHEMES;

/// The most characters in a text, unless its catalog requires more.
const MAX_TEXT: u64 = 500;

/// One character of a JSON string. It has no `\u`, in which anything could hide.
const CHARACTER: &str = r#"([^"\\\x00-\x1F\x7F]|\\["\\n])"#;
/// What may stand between the letters of a scheme, as a character and within a class. It is more than browsers pass over.
const PADDING: &str = r"([ \x80-\x{10FFFF}]|\\n)";
const NO_PADDING: &str = r#" "\\\x00-\x1F\x7F-\x{10FFFF}"#;
const NAME: &str = "[a-zA-Z][a-zA-Z0-9_]{0,39}";

/// An object with one of these would be taken for a binding or a call.
pub const RESERVED_KEYS: [&str; 4] = ["call", "path", "@call", "@path"];

/// Lark writes a string as JSON does.
pub fn literal(text: &str) -> String {
    json!(text).to_string()
}

/// The id of the component with this number, as JSON.
pub fn id(number: usize) -> String {
    match number {
        0 => r#""root""#.to_owned(),
        _ => format!(r#""c{number}""#),
    }
}

pub fn text(text: &Text) -> String {
    let max = text.max.unwrap_or(u64::MAX).min(MAX_TEXT.max(text.min));
    let min = text.min;
    let inner = match (text.purpose, &text.pattern) {
        (_, Some(pattern)) => pattern.clone(),
        (Purpose::Template, _) => return "TEMPLATE".to_owned(),
        (Purpose::Regex, _) => return "REGEX".to_owned(),
        (Purpose::NoScript, _) if min == 0 && text.max.is_none() => {
            no_scheme(&SCHEMES, &format!("{CHARACTER}{{0,{max}}}"))
        }
        (Purpose::NoScript, _) if max > 0 => {
            let first = other_than(&SCHEMES);
            let rest = format!("{CHARACTER}{{{},{}}}", min.saturating_sub(1), max - 1);
            format!("({first}{rest}){{{},1}}", min.min(1))
        }
        _ => format!("{CHARACTER}{{{min},{max}}}"),
    };
    format!(r#"/"({inner})"/"#)
}

/// A text that leaves each of these schemes before its end, and then goes on with `rest`. It is spelt out, since the
/// complement of a pattern costs llguidance too much.
fn no_scheme(schemes: &[&str], rest: &str) -> String {
    let mut branches = vec![format!("{}{rest}", other_than(schemes))];
    for scheme in schemes.iter().filter(|scheme| scheme.len() > 1) {
        let more = no_scheme(&[&scheme[1..]], rest);
        branches.push(format!("[{}]{more}", first_letter(scheme)));
    }
    format!("{PADDING}*({})?", branches.join("|"))
}

/// One character that is no padding, and that none of these starts with. No two start with the same.
fn other_than(schemes: &[&str]) -> String {
    let letters: String = schemes.iter().map(|scheme| first_letter(scheme)).collect();
    format!(r#"([^{NO_PADDING}{letters}]|\\["\\])"#)
}

/// In either case, as it stands within a class.
fn first_letter(scheme: &str) -> String {
    let letter = scheme.as_bytes()[0];
    format!("\\x{letter:02X}\\x{:02X}", letter.to_ascii_uppercase())
}

/// The terminal for a key that starts with a letter, and its colon.
pub fn key(initial: char) -> String {
    format!("KEY_{}", initial.to_ascii_uppercase())
}

/// The definitions that every grammar has.
pub fn common() -> String {
    let plain = r#"[^"\\$\x00-\x1F\x7F]"#;
    let atom = r"[a-zA-Z0-9 @_-]|\\\\[dws.+]|\[(a-z|A-Z|0-9|[a-zA-Z0-9 .@_+]){1,10}\]";
    let mut text = format!(
        r#"NUMBER: /-?(0|[1-9][0-9]{{0,14}})(\.[0-9]{{1,6}})?/
INTEGER: /0|-?[1-9][0-9]{{0,14}}/
NAME: /{NAME}/ & ~/constructor|prototype/
ABSOLUTE_PATH: "\"/" NAME "\""
RELATIVE_PATH: "\"" NAME "\""
TEMPLATE: "\"" (/{plain}|\$[0-9 ]/ | "$"? "${{" "/"? NAME "}}")+ "\""
REGEX: /"\^?(({atom})([+*?]|\{{[1-9][0-9]?,?\}})?){{1,20}}\$?"/
"#
    );
    for initial in 'a'..='z' {
        let any = format!(r#"/"{initial}[a-zA-Z0-9_]{{0,39}}":/"#);
        let reserved = RESERVED_KEYS.iter().filter(|key| key.starts_with(initial));
        let but: String = reserved.map(|key| format!(r#" & ~/"{key}":/"#)).collect();
        _ = writeln!(text, "{}: {any}{but}", key(initial));
    }
    text
}
