//! Gemini's `generateContent` and `streamGenerateContent`, whose events have the form of a whole reply.

use serde_json::json;

use super::{Call, Node, Out, Part, Stop, first, whole_call};
use crate::carrier::tool::Tool;

/// A call that Vertex streams value by value, as `partialArgs`.
///
/// Each top-level string is handed on as a call with that one argument. The values of anything deeper do not tell its
/// empty lists and objects, so messages there cannot be put together again.
#[derive(Debug, Default)]
pub struct PartialCall {
    tool: Tool,
    /// The argument whose string has begun.
    open: Option<String>,
}

pub fn read(event: Node<'_>, partial: &mut PartialCall, out: Out<'_>) -> bool {
    let Some(candidates) = event.get(["candidates"]) else {
        let feedback = event.either("promptFeedback", "prompt_feedback");
        if let Some(reason) = feedback.and_then(|it| it.either("blockReason", "block_reason")) {
            out(Part::Stop(Stop::Refused(reason.text([]).into_owned())));
        }
        return feedback.is_some() || event.either("usageMetadata", "usage_metadata").is_some();
    };
    let Some(candidate) = first(candidates, out) else {
        return true;
    };
    for part in candidate
        .list(["content", "parts"])
        .filter(|part| part.text(["thought"]) != "true")
    {
        match (
            part.get(["text"]),
            part.either("functionCall", "function_call"),
        ) {
            (None, None)
                if part
                    .either("thoughtSignature", "thought_signature")
                    .is_none() =>
            {
                out(Part::Unknown)
            }
            (_, call) => {
                out(Part::Text(&part.text(["text"])));
                if let Some(call) = call {
                    read_call(call, partial, out);
                }
            }
        }
    }
    if let Some(stop) = Stop::of_reason(&candidate.either_text("finishReason", "finish_reason")) {
        if matches!(stop, Stop::Finished(_)) {
            partial.close(out);
        }
        out(Part::Stop(stop));
    }
    true
}

fn read_call(call: Node<'_>, partial: &mut PartialCall, out: Out<'_>) {
    let name = call.text(["name"]);
    let is_other_tool = !name.is_empty() && name != partial.tool.name;
    let arguments = call.either("partialArgs", "partial_args");
    let goes_on = arguments.is_some()
        || (name.is_empty() && call.either_text("willContinue", "will_continue") == "true");
    if is_other_tool || !goes_on {
        partial.close(out);
    }
    if is_other_tool {
        partial.tool = Tool::named(&name);
    }
    if !goes_on {
        whole_call(
            Call {
                slot: "",
                id: &call.text(["id"]),
                name: &partial.tool.name,
                arguments: &call.text(["args"]),
            },
            out,
        );
    }
    for argument in arguments.into_iter().flat_map(Node::items) {
        partial.read(argument, out);
    }
}

impl PartialCall {
    fn read(&mut self, argument: Node<'_>, out: Out<'_>) {
        let path = argument.either_text("jsonPath", "json_path");
        let keys: Vec<_> = path
            .split(['$', '.', '[', ']', '\'', '"'])
            .filter(|key| !key.is_empty())
            .collect();
        if self.tool.is_path_into_ui(&keys) {
            return out(Part::UnreadCall(Stop::unread_call(
                &self.tool.name,
                "came as partialArgs, which are read only as a string of JSON",
            )));
        }
        let (&[key], Some(text)) = (&keys[..], argument.either("stringValue", "string_value"))
        else {
            return;
        };
        if self.open.as_deref() != Some(key) {
            self.close(out);
            self.open = Some(key.to_owned());
            self.send(&format!("{{{}:\"", json!(key)), out);
        }
        let quoted = json!(text.text([])).to_string();
        self.send(&quoted[1..quoted.len() - 1], out);
    }

    fn close(&mut self, out: Out<'_>) {
        if self.open.take().is_some() {
            self.send("\"}", out);
            out(Part::CallEnd {
                slot: "",
                arguments: "",
            });
        }
    }

    fn send(&self, arguments: &str, out: Out<'_>) {
        out(Part::Call(Call {
            name: &self.tool.name,
            arguments,
            ..Call::default()
        }));
    }
}
