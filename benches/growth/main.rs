//! Cost follows the input: ten times as much of any shape may take twelve times the instructions.
//!
//! The program counts by running itself under valgrind. Every run first plays a short conversation of
//! the same shape, so that the cost of starting and of compiling the catalog can be taken off.
//! An argument chooses the shapes whose names hold it.

mod messages;
mod shapes;

use std::{
    collections::BTreeSet,
    env, fs,
    process::{Command, ExitCode},
};

use anyhow::{Context, ensure};
use emitgate::{Catalogs, Code, Event, Gate, Options};
use serde::{Deserialize, Serialize};

use shapes::SHAPES;

/// Enough to fill the list of faults, as the larger sizes do.
const WARM_UP: usize = 60;
const SIZE: usize = 300;
const MAX_RATIO: f64 = 12.0;
/// Names the file of conversations that this program is to play, when it is the one being counted.
const PLAY: &str = "EMITGATE_GROWTH_PLAY";

/// Some turns, and the verdicts that they are meant to get.
#[derive(Default, Serialize, Deserialize)]
struct Conversation {
    turns: Vec<String>,
    is_progressive: bool,
    /// How many messages are rejected.
    rejected: usize,
    /// The codes of the faults, warnings too.
    codes: BTreeSet<Code>,
}

impl Conversation {
    fn play(&self, catalogs: &Catalogs) {
        let mut options = Options::default();
        options.progressive = self.is_progressive;
        let mut gate = Gate::new(catalogs, options);
        let mut codes = BTreeSet::new();
        let mut rejected = 0;
        for text in &self.turns {
            let events = gate.push(text.as_bytes());
            let turn = gate.end_turn();
            assert_eq!(turn.summary.messages as usize, text.lines().count());
            rejected += turn.summary.rejected as usize;
            for event in events.iter().chain(&turn.events) {
                if let Event::Fault(fault) = event {
                    codes.insert(fault.code);
                }
            }
        }
        assert_eq!(codes, self.codes);
        assert_eq!(rejected, self.rejected);
    }
}

/// The instructions of a process that plays these conversations.
fn count(conversations: &[Conversation]) -> anyhow::Result<f64> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("conversations.json");
    let counts = folder.path().join("counts");
    fs::write(&input, serde_json::to_vec(conversations)?)?;
    let run = Command::new("valgrind")
        .args(["--tool=cachegrind", "--cache-sim=no", "--quiet"])
        .arg(format!("--cachegrind-out-file={}", counts.display()))
        .arg(env::current_exe()?)
        .env(PLAY, &input)
        .output()
        .context("cannot run valgrind, which counts the instructions: is it installed?")?;
    ensure!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    let counts = fs::read_to_string(counts)?;
    let total = counts.lines().find_map(|it| it.strip_prefix("summary:"));
    Ok(total.context("valgrind gave no total")?.trim().parse()?)
}

fn main() -> anyhow::Result<ExitCode> {
    if let Some(path) = env::var_os(PLAY) {
        let conversations: Vec<Conversation> = serde_json::from_slice(&fs::read(path)?)?;
        let catalogs = Catalogs::builtin();
        for conversation in conversations {
            conversation.play(&catalogs);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let wanted = env::args().skip(1).find(|arg| !arg.starts_with('-'));
    let wanted = wanted.unwrap_or_default();
    println!("Millions of instructions at {SIZE} and at ten times that, and their ratio:");
    let mut exit = ExitCode::SUCCESS;
    for &(name, shape) in SHAPES.iter().filter(|(name, _)| name.contains(&wanted)) {
        let start_up = count(&[shape(WARM_UP)]).context(name)?;
        let small = count(&[shape(WARM_UP), shape(SIZE)]).context(name)? - start_up;
        let large = count(&[shape(WARM_UP), shape(10 * SIZE)]).context(name)? - start_up;
        let ratio = large / small;
        println!("{:8.1}{:9.1}{ratio:7.1}  {name}", small / 1e6, large / 1e6);
        if ratio > MAX_RATIO {
            eprintln!("error: that is more than {MAX_RATIO} times");
            exit = ExitCode::FAILURE;
        }
    }
    Ok(exit)
}
