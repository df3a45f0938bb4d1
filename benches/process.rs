//! Whole processes on a folder of 400 answers of 100 KB, on one thread: the command, and this program as the peer.

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use emitgate::{
    Catalogs, Dialect,
    bench::{Peer, Workload},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn be_the_peer(folder: &Path) {
    let schema = Catalogs::builtin()
        .effective_schema(Dialect::V0_9.basic_catalog_id(), Dialect::V0_9)
        .unwrap();
    let peer = Peer::new(&schema).unwrap();
    let check =
        |entry: fs::DirEntry| peer.check([&fs::read(entry.path()).unwrap()[..]].into_iter());
    assert!(
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| check(entry.unwrap()))
            .sum::<u64>()
            > 0
    );
}

fn main() {
    if let Some(folder) = env::var_os("BE_THE_PEER") {
        return be_the_peer(Path::new(&folder));
    }
    let (folder, workload) = (
        tempfile::tempdir().unwrap(),
        Workload::built_in().swap_remove(0),
    );
    (0..400)
        .zip(workload.answers.iter().cycle())
        .for_each(|(n, answer)| fs::write(folder.path().join(n.to_string()), answer).unwrap());
    let mut commands = vec![("peer", Command::new(env::current_exe().unwrap()))];
    commands[0].1.env("BE_THE_PEER", folder.path());
    for line in ["check --stateless", "check", "replay"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
        command
            .args(line.split(' '))
            .arg(folder.path())
            .env("RAYON_NUM_THREADS", "1")
            .stdout(Stdio::null());
        commands.push((line, command));
    }
    let mut best = vec![f64::MAX; commands.len()];
    for _ in 0..10 {
        for ((_, command), best) in commands.iter_mut().zip(&mut best) {
            let start = Instant::now();
            assert!(command.status().unwrap().success());
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    for ((name, _), took) in commands.iter().zip(&best) {
        println!(
            "{name:20}{:6.0} ms {:5.2} times the peer",
            took * 1e3,
            best[0] / took
        );
    }
}
