//! Where the text that the pipeline has read stands in the model's, once a tool call has been made into messages.
//!
//! The pipeline reads messages that are partly the host's text and partly copies of the arguments, in another order.
//! Everything that leaves the gate is put back in the model's terms here.

use std::ops::Range;

use crate::fault::{Fault, Position};

/// The subjects and the pointers of the host's messages, and what those are in a call.
const SUBJECTS: [&str; 3] = ["createSurface: ", "updateComponents: ", "updateDataModel: "];
const POINTERS: [(&str, &str); 4] = [
    ("/updateDataModel/value", "/data"),
    ("/updateDataModel", ""),
    ("/updateComponents", ""),
    ("/createSurface", ""),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The model's text, outside any call.
    Text,
    Arguments,
    Host,
}

/// A stretch of the pipeline's text, which lasts until the next.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub read_at: Position,
    /// Where it starts in the model's text. The host's takes no room there.
    pub written_at: Position,
    pub source: Source,
    /// How much of the model's text had come before it could be read.
    pub known_at: u64,
}

#[derive(Debug, Default)]
pub struct Places {
    runs: Vec<Run>,
}

impl Run {
    fn place(self, read: Position) -> Position {
        let Self {
            read_at,
            written_at,
            ..
        } = self;
        if self.source == Source::Host {
            return written_at;
        }
        let lines = read.line.saturating_sub(read_at.line);
        Position {
            offset: self.offset(read.offset),
            line: written_at.line + lines,
            column: match lines {
                0 => written_at.column + read.column.saturating_sub(read_at.column),
                _ => read.column,
            },
        }
    }

    fn offset(self, read: u64) -> u64 {
        match self.source {
            Source::Host => self.written_at.offset,
            _ => self.written_at.offset + (read - self.read_at.offset),
        }
    }
}

impl Places {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn add(&mut self, run: Run) {
        self.runs.push(run);
    }

    fn run_of(&self, offset: u64) -> Option<Run> {
        let after = self
            .runs
            .partition_point(|run| run.read_at.offset <= offset);
        Some(self.runs[after.checked_sub(1)?])
    }

    /// The run that ends at an offset, or goes past it.
    fn run_before(&self, end: u64) -> Option<Run> {
        self.run_of(end.checked_sub(1)?)
    }

    pub fn position(&self, read: Position) -> Position {
        self.run_of(read.offset).map_or(read, |run| run.place(read))
    }

    /// A message's span, and whether the message was made of a call.
    pub fn span(&self, read: Range<u64>) -> (Range<u64>, bool) {
        let Some(first) = self.run_of(read.start) else {
            return (read, false);
        };
        let start = first.offset(read.start);
        let end = self
            .run_before(read.end)
            .map_or(start, |last| last.offset(read.end));
        (start..end.max(start), first.source != Source::Text)
    }

    /// Gives `None` for a warning about what the host has chosen.
    pub fn fault(&self, mut fault: Fault) -> Option<Fault> {
        let known = self.run_before(fault.known_at);
        fault.known_at = known.map_or(fault.known_at, |run| {
            run.offset(fault.known_at).max(run.known_at)
        });
        let Some(run) = self.run_of(fault.start) else {
            return Some(fault);
        };
        let start = run.place(Position {
            offset: fault.start,
            line: fault.line,
            column: fault.column,
        });
        let (span, _) = self.span(fault.start..fault.end);
        fault.line = start.line;
        fault.column = start.column;
        fault.start = span.start;
        fault.end = span.end;
        fault.known_at = fault.known_at.max(span.end);
        if run.source == Source::Text {
            return Some(fault);
        }
        let is_hosts = fault.property.as_deref() == Some("catalogId") && run.source == Source::Host;
        fault.message = of_call(&fault.message);
        fault.pointer = fault.pointer.as_deref().and_then(pointer_in_call);
        if fault.component.is_none() && fault.property.as_deref() == Some("value") {
            fault.property = Some("data".to_owned());
        }
        Some(fault).filter(|fault| fault.is_error() || !is_hosts)
    }
}

/// A fault's message without the name of a message that the model never wrote.
pub fn of_call(message: &str) -> String {
    let rest = SUBJECTS
        .iter()
        .find_map(|subject| message.strip_prefix(subject));
    rest.map_or_else(|| message.to_owned(), |rest| format!("The call: {rest}"))
}

fn pointer_in_call(pointer: &str) -> Option<String> {
    let within = |(old, new): &(&str, &str)| Some(format!("{new}{}", pointer.strip_prefix(old)?));
    POINTERS
        .iter()
        .find_map(within)
        .filter(|pointer| !pointer.is_empty())
}
