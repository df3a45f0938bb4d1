//! `emitgate eval`

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde_json::{Value, json};

use super::{
    Outcome,
    batch::{self, BatchArgs},
    chosen::Chosen,
    files,
    session::Manner,
    settings::{CatalogArgs, RuleArgs},
    sources::{self, Source},
};
use crate::{
    Gate,
    catalog::sha256,
    fault::wording::plain,
    tools::eval::{
        ask::Asker,
        model::{Model, Sampling},
        results::{self, Rates},
        score::{Ending, Sample, score},
    },
    tools::pack::Stamp,
    tools::report::{Format, baseline, json, tally::Tally},
};

/// Send a pack cold to models, and score the answers
///
/// Every answer is saved as a recording, and running the same command again asks only for those that are missing. Keys
/// come from OPENAI_API_KEY, ANTHROPIC_API_KEY and GEMINI_API_KEY.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate eval --pack prompt-packs/ops.md --model ollama:llama3 --samples 10 --out runs/ops
  emitgate eval --pack ops.md --model openai:local@http://localhost:8080/v1 --retries 1 --min-pass 0.9
  emitgate eval --pack ops.md --offline --out runs/ops --html report.html")]
pub struct Args {
    /// The pack, which is sent as the system prompt
    #[arg(long, value_name = "FILE")]
    pack: PathBuf,

    /// A request to send, or a folder of them. Repeatable [default: the folder named like the pack]
    #[arg(long, value_name = "PATH")]
    scenarios: Vec<PathBuf>,

    /// A model to ask. VENDOR is openai, openai-responses, anthropic, gemini or ollama. Repeatable
    #[arg(
        long,
        value_name = "VENDOR:NAME[@BASE_URL]",
        required_unless_present = "offline"
    )]
    model: Vec<Model>,

    /// The variable that holds the key for models with a BASE_URL
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,

    /// The folder for the recordings
    #[arg(long, value_name = "FOLDER", default_value = "eval")]
    out: PathBuf,

    /// Ask nothing, and score the recordings in that folder
    #[arg(long)]
    offline: bool,

    /// Answers for each model and scenario
    #[arg(long, value_name = "N", default_value = "5")]
    samples: NonZeroUsize,

    /// Send feedback and let the model try again, up to this many times
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,

    /// Requests at a time
    #[arg(long, value_name = "N", default_value = "4")]
    concurrency: NonZeroUsize,

    /// The longest that one request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u32,

    /// The most tokens in one answer
    #[arg(long, value_name = "N", default_value_t = 8192)]
    max_tokens: u32,

    /// The sampling temperature [default: the vendor's]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,

    /// Exit with 1 if any model's first-try pass rate is below this, such as 0.9 or 90%
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_pass: Option<f64>,

    /// Tell whether the rates differ by more than noise from the run that wrote this with --format json
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,

    /// Also write a page that replays each answer
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// How to print the results
    #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json]))]
    format: Format,

    #[command(flatten)]
    catalogs: CatalogArgs,

    #[command(flatten)]
    rules: RuleArgs,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').map_or_else(
        || text.parse::<f64>(),
        |percent| percent.parse().map(|n: f64| n / 100.0),
    );
    number
        .ok()
        .filter(|rate| (0.0..=1.0).contains(rate))
        .ok_or("expected a rate from 0 to 1, or from 0% to 100%")
}

/// Where a model's recordings go.
fn folder_of(args: &Args, model: &Model) -> PathBuf {
    args.out.join(file_name(&model.label()))
}

/// A name that is safe in a path, and differs whenever the names do.
fn file_name(name: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.');
    percent_encoding::utf8_percent_encode(name, UNSAFE)
        .to_string()
        .replacen("%3A", "+", 1)
}

fn listed(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let path = |source| {
        if let Source::File(path) = source {
            Ok(path)
        } else {
            anyhow::bail!("expected a file or a folder")
        }
    };
    sources::list(paths, &[])
        .into_iter()
        .map(|source| path(source?))
        .collect()
}

