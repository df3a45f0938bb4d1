//! Gives each text and message once, however often an agent says it.
//!
//! A2A does not mark a piece of text as a piece, so a repeat is told by what it says. The **run** is the text since the
//! last sum: an event that says the whole run again is its sum. Two short tokens in a row may well be equal, so a short
//! repeat of the run is in doubt until the next event shows which it was.
//!
//! Messages are compared as values, since a server may have parsed them out of the text that it streamed, and protobuf
//! changes their numbers and the order of their keys.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use super::{Item, Node, Out, Part, Stop};
use crate::{
    carrier::{MAX_NESTING, wire::MAX_EVENT_BYTES},
    fault::wording::quote,
    json::{Lexer, Step},
};

/// From this many bytes on, a text is not said twice in a row by chance.
const TELLING_BYTES: usize = 16;

/// What an event's form says of whether its content is new.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Telling {
    /// It is: it goes on from what came before.
    Piece,
    /// It is the sum of the pieces before it, if there were any.
    Sum,
    /// It is a piece or a sum.
    Unmarked,
    /// It is a result, which may repeat anything.
    Result,
    /// It is a result, or the first piece of one.
    Opening,
    /// It takes the place of an artifact: it is the sum of that one's pieces, and may go on from them.
    Replacement,
}

#[derive(Debug, Default)]
pub struct Said {
    text: String,
    /// The length of `text` without the white space at its end.
    trimmed: usize,
    /// Where the run starts.
    run: usize,
    /// Where it starts instead, if the last repeat that was in doubt was a sum after all.
    other_run: usize,
    /// Whether the run has been repeated once, and that has not been handed on.
    is_in_doubt: bool,
    /// Hashes of the sums and results.
    wholes: HashSet<u64>,
    /// Whether the next text is another answer of the model's, and so starts a line.
    has_paused: bool,
    messages: Messages,
}

/// The messages that have been said. They are hashed only when an event may repeat them.
#[derive(Debug, Default)]
struct Messages {
    unhashed: Vec<Box<[u8]>>,
    bytes: usize,
    hashes: HashSet<u64>,
    first: Option<u64>,
    last: Option<u64>,
    /// How many of each are in the text, and have not come as data yet.
    in_text: HashMap<u64, usize>,
    /// How much of the text has been searched for those.
    searched: usize,
}

impl Said {
    pub fn pause(&mut self) {
        self.has_paused = true;
    }

    /// Whether there are pieces that no sum has followed.
    pub fn is_in_run(&self) -> bool {
        self.run < self.text.len()
    }

