//! The events of Google's Agent Development Kit, as its runner, its models and its `/run` and `/run_sse` give them.

use base64::{Engine, engine::general_purpose};

use super::{Item, Node, Out, Part, Relay, Source, Stop, Telling, add_data, stop_of_error};
use crate::{carrier::MAX_NESTING, json::Lexer};

/// An event has at least one of these, if it has no content.
const OWN_KEYS: &[&str] = &[
    "author",
    "partial",
    "errorCode",
    "error_code",
    "finishReason",
    "finish_reason",
];

#[derive(Debug, Default)]
pub struct Run {
    /// Who wrote the last event.
    author: String,
}

pub fn source(event: Node<'_>) -> Option<Source<'_>> {
    let is_own = event.get(["content", "parts"]).is_some()
        || OWN_KEYS.iter().any(|key| event.get([key]).is_some());
    is_own.then(|| Source {
        name: event.text(["author"]),
        goes_on: is_partial(event),
    })
}

fn is_partial(event: Node<'_>) -> bool {
    event.text(["partial"]) == "true"
}

impl Run {
    pub fn read(&mut self, event: Node<'_>, relay: &mut Relay, out: Out<'_>) {
        let author = event.text(["author"]);
        if author == "user" {
            return;
        }
        if author != self.author {
            self.author = author.into_owned();
            relay.said.pause();
        }
        let is_partial = is_partial(event);
        let is_models = event.text(["content", "role"]) != "user";
        let mut items = Vec::new();
        let mut blobs = Vec::new();
        for part in event.list(["content", "parts"]) {
            if let Some(text) = part.get(["text"]) {
                if is_models && part.text(["thought"]) != "true" {
                    items.push(Item::Text(text.text([])));
                }
            } else if let Some(call) = part.either("functionCall", "function_call") {
                // The aggregate has each call whole.
                if !is_partial {
                    items.push(Item::Call(call));
                }
            } else if let Some(response) = part.either("functionResponse", "function_response") {
                items.push(Item::Response(response));
            } else if let Some(blob) = data_part_in(part) {
                blobs.push((part, blob, Lexer::new(MAX_NESTING)));
            }
        }
        for (part, blob, lexer) in &mut blobs {
            match Node::parse(lexer, blob) {
                Some(blob) => add_blob(*part, blob, &mut items),
                None => out(Part::Unknown),
            }
        }
        let has_parts = event.list(["content", "parts"]).next().is_some();
        match is_partial {
            true => relay.tell(&items, Telling::Piece, out),
            false if has_parts => relay.tell(&items, Telling::Sum, out),
            false => {}
        }
        match stop_of(event) {
            Some(stop) => relay.stop = Some(stop),
            None if is_partial && has_parts => relay.stop = None,
            None if is_partial => {}
            None if is_models && has_parts => relay.stop = Some(Stop::default()),
            None if !relay.said.is_in_run() => {
                relay.stop.get_or_insert_default();
            }
            None => {}
        }
    }
}

fn stop_of(event: Node<'_>) -> Option<Stop> {
    let code = event.either_text("errorCode", "error_code");
    let message = event.either_text("errorMessage", "error_message");
    if !code.is_empty() || !message.is_empty() {
        return Some(stop_of_error(&code, &message));
    }
    if event.text(["interrupted"]) == "true" {
        return Some(Stop::Cut("interrupted".to_owned()));
    }
    Stop::of_reason(&event.either_text("finishReason", "finish_reason"))
}

/// The JSON of an A2A data part, which ADK carries between tags in a blob, as when it relays a remote agent.
fn data_part_in(part: Node<'_>) -> Option<Vec<u8>> {
    let blob = part.either("inlineData", "inline_data")?;
    if blob.either_text("mimeType", "mime_type") != "text/plain" {
        return None;
    }
    let text = blob.text(["data"]);
    let bytes = general_purpose::URL_SAFE
        .decode(&*text)
        .or_else(|_| general_purpose::STANDARD.decode(&*text))
        .ok()?;
    let json = bytes.strip_prefix(b"<a2a_datapart_json>")?;
    Some(json.strip_suffix(b"</a2a_datapart_json>")?.to_vec())
}

/// Under A2A 0.3 the blob is the whole data part. Under 1.0 it is the data alone, and the metadata lies beside it.
fn add_blob<'a>(part: Node<'a>, blob: Node<'a>, items: &mut Vec<Item<'a>>) {
    let beside = part.either("partMetadata", "part_metadata").unwrap_or(part);
    let types = [
        blob.text(["metadata", "mimeType"]),
        beside.text(["mimeType"]),
    ];
    add_data(blob.get(["data"]).unwrap_or(blob), types, items);
}
