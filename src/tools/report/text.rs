//! Faults for a terminal, each with the part of its line that matters.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::{
    Fault, Remedy, Summary,
    fault::wording::{capitalised, count, is_unprintable, list, plain, quote},
};

pub const BOLD: Style = Style::new().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
const MARGIN: Style = AnsiColor::Blue.on_default().bold();

/// How many characters are shown before a fault, of it, and in all.
const BEFORE: usize = 40;
const MARKED: usize = 44;
const WIDTH: usize = 100;
/// How much of the text is kept for showing. A fault further back is shown without its line.
const KEPT: usize = 16 << 20;

/// The latest text of a turn.
#[derive(Default)]
pub struct Recent {
    bytes: Vec<u8>,
    dropped: u64,
}

impl Recent {
    pub fn extend(&mut self, bytes: &[u8]) {
        if self.bytes.len() > 2 * KEPT {
            self.dropped += self.bytes.drain(..self.bytes.len() - KEPT).len() as u64;
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// The text of the fault's line before it, in it and after it, each cut to fit.
    fn excerpt(&self, fault: &Fault) -> Option<[String; 3]> {
        let start = usize::try_from(fault.start.checked_sub(self.dropped)?).ok()?;
        let (before, rest) = self.bytes.split_at_checked(start)?;
        let before = &before[before.len().saturating_sub(4 * BEFORE + 8)..];
        let before = shown(before.rsplit(|&byte| byte == b'\n').next()?);
        let rest = rest[..rest.len().min(8 * WIDTH)]
            .split(|byte| b"\r\n".contains(byte))
            .next()?;
        // A fault at one byte of a longer character marks all of it.
        let length = usize::try_from(fault.end - fault.start).ok()?;
        let length = (length..rest.len())
            .find(|&at| rest[at] & 0xC0 != 0x80)
            .unwrap_or(rest.len());
        let marked = shown(&rest[..length]);
        let after = shown(&rest[length..]);
        let cut = |text: &[char], most: usize| {
            text.iter()
                .take(most)
                .chain((text.len() > most).then_some(&'…'))
                .collect()
        };
        let skipped = before.len().saturating_sub(BEFORE);
        let room = WIDTH - (before.len() - skipped) - marked.len().min(MARKED);
        let before = (skipped > 0)
            .then_some(&'…')
            .into_iter()
            .chain(&before[skipped..])
            .collect();
        let after = if marked.len() > MARKED {
            String::new()
        } else {
            cut(&after, room)
        };
        Some([before, cut(&marked, MARKED), after])
            .filter(|parts| parts.iter().any(|part| !part.trim().is_empty()))
    }
}

fn shown(bytes: &[u8]) -> Vec<char> {
    let safe = |c| match c {
        '\t' | '\r' => ' ',
        c if is_unprintable(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    String::from_utf8_lossy(bytes)
        .trim_start_matches('\u{feff}')
        .chars()
        .map(safe)
        .collect()
}

/// A file's name, safe to print.
pub fn name(source: &str) -> String {
    plain(source, 4096)
}

pub fn style_of(fault: &Fault) -> Style {
    if fault.is_error() { ERROR } else { WARNING }
}

pub fn fault(out: &mut dyn Write, source: &str, fault: &Fault, text: &Recent) -> io::Result<()> {
    let Fault {
        severity,
        code,
        message,
        line,
        column,
        ..
    } = fault;
    let style = style_of(fault);
    let pad = " ".repeat(line.to_string().len());
    writeln!(
        out,
        "{style}{severity}[{code}]{style:#}{BOLD}: {message}{BOLD:#}"
    )?;
    writeln!(
        out,
        "{pad}{MARGIN}-->{MARGIN:#} {}:{line}:{column}",
        name(source)
    )?;
    if let Some([before, marked, after]) = text.excerpt(fault) {
        let indent = " ".repeat(before.width());
        let carets = "^".repeat(marked.width().max(1));
        writeln!(
            out,
            "{pad} {MARGIN}|{MARGIN:#}\n{MARGIN}{line} |{MARGIN:#} {before}{marked}{after}"
        )?;
        writeln!(
            out,
            "{pad} {MARGIN}|{MARGIN:#} {indent}{style}{carets}{style:#}"
        )?;
    }
    if let Some(hint) = fault.hint.as_ref().filter(|_| !fault.repaired) {
        writeln!(out, "{pad} {MARGIN}={MARGIN:#} {BOLD}help{BOLD:#}: {hint}")?;
    }
    // That an error rejects its message goes without saying.
    if let Some(remedy) = fault.remedy.filter(|remedy| *remedy != Remedy::Rejected) {
        let done = capitalised(remedy.describe());
        writeln!(out, "{pad} {MARGIN}={MARGIN:#} {BOLD}note{BOLD:#}: {done}.")?;
    }
    writeln!(out)
}

pub fn status(source: &str, errors: u64) -> String {
    let (style, word) = if errors == 0 {
        (GOOD, "ok")
    } else {
        (ERROR, "failed")
    };
    format!("{style}{word}{style:#} {}", name(source))
}

pub fn summary(out: &mut dyn Write, source: &str, summary: &Summary) -> io::Result<()> {
    let Summary {
        messages,
        accepted,
        salvaged,
        errors,
        warnings,
        blank_surfaces,
        ..
    } = summary;
    write!(
        out,
        "{}: {accepted} of {} accepted",
        status(source, *errors),
        count(*messages, "message")
    )?;
    if *salvaged > 0 {
        write!(out, ", {salvaged} salvaged")?;
    }
    for (number, noun) in [(errors, "error"), (warnings, "warning")]
        .into_iter()
        .filter(|(number, _)| **number > 0)
    {
        write!(out, ", {}", count(*number, noun))?;
    }
    if !blank_surfaces.is_empty() {
        write!(
            out,
            "; blank: {}",
            list(
                &blank_surfaces.iter().map(quote).collect::<Vec<_>>(),
                "and",
                5
            )
        )?;
    }
    writeln!(out)
}

/// Columns under their titles, with numbers to the right. With no rows it prints nothing.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    titles: [&str; N],
    rows: Vec<[String; N]>,
) -> io::Result<()> {
    let layout: [_; N] = std::array::from_fn(|at| {
        let cells = || rows.iter().map(|row| &row[at]);
        let is_number =
            cells().all(|cell| cell.is_empty() || cell.starts_with(|c: char| c.is_ascii_digit()));
        (
            cells()
                .map(|cell| cell.width())
                .fold(titles[at].width(), usize::max),
            is_number,
        )
    });
    let line = |cells: [&str; N]| {
        let padded = cells.iter().zip(layout).map(|(cell, (width, is_number))| {
            let padding = " ".repeat(width - cell.width());
            if is_number {
                padding + cell + "  "
            } else {
                format!("{cell}{padding}  ")
            }
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    if !rows.is_empty() {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", line(titles))?;
    }
    for row in &rows {
        writeln!(out, "{}", line(row.each_ref().map(String::as_str)))?;
    }
    Ok(())
}
