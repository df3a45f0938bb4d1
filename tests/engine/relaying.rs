//! A framework's events come out guarded, and otherwise as they went in.

use emitgate::{
    AgUiGuard, AiSdkGuard, Catalogs, Code, OnError, Options, Provider, Relayed, Status,
};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    common::{
        answers, check, check_with, emitgate,
        framework::{call, chunks, deltas, result, run, snapshot, sse, text},
        options, random,
    },
    frameworks::{create, fill, holding, show},
};

fn card(url: &str) -> Value {
    json!([
        { "id": "root", "component": "Column", "children": ["title", "picture"] },
        { "id": "title", "component": "Text", "text": { "path": "/title" } },
        { "id": "picture", "component": "Image", "url": url },
    ])
}

const SCRIPT: &str = "javascript:alert(1)";
const PICTURE: &str = "https://example.com/a.png";

fn drawing(url: &str) -> String {
    json!({ "surfaceId": "s", "components": card(url), "data": { "title": "Tide" } }).to_string()
}

fn screen(url: &str) -> [Value; 3] {
    [
        create(),
        show(&card(url)),
        fill(&json!({ "title": "Tide" })),
    ]
}

#[derive(Debug, Default)]
struct Out {
    events: Vec<Value>,
    errors: Vec<Code>,
}

impl Out {
    fn add(&mut self, relayed: Vec<Relayed>) {
        for item in relayed {
            match item {
                Relayed::Event(event) => self.events.push(serde_json::from_str(&event).unwrap()),
                Relayed::Fault(fault) if fault.is_error() => self.errors.push(fault.code),
                Relayed::Fault(_) => {}
            }
        }
    }

    fn of_type(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|it| it["type"] == kind).collect()
    }

    fn joined(&self, kind: &str) -> String {
        let deltas = self.of_type(kind).into_iter();
        deltas.map(|it| it["delta"].as_str().unwrap()).collect()
    }
}

fn guard() -> AgUiGuard {
    AgUiGuard::new(&Catalogs::builtin(), Options::default())
}

fn relay(guard: &mut AgUiGuard, events: &[Value]) -> Out {
    let mut out = Out::default();
    for event in events {
        out.add(guard.push(&event.to_string()));
    }
    out.add(guard.end());
    out
}

/// A run in each form that AG-UI has for a screen.
fn forms(url: &str) -> Vec<Vec<Value>> {
    let said = json!({ "role": "assistant", "id": "a", "toolCalls": [
        { "id": "c", "type": "function", "function": { "name": "render_a2ui", "arguments": drawing(url) } },
    ]});
    let content = json!({ "a2ui_operations": screen(url) });
    let activity = json!({ "role": "activity", "id": "a", "activityType": "a2ui-surface", "content": content });
    let answered =
        json!({ "role": "tool", "id": "t", "toolCallId": "c", "content": holding(&screen(url)) });
    let thread = |message| vec![json!({ "type": "MESSAGES_SNAPSHOT", "messages": [message] })];
    let path = "/a2ui_operations/1/updateComponents/components/2/url";
    let patch = json!([{ "op": "replace", "path": path, "value": url }]);
    let sent = json!({ "a2ui_json": json!(screen(url)).to_string() }).to_string();
    let step = vec![json!({ "type": "STEP_STARTED", "stepName": "draw" })];
    let forms = [
        [
            text("m", "Here"),
            call("c", "render_a2ui", &drawing(url)),
            step.clone(),
        ]
        .concat(),
        [chunks("c", "render_a2ui", &drawing(url)), step].concat(),
        call("c", "send_a2ui_json_to_client", &sent),
        [
            call("c", "find", "{}"),
            vec![result("c", &holding(&screen(url)))],
        ]
        .concat(),
        vec![result("c", &json!(holding(&screen(url))).to_string())],
        [1, 2, 3]
            .map(|count| snapshot("a", &screen(url)[..count]))
            .into(),
        vec![
            snapshot("a", &screen(PICTURE)),
            json!({ "type": "ACTIVITY_DELTA", "messageId": "a", "patch": patch }),
        ],
        thread(said),
        thread(activity),
        thread(answered),
    ];
    forms.map(run).into()
}

#[test]
fn a_clean_run_is_unchanged() {
    let mut guard = guard();
    for events in forms(PICTURE) {
        // The tool that takes messages is for a renderer that keeps its surfaces.
        if events[1]["toolCallName"] == "send_a2ui_json_to_client" {
            guard = self::guard();
        }
        let out = relay(&mut guard, &events);
        assert_eq!((out.errors, out.events), (vec![], events));
    }
}

