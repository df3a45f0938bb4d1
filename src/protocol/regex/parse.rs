//! Reads a pattern as ECMAScript does, and notes the first form in it that the official renderer does not take.
//!
//! Whether a back-reference, a group's name or a Unicode property exists is not asked: the renderer takes none of them.

use super::{Atom, Branches, Chars, Flaw, Term, Times, flaw};

/// The greatest count that the renderer allows in braces.
const MAX_COUNT: u32 = 65_535;

const OPEN_GROUP: Flaw = flaw(
    "a ( that is never closed",
    r"Close the group, or write \( for the character.",
);
const STRAY_PAREN: Flaw = flaw(
    "a ) that closes nothing",
    r"Open the group, or write \) for the character.",
);
const OPEN_CLASS: Flaw = flaw(
    "a [ that is never closed",
    r"Close the class, or write \[ for the character.",
);
const LAST_BACKSLASH: Flaw = flaw(
    "a backslash at its end",
    "Finish the escape, or drop the backslash.",
);
const NOTHING_TO_REPEAT: Flaw = flaw(
    "a quantifier with nothing to repeat",
    "Put one quantifier after a character or a group, or a backslash before it to mean the character.",
);
const COUNTS_REVERSED: Flaw = flaw(
    "counts out of order",
    "Write the smaller first, as in {2,5}.",
);
const RANGE_REVERSED: Flaw = flaw(
    "a range out of order",
    "Write the lower end first, or put the - last in the class to mean a hyphen.",
);
const UNKNOWN_GROUP: Flaw = flaw(
    "inline flags or a special group",
    "Use only (…), (?:…), (?=…) and (?!…). To ignore case, list both cases, as in [A-Za-z].",
);
const NAMED_GROUP: Flaw = flaw("a named group", "Write a plain group, (…).");
const LOOKBEHIND: Flaw = flaw(
    "a look-behind",
    "Match the text before it, or use a look-ahead.",
);
const BACK_REFERENCE: Flaw = flaw(
    "a back-reference or an octal escape",
    "Write out what it should match.",
);
const PROPERTY: Flaw = flaw(
    "a Unicode property",
    "List the characters, as in [A-Za-zÀ-ÿ].",
);
const NEEDLESS_ESCAPE: Flaw = flaw(
    "a backslash before a character that needs none",
    r"Drop that backslash: write - for \-, and @ for \@.",
);
const UNKNOWN_ESCAPE: Flaw = flaw(
    "an unknown escape",
    r"Use ^ and $ for the ends, a class such as \d, \w or \s, or the character itself.",
);
const BARE_BRACKET: Flaw = flaw(
    "a bracket or a brace on its own",
    "Put a backslash before it, or write a whole count such as {0,5}.",
);
const CLASS_IN_RANGE: Flaw = flaw(
    r"a - beside a class such as \w",
    r"Put the - last in the brackets, as in [\w.-].",
);
const SET_OPERATOR: Flaw = flaw(
    "a [, && or -- inside a class",
    r"List the characters once each, writing \[ and \-.",
);
const EMPTY_CLASS: Flaw = flaw(
    "an empty class",
    r"Write \] for a bracket in a class, or [\s\S] for any character.",
);
const HUGE_COUNT: Flaw = flaw(
    "a count above 65535",
    "Use a smaller count, or + for no limit.",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// With the `u` flag, as the official renderer compiles.
    Unicode,
    /// With no flag, where most things that mean nothing else stand for themselves.
    Legacy,
}

pub struct Parsed {
    pub tree: Branches,
    pub refusal: Option<Flaw>,
}

pub fn parse(pattern: &str, mode: Mode) -> Result<Parsed, Flaw> {
    let mut parser = Parser {
        rest: pattern,
        mode,
        refusal: None,
    };
    let tree = parser.branches()?;
    if !parser.rest.is_empty() {
        return Err(STRAY_PAREN);
    }
    Ok(Parsed {
        tree,
        refusal: parser.refusal,
    })
}

/// What a character or an escape stands for.
enum Member {
    One(u32),
    Class(Chars),
}

impl Member {
    fn into_chars(self) -> Chars {
        match self {
            Self::One(code) => Chars::range(code, code),
            Self::Class(chars) => chars,
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    mode: Mode,
    refusal: Option<Flaw>,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Notes a form that JavaScript takes and the renderer does not.
    fn refuse(&mut self, flaw: Flaw) {
        self.refusal.get_or_insert(flaw);
    }

    /// Fails on a form that compiles only without the `u` flag.
    fn legacy_only(&self, flaw: Flaw) -> Result<(), Flaw> {
        if self.mode == Mode::Legacy {
            Ok(())
        } else {
            Err(flaw)
        }
    }

    fn branches(&mut self) -> Result<Branches, Flaw> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(branches)
    }

    fn sequence(&mut self) -> Result<Vec<Term>, Flaw> {
        let mut terms = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            terms.push(self.term()?);
        }
        Ok(terms)
    }

