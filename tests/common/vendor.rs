//! Each vendor's event stream for a given answer, in the shapes that its SDK's types declare.

use emitgate::Provider;
use serde_json::{Value, json};

pub enum End {
    Finished,
    Cut,
    Refused,
    Failed,
}

/// A stream with reasoning, keep-alives, `text` in small deltas, and parallel calls with these arguments.
pub fn stream(provider: Provider, text: &str, calls: &[&str], end: End) -> String {
    let deltas = |text: &str| {
        text.chars()
            .collect::<Vec<_>>()
            .chunks(5)
            .map(String::from_iter)
            .collect::<Vec<_>>()
    };
    let thought = r#"{"version":"v0.9","deleteSurface":{"surfaceId":"thought"}}"#;
    let mut events = vec![delta(provider, Part::Thought, thought)];
    events.extend(
        deltas(text)
            .iter()
            .map(|text| delta(provider, Part::Text, text)),
    );
    let is_whole = matches!(provider, Provider::Gemini | Provider::Ollama);
    let calls: Vec<_> = calls
        .iter()
        .map(|&call| {
            if is_whole {
                vec![call.to_owned()]
            } else {
                deltas(call)
            }
        })
        .collect();
    for step in 0..calls.iter().map(Vec::len).max().unwrap_or(0) {
        events.extend(
            (0..)
                .zip(&calls)
                .filter_map(|(n, call)| Some(delta(provider, Part::Call(n), call.get(step)?))),
        );
    }
    events.push(last(provider, end).to_string());
    let write = |event: &String| match provider {
        Provider::Ollama => format!("{event}\n"),
        Provider::Anthropic | Provider::OpenAiResponses => {
            format!("event: ping\ndata: {{\"type\":\"ping\"}}\n\nevent: x\ndata: {event}\n\n")
        }
        _ => format!(": keep-alive\r\n\r\ndata: {event}\r\n\r\n"),
    };
    events.iter().map(write).collect::<String>()
        + if provider == Provider::OpenAi {
            "data: [DONE]\n\n"
        } else {
            ""
        }
}

enum Part {
    Thought,
    Text,
    Call(u32),
}

fn delta(provider: Provider, part: Part, text: &str) -> String {
    let chat = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] });
    let block = |index: u32, delta: Value| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let candidate = |part: Value| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] });
    let event = match (provider, part) {
        (Provider::OpenAi, Part::Thought) => {
            chat(json!({ "content": null, "reasoning_content": text }))
        }
        (Provider::OpenAi, Part::Text) => chat(json!({ "content": text, "refusal": null })),
        (Provider::OpenAi, Part::Call(n)) => {
            chat(json!({ "tool_calls": [{ "index": n, "function": { "arguments": text } }] }))
        }
        (Provider::OpenAiResponses, Part::Thought) => {
            json!({ "type": "response.reasoning_text.delta", "delta": text })
        }
        (Provider::OpenAiResponses, Part::Text) => {
            json!({ "type": "response.output_text.delta", "delta": text })
        }
        (Provider::OpenAiResponses, Part::Call(n)) => {
            json!({ "type": "response.function_call_arguments.delta", "item_id": format!("fc_{n}"), "delta": text })
        }
        (Provider::Anthropic, Part::Thought) => {
            block(0, json!({ "type": "thinking_delta", "thinking": text }))
        }
        (Provider::Anthropic, Part::Text) => {
            block(1, json!({ "type": "text_delta", "text": text }))
        }
        (Provider::Anthropic, Part::Call(n)) => block(
            2 + n,
            json!({ "type": "input_json_delta", "partial_json": text }),
        ),
        (Provider::Gemini, Part::Thought) => candidate(json!({ "text": text, "thought": true })),
        (Provider::Gemini, Part::Text) => candidate(json!({ "text": text })),
        (Provider::Gemini, Part::Call(_)) => {
            return candidate(json!({ "functionCall": { "args": 7 } }))
                .to_string()
                .replace('7', text);
        }
        (_, part) => {
            let message = match part {
                Part::Thought => json!({ "content": "", "thinking": text }).to_string(),
                Part::Text => json!({ "content": text }).to_string(),
                Part::Call(_) => format!(
                    r#"{{"content":"","tool_calls":[{{"function":{{"arguments":{text}}}}}]}}"#
                ),
            };
            return format!(
                r#"{{"model":"m","created_at":"2027-01-02T00:00:00Z","message":{message},"done":false}}"#
            );
        }
    };
    event
        .to_string()
        .replace(r#"{"delta""#, r#"{"id":"e","delta""#)
}

fn last(provider: Provider, end: End) -> Value {
    let pick = |words: [&str; 3]| {
        json!(words[matches!(end, End::Cut) as usize + 2 * matches!(end, End::Refused) as usize])
    };
    match (provider, &end) {
        (Provider::Ollama, End::Failed) => json!({ "error": "Overloaded" }),
        (Provider::OpenAiResponses, End::Failed) => {
            json!({ "type": "response.failed", "response": { "error": { "message": "Overloaded" } } })
        }
        (_, End::Failed) => json!({ "type": "error", "error": { "message": "Overloaded" } }),
        (Provider::OpenAi, _) => {
            json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": pick(["stop", "length", "content_filter"]) }] })
        }
        (Provider::OpenAiResponses, End::Finished) => {
            json!({ "type": "response.completed", "response": { "error": null } })
        }
        (Provider::OpenAiResponses, _) => json!({
            "type": "response.incomplete",
            "response": { "incomplete_details": { "reason": pick(["", "max_output_tokens", "content_filter"]) } },
        }),
        (Provider::Anthropic, _) => {
            json!({ "type": "message_delta", "delta": { "stop_reason": pick(["end_turn", "max_tokens", "refusal"]) } })
        }
        (Provider::Gemini, _) => {
            json!({ "candidates": [{ "finishReason": pick(["STOP", "MAX_TOKENS", "SAFETY"]) }] })
        }
        _ => json!({ "done": true, "done_reason": pick(["stop", "length", "content_filter"]) }),
    }
}
