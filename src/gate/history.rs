//! An answer as it is to stand in the chat history: its prose, and the messages that the renderer has had.
//!
//! A model copies what it sees itself to have written, and takes it to be on the screen. So the history has the
//! messages as they were forwarded, in the form that the model used.

use std::{borrow::Cow, ops::Range};

use super::Event;
use crate::frame::Form;

/// A longer answer has no history, so that a turn that never ends does not fill the memory.
const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct History {
    text: String,
    /// Where the messages stand in it. Each run has one a line.
    runs: Vec<Range<usize>>,
    is_too_long: bool,
}

impl History {
    pub fn add(&mut self, events: &[Event]) {
        for event in events {
            match event {
                _ if self.is_too_long => return,
                Event::Text(prose) => self.text += prose,
                Event::Message(message) => self.add_message(message.as_str()),
                Event::Fault(_) => {}
            }
            if self.text.len() > MAX_BYTES {
                *self = Self {
                    is_too_long: true,
                    ..Self::default()
                };
            }
        }
    }

    fn add_message(&mut self, line: &str) {
        let last = self
            .runs
            .pop_if(|run| self.text[run.end..].trim().is_empty());
        let start = match last {
            Some(run) => {
                self.text.truncate(run.end);
                self.text.push('\n');
                run.start
            }
            None => self.text.len(),
        };
        self.text += line;
        self.runs.push(start..self.text.len());
    }

    pub fn finish(self, form: &Form) -> Option<String> {
        if self.is_too_long {
            return None;
        }
        let mut parts = Vec::new();
        let mut end = 0;
        for run in self.runs {
            parts.push(Cow::from(self.text[end..run.start].trim()));
            end = run.end;
            parts.push(form.wrap(&self.text[run]));
        }
        parts.push(self.text[end..].trim().into());
        parts.retain(|part| !part.is_empty());
        Some(parts.join("\n"))
    }
}
