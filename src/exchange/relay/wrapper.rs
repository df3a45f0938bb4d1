//! A faulty answer whose messages stand in a wrapper, such as `{"title":"…","messages":[…]}`.
//!
//! Its client parses the whole object. So all waits until the exchange has ended, and the wrapper is then written with
//! the model's other members, and the guarded messages in the place of its own.

use serde_json::json;

use super::has_sign_of_ui;
use crate::{
    Event,
    carrier::MAX_NESTING,
    frame::likeness,
    json::{Index, Kind, Lexer, Step, Tape, Token},
};

/// How many of the last `]` of a broken wrapper are tried as the end of its list.
const LIST_ENDS: usize = 16;

#[derive(Debug)]
pub struct Wrapper {
    /// The offset of its brace in the model's text.
    pub start: usize,
    messages: Vec<String>,
    /// The gate gives the wrapper's own strings as prose too.
    prose: String,
}

/// One of its members as the model wrote it.
struct Member {
    key: String,
    /// There is none if it is broken, or holds UI.
    value: Option<String>,
    is_closed: bool,
    is_string: bool,
    /// What a string says.
    words: Option<String>,
}

impl Wrapper {
    pub fn at(start: usize) -> Self {
        Self {
            start,
            messages: Vec::new(),
            prose: String::new(),
        }
    }

    pub fn take(&mut self, event: Event) {
        match event {
            Event::Message(message) => self.messages.push(message.into_string()),
            Event::Text(prose) => self.prose += &prose,
            Event::Fault(_) => {}
        }
    }

    /// What is still to be given of it, and the prose that follows. If it `is_begun`, its text has been given up to the
    /// end of some message in its list.
    pub fn finish(mut self, written: &str, is_begun: bool) -> (String, String) {
        let members = members(&written[self.start..]);
        for words in members.iter().filter_map(|it| it.words.as_ref()) {
            self.prose = self.prose.replacen(&format!("{words}\n"), "", 1);
        }
        let holder = members.iter().position(|it| it.value.is_none());
        let (before, after) = members.split_at(holder.unwrap_or(members.len()));
        let whole = |member: &Member| Some(format!("{}:{}", member.key, member.value.as_ref()?));
        let mut parts = Vec::new();
        if is_begun {
            let more = self.messages.iter().map(|it| format!(",\n{it}"));
            parts.push(more.collect::<String>() + "]");
        } else {
            let list = format!("[{}]", self.messages.join(",\n"));
            parts.extend(before.iter().filter_map(whole));
            parts.push(match after.first() {
                Some(holder) if holder.is_string => format!("{}:{}", holder.key, json!(list)),
                Some(holder) => format!("{}:{list}", holder.key),
                None => format!("\"messages\":{list}"),
            });
        }
        parts.extend(after.iter().filter_map(whole));
        let brace = if is_begun { "" } else { "{" };
        (format!("{brace}{}}}", parts.join(",")), self.prose)
    }
}

/// Whether the text starts with an object that has its messages in a string. The gate does not take one for a wrapper
/// if that string is broken from its start.
pub fn has_string(text: &str) -> bool {
    let (members, _) = read(text);
    let holder = members.iter().find(|member| member.value.is_none());
    // A message may be broken within a string of its own, which is then not closed.
    holder.is_some_and(|member| member.is_string && member.is_closed)
}

/// The members of the object that the text starts with. If it is broken, they are those before the fault, and those after
/// its list.
fn members(text: &str) -> Vec<Member> {
    let (mut members, is_whole) = read(text);
    if !is_whole {
        let ends = text.rmatch_indices(']').take(LIST_ENDS);
        let tails = ends.map(|(at, _)| read(&format!("{{\"\":0{}", &text[at + 1..])));
        let tails = tails.filter(|(_, is_whole)| *is_whole);
        let longest = tails.map(|(tail, _)| tail).max_by_key(Vec::len);
        members.extend(longest.into_iter().flatten().skip(1));
    }
    members
}

/// The members of an object as far as it is JSON, and whether all of it is.
fn read(text: &str) -> (Vec<Member>, bool) {
    let text = text.as_bytes();
    let mut lexer = Lexer::new(MAX_NESTING);
    let is_whole = lexer.run_through(text) == Step::Done;
    let tokens = lexer.tokens();
    let tape = Tape { text, tokens };
    let keys = std::iter::successors(Some(1), |&key| tape.next_key(key));
    let keys = keys.take_while(|&key| tape.kind(key) == Some(Kind::Key));
    (keys.map(|key| member(tape, key)).collect(), is_whole)
}

fn member(tape: Tape<'_>, key: Index) -> Member {
    let raw = |at| String::from_utf8_lossy(tape.raw(at)).into_owned();
    let closed = tape.get(key + 1).filter(|token| token.next != Token::OPEN);
    let value = closed.map(|_| raw(key + 1));
    let is_ui = |value: &String| {
        likeness::is_meant_as_ui(tape, key) || (value.contains('{') && has_sign_of_ui(value))
    };
    let value = value.filter(|value| !is_ui(value));
    // A string that is still open has no token.
    let rest = &tape.text[tape.span(key).end..];
    let mut signs = rest.iter().filter(|byte| !b" \t\r\n:".contains(byte));
    let is_string = signs.next() == Some(&b'"');
    Member {
        key: raw(key),
        words: (is_string && value.is_some()).then(|| tape.str(key + 1).into_owned()),
        value,
        is_closed: closed.is_some(),
        is_string,
    }
}
