//! `emitgate completions`

use std::io::Write;

use clap::CommandFactory;

use super::{Cli, Outcome};

/// Print a script that completes emitgate's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(emitgate completions bash)")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "emitgate", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Clean)
}
