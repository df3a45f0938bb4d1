//! Bytes to lexemes.
//!
//! The [`Lexer`] reads one JSON value from a text that may still be growing, and writes a token for each key, scalar
//! and bracket. Text and tokens together are a [`Tape`]. Everything downstream reads the tape, so looking ahead for a
//! late key or checking a value twice never reads a byte twice.

mod document;
mod keys;
mod lexer;
pub mod name;
mod number;
mod string;
mod syntax;
mod tape;

pub use document::Document;
pub use lexer::Lexer;
pub use name::Name;
pub use string::{first_escape, unescape, unescape_start};
pub use syntax::{Expect, Problem, Step, SyntaxError};
pub use tape::{Index, Kind, Segment, Tape, Token, escape_segment, same};

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Well-formed JSON as one line: the same bytes, less line breaks and the indentation around them.
pub fn one_line(text: &[u8]) -> Vec<u8> {
    // A string cannot hold a raw line break, so every break lies between lexemes.
    let mut line = Vec::with_capacity(text.len());
    let mut from = 0;
    for at in memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]) {
        line.extend_from_slice(text[from..at].trim_ascii());
        from = at;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_drops_indentation_and_keeps_other_spaces() {
        assert_eq!(one_line(b"{\r\n  \"a\": \" b \"\n}"), br#"{"a": " b "}"#);
    }
}
