//! The resumable lexer.
//!
//! [`Lexer::run`] is called again and again with the same text, longer each time. It checks the whole JSON grammar,
//! writes a token only once its lexeme is complete, and remembers how far it got inside an unfinished one. So the
//! tokens and errors do not depend on where the text was cut, and no byte is scanned twice.

use super::{
    Index, Kind, Tape, Token,
    keys::{Filter, KeyTable},
    number,
    string::{self, Contents, Scan, Stops},
};

/// What the grammar allows next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// A value: at the top, or after a colon.
    Value,
    /// An array's first item, or its end.
    FirstItem,
    /// An item, after a comma.
    Item,
    /// An object's first key, or its end.
    FirstKey,
    /// A key, after a comma.
    Key,
    Colon,
    /// A comma, or the end of the container.
    Separator,
}

impl Expect {
    #[inline(always)]
    pub fn takes_value(self) -> bool {
        matches!(self, Self::Value | Self::FirstItem | Self::Item)
    }

    #[inline(always)]
    pub fn takes_key(self) -> bool {
        matches!(self, Self::FirstKey | Self::Key)
    }
}

/// Why [`Lexer::run`] returned. After any but `Done` and `Error` it can be run again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The text has run out.
    More,
    /// The value is complete.
    Done,
    /// The newest token opens a container directly inside the top one.
    Opened,
    /// The value's first line break has just been read.
    LineBreak,
    /// The newest token is a key that its object already has.
    DuplicateKey,
    /// See [`Lexer::error`].
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    /// A byte that the grammar does not allow here.
    Unexpected,
    BadLiteral,
    BadNumber,
    BadEscape,
    LoneSurrogate,
    LineBreakInString,
    ControlInString,
    BadUtf8,
    TooDeep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SyntaxError {
    /// The first byte at fault.
    pub start: usize,
    /// The byte that makes the fault certain.
    pub at: usize,
    pub problem: Problem,
}

impl SyntaxError {
    pub fn at(at: usize, problem: Problem) -> Self {
        Self { start: at, at, problem }
    }
}

/// An open container.
#[derive(Debug, Clone, Copy)]
struct Level {
    token: Index,
    /// What follows a comma: `Key` in an object, `Item` in an array, and `Value` at the top, where none may come.
    after_comma: Expect,
    keys: Filter,
}

impl Level {
    fn new(token: Index, after_comma: Expect) -> Self {
        Self { token, after_comma, keys: Filter::default() }
    }
}

#[derive(Debug)]
pub struct Lexer {
    tokens: Vec<Token>,
    /// The start of the next lexeme, which may be unfinished.
    pos: usize,
    /// How far an unfinished string or number has been scanned.
    scanned: usize,
    contents: Contents,
    expect: Expect,
    level: Level,
    outer: Vec<Level>,
    keys: KeyTable,
    multiline: bool,
    error: SyntaxError,
    max_depth: usize,
}

impl Lexer {
    pub fn new(max_depth: usize) -> Self {
        Self {
            tokens: Vec::new(),
            pos: 0,
            scanned: 0,
            contents: Contents::default(),
            expect: Expect::Value,
            level: Level::new(0, Expect::Value),
            outer: Vec::new(),
            keys: KeyTable::default(),
            multiline: false,
            error: SyntaxError::at(0, Problem::Unexpected),
            max_depth,
        }
    }

    /// Makes ready for a new value, keeping the buffers.
    pub fn reset(&mut self) {
        self.tokens.clear();
        self.outer.clear();
        self.keys.clear();
        (self.pos, self.scanned, self.multiline) = (0, 0, false);
        (self.contents, self.expect, self.level) = (Contents::default(), Expect::Value, Level::new(0, Expect::Value));
    }

    /// Makes ready for the rest of an object, from just after one of its values.
    pub fn reset_inside_object(&mut self) {
        self.reset();
        self.tokens.push(Token { start: 0, end: 0, next: Token::OPEN, kind: Kind::Object, escaped: false });
        self.outer.push(self.level);
        (self.level, self.expect) = (Level::new(0, Expect::Key), Expect::Separator);
    }

    /// Gives back the room that an unusually large value took.
    pub fn shrink_to(&mut self, tokens: usize) {
        self.tokens.shrink_to(tokens);
    }

    #[inline]
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn into_tokens(self) -> Vec<Token> {
        self.tokens
    }