    pub fn tell(&mut self, items: &[Item<'_>], telling: Telling, out: Out<'_>) {
        if self.text.len() + self.messages.bytes > MAX_EVENT_BYTES {
            // No event could say this much again.
            *self = Self::default();
        }
        let mut text = Cow::Borrowed("");
        let mut messages = Vec::new();
        for item in items {
            match item {
                Item::Text(more) => text += &**more,
                Item::Message(message) => messages.push(*message),
                Item::Call(_) | Item::Response(_) => {}
            }
        }
        let is_piece = matches!(telling, Telling::Piece | Telling::Unmarked) && messages.is_empty();
        if is_piece && text.is_empty() {
            return;
        }
        self.settle_doubt(is_piece, out);
        if is_piece && !(telling == Telling::Unmarked && self.is_run(&text)) {
            return self.say(&text, out);
        }
        if is_piece && text.len() < TELLING_BYTES && self.text[self.run..] == text {
            self.is_in_doubt = true;
            return;
        }
        let mut known = self.known_length(&text, telling);
        let mut is_said = self.messages.take_from_text(&messages, &self.text);
        let has_parsed_text = is_said.contains(&true);
        if has_parsed_text && self.has_first_text(items) {
            known = text.len();
        }
        if !has_parsed_text {
            let may_repeat = known > 0 || !matches!(telling, Telling::Piece | Telling::Unmarked);
            self.messages.find(&messages, may_repeat, &mut is_said);
        }
        if known == 0 && matches!(telling, Telling::Result | Telling::Opening) {
            self.has_paused |= text.starts_with("```");
            self.end_run();
        }
        // A callback may have rewritten the sum.
        self.has_paused |= known == 0 && telling == Telling::Sum && self.is_in_run();
        self.say_new(items, known, &is_said, out);
        if telling != Telling::Opening {
            self.wholes.insert(hash(text.trim()));
        }
        let may_go_on = matches!(
            telling,
            Telling::Piece | Telling::Opening | Telling::Replacement
        );
        if has_parsed_text || !may_go_on {
            self.end_run();
        }
    }

    /// Hands on the items, but for the first `known` bytes of their text and the messages that have been said.
    fn say_new(&mut self, items: &[Item<'_>], mut known: usize, is_said: &[bool], out: Out<'_>) {
        let mut is_said = is_said.iter();
        for item in items {
            match *item {
                Item::Text(ref text) => {
                    self.say(text.get(known..).unwrap_or_default(), out);
                    known = known.saturating_sub(text.len());
                }
                Item::Message(message) => {
                    if is_said.next() == Some(&false) {
                        self.say_message(message, out);
                    }
                    self.messages.note(message);
                }
                Item::Call(_) | Item::Response(_) => {}
            }
        }
    }

    fn say(&mut self, text: &str, out: Out<'_>) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.has_paused) && self.is_in_mid_line() {
            out(Part::Text("\n"));
        }
        out(Part::Text(text));
        if !text.trim_end().is_empty() {
            self.trimmed = self.text.len() + text.trim_end().len();
        }
        self.text += text;
    }

    fn is_in_mid_line(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with('\n')
    }

    fn say_message(&self, message: Node<'_>, out: Out<'_>) {
        if !message.is_meant_as_message() {
            let reason = format!("an A2UI part holds no message: {}", quote(message.raw()));
            return out(Part::UnreadCall(Stop::Failed(reason)));
        }
        if self.is_in_mid_line() {
            out(Part::Text("\n"));
        }
        out(Part::Text(&message.text([])));
        out(Part::Text("\n"));
    }

    /// A short repeat was a piece if more text follows it, and otherwise a sum.
    fn settle_doubt(&mut self, is_piece: bool, out: Out<'_>) {
        if !std::mem::take(&mut self.is_in_doubt) {
            return;
        }
        let repeat = self.text[self.run..].to_owned();
        if is_piece {
            self.say(&repeat, out);
            self.other_run = self.text.len();
        } else {
            self.wholes.insert(hash(repeat.trim()));
            self.end_run();
        }
    }

    fn end_run(&mut self) {
        self.run = self.text.len();
        self.other_run = self.run;
    }

    fn is_run(&self, text: &str) -> bool {
        self.text[self.run..] == *text
            || (text.len() >= TELLING_BYTES && self.text[self.other_run..] == *text)
    }

    /// How many bytes at the start of an event's text have been said.
    fn known_length(&self, text: &str, telling: Telling) -> usize {
        let run = &self.text[self.run..];
        let words = text.trim();
        let ends_so = self.text[..self.trimmed].ends_with(words);
        let is_run = || ends_so && run.len() <= text.len() + TELLING_BYTES && run.trim() == words;
        let is_known = match telling {
            Telling::Piece => return 0,
            Telling::Unmarked => self.is_run(text),
            Telling::Sum => !run.is_empty() && ends_so,
            Telling::Replacement => is_run() || self.wholes.contains(&hash(words)),
            Telling::Opening if words.len() < TELLING_BYTES => false,
            Telling::Result | Telling::Opening => {
                (ends_so && words.len() >= TELLING_BYTES)
                    || is_run()
                    || self.wholes.contains(&hash(words))
            }
        };
        let may_go_on =
            matches!(telling, Telling::Sum | Telling::Replacement) || run.len() >= TELLING_BYTES;
        match text.starts_with(run) {
            _ if is_known => text.len(),
            true if may_go_on => run.len(),
            _ => 0,
        }
    }

    fn has_first_text(&self, items: &[Item<'_>]) -> bool {
        let first = items.iter().find_map(|item| match item {
            Item::Text(text) => Some(text.trim()),
            _ => None,
        });
        first.is_some_and(|text| self.text[self.run..].contains(text))
    }
}

impl Messages {
    fn note(&mut self, message: Node<'_>) {
        self.unhashed.push(message.raw().into());
        self.bytes += message.raw().len();
    }

    /// Tells which of the messages are ones that the text has held.
    fn take_from_text(&mut self, messages: &[Node<'_>], text: &str) -> Vec<bool> {
        if !messages.is_empty() {
            self.search(text.as_bytes());
        }
        messages
            .iter()
            .map(|message| self.take_one(message.raw()))
            .collect()
    }

    fn take_one(&mut self, message: &[u8]) -> bool {
        if self.in_text.is_empty() {
            return false;
        }
        match self.in_text.get_mut(&hash_json(message)) {
            Some(0) | None => false,
            Some(count) => {
                *count -= 1;
                true
            }
        }
    }

    fn search(&mut self, text: &[u8]) {
        let mut lexer = Lexer::new(MAX_NESTING);
        while let Some(gap) = memchr::memchr(b'{', &text[self.searched..]) {
            let rest = &text[self.searched + gap..];
            lexer.reset();
            if lexer.run_through(rest) == Step::Done {
                let hash = hash_json(&rest[..lexer.pos()]);
                *self.in_text.entry(hash).or_default() += 1;
            }
            self.searched += gap + lexer.pos().max(1);
        }
        self.searched = text.len();
    }

    /// Marks the messages that have been said, if their event is one that says earlier ones again.
    ///
    /// A message may also be meant twice, as when a value is set back. So they must end as those before them ended, or
    /// start as they started.
    fn find(&mut self, messages: &[Node<'_>], may_repeat: bool, is_said: &mut [bool]) {
        let latest = self.unhashed.iter().rev().map(|text| &**text);
        let raw = messages.iter().rev().map(|message| message.raw());
        if raw.eq(latest.take(messages.len())) {
            return is_said.fill(true);
        }
        if !may_repeat || self.bytes == 0 {
            return;
        }
        for text in self.unhashed.drain(..) {
            let hash = hash_json(&text);
            self.hashes.insert(hash);
            self.first.get_or_insert(hash);
            self.last = Some(hash);
        }
        let hashes: Vec<_> = messages.iter().map(|it| hash_json(it.raw())).collect();
        let starts_again = hashes.len() > 1 && hashes.first() == self.first.as_ref();
        if starts_again || hashes.last() == self.last.as_ref() {
            for (is_said, hash) in is_said.iter_mut().zip(hashes) {
                *is_said = self.hashes.contains(&hash);
            }
        }
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Equal values have equal hashes, however they are written.
fn hash_json(text: &[u8]) -> u64 {
    serde_json::from_slice(text).map_or_else(|_| hash(text), |value| hash_value(&value))
}

fn hash_value(value: &Value) -> u64 {
    match value {
        Value::Number(number) => hash(number.as_f64().map(f64::to_bits)),
        Value::Array(items) => hash(items.iter().map(hash_value).collect::<Vec<_>>()),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| hash((key, hash_value(value))))
            .fold(0, u64::wrapping_add),
        other => hash(other),
    }
}
