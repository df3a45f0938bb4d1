//! The library's promises.

#[path = "../common/mod.rs"]
mod common;

mod carriers;
mod catalogs;
mod chunking;
mod events;
mod explanations;
mod framing;
mod guarding;
mod hints;
mod leniency;
mod model;
mod patterns;
mod providers;
mod rendering;
mod repair;
mod repair_syntax;
mod script_urls;
mod silence;
mod state;
#[cfg(feature = "tokio")]
mod streams;
mod turns;
mod undoing;
mod verdicts;
mod wrapping;
