//! Lines and columns.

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
