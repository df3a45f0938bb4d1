//! What the gate forwards, in each mode.

use emitgate::{Catalogs, Code, Dialect, Gate};
use fastrand::Rng;

use crate::common::{
    CREATE, Outcome, answers, check, check_with, fixture, lines, options, random, read, show,
};

fn progressive(text: &str) -> Outcome {
    check_with(
        &Catalogs::builtin(),
        &options(|options| options.progressive = true),
        text,
    )
}

#[test]
fn what_is_forwarded_passes_again_but_for_late_faults() {
    for (answer, seed) in answers()
        .iter()
        .flat_map(|answer| (0..24).map(move |seed| (answer, seed)))
    {
        let text = if seed < 8 {
            answer.clone()
        } else {
            random::damage(&mut Rng::with_seed(seed), answer)
        };
        let mode = options(|mode| {
            [mode.repair, mode.progressive, mode.fail_fast] = [1, 2, 4].map(|bit| seed & bit != 0)
        });
        let forwarded = check_with(&Catalogs::builtin(), &mode, &text).messages;
        let again = check(forwarded.join("\n"));
        assert_eq!(
            again.messages,
            forwarded,
            "{mode:?}\n{}",
            String::from_utf8_lossy(&text)
        );
        assert!(
            again
                .errors()
                .iter()
                .all(|code| matches!(code, Code::MissingRoot | Code::DanglingChild))
        );
    }
}

#[test]
fn one_bad_component_costs_only_itself() {
    let outcome = progressive(&read(fixture("faulty/invented-property.jsonl")));
    assert_eq!(
        (outcome.codes(), outcome.messages.len()),
        (vec![Code::UnknownProperty], 3 + 11)
    );
    assert_eq!(
        outcome.messages[1],
        show(r#"{"id":"root","component":"Card","child":"page"}"#).replace("\"s\"", "\"harbour\"")
    );
    assert!(outcome.summary.blank_surfaces.is_empty());
}

#[test]
fn a_component_leaves_with_its_closing_brace() {
    let mut gate = Gate::new(
        &Catalogs::builtin(),
        options(|options| options.progressive = true),
    );
    let text = lines(&[CREATE]) + &show(r#"{"id":"root","component":"Divider"}"#);
    assert_eq!(gate.push(&text.as_bytes()[..text.len() - 3]).len(), 2);
}

#[test]
fn a_parent_and_child_may_swap_but_no_piece_makes_a_cycle() {
    let card = |id, child| format!(r#"{{"id":"{id}","component":"Card","child":"{child}"}}"#);
    let leaf = r#"{"id":"c","component":"Divider"}"#.to_owned();
    let first = show(&[card("root", "a"), card("a", "b"), card("b", "c"), leaf].join(","));
    let swap = show(&[card("b", "a"), card("a", "c"), card("root", "b")].join(","));
    let outcome = progressive(&lines(&[CREATE, &first, &swap]));
    assert_eq!(
        (&outcome.faults, outcome.messages.last().unwrap()),
        (&vec![], &show(&card("b", "a")))
    );
    let cycle = progressive(&lines(&[CREATE, &first, &show(&card("c", "a"))]));
    assert_eq!(
        cycle.faults,
        check(lines(&[CREATE, &first, &show(&card("c", "a"))])).faults
    );
}

#[test]
fn late_faults_in_pieces_point_into_the_models_text() {
    let text = read(fixture("good/in-prose.md"))
        .replace("\"child\": \"book_label\"", "\"child\": \"gone\"");
    let places = |outcome: Outcome| {
        outcome
            .faults
            .iter()
            .map(|fault| (fault.start, fault.line, fault.column))
            .collect::<Vec<_>>()
    };
    assert_eq!(places(progressive(&text)), places(check(&text)));
    assert_eq!(check(&text).faults.len(), 2);
}

#[test]
fn a_fault_becomes_the_protocols_error_with_a_pointer_into_the_body() {
    let fault = &check(read(fixture("faulty/invented-property.jsonl"))).faults[0];
    let message = fault.validation_failed(Dialect::V0_9);
    assert_eq!(
        [&message["version"], &message["error"]["path"]],
        ["v0.9", "/components/4/color"]
    );
}

#[test]
fn a_component_is_not_forwarded_because_its_fault_was_reported_for_another() {
    let create = r#"{"version":"1.0","createSurface":{"surfaceId":"s"}}"#;
    let components =
        show(r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Divider"}"#);
    let outcome = progressive(&lines(&[create, &components.replace("v0.9", "1.0")]));
    assert_eq!(
        (outcome.codes(), outcome.messages),
        (vec![Code::UnknownCatalog], vec![create.to_owned()])
    );
}

/// The first `@path` under `"v1.0"` has its message judged again from the start.
#[test]
fn finding_the_spelling_late_neither_forwards_a_bad_piece_nor_loses_one_that_was_put_off() {
    let as_v1 = |messages: &[&str]| {
        lines(messages)
            .replace("v0.9", "v1.0")
            .replace("v0_9", "v1_0")
    };
    let image =
        r#"{"id":"root","component":"Image","url":"javascript:x","description":{"@path":"/alt"}}"#;
    let outcome = progressive(&as_v1(&[CREATE, &show(image)]));
    assert_eq!(
        (outcome.codes(), outcome.messages.len()),
        (vec![Code::UnsafeUrl], 1)
    );

    let card = |id, child| format!(r#"{{"id":"{id}","component":"Card","child":"{child}"}}"#);
    let first = show(&[card("root", "a"), card("a", "b"), card("b", "c")].join(","));
    let text = r#"{"id":"c","component":"Text","text":{"@path":"/tide"}}"#.to_owned();
    let swap = show(&[card("b", "a"), card("a", "c"), card("root", "b"), text].join(","));
    let outcome = progressive(&as_v1(&[CREATE, &first, &swap]));
    assert_eq!(
        outcome
            .messages
            .iter()
            .filter(|message| message.contains(&card("b", "a")))
            .count(),
        1
    );
}
