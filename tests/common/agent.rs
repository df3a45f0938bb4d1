//! An agent's events for a given answer, in the shapes that ADK and its A2A executors send.

use serde_json::{Value, json};

pub fn sse(events: &[Value]) -> String {
    let lines = events.iter().map(|event| format!("data: {event}\r\n\r\n"));
    lines.collect()
}

pub fn pieces(text: &str, length: usize) -> Vec<String> {
    let letters: Vec<_> = text.chars().collect();
    letters.chunks(length).map(String::from_iter).collect()
}

pub fn text(text: &str) -> Value {
    json!({ "kind": "text", "text": text })
}

pub fn message(id: &str, parts: &[Value]) -> Value {
    json!({ "kind": "message", "messageId": id, "role": "agent", "parts": parts })
}

/// An update of the status, in A2A 0.3 and JSON-RPC.
pub fn status(state: &str, parts: &[Value]) -> Value {
    let status = json!({ "state": state, "message": message("m", parts) });
    let result = json!({ "kind": "status-update", "taskId": "t", "status": status, "final": state != "working" });
    json!({ "jsonrpc": "2.0", "id": 1, "result": result })
}

/// An update of an artifact, in A2A 1.0 and bare.
pub fn artifact(id: &str, parts: &[Value], append: bool, is_last: bool) -> Value {
    let artifact = json!({ "artifactId": id, "parts": parts });
    json!({ "artifactUpdate": { "taskId": "t", "artifact": artifact, "append": append, "lastChunk": is_last } })
}

pub fn completed() -> Value {
    json!({ "statusUpdate": { "taskId": "t", "status": { "state": "TASK_STATE_COMPLETED" } } })
}

/// Pieces as messages of the status, then their sum, and then that again as an artifact.
pub fn status_stream(answer: &str) -> Vec<Value> {
    let working = |piece: &String| status("working", &[text(piece)]);
    let mut events: Vec<_> = pieces(answer, 5).iter().map(working).collect();
    events.push(status("working", &[text(answer)]));
    events.push(artifact("a", &[text(answer)], false, true));
    events.push(completed());
    events
}

/// Pieces of an artifact, which their sum then replaces.
pub fn artifact_stream(answer: &str) -> Vec<Value> {
    let piece =
        |(at, piece): (usize, &String)| artifact("a", &[json!({ "text": piece })], at > 0, false);
    let mut events: Vec<_> = pieces(answer, 5).iter().enumerate().map(piece).collect();
    events.push(artifact("a", &[json!({ "text": answer })], false, true));
    events.push(completed());
    events
}

pub fn adk(author: &str, part: Value, is_partial: bool) -> Value {
    let content = json!({ "role": "model", "parts": [part] });
    json!({ "content": content, "partial": is_partial, "invocationId": "i", "author": author })
}

pub fn adk_stream(answer: &str) -> Vec<Value> {
    let partial = |piece: &String| adk("a", json!({ "text": piece }), true);
    let mut events: Vec<_> = pieces(answer, 5).iter().map(partial).collect();
    events.push(adk("a", json!({ "text": answer }), false));
    events
}
