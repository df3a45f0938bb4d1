//! What lasts from one answer to the next, and what one fault explains.

use emitgate::{Catalogs, Code, Gate, Severity};

use crate::common::{
    CREATE, Outcome, check, check_with, fill, lines, options, rejecting, show, turn,
};

const TIDE: &str = r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#;

fn conversation<const N: usize>(answers: [&[&str]; N]) -> [Outcome; N] {
    let mut gate = Gate::new(&Catalogs::builtin(), rejecting());
    answers.map(|answer| turn(&mut gate, [lines(answer).as_bytes()]))
}

#[test]
fn an_error_that_still_stands_is_reported_by_each_turn_that_changes_its_surface() {
    let (card, other) = (
        show(r#"{"id":"root","component":"Card","child":"a"}"#),
        fill(r#""path":"/b","value":1"#),
    );
    let turns = conversation([&[CREATE], &[&other], &[&card], &[&other], &["Done."]]);
    assert_eq!(turns[1].summary.blank_surfaces, ["s"]);
    let (no_root, no_child) = (vec![Code::MissingRoot], vec![Code::DanglingChild]);
    assert_eq!(
        turns.map(|turn| turn.codes()),
        [no_root.clone(), no_root, no_child.clone(), no_child, vec![]]
    );
}

#[test]
fn a_warning_that_still_stands_is_reported_once() {
    let turns = conversation([&[CREATE, &show(TIDE)], &[&fill(r#""path":"/b","value":1"#)]]);
    assert_eq!(
        turns.map(|turn| turn.codes()),
        [vec![Code::UnresolvedBinding], vec![]]
    );
}

#[test]
fn after_a_rejected_root_no_other_component_is_to_take_its_id() {
    let rejected =
        show(r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Txet"}"#);
    let [_, retry] = conversation([
        &[CREATE, &rejected],
        &[&show(r#"{"id":"a","component":"Divider"}"#)],
    ]);
    assert_eq!(retry.codes(), [Code::MissingRoot]);
    assert!(
        retry.faults[0]
            .hint
            .as_ref()
            .unwrap()
            .starts_with("Send a component with the id \"root\"")
    );
}

#[test]
fn a_pathless_update_may_not_wipe_what_the_user_may_have_typed() {
    let form = show(
        r#"{"id":"root","component":"TextField","label":"Name","value":{"path":"/form/name"}}"#,
    );
    let (wipe, refresh) = (
        fill(r#""value":{"saved":true}"#),
        fill(r#""value":{"form":{"name":""}}"#),
    );
    assert_eq!(conversation([&[CREATE, &form, &wipe]])[0].codes(), []);
    assert_eq!(conversation([&[CREATE, &form], &[&refresh]])[1].codes(), []);
    assert_eq!(
        conversation([&[CREATE, &form], &[&wipe]])[1].errors(),
        [Code::PathlessUpdate]
    );
    assert_eq!(
        conversation([&[CREATE, &form], &[&form, &wipe]])[1].errors(),
        [Code::PathlessUpdate]
    );
    let thanks = show(r#"{"id":"root","component":"Text","text":"Thanks"}"#);
    assert_eq!(
        conversation([&[CREATE, &form], &[&thanks, &wipe]])[1].codes(),
        []
    );
}

#[test]
fn the_pathless_update_is_judged_by_what_it_destroys() {
    let first = fill(r#""value":{"tide":1,"spare":[1,2]}"#);
    for (update, same_turn, later_turn) in [
        (r#""value":{"tide":2,"spare":[1]}"#, None, None),
        (
            r#""value":[1]"#,
            Some(Severity::Error),
            Some(Severity::Error),
        ),
        (
            r#""value":{"spare":[]}"#,
            Some(Severity::Error),
            Some(Severity::Error),
        ),
        (
            r#""value":{"tide":2}"#,
            Some(Severity::Error),
            Some(Severity::Warning),
        ),
        (r#""path":"/","value":{"tide":2}"#, None, None),
        (
            r#""value":{"spare":1},"path":"/""#,
            Some(Severity::Warning),
            Some(Severity::Warning),
        ),
    ] {
        let verdict = |outcome: &Outcome| {
            assert!(
                outcome
                    .codes()
                    .iter()
                    .all(|&code| code == Code::PathlessUpdate),
                "{update}"
            );
            outcome.faults.first().map(|fault| fault.severity)
        };
        assert_eq!(
            verdict(&conversation([&[CREATE, &show(TIDE), &first, &fill(update)]])[0]),
            same_turn,
            "{update}"
        );
        let turns = conversation([&[CREATE, &show(TIDE), &first], &[&fill(update)]]);
        assert_eq!(verdict(&turns[1]), later_turn, "{update}");
    }
}

#[test]
fn a_rejected_message_explains_what_it_would_have_defined_and_no_more() {
    let row = show(r#"{"id":"root","component":"Row","children":["a","b"]}"#);
    let outcome = check(lines(&[
        CREATE,
        &row,
        &show(r#"{"id":"a","component":"Txet","text":""}"#),
    ]));
    assert_eq!(
        outcome.codes(),
        [Code::UnknownComponent, Code::DanglingChild]
    );
    assert!(outcome.faults[1].message.contains("\"b\""));
}

#[test]
fn nothing_is_forwarded_to_a_surface_whose_creation_was_rejected() {
    let create = CREATE.replace("\"surfaceId\"", "\"colour\":1,\"surfaceId\"");
    let outcome = check(lines(&[
        &create,
        &show(TIDE),
        &show(r#"{"id":"a","component":"Txet"}"#),
    ]));
    assert_eq!(
        outcome.codes(),
        [Code::UnknownProperty, Code::UnknownComponent]
    );
    assert_eq!(
        (outcome.summary.rejected, outcome.summary.blank_surfaces),
        (3, vec!["s".to_owned()])
    );
}

#[test]
fn a_continued_conversation_takes_its_surfaces_on_trust() {
    let text = show(r#"{"id":"a","component":"Card","child":"old"}"#);
    assert_eq!(check(&text).codes(), [Code::UnknownSurface]);
    assert_eq!(
        check_with(
            &Catalogs::builtin(),
            &options(|options| options.continued = true),
            &text
        )
        .faults,
        []
    );
}

#[test]
fn the_first_binding_settles_what_v1_0_means() {
    let text = |keys: [&str; 2]| {
        let bound = keys.map(|key| show(&TIDE.replace("path", key)));
        lines(&[CREATE, &fill(r#""value":{"tide":1}"#), &bound[0], &bound[1]])
            .replace("v0.9", "v1.0")
            .replace("v0_9", "v1_0")
    };
    for (one, other) in [("path", "@path"), ("@path", "path")] {
        assert_eq!(check(text([one, one])).faults, []);
        assert_eq!(check(text([one, other])).codes(), [Code::WrongSpelling]);
    }
}

#[test]
fn an_unsafe_url_is_caught_wherever_the_data_holds_it() {
    let list = show(
        r#"{"id":"root","component":"List","children":{"componentId":"a","path":"/all"}},
        {"id":"a","component":"Row","children":["b","c"]},
        {"id":"b","component":"Image","url":{"path":"photo"}},{"id":"c","component":"Image","url":{"path":"."}}"#,
    );
    for data in [
        r#""value":{"all":[{"photo":"U"}]}"#,
        r#""path":"/all/0","value":{"photo":"U"}"#,
        r#""path":"/all","value":["U"]"#,
    ] {
        let data = fill(&data.replace('U', " JavaScript:go()"));
        assert_eq!(
            check(lines(&[CREATE, &list, &data])).errors(),
            [Code::UnsafeUrl],
            "{data}"
        );
        assert_eq!(
            check(lines(&[CREATE, &data, &list])).errors(),
            [Code::UnsafeUrl],
            "{data}"
        );
    }
}

#[test]
fn another_dialects_habit_is_one_fault() {
    for (properties, code) in [
        (
            r#""component":"Text","text":{"args":{"value":"x"},"@call":"formatString"}"#,
            Code::WrongSpelling,
        ),
        (
            r#""component":"Row","children":{"explicitList":["a"]}"#,
            Code::UnknownProperty,
        ),
    ] {
        assert_eq!(
            check(lines(&[
                CREATE,
                &show(&format!(r#"{{"id":"root",{properties}}}"#))
            ]))
            .codes(),
            [code]
        );
    }
}

#[test]
fn what_the_schemas_allow_and_the_official_renderer_throws_on_is_an_error() {
    assert_eq!(
        check(lines(&[
            CREATE,
            &show(TIDE),
            &show(r#"{"id":"","component":"Divider"}"#)
        ]))
        .errors(),
        [Code::BadId]
    );
    let create =
        r#"{"version":"1.0","createSurface":{"surfaceId":"s","dataModel":{"constructor":1}}}"#;
    assert_eq!(check(create).errors(), [Code::BadPath]);
}

#[test]
fn a_message_that_breaks_before_its_version_sets_no_dialect() {
    let later = CREATE.replace("v0.9", "1.0").replace("v0_9", "v1_0");
    assert_eq!(
        check(lines(&[r#"{"createSurface":{"surfaceId"}"#, &later]))
            .summary
            .accepted,
        1
    );
}

#[test]
fn a_fault_in_a_component_from_an_earlier_turn_points_into_no_message() {
    let turns = conversation([
        &[CREATE, &show(TIDE), &fill(r#""value":{"tide":1}"#)],
        &[&fill(r#""path":"/tide""#)],
    ]);
    let fault = &turns[1].faults[0];
    assert_eq!(
        (fault.code, fault.component.as_deref(), &fault.pointer),
        (Code::UnresolvedBinding, Some("root"), &None)
    );
}

#[test]
fn a_component_that_is_sent_again_is_no_longer_excused() {
    let rejected = show(r#"{"id":"root","component":"Text","text":"","variant":"title"}"#);
    let outcome = check(lines(&[
        CREATE,
        &rejected,
        &show(r#"{"id":"root","component":"Card","child":"a"}"#),
    ]));
    assert_eq!(outcome.codes(), [Code::BadEnum, Code::DanglingChild]);
}

#[test]
fn a_fault_under_v1_0_is_not_blamed_on_the_spelling() {
    for (text, code) in [
        (r#"{"call":"shout","args":{}}"#, Code::UnknownFunction),
        (
            r#"{"call":"formatDate","args":{"value":"2027-01-01"}}"#,
            Code::MissingProperty,
        ),
        (r#"{"path":"/a","default":""}"#, Code::UnknownProperty),
        (r#""","variant":"title""#, Code::BadEnum),
    ] {
        let components = format!(r#"{{"id":"a","component":"Text","text":{text}}},{TIDE}"#);
        let draft = lines(&[CREATE, &show(&components)])
            .replace("v0.9", "v1.0")
            .replace("v0_9", "v1_0");
        let sdk = draft
            .replace("\"path", "\"@path")
            .replace("\"call", "\"@call");
        assert_eq!(
            [check(draft).codes(), check(sdk).codes()],
            [[code], [code]],
            "{text}"
        );
    }
}

#[test]
fn keys_that_are_out_of_place_for_one_reason_are_one_error() {
    let flat = r#"{"id":"root","component":"TextField","label":"","checks":[{"call":"required","args":{},"message":""}]}"#;
    let old =
        r#"{"id":"root","component":"List","children":{"componentId":"a","dataBinding":"/a"}}"#;
    let outside =
        show(TIDE)
            .replace(r#""surfaceId":"s","#, "")
            .replacen(',', r#","surfaceId":"s","#, 1);
    for (message, code) in [
        (show(flat), Code::MisplacedProperty),
        (show(old), Code::UnknownProperty),
        (outside, Code::BadEnvelope),
    ] {
        assert_eq!(
            check(lines(&[CREATE, &message])).codes(),
            [code],
            "{message}"
        );
    }
}

#[test]
fn naming_the_root_last_may_complete_a_script_url() {
    let outcome = check(lines(&[
        r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"a","component":{"Image":{"url":{"path":"u"}}}}]}}"#,
        r#"{"dataModelUpdate":{"surfaceId":"s","contents":[{"key":"u","valueString":"javascript:x"}]}}"#,
        r#"{"beginRendering":{"surfaceId":"s","root":"a"}}"#,
    ]));
    assert_eq!(
        (outcome.codes(), outcome.summary.accepted),
        (vec![Code::UnsafeUrl], 2)
    );
}

#[test]
fn json_that_is_plainly_no_message_excuses_nothing() {
    let card = show(r#"{"id":"root","component":"Card","child":"a"}"#);
    assert_eq!(
        check(lines(&[CREATE, r#"{"wind":21}"#, &card])).codes(),
        [Code::BadEnvelope, Code::DanglingChild]
    );
    assert_eq!(
        check(lines(&[
            CREATE,
            r#"{"id":"a","component":"Divider"}"#,
            &card
        ]))
        .codes(),
        [Code::BadEnvelope]
    );
}

#[test]
fn an_update_before_its_surface_is_one_error() {
    assert_eq!(
        check(lines(&[&show(TIDE), CREATE])).codes(),
        [Code::UnknownSurface]
    );
}

#[test]
fn the_path_that_a_pathless_update_is_told_to_write_loses_nothing() {
    let first = fill(r#""value":{"tide":{"time":1,"height":2},"wind":1}"#);
    for value in [r#"{"tide":{"height":3}}"#, r#"{"height":3}"#] {
        let outcome = check(lines(&[
            CREATE,
            &show(TIDE),
            &first,
            &fill(&format!(r#""value":{value}"#)),
        ]));
        assert!(
            outcome.faults[0]
                .hint
                .as_ref()
                .unwrap()
                .contains(r#""path":"/tide/height""#),
            "{value}"
        );
    }
}

#[test]
fn a_hint_says_what_to_write() {
    for (properties, hint) in [
        (
            r#""Image","src":"https://example.com""#,
            r#"Did you mean "url"?"#,
        ),
        (r#""Text","props":{"text":""}"#, "Drop that wrapper"),
        (
            r#""Button","child":"a","action":{"call":"openUrl","args":{}}"#,
            r#"Write "functionCall""#,
        ),
        (r#""DateTimeInput","value":"","min":"09:00""#, "09:30:00Z"),
    ] {
        let faults = check(lines(&[
            CREATE,
            &show(&format!(r#"{{"id":"root","component":{properties}}}"#)),
        ]))
        .faults;
        assert!(
            faults.len() == 1 && faults[0].hint.as_ref().unwrap().contains(hint),
            "{faults:?}"
        );
    }
}

#[test]
fn on_1_0_a_key_with_one_at_sign_is_reserved_within_a_component() {
    for (context, codes) in [
        (r#"{"@type":1}"#, &[Code::UnknownProperty][..]),
        (r#"{"rows":[{"@type":1}]}"#, &[Code::UnknownProperty]),
        (r#"{"@@type":1,"rows":[{"@path":"/a"}]}"#, &[]),
    ] {
        let action = format!(r#"{{"event":{{"name":"go","context":{context}}}}}"#);
        let button =
            format!(r#"{{"id":"root","component":"Button","child":"a","action":{action}}}"#);
        let components = show(&(button + r#",{"id":"a","component":"Divider"}"#));
        let text = lines(&[CREATE, &components, &fill(r#""value":{"@type":1}"#)]);
        assert_eq!(check(&text).codes(), [], "{context}");
        assert_eq!(
            check(text.replace("v0.9", "1.0").replace("v0_9", "v1_0")).codes(),
            codes,
            "{context}"
        );
    }
}

#[test]
fn a_deleted_surface_is_not_taken_on_trust_again() {
    let mut gate = Gate::new(
        &Catalogs::builtin(),
        options(|options| options.continued = true),
    );
    turn(
        &mut gate,
        [&br#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#[..]],
    );
    for _ in 0..2 {
        assert_eq!(
            turn(&mut gate, [show(TIDE).as_bytes()]).codes(),
            [Code::UnknownSurface]
        );
    }
}
