//! `guard`.

use std::{
    fs,
    io::Write,
    process::{Child, Command, Stdio},
};

use emitgate::Provider;

use crate::{
    Live,
    common::{CREATE, emitgate, fixture, read, show, vendor},
    run,
};

fn piped_guard() -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
    command
        .arg("guard")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn clean_jsonl_comes_through_byte_for_byte_and_in_silence() {
    for name in ["good/harbour.jsonl", "good/sorted-keys.jsonl"] {
        let text = read(fixture(name));
        assert_eq!(
            run(emitgate().arg("guard").write_stdin(text.clone())),
            (0, text.clone(), String::new())
        );
        let stream = vendor::stream(Provider::Anthropic, &text, &[], vendor::End::Finished);
        assert_eq!(
            run(emitgate()
                .args(["guard", "--from", "anthropic"])
                .write_stdin(stream))
            .1,
            text
        );
    }
}

#[test]
fn a_message_is_flushed_at_once_and_fail_fast_ends_with_the_input_open() {
    let mut guard = Live::start(&["guard", "--fail-fast"]);
    assert_eq!(guard.ask(CREATE), format!("{CREATE}\n"));
    assert_eq!(guard.ask(&CREATE[..60]), "");
    assert_eq!(guard.0.wait().unwrap().code(), Some(1));
}

#[test]
fn it_ends_quietly_when_its_reader_goes_away() {
    let mut child = piped_guard();
    drop(child.stdout.take());
    child
        .stdin
        .as_ref()
        .unwrap()
        .write_all(CREATE.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn state_and_feedback_carry_a_conversation_across_processes() {
    let folder = tempfile::tempdir().unwrap();
    let turn = |text: &str| {
        let args = ["guard", "--state", "state.json", "--feedback", "retry.txt"];
        let (status, _, error) = run(emitgate().current_dir(&folder).args(args).write_stdin(text));
        (status, read(folder.path().join("retry.txt")), error)
    };
    assert_eq!(
        turn(&read(fixture("good/harbour.jsonl"))),
        (0, String::new(), String::new())
    );
    let (status, feedback, _) = turn(
        read(fixture("faulty/pathless-update.jsonl"))
            .lines()
            .last()
            .unwrap(),
    );
    assert!(
        status == 1 && feedback.contains("pathless-update"),
        "{feedback}"
    );
    fs::write(folder.path().join("state.json"), "{\"format\":").unwrap();
    let (status, _, error) = turn(CREATE);
    assert!(
        status == 2 && error.contains("state.json: the saved state is damaged"),
        "{error}"
    );
}

#[test]
fn utf_16_is_named_as_the_cause() {
    for (mark, bytes_of) in [
        ("\u{feff}", u16::to_le_bytes as fn(u16) -> [u8; 2]),
        ("", u16::to_le_bytes),
        ("", u16::to_be_bytes),
    ] {
        let input: Vec<u8> = format!("{mark}{CREATE}\n")
            .encode_utf16()
            .flat_map(bytes_of)
            .collect();
        let (status, _, error) = run(emitgate().arg("guard").write_stdin(input));
        assert!(status == 1 && error.contains("UTF-16"), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_the_old_state() {
    let folder = tempfile::tempdir().unwrap();
    let (state, saved) = (
        folder.path().join("state.json"),
        read(fixture("formats/state-1.json")),
    );
    fs::write(&state, &saved).unwrap();
    // A cap on the size of files stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" guard --state state.json < /dev/null";
    let output = Command::new("sh")
        .current_dir(&folder)
        .args(["-c", script, env!("CARGO_BIN_EXE_emitgate")])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), read(&state)), (Some(2), saved));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn messages_still_go_through_when_nobody_reads_the_faults() {
    let mut child = piped_guard();
    let screen = format!(
        "{CREATE}\n{}\n",
        show(r#"{"id":"root","component":"Divider"}"#)
    );
    drop(child.stderr.take());
    child
        .stdin
        .as_ref()
        .unwrap()
        .write_all(format!("{{}}\n{screen}").as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), output.stdout),
        (Some(1), screen.into_bytes())
    );
}

#[test]
fn no_output_overwrites_an_answer_or_another_output() {
    let folder = tempfile::tempdir().unwrap();
    let answer = folder.path().join("a.jsonl");
    fs::write(&answer, CREATE).unwrap();
    for line in [
        "guard --record a.jsonl",
        "guard --state s --feedback ./s",
        "replay --html a.jsonl",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
        command
            .current_dir(&folder)
            .args(line.split(' '))
            .stdin(fs::File::open(&answer).unwrap());
        assert_eq!(
            (command.output().unwrap().status.code(), read(&answer)),
            (Some(2), CREATE.to_owned()),
            "{line}"
        );
    }
}

#[test]
fn prose_alone_is_an_error_only_if_messages_are_required() {
    assert_eq!(run(emitgate().arg("guard").write_stdin("Hello")).0, 0);
    let (status, _, error) = run(emitgate()
        .args(["guard", "--require-messages"])
        .write_stdin("Hello"));
    assert!(status == 1 && error.contains("no-messages"), "{error}");
}
