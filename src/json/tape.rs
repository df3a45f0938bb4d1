//! The tokens of a value, and ways to find things among them.

use std::{borrow::Cow, hint::cold_path, iter, ops::Range};

use super::{Name, string};

/// The place of a token on its tape.
pub type Index = u32;

/// What a token is. Each kind is one bit, so that a set of kinds is a byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Key = 0,
    String = 1,
    Number = 2,
    True = 4,
    False = 8,
    Null = 16,
    Array = 32,
    Object = 64,
    /// The bracket that closes an array or an object.
    Close = 128,
}

impl Kind {
    pub const VALUES: [Self; 7] = [
        Self::String,
        Self::Number,
        Self::True,
        Self::False,
        Self::Null,
        Self::Array,
        Self::Object,
    ];

    pub fn is_container(self) -> bool {
        matches!(self, Self::Array | Self::Object)
    }

    /// The kind as a sentence names it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Key | Self::String => "a string",
            Self::Number => "a number",
            Self::True | Self::False => "a boolean",
            Self::Null => "null",
            Self::Array => "an array",
            Self::Object | Self::Close => "an object",
        }
    }
}

/// One lexeme. Offsets count from the start of the value, and a string's include its quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    /// The first token after this value, or [`Token::OPEN`] while a container has not closed.
    pub next: Index,
    pub kind: Kind,
    /// A string or key with a backslash in it.
    pub escaped: bool,
}

impl Token {
    pub const OPEN: Index = Index::MAX;

    /// How many bytes make the lexeme certain. A number takes one more, to show that it has ended.
    pub fn known_at(self) -> u32 {
        self.end + u32::from(self.kind == Kind::Number)
    }

    /// Whether this string or key of a text says exactly `name`.
    #[inline(always)]
    pub fn says(&self, text: &[u8], name: &[u8]) -> bool {
        if self.escaped {
            return self.says_escaped(text, name);
        }
        if (self.end - self.start) as usize != name.len() + 2 {
            return false;
        }
        let start = self.start as usize + 1;
        let Some(inner) = text.get(start..start + name.len()) else {
            cold_path();
            return false;
        };
        same(inner, name)
    }

    #[cold]
    #[inline(never)]
    fn says_escaped(&self, text: &[u8], name: &[u8]) -> bool {
        string::unescape(&text[self.start as usize + 1..self.end as usize - 1]) == name
    }
}

/// One step from a container to something in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Segment {
    /// The member whose key is this token.
    Member(Index),
    /// The item at `position`, which starts at `token`.
    Item { position: usize, token: Index },
}

/// A value's text and the tokens read from it so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tape<'a> {
    pub text: &'a [u8],
    pub tokens: &'a [Token],
}

impl<'a> Tape<'a> {
    #[inline]
    pub fn len(self) -> Index {
        self.tokens.len() as Index
    }

    #[inline]
    pub fn get(self, index: Index) -> Option<Token> {
        self.tokens.get(index as usize).copied()
    }

    #[inline]
    pub fn token(self, index: Index) -> Token {
        self.tokens[index as usize]
    }

    #[inline]
    pub fn kind(self, index: Index) -> Option<Kind> {
        self.tokens.get(index as usize).map(|token| token.kind)
    }

    /// The tape as it was when `last` was its newest token. Faults are worded from this, so that what has been read
    /// beyond the deciding token cannot show in them.
    pub fn through(self, last: Index) -> Self {
        Self {
            text: self.text,
            tokens: &self.tokens[..self.tokens.len().min(last as usize + 1)],
        }
    }

    /// The bytes of a value: all of it if it has closed, else its opening bracket.
    pub fn span(self, index: Index) -> Range<usize> {
        let token = self.token(index);
        let last = self.get(token.next - 1).unwrap_or(token);
        token.start as usize..last.end as usize
    }

