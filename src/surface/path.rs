//! Data paths as the renderers read them: JSON Pointers, except that empty segments are dropped.

use std::{borrow::Cow, hash::BuildHasher};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// The text of a path, which is nearly always short.
pub type Path = smallvec::SmallVec<[u8; 32]>;

/// The highest index that a renderer will write to.
pub const MAX_INDEX: usize = 10_000;

/// The segments of a path, unescaped.
#[inline(always)]
pub fn segments(path: &[u8]) -> Segments<'_> {
    Segments(path)
}

#[derive(Clone)]
pub struct Segments<'a>(&'a [u8]);

impl<'a> Iterator for Segments<'a> {
    type Item = Cow<'a, [u8]>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while let [b'/', rest @ ..] = self.0 {
            self.0 = rest;
        }
        let length = self
            .0
            .iter()
            .position(|byte| matches!(byte, b'/' | b'~'))
            .unwrap_or(self.0.len());
        if self.0.get(length) == Some(&b'~') {
            return Some(Cow::Owned(self.unescape()));
        }
        self.0
            .split_off(..length)
            .filter(|_| length > 0)
            .map(Cow::Borrowed)
    }
}

impl Segments<'_> {
    #[cold]
    fn unescape(&mut self) -> Vec<u8> {
        let segment;
        (segment, self.0) = self
            .0
            .split_at(memchr::memchr(b'/', self.0).unwrap_or(self.0.len()));
        String::from_utf8_lossy(segment)
            .replace("~1", "/")
            .replace("~0", "~")
            .into_bytes()
    }
}

/// Whether a path names the whole data model.
pub fn is_top(path: &[u8]) -> bool {
    path.iter().all(|&byte| byte == b'/')
}

/// The path of the first `count` segments.
pub fn prefix(path: &[u8], count: usize) -> Vec<u8> {
    let segments = path
        .split(|&byte| byte == b'/')
        .filter(|segment| !segment.is_empty())
        .take(count);
    let joined: Vec<u8> = segments
        .flat_map(|segment| b"/".iter().chain(segment))
        .copied()
        .collect();
    if joined.is_empty() {
        b"/".to_vec()
    } else {
        joined
    }
}

/// A path with no empty segments, and with `*` for each index.
pub fn general(path: &[u8]) -> Path {
    let mut general = Path::new();
    for segment in path
        .split(|&byte| byte == b'/')
        .filter(|segment| !segment.is_empty())
    {
        general.push(b'/');
        general.extend_from_slice(if index(segment).is_some() {
            b"*"
        } else {
            segment
        });
    }
    general
}

/// The array index that a segment is: digits with no leading zero.
#[inline]
pub fn index(segment: &[u8]) -> Option<usize> {
    let digits = !matches!(segment, [] | [b'0', _, ..]) && segment.iter().all(u8::is_ascii_digit);
    digits.then(|| {
        segment.iter().fold(0_usize, |n, digit| {
            n.saturating_mul(10)
                .saturating_add(usize::from(digit - b'0'))
        })
    })
}

/// A v0.8 path in the usual form. Its first renderer also reads `a.b[0]`, and `.` for a template's item.
pub fn from_v0_8(path: &[u8]) -> Vec<u8> {
    let relative = path
        .strip_prefix(b"./")
        .unwrap_or(if path == b"." { b"" } else { path });
    relative
        .iter()
        .map(|&byte| {
            if matches!(byte, b'.' | b'[' | b']') {
                b'/'
            } else {
                byte
            }
        })
        .collect()
}

/// Paths, kept so as to tell whether another lies on, above or below one of them. All indexes count as the same.
#[derive(Debug, Default)]
pub struct PathSet {
    /// The hash of each prefix of each path, and whether it is a whole path.
    prefixes: HashMap<u64, bool>,
}

impl PathSet {
    fn hashes(path: &[u8]) -> impl Iterator<Item = u64> {
        let chain = segments(path).scan(0, |hash, segment| {
            *hash = FixedState::default().hash_one((
                *hash,
                if index(&segment).is_some() {
                    b"*"
                } else {
                    &*segment
                },
            ));
            Some(*hash)
        });
        [0].into_iter().chain(chain)
    }

    pub fn insert(&mut self, path: &[u8]) {
        let whole = Self::hashes(path)
            .inspect(|&hash| _ = self.prefixes.entry(hash).or_insert(false))
            .last();
        self.prefixes.extend(whole.map(|hash| (hash, true)));
    }

    pub fn overlaps(&self, path: &[u8]) -> bool {
        let end = Self::hashes(path)
            .map(|hash| self.prefixes.get(&hash))
            .find(|whole| *whole != Some(&false));
        end.is_none_or(|whole| whole.is_some())
    }
}
