//! `emitgate guard`

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;

use super::{
    Outcome, files,
    settings::{GateArgs, Settings},
    sources::{self, Source},
};
use crate::{
    Event, Gate, Stop,
    provider::Decoder,
    recording::Recorder,
    report::{Format, Moment, Printer},
};

/// Turn model output into JSONL that is safe to render
///
/// Reads standard input. Each message goes to standard output the moment that it is accepted, and faults go to
/// standard error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  my-agent | emitgate guard | my-renderer
  curl -sN … | emitgate guard --from anthropic --repair --state chat.json --feedback retry.txt")]
pub struct Args {
    /// How to print faults
    #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json]))]
    format: Format,

    /// Keep the conversation in this file: read it if it exists, and replace it when the turn ends
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,

    /// Write what to tell the model for a retry. The file is empty if it made no error
    #[arg(long, value_name = "FILE")]
    feedback: Option<PathBuf>,

    /// Write the model's prose here as it arrives
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,

    /// Record the answer for replay. If --state takes up a conversation, the turn is added to the file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    #[command(flatten)]
    gate: GateArgs,
}

/// Where the events go.
struct Outlets<'a> {
    messages: BufWriter<io::StdoutLock<'static>>,
    faults: BufWriter<anstream::Stderr>,
    printer: Printer<'a>,
    text: Option<File>,
}

impl Outlets<'_> {
    fn send(&mut self, events: &[Event]) -> io::Result<()> {
        for event in events {
            match event {
                Event::Message(message) => writeln!(self.messages, "{message}")?,
                Event::Fault(fault) => self.printer.fault(&mut self.faults, fault, Moment::default())?,
                Event::Text(text) => self.text.iter_mut().try_for_each(|file| file.write_all(text.as_bytes()))?,
            }
        }
        self.faults.flush()?;
        self.messages.flush()
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    match guard(args) {
        // The renderer has gone and does not have this turn, so the saved state stays as it was.
        Err(error) if super::is_closed_pipe(&error) => Ok(Outcome::Clean),
        result => result,
    }
}

fn guard(args: &Args) -> anyhow::Result<Outcome> {
    let mut settings = args.gate.load()?;
    let mut decoder = settings.decoder();
    settings.options.from = None;
    // Better to fail now than once the renderer has had the turn.
    for path in args.state.iter().chain(&args.feedback) {
        anyhow::ensure!(
            std::path::absolute(path)?.with_file_name("").is_dir(),
            "the folder of {} does not exist",
            path.display()
        );
    }
    let mut gate = open_gate(&settings, args.state.as_deref())?;
    let mut outlets = Outlets {
        messages: BufWriter::new(io::stdout().lock()),
        faults: BufWriter::new(anstream::stderr()),
        printer: Printer::new(args.format, "<stdin>"),
        text: args.text.as_deref().map(files::create).transpose()?,
    };
    let open_recording = |path| {
        anyhow::Ok(Recorder::begin(if args.state.as_deref().is_some_and(Path::exists) {
            files::append(path)?
        } else {
            files::create(path)?
        })?)
    };
    let mut recorder = args.record.as_deref().map(open_recording).transpose()?;
    let mut feed = |text: &[u8]| {
        recorder.iter_mut().try_for_each(|recorder| recorder.chunk(text)).context("cannot write the recording")?;
        outlets.printer.see(text);
        outlets.send(&gate.push(text))?;
        Ok(!gate.has_stopped())
    };
    Source::Stdin.read(&mut vec![0; sources::BUFFER], |bytes| match &mut decoder {
        // A recording is to have a chunk for each event, however they were read.
        Some(decoder) if args.record.is_some() => bytes
            .split_inclusive(|&byte| byte == b'\n')
            .try_fold(true, |wanted, line| Ok(wanted && feed(decoder.push(line))?)),
        Some(decoder) => feed(decoder.push(bytes)),
        None => feed(bytes),
    })?;
    let (rest, stop) = decoder.as_mut().map(Decoder::end).unwrap_or_default();
    let stop = if feed(&rest)? { stop } else { Stop::Cut("stopped at the first error".to_owned()) };
    recorder.map(|recorder| recorder.end(&stop)).transpose().context("cannot write the recording")?;
    let turn = gate.end_turn_with(stop);
    outlets.send(&turn.events)?;
    if let Some(path) = &args.state {
        files::replace(path, |file| Ok(writeln!(file, "{}", gate.save()?)?))?;
    }
    if let Some(path) = &args.feedback {
        files::replace(path, |file| Ok(file.write_all(turn.feedback().unwrap_or_default().as_bytes())?))?;
    }
    if args.format != Format::Text || turn.summary.errors + turn.summary.warnings > 0 {
        outlets.printer.summary(&mut outlets.faults, &turn.summary)?;
    }
    outlets.faults.flush()?;
    Ok(Outcome::of(turn.summary.errors))
}

fn open_gate(Settings { catalogs, options, .. }: &Settings, state: Option<&Path>) -> anyhow::Result<Gate> {
    let Some(path) = state.filter(|path| path.exists()) else { return Ok(Gate::new(catalogs, options.clone())) };
    let restore = || anyhow::Ok(Gate::restore(catalogs, options.clone(), fs::read(path)?)?);
    restore().with_context(|| path.display().to_string())
}
