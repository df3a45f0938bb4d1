//! Faults in a file that is not an answer: a catalog or a pack.

use std::ops::Range;

use crate::{
    Code, Fault, Levels, Severity,
    fault::{Position, wording::Words},
};

pub struct Findings<'a> {
    text: &'a [u8],
    levels: Levels,
    pub faults: Vec<Fault>,
}

impl<'a> Findings<'a> {
    pub fn new(text: &'a [u8], levels: Levels) -> Self {
        Self {
            text,
            levels,
            faults: Vec::new(),
        }
    }

    pub fn add(&mut self, span: Range<usize>, code: Code, words: Words) {
        // What a stream can only be warned of, its catalog's author can put right.
        let usual = if code == Code::HandlerProperty {
            Severity::Error
        } else {
            code.severity()
        };
        if let Some(severity) = self.levels.severity(code, usual) {
            self.moved(
                Fault {
                    end: span.len() as u64,
                    ..Fault::at(Position::START, code, severity, words)
                },
                0,
                span,
            );
        }
    }

    /// Adds a fault from a text whose bytes from `skipped` on are those of `span`.
    pub fn moved(&mut self, fault: Fault, skipped: usize, span: Range<usize>) {
        let [start, end, known] = [fault.start, fault.end, fault.known_at.max(fault.end)]
            .map(|at| (span.start + (at as usize).saturating_sub(skipped)).min(span.end));
        let before = &self.text[..start];
        let Position { line, column, .. } =
            Position::START.after(before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before));
        self.faults.push(Fault {
            line,
            column,
            start: start as u64,
            end: end as u64,
            known_at: known as u64,
            ..fault
        });
    }
}
