//! Prose: handing it on whole characters at a time, and noticing where it ends.

use std::cell::Cell;

use super::{
    Closers, Flaw, Found, Framer, List, Region, Subject, SyntaxFault,
    ahead::{Ahead, Miss, or},
    block::{Block, Tag},
    fence::Backticks,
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

/// What ends a stretch of prose.
#[derive(Debug, Clone, Copy)]
enum Boundary {
    /// A message, whose brace is this many bytes on. It need not be JSON: the lexer will say what is wrong with it.
    Message(usize),
    /// The kind and body of a message, without its start.
    Headless,
    List,
    /// Under repair, a string that holds messages.
    Quoted,
    Thought(Thought),
    Tag(Tag),
    Backticks(Backticks),
    Delimiter,
}

/// What older prompts have the model write between its prose and its messages.
const DELIMITER: &[u8] = b"---a2ui_JSON---";

fn may_start_boundary(byte: u8) -> bool {
    matches!(byte, b'{' | b'[' | b'<' | b'`' | b'-' | b'"' | b'\'')
}

impl Framer {
    pub(super) fn prose(&mut self, mut place: Place) -> Option<Found> {
        let rest = self.window.rest();
        let mut stop = None;
        let mut furthest = 0;
        let mut at = 0;
        while let Some(&byte) = rest.get(at) {
            if may_start_boundary(byte) {
                let needed = Cell::new(0);
                let ahead = Ahead::new(&rest[at..], self.ended).noting(&needed);
                let found = self.boundary(ahead, byte, place);
                furthest = furthest.max(at + needed.get());
                if !matches!(found, Err(Miss::No)) {
                    stop = Some((at, found));
                    break;
                }
            }
            if let Block::Empty(flaw) = self.block {
                self.note_needed(furthest);
                return self.prose_in_empty_block(byte, flaw);
            }
            place = place.after(byte);
            at += 1;
            if !is_space(byte) {
                self.seen.prose = true;
                self.block.add_prose();
                // The words that follow change nothing.
                let is_idle =
                    |&&next: &&u8| !may_start_boundary(next) && place.after(next) == place;
                at += rest[at..].iter().take_while(is_idle).count();
            }
        }
        self.note_needed(furthest);
        self.region = Region::Prose(place);
        match stop {
            None => Some(self.text(self.whole_characters())),
            Some((0, Ok(boundary))) => self.cross(boundary, place),
            Some((length, _)) => Some(self.text(length)),
        }
    }

    fn prose_in_empty_block(&mut self, byte: u8, flaw: Flaw) -> Option<Found> {
        if is_space(byte) {
            self.region = Region::Gap(Closers::Prose);
            return None;
        }
        self.begin_skipping();
        Some(Found::Stray(SyntaxFault::at(0, flaw)))
    }

    fn boundary(&self, ahead: Ahead<'_>, byte: u8, place: Place) -> Result<Boundary, Miss> {
        let thought = || Thought::opening(ahead, place).map(Boundary::Thought);
        let found = match byte {
            b'{' => self.brace(ahead, place),
            b'[' => or(self.bracket(ahead, place), thought),
            b'<' => or(self.block_tag(ahead, place), thought),
            b'`' => self.backticks(ahead, place).map(Boundary::Backticks),
            _ => ahead.literal(DELIMITER).map(|_| Boundary::Delimiter),
        };
        // The other forms of a message all start with a bracket or a quote.
        if self.subject == Subject::Json || matches!(byte, b'<' | b'`' | b'-') {
            return found;
        }
        let misquoted = || ahead.misquoted().map(Boundary::Message);
        let headless = || ahead.headless().map(|_| Boundary::Headless);
        let mendable = || self.mendable(ahead, byte, place);
        or(or(found, mendable), || or(misquoted(), headless))
    }

    /// Under repair, a list of messages that are not JSON, or a string of messages.
    fn mendable(&self, ahead: Ahead<'_>, byte: u8, place: Place) -> Result<Boundary, Miss> {
        match byte {
            b'[' if self.repair => ahead
                .past_comments()
                .list_of_messages()
                .map(|_| Boundary::List),
            b'"' if self.repair && self.quoted.is_none() => ahead
                .messages_as_string(self.expects_json(place))
                .map(|_| Boundary::Quoted),
            _ => Err(Miss::No),
        }
    }

    /// Whether a bracket here begins JSON by its place alone. In code, a line may start with any bracket.
    fn expects_json(&self, place: Place) -> bool {
        place == Place::LineStart
            && (self.code_fence.is_none() || self.seen.fence || self.block != Block::Outside)
    }

    fn brace(&self, ahead: Ahead<'_>, place: Place) -> Result<Boundary, Miss> {
        match ahead.object(self.subject, self.expects_json(place)) {
            Err(Miss::No) if place == Place::LineStart => ahead.bare_component()?,
            found => found?,
        };
        Ok(Boundary::Message(0))
    }

    fn bracket(&self, ahead: Ahead<'_>, place: Place) -> Result<Boundary, Miss> {
        ahead.array(self.subject, self.expects_json(place))?;
        Ok(match self.subject {
            Subject::A2ui => Boundary::List,
            Subject::Json => Boundary::Message(0),
        })
    }

    fn block_tag(&self, ahead: Ahead<'_>, place: Place) -> Result<Boundary, Miss> {
        if self.code_fence.is_some() && self.block == Block::Outside {
            ahead.opening_tag()?.block_content()?;
        }
        self.block
            .tag(ahead, place, self.subject)
            .map(Boundary::Tag)
    }

    fn cross(&mut self, boundary: Boundary, place: Place) -> Option<Found> {
        match boundary {
            Boundary::Message(brace) => {
                self.window.advance(brace);
                return self.open();
            }
            Boundary::Headless => {
                self.begin_skipping();
                return Some(Found::Stray(SyntaxFault::at(0, Flaw::Headless)));
            }
            Boundary::List => {
                self.window.advance(1);
                // In mid-line the array may be a member of a wrapper whose start passed for prose.
                let in_mid_line = place != Place::LineStart;
                self.begin_list(List::new(in_mid_line, in_mid_line));
            }
            Boundary::Quoted => return Some(self.mend_string()),
            Boundary::Thought(thought) => self.region = Region::Thought(thought),
            Boundary::Tag(tag) => return self.take_tag(tag),
            Boundary::Backticks(backticks) => return self.take_backticks(backticks),
            Boundary::Delimiter => {
                self.window.advance(DELIMITER.len());
                self.region = Region::Gap(Closers::Prose);
            }
        }
        None
    }

    /// Hands on the next `length` bytes, after which a sentence goes on.
    pub(super) fn text_in_sentence(&mut self, length: usize) -> Found {
        self.seen.prose = true;
        self.region = Region::Prose(Place::InSentence);
        self.text(length)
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
    pub(super) fn text(&mut self, length: usize) -> Found {
        if length == 0 {
            return Found::Wait;
        }
        let text = String::from_utf8_lossy(&self.window.rest()[..length]);
        self.seen.bad_utf8 |= matches!(text, std::borrow::Cow::Owned(_)) || text.contains('\0');
        let text = text.into_owned();
        self.window.advance(length);
        Found::Text(text)
    }
}

#[cfg(test)]
mod tests {
    use crate::frame::testing::read;

    #[test]
    fn a_character_that_is_cut_is_handed_on_whole() {
        assert_eq!(read("Voilà — 好").text, "Voilà — 好");
    }

    #[test]
    fn a_brace_begins_json_at_the_start_of_a_line_but_not_within_one() {
        assert_eq!(read("So\n  {\"a\":1}").messages, 1);
        assert_eq!(read("So {\"a\":1}").messages, 0);
        assert_eq!(read("So @").messages, 1);
    }

    #[test]
    fn the_delimiter_is_not_text() {
        assert_eq!(read("Hi\n---a2ui_JSON---\n[@]").text, "Hi\n");
    }
}
