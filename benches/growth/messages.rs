//! The messages that the shapes are made of, each on a line.

use emitgate::Dialect;
use serde_json::{Value, json};

fn message(kind: &str, surface: &str, members: String) -> String {
    format!(r#"{{"version":"v0.9","{kind}":{{"surfaceId":"{surface}",{members}}}}}"#) + "\n"
}

pub fn create(surface: &str) -> String {
    let catalog = Dialect::V0_9.basic_catalog_id();
    message(
        "createSurface",
        surface,
        format!(r#""catalogId":"{catalog}""#),
    )
}

pub fn show(surface: &str, components: impl IntoIterator<Item = Value>) -> String {
    let components = Value::from_iter(components);
    message(
        "updateComponents",
        surface,
        format!(r#""components":{components}"#),
    )
}

pub fn write(surface: &str, path: &str, value: Value) -> String {
    message(
        "updateDataModel",
        surface,
        format!(r#""path":"{path}","value":{value}"#),
    )
}

pub fn write_pathless(surface: &str, value: Value) -> String {
    message("updateDataModel", surface, format!(r#""value":{value}"#))
}

pub fn text(id: &str, path: &str) -> Value {
    json!({ "id": id, "component": "Text", "text": { "path": path } })
}

pub fn image(id: &str, path: &str) -> Value {
    json!({ "id": id, "component": "Image", "url": { "path": path } })
}

pub fn input(id: &str, path: &str) -> Value {
    json!({ "id": id, "component": "TextField", "label": "Name", "value": { "path": path } })
}

pub fn column(id: &str, children: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    json!({ "id": id, "component": "Column", "children": Value::from_iter(children) })
}

/// A list with one `row` for each item of `/rows`.
pub fn list(id: &str) -> Value {
    json!({ "id": id, "component": "List", "children": { "componentId": "row", "path": "/rows" } })
}
