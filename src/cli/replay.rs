//! `emitgate replay`

use std::num::NonZeroUsize;

use super::{
    Outcome,
    batch::{self, BatchArgs},
    session::Manner,
    settings::GateArgs,
};
use crate::{OnError, tools::recording::Cutting};

/// Feed answers token by token, and show what happened when
///
/// A recording keeps its own chunks and times. Plain text is cut into sizes like those of tokens.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate replay answer.rec
  emitgate replay answers/ --html report.html
  emitgate replay answers/ --baseline last-week.json
  emitgate replay answer.rec --speed 1 --emit | my-renderer")]
pub struct Args {
    #[command(flatten)]
    batch: BatchArgs,

    /// Cut the text into chunks of this many bytes
    #[arg(long, value_name = "N", help_heading = "Playing")]
    chunk: Option<NonZeroUsize>,

    /// The seed for token-like sizes
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Playing")]
    seed: u64,

    /// The tokens a second to assume for text that has no times
    #[arg(long, value_name = "N", default_value_t = 50.0, value_parser = positive, help_heading = "Playing")]
    rate: f64,

    /// Keep the recorded pace, this many times as fast [default: full speed]
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = "Playing")]
    speed: Option<f64>,

    /// Write the guarded JSONL to standard output, and the report to standard error
    #[arg(long, help_heading = "Playing")]
    emit: bool,

    #[command(flatten)]
    gate: GateArgs,
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("expected a number above 0")
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let Args {
        batch,
        chunk,
        seed,
        rate,
        speed,
        emit,
        gate,
    } = args;
    let cutting = chunk.map_or(Cutting::Tokens(*seed), |size| Cutting::Every(size.get()));
    let manner = Manner {
        cutting,
        timed: true,
        rate: *rate,
        speed: *speed,
        emit: *emit,
        ..Manner::checking(batch.format)
    };
    let settings = gate.load(if *emit {
        OnError::Salvage
    } else {
        OnError::Reject
    })?;
    if *emit {
        batch::run(batch, &settings, manner, &mut anstream::stderr())
    } else {
        batch::run(batch, &settings, manner, &mut super::stdout())
    }
}