#[test]
fn a_script_url_is_one_error_and_costs_one_component() {
    for events in forms(SCRIPT) {
        let mut out = relay(&mut guard(), &events);
        assert_eq!(out.errors, [Code::UnsafeUrl], "{events:?}");
        out.events.retain(|it| {
            it["messageId"] != "c-result" || it["content"].to_string().contains("a2ui_operations")
        });
        let passed = sse(&out.events);
        assert!(
            !passed.contains("alert") && passed.contains("Tide"),
            "{passed}"
        );
    }
}

#[test]
fn what_is_forwarded_of_any_damaged_run_passes_again() {
    let forms = forms(PICTURE);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let form = &forms[rng.usize(..forms.len())];
        let mut events = json!(form[1..form.len() - 1]);
        random::edit(rng, &mut events);
        let out = relay(
            &mut guard(),
            &run(events.as_array().cloned().unwrap_or_default()),
        );
        // A call of which nothing is left has no components, which is an error again.
        if !sse(&out.events).contains(r#"\"components\":[]"#) {
            let again = relay(&mut guard(), &out.events);
            assert_eq!(sse(&again.events), sse(&out.events), "{seed}");
        }
    }
}

#[test]
fn a_retry_of_one_component_paints_the_whole_screen_in_place_of_the_first() {
    let mut guard = guard().with_retries(2);
    let first = relay(&mut guard, &run(call("c", "render_a2ui", &drawing(SCRIPT))));
    assert_eq!(
        first.events.last().unwrap()["content"].as_str(),
        guard.retry()
    );
    assert!(guard.retry().unwrap().contains("picture"));

    let mended = json!({ "surfaceId": "s", "components": [card(PICTURE)[2]] }).to_string();
    let mut again = run([text("m", "Sorry"), call("d", "render_a2ui", &mended)].concat());
    again.last_mut().unwrap()["runId"] = "other".into();
    let second = relay(&mut guard, &again);
    assert_eq!((guard.retry(), guard.owed()), (None, vec![]));
    let types: Vec<_> = second.events.iter().map(|it| &it["type"]).collect();
    assert_eq!(
        types,
        [
            "TOOL_CALL_START",
            "ACTIVITY_SNAPSHOT",
            "TOOL_CALL_ARGS",
            "TOOL_CALL_END",
            "RUN_FINISHED"
        ]
    );
    assert_eq!(second.events[1]["messageId"], "a2ui-surface-c");
    assert_eq!(second.events[4]["runId"], "r");
    let whole: Value = serde_json::from_str(&second.joined("TOOL_CALL_ARGS")).unwrap();
    assert_eq!(whole["components"].as_array().unwrap().len(), 3);
    assert_eq!(whole["data"], json!({ "title": "Tide" }));
}

#[test]
fn there_is_no_retry_that_cannot_help() {
    let spoilt = call("c", "render_a2ui", &drawing(SCRIPT));
    let mut waiting = guard().with_retries(2);
    relay(
        &mut waiting,
        &run([spoilt.clone(), call("d", "confirm", "{}")].concat()),
    );
    assert_eq!(waiting.retry(), None);

    let mut stuck = guard().with_retries(5);
    relay(&mut stuck, &run(spoilt));
    let out = relay(&mut stuck, &run(call("d", "render_a2ui", &drawing(SCRIPT))));
    assert_eq!(
        (stuck.retry(), out.of_type("RUN_FINISHED").len()),
        (None, 1)
    );
}

#[test]
fn a_call_that_leaves_nothing_is_shown_to_have_failed() {
    let mut guard = AgUiGuard::new(
        &Catalogs::builtin(),
        options(|it| it.on_error = OnError::Hold),
    );
    let out = relay(&mut guard, &run(call("c", "render_a2ui", &drawing(SCRIPT))));
    assert_eq!(
        out.joined("TOOL_CALL_ARGS"),
        r#"{"components":[],"surfaceId":"s"}"#
    );
    assert_eq!(
        out.of_type("ACTIVITY_SNAPSHOT")[0]["content"]["status"],
        "failed"
    );
}

#[test]
fn a_snapshot_gets_its_stand_ins_when_no_other_can_come() {
    let lone = show(&json!([{ "id": "root", "component": "Card", "child": "gone" }]));
    let out = relay(&mut guard(), &run(vec![snapshot("a", &[create(), lone])]));
    assert_eq!(out.errors, [Code::DanglingChild]);
    assert!(out.events[2].to_string().contains("Something is missing"));
}

