//! The resumable lexer.
//!
//! [`Lexer::run`] is called again and again with the same text, longer each time. It checks the whole JSON grammar,
//! writes a token only once its lexeme is complete, and remembers how far it got inside an unfinished one. So the
//! tokens and errors do not depend on where the text was cut, and time is linear however it was.

mod resume;
mod usual;

use super::{
    Expect, Index, Kind, Problem, Step, SyntaxError, Tape, Token,
    keys::{Filter, KeyTable},
    number,
    string::Contents,
};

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
        Self {
            token,
            after_comma,
            closer,
            keys: Filter::default(),
        }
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
    /// The closer is widened, or the compiler would join it to its neighbour.
    outer: Vec<(Index, Expect, u32, Filter)>,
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
        self.pos = 0;
        self.scanned = 0;
        self.multiline = false;
        self.contents = Contents::default();
        self.expect = Expect::Value;
        self.level = Level::new(0, Expect::Value);
    }

    /// Makes ready for the rest of an object, from just after one of its values.
    pub fn reset_inside_object(&mut self) {
        self.reset();
        self.make_room();
        self.open(0, Kind::Object, Expect::Key);
        self.tokens[0].end = 0;
        self.expect = Expect::Separator;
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
            let mut pause = if self.scanned > self.pos {
                self.resume(text)
            } else {
                Pause::Next
            };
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
        self.scanned = self.pos;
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
        let next = if kind.is_container() {
            Token::OPEN
        } else {
            self.tokens.len() as Index + 1
        };
        let has_room = self.tokens.len() != self.tokens.capacity();
        if has_room {
            self.tokens.push(Token {
                start: start as u32,
                end: end as u32,
                next,
                kind,
                escaped,
            });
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

    fn repeats_key(&mut self, text: &[u8]) -> bool {
        self.keys.repeats(
            Tape {
                text,
                tokens: &self.tokens,
            },
            self.level.token,
            &mut self.level.keys,
        )
    }

    /// Opens a container, if there is room.
    #[inline(always)]
    fn open(&mut self, at: usize, kind: Kind, after_comma: Expect) -> bool {
        let token = self.tokens.len() as Index;
        let has_room = self.outer.len() != self.outer.capacity()
            && self.tokens.len() != self.tokens.capacity();
        if has_room {
            self.outer.push((
                self.level.token,
                self.level.after_comma,
                self.level.closer.into(),
                self.level.keys,
            ));
            self.level = Level::new(token, after_comma);
            self.push(kind, at, at + 1, false);
        }
        has_room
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
            self.level = Level {
                token,
                after_comma,
                closer: closer as u8,
                keys,
            };
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_do_not_depend_on_where_the_text_is_cut() {
        let text = r#"{"a":[1.5e3,true,"é\n"],"b\"":{"c":null}}"#.as_bytes();
        let mut whole = Lexer::new(8);
        assert_eq!(whole.run_through(text), Step::Done);
        for cut in 0..text.len() {
            let mut lexer = Lexer::new(8);
            assert_eq!(lexer.run_through(&text[..cut]), Step::More);
            assert_eq!(lexer.run_through(text), Step::Done);
            assert_eq!(lexer.tokens(), whole.tokens());
        }
    }

    #[test]
    fn reading_can_start_inside_an_object() {
        let mut lexer = Lexer::new(8);
        lexer.reset_inside_object();
        assert_eq!(lexer.run_through(br#","a":1}"#), Step::Done);
    }
}
