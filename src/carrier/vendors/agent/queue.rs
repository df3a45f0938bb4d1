//! Keeps apart the texts that are streamed side by side, by parallel agents or as several artifacts.
//!
//! One source has the floor until its text is whole. The others' events wait, and are then read source by source.

use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
};

use super::Node;
use crate::{
    carrier::{MAX_NESTING, wire::MAX_EVENT_BYTES},
    json::Lexer,
};

/// Whose an event is.
pub struct Source<'a> {
    pub name: Cow<'a, str>,
    /// Whether its text may go on in a later event.
    pub goes_on: bool,
}

/// The events of one source that wait.
#[derive(Debug, Default)]
struct Waiting {
    events: Vec<Box<[u8]>>,
    goes_on: bool,
}

#[derive(Debug, Default)]
pub struct Queue {
    floor: Option<String>,
    order: VecDeque<String>,
    waiting: HashMap<String, Waiting>,
    bytes: usize,
}

type Read<'a> = &'a mut dyn FnMut(Node<'_>);

impl Queue {
    pub fn take(&mut self, source: Source<'_>, event: Node<'_>, read: Read<'_>) {
        if self.floor.as_ref().is_some_and(|name| *name != source.name) {
            self.hold(source, event);
            if self.bytes > MAX_EVENT_BYTES {
                self.end(read);
            }
            return;
        }
        read(event);
        if !source.goes_on {
            self.floor = None;
        } else if self.floor.is_none() {
            self.floor = Some(source.name.into_owned());
        }
        while self.floor.is_none() && !self.order.is_empty() {
            self.read_next(read);
        }
    }

    pub fn end(&mut self, read: Read<'_>) {
        while !self.order.is_empty() {
            self.read_next(read);
        }
    }

    fn hold(&mut self, source: Source<'_>, event: Node<'_>) {
        let waiting = self.waiting.entry(source.name.to_string()).or_default();
        if waiting.events.is_empty() {
            self.order.push_back(source.name.into_owned());
        }
        waiting.events.push(event.raw().into());
        waiting.goes_on = source.goes_on;
        self.bytes += event.raw().len();
    }

    fn read_next(&mut self, read: Read<'_>) {
        let name = self.order.pop_front().unwrap_or_default();
        let waiting = self.waiting.remove(&name).unwrap_or_default();
        let mut lexer = Lexer::new(MAX_NESTING);
        for text in waiting.events {
            self.bytes -= text.len();
            if let Some(event) = Node::parse(&mut lexer, &text) {
                read(event);
            }
        }
        self.floor = waiting.goes_on.then_some(name);
    }
}