    pub fn pos(&self) -> usize {
        self.pos
    }

    pub fn depth(&self) -> usize {
        self.outer.len()
    }

    pub fn expect(&self) -> Expect {
        self.expect
    }

    pub fn in_array(&self) -> bool {
        self.level.after_comma == Expect::Item
    }

    pub fn is_multiline(&self) -> bool {
        self.multiline
    }

    /// What went wrong, after [`Step::Error`].
    pub fn error(&self) -> SyntaxError {
        self.error
    }

    /// Reads on through `text`, which starts with the value and holds at least what earlier calls were given.
    #[inline]
    pub fn run(&mut self, text: &[u8]) -> Step {
        let (mut pos, mut expect, mut stops) = (self.pos, self.expect, Stops::NONE);
        // The usual order of lexemes runs straight through the loop, so that each branch in it is easy to predict.
        let step = 'lexemes: loop {
            let Some(mut byte) = text.get(pos).copied() else { break Step::More };
            if byte == b'"' && expect.takes_key() {
                let start = pos;
                let escaped;
                (pos, escaped) = match self.string(text, start, &mut stops) {
                    Ok(string) => string,
                    Err(step) => break step,
                };
                self.push(Kind::Key, start, pos, escaped);
                expect = Expect::Colon;
                if self.repeats_key(text, &text[start..pos], escaped) {
                    break Step::DuplicateKey;
                }
                let Some(&[b':', next]) = text.get(pos..pos + 2) else { continue };
                (pos, expect, byte) = (pos + 1, Expect::Value, next);
            }
            if byte == b'"' && expect.takes_value() {
                let start = pos;
                let escaped;
                (pos, escaped) = match self.string(text, start, &mut stops) {
                    Ok(string) => string,
                    Err(step) => break step,
                };
                self.push(Kind::String, start, pos, escaped);
            } else if byte | 0x20 == b'{' && expect.takes_value() {
                if self.outer.len() >= self.max_depth {
                    break self.fail(SyntaxError::at(pos, Problem::TooDeep));
                }
                expect = self.open(byte, pos);
                pos += 1;
                if self.outer.len() == 2 {
                    break Step::Opened;
                }
                continue;
            } else {
                match byte {
                    b'}' | b']' if self.may_close(byte, expect) => {}
                    b',' if expect == Expect::Separator => {}
                    b':' if expect == Expect::Colon => {
                        (pos, expect) = (pos + 1, Expect::Value);
                        continue;
                    }
                    b' ' | b'\t' | b'\r' => {
                        pos += 1;
                        continue;
                    }
                    b'\n' if self.multiline => {
                        pos = indentation_end(text, pos + 1);
                        continue;
                    }
                    b'\n' => {
                        (pos, self.multiline) = (pos + 1, true);
                        break Step::LineBreak;
                    }
                    _ if expect.takes_value() => match self.bare_scalar(text, pos) {
                        Ok(end) => pos = end,
                        Err(step) => break step,
                    },
                    _ => break self.fail(SyntaxError::at(pos, Problem::Unexpected)),
                }
            }
            // Closers and a comma may come now.
            expect = loop {
                match (self.level.after_comma, text.get(pos)) {
                    (Expect::Value, _) => {
                        expect = Expect::Separator;
                        break 'lexemes Step::Done;
                    }
                    (next, Some(b',')) => {
                        pos += 1;
                        break next;
                    }
                    (Expect::Key, Some(b'}')) | (Expect::Item, Some(b']')) => {
                        self.close(pos);
                        pos += 1;
                    }
                    _ => break Expect::Separator,
                }
            };
        };
        (self.pos, self.expect) = (pos, expect);
        step
    }

    /// Runs to the end of the value, an error or the end of the text.
    pub fn run_through(&mut self, text: &[u8]) -> Step {
        loop {
            if let step @ (Step::More | Step::Done | Step::Error) = self.run(text) {
                return step;
            }
        }
    }

    /// Lets reading go on after an error, as if the comma before it were not there.
    pub fn forget_comma(&mut self) {
        self.expect = Expect::Separator;
    }

    /// Ends a number that stands alone at the end of the input, where no later byte can.
    pub fn finish(&mut self, text: &[u8]) -> Step {
        match text.get(self.pos) {
            Some(b'-' | b'0'..=b'9') if self.outer.is_empty() => match self.number(text, self.pos, text.len()) {
                Ok(end) => {
                    self.pos = end;
                    Step::Done
                }
                Err(_) => Step::More,
            },
            _ => Step::More,
        }
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize, escaped: bool) {
        let next = if kind.is_container() { Token::OPEN } else { self.tokens.len() as Index + 1 };
        self.tokens.push(Token { start: start as u32, end: end as u32, next, kind, escaped });
    }

    #[cold]
    fn fail(&mut self, error: SyntaxError) -> Step {
        self.error = error;
        Step::Error
    }

    /// The end of the string that opens at `start`, and whether it has escapes.
    #[inline(always)]
    fn string(&mut self, text: &[u8], start: usize, stops: &mut Stops) -> Result<(usize, bool), Step> {
        let stop = match stops.after(start) {
            Some(stop) if text.get(stop) == Some(&b'"') => return Ok((stop + 1, false)),
            Some(stop) => stop,
            None => stops.find(text, self.scanned.max(start + 1)),
        };
        match text.get(stop) {
            Some(b'"') if self.contents == Contents::default() => return Ok((stop + 1, false)),
            None => self.scanned = stop,
            Some(_) => match string::scan(text, start, stop, &mut self.contents) {
                Ok(Scan::Closed(quote)) => return Ok((quote + 1, std::mem::take(&mut self.contents).escaped)),
                Ok(Scan::Open(resume)) => self.scanned = resume,
                Err(error) => return Err(self.fail(error)),
            },
        }
        Err(Step::More)
    }

    #[inline(always)]
    fn repeats_key(&mut self, text: &[u8], quoted: &[u8], escaped: bool) -> bool {
        let Level { token, keys, .. } = &mut self.level;
        let suspect = if escaped { keys.insert(&string::unescape(quoted)) } else { keys.insert(quoted) };
        suspect && self.keys.repeats(Tape { text, tokens: &self.tokens }, *token, keys)
    }

    #[inline(always)]
    fn open(&mut self, bracket: u8, at: usize) -> Expect {
        let (kind, first, after_comma) = match bracket {
            b'{' => (Kind::Object, Expect::FirstKey, Expect::Key),
            _ => (Kind::Array, Expect::FirstItem, Expect::Item),
        };
        self.outer.push(self.level);
        self.level = Level::new(self.tokens.len() as Index, after_comma);
        self.push(kind, at, at + 1, false);
        first
    }

    #[inline(always)]
    fn may_close(&self, bracket: u8, expect: Expect) -> bool {
        let fits = self.level.after_comma == if bracket == b'}' { Expect::Key } else { Expect::Item };
        fits && matches!(expect, Expect::Separator | Expect::FirstKey | Expect::FirstItem)
    }

    #[inline(always)]
    fn close(&mut self, at: usize) {
        self.push(Kind::Close, at, at + 1, false);
        self.tokens[self.level.token as usize].next = self.tokens.len() as Index;
        self.level = self.outer.pop().unwrap_or(self.level);
    }

    /// Reads a number, `true`, `false` or `null`, and returns its end.
    #[inline]
    fn bare_scalar(&mut self, text: &[u8], start: usize) -> Result<usize, Step> {
        let (word, kind): (&[u8], _) = match text[start] {
            b't' => (b"true", Kind::True),
            b'f' => (b"false", Kind::False),
            b'n' => (b"null", Kind::Null),
            b'-' | b'0'..=b'9' => {
                let end = number::run_end(text, self.scanned.max(start));
                if end < text.len() {
                    return self.number(text, start, end);
                }
                self.scanned = end;
                return Err(Step::More);
            }
            _ => return Err(self.fail(SyntaxError::at(start, Problem::Unexpected))),
        };
        let at = start + word.iter().zip(&text[start..]).take_while(|(a, b)| a == b).count();
        if at == start + word.len() {
            self.push(kind, start, at, false);
            Ok(at)
        } else if at == text.len() {
            Err(Step::More)
        } else {
            Err(self.fail(SyntaxError { start, at, problem: Problem::BadLiteral }))
        }
    }

    #[inline]
    fn number(&mut self, text: &[u8], start: usize, end: usize) -> Result<usize, Step> {
        if !number::is_valid(&text[start..end]) {
            return Err(self.fail(SyntaxError { start, at: end, problem: Problem::BadNumber }));
        }
        self.push(Kind::Number, start, end, false);
        Ok(end)
    }
}

/// Passes over spaces, eight at a time.
#[inline]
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
