//! Takes the comments out of a message, and puts its strings in JSON's quotes.
//!
//! Neither needs a search: the scanner gives one reading, and if that is not JSON there is no other.

use std::ops::Range;

use super::{
    Draft,
    scanner::{Lexeme, Quote, Scanner},
};

/// Stands where a comment was. It keeps the lexemes around it apart, and goes when the message is put on one line.
const GAP: &str = "\r";

/// Python's words, which have no other meaning in a message with Python's quotes.
const PYTHON: [(&str, &str); 3] = [("True", "true"), ("False", "false"), ("None", "null")];

/// The message with no comments and only double quotes, or `None` if a comment may be a part of a string.
pub fn plain(loose: &Draft) -> Option<Draft> {
    let text = loose.text();
    let mut splices = Vec::new();
    let mut replace = |range: Range<usize>, place: usize, new: &str| {
        let new = loose.new_text(place, new);
        splices.push((range, new));
    };
    let mut scanner = Scanner::default();
    let mut is_python = false;
    let mut string_end = None;
    let mut at = 0;
    while let Some((lexeme, length)) = scanner.next(text, at, true) {
        let mut end = at + length;
        match (lexeme, &text[at..end]) {
            (Lexeme::OpenComment, _) => {
                end = comment_end(&mut scanner, text, end);
                // In "the "# of guests" field", the string's own quotes have lost their backslashes.
                let may_be_text = string_end == Some(at) && scanner.in_line_comment();
                if may_be_text && text[at..end].contains(&text[at - 1]) {
                    return None;
                }
                replace(at..end, at, GAP);
            }
            (Lexeme::OpenQuote(Quote::Double), _) => {}
            (Lexeme::OpenQuote(quote), _) => {
                is_python |= quote == Quote::Single;
                replace(at..end, at, "\"");
            }
            (Lexeme::CloseQuote(_), written) => {
                string_end = Some(end);
                if written != b"\"" {
                    // A fault in the string then spans the model's quote too.
                    replace(at..end, end, "\"");
                }
            }
            (Lexeme::Text(Quote::Double), _) => {}
            (Lexeme::Text(_), b"\"") => replace(at..at, at, "\\"),
            // A carriage return here is the padding of JSON that was written as a string.
            (Lexeme::Text(_), b"\\'" | b"\r") => replace(at..at + 1, at, ""),
            (Lexeme::Bare(_), _) if is_python => {
                let is_next = |(word, _): &&(&str, _)| text[at..].starts_with(word.as_bytes());
                if let Some((word, literal)) = PYTHON.iter().find(is_next) {
                    end = at + word.len();
                    replace(at..end, at, literal);
                }
            }
            _ => {}
        }
        at = end;
    }
    Some(loose.spliced(splices))
}

/// Passes over the rest of the comment that the scanner is in.
fn comment_end(scanner: &mut Scanner, text: &[u8], mut at: usize) -> usize {
    let mut ahead = *scanner;
    while let Some((Lexeme::Comment, length)) = ahead.next(text, at, true) {
        *scanner = ahead;
        at += length;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str) -> String {
        let draft = plain(&Draft::of(text.as_bytes())).unwrap();
        String::from_utf8(draft.text().to_vec()).unwrap()
    }

    #[test]
    fn a_comment_does_not_join_what_stands_around_it() {
        assert_eq!(rewritten("[1/* a */2]"), "[1\r2]");
    }

    #[test]
    fn a_proper_string_keeps_all_that_is_in_it() {
        let text = r#"["“a” 'b' // c /* d */ # True \" \\"]"#;
        assert_eq!(rewritten(text), text);
    }

    #[test]
    fn pythons_words_go_only_with_pythons_quotes() {
        assert_eq!(rewritten("{'None':None}"), r#"{"None":null}"#);
        assert_eq!(rewritten(r#"{"a":None}"#), r#"{"a":None}"#);
    }
}
