//! Finds messages in model text, and the next one after a broken one.
//!
//! The [`Framer`] is fed bytes and asked what it [`Found`] until it says `Wait`. Between messages it reads prose,
//! markers and the punctuation of lists and wrappers. Inside one it drives the lexer. Wherever the bytes so far
//! could be read in two ways it waits, so what it finds does not depend on how the text was cut.

mod ahead;
mod between;
mod block;
mod broken;
mod comment;
mod fence;
mod flaw;
mod form;
pub(crate) mod likeness;
mod list;
mod marker;
mod message;
mod prose;
mod quoted;
#[cfg(test)]
mod testing;
mod thought;
mod update;
mod window;
mod wrapper;

use serde::{Deserialize, Serialize};

use block::Block;
pub(crate) use flaw::{Flaw, SyntaxFault};
pub(crate) use form::Form;
pub(crate) use likeness::is_mistyped_kind;
use list::List;
use window::Window;

use crate::{
    fault::{Limits, Position},
    json::{Expect, Index, Lexer, Step, Tape},
};

/// How messages are told from the text around them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Framing {
    /// Find them in whatever models write: lines, arrays, wrappers, fences and tags, with prose between.
    #[default]
    Auto,
    /// Every line that is not blank is exactly one message.
    Jsonl,
}

/// What counts as a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// An A2UI envelope. Arrays and wrappers hold several.
    A2ui,
    /// Any top-level JSON value.
    Json,
}

/// What the framer has come to. The tape may have grown before any of these.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Found {
    /// Nothing more can be told from the bytes so far.
    Wait,
    /// Prose, which may be empty.
    Text(String),
    /// A value begins, which is a message unless `Unwrapped` follows.
    Open,
    /// The newest token repeats a key. The message goes on.
    DuplicateKey,
    /// The message is complete.
    Close,
    /// The value is a wrapper, and these are its top-level strings so far.
    Unwrapped(String),
    /// The message ends in a syntax fault.
    Broken(SyntaxFault),
    /// Under repair, `Broken` once it is known that the message was meant to be this long.
    Mendable(SyntaxFault, usize),
    /// A syntax fault outside any message.
    Stray(SyntaxFault),
}

/// What the framer is reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Region {
    /// The first bytes, which may be a byte order mark.
    Start,
    Prose(prose::Place),
    Thought(thought::Thought),
    /// A fence around JSON that has shown no sign of UI yet.
    Fenced(fence::Search),
    /// The white space after JSON or a marker.
    Gap(Closers),
    /// Between the messages of an array.
    List(Expect),
    /// Under repair, a brace that stands for the array's closer.
    ListEnd,
    /// A comment between them.
    Comment {
        expect: Expect,
        is_block: bool,
    },
    Message,
    /// The start of a top-level member that may hold messages. Until one does, the object is read as a message.
    Member {
        in_message: bool,
    },
    /// Just after a data update with no value.
    Deletion,
    /// In a stream of one message a line, a line has ended where a value was to come.
    CutLine,
    /// Under repair, the rest of a message whose punctuation is broken.
    BrokenMessage,
    /// The rest of a turn that is not model text.
    Ignored,
    /// The members of a wrapper that follow its messages.
    WrapperTail,
    /// After a syntax fault, until something starts a message again. `last` is the last byte that is not a space,
    /// and `margin` says that the next one starts a line.
    Skipping {
        last: u8,
        margin: bool,
    },
    /// Under JSONL framing, outside a message.
    Line(between::Line),
}

/// What a closing bracket in a gap is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Closers {
    Prose,
    /// One too many.
    Extra,
    /// Part of a fault that has been reported.
    Forgiven,
}

/// What the text so far has shown about itself.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Seen {
    /// A message that stood on one line, outside any array.
    jsonl: bool,
    /// The opening of a code fence around JSON, not yet closed.
    fence: bool,
    /// Prose, and not only white space.
    prose: bool,
    /// An array of messages, even an empty one.
    pub list: bool,
    /// Prose that is not UTF-8.
    pub bad_utf8: bool,
    /// JSON on a line of stray text, which may have been a message.
    pub stray_json: bool,
}

