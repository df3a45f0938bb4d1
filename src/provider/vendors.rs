//! What each vendor's events mean.

use super::{Answer, Node, Provider, Stop};

pub fn read(provider: Provider, event: Node<'_>, answer: &mut Answer) {
    if let Some(message) = event.error() {
        return answer.stop(Stop::Failed(message));
    }
    match provider {
        Provider::OpenAi => openai(event, answer),
        Provider::OpenAiResponses => openai_responses(event, answer),
        Provider::Anthropic => anthropic(event, answer),
        Provider::Gemini => gemini(event, answer),
        Provider::Ollama => ollama(event, answer),
    }
}

/// Notes a reason for stopping, if there is one. The vendors' words for these do not clash.
fn finish(reason: &str, answer: &mut Answer) {
    let stop = match reason.to_ascii_lowercase().as_str() {
        "" | "finish_reason_unspecified" => return,
        "length"
        | "max_tokens"
        | "max_output_tokens"
        | "max_messages"
        | "model_context_window_exceeded"
        | "model_length"
        | "continuation"
        | "incomplete"
        | "steered"
        | "abort"
        | "server_timeout"
        | "pause_turn"
        | "compaction" => Stop::Cut,
        "content_filter"
        | "refusal"
        | "safety"
        | "recitation"
        | "language"
        | "blocklist"
        | "prohibited_content"
        | "spii"
        | "image_safety"
        | "image_prohibited_content"
        | "image_recitation"
        | "model_armor"
        | "escalation"
        | "pup_limited_disabled" => Stop::Refused,
        "error"
        | "other"
        | "malformed_function_call"
        | "unexpected_tool_call"
        | "too_many_tool_calls"
        | "malformed_response"
        | "missing_thought_signature"
        | "insufficient_system_resource"
        | "schema_enforcement_failed"
        | "image_other"
        | "no_image" => Stop::Failed,
        _ => Stop::Finished,
    };
    answer.stop(stop(reason.to_owned()));
}

/// The first of the alternative answers that were asked for.
fn first<'a>(mut alternatives: impl Iterator<Item = Node<'a>>) -> Option<Node<'a>> {
    alternatives.find(|alternative| matches!(&*alternative.text(["index"]), "" | "0"))
}

fn openai(event: Node<'_>, answer: &mut Answer) {
    let Some(choice) = first(event.list(["choices"])) else { return };
    let delta = choice.get(["delta"]).unwrap_or(choice);
    match delta.get(["content"]) {
        // Some compatible servers send a list of parts, in which thinking has no `text`.
        Some(parts) if parts.is_array() => parts.items().for_each(|part| answer.say(&part.text(["text"]))),
        _ => answer.say(&delta.text(["content"])),
    }
    if let Some(refusal) = delta.get(["refusal"]) {
        answer.refuse(&refusal.text([]));
    }
    for call in delta.list(["tool_calls"]) {
        answer.argue(&call.text(["index"]), &call.text(["function", "arguments"]));
    }
    if let Some(call) = delta.get(["function_call"]) {
        answer.argue("", &call.text(["arguments"]));
    }
    finish(&choice.text(["finish_reason"]), answer);
}

fn openai_responses(event: Node<'_>, answer: &mut Answer) {
    match &*event.text(["type"]) {
        "response.output_text.delta" => answer.say(&event.text(["delta"])),
        "response.refusal.delta" => answer.refuse(&event.text(["delta"])),
        "response.function_call_arguments.delta" | "response.custom_tool_call_input.delta" => {
            answer.argue(&event.text(["item_id"]), &event.text(["delta"]))
        }
        "response.function_call_arguments.done" => {
            answer.end_call(&event.text(["item_id"]), &event.text(["arguments"]))
        }
        "response.custom_tool_call_input.done" => answer.end_call(&event.text(["item_id"]), &event.text(["input"])),
        "response.completed" => finish("completed", answer),
        "response.incomplete" => {
            let reason = event.text(["response", "incomplete_details", "reason"]);
            finish(&reason, answer);
            answer.stop(Stop::Cut("incomplete".to_owned()));
        }
        "response.failed" => {
            answer.stop(Stop::Failed(event.get(["response"]).and_then(Node::error).unwrap_or_default()))
        }
        "error" => answer.stop(Stop::Failed(event.text(["message"]).into_owned())),
        _ => {}
    }
}

fn anthropic(event: Node<'_>, answer: &mut Answer) {
    match &*event.text(["type"]) {
        "content_block_delta" => match &*event.text(["delta", "type"]) {
            "text_delta" => answer.say(&event.text(["delta", "text"])),
            "input_json_delta" => answer.argue(&event.text(["index"]), &event.text(["delta", "partial_json"])),
            _ => {}
        },
        "content_block_start" => match &*event.text(["content_block", "type"]) {
            "tool_use" => answer.whole_call(event.text(["content_block", "input"]).trim_start_matches("{}")),
            // Another model takes over, and starts afresh.
            "fallback" => answer.say("\n"),
            _ => answer.say(&event.text(["content_block", "text"])),
        },
        "content_block_stop" => answer.end_call(&event.text(["index"]), ""),
        "message_delta" => finish(&event.text(["delta", "stop_reason"]), answer),
        "message_stop" => answer.stop(Stop::default()),
        _ => {}
    }
}

fn gemini(event: Node<'_>, answer: &mut Answer) {
    if let Some(reason) = event.get(["promptFeedback", "blockReason"]).filter(|_| event.get(["candidates"]).is_none()) {
        answer.stop(Stop::Refused(reason.text([]).into_owned()));
    }
    let Some(candidate) = first(event.list(["candidates"])) else { return };
    for part in candidate.list(["content", "parts"]).filter(|part| part.text(["thought"]) != "true") {
        answer.say(&part.text(["text"]));
        answer.whole_call(&part.text(["functionCall", "args"]));
        // Vertex can stream arguments value by value. Only one that is a string of JSON can be read as it comes.
        for argument in part.list(["functionCall", "partialArgs"]) {
            let path = argument.text(["jsonPath"]);
            if path == "$.a2ui_json" {
                answer.say(&argument.text(["stringValue"]));
            } else if path.ends_with(".surfaceId") && path != "$.surfaceId" {
                answer.stop(Stop::Failed("messages in partialArgs can be read only from a2ui_json".to_owned()));
            }
        }
    }
    finish(&candidate.text(["finishReason"]), answer);
}

fn ollama(event: Node<'_>, answer: &mut Answer) {
    answer.say(&event.text(["message", "content"]));
    answer.say(&event.text(["response"]));
    event.list(["message", "tool_calls"]).for_each(|call| answer.whole_call(&call.text(["function", "arguments"])));
    if event.text(["done"]) == "true" {
        finish(&event.text(["done_reason"]), answer);
        answer.stop(Stop::default());
    }
}
