//! A2A and ADK: whatever an agent says is read once, however often it says it.

use base64::Engine;
use emitgate::{Code, Provider};
use serde_json::{Value, json};

use crate::{
    carriers::{assert_delivered, assert_provider_error, list, messages, read},
    common::{Outcome, agent::*, show},
};

const SEND: &str = "send_a2ui_json_to_client";

fn from_a2a(events: &[Value]) -> Outcome {
    read(Provider::A2a, &sse(events))
}

fn from_adk(events: &[Value]) -> Outcome {
    read(Provider::Adk, &sse(events))
}

fn tagged() -> String {
    format!("Here it is.\n<a2ui-json>{}</a2ui-json>", list())
}

fn values() -> [Value; 2] {
    messages().map(|message| serde_json::from_str(&message).unwrap())
}

fn data(data: &Value) -> Value {
    json!({ "kind": "data", "data": data, "metadata": { "mimeType": "application/json+a2ui" } })
}

fn user() -> Value {
    json!({ "role": "user", "messageId": "u", "parts": [text(&list())] })
}

fn task(state: &str, history: &[Value], artifacts: &[Value]) -> Value {
    json!({ "kind": "task", "id": "t", "status": { "state": state }, "history": history, "artifacts": artifacts })
}

#[track_caller]
fn assert_values(outcome: &Outcome, expected: &[Value]) {
    assert_eq!(outcome.faults, []);
    let parse = |text: &String| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(Vec::from_iter(outcome.messages.iter().map(parse)), expected);
}

#[test]
fn pieces_and_their_sum_are_read_once() {
    for answer in [tagged(), list(), "Hi".to_owned(), "Hello, Ann".to_owned()] {
        let plain = from_a2a(&[message("m", &[text(&answer)])]);
        assert_eq!(plain.faults, []);
        assert_eq!(from_a2a(&status_stream(&answer)), plain);
        assert_eq!(from_a2a(&artifact_stream(&answer)), plain);
        assert_eq!(from_adk(&adk_stream(&answer)), plain);
    }
    assert_delivered(&from_a2a(&status_stream(&tagged())));
}

#[test]
fn equal_tokens_in_a_row_are_no_sum() {
    let answer = format!("```json\n{}\n```", list());
    for length in 1..4 {
        let working = |piece: &String| status("working", &[text(piece)]);
        let mut events: Vec<_> = pieces(&answer, length).iter().map(working).collect();
        events.push(status("completed", &[text(&answer)]));
        assert_eq!(
            from_a2a(&events),
            from_a2a(&[message("m", &[text(&answer)])])
        );
    }
    let create = &messages()[0];
    let (start, last) = create.split_at(create.len() - 1);
    let events = [
        status("working", &[text(start)]),
        status("completed", &[text(last)]),
    ];
    assert_eq!(from_a2a(&events).messages, messages()[..1]);
}

#[test]
fn data_is_one_message_or_a_list_and_other_data_is_passed_over() {
    let [create, show] = values();
    let other = [
        json!({ "kind": "data", "data": { "rows": [1] } }),
        json!({ "data": create, "mediaType": "application/json" }),
        json!({ "kind": "file", "file": { "uri": "file:a" } }),
        json!({ "text": list(), "metadata": { "adk_thought": true } }),
    ];
    for parts in [
        vec![data(&create), data(&show)],
        vec![text("Here:"), data(&json!([create, show]))],
        vec![json!({ "data": [create, show], "mediaType": "application/a2ui+json" })],
        vec![
            json!({ "data": create }),
            json!({ "data": { "data": show } }),
        ],
    ] {
        let parts = [&other[..], &parts].concat();
        let reply =
            json!({ "jsonrpc": "2.0", "id": 1, "result": { "message": message("m", &parts) } });
        assert_values(&read(Provider::A2a, &format!("{reply:#}")), &values());
        assert_values(&read(Provider::A2a, &json!(parts).to_string()), &values());
    }
}

#[test]
fn a_part_that_holds_no_message_is_an_error_and_the_rest_are_read() {
    let [create, show] = values();
    let outcome = from_a2a(&[message("m", &[data(&json!([create, { "rows": 1 }, show]))])]);
    assert_provider_error(&outcome, "holds no message");
    assert_eq!(outcome.messages.len(), 2);
}

#[test]
fn data_that_the_server_parsed_out_of_its_text_is_not_read_again() {
    let parsed = [text("Here it is."), data(&values()[0]), data(&values()[1])];
    let mut events = status_stream(&tagged());
    events.truncate(events.len() - 3);
    events.extend([
        status("working", &parsed),
        artifact("a", &parsed, false, true),
        completed(),
    ]);
    assert_eq!(from_a2a(&events), from_a2a(&status_stream(&tagged())));
}

