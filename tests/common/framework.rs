//! The events of AG-UI and the parts of the AI SDK, in the shapes that their packages' types declare.

use serde_json::{Value, json};

pub fn sse(events: &[Value]) -> String {
    let data = |event: &Value| format!("data: {event}\n\n");
    events.iter().map(data).collect()
}

pub fn deltas(text: &str) -> Vec<String> {
    let letters: Vec<_> = text.chars().collect();
    letters.chunks(5).map(String::from_iter).collect()
}

pub fn run(events: Vec<Value>) -> Vec<Value> {
    let edge = |kind: &str| vec![json!({ "type": kind, "threadId": "t", "runId": "r" })];
    [edge("RUN_STARTED"), events, edge("RUN_FINISHED")].concat()
}

pub fn text(id: &str, text: &str) -> Vec<Value> {
    let mut events =
        vec![json!({ "type": "TEXT_MESSAGE_START", "messageId": id, "role": "assistant" })];
    for delta in deltas(text) {
        events.push(json!({ "type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": delta }));
    }
    events.push(json!({ "type": "TEXT_MESSAGE_END", "messageId": id }));
    events
}

pub fn call(id: &str, name: &str, arguments: &str) -> Vec<Value> {
    let mut events =
        vec![json!({ "type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name })];
    for delta in deltas(arguments) {
        events.push(json!({ "type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": delta }));
    }
    events.push(json!({ "type": "TOOL_CALL_END", "toolCallId": id }));
    events
}

/// Only the first chunk names the call.
pub fn chunks(id: &str, name: &str, arguments: &str) -> Vec<Value> {
    let mut events =
        vec![json!({ "type": "TOOL_CALL_CHUNK", "toolCallId": id, "toolCallName": name })];
    for delta in deltas(arguments) {
        events.push(json!({ "type": "TOOL_CALL_CHUNK", "delta": delta }));
    }
    events
}

pub fn result(id: &str, content: &str) -> Value {
    json!({ "type": "TOOL_CALL_RESULT", "messageId": format!("{id}-result"), "toolCallId": id, "content": content })
}

pub fn snapshot(id: &str, operations: &[Value]) -> Value {
    json!({
        "type": "ACTIVITY_SNAPSHOT",
        "messageId": id,
        "activityType": "a2ui-surface",
        "content": { "a2ui_operations": operations },
        "replace": true,
    })
}

/// The parts of `fullStream` for an answer in text.
pub fn steps(text: &str, reason: &str) -> Vec<Value> {
    let mut parts = vec![
        json!({ "type": "start" }),
        json!({ "type": "text-start", "id": "0" }),
    ];
    for delta in deltas(text) {
        parts.push(json!({ "type": "text-delta", "id": "0", "text": delta }));
    }
    parts.push(json!({ "type": "text-end", "id": "0" }));
    parts.push(json!({ "type": "finish-step", "finishReason": reason }));
    parts.push(json!({ "type": "finish", "finishReason": reason }));
    parts
}
