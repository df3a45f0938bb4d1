//! Patterns and formats, cut down to what every engine reads in the same way.
//!
//! What is left is matched against the whole text, and has only printable ASCII that JSON writes as it is. On that,
//! JavaScript's classes and Rust's agree.

use std::fmt::Write;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

const DATE: &str = "[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
const TIME: &str = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])";
const HOST: &str = "[a-z0-9]{1,30}([.-][a-z0-9]{1,30}){0,1}([.][a-z0-9]{1,30}){0,4}";
const PATH: &str = "(/[A-Za-z0-9._~/?=&+,:@-]{0,200})?";

pub struct Pattern {
    pub text: String,
    pub min: u64,
    pub max: Option<u64>,
}

/// A pattern for some of the texts that have a format.
pub fn of_format(format: &str) -> Option<Pattern> {
    let pattern = match format {
        "date" => DATE.to_owned(),
        "time" => TIME.to_owned(),
        "date-time" => format!("{DATE}T{TIME}"),
        "duration" => "P[1-9][0-9]{0,3}D|PT[1-9][0-9]{0,3}[HMS]".to_owned(),
        "email" | "idn-email" => format!("[a-z0-9]{{1,30}}([._][a-z0-9]{{1,30}})?@{HOST}"),
        "hostname" | "idn-hostname" => HOST.to_owned(),
        "uri" | "iri" | "uri-reference" | "iri-reference" => format!("https?://{HOST}{PATH}"),
        "uuid" => "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}".to_owned(),
        _ => return None,
    };
    narrowed(&format!("^({pattern})$"), None)
}

/// A pattern for some of the texts that another one finds a match in, none of them longer than `max`.
pub fn narrowed(pattern: &str, max: Option<u64>) -> Option<Pattern> {
    if is_read_otherwise(pattern) {
        return None;
    }
    let parsed = regex_syntax::parse(pattern).ok()?;
    let anchors = parsed.properties().look_set();
    let padding = |anchor| if anchors.contains(anchor) { "" } else { ".*" };
    let padded = format!("{}({pattern}){}", padding(Look::Start), padding(Look::End));
    let parsed = regex_syntax::parse(&padded).ok()?;
    let Some(max) = max else {
        return with_repeats(&parsed, None);
    };
    // The repetitions share the length, so each is allowed less until the whole fits.
    let repeats = std::iter::successors(Some(max.min(1000) as u32), |most| {
        (*most > 0).then(|| most * 3 / 4)
    });
    let mut patterns = repeats.filter_map(|most| with_repeats(&parsed, Some(most)));
    patterns.find(|pattern| pattern.max.is_some_and(|most| most <= max))
}

/// Whether it has something that JavaScript reads otherwise than Rust does, such as a class within a class.
fn is_read_otherwise(pattern: &str) -> bool {
    const SIGNS: [&str; 11] = [
        "&&", "--", "~~", "[]", "[^]", "\\<", "\\>", "(?i", "(?s", "(?m", "(?x",
    ];
    let mut is_in_class = false;
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '[' if is_in_class => return true,
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            _ => {}
        }
    }
    SIGNS.iter().any(|sign| pattern.contains(sign))
}

fn with_repeats(parsed: &Hir, most_repeats: Option<u32>) -> Option<Pattern> {
    let mut text = String::new();
    let whole = Place {
        is_start: true,
        is_end: true,
        most_repeats,
    };
    write(&mut text, parsed, whole)?;
    let plain = regex_syntax::parse(&text).ok()?;
    Some(Pattern {
        min: plain.properties().minimum_len()? as u64,
        max: plain.properties().maximum_len().map(|max| max as u64),
        text,
    })
}

/// Where a part stands. At the start or the end of the text an anchor says nothing.
#[derive(Clone, Copy)]
struct Place {
    is_start: bool,
    is_end: bool,
    most_repeats: Option<u32>,
}

impl Place {
    fn within(self, is_first: bool, is_last: bool) -> Self {
        Self {
            is_start: self.is_start && is_first,
            is_end: self.is_end && is_last,
            ..self
        }
    }
}

