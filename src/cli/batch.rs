//! Many answers: checked in parallel, and reported in order.

use std::{
    io::{self, Seek, Write},
    path::PathBuf,
};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::{
    Outcome, complain, files,
    session::{Manner, Session},
    sources::{self, Source},
};
use crate::{
    Settings,
    tools::driver::drive,
    tools::recording::{Cutting, Player, log},
    tools::report::{
        Format,
        baseline::Baseline,
        html::{self, Page},
        json, junit,
        tally::{Score, Tally},
        text,
    },
};

/// The most answers, and the most bytes of records, that are in hand at once.
const WINDOW: usize = 512;
const WINDOW_BYTES: usize = 8 << 20;

#[derive(clap::Args, Default)]
pub struct BatchArgs {
    /// Files or folders. With none, or with -, standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// How to print faults
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// Each file is a log, in JSONL or a JSON array, with one answer at this JSON Pointer in each record
    #[arg(long, value_name = "POINTER")]
    pub field: Option<String>,

    /// Show what has changed since the run that wrote this file with --format json
    #[arg(long, value_name = "REPORT")]
    pub baseline: Option<PathBuf>,

    /// Also write a page that replays each answer
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// One conversation to check.
struct Job {
    file: String,
    /// Its number, if it is a record of a log.
    record: Option<u64>,
    input: anyhow::Result<Input>,
}

enum Input {
    Source(Source),
    Record(Vec<u8>),
}

/// What came of a job.
struct Done {
    name: String,
    result: anyhow::Result<(Score, Option<String>)>,
}

struct Batch<'a> {
    args: &'a BatchArgs,
    settings: &'a Settings,
    manner: Manner,
}

/// What the closing reports are made from.
#[derive(Default)]
struct Totals {
    tally: Tally,
    baseline: Option<Baseline>,
    page: Page,
    /// Whether each answer passed, if that is wanted.
    passes: Option<Vec<(String, bool)>>,
}

/// Each answer's name, and whether it has no error.
pub fn passes(args: &BatchArgs, settings: &Settings) -> anyhow::Result<Vec<(String, bool)>> {
    let mut totals = Totals {
        passes: Some(Vec::new()),
        ..Totals::default()
    };
    Batch {
        args,
        settings,
        manner: Manner::checking(Format::Github),
    }
    .check_all(&mut totals, &mut io::sink())?;
    anyhow::ensure!(
        totals.tally.unreadable == 0,
        "not every answer could be read"
    );
    Ok(totals.passes.unwrap_or_default())
}

pub fn run(
    args: &BatchArgs,
    settings: &Settings,
    mut manner: Manner,
    out: &mut dyn Write,
) -> anyhow::Result<Outcome> {
    if let Some(path) = &args.html {
        files::ensure_page(path)?;
        manner.for_page = true;
        if let Cutting::AsRead = manner.cutting {
            manner.cutting = Cutting::Tokens(0);
        }
    }
    let batch = Batch {
        args,
        settings,
        manner,
    };
    let mut totals = Totals {
        baseline: args.baseline.as_deref().map(Baseline::read).transpose()?,
        ..Totals::default()
    };
    if args.format == Format::Junit {
        // The counts come first in the document, and the cases may be too many to hold.
        let mut cases = tempfile::spooled_tempfile(8 << 20);
        batch.check_all(&mut totals, &mut cases)?;
        cases.rewind()?;
        junit::document(out, &totals.tally, &mut cases)?;
    } else {
        batch.check_all(&mut totals, out)?;
    }
    let Totals {
        tally,
        baseline,
        page,
        ..
    } = &totals;
    anyhow::ensure!(
        tally.answers + tally.unreadable > 0,
        "the log holds no records"
    );
    if let Some(path) = &args.html {
        files::replace(path, |file| {
            Ok(page.write(file, tally, &serde_json::json!(settings.hashes()))?)
        })?;
    }
    if args.format == Format::Text && tally.answers + tally.unreadable > 1 {
        writeln!(out)?;
        tally.write_rate(out)?;
        settings.write_hashes(out)?;
        tally.write_faults(out)?;
    }
    match (baseline, args.format) {
        (Some(baseline), Format::Text) => baseline.write(out)?,
        (Some(baseline), Format::Json) => json::write(out, "baseline", "", baseline)?,
        (Some(baseline), Format::Github) => {
            // The runner reads standard error too, and the table has the model's names in it.
            let mut table = Vec::new();
            baseline.write(&mut table)?;
            anstream::stderr().write_all(
                crate::tools::report::github::defuse(&String::from_utf8_lossy(&table)).as_bytes(),
            )?;
        }
        (Some(baseline), _) => baseline.write(&mut anstream::stderr())?,
        (None, _) => {}
    }
    out.flush()?;
    Ok(if tally.unreadable > 0 {
        Outcome::CouldNotRun
    } else {
        Outcome::of(tally.answers - tally.passed)
    })
}