#[derive(Debug)]
pub(crate) struct Framer {
    framing: Framing,
    subject: Subject,
    max_bytes: usize,
    max_nesting: usize,
    window: Window,
    lexer: Lexer,
    /// A step of the lexer that has not been acted on.
    paused: Step,
    region: Region,
    list: Option<List>,
    seen: Seen,
    block: Block,
    /// The string of messages that is being read, whose contents then stand in the window.
    quoted: Option<Box<quoted::Quoted>>,
    /// A fault that comes right after what was last found.
    queued: Option<SyntaxFault>,
    /// The open object has shown a kind, so it is no wrapper.
    is_known_message: bool,
    /// How much of the text it took to tell prose from the rest. No fault is known before that.
    needed_until: u64,
    /// The number of backticks that opened the code which the prose is in.
    code_fence: Option<usize>,
    /// No more bytes will come into the window: the turn has ended, or the string has.
    ended: bool,
    turn_ended: bool,
    repair: bool,
    /// Under repair, the last message whose punctuation was broken.
    broken: Option<Box<broken::BrokenMessage>>,
    /// How much of the text has been searched for the end of one.
    followed_until: u64,
    /// How much has been searched for the end of a comment between messages.
    comment_searched: u64,
}

impl Framer {
    pub fn new(framing: Framing, subject: Subject, limits: &Limits, repair: bool) -> Self {
        Self {
            framing,
            subject,
            // Offsets within a message are 32 bits wide, and a few values at the top of that range are markers.
            max_bytes: limits.message_bytes.min(u32::MAX - 16) as usize,
            max_nesting: limits.nesting as usize,
            window: Window::default(),
            lexer: Lexer::new(limits.nesting as usize),
            paused: Step::More,
            region: Region::Start,
            list: None,
            seen: Seen::default(),
            block: Block::Outside,
            quoted: None,
            queued: None,
            is_known_message: false,
            needed_until: 0,
            code_fence: None,
            ended: false,
            turn_ended: false,
            repair,
            broken: None,
            followed_until: 0,
            comment_searched: 0,
        }
    }

    #[inline]
    pub fn feed(&mut self, bytes: &[u8]) {
        self.window.feed(bytes);
    }

    /// Says that no more bytes will come, so that whatever is pending gets settled.
    pub fn end(&mut self) {
        self.turn_ended = true;
        self.ended |= self.quoted.is_none();
    }

    /// Makes ready for the next turn.
    pub fn reset(&mut self) {
        self.window.reset();
        self.lexer.reset();
        self.lexer.shrink_to(1024);
        self.paused = Step::More;
        self.region = Region::Start;
        self.list = None;
        self.seen = Seen::default();
        self.block = Block::Outside;
        self.quoted = None;
        self.queued = None;
        self.needed_until = 0;
        self.followed_until = 0;
        self.comment_searched = 0;
        self.code_fence = None;
        self.ended = false;
        self.turn_ended = false;
    }

    pub fn has_begun(&self) -> bool {
        self.region != Region::Start || !self.window.value().is_empty()
    }

    pub fn has_ended(&self) -> bool {
        self.turn_ended
    }

    pub fn seen(&self) -> Seen {
        self.seen
    }

