//! GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};

use super::text::name;
use crate::Fault;

/// The runner takes `##[` for a command anywhere in a line, and has no escape for it, so it is broken up.
pub fn defuse(text: &str) -> String {
    text.replace("##[", "## [")
}

fn data(text: &str) -> String {
    defuse(text)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// `within` names the answer if the file holds it in another form, so that the fault's line is not the file's.
pub fn fault(
    out: &mut dyn Write,
    file: &str,
    within: Option<&str>,
    fault: &Fault,
) -> io::Result<()> {
    let file = data(&name(file)).replace(':', "%3A").replace(',', "%2C");
    let Fault {
        severity,
        code,
        line,
        column,
        ..
    } = fault;
    let (place, lead) = match within {
        None => (format!(",line={line},col={column}"), String::new()),
        Some(source) => (
            String::new(),
            format!("{}, line {line} of the answer: ", name(source)),
        ),
    };
    writeln!(
        out,
        "::{severity} file={file}{place},title={code}::{}",
        data(&(lead + &fault.with_hint()))
    )
}
