//! What `emitgate bench` and the benchmarks share. This module is not part of the library's API.

mod measure;
mod peer;
mod screen;
mod workload;

use std::hint::black_box;

pub(crate) use measure::{Chunks, Figures, compile_time};
pub use peer::Peer;
pub use workload::Workload;

use crate::{Gate, Options};

/// The options of `check`, with every rule on or with `--stateless`.
fn checking(options: &Options, stateless: bool) -> Options {
    Options {
        stateless,
        faults_only: true,
        ..options.clone()
    }
}

/// Feeds one answer to a gate, and gives the messages that it accepted.
pub fn feed<'a>(mut gate: Gate, chunks: impl Iterator<Item = &'a [u8]>) -> u64 {
    for chunk in chunks {
        drop(black_box(gate.push(chunk)));
    }
    gate.end_turn().summary.accepted
}
