//! The fastest other way to check A2UI: buffer a line, read it as `JsonText`, and ask the `jsonschema` crate.

use jsonschema::{Validator, json::JsonText};
use serde_json::{Map, Value, json};

use crate::schema::{self, engine};

/// A validator for JSONL.
pub struct Peer(Validator<JsonText>);

impl Peer {
    /// Builds it at its best: with each `allOf` of plain objects merged into one.
    pub fn new(schema: &Value) -> Option<Self> {
        let mut merged = schema.clone();
        simplify(&mut merged, schema);
        engine::options().build(&merged).ok().map(Self)
    }

    /// Gives the number of valid lines.
    pub fn check<'a>(&self, chunks: impl Iterator<Item = &'a [u8]>) -> u64 {
        let is_valid = |line: &[u8]| {
            JsonText::parse(line).is_ok_and(|document| self.0.is_valid(document.root()))
        };
        let mut pending = Vec::new();
        let mut valid = 0;
        for mut chunk in chunks {
            while let Some(end) = memchr::memchr(b'\n', chunk) {
                if !pending.is_empty() {
                    pending.extend_from_slice(&chunk[..end]);
                }
                valid += u64::from(is_valid(if pending.is_empty() {
                    &chunk[..end]
                } else {
                    &pending
                }));
                pending.clear();
                chunk = &chunk[end + 1..];
            }
            pending.extend_from_slice(chunk);
        }
        valid
    }
}

fn simplify(schema: &mut Value, root: &Value) {
    let Some(map) = schema.as_object_mut() else {
        return;
    };
    let mut merged = Map::new();
    if (map.contains_key("allOf") || map.contains_key("unevaluatedProperties"))
        && merge(map, root, &mut merged, 0)
    {
        *map = merged;
    }
    for (_, inner) in schema::subschemas_mut(map) {
        simplify(inner, root);
    }
}

/// Adds a schema's keywords to `merged`, and tells whether that could take them all.
fn merge(
    schema: &Map<String, Value>,
    root: &Value,
    merged: &mut Map<String, Value>,
    depth: usize,
) -> bool {
    let part = |part: Option<&Value>, merged: &mut Map<String, Value>| {
        depth < 16
            && part
                .and_then(Value::as_object)
                .is_some_and(|part| merge(part, root, merged, depth + 1))
    };
    schema
        .iter()
        .all(|(keyword, value)| match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => {
                part(root.pointer(target.trim_start_matches('#')), merged)
            }
            ("allOf", Value::Array(parts)) => parts.iter().all(|each| part(Some(each), merged)),
            ("properties", Value::Object(properties)) => {
                let all = merged.entry("properties").or_insert(json!({}));
                for (key, schema) in properties {
                    if schema.is_object() {
                        all[key] = schema.clone();
                    } else if all.get(key).is_none() {
                        all[key] = json!(true);
                    }
                }
                true
            }
            ("required", Value::Array(keys)) => {
                let Value::Array(all) = merged.entry("required").or_insert(json!([])) else {
                    return false;
                };
                for key in keys {
                    if !all.contains(key) {
                        all.push(key.clone());
                    }
                }
                true
            }
            ("unevaluatedProperties", _) => {
                merged.insert("additionalProperties".into(), value.clone());
                true
            }
            ("oneOf" | "anyOf" | "if", _) => false,
            _ => {
                merged.insert(keyword.clone(), value.clone());
                true
            }
        })
}
