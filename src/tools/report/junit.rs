//! JUnit XML: one test case for each answer.

use std::io::{self, Read, Write};

use super::{tally::Tally, text::name};
use crate::{Fault, fault::wording::is_unprintable};

/// The most faults that one case lists.
const LISTED: usize = 100;

fn escape(text: &str) -> String {
    // XML has no way at all to write most control characters.
    let text = text.replace(
        |c| (c != '\n' && is_unprintable(c)) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

#[derive(Default)]
pub struct Case {
    first_error: Option<Fault>,
    lines: Vec<String>,
}

impl Case {
    pub fn add(&mut self, fault: &Fault) {
        if self.first_error.is_none() && fault.is_error() {
            self.first_error = Some(fault.clone());
        }
        if self.lines.len() < LISTED {
            self.lines.push(format!(
                "{fault} {}",
                fault.hint.as_deref().unwrap_or_default()
            ));
        }
    }

    pub fn write(&self, out: &mut dyn Write, source: &str) -> io::Result<()> {
        let lines = escape(&self.lines.join("\n"));
        let inside = match &self.first_error {
            Some(Fault { code, message, .. }) => {
                format!(
                    r#"<failure type="{code}" message="{}">{lines}</failure>"#,
                    escape(message)
                )
            }
            None if lines.is_empty() => lines,
            None => format!("<system-out>{lines}</system-out>"),
        };
        case(out, source, &inside)
    }
}

fn case(out: &mut dyn Write, source: &str, inside: &str) -> io::Result<()> {
    writeln!(
        out,
        r#"<testcase classname="emitgate" name="{}">{inside}</testcase>"#,
        escape(&name(source))
    )
}

pub fn unreadable(out: &mut dyn Write, source: &str, cause: &str) -> io::Result<()> {
    case(
        out,
        source,
        &format!(r#"<error message="{}"/>"#, escape(cause)),
    )
}

pub fn document(out: &mut dyn Write, tally: &Tally, cases: &mut dyn Read) -> io::Result<()> {
    let tests = tally.answers + tally.unreadable;
    let failures = tally.answers - tally.passed;
    let errors = tally.unreadable;
    let counts =
        format!(r#"name="emitgate" tests="{tests}" failures="{failures}" errors="{errors}""#);
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n<testsuite {counts}>"
    )?;
    io::copy(cases, out)?;
    writeln!(out, "</testsuite>\n</testsuites>")
}
