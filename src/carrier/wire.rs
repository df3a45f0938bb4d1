//! Cuts a response into events.
//!
//! Servers step outside the format of server-sent events when they fail: Gemini writes bare JSON, and llama.cpp a field
//! called `error`. A conforming decoder skips both, so each line is sorted here, and only the standard ones go to it.

use std::num::NonZeroUsize;

use sse_core::{SseDecoder, SseEvent};

use super::MAX_NESTING;
use crate::json::{Lexer, Step};

/// The most bytes in one event. The last one of a stream may repeat the whole answer.
const MAX_EVENT_BYTES: usize = 64 << 20;

pub enum Piece<'a> {
    /// An event's data, or JSON that stands outside any event.
    Data(&'a [u8]),
    /// The same, marked as an error.
    Error(&'a [u8]),
    /// A line of any other kind.
    Other(&'a [u8]),
    TooLong,
}

#[derive(Debug)]
pub struct Wire {
    /// Whether each line is an event, as Ollama has it.
    is_jsonl: bool,
    sse: SseDecoder,
    /// The unfinished line.
    line: Vec<u8>,
    /// Unfinished JSON outside any event, and the lexer that finds its end.
    bare: Vec<u8>,
    lexer: Lexer,
}

impl Wire {
    pub fn new(is_jsonl: bool) -> Self {
        let sse = SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(MAX_EVENT_BYTES));
        Self {
            is_jsonl,
            sse,
            line: Vec::new(),
            bare: Vec::new(),
            lexer: Lexer::new(MAX_NESTING),
        }
    }

    pub fn push(&mut self, bytes: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let part = &bytes[start..=end];
            start = end + 1;
            if self.line.is_empty() {
                self.read_line(part, take);
            } else {
                let mut line = std::mem::take(&mut self.line);
                line.extend_from_slice(part);
                self.read_line(&line, take);
                line.clear();
                self.line = line;
            }
        }
        if self.line.len() <= MAX_EVENT_BYTES {
            self.line.extend_from_slice(&bytes[start..]);
        }
    }

    pub fn end(mut self, take: &mut impl FnMut(Piece<'_>)) {
        self.push(b"\n\n", take);
        if !self.bare.is_empty() {
            take(Piece::Other(&self.bare));
        }
    }

    fn read_line(&mut self, line: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        if line.len() + self.bare.len() > MAX_EVENT_BYTES {
            return take(Piece::TooLong);
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if self.is_jsonl {
            return take(Piece::Data(line));
        }
        if !self.bare.is_empty() || matches!(line.trim_ascii_start(), [b'{' | b'[', ..]) {
            return self.read_bare(line, take);
        }
        let field = line.split(|&byte| byte == b':').next().unwrap_or_default();
        match field.trim_ascii_end() {
            b"" | b"data" | b"event" | b"id" | b"retry" => self.read_standard(line, take),
            b"error" => take(Piece::Error(
                line.get(field.len() + 1..).unwrap_or_default(),
            )),
            _ => take(Piece::Other(line)),
        }
    }

    fn read_standard(&mut self, mut line: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        while let Some(event) = self.sse.next(&mut line) {
            match event {
                Ok(SseEvent::Message(event)) if event.event == "error" => {
                    take(Piece::Error(event.data.as_bytes()))
                }
                Ok(SseEvent::Message(event)) => take(Piece::Data(event.data.as_bytes())),
                Ok(SseEvent::Retry(_)) => {}
                Err(_) => take(Piece::TooLong),
            }
        }
    }

    fn read_bare(&mut self, line: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        if self.bare.is_empty() {
            // It comes after the event before it, even if no blank line has ended that.
            self.read_standard(b"\r\r", take);
        }
        self.bare.extend_from_slice(line);
        if self.lexer.run_through(&self.bare) != Step::More {
            take(Piece::Data(&self.bare));
            self.bare.clear();
            self.lexer.reset();
        }
    }
}
