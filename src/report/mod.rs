//! Faults and summaries as people and programs read them. Model text stays text in every format.

pub mod json;
pub mod text;

use std::io::{self, Write};

use crate::{Fault, Summary};

/// How faults are printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One event a line
    Json,
}

/// Prints the faults of one source as they come.
pub struct Printer<'a> {
    format: Format,
    source: &'a str,
    recent: text::Recent,
}

impl<'a> Printer<'a> {
    pub fn new(format: Format, source: &'a str) -> Self {
        Self { format, source, recent: text::Recent::default() }
    }

    /// Takes note of the model's text, for showing a fault in its line.
    pub fn see(&mut self, text: &[u8]) {
        if self.format == Format::Text {
            self.recent.extend(text);
        }
    }

    pub fn fault(&self, out: &mut dyn Write, fault: &Fault) -> io::Result<()> {
        match self.format {
            Format::Text => text::fault(out, self.source, fault, &self.recent),
            Format::Json => json::write(out, "fault", self.source, fault),
        }
    }

    pub fn summary(&self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        match self.format {
            Format::Text => text::summary(out, self.source, summary),
            Format::Json => json::write(out, "summary", self.source, summary),
        }
    }
}
