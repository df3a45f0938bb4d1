//! A turn that is forwarded whole or not at all.

use emitgate::{Catalogs, Code, Event, Gate, OnError, Owed, Remedy, Stop};

use crate::common::{
    fill,
    guarded::{Guarded, component, screen},
    lines, options, show,
};

const GOOD: &str = r#"{"id":"root","component":"Text","text":{"path":"/a"}}"#;

fn good() -> String {
    screen(GOOD) + &fill(r#""value":{"a":"A"}"#)
}

#[test]
fn a_good_turn_comes_byte_for_byte_when_it_ends() {
    let mut gate = Guarded::holding("").gate;
    assert_eq!(gate.push(good().as_bytes()), []);
    let messages = gate.end_turn().events.into_iter().map(|event| match event {
        Event::Message(message) => message.into_string(),
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(messages).join("\n"), good());
}

#[test]
fn a_turn_that_owes_anything_leaves_the_last_good_screen() {
    let input = show(
        r#"{"id":"root","component":"Row","children":["i","gone"]},{"id":"i","component":"TextField","label":"I","value":{"path":"/i"}}"#,
    );
    let delete = r#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#;
    let other = screen(r#"{"id":"root","component":"Rule"}"#).replace(r#""s""#, r#""t""#);
    for spoilt in [
        lines(&[&fill(r#""path":"/a","value":"B""#), &input]),
        lines(&[delete, &other]),
        screen(r#"{"id":"root","component":"Rule"}"#),
    ] {
        let before = Guarded::holding(&good());
        let saved = before.gate.surface("s");
        let after = before.then(&spoilt);
        assert_eq!(after.outcome.messages, [""; 0]);
        assert_eq!(after.remedies().last(), Some(&Remedy::Held));
        assert_eq!(after.owed()[0], Owed::Answer);
        assert_eq!(
            (after.gate.surfaces().len(), after.gate.surface("s")),
            (1, saved)
        );
        assert!(
            after
                .gate
                .feedback()
                .unwrap()
                .contains("Send the whole answer again")
        );

        // The input that was never shown has had nothing typed in it.
        let next = after.then(&fill(r#""value":{"a":"C"}"#));
        assert_eq!((next.outcome.codes(), next.owed()), (vec![], vec![]));
        assert_eq!(next.outcome.messages.len(), 1);
    }
}

#[test]
fn an_error_that_leaves_nothing_owed_does_not_hold_a_turn_back() {
    let invented = Guarded::holding(&good().replace(r#""text":"#, r#""color":1,"text":"#));
    assert_eq!(invented.outcome.messages.join("\n"), good());
    let misspelt = Guarded::holding(&good().replace(r#""text":"#, r#""varient":"h1","text":"#));
    assert_eq!(misspelt.owed(), [Owed::Answer, component("root")]);
}

#[test]
fn an_answer_that_the_vendor_has_broken_off_is_held_back() {
    let mut gate = Guarded::holding("").gate;
    _ = gate.push(good().as_bytes());
    let turn = gate.end_turn_with(Stop::Failed("Overloaded".into()));
    assert!(matches!(turn.events[..], [Event::Fault(_)]));
    assert_eq!((turn.summary.rejected, gate.surfaces().len()), (3, 0));
}

#[test]
fn what_is_held_is_bounded() {
    let options = options(|options| {
        options.on_error = OnError::Hold;
        options.limits.state_bytes = 50_000;
    });
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let text = good() + &fill(r#""path":"/b""#).repeat(2000);
    let events = gate.push(text.as_bytes());
    assert!(matches!(&events[..], [Event::Fault(fault)] if fault.code == Code::LimitExceeded));
    assert_eq!(gate.end_turn().events, []);
}
