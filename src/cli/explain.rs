//! `emitgate explain`, which also writes docs/faults.md.

use std::io::{self, Write};

use super::Outcome;
use crate::{Code, Explanation};

/// Say what a fault means, with a bad and a good example
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  emitgate explain pathless-update\n  emitgate explain --all > faults.md"
)]
pub struct Args {
    /// The fault's code. With none, list the codes
    code: Option<Code>,
    /// Explain every code, as one Markdown page
    #[arg(long, conflicts_with = "code")]
    all: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut out = super::stdout();
    match args.code {
        Some(code) => explain(&mut out, code)?,
        None if args.all => page(&mut out)?,
        None => {
            for code in Code::ALL {
                writeln!(
                    out,
                    "{code:24}{:10}{}",
                    code.class().to_string(),
                    code.severity()
                )?;
            }
        }
    }
    out.flush()?;
    Ok(Outcome::Clean)
}

fn page(out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "# Faults\n\n<!-- Made by `emitgate explain --all` from the text in src/rules. -->\n"
    )?;
    writeln!(
        out,
        "An **error** means that a renderer would refuse the text, lose data or show a broken screen; the message is not"
    )?;
    writeln!(
        out,
        "forwarded. A **warning** means that only some renderers would, or that it is probably not meant; the message goes"
    )?;
    writeln!(
        out,
        "through. `--allow`, `--warn` and `--deny` change a rule's level, except that syntax errors cannot be lowered.\n"
    )?;
    writeln!(out, "| Class | Codes |\n|---|---|")?;
    for class in Code::ALL.chunk_by(|a, b| a.class() == b.class()) {
        let links: Vec<_> = class
            .iter()
            .map(|code| format!("[`{code}`](#{code})"))
            .collect();
        writeln!(out, "| {} | {} |", class[0].class(), links.join(", "))?;
    }
    for &code in Code::ALL {
        write!(out, "\n## ")?;
        explain(out, code)?;
    }
    Ok(())
}

fn explain(out: &mut dyn Write, code: Code) -> io::Result<()> {
    let Explanation {
        meaning,
        before,
        bad,
        good,
        catalog,
    } = code.explanation();
    writeln!(
        out,
        "{code}\n\nClass: {}. Level by default: {}.\n\n{meaning}",
        code.class(),
        code.severity()
    )?;
    for (title, text) in [
        ("With the catalog", catalog.unwrap_or_default()),
        ("After", before),
        ("Bad", bad),
        ("Good", good),
    ] {
        if !text.is_empty() {
            writeln!(out, "\n{title}:\n")?;
            for line in text.lines() {
                writeln!(out, "    {line}")?;
            }
        }
    }
    Ok(())
}
