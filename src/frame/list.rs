//! Between the messages of an array: its punctuation, and what does not belong there.

use super::{
    Closers, Flaw, Found, Framer, Region, SyntaxFault,
    ahead::{Ahead, Miss, or},
    prose::Place,
};
use crate::json::Expect;

/// The array that the messages are in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct List {
    pub in_wrapper: bool,
    /// After a fault nobody knows which brackets are still open, so none of them is held against the text.
    pub forgiving: bool,
    has_comment: bool,
    has_string: bool,
}

/// What is one cause however often a list has it, so that only the first is reported.
#[derive(Debug, Clone, Copy)]
pub enum Habit {
    Comments,
    Strings,
}

impl List {
    pub fn new(in_wrapper: bool, forgiving: bool) -> Self {
        Self {
            in_wrapper,
            forgiving,
            has_comment: false,
            has_string: false,
        }
    }

    /// Where the list may be over, a `#` is more likely a heading than a comment.
    fn may_be_over(self, expect: Expect) -> bool {
        self.forgiving && !self.has_comment && expect == Expect::Separator
    }
}

impl Framer {
    pub(super) fn begin_list(&mut self, list: List) {
        self.seen.list = true;
        self.block.fill();
        self.list = Some(list);
        self.region = Region::List(Expect::FirstItem);
    }

