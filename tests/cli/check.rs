//! `check`, `explain` and `catalog show`.

use crate::{
    Live,
    common::{CREATE, cases, emitgate, fill, fixture, lines, read, show},
    run,
};

#[test]
fn the_labelled_cases_pass() {
    cases::assert_all(&fixture("cases"));
    cases::assert_all(&fixture("findings"));
}

#[test]
fn faults_read_well() {
    let (status, out, _) =
        run(emitgate().args(["check", "fixtures/faulty", "fixtures/good/harbour.jsonl"]));
    assert_eq!(status, 1);
    insta::assert_snapshot!(out);
}

#[test]
fn json_events_keep_their_fields() {
    insta::assert_snapshot!(run(emitgate().args(["check", "--format=json", "fixtures/faulty"])).1);
}

#[test]
fn faults_are_printed_while_the_input_is_still_open() {
    let mut check = Live::start(&["check", "--format", "json"]);
    let first = fill(r#""value":{"a":1}"#);
    assert!(
        check
            .ask(&lines(&[CREATE, &first, &first[..first.len() - 1]]))
            .contains("missing-envelope-brace")
    );
    let unknown = show(r#"{"id":"root","component":"Txet"}"#);
    let (name, rest) = unknown.split_at(unknown.len() - 4);
    assert!(check.ask(name).contains("unknown-component"));
    let wipe = fill(r#""value":{"b":1}"#);
    assert!(
        check
            .ask(&format!("{rest}\n{}", &wipe[..wipe.len() - 1]))
            .contains("pathless-update")
    );
}

#[test]
fn a_long_line_is_cut_around_its_fault_and_cannot_drive_the_terminal() {
    let component = format!(
        r#"{{"id":"root\u001b[2J","text":"{}","component":"Text","size":1}}"#,
        "x".repeat(5000)
    );
    let (_, out, _) = run(emitgate()
        .arg("check")
        .write_stdin(lines(&[CREATE, &show(&component)])));
    assert!(out.contains("\"size\":1") && !out.contains('\u{1b}'));
    assert!(out.lines().all(|line| line.chars().count() < 120), "{out}");
}

#[test]
fn an_unreadable_file_is_reported_and_the_rest_are_checked() {
    let (status, out, error) =
        run(emitgate().args(["check", "absent.jsonl", "fixtures/good/harbour.jsonl"]));
    assert!(
        status == 2 && error.contains("absent.jsonl") && out.starts_with("ok"),
        "{out}{error}"
    );
}

#[test]
fn the_page_of_faults_is_current() {
    let page = run(emitgate().args(["explain", "--all"])).1;
    assert!(
        page == read(fixture("../docs/faults.md")),
        "run: cargo run -- explain --all > docs/faults.md"
    );
}

#[test]
fn catalog_show_gives_roles_and_a_schema() {
    assert!(
        run(emitgate().args(["catalog", "show", "basic"]))
            .1
            .contains("[child, template]")
    );
    let schema = run(emitgate().args(["catalog", "show", "basic", "--schema"])).1;
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();
    assert!(validator.is_valid(&serde_json::from_str(CREATE).unwrap()));
}

#[test]
fn bench_gives_figures_for_a_recordings_own_chunks_too() {
    let args = [
        "bench",
        "fixtures/formats/recording-1.rec",
        "--chunk=4",
        "--time=0.001",
        "--format=json",
    ];
    let events = crate::common::json_lines(run(emitgate().args(args)).1.as_bytes());
    let rows: Vec<_> = events
        .iter()
        .filter(|event| event["mb_per_s"].as_f64() > Some(0.0))
        .map(|event| event["chunk"].as_u64())
        .collect();
    assert_eq!(rows, [[Some(4); 3], [None; 3]].concat());
}

#[test]
fn completions_know_the_options() {
    assert!(
        run(emitgate().args(["completions", "bash"]))
            .1
            .contains("--progressive")
    );
}

#[test]
fn model_text_cannot_give_the_github_runner_a_command() {
    let (_, out, _) = run(emitgate()
        .args(["check", "--format", "github"])
        .write_stdin(r#"{"version":"v0.9","x##[error]":{}}"#));
    assert!(out.contains("x## [error]") && !out.contains("##["), "{out}");
}
