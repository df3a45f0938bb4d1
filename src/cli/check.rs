//! `emitgate check`

use super::{
    Outcome,
    batch::{self, BatchArgs},
    session::Manner,
    settings::GateArgs,
};
use crate::OnError;

/// Validate model output in files, folders or standard input
///
/// Each file is one conversation. Faults are printed the moment that they are certain.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate check answer.txt
  emitgate check answers/ --catalog ops.json --deny orphan
  my-agent | emitgate check --format json
  emitgate check log.jsonl --field /response/text
  emitgate check --schema tool.json --framing jsonl calls.jsonl")]
pub struct Args {
    #[command(flatten)]
    batch: BatchArgs,

    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    batch::run(
        &args.batch,
        &args.gate.load(OnError::Reject)?,
        Manner::checking(args.batch.format),
        &mut super::stdout(),
    )
}
