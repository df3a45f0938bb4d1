//! `emitgate check`

use std::{io::Write, path::PathBuf};

use super::{
    Outcome, complain,
    settings::{GateArgs, Settings},
    sources::{self, Source},
};
use crate::{
    Event, Gate, Summary,
    provider::Decoder,
    report::{Format, Printer},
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
    let mut options = settings.options.clone();
    let mut decoder = options.from.take().map(|from| Decoder::new(from, settings.catalogs.is_plain()));
    let (mut gate, name) = (Gate::new(&settings.catalogs, options), source.name());
    let mut printer = Printer::new(format, &name);
    let print = |out: &mut dyn Write, printer: &Printer, events: Vec<Event>| {
        events.iter().try_for_each(|event| match event {
            Event::Fault(fault) => printer.fault(out, fault),
            _ => Ok(()),
        })
    };
    let mut feed = |text: &[u8]| {
        printer.see(text);
        print(out, &printer, gate.push(text))?;
        out.flush()?;
        Ok(!gate.has_stopped())
    };
    source.read(buffer, |bytes| feed(decoder.as_mut().map_or(bytes, |decoder| decoder.push(bytes))))?;
    let (rest, stop) = decoder.as_mut().map(Decoder::end).unwrap_or_default();
    feed(&rest)?;
    let turn = gate.end_turn_with(stop);
    print(out, &printer, turn.events)?;
    printer.summary(out, &turn.summary)?;
    out.flush()?;
    Ok(turn.summary)
}
