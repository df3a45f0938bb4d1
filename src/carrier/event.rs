//! Picking values out of one event's JSON.

use std::{borrow::Cow, hash::BuildHasher};

use crate::{
    frame::likeness,
    json::{Index, Kind, Lexer, Step, Tape},
};

/// A value in an event.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tape: Tape<'a>,
    at: Index,
}

impl<'a> Node<'a> {
    pub fn parse(lexer: &'a mut Lexer, text: &'a [u8]) -> Option<Self> {
        lexer.reset();
        if lexer.run_through(text) != Step::Done {
            return None;
        }
        Some(Self::lexed(lexer, text))
    }

    /// The value at the start of `text`, which the lexer has read to its end.
    pub fn lexed(lexer: &'a Lexer, text: &'a [u8]) -> Self {
        let tokens = lexer.tokens();
        Self {
            tape: Tape { text, tokens },
            at: 0,
        }
    }

    /// The value under a key of Google's, which its Python packages spell in either way.
    #[inline]
    pub fn either(self, camel_case: &str, snake_case: &str) -> Option<Self> {
        self.get([camel_case]).or_else(|| self.get([snake_case]))
    }

    /// [`Node::text`] of that value.
    #[inline]
    pub fn either_text(self, camel_case: &str, snake_case: &str) -> Cow<'a, str> {
        self.either(camel_case, snake_case)
            .map(|value| value.text([]))
            .unwrap_or_default()
    }

    /// The value under each of these keys in turn, unless it is null.
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    pub fn get<const N: usize>(self, keys: [&str; N]) -> Option<Self> {
        let mut at = self.at;
        for key in keys {
            at = self.tape.member(at, key.as_bytes())?;
        }
        (self.tape.token(at).kind != Kind::Null).then_some(Self { at, ..self })
    }

    /// The string there, or else the JSON text of what is there, or else nothing.
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    pub fn text<const N: usize>(self, keys: [&str; N]) -> Cow<'a, str> {
        match self.get(keys) {
            Some(Self { tape, at }) if tape.token(at).kind == Kind::String => tape.str(at),
            Some(Self { tape, at }) => String::from_utf8_lossy(tape.raw(at)),
            None => Cow::Borrowed(""),
        }
    }

    pub fn raw(self) -> &'a [u8] {
        self.tape.raw(self.at)
    }

    /// Where it stands in the text that was parsed.
    #[cfg(feature = "cli")]
    pub fn span(self) -> std::ops::Range<usize> {
        let start = self.tape.token(self.at).start as usize;
        start..start + self.raw().len()
    }

    /// Its text, with other JSON in the place of a value within it.
    #[cfg(feature = "cli")]
    pub fn with_replaced(self, inner: Self, json: &str) -> String {
        let before = &self.tape.text[self.span().start..inner.span().start];
        let after = &self.tape.text[inner.span().end..self.span().end];
        String::from_utf8_lossy(&[before, json.as_bytes(), after].concat()).into_owned()
    }

    /// It is null if it nests too deeply for that.
    #[cfg(feature = "cli")]
    pub fn value(self) -> serde_json::Value {
        serde_json::from_slice(self.raw()).unwrap_or_default()
    }

    /// Whether it is a string, or an object with a string or a list under any key but these.
    pub fn holds_more_than(self, known: &[&str]) -> bool {
        let Self { tape, at } = self;
        let is_filled = |value| {
            matches!(tape.kind(value), Some(Kind::String | Kind::Array))
                && tape.raw(value).len() > 2
        };
        let is_known = |key| known.iter().any(|name| tape.says(key, name.as_bytes()));
        is_filled(at)
            || tape
                .keys(at)
                .any(|key| is_filled(key + 1) && !is_known(key))
    }

    /// Whether it is plainly a message or a list of them.
    pub fn holds_messages(self) -> bool {
        likeness::holds_messages(self.tape, self.at)
    }

    /// Whether the gate would take it for a message, if only for a faulty one.
    pub fn is_meant_as_message(self) -> bool {
        likeness::is_message(self.tape, self.at) || self.holds_messages()
    }

    /// How many times an object has a key.
    pub fn count(self, name: &str) -> usize {
        let keys = self.tape.keys(self.at);
        keys.filter(|&key| self.tape.says(key, name.as_bytes()))
            .count()
    }

    pub fn is_array(self) -> bool {
        self.tape.token(self.at).kind == Kind::Array
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.tape.items(self.at).map(move |at| Self { at, ..self })
    }

    pub fn list<const N: usize>(self, keys: [&str; N]) -> impl Iterator<Item = Self> {
        self.get(keys).into_iter().flat_map(Self::items)
    }

    /// A hash that is the same however the value is spelt, and in whatever order its keys come.
    pub fn digest(self, hasher: &impl BuildHasher) -> u64 {
        let Self { tape, at } = self;
        let kind = tape.token(at).kind;
        let of = |at| Self { tape, at }.digest(hasher);
        let contents = match kind {
            Kind::Key | Kind::String => hasher.hash_one(tape.bytes(at)),
            Kind::Number => tape.number(at).to_bits(),
            Kind::Array => tape
                .items(at)
                .fold(0, |hash, item| hasher.hash_one((hash, of(item)))),
            Kind::Object => {
                let members = tape
                    .keys(at)
                    .map(|key| hasher.hash_one((of(key), of(key + 1))));
                members.fold(0, u64::wrapping_add)
            }
            _ => 0,
        };
        hasher.hash_one((kind as u8, contents))
    }

    /// The message of the error that it holds, if it holds one.
    pub fn error(self) -> Option<String> {
        let error = self.get(["error"])?;
        // Some servers write the key in every event.
        let is_empty = matches!(error.raw(), b"\"\"" | b"false" | b"{}");
        if is_empty {
            None
        } else {
            Some(error.message())
        }
    }

    /// What an error says.
    pub fn message(self) -> String {
        self.get(["message"]).unwrap_or(self).text([]).into_owned()
    }
}
