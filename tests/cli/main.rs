//! The command, as users run it.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod check;
mod contracts;
mod docs;
mod eval;
mod export;
mod forwarding;
mod guard;
mod packs;
mod replay;
mod settings;
mod state;
mod stress;

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

/// The exit status, standard output and standard error of a command.
fn run(command: &mut assert_cmd::Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

/// A command whose standard input stays open.
struct Live(Child, BufReader<ChildStdout>);

impl Live {
    fn start(args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let out = BufReader::new(child.stdout.take().unwrap());
        Self(child, out)
    }

    /// Sends text, and waits for the next line of output.
    fn ask(&mut self, text: &str) -> String {
        self.0
            .stdin
            .as_ref()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        line
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
