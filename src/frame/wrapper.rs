//! Wrappers: objects that hold their messages in a list, or a string of JSON, under any top-level key.
//!
//! An object is read as a message until one of its members turns out to hold messages. Of its other members the
//! strings are prose, and anything that was meant as UI is a fault.

use super::{
    Flaw, Found, Framer, Framing, List, Region, Subject, SyntaxFault,
    ahead::{Ahead, Miss},
    likeness,
    quoted::Around,
};
use crate::{
    json::{Document, Index, Kind, Tape},
    mend::{self, Draft, Fit},
};

impl Framer {
    /// The lexer has paused at a top-level member that may hold messages.
    pub(super) fn consider_member(&mut self) {
        let in_message = self.region == Region::Message;
        if self.may_wrap(in_message) {
            self.region = Region::Member { in_message };
        }
    }

    pub(super) fn may_wrap(&self, in_message: bool) -> bool {
        (self.subject, self.framing) == (Subject::A2ui, Framing::Auto)
            && (self.list.is_none() || !in_message)
            && !(in_message && self.is_known_message)
    }

    #[cold]
    pub(super) fn member(&mut self, in_message: bool) -> Option<Found> {
        let is_string = self.tape().kind(self.token_count() - 1) == Some(Kind::Key);
        let known_at = match self.shows_messages(is_string) {
            Err(Miss::NotYet) => return Some(Found::Wait),
            Err(Miss::No) => None,
            Ok(known_at) => {
                self.is_known_message = in_message && self.has_kind();
                if self.is_known_message {
                    None
                } else {
                    Some(known_at)
                }
            }
        };
        let Some(known_at) = known_at else {
            self.region = if in_message {
                Region::Message
            } else {
                Region::WrapperTail
            };
            return None;
        };
        let text = self.leave_members(known_at);
        if is_string {
            self.window.seek(self.lexer.pos() + 1);
            self.enter_string(Around::Wrapper);
        } else {
            self.window.seek(self.lexer.pos());
            self.begin_list(List::new(true, false));
        }
        Some(if in_message {
            Found::Unwrapped(text)
        } else {
            Found::Text(text)
        })
    }

    /// How many bytes of the object show that its newest member holds messages.
    fn shows_messages(&self, is_string: bool) -> Result<usize, Miss> {
        let tape = self.tape();
        let start = self.lexer.pos() - usize::from(!is_string);
        let ahead = Ahead::new(&tape.text[start..], self.ended);
        let end = match is_string {
            true if self.quoted.is_some() => Err(Miss::No),
            true => ahead.string_of_messages(),
            false => ahead.list_under(&tape.str(tape.len() - 2)),
        };
        end.map(|end| start + end.at)
    }

    /// Whether the object that has just closed is a wrapper with no messages.
    #[inline]
    pub(super) fn is_empty_wrapper(&self) -> bool {
        likeness::is_empty_wrapper(self.tape())
            && self.framing == Framing::Auto
            && self.list.is_none()
    }

    #[cold]
    pub(super) fn leave_empty_wrapper(&mut self) -> Found {
        let text = self.leave_members(self.lexer.pos());
        self.window.seek(self.lexer.pos());
        // With its last brace on the tape, the object would be judged as a message.
        self.lexer.reset();
        self.seen.list = true;
        self.leave_list();
        Found::Unwrapped(text)
    }

    /// Goes on with the members that follow a wrapper's messages.
    pub(super) fn begin_wrapper_tail(&mut self) {
        self.window.release();
        self.lexer.reset_inside_object();
        self.region = Region::WrapperTail;
    }

    /// Gives the prose in the members read so far, a line each, and queues a fault if they hold anything meant as UI.
    pub(super) fn leave_members(&mut self, known_at: usize) -> String {
        let tape = self.tape();
        let (text, ui) = read_members(tape);
        self.queued = ui.map(|key| SyntaxFault {
            flaw: Flaw::BesideList,
            start: tape.span(key).start,
            end: tape.span(key).end,
            known_at,
        });
        text
    }

    /// Under repair, mends the members that lie before a wrapper's list or its end, `length` bytes on, and goes on there.
    #[cold]
    pub(super) fn mend_members(
        &mut self,
        fault: SyntaxFault,
        length: usize,
        in_message: bool,
        has_list: bool,
    ) -> Option<Found> {
        let members = &self.window.value()[..length];
        let start: &[u8] = if in_message { b"" } else { br#"{"":0"# };
        let end: &[u8] = if has_list { b"]}" } else { b"" };
        let object = Draft::of(&[start, members, end].concat());
        if mend::first_omission(object.text()).is_some() {
            return None;
        }
        let mended = mend::mend(&object, self.max_nesting, true, |_| Fit::Valid)?;
        let document = Document::parse(mended.text().to_vec(), self.max_nesting)?;
        let (text, None) = read_members(document.tape()) else {
            return None;
        };
        let flaw = match fault.flaw {
            Flaw::Unexpected(byte, _) => Flaw::Loose(byte),
            flaw => flaw,
        };
        self.window.seek(length);
        if has_list {
            self.begin_list(List::new(true, false));
        } else {
            self.leave_list();
        }
        self.queued = Some(SyntaxFault {
            flaw,
            known_at: length,
            ..fault
        });
        Some(if in_message {
            Found::Unwrapped(text)
        } else {
            Found::Text(text)
        })
    }
}

/// The prose in a wrapper's members, a line each, and the key of the first that was meant as UI.
fn read_members(tape: Tape<'_>) -> (String, Option<Index>) {
    let mut text = String::new();
    let mut ui = None;
    for key in tape.keys(0) {
        if likeness::is_meant_as_ui(tape, key) {
            ui.get_or_insert(key);
        } else if tape.kind(key + 1) == Some(Kind::String)
            && !tape.says(key, b"version")
            && !likeness::says_no_messages(tape, key)
        {
            text += &tape.str(key + 1);
            text.push('\n');
        }
    }
    (text, ui)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::testing::read;

    #[test]
    fn the_strings_around_the_messages_are_prose() {
        let framed = read(r#"{"a":"Hi","version":"v0.9","ui":[@,@],"n":1,"b":"Bye"}"#);
        assert_eq!((framed.messages, &*framed.text), (2, "Hi\nBye\n"));
    }

    #[test]
    fn an_object_that_has_shown_a_kind_is_no_wrapper() {
        assert_eq!(read(r#"{"deleteSurface":{},"messages":[@,@]}"#).messages, 1);
    }

    #[test]
    fn an_operation_after_the_list_is_a_flaw() {
        assert_eq!(
            read(r#"{"ui":[@],"deleteSurface":{}}"#).flaws,
            [Flaw::BesideList]
        );
    }
}