#[test]
fn a_run_may_update_the_surfaces_of_its_thread() {
    let input = json!({ "messages": [{ "role": "tool", "toolCallId": "c", "content": holding(&screen(PICTURE)) }] });
    let events = run(vec![result(
        "d",
        &holding(&[fill(&json!({ "title": "Ebb" }))]),
    )]);
    let mut knowing =
        AgUiGuard::for_input(&Catalogs::builtin(), Options::default(), input).unwrap();
    assert_eq!(relay(&mut knowing, &events).events, events);
    assert_eq!(relay(&mut guard(), &events).errors, [Code::UnknownSurface]);
}

#[test]
fn half_a_character_loses_no_event_and_a_second_list_hides_nothing() {
    let half = r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"m","delta":"\ud83d"}"#;
    assert_eq!(guard().push(half), [Relayed::Event(half.into())]);
    let twice = holding(&screen(SCRIPT)).replacen('{', r#"{"a2ui_operations":[],"#, 1);
    let out = relay(&mut guard(), &run(vec![result("c", &twice)]));
    assert_eq!(out.errors, [Code::ProviderError]);
    assert!(!sse(&out.events).contains("alert"));
}

#[test]
fn the_command_writes_guarded_events() {
    let guard = |events: &[Value]| {
        let arguments = ["guard", "--from", "ag-ui", "--to", "ag-ui"];
        emitgate().args(arguments).write_stdin(sse(events)).assert()
    };
    let clean = &forms(PICTURE)[0];
    guard(clean).success().stdout(sse(clean));
    let output = guard(&forms(SCRIPT)[0]).code(1).get_output().clone();
    assert!(String::from_utf8_lossy(&output.stderr).contains("unsafe-url"));
    let from_ag_ui = options(|it| it.from = Some(Provider::AgUi));
    let again = check_with(&Catalogs::builtin(), &from_ag_ui, output.stdout);
    assert_eq!((again.errors(), again.messages.len()), (vec![], 3));
}

