//! What the test programs share.

#![allow(dead_code, reason = "each program uses a part")]

pub mod agent;
#[cfg(feature = "cli")]
pub mod cases;
pub mod edits;
pub mod framework;
pub mod guarded;
pub mod oracle;
pub mod random;
pub mod relays;
pub mod vendor;

use std::{
    fs,
    path::{Path, PathBuf},
};

use emitgate::{Catalogs, Code, Event, Fault, Gate, OnError, Options, Summary};
use serde_json::Value;

pub const CREATE: &str = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"}}"#;

pub fn show(components: &str) -> String {
    format!(
        r#"{{"version":"v0.9","updateComponents":{{"surfaceId":"s","components":[{components}]}}}}"#
    )
}

pub fn fill(members: &str) -> String {
    format!(r#"{{"version":"v0.9","updateDataModel":{{"surfaceId":"s",{members}}}}}"#)
}

pub fn lines(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// All that one turn gave.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    pub messages: Vec<String>,
    pub faults: Vec<Fault>,
    pub text: String,
    pub summary: Summary,
    /// For each message and fault, how many faults and how many bytes of text came before it.
    pub order: Vec<(usize, usize)>,
}

impl Outcome {
    pub fn add(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            if !matches!(event, Event::Text(_)) {
                self.order.push((self.faults.len(), self.text.len()));
            }
            match event {
                Event::Message(message) => self.messages.push(message.into_string()),
                Event::Fault(fault) => self.faults.push(fault),
                Event::Text(text) => self.text += &text,
            }
        }
    }

    pub fn codes(&self) -> Vec<Code> {
        self.faults.iter().map(|fault| fault.code).collect()
    }

    pub fn errors(&self) -> Vec<Code> {
        self.faults
            .iter()
            .filter(|fault| fault.is_error())
            .map(|fault| fault.code)
            .collect()
    }
}

/// Feeds one turn to a gate.
pub fn turn<'a>(gate: &mut Gate, chunks: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let mut outcome = Outcome::default();
    chunks
        .into_iter()
        .for_each(|chunk| outcome.add(gate.push(chunk)));
    let turn = gate.end_turn();
    outcome.add(turn.events);
    Outcome {
        summary: turn.summary,
        ..outcome
    }
}

pub fn check_with(catalogs: &Catalogs, options: &Options, text: impl AsRef<[u8]>) -> Outcome {
    turn(&mut Gate::new(catalogs, options.clone()), [text.as_ref()])
}

pub fn check(text: impl AsRef<[u8]>) -> Outcome {
    check_with(&Catalogs::builtin(), &rejecting(), text)
}

/// The options of a gate that only judges. Most tests are of verdicts, so they start from these.
pub fn rejecting() -> Options {
    let mut options = Options::default();
    options.on_error = OnError::Reject;
    options
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = rejecting();
    change(&mut options);
    options
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

/// The files directly in a folder, in order. There must be some.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    files.retain(|path| {
        !["LICENSE", "README.md", "expected.json"]
            .iter()
            .any(|name| path.ends_with(name))
    });
    files.sort();
    assert!(!files.is_empty(), "{} is empty", folder.display());
    files
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// Every answer among the fixtures.
pub fn answers() -> Vec<Vec<u8>> {
    let paths = ["good", "faulty", "cases"]
        .into_iter()
        .flat_map(|folder| files(&fixture(folder)));
    paths.map(|path| fs::read(path).unwrap()).collect()
}

/// The command, with no settings file in reach but the test's own.
#[cfg(feature = "cli")]
pub fn emitgate() -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_emitgate"));
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("NO_COLOR", "1");
    command
}

pub fn json_lines(bytes: &[u8]) -> Vec<Value> {
    str::from_utf8(bytes)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