    /// The message that is being read, or that has just ended.
    #[inline]
    pub fn tape(&self) -> Tape<'_> {
        Tape {
            text: self.window.value(),
            tokens: self.lexer.tokens(),
        }
    }

    /// Where the text of [`Framer::tape`] starts. The offsets in a [`SyntaxFault`] count from here.
    pub fn origin(&mut self) -> Position {
        self.window.origin()
    }

    /// Where the text fed so far ends.
    pub fn end_position(&mut self) -> Position {
        self.window.origin().after(self.window.value())
    }

    #[inline]
    pub fn token_count(&self) -> Index {
        self.lexer.tokens().len() as Index
    }

    /// Reads on within a message, and tells whether that is all there is to do. If not, [`Framer::next`] says what is.
    #[inline(always)]
    pub fn lex(&mut self) -> bool {
        let text = self.window.value();
        if !matches!(self.region, Region::Message)
            || text.len() > self.max_bytes
            || self.quoted.is_some()
        {
            return false;
        }
        self.paused = self.lexer.run(text);
        self.paused == Step::More
    }

    #[inline]
    pub fn next(&mut self) -> Found {
        if self.quoted.is_some()
            && let Some(found) = self.next_in_string()
        {
            return found;
        }
        self.next_in_window()
    }

    #[inline]
    fn next_in_window(&mut self) -> Found {
        loop {
            let found = match self.region {
                Region::Message | Region::WrapperTail => self.json(),
                Region::Member { in_message } => self.member(in_message),
                Region::Deletion => self.after_deletion(),
                Region::CutLine => self.after_cut_line(),
                Region::BrokenMessage => self.follow_broken(),
                _ => match self.outside_json() {
                    Some(Found::Stray(fault)) => Some(Found::Stray(self.dated(fault))),
                    found => found,
                },
            };
            if let Some(found) = found {
                return found;
            }
        }
    }

    #[inline(never)]
    fn outside_json(&mut self) -> Option<Found> {
        if let Some(fault) = self.queued.take() {
            return Some(Found::Stray(fault));
        }
        self.window.release();
        if self.window.rest().is_empty() {
            return Some(self.out_of_text());
        }
        match self.region {
            Region::Gap(closers) => self.gap(closers),
            _ => self.outside_gap(),
        }
    }

    /// The regions that a stream of nothing but messages seldom enters.
    #[inline(never)]
    fn outside_gap(&mut self) -> Option<Found> {
        match self.region {
            Region::Prose(place) => self.prose(place),
            Region::Thought(thought) => self.thought(thought),
            Region::Fenced(search) => self.fenced(search),
            Region::Comment { expect, is_block } => self.comment(expect, is_block),
            Region::List(expect) => self.between_items(expect),
            Region::ListEnd => self.end_list(),
            Region::Skipping { last, margin } => self.skip(last, margin),
            Region::Line(line) => self.line(line),
            Region::Ignored => {
                self.window.advance(self.window.rest().len());
                None
            }
            _ => self.start(),
        }
    }

    /// Notes that it took this many of the unread bytes to tell what they start with.
    fn note_needed(&mut self, length: usize) {
        self.needed_until = self
            .needed_until
            .max(self.window.rest_offset() + length as u64);
    }

    /// A fault is certain only once it is certain that its text is not prose.
    #[cold]
    fn dated(&self, fault: SyntaxFault) -> SyntaxFault {
        let needed = self.needed_until.saturating_sub(self.window.value_offset());
        SyntaxFault {
            known_at: fault.known_at.max(needed as usize),
            ..fault
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{
        testing::{MESSAGE, framer},
        *,
    };

    #[test]
    fn a_message_closes_with_its_last_brace_and_is_then_on_the_tape() {
        let mut framer = framer(Framing::Auto, false);
        let (start, brace) = MESSAGE.split_at(MESSAGE.len() - 1);
        framer.feed(start.as_bytes());
        assert_eq!([framer.next(), framer.next()], [Found::Open, Found::Wait]);
        framer.feed(brace.as_bytes());
        assert_eq!(framer.next(), Found::Close);
        assert_eq!(framer.tape().raw(0), MESSAGE.as_bytes());
    }

    #[test]
    fn what_one_turn_leaves_open_is_gone_in_the_next() {
        let mut framer = framer(Framing::Auto, false);
        framer.feed(b"```c\nint x;");
        while framer.next() != Found::Wait {}
        framer.reset();
        framer.feed(b"{\"a\":");
        assert_eq!(framer.next(), Found::Open);
        assert_eq!(framer.origin().offset, 0);
    }
}
