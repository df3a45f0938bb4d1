//! A fixed map from names to values, quick to ask with a token.
//!
//! A name is known by its last 16 bytes, which one load takes straight from the text. Only a longer name needs any
//! further comparison.

use crate::{
    json::{Index, Tape, Token},
    sort,
};

const TAIL: usize = 16;

/// The end of a name, with zeros before it.
type Tail = [u64; 2];

/// No UTF-8 has the byte 255, so no name has this tail.
const EMPTY: Tail = [u64::MAX; 2];

/// It is aligned so that a search reads one line of the cache.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
struct Bucket<T> {
    tail: Tail,
    value: T,
}

#[derive(Debug, Clone)]
pub struct Names<T> {
    /// Open addressing, at most a third full. A search that runs off the end has failed.
    buckets: Box<[Bucket<T>]>,
    hasher: Hasher,
    /// For each bucket, which of the names it holds.
    positions: Box<[u32]>,
    names: Box<[Box<str>]>,
}

impl<T: Copy + Default> Default for Names<T> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<T: Copy + Default> Names<T> {
    /// The names must differ from each other.
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        let tails: Vec<_> = entries
            .iter()
            .map(|(name, _)| tail_of(name.as_bytes()))
            .collect();
        let hasher = Hasher::best_for(&tails);
        let mut buckets = Vec::new();
        let mut positions = Vec::new();
        for (position, (&(_, value), tail)) in (0..).zip(entries.iter().zip(tails)) {
            let mut at = hasher.hash(tail);
            while buckets
                .get(at)
                .is_some_and(|bucket: &Bucket<T>| bucket.tail != EMPTY)
            {
                at += 1;
            }
            buckets.resize(
                buckets.len().max(at + 1),
                Bucket {
                    tail: EMPTY,
                    value: T::default(),
                },
            );
            buckets[at] = Bucket { tail, value };
            positions.resize(buckets.len(), 0);
            positions[at] = position;
        }
        Self {
            buckets: buckets.into(),
            hasher,
            positions: positions.into(),
            names: entries.into_iter().map(|(name, _)| name.into()).collect(),
        }
    }

    /// The value for what a string or key says.
    #[inline(always)]
    pub fn find(&self, tape: Tape<'_>, index: Index) -> Option<&T> {
        self.find_token(tape.text, &tape.tokens[index as usize])
    }

    #[inline(always)]
    pub fn find_token(&self, text: &[u8], token: &Token) -> Option<&T> {
        let end = token.end as usize;
        let length = (token.end - token.start) as usize - 2;
        match (
            text.get(..end).and_then(<[u8]>::last_chunk::<{ TAIL + 1 }>),
            KEEP.get(length),
        ) {
            (Some([block @ .., _quote]), Some(keep)) if !token.escaped => {
                self.find_in(u128::from_le_bytes(*block), keep)
            }
            _ => self.find_slowly(text, token),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_slowly(&self, text: &[u8], token: &Token) -> Option<&T> {
        match text
            .first_chunk()
            .filter(|_| token.end as usize <= TAIL && !token.escaped)
        {
            // The first key of a message has no block that ends with it, but has one that holds it.
            Some(block) => {
                let block = u128::from_le_bytes(*block) << (8 * (TAIL + 1 - token.end as usize));
                self.find_in(block, &KEEP[(token.end - token.start) as usize - 2])
            }
            None => self.find_by_text(text, token),
        }
    }

    #[inline(never)]
    fn find_by_text(&self, text: &[u8], token: &Token) -> Option<&T> {
        let tokens = std::slice::from_ref(token);
        self.get(&Tape { text, tokens }.bytes(0))
    }

    /// The value for a short name that ends with a block, and has these bits of it.
    #[inline(always)]
    fn find_in(&self, block: u128, keep: &Tail) -> Option<&T> {
        let block = split(block);
        self.probe([block[0] & keep[0], block[1] & keep[1]], |_| true)
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        self.probe(tail_of(name), |at| {
            is_its_tail(name) || self.names[self.positions[at] as usize].as_bytes() == name
        })
    }

    /// The names, in the order given.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(|name| &**name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.names()
            .filter_map(|name| Some((name, self.get(name.as_bytes())?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut T)> {
        let mut filled: Vec<_> = self
            .buckets
            .iter_mut()
            .zip(&self.positions)
            .filter(|(bucket, _)| bucket.tail != EMPTY)
            .collect();
        sort::by_key(&mut filled, |(_, position)| **position);
        filled
            .into_iter()
            .map(|(bucket, &position)| (&*self.names[position as usize], &mut bucket.value))
    }

    #[inline(always)]
    fn probe(&self, tail: Tail, confirm: impl Fn(usize) -> bool) -> Option<&T> {
        let mut at = self.hasher.hash(tail);
        loop {
            let bucket = self.buckets.get(at)?;
            if bucket.tail[1] == tail[1] && bucket.tail[0] == tail[0] && confirm(at) {
                return Some(&bucket.value);
            }
            if bucket.tail[1] == EMPTY[1] {
                return None;
            }
            at += 1;
        }
    }
}

/// For each length, the bits of a block that belong to a name which ends with the block.
const KEEP: [Tail; TAIL + 1] = {
    let mut keep = [[0; 2]; TAIL + 1];
    let mut length = 1;
    while length <= TAIL {
        keep[length] = split(u128::MAX << (8 * (TAIL - length)));
        length += 1;
    }
    keep
};

#[inline(always)]
const fn split(block: u128) -> Tail {
    [block as u64, (block >> 64) as u64]
}

/// Whether a name's tail says all of it. That holds for every short name that JSON can have without an escape.
fn is_its_tail(name: &[u8]) -> bool {
    name.len() <= TAIL && name.first() != Some(&0)
}

/// A tail that does not say all of its name starts with a byte that no other can.
fn tail_of(name: &[u8]) -> Tail {
    let last = &name[name.len().saturating_sub(TAIL)..];
    let block = last
        .iter()
        .fold(0, |block, &byte| block >> 8 | u128::from(byte) << 120);
    split(if is_its_tail(name) {
        block
    } else {
        block | 0xFF
    })
}

/// Takes the top bits of a product.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hasher {
    seed: u64,
    shift: u32,
}

impl Hasher {
    #[inline(always)]
    fn hash(self, tail: Tail) -> usize {
        ((tail[0] ^ tail[1]).wrapping_mul(self.seed) >> self.shift) as usize
    }

    /// Of a few, the one under which the fewest names share a bucket.
    fn best_for(tails: &[Tail]) -> Self {
        let size = (tails.len() * 3).next_power_of_two().max(2);
        let hasher = |round: u64| Self {
            seed: round.wrapping_mul(0xD1B5_4A32_D192_ED03) | 1,
            shift: 64 - size.ilog2(),
        };
        let (mut taken, mut best) = (vec![0; size], (usize::MAX, hasher(1)));
        for round in 1..=16 {
            let is_shared = |tail: &&Tail| {
                std::mem::replace(&mut taken[hasher(round).hash(**tail)], round) == round
            };
            best = best.min((tails.iter().filter(is_shared).count(), hasher(round)));
            if best.0 == 0 {
                break;
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn names_that_end_alike_are_told_apart() {
        let all = [
            "",
            "\0",
            "a",
            "\0a",
            "ba",
            "0123456789abcdef",
            "x0123456789abcdef",
            "y0123456789abcdef",
        ];
        for left_out in 0..all.len() {
            let names = Names::new(all.into_iter().zip(0..).filter(|(_, at)| *at != left_out));
            let document = Document::parse(
                serde_json::json!(["enough to fill a block", all])
                    .to_string()
                    .into(),
                2,
            )
            .unwrap();
            let found = document
                .tape()
                .items(2)
                .map(|item| names.find(document.tape(), item).copied());
            assert!(
                found.eq((0..all.len()).map(|at| Some(at).filter(|&at| at != left_out))),
                "{left_out}"
            );
        }
    }
}