    fn term(&mut self) -> Result<Term, Flaw> {
        if self.times()?.is_some() {
            return Err(NOTHING_TO_REPEAT);
        }
        let looks_behind = self.rest.starts_with("(?<");
        let atom = self.atom()?;
        let times = self.times()?;
        match (&atom, times) {
            (Atom::Lookaround(_), Some(_)) if !looks_behind => {
                self.legacy_only(NOTHING_TO_REPEAT)?
            }
            (Atom::Lookaround(_) | Atom::Anchor, Some(_)) => return Err(NOTHING_TO_REPEAT),
            _ => {}
        }
        Ok(Term { atom, times })
    }

    /// Reads a quantifier, if one is next.
    fn times(&mut self) -> Result<Option<Times>, Flaw> {
        let found = match self.rest.as_bytes().first() {
            Some(b'*') => Some((
                Times {
                    least: 0,
                    most: None,
                },
                &self.rest[1..],
            )),
            Some(b'+') => Some((
                Times {
                    least: 1,
                    most: None,
                },
                &self.rest[1..],
            )),
            Some(b'?') => Some((
                Times {
                    least: 0,
                    most: Some(1),
                },
                &self.rest[1..],
            )),
            Some(b'{') => counts(&self.rest[1..]),
            _ => None,
        };
        let Some((times, rest)) = found else {
            return Ok(None);
        };
        self.rest = rest;
        self.eat("?");
        let greatest = times.most.unwrap_or(times.least);
        if greatest < times.least {
            return Err(COUNTS_REVERSED);
        }
        if greatest > MAX_COUNT {
            self.refuse(HUGE_COUNT);
        }
        Ok(Some(times))
    }

    fn atom(&mut self) -> Result<Atom, Flaw> {
        let chars = match self.next() {
            Some('^' | '$') | None => return Ok(Atom::Anchor),
            Some('\\') if self.eat("b") || self.eat("B") => return Ok(Atom::Anchor),
            Some('(') => return self.group(),
            Some('[') => self.class()?,
            Some('.') => Chars::dot(),
            Some('\\') => self.escape()?.into_chars(),
            Some(literal) => {
                if matches!(literal, '{' | '}' | ']') {
                    self.legacy_only(BARE_BRACKET)?;
                }
                Member::One(literal.into()).into_chars()
            }
        };
        Ok(Atom::Chars(chars))
    }

    fn group(&mut self) -> Result<Atom, Flaw> {
        let looks_ahead = self.eat("?=") || self.eat("?!");
        let looks_behind = !looks_ahead && (self.eat("?<=") || self.eat("?<!"));
        if looks_behind {
            self.refuse(LOOKBEHIND);
        } else if !looks_ahead && !self.eat("?:") && self.eat("?") {
            self.name_or_flags()?;
        }
        let branches = self.branches()?;
        if !self.eat(")") {
            return Err(OPEN_GROUP);
        }
        Ok(if looks_ahead || looks_behind {
            Atom::Lookaround(branches)
        } else {
            Atom::Group(branches)
        })
    }

    /// Reads the `<name>` or the `flags:` that follows `(?`. Only recent engines have the flags.
    fn name_or_flags(&mut self) -> Result<(), Flaw> {
        let is_named = self.eat("<");
        let (head, rest) = self
            .rest
            .split_once(if is_named { '>' } else { ':' })
            .ok_or(UNKNOWN_GROUP)?;
        let is_valid = if is_named {
            is_group_name(head)
        } else {
            head.chars().all(|c| "ims-".contains(c))
        };
        if !is_valid {
            return Err(UNKNOWN_GROUP);
        }
        self.rest = rest;
        self.refuse(if is_named { NAMED_GROUP } else { UNKNOWN_GROUP });
        Ok(())
    }

    fn class(&mut self) -> Result<Chars, Flaw> {
        let is_negated = self.eat("^");
        if self.rest.starts_with(']') {
            self.refuse(EMPTY_CLASS);
        }
        let mut chars = Chars::default();
        while !self.eat("]") {
            chars.add(&self.range()?);
        }
        Ok(if is_negated {
            chars.complement()
        } else {
            chars
        })
    }

    /// Reads one member of a class, or two with a hyphen between them.
    fn range(&mut self) -> Result<Chars, Flaw> {
        let first = self.member()?;
        if self.rest.starts_with("-]") || !self.eat("-") {
            return Ok(first.into_chars());
        }
        if self.rest.starts_with('-') {
            self.refuse(SET_OPERATOR);
        }
        match (first, self.member()?) {
            (Member::One(first), Member::One(last)) if first > last => Err(RANGE_REVERSED),
            (Member::One(first), Member::One(last)) => Ok(Chars::range(first, last)),
            (first, last) => {
                self.legacy_only(CLASS_IN_RANGE)?;
                Ok([first, Member::One('-'.into()), last]
                    .into_iter()
                    .map(Member::into_chars)
                    .collect())
            }
        }
    }

