//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::{fs, path::Path, time::Duration};

use criterion::Criterion;
use emitgate::{Catalogs, Code, Event, Gate, Level, Options, bench::Workload};

pub fn quick() -> Criterion {
    let time = Duration::from_millis;
    Criterion::default()
        .sample_size(10)
        .warm_up_time(time(200))
        .measurement_time(time(800))
}

/// Workloads of other people's messages, if the corpus is at hand.
pub fn from_corpus() -> Vec<Workload> {
    let Some(corpus) = std::env::var_os("EMITGATE_CORPUS") else {
        return Vec::new();
    };
    let sets = [
        ("official v0.9", None, "spec/v0.9/examples"),
        (
            "auri ops",
            Some("auri/ops/catalog.json"),
            "auri/ops/emissions",
        ),
        (
            "agenui",
            Some("catalogs/agenui/agenui_catalog.json"),
            "catalogs/agenui/examples",
        ),
    ];
    let workload = |(name, catalog, folder): (&str, Option<&str>, &str)| {
        let given = catalog.map(|name| fs::read(Path::new(&corpus).join(name)).unwrap());
        let catalogs = given.iter().fold(Catalogs::builtin(), |all, json| {
            all.with_json(json).unwrap()
        });
        let files = ignore::WalkBuilder::new(Path::new(&corpus).join(folder))
            .sort_by_file_name(Ord::cmp)
            .build();
        let files: Vec<_> = files
            .filter_map(|entry| fs::read(entry.unwrap().path()).ok())
            .collect();
        let mut workload =
            Workload::new(name, &catalogs, vec![as_one_answer(&catalogs, &files); 8]);
        workload.options.continued = name == "agenui";
        workload
    };
    sets.map(workload).into()
}

/// The files' valid messages as about 100 KB of compact JSONL, each file with surfaces of its own.
fn as_one_answer(catalogs: &Catalogs, files: &[Vec<u8>]) -> Vec<u8> {
    let mut options = Options::default();
    options.stateless = true;
    options
        .levels
        .set(Code::UnknownProperty, Level::Deny)
        .unwrap();
    let mut answer = String::new();
    for (number, file) in files.iter().cycle().enumerate() {
        for event in Gate::new(catalogs, options.clone()).push(file) {
            if let Event::Message(message) = event {
                let line = message.as_str().replace("\": ", "\":");
                answer += &(line.replace("\"surfaceId\":\"", &format!("\"surfaceId\":\"{number}"))
                    + "\n");
            }
        }
        if answer.len() > 100_000 && number + 1 >= files.len() {
            break;
        }
    }
    answer.into_bytes()
}