    pub fn raw(self, index: Index) -> &'a [u8] {
        &self.text[self.span(index)]
    }

    /// What a string or key says, with its escapes undone. It is valid UTF-8.
    #[inline(always)]
    pub fn bytes(self, index: Index) -> Cow<'a, [u8]> {
        let token = self.token(index);
        let inner = &self.text[token.start as usize + 1..token.end as usize - 1];
        if token.escaped {
            cold_path();
            Cow::Owned(string::unescape(inner))
        } else {
            Cow::Borrowed(inner)
        }
    }

    /// Lends [`Tape::bytes`] as a name. `unescaped` is room for one that has escapes.
    #[inline(always)]
    pub fn name<'b>(self, index: Index, unescaped: &'b mut Option<Vec<u8>>) -> Name<'b>
    where
        'a: 'b,
    {
        let token = self.token(index);
        if token.escaped {
            cold_path();
            return Name::of(unescaped.insert(self.bytes(index).into_owned()));
        }
        let end = token.end as usize - 1;
        Name::ending(&self.text[..end], end - token.start as usize - 1)
    }

    /// [`Tape::bytes`] as text.
    pub fn str(self, index: Index) -> Cow<'a, str> {
        match self.bytes(index) {
            Cow::Borrowed(bytes) => Cow::Borrowed(str::from_utf8(bytes).unwrap_or_default()),
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).unwrap_or_default()),
        }
    }

    /// Whether a string or key says exactly this.
    #[inline(always)]
    pub fn says(self, index: Index, name: &[u8]) -> bool {
        self.tokens[index as usize].says(self.text, name)
    }

    pub fn number(self, index: Index) -> f64 {
        super::number::value(self.raw(index))
    }

    /// The keys of an object, as far as they have been read. A key's value is the token after it.
    #[inline]
    pub fn keys(self, object: Index) -> impl Iterator<Item = Index> + 'a {
        let mut next = if self.kind(object) == Some(Kind::Object) {
            object + 1
        } else {
            Token::OPEN
        };
        iter::from_fn(move || {
            let key = next;
            if self.kind(key) != Some(Kind::Key) {
                return None;
            }
            next = self.get(key + 1).map_or(Token::OPEN, |value| value.next);
            Some(key)
        })
    }

    /// Where the next key or the closing brace will be, once the value under `key` is complete.
    #[inline(always)]
    pub fn next_key(self, key: Index) -> Option<Index> {
        Some(self.get(key + 1)?.next).filter(|&next| next != Token::OPEN)
    }

    /// The items of an array, as far as they have been read.
    #[inline]
    pub fn items(self, array: Index) -> impl Iterator<Item = Index> + 'a {
        let mut next = if self.kind(array) == Some(Kind::Array) {
            array + 1
        } else {
            Token::OPEN
        };
        iter::from_fn(move || {
            let item = self.get(next).filter(|item| item.kind != Kind::Close)?;
            Some(std::mem::replace(&mut next, item.next))
        })
    }

    /// The members of an object whose values have begun: each key, and the place of its value.
    #[inline(always)]
    pub fn members(self, object: Index) -> impl Iterator<Item = (&'a Token, Index)> {
        let mut next = if self.kind(object) == Some(Kind::Object) {
            object + 1
        } else {
            Token::OPEN
        };
        iter::from_fn(move || {
            let [key, value] = self.tokens.get(next as usize..)?.first_chunk()?;
            if key.kind != Kind::Key {
                return None;
            }
            let at = std::mem::replace(&mut next, value.next);
            Some((key, at + 1))
        })
    }

    /// The value of an object's member, if it has begun.
    #[inline(always)]
    pub fn member(self, object: Index, name: &[u8]) -> Option<Index> {
        for (key, value) in self.members(object) {
            if key.says(self.text, name) {
                return Some(value);
            }
        }
        None
    }

    /// The value of an object's member, if it is a string.
    #[inline(always)]
    pub fn string_member(self, object: Index, name: &[u8]) -> Option<Index> {
        self.member(object, name)
            .filter(|&value| self.token(value).kind == Kind::String)
    }

    /// The steps from the top of the value down to a token. A key leads to the same place as its value.
    pub fn route(self, target: Index) -> Vec<Segment> {
        let mut route = Vec::new();
        let mut at = 0;
        while at < target {
            let member = self.keys(at).take_while(|&key| key <= target).last();
            let item = self
                .items(at)
                .take_while(|&item| item <= target)
                .enumerate()
                .last();
            match (member, item) {
                (Some(key), _) => {
                    route.push(Segment::Member(key));
                    at = key + 1;
                }
                (_, Some((position, token))) => {
                    route.push(Segment::Item { position, token });
                    at = token;
                }

                _ => break,
            }
        }
        route
    }

    /// A route as a JSON Pointer.
    pub fn pointer(self, route: &[Segment]) -> String {
        let mut pointer = String::new();
        for segment in route {
            pointer.push('/');
            pointer += &match *segment {
                Segment::Member(key) => escape_segment(&self.str(key)),
                Segment::Item { position, .. } => position.to_string(),
            };
        }
        pointer
    }
}

/// `a == b` with no call, for short strings: their first and last words overlap to cover them.
#[inline(always)]
pub fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(text: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        text.first_chunk().zip(text.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1 => a[0] == b[0],
            2..4 => ends::<2>(a) == ends(b),
            4..8 => ends::<4>(a) == ends(b),
            8..=16 => ends::<8>(a) == ends(b),
            17..=32 => ends::<16>(a) == ends(b),
            _ => a == b,
        }
}

/// A key as a segment of a JSON Pointer.
pub fn escape_segment(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    fn document() -> Document {
        Document::parse(br#"{"a/b":[1,{"\u0063":2}],"d":3}"#.into(), 8).unwrap()
    }

    #[test]
    fn a_route_leads_to_any_token() {
        let document = document();
        let tape = document.tape();
        let value = tape.member(4, b"c").unwrap();
        assert_eq!(tape.pointer(&tape.route(value)), "/a~1b/1/c");
    }

    #[test]
    fn an_earlier_tape_shows_nothing_that_came_later() {
        let document = document();
        assert_eq!(document.tape().keys(0).count(), 2);
        let early = document.tape().through(3);
        assert_eq!(early.keys(0).count(), 1);
        assert_eq!(early.raw(2), b"[");
    }

    #[test]
    fn same_sees_a_difference_in_any_place() {
        for length in 0..40 {
            let text = vec![b'a'; length];
            assert!(same(&text, &text));
            for at in 0..length {
                let mut other = text.clone();
                other[at] = b'b';
                assert!(!same(&text, &other));
            }
        }
    }
}
