//! A regular expression that can freeze the renderer.

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code,
        wording::{quote, words},
    },
    json::{Index, Tape},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A check's regular expression repeats, without bound, a group that is itself little more than an unbounded \
     repetition. A backtracking engine takes exponential time on it as the user types. A group with a separator that \
     the repetition cannot match, such as `(\\.[a-z]+)*`, is safe and is not reported.",
    create!(),
    show!(r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^([0-9]+)*$"}"#),
    show!(r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^[0-9]*$"}"#),
);

/// Longer patterns are not analysed.
const MAX_BYTES: usize = 2048;

pub fn check(findings: &mut Findings, tape: Tape<'_>, token: Index) {
    let pattern = tape.bytes(token);
    if pattern.len() <= MAX_BYTES && pattern.contains(&b')') && is_explosive(&pattern) {
        findings.add(Code::UnsafePattern, token, || {
            let message =
                format!("the pattern {} nests unbounded repetition, which can freeze the page.", quote(&*pattern));
            words(message, "Repeat once: write a+ rather than (a+)+.")
        });
    }
}

/// A set of ASCII characters. The top bit stands for all the others.
type Chars = u128;

/// What is known of a part of a pattern.
#[derive(Clone, Copy, Default)]
struct Part {
    /// The characters that it can match.
    chars: Chars,
    optional: bool,
    /// The characters of an unbounded repetition in it that could also match all that it must.
    runs: Chars,
}

/// Whether some group is repeated without bound and can itself match one run in many ways.
///
/// This reads JavaScript's syntax loosely, look-around included, which is why no regex crate's parser does it.
fn is_explosive(pattern: &[u8]) -> bool {
    let mut reader = Reader { rest: pattern, explosive: false };
    while !reader.rest.is_empty() {
        reader.alternatives(0);
        reader.next();
    }
    reader.explosive
}

struct Reader<'a> {
    rest: &'a [u8],
    explosive: bool,
}

fn range(first: u8, last: u8) -> Chars {
    (first.min(127)..=last.min(127)).fold(0, |set, byte| set | 1 << byte)
}

impl Reader<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Part {
        let mut all = self.sequence(depth);
        while self.eat(b"|") {
            let Part { chars, optional, runs } = self.sequence(depth);
            all = Part { chars: all.chars | chars, optional: all.optional || optional, runs: all.runs | runs };
        }
        all
    }

    fn sequence(&mut self, depth: usize) -> Part {
        let mut parts = Vec::new();
        while !matches!(self.rest.first(), None | Some(b'|' | b')')) {
            parts.push(self.repeated(depth));
        }
        let swallows_all =
            |runs: &Chars| *runs != 0 && parts.iter().all(|part| part.optional || part.chars & runs != 0);
        Part {
            chars: parts.iter().fold(0, |chars, part| chars | part.chars),
            optional: parts.iter().all(|part| part.optional),
            runs: parts.iter().map(|part| part.runs).filter(swallows_all).fold(0, |all, runs| all | runs),
        }
    }

    fn repeated(&mut self, depth: usize) -> Part {
        let part = self.atom(depth);
        let braces = self.rest.strip_prefix(b"{").and_then(|rest| Some(&rest[..memchr::memchr(b'}', rest)?]));
        let (optional, unbounded, length) = match (self.rest.first(), braces) {
            (Some(b'*'), _) => (true, true, 1),
            (Some(b'+'), _) => (false, true, 1),
            (Some(b'?'), _) => (true, false, 1),
            (_, Some(bounds @ [b'0'..=b'9', ..])) => (bounds[0] == b'0', bounds.ends_with(b","), bounds.len() + 2),
            _ => return part,
        };
        self.rest = &self.rest[length..];
        self.eat(b"?");
        self.explosive |= unbounded && part.runs != 0;
        Part { optional: optional || part.optional, runs: if unbounded { part.chars } else { part.runs }, ..part }
    }

    fn atom(&mut self, depth: usize) -> Part {
        let nothing = Part { optional: true, ..Part::default() };
        let chars = match self.next() {
            Some(b'(') if depth < 64 => {
                let looks = [&b"?="[..], b"?!", b"?<=", b"?<!"].iter().any(|prefix| self.eat(prefix));
                if !looks && !self.eat(b"?:") && self.eat(b"?<") {
                    while self.next().is_some_and(|byte| byte != b'>') {}
                }
                let inner = self.alternatives(depth + 1);
                self.eat(b")");
                return if looks { nothing } else { inner };
            }
            Some(b'^' | b'$') | None => return nothing,
            Some(b'[') => self.class(),
            Some(b'.') => Chars::MAX,
            Some(b'\\') => self.escape(),
            Some(byte) => range(byte, byte),
        };
        Part { chars, optional: false, runs: 0 }
    }

    fn class(&mut self) -> Chars {
        let (negated, mut chars) = (self.eat(b"^"), 0);
        while let Some(byte) = self.next().filter(|&byte| byte != b']') {
            chars |= match (byte, self.rest) {
                (b'\\', _) => self.escape(),
                (first, &[b'-', last, ref rest @ ..]) if last != b']' && last != b'\\' => {
                    self.rest = rest;
                    range(first, last)
                }
                (byte, _) => range(byte, byte),
            };
        }
        if negated { !chars } else { chars }
    }

    fn escape(&mut self) -> Chars {
        let Some(byte) = self.next() else { return 0 };
        let chars = match byte.to_ascii_lowercase() {
            b'd' => range(b'0', b'9'),
            b'w' => range(b'0', b'9') | range(b'a', b'z') | range(b'A', b'Z') | range(b'_', b'_'),
            b's' => range(9, 13) | range(b' ', b' '),
            b'p' => {
                while self.next().is_some_and(|byte| byte != b'}') {}
                return range(127, 127);
            }
            _ => return range(byte, byte),
        };
        if byte.is_ascii_uppercase() { !chars } else { chars }
    }
}

#[cfg(test)]
mod tests {
    use super::is_explosive;

    #[test]
    fn a_run_that_can_be_split_many_ways_is_explosive() {
        for pattern in [
            r"^(a+)+$",
            r"(\w+\s?)*$",
            r"^(?=x)(?:[a-z]*)*",
            r"(a|b+){2,}",
            r"(.*,)*x",
            r"((ab)+)+",
            r"(x+x+)+y",
            r"((ab)*c?)+",
        ] {
            assert!(is_explosive(pattern.as_bytes()), "{pattern}");
        }
    }

    #[test]
    fn a_separator_or_a_bound_makes_it_safe() {
        for pattern in
            [r"^[a-z]+(\.[a-z]+)*$", r"^(\d+,)*\d+$", r"(a+){1,3}", r"^\(\d+\)+$", r"[(a+)]+", r"(ab)+", r"))(("]
        {
            assert!(!is_explosive(pattern.as_bytes()), "{pattern}");
        }
    }
}
