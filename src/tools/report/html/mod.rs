//! One self-contained page. It shows what the gate worked out, and judges nothing itself.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{tally::Tally, text::name, timeline::Timeline};
use crate::Summary;

/// Past this many bytes of answers, the page only counts the rest.
const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Page {
    /// JSON values, each with a comma after it.
    answers: String,
    left_out: u64,
}

/// JSON that nothing in it can make the parser take for markup.
fn inert(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// An answer as the page holds it.
pub fn answer(source: &str, summary: &Summary, turns: &[Timeline]) -> String {
    inert(&json!({ "source": name(source), "summary": summary, "turns": turns }))
}

impl Page {
    pub fn add(&mut self, answer: &str) {
        if self.answers.len() + answer.len() > MAX_BYTES {
            self.left_out += 1;
        } else {
            self.answers.extend([answer, ","]);
        }
    }

    pub fn write(&self, out: &mut dyn Write, tally: &Tally, catalogs: &Value) -> io::Result<()> {
        let totals = json!({
            "answers": tally.answers, "passed": tally.passed, "unreadable": tally.unreadable,
            "leftOut": self.left_out, "rows": tally.rows(), "catalogs": catalogs,
        });
        out.write_all(
            include_str!("page.html")
                .replace("/* page.css */", include_str!("page.css"))
                .as_bytes(),
        )?;
        let answers = self.answers.trim_end_matches(',');
        writeln!(
            out,
            r#"<script type="application/json" id="data">{{"totals":{},"answers":[{answers}]}}</script>"#,
            inert(&totals)
        )?;
        writeln!(
            out,
            "<script type=\"module\">\n{}</script>",
            include_str!("page.js")
        )
    }
}
