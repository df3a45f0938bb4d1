//! Finds the A2UI in a tool call's arguments as they arrive.
//!
//! The arguments may be a message or a list of messages, or have those under any top-level keys, as JSON or as strings
//! of JSON. Each argument is looked at once. One that plainly starts with a message is passed on as it comes, and any
//! other is judged when it is whole. Those of the render tool are passed on whole, between marks. The arguments of other
//! tools give nothing.

use super::{
    MAX_NESTING, Stop,
    decoded::{CLOSES, OPENS},
    tool::{Purpose, Tool},
};
use crate::{
    frame::likeness,
    json::{self, Index, Kind, Lexer, Step, Tape},
};

/// The most bytes of arguments that are kept to follow their structure.
const MAX_BYTES: usize = 256 << 20;

const NOT_MESSAGES: &str = "gives components in place of messages, which only the render tool may";

/// What is being done with the arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// Looking at the argument whose key is this token.
    Searching(Index),
    /// Passing on the value under this key.
    Value(Index),
    /// Passing on what the string under this key says.
    Quoted(Index),
    /// Past the string under this key, whose end the lexer may not reach.
    AfterQuoted(Index),
    /// Passing on everything.
    All,
    /// Passing on the render tool's arguments.
    Surface,
    /// Past their end.
    AfterSurface,
}

#[derive(Debug)]
pub struct Arguments {
    tool: Tool,
    text: Vec<u8>,
    /// Where the JSON value that is being read starts. Some servers run several calls' arguments together.
    start: usize,
    lexer: Lexer,
    step: Step,
    progress: Progress,
    /// How much of the text has been passed on or over.
    sent: usize,
    has_found: bool,
    /// Why UI in the call was not passed on.
    unread: Option<Stop>,
}

impl Arguments {
    pub fn new(take_all: bool) -> Self {
        Self {
            tool: Tool::default(),
            text: Vec::new(),
            start: 0,
            lexer: Lexer::new(MAX_NESTING),
            step: Step::More,
            progress: if take_all {
                Progress::All
            } else {
                Progress::Searching(1)
            },
            sent: 0,
            has_found: false,
            unread: None,
        }
    }

    /// Gives the tool's name, which may come after the first arguments.
    pub fn name_tool(&mut self, name: &str, render_tool: Option<&str>) {
        if self.tool.name != name {
            self.tool = Tool::named(name);
            self.tool.renders |= render_tool == Some(name);
        }
    }

    /// Whether the text so far is whole JSON, with nothing after it.
    pub fn is_whole(&self) -> bool {
        self.step == Step::Done
    }

    pub fn push(&mut self, more: &[u8], out: &mut Vec<u8>) {
        if self.text.len() + more.len() > MAX_BYTES {
            self.step = Step::Error;
            match self.progress {
                Progress::All | Progress::Surface => out.extend_from_slice(more),
                _ => self.give_up("has arguments of more than 256 MiB"),
            }
            return;
        }
        if self.is_whole() && more.trim_ascii().is_empty() {
            return;
        }
        self.text.extend_from_slice(more);
        loop {
            if self.is_whole() {
                self.next_value();
            }
            if self.step == Step::More {
                self.step = self.lexer.run_through(&self.text[self.start..]);
            }
            while self.advance(out) {}
            if !self.is_whole() {
                return;
            }
            self.judge_whole(out);
            if self.text[self.start + self.lexer.pos()..]
                .trim_ascii_start()
                .is_empty()
            {
                return;
            }
        }
    }

