//! A tape that owns its text, for values that outlive their message.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::{Index, Kind, Lexer, Step, Tape, Token};
use crate::sort;

/// The most tokens in a container that is searched one child at a time.
const SMALL: Index = 64;
/// The most children that are tried in turn before the directory is asked.
const FEW: usize = 16;

#[derive(Debug)]
pub struct Document {
    text: Box<[u8]>,
    /// Empty if they were not kept.
    tokens: Box<[Token]>,
    /// If so, they are read again when first needed.
    late_tokens: OnceLock<Box<[Token]>>,
    /// For each large container, its items in order or its keys sorted. Built when first needed.
    directory: OnceLock<Box<HashMap<Index, Box<[Index]>>>>,
}

impl Document {
    /// A copy of one complete value, whose first token it then is.
    pub fn of_value(tape: Tape<'_>, value: Index) -> Self {
        let Token {
            start: offset,
            next,
            ..
        } = tape.token(value);
        let moved = |token: &Token| Token {
            start: token.start - offset,
            end: token.end - offset,
            next: token.next - value,
            ..*token
        };
        let tokens: Box<[Token]> = tape.tokens[value as usize..next as usize]
            .iter()
            .map(moved)
            .collect();
        Self {
            text: tape.raw(value).into(),
            tokens,
            late_tokens: OnceLock::new(),
            directory: OnceLock::new(),
        }
    }

    /// Text that is known to be JSON, or the start of it, and that is seldom read again. Its tokens
    /// would take twice its room, so they wait until they are needed.
    pub fn unread(text: Vec<u8>) -> Self {
        Self {
            text: text.into(),
            tokens: Box::default(),
            late_tokens: OnceLock::new(),
            directory: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Reads one whole value. Of two members with the same key, the first counts.
    pub fn parse(text: Vec<u8>, max_depth: usize) -> Option<Self> {
        let mut lexer = Lexer::new(max_depth);
        lexer.reserve(text.len() / 6);
        let step = lexer.run_through(&text);
        let is_done =
            step == Step::Done || (step == Step::More && lexer.finish(&text) == Step::Done);
        if !is_done || !text[lexer.pos()..].trim_ascii().is_empty() {
            return None;
        }
        let tokens = lexer.into_tokens();
        Some(Self {
            text: text.into(),
            tokens: tokens.into(),
            late_tokens: OnceLock::new(),
            directory: OnceLock::new(),
        })
    }

    #[inline(always)]
    pub fn tape(&self) -> Tape<'_> {
        let tokens = if self.tokens.is_empty() {
            self.late_tokens()
        } else {
            &self.tokens
        };
        Tape {
            text: &self.text,
            tokens,
        }
    }

    #[cold]
    fn late_tokens(&self) -> &[Token] {
        self.late_tokens.get_or_init(|| {
            let mut lexer = Lexer::new(usize::MAX);
            lexer.run_through(&self.text);
            lexer.into_tokens().into()
        })
    }

    /// About how many bytes it keeps, or may come to.
    pub fn weight(&self) -> usize {
        if self.tokens.is_empty() {
            3 * self.text.len()
        } else {
            self.text.len() + size_of_val(&*self.tokens)
        }
    }

    /// The value under a key, in logarithmic time.
    #[inline]
    pub fn member(&self, object: Index, name: &[u8]) -> Option<Index> {
        let tape = self.tape();
        for (tried, (key, value)) in tape.members(object).enumerate() {
            if key.says(tape.text, name) {
                return Some(value);
            }
            if tried == FEW {
                return self.member_of_wide(object, name);
            }
        }
        None
    }

    #[inline(never)]
    fn member_of_wide(&self, object: Index, name: &[u8]) -> Option<Index> {
        let tape = self.tape();
        let Some(keys) = self.listing(object) else {
            return tape.member(object, name);
        };
        let found = keys.partition_point(|&key| *tape.bytes(key) < *name);
        let key = *keys.get(found)?;
        tape.says(key, name).then_some(key + 1)
    }

    /// The item at a position, in constant time.
    pub fn item(&self, array: Index, position: usize) -> Option<Index> {
        if position > FEW
            && let Some(items) = self.listing(array)
        {
            return items.get(position).copied();
        }
        self.tape().items(array).nth(position)
    }

    pub fn item_count(&self, array: Index) -> usize {
        self.listing(array)
            .map_or_else(|| self.tape().items(array).count(), <[Index]>::len)
    }

    fn listing(&self, container: Index) -> Option<&[Index]> {
        let tape = self.tape();
        let is_large = |index: &Index| tape.token(*index).next - index > SMALL;
        let list = |container: Index| -> Box<[Index]> {
            if tape.token(container).kind == Kind::Array {
                return tape.items(container).collect();
            }
            let mut keys: Box<[Index]> = tape.keys(container).collect();
            sort::by_key(&mut keys, |&key| tape.bytes(key));
            keys
        };
        if !is_large(&container) {
            return None;
        }
        let is_wide = |index: &Index| {
            tape.keys(*index)
                .chain(tape.items(*index))
                .nth(FEW)
                .is_some()
        };
        let all = || {
            Box::new(
                (0..tape.len())
                    .filter(is_large)
                    .filter(is_wide)
                    .map(|index| (index, list(index)))
                    .collect(),
            )
        };
        self.directory
            .get_or_init(all)
            .get(&container)
            .map(|listing| &**listing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Document> {
        Document::parse(text.into(), 8)
    }

    #[test]
    fn only_one_whole_value_is_a_document() {
        assert!(parse("12").is_some());
        assert!(parse("[1] ").is_some());
        assert!(parse("[1] 2").is_none());
        assert!(parse("[1").is_none());
    }

    #[test]
    fn the_directory_finds_what_a_walk_does() {
        let members: Vec<_> = (0..100).map(|n| format!("\"k{n}\":{n}")).collect();
        let text = format!("[{{{}}}{}]", members.join(","), ",0".repeat(99));
        let document = parse(&text).unwrap();
        let tape = document.tape();
        assert_eq!(document.item_count(0), 100);
        for n in 0..=100 {
            let key = format!("k{n}").into_bytes();
            assert_eq!(document.member(1, &key), tape.member(1, &key));
            assert_eq!(document.item(0, n), tape.items(0).nth(n));
        }
    }

    #[test]
    fn a_copy_has_the_tokens_that_reading_its_text_gives() {
        let whole = parse(r#"{"a":[1,{"b":2}]}"#).unwrap();
        let part = parse(r#"[1,{"b":2}]"#).unwrap();
        assert_eq!(
            Document::of_value(whole.tape(), 2).tape().tokens,
            part.tape().tokens
        );
        assert_eq!(
            Document::unread(whole.text().to_vec()).tape().tokens,
            whole.tape().tokens
        );
    }
}
