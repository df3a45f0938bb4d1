//! JavaScript's regular expressions, read for the rules `bad-pattern` and `unsafe-pattern`.
//!
//! `parse` makes a tree. `subset` asks of it what the official renderer does, and `backtracking` whether it can freeze
//! one that asks nothing. No regex crate reads this syntax: each refuses forms that JavaScript takes, or the reverse.

mod backtracking;
mod chars;
mod parse;
mod subset;

use chars::Chars;
use parse::Mode;

/// A pattern with more bytes or more groups than these is not read. The renderer refuses it for its length.
const MAX_BYTES: usize = 2048;
const MAX_GROUPS: usize = 256;

/// The branches of a pattern or a group, each a sequence of terms.
type Branches = Vec<Vec<Term>>;

/// An atom, and how often it is repeated.
struct Term {
    atom: Atom,
    times: Option<Times>,
}

enum Atom {
    /// One character of a set.
    Chars(Chars),
    Anchor,
    Group(Branches),
    Lookaround(Branches),
}

#[derive(Clone, Copy)]
struct Times {
    least: u32,
    most: Option<u32>,
}

impl Term {
    fn is_unbounded(&self) -> bool {
        self.times.is_some_and(|times| times.most.is_none())
    }

    fn may_be_skipped(&self) -> bool {
        self.times.is_some_and(|times| times.least == 0)
    }
}

/// What a pattern has that it should not, and what to write instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flaw {
    pub what: &'static str,
    pub hint: &'static str,
}

const fn flaw(what: &'static str, hint: &'static str) -> Flaw {
    Flaw { what, hint }
}

/// How a pattern fares in a browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Sound,
    /// JavaScript compiles it, and the official renderer does not run it.
    Refused(Flaw),
    /// It is refused too, and takes exponential time where it is not.
    Explosive(Flaw),
    /// JavaScript does not compile it, with the `u` flag or without.
    Invalid(Flaw),
}

pub fn judge(pattern: &str) -> Verdict {
    if pattern.len() > MAX_BYTES || bytecount::count(pattern.as_bytes(), b'(') > MAX_GROUPS {
        return Verdict::Refused(subset::TOO_LONG);
    }
    let (tree, refusal) = match parse::parse(pattern, Mode::Unicode) {
        Ok(parsed) => (parsed.tree, parsed.refusal),
        Err(refusal) => match parse::parse(pattern, Mode::Legacy) {
            Ok(parsed) => (parsed.tree, Some(refusal)),
            Err(flaw) => return Verdict::Invalid(flaw),
        },
    };
    match refusal.or_else(|| subset::refusal(pattern, &tree)) {
        Some(flaw) if backtracking::is_explosive(&tree) => Verdict::Explosive(flaw),
        Some(flaw) => Verdict::Refused(flaw),
        None => Verdict::Sound,
    }
}

#[cfg(test)]
mod tests {
    use super::{Verdict, judge};

    fn assert_all(patterns: &str, is_right: fn(Verdict) -> bool) {
        for pattern in patterns.split_whitespace() {
            assert!(is_right(judge(pattern)), "{pattern}: {:?}", judge(pattern));
        }
    }

    #[test]
    fn the_usual_patterns_are_sound() {
        let patterns = r"^[0-9]{5}$ ^\+?[1-9]\d{1,14}$ ^[^\s@]+@[^\s@]+\.[^\s@]+$ ^(?=.*\d).{8,}$ ^\d+(\.\d+)?$
            (\.[a-z]{1,63})* [\w.-]+ ^\(\d+\)+$ [(a+)]+ (ab|cd)+ [가-힣]+\s* [😀-😎] [\u{1F600}-\u{1F64F}] a\/b";
        assert_all(patterns, |verdict| verdict == Verdict::Sound);
    }

    #[test]
    fn what_no_mode_compiles_is_invalid() {
        let patterns = r"^([A-Z]{2}$ a) [a-z *a a** a++ a{2,1} [z-a] a\ (?i)a (?P<n>a) (?>a) ^* (?<=a)+ {1} (?<1>a)";
        assert_all(patterns, |verdict| matches!(verdict, Verdict::Invalid(_)));
    }

    #[test]
    fn what_only_the_renderer_refuses_is_refused() {
        let patterns = r"[\w-.] a\-b \p{L} (?<=a)b (?<n>a) (a)\1 a{ a] [] [[a] [a&&b] (?i:a) a{70000} \Aa\z
            ^\d+\.?\d*$ ^[a-z]+(\.[a-z]+)*$ ^(\d+,)*\d+$ (a+){1,3} (ab|ac)* .*\s*";
        assert_all(patterns, |verdict| matches!(verdict, Verdict::Refused(_)));
        assert!(matches!(judge(&"a".repeat(257)), Verdict::Refused(_)));
        assert!(matches!(judge(&"(".repeat(100_000)), Verdict::Refused(_)));
    }

    #[test]
    fn a_run_that_can_be_split_many_ways_is_explosive() {
        let patterns = r"^(a+)+$ (\w+\s?)*$ ^(?=x)(?:[a-z]*)* (a|b+){2,} (.*,)*x ((ab)+)+ (x+x+)+y ((ab)*c?)+ ([\w-.]+)*";
        assert_all(patterns, |verdict| matches!(verdict, Verdict::Explosive(_)));
    }
}
