//! Finding messages in what models write.

use emitgate::{Catalogs, Code, Framing};

use crate::common::{CREATE, check, check_with, files, fill, fixture, lines, options, read, show};

fn hello() -> String {
    show(r#"{"id":"root","component":"Text","text":"Hé"}"#)
}

#[test]
fn every_carrier_gives_the_same_messages_and_keeps_its_prose() {
    let hello = hello();
    for (carrier, prose) in [
        ("A\nB\n", ""),
        ("\u{feff}A\r\n\r\nB", ""),
        ("AB", ""),
        ("[A,\nB]", ""),
        ("Look: A and B done", "Look: and done"),
        ("Hi\n```json\n[A,B]\n```\nBye", "Hi\nBye"),
        (
            "Hi <a2ui-json>[A]</a2ui-json> then <A2UI-JSON x=\"1\">B</a2ui-json>",
            "Hi then ",
        ),
        ("Hi\n---a2ui_JSON---\n[A,B]", "Hi\n"),
        (
            r#"{"text":"Hi","messages":[A,B],"after":"Bye"}"#,
            "Hi\nBye\n",
        ),
        (
            "<think>\n{\"version\":1}</think>\nA\nB",
            "<think>\n{\"version\":1}</think>\n",
        ),
    ] {
        let text = carrier
            .replace("A2UI", "\u{1}")
            .replace("Bye", "\u{2}")
            .replace('B', &hello)
            .replace('A', CREATE);
        let outcome = check(text.replace('\u{1}', "A2UI").replace('\u{2}', "Bye"));
        assert_eq!(outcome.faults, [], "{carrier}");
        assert_eq!(
            (outcome.messages, outcome.text.as_str()),
            (vec![CREATE.into(), hello.clone()], prose),
            "{carrier}"
        );
    }
}

#[test]
fn the_good_fixtures_have_no_fault_and_the_faulty_ones_one() {
    for (folder, faults) in [("good", 0), ("faulty", 1)] {
        for file in files(&fixture(folder)) {
            assert_eq!(check(read(&file)).faults.len(), faults, "{file:?}");
        }
    }
}

#[test]
fn a_dropped_brace_is_shown_where_it_belongs_and_costs_one_message() {
    let broken = fill(r#""path":"/a","value":1"#);
    let outcome = check(lines(&[CREATE, &broken[..broken.len() - 1], &hello()]));
    let end = (CREATE.len() + broken.len()) as u64;
    assert_eq!(outcome.codes(), [Code::MissingEnvelopeBrace]);
    assert_eq!(
        (
            outcome.faults[0].start,
            outcome.faults[0].known_at,
            outcome.summary.accepted
        ),
        (end, end + 1, 2)
    );
}

#[test]
fn an_extra_closer_does_not_reject_its_message() {
    let outcome = check(lines(&[CREATE, &(hello() + "}")]));
    assert_eq!(
        (outcome.codes(), outcome.summary.accepted),
        (vec![Code::UnbalancedBrackets], 2)
    );
}

#[test]
fn jsonl_framing_takes_nothing_but_one_message_a_line() {
    let jsonl = options(|options| options.framing = Framing::Jsonl);
    let outcome = check_with(
        &Catalogs::builtin(),
        &jsonl,
        lines(&["```", CREATE, &(hello() + " ok"), "```"]),
    );
    assert_eq!(outcome.codes(), [Code::StrayText; 3]);
}

#[test]
fn a_message_past_a_limit_costs_only_itself() {
    let small =
        options(|options| (options.limits.message_bytes, options.limits.nesting) = (300, 6));
    for value in [
        format!("\"{}\"", "x".repeat(400)),
        "[[[[[[1]]]]]]".to_owned(),
    ] {
        let text = lines(&[
            CREATE,
            &fill(&format!(r#""path":"/a","value":{value}"#)),
            &hello(),
        ]);
        let outcome = check_with(&Catalogs::builtin(), &small, text);
        assert_eq!(
            (outcome.codes(), outcome.summary.accepted),
            (vec![Code::LimitExceeded], 2)
        );
    }
}

#[test]
fn a_broken_line_takes_neither_the_next_line_nor_its_own_data_for_a_message() {
    for (broken, code) in [
        (hello().replace("]}}", ","), Code::UnbalancedBrackets),
        (
            fill(r#""value":{"a":1,,"app":{"version":"2.1"}}"#),
            Code::InvalidJson,
        ),
    ] {
        let outcome = check(lines(&[CREATE, &broken, &hello()]));
        assert_eq!(
            (
                outcome.codes(),
                outcome.summary.messages,
                outcome.summary.accepted
            ),
            (vec![code], 3, 2)
        );
    }
}

#[test]
fn a_thought_never_hides_messages_in_silence() {
    assert_eq!(
        check(lines(&["I omit `<think>` tags.", CREATE, &hello()]))
            .summary
            .accepted,
        2
    );
    assert_eq!(
        check(lines(&["<think>", CREATE, &hello()])).codes(),
        [Code::Truncated]
    );
}

#[test]
fn a_comment_that_opens_a_list_is_named() {
    assert_eq!(
        check(format!("[\n// first\n{CREATE},\n{}\n]", hello())).codes(),
        [Code::InvalidJson]
    );
}

#[test]
fn keys_that_follow_a_whole_message_are_never_lost_in_silence() {
    let outcome = check(lines(&[
        CREATE,
        &hello(),
        &fill(r#""path":"/k"}},"value":1"#),
    ]));
    assert_eq!(outcome.errors(), [Code::UnbalancedBrackets]);
}

#[test]
fn a_thought_stays_text_after_a_broken_message() {
    let thought = r#"<think>Or {"version":"v0.9","deleteSurface":{"surfaceId":"s"}}?</think>"#;
    let outcome = check(lines(&[
        CREATE,
        &fill(r#""path":"/a","value":[NaN,"[a] <think>"]"#),
        thought,
        &hello(),
    ]));
    assert_eq!(
        (outcome.codes(), outcome.text.trim()),
        (vec![Code::InvalidJson], thought)
    );
    assert_eq!(outcome.messages, [CREATE.to_owned(), hello()]);
}