impl Batch<'_> {
    fn check_all(&self, totals: &mut Totals, out: &mut dyn Write) -> anyhow::Result<()> {
        let mut not_answers = self.settings.files.clone();
        not_answers.extend(self.args.baseline.iter().chain(&self.args.html).cloned());
        let sources = sources::list(&self.args.paths, &not_answers);
        let count = sources.len() as u64;
        let is_log = self.args.field.is_some();
        let is_live = sources
            .iter()
            .any(|source| matches!(source, Ok(Source::Stdin)))
            || (count == 1 && !is_log);
        let mut jobs = sources.into_iter().flat_map(|source| self.jobs(source));
        if is_live || self.manner.emit || self.manner.speed.is_some() {
            let mut buffer = vec![0; sources::BUFFER];
            for job in jobs {
                let done = self.check(job, &mut buffer, out);
                self.record(done, totals, out)?;
            }
            return Ok(());
        }
        let template = if is_log {
            "{spinner} {human_pos} answers"
        } else {
            "{wide_bar} {human_pos}/{human_len} answers, {eta} left"
        };
        let bar = ProgressBar::new(count).with_style(ProgressStyle::with_template(template)?);
        loop {
            let mut window = Vec::new();
            let mut bytes = 0;
            while window.len() < WINDOW
                && bytes < WINDOW_BYTES
                && let Some(job) = jobs.next()
            {
                if let Ok(Input::Record(record)) = &job.input {
                    bytes += record.len();
                }
                window.push(job);
            }
            if window.is_empty() {
                bar.finish_and_clear();
                return Ok(());
            }
            let check = |buffer: &mut Vec<u8>, job| {
                let mut printed = Vec::new();
                (self.check(job, buffer, &mut printed), printed)
            };
            let checked: Vec<_> = window
                .into_par_iter()
                .map_init(|| vec![0; sources::BUFFER], check)
                .collect();
            bar.inc(checked.len() as u64);
            bar.suspend(|| {
                for (done, printed) in checked {
                    out.write_all(&printed)?;
                    self.record(done, totals, out)?;
                }
                anyhow::Ok(out.flush()?)
            })?;
        }
    }

    fn jobs(&self, source: anyhow::Result<Source>) -> Box<dyn Iterator<Item = Job>> {
        let file = source.as_ref().map(Source::name).unwrap_or_default();
        let input = match (source, &self.args.field) {
            (Ok(source), Some(pointer)) => {
                match source
                    .open()
                    .and_then(|log| log::records(log, pointer).context(text::name(&file)))
                {
                    Ok(records) => {
                        return Box::new(records.map(move |(number, record)| Job {
                            file: file.clone(),
                            record: Some(number),
                            input: record.map(Input::Record),
                        }));
                    }
                    Err(error) => Err(error),
                }
            }
            (source, _) => source.map(Input::Source),
        };
        Box::new(std::iter::once(Job {
            file,
            record: None,
            input,
        }))
    }

    fn check(
        &self,
        Job {
            file,
            record,
            input,
        }: Job,
        buffer: &mut [u8],
        out: &mut dyn Write,
    ) -> Done {
        let name = record.map_or_else(|| file.clone(), |number| format!("{file}#{number}"));
        let mut gate = self.manner.gate(self.settings);
        let mut session = Session::new(self.manner, &name, out);
        session.printer.file = &file;
        session.printer.is_verbatim = record.is_none() && self.settings.options.from.is_none();
        let mut player = Player::new(self.settings.decoder(), self.manner.cutting, |cue| {
            drive(&mut gate, &mut session, cue)
        });
        let played = match input {
            Ok(Input::Source(source)) => source.read(buffer, |bytes| {
                player.push(bytes).with_context(|| text::name(&name))
            }),
            Ok(Input::Record(record)) => {
                log::answer(&record, self.args.field.as_deref().unwrap_or_default())
                    .and_then(|answer| player.push(&answer).map(drop))
                    .with_context(|| text::name(&name))
            }
            Err(error) if record.is_some() => Err(error.context(text::name(&name))),
            Err(error) => Err(error),
        };
        let result = played
            .and_then(|()| player.finish().with_context(|| text::name(&name)))
            .and_then(|()| Ok(session.finish()?));
        let page = self
            .manner
            .for_page
            .then(|| html::answer(&name, &session.summary, &session.turns));
        let score = session.score;
        Done {
            name,
            result: result.map(|()| (score, page)),
        }
    }

    fn record(
        &self,
        Done { name, result }: Done,
        totals: &mut Totals,
        out: &mut dyn Write,
    ) -> anyhow::Result<()> {
        match result {
            Ok((score, page)) => {
                totals.tally.add(&score);
                if let Some(passes) = &mut totals.passes {
                    passes.push((name.clone(), score.errors == 0));
                }
                if let Some(baseline) = &mut totals.baseline {
                    baseline.add(&name, &score);
                }
                if let Some(answer) = &page {
                    totals.page.add(answer);
                }
            }
            Err(error) if super::is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                totals.tally.unreadable += 1;
                if self.args.format == Format::Junit {
                    junit::unreadable(out, &name, &format!("{error:#}"))?;
                }
                io::Write::flush(out)?;
                complain(&error);
            }
        }
        Ok(())
    }
}
