//! Prints the faults of a file that is not an answer: a catalog or a pack.

use std::io::{self, Write};

use super::{Format, Moment, Printer, text};
use crate::{Fault, Summary, fault::wording::count};

/// Prints the faults and a summary, and gives the number of errors.
pub fn write(
    out: &mut dyn Write,
    format: Format,
    source: &str,
    text: &[u8],
    faults: &[Fault],
) -> io::Result<u64> {
    let mut printer = Printer::new(format, source);
    let mut summary = Summary::default();
    printer.see(text);
    for fault in faults {
        printer.fault(out, fault, Moment::default())?;
        summary.count_fault(fault);
    }
    match format {
        Format::Text => writeln!(
            out,
            "{}: {}, {}",
            text::status(source, summary.errors),
            count(summary.errors, "error"),
            count(summary.warnings, "warning")
        )?,
        _ => printer.summary(out, &summary)?,
    }
    out.flush()?;
    Ok(summary.errors)
}