    fn member(&mut self) -> Result<Member, Flaw> {
        if self.rest.starts_with('[') || self.rest.starts_with("&&") {
            self.refuse(SET_OPERATOR);
        }
        match self.next().ok_or(OPEN_CLASS)? {
            '\\' if self.eat("b") => Ok(Member::One(8)),
            '\\' if self.eat("-") => Ok(Member::One('-'.into())),
            '\\' => self.escape(),
            literal => Ok(Member::One(literal.into())),
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<Member, Flaw> {
        let letter = self.next().ok_or(LAST_BACKSLASH)?;
        if let Some(class) = Chars::class(letter) {
            return Ok(Member::Class(class));
        }
        let code = match letter {
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            'x' => self.hex(2),
            'u' => self.code_point(),
            'c' => self.control(),
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => Some(0),
            '0'..='9' => Some(self.octal(letter)),
            'k' if self.skip_between("<", '>') => {
                self.refuse(BACK_REFERENCE);
                return Ok(Member::Class(Chars::default()));
            }
            'p' | 'P' if self.skip_between("{", '}') => {
                self.refuse(PROPERTY);
                return Ok(Member::Class(Chars::wide()));
            }
            _ if r"^$\.*+?()[]{}|/".contains(letter) => Some(letter.into()),
            _ => None,
        };
        if code.is_none() {
            self.legacy_only(if letter.is_ascii_alphabetic() {
                UNKNOWN_ESCAPE
            } else {
                NEEDLESS_ESCAPE
            })?;
        }
        Ok(Member::One(code.unwrap_or(letter.into())))
    }

    /// Passes over a name in brackets, which only the `u` flag makes part of an escape.
    fn skip_between(&mut self, open: &str, close: char) -> bool {
        let Some(inner) = self
            .rest
            .strip_prefix(open)
            .filter(|_| self.mode == Mode::Unicode)
        else {
            return false;
        };
        let after = inner.trim_start_matches(|c: char| c.is_alphanumeric() || "_=$".contains(c));
        let Some(rest) = after.strip_prefix(close) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        let code = u32::from_str_radix(digits, 16)
            .ok()
            .filter(|_| !digits.starts_with('+'))?;
        self.rest = rest;
        Some(code)
    }

    /// Reads what follows `\u`.
    fn code_point(&mut self) -> Option<u32> {
        let code = if self.mode == Mode::Unicode && self.eat("{") {
            let code = self.hex(self.rest.find('}')?)?;
            self.eat("}");
            Some(code).filter(|&code| code <= char::MAX.into())?
        } else {
            self.hex(4)?
        };
        if char::from_u32(code).is_some() {
            return Some(code);
        }
        self.refuse(UNKNOWN_ESCAPE);
        Some(
            self.low_surrogate()
                .map_or(code, |low| 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff)),
        )
    }

    /// Reads the second half of a pair of escapes, which the `u` flag makes one character.
    fn low_surrogate(&mut self) -> Option<u32> {
        let rest = self
            .rest
            .strip_prefix(r"\u")
            .filter(|_| self.mode == Mode::Unicode)?;
        let mut ahead = Parser { rest, ..*self };
        let low = ahead.hex(4).filter(|low| (0xdc00..0xe000).contains(low))?;
        self.rest = ahead.rest;
        Some(low)
    }

    /// Reads the letter that follows `\c`.
    fn control(&mut self) -> Option<u32> {
        let letter = self.rest.bytes().next().filter(u8::is_ascii_alphanumeric)?;
        self.next();
        self.refuse(UNKNOWN_ESCAPE);
        Some(u32::from(letter % 32))
    }

    /// Reads an escape that starts with a digit. Its value matters only in a class, where it is octal.
    fn octal(&mut self, first: char) -> u32 {
        self.refuse(BACK_REFERENCE);
        let Some(mut code) = first.to_digit(8) else {
            return first.into();
        };
        for _ in 0..2 {
            let Some(digit) = self
                .rest
                .chars()
                .next()
                .and_then(|c| c.to_digit(8))
                .filter(|_| code < 32)
            else {
                break;
            };
            code = code * 8 + digit;
            self.next();
        }
        code
    }
}

/// The counts that follow a `{`, and the text after their `}`.
fn counts(text: &str) -> Option<(Times, &str)> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    let inner = &text[..text.len() - after.len()];
    let count = |digits: &str| {
        let is_number = !digits.is_empty() && !digits.contains(',');
        is_number.then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let times = match inner.split_once(',').unwrap_or((inner, inner)) {
        (least, "") => Times {
            least: count(least)?,
            most: None,
        },
        (least, most) => Times {
            least: count(least)?,
            most: Some(count(most)?),
        },
    };
    Some((times, after.strip_prefix('}')?))
}

fn is_group_name(name: &str) -> bool {
    let is_start = |c: char| unicode_ident::is_xid_start(c) || "$_".contains(c);
    name.starts_with(is_start)
        && name
            .chars()
            .all(|c| unicode_ident::is_xid_continue(c) || c == '$')
}
