//! UI in AG-UI's events and the AI SDK's parts reaches the gate once, however often they tell it.

use emitgate::{Catalogs, Code, Gate, Provider, Stop};
use serde_json::{Value, json};

use crate::common::{
    CREATE, Outcome, check_with,
    framework::{call, chunks, deltas, result, run, snapshot, sse, steps, text},
    options, turn,
};

pub fn create() -> Value {
    serde_json::from_str(CREATE).unwrap()
}

pub fn show(components: &Value) -> Value {
    json!({ "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": components } })
}

pub fn fill(value: &Value) -> Value {
    json!({ "version": "v0.9", "updateDataModel": { "surfaceId": "s", "path": "/", "value": value } })
}

pub fn holding(operations: &[Value]) -> String {
    json!({ "a2ui_operations": operations }).to_string()
}

fn list() -> Value {
    json!([
        { "id": "root", "component": "List", "children": { "componentId": "row", "path": "/items" } },
        { "id": "row", "component": "Text", "text": { "path": "name" } },
    ])
}

fn rows(count: usize) -> Value {
    json!({ "items": vec![json!({ "name": "Åse" }); count] })
}

fn screen(count: usize) -> [Value; 3] {
    [create(), show(&list()), fill(&rows(count))]
}

fn arguments() -> String {
    json!({ "surfaceId": "s", "components": list(), "data": rows(2) }).to_string()
}

/// Reads events whole and byte by byte, which must agree.
fn read(provider: Provider, events: &[Value]) -> Outcome {
    let options = options(|options| options.from = Some(provider));
    let stream = sse(events);
    let whole = check_with(&Catalogs::builtin(), &options, &stream);
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    assert_eq!(turn(&mut gate, stream.as_bytes().chunks(1)), whole);
    whole
}

#[track_caller]
fn assert_forwards(provider: Provider, events: &[Value], count: usize) {
    let outcome = read(provider, events);
    assert_eq!(outcome.errors(), [], "{outcome:?}");
    assert_eq!(outcome.messages.len(), count, "{outcome:?}");
}

fn stop(provider: Provider, events: &[Value]) -> Stop {
    let mut gate = Gate::new(&Catalogs::builtin(), options(|it| it.from = Some(provider)));
    _ = gate.push(sse(events).as_bytes());
    gate.end_turn().stop
}

#[test]
fn each_form_of_ag_ui_gives_the_screen() {
    let lines = json!(screen(2)).to_string();
    let sent = json!({ "a2ui_json": lines }).to_string();
    let twice_encoded = json!(holding(&screen(2))).to_string();
    let in_parts = json!([{ "type": "text", "text": holding(&screen(2)) }]);
    let said = json!({ "role": "assistant", "id": "a", "toolCalls": [
        { "id": "c", "type": "function", "function": { "name": "render_a2ui", "arguments": arguments() } },
    ]});
    let earlier =
        json!({ "role": "tool", "id": "o", "toolCallId": "o", "content": holding(&[json!(7)]) });
    let chunk = |delta| json!({ "type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": delta });
    for events in [
        [text("a", "Here"), text("b", &lines)].concat(),
        deltas(&lines).into_iter().map(chunk).collect(),
        call("c", "render_a2ui", &arguments()),
        chunks("c", "render_a2ui", &arguments()),
        [
            call("c", "send_a2ui_json_to_client", &sent),
            vec![snapshot("x", &screen(2))],
        ]
        .concat(),
        [
            call("c", "find", "{}"),
            vec![result("c", &holding(&screen(2)))],
        ]
        .concat(),
        vec![result("c", &twice_encoded)],
        vec![json!({ "type": "TOOL_CALL_RESULT", "toolCallId": "c", "content": in_parts })],
        vec![snapshot("a", &screen(2))],
        vec![
            json!({ "type": "MESSAGES_SNAPSHOT", "messages": [earlier, { "role": "user" }, said] }),
        ],
    ] {
        assert_forwards(Provider::AgUi, &run(events), 3);
    }
}

#[test]
fn cumulative_snapshots_give_only_what_is_new() {
    let mut events = vec![snapshot("a", &screen(0)[..2])];
    events.extend([1, 2, 2, 1].map(|count| snapshot("a", &screen(count))));
    assert_forwards(Provider::AgUi, &run(events), 5);
}

#[test]
fn a_surface_that_is_deleted_is_told_afresh() {
    let delete = json!({ "version": "v0.9", "deleteSurface": { "surfaceId": "s" } });
    let afresh = [&[delete][..], &screen(1)].concat();
    let events = [&screen(1)[..], &afresh, &afresh].map(|it| snapshot("a", it));
    assert_forwards(Provider::AgUi, &run(events.into()), 7);
}

#[test]
fn a_call_is_not_told_again_by_its_snapshots_or_its_result() {
    let mut events = call("outer", "generate_a2ui", "{}");
    events.extend(call("c", "render_a2ui", &arguments()));
    events.insert(events.len() - 3, snapshot("a2ui-surface-outer", &screen(1)));
    events.push(result(
        "outer",
        &holding(&screen(2)).replace('Å', r"\u00c5"),
    ));
    events.push(snapshot("a2ui-surface-outer", &screen(2)));
    assert_forwards(Provider::AgUi, &run(events.clone()), 3);
    events.push(result("later", &holding(&[fill(&rows(3))])));
    assert_forwards(Provider::AgUi, &run(events), 4);
}

