//! A fixed map from names to values, quick to ask with a token.
//!
//! A name is known by its length and its last 16 bytes, which one load takes straight from the text. Only a longer
//! name needs any further comparison.

use crate::json::{Index, Tape, Token};

const TAIL: usize = 16;

#[derive(Debug, Clone, Copy, Default)]
struct Bucket<T> {
    tail: [u64; 2],
    /// The name's length plus one, so that zero marks an empty bucket.
    size: u32,
    position: u32,
    value: T,
}

#[derive(Debug, Clone)]
pub struct Names<T> {
    /// Open addressing, at most a third full.
    buckets: Box<[Bucket<T>]>,
    seed: u64,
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
        let mask = (entries.len() * 3).next_power_of_two() - 1;
        let tails: Vec<_> = entries.iter().map(|(name, _)| tail_of(name.as_bytes())).collect();
        let seed = best_seed(&tails, mask);
        let mut buckets = vec![Bucket::default(); mask + 1].into_boxed_slice();
        for (position, (&(name, value), tail)) in entries.iter().zip(tails).enumerate() {
            let mut at = hash(tail, seed) & mask;
            while buckets[at].size != 0 {
                at = (at + 1) & mask;
            }
            buckets[at] = Bucket { tail, size: name.len() as u32 + 1, position: position as u32, value };
        }
        Self { buckets, seed, names: entries.into_iter().map(|(name, _)| name.into()).collect() }
    }

    /// The value for what a string or key says.
    #[inline(always)]
    pub fn find(&self, tape: Tape<'_>, index: Index) -> Option<&T> {
        self.find_token(tape.text, tape.token(index))
    }

    #[inline(always)]
    pub fn find_token(&self, text: &[u8], token: Token) -> Option<&T> {
        let (end, length) = (token.end as usize - 1, (token.end - token.start) as usize - 2);
        match (text.get(end.wrapping_sub(TAIL)..end).and_then(<[u8]>::first_chunk), KEEP.get(length)) {
            (Some(block), Some(keep)) if !token.escaped => {
                self.probe(split(u128::from_le_bytes(*block) & keep), length, |_| true)
            }
            _ => self.find_slowly(text, token),
        }
    }

    #[inline(never)]
    fn find_slowly(&self, text: &[u8], token: Token) -> Option<&T> {
        self.get(&Tape { text, tokens: &[token] }.bytes(0))
    }

    #[inline(never)]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        self.probe(tail_of(name), name.len(), |at| name.len() <= TAIL || self.names[at].as_bytes() == name)
    }

    /// The names, in the order given.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(|name| &**name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.names().filter_map(|name| Some((name, self.get(name.as_bytes())?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut T)> {
        let mut filled: Vec<_> = self.buckets.iter_mut().filter(|bucket| bucket.size != 0).collect();
        filled.sort_unstable_by_key(|bucket| bucket.position);
        filled.into_iter().map(|bucket| (&*self.names[bucket.position as usize], &mut bucket.value))
    }

    #[inline(always)]
    fn probe(&self, tail: [u64; 2], length: usize, confirm: impl Fn(usize) -> bool) -> Option<&T> {
        let mut at = hash(tail, self.seed);
        loop {
            at &= self.buckets.len().wrapping_sub(1);
            let bucket = self.buckets.get(at)?;
            let differs = (bucket.tail[0] ^ tail[0]) | (bucket.tail[1] ^ tail[1]);
            if differs == 0 && bucket.size as usize == length + 1 && confirm(bucket.position as usize) {
                return Some(&bucket.value);
            }
            if bucket.size == 0 {
                return None;
            }
            at += 1;
        }
    }
}

/// For each length, the bits of a block that belong to a name which ends with the block.
static KEEP: [u128; TAIL + 1] = {
    let mut keep = [0; TAIL + 1];
    let mut length = 1;
    while length <= TAIL {
        keep[length] = u128::MAX << (8 * (TAIL - length));
        length += 1;
    }
    keep
};

#[inline(always)]
fn split(block: u128) -> [u64; 2] {
    [block as u64, (block >> 64) as u64]
}

fn tail_of(name: &[u8]) -> [u64; 2] {
    let tail = &name[name.len().saturating_sub(TAIL)..];
    let mut block = [0; TAIL];
    block[TAIL - tail.len()..].copy_from_slice(tail);
    split(u128::from_le_bytes(block))
}

#[inline(always)]
fn hash(tail: [u64; 2], seed: u64) -> usize {
    let [low, high] = split(u128::from(tail[0] ^ seed) * u128::from(tail[1] ^ 0x9E37_79B9_7F4A_7C15));
    (low ^ high) as usize
}

/// Of a few seeds, the one under which the fewest names share a bucket.
fn best_seed(tails: &[[u64; 2]], mask: usize) -> u64 {
    let mut taken = vec![0; mask + 1];
    let mut best = (usize::MAX, 0);
    for round in 1..=16_u64 {
        let seed = round.wrapping_mul(0xD1B5_4A32_D192_ED03);
        let shared =
            tails.iter().filter(|&&tail| std::mem::replace(&mut taken[hash(tail, seed) & mask], round) == round);
        best = best.min((shared.count(), seed));
        if best.0 == 0 {
            break;
        }
    }
    best.1
}
