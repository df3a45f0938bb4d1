//! `emitgate bench`

use std::{io::Write, num::NonZeroUsize, path::PathBuf, time::Duration};

use anyhow::Context;
use serde_json::json;

use super::{Outcome, replay::positive, settings::GateArgs, sources};
use crate::{
    OnError, Settings,
    fault::wording::count,
    tools::bench::{Chunks, Figures, Workload, compile_time},
    tools::recording::{Cue, Cutting, Player},
    tools::report::{Format, json, text::table},
};

/// Measure throughput and the cost of each push, beside the jsonschema crate
///
/// The peer buffers to the end of a line and checks only the schema. It is handed the messages ready cut out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate bench
  emitgate bench recordings/ --catalog ops.json --chunk 4,64")]
pub struct Args {
    /// Answers or recordings. With none, built-in workloads of many kinds
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The chunk sizes in bytes. Recordings are also fed in their own chunks
    #[arg(
        long,
        value_name = "N",
        value_delimiter = ',',
        default_value = "65536,4"
    )]
    chunk: Vec<NonZeroUsize>,

    /// How long to spend on each row
    #[arg(long, value_name = "SECONDS", default_value_t = 0.3, value_parser = positive)]
    time: f64,

    /// How to print the figures
    #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json]))]
    format: Format,

    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut settings = args.gate.load(OnError::Reject)?;
    let mut cuttings: Vec<_> = args
        .chunk
        .iter()
        .map(|size| Chunks::Every(size.get()))
        .collect();
    let mut workloads = Vec::new();
    if args.paths.is_empty() {
        anyhow::ensure!(
            !settings.catalogs.is_plain(),
            "the built-in workloads are A2UI: with --schema, name some answers"
        );
        workloads = Workload::built_in();
    } else {
        let (answers, recorded) = read(&args.paths, &settings)?;
        cuttings.extend(recorded.map(Chunks::Recorded));
        workloads.push(Workload::new("yours", &settings.catalogs, answers));
    }
    settings.options.from = None;
    let time = Duration::try_from_secs_f64(args.time)?;
    let mut out = super::stdout();
    let mut rows = Vec::new();
    for workload in &mut workloads {
        workload.catalogs = settings.catalogs.clone();
        workload.options = settings.options.clone();
        let figures = workload
            .measure(&cuttings, time)
            .context("the peer cannot take this schema")?;
        rows.extend(
            figures
                .into_iter()
                .map(|figures| (workload.name.clone(), figures)),
        );
    }
    let compile_ms = compile_time(&workloads[0]).as_secs_f64() * 1e3;
    let first = &workloads[0];
    if args.format == Format::Json {
        for (name, figures) in &rows {
            json::write(&mut out, "figures", name, figures)?;
        }
        json::write(
            &mut out,
            "summary",
            &first.name,
            json!({ "compile_ms": compile_ms, "catalogs": settings.hashes() }),
        )?;
    } else {
        settings.write_hashes(&mut out)?;
        writeln!(
            out,
            "{}: {}, {} bytes. Its catalogs compile in {compile_ms:.1} ms.",
            first.name,
            count(first.answers.len() as u64, "answer"),
            first.bytes()
        )?;
        let titles = [
            "workload",
            "chunk",
            "checker",
            "MB/s",
            "x peer",
            "messages/s",
            "tokens/s",
            "median ns",
            "p99 ns",
            "worst ns",
        ];
        table(
            &mut out,
            titles,
            rows.iter()
                .map(|(name, figures)| row(name, figures))
                .collect(),
        )?;
        writeln!(
            out,
            "\nA token is a push. The last three columns are the cost of one."
        )?;
    }
    out.flush()?;
    Ok(Outcome::Clean)
}

fn row(name: &str, figures: &Figures) -> [String; 10] {
    let [speed, messages, tokens] = [
        figures.mb_per_s,
        figures.messages_per_s,
        figures.tokens_per_s,
    ]
    .map(|rate| format!("{rate:.0}"));
    let [median, p99, worst] = [
        figures.push_median_ns,
        figures.push_p99_ns,
        figures.push_worst_ns,
    ]
    .map(|ns| ns.map(|ns| ns.to_string()).unwrap_or_default());
    let chunk = figures
        .chunk
        .map_or("own".to_owned(), |size| size.to_string());
    [
        name.to_owned(),
        chunk,
        figures.checker.to_owned(),
        speed,
        format!("{:.2}", figures.times_peer),
        messages,
        tokens,
        median,
        p99,
        worst,
    ]
}

/// The text of each source, and the lengths of its chunks if all are recordings.
#[expect(clippy::type_complexity, reason = "it is a pair")]
fn read(
    paths: &[PathBuf],
    settings: &Settings,
) -> anyhow::Result<(Vec<Vec<u8>>, Option<Vec<Vec<usize>>>)> {
    let mut answers = Vec::new();
    let mut lengths = Vec::new();
    let mut is_recorded = true;
    for source in sources::list(paths, &settings.files) {
        let source = source?;
        let mut text = Vec::new();
        let mut chunks = Vec::new();
        let mut player = Player::new(settings.decoder(), Cutting::AsRead, |cue| {
            if let Cue::Chunk(chunk, ms) = cue {
                text.extend_from_slice(chunk);
                chunks.push(chunk.len());
                is_recorded &= ms.is_some();
            }
            Ok(true)
        });
        source
            .read(&mut vec![0; sources::BUFFER], |bytes| player.push(bytes))
            .and_then(|()| player.finish())
            .with_context(|| source.name())?;
        answers.push(text);
        lengths.push(chunks);
    }
    anyhow::ensure!(
        answers.iter().any(|text| !text.is_empty()),
        "there is no text to measure on"
    );
    Ok((answers, is_recorded.then_some(lengths)))
}
