//! The `emitgate` command. This module is not part of the library's API.

mod batch;
mod bench;
mod catalog;
mod check;
mod chosen;
mod completions;
mod diff;
mod eval;
mod explain;
mod export;
mod files;
mod guard;
mod lint;
mod pack;
mod relay;
mod replay;
mod serve;
mod session;
mod settings;
mod sources;
mod state_file;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use clap::{
    Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::{
    fault::wording::is_unprintable,
    tools::report::{Format, text::ERROR},
};

/// Checks a language model's A2UI output as it streams, and lets through only what a renderer can safely apply.
#[derive(Parser)]
#[command(name = "emitgate", version, max_term_width = 110)]
#[command(after_help = "Exit status: 0 no error, 1 errors in the input, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Guard(guard::Args),
    Serve(serve::Args),
    Replay(replay::Args),
    Bench(bench::Args),
    #[command(subcommand)]
    Catalog(catalog::Command),
    #[command(subcommand)]
    Pack(pack::Command),
    Eval(eval::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

/// How a command ends, from best to worst. The number is its exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Clean = 0,
    Faulty = 1,
    CouldNotRun = 2,
}

impl Outcome {
    fn of(errors: u64) -> Self {
        if errors == 0 {
            Self::Clean
        } else {
            Self::Faulty
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Guard(args) => guard::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Catalog(command) => catalog::run(&command),
        Command::Pack(command) => pack::run(&command),
        Command::Eval(args) => eval::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Explain(args) => explain::run(&args),
    };
    ExitCode::from(result.unwrap_or_else(|error| complain(&error)) as u8)
}

/// Says why something could not be done. A reader that has gone away needs no telling.
fn complain(error: &anyhow::Error) -> Outcome {
    if !is_closed_pipe(error) {
        let text = format!("{error:#}").replace(|c| c != '\n' && is_unprintable(c), "\u{fffd}");
        _ = writeln!(
            anstream::stderr(),
            "{ERROR}error{ERROR:#}: {}",
            text.trim_end()
        );
    }
    Outcome::CouldNotRun
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Parses the name of one of these formats.
fn one_of(formats: &[Format]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(formats.iter().filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, false))
}

/// Standard output, with colour only where it is wanted.
fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}
