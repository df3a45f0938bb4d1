//! Wrappers: objects that hold their messages in a list, or a string of JSON, under any top-level key.
//!
//! An object is read as a message until one of its members turns out to hold messages. Of its other members the
//! strings are prose, and anything that was meant as UI is a fault.

use super::{
    Break, Flaw, Frame, Framer, Framing, List, Region, Subject,
    opening::{Ahead, Miss},
};
use crate::{
    dialect::{KINDS, MessageKind, WRAPPER_KEYS},
    fault::wording::nearest,
    json::{Index, Kind, Tape},
};

/// A shorter key, such as `data` or `surface`, is a word in its own right and no slip for a kind that starts with it.
const SHORTEST_SLIP: usize = 10;

impl Framer {
    /// The lexer has paused at a top-level member that may hold messages.
    pub(super) fn consider_member(&mut self) {
        let in_message = self.region == Region::Message;
        let may_wrap = (self.subject, self.framing) == (Subject::A2ui, Framing::Auto)
            && (self.list.is_none() || !in_message)
            && !(in_message && self.is_known_message);
        if may_wrap {
            self.region = Region::Member { in_message };
        }
    }

    #[cold]
    pub(super) fn member(&mut self, in_message: bool) -> Option<Frame> {
        let is_string = self.tape().kind(self.token_count() - 1) == Some(Kind::Key);
        let known_at = match self.shows_messages(is_string) {
            Err(Miss::NotYet) => return Some(Frame::Wait),
            Err(Miss::No) => None,
            Ok(known_at) => {
                self.is_known_message = in_message && self.has_kind();
                Some(known_at).filter(|_| !self.is_known_message)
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
            self.enter_string();
        } else {
            self.window.seek(self.lexer.pos());
            self.begin_list(List::new(true, false));
        }
        Some(if in_message {
            Frame::Unwrapped(text)
        } else {
            Frame::Text(text)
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
            false => {
                let key = tape.str(tape.len() - 2);
                if WRAPPER_KEYS.contains(&&*key) {
                    return Ok(start + 1);
                }
                let names_messages = ["message", "operation", "a2ui"]
                    .iter()
                    .any(|word| key.to_ascii_lowercase().contains(word));
                match ahead.list_of_messages() {
                    Err(Miss::No) if names_messages => ahead.empty_list(),
                    found => found,
                }
            }
        };
        end.map(|end| start + end.at)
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
        let mut text = String::new();
        let mut fault = None;
        for key in tape.keys(0) {
            if is_meant_as_ui(tape, key) {
                let span = tape.span(key);
                fault.get_or_insert(Break {
                    flaw: Flaw::BesideList,
                    start: span.start,
                    end: span.end,
                    known_at,
                });
            } else if tape.kind(key + 1) == Some(Kind::String) && !tape.says(key, b"version") {
                text += &tape.str(key + 1);
                text.push('\n');
            }
        }
        self.queued = fault;
        text
    }
}

/// Whether a member is an object under a misspelling of a message's kind.
pub fn is_mistyped_kind(tape: Tape<'_>, key: Index) -> bool {
    let name = tape.str(key);
    tape.kind(key + 1) == Some(Kind::Object)
        && name.len() >= SHORTEST_SLIP
        && nearest(&name, KINDS.iter().map(|kind| kind.name)).is_some()
}

/// Whether a wrapper's member is an operation or a list of components, or has a message somewhere in it.
fn is_meant_as_ui(tape: Tape<'_>, key: Index) -> bool {
    let is_components = tape.says(key, b"components") && tape.kind(key + 2) == Some(Kind::Object);
    let holds_message = |token: Index| match tape.token(token).kind {
        Kind::Key => {
            MessageKind::named(&tape.bytes(token)).is_some()
                && tape.kind(token + 1).is_some_and(Kind::is_container)
        }
        Kind::String => {
            let text = tape.raw(token);
            memchr::memchr_iter(b'{', text)
                .any(|at| Ahead::new(&text[at..], true).lookalike().is_ok())
        }
        _ => false,
    };
    let end = tape.next_key(key).unwrap_or(tape.len());
    is_components || is_mistyped_kind(tape, key) || (key..end).any(holds_message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    fn is_ui(member: &str) -> bool {
        let document = Document::parse(format!("{{{member}}}").into_bytes(), 16).unwrap();
        is_meant_as_ui(document.tape(), 1)
    }

    #[test]
    fn an_operation_is_ui_however_deep_misspelt_or_quoted() {
        for member in [
            r#""updateDataModel":{}"#,
            r#""updateDataModle":{}"#,
            r#""components":[{"id":"root"}]"#,
            r#""more":{"then":[{"deleteSurface":{"surfaceId":"s"}}]}"#,
            r#""reply":"See {\"deleteSurface\":{\"surfaceId\":\"s\"}}""#,
        ] {
            assert!(is_ui(member), "{member}");
        }
    }

    #[test]
    fn prose_and_metadata_are_not() {
        for member in [
            r#""reply":"I use createSurface: {a} first""#,
            r#""surface":{"surfaceId":"s"}"#,
            r#""counts":{"createSurface":1}"#,
            r#""components":["Text"]"#,
        ] {
            assert!(!is_ui(member), "{member}");
        }
    }
}