    /// Gives the reason why UI in the call was not passed on, if there was any such.
    pub fn end(&mut self, out: &mut Vec<u8>) -> Option<Stop> {
        match self.progress {
            Progress::All | Progress::Value(_) | Progress::Quoted(_) => out.push(b'\n'),
            Progress::Surface => out.push(CLOSES),
            _ if self.is_whole() => {}
            _ if self.tool.renders && !self.has_found => {
                self.open_surface(out);
                self.pass_until(self.text.len(), out);
                out.push(CLOSES);
            }
            _ if self.tool.purpose == Purpose::Other && !self.has_found => {}
            _ if likeness::speaks_of_ui(&self.text[self.sent..]) => self.pass_broken(out),
            _ => {}
        }
        self.unread.take()
    }

    /// The tool's name, if messages have been found in its arguments.
    pub fn tool_with_messages(&self) -> Option<&str> {
        let has_messages = self.has_found || matches!(self.progress, Progress::All);
        Some(self.tool.name.as_str()).filter(|name| has_messages && !name.is_empty())
    }

    /// The gate is to see how the text is broken, unless it would take all of it for prose.
    fn pass_broken(&mut self, out: &mut Vec<u8>) {
        let text = &self.text[self.sent..];
        if self.has_found || !likeness::has_line_of_json(text) {
            return self.give_up("has arguments that are not valid JSON");
        }
        out.extend_from_slice(text);
        out.push(b'\n');
    }

    fn give_up(&mut self, why: &str) {
        self.unread
            .get_or_insert_with(|| Stop::unread_call(&self.tool.name, why));
    }

