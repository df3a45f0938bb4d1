//! `emitgate guard`

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};

use super::{
    Outcome, files,
    settings::GateArgs,
    sources::{self, Source},
    state_file::StateFile,
};
use crate::{
    Catalogs, Event, Exchange, Gate, Levels, Message, OnError, Options, Stop, Turn,
    carrier::Decoder,
    tools::driver::{Watcher, drive_in},
    tools::feed::{Cutting, Feed},
    tools::recording::{self, Recorder},
    tools::report::{Format, Moment, Printer},
    tools::whole_turn,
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

    /// Keep the conversation in this file: read it if it exists, and replace it when the turn ends. Another guard on it waits
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,

    /// Write what to tell the model for a retry. The file is empty if nothing is owed
    #[arg(long, value_name = "FILE")]
    feedback: Option<PathBuf>,

    /// Write the text to put in the chat history: the prose, and the messages as they were forwarded
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,

    /// The input answers the last feedback. Its prose, and what it only says again, are not passed on
    #[arg(long, requires_all = ["state", "history"])]
    retry: bool,

    /// Write the model's prose here as it arrives
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,

    /// Record the answer for replay. If --state takes up a conversation, the turn is added to the file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// An answer with no message, and no empty list of them, is the error no-messages
    #[arg(long)]
    require_messages: bool,

    /// Write the events that were read, guarded, in place of messages
    #[arg(long, value_parser = ["ag-ui"], conflicts_with_all = ["state", "feedback", "history", "text", "record", "require_messages", "progressive"])]
    to: Option<String>,

    #[command(flatten)]
    gate: GateArgs,
}

/// Where the text and the events go.
struct Outlets<'a> {
    args: &'a Args,
    messages: BufWriter<io::StdoutLock<'static>>,
    faults: BufWriter<anstream::Stderr>,
    printer: Printer<'a>,
    text: Option<File>,
    state: Option<&'a StateFile>,
    /// Whether the state holds any message of this turn.
    has_kept: bool,
    recorder: Option<Recorder<File>>,
    has_read: bool,
    /// The errors of the turn, once it has ended.
    errors: u64,
}

/// The renderer has gone.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
struct ReaderGone;

fn forwarded(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(ReaderGone))
        }
        result => result.context("cannot write to standard output"),
    }
}

impl Watcher for Outlets<'_> {
    fn text(&mut self, text: &[u8], _: Option<f64>) -> anyhow::Result<()> {
        if !self.has_read && recording::is_recording(text) == Some(true) {
            anyhow::bail!("the input is a recording: play it with emitgate replay --emit");
        }
        self.has_read = true;
        if let Some(recorder) = &mut self.recorder {
            recorder.chunk(text).context("cannot write the recording")?;
        }
        self.printer.see(text);
        Ok(())
    }

    fn in_call(&mut self, is_in_call: bool) -> anyhow::Result<()> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        recorder
            .set_in_call(is_in_call)
            .context("cannot write the recording")
    }

    /// A log of faults that cannot be written is no reason to keep messages from the renderer.
    fn events(&mut self, _: &Gate, events: &[Event]) -> anyhow::Result<()> {
        for event in events {
            match (event, &mut self.text) {
                (Event::Message(message), _) => self.forward(message)?,
                (Event::Fault(fault), _) => {
                    _ = self
                        .printer
                        .fault(&mut self.faults, fault, Moment::default())
                }
                (Event::Text(text), Some(file)) => file
                    .write_all(text.as_bytes())
                    .map_err(|error| anyhow!("cannot write the prose: {error}"))?,
                (Event::Text(_), None) => {}
            }
        }
        _ = self.faults.flush();
        forwarded(self.messages.flush())
    }

    fn end(&mut self, gate: &Gate, turn: Turn) -> anyhow::Result<()> {
        if let Some(recorder) = self.recorder.take() {
            recorder
                .end(&turn.stop)
                .context("cannot write the recording")?;
        }
        self.events(gate, &turn.events)?;
        if let Some(state) = self.state {
            state.save(gate)?;
        }
        if let Some(path) = &self.args.feedback {
            let feedback = turn.feedback().unwrap_or_default();
            files::replace(path, |file| Ok(file.write_all(feedback.as_bytes())?))?;
        }
        if let Some(path) = &self.args.history {
            let history = turn.history.as_deref().unwrap_or_default();
            files::replace(path, |file| Ok(file.write_all(history.as_bytes())?))?;
        }
        if self.args.format != Format::Text || turn.summary.errors + turn.summary.warnings > 0 {
            _ = self.printer.summary(&mut self.faults, &turn.summary);
            _ = self.faults.flush();
        }
        self.errors = turn.summary.errors;
        Ok(())
    }
}

