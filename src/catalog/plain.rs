//! A plain JSON Schema as people have it: inside a tool's definition, or spread over files.

use std::collections::BTreeMap;

use serde_json::Value;

use super::file::{join, objects};
use crate::schema;

/// Where the vendors' definitions of a tool or a response format hold their schema.
const WITHIN_A_TOOL: [&str; 6] = [
    "/input_schema",
    "/inputSchema",
    "/parameters",
    "/function/parameters",
    "/schema",
    "/json_schema/schema",
];

/// The pointer to the schema in a tool's definition. Read as a schema itself, such a definition would pass anything.
pub fn within_a_tool(json: &Value) -> Option<&'static str> {
    let is_named = ["/name", "/function/name", "/json_schema/name"]
        .iter()
        .any(|name| json.pointer(name).is_some());
    let is_schema = ["$ref", "$schema", "properties"]
        .iter()
        .any(|keyword| json.get(keyword).is_some());
    WITHIN_A_TOOL
        .into_iter()
        .find(|place| is_named && !is_schema && json.pointer(place).is_some_and(Value::is_object))
}

/// The schema with its other files moved into it, so that they compile to shapes too and their faults are as specific.
/// It is `None` unless every reference is a plain pointer into one of the files, and all are of one draft.
pub fn bundle(root: &Value, documents: &BTreeMap<String, Value>) -> Option<Value> {
    let place = |name: &str| match name {
        "" => Some("#".to_owned()),
        _ => documents
            .keys()
            .position(|known| known == name)
            .map(|at| format!("#/$defs/file.{at}")),
    };
    let moved = |name: &str, json: &Value| {
        let mut moved = json.clone();
        let map = moved.as_object_mut()?;
        map.retain(|key, _| {
            !matches!(key.as_str(), "$id" | "id") && (key != "$schema" || name.is_empty())
        });
        let references = objects(json)
            .filter(|object| object.get("$ref").is_some_and(Value::is_string))
            .count();
        let is_same_draft = json
            .get("$schema")
            .is_none_or(|draft| Some(draft) == root.get("$schema"));
        let place = |file: &str| {
            place(&if file.is_empty() {
                name.to_owned()
            } else {
                join(name, file)
            })
        };
        (is_same_draft && redirect(&mut moved, &place)? == references).then_some(moved)
    };
    let mut bundle = moved("", root)?;
    let defs = bundle
        .as_object_mut()?
        .entry("$defs")
        .or_insert_with(|| serde_json::json!({}))
        .as_object_mut()?;
    for (at, (name, json)) in documents.iter().enumerate() {
        defs.insert(format!("file.{at}"), moved(name, json)?)
            .is_none()
            .then_some(())?;
    }
    Some(bundle)
}

/// Points each reference at the new place of its file, and counts them.
fn redirect(schema: &mut Value, place: &dyn Fn(&str) -> Option<String>) -> Option<usize> {
    let Some(map) = schema.as_object_mut() else {
        return Some(0);
    };
    if ["$id", "id", "$dynamicRef", "$recursiveRef"]
        .iter()
        .any(|keyword| map.contains_key(*keyword))
    {
        return None;
    }
    let mut count = 0;
    if let Some(Value::String(reference)) = map.get_mut("$ref") {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        (*reference, count) = (
            place(file).filter(|_| matches!(pointer.as_bytes(), [] | [b'/', ..]))? + pointer,
            1,
        );
    }
    schema::subschemas_mut(map)
        .into_iter()
        .try_fold(count, |count, (_, inner)| {
            Some(count + redirect(inner, place)?)
        })
}
