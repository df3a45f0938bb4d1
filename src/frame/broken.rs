//! Under repair, finding where a message with broken punctuation was meant to end.
//!
//! If its brackets all pair up, it ends with the last. Otherwise it ends at the last closer before the end of its line,
//! the next message, or the first byte that cannot be JSON. A wrapper's members are followed in the same way.

use std::ops::Range;

use super::{
    Closers, Flaw, Found, Framer, Framing, Region, SyntaxFault,
    ahead::{Ahead, Miss, holds, or},
    between::Line,
    update::Update,
};
use crate::{
    json::{Expect, Kind, Lexer, Tape, is_space},
    mend::{self, CURLY, Draft, Lexeme, Quote, Scanner},
};

/// What JSON has between its strings, besides brackets and white space.
const BARE: &[u8] = b",:+-.0123456789Eaeflnrstu";
/// What `True`, `False` and `None` add to that.
const PYTHON: &[u8] = b"TFNo";

/// The message, and how far the search for its end has come. Offsets count from its start.
#[derive(Debug)]
pub struct BrokenMessage {
    fault: SyntaxFault,
    /// It is a message, and not the members that follow a wrapper's list.
    in_message: bool,
    /// It may still turn out to be a wrapper.
    may_wrap: bool,
    scanner: Scanner,
    /// The next byte to look at.
    at: usize,
    /// One past the last closer.
    end: usize,
    /// The closers that are due, the outermost first.
    due: Vec<u8>,
    /// Each closer so far was the one that was due.
    is_balanced: bool,
    /// The last byte of punctuation.
    mark: u8,
    /// The inside of the last string.
    string: Range<usize>,
    /// The first comment or wrong quote.
    loose: Option<usize>,
    one_line: bool,
    after_end: AfterEnd,
}

/// What follows the last closer.
#[derive(Debug, Clone, Copy, Default)]
struct AfterEnd {
    comma: bool,
    /// Any mending would lose it.
    value: bool,
    /// A line comment that ends in a closer, which may have swallowed the rest of the message.
    swallowed: bool,
    /// A sign that the message was not over: it stops after a comma, or at something that is not JSON.
    goes_on: bool,
}

/// What ends the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stop {
    /// The brackets have paired up, or a line, or the text, is over.
    End,
    /// The next message or the rest of the wrapper, which it took this many bytes to tell.
    Beyond(usize),
    NotJson(u8),
    /// The list of a wrapper.
    List,
    TooLarge,
}

impl Flaw {
    /// Whether it lies in closers, commas, comments or quotes. Between messages, repair has only to pass over it.
    pub fn is_punctuation(self) -> bool {
        matches!(
            self,
            Self::MissingEnvelopeBrace
                | Self::Unclosed(_)
                | Self::Mismatched { .. }
                | Self::ExtraCloser(_)
                | Self::TrailingComma
                | Self::Loose(_)
        )
    }
}

impl BrokenMessage {
    fn new(fault: SyntaxFault, tape: Tape<'_>, in_message: bool, may_wrap: bool) -> Self {
        let last = tape.tokens.last();
        let end = last.map_or(0, |token| token.end as usize);
        let key = last.filter(|token| token.kind == Kind::Key);
        let due = tape
            .tokens
            .iter()
            .filter(|token| token.kind.is_container() && token.next > tape.len())
            .map(|token| match token.kind {
                Kind::Object => b'}',
                _ => b']',
            });
        Self {
            fault,
            in_message,
            may_wrap,
            scanner: Scanner::default(),
            at: end,
            end,
            due: due.collect(),
            is_balanced: true,
            mark: 0,
            string: key.map_or(0..0, |key| key.start as usize + 1..end - 1),
            loose: None,
            one_line: !tape.text[..fault.start].contains(&b'\n'),
            after_end: AfterEnd::default(),
        }
    }

    fn is_whole(&self) -> bool {
        self.due.is_empty() && (self.is_balanced || !self.in_message)
    }

