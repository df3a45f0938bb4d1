//! UI in a vendor's stream is forwarded or is an error, and nothing else in it is either.

use emitgate::{Catalogs, Code, Gate, Provider, Stop};
use serde_json::{Value, json};

use crate::common::{
    CREATE, Outcome, check_with, options, show, turn,
    vendor::{End, stream},
};

pub fn messages() -> [String; 2] {
    [
        CREATE.to_owned(),
        show(r#"{"id":"root","component":"Text","text":"Hi"}"#),
    ]
}

pub fn list() -> String {
    format!("[{}]", messages().join(","))
}

/// Reads a stream whole and byte by byte, which must agree.
pub fn read(provider: Provider, stream: &str) -> Outcome {
    let options = options(|options| options.from = Some(provider));
    let whole = check_with(&Catalogs::builtin(), &options, stream);
    assert_eq!(
        turn(
            &mut Gate::new(&Catalogs::builtin(), options),
            stream.as_bytes().chunks(1)
        ),
        whole
    );
    whole
}

pub fn sse(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}

fn chat(choices: &[Value]) -> String {
    let events: Vec<_> = choices
        .iter()
        .map(|choice| json!({ "choices": [choice] }))
        .collect();
    sse(&events) + "data: [DONE]\n\n"
}

fn call(id: &str, name: &str, arguments: &str) -> Value {
    json!({ "delta": { "tool_calls": [{ "index": 0, "id": id, "function": { "name": name, "arguments": arguments } }] } })
}

fn gemini(parts: &[Value]) -> String {
    let events: Vec<_> = parts
        .iter()
        .map(|part| json!({ "candidates": [{ "content": { "parts": [part] } }] }))
        .collect();
    sse(&events) + &sse(&[json!({ "candidates": [{ "finishReason": "STOP" }] })])
}

#[track_caller]
pub fn assert_delivered(outcome: &Outcome) {
    assert_eq!(outcome.faults, []);
    assert_eq!(outcome.messages, messages());
}

#[track_caller]
pub fn assert_provider_error(outcome: &Outcome, words: &str) {
    assert_eq!(outcome.codes(), [Code::ProviderError]);
    assert!(
        outcome.faults[0].message.contains(words),
        "{}",
        outcome.faults[0].message
    );
}

#[test]
fn messages_are_found_under_any_key_however_late() {
    let [create, show] = messages();
    let rows = json!(vec![json!({ "a": 1 }); 1500]);
    for arguments in [
        format!(r#"{{"envelopes":{}}}"#, list()),
        format!(r#"{{"rows":{rows},"messages":{}}}"#, list()),
        format!(r#"{{"first":{create},"n":1,"then":[{show}]}}"#),
        json!({ "payload": list() }).to_string(),
        json!({ "answer": format!("Sure.\n<a2ui-json>{}</a2ui-json>", list()) }).to_string(),
        json!({ "lines": [create, show] }).to_string(),
        json!({ "a2ui_json": create, "more": show }).to_string(),
        json!(list()).to_string(),
    ] {
        for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Ollama] {
            assert_delivered(&read(
                provider,
                &stream(provider, "", &[&arguments], End::Finished),
            ));
        }
    }
}

#[test]
fn a_spoilt_message_in_a_call_is_an_error() {
    for arguments in [
        r#"{"version":"v0.9","updateComponent":{"surfaceId":"s","components":[]}}"#.to_owned(),
        r#"{"ops":[{"version":"v0.9","draw":{"surfaceId":"s","components":[]}}]}"#.to_owned(),
        r#"{"ops":[{"surface_update":{"surfaceId":"s","components":[]}}]}"#.to_owned(),
        r#"{"version":"v0.9","type":"deleteSurface","surfaceId":"s"}"#.to_owned(),
        r#"{"a2ui_json":"a card with a title"}"#.to_owned(),
        format!(
            r#"{{"ops":{},"deleteSurface":{{"surfaceId":"s"}}}}"#,
            list()
        ),
        format!(r#"{{"why":oops,"ops":{}}}"#, list()),
    ] {
        let outcome = read(
            Provider::OpenAi,
            &stream(Provider::OpenAi, "", &[&arguments], End::Finished),
        );
        assert_ne!(outcome.errors(), [], "{arguments}");
    }
}

#[test]
fn other_tools_calls_give_nothing() {
    let file = json!({ "path": "a.json", "content": list() }).to_string();
    for (name, arguments) in [
        ("write_file", &*file),
        ("strReplaceEditor", &file),
        ("publish", r#"{"messages":[{"version":"1.0","body":"x"}]}"#),
        ("search_ui_docs", r#"{"query":"createSurface surfaceId"}"#),
        ("render_chart", r#"{"components":[{"component":"axis"}]}"#),
        ("install", r#"{"packages":[{"name":"a","version":"1.0"}]}"#),
        (
            "log_a2ui_event",
            r#"{"version":"v0.9","action":{"surfaceId":"s","name":"save"}}"#,
        ),
        (
            "generate_a2ui",
            r#"{"surfaceId":"s","intent":"a few components"}"#,
        ),
        (
            "log",
            r#"{"line":"{\"event\":\"createSurface\",\"surfaceId\":\"s\"}"}"#,
        ),
        ("log", r#"{"surfaceId":"s","#),
        (
            "order",
            r#"{"components":[{"component":"bolt"}],"steps":[{"callFunction":{}}]}"#,
        ),
        (
            "archive",
            &format!(r#"{{"file":{{"messages":{}}}}}"#, list()),
        ),
    ] {
        assert_eq!(
            read(Provider::OpenAi, &chat(&[call("a", name, arguments)])),
            Outcome::default(),
            "{arguments}"
        );
    }
}

#[test]
fn ui_in_a_form_that_is_not_read_is_an_error_and_later_calls_are_still_read() {
    let bare = r#"{"surfaceId":"t","components":[{"id":"root","component":"Text"}]}"#;
    let deep = format!(r#"{{"input":{{"messages":{}}}}}"#, list());
    for (name, arguments) in [
        ("paint", bare),
        ("showUI", &deep),
        ("displaySurface", &deep),
        (
            "updateDataModel",
            r#"{"surfaceId":"s","path":"/a","value":1}"#,
        ),
        (
            "paint",
            r#"{"surfaceId":"t","components":"[{\"component\":\"Text\"}]"}"#,
        ),
    ] {
        let outcome = read(
            Provider::OpenAi,
            &chat(&[call("a", name, arguments), call("b", "send", &list())]),
        );
        assert_provider_error(
            &outcome,
            &format!("UI was not forwarded: the model's call of \"{name}\""),
        );
        assert_eq!(outcome.messages, messages());
    }
}

#[test]
fn the_model_gets_feedback_on_a_call_that_is_not_read() {
    let options = options(|options| options.from = Some(Provider::OpenAi));
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let bare = r#"{"surfaceId":"t","components":[{"id":"root","component":"Text"}]}"#;
    let stream = chat(&[call("a", "paint", bare), call("b", "send", &list())]);
    assert_eq!(gate.push(stream.as_bytes()).len(), 2);
    let feedback = gate.end_turn().feedback().unwrap();
    for part in [
        "\"paint\"",
        "Send whole A2UI messages",
        "All else has been applied",
    ] {
        assert!(feedback.contains(part), "{feedback}");
    }
}

#[test]
fn only_a_failure_that_is_the_models_gives_feedback() {
    let gate = || Gate::new(&Catalogs::builtin(), Default::default());
    let feedback = |stop| gate().end_turn_with(stop).feedback();
    let malformed = feedback(Stop::Failed("MALFORMED_FUNCTION_CALL".into()));
    assert!(malformed.unwrap().contains("well-formed call"));
    assert_eq!(feedback(Stop::Failed("Overloaded".into())), None);
    assert_eq!(feedback(Stop::Refused("SAFETY".into())), None);
}

#[test]
fn calls_that_share_an_index_are_told_apart() {
    let wrapped = format!(r#"{{"ops":{}}}"#, list());
    assert_delivered(&read(
        Provider::OpenAi,
        &chat(&[call("a", "", "{\"city\":"), call("b", "", &wrapped)]),
    ));
    assert_delivered(&read(
        Provider::OpenAi,
        &chat(&[call("", "", &format!("{{\"city\":1}}{wrapped}"))]),
    ));
    let pieces: Vec<_> = wrapped
        .split_inclusive(':')
        .enumerate()
        .map(|(n, piece)| call(&n.to_string(), "", piece))
        .collect();
    assert_delivered(&read(
        Provider::OpenAi,
        &chat(&[&[call("x", "ui", "")], &pieces[..]].concat()),
    ));
}

#[test]
fn text_that_comes_in_no_delta_is_read_once() {
    let text = list();
    let message = json!({ "message": { "content": text }, "finish_reason": "stop" });
    assert_delivered(&read(Provider::OpenAi, &chat(&[json!({ "text": text })])));
    assert_delivered(&read(
        Provider::OpenAi,
        &chat(std::slice::from_ref(&message)),
    ));
    assert_delivered(&read(
        Provider::OpenAi,
        &format!("{:#}", json!({ "choices": [message] })),
    ));
    assert_delivered(&read(
        Provider::OpenAi,
        &chat(&[json!({ "delta": { "content": text } }), message]),
    ));

    let output =
        json!([{ "type": "message", "content": [{ "type": "output_text", "text": text }] }]);
    let completed = json!({ "type": "response.completed", "response": { "output": output } });
    let delta = json!({ "type": "response.output_text.delta", "delta": text });
    assert_delivered(&read(
        Provider::OpenAiResponses,
        &sse(std::slice::from_ref(&completed)),
    ));
    assert_delivered(&read(Provider::OpenAiResponses, &sse(&[delta, completed])));
}

#[test]
fn events_with_no_blank_line_between_them_are_all_read() {
    let events = stream(Provider::OpenAi, &list(), &[], End::Finished).replace("\r\n\r\n", "\n");
    assert_delivered(&read(Provider::OpenAi, &events));
}

#[test]
fn a_stream_that_is_not_understood_is_never_an_empty_answer() {
    for speaker in Provider::ALL {
        for provider in Provider::ALL
            .into_iter()
            .filter(|&provider| provider != speaker)
        {
            let outcome = read(provider, &stream(speaker, &list(), &[], End::Finished));
            assert_eq!(
                outcome.codes(),
                [Code::ProviderError],
                "{speaker} as {provider}"
            );
        }
    }
    for events in [
        chat(&[]),
        sse(&[json!({ "token": { "text": "Hi" } })]) + &chat(&[json!({ "finish_reason": "stop" })]),
        chat(&[json!({ "delta": { "output": "Hi" } })]),
        chat(&[json!({ "index": 1, "delta": { "content": "Hi" } })]),
        list(),
    ] {
        assert_eq!(
            read(Provider::OpenAi, &events).codes(),
            [Code::ProviderError],
            "{events}"
        );
    }
}

#[test]
fn an_empty_answer_and_a_gateways_own_events_are_no_fault() {
    for provider in Provider::ALL {
        assert_eq!(
            read(provider, &stream(provider, "", &[], End::Finished)).faults,
            [],
            "{provider}"
        );
    }
    let noise = sse(&[
        json!({ "type": "ping" }),
        json!({ "usage": { "total_tokens": 1 } }),
    ]);
    assert_delivered(&read(
        Provider::OpenAi,
        &(noise + &stream(Provider::OpenAi, &list(), &[], End::Finished)),
    ));
}

#[test]
fn an_error_outside_any_event_is_reported() {
    let start = sse(&[json!({ "candidates": [{ "content": { "parts": [{ "text": list() }] } }] })]);
    let outcome = read(
        Provider::Gemini,
        &format!(
            "{start}{:#}",
            json!({ "error": { "message": "Overloaded" } })
        ),
    );
    assert_provider_error(&outcome, "Overloaded");
    assert_eq!(outcome.messages, messages());

    let start = sse(&[json!({ "choices": [{ "delta": { "content": list() } }] })]);
    let outcome = read(
        Provider::OpenAi,
        &format!("{start}error: {{\"message\":\"No room\"}}\n\ndata: [DONE]\n\n"),
    );
    assert_provider_error(&outcome, "failed: No room.");
}

#[test]
fn only_a_known_reason_means_a_whole_answer() {
    let codes = |reason| {
        read(
            Provider::OpenAi,
            &chat(&[json!({ "text": list(), "finish_reason": reason })]),
        )
        .codes()
    };
    assert_eq!(codes("repetition"), [Code::Truncated]);
    assert_eq!(codes("out_of_credit"), [Code::Truncated]);
    assert_eq!(codes("eos_token"), []);
}

#[test]
fn text_goes_on_after_a_fallback() {
    let text = list();
    let delta = |text: &str| json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": text } });
    let fallback =
        json!({ "type": "content_block_start", "content_block": { "type": "fallback" } });
    let events = [
        delta(&text[..60]),
        fallback,
        delta(&text[60..]),
        json!({ "type": "message_stop" }),
    ];
    assert_delivered(&read(Provider::Anthropic, &sse(&events)));
}

#[test]
fn partial_arguments_are_read_from_strings_and_refused_only_if_they_are_messages() {
    let part = |name: &str, path: &str, value: &str| json!({ "functionCall": { "name": name, "partialArgs": [{ "jsonPath": path, "stringValue": value }] } });
    let text = list();
    for path in ["$.a2ui_json", "$.payload"] {
        let parts = [
            part("log", "$.event.surfaceId", "s"),
            part("send", path, &text[..60]),
            part("", path, &text[60..]),
        ];
        assert_delivered(&read(Provider::Gemini, &gemini(&parts)));
    }
    let parts = [part("send", "$.ops[0].createSurface.surfaceId", "s")];
    assert_provider_error(&read(Provider::Gemini, &gemini(&parts)), "partialArgs");
}

#[test]
fn an_empty_error_and_a_part_that_is_thinking_are_passed_over() {
    for error in [json!(""), json!(false), json!({})] {
        let content =
            json!([{ "type": "thinking", "text": CREATE }, { "type": "text", "text": list() }]);
        let choice = json!({ "delta": { "content": content }, "finish_reason": "stop" });
        let event = json!({ "choices": [choice], "error": error });
        assert_delivered(&read(Provider::OpenAi, &sse(&[event])));
    }
}
