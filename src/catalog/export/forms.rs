//! Where the catalogs are in a file: it is one, or a client's capabilities hold some, or it is a list of components.

use serde_json::{Map, Value, json};

use super::{Export, Mend};
use crate::{catalog::client, json::escape_segment};

/// What CopilotKit calls a catalog that was given no id.
const UNNAMED: &str = "copilotkit://custom-catalog";

/// The id of a file's catalog, or of its first.
pub fn id(file: &Value) -> Option<&str> {
    if is_list(file) {
        return Some(UNNAMED);
    }
    let catalog = inline(file).first().map_or(file, |(_, catalog)| catalog);
    catalog.get("catalogId").or(catalog.get("$id"))?.as_str()
}

pub fn split(file: &Value) -> Vec<Export> {
    let export = |json, within, mend| Export {
        json,
        within,
        mends: [mend].into(),
    };
    if is_list(file) {
        return vec![export(of_list(file), String::new(), Mend::List)];
    }
    let inline = inline(file);
    if inline.is_empty() {
        return vec![Export::unmended(file.clone())];
    }
    let held = |(within, json): (_, &Value)| export(json.clone(), within, Mend::Capabilities);
    inline.into_iter().map(held).collect()
}

/// The catalogs that capabilities hold, each with its pointer.
fn inline(file: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    if file.get("components").is_some() {
        return found;
    }
    for (keys, holder) in client::holders(file) {
        let pointer: String = keys
            .iter()
            .map(|key| format!("/{}", escape_segment(key)))
            .collect();
        let catalogs = holder["inlineCatalogs"].as_array().into_iter().flatten();
        for (at, catalog) in catalogs.enumerate() {
            found.push((format!("{pointer}/inlineCatalogs/{at}"), catalog));
        }
    }
    found
}

fn is_list(file: &Value) -> bool {
    let is_component = |item: &Value| item["name"].is_string() && item["props"].is_object();
    let items = file.as_array();
    items.is_some_and(|items| !items.is_empty() && items.iter().all(is_component))
}

fn of_list(file: &Value) -> Value {
    let mut components = Map::new();
    for item in file.as_array().into_iter().flatten() {
        let mut schema = item["props"].clone();
        without_zod_names(&mut schema);
        if item["description"].is_string() {
            schema["description"] = item["description"].clone();
        }
        components.insert(item["name"].as_str().unwrap_or_default().to_owned(), schema);
    }
    json!({ "catalogId": UNNAMED, "components": components })
}

/// In the place of a type, a property may have the name of its outermost Zod class, which is all that is known of it.
fn without_zod_names(props: &mut Value) {
    let mut required = Vec::new();
    let properties = props.get_mut("properties").and_then(Value::as_object_mut);
    for (key, property) in properties.into_iter().flatten() {
        let class = property["type"].as_str().unwrap_or_default();
        let types = match class.strip_prefix("Zod") {
            None if class != "unknown" => continue,
            Some("String" | "Enum") => Some("string"),
            Some("Number") => Some("number"),
            Some("Boolean") => Some("boolean"),
            Some("Array" | "Tuple") => Some("array"),
            Some("Object" | "Record") => Some("object"),
            _ => None,
        };
        if types.is_some() || class == "ZodUnion" {
            required.push(key.clone());
        }
        if let Some(property) = property.as_object_mut() {
            property.remove("type");
            property.extend(types.map(|name| ("type".to_owned(), name.into())));
        }
    }
    if !required.is_empty() {
        props["required"] = required.into();
    }
}
