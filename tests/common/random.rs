//! Seeded random JSON: values drawn from a schema, edits to them, and ways to write and cut them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: &[&str] = &[
    "path",
    "@path",
    "call",
    "@call",
    "args",
    "id",
    "component",
    "text",
    "value",
    "event",
    "name",
    "context",
    "child",
    "children",
    "componentId",
    "returnType",
    "checks",
    "@checks",
    "condition",
    "message",
    "version",
    "surfaceId",
    "deleteSurface",
    "weight",
    "literalString",
    "zzz",
    "é\"\n",
];

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

pub fn any_value(rng: &mut Rng) -> Value {
    let values = json!([
        null, true, false, 0, -3, 2.5, 1.0, 1e20, "", "a", "/a/b", "h1", "Text", "string", "é\u{1F600}\t",
        "https://example.com/a", "2027-01-02", "#00ff88", [], ["a"], [1, {}], {}, {"path": "/a"}, {"@path": "/a"},
        {"call": "now"}, {"call": "not", "args": {"value": true}}, {"event": {"name": "go"}},
    ]);
    pick(rng, values.as_array().unwrap()).clone()
}

/// A value that probably fits a schema whose references are pointers into `root`.
pub fn draw(rng: &mut Rng, root: &Value, schema: &Value, depth: usize) -> Value {
    let mut merged = Map::new();
    gather(rng, root, schema, &mut merged, depth);
    if let Some(value) = merged
        .get("const")
        .or_else(|| rng.choice(merged.get("enum")?.as_array()?))
    {
        return value.clone();
    }
    let kind = merged
        .get("type")
        .map(|kind| kind.as_array().map_or(kind, |kinds| pick(rng, kinds)));
    match kind
        .and_then(Value::as_str)
        .or(merged.contains_key("properties").then_some("object"))
    {
        _ if depth > 16 => Value::Null,
        Some("object") => {
            let required = merged
                .get("required")
                .and_then(Value::as_array)
                .cloned()
                .unwrap_or_default();
            let properties = merged
                .get("properties")
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            let mut object = Map::new();
            for (key, schema) in properties {
                if required.contains(&json!(key)) || rng.usize(..depth + 2) == 0 {
                    object.insert(key.clone(), draw(rng, root, schema, depth + 1));
                }
            }
            object.into()
        }
        Some("array") => {
            let length = merged
                .get("minItems")
                .and_then(Value::as_u64)
                .unwrap_or(rng.u64(0..3));
            (0..length)
                .map(|_| {
                    draw(
                        rng,
                        root,
                        merged.get("items").unwrap_or(&json!({})),
                        depth + 1,
                    )
                })
                .collect()
        }
        Some("string") => json!(pick(
            rng,
            &["a", "/a", "https://example.com/a", "2027-01-02"]
        )),
        Some("number" | "integer") => merged.get("minimum").cloned().unwrap_or(json!(rng.u8(..5))),
        Some("boolean") => json!(rng.bool()),
        _ => any_value(rng),
    }
}

/// Merges a schema with those that it applies in place, taking one branch of each union.
fn gather(
    rng: &mut Rng,
    root: &Value,
    schema: &Value,
    merged: &mut Map<String, Value>,
    depth: usize,
) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => gather(
                rng,
                root,
                root.pointer(&target[1..]).unwrap(),
                merged,
                depth,
            ),
            ("allOf", Value::Array(parts)) => parts
                .iter()
                .for_each(|part| gather(rng, root, part, merged, depth)),
            ("oneOf" | "anyOf", Value::Array(branches)) => {
                let branch = if depth > 8 {
                    &branches[0]
                } else {
                    pick(rng, branches)
                };
                gather(rng, root, branch, merged, depth);
            }
            ("required", Value::Array(keys)) => {
                merged
                    .entry(keyword)
                    .or_insert(json!([]))
                    .as_array_mut()
                    .unwrap()
                    .extend(keys.clone());
            }
            ("properties", Value::Object(properties)) => {
                for (key, schema) in properties {
                    let known = &mut merged.entry(keyword).or_insert(json!({}))[key];
                    *known = json!({ "allOf": [known.take(), schema] });
                }
            }
            ("$defs" | "description", _) => {}
            _ => _ = merged.insert(keyword.clone(), value.clone()),
        }
    }
}

fn places(value: &Value, here: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(at, item)| places(item, format!("{here}/{at}"), found)),
        Value::Object(map) => map.iter().for_each(|(key, value)| {
            places(
                value,
                format!("{here}/{}", key.replace('~', "~0").replace('/', "~1")),
                found,
            );
        }),
        _ => {}
    }
    found.push(here);
}

/// Deletes, retypes, moves, copies or adds something.
pub fn edit(rng: &mut Rng, value: &mut Value) {
    let mut all = Vec::new();
    places(value, String::new(), &mut all);
    let (from, to) = (pick(rng, &all), pick(rng, &all));
    let copied = value.pointer(to).unwrap().clone();
    match (value.pointer_mut(from).unwrap(), rng.u8(..4)) {
        (Value::Object(map), action @ (0 | 1)) if !map.is_empty() => {
            let key = map.keys().nth(rng.usize(..map.len())).unwrap().clone();
            let taken = map.remove(&key).unwrap();
            if let (Some(Value::Object(other)), 1) = (value.pointer_mut(to), action) {
                other.insert(key, taken);
            }
        }
        (Value::Object(map), 2) => _ = map.insert(pick(rng, KEYS).to_string(), any_value(rng)),
        (Value::Array(items), 0) => _ = items.pop(),
        (Value::Array(items), 1) => items.push(any_value(rng)),
        _ if from.is_empty() => {}
        (place, 3) => *place = copied,
        (place, _) => *place = any_value(rng),
    }
}

/// JSON text with every object's keys in a random order.
pub fn shuffled(rng: &mut Rng, value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| shuffled(rng, item))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
        Value::Object(map) => {
            let mut members: Vec<_> = map
                .iter()
                .map(|(key, value)| format!("{}:{}", json!(key), shuffled(rng, value)))
                .collect();
            rng.shuffle(&mut members);
            format!("{{{}}}", members.join(","))
        }
        scalar => scalar.to_string(),
    }
}

/// Drops, adds or changes a few bytes.
pub fn damage(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    const PIECES: &[&str] = &[
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"",
        "\\",
        "\n",
        " ",
        "\r\n",
        "é",
        "\\u00e9",
        "\\ud83d",
        "0",
        "-",
        "e",
        ".",
        "null",
        "```",
        "<think>",
        "</think>",
        "{\"version\"",
        "\t",
    ];
    let mut text = text.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=text.len());
        let end = (at + rng.usize(..3)).min(text.len());
        match rng.u8(..8) {
            0 => text.insert(at, rng.u8(..)),
            1..4 => _ = text.drain(at..end),
            _ => _ = text.splice(at..end, pick(rng, PIECES).bytes()),
        }
    }
    text
}

pub fn chunks<'a>(rng: &mut Rng, mut text: &'a [u8]) -> Vec<&'a [u8]> {
    let most = *pick(rng, &[1, 4, 30, 400]);
    std::iter::from_fn(|| text.split_off(..rng.usize(1..=most).min(text.len().max(1)))).collect()
}
