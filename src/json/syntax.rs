//! What the lexer says of the text so far.

/// What the grammar allows next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// A value: at the top, or after a colon.
    Value,
    /// An array's first item, or its end.
    FirstItem,
    /// An item, after a comma.
    Item,
    /// An object's first key, or its end.
    FirstKey,
    /// A key, after a comma.
    Key,
    Colon,
    /// A comma, or the end of the container.
    Separator,
}

impl Expect {
    #[inline(always)]
    pub fn takes_value(self) -> bool {
        matches!(self, Self::Value | Self::FirstItem | Self::Item)
    }

    #[inline(always)]
    pub fn takes_key(self) -> bool {
        matches!(self, Self::FirstKey | Self::Key)
    }
}

/// Why [`Lexer::run`](super::Lexer::run) returned. After any but `Done` and `Error` it can be run again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The text has run out.
    More,
    /// The value is complete.
    Done,
    /// A value directly inside the top one may hold more JSON. Either the newest token opens an array, or it is a key
    /// whose string has just shown an escape.
    Opened,
    /// The value's first line break has just been read.
    LineBreak,
    /// The newest token is a key that its object already has.
    DuplicateKey,
    /// See [`Lexer::error`](super::Lexer::error).
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    /// A byte that the grammar does not allow here.
    Unexpected,
    BadLiteral,
    BadNumber,
    BadEscape,
    LoneSurrogate,
    LineBreakInString,
    ControlInString,
    BadUtf8,
    TooDeep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SyntaxError {
    /// The first byte at fault.
    pub start: usize,
    /// The byte that makes the fault certain.
    pub at: usize,
    pub problem: Problem,
}

impl SyntaxError {
    pub fn at(at: usize, problem: Problem) -> Self {
        Self {
            start: at,
            at,
            problem,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Lexer;

    #[test]
    fn what_is_expected_follows_the_last_lexeme() {
        for (text, expect) in [
            ("{", Expect::FirstKey),
            ("{\"a\"", Expect::Colon),
            ("{\"a\":", Expect::Value),
            ("{\"a\":1,", Expect::Key),
            ("[", Expect::FirstItem),
            ("[true", Expect::Separator),
            ("[true,", Expect::Item),
        ] {
            let mut lexer = Lexer::new(8);
            assert_eq!(lexer.run_through(text.as_bytes()), Step::More);
            assert_eq!(lexer.expect(), expect, "{text}");
        }
    }
}
