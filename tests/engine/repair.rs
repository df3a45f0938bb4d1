//! Repair mends punctuation, and never guesses.

use emitgate::{Catalogs, Code, Gate, Stop};

use crate::common::{CREATE, Outcome, check_with, fill, fixture, lines, options, read, show};

fn repair(text: &str) -> Outcome {
    check_with(
        &Catalogs::builtin(),
        &options(|options| options.repair = true),
        text,
    )
}

#[test]
fn any_one_closer_dropped_or_doubled_gives_the_original_or_an_error() {
    for name in [
        "good/harbour.jsonl",
        "good/sorted-keys.jsonl",
        "good/in-prose.md",
        "good/harbour-v0.8.jsonl",
    ] {
        let text = read(fixture(name));
        let squeeze = |messages: &[String]| {
            messages
                .iter()
                .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
                .collect::<Vec<_>>()
        };
        let (original, mut trials, mut restored) = (squeeze(&repair(&text).messages), 0, 0);
        for (at, closer) in text
            .match_indices(['}', ']'])
            .filter(|(at, _)| !text[..*at].ends_with(char::is_alphabetic))
        {
            for spoilt in [
                [&text[..at], &text[at + 1..]].concat(),
                [&text[..at], closer, &text[at..]].concat(),
            ] {
                let outcome = repair(&spoilt);
                let messages = squeeze(&outcome.messages);
                assert!(
                    messages.iter().all(|message| original.contains(message)),
                    "{spoilt}"
                );
                assert!(
                    messages == original || outcome.summary.errors > 0,
                    "{spoilt}"
                );
                let is_restored = outcome.summary.errors == 0
                    && outcome.faults.iter().any(|fault| fault.repaired);
                (trials, restored) = (trials + 1, restored + u32::from(is_restored));
            }
        }
        assert!(
            restored * 100 >= trials * 85,
            "{name}: {restored} of {trials}"
        );
    }
}

#[test]
fn trailing_commas_and_a_habit_of_dropping_a_brace_are_mended() {
    let button = |id| {
        format!(
            r#"{{"id":"{id}","component":"Button","child":"c","action":{{"event":{{"name":"go"}}}}}}"#
        )
    };
    let row =
        r#"{"id":"root","component":"Row","children":["a","b"]},{"id":"c","component":"Divider"}"#;
    let good = show(&[&button("a"), &button("b"), row].join(","));
    for spoilt in [
        good.replace("}}},", "}},"),
        good.replace("\"]", "\",]").replace("}]", ",},]"),
    ] {
        let outcome = repair(&lines(&[CREATE, &spoilt]));
        assert_eq!(outcome.messages, [CREATE, &good]);
        assert!(
            outcome.faults.len() == 1
                && outcome.faults[0].repaired
                && !outcome.faults[0].is_error()
        );
    }
}

#[test]
fn a_closer_lost_in_nested_data_stays_an_error() {
    let outcome = repair(&lines(&[CREATE, &fill(r#""value":{"a":{"b":1,"c":2}"#)]));
    assert_eq!(
        (outcome.errors()[0], outcome.summary.accepted),
        (Code::MissingEnvelopeBrace, 1)
    );
}

#[test]
fn a_cut_answer_is_never_completed() {
    let text = lines(&[CREATE]) + &show(r#"{"id":"root","component":"Divider"}"#);
    assert_eq!(repair(&text[..text.len() - 2]).errors(), [Code::Truncated]);
    let mut gate = Gate::new(
        &Catalogs::builtin(),
        options(|options| options.repair = true),
    );
    _ = gate.push(&text.as_bytes()[..text.len() - 1]);
    assert_eq!(
        gate.end_turn_with(Stop::Cut("length".into()))
            .summary
            .accepted,
        1
    );
}

#[test]
fn a_mended_message_is_checked_in_full_and_its_faults_keep_their_places() {
    let text = lines(&[
        CREATE,
        &show(
            r#"{"id":"root","component":"Card","child":"a",{"id":"a","component":"Card","child":"X"}"#,
        ),
    ]);
    for (child, code, accepted) in [("root", Code::Cycle, 1), ("gone", Code::DanglingChild, 2)] {
        let text = text.replace('X', child);
        let outcome = repair(&text);
        assert_eq!(
            (outcome.errors(), outcome.summary.accepted),
            (vec![code], accepted)
        );
        let fault = &outcome.faults[1];
        assert_eq!(
            text[fault.start as usize..fault.end as usize],
            format!("\"{child}\"")
        );
    }
}

#[test]
fn a_long_message_is_mended_within_the_bound_on_readings() {
    let keys: Vec<_> = (0..20_000).map(|n| format!("\"k{n}\":[{n}]")).collect();
    let good = fill(&format!(r#""path":"/a","value":{{{}}}"#, keys.join(",")));
    assert_eq!(
        repair(&lines(&[CREATE, &good[..good.len() - 1]])).messages,
        [CREATE, &good]
    );
}

#[test]
fn an_update_that_stops_before_its_value_is_not_made_a_deletion() {
    let cut = fill(r#""path":"/rows""#);
    let outcome = repair(&lines(&[
        CREATE,
        cut.trim_end_matches('}'),
        &fill(r#""path":"/a","value":1"#),
    ]));
    assert_eq!(
        (outcome.errors()[0], outcome.summary.accepted),
        (Code::UnbalancedBrackets, 2)
    );
}

#[test]
fn trailing_commas_do_not_count_against_the_most_changes() {
    let rows = |comma: &str| {
        fill(&format!(
            r#""path":"/a","value":[{}]"#,
            vec![format!("[1{comma}]"); 40].join(",")
        ))
    };
    assert_eq!(
        repair(&lines(&[CREATE, &rows(",")])).messages,
        [CREATE, &rows("")]
    );
}

#[test]
fn a_line_that_stops_after_a_comma_or_inside_its_data_is_not_closed() {
    let components = show(r#"{"id":"root","component":"Divider"}"#).replace("]}}", ",");
    let data = [
        r#"{"name":"x","#,
        r#"{"name":"x""#,
        r#"{"a":{"b":1}"#,
        r#"{"a":1},"#,
        r#"{"a":[1},"b":2,"#,
    ];
    let cut =
        data.map(|value| fill(&format!(r#""path":"/f","value":{value}@"#)).replace("@}}", ""));
    let next = fill(r#""path":"/z","value":1"#);
    for line in cut.iter().chain([&components]) {
        let outcome = repair(&lines(&[CREATE, line, &next]));
        assert_eq!(outcome.messages, [CREATE, &next], "{line}");
        assert_eq!(outcome.errors()[0], Code::UnbalancedBrackets, "{line}");
    }
}

#[test]
fn a_dropped_opening_brace_is_not_mended_by_moving_closers() {
    let outcome = repair(&lines(&[
        CREATE,
        &fill(r#""path":"/k","value":{"a":[1,"b":null}]}"#),
    ]));
    assert_eq!(
        (outcome.errors()[0], outcome.summary.accepted),
        (Code::UnbalancedBrackets, 1)
    );
}
