//! A cursor that looks a few bytes ahead, and the parts that patterns are built from.
//!
//! A pattern says `NotYet` whenever it needs a byte that has not come, so its answer never depends on the chunks.

use std::cell::Cell;

use crate::json::is_space;

/// How far to look. Nothing is held back for longer than this.
const REACH: usize = 256;

/// Why a pattern does not match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    No,
    /// More bytes could still make it match.
    NotYet,
}

/// A cursor over the bytes ahead. Each pattern gives the cursor that follows its match.
#[derive(Debug, Clone, Copy)]
pub struct Ahead<'a> {
    text: &'a [u8],
    pub at: usize,
    /// What running out of text means.
    short: Miss,
    /// Where to note how many bytes the patterns have needed.
    needed: Option<&'a Cell<usize>>,
    /// Comments count as white space.
    skips_comments: bool,
}

pub type Match<'a> = Result<Ahead<'a>, Miss>;

/// The first pattern that matches, unless an earlier one still might.
pub fn or<T>(first: Result<T, Miss>, second: impl FnOnce() -> Result<T, Miss>) -> Result<T, Miss> {
    if matches!(first, Err(Miss::No)) {
        second()
    } else {
        first
    }
}

/// Whether a pattern matches, once that is certain.
pub fn holds(found: Match<'_>) -> Result<bool, Miss> {
    match found {
        Err(Miss::NotYet) => Err(Miss::NotYet),
        found => Ok(found.is_ok()),
    }
}

/// Where a line ends, also as a string of JSON writes it.
fn line_end(text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&at| matches!(text[at..], [b'\n' | b'\r', ..] | [b'\\', b'n', ..]))
}

impl<'a> Ahead<'a> {
    pub fn new(text: &'a [u8], ended: bool) -> Self {
        let short = if ended || text.len() >= REACH {
            Miss::No
        } else {
            Miss::NotYet
        };
        Self {
            text: &text[..text.len().min(REACH)],
            at: 0,
            short,
            needed: None,
            skips_comments: false,
        }
    }

    /// Has every pattern raise `needed` to the number of bytes that it could not do without.
    pub fn noting(mut self, needed: &'a Cell<usize>) -> Self {
        self.needed = Some(needed);
        self
    }

    /// Has every pattern take comments for white space.
    pub fn past_comments(mut self) -> Self {
        self.skips_comments = true;
        self
    }

    /// The bytes between an earlier cursor and this one.
    pub fn since(self, start: Self) -> &'a [u8] {
        &self.text[start.at..self.at]
    }

    /// The next byte, and the cursor after it.
    pub fn next(mut self) -> Result<(u8, Self), Miss> {
        if let Some(needed) = self.needed {
            needed.set(needed.get().max(self.text.len().min(self.at + 1)));
        }
        let byte = *self.text.get(self.at).ok_or(self.short)?;
        self.at += 1;
        Ok((byte, self))
    }

    pub fn byte(self, test: impl Fn(u8) -> bool) -> Match<'a> {
        let (byte, after) = self.next()?;
        if test(byte) { Ok(after) } else { Err(Miss::No) }
    }

    pub fn many(mut self, test: impl Fn(u8) -> bool) -> Self {
        self.at += self.text[self.at..]
            .iter()
            .take_while(|&&byte| test(byte))
            .count();
        self
    }

    pub fn spaces(self) -> Self {
        let after = self.many(is_space);
        if self.skips_comments {
            after.comments()
        } else {
            after
        }
    }

    /// Comments and the white space after each. One that may be unfinished takes all the text.
    #[cold]
    fn comments(mut self) -> Self {
        loop {
            let rest = &self.text[self.at..];
            let end = match rest {
                [b'/', b'/', ..] | [b'#', b' ', ..] => line_end(rest),
                [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|at| at + 4),
                [b'/' | b'#'] => None,
                _ => return self,
            };
            self.at += end.unwrap_or(rest.len());
            self = self.many(is_space);
        }
    }

    pub fn literal(self, word: &[u8]) -> Match<'a> {
        word.iter()
            .try_fold(self, |ahead, &expected| ahead.byte(|byte| byte == expected))
    }

    pub fn any_case(self, word: &[u8]) -> Match<'a> {
        word.iter().try_fold(self, |ahead, expected| {
            ahead.byte(|byte| byte.eq_ignore_ascii_case(expected))
        })
    }

    pub fn one_of(self, words: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        let mut matches = words.into_iter().map(|word| self.literal(word.as_bytes()));
        matches
            .find(|found| !matches!(found, Err(Miss::No)))
            .unwrap_or(Err(Miss::No))
    }

    pub fn optional(self, pattern: impl FnOnce(Self) -> Match<'a>) -> Match<'a> {
        or(pattern(self), || Ok(self))
    }

    /// A pattern, as often as it matches.
    pub fn repeated(mut self, pattern: impl Fn(Self) -> Match<'a>) -> Match<'a> {
        loop {
            match pattern(self) {
                Err(Miss::No) => return Ok(self),
                next => self = next?,
            }
        }
    }

    /// Letters, digits and underscores, as far as they have come.
    pub fn word(self) -> Match<'a> {
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        Ok(self.byte(is_letter)?.many(is_letter))
    }

    /// A JSON string.
    pub fn string(self) -> Match<'a> {
        let plain = |ahead: Self| ahead.many(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
        let escape = |ahead: Self| ahead.literal(b"\\")?.byte(|_| true).map(plain);
        plain(self.literal(b"\"")?).repeated(escape)?.literal(b"\"")
    }

    /// White space that stays on the line.
    pub fn spaces_in_line(self) -> Self {
        self.many(|byte| matches!(byte, b' ' | b'\t' | b'\r'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_text_is_a_miss_only_at_the_end_or_out_of_reach() {
        let miss = |text: &[u8], ended| Ahead::new(text, ended).spaces().literal(b"x").err();
        assert_eq!(miss(b"  ", false), Some(Miss::NotYet));
        assert_eq!(miss(b"  ", true), Some(Miss::No));
        assert_eq!(miss(&[b' '; REACH], false), Some(Miss::No));
    }

    #[test]
    fn a_pattern_that_misses_has_needed_the_byte_that_showed_it() {
        let needed = Cell::new(0);
        let ahead = Ahead::new(b"<thing> else", false).noting(&needed);
        assert!(ahead.literal(b"<think>").is_err());
        assert_eq!(needed.get(), "<thing".len());
    }
}
