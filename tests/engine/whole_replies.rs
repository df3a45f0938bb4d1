//! Replies that are not streamed, and events that stand bare.

use emitgate::{A2aVersion, Catalogs, Code, Event, Gate, Options, Provider};
use serde_json::{Value, json};

use crate::{
    carriers::{assert_delivered, assert_provider_error, list, messages, read},
    common::{CREATE, options},
};

/// A reply with `text`, and a call with these arguments.
fn reply(provider: Provider, text: &str, arguments: &Value, is_cut: bool) -> Value {
    let reason = |whole: &'static str, cut: &'static str| if is_cut { cut } else { whole };
    let quoted = arguments.to_string();
    match provider {
        Provider::OpenAi => json!({ "object": "chat.completion", "choices": [{
            "message": { "content": text, "tool_calls": [{ "id": "c", "function": { "name": "ui", "arguments": quoted } }] },
            "finish_reason": reason("tool_calls", "length"),
        }] }),
        Provider::OpenAiResponses => json!({
            "object": "response", "error": null, "status": reason("completed", "incomplete"),
            "output": [
                { "type": "reasoning", "content": [{ "type": "reasoning_text", "text": CREATE }] },
                { "type": "message", "content": [{ "type": "output_text", "text": text }] },
                { "type": "function_call", "call_id": "c", "name": "ui", "arguments": quoted },
            ],
        }),
        Provider::Anthropic => json!({
            "type": "message", "stop_reason": reason("tool_use", "max_tokens"),
            "content": [
                { "type": "thinking", "thinking": CREATE },
                { "type": "text", "text": text },
                { "type": "tool_use", "id": "c", "name": "ui", "input": arguments },
            ],
        }),
        Provider::Gemini => json!({ "candidates": [{
            "content": { "parts": [{ "text": text }, { "functionCall": { "name": "ui", "args": arguments } }] },
            "finishReason": reason("STOP", "MAX_TOKENS"),
        }] }),
        _ => json!({
            "message": { "content": text, "tool_calls": [{ "function": { "name": "ui", "arguments": arguments } }] },
            "done": true, "done_reason": reason("stop", "length"),
        }),
    }
}

#[test]
fn each_vendors_whole_reply_is_read_however_it_is_laid_out() {
    let [create, show] = messages();
    for provider in Provider::ALL {
        let reply = reply(provider, &create, &json!({ "a2ui_json": show }), false);
        let windows = format!("\u{feff}  {reply:#}\n").replace('\n', "\r\n");
        for text in [reply.to_string(), format!("{reply:#}"), windows] {
            assert_delivered(&read(provider, &text));
        }
    }
}

#[test]
fn a_whole_reply_says_why_it_ended() {
    for provider in Provider::ALL {
        let cut = reply(provider, &list(), &json!({}), true).to_string();
        assert_eq!(read(provider, &cut).codes(), [Code::Truncated]);
        let whole = reply(provider, &list(), &json!({}), false).to_string();
        let unclosed = &whole[..whole.len() - 1];
        assert_eq!(read(provider, unclosed).codes(), [Code::Truncated]);
    }
    let refusal =
        json!({ "type": "message", "content": [{ "type": "refusal", "refusal": "No." }] });
    let refused = json!({ "object": "response", "status": "completed", "output": [refusal] });
    let outcome = read(Provider::OpenAiResponses, &refused.to_string());
    assert_eq!(outcome.codes(), [Code::Refusal]);
}

#[test]
fn a_whole_reply_from_another_vendor_is_named() {
    for speaker in Provider::ALL {
        let reply = reply(speaker, &list(), &json!({}), false).to_string();
        for provider in Provider::ALL.into_iter().filter(|&it| it != speaker) {
            assert_provider_error(&read(provider, &reply), &format!("form of {speaker},"));
        }
    }
}

fn gemini_text(text: &str) -> Value {
    json!({ "candidates": [{ "content": { "parts": [{ "text": text }] } }] })
}

#[test]
fn geminis_array_is_read_event_by_event() {
    let [create, show] = messages().map(|message| gemini_text(&(message + "\n")));
    let last = json!({ "candidates": [{ "finish_reason": "STOP" }] });
    let mut gate = Gate::new(
        &Catalogs::builtin(),
        options(|options| options.from = Some(Provider::Gemini)),
    );
    let events = gate.push(format!("[{create}").as_bytes());
    assert!(matches!(events[..], [Event::Message(_), ..]), "{events:?}");

    for array in [
        json!([create, show, last]).to_string(),
        format!("{:#}", json!([create, show, last])),
        format!("[{create:#}\n,\r\n{show:#}\n,\r\n{last:#}\n]"),
    ] {
        assert_delivered(&read(Provider::Gemini, &array));
    }
    let cut = read(Provider::Gemini, &format!("[{create},{show},{{\"cand"));
    assert_eq!(cut.codes(), [Code::Truncated]);
    assert_eq!(cut.messages, messages());
    let failed = json!([create, { "error": { "message": "Overloaded" } }]);
    assert_provider_error(&read(Provider::Gemini, &failed.to_string()), "Overloaded");
    let broken = format!("[{create},oops\n,{show},{last}]");
    assert_provider_error(&read(Provider::Gemini, &broken), "not JSON");
}

#[test]
fn a_message_becomes_an_a2a_part_with_its_dialects_type() {
    const OLD: &str = "application/json+a2ui";
    const NEW: &str = "application/a2ui+json";
    let v0_8 = r#"{"deleteSurface":{"surfaceId":"s"}}"#;
    let v0_9_1 = CREATE.replacen("v0.9", "v0.9.1", 1);
    for (text, mime_type, is_listed) in [
        (v0_8, OLD, false),
        (CREATE, OLD, true),
        (&v0_9_1, NEW, true),
    ] {
        let mut options = Options::default();
        options.stateless = true;
        let events = Gate::new(&Catalogs::builtin(), options).push(text.as_bytes());
        let Some(Event::Message(message)) = events.last() else {
            panic!("{events:?}");
        };
        let part = |version| serde_json::from_str::<Value>(&message.to_a2a_part(version)).unwrap();
        let data: Value = serde_json::from_str(text).unwrap();
        let metadata = json!({ "mimeType": mime_type });
        assert_eq!(
            part(A2aVersion::V0_3),
            json!({ "kind": "data", "data": data, "metadata": metadata })
        );
        let data = if is_listed { json!([data]) } else { data };
        assert_eq!(
            part(A2aVersion::V1),
            json!({ "data": data, "mediaType": mime_type, "metadata": metadata })
        );
    }
}