#[test]
fn a_result_repeats_messages_but_a_value_may_be_set_back() {
    let [create, show] = values();
    let set = |value: Value| json!({ "version": "v0.9", "updateDataModel": { "surfaceId": "s", "path": "/n", "value": value } });
    let all = [create, show, set(json!(1)), set(json!(2)), set(json!(1))];
    let working = |message: &Value| status("working", &[data(message)]);
    let streamed: Vec<_> = all[..4].iter().map(working).collect();
    let ending =
        |last: Value| from_a2a(&[&streamed[..], &[status("completed", &[data(&last)])]].concat());
    assert_values(&ending(set(json!(1))), &all);
    assert_values(&ending(json!(all[..4])), &all[..4]);
    assert_values(&ending(set(json!(2.0))), &all[..4]);
}

#[test]
fn a_task_is_read_once_and_from_the_users_last_message() {
    let answer = tagged();
    let mut history = vec![user(), message("old", &[text(&list())]), user()];
    let said = pieces(&answer, 7).into_iter().chain([answer.clone()]);
    history.extend(
        said.enumerate()
            .map(|(at, it)| message(&at.to_string(), &[text(&it)])),
    );
    let artifacts = [json!({ "artifactId": "a", "parts": [text(&answer)] })];
    let whole = task("completed", &history, &artifacts);
    assert_delivered(&from_a2a(std::slice::from_ref(&whole)));
    assert_delivered(&from_a2a(&[task("working", &history[..9], &[]), whole]));

    let copy = task("completed", &[user()], &artifacts);
    assert_delivered(&from_a2a(
        &[artifact_stream(&answer), vec![copy.clone()]].concat(),
    ));
    let start = [json!({ "artifactId": "a", "parts": [text(&answer[..50])] })];
    assert_delivered(&from_a2a(&[task("working", &[user()], &start), copy]));

    let old = [json!({ "artifactId": "old", "parts": [data(&values()[0])] })];
    let taken_up = task("submitted", &history[..3], &old);
    assert_delivered(&from_a2a(
        &[vec![taken_up], status_stream(&answer)].concat(),
    ));
}

#[test]
fn an_artifact_that_a_later_copy_rewrites_is_read_again() {
    let [create, first] = values();
    let text_of = |words: &str| {
        show(&json!({ "id": "root", "component": "Text", "text": words }).to_string())
    };
    let second: Value = serde_json::from_str(&text_of("Ebb")).unwrap();
    let third: Value = serde_json::from_str(&text_of("Low")).unwrap();
    let copy = |state: &str, parts: &[Value]| {
        task(state, &[], &[json!({ "artifactId": "a", "parts": parts })])
    };

    let events = [
        copy("working", &[data(&create), data(&first)]),
        copy("working", &[data(&create)]),
        copy("working", &[data(&create), data(&second)]),
        copy("completed", &[data(&create), data(&third)]),
    ];
    assert_values(
        &from_a2a(&events),
        &[create.clone(), first.clone(), second, third],
    );

    let events = [
        copy("working", &[text("One moment, please.\n")]),
        copy("completed", &[text(&list())]),
    ];
    assert_values(&from_a2a(&events), &[create, first]);

    let answer = tagged();
    let trimmed = copy("completed", &[text(&answer)]);
    assert_delivered(&from_a2a(
        &[artifact_stream(&format!("\n{answer}\n")), vec![trimmed]].concat(),
    ));
}

