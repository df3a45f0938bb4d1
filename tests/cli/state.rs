//! `guard --state` holds what was forwarded, however the turn ends.

#![cfg(unix)]

use std::{
    fs::{self, File},
    io::Write,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::Command,
};

use crate::{
    Live,
    common::{CREATE, emitgate, fill, lines, read, show},
    run,
};

fn image() -> String {
    show(r#"{"id":"root","component":"Image","url":{"path":"/url"}}"#)
}

/// A guard in mid-turn, which has forwarded a surface with an image whose URL is bound.
fn in_mid_turn(state: &Path) -> Live {
    let mut guard = Live::start(&["guard", "--state", state.to_str().unwrap()]);
    for message in [CREATE, &image()] {
        assert_eq!(guard.ask(message).trim_end(), message);
    }
    guard
}

fn next_turn(state: &Path, text: &str) -> (i32, String, String) {
    run(emitgate()
        .args(["guard", "--state"])
        .arg(state)
        .write_stdin(text))
}

#[track_caller]
fn assert_knows_the_image(state: &Path) {
    let (status, out, error) = next_turn(
        state,
        &fill(r#""path":"/url","value":"javascript:alert(1)""#),
    );
    assert!(
        status == 1 && out.is_empty() && error.contains("unsafe-url"),
        "{error}"
    );
}

#[test]
fn a_signal_saves_what_was_forwarded_and_still_ends_the_guard() {
    for signal in [2, 15] {
        let folder = tempfile::tempdir().unwrap();
        let state = folder.path().join("state.json");
        let mut guard = in_mid_turn(&state);
        // Waiting would close the input, and end the turn in the usual way.
        let _input = guard.0.stdin.take();
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", guard.0.id())])
            .status()
            .unwrap();
        assert_eq!(guard.0.wait().unwrap().signal(), Some(signal));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_knows_the_image(&state);
    }
}

#[test]
fn the_next_guard_catches_up_after_one_that_was_killed() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    drop(in_mid_turn(&state));
    assert_knows_the_image(&state);
}

#[test]
fn removing_the_state_starts_afresh_even_after_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    drop(in_mid_turn(&state));
    fs::remove_file(&state).unwrap();
    assert_eq!(next_turn(&state, &lines(&[CREATE, &image()])).0, 0);
}

#[test]
fn a_message_that_the_reader_never_got_is_not_in_the_state() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    assert_eq!(next_turn(&state, &lines(&[CREATE, &image()])).0, 0);
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
    command
        .args(["guard", "--state"])
        .arg(&state)
        .stdin(std::process::Stdio::piped())
        .stdout(writer);
    drop(reader);
    let mut guard = command.spawn().unwrap();
    guard
        .stdin
        .take()
        .unwrap()
        .write_all(br#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#)
        .unwrap();
    assert!(guard.wait().unwrap().success());
    assert_knows_the_image(&state);
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_of_prose_saves_what_came_before_it_and_no_more() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    let answer = lines(&[
        CREATE,
        &image(),
        "And now",
        r#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#,
    ]);
    let (status, out, _) = run(emitgate()
        .args(["guard", "--text", "/dev/full", "--state"])
        .arg(&state)
        .write_stdin(answer));
    assert_eq!((status, out), (2, lines(&[CREATE, &image()])));
    assert!(read(&state).contains("Image"));
    assert_knows_the_image(&state);
}

#[test]
fn guards_on_one_state_file_lose_no_surface() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    let names = ["north", "east", "south", "west", "above", "below"];
    let mut guards = names.map(|_| Live::start(&["guard", "--state", state.to_str().unwrap()]));
    for (guard, name) in guards.iter_mut().zip(names) {
        let answer = lines(&[CREATE, &image()]).replace("\"s\"", &format!("\"{name}\""));
        guard
            .0
            .stdin
            .take()
            .unwrap()
            .write_all(answer.as_bytes())
            .unwrap();
    }
    for guard in &mut guards {
        assert!(guard.0.wait().unwrap().success());
    }
    let saved = read(&state);
    assert!(names.iter().all(|name| saved.contains(name)), "{saved}");
}

#[test]
fn a_huge_or_endless_state_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    File::set_len(file.as_file(), 2 << 30).unwrap();
    for (path, words) in [
        (file.path(), "state-bytes"),
        (Path::new("/dev/zero"), "not a regular file"),
    ] {
        let (status, _, error) = next_turn(path, CREATE);
        assert!(status == 2 && error.contains(words), "{error}");
    }
}
