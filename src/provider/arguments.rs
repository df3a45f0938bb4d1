//! Finds the A2UI in a tool call's arguments as they arrive.
//!
//! The arguments may be a message, a list of messages, or an object with either under one key, as JSON or as a string
//! of JSON. Those of any other tool give nothing.

use crate::{
    dialect::{Dialect, Kind as MessageKind, WRAPPER_KEYS},
    json::{self, Index, Kind, Lexer, Segment, Step, Tape},
};

/// The most bytes of arguments that are kept to follow their structure. Past it, the rest is passed on as it is.
const MAX_BYTES: usize = 256 << 20;

/// Arguments that have shown no message within this many tokens are another tool's.
const MAX_SEARCHED: Index = 4096;

#[derive(Debug, Clone, Copy)]
enum Reading {
    /// Looking for messages, from this token on.
    Searching(Index),
    /// Passing on everything.
    All,
    /// Passing on the value at this token.
    Value(Index),
    /// Passing on what a string says.
    Quoted,
    Done,
}

#[derive(Debug)]
pub struct Arguments {
    text: Vec<u8>,
    lexer: Lexer,
    is_broken: bool,
    reading: Reading,
    /// How much of the text has been passed on or over.
    sent: usize,
    /// Whether a line break must come first.
    in_mid_line: bool,
}

impl Arguments {
    pub fn new(take_all: bool, in_mid_line: bool) -> Self {
        let reading = if take_all { Reading::All } else { Reading::Searching(0) };
        Self { text: Vec::new(), lexer: Lexer::new(512), is_broken: false, reading, sent: 0, in_mid_line }
    }

    /// Tells whether the arguments are complete.
    pub fn push(&mut self, more: &[u8], out: &mut Vec<u8>) -> bool {
        out.extend(std::mem::take(&mut self.in_mid_line).then_some(b'\n'));
        self.text.extend_from_slice(more);
        let step = if self.is_broken { Step::Error } else { self.lexer.run_through(&self.text) };
        self.is_broken = step == Step::Error || self.text.len() > MAX_BYTES;
        if let Reading::Searching(from) = self.reading {
            self.search(from);
        }
        match self.reading {
            Reading::Value(token) => {
                let end = self.lexer.tokens().get(token as usize).and_then(|open| self.tape().get(open.next - 1));
                let until = end.map_or(self.text.len(), |last| last.end as usize);
                out.extend_from_slice(&self.text[self.sent..until]);
                self.sent = until;
            }
            Reading::All => out.extend_from_slice(&self.text[std::mem::replace(&mut self.sent, self.text.len())..]),
            Reading::Quoted => {
                let (length, is_closed) = json::unescape_start(&self.text[self.sent..], out);
                self.sent += length;
                if is_closed {
                    self.reading = Reading::Done;
                }
            }
            Reading::Searching(_) | Reading::Done => {}
        }
        step == Step::Done
    }

    pub fn end(self, out: &mut Vec<u8>) {
        match self.reading {
            // They broke before showing what they were. If they speak of a surface, the gate is to see how.
            Reading::Searching(_) if self.is_broken && memchr::memmem::find(&self.text, b"surfaceId").is_some() => {
                out.extend_from_slice(&self.text);
            }
            Reading::Searching(_) => return,
            _ => {}
        }
        out.push(b'\n');
    }

    fn tape(&self) -> Tape<'_> {
        Tape { text: &self.text, tokens: self.lexer.tokens() }
    }

    fn search(&mut self, from: Index) {
        let tape = self.tape();
        // The newest key is looked at again, since its value may not have begun.
        let mut found = (Reading::Searching(tape.len().saturating_sub(1)), 0);
        let is_wrapper = |key: Index| WRAPPER_KEYS.iter().any(|name| tape.says(key, name.as_bytes()));
        for key in (from..tape.len()).filter(|&at| tape.token(at).kind == Kind::Key && at < MAX_SEARCHED) {
            let name = tape.bytes(key);
            let start = tape.get(key + 1).map_or(self.lexer.pos(), |value| value.start as usize);
            let first = self.text.get(start).filter(|_| key + 1 < tape.len() || self.lexer.expect().takes_value());
            // Other tools have a `messages` too, so a string there counts only once it is seen to speak of a surface.
            let quotes_messages = is_wrapper(key)
                && tape.kind(key + 1) == Some(Kind::String)
                && matches!(tape.bytes(key + 1).trim_ascii_start(), [b'[' | b'{', ..])
                && memchr::memmem::find(tape.raw(key + 1), br#"\"surfaceId\""#).is_some();
            let holds = quotes_messages || matches!(&*name, b"a2ui_json" | b"a2ui");
            let opens = (*name == *b"version" || MessageKind::named(&name).is_some())
                && tape.kind(key + 1).is_some_and(|kind| match kind {
                    Kind::String => Dialect::of_version(&tape.bytes(key + 1)).is_some(),
                    kind => kind == Kind::Object && *name != *b"version",
                });
            if !(holds || opens) {
                continue;
            }
            // Messages further down are some other tool's data.
            found = match (&tape.route(key)[..], first) {
                ([_], Some(b'"')) if holds => (Reading::Quoted, start + 1),
                ([_], Some(b'{' | b'[')) if holds => (Reading::Value(key + 1), start),
                // A version alone is too common an argument to go by.
                ([_], _) if opens && *name != *b"version" => (Reading::All, 0),
                ([Segment::Item { .. }, _], _) if opens => (Reading::All, 0),
                ([Segment::Member(list), Segment::Item { .. }, _], _) if opens && is_wrapper(*list) => {
                    (Reading::All, 0)
                }
                _ => continue,
            };
            break;
        }
        (self.reading, self.sent) = found;
    }
}