impl Outlets<'_> {
    fn forward(&mut self, message: &Message) -> anyhow::Result<()> {
        let Some(state) = self.state else {
            return forwarded(writeln!(self.messages, "{message}"));
        };
        // The state must know of each message whether it went, so none waits in the buffer.
        state.forward(message, || {
            forwarded(writeln!(self.messages, "{message}").and_then(|()| self.messages.flush()))
        })?;
        self.has_kept = true;
        Ok(())
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    files::ensure_apart(&Vec::from_iter(
        [
            &args.state,
            &args.feedback,
            &args.history,
            &args.text,
            &args.record,
        ]
        .into_iter()
        .flatten()
        .map(PathBuf::as_path),
    ))?;
    let mut settings = args.gate.load(OnError::Salvage)?;
    if args.to.is_some() {
        return super::relay::run(settings, Printer::new(args.format, "<stdin>"));
    }
    let decoder = settings.decoder();
    settings.options.from = None;
    settings.options.require_messages = args.require_messages;
    // Better to fail now than once the renderer has had the turn.
    for path in args.state.iter().chain(&args.feedback).chain(&args.history) {
        let has_folder = std::path::absolute(path)?.with_file_name("").is_dir();
        anyhow::ensure!(
            has_folder,
            "the folder of {} does not exist",
            path.display()
        );
    }
    let state = args
        .state
        .as_deref()
        .map(|path| StateFile::lock(path, &settings))
        .transpose()?;
    let continued = args
        .record
        .as_deref()
        .filter(|_| args.state.as_deref().is_some_and(Path::exists));
    let recorded = continued.and_then(|path| {
        Some((
            path,
            fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len(),
        ))
    });
    let gate = match &state {
        Some(state) => state.begin_turn()?,
        None => Gate::new(&settings.catalogs, settings.options),
    };
    let earlier = args.history.as_deref().filter(|_| args.retry);
    let exchange = earlier
        .map(|path| take_up(path, &settings.catalogs, &gate))
        .transpose()?;
    let mut outlets = Outlets {
        args,
        messages: BufWriter::new(io::stdout().lock()),
        faults: BufWriter::new(anstream::stderr()),
        printer: Printer::new(args.format, "<stdin>"),
        text: args.text.as_deref().map(files::create).transpose()?,
        state: state.as_ref(),
        has_kept: false,
        recorder: None,
        has_read: false,
        errors: 0,
    };
    let open = if continued.is_some() {
        files::append
    } else {
        files::create
    };
    if let Some(path) = &args.record {
        outlets.recorder = Some(Recorder::begin(open(path)?)?);
    }
    let error = match guard(gate, exchange, decoder, &mut outlets) {
        Ok(()) => return Ok(Outcome::of(outlets.errors)),
        Err(error) => error,
    };
    if let Some(state) = &state {
        state.catch_up()?;
    }
    if !error.is::<ReaderGone>() {
        return Err(error);
    }
    // If the saved state stays as it was, so does the recording that leads to it.
    if !outlets.has_kept
        && let Some((path, length)) = recorded
    {
        File::options().write(true).open(path)?.set_len(length)?;
    }
    Ok(Outcome::Clean)
}

/// The exchange whose answers so far have left this history.
fn take_up(history: &Path, catalogs: &Catalogs, gate: &Gate) -> anyhow::Result<Exchange> {
    let history = files::read_text(history)?;
    // Its messages have been forwarded, under whatever rules.
    let options = Options {
        stateless: true,
        on_error: OnError::Reject,
        levels: Levels::lenient(),
        ..Options::default()
    };
    let turn = whole_turn(
        &mut Gate::new(catalogs, options),
        history.as_bytes(),
        Stop::default(),
    );
    Ok(Exchange::after(gate, turn.events))
}

/// Takes one turn from standard input to its end.
fn guard(
    mut gate: Gate,
    mut exchange: Option<Exchange>,
    mut decoder: Option<Decoder>,
    outlets: &mut Outlets<'_>,
) -> anyhow::Result<()> {
    if let Some(decoder) = &mut decoder {
        decoder.recall(|| gate.surfaces());
    }
    // A recording is to have a chunk for each event, however they were read.
    let cutting = match outlets.recorder {
        Some(_) => Cutting::Events,
        None => Cutting::AsRead,
    };
    let mut feed = Feed::new(decoder, cutting, |cue| {
        drive_in(exchange.as_mut(), &mut gate, outlets, cue)
    });
    Source::Stdin.read(&mut vec![0; sources::BUFFER], |bytes| feed.push(bytes))?;
    feed.finish()
}
