//! What lies between messages and is not prose: white space, the punctuation of a list, and wreckage to skip.

use super::{
    Break, Closers, Flaw, Frame, Framer, Framing, List, Region, Subject,
    opening::{Ahead, Miss, or},
};
use crate::json::{Expect, is_space};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How much of a JSONL line has been read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line {
    Fresh,
    /// It has had its message.
    Used,
    /// It has had its fault.
    Spoilt,
    /// It is stray text.
    Stray,
}

impl Framer {
    /// The first bytes may be a byte order mark, and may show that this is not model text at all.
    pub(super) fn start(&mut self) -> Option<Frame> {
        let ahead = Ahead::new(self.window.rest(), self.ended);
        let text = or(ahead.literal(BYTE_ORDER_MARK), || Ok(ahead));
        let (mark, events) = (text.map_or(0, |text| text.at), text.and_then(Ahead::event_stream).map(|end| end.at));
        if events == Err(Miss::NotYet) {
            return Some(Frame::Wait);
        }
        self.window.skip_invisible(mark);
        if let Ok(end) = events {
            self.region = Region::Ignored;
            return Some(Frame::Stray(Break {
                flaw: Flaw::EventStream,
                start: 0,
                end: end - mark,
                known_at: end - mark,
            }));
        }
        self.region = match self.framing {
            Framing::Auto => Region::Gap(Closers::Prose),
            Framing::Jsonl => Region::Line(Line::Fresh),
        };
        None
    }

    pub(super) fn out_of_text(&mut self) -> Frame {
        // A thought that never ends may have swallowed the messages.
        let is_open = matches!(self.region, Region::List(_) | Region::Thought { has_json: true });
        if !self.ended || !is_open || self.forgiving() {
            return Frame::Wait;
        }
        self.begin_skipping();
        Frame::Stray(Break { flaw: Flaw::Truncated, start: 0, end: 0, known_at: 0 })
    }

    /// Passes over white space, and gives the byte that follows it if there is one yet.
    fn next_mark(&mut self) -> Option<u8> {
        self.window.advance(self.window.rest().iter().take_while(|&&byte| is_space(byte)).count());
        self.window.release();
        self.window.rest().first().copied()
    }

    pub(super) fn gap(&mut self, closers: Closers) -> Option<Frame> {
        match self.next_mark()? {
            b'{' => return self.open(),
            closer @ (b'}' | b']') if closers == Closers::Extra => {
                self.region = Region::Gap(Closers::Forgiven);
                return Some(Frame::Stray(Break::at(0, Flaw::ExtraCloser(closer))));
            }
            b',' if closers == Closers::Extra => {
                match Ahead::new(self.window.rest(), self.ended).member().map(|end| end.at) {
                    Ok(end) => {
                        self.begin_skipping();
                        return Some(Frame::Stray(Break { known_at: end, ..Break::at(0, Flaw::EndedEarly) }));
                    }
                    Err(Miss::NotYet) => return Some(Frame::Wait),
                    Err(Miss::No) => self.window.advance(1),
                }
            }
            b',' | b'}' | b']' if closers != Closers::Prose => self.window.advance(1),
            _ => self.region = Region::Prose { line_start: true },
        }
        None
    }

    pub(super) fn begin_list(&mut self, list: List) {
        self.seen.list = true;
        (self.region, self.list) = (Region::List(Expect::FirstItem), Some(list));
    }

    pub(super) fn between_items(&mut self, expect: Expect) -> Option<Frame> {
        let byte = self.next_mark()?;
        if self.forgiving() {
            return self.forgive(byte);
        }
        let flaw = match (byte, expect) {
            (b'{', Expect::FirstItem | Expect::Item) => return self.open(),
            (b',', Expect::Separator) => {
                self.window.advance(1);
                self.region = Region::List(Expect::Item);
                return None;
            }
            (b']', Expect::FirstItem | Expect::Separator) => return self.end_list(),
            (b'{', _) => Flaw::MissingComma,
            (b']', _) => Flaw::TrailingComma,
            (b'}', _) => Flaw::Mismatched { found: byte, wanted: b']' },
            (b'"' | b'[' | b'-' | b'0'..=b'9', Expect::FirstItem | Expect::Item) => Flaw::NotAMessage,
            (b',' | b'/' | b'#' | b'.', _) => Flaw::Unexpected(byte, expect),
            _ => Flaw::Unclosed(b']'),
        };
        match flaw {
            Flaw::NotAMessage | Flaw::Unexpected(..) => self.begin_skipping(),
            // The messages are intact, and so is any prose that follows them.
            _ => self.list = self.list.map(|list| List { forgiving: true, ..list }),
        }
        Some(Frame::Stray(Break::at(0, flaw)))
    }