    /// Passes over a lexeme, unless it is no part of the message.
    fn take(&mut self, lexeme: Lexeme, length: usize) -> Option<Stop> {
        let start = self.at;
        self.at += length;
        match lexeme {
            Lexeme::OpenQuote(quote) => {
                self.after_end.value = true;
                self.string = self.at..self.at;
                if quote != Quote::Double {
                    self.loose.get_or_insert(start);
                }
            }
            Lexeme::CloseQuote(_) => self.string.end = start,
            Lexeme::OpenComment => _ = self.loose.get_or_insert(start),
            Lexeme::Text(_) | Lexeme::Comment => {}
            Lexeme::Bare(byte) => return self.take_bare(byte),
        }
        None
    }

    fn take_bare(&mut self, byte: u8) -> Option<Stop> {
        match byte {
            b'{' => self.due.push(b'}'),
            b'[' => self.due.push(b']'),
            b'}' | b']' => {
                self.is_balanced &= self.due.pop() == Some(byte);
                self.end = self.at;
                self.after_end = AfterEnd::default();
            }
            b',' => self.after_end.comma = true,
            b':' => {}
            _ if is_space(byte) => return None,
            _ if BARE.contains(&byte) || (self.loose.is_some() && PYTHON.contains(&byte)) => {
                self.after_end.value |= byte.is_ascii_digit() && b",:[".contains(&self.mark);
                return None;
            }
            _ => return Some(Stop::NotJson(byte)),
        }
        self.mark = byte;
        None
    }

    /// The fault to report once it is mended. A comment in the place of a closer was taken for a dropped closer.
    fn mended_fault(&self, text: &[u8]) -> SyntaxFault {
        match self.loose {
            Some(at) if at < self.fault.known_at && self.is_whole() => {
                SyntaxFault::at(at, Flaw::Loose(text[at]))
            }
            _ => self.fault,
        }
    }
}

impl Framer {
    /// Under repair, starts to follow the JSON that has this fault, if it may be mended.
    #[cold]
    pub(super) fn begin_broken(&mut self, fault: SyntaxFault) -> bool {
        let is_loose = matches!(fault.flaw, Flaw::Unexpected(b'/' | b'#' | b'\'' | CURLY, _));
        let may_mend = match self.region {
            Region::Message => is_loose || fault.flaw.is_punctuation(),
            Region::WrapperTail if !self.forgiving() => {
                is_loose || matches!(fault.flaw, Flaw::TrailingComma | Flaw::Mismatched { .. })
            }
            _ => false,
        };
        // No text is followed twice, which keeps the time linear.
        if !may_mend || self.window.value_offset() < self.followed_until {
            return false;
        }
        let in_message = self.region == Region::Message;
        let broken = BrokenMessage::new(fault, self.tape(), in_message, self.may_wrap(in_message));
        self.broken = Some(Box::new(broken));
        self.region = Region::BrokenMessage;
        true
    }

    #[cold]
    pub(super) fn follow_broken(&mut self) -> Option<Found> {
        let mut broken = self.broken.take()?;
        let found = loop {
            let Ok(stop) = self.find_stop(&mut broken) else {
                break Some(Found::Wait);
            };
            let has_list = stop == Stop::List;
            if has_list || (broken.is_whole() && !broken.in_message) {
                let fault = broken.mended_fault(self.window.value());
                let found = self.mend_members(fault, broken.at, broken.in_message, has_list);
                if found.is_some() {
                    return found;
                }
            }
            if !has_list {
                break self.end_broken(&mut broken, stop);
            }
            broken.may_wrap = false;
        };
        self.broken = Some(broken);
        found
    }

