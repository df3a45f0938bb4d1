//! Faults and summaries as people and programs read them. Model text stays text in every format.

pub mod baseline;
pub mod findings;
pub mod github;
pub mod html;
pub mod json;
pub mod junit;
pub mod tally;
pub mod text;
pub mod timeline;

use std::io::{self, Write};

use serde::Serialize;

use crate::{Fault, Summary};

/// How faults are printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One event a line
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, with a test case for each answer
    Junit,
}

/// When something happened in a replay, or in which turn of a longer conversation.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Moment {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u64>,
    /// The chunk that brought it, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk: Option<usize>,
    /// Seconds since the turn began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
}

/// Prints the faults of one source as they come.
pub struct Printer<'a> {
    format: Format,
    source: &'a str,
    /// The file that holds the source, and whether its lines are those of the model's text.
    pub file: &'a str,
    pub is_verbatim: bool,
    recent: text::Recent,
    /// The faults for a test case.
    failures: junit::Case,
}

impl<'a> Printer<'a> {
    pub fn new(format: Format, source: &'a str) -> Self {
        Self {
            format,
            source,
            file: source,
            is_verbatim: true,
            recent: <_>::default(),
            failures: <_>::default(),
        }
    }

    /// Takes note of the model's text, for showing a fault in its line.
    pub fn see(&mut self, text: &[u8]) {
        if self.format == Format::Text {
            self.recent.extend(text);
        }
    }

    pub fn next_turn(&mut self) {
        self.recent = text::Recent::default();
    }

    pub fn fault(&mut self, out: &mut dyn Write, fault: &Fault, moment: Moment) -> io::Result<()> {
        match (self.format, moment.turn) {
            (Format::Text, Some(turn @ 2..)) => text::fault(
                out,
                &format!("{}, turn {turn}", self.source),
                fault,
                &self.recent,
            ),
            (Format::Text, _) => text::fault(out, self.source, fault, &self.recent),
            (Format::Json, _) => json::write(out, "fault", self.source, json::Both(fault, moment)),
            (Format::Github, _) => github::fault(
                out,
                self.file,
                (!self.is_verbatim).then_some(self.source),
                fault,
            ),
            (Format::Junit, _) => {
                self.failures.add(fault);
                Ok(())
            }
        }
    }

    pub fn summary(&self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        match self.format {
            Format::Text => text::summary(out, self.source, summary),
            Format::Json => json::write(out, "summary", self.source, summary),
            Format::Github => Ok(()),
            Format::Junit => self.failures.write(out, self.source),
        }
    }
}
