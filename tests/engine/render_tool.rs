//! Calls of `render_a2ui`, whose arguments are a surface's id, components and data.

use emitgate::{
    CatalogFile, Catalogs, Code, Event, Exchange, Fault, Gate, Next, OnError, Options, Provider,
    Status, Stop,
};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::{CREATE, Outcome, check, fill, options, random, show, turn};

const TEXT: &str = r#"{"id":"root","component":"Text","text":{"path":"/a"}}"#;

fn arguments(components: &str) -> String {
    format!(r#"{{"surfaceId":"s","components":[{components}],"data":{{"a":"é"}}}}"#)
}

/// OpenAI's stream of one call, with its arguments in pieces of this many characters.
fn stream(name: &str, arguments: &str, size: usize, reason: &str) -> String {
    let characters: Vec<_> = arguments.chars().collect();
    let event = |choice: Value| format!("data: {}\n\n", json!({ "choices": [choice] }));
    let pieces = characters.chunks(size).map(|piece| {
        let function = json!({ "name": name, "arguments": String::from_iter(piece) });
        event(json!({ "delta": { "tool_calls": [{ "index": 0, "function": function }] } }))
    });
    pieces
        .chain([event(json!({ "finish_reason": reason }))])
        .collect()
}

fn gate(change: impl FnOnce(&mut Options)) -> Gate {
    let mut options = options(|it| it.from = Some(Provider::OpenAi));
    change(&mut options);
    Gate::new(&Catalogs::builtin(), options)
}

/// What a call gives, which must not depend on its pieces.
fn call_with(arguments: &str, change: impl Fn(&mut Options)) -> Outcome {
    let [whole, by_character] = [usize::MAX, 1].map(|size| {
        let stream = stream("render_a2ui", arguments, size, "tool_calls");
        turn(&mut gate(&change), [stream.as_bytes()])
    });
    assert_eq!(whole, by_character, "{arguments}");
    whole
}

fn call(arguments: &str) -> Outcome {
    call_with(arguments, |_| {})
}

fn at<'a>(arguments: &'a str, fault: &Fault) -> &'a str {
    &arguments[fault.start as usize..fault.end as usize]
}

