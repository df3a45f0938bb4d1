//! The library's promises.

#[path = "../common/mod.rs"]
mod common;

mod catalogs;
mod chunking;
mod explanations;
mod framing;
mod model;
mod turns;
mod verdicts;