#[test]
fn texts_that_are_streamed_side_by_side_are_kept_apart() {
    let aside = "I am also looking for flights, which takes a while.";
    let interleave = |mine: Vec<Value>, others: Vec<Value>, key: &str| {
        let mut others = others.into_iter();
        let mut events = Vec::new();
        for event in mine {
            events.push(event);
            events.extend(others.next().map(|it| {
                let renamed = it
                    .to_string()
                    .replace(&format!(r#""{key}":"a""#), &format!(r#""{key}":"b""#));
                serde_json::from_str::<Value>(&renamed).unwrap()
            }));
        }
        events
    };
    let outcomes = [
        from_adk(&interleave(
            adk_stream(&tagged()),
            adk_stream(aside),
            "author",
        )),
        from_a2a(&interleave(
            artifact_stream(&tagged()),
            artifact_stream(aside),
            "artifactId",
        )),
    ];
    for outcome in outcomes {
        assert_delivered(&outcome);
        assert_eq!(outcome.text.matches(aside).count(), 1);
    }
}

#[test]
fn a_task_that_does_not_complete_is_named() {
    let ending = |last: Value| from_a2a(&[status("working", &[text(&list()[..150])]), last]);
    assert_provider_error(
        &ending(status("failed", &[text("No quota")])),
        "the task failed: No quota",
    );
    assert_provider_error(
        &ending(json!({ "jsonrpc": "2.0", "error": { "code": -1, "message": "Gone" } })),
        "Gone",
    );
    for state in ["canceled", "TASK_STATE_CANCELED"] {
        let cancelled = ending(status(state, &[]));
        assert_eq!(cancelled.codes(), [Code::Truncated]);
        assert!(cancelled.faults[0].message.contains("cancelled"));
    }
    assert_eq!(ending(status("rejected", &[])).codes(), [Code::Refusal]);
    assert_eq!(
        from_a2a(&[status("working", &[text(&list())])]).codes(),
        [Code::Truncated]
    );
    assert_delivered(&from_a2a(&[status("input-required", &[text(&list())])]));
    assert_provider_error(&from_a2a(&adk_stream(&list())), "a2a");
}

#[test]
fn an_adk_run_that_does_not_finish_is_named() {
    let mut partial = adk_stream(&list());
    partial.pop();
    assert_eq!(from_adk(&partial).codes(), [Code::Truncated]);
    let ending = |last: Value| from_adk(&[adk_stream(&list()[..150]), vec![last]].concat());
    assert_eq!(
        ending(json!({ "author": "a", "errorCode": "MAX_TOKENS" })).codes(),
        [Code::Truncated]
    );
    assert_eq!(
        ending(json!({ "author": "a", "finish_reason": "SAFETY" })).codes(),
        [Code::Refusal]
    );
    let failed = ending(json!({ "author": "a", "errorCode": "429", "errorMessage": "No quota" }));
    assert_provider_error(&failed, "429: No quota");
}

fn call(messages: &str) -> Value {
    json!({ "id": "c", "name": SEND, "args": { "a2ui_json": messages } })
}

fn response(response: Value) -> Value {
    json!({ "id": "c", "name": SEND, "response": response })
}

#[test]
fn the_sending_tool_is_read_as_the_client_gets_it() {
    let spoilt = format!(
        "[{},{}]",
        messages()[0],
        show(r#"{"id":"root","component":"Txt"}"#)
    );
    let refusal = response(json!({ "error": "No such component" }));
    let validated = response(json!({ "validated_a2ui_json": values() }));
    let steps = [
        call(&spoilt),
        refusal,
        call(&list()),
        call(&list()),
        validated,
    ];
    let is_call = |step: &Value| step.get("args").is_some();
    let as_adk = |step: &Value| {
        let key = if is_call(step) {
            "functionCall"
        } else {
            "functionResponse"
        };
        adk("a", json!({ key: step }), false)
    };
    let as_part = |step: &Value| {
        let kind = if is_call(step) {
            "function_call"
        } else {
            "function_response"
        };
        json!({ "kind": "data", "data": step, "metadata": { "adk_type": kind } })
    };
    let events = steps.each_ref().map(as_adk);
    assert_values(&from_adk(&events), &values());
    assert_delivered(&from_adk(&events[2..3]));
    assert_eq!(from_adk(&events[..2]).codes(), [Code::UnknownComponent]);

    let mut events = steps
        .each_ref()
        .map(|step| status("working", &[as_part(step)]))
        .to_vec();
    events.extend([
        artifact("a", &[as_part(&steps[4])], false, true),
        completed(),
    ]);
    assert_values(&from_a2a(&events), &values());
}

#[test]
fn a_data_part_that_adk_relays_in_a_blob_is_read() {
    let events = values().map(|message| {
        let blob = format!("<a2a_datapart_json>{}</a2a_datapart_json>", data(&message));
        let blob = base64::engine::general_purpose::URL_SAFE.encode(blob);
        adk(
            "remote",
            json!({ "inlineData": { "mimeType": "text/plain", "data": blob } }),
            false,
        )
    });
    assert_values(&from_adk(&events), &values());
}

#[test]
fn damaged_and_shuffled_events_are_read_alike_however_they_are_cut() {
    let answer = "Grüß dich. ".to_owned() + &tagged();
    let parsed = [text("Grüß dich."), data(&json!(values()))];
    let copy = task(
        "working",
        &[message("m", &parsed)],
        &[json!({ "artifactId": "a", "parts": parsed })],
    );
    let a2a = [
        status_stream(&answer),
        artifact_stream(&answer),
        vec![copy; 20],
    ]
    .concat();
    let mut random = fastrand::Rng::with_seed(1);
    for (provider, events) in [(Provider::A2a, a2a), (Provider::Adk, adk_stream(&answer))] {
        for _ in 0..150 {
            let mut events = events.clone();
            random.shuffle(&mut events);
            let mut stream = match random.bool() {
                true => sse(&events[..12]),
                false => format!("{:#}", json!(events[..12])),
            };
            let at = random.usize(..stream.len());
            if random.bool() && stream.is_char_boundary(at) {
                stream.remove(at);
            }
            read(provider, &stream);
        }
    }
}
