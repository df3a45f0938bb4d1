//! The part of the text that is still needed.

use crate::fault::Position;

/// The room that the buffer starts with, and goes back to between turns.
const ROOM: usize = 2048;

/// Holds the text from `start` on, and knows the line and column of what it has let go.
///
/// Invariant: `counted <= start <= pos <= bytes.len()`.
#[derive(Debug)]
pub struct Window {
    bytes: Vec<u8>,
    /// The start of the value that is being read.
    start: usize,
    /// The next byte to read outside a value.
    pos: usize,
    /// The byte that `position` describes.
    counted: usize,
    position: Position,
    /// How many bytes from `counted` on are known to hold no line break.
    unbroken: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            start: 0,
            pos: 0,
            counted: 0,
            position: Position::START,
            unbroken: 0,
        }
    }
}

impl Window {
    #[inline]
    pub fn feed(&mut self, bytes: &[u8]) {
        if bytes.len() > self.bytes.capacity() - self.bytes.len() {
            self.make_room(bytes.len());
        }
        self.bytes.extend_from_slice(bytes);
    }

    #[cold]
    fn make_room(&mut self, wanted: usize) {
        self.origin();
        self.bytes.drain(..self.start);
        self.pos -= self.start;
        self.start = 0;
        self.counted = 0;
        // With some to spare, the next push of this size finds room behind a message that this one cuts.
        if wanted > self.bytes.capacity() - self.bytes.len() {
            let least = ROOM.saturating_sub(self.bytes.len());
            self.bytes.reserve((wanted + wanted / 4).max(least));
        }
    }

    pub fn reset(&mut self) {
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.clear();
        // Shrinking would copy it.
        if bytes.capacity() > 8 * ROOM {
            bytes = Vec::new();
        }
        *self = Self {
            bytes,
            ..Self::default()
        };
    }

    /// The text from the start of the current value.
    #[inline]
    pub fn value(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// The text that has not been read.
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.pos..]
    }

    /// Whether the unread text follows a line break within the current value.
    pub fn starts_line(&self) -> bool {
        self.bytes[self.start..self.pos].ends_with(b"\n")
    }

    /// Takes away the unread text from an offset within the current value on, and adds it to `other`.
    pub fn move_end(&mut self, offset: usize, other: &mut Vec<u8>) {
        other.extend(self.bytes.drain(self.start + offset..));
    }

    /// Where the current value starts in the whole text.
    pub fn value_offset(&self) -> u64 {
        self.position.offset + (self.start - self.counted) as u64
    }

    /// Where the unread text does.
    pub fn rest_offset(&self) -> u64 {
        self.position.offset + (self.pos - self.counted) as u64
    }

    pub fn advance(&mut self, count: usize) {
        self.pos += count;
    }

    /// Goes on reading at an offset within the current value.
    pub fn seek(&mut self, offset: usize) {
        self.pos = self.start + offset;
    }

    /// Says that what has been read of the current value has no line break, which saves counting.
    pub fn note_one_line(&mut self) {
        self.unbroken = if self.counted == self.start {
            self.pos - self.start
        } else {
            0
        };
    }

    /// Lets go of everything that has been read.
    pub fn release(&mut self) {
        self.start = self.pos;
    }

    /// Passes over the first bytes of the text, which have offsets but take no column.
    pub fn skip_invisible(&mut self, count: usize) {
        self.start = count;
        self.pos = count;
        self.counted = count;
        self.position.offset = count as u64;
    }

    /// Where the current value starts.
    pub fn origin(&mut self) -> Position {
        if self.counted < self.start {
            let text = &self.bytes[self.counted..self.start];
            let unbroken = std::mem::take(&mut self.unbroken);
            self.position = match text.get(unbroken..) {
                Some(b"\n") => self.position.next_line(text.len()),
                _ => self.position.after(text),
            };
            self.counted = self.start;
        }
        self.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_the_text_that_has_been_let_go() {
        let mut window = Window::default();
        window.feed("a\né{".as_bytes());
        window.advance(4);
        window.release();
        window.feed(&[b' '; 2 * ROOM]);
        window.advance(1);
        assert_eq!(window.value()[0], b'{');
        assert_eq!((window.value_offset(), window.rest_offset()), (4, 5));
        let origin = window.origin();
        assert_eq!((origin.offset, origin.line, origin.column), (4, 2, 2));
    }

    #[test]
    fn invisible_bytes_take_no_column() {
        let mut window = Window::default();
        window.feed("\u{feff}{".as_bytes());
        window.skip_invisible(3);
        let origin = window.origin();
        assert_eq!((origin.offset, origin.column), (3, 1));
    }
}
