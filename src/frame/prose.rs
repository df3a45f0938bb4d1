//! Prose: handing it on whole characters at a time, and noticing where it ends.

use super::{
    Break, Closers, Flaw, Frame, Framer, List, Region, Subject,
    block::{Block, Tag},
    opening::{Ahead, Miss, or},
    thought::Thought,
};
use crate::json::is_space;

/// What comes before a byte on its line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Only white space, since the start of the line or the last JSON or marker.
    LineStart,
    AfterSentence,
    InSentence,
}

impl Place {
    fn after(self, byte: u8) -> Self {
        match byte {
            b'\n' => Self::LineStart,
            b' ' | b'\t' | b'\r' => self,
            b'.' | b':' | b'!' | b'?' | b'>' => Self::AfterSentence,
            _ => Self::InSentence,
        }
    }
}

/// What ends a stretch of prose. Markers carry their length.
#[derive(Debug, Clone, Copy)]
enum Turn {
    Message,
    /// A message that is not JSON: where its brace is, and how many bytes show what it is.
    Misquoted {
        brace: usize,
        known_at: usize,
    },
    /// The kind and body of a message, without its start.
    Headless(usize),
    List,
    Thought(Thought),
    Tag(Tag),
    /// Inline code that only speaks of a tag or a key.
    Quoted(usize),
    Marker(usize),
    Fence(usize),
}

impl Framer {
    pub(super) fn prose(&mut self, mut place: Place) -> Option<Frame> {
        let rest = self.window.rest();
        let mut stop = None;
        for (at, &byte) in rest.iter().enumerate() {
            if matches!(byte, b'{' | b'[' | b'<' | b'`' | b'-' | b'"' | b'\'') {
                match self.turn(Ahead::new(&rest[at..], self.ended), byte, place) {
                    Err(Miss::No) => {}
                    found => {
                        stop = Some((at, found));
                        break;
                    }
                }
            }
            if let Block::Empty(flaw) = self.block {
                return self.prose_in_empty_block(byte, flaw);
            }
            if self.block == Block::Filled && !is_space(byte) {
                self.block = Block::Doubtful;
            }
            place = place.after(byte);
        }
        self.region = Region::Prose(place);
        match stop {
            None => Some(self.text(self.whole_characters())),
            Some((0, Ok(turn))) => self.take(turn, place),
            Some((length, _)) => Some(self.text(length)),
        }
    }

    fn prose_in_empty_block(&mut self, byte: u8, flaw: Flaw) -> Option<Frame> {
        if is_space(byte) {
            self.region = Region::Gap(Closers::Prose);
            return None;
        }
        self.begin_skipping();
        Some(Frame::Stray(Break::at(0, flaw)))
    }

    fn turn(&self, ahead: Ahead<'_>, byte: u8, place: Place) -> Result<Turn, Miss> {
        let line_start = place == Place::LineStart;
        let turn = match byte {
            b'{' if line_start => Ok(Turn::Message),
            b'{' => or(ahead.message(self.subject), || ahead.wrapper()).map(|_| Turn::Message),
            b'[' if self.subject == Subject::Json => {
                ahead.array(self.subject, line_start).map(|_| Turn::Message)
            }
            b'[' => ahead.array(self.subject, line_start).map(|_| Turn::List),
            b'<' => self.block.tag(ahead, place, self.subject).map(Turn::Tag),
            b'`' if self.seen.fence => ahead.fence().map(|end| Turn::Fence(end.at)),
            b'`' => ahead
                .json_fence(self.subject)
                .map(|end| Turn::Fence(end.at)),
            _ => ahead
                .literal(b"---a2ui_JSON---")
                .map(|end| Turn::Marker(end.at)),
        };
        let turn = or(turn, || match byte {
            b'[' | b'<' => Thought::opening(ahead, place).map(Turn::Thought),
            b'`' => ahead
                .one_of(["`<think", "`[THINK", "`\""])
                .map(|end| Turn::Quoted(end.at)),
            _ => Err(Miss::No),
        });
        if self.subject == Subject::Json {
            return turn;
        }
        let misquoted = || {
            ahead.misquoted().map(|(brace, end)| Turn::Misquoted {
                brace,
                known_at: end.at,
            })
        };
        or(turn, || {
            or(misquoted(), || {
                ahead.headless().map(|end| Turn::Headless(end.at))
            })
        })
    }

    fn take(&mut self, turn: Turn, place: Place) -> Option<Frame> {
        match turn {
            Turn::Message => return self.open(),
            // The lexer will say what is wrong with it.
            Turn::Misquoted { brace, known_at } => {
                self.window.advance(brace);
                let frame = self.open();
                self.recognised_at = known_at - brace;
                return frame;
            }
            Turn::Headless(known_at) => {
                self.begin_skipping();
                return Some(Frame::Stray(Break {
                    known_at,
                    ..Break::at(0, Flaw::Headless)
                }));
            }
            Turn::List => {
                self.window.advance(1);
                // In mid-line the array may be a member of a wrapper whose start passed for prose.
                let in_mid_line = place != Place::LineStart;
                self.begin_list(List::new(in_mid_line, in_mid_line));
            }
            Turn::Thought(thought) => self.region = Region::Thought(thought),
            Turn::Tag(tag) => return self.take_tag(tag),
            Turn::Quoted(length) => {
                self.region = Region::Prose(Place::InSentence);
                return Some(self.text(length));
            }
            Turn::Marker(length) | Turn::Fence(length) => {
                self.seen.fence ^= matches!(turn, Turn::Fence(_));
                self.window.advance(length);
                self.region = Region::Gap(Closers::Prose);
            }
        }
        None
    }

    /// The length of the unread text, less a last character that is still arriving.
    pub(super) fn whole_characters(&self) -> usize {
        let rest = self.window.rest();
        let unfinished = |&at: &usize| {
            str::from_utf8(&rest[at..])
                .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
        };
        let mut tail = rest.len().saturating_sub(3)..rest.len();
        tail.find(|at| !self.ended && rest[*at] >= 0xC0 && unfinished(at))
            .unwrap_or(rest.len())
    }

    /// Hands on the next `length` bytes.
    pub(super) fn text(&mut self, length: usize) -> Frame {
        if length == 0 {
            return Frame::Wait;
        }
        let text = String::from_utf8_lossy(&self.window.rest()[..length]);
        self.seen.bad_utf8 |= matches!(text, std::borrow::Cow::Owned(_)) || text.contains('\0');
        let text = text.into_owned();
        self.window.advance(length);
        Frame::Text(text)
    }
}
