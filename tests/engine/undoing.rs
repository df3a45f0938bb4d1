//! What has been rejected, replaced or deleted leaves nothing behind.

use emitgate::{Catalogs, Code, Gate};

use crate::common::{CREATE, check, check_with, fill, lines, options, show, turn};

fn write(path: &str, text: &str) -> String {
    fill(&format!(r#""path":"{path}","value":"{text}""#))
}

fn label(text: &str) -> String {
    show(&format!(
        r#"{{"id":"root","component":"Text","text":"{text}"}}"#
    ))
}

#[test]
fn a_rejected_write_does_not_clear_a_hidden_row_of_script() {
    let list = show(
        r#"{"id":"list","component":"List","children":{"componentId":"row","path":"/rows"}},
{"id":"row","component":"Image","url":{"call":"formatString","args":{"value":"${a}${b}"}}},
{"id":"root","component":"Card","child":"list"}"#,
    );
    let outcome = check(lines(&[
        CREATE,
        &fill(r#""value":{"rows":[{"a":"java","b":"x"},{"a":"y","b":"x"}]}"#),
        &list,
        &label("Wait"),
        &write("/rows/0/b", "script:x"),
        &write("/rows/0/b", "x").replace("v0.9", "v7"),
        &write("/rows/1/b", "z"),
        &show(r#"{"id":"root","component":"Card","child":"list"}"#),
    ]));
    assert_eq!(outcome.errors(), [Code::BadVersion, Code::UnsafeUrl]);
}

fn errors_within_a_megabyte(messages: &[&str]) -> Vec<Code> {
    let options = options(|options| options.limits.state_bytes = 1_000_000);
    check_with(&Catalogs::builtin(), &options, lines(messages)).errors()
}

#[test]
fn data_that_is_deleted_or_overwritten_gives_its_room_back() {
    let long = "x".repeat(600_000);
    let first = write("/old/text", &long);
    let second = write("/new", &long);
    let errors_with =
        |between: &str| errors_within_a_megabyte(&[CREATE, &label("Hi"), &first, between, &second]);
    assert_eq!(errors_with(&write("/other", "")), [Code::LimitExceeded]);
    assert_eq!(errors_with(&fill(r#""path":"/old""#)), []);
    assert_eq!(errors_with(&write("/old/text", "")), []);
}

#[test]
fn a_replaced_component_gives_its_room_back_beside_heavier_data() {
    let long = "x".repeat(400_000);
    let errors = errors_within_a_megabyte(&[
        CREATE,
        &write("/kept", &"x".repeat(500_000)),
        &label(&long),
        &label("Hi"),
        &write("/new", &long),
    ]);
    assert_eq!(errors, []);
}

#[test]
fn data_may_be_deeper_than_the_call_stack() {
    const DEPTH: usize = 50_000;
    let options = options(|options| options.limits.nesting = 1_000_000);
    let path = "/a".repeat(DEPTH);
    let value = format!("{}1{}", r#"{"a":"#.repeat(DEPTH), "}".repeat(DEPTH));
    let answer = lines(&[
        CREATE,
        &show(&format!(
            r#"{{"id":"root","component":"Text","text":{{"path":"{path}"}}}}"#
        )),
        &fill(&format!(r#""value":{value}"#)),
        &fill(r#""value":{"b":1}"#),
    ]);
    let errors = check_with(&Catalogs::builtin(), &options, answer).errors();
    assert_eq!(errors, [Code::PathlessUpdate]);
}

#[test]
fn what_follows_a_stop_leaves_no_trace_however_the_text_is_cut() {
    let options = options(|options| {
        options.fail_fast = true;
        options.progressive = true;
    });
    let first = lines(&[
        CREATE,
        &show(r#"{"id":"root","component":"Text","text":{"path":"/x"}}"#),
        &show(r#"{"id":"a","component":"Text"},{"id":"root","component":"Divider"}"#),
    ]);
    let next_turn = |size: usize| {
        let mut gate = Gate::new(&Catalogs::builtin(), options.clone());
        turn(&mut gate, first.as_bytes().chunks(size));
        turn(&mut gate, [write("/y", "z").as_bytes()]).codes()
    };
    assert_eq!(next_turn(1), next_turn(first.len()));
}

#[test]
fn a_container_that_was_only_guessed_at_is_judged_once_it_is_written_whole() {
    let options = options(|options| options.continued = true);
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let bound = show(r#"{"id":"root","component":"Text","text":{"path":"/x"}}"#);
    assert_eq!(turn(&mut gate, [bound.as_bytes()]).codes(), []);
    assert_eq!(turn(&mut gate, [write("/x/1", "a").as_bytes()]).codes(), []);
    let whole = fill(r#""path":"/x","value":{"a":"b"}"#);
    assert_eq!(
        turn(&mut gate, [whole.as_bytes()]).codes(),
        [Code::BindingType]
    );
}
