//! Cuts a response into events.
//!
//! A response is server-sent events, or JSON that stands bare: a whole reply, an event on each line, or one list of
//! events. Servers mix the two when they fail: Gemini writes bare JSON, and llama.cpp a field called `error`. A conforming
//! decoder skips both, so each line is sorted here, and only the standard ones go to it.
//!
//! A bare event is given as soon as it closes, whether or not its line or its list has ended.

use std::num::NonZeroUsize;

use sse_core::{SseDecoder, SseEvent};

use super::{MAX_NESTING, Node};
use crate::json::{Lexer, Step};

/// The most bytes in one event. The last one of a stream may repeat the whole answer.
pub const MAX_EVENT_BYTES: usize = 64 << 20;

pub enum Piece<'a> {
    /// An event that stands bare.
    Event(Node<'a>),
    /// An event's data, or text that stands where a bare event should.
    Data(&'a [u8]),
    /// The same, marked as an error.
    Error(&'a [u8]),
    /// A line of any other kind.
    Other(&'a [u8]),
    TooLong,
}

/// What the next byte belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Nothing yet: the line is blank so far, or a bare event has just closed.
    Start,
    /// A line that starts with no JSON.
    Line,
    /// What follows a `[`, which may open a list of events.
    Bracket,
    /// The gap between two events of a list.
    Gap,
    Event {
        is_in_list: bool,
    },
    /// The rest of a line that should have been JSON.
    Broken,
}

#[derive(Debug)]
pub struct Wire {
    /// Whether all is meant to be bare JSON, as Ollama has it.
    is_jsonl: bool,
    sse: SseDecoder,
    /// Whether `sse` has been given a field since the last bare event.
    is_in_event: bool,
    place: Place,
    /// The start of the unfinished line or bare event.
    held: Vec<u8>,
    lexer: Lexer,
}

impl Wire {
    pub fn new(is_jsonl: bool) -> Self {
        let sse = SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(MAX_EVENT_BYTES));
        Self {
            is_jsonl,
            sse,
            is_in_event: false,
            place: Place::Start,
            held: Vec::new(),
            lexer: Lexer::new(MAX_NESTING),
        }
    }

    pub fn push(&mut self, bytes: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            self.read(&bytes[start..=end], take);
            start = end + 1;
        }
        self.read(&bytes[start..], take);
    }

    pub fn end(mut self, take: &mut impl FnMut(Piece<'_>)) {
        self.push(b"\n\n", take);
        if !self.held.is_empty() {
            take(Piece::Data(&self.held));
        }
    }

    /// Reads bytes in which only the last may be a line break.
    fn read(&mut self, mut bytes: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        while !bytes.is_empty() {
            if self.held.len() > MAX_EVENT_BYTES {
                return take(Piece::TooLong);
            }
            bytes = match self.place {
                Place::Start => self.read_start(bytes, take),
                Place::Line | Place::Broken => return self.read_line(bytes, take),
                Place::Bracket | Place::Gap => self.read_gap(bytes),
                Place::Event { is_in_list } => self.read_event(bytes, is_in_list, take),
            };
        }
    }

    /// Tells from a line's first sign what it is. This and the other steps give the bytes that they leave.
    fn read_start<'a>(&mut self, bytes: &'a [u8], take: &mut impl FnMut(Piece<'_>)) -> &'a [u8] {
        match bytes[0] {
            b' ' | b'\t' => {
                self.held.push(bytes[0]);
                &bytes[1..]
            }
            byte if "\u{feff}".as_bytes().contains(&byte) => &bytes[1..],
            b'{' => {
                self.start_bare(Place::Event { is_in_list: false }, take);
                bytes
            }
            b'[' => {
                self.start_bare(Place::Bracket, take);
                &bytes[1..]
            }
            _ => {
                self.place = Place::Line;
                bytes
            }
        }
    }

    fn start_bare(&mut self, place: Place, take: &mut impl FnMut(Piece<'_>)) {
        if self.is_in_event {
            // It comes after the event before it, even if no blank line has ended that.
            self.read_standard(b"\r\r", take);
            self.is_in_event = false;
        }
        self.held.clear();
        self.place = place;
    }

    fn read_gap<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let bytes = bytes.trim_ascii_start();
        match bytes {
            [] => bytes,
            [b',', rest @ ..] => rest,
            [b']', rest @ ..] => {
                self.place = Place::Start;
                rest
            }
            [b'{', ..] => {
                self.place = Place::Event { is_in_list: true };
                bytes
            }
            _ => {
                if self.place == Place::Bracket {
                    self.held.push(b'[');
                }
                self.place = Place::Broken;
                bytes
            }
        }
    }

    fn read_event<'a>(
        &mut self,
        bytes: &'a [u8],
        is_in_list: bool,
        take: &mut impl FnMut(Piece<'_>),
    ) -> &'a [u8] {
        let before = self.held.len();
        let text = if before == 0 {
            bytes
        } else {
            self.held.extend_from_slice(bytes);
            &self.held
        };
        match self.lexer.run_through(text) {
            Step::Done => {
                let length = self.lexer.pos();
                take(match length > MAX_EVENT_BYTES {
                    true => Piece::TooLong,
                    false => Piece::Event(Node::lexed(&self.lexer, text)),
                });
                self.held.clear();
                self.lexer.reset();
                self.place = if is_in_list { Place::Gap } else { Place::Start };
                &bytes[length - before..]
            }
            Step::More => {
                if before == 0 {
                    self.held.extend_from_slice(bytes);
                }
                &[]
            }
            _ => {
                self.held.truncate(before);
                self.lexer.reset();
                self.place = Place::Broken;
                bytes
            }
        }
    }

    fn read_line(&mut self, bytes: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        if !matches!(bytes, [.., b'\n' | b'\r']) {
            return self.held.extend_from_slice(bytes);
        }
        if self.held.is_empty() {
            self.sort_line(bytes, take);
        } else {
            let mut line = std::mem::take(&mut self.held);
            line.extend_from_slice(bytes);
            self.sort_line(&line, take);
            line.clear();
            self.held = line;
        }
        self.place = Place::Start;
    }

    fn sort_line(&mut self, line: &[u8], take: &mut impl FnMut(Piece<'_>)) {
        if line.len() > MAX_EVENT_BYTES {
            return take(Piece::TooLong);
        }
        if self.is_jsonl || self.place == Place::Broken {
            return take(Piece::Data(line));
        }
        let field = line.split(|&byte| byte == b':').next().unwrap_or_default();
        match field.trim_ascii_end() {
            b"" | b"data" | b"event" | b"id" | b"retry" => {
                self.is_in_event |= !field.trim_ascii_end().is_empty();
                self.read_standard(line, take);
            }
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
}
