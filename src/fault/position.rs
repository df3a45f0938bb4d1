//! Lines and columns.

use crate::sort;
use std::ops::Range;

/// A place in the text of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub const START: Self = Self {
        offset: 0,
        line: 1,
        column: 1,
    };

    /// The start of the next line, which is this many bytes on.
    pub fn next_line(self, bytes: usize) -> Self {
        Self {
            offset: self.offset + bytes as u64,
            line: self.line + 1,
            column: 1,
        }
    }

    /// The place reached by reading `text` from here.
    pub fn after(self, text: &[u8]) -> Self {
        let offset = self.offset.wrapping_add(text.len() as u64);
        match memchr::memrchr(b'\n', text) {
            None => Self {
                offset,
                line: self.line,
                column: self.column.wrapping_add(bytecount::num_chars(text) as u64),
            },
            Some(last) => Self {
                offset,
                line: self.line + memchr::memchr_iter(b'\n', &text[..=last]).count() as u64,
                column: 1 + bytecount::num_chars(&text[last + 1..]) as u64,
            },
        }
    }
}

/// Where the parts of an edited message stand in the turn. It is empty for a message that was not edited.
#[derive(Debug, Clone, Default)]
pub struct Origins(Box<[(u32, Position, bool)]>);

impl Origins {
    /// Each part has its offset in the edited text, its place in the turn, and whether it is a copy.
    pub fn new(mut parts: Vec<(u32, Position, bool)>) -> Self {
        sort::by_key(&mut parts, |(at, ..)| *at);
        Self(parts.into())
    }

    /// Where a range of the edited `text` starts in the turn, and the offset at which it ends.
    pub fn find(&self, text: &[u8], range: Range<usize>) -> Option<(Position, u64)> {
        let part = |at: usize| {
            let after = self.0.partition_point(|(start, ..)| *start as usize <= at);
            let (start, position, is_copy) = self.0[after.checked_sub(1)?];
            Some((start as usize, position, is_copy))
        };
        let start = match part(range.start)? {
            (at, position, true) => position.after(&text[at..range.start]),
            (_, position, false) => position,
        };
        let end = match part(range.end.saturating_sub(1))? {
            (at, position, true) => position.offset + (range.end - at) as u64,
            (_, position, false) => position.offset,
        };
        Some((start, end.max(start.offset)))
    }

    pub fn weight(&self) -> usize {
        size_of_val(&*self.0)
    }
}
