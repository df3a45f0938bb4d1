//! Which keywords of a schema hold schemas.

use serde_json::{Map, Value};

use crate::json::escape_segment;

/// Keywords that hold a map of schemas.
pub const MAPS: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
    "$defs",
    "definitions",
];
/// Keywords whose schemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
/// Keywords whose schemas apply to members, items or keys.
const WITHIN: [&str; 8] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
];

/// Whether a keyword holds one schema or a list of them.
pub fn holds_schemas(keyword: &str) -> bool {
    IN_PLACE.contains(&keyword) || WITHIN.contains(&keyword)
}

/// The schemas directly inside a schema, each with its pointer from there.
pub fn subschemas_mut(schema: &mut Map<String, Value>) -> Vec<(String, &mut Value)> {
    let mut found = Vec::new();
    for (keyword, value) in schema {
        if holds_schemas(keyword) {
            match value {
                Value::Array(list) => {
                    found.extend(
                        list.iter_mut()
                            .enumerate()
                            .map(|(at, value)| (format!("/{keyword}/{at}"), value)),
                    );
                }
                value => found.push((format!("/{keyword}"), value)),
            }
        } else if let (true, Value::Object(map)) = (MAPS.contains(&keyword.as_str()), value) {
            found.extend(
                map.iter_mut()
                    .map(|(key, value)| (format!("/{keyword}/{}", escape_segment(key)), value)),
            );
        }
    }
    found
}

/// The schemas directly inside a schema that apply to the same value.
pub fn in_place(schema: &Map<String, Value>) -> impl Iterator<Item = &Value> {
    let listed = IN_PLACE
        .iter()
        .filter_map(|keyword| schema.get(*keyword))
        .flat_map(|value| match value {
            Value::Array(list) => list.as_slice(),
            value => std::slice::from_ref(value),
        });
    let dependent = ["dependentSchemas", "dependencies"]
        .into_iter()
        .filter_map(|keyword| schema.get(keyword)?.as_object());
    listed.chain(dependent.flat_map(Map::values))
}
