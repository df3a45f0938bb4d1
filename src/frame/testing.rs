//! Reading a text with the framer alone, for the tests beside it.

use super::{Flaw, Found, Framer, Framing, Subject};
use crate::fault::Limits;

/// What `@` stands for in a text.
pub const MESSAGE: &str = r#"{"deleteSurface":{"surfaceId":"s"}}"#;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Framed {
    pub messages: usize,
    pub text: String,
    pub flaws: Vec<Flaw>,
}

pub fn framer(framing: Framing, repair: bool) -> Framer {
    Framer::new(framing, Subject::A2ui, &Limits::default(), repair)
}

pub fn read(text: &str) -> Framed {
    read_as(Framing::Auto, text)
}

/// Reads a text whole and a byte at a time, which must agree.
pub fn read_as(framing: Framing, text: &str) -> Framed {
    let text = text.replace('@', MESSAGE);
    let whole = read_chunks(framing, &text, text.len());
    assert_eq!(read_chunks(framing, &text, 1), whole, "{text}");
    whole
}

fn read_chunks(framing: Framing, text: &str, size: usize) -> Framed {
    let mut framer = framer(framing, false);
    let mut framed = Framed::default();
    for chunk in text.as_bytes().chunks(size) {
        framer.feed(chunk);
        framed.take(&mut framer);
    }
    framer.end();
    framed.take(&mut framer);
    framed
}

impl Framed {
    fn take(&mut self, framer: &mut Framer) {
        loop {
            match framer.next() {
                Found::Wait => return,
                Found::Open | Found::DuplicateKey => {}
                Found::Close => self.messages += 1,
                Found::Text(text) | Found::Unwrapped(text) => self.text += &text,
                Found::Broken(fault) | Found::Mendable(fault, _) | Found::Stray(fault) => {
                    self.flaws.push(fault.flaw)
                }
            }
        }
    }
}
