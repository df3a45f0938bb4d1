//! Comments that stand in for what the model did not write, as `// ... more rows` does.
//!
//! Removing one would pass a part off as the whole. Taking a remark for one costs only the error that the message
//! has without repair, so doubt counts against the comment.

use std::ops::Range;

use super::scanner::{Lexeme, Scanner};
use crate::json::is_space;

/// What says so wherever the comment stands.
const PHRASES: [&str; 13] = [
    "and so on",
    "brevity",
    "elided",
    "etc",
    "go here",
    "goes here",
    "left out",
    "not shown",
    "omitted",
    "rest of",
    "snip",
    "truncated",
    "unchanged",
];

/// What says so at its start, or after a number.
const OPENINGS: [&str; 5] = ["add more", "and more", "more", "repeat", "same for"];

/// What says so if nothing follows. Before an item, "other options" is more likely that item's heading.
const LAST_WORDS: [&str; 14] = [
    "add",
    "additional",
    "continue",
    "continued",
    "continues",
    "further",
    "here",
    "more",
    "other",
    "others",
    "remaining",
    "rest",
    "similar",
    "todo",
];

/// Whether a comment says that something was left out. `is_last` says that it stands in the place of a last item.
pub fn is_omission(comment: &[u8], is_last: bool) -> bool {
    let comment = String::from_utf8_lossy(comment).to_lowercase();
    // A URL is a word of its own, and says nothing.
    let words: Vec<_> = comment
        .split_whitespace()
        .filter(|word| !word.contains("://"))
        .flat_map(|word| word.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect();
    let sentence = format!(" {} ", words.join(" "));
    let has = |phrase: &&str| sentence.contains(&format!(" {phrase} "));
    let opens = |phrase: &&str| sentence.starts_with(&format!(" {phrase} "));
    let counts = |pair: &[&str]| pair[0].parse::<u64>().is_ok() && OPENINGS.contains(&pair[1]);
    comment.contains("...")
        || comment.contains('…')
        || PHRASES.iter().any(has)
        || OPENINGS.iter().any(opens)
        || words.windows(2).any(counts)
        || (is_last && LAST_WORDS.iter().any(has))
}

/// The first such comment in a message. Comments with nothing between them count as one.
pub fn first_omission(text: &[u8]) -> Option<Range<usize>> {
    let mut scanner = Scanner::default();
    let mut comment: Option<Range<usize>> = None;
    let mut awaits_item = false;
    let mut at = 0;
    while let Some((lexeme, length)) = scanner.next(text, at, true) {
        match lexeme {
            Lexeme::OpenComment | Lexeme::Comment => {
                comment.get_or_insert(at..at).end = at + length;
            }
            Lexeme::Bare(byte) if is_space(byte) => {
                awaits_item |= byte == b'\n' && comment.is_none()
            }
            _ => {
                let is_last = awaits_item && matches!(lexeme, Lexeme::Bare(b'}' | b']'));
                if let Some(comment) = comment.take()
                    && is_omission(&text[comment.clone()], is_last)
                {
                    return Some(comment);
                }
                awaits_item = matches!(lexeme, Lexeme::Bare(b',' | b'{' | b'['));
            }
        }
        at += length;
    }
    comment.filter(|comment| is_omission(&text[comment.clone()], awaits_item))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn some_words_count_only_in_the_place_of_a_last_item() {
        assert_eq!(first_omission(b"[1, /* other rows */]"), Some(4..20));
        assert_eq!(first_omission(b"[1, /* other rows */ 2]"), None);
        assert_eq!(first_omission(b"[1 /* the other row */]"), None);
    }

    #[test]
    fn a_word_within_another_or_in_a_url_does_not_count() {
        assert!(!is_omission(b"// fetch the restaurant", true));
        assert!(!is_omission(b"// https://example.com/etc/more", true));
    }
}