fn read_sample(chosen: &Chosen, path: &Path) -> anyhow::Result<Sample> {
    let read = || {
        score(
            &chosen.settings.catalogs,
            &chosen.id,
            &chosen.settings.options,
            &fs::read(path)?,
        )
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let pack = files::read_text(&args.pack)?;
    let stamp = Stamp::find(&pack).map(|(stamp, _)| stamp);
    ensure!(
        stamp.as_ref().is_none_or(|stamp| stamp.tool.is_none()),
        "eval offers models no tools: build the pack without --tool"
    );
    let mut chosen = Chosen::of_pack(stamp, &args.catalogs)?;
    args.rules.apply(&mut chosen.settings.options.levels)?;
    if let Some(path) = &args.html {
        files::ensure_page(path)?;
    }
    chosen.settings.options.require_messages = true;
    let mut earlier = Vec::new();
    if let Some(path) = &args.baseline {
        baseline::events(path, |event: Value| {
            earlier.extend(
                serde_json::from_value::<Rates>(event.clone())
                    .ok()
                    .filter(|_| event["event"] == "model"),
            )
        })?;
        ensure!(
            !earlier.is_empty(),
            "{} holds no model's rates",
            path.display()
        );
    }
    let folders: Vec<_> = args
        .model
        .iter()
        .map(|model| folder_of(args, model))
        .collect();
    let recordings = if args.offline {
        let mut paths = listed(if folders.is_empty() {
            std::slice::from_ref(&args.out)
        } else {
            &folders
        })?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "rec"));
        paths
    } else {
        ask(args, &chosen, &pack)?
    };
    ensure!(
        !recordings.is_empty(),
        "{} holds no recordings",
        args.out.display()
    );
    let outcome = report(args, &chosen, &recordings, &earlier)?;
    if args.html.is_some() {
        let page = BatchArgs {
            paths: recordings,
            html: args.html.clone(),
            ..BatchArgs::default()
        };
        batch::run(
            &page,
            &chosen.settings,
            Manner::checking(Format::Text),
            &mut io::sink(),
        )?;
    }
    Ok(outcome)
}