#[test]
fn a_later_run_may_tell_of_a_surface_again() {
    let options = options(|it| it.from = Some(Provider::AgUi));
    let mut gate = Gate::new(&Catalogs::builtin(), options.clone());
    let stream = sse(&run(vec![snapshot("a", &screen(1))]));
    turn(&mut gate, [stream.as_bytes()]);
    let restored = Gate::restore(&Catalogs::builtin(), options, gate.save().unwrap());
    for mut gate in [restored.unwrap(), gate] {
        let outcome = turn(&mut gate, [stream.as_bytes()]);
        assert_eq!((outcome.codes(), outcome.messages.len()), (vec![], 2));
    }
}

#[test]
fn a_patch_to_an_activity_is_read_or_is_an_error() {
    let patched = |change: Value| {
        let delta = json!({ "type": "ACTIVITY_DELTA", "messageId": "a", "patch": [change] });
        run(vec![snapshot("a", &screen(1)), delta])
    };
    let path = "/a2ui_operations/2/updateDataModel/value/items/-";
    let add = json!({ "op": "add", "path": path, "value": { "name": "Bo" } });
    assert_forwards(Provider::AgUi, &patched(add), 4);
    let stray = patched(json!({ "op": "remove", "path": "/nothing" }));
    assert_eq!(read(Provider::AgUi, &stray).errors(), [Code::ProviderError]);
}

#[test]
fn only_the_assistants_text_is_the_answer() {
    let mut events = text("u", CREATE);
    events[0]["role"] = "user".into();
    events.push(json!({ "type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": CREATE }));
    assert_forwards(Provider::AgUi, &run(events), 0);
}

#[test]
fn a_run_that_does_not_finish_is_named() {
    let failure = json!({ "type": "RUN_ERROR", "message": "Overloaded" });
    assert_eq!(
        stop(Provider::AgUi, &[failure]),
        Stop::Failed("Overloaded".into())
    );
    let cancelled = json!({ "type": "RUN_FINISHED", "outcome": { "type": "cancelled" } });
    assert_eq!(
        stop(Provider::AgUi, &[cancelled]),
        Stop::Cut("cancelled".into())
    );
    let two_runs = [run(vec![]), run(vec![])].concat();
    assert!(matches!(stop(Provider::AgUi, &two_runs[..3]), Stop::Cut(_)));
}

#[test]
fn each_form_of_the_ai_sdk_gives_the_screen() {
    assert_forwards(
        Provider::AiSdk,
        &steps(&json!(screen(2)).to_string(), "stop"),
        3,
    );
    let whole = |input| json!({ "type": "tool-call", "toolCallId": "c", "toolName": "render_a2ui", "input": input });
    let parsed = whole(serde_json::from_str::<Value>(&arguments()).unwrap());
    let mut streamed =
        vec![json!({ "type": "tool-input-start", "id": "c", "toolName": "render_a2ui" })];
    for delta in deltas(&arguments()) {
        streamed.push(json!({ "type": "tool-input-delta", "id": "c", "delta": delta }));
    }
    streamed.push(parsed.clone());
    for mut parts in [vec![whole(arguments().into())], vec![parsed], streamed] {
        parts.push(json!({ "type": "tool-error", "toolCallId": "d", "error": "No such city" }));
        parts.push(json!({ "type": "finish", "finishReason": { "unified": "tool-calls", "raw": "tool_use" } }));
        assert_forwards(Provider::AiSdk, &parts, 3);
    }
}

#[test]
fn a_length_finish_is_a_cut() {
    let cut = steps(&CREATE[..40], "length");
    assert_eq!(read(Provider::AiSdk, &cut).errors(), [Code::Truncated]);
    let finish = |reason: Value| {
        stop(
            Provider::AiSdk,
            &[json!({ "type": "finish", "finishReason": reason })],
        )
    };
    assert_eq!(
        finish(json!({ "unified": "length", "raw": "max_tokens" })),
        Stop::Cut("length".into())
    );
    assert!(matches!(
        finish(json!({ "unified": "other" })),
        Stop::Cut(_)
    ));
    assert!(matches!(finish(json!("content-filter")), Stop::Refused(_)));
    let failure = json!({ "type": "error", "error": {} });
    assert!(matches!(stop(Provider::AiSdk, &[failure]), Stop::Failed(_)));
}

#[test]
fn a_call_in_chunks_is_not_read_again_from_a_result_or_a_snapshot() {
    for again in [
        result("outer", &holding(&screen(2))),
        snapshot("a", &screen(2)),
    ] {
        let events = [chunks("c", "render_a2ui", &arguments()), vec![again]].concat();
        let outcome = read(Provider::AgUi, &run(events));
        assert_eq!(outcome.faults, []);
        assert_eq!(outcome.messages.len(), 3);
    }
}

#[test]
fn a_later_run_in_one_stream_may_create_a_surface_in_other_words() {
    let mut later = screen(3);
    later[0]["createSurface"]["sendDataModel"] = true.into();
    let runs = [
        run(vec![snapshot("a", &screen(2))]),
        run(vec![snapshot("b", &later)]),
    ];
    let outcome = read(Provider::AgUi, &runs.concat());
    assert_eq!(outcome.faults, []);
    assert_eq!(outcome.messages.len(), 4);
}
