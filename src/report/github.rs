//! GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};

use super::text::name;
use crate::Fault;

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

pub fn fault(out: &mut dyn Write, (file, record): (&str, Option<u64>), fault: &Fault) -> io::Result<()> {
    let file = data(&name(file)).replace(':', "%3A").replace(',', "%2C");
    let place =
        record.map_or_else(|| format!("line={},col={}", fault.line, fault.column), |line| format!("line={line}"));
    writeln!(out, "::{} file={file},{place},title={}::{}", fault.severity, fault.code, data(&fault.with_hint()))
}