/// Asks for each sample that has no recording yet, and gives the paths of all.
fn ask(args: &Args, chosen: &Chosen, pack: &str) -> anyhow::Result<Vec<PathBuf>> {
    let usual = [args.pack.with_extension("")];
    let mut scenarios = BTreeMap::new();
    for path in listed(if args.scenarios.is_empty() {
        &usual
    } else {
        &args.scenarios
    })? {
        let name = file_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let text = files::read_text(&path).context("name the requests to send with --scenarios")?;
        ensure!(
            scenarios.insert(name, text).is_none(),
            "two scenarios are named like {}",
            path.display()
        );
    }
    let sampling = Sampling {
        max_tokens: args.max_tokens,
        temperature: args.temperature,
    };
    let timeout = Duration::from_secs(args.timeout.into());
    let mut askers = BTreeMap::new();
    for model in &args.model {
        let asker = Asker::new(
            model,
            model.key(args.key_env.as_deref())?,
            sampling,
            pack,
            timeout,
        )?;
        ensure!(
            askers.insert(folder_of(args, model), asker).is_none(),
            "{} is named twice",
            model.label()
        );
    }
    for folder in askers.keys() {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    let questions = scenarios
        .iter()
        .map(|(name, text)| (name.clone(), json!([pack, text, sampling, args.retries])));
    let servers = args
        .model
        .iter()
        .map(|model| (model.label(), json!(model.base())));
    claim(
        &args.out,
        questions
            .chain(servers)
            .map(|(name, what)| (name, sha256(&what).into()))
            .collect(),
    )?;
    let mut samples = Vec::new();
    for number in 1..=args.samples.get() {
        for (name, text) in &scenarios {
            samples.extend(
                askers.iter().map(|(folder, asker)| {
                    (folder.join(format!("{name}.{number}.rec")), asker, text)
                }),
            );
        }
    }
    let bar = ProgressBar::new(samples.len() as u64);
    let one = |(path, asker, text): &(PathBuf, &Asker<'_>, &String)| {
        if !read_sample(chosen, path).is_ok_and(|sample| sample.trouble.is_none()) {
            let recording = asker.sample(
                Gate::new(&chosen.settings.catalogs, chosen.settings.options.clone()),
                text,
                args.retries,
            )?;
            files::replace(path, |file| Ok(file.write_all(&recording)?))?;
        }
        bar.inc(1);
        anyhow::Ok(())
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(args.concurrency.get())
        .build()?
        .install(|| samples.iter().par_bridge().try_for_each(one))?;
    bar.finish_and_clear();
    let mut paths: Vec<_> = samples.into_iter().map(|(path, ..)| path).collect();
    paths.sort();
    Ok(paths)
}

/// Notes what each scenario asks and which server each model is on, so that a resumed run never mixes in other answers.
fn claim(folder: &Path, questions: BTreeMap<String, Value>) -> anyhow::Result<()> {
    let path = folder.join(".questions.json");
    let mut known: BTreeMap<String, Value> = if path.exists() {
        serde_json::from_str(&files::read_text(&path)?)
            .with_context(|| format!("cannot read {}", path.display()))?
    } else {
        BTreeMap::new()
    };
    for (name, hash) in questions {
        let is_same = *known.entry(name).or_insert(hash.clone()) == hash;
        ensure!(
            is_same,
            "{} holds answers to another pack, scenario, server or setting: choose another --out",
            folder.display()
        );
    }
    files::replace(&path, |file| {
        Ok(serde_json::to_writer_pretty(file, &known)?)
    })
}

fn report(
    args: &Args,
    chosen: &Chosen,
    recordings: &[PathBuf],
    earlier: &[Rates],
) -> anyhow::Result<Outcome> {
    let mut out = super::stdout();
    let mut tally = Tally::default();
    let mut endings = BTreeMap::<String, Vec<Ending>>::new();
    let mut troubles = BTreeMap::new();
    for path in recordings {
        let Sample {
            ending,
            first,
            trouble,
        } = read_sample(chosen, path)?;
        let folder = path.with_file_name("");
        let folder = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .replacen('+', ":", 1);
        let model = percent_encoding::percent_decode_str(&folder)
            .decode_utf8_lossy()
            .into_owned();
        if matches!(
            ending,
            Ending::Passed | Ending::PassedOnRetry | Ending::Failed | Ending::Unpainted
        ) {
            tally.add(&first);
        }
        if args.format == Format::Json {
            json::write(
                &mut out,
                "sample",
                &path.display().to_string(),
                json!({ "model": model, "ending": ending, "trouble": trouble }),
            )?;
        }
        troubles.extend(trouble.map(|trouble| (model.clone(), trouble)));
        endings.entry(model).or_default().push(ending);
    }
    let is_pair = endings.len() == 1 && earlier.len() == 1;
    let mut all: Vec<_> = endings
        .into_iter()
        .map(|(model, endings)| Rates::of(model, &endings))
        .collect();
    for rates in &mut all {
        match earlier
            .iter()
            .find(|before| is_pair || before.model == rates.model)
        {
            Some(before) => rates.compare(before),
            None if earlier.is_empty() => {}
            None => {
                _ = writeln!(
                    io::stderr(),
                    "{} is not in the baseline",
                    plain(&rates.model, 80)
                )
            }
        }
    }
    let source = args.out.display().to_string();
    if args.format == Format::Json {
        for rates in &all {
            json::write(&mut out, "model", &source, rates)?;
        }
        json::write(
            &mut out,
            "faults",
            &source,
            json!({ "rows": tally.rows(), "catalogs": chosen.settings.hashes() }),
        )?;
    } else {
        chosen.settings.write_hashes(&mut out)?;
        results::write(&mut out, &all)?;
        tally.write_faults(&mut out)?;
        for (model, trouble) in &troubles {
            writeln!(
                out,
                "\n{} failed with: {}",
                plain(model, 80),
                plain(trouble, 300)
            )?;
        }
    }
    out.flush()?;
    if let Some(rates) = all.iter().find(|rates| rates.scored == 0) {
        anyhow::bail!("{} gave no whole answer to score", rates.model);
    }
    if let Some(rates) = all
        .iter()
        .find(|rates| args.min_pass.is_some() && 3 * rates.scored < rates.samples())
    {
        anyhow::bail!(
            "{} gave only {} of {} answers whole, too few for --min-pass",
            rates.model,
            rates.scored,
            rates.samples()
        );
    }
    let is_below = |rates: &&Rates| {
        args.min_pass
            .is_some_and(|least| (rates.passed as f64) < least * rates.scored as f64 - 1e-9)
    };
    Ok(Outcome::of(all.iter().filter(is_below).count() as u64))
}
