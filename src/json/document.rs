//! A tape that owns its text, for values that outlive their message.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::{Index, Kind, Lexer, Step, Tape, Token};

/// The most tokens in a container that is searched one child at a time.
const SMALL: Index = 64;
/// The most children that are tried in turn before the directory is asked.
const FEW: usize = 16;

#[derive(Debug)]
pub struct Document {
    text: Box<[u8]>,
    tokens: Box<[Token]>,
    /// For each large container, its items in order or its keys sorted. Built when first needed.
    directory: OnceLock<Box<HashMap<Index, Box<[Index]>>>>,
}

impl Document {
    /// A copy of the tape, without the text that follows its last token.
    pub fn copy(tape: Tape<'_>) -> Self {
        let end = tape.tokens.last().map_or(0, |token| token.end as usize);
        Self { text: tape.text[..end].into(), tokens: tape.tokens.into(), directory: OnceLock::new() }
    }

    /// Reads one whole value. Of two members with the same key, the first counts.
    pub fn parse(text: Vec<u8>, max_depth: usize) -> Option<Self> {
        let mut lexer = Lexer::new(max_depth);
        lexer.reserve(text.len() / 6);
        let step = lexer.run_through(&text);
        let is_done = step == Step::Done || (step == Step::More && lexer.finish(&text) == Step::Done);
        let whole = is_done && text[lexer.pos()..].trim_ascii().is_empty();
        whole.then(|| Self { text: text.into(), tokens: lexer.into_tokens().into(), directory: OnceLock::new() })
    }

    #[inline]
    pub fn tape(&self) -> Tape<'_> {
        Tape { text: &self.text, tokens: &self.tokens }
    }

    /// The bytes that it keeps.
    pub fn weight(&self) -> usize {
        self.text.len() + size_of_val(&*self.tokens)
    }

    /// The value under a key, in logarithmic time.
    #[inline]
    pub fn member(&self, object: Index, name: &[u8]) -> Option<Index> {
        let tape = self.tape();
        for (tried, key) in tape.keys(object).enumerate() {
            if tape.says(key, name) {
                return Some(key + 1);
            }
            if tried == FEW
                && let Some(keys) = self.listing(object)
            {
                let found = keys.partition_point(|&key| *tape.bytes(key) < *name);
                return keys.get(found).filter(|&&key| tape.says(key, name)).map(|key| key + 1);
            }
        }
        None
    }

    /// The item at a position, in constant time.
    pub fn item(&self, array: Index, position: usize) -> Option<Index> {
        match (position > FEW).then(|| self.listing(array)).flatten() {
            Some(items) => items.get(position).copied(),
            None => self.tape().items(array).nth(position),
        }
    }

    pub fn item_count(&self, array: Index) -> usize {
        self.listing(array).map_or_else(|| self.tape().items(array).count(), <[Index]>::len)
    }

    fn listing(&self, container: Index) -> Option<&[Index]> {
        let tape = self.tape();
        let is_large = |index: &Index| tape.token(*index).next - index > SMALL;
        let list = |container: Index| -> Box<[Index]> {
            if tape.token(container).kind == Kind::Array {
                return tape.items(container).collect();
            }
            let mut keys: Box<[Index]> = tape.keys(container).collect();
            keys.sort_by_key(|&key| tape.bytes(key));
            keys
        };
        if !is_large(&container) {
            return None;
        }
        let is_wide = |index: &Index| tape.keys(*index).chain(tape.items(*index)).nth(FEW).is_some();
        let all =
            || Box::new((0..tape.len()).filter(is_large).filter(is_wide).map(|index| (index, list(index))).collect());
        self.directory.get_or_init(all).get(&container).map(|listing| &**listing)
    }
}
