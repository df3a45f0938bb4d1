//! What has changed since an earlier run, whose report is its `--format json` output.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{
    tally::Score,
    text::{BOLD, name, table},
};
use crate::fault::wording::list;

#[derive(Deserialize)]
struct Event {
    event: String,
    #[serde(default)]
    source: String,
    code: Option<String>,
    #[serde(default)]
    errors: u64,
}

/// Each pair is the earlier run's figure, then this one's.
#[derive(Default, Serialize)]
pub struct Baseline {
    #[serde(skip)]
    passes: HashMap<PathBuf, bool>,
    answers: [u64; 2],
    passed: [u64; 2],
    /// How many answers have the name of one in the earlier run.
    in_both: u64,
    faults: BTreeMap<String, [u64; 2]>,
    newly_failing: Vec<String>,
    newly_passing: Vec<String>,
}

/// The events of a report that have this shape.
pub fn events<T: serde::de::DeserializeOwned>(
    path: &Path,
    mut each: impl FnMut(T),
) -> anyhow::Result<()> {
    let mut read = || {
        for line in BufReader::new(File::open(path)?).lines() {
            let line = line?;
            if !line.trim().is_empty() {
                each(serde_json::from_str(line.trim_start_matches('\u{feff}'))?);
            }
        }
        anyhow::Ok(())
    };
    read().with_context(|| {
        format!(
            "cannot read {} as the output of --format json, saved as UTF-8",
            path.display()
        )
    })
}

/// The same for `a/b` and `./a//b`.
fn key(source: &str) -> PathBuf {
    source.trim_start_matches("./").into()
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut baseline = Self::default();
        events(
            path,
            |Event {
                 event,
                 source,
                 code,
                 errors,
             }| match (event.as_str(), code) {
                ("fault", Some(code)) => baseline.faults.entry(code).or_default()[0] += 1,
                ("summary", _) => {
                    baseline.answers[0] += 1;
                    baseline.passed[0] += u64::from(errors == 0);
                    baseline.passes.insert(key(&source), errors == 0);
                }
                _ => {}
            },
        )?;
        anyhow::ensure!(
            baseline.answers[0] > 0,
            "{} holds no summary to compare with",
            path.display()
        );
        Ok(baseline)
    }

    pub fn add(&mut self, source: &str, score: &Score) {
        self.answers[1] += 1;
        self.passed[1] += u64::from(score.errors == 0);
        for (group, count) in &score.faults {
            self.faults.entry(group.code.to_string()).or_default()[1] += count;
        }
        let before = self.passes.get(&key(source));
        self.in_both += u64::from(before.is_some());
        match (before, score.errors == 0) {
            (Some(true), false) => self.newly_failing.push(source.to_owned()),
            (Some(false), true) => self.newly_passing.push(source.to_owned()),
            _ => {}
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let [before, now] =
            [0, 1].map(|run| 100.0 * self.passed[run] as f64 / self.answers[run].max(1) as f64);
        writeln!(
            out,
            "\n{BOLD}Against the baseline: {before:.1}% passed then, {now:.1}% now ({:+.1}){BOLD:#}",
            now - before
        )?;
        if self.in_both == 0 {
            writeln!(
                out,
                "No answer has the same name as one in the baseline, so only the totals are compared."
            )?;
        }
        for (title, sources) in [
            ("Newly failing", &self.newly_failing),
            ("Newly passing", &self.newly_passing),
        ] {
            if !sources.is_empty() {
                writeln!(
                    out,
                    "{title}: {}",
                    list(
                        &sources
                            .iter()
                            .map(|source| name(source))
                            .collect::<Vec<_>>(),
                        "and",
                        10
                    )
                )?;
            }
        }
        let changed = self
            .faults
            .iter()
            .filter(|(_, [before, now])| before != now);
        table(
            out,
            ["then", "now", "code"],
            changed
                .map(|(code, [before, now])| [before.to_string(), now.to_string(), name(code)])
                .collect(),
        )
    }
}
