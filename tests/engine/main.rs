//! The library's promises.

#[path = "../common/mod.rs"]
mod common;

mod agents;
mod capabilities;
mod carriers;
mod catalogs;
mod chunking;
mod edits;
mod events;
mod exchange;
mod explanations;
mod exports;
mod feedback;
mod frameworks;
mod framing;
mod guarding;
mod hints;
mod hold;
mod leniency;
mod model;
mod outside;
mod patterns;
mod providers;
mod relaying;
mod render_tool;
mod rendering;
mod repair;
mod repair_keys;
mod repair_syntax;
mod salvage;
mod salvage_renderer;
mod script_urls;
mod silence;
mod state;
#[cfg(feature = "tokio")]
mod streams;
mod turns;
mod undoing;
mod verdicts;
mod whole_replies;
mod wrapping;
