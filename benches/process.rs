//! Whole processes on a folder of 400 answers of 100 KB, on one thread: the command, and this
//! program as the peer. They take turns, and each gets its least CPU time.
//!
//! With `EMITGATE_CORPUS` set, the answers are the official v0.9 examples.

mod common;

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use emitgate::{
    Catalogs, Dialect,
    bench::{Peer, Workload},
};
use wait4::Wait4;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ANSWERS: usize = 400;
const ROUNDS: usize = 10;
/// Names the folder that this program is to check, when it is the peer.
const BE_THE_PEER: &str = "BE_THE_PEER";

fn be_the_peer(folder: &Path) {
    let schema = Catalogs::builtin()
        .effective_schema(Dialect::V0_9.basic_catalog_id(), Dialect::V0_9)
        .unwrap();
    let peer = Peer::new(&schema).unwrap();
    let mut valid = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let answer = fs::read(entry.unwrap().path()).unwrap();
        valid += peer.check([&answer[..]].into_iter());
    }
    assert!(valid > 0);
}

fn peer(folder: &Path) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(BE_THE_PEER, folder);
    command
}

fn emitgate(line: &str, folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
    command
        .args(line.split(' '))
        .arg(folder)
        .env("RAYON_NUM_THREADS", "1")
        .stdout(Stdio::null());
    command
}

/// Runs a command, and gives its user and system time together.
fn cpu_time(command: &mut Command) -> Duration {
    let ended = command.spawn().unwrap().wait4().unwrap();
    assert!(ended.status.success(), "{command:?}: {}", ended.status);
    ended.rusage.utime + ended.rusage.stime
}

fn main() {
    if let Some(folder) = env::var_os(BE_THE_PEER) {
        return be_the_peer(Path::new(&folder));
    }
    let official = common::from_corpus().into_iter().next();
    let workload = official.unwrap_or_else(|| Workload::built_in().swap_remove(0));
    let folder = tempfile::tempdir().unwrap();
    for (number, answer) in (0..ANSWERS).zip(workload.answers.iter().cycle()) {
        fs::write(folder.path().join(number.to_string()), answer).unwrap();
    }

    let mut commands = vec![("peer", peer(folder.path()))];
    for line in ["check --stateless", "check", "replay"] {
        commands.push((line, emitgate(line, folder.path())));
    }
    let mut best = vec![Duration::MAX; commands.len()];
    for _ in 0..ROUNDS {
        for ((_, command), best) in commands.iter_mut().zip(&mut best) {
            *best = cpu_time(command).min(*best);
        }
    }

    println!("CPU time on {ANSWERS} answers of {}:", workload.name);
    for ((name, _), took) in commands.iter().zip(&best) {
        let ratio = best[0].div_duration_f64(*took);
        println!(
            "{name:20}{:6} ms {ratio:5.2} times the peer",
            took.as_millis()
        );
    }
}