    fn tape(&self) -> Tape<'_> {
        Tape {
            text: &self.text[self.start..],
            tokens: self.lexer.tokens(),
        }
    }

    /// Goes on with what follows a whole value.
    fn next_value(&mut self) {
        self.start += self.lexer.pos();
        self.lexer.reset();
        self.step = Step::More;
        if self.progress != Progress::All {
            self.progress = Progress::Searching(1);
            self.sent = self.start;
            self.has_found = false;
        }
    }

    /// Takes one step, and tells whether there may be another.
    fn advance(&mut self, out: &mut Vec<u8>) -> bool {
        let next = match self.progress {
            Progress::Searching(key) => self.search(key, out),
            Progress::All => {
                self.pass_until(self.text.len(), out);
                None
            }
            Progress::Value(key) => {
                let next = self.tape().next_key(key);
                let end = next.map_or(self.text.len(), |_| {
                    self.start + self.tape().span(key + 1).end
                });
                self.pass_until(end, out);
                if next.is_some() {
                    out.push(b'\n');
                }
                next.map(Progress::Searching)
            }
            Progress::Quoted(key) => {
                let (length, is_closed) = json::unescape_start(&self.text[self.sent..], out);
                self.sent += length;
                if !is_closed {
                    return false;
                }
                out.push(b'\n');
                Some(Progress::AfterQuoted(key))
            }
            Progress::AfterQuoted(key) => self.after_quoted(key),
            Progress::Surface if self.is_whole() => {
                self.pass_until(self.start + self.lexer.pos(), out);
                out.push(CLOSES);
                Some(Progress::AfterSurface)
            }
            Progress::Surface => {
                self.pass_until(self.text.len(), out);
                None
            }
            Progress::AfterSurface => None,
        };
        self.progress = next.unwrap_or(self.progress);
        next.is_some()
    }

    fn pass_until(&mut self, end: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.text[self.sent..end]);
        self.sent = end;
    }

    fn after_quoted(&mut self, key: Index) -> Option<Progress> {
        let tape = self.tape();
        let next = tape.next_key(key)?;
        let said = tape.bytes(key + 1);
        let is_prose =
            !said.trim_ascii().is_empty() && memchr::memchr2(b'{', b'[', &said).is_none();
        if is_prose && tape.says(key, b"a2ui_json") {
            self.give_up("has no JSON in \"a2ui_json\"");
        }
        Some(Progress::Searching(next))
    }

    /// Looks at one argument, and gives what to do next if that can be told yet.
    fn search(&mut self, key: Index, out: &mut Vec<u8>) -> Option<Progress> {
        let tape = self.tape();
        if tape.kind(0) != Some(Kind::Object) {
            return likeness::starts_with_message(tape, 0).then_some(Progress::All);
        }
        if tape.kind(key) != Some(Kind::Key) {
            return None;
        }
        if likeness::is_operation(tape, key) && !self.has_found {
            return Some(Progress::All);
        }
        if self.tool.renders && !self.has_found && tape.says(key, b"components") {
            return self.open_surface(out);
        }
        let value = key + 1;
        if likeness::is_own_key(tape, key) {
            // A string has no token until it ends.
            let start = match tape.get(value) {
                Some(token) => self.start + token.start as usize,
                None if self.lexer.expect().takes_value() => self.start + self.lexer.pos(),
                None => return None,
            };
            match self.text.get(start)? {
                b'"' => return self.found(Progress::Quoted(key), start + 1),
                b'{' | b'[' => return self.found(Progress::Value(key), start),
                _ => {}
            }
        }
        let next = tape.next_key(key);
        let is_wrapper = likeness::is_wrapper_list(tape, key);
        let holds_messages = match next {
            _ if self.tool.purpose == Purpose::Other && !is_wrapper => false,
            None => likeness::starts_with_message(tape, value),
            Some(_) => {
                likeness::holds_messages(tape, value)
                    || (is_wrapper && likeness::has_versioned_item(tape, value))
            }
        };
        if !holds_messages {
            return next.map(Progress::Searching);
        }
        let span = tape.span(value);
        if next.is_some()
            && !likeness::starts_with_message(tape, value)
            && unquote(tape, value, out)
        {
            return self.found(Progress::Searching(next?), self.start + span.end);
        }
        // The strings beside the protocol's own keys are prose, which the gate hands on.
        if is_wrapper && !self.has_found {
            return Some(Progress::All);
        }
        self.found(Progress::Value(key), self.start + span.start)
    }

    fn open_surface(&mut self, out: &mut Vec<u8>) -> Option<Progress> {
        out.push(OPENS);
        self.found(Progress::Surface, self.start)
    }

    fn found(&mut self, progress: Progress, from: usize) -> Option<Progress> {
        self.has_found = true;
        self.sent = from;
        Some(progress)
    }

    /// Judges what could not be told from any one argument.
    fn judge_whole(&mut self, out: &mut Vec<u8>) {
        if matches!(self.progress, Progress::All | Progress::AfterSurface) {
            return;
        }
        let tape = self.tape();
        let is_message = likeness::is_message(tape, 0);
        if self.has_found {
            if is_message {
                self.give_up("has an operation beside its messages");
            }
        } else if unquote(tape, 0, out) {
            self.has_found = true;
        } else if is_message
            || likeness::holds_messages(tape, 0)
            || likeness::has_versioned_item(tape, 0)
        {
            self.progress = Progress::All;
            self.advance(out);
        } else if self.tool.renders {
            self.open_surface(out);
            self.progress = Progress::Surface;
            self.advance(out);
        } else if self.tool.takes_bare_body(tape) {
            self.give_up(NOT_MESSAGES);
        } else if self.tool.purpose == Purpose::Ui
            && likeness::has_message_within(tape, 0..tape.len())
        {
            self.give_up("has no messages in its top-level arguments");
        }
    }
}

/// If a whole value is messages in a string, or a list with some in strings, writes them out as JSON and says so.
fn unquote(tape: Tape<'_>, value: Index, out: &mut Vec<u8>) -> bool {
    let single = (tape.kind(value) == Some(Kind::String)).then_some(value);
    let items = || tape.items(value).chain(single);
    if !items().any(|item| likeness::is_quoted_message(tape, item)) {
        return false;
    }
    for item in items() {
        match tape.kind(item) {
            Some(Kind::String) => out.extend_from_slice(&tape.bytes(item)),
            _ => out.extend_from_slice(tape.raw(item)),
        }
        out.push(b'\n');
    }
    true
}
