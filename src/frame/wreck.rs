//! Under repair, finding where a message with broken punctuation was meant to end.

use super::{
    Break, Closers, Flaw, Frame, Framer, Region,
    ahead::{Ahead, Miss},
    between::Line,
    quoted::Quoting,
    update::Update,
};
use crate::{
    frame::Framing,
    json::{Expect, is_space},
};

/// How far the search has come. Offsets count from the start of the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wreck {
    fault: Break,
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
    pub(super) fn begin_wreck(&mut self, fault: Break) {
        let tape = self.tape();
        let end = tape.tokens.last().map_or(0, |token| token.end as usize);
        let one_line = !tape.text[..end].contains(&b'\n');
        self.wreck = Some(Box::new(Wreck {
            fault,
            at: end,
            end,
            string: Quoting::Outside,
            one_line,
        }));
        self.region = Region::Wreck;
    }

    /// Reads on to the end of the line, the next message, or the first byte that cannot be JSON.
    #[cold]
    pub(super) fn follow_wreck(&mut self) -> Option<Frame> {
        let (text, mut wreck) = (self.window.value(), **self.wreck.as_ref()?);
        while let Some(&byte) = text.get(wreck.at).filter(|_| wreck.at < self.max_bytes) {
            if matches!(byte, b'{' | b'[') {
                match self.restart(
                    Ahead::new(&text[wreck.at..], self.ended),
                    text[wreck.at - 1] == b'\n',
                ) {
                    Err(Miss::No) => {}
                    Err(Miss::NotYet) => break,
                    Ok(length) => {
                        return self.end_wreck(Wreck {
                            at: wreck.at + length,
                            ..wreck
                        });
                    }
                }
            }
            wreck.at += 1;
            match (wreck.string, byte) {
                (string, b'\n') if wreck.one_line || string != Quoting::Outside => {
                    return self.end_wreck(wreck);
                }
                (Quoting::Inside | Quoting::Escape, _) | (_, b'"') => {
                    wreck.string = wreck.string.after(byte)
                }
                (_, b'}' | b']') => wreck.end = wreck.at,
                _ if is_space(byte) || b"{[,:+-.0123456789Eaeflnrstu".contains(&byte) => {}
                _ => return self.end_wreck(wreck),
            }
        }
        if self.ended || wreck.at >= self.max_bytes {
            return self.end_wreck(wreck);
        }
        **self.wreck.as_mut()? = wreck;
        Some(Frame::Wait)
    }

    fn end_wreck(&mut self, wreck: Wreck) -> Option<Frame> {
        **self.wreck.as_mut()? = wreck;
        // A key or a string after the last closer would be lost in any mending.
        let leftover = self.window.value()[wreck.end..wreck.at]
            .split(|byte| b"{[".contains(byte))
            .next();
        let is_mendable = !leftover.is_some_and(|text| text.contains(&b'"'));
        self.broken(wreck.fault);
        Some(if is_mendable {
            Frame::Wrecked(wreck.fault, wreck.end)
        } else {
            Frame::Broken(wreck.fault)
        })
    }

    /// Whether more was meant to follow the last wreck: the text ends there, or the wreck stops after a comma or
    /// inside a data value.
    pub fn wreck_may_be_cut(&self) -> bool {
        let Some(wreck) = &self.wreck else {
            return self.ended;
        };
        let tape = self.tape();
        let stops_after_comma = self.list.is_none()
            && tape.text[wreck.end..wreck.at]
                .trim_ascii_start()
                .starts_with(b",");
        let is_all_read = tape
            .tokens
            .last()
            .is_some_and(|token| token.end as usize == wreck.end);
        let is_open = |value| tape.token(value).next > tape.len();
        let stops_in_data = match Update::of(tape) {
            Some(Update::WithoutValue) => true,
            Some(Update::With(value)) => is_all_read && is_open(value),
            None => false,
        };
        self.ended || stops_after_comma || stops_in_data
    }

    /// How many bytes of the last wreck had to be read to know its end.
    pub fn certain_at(&self) -> usize {
        self.wreck
            .as_ref()
            .map_or(0, |wreck| wreck.at.max(wreck.fault.known_at))
    }

    /// The wreck has been mended, so reading goes on after it and not from its fault.
    pub fn pass_wreck(&mut self) {
        let Some(wreck) = self.wreck.take() else {
            return;
        };
        self.window.seek(wreck.end);
        self.seen.jsonl |= wreck.one_line && self.list.is_none();
        self.forgive_list();
        self.region = match (self.framing, self.list) {
            (Framing::Jsonl, _) => Region::Line(Line::Used),
            (_, Some(_)) => Region::List(Expect::Separator),
            (_, None) => Region::Gap(Closers::Forgiven),
        };
    }
}
