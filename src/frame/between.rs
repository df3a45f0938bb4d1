//! What lies between messages and is not prose: white space, and broken text to skip.

use super::{
    Closers, Flaw, Found, Framer, Framing, List, Region, Subject, SyntaxFault,
    ahead::{Ahead, Miss, or},
    block::Block,
    prose::Place,
    thought::Thought,
};
use crate::json::is_space;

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

/// What ends the skipping after a syntax fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Resume {
    Message,
    /// A thought, or a block's closing tag.
    Prose,
}

impl Framer {
    /// The first bytes may be a byte order mark, and may show that this is not model text at all.
    pub(super) fn start(&mut self) -> Option<Found> {
        let ahead = Ahead::new(self.window.rest(), self.ended);
        let text = or(ahead.literal(BYTE_ORDER_MARK), || Ok(ahead));
        let mark = text.map_or(0, |text| text.at);
        let events = text.and_then(Ahead::event_stream).map(|end| end.at);
        if events == Err(Miss::NotYet) {
            return Some(Found::Wait);
        }
        self.window.skip_invisible(mark);
        if let Ok(end) = events {
            self.region = Region::Ignored;
            return Some(Found::Stray(SyntaxFault {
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

    #[cold]
    pub(super) fn out_of_text(&mut self) -> Found {
        // A thought that never ends may have swallowed the messages.
        let is_open = matches!(
            self.region,
            Region::List(_) | Region::Thought(Thought { has_json: true, .. })
        ) || matches!(self.block, Block::Empty(_));
        if !self.ended || !is_open || self.forgiving() {
            return Found::Wait;
        }
        self.begin_skipping();
        Found::Stray(SyntaxFault {
            flaw: Flaw::Truncated,
            start: 0,
            end: 0,
            known_at: 0,
        })
    }

    /// Passes over white space, and gives the byte that follows it if there is one yet.
    pub(super) fn next_mark(&mut self) -> Option<u8> {
        self.window.advance(
            self.window
                .rest()
                .iter()
                .take_while(|&&byte| is_space(byte))
                .count(),
        );
        self.window.release();
        self.window.rest().first().copied()
    }

    pub(super) fn gap(&mut self, closers: Closers) -> Option<Found> {
        let mark = self.next_mark()?;
        // Any other brace may start a placeholder, which is for the prose to tell.
        if matches!(self.window.rest(), [b'{', b'"' | b'\n', ..]) && self.code_fence.is_none() {
            return self.open();
        }
        self.mark_in_gap(mark, closers)
    }

    /// A gap has ended in something other than a message.
    #[inline(never)]
    fn mark_in_gap(&mut self, mark: u8, closers: Closers) -> Option<Found> {
        match mark {
            closer @ (b'}' | b']') if closers == Closers::Extra => {
                self.region = Region::Gap(Closers::Forgiven);
                return Some(Found::Stray(SyntaxFault::at(0, Flaw::ExtraCloser(closer))));
            }
            b',' if closers == Closers::Extra => {
                match Ahead::new(self.window.rest(), self.ended)
                    .member()
                    .map(|end| end.at)
                {
                    Ok(end) => {
                        self.begin_skipping();
                        return Some(Found::Stray(SyntaxFault {
                            known_at: end,
                            ..SyntaxFault::at(0, Flaw::EndedEarly)
                        }));
                    }
                    Err(Miss::NotYet) => return Some(Found::Wait),
                    Err(Miss::No) => self.window.advance(1),
                }
            }
            b',' | b'}' | b']' if closers != Closers::Prose => self.window.advance(1),
            // Anywhere else, a comment outside the JSON is prose and no fault.
            b'/' | b'#' if matches!(self.block, Block::Empty(_) | Block::Filled) => {
                match self.mend_comment() {
                    Ok(found) => return found,
                    Err(Miss::NotYet) => return Some(Found::Wait),
                    Err(Miss::No) => self.region = Region::Prose(Place::LineStart),
                }
            }
            _ => self.region = Region::Prose(Place::LineStart),
        }
        None
    }

    pub(super) fn begin_skipping(&mut self) {
        if self.block != Block::Outside {
            self.block = Block::Spoilt;
        }
        self.region = match self.framing {
            Framing::Auto => Region::Skipping {
                last: 0,
                margin: self.window.starts_line(),
            },
            Framing::Jsonl => Region::Line(Line::Spoilt),
        };
    }

    /// How many bytes show that a bracket in broken text starts the next message.
    pub(super) fn restart(&self, ahead: Ahead<'_>, in_margin: bool) -> Result<usize, Miss> {
        match (self.subject, in_margin) {
            // With no key to know a message by, the next one is a bracket in the first column.
            (Subject::Json, true) => Ok(1),
            (Subject::Json, false) => Err(Miss::No),
            (Subject::A2ui, true) => ahead.message(self.subject).map(|end| end.at),
            // Further in, a `version` alone is more likely the broken message's data.
            (Subject::A2ui, false) => ahead.envelope().map(|end| end.at),
        }
    }

    /// The same under repair, for a message with comments or other quotes. One in a string of JSON does not count.
    pub(super) fn loose_restart(&self, ahead: Ahead<'_>) -> Result<usize, Miss> {
        if !self.repair || self.subject == Subject::Json {
            return Err(Miss::No);
        }
        let end = ahead.past_comments().lookalike()?;
        if end.since(ahead).contains(&b'\\') {
            return Err(Miss::No);
        }
        Ok(end.at)
    }

    /// Scans for the next message or thought, or the end of the block, with no regard for strings.
    pub(super) fn skip(&mut self, last: u8, margin: bool) -> Option<Found> {
        let rest = self.window.rest();
        let in_margin = |at: usize| {
            at.checked_sub(1)
                .map_or(margin, |before| rest[before] == b'\n')
        };
        // Further in, the tag is more likely in one of the broken message's strings.
        let thought = |at: usize| match in_margin(at) {
            true => Thought::opening(Ahead::new(&rest[at..], self.ended), Place::LineStart)
                .map(|_| Resume::Prose),
            false => Err(Miss::No),
        };
        let last_before = |at: usize| rest[..at].trim_ascii_end().last().copied().unwrap_or(last);
        // Other quotes need no escapes in a string, so they count only where a message is due.
        let loose = |at: usize, ahead| {
            if in_margin(at) || (self.list.is_some() && last_before(at) == b',') {
                self.loose_restart(ahead)
            } else {
                Err(Miss::No)
            }
        };
        let start = |at: usize| match (rest[at], Ahead::new(&rest[at..], self.ended)) {
            (b'<', ahead) if self.block == Block::Spoilt => {
                or(ahead.closing_tag().map(|_| Resume::Prose), || thought(at))
            }
            (b'<', _) => thought(at),
            (_, ahead) => or(thought(at), || {
                or(self.restart(ahead, in_margin(at)), || loose(at, ahead)).map(|_| Resume::Message)
            }),
        };
        let mut starts = memchr::memchr3_iter(b'{', b'[', b'<', rest).map(|at| (at, start(at)));
        let (at, found) = starts
            .find(|(_, found)| *found != Err(Miss::No))
            .unwrap_or((rest.len(), Err(Miss::NotYet)));
        let last = last_before(at);
        let margin = in_margin(at);
        self.window.advance(at);
        if found.is_err() {
            self.region = Region::Skipping { last, margin };
            self.window.release();
            return Some(Found::Wait);
        }
        if found == Ok(Resume::Prose) {
            self.list = None;
            self.region = Region::Prose(Place::LineStart);
            return None;
        }
        if self.subject == Subject::A2ui && (self.list.is_some() || matches!(last, b'[' | b',')) {
            self.list = Some(List::new(true, true));
        }
        self.open()
    }

    pub(super) fn line(&mut self, line: Line) -> Option<Found> {
        if matches!(line, Line::Fresh | Line::Used) {
            match self.mend_comment() {
                Ok(found) => return found,
                Err(Miss::NotYet) => return Some(Found::Wait),
                Err(Miss::No) => {}
            }
        }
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
            (Line::Fresh, b'[' | b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n')
                if self.subject == Subject::Json =>
            {
                return self.open();
            }
            (Line::Used, closer @ (b'}' | b']')) => Flaw::ExtraCloser(closer),
            (_, byte) => Flaw::StrayText(byte),
        };
        self.region = Region::Line(Line::Stray);
        Some(Found::Stray(SyntaxFault::at(0, flaw)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::testing::{read, read_as};

    #[test]
    fn extra_closers_in_a_row_are_one_flaw() {
        let framed = read("@}}]\n@");
        assert_eq!(framed.flaws, [Flaw::ExtraCloser(b'}')]);
        assert_eq!(framed.messages, 2);
    }

    #[test]
    fn what_is_skipped_after_a_fault_is_not_text() {
        let framed = read("{\"a\":? lost\n@ kept");
        assert_eq!((framed.messages, &*framed.text), (1, "kept"));
    }

    #[test]
    fn a_line_of_jsonl_has_room_for_one_message() {
        let framed = read_as(Framing::Jsonl, "@ @\n\n@");
        assert_eq!(framed.flaws, [Flaw::StrayText(b'{')]);
        assert_eq!(framed.messages, 2);
    }
}
