//! Under repair, finding where a message with broken punctuation was meant to end.

use super::{
    Closers, Flaw, Found, Framer, Region, SyntaxFault,
    ahead::{Ahead, Miss},
    between::Line,
    quoted::Quoting,
    update::Update,
};
use crate::{
    frame::Framing,
    json::{Expect, is_space},
};

/// The message, and how far the search for its end has come. Offsets count from its start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BrokenMessage {
    fault: SyntaxFault,
    /// The next byte to look at.
    at: usize,
    /// One past the last closer.
    end: usize,
    string: Quoting,
    one_line: bool,
}

impl Flaw {
    /// Whether adding or removing closers and trailing commas could mend it.
    pub fn is_punctuation(self) -> bool {
        matches!(
            self,
            Self::MissingEnvelopeBrace
                | Self::Unclosed(_)
                | Self::Mismatched { .. }
                | Self::ExtraCloser(_)
                | Self::TrailingComma
        )
    }
}

impl Framer {
    pub(super) fn begin_broken(&mut self, fault: SyntaxFault) {
        let tape = self.tape();
        let end = tape.tokens.last().map_or(0, |token| token.end as usize);
        let one_line = !tape.text[..end].contains(&b'\n');
        self.broken = Some(Box::new(BrokenMessage {
            fault,
            at: end,
            end,
            string: Quoting::Outside,
            one_line,
        }));
        self.region = Region::BrokenMessage;
    }

    /// Reads on to the end of the line, the next message, or the first byte that cannot be JSON.
    #[cold]
    pub(super) fn follow_broken(&mut self) -> Option<Found> {
        let text = self.window.value();
        let mut broken = **self.broken.as_ref()?;
        while let Some(&byte) = text.get(broken.at).filter(|_| broken.at < self.max_bytes) {
            if matches!(byte, b'{' | b'[') {
                match self.restart(
                    Ahead::new(&text[broken.at..], self.ended),
                    text[broken.at - 1] == b'\n',
                ) {
                    Err(Miss::No) => {}
                    Err(Miss::NotYet) => break,
                    Ok(length) => {
                        return self.end_broken(BrokenMessage {
                            at: broken.at + length,
                            ..broken
                        });
                    }
                }
            }
            broken.at += 1;
            match (broken.string, byte) {
                (string, b'\n') if broken.one_line || string != Quoting::Outside => {
                    return self.end_broken(broken);
                }
                (Quoting::Inside | Quoting::Escape, _) | (_, b'"') => {
                    broken.string = broken.string.after(byte)
                }
                (_, b'}' | b']') => broken.end = broken.at,
                _ if is_space(byte) || b"{[,:+-.0123456789Eaeflnrstu".contains(&byte) => {}
                _ => return self.end_broken(broken),
            }
        }
        if self.ended || broken.at >= self.max_bytes {
            return self.end_broken(broken);
        }
        **self.broken.as_mut()? = broken;
        Some(Found::Wait)
    }

    fn end_broken(&mut self, broken: BrokenMessage) -> Option<Found> {
        **self.broken.as_mut()? = broken;
        // A key or a string after the last closer would be lost in any mending.
        let leftover = self.window.value()[broken.end..broken.at]
            .split(|byte| b"{[".contains(byte))
            .next();
        let is_mendable = !leftover.is_some_and(|text| text.contains(&b'"'));
        self.give_up(broken.fault);
        Some(if is_mendable {
            Found::Mendable(broken.fault, broken.end)
        } else {
            Found::Broken(broken.fault)
        })
    }

    /// Whether more was meant to follow the last broken message: the text ends there, or it stops after a comma or
    /// inside a data value.
    pub fn broken_may_be_cut(&self) -> bool {
        let Some(broken) = &self.broken else {
            return self.ended;
        };
        let tape = self.tape();
        let stops_after_comma = self.list.is_none()
            && tape.text[broken.end..broken.at]
                .trim_ascii_start()
                .starts_with(b",");
        let is_all_read = tape
            .tokens
            .last()
            .is_some_and(|token| token.end as usize == broken.end);
        let is_open = |value| tape.token(value).next > tape.len();
        let stops_in_data = match Update::of(tape) {
            Some(Update::WithoutValue) => true,
            Some(Update::With(value)) => is_all_read && is_open(value),
            None => false,
        };
        self.ended || stops_after_comma || stops_in_data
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
        self.seen.jsonl |= broken.one_line && self.list.is_none();
        self.forgive_list();
        self.region = match (self.framing, self.list) {
            (Framing::Jsonl, _) => Region::Line(Line::Used),
            (_, Some(_)) => Region::List(Expect::Separator),
            (_, None) => Region::Gap(Closers::Forgiven),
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