    /// Reads on to what ends the search, and gives `Err` if more text must come first.
    fn find_stop(&self, broken: &mut BrokenMessage) -> Result<Stop, Miss> {
        let text = self.window.value();
        loop {
            let ahead = Ahead::new(&text[broken.at..], self.ended).past_comments();
            if broken.is_whole() {
                if !broken.in_message || !holds(ahead.more_loose_members())? {
                    return Ok(Stop::End);
                }
                broken.is_balanced = false;
            }
            if broken.at >= self.max_bytes {
                return Ok(Stop::TooLarge);
            }
            let Some(&byte) = text.get(broken.at) else {
                return if self.ended {
                    Ok(Stop::End)
                } else {
                    Err(Miss::NotYet)
                };
            };
            let beyond = match byte {
                b'{' | b'[' => self.next_message(broken, ahead),
                b']' => self.wrapper_end(broken, ahead),
                _ => Err(Miss::No),
            };
            if beyond != Err(Miss::No) {
                return beyond.map(Stop::Beyond);
            }
            let before = broken.scanner;
            let mut scanner = before;
            let (lexeme, length) = scanner
                .next(text, broken.at, self.ended)
                .ok_or(Miss::NotYet)?;
            let may_be_list = broken.may_wrap && broken.due.len() == 1 && broken.mark == b':';
            let is_list = lexeme == Lexeme::Bare(b'[')
                && may_be_list
                && holds(ahead.list_under(&String::from_utf8_lossy(&text[broken.string.clone()])))?;
            broken.scanner = scanner;
            if let Some(stop) = broken.take(lexeme, length) {
                return Ok(stop);
            }
            if is_list {
                return Ok(Stop::List);
            }
            if scanner.in_line_comment() && !is_space(byte) && byte != b',' {
                broken.after_end.swallowed = matches!(byte, b'}' | b']');
            }
            // A comment ends its line, and Python breaks its lines anywhere.
            let fits_one_line =
                self.framing == Framing::Jsonl || (broken.one_line && broken.loose.is_none());
            if byte == b'\n' && (fits_one_line || before.quote().is_some()) {
                return Ok(Stop::End);
            }
        }
    }

    /// How many bytes show that a bracket starts the next message.
    fn next_message(&self, broken: &BrokenMessage, ahead: Ahead<'_>) -> Result<usize, Miss> {
        let in_margin = self.window.value()[..broken.at].ends_with(b"\n");
        let scanner = &broken.scanner;
        match scanner.quote() {
            None if scanner.in_comment() && !in_margin => Err(Miss::No),
            None => or(self.restart(ahead, in_margin), || self.loose_restart(ahead)),
            // The quote may be one that was to close a string, or a wrapper's string may hold the message.
            Some(quote) if quote == Quote::Double || broken.due.len() == 1 => {
                self.restart(ahead, in_margin)
            }
            Some(_) => Err(Miss::No),
        }
    }

    /// How many bytes show that a closer is that of the wrapper's list, and that the members after it are the wrapper's.
    fn wrapper_end(&self, broken: &BrokenMessage, ahead: Ahead<'_>) -> Result<usize, Miss> {
        let in_wrapper = broken.in_message && self.list.is_some_and(|list| list.in_wrapper);
        let is_bare = broken.scanner.quote().is_none() && !broken.scanner.in_comment();
        if !in_wrapper || !is_bare || broken.due.len() > 1 {
            return Err(Miss::No);
        }
        ahead.wrapper_end().map(|end| end.at)
    }

