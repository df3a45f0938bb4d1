//! OpenAI's Chat Completions, with the servers that imitate it, and its Responses API.

use super::{Call, Node, Out, Part, Stop, finish, first, whole_call};

/// The keys of a choice or its delta that are read, or that are known to hold no part of the answer.
const KNOWN_KEYS: &[&str] = &[
    "id",
    "content",
    "text",
    "refusal",
    "tool_calls",
    "role",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "finish_reason",
    "native_finish_reason",
    "stop_reason",
];

/// What has come in deltas. Some servers repeat that whole at the end, and some send it only there.
#[derive(Debug, Default)]
pub struct Streamed {
    text: bool,
    calls: bool,
}

pub fn read_chat(event: Node<'_>, streamed: &mut Streamed, out: Out<'_>) -> bool {
    let Some(choices) = event.get(["choices"]) else {
        return read_choiceless(event, streamed, out);
    };
    let Some(choice) = first(choices, out) else {
        return true;
    };
    let message = choice.get(["message"]);
    let delta = choice.get(["delta"]).unwrap_or(choice);
    streamed.text |= read_content(delta, out);
    streamed.calls |= read_calls(delta, out);
    if !streamed.text && (message.is_some() || !streamed.calls) {
        read_content(message.unwrap_or(choice), out);
        if !streamed.calls
            && (delta.holds_more_than(KNOWN_KEYS) || choice.holds_more_than(KNOWN_KEYS))
        {
            out(Part::Unknown);
        }
    }
    if !streamed.calls
        && let Some(message) = message
    {
        read_calls(message, out);
    }
    finish(&choice.text(["finish_reason"]), out);
    let is_whole = message.is_some() && choice.get(["delta"]).is_none();
    if is_whole && event.text(["object"]) == "chat.completion" {
        out(Part::Stop(Stop::default()));
    }
    true
}

/// Reads a message that stands in a request.
#[cfg(feature = "cli")]
pub fn read_chat_message(message: Node<'_>, out: Out<'_>) {
    read_content(message, out);
    read_calls(message, out);
}

fn read_choiceless(event: Node<'_>, streamed: &mut Streamed, out: Out<'_>) -> bool {
    if event.text(["object"]) == "error" {
        out(Part::Stop(Stop::Failed(event.message())));
        return true;
    }
    // The SDK's `completions.stream` wraps each event, and then says it again in others of its own.
    match (&*event.text(["type"]), event.get(["chunk"])) {
        ("chunk", Some(chunk)) => read_chat(chunk, streamed, out),
        (kind, _) => ["content.", "refusal.", "tool_calls.", "logprobs."]
            .iter()
            .any(|start| kind.starts_with(start)),
    }
}

/// Tells whether there was any.
fn read_content(message: Node<'_>, out: Out<'_>) -> bool {
    let mut refusal = message.text(["refusal"]);
    let content = message.get(["content"]);
    for part in content.into_iter().flat_map(Node::items) {
        refusal += part.text(["refusal"]);
    }
    if !refusal.is_empty() {
        out(Part::Refusal(&refusal));
    }
    let text = match content {
        // Some compatible servers send a list of parts, with the thinking among them.
        Some(parts) if parts.is_array() => parts
            .items()
            .filter(|part| !matches!(&*part.text(["type"]), "thinking" | "reasoning"))
            .map(|part| part.text(["text"]).into_owned())
            .collect(),
        Some(content) => content.text([]),
        None => message.text(["text"]),
    };
    out(Part::Text(&text));
    !text.is_empty() || !refusal.is_empty()
}

/// Tells whether there were any.
fn read_calls(message: Node<'_>, out: Out<'_>) -> bool {
    let mut has_calls = false;
    for call in message
        .list(["tool_calls"])
        .chain(message.get(["function_call"]))
    {
        let tool = call
            .get(["function"])
            .or(call.get(["custom"]))
            .unwrap_or(call);
        let arguments = arguments_of(tool);
        let name = tool.text(["name"]);
        out(Part::Call(Call {
            slot: &call.text(["index"]),
            id: &call.text(["id"]),
            name: &name,
            arguments: &arguments,
        }));
        has_calls = true;
    }
    has_calls
}

pub fn read_response(event: Node<'_>, streamed: &mut Streamed, out: Out<'_>) -> bool {
    match &*event.text(["type"]) {
        "response.output_text.delta" => {
            streamed.text = true;
            out(Part::Text(&event.text(["delta"])));
        }
        "response.refusal.delta" => {
            streamed.text = true;
            out(Part::Refusal(&event.text(["delta"])));
        }
        "response.output_item.added" => {
            if let Some(item) = event.get(["item"]).filter(|&item| is_call(item)) {
                let name = item.text(["name"]);
                out(Part::Call(Call {
                    slot: &item.text(["id"]),
                    id: &item.text(["call_id"]),
                    name: &name,
                    arguments: "",
                }));
            }
        }
        "response.function_call_arguments.delta" | "response.custom_tool_call_input.delta" => {
            streamed.calls = true;
            out(Part::Call(Call {
                slot: &event.text(["item_id"]),
                arguments: &event.text(["delta"]),
                ..Call::default()
            }));
        }
        "response.function_call_arguments.done" | "response.custom_tool_call_input.done" => {
            streamed.calls = true;
            out(Part::CallEnd {
                slot: &event.text(["item_id"]),
                arguments: &arguments_of(event),
            });
        }
        kind @ ("response.completed" | "response.incomplete" | "response.failed") => {
            let response = event.get(["response"]).unwrap_or(event);
            end_response(response, &kind["response.".len()..], streamed, out);
        }
        "" if event.text(["object"]) == "response" => {
            end_response(event, &event.text(["status"]), streamed, out);
        }
        "error" => out(Part::Stop(Stop::Failed(event.message()))),
        "response.output_text.done" if !streamed.text && !event.text(["text"]).is_empty() => {
            out(Part::Unknown)
        }
        other if other.ends_with(".delta") && !other.contains("reasoning") => {
            out(Part::Unknown);
            return other.starts_with("response.");
        }
        other => return other.starts_with("response.") || matches!(other, "ping" | "keepalive"),
    }
    true
}

fn is_call(item: Node<'_>) -> bool {
    matches!(&*item.text(["type"]), "function_call" | "custom_tool_call")
}

fn arguments_of(call: Node<'_>) -> std::borrow::Cow<'_, str> {
    call.get(["arguments"])
        .map_or_else(|| call.text(["input"]), |arguments| arguments.text([]))
}

/// Reads a whole reply, which the last event of a stream also holds.
fn end_response(response: Node<'_>, status: &str, streamed: &Streamed, out: Out<'_>) {
    if status == "failed" {
        return out(Part::Stop(Stop::Failed(
            response.error().unwrap_or_default(),
        )));
    }
    read_output(response, streamed, out);
    if matches!(status, "completed" | "") {
        return out(Part::Stop(Stop::Finished(status.to_owned())));
    }
    finish(&response.text(["incomplete_details", "reason"]), out);
    out(Part::Stop(Stop::Cut(status.to_owned())));
}

/// Reads whatever did not come in deltas.
fn read_output(response: Node<'_>, streamed: &Streamed, out: Out<'_>) {
    for item in response.list(["output"]) {
        if !streamed.text && item.text(["type"]) == "message" {
            read_content(item, out);
        } else if !streamed.calls && is_call(item) {
            let name = item.text(["name"]);
            whole_call(
                Call {
                    slot: "",
                    id: &item.text(["call_id"]),
                    name: &name,
                    arguments: &arguments_of(item),
                },
                out,
            );
        }
    }
}