#[test]
fn the_keys_may_come_in_any_order() {
    let meant = [
        CREATE,
        &show(TEXT),
        &fill(r#""path":"/","value":{"a":"é"}"#),
    ];
    let components = format!(r#""components": [{TEXT}]"#);
    let mut members = [
        r#""surfaceId":"s""#,
        &components,
        r#""data":{"a":"é"}"#,
        r#""catalogId":"x""#,
    ];
    for seed in 0..40 {
        Rng::with_seed(seed).shuffle(&mut members);
        let outcome = call(&format!("{{{}}}", members.join(",\n ")));
        assert_eq!((outcome.codes(), &*outcome.text), (vec![], ""));
        assert_eq!(outcome.messages, meant);
    }
}

#[test]
fn a_fault_comes_with_its_token_and_points_into_the_arguments() {
    let text = arguments(
        r#"{"id":"root","component":"Card","child":"é"},
  {"id":"é","component":"Image","url":"javascript:x"}"#,
    );
    let fault = &call(&text).faults[0];
    assert_eq!(
        (at(&text, fault), fault.known_at),
        (r#""javascript:x""#, fault.end)
    );
    assert_eq!((fault.line, fault.column), (2, 39));
    assert_eq!(fault.pointer.as_deref(), Some("/components/1/url"));
    let so_far = stream("render_a2ui", &text[..fault.end as usize], 1, "");
    let events = gate(|_| {}).push(so_far.as_bytes());
    assert_eq!(events.last(), Some(&Event::Fault(fault.clone())));

    let text = r#"{"data":{"u":"javascript:x"},"components":[{"id":"root","component":"Image","url":{"path":"/u"}}],"surfaceId":"s"}"#;
    let fault = &call(text).faults[0];
    assert_eq!(
        (at(text, fault), fault.known_at),
        (r#"{"u":"javascript:x"}"#, text.len() as u64 - 1)
    );
    assert_eq!(fault.pointer.as_deref(), Some("/data"));
    assert!(fault.message.starts_with("The call: "), "{fault}");

    let text = arguments(r#"{"id":"root","component":"Card","child":"gone"}"#);
    assert_eq!(at(&text, &call(&text).faults[0]), r#""gone""#);
}

#[test]
fn nothing_in_a_call_is_lost_in_silence() {
    let good = arguments(TEXT);
    for (text, code) in [
        (good.replace("surfaceId", "surface"), Code::MissingProperty),
        (r#"{"surfaceId":"s"}"#.into(), Code::MissingProperty),
        (
            good.replace(r#""data""#, r#""dataModel""#),
            Code::UnknownProperty,
        ),
        (
            good.replace(r#""data""#, r#""components""#),
            Code::DuplicateKey,
        ),
        (
            good.replace(r#"{"a":"é"}"#, r#""{\"a\":1}""#),
            Code::WrongType,
        ),
        (good.replace("],", "]"), Code::InvalidJson),
        (good.replace("}]", "]"), Code::UnbalancedBrackets),
        (good[..20].into(), Code::Truncated),
        (good[..50].into(), Code::Truncated),
    ] {
        assert_eq!(call(&text).errors(), [code], "{text}");
    }
    let cut = stream("render_a2ui", &good[..50], 4, "length");
    assert_eq!(
        turn(&mut gate(|_| {}), [cut.as_bytes()]).errors(),
        [Code::Truncated]
    );
}

#[test]
fn repair_reads_components_and_data_that_are_strings() {
    let text =
        json!({ "surfaceId": "s", "components": format!("[{TEXT}]"), "data": r#"{"a":"é"}"# });
    let repaired = call_with(&text.to_string(), |it| it.repair = true);
    assert_eq!(
        (repaired.errors(), repaired.messages),
        (vec![], call(&arguments(TEXT)).messages)
    );
}

#[test]
fn the_host_names_the_tool_and_the_catalog() {
    let catalogs = Catalogs::builtin().with(CatalogFile::ops()).unwrap();
    let created = |catalog: Option<&str>| {
        let mut options = Options::default();
        options.tool = Some("draw".into());
        options.tool_catalog = catalog.map(String::from);
        let mut gate = Gate::new(&catalogs, options);
        let mut outcome = Outcome::default();
        outcome.add(gate.push_call("weather", r#"{"city":"Skagen"}"#));
        outcome.add(gate.push_call("draw", &arguments(TEXT)));
        let turn = gate.end_turn();
        assert_eq!(turn.feedback(), None);
        (outcome.codes(), gate.surface("s").and_then(|it| it.catalog))
    };
    assert_eq!(
        created(None),
        (vec![], Some("urn:emitgate:catalog:ops:1".into()))
    );
    assert_eq!(
        created(Some(
            "https://a2ui.org/specification/v0_9/basic_catalog.json"
        ))
        .0,
        []
    );
    assert_eq!(created(Some("unknown")), (vec![Code::UnknownCatalog], None));
}

#[test]
fn a_second_call_mends_the_surface_in_place() {
    let mut gate = gate(|it| it.on_error = OnError::Salvage);
    let mut exchange = Exchange::default();
    let spoilt =
        arguments(r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Rule"}"#);
    _ = exchange.push(
        &mut gate,
        stream("render_a2ui", &spoilt, 4, "tool_calls").as_bytes(),
    );
    assert_eq!(
        exchange.end_answer(&mut gate, Stop::default()).1,
        Next::Retry
    );
    insta::assert_snapshot!(exchange.request().feedback.as_ref().unwrap());
    let mended = r#"{"surfaceId":"s","components":[{"id":"a","component":"Divider"}],"data":{}}"#;
    let events = exchange.push(
        &mut gate,
        stream("render_a2ui", mended, 4, "tool_calls").as_bytes(),
    );
    assert!(
        matches!(&events[..], [Event::Message(only)] if !only.is_verbatim()),
        "{events:?}"
    );
    let (_, next) = exchange.end_answer(&mut gate, Stop::default());
    assert!(matches!(next, Next::Done(outcome) if outcome.status == Status::Shown));
    assert_eq!(gate.surface("s").unwrap().data, json!({ "a": "é" }));
}

#[test]
fn what_is_forwarded_of_any_damaged_call_is_safe() {
    let good = arguments(&format!(
        r#"{TEXT},{{"id":"b","component":"Card","child":"root"}}"#
    ));
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let mut value: Value = serde_json::from_str(&good).unwrap();
        random::edit(rng, &mut value);
        let mut text = random::shuffled(rng, &value).into_bytes();
        if rng.bool() {
            text = random::damage(rng, &text);
        }
        let (repair, progressive) = (rng.bool(), rng.bool());
        let outcome = call_with(&String::from_utf8_lossy(&text), |it| {
            it.on_error = OnError::Salvage;
            it.repair = repair;
            it.progressive = progressive;
        });
        assert_eq!(
            check(outcome.messages.join("\n")).messages,
            outcome.messages
        );
        assert!(
            outcome.summary.errors + outcome.summary.accepted > 0,
            "{seed}"
        );
    }
}
