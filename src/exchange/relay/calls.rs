//! The arguments of tool calls that hold UI, read as little as it takes and written anew.

use serde_json::{Value, json};

use super::has_sign_of_ui;
use crate::{
    Gate, Options, Snapshot,
    carrier::{MAX_NESTING, Tool},
    json::{Kind, Lexer, Tape},
    sort,
};

/// The tool whose argument `a2ui_json` is a string of messages.
const SEND_TOOL: &str = "send_a2ui_json_to_client";

pub fn is_render_tool(name: &str, options: &Options) -> bool {
    Tool::named(name).renders || options.tool.as_deref() == Some(name)
}

/// Whether a tool is known to be for UI, so that its arguments must not be passed on until they have been checked.
pub fn is_ui_tool(name: &str, options: &Options) -> bool {
    is_render_tool(name, options) || name.ends_with(SEND_TOOL)
}

/// The surface that the render tool's arguments name. They may be cut or broken.
pub fn surface_of(arguments: &str) -> Option<String> {
    let text = arguments.as_bytes();
    let mut lexer = Lexer::new(MAX_NESTING);
    lexer.run_through(text);
    let tokens = lexer.tokens();
    let tape = Tape { text, tokens };
    let keys = std::iter::successors(Some(1), |&key| tape.next_key(key));
    let mut keys = keys.take_while(|&key| tape.kind(key) == Some(Kind::Key));
    let value = keys.find(|&key| tape.says(key, b"surfaceId"))? + 1;
    (tape.kind(value)? == Kind::String).then(|| tape.str(value).into_owned())
}

/// Whether a renderer would show anything of a surface.
pub fn has_root(surface: &Snapshot) -> bool {
    let root = surface.root.as_ref();
    root.is_some_and(|root| surface.components.contains_key(root))
}

pub fn has_data(surface: &Snapshot) -> bool {
    surface.data.as_object().is_some_and(|it| !it.is_empty())
}

/// Whether a call needs what its surface has had before. `alone` is a new gate to try it on.
pub fn leans_on(earlier: &Snapshot, mut alone: Gate, name: &str, arguments: &str) -> bool {
    _ = alone.push_call(name, arguments);
    let has_errors = alone.end_turn().summary.errors > 0;
    let lacks_data = has_data(earlier)
        && arguments.contains("\"path\"")
        && !alone.surface(&earlier.id).is_some_and(|it| has_data(&it));
    has_errors || lacks_data
}

/// The root comes first, as some renderers want it.
fn components(surface: &Snapshot) -> Value {
    let mut components: Vec<_> = surface.components.iter().collect();
    sort::by_key(&mut components, |(id, _)| {
        Some(*id) != surface.root.as_ref()
    });
    components.into_iter().map(|(_, it)| it.clone()).collect()
}

/// The render tool's arguments for the whole of a surface.
pub fn drawing(surface: &Snapshot) -> String {
    let data = match has_data(surface) {
        true => format!(r#","data":{}"#, surface.data),
        false => String::new(),
    };
    let id = json!(surface.id);
    format!(
        r#"{{"surfaceId":{id},"components":{}{data}}}"#,
        components(surface)
    )
}

/// The messages that the host of the render tool makes of [`drawing`].
pub fn operations(surface: &Snapshot) -> Vec<String> {
    let message = |kind: &str, mut body: Value| {
        body["surfaceId"] = json!(surface.id);
        format!(r#"{{"version":"v0.9","{kind}":{body}}}"#)
    };
    let mut messages = vec![
        message("createSurface", json!({ "catalogId": surface.catalog })),
        message(
            "updateComponents",
            json!({ "components": components(surface) }),
        ),
    ];
    if has_data(surface) {
        messages.push(message(
            "updateDataModel",
            json!({ "path": "/", "value": surface.data }),
        ));
    }
    messages
}

/// The JSON object `holder` with other messages where it had its own, as JSON or as a string as those were. It gives
/// nothing if no member of it holds any.
pub fn replace_messages(holder: &str, messages: &[String]) -> Option<Value> {
    let mut members: serde_json::Map<_, _> = serde_json::from_str(holder).ok()?;
    let holds_messages = |key: &str, value: &Value| {
        let text = value.to_string();
        key.contains("a2ui") || (text.contains('{') && has_sign_of_ui(&text))
    };
    let (key, old) = members.iter().find(|(key, it)| holds_messages(key, it))?;
    let list = format!("[{}]", messages.join(","));
    let new = match old {
        Value::String(_) => Value::String(list),
        Value::Array(_) => serde_json::from_str(&list).ok()?,
        _ => return None,
    };
    let key = key.clone();
    members.retain(|key, value| !holds_messages(key, value));
    members.insert(key, new);
    Some(members.into())
}

/// The arguments of a tool that takes messages, with these in the place of the model's.
pub fn sending(name: &str, arguments: &str, messages: &[String]) -> String {
    let list = format!("[{}]", messages.join(","));
    match replace_messages(arguments, messages) {
        Some(arguments) => arguments.to_string(),
        None if name.ends_with(SEND_TOOL) => json!({ "a2ui_json": list }).to_string(),
        None => format!(r#"{{"messages":{list}}}"#),
    }
}
