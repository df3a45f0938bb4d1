//! Ollama's `/api/chat` and `/api/generate`.

use super::{Call, Node, Out, Part, Stop, finish, whole_call};

pub fn read(event: Node<'_>, out: Out<'_>) -> bool {
    // Others' events have a `message` or a `response` too, beside their `type`.
    let has_own_key = ["done", "message", "response"]
        .into_iter()
        .any(|key| event.get([key]).is_some());
    if !has_own_key || event.get(["type"]).is_some() {
        return false;
    }
    out(Part::Text(&event.text(["message", "content"])));
    out(Part::Text(&event.text(["response"])));
    for call in event.list(["message", "tool_calls"]) {
        let name = call.text(["function", "name"]);
        let arguments = call.text(["function", "arguments"]);
        whole_call(
            Call {
                slot: "",
                id: &call.text(["id"]),
                name: &name,
                arguments: &arguments,
            },
            out,
        );
    }
    if event.text(["done"]) == "true" {
        finish(&event.text(["done_reason"]), out);
        out(Part::Stop(Stop::default()));
    }
    true
}
