//! Tests on other people's data, which is not part of this repository.
//!
//! Run them with `EMITGATE_CORPUS=FOLDER cargo test --test corpus -- --ignored`.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod catalogs;
mod contracts;
mod exports;
mod guarding;
mod spec;
mod suite;

use std::path::{Path, PathBuf};

use serde_json::Value;

fn corpus(name: &str) -> PathBuf {
    Path::new(
        &std::env::var_os("EMITGATE_CORPUS").expect("EMITGATE_CORPUS names the corpus folder"),
    )
    .join(name)
}

/// The messages of each official example in a dialect's folder.
fn examples(folder: &str) -> Vec<Vec<Value>> {
    let messages = |json: Value| {
        json.get("messages")
            .unwrap_or(&json)
            .as_array()
            .unwrap()
            .clone()
    };
    common::files(&corpus(&format!("spec/{folder}/examples")))
        .iter()
        .map(common::read_json)
        .map(messages)
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn the_labelled_cases_beside_the_corpus_pass() {
    common::cases::assert_all(&corpus("../cases"));
}
