//! Prose: handing it on whole characters at a time, and noticing where it ends.

use super::{
    Closers, Frame, Framer, List, Region, Subject,
    opening::{Ahead, Miss, or},
};

const THOUGHT_END: &[u8] = b"</think>";

/// What ends a stretch of prose. Markers carry their length.
#[derive(Debug, Clone, Copy)]
enum Turn {
    Message,
    List,
    Thought,
    /// Text that only speaks of a marker.
    Quoted(usize),
    Marker(usize),
    Fence(usize),
}

impl Framer {
    pub(super) fn prose(&mut self, mut line_start: bool) -> Option<Frame> {
        let rest = self.window.rest();
        let mut stop = None;
        for (at, &byte) in rest.iter().enumerate() {
            if matches!(byte, b'{' | b'[' | b'<' | b'`' | b'-') {
                match self.turn(Ahead::new(&rest[at..], self.ended), byte, line_start) {
                    Err(Miss::No) => {}
                    found => {
                        stop = Some((at, found));
                        break;
                    }
                }
            }
            line_start = byte == b'\n' || (line_start && matches!(byte, b' ' | b'\t' | b'\r'));
        }
        self.region = Region::Prose { line_start };
        match stop {
            None => Some(self.text(self.whole_characters())),
            Some((0, Ok(turn))) => self.take(turn, line_start),
            Some((length, _)) => Some(self.text(length)),
        }
    }

    fn turn(&self, ahead: Ahead<'_>, byte: u8, line_start: bool) -> Result<Turn, Miss> {
        match byte {
            b'{' if line_start => Ok(Turn::Message),
            b'{' => or(ahead.message(self.subject), || ahead.wrapper()).map(|_| Turn::Message),
            b'[' if self.subject == Subject::Json => ahead.array(self.subject, line_start).map(|_| Turn::Message),
            b'[' => ahead.array(self.subject, line_start).map(|_| Turn::List),
            b'<' => match ahead.literal(b"<think>") {
                Err(Miss::No) => ahead.tag().map(|end| Turn::Marker(end.at)),
                found => found.map(|_| Turn::Thought),
            },
            b'`' => match ahead.literal(b"`<think>") {
                Err(Miss::No) if self.seen.fence => ahead.fence().map(|end| Turn::Fence(end.at)),
                Err(Miss::No) => ahead.json_fence(self.subject).map(|end| Turn::Fence(end.at)),
                found => found.map(|end| Turn::Quoted(end.at)),
            },
            _ => ahead.literal(b"---a2ui_JSON---").map(|end| Turn::Marker(end.at)),
        }
    }

    fn take(&mut self, turn: Turn, line_start: bool) -> Option<Frame> {
        match turn {
            Turn::Message => return self.open(),
            Turn::List => {
                self.window.advance(1);
                // In mid-line the array may be a member of a wrapper whose start passed for prose.
                self.begin_list(List { in_wrapper: !line_start, forgiving: !line_start });
            }
            Turn::Thought => self.region = Region::Thought { has_json: false },
            Turn::Quoted(length) => {
                self.region = Region::Prose { line_start: false };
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

    /// A model's thinking is text to its end, whatever it holds.
    pub(super) fn thought(&mut self, has_json: bool) -> Option<Frame> {
        let rest = self.window.rest();
        if let Some(at) = memchr::memmem::find(rest, THOUGHT_END) {
            self.region = Region::Prose { line_start: true };
            return Some(self.text(at + THOUGHT_END.len()));
        }
        self.region = Region::Thought { has_json: has_json || rest.contains(&b'{') };
        let tail = rest.len().saturating_sub(THOUGHT_END.len());
        let partial_tag = (tail..rest.len()).find(|&at| !self.ended && THOUGHT_END.starts_with(&rest[at..]));
        Some(self.text(partial_tag.unwrap_or_else(|| self.whole_characters())))
    }

    /// The length of the unread text, less a last character that is still arriving.
    fn whole_characters(&self) -> usize {
        let rest = self.window.rest();
        let unfinished = |&at: &usize| {
            str::from_utf8(&rest[at..]).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
        };
        let mut tail = rest.len().saturating_sub(3)..rest.len();
        tail.find(|at| !self.ended && rest[*at] >= 0xC0 && unfinished(at)).unwrap_or(rest.len())
    }

    /// Hands on the next `length` bytes.
    fn text(&mut self, length: usize) -> Frame {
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
