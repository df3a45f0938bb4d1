//! Messages in a wrapper's string, or under repair in any string, which are read as the string arrives.
//!
//! What the string says takes its place in the window, and the framer reads that as it would a whole answer. Each
//! escape is shorter once it is undone, so padding between the lexemes keeps the offsets those of the model's text.

use super::{Closers, Flaw, Found, Framer, List, Region, SyntaxFault, list::Habit};
use crate::json::{self, Expect};

/// White space that starts no line, and is dropped when a message is put on one.
const PADDING: u8 = b'\r';

/// The string that is being read.
#[derive(Debug, Default)]
pub struct Quoted {
    /// The text that has not been decoded: an unfinished escape, or all from the closing quote on.
    raw: Vec<u8>,
    /// How much of the window has been.
    decoded: usize,
    decoder: Decoder,
    has_fault: bool,
    around: Around,
}

/// What the string stands in.
#[derive(Debug, Clone, Copy, Default)]
pub enum Around {
    #[default]
    Wrapper,
    List(List),
    Prose,
}

/// Where a byte stands with regard to JSON's strings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Quoting {
    #[default]
    Outside,
    Inside,
    Escape,
}

impl Quoting {
    pub fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (_, b'\n') | (Self::Inside, b'"') => Self::Outside,
            (Self::Outside, b'"') | (Self::Escape, _) => Self::Inside,
            (Self::Inside, b'\\') => Self::Escape,
            _ => self,
        }
    }
}

#[derive(Debug, Default)]
struct Decoder {
    quoting: Quoting,
    /// The padding that waits for the end of an inner string or comment.
    owed: usize,
    /// Under repair there may be comments, and padding would end one as a line break does.
    has_comments: bool,
    /// What ends the comment that is open.
    comment_end: Option<&'static [u8]>,
    last: u8,
}

impl Decoder {
    /// Decodes up to the closing quote or an unfinished escape, and gives the number of bytes that it took.
    fn decode(&mut self, raw: &[u8], out: &mut Vec<u8>) -> usize {
        let mut at = 0;
        while let Some(&byte) = raw.get(at) {
            if byte == b'"' {
                break;
            }
            if byte != b'\\' {
                self.write(byte, byte, out);
                at += 1;
                continue;
            }
            let Some((said, length)) = json::first_escape(&raw[at..]) else {
                break;
            };
            self.owed += length - said.len();
            for byte in said {
                // An escaped line break starts no line of the model's text.
                self.write(byte, if byte == b'\n' { PADDING } else { byte }, out);
            }
            at += length;
        }
        at
    }

    fn write(&mut self, meant: u8, written: u8, out: &mut Vec<u8>) {
        let pair = [self.last, meant];
        self.last = meant;
        match self.comment_end {
            Some(end) if pair.ends_with(end) => self.comment_end = None,
            Some(_) => {}
            None => {
                if self.quoting == Quoting::Outside {
                    self.pad(out);
                    self.comment_end = match &pair {
                        b"//" | b"# " if self.has_comments => Some(b"\n"),
                        b"/*" if self.has_comments => Some(b"*/"),
                        _ => None,
                    };
                }
                self.quoting = self.quoting.after(meant);
            }
        }
        out.push(written);
    }

    fn pad(&mut self, out: &mut Vec<u8>) {
        out.resize(out.len() + self.owed, PADDING);
        self.owed = 0;
    }
}

impl Framer {
    pub(super) fn is_in_wrappers_string(&self) -> bool {
        let quoted = self.quoted.as_ref();
        quoted.is_some_and(|quoted| matches!(quoted.around, Around::Wrapper))
    }

    /// Under repair, starts on a string that stands where messages should. Its quote is the next byte.
    pub(super) fn mend_string(&mut self) -> Found {
        let is_news = self.is_first_in_list(Habit::Strings);
        let fault = self.dated(SyntaxFault::at(0, Flaw::Loose(b'\\')));
        self.window.advance(1);
        self.enter_string(self.list.map_or(Around::Prose, Around::List));
        if !is_news {
            return Found::Text(String::new());
        }
        Found::Stray(fault)
    }

