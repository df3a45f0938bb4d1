//! Recordings, `replay`, logs and reports.

use std::fs;

use emitgate::Provider;
use serde_json::{Value, json};

use crate::{
    common::{CREATE, emitgate, fixture, json_lines, lines, read, show, vendor},
    run,
};

/// The events in JSON output, without what says where and when they were seen.
fn events(output: &str) -> Vec<Value> {
    let mut events = json_lines(output.as_bytes());
    for event in &mut events {
        event
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["source", "chunk", "time"].contains(&key.as_str()));
    }
    events
}

#[test]
fn replay_at_any_chunk_size_gives_the_faults_of_check() {
    let of = |args: &[&str]| {
        events(
            &run(emitgate()
                .args(args)
                .args(["--format=json", "fixtures/cases"]))
            .1,
        )
    };
    let checked = of(&["check"]);
    assert!(checked.len() > 120);
    for cutting in ["--chunk=1", "--chunk=7", "--seed=3"] {
        assert_eq!(of(&["replay", cutting]), checked);
    }
}

#[test]
fn the_timeline_reads_well() {
    insta::assert_snapshot!(
        run(emitgate().args(["replay", "fixtures/faulty/misplaced-context.jsonl"])).1
    );
}

#[test]
fn a_recording_replays_as_the_live_run_went_even_after_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let stream = vendor::stream(
        Provider::Gemini,
        &read(fixture("faulty/dropped-brace.jsonl")),
        &[],
        vendor::End::Cut,
    );
    let in_folder = |args: &[&str], input: &str| {
        run(emitgate()
            .current_dir(&folder)
            .args(args)
            .write_stdin(input))
    };
    let (_, forwarded, live) = in_folder(
        &["guard", "--from=gemini", "--record=a.rec", "--format=json"],
        &stream,
    );
    let (_, emitted, replayed) = in_folder(
        &["replay", "a.rec", "--emit", "--format=json", "--speed=100"],
        "",
    );
    assert_eq!((emitted, events(&replayed)), (forwarded, events(&live)));
    let recording = read(folder.path().join("a.rec"));
    let (status, out, _) = in_folder(&["check"], &recording[..recording.len() / 4]);
    assert!(
        status == 1 && out.contains("stops in mid-turn") && out.contains("1 of 2 messages"),
        "{out}"
    );
    assert_eq!(in_folder(&["check"], &recording.replace('\n', "\r")).0, 2);
    assert_eq!(
        in_folder(&["check"], &recording.replacen("\"text\"", "text", 1)).0,
        2
    );
}

#[test]
fn a_recording_of_version_1_still_opens_with_its_turns() {
    let (_, out, _) = run(emitgate().args([
        "replay",
        "--format=json",
        "fixtures/formats/recording-1.rec",
    ]));
    let events = json_lines(out.as_bytes());
    assert_eq!(
        (
            &events[0]["code"],
            &events[0]["turn"],
            &events[1]["accepted"]
        ),
        (&json!("pathless-update"), &json!(3), &json!(5))
    );
}

#[test]
fn a_recording_of_version_2_opens_with_its_call_of_the_render_tool() {
    let file = "fixtures/formats/recording-2.rec";
    let (_, out, _) = run(emitgate().args(["replay", "--format=json", file]));
    let fault = &json_lines(out.as_bytes())[0];
    assert_eq!(fault["code"], "unknown-component");
    assert_eq!(fault["pointer"], "/components/0/component");
}

#[test]
fn each_record_of_a_log_is_a_conversation_and_a_damaged_one_is_passed_over() {
    let record = |name: &str| json!({ "out": [{ "text": read(fixture(name)) }] }).to_string();
    let (good, bad) = (
        record("good/harbour.jsonl"),
        record("faulty/missing-child.jsonl"),
    );
    for log in [
        lines(&[&good, "{\"out\":", &bad, &good]),
        format!("\u{feff}[{good},{{}},\r\n{bad},{good}]"),
    ] {
        let (status, out, error) = run(emitgate()
            .args(["check", "--field=/out/0/text"])
            .write_stdin(log));
        assert!(
            status == 2 && error.contains("<stdin>#2") && out.contains("2 of 3 answers passed"),
            "{out}{error}"
        );
    }
}

#[test]
fn a_baseline_shows_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    fs::write(
        &report,
        run(emitgate().args(["replay", "fixtures/faulty", "--format=json"])).1,
    )
    .unwrap();
    let (_, out, _) = run(emitgate()
        .args([
            "check",
            "fixtures/faulty",
            "--allow=dangling-child",
            "--baseline",
        ])
        .arg(report));
    assert!(
        out.contains("20.0% now")
            && out.contains("Newly passing: fixtures/faulty/missing-child.jsonl"),
        "{out}"
    );
}

#[test]
#[cfg(unix)]
fn model_text_and_file_names_stay_text_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let id = r#"</script><img onerror=x>]]>\u001b[2J\n::error::"#;
    let answer = lines(&[
        CREATE,
        &show(&format!(r#"{{"id":"{id}","component":"{id}"}}"#)),
    ]);
    fs::write(folder.path().join("<img a=\"\n::error::,\u{1b}"), answer).unwrap();
    let of = |format: &str| {
        run(emitgate()
            .current_dir(&folder)
            .args(["replay", ".", "--format", format]))
        .1
    };
    assert!(!of("text").contains('\u{1b}') && !of("text").contains("\n::"));
    assert!(
        !of("junit").contains("<img")
            && !of("junit").contains('\u{1b}')
            && of("junit").contains("failures=\"1\"")
    );
    assert!(
        of("github")
            .lines()
            .all(|line| line.starts_with("::error file=./<img a=\"\\n%3A%3Aerror%3A%3A%2C"))
    );
    assert_eq!(of("github").lines().count(), 2);
}

#[test]
fn a_header_far_into_a_file_does_not_make_it_a_recording() {
    let text = " ".repeat(300) + &read(fixture("formats/recording-1.rec"));
    assert!(
        run(emitgate().arg("check").write_stdin(text))
            .1
            .contains("bad-envelope")
    );
}

#[test]
fn the_rest_of_a_record_may_hold_half_a_character_and_a_wrong_field_gets_a_hint() {
    let log = r#"{"user":"\ud83d","text":"[]"}"#;
    assert_eq!(
        run(emitgate().args(["check", "--field=/text"]).write_stdin(log)).0,
        0
    );
    assert!(
        run(emitgate().args(["check", "--field=/txt"]).write_stdin(log))
            .2
            .contains("Did you mean \"text\"?")
    );
}
