//! What single keywords say, read from a schema as it is written.

use serde_json::{Map, Value};

pub static TRUE: Value = Value::Bool(true);
pub static FALSE: Value = Value::Bool(false);

/// Whether every value fits a schema.
pub fn is_anything(schema: &Value) -> bool {
    *schema == TRUE
        || schema
            .as_object()
            .is_some_and(|schema| schema.keys().all(|key| is_annotation(key)))
}

/// Whether a keyword never affects what fits. Unlisted ones are assumed to, which costs only speed.
pub fn is_annotation(keyword: &str) -> bool {
    matches!(
        keyword,
        "description" | "title" | "default" | "examples" | "$comment" | "deprecated" | "readOnly"
    )
}

/// A schema's `$ref`.
pub fn reference(map: &Map<String, Value>) -> Option<&str> {
    map.get("$ref")?.as_str()
}

/// A schema's `$ref`, if it says nothing else.
pub fn alias(schema: &Value) -> Option<&str> {
    let map = schema.as_object()?;
    let is_alone = map.keys().all(|key| key == "$ref" || is_annotation(key));
    if is_alone { reference(map) } else { None }
}

/// The array under a keyword.
pub fn list<'s>(map: &'s Map<String, Value>, keyword: &str) -> Option<&'s [Value]> {
    Some(map.get(keyword)?.as_array()?)
}

/// Whether the value of a `type` keyword has this name.
pub fn names_type(types: &Value, name: &str) -> bool {
    types == name || strings(types).any(|listed| listed == name)
}

/// The strings in an array.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// The keys, if all that a schema does is require them.
pub fn only_required(schema: &Value) -> Option<Vec<&str>> {
    let plain = schema
        .as_object()?
        .keys()
        .all(|key| key == "required" || is_annotation(key));
    schema
        .get("required")
        .filter(|_| plain)
        .map(|keys| strings(keys).collect())
}

/// A count, which a schema may write as `2.0`.
pub fn size(value: &Value) -> u64 {
    value
        .as_u64()
        .unwrap_or_else(|| value.as_f64().unwrap_or(0.0) as u64)
}