/// Gives a guard one answer in text, and tells how much text had come out before its end.
fn say(guard: &mut AiSdkGuard, out: &mut Out, answer: &str) -> usize {
    out.add(guard.push(r#"{"type":"text-start","id":"0"}"#));
    for delta in deltas(answer) {
        out.add(
            guard.push(&json!({ "type": "text-delta", "id": "0", "delta": delta }).to_string()),
        );
    }
    let early = out.joined("text-delta").len();
    out.add(guard.push(r#"{"type":"finish","finishReason":{"unified":"stop"}}"#));
    out.add(guard.end());
    early
}

fn model_guard(retries: u32) -> AiSdkGuard {
    AiSdkGuard::new(&Catalogs::builtin(), Options::default(), retries)
}

/// A screen in each form that text has for it.
fn wrappings(url: &str) -> Vec<String> {
    let lines = screen(url).map(|it| it.to_string());
    let list = serde_json::to_string_pretty(&screen(url)).unwrap();
    vec![
        lines.join("\n"),
        list.clone(),
        format!(r#"{{"messages": {list}}}"#),
        format!("Here.\n```json\n{list}\n```\nThere."),
        format!("Here.\n<a2ui-json>\n{list}\n</a2ui-json>\n"),
        lines
            .map(|it| format!("<a2ui-json>{it}</a2ui-json>"))
            .join("\nAnd:\n"),
    ]
}

#[test]
fn clean_text_comes_out_byte_for_byte_as_it_is_accepted() {
    for answer in wrappings(PICTURE) {
        let mut out = Out::default();
        let early = say(&mut model_guard(0), &mut out, &answer);
        assert_eq!(out.joined("text-delta"), answer);
        assert!(answer.len() - early < 20, "{answer}");
    }
}

#[test]
fn a_draft_in_a_thought_cannot_be_drawn() {
    let tagged = |url| format!("<a2ui-json>{}</a2ui-json>", json!(screen(url)));
    let answer = format!("<think>{}</think>\n{}", tagged(SCRIPT), tagged(PICTURE));
    let mut out = Out::default();
    say(&mut model_guard(0), &mut out, &answer);
    let text = out.joined("text-delta");
    let (_, drawn) = text.split_once("<a2ui-json>").unwrap();
    assert!(drawn.contains(PICTURE) && !drawn.contains(SCRIPT), "{text}");
    assert_eq!(check(&text).messages.len(), 3, "{text}");
}

#[test]
fn a_call_that_leans_on_an_earlier_turn_reaches_the_tool_whole() {
    let input: Value = serde_json::from_str(&drawing(PICTURE)).unwrap();
    let earlier = json!({ "type": "tool-call", "toolName": "render_a2ui", "input": input });
    let mut guard = model_guard(0);
    guard.recall(&[json!({ "role": "assistant", "content": [earlier] })]);
    let title = json!({ "id": "title", "component": "Text", "text": "Ebb" });
    let input = json!({ "surfaceId": "s", "components": [title] }).to_string();
    let part = json!({ "type": "tool-call", "toolCallId": "c", "toolName": "render_a2ui", "input": input });
    let mut out = Out::default();
    out.add(guard.push(&part.to_string()));
    out.add(guard.push(r#"{"type":"finish","finishReason":{"unified":"tool-calls"}}"#));
    out.add(guard.end());
    let input = out.of_type("tool-call")[0]["input"].as_str().unwrap();
    assert!(input.contains("Ebb") && input.contains(PICTURE), "{input}");
}

#[test]
fn spoilt_text_is_mended_in_the_form_that_it_had() {
    let mended = show(&json!([card(PICTURE)[2]])).to_string();
    for answer in wrappings(SCRIPT) {
        let mut guard = model_guard(1);
        let mut out = Out::default();
        say(&mut guard, &mut out, &answer);
        say(&mut guard, &mut out, &format!("Sorry.\n{mended}"));
        assert_eq!(guard.outcome().unwrap().status, Status::Shown);
        let text = out.joined("text-delta");
        let again = check(&text);
        assert_eq!((again.codes(), again.messages.len()), (vec![], 4), "{text}");
        assert!(!text.contains("alert") && !text.contains("Sorry"), "{text}");
        let is_json = |text: &str| serde_json::from_str::<Value>(text).is_ok();
        assert_eq!(is_json(&text), is_json(&answer), "{text}");
    }
}

#[test]
fn the_text_of_any_answer_holds_what_the_gate_forwards() {
    let salvaging = options(|it| it.on_error = OnError::Salvage);
    for answer in answers().iter().filter_map(|it| str::from_utf8(it).ok()) {
        let mut out = Out::default();
        say(&mut model_guard(0), &mut out, answer);
        let text = out.joined("text-delta");
        let meant = check_with(&Catalogs::builtin(), &salvaging, answer);
        assert_eq!(check(&text).messages, meant.messages, "{answer}\n\n{text}");
    }
}

#[test]
fn the_guards_keep_their_promises_on_damaged_events() {
    let rng = &mut Rng::with_seed(0);
    for file in std::fs::read_dir("fuzz/seeds/vendors").unwrap() {
        let seed = std::fs::read(file.unwrap().path()).unwrap();
        crate::common::relays::assert_promises(rng, &seed);
        for _ in 0..60 {
            let mut damaged = seed.clone();
            let at = rng.usize(..seed.len());
            damaged.drain(at..seed.len().min(at + rng.usize(1..12)));
            crate::common::relays::assert_promises(rng, &damaged);
        }
    }
}

#[test]
fn an_activity_in_the_threads_messages_may_be_patched() {
    let content = json!({ "a2ui_operations": screen(PICTURE) });
    let activity = json!({ "role": "activity", "id": "a", "activityType": "a2ui-surface", "content": content });
    let thread = json!({ "type": "MESSAGES_SNAPSHOT", "messages": [activity] });
    for (url, errors) in [
        ("https://example.com/b.png", vec![]),
        (SCRIPT, vec![Code::UnsafeUrl]),
    ] {
        let path = "/a2ui_operations/1/updateComponents/components/2/url";
        let change = json!({ "op": "replace", "path": path, "value": url });
        let patch = json!({ "type": "ACTIVITY_DELTA", "messageId": "a", "activityType": "a2ui-surface", "patch": [change] });
        let mut recalling =
            AgUiGuard::for_input(&Catalogs::builtin(), Options::default(), thread.clone()).unwrap();
        for out in [
            relay(&mut recalling, &run(vec![patch.clone()])),
            relay(&mut guard(), &run(vec![thread.clone(), patch.clone()])),
        ] {
            assert_eq!(out.errors, errors);
            assert_eq!(out.events.contains(&patch), errors.is_empty());
            assert!(!json!(out.events).to_string().contains(SCRIPT));
        }
    }
}

#[test]
fn a_render_call_that_its_host_would_not_paint_is_redrawn_or_named() {
    let through = |arguments: &str| relay(&mut guard(), &run(call("c", "render_a2ui", arguments)));
    let out = through(&json!({ "messages": screen(PICTURE) }).to_string());
    let drawn: Value = serde_json::from_str(&out.joined("TOOL_CALL_ARGS")).unwrap();
    assert_eq!(drawn["surfaceId"], "s");
    assert_eq!(drawn["components"].as_array().unwrap().len(), 3);

    let out = through("");
    assert_eq!(out.errors, [Code::MissingProperty]);
    assert_eq!(out.of_type("TOOL_CALL_RESULT").len(), 1);
}