fn write(out: &mut String, part: &Hir, place: Place) -> Option<()> {
    match part.kind() {
        HirKind::Empty => {}
        HirKind::Look(Look::Start) if place.is_start => {}
        HirKind::Look(Look::End) if place.is_end => {}
        HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Literal(literal) => {
            for &byte in &literal.0 {
                write_class(out, |letter| letter == byte)?;
            }
        }
        HirKind::Class(Class::Unicode(class)) => write_class(out, |letter| {
            let mut ranges = class.iter();
            ranges.any(|range| (range.start()..=range.end()).contains(&char::from(letter)))
        })?,
        HirKind::Capture(group) => write(out, &group.sub, place)?,
        HirKind::Repetition(repetition) => {
            write_group(
                out,
                std::slice::from_ref(&repetition.sub),
                place.within(false, false),
            )?;
            let max = repetition.max.into_iter().chain(place.most_repeats).min();
            let max = max.map(|max| max.max(repetition.min).to_string());
            write!(out, "{{{},{}}}", repetition.min, max.unwrap_or_default()).ok()?;
        }
        HirKind::Concat(parts) => {
            for (at, part) in parts.iter().enumerate() {
                write(out, part, place.within(at == 0, at + 1 == parts.len()))?;
            }
        }
        HirKind::Alternation(branches) => write_group(out, branches, place)?,
    }
    Some(())
}

/// Writes those of the branches that can be written.
fn write_group(out: &mut String, branches: &[Hir], place: Place) -> Option<()> {
    let written = |branch| {
        let mut text = String::new();
        write(&mut text, branch, place).map(|()| text)
    };
    let mut branches: Vec<_> = branches.iter().filter_map(written).collect();
    let count = branches.len();
    branches.retain(|branch| !branch.is_empty());
    match (branches.len(), count) {
        (_, 0) => None,
        // Not every engine reads a branch with nothing in it.
        (0, _) => write!(out, "(a{{0}})").ok(),
        (kept, _) if kept < count => write!(out, "(({})?)", branches.join("|")).ok(),
        _ => write!(out, "({})", branches.join("|")).ok(),
    }
}

fn write_class(out: &mut String, has: impl Fn(u8) -> bool) -> Option<()> {
    let is_allowed = |&letter: &u8| has(letter) && !b"\"\\".contains(&letter);
    let letters: Vec<_> = (b' '..=b'~').filter(is_allowed).collect();
    match letters[..] {
        [] => return None,
        [letter] if letter.is_ascii_alphanumeric() => out.push(letter.into()),
        _ => {
            out.push('[');
            // A colon is in no range, so that the pattern shows whether it has one.
            for run in letters.chunk_by(|a, b| a + 1 == *b && ![*a, *b].contains(&b':')) {
                out.push_str(&in_class(run[0]));
                if let [_, .., last] = run {
                    out.push('-');
                    out.push_str(&in_class(*last));
                }
            }
            out.push(']');
        }
    }
    Some(())
}

fn in_class(letter: u8) -> String {
    match b"[]^-/&~".contains(&letter) {
        true => format!("\\x{letter:02X}"),
        false => char::from(letter).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(pattern: &str) -> Option<String> {
        narrowed(pattern, None).map(|pattern| pattern.text)
    }

    #[test]
    fn a_class_keeps_only_what_json_writes_as_it_is() {
        assert_eq!(text(r"^\d[^#-~]$").unwrap(), "[0-9][ -!]");
    }

    #[test]
    fn a_branch_that_cannot_be_written_is_left_out() {
        assert_eq!(text(r"^(ab|é|c\bd)$").unwrap(), "(ab)");
    }

    #[test]
    fn an_anchor_within_the_text_or_a_look_ahead_cannot_be_written() {
        assert_eq!([text("a^b"), text("^(?=a)a")], [None, None]);
    }

    #[test]
    fn an_end_with_no_anchor_takes_any_text() {
        assert!(text("^a").unwrap().ends_with("){0,}"));
    }

    #[test]
    fn a_length_bounds_the_repetitions() {
        assert_eq!(
            narrowed("^[a-z]+$", Some(20)).unwrap().text,
            "([a-z]){1,20}"
        );
    }

    #[test]
    fn a_class_within_a_class_is_not_javascripts() {
        assert_eq!(text("^[a[:digit:]]$"), None);
    }
}
