//! One answer as one text.
//!
//! The arguments of parallel tool calls arrive interleaved. The oldest unfinished call is passed on as it comes, and
//! whatever began after it waits its turn.

use std::collections::{HashSet, VecDeque};

use super::{Stop, arguments::Arguments};

/// The most calls that may be unfinished at once. Past it, the oldest is taken to have ended.
const MAX_WAITING: usize = 256;
const MAX_REFUSAL_BYTES: usize = 1024;

#[derive(Debug)]
struct Block {
    /// The vendor's name for the call.
    key: String,
    /// `None` for text, and for a call that has ended.
    call: Option<Arguments>,
    held: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Answer {
    /// What is ready for the gate.
    pub text: Vec<u8>,
    pub any_arguments: bool,
    waiting: VecDeque<Block>,
    /// The calls whose arguments have begun.
    begun: HashSet<String>,
    in_mid_line: bool,
    refusal: String,
    stop: Option<Stop>,
}

impl Answer {
    pub fn new(any_arguments: bool) -> Self {
        Self { any_arguments, ..Self::default() }
    }

    pub fn say(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        match self.waiting.back_mut() {
            None => self.text.extend_from_slice(text.as_bytes()),
            Some(Block { call: None, held, .. }) => held.extend_from_slice(text.as_bytes()),
            Some(_) => self.waiting.push_back(Block { key: String::new(), call: None, held: text.into() }),
        }
        self.in_mid_line = !text.ends_with('\n');
    }

    /// More of a call's arguments.
    pub fn argue(&mut self, key: &str, more: &str) {
        let open = self.waiting.iter().position(|block| block.call.is_some() && block.key == key);
        if open.is_none() {
            if more.trim_ascii().is_empty() {
                return;
            }
            let call = Some(Arguments::new(self.any_arguments, std::mem::take(&mut self.in_mid_line)));
            self.waiting.push_back(Block { key: key.to_owned(), call, held: Vec::new() });
            self.begun.insert(key.to_owned());
        }
        let at = open.unwrap_or(self.waiting.len() - 1);
        let Block { call, held, .. } = &mut self.waiting[at];
        if call.as_mut().is_some_and(|call| call.push(more.as_bytes(), held)) {
            self.waiting[at].end();
        }
        self.release();
    }

    /// The vendor says that a call has ended. `whole` stands in for its arguments if they were not streamed.
    pub fn end_call(&mut self, key: &str, whole: &str) {
        if !self.begun.contains(key) {
            self.argue(key, whole);
        }
        self.waiting.iter_mut().filter(|block| block.key == key).for_each(Block::end);
        self.release();
    }

    pub fn whole_call(&mut self, arguments: &str) {
        if !arguments.is_empty() {
            self.argue("", arguments);
            self.end_call("", "");
        }
    }

    fn release(&mut self) {
        loop {
            let is_crowded = self.waiting.len() > MAX_WAITING;
            let Some(block) = self.waiting.front_mut() else { return };
            if is_crowded {
                block.end();
            }
            self.text.append(&mut block.held);
            if block.call.is_some() {
                return;
            }
            self.waiting.pop_front();
        }
    }

    pub fn refuse(&mut self, words: &str) {
        if self.refusal.len() < MAX_REFUSAL_BYTES {
            self.refusal += words;
        }
    }

    /// The first reason stands, unless it was that all went well.
    pub fn stop(&mut self, stop: Stop) {
        if self.stop.is_none() || (matches!(self.stop, Some(Stop::Finished(_))) && !matches!(stop, Stop::Finished(_))) {
            self.stop = Some(stop);
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.stop, Some(Stop::Failed(_)))
    }

    pub fn end(mut self) -> (Vec<u8>, Stop) {
        let stop = match self.stop.take() {
            _ if !self.refusal.is_empty() => Stop::Refused(std::mem::take(&mut self.refusal)),
            stop => stop.unwrap_or_else(Stop::unfinished),
        };
        if matches!(stop, Stop::Finished(_)) {
            self.waiting.iter_mut().for_each(Block::end);
        }
        // Nothing may follow a call that was cut, or it would seem to be part of it.
        self.release();
        (self.text, stop)
    }
}

impl Block {
    fn end(&mut self) {
        if let Some(call) = self.call.take() {
            call.end(&mut self.held);
        }
    }
}