    pub(super) fn between_items(&mut self, expect: Expect) -> Option<Found> {
        let byte = self.next_mark()?;
        if !matches!(byte, b'{' | b',' | b']') {
            let mended = self.mend_intruder(byte, expect);
            match or(mended, || self.pass_intruder(expect)) {
                Ok(found) => return found,
                Err(Miss::NotYet) => return Some(Found::Wait),
                Err(Miss::No) => {}
            }
        }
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
            (b'}', _) => Flaw::Mismatched {
                found: byte,
                wanted: b']',
            },
            (b'"' | b'\'' | b'[' | b'-' | b'0'..=b'9', Expect::FirstItem | Expect::Item) => {
                Flaw::NotAMessage
            }
            (b',' | b'/' | b'.', _) => Flaw::Unexpected(byte, expect),
            _ => Flaw::Unclosed(b']'),
        };
        match flaw {
            Flaw::NotAMessage | Flaw::Unexpected(..) => self.begin_skipping(),
            // The messages are intact, and so is any prose that follows them.
            _ => self.forgive_list(),
        }
        Some(Found::Stray(SyntaxFault::at(0, flaw)))
    }

    /// What repair reads otherwise: a comment, a string of messages, an ellipsis, or a brace that ends a wrapper's list.
    #[cold]
    fn mend_intruder(&mut self, byte: u8, expect: Expect) -> Result<Option<Found>, Miss> {
        let list = self.list.filter(|_| self.repair).ok_or(Miss::No)?;
        let ahead = Ahead::new(self.window.rest(), self.ended);
        match byte {
            b'"' if expect != Expect::Separator && self.quoted.is_none() => {
                ahead.messages_as_string(false)?;
                Ok(Some(self.mend_string()))
            }
            b'}' if list.in_wrapper && !list.forgiving => {
                let after = ahead.literal(b"}")?;
                let known_at = after.spaces().member()?.at;
                let flaw = Flaw::Mismatched {
                    found: byte,
                    wanted: b']',
                };
                // The wrapper's members start a new value, so the fault comes first.
                self.region = Region::ListEnd;
                Ok(Some(Found::Stray(SyntaxFault {
                    known_at,
                    ..SyntaxFault::at(0, flaw)
                })))
            }
            // Where the brackets are in doubt, these would pass for prose.
            b'.' | 0xE2 if expect == Expect::Item => {
                let known_at = ahead.one_of(["...", "…"])?.at;
                self.begin_skipping();
                Ok(Some(Found::Stray(SyntaxFault {
                    known_at,
                    ..SyntaxFault::at(0, Flaw::Unexpected(b'.', expect))
                })))
            }
            b'#' if list.may_be_over(expect) => Err(Miss::No),
            _ => self.mend_comment(),
        }
    }

    /// Notes a habit, and tells whether it is new. Outside a list it always is.
    pub(super) fn is_first_in_list(&mut self, habit: Habit) -> bool {
        let seen = match (&mut self.list, habit) {
            (None, _) => return true,
            (Some(list), Habit::Comments) => &mut list.has_comment,
            (Some(list), Habit::Strings) => &mut list.has_string,
        };
        !std::mem::replace(seen, true)
    }

    /// Passes a comment, or an item such as `null`. Neither leaves any doubt about the brackets.
    #[cold]
    fn pass_intruder(&mut self, expect: Expect) -> Result<Option<Found>, Miss> {
        let ahead = Ahead::new(self.window.rest(), self.ended);
        let list = self.list.as_mut().ok_or(Miss::No)?;
        let may_be_over = list.may_be_over(expect);
        let hash = || {
            if may_be_over {
                Err(Miss::No)
            } else {
                ahead.literal(b"#")
            }
        };
        match or(ahead.one_of(["//", "/*"]), hash) {
            Ok(opening) => {
                // Repair has mended the earlier comments, and cannot tell what this one is.
                let is_first = !list.has_comment || self.repair;
                list.has_comment = true;
                let fault = SyntaxFault {
                    flaw: Flaw::Unexpected(b'/', expect),
                    start: 0,
                    end: 1,
                    known_at: opening.at,
                };
                self.region = Region::Comment {
                    expect,
                    is_block: ahead.literal(b"/*").is_ok(),
                };
                self.window.advance(opening.at);
                Ok(is_first.then_some(Found::Stray(fault)))
            }
            Err(Miss::No) => {
                let end = ahead.bare_item()?;
                let known_at = end.spaces().at + 1;
                let fault = SyntaxFault {
                    flaw: Flaw::NotAMessage,
                    start: 0,
                    end: end.at,
                    known_at,
                };
                self.window.advance(fault.end);
                self.region = Region::List(Expect::Separator);
                Ok(Some(Found::Stray(fault)))
            }
            Err(miss) => Err(miss),
        }
    }

    pub(super) fn comment(&mut self, expect: Expect, is_block: bool) -> Option<Found> {
        let rest = self.window.rest();
        let closing: &[u8] = if is_block { b"*/" } else { b"\n" };
        let Some(at) = memchr::memmem::find(rest, closing) else {
            self.window.advance(rest.len() + 1 - closing.len());
            return Some(Found::Wait);
        };
        self.window.advance(at + closing.len());
        self.region = Region::List(expect);
        None
    }

    pub(super) fn forgiving(&self) -> bool {
        self.list.is_some_and(|list| list.forgiving)
    }

    pub(super) fn forgive_list(&mut self) {
        if let Some(list) = &mut self.list {
            list.forgiving = true;
        }
    }

    fn forgive(&mut self, byte: u8) -> Option<Found> {
        match byte {
            b'{' => return self.open(),
            b']' => return self.end_list(),
            b',' => {
                self.window.advance(1);
                self.region = Region::List(Expect::Item);
            }
            b'}' => self.window.advance(1),
            _ => {
                self.list = None;
                self.region = Region::Prose(Place::LineStart);
            }
        }
        None
    }

    pub(super) fn end_list(&mut self) -> Option<Found> {
        self.window.advance(1);
        if self.list.is_some_and(|list| list.in_wrapper) {
            self.begin_wrapper_tail();
        } else {
            self.leave_list();
        }
        None
    }

    pub(super) fn leave_list(&mut self) {
        self.region = Region::Gap(if self.forgiving() {
            Closers::Forgiven
        } else {
            Closers::Extra
        });
        self.list = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::testing::read;

    #[test]
    fn a_slip_between_items_costs_no_message() {
        for (text, flaw) in [
            ("[@ @]", Flaw::MissingComma),
            ("[@,@,]", Flaw::TrailingComma),
            ("[@,null,@]", Flaw::NotAMessage),
            ("[@,@\nBye", Flaw::Unclosed(b']')),
        ] {
            let framed = read(text);
            assert_eq!((framed.flaws, framed.messages), (vec![flaw], 2), "{text}");
        }
    }

    #[test]
    fn only_the_first_comment_is_a_flaw() {
        assert_eq!(read("[@, // a\n@ /* ] */]").flaws.len(), 1);
    }
}
