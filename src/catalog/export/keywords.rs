//! The keywords of older drafts that zod-to-json-schema writes.

use serde_json::{Map, Value};

use super::{Export, Mend};

pub fn mend(export: &mut Export) {
    for root in export.roots() {
        export.change(&root, Mend::Keywords, &mut |schema| {
            let has_minimum = bound(schema, "exclusiveMinimum", "minimum");
            let has_maximum = bound(schema, "exclusiveMaximum", "maximum");
            tuple(schema) || has_minimum || has_maximum
        });
    }
}

/// Draft 4 has a flag beside the bound.
fn bound(schema: &mut Map<String, Value>, exclusive: &str, inclusive: &str) -> bool {
    let flag = schema.get(exclusive).and_then(Value::as_bool);
    let Some(is_exclusive) = flag.filter(|_| schema.contains_key(inclusive)) else {
        return false;
    };
    schema.remove(exclusive);
    if is_exclusive && let Some(bound) = schema.remove(inclusive) {
        schema.insert(exclusive.to_owned(), bound);
    }
    true
}

/// Before 2020-12, `items` may be a list. Zod's tuples always state their length, which tells them from a slip.
fn tuple(schema: &mut Map<String, Value>) -> bool {
    let is_tuple =
        schema.get("items").is_some_and(Value::is_array) && schema.contains_key("minItems");
    if !is_tuple {
        return false;
    }
    for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
        if let Some(value) = schema.remove(old) {
            schema.insert(new.to_owned(), value);
        }
    }
    true
}
