//! A fixed map from names to values, quick to ask with a token.
//!
//! A name is known by its length and its last 16 bytes, which one load takes straight from the text. Only a longer
//! name needs any further comparison.

use crate::json::{Index, Tape};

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
        let token = tape.token(index);
        let (start, end) = (token.start as usize + 1, token.end as usize - 1);
        match tape.text[..end].last_chunk::<TAIL>() {
            Some(block) if !token.escaped && end - start <= TAIL => {
                let tail = split(u128::from_le_bytes(*block) & KEEP[end - start]);
                self.probe(tail, end - start, |_| true).map(|at| &self.buckets[at].value)
            }
            _ => self.get(&tape.bytes(index)),
        }
    }

    #[inline(never)]
    pub fn get(&self, name: &[u8]) -> Option<&T> {
        self.bucket_of(name).map(|at| &self.buckets[at].value)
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

    fn bucket_of(&self, name: &[u8]) -> Option<usize> {
        self.probe(tail_of(name), name.len(), |at| name.len() <= TAIL || self.names[at].as_bytes() == name)
    }

    #[inline(always)]
    fn probe(&self, tail: [u64; 2], length: usize, confirm: impl Fn(usize) -> bool) -> Option<usize> {
        let mut at = hash(tail, self.seed);
        loop {
            at &= self.buckets.len().wrapping_sub(1);
            let bucket = self.buckets.get(at)?;
            let differs = (bucket.tail[0] ^ tail[0]) | (bucket.tail[1] ^ tail[1]);
            if differs == 0 && bucket.size as usize == length + 1 && confirm(bucket.position as usize) {
                return Some(at);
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
    split(tail.iter().fold(0, |block, &byte| block >> 8 | u128::from(byte) << 120))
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
