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
    /// The newest token opens an array directly inside the top one.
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

/// Why one of the lexer's own routines has stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Pause {
    Step(Step),
    /// The other routine is to go on.
    Next,
    /// There is no room for the next token.
    Full,
    /// The newest token is a key that its object may have already.
    Suspect,
}

impl Pause {
    const MORE: Self = Self::Step(Step::More);
}

/// An open container.
#[derive(Debug, Clone, Copy)]
struct Level {
    token: Index,
    /// What follows a comma: `Key` in an object, `Item` in an array, and `Value` at the top, where none may come.
    after_comma: Expect,
    closer: u8,
    keys: Filter,
}

impl Level {
    #[inline(always)]
    fn new(token: Index, after_comma: Expect) -> Self {
        let closer = match after_comma {
            Expect::Key => b'}',
            Expect::Item => b']',
            _ => 0,
        };
        Self { token, after_comma, closer, keys: Filter::default() }
    }
}

#[derive(Debug)]
pub struct Lexer {
    tokens: Vec<Token>,
    /// The start of the next lexeme, which may be unfinished.
    pos: usize,
    /// How far the lexeme at `pos` has been scanned, if this lies beyond it.
    scanned: usize,
    contents: Contents,
    expect: Expect,
    level: Level,
    /// The levels around it. They are moved field by field, since a wide load of narrow stores stalls the processor.
    outer: Vec<(Index, Expect, u8, Filter)>,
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
        self.make_room();
        self.open(0, Kind::Object, Expect::Key);
        (self.tokens[0].end, self.expect) = (0, Expect::Separator);
    }

    pub fn reserve(&mut self, tokens: usize) {
        self.tokens.reserve(tokens);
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
    #[inline(always)]
    pub fn run(&mut self, text: &[u8]) -> Step {
        loop {
            let mut pause = if self.scanned > self.pos { self.resume(text) } else { Pause::Next };
            if pause == Pause::Next {
                pause = self.usual_lexemes(text);
            }
            match pause {
                Pause::Step(step) => return step,
                Pause::Next => {}
                Pause::Full => self.make_room(),
                Pause::Suspect if self.repeats_key(text) => return Step::DuplicateKey,
                Pause::Suspect => {}
            }
        }
    }

    /// Reads whole, plain lexemes. It calls nothing, so its state stays in registers, and the usual order of lexemes
    /// runs straight through its loop, so each branch is easy to predict.
    #[inline(never)]
    fn usual_lexemes(&mut self, text: &[u8]) -> Pause {
        let (mut pos, mut expect, mut stops) = (self.pos, self.expect, Stops::NONE);
        let pause = 'lexemes: loop {
            let Some(mut byte) = text.get(pos).copied() else { break Pause::MORE };
            if byte == b'"' && expect.takes_key() {
                let (open, stop) = (pos, stops.after(text, pos));
                if text.get(stop) != Some(&b'"') {
                    break self.leave_at(stop);
                }
                if !self.push(Kind::Key, open, stop + 1, false) {
                    break Pause::Full;
                }
                (pos, expect) = (stop + 1, Expect::Colon);
                if self.level.keys.insert(text, open, stop) {
                    break Pause::Suspect;
                }
                let [b':', next, ..] = text[pos..] else { continue };
                (pos, expect, byte) = (pos + 1, Expect::Value, next);
            }
            if byte == b'"' && expect.takes_value() {
                let stop = stops.after(text, pos);
                if text.get(stop) != Some(&b'"') {
                    break self.leave_at(stop);
                }
                if !self.push(Kind::String, pos, stop + 1, false) {
                    break Pause::Full;
                }
                pos = stop + 1;
            } else if byte | 0x20 == b'{' && expect.takes_value() {
                let depth = self.outer.len();
                if depth >= self.max_depth {
                    break self.fail(SyntaxError::at(pos, Problem::TooDeep));
                }
                let opened = match byte {
                    b'{' => self.open(pos, Kind::Object, Expect::Key).then_some(Expect::FirstKey),
                    _ => self.open(pos, Kind::Array, Expect::Item).then_some(Expect::FirstItem),
                };
                let Some(first) = opened else { break Pause::Full };
                (pos, expect) = (pos + 1, first);
                if byte == b'[' && depth == 1 {
                    break Pause::Step(Step::Opened);
                }
                continue;
            } else if byte == b':' && expect == Expect::Colon {
                (pos, expect) = (pos + 1, Expect::Value);
                continue;
            } else if byte <= b' ' {
                match byte {
                    b' ' | b'\t' | b'\r' => pos += 1,
                    b'\n' if self.multiline => pos = indentation_end(text, pos + 1),
                    b'\n' => {
                        (pos, self.multiline) = (pos + 1, true);
                        break Pause::Step(Step::LineBreak);
                    }
                    _ => break self.fail(SyntaxError::at(pos, Problem::Unexpected)),
                }
                continue;
            } else if !self.separates(byte, expect) {
                if !expect.takes_value() {
                    break self.fail(SyntaxError::at(pos, Problem::Unexpected));
                }
                let Some((kind, length)) = bare_scalar(&text[pos..]) else { break self.leave_at(pos + 1) };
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
        (self.pos, self.expect) = (pos, expect);
        pause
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
        let is_whole = self.outer.is_empty() && text.get(self.pos..).is_some_and(number::is_valid);
        if !is_whole {
            return Step::More;
        }
        self.make_room();
        self.push(Kind::Number, self.pos, text.len(), false);
        self.pos = text.len();
        Step::Done
    }

    /// Writes a token, if there is room.
    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize, escaped: bool) -> bool {
        let next = if kind.is_container() { Token::OPEN } else { self.tokens.len() as Index + 1 };
        let has_room = self.tokens.len() != self.tokens.capacity();
        if has_room {
            self.tokens.push(Token { start: start as u32, end: end as u32, next, kind, escaped });
        }
        has_room
    }

    #[cold]
    fn make_room(&mut self) {
        self.tokens.reserve(32);
        self.outer.reserve(8);
    }

    #[inline(always)]
    fn fail(&mut self, error: SyntaxError) -> Pause {
        self.error = error;
        Pause::Step(Step::Error)
    }

    /// Leaves a lexeme to [`Lexer::resume`].
    #[inline(always)]
    fn leave_at(&mut self, scanned: usize) -> Pause {
        self.scanned = scanned;
        Pause::Next
    }

    /// Reads on in a lexeme that was unfinished, or that is not plain.
    #[inline(always)]
    fn resume(&mut self, text: &[u8]) -> Pause {
        let start = self.pos;
        if text[start] != b'"' {
            return self.resume_scalar(text);
        }
        self.scanned = string::plain_run::<true>(text, self.scanned);
        match text.get(self.scanned) {
            None => return Pause::MORE,
            Some(b'"') if self.contents == Contents::default() => {}
            Some(_) => match string::scan(text, start, self.scanned, &mut self.contents) {
                Ok(Scan::Closed(quote)) => self.scanned = quote,
                Ok(Scan::Open(resume)) => {
                    self.scanned = resume;
                    return Pause::MORE;
                }
                Err(error) => return self.fail(error),
            },
        }
        let (quote, escaped) = (self.scanned, self.contents.escaped);
        if self.expect.takes_value() {
            return self.end_scalar(Kind::String, quote + 1, escaped);
        }
        if !self.push(Kind::Key, start, quote + 1, escaped) {
            return Pause::Full;
        }
        (self.pos, self.expect, self.contents) = (quote + 1, Expect::Colon, Contents::default());
        let is_suspect = match escaped.then(|| string::unescape(&text[start..=quote])) {
            Some(said) => self.level.keys.insert(&said, 0, said.len() - 1),
            None => self.level.keys.insert(text, start, quote),
        };
        if is_suspect { Pause::Suspect } else { Pause::Next }
    }

    /// A number that is cut or has an exponent, part of a literal, or no value at all.
    #[inline(never)]
    fn resume_scalar(&mut self, text: &[u8]) -> Pause {
        let start = self.pos;
        if matches!(text[start], b'-' | b'0'..=b'9') {
            self.scanned = number::run_end(text, self.scanned);
            return match self.scanned {
                end if end == text.len() => Pause::MORE,
                end if number::is_valid(&text[start..end]) => self.end_scalar(Kind::Number, end, false),
                at => self.fail(SyntaxError { start, at, problem: Problem::BadNumber }),
            };
        }
        if let Some((kind, length)) = bare_scalar(&text[start..]) {
            return self.end_scalar(kind, start + length, false);
        }
        let shared = |word: &str| word.bytes().zip(&text[start..]).take_while(|(a, b)| a == *b).count();
        match start + shared("true").max(shared("false")).max(shared("null")) {
            at if at == text.len() => Pause::MORE,
            at if at == start => self.fail(SyntaxError::at(start, Problem::Unexpected)),
            at => self.fail(SyntaxError { start, at, problem: Problem::BadLiteral }),
        }
    }

    #[inline(always)]
    fn end_scalar(&mut self, kind: Kind, end: usize, escaped: bool) -> Pause {
        if !self.push(kind, self.pos, end, escaped) {
            return Pause::Full;
        }
        (self.pos, self.expect, self.contents) = (end, Expect::Separator, Contents::default());
        if self.outer.is_empty() { Pause::Step(Step::Done) } else { Pause::Next }
    }

    fn repeats_key(&mut self, text: &[u8]) -> bool {
        self.keys.repeats(Tape { text, tokens: &self.tokens }, self.level.token, &mut self.level.keys)
    }

    /// Opens a container, if there is room.
    #[inline(always)]
    fn open(&mut self, at: usize, kind: Kind, after_comma: Expect) -> bool {
        let token = self.tokens.len() as Index;
        let has_room = self.outer.len() != self.outer.capacity() && self.tokens.len() != self.tokens.capacity();
        if has_room {
            self.outer.push((self.level.token, self.level.after_comma, self.level.closer, self.level.keys));
            self.level = Level::new(token, after_comma);
            self.push(kind, at, at + 1, false);
        }
        has_room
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

    /// Closes a container, if there is room.
    #[inline(always)]
    fn close(&mut self, at: usize) -> bool {
        if !self.push(Kind::Close, at, at + 1, false) {
            return false;
        }
        let next = self.tokens.len() as Index;
        self.tokens[self.level.token as usize].next = next;
        if let Some((token, after_comma, closer, keys)) = self.outer.pop() {
            self.level = Level { token, after_comma, closer, keys };
        }
        true
    }
}

/// The kind and length of the literal or the plain number that `text` starts with, once it is certain.
#[inline(always)]
fn bare_scalar(text: &[u8]) -> Option<(Kind, usize)> {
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
