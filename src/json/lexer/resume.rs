//! The lexemes that the hot loop leaves: those that are cut, and those that are not plain.

use super::{Lexer, Pause, usual::bare_scalar};
use crate::json::{
    Expect, Kind, Problem, Step, SyntaxError, number,
    string::{self, Contents, Scan},
};

impl Lexer {
    /// Reads on in the lexeme at `pos`, from where its scan stopped.
    #[inline(always)]
    pub(super) fn resume(&mut self, text: &[u8]) -> Pause {
        let start = self.pos;
        if text[start] != b'"' {
            return self.resume_scalar(text);
        }
        self.scanned = string::plain_run::<true>(text, self.scanned);
        match text.get(self.scanned) {
            None => return Pause::MORE,
            Some(b'"') if self.contents == Contents::default() => {}
            Some(b'\\')
                if self.outer.len() == 1
                    && self.expect == Expect::Value
                    && self.contents == Contents::default() =>
            {
                self.contents.escaped = true;
                return Pause::Step(Step::Opened);
            }
            Some(_) => match string::scan(text, start, self.scanned, &mut self.contents) {
                Ok(Scan::Closed(quote)) => self.scanned = quote,
                Ok(Scan::Open(resume)) => {
                    self.scanned = resume;
                    return Pause::MORE;
                }
                Err(error) => return self.fail(error),
            },
        }
        let quote = self.scanned;
        let escaped = self.contents.escaped;
        if self.expect.takes_value() {
            return self.end_scalar(Kind::String, quote + 1, escaped);
        }
        if !self.push(Kind::Key, start, quote + 1, escaped) {
            return Pause::Full;
        }
        self.pos = quote + 1;
        self.expect = Expect::Colon;
        self.contents = Contents::default();
        let is_suspect = if escaped {
            let said = string::unescape(&text[start..=quote]);
            self.level.keys.insert(&said, 0, said.len() - 1)
        } else {
            self.level.keys.insert(text, start, quote)
        };
        if is_suspect {
            Pause::Suspect
        } else {
            Pause::Next
        }
    }

    /// A number that is cut or has an exponent, part of a literal, or no value at all.
    #[inline(never)]
    fn resume_scalar(&mut self, text: &[u8]) -> Pause {
        let start = self.pos;
        if matches!(text[start], b'-' | b'0'..=b'9') {
            self.scanned = number::run_end(text, self.scanned);
            return match self.scanned {
                end if end == text.len() => Pause::MORE,
                end if number::is_valid(&text[start..end]) => {
                    self.end_scalar(Kind::Number, end, false)
                }
                at => self.fail(SyntaxError {
                    start,
                    at,
                    problem: Problem::BadNumber,
                }),
            };
        }
        if let Some((kind, length)) = bare_scalar(&text[start..]) {
            return self.end_scalar(kind, start + length, false);
        }
        let shared = |word: &str| {
            word.bytes()
                .zip(&text[start..])
                .take_while(|(a, b)| a == *b)
                .count()
        };
        match start + shared("true").max(shared("false")).max(shared("null")) {
            at if at == text.len() => Pause::MORE,
            at if at == start => self.fail(SyntaxError::at(start, Problem::Unexpected)),
            at => self.fail(SyntaxError {
                start,
                at,
                problem: Problem::BadLiteral,
            }),
        }
    }

    #[inline(always)]
    fn end_scalar(&mut self, kind: Kind, end: usize, escaped: bool) -> Pause {
        if !self.push(kind, self.pos, end, escaped) {
            return Pause::Full;
        }
        self.pos = end;
        self.expect = Expect::Separator;
        self.contents = Contents::default();
        if self.outer.is_empty() {
            Pause::Step(Step::Done)
        } else {
            Pause::Next
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_scalar_is_certain_at_the_byte_that_spoils_or_ends_it() {
        for (text, at, problem) in [
            ("[trux]", 4, Problem::BadLiteral),
            ("[12px]", 5, Problem::BadNumber),
            ("[x]", 1, Problem::Unexpected),
        ] {
            let mut lexer = Lexer::new(8);
            assert_eq!(lexer.run_through(&text.as_bytes()[..at]), Step::More);
            assert_eq!(lexer.run_through(text.as_bytes()), Step::Error);
            assert_eq!(
                lexer.error(),
                SyntaxError {
                    start: 1,
                    at,
                    problem
                }
            );
        }
    }

    #[test]
    fn it_pauses_at_the_first_escape_in_a_top_level_string() {
        let mut lexer = Lexer::new(8);
        let text = br#"{"a":"\"\""}"#;
        assert_eq!(
            [lexer.run(text), lexer.run(text)],
            [Step::Opened, Step::Done]
        );
    }
}
