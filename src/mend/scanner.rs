//! Tells the strings and comments of text that is nearly JSON from what stands between them.
//!
//! The framer uses it to find the end of a broken message as the bytes arrive, and `plain` to rewrite that message, so
//! the two agree. A quote is taken for text only where closing the string would leave no JSON to read.

/// How many spaces may stand between a closing quote and the punctuation that shows it to be one.
const MAX_GAP: usize = 8;

/// The first byte of every curly quote.
pub const CURLY: u8 = 0xE2;

/// The next few bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    /// One byte outside strings and comments. A line break is always outside a string.
    Bare(u8),
    OpenQuote(Quote),
    /// A character of a string, a part of one, or an escape.
    Text(Quote),
    CloseQuote(Quote),
    OpenComment,
    /// More of the comment.
    Comment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    Double,
    Single,
    CurlyDouble,
    CurlySingle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Nothing,
    String(Quote),
    LineComment,
    BlockComment,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Scanner {
    within: Within,
    /// In a curly string, how many quotations in curly quotes are open.
    curly_quotations: u32,
    /// In a curly string, whether one in straight quotes is.
    in_straight_quotation: bool,
}

/// The text from an offset on. Each method gives `None` if it needs a byte that has not come.
#[derive(Clone, Copy)]
struct Rest<'a> {
    text: &'a [u8],
    at: usize,
    ended: bool,
}

impl Rest<'_> {
    /// Past the end of a text that has ended, there are line breaks.
    fn byte(self, offset: usize) -> Option<u8> {
        match self.text.get(self.at + offset) {
            None if self.ended => Some(b'\n'),
            byte => byte.copied(),
        }
    }

    /// The quote that comes next, or else a space.
    fn quote(self) -> Option<char> {
        Some(match self.byte(0)? {
            b'"' => '"',
            b'\'' => '\'',
            CURLY => match [self.byte(1)?, self.byte(2)?] {
                [0x80, 0x98] => '‘',
                [0x80, 0x99] => '’',
                [0x80, 0x9C] => '“',
                [0x80, 0x9D] => '”',
                _ => ' ',
            },
            _ => ' ',
        })
    }

    /// Whether the quote that comes next is followed by what may follow a string.
    fn ends_value(self, quote: char) -> Option<bool> {
        for offset in quote.len_utf8()..=MAX_GAP {
            match self.byte(offset)? {
                b' ' | b'\t' | b'\r' => {}
                byte => return Some(b",:}]\n/#".contains(&byte)),
            }
        }
        Some(true)
    }

    /// Whether it stands between two letters or two words, as in "it's" and "the dogs' bowls".
    fn is_apostrophe(self, quote: char) -> Option<bool> {
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || (byte >= 0x80 && byte != CURLY);
        if !self.text[..self.at].last().copied().is_some_and(is_letter) {
            return Some(false);
        }
        Some(is_letter(match self.byte(quote.len_utf8())? {
            b' ' => self.byte(quote.len_utf8() + 1)?,
            byte => byte,
        }))
    }
}

impl Scanner {
    /// The lexeme at `at` and its length, or `None` if that takes more text. Calls must follow one another.
    pub fn next(&mut self, text: &[u8], at: usize, ended: bool) -> Option<(Lexeme, usize)> {
        let byte = *text.get(at)?;
        let rest = Rest { text, at, ended };
        match (self.within, byte) {
            (Within::Nothing, _) => self.outside(byte, rest),
            (Within::String(_), b'\n') | (Within::LineComment, b'\n' | b'\r') => {
                self.within = Within::Nothing;
                Some((Lexeme::Bare(byte), 1))
            }
            (Within::String(quote), b'\\') if rest.byte(1)? != b'\n' => {
                Some((Lexeme::Text(quote), 2))
            }
            (Within::String(quote), _) => self.in_string(quote, rest),
            (Within::BlockComment, b'*') if rest.byte(1)? == b'/' => {
                self.within = Within::Nothing;
                Some((Lexeme::Comment, 2))
            }
            _ => Some((Lexeme::Comment, 1)),
        }
    }

    /// The quote of the string that is open.
    pub fn quote(&self) -> Option<Quote> {
        match self.within {
            Within::String(quote) => Some(quote),
            _ => None,
        }
    }

    pub fn in_comment(&self) -> bool {
        self.in_line_comment() || self.in_block_comment()
    }

    pub fn in_line_comment(&self) -> bool {
        self.within == Within::LineComment
    }

    pub fn in_block_comment(&self) -> bool {
        self.within == Within::BlockComment
    }

    fn outside(&mut self, byte: u8, rest: Rest<'_>) -> Option<(Lexeme, usize)> {
        if matches!(byte, b'/' | b'#') {
            self.within = match &[byte, rest.byte(1)?] {
                // With no space, a `#` may start a colour or a tag that has lost its quotes.
                b"//" | b"# " => Within::LineComment,
                b"/*" => Within::BlockComment,
                _ => return Some((Lexeme::Bare(byte), 1)),
            };
            return Some((Lexeme::OpenComment, 2));
        }
        let mark = rest.quote()?;
        let quote = match mark {
            '"' => Quote::Double,
            '\'' => Quote::Single,
            '“' | '”' => Quote::CurlyDouble,
            '‘' | '’' => Quote::CurlySingle,
            _ => return Some((Lexeme::Bare(byte), 1)),
        };
        *self = Self {
            within: Within::String(quote),
            ..Self::default()
        };
        Some((Lexeme::OpenQuote(quote), mark.len_utf8()))
    }

    fn in_string(&mut self, quote: Quote, rest: Rest<'_>) -> Option<(Lexeme, usize)> {
        let mark = rest.quote()?;
        let closes = match (quote, mark) {
            (Quote::Double, '"') => true,
            (Quote::Single, '\'') | (Quote::CurlySingle, '’') => !rest.is_apostrophe(mark)?,
            (Quote::CurlyDouble, '”') if self.curly_quotations > 0 => {
                self.curly_quotations -= 1;
                false
            }
            (Quote::CurlyDouble, '”') => true,
            (Quote::CurlyDouble, '“') => {
                let closes = rest.ends_value(mark)?;
                self.curly_quotations += u32::from(!closes);
                closes
            }
            (Quote::CurlyDouble, '"') => {
                let closes = !self.in_straight_quotation && rest.ends_value(mark)?;
                self.in_straight_quotation = !self.in_straight_quotation;
                closes
            }
            _ => false,
        };
        if closes {
            self.within = Within::Nothing;
            return Some((Lexeme::CloseQuote(quote), mark.len_utf8()));
        }
        Some((Lexeme::Text(quote), mark.len_utf8()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lexeme_is_given_only_once_more_text_cannot_change_it() {
        let text = r#"{'it's': “a “b”, "c"” /* '*/, ‘dogs’ bowl’: "\"" # x"#.as_bytes();
        let mut scanner = Scanner::default();
        let mut at = 0;
        while at < text.len() {
            let before = scanner;
            let whole = scanner.next(text, at, true).unwrap();
            for cut in at..text.len() {
                let early = { before }.next(&text[..cut], at, false);
                assert!(early.is_none_or(|early| early == whole), "{at} {cut}");
            }
            at += whole.1;
        }
        assert!(scanner.in_line_comment());
    }
}
