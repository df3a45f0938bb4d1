//! Small tools for the sentences in faults. Model text enters a sentence only through [`quote`] or [`plain`].

use std::fmt::Write;

use super::Edit;

/// The most characters of model text that one quotation shows.
const QUOTE_CHARS: usize = 48;
/// The most names that one list shows.
const LIST_NAMES: usize = 20;

/// What a fault says: what is wrong, then what to write instead.
#[derive(Debug, Clone, Default)]
pub struct Words {
    pub message: String,
    pub hint: String,
    /// The key that it is about, if that is not in the text.
    pub key: Option<String>,
    /// The readings of the hint that repair may try.
    pub edits: Vec<Edit>,
}

impl Words {
    pub fn offering(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.edits.extend(edits);
        self
    }
}

pub fn words(message: impl Into<String>, hint: impl Into<String>) -> Words {
    Words {
        message: message.into(),
        hint: hint.into(),
        key: None,
        edits: Vec::new(),
    }
}

/// Whether a terminal or an editor would act on this character instead of showing it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Model text cut to `most` characters, with nothing left in it that a terminal would act on.
pub fn plain(text: impl AsRef<[u8]>, most: usize) -> String {
    let text = text.as_ref();
    let head = &text[..text.len().min(most.saturating_add(1).saturating_mul(4))];
    if head.len() <= most && head.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        return String::from_utf8_lossy(head).into_owned();
    }
    let mut out = String::new();
    for c in clip(&String::from_utf8_lossy(head), most).chars() {
        match c {
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c if is_unprintable(c) => _ = write!(out, "\\u{:04x}", c as u32),
            c => out.push(c),
        }
    }
    out
}

/// Model text in quotes, short and safe to print.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", plain(text, QUOTE_CHARS))
}

/// `text`, or as much of it as fits in `most` characters with an ellipsis.
pub fn clip(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars()
        .take(most.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// `a, b or c`, with `last` as the last joint. Past `most` items, the rest are counted.
pub fn list<T: AsRef<str>>(items: &[T], last: &str, most: usize) -> String {
    let join = |items: &[T]| {
        items
            .iter()
            .map(AsRef::as_ref)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match items {
        [] | [_] => join(items),
        _ if items.len() > most => format!(
            "{} {last} {} more",
            join(&items[..most]),
            items.len() - most
        ),
        [head @ .., tail] => format!("{} {last} {}", join(head), tail.as_ref()),
    }
}

/// A rule starts its sentence in lower case where a subject is to come before it.
pub fn capitalised(sentence: &str) -> String {
    match sentence.split_at_checked(1) {
        Some((first, rest)) => first.to_uppercase() + rest,
        None => sentence.to_owned(),
    }
}

/// `1 error`, `2 errors`.
pub fn count(n: u64, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// A name without what spellings of it differ in: case, `@`, and whatever parts its words.
pub fn fold(name: &str) -> String {
    let mut folded = name[..name
        .char_indices()
        .nth(QUOTE_CHARS)
        .map_or(name.len(), |(at, _)| at)]
        .to_lowercase();
    folded.retain(|c| !matches!(c, '_' | '-' | '@' | ' '));
    folded
}

/// The name that `wrong` is most likely a slip for, a short form of, or a longer form of.
pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(wrong, names, |wrong, name| {
        name.starts_with(wrong) || wrong.starts_with(name)
    })
}

/// [`nearest`], where a longer name means something else: a `textColor` is no `text`.
pub fn misspelt<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(wrong, names, |wrong, name| name.starts_with(wrong))
}

/// The name that is the fewest edits from `wrong`, among those that are few edits away or related to it.
fn closest<'a>(
    wrong: &str,
    names: impl IntoIterator<Item = &'a str>,
    is_related: fn(&str, &str) -> bool,
) -> Option<&'a str> {
    let wrong = fold(wrong);
    let distance = |name: &str| {
        let name = fold(name);
        let shorter = wrong.len().min(name.len());
        let extends = shorter >= 4 && is_related(&wrong, &name);
        let is_near = |edits: &usize| *edits <= (shorter + 1) / 3 || extends;
        // Each letter that only one of them has takes an edit.
        let lacks = |a: &str, b: &str| a.chars().filter(|&c| !b.contains(c)).count();
        Some(lacks(&wrong, &name))
            .filter(is_near)
            .map(|_| strsim::osa_distance(&wrong, &name))
            .filter(is_near)
    };
    names
        .into_iter()
        .filter_map(|name| Some((distance(name)?, name)))
        .min()
        .map(|(_, name)| name)
}

/// A hint for a wrong name: the nearest legal one, or else all of them.
pub fn suggest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match (nearest(wrong, names.iter().copied()), names.as_slice()) {
        (Some(name), _) => format!("Did you mean {}?", quote(name)),
        (None, []) => "Leave it out.".to_owned(),
        (None, [name]) => format!("Use {}.", quote(name)),
        (None, _) if names.len() > LIST_NAMES * 4 => {
            format!("Use one of {}.", list(&names, "or", LIST_NAMES))
        }
        (None, _) => format!("Use one of {}.", names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_cannot_drive_a_terminal() {
        assert_eq!(quote("a\u{1b}[2J\n\u{202e}"), r#""a\u001b[2J\n\u202e""#);
    }

    #[test]
    fn a_slip_finds_its_name_and_an_invention_does_not() {
        let names = ["Text", "TextField", "Button"];
        assert_eq!(nearest("Txet", names), Some("Text"));
        assert_eq!(nearest("text_field", names), Some("TextField"));
        assert_eq!(nearest("Heading", names), None);
    }
}
