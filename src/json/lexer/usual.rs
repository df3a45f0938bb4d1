//! The lexer's hot loop, over lexemes that are whole and plain.

use std::hint::cold_path;

use super::{Lexer, Pause};
use crate::json::{Expect, Kind, Problem, Step, SyntaxError, number, string::Stops};

impl Lexer {
    /// It calls nothing, so its state stays in registers, and the usual order of lexemes
    /// runs straight through its loop, so each branch is easy to predict.
    #[inline(never)]
    pub(super) fn usual_lexemes(&mut self, text: &[u8]) -> Pause {
        let mut pos = self.pos;
        let mut expect = self.expect;
        let mut stops = Stops::NONE;
        let pause = 'lexemes: loop {
            let Some(mut byte) = text.get(pos).copied() else {
                break Pause::MORE;
            };
            if byte == b'"' && expect.takes_key() {
                let open = pos;
                let stop = stops.after(text, pos);
                if text.get(stop) != Some(&b'"') {
                    break self.leave_string(text, stop);
                }
                if !self.push(Kind::Key, open, stop + 1, false) {
                    break Pause::Full;
                }
                pos = stop + 1;
                expect = Expect::Colon;
                if self.level.keys.insert(text, open, stop) {
                    cold_path();
                    break Pause::Suspect;
                }
                let [b':', next, ..] = text[pos..] else {
                    continue;
                };
                pos += 1;
                expect = Expect::Value;
                byte = next;
                if byte == b' ' {
                    pos += 1;
                    let Some(&next) = text.get(pos) else { continue };
                    byte = next;
                }
            }
            if byte == b'"' && expect.takes_value() {
                let stop = stops.after(text, pos);
                if text.get(stop) != Some(&b'"') {
                    break self.leave_string(text, stop);
                }
                if !self.push(Kind::String, pos, stop + 1, false) {
                    break Pause::Full;
                }
                pos = stop + 1;
            } else if byte | 0x20 == b'{' && expect.takes_value() {
                let depth = self.outer.len();
                if depth >= self.max_depth {
                    cold_path();
                    break self.fail(SyntaxError::at(pos, Problem::TooDeep));
                }
                let opened = match byte {
                    b'{' => self
                        .open(pos, Kind::Object, Expect::Key)
                        .then_some(Expect::FirstKey),
                    _ => self
                        .open(pos, Kind::Array, Expect::Item)
                        .then_some(Expect::FirstItem),
                };
                let Some(first) = opened else {
                    break Pause::Full;
                };
                pos += 1;
                expect = first;
                if byte == b'[' && depth == 1 {
                    break Pause::Step(Step::Opened);
                }
                continue;
            } else if byte == b':' && expect == Expect::Colon {
                pos += 1;
                expect = Expect::Value;
                continue;
            } else if byte <= b' ' {
                match byte {
                    b' ' | b'\t' | b'\r' => pos += 1,
                    b'\n' if self.multiline => pos = indentation_end(text, pos + 1),
                    b'\n' => {
                        pos += 1;
                        self.multiline = true;
                        break Pause::Step(Step::LineBreak);
                    }
                    _ => break self.fail(SyntaxError::at(pos, Problem::Unexpected)),
                }
                continue;
            } else if !self.separates(byte, expect) {
                if !expect.takes_value() {
                    cold_path();
                    break self.fail(SyntaxError::at(pos, Problem::Unexpected));
                }
                let Some((kind, length)) = bare_scalar(&text[pos..]) else {
                    break self.leave_at(pos + 1);
                };
                if !self.push(kind, pos, pos + length, false) {
                    break Pause::Full;
                }
                pos += length;
            }
            // Closers and a comma may come now.
            expect = loop {
                expect = Expect::Separator;
                match (self.level.after_comma, text.get(pos)) {
                    (Expect::Value, _) => break 'lexemes Pause::Step(Step::Done),
                    (next, Some(b',')) => {
                        pos += 1;
                        break next;
                    }
                    (_, Some(&closer)) if closer == self.level.closer => match self.close(pos) {
                        true => pos += 1,
                        false => break 'lexemes Pause::Full,
                    },
                    _ => break expect,
                }
            };
        };
        self.pos = pos;
        self.expect = expect;
        pause
    }

    /// Leaves a lexeme to [`Lexer::resume`].
    #[inline(always)]
    fn leave_at(&mut self, scanned: usize) -> Pause {
        self.scanned = scanned;
        Pause::Next
    }

    /// The same for a string, of which there may be nothing more to read.
    #[inline(always)]
    fn leave_string(&mut self, text: &[u8], scanned: usize) -> Pause {
        let next = self.leave_at(scanned);
        if scanned == text.len() {
            Pause::MORE
        } else {
            next
        }
    }

    /// Whether a byte is a comma or a closer that may stand here.
    #[inline(always)]
    fn separates(&self, byte: u8, expect: Expect) -> bool {
        match expect {
            Expect::Separator => byte == b',' || byte == self.level.closer,
            Expect::FirstKey | Expect::FirstItem => byte == self.level.closer,
            _ => false,
        }
    }
}

/// The kind and length of the literal or the plain number that `text` starts with, once it is certain.
#[inline(always)]
pub(super) fn bare_scalar(text: &[u8]) -> Option<(Kind, usize)> {
    match text {
        [b't', b'r', b'u', b'e', ..] => Some((Kind::True, 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => Some((Kind::False, 5)),
        [b'n', b'u', b'l', b'l', ..] => Some((Kind::Null, 4)),
        _ => number::plain_length(text).map(|length| (Kind::Number, length)),
    }
}

/// Passes over spaces, eight at a time.
#[inline(always)]
fn indentation_end(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        let others = u64::from_le_bytes(*block) ^ u64::from_le_bytes([b' '; 8]);
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            break;
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_pauses_at_a_top_level_list_and_at_the_first_line_break_only() {
        let mut lexer = Lexer::new(8);
        let text = b"{\"a\":[[\n],\n          1]}";
        let steps = [lexer.run(text), lexer.run(text), lexer.run(text)];
        assert_eq!(steps, [Step::Opened, Step::LineBreak, Step::Done]);
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let mut lexer = Lexer::new(2);
        assert_eq!(lexer.run_through(b"[[["), Step::Error);
        assert_eq!(lexer.error(), SyntaxError::at(2, Problem::TooDeep));
    }
}
