//! Anthropic's Messages API.

use super::{Call, Node, Out, Part, Stop, finish, whole_call};

pub fn read(event: Node<'_>, out: Out<'_>) -> bool {
    match &*event.text(["type"]) {
        "content_block_delta" => match &*event.text(["delta", "type"]) {
            "text_delta" => out(Part::Text(&event.text(["delta", "text"]))),
            "input_json_delta" => {
                let arguments = event.text(["delta", "partial_json"]);
                out(Part::Call(Call {
                    slot: &event.text(["index"]),
                    arguments: &arguments,
                    ..Call::default()
                }));
            }
            "thinking_delta" | "signature_delta" | "citations_delta" => {}
            _ => out(Part::Unknown),
        },
        "content_block_start" => {
            if let Some(block) = event.get(["content_block"]) {
                start_block(block, &event.text(["index"]), out);
            }
        }
        "content_block_stop" => out(Part::CallEnd {
            slot: &event.text(["index"]),
            arguments: "",
        }),
        "message_start" => {
            for block in event.list(["message", "content"]) {
                start_block(block, "", out);
            }
        }
        "message_delta" => finish(&event.text(["delta", "stop_reason"]), out),
        "message_stop" => out(Part::Stop(Stop::default())),
        "message" if event.get(["content"]).is_some() => {
            for block in event.list(["content"]) {
                start_block(block, "", out);
            }
            finish(&event.text(["stop_reason"]), out);
            out(Part::Stop(Stop::default()));
        }
        "ping" => {}
        // The SDK's `messages.stream` says each delta again in an event of its own.
        "text" | "input_json" | "thinking" | "signature" | "citation" => {
            return event.get(["snapshot"]).is_some();
        }
        _ => return false,
    }
    true
}

/// A `fallback` block adds nothing: another model takes over, and goes on from the very next character.
fn start_block(block: Node<'_>, slot: &str, out: Out<'_>) {
    if !block.text(["type"]).ends_with("tool_use") {
        return out(Part::Text(&block.text(["text"])));
    }
    let call = Call {
        slot,
        id: &block.text(["id"]),
        name: &block.text(["name"]),
        arguments: &block.text(["input"]),
    };
    match call.arguments {
        // An empty input stands for the one that deltas will bring.
        "" | "{}" => out(Part::Call(Call {
            arguments: "",
            ..call
        })),
        _ => whole_call(call, out),
    }
}
