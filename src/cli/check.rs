//! `emitgate check`

use std::{io::Write, path::PathBuf};

use super::{
    Outcome, complain,
    settings::{GateArgs, Settings},
    sources::{self, Source},
};
use crate::{
    Event, Gate, Summary,
    report::{json, text},
};

/// Validate model output in files, folders or standard input
///
/// Each file is one conversation of one turn. Faults are printed the moment that they are certain.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate check answer.txt
  emitgate check answers/ --catalog ops.json --deny orphan
  my-agent | emitgate check --format json
  emitgate check --schema tool.json --framing jsonl calls.jsonl")]
pub struct Args {
    /// Files or folders. With none, or with -, standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print faults
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    gate: GateArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One event a line
    Json,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut settings = args.gate.load()?;
    (settings.options.require_messages, settings.options.faults_only) = (true, true);
    let (mut out, mut buffer) = (super::stdout(), vec![0; 64 << 10]);
    let mut outcome = Outcome::Clean;
    for source in sources::list(&args.paths, &settings.files) {
        outcome = outcome.max(
            match source.and_then(|source| check(&source, &settings, args.format, &mut buffer, &mut out)) {
                Ok(summary) => Outcome::of(summary.errors),
                Err(error) if super::is_closed_pipe(&error) => return Err(error),
                Err(error) => complain(&error),
            },
        );
    }
    out.flush()?;
    Ok(outcome)
}

fn check(
    source: &Source,
    settings: &Settings,
    format: Format,
    buffer: &mut [u8],
    out: &mut dyn Write,
) -> anyhow::Result<Summary> {
    let mut gate = Gate::new(&settings.catalogs, settings.options.clone());
    let (name, mut recent) = (source.name(), text::Recent::default());
    let print = |out: &mut dyn Write, events: Vec<Event>, recent: &text::Recent| {
        events.iter().try_for_each(|event| match (event, format) {
            (Event::Fault(fault), Format::Text) => text::fault(out, &name, fault, recent),
            (Event::Fault(fault), Format::Json) => json::write(out, "fault", &name, fault),
            _ => Ok(()),
        })
    };
    source.read(buffer, |bytes| {
        if format == Format::Text {
            recent.extend(bytes);
        }
        print(out, gate.push(bytes), &recent)?;
        out.flush()?;
        Ok(true)
    })?;
    let turn = gate.end_turn();
    print(out, turn.events, &recent)?;
    match format {
        Format::Text => text::summary(out, &name, &turn.summary)?,
        Format::Json => json::write(out, "summary", &name, &turn.summary)?,
    }
    out.flush()?;
    Ok(turn.summary)
}