    fn forgive(&mut self, byte: u8) -> Option<Frame> {
        match byte {
            b'{' => return self.open(),
            b']' => return self.end_list(),
            b',' | b'}' => self.window.advance(1),
            _ => (self.region, self.list) = (Region::Prose { line_start: true }, None),
        }
        None
    }

    fn end_list(&mut self) -> Option<Frame> {
        self.window.advance(1);
        self.window.release();
        if self.list.is_some_and(|list| list.in_wrapper) {
            self.lexer.reset_inside_object();
            self.region = Region::WrapperTail;
        } else {
            self.leave_list();
        }
        None
    }

    pub(super) fn leave_list(&mut self) {
        self.region = Region::Gap(if self.forgiving() { Closers::Forgiven } else { Closers::Extra });
        self.list = None;
    }

    pub(super) fn begin_skipping(&mut self) {
        self.region = match self.framing {
            Framing::Auto => Region::Skipping { last: 0, margin: self.window.starts_line() },
            Framing::Jsonl => Region::Line(Line::Spoilt),
        };
    }

    /// How many bytes show that a bracket in broken text starts the next message.
    pub(super) fn restart(&self, ahead: Ahead<'_>, in_margin: bool) -> Result<usize, Miss> {
        match (self.subject, in_margin) {
            // With no key to know a message by, the next one is a bracket in the first column.
            (Subject::Json, _) => in_margin.then_some(1).ok_or(Miss::No),
            (Subject::A2ui, true) => ahead.message(self.subject).map(|end| end.at),
            // Further in, a `version` alone is more likely the broken message's data.
            (Subject::A2ui, false) => ahead.envelope().map(|end| end.at),
        }
    }

    /// Scans for the next message or thought, with no regard for strings.
    pub(super) fn skip(&mut self, last: u8, margin: bool) -> Option<Frame> {
        let rest = self.window.rest();
        let in_margin = |at: usize| at.checked_sub(1).map_or(margin, |before| rest[before] == b'\n');
        let start = |at: usize| match (rest[at], Ahead::new(&rest[at..], self.ended)) {
            // Further in, the tag is more likely in one of the broken message's strings.
            (b'<', ahead) if in_margin(at) => ahead.literal(b"<think>").err(),
            (b'<', _) => Some(Miss::No),
            (_, ahead) => self.restart(ahead, in_margin(at)).err(),
        };
        let mut starts = memchr::memchr3_iter(b'{', b'[', b'<', rest).map(|at| (at, start(at)));
        let (at, miss) = starts.find(|(_, miss)| *miss != Some(Miss::No)).unwrap_or((rest.len(), Some(Miss::NotYet)));
        let last = rest[..at].trim_ascii_end().last().copied().unwrap_or(last);
        let is_thought = rest.get(at) == Some(&b'<');
        let margin = in_margin(at);
        self.window.advance(at);
        if miss.is_some() {
            self.region = Region::Skipping { last, margin };
            self.window.release();
            return Some(Frame::Wait);
        }
        if is_thought {
            (self.region, self.list) = (Region::Thought { has_json: false }, None);
            return None;
        }
        if self.subject == Subject::A2ui && (self.list.is_some() || matches!(last, b'[' | b',')) {
            self.list = Some(List { in_wrapper: true, forgiving: true });
        }
        self.open()
    }

    pub(super) fn line(&mut self, line: Line) -> Option<Frame> {
        let rest = self.window.rest();
        let flaw = match (line, rest[0]) {
            (_, b'\n') => {
                self.window.advance(1);
                self.region = Region::Line(Line::Fresh);
                return None;
            }
            (Line::Spoilt | Line::Stray, _) => {
                let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                self.seen.stray_json |= line == Line::Stray && rest[..length].contains(&b'{');
                self.window.advance(length);
                return None;
            }
            (_, b' ' | b'\t' | b'\r') => {
                self.window.advance(1);
                return None;
            }
            (Line::Fresh, b'{') => return self.open(),
            (Line::Fresh, b'[' | b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n') if self.subject == Subject::Json => {
                return self.open();
            }
            (Line::Used, closer @ (b'}' | b']')) => Flaw::ExtraCloser(closer),
            (_, byte) => Flaw::StrayText(byte),
        };
        self.region = Region::Line(Line::Stray);
        Some(Frame::Stray(Break::at(0, flaw)))
    }
}
