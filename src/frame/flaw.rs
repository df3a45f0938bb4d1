//! Tells from a syntax error what the model most likely did.

use crate::json::{Expect, Lexer, Problem, SyntaxError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    MissingEnvelopeBrace,
    /// This closer was dropped.
    Unclosed(u8),
    Mismatched {
        found: u8,
        wanted: u8,
    },
    /// A closer after a whole message.
    ExtraCloser(u8),
    /// More members follow a whole message.
    EndedEarly,
    TrailingComma,
    MissingComma,
    /// Under repair, a comment, a wrong quote or JSON in a string, which starts with this byte and can be read.
    Loose(u8),
    /// Under repair, a comment stands for something that the model did not write.
    LeftOut,
    /// Under repair, a line comment runs on over a message.
    CommentedOut,
    /// A list of messages holds something else.
    NotAMessage,
    /// A wrapper holds an operation outside its list.
    BesideList,
    /// A wrapper's string ends inside the JSON that it holds.
    StringEnded,
    /// Prose holds a message's kind and body, but not its start.
    Headless,
    /// A block holds nothing.
    EmptyBlock,
    /// A block holds something other than messages.
    NotInBlock,
    /// A fence with the label `a2ui` holds something other than messages.
    NotAsMarked,
    /// A block in `<a2ui>` tags is not JSON.
    Express,
    /// A byte that cannot stand where this was expected.
    Unexpected(u8, Expect),
    /// Something wrong inside a string, a number or a literal, or nesting past the limit.
    Lexeme(Problem),
    StrayText(u8),
    Truncated,
    TooLarge,
    /// The text is a vendor's event stream.
    EventStream,
}

impl Flaw {
    /// Whether, after a whole body, it shows that no more of the message was to come.
    pub fn lacks_only_closer(self) -> bool {
        matches!(
            self,
            Self::MissingEnvelopeBrace | Self::Mismatched { .. } | Self::TrailingComma
        )
    }

    /// Whether it stands for messages that were not read, and that might have defined anything.
    pub fn hides_messages(self) -> bool {
        matches!(
            self,
            Self::Truncated
                | Self::LeftOut
                | Self::CommentedOut
                | Self::BesideList
                | Self::StringEnded
                | Self::Headless
                | Self::NotInBlock
                | Self::NotAsMarked
                | Self::Express
        )
    }
}

/// A syntax fault. Its offsets count from the framer's origin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SyntaxFault {
    pub flaw: Flaw,
    pub start: usize,
    pub end: usize,
    pub known_at: usize,
}

impl SyntaxFault {
    pub(super) fn at(byte: usize, flaw: Flaw) -> Self {
        Self {
            flaw,
            start: byte,
            end: byte + 1,
            known_at: byte + 1,
        }
    }

    /// A dropped closer, shown where it belongs: after the last lexeme.
    fn dropped(lexer: &Lexer, body_closed: bool, known_at: usize) -> Self {
        let flaw = if body_closed {
            Flaw::MissingEnvelopeBrace
        } else {
            Flaw::Unclosed(closer(lexer))
        };
        let start = lexer.tokens().last().map_or(0, |token| token.end as usize);
        Self {
            flaw,
            start,
            end: start,
            known_at,
        }
    }
}

fn closer(lexer: &Lexer) -> u8 {
    if lexer.in_array() { b']' } else { b'}' }
}

/// The input ends, `length` bytes into a value.
pub fn at_end(lexer: &Lexer, body_closed: bool, length: usize) -> SyntaxFault {
    if body_closed && lexer.expect() == Expect::Separator {
        return SyntaxFault::dropped(lexer, true, length);
    }
    SyntaxFault {
        flaw: Flaw::Truncated,
        start: length,
        end: length,
        known_at: length,
    }
}

/// The line ends inside a message that must fit on it.
pub fn at_line_end(lexer: &Lexer, body_closed: bool) -> SyntaxFault {
    SyntaxFault::dropped(lexer, body_closed, lexer.pos())
}

pub fn of_error(lexer: &Lexer, body_closed: bool, text: &[u8]) -> SyntaxFault {
    let SyntaxError { start, at, problem } = lexer.error();
    if problem != Problem::Unexpected {
        let end = match problem {
            Problem::BadNumber => at,
            Problem::BadUtf8 => start + 1,
            _ => at + 1,
        };
        return SyntaxFault {
            flaw: Flaw::Lexeme(problem),
            start,
            end,
            known_at: at + 1,
        };
    }
    let byte = text[at];
    let expect = lexer.expect();
    let wanted = closer(lexer);
    let last_end = lexer.tokens().last().map_or(0, |token| token.end as usize);
    let starts_line = at > 0 && text[at - 1] == b'\n';
    let after_line_break = text[last_end..at].contains(&b'\n');
    let dropped = SyntaxFault::dropped(lexer, body_closed, at + 1);
    let flaw = match (expect, byte) {
        (Expect::Key | Expect::Item, _) if byte == wanted => {
            let comma = last_end + memchr::memchr(b',', &text[last_end..at]).unwrap_or(0);
            return SyntaxFault {
                known_at: at + 1,
                ..SyntaxFault::at(comma, Flaw::TrailingComma)
            };
        }
        (Expect::Separator, b'"') if !(body_closed && after_line_break) => Flaw::MissingComma,
        (Expect::Separator, b'/' | b'#' | b'\'' | b';') if !after_line_break || !body_closed => {
            Flaw::Unexpected(byte, expect)
        }
        (Expect::Separator, _) | (Expect::Key, b'{' | b']') if body_closed => return dropped,
        (
            Expect::Separator | Expect::FirstKey | Expect::FirstItem | Expect::Key | Expect::Item,
            b'}' | b']',
        ) => Flaw::Mismatched {
            found: byte,
            wanted,
        },
        (Expect::Separator, b'{' | b'[') if lexer.in_array() && !starts_line => Flaw::MissingComma,
        // What follows belongs to a container further out: the next item, a key's colon, or the end of the block.
        (Expect::Separator | Expect::Key, b'{' | b'[') => return dropped,
        (Expect::Separator, b':') if lexer.in_array() => {
            return SyntaxFault::at(at, Flaw::Unclosed(b']'));
        }
        (Expect::Separator, b'`' | b'<') if !text[..at].ends_with(b"\"") => return dropped,
        (Expect::Separator, _) if starts_line => return dropped,
        _ => Flaw::Unexpected(byte, expect),
    };
    SyntaxFault::at(at, flaw)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::testing::read;

    #[test]
    fn a_syntax_error_is_named_for_its_likely_cause() {
        for (text, flaw) in [
            (r#"{"a":[1,]}"#, Flaw::TrailingComma),
            (r#"{"a":1 "b":2}"#, Flaw::MissingComma),
            (
                r#"{"a":[1}"#,
                Flaw::Mismatched {
                    found: b'}',
                    wanted: b']',
                },
            ),
            (r#"{"a":[1,"b":2}"#, Flaw::Unclosed(b']')),
            (r#"{"a":12px}"#, Flaw::Lexeme(Problem::BadNumber)),
            (r#"{"deleteSurface":{}"#, Flaw::MissingEnvelopeBrace),
            (r#"{"deleteSurface":{"#, Flaw::Truncated),
        ] {
            assert_eq!(read(text).flaws, [flaw], "{text}");
        }
    }
}