    /// Starts on the inside of a string, which is the unread text.
    pub(super) fn enter_string(&mut self, around: Around) {
        let decoded = self.window.value().len() - self.window.rest().len();
        self.quoted = Some(Box::new(Quoted {
            decoded,
            around,
            decoder: Decoder {
                has_comments: self.repair,
                ..Decoder::default()
            },
            ..Quoted::default()
        }));
        self.list = None;
        self.region = Region::Gap(Closers::Prose);
        self.ended = false;
        // What was looked at had its escapes, so it may reach beyond the text that stands for it.
        self.needed_until = 0;
    }

    /// What is found next within the string, or `None` once the string is over.
    #[cold]
    pub(super) fn next_in_string(&mut self) -> Option<Found> {
        let quoted = self.quoted.as_mut()?;
        self.window.move_end(quoted.decoded, &mut quoted.raw);
        let mut text = Vec::new();
        let taken = quoted.decoder.decode(&quoted.raw, &mut text);
        quoted.raw.drain(..taken);
        self.window.feed(&text);
        let is_closed = quoted.raw.starts_with(b"\"");

        let mut found = self.next_in_window();
        // The end is told only when all before it has been read, since a large chunk shows it sooner than a small one.
        if found == Found::Wait && (is_closed || self.turn_ended) {
            self.ended = true;
            found = self.next_in_window();
            if found == Found::Wait {
                self.leave_string(is_closed);
                return None;
            }
        }

        let quoted = self.quoted.as_mut()?;
        quoted.decoded = self.window.value().len();
        match &mut found {
            Found::Text(text) => text.retain(|c| c != char::from(PADDING)),
            Found::Broken(SyntaxFault { flaw, .. }) | Found::Stray(SyntaxFault { flaw, .. }) => {
                quoted.has_fault |= !matches!(flaw, Flaw::Loose(_));
                if is_closed && *flaw == Flaw::Truncated {
                    *flaw = Flaw::StringEnded;
                }
            }
            _ => {}
        }
        Some(found)
    }

    fn leave_string(&mut self, is_closed: bool) {
        let Some(mut quoted) = self.quoted.take() else {
            return;
        };
        let mut padding = Vec::new();
        quoted.decoder.pad(&mut padding);
        self.window.feed(&padding);
        let read = self.window.rest().len() + if is_closed { 1 } else { quoted.raw.len() };
        self.window.feed(&quoted.raw);
        self.window.advance(read);
        self.ended = self.turn_ended;
        match quoted.around {
            Around::Wrapper => {
                self.list = Some(List::new(true, quoted.has_fault));
                self.begin_wrapper_tail();
            }
            Around::List(mut list) => {
                list.forgiving |= quoted.has_fault;
                self.list = Some(list);
                self.region = Region::List(Expect::Separator);
            }
            Around::Prose => {
                self.list = None;
                self.region = Region::Gap(Closers::Prose);
                self.window.release();
                self.queued = (!is_closed && !quoted.has_fault).then_some(SyntaxFault {
                    flaw: Flaw::Truncated,
                    start: 0,
                    end: 0,
                    known_at: 0,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(raw: &str) -> (String, usize) {
        let mut out = Vec::new();
        let taken = Decoder::default().decode(raw.as_bytes(), &mut out);
        (String::from_utf8(out).unwrap(), taken)
    }

    #[test]
    fn padding_keeps_the_length_and_stays_out_of_inner_strings() {
        let raw = r#"{\"a\":\"x\\n\\\"\u00e9\"}"#;
        let (text, taken) = decode(raw);
        assert_eq!((text.len(), taken), (raw.len(), raw.len()));
        assert_eq!(
            json::one_line(text.as_bytes()),
            r#"{"a":"x\n\"é"}"#.as_bytes()
        );
    }

    #[test]
    fn an_escaped_line_break_starts_no_line() {
        assert_eq!(decode(r"[\n]").0, "[\r\r]");
    }

    #[test]
    fn decoding_stops_at_the_closing_quote_and_before_an_unfinished_escape() {
        assert_eq!(decode(r#"[]","a":1"#), ("[]".to_owned(), 2));
        assert_eq!(decode(r"[\u00"), ("[".to_owned(), 1));
    }
}
