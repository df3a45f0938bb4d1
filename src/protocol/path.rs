//! Data paths as the renderers read them: JSON Pointers, except that empty segments are dropped.

use std::borrow::Cow;

use crate::{
    dialect::Dialect,
    json::{Index, Name, Tape},
};

/// The text of a path, which is nearly always short.
pub type Path = smallvec::SmallVec<u8, 32>;

/// The highest index that a renderer will write to.
pub const MAX_INDEX: usize = 10_000;

/// The segments that renderers refuse, besides the one that can harm them.
pub const FORBIDDEN: [&str; 2] = ["constructor", "prototype"];

#[inline(always)]
pub fn is_absolute(path: &[u8]) -> bool {
    path.first() == Some(&b'/')
}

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
    /// What comes after the last segment that was given.
    #[inline(always)]
    pub fn rest(&self) -> &[u8] {
        self.0
    }

    #[cold]
    fn unescape(&mut self) -> Vec<u8> {
        let length = memchr::memchr(b'/', self.0).unwrap_or(self.0.len());
        let segment = self.0.split_off(..length).unwrap_or_default();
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

/// Whether two paths are the same, or one is below the other.
pub fn overlap(one: &[u8], other: &[u8]) -> bool {
    segments(one).zip(segments(other)).all(|(a, b)| a == b)
}

/// Whether a text is more like an absolute path than like words or a file's name.
pub fn is_likely(text: &[u8]) -> bool {
    let is_in_path = |byte: &u8| !b" .".contains(byte);
    text.len() > 1 && text.starts_with(b"/") && text.iter().all(is_in_path)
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
        general.extend(if index(segment).is_some() {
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
pub fn from_dotted(path: &[u8]) -> Vec<u8> {
    let relative = path
        .strip_prefix(b"./")
        .unwrap_or(if path == b"." { b"" } else { path });
    let mut pointer = relative.to_vec();
    for (at, &byte) in relative.iter().enumerate() {
        if byte == b'.' {
            pointer[at] = b'/';
        } else if byte == b'[' {
            // Brackets around anything but an index are part of a key.
            let inside = relative[at + 1..].iter();
            let end = at + 1 + inside.take_while(|it| it.is_ascii_digit()).count();
            if end > at + 1 && relative.get(end) == Some(&b']') {
                pointer[at] = b'/';
                pointer[end] = b'/';
            }
        }
    }
    pointer
}

/// The path that a component reads. A lone dot is the template's item.
#[inline]
pub fn of_binding(path: &[u8]) -> &[u8] {
    if path == b"." { b"" } else { path }
}

/// [`of_binding`], as it is written in a dialect. `room` is for one that must be rewritten.
#[inline(always)]
pub(super) fn of_component<'a>(
    dialect: Dialect,
    path: Name<'a>,
    room: &'a mut Option<Vec<u8>>,
) -> Name<'a> {
    let length = of_binding(path.bytes()).len();
    of_update(dialect, path.part(length, 0), room)
}

/// The path of a data update, as it is written in a dialect.
#[inline(always)]
pub(super) fn of_update<'a>(
    dialect: Dialect,
    path: Name<'a>,
    room: &'a mut Option<Vec<u8>>,
) -> Name<'a> {
    if dialect == Dialect::V0_8 {
        return undotted(path, room);
    }
    path
}

#[inline(never)]
fn undotted<'a>(path: Name<'a>, room: &'a mut Option<Vec<u8>>) -> Name<'a> {
    let glimpse = path.glimpse();
    if glimpse.may_hold(b".") || glimpse.may_hold(b"[") || glimpse.may_hold(b"]") {
        return Name::of(room.insert(from_dotted(path.bytes())));
    }
    path
}

/// [`of_update`], for the string at a token.
pub(super) fn written_at(dialect: Dialect, tape: Tape<'_>, token: Index) -> Path {
    Path::from(of_update(dialect, tape.name(token, &mut None), &mut None).bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_segments_are_dropped_and_escapes_undone() {
        assert!(segments(b"//a~1b/~0/").eq([&b"a/b"[..], b"~"]));
    }

    #[test]
    fn only_v0_8_reads_dots_and_brackets() {
        assert_eq!(
            of_component(Dialect::V0_8, Name::of(b"a.b[0]"), &mut None).bytes(),
            b"a/b/0/"
        );
        assert_eq!(
            of_component(Dialect::V0_9, Name::of(b"a.b[0]"), &mut None).bytes(),
            b"a.b[0]"
        );
    }
}
