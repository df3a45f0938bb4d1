//! What the web's renderer enforces or allows, and its exports do not say.

use serde_json::{Map, Value, json};

use super::{COMMON, Export, Mend, is_inline};
use crate::{
    catalog::{builtin, file::objects},
    dialect::Dialect,
};

/// The functions that the web's basic catalog has beyond the protocol's: their names, arguments, and the types of those
/// and of the result.
const EXTRA_FUNCTIONS: [(&str, [&str; 2], &str, &str); 11] = [
    ("add", ["a", "b"], "Number", "number"),
    ("subtract", ["a", "b"], "Number", "number"),
    ("multiply", ["a", "b"], "Number", "number"),
    ("divide", ["a", "b"], "Number", "number"),
    ("equals", ["a", "b"], "Value", "boolean"),
    ("not_equals", ["a", "b"], "Value", "boolean"),
    ("greater_than", ["a", "b"], "Number", "boolean"),
    ("less_than", ["a", "b"], "Number", "boolean"),
    ("contains", ["string", "substring"], "String", "boolean"),
    ("starts_with", ["string", "prefix"], "String", "boolean"),
    ("ends_with", ["string", "suffix"], "String", "boolean"),
];

pub fn widen(export: &mut Export) {
    let components = export.json["components"].as_object();
    let components = Vec::from_iter(components.into_iter().flat_map(Map::values));
    let has_inline = components.iter().any(|it| is_inline(it));
    let is_generated = !components.is_empty() && components.iter().all(|it| is_generated(it));
    if has_inline || is_generated {
        bind_arguments(export);
    }
    if has_inline {
        add_functions(export);
        for root in export.roots() {
            export.change(&root, Mend::References, &mut unmark);
        }
    }
    if is_generated && export.json.get("protocolVersion").is_none() {
        add_accessibility(export);
    }
}

/// Whether a component is as a live catalog's own schema has it.
fn is_generated(component: &Value) -> bool {
    component["properties"]["id"]["$ref"] == "#/$defs/ComponentId"
        && component["unevaluatedProperties"].is_boolean()
}

fn common(name: &str) -> Value {
    json!({ "$ref": format!("{COMMON}{name}") })
}

/// In v0.9 the renderer takes it on any component, whatever its schema says.
fn add_accessibility(export: &mut Export) {
    let components = export.json["components"].as_object_mut();
    for component in components.into_iter().flat_map(Map::values_mut) {
        let accessibility = &mut component["properties"]["accessibility"];
        if accessibility.is_null() {
            *accessibility = common("AccessibilityAttributes");
            export.mends.insert(Mend::Accessibility);
        }
    }
}

/// The renderer resolves each argument before it looks at the function's schema.
fn bind_arguments(export: &mut Export) {
    let functions = match export.json.get_mut("functions") {
        Some(Value::Array(list)) => Vec::from_iter(list),
        Some(Value::Object(map)) => Vec::from_iter(map.values_mut()),
        _ => Vec::new(),
    };
    for function in functions {
        let place = match function.get("parameters") {
            Some(_) => "/parameters/properties",
            None => "/properties/args/properties",
        };
        let arguments = function.pointer_mut(place).and_then(Value::as_object_mut);
        for argument in arguments.into_iter().flat_map(Map::values_mut) {
            if argument["type"]
                .as_str()
                .is_some_and(|name| name != "object")
            {
                let branches = [
                    argument.take(),
                    common("DataBinding"),
                    common("FunctionCall"),
                ];
                *argument = json!({ "anyOf": branches });
                export.mends.insert(Mend::Arguments);
            }
        }
    }
}

/// CopilotKit's export has no functions, and copies of a call that take any name. Its catalogs have the basic
/// functions or none.
fn add_functions(export: &mut Export) {
    let is_call = |schema: &Map<String, Value>| {
        marked(schema).is_some_and(|(name, _)| name == "FunctionCall")
    };
    if export.json.get("functions").is_some() || !objects(&export.json).any(is_call) {
        return;
    }
    let mut functions = json!({ "$ref": "basic_catalog.json#/functions" });
    for (name, [first, second], takes, gives) in EXTRA_FUNCTIONS {
        let argument = common(&format!("Dynamic{takes}"));
        functions[name] = json!({
            "returnType": gives,
            "parameters": {
                "type": "object",
                "properties": { first: argument, second: argument },
                "required": [first, second],
            },
        });
    }
    export.json["functions"] = functions;
    export.mends.insert(Mend::Functions);
}

/// The name of the common type that a schema is a copy of, and its description. Both are in `REF:…/$defs/NAME|WORDS`.
fn marked(schema: &Map<String, Value>) -> Option<(&str, &str)> {
    let rest = schema.get("description")?.as_str()?.strip_prefix("REF:")?;
    let (target, description) = rest.split_once('|').unwrap_or((rest, ""));
    Some((target.split_once("#/$defs/")?.1, description))
}

/// Makes the copy of a common type a reference again.
fn unmark(schema: &mut Map<String, Value>) -> bool {
    let types = &builtin::common_types(Dialect::V0_9)["$defs"];
    let known = marked(schema).filter(|(name, _)| types.get(name).is_some());
    let Some((name, description)) = known else {
        return false;
    };
    let mut reference = Map::new();
    reference.insert("$ref".to_owned(), format!("{COMMON}{name}").into());
    if !description.is_empty() {
        reference.insert("description".to_owned(), description.into());
    }
    *schema = reference;
    true
}

/// The renderer throws on an unknown key in a strict component, in an action and in a template.
pub fn close(export: &mut Export) {
    for root in export.roots() {
        let Some(component) = export.json.pointer_mut(&root).filter(|it| is_inline(it)) else {
            continue;
        };
        component["unevaluatedProperties"] = false.into();
        export.mends.insert(Mend::Closed);
        export.change(&root, Mend::Closed, &mut close_common);
    }
}

fn close_common(schema: &mut Map<String, Value>) -> bool {
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return false;
    };
    let has_only = |keys: &[&str]| {
        properties.len() == keys.len() && keys.iter().all(|key| properties.contains_key(*key))
    };
    let is_event = has_only(&["event"]) && properties["event"]["properties"]["name"].is_object();
    if !(is_event || has_only(&["functionCall"]) || has_only(&["componentId", "path"])) {
        return false;
    }
    if is_event {
        properties["event"]["additionalProperties"] = false.into();
    }
    schema.insert("additionalProperties".to_owned(), false.into());
    true
}
