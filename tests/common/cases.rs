//! Runs labelled inputs through the command. fixtures/README.md says what the labels mean.

use std::{collections::BTreeSet, fs, path::Path};

use serde::Deserialize;
use serde_json::Value;

use super::{emitgate, files, json_lines, read_json};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Label {
    args: Vec<String>,
    errors: BTreeSet<String>,
    warnings: BTreeSet<String>,
    may: BTreeSet<String>,
    some: BTreeSet<String>,
    max_errors: Option<usize>,
    known_by: Option<u64>,
    accepted: Option<u64>,
    says: Option<String>,
    never_says: Option<String>,
    delivers_or_fails: Option<usize>,
    never_forwards: Option<String>,
}

/// Runs the labelled cases in a folder. Paths in their options start from its parent, or from `HERE`.
pub fn assert_all(folder: &Path) {
    let expected = read_json(folder.join("expected.json"));
    for file in files(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "txt"))
    {
        let label =
            Label::deserialize(&expected[file.file_name().unwrap().to_str().unwrap()]).unwrap();
        let mut command = emitgate();
        let args = label
            .args
            .iter()
            .map(|arg| arg.replace("HERE", folder.to_str().unwrap()));
        command
            .current_dir(folder.parent().unwrap())
            .write_stdin(fs::read(&file).unwrap());
        if label.delivers_or_fails.is_some() || label.never_forwards.is_some() {
            let output = command.arg("guard").args(args).output().unwrap();
            assert_guarded(
                &file,
                &label,
                output.status.code(),
                &String::from_utf8(output.stdout).unwrap(),
            );
        } else {
            let output = command
                .args(["check", "--format", "json"])
                .args(args)
                .output()
                .unwrap();
            assert_checked(&file, &label, &json_lines(&output.stdout));
        }
    }
}

fn assert_guarded(file: &Path, label: &Label, status: Option<i32>, forwarded: &str) {
    let delivers = status == Some(0) && Some(forwarded.lines().count()) == label.delivers_or_fails;
    assert!(delivers || status == Some(1), "{file:?}");
    assert!(
        label
            .never_forwards
            .as_ref()
            .is_none_or(|text| !forwarded.contains(text)),
        "{file:?}"
    );
}

fn assert_checked(file: &Path, label: &Label, events: &[Value]) {
    let (summary, faults) = events.split_last().unwrap();
    let of = |severity: &'static str| {
        faults
            .iter()
            .filter(move |fault| fault["severity"] == severity)
    };
    let code = |fault: &Value| fault["code"].as_str().unwrap().to_owned();
    let free = &label.may | &label.some;
    for (severity, wanted) in [("error", &label.errors), ("warning", &label.warnings)] {
        let codes: BTreeSet<_> = of(severity).map(code).collect();
        assert_eq!(&(&codes - &free), wanted, "{file:?}");
    }
    assert!(
        label.some.is_empty() || faults.iter().any(|fault| label.some.contains(&code(fault))),
        "{file:?}"
    );
    assert!(
        label
            .max_errors
            .is_none_or(|most| of("error").count() <= most),
        "{file:?}"
    );
    if let Some(limit) = label.known_by {
        assert!(
            of("error").next().unwrap()["known_at"].as_u64().unwrap() <= limit,
            "{file:?} is late"
        );
    }
    assert!(
        label
            .accepted
            .is_none_or(|accepted| summary["accepted"] == accepted),
        "{file:?}: {summary}"
    );
    let words: String = faults
        .iter()
        .flat_map(|fault| [&fault["message"], &fault["hint"]])
        .filter_map(Value::as_str)
        .collect();
    assert!(
        label.says.as_ref().is_none_or(|text| words.contains(text)),
        "{file:?}: {words}"
    );
    assert!(
        label
            .never_says
            .as_ref()
            .is_none_or(|text| !words.contains(text)),
        "{file:?}: {words}"
    );
}