    fn end_broken(&mut self, broken: &mut BrokenMessage, stop: Stop) -> Option<Found> {
        self.followed_until = self.window.value_offset() + broken.at as u64 - 1;
        let text = self.window.value();
        let after_end = &mut broken.after_end;
        after_end.goes_on = match stop {
            Stop::NotJson(b'`' | b'<') | Stop::End | Stop::Beyond(_) => {
                after_end.comma && self.list.is_none()
            }
            _ => after_end.comma || !text[broken.end..broken.at].contains(&b'\n'),
        };
        let loses_text =
            after_end.value || after_end.swallowed || broken.scanner.in_block_comment();
        // A comment after the last closer belongs to the message only if its body is still open.
        let own = if broken.due.len() > 1 {
            broken.at
        } else {
            broken.end
        };
        let omission = mend::first_omission(&text[..own]);
        let fault = broken.mended_fault(text);
        if let Stop::Beyond(length) = stop {
            broken.at += length;
        }

        if !broken.in_message {
            self.region = Region::WrapperTail;
        }
        let unmended = self.skip_from(broken.fault);
        match omission {
            _ if !broken.in_message => unmended,
            Some(comment) => Some(Found::Broken(SyntaxFault {
                flaw: Flaw::LeftOut,
                start: comment.start,
                end: comment.end,
                known_at: broken.at,
            })),
            None if loses_text || stop == Stop::TooLarge => unmended,
            None => Some(Found::Mendable(fault, broken.end)),
        }
    }

    /// Whether more was meant to follow the last broken message: the text ends there, or it stops after a comma or
    /// inside a data value.
    pub fn broken_may_be_cut(&self) -> bool {
        let Some(broken) = &self.broken else {
            return self.ended;
        };
        self.ended || broken.after_end.goes_on || self.stops_in_data(broken)
    }

    fn stops_in_data(&self, broken: &BrokenMessage) -> bool {
        let Some(plain) = mend::plain(&Draft::of(&self.window.value()[..broken.end])) else {
            return false;
        };
        let mut lexer = Lexer::new(self.max_nesting);
        lexer.run_through(plain.text());
        let tape = Tape {
            text: plain.text(),
            tokens: lexer.tokens(),
        };
        match Update::of(tape) {
            Some(Update::WithoutValue) => true,
            // The envelope and the body are two.
            Some(Update::With(_)) => broken.due.len() > 2,
            None => false,
        }
    }

    /// How many bytes of the last broken message had to be read to know its end.
    pub fn broken_known_at(&self) -> usize {
        self.broken
            .as_ref()
            .map_or(0, |broken| broken.at.max(broken.fault.known_at))
    }

    /// The broken message has been mended, so reading goes on after it and not from its fault.
    pub fn pass_mended(&mut self) {
        let Some(broken) = self.broken.take() else {
            return;
        };
        self.window.seek(broken.end);
        let one_line = !self.window.value()[..broken.end].contains(&b'\n');
        self.seen.jsonl |= one_line && self.list.is_none();
        let closers = if broken.is_whole() {
            Closers::Extra
        } else {
            self.forgive_list();
            Closers::Forgiven
        };
        self.region = match (self.framing, self.list) {
            (Framing::Jsonl, _) => Region::Line(Line::Used),
            (_, Some(_)) => Region::List(Expect::Separator),
            (_, None) => Region::Gap(closers),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::testing::framer;

    /// The framer after a broken message, and the length that the message was meant to have.
    fn meant(text: &str) -> (Framer, Option<usize>) {
        let mut framer = framer(Framing::Auto, true);
        framer.feed(text.as_bytes());
        assert_eq!(framer.next(), Found::Open);
        match framer.next() {
            Found::Mendable(_, length) => (framer, Some(length)),
            _ => (framer, None),
        }
    }

    #[test]
    fn a_message_on_one_line_ends_at_its_last_closer_and_reading_goes_on_there() {
        let line = r#"{"a":[1},"b":"]"}"#;
        let (mut framer, length) = meant(&format!("{line}\nBye."));
        assert_eq!(length, Some(line.len()));
        assert!(!framer.broken_may_be_cut());
        framer.pass_mended();
        assert_eq!(framer.next(), Found::Text("Bye.".to_owned()));
    }

    #[test]
    fn a_key_after_the_last_closer_cannot_be_mended() {
        assert_eq!(meant("{\"a\":[1},\"b\":2\n").1, None);
    }

    #[test]
    fn a_comma_after_it_shows_that_more_was_meant() {
        assert!(meant("{\"a\":[1},\n").0.broken_may_be_cut());
    }
}
