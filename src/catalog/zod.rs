//! Inline catalogs that a web client has made of its Zod schemas, as CopilotKit does.
//!
//! Each component was converted as a schema of its own, so its references start from the component and not from the
//! catalog. A common type is spelt out, with its name in a description that starts with `REF:`. Functions are left out.

use serde_json::{Map, Value, json};

use super::builtin;
use crate::{dialect::Dialect, json::escape_segment};

const OWN_PROPERTIES: &str = "#/properties/";

/// The catalog with those things put right. One that shows none of them stays as it is.
pub fn mended(mut catalog: Value) -> Value {
    let Some(components) = catalog.get_mut("components").and_then(Value::as_object_mut) else {
        return catalog;
    };
    let mut originals = Map::new();
    let mut is_from_zod = false;
    for (name, component) in components {
        let Some(schema) = component.pointer_mut("/allOf/1") else {
            continue;
        };
        let key = format!("{name}Properties");
        is_from_zod |= move_references(schema, &format!("#/$defs/{}", escape_segment(&key)));
        // A reference may lead into a common type, so it is given a copy in which those are still spelt out.
        let original = schema.clone();
        is_from_zod |= name_common_types(schema);
        if schema.to_string().contains(r##""$ref":"#/$defs/"##) {
            originals.insert(key, original);
        }
    }
    if let Some(members) = catalog.as_object_mut().filter(|_| is_from_zod) {
        let functions = || builtin::basic(Dialect::V0_9).file.json["functions"].clone();
        members.entry("functions").or_insert_with(functions);
        if let Value::Object(definitions) = members.entry("$defs").or_insert(json!({})) {
            definitions.extend(originals);
        }
    }
    catalog
}

/// Makes a change wherever it applies, but not within what it has changed. Tells whether it has made any.
fn change_all(schema: &mut Value, change: &impl Fn(&mut Value) -> Option<()>) -> bool {
    if change(schema).is_some() {
        return true;
    }
    let parts: Vec<_> = match schema {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    let mut has_changed = false;
    for part in parts {
        has_changed |= change_all(part, change);
    }
    has_changed
}

fn move_references(schema: &mut Value, root: &str) -> bool {
    change_all(schema, &|part| {
        let rest = part.get("$ref")?.as_str()?.strip_prefix(OWN_PROPERTIES)?;
        part["$ref"] = format!("{root}/properties/{rest}").into();
        Some(())
    })
}

fn name_common_types(schema: &mut Value) -> bool {
    change_all(schema, &|part| {
        let marked = part.get("description")?.as_str()?.strip_prefix("REF:")?;
        let (target, description) = marked.split_once('|').unwrap_or((marked, ""));
        let (_, name) = target.split_once("#/$defs/")?;
        builtin::common_types(Dialect::V0_9)["$defs"].get(name)?;
        let target = format!("common_types.json#/$defs/{name}");
        *part = json!({ "$ref": target, "description": description });
        Some(())
    })
}
