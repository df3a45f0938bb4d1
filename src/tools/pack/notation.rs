//! Types in a short notation that models read at a glance.

use serde_json::Value;

use crate::{
    catalog::role,
    fault::wording::clip,
    tools::contract::{Contract, Form},
};

const MAX_DEPTH: usize = 3;

pub fn of(contract: &Contract, schemas: &[&Value]) -> String {
    union(contract, schemas, 0)
}

fn union(contract: &Contract, schemas: &[&Value], depth: usize) -> String {
    let forms = contract.forms(schemas);
    let mut names = Vec::new();
    // v0.8 wraps literals in the binding itself, so there it has to be spelt out.
    let is_short = |form: &&Form<'_>| {
        form.is_dynamic()
            && !form
                .properties()
                .keys()
                .any(|key| key.starts_with("literal"))
    };
    for name in forms
        .iter()
        .filter(|form| !is_short(form))
        .map(|form| single(contract, form, depth))
    {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    match (
        names.join(" | "),
        forms
            .iter()
            .filter(is_short)
            .any(|form| form.has_role(role::BINDING)),
    ) {
        (names, true) if names.is_empty() => "binding".to_owned(),
        (names, false) if names.is_empty() => {
            if forms.is_empty() { "never" } else { "call" }.to_owned()
        }
        (names, true) => format!("Bindable<{names}>"),
        (names, false) => names,
    }
}

fn single(contract: &Contract, form: &Form<'_>, depth: usize) -> String {
    if let Some(values) = form.values() {
        return values
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" | ");
    }
    let types = form.types();
    let name = |type_name: &str| match type_name {
        "string" if form.has_role(role::CHILD) => "id".to_owned(),
        "string" => form
            .text("format")
            .or(form.text("pattern"))
            .map_or("string".to_owned(), |rule| format!("string ({rule})")),
        "number" | "integer" => {
            let bounds = [
                ("minimum", "≥"),
                ("exclusiveMinimum", ">"),
                ("maximum", "≤"),
                ("exclusiveMaximum", "<"),
            ];
            bounds
                .iter()
                .filter_map(|(keyword, sign)| Some(format!(" {sign}{}", form.bound(keyword)?)))
                .fold(type_name.to_owned(), |all, bound| all + &bound)
        }
        "array" if depth < MAX_DEPTH && form.all("prefixItems").next().is_some() => {
            let items = form
                .all("prefixItems")
                .take(1)
                .filter_map(Value::as_array)
                .flatten();
            format!(
                "[{}]",
                items
                    .map(|item| union(contract, &[item], depth + 1))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        "array" if depth < MAX_DEPTH && !form.items().is_empty() => {
            format!("[{}]", union(contract, &form.items(), depth + 1))
        }
        "object" if form.is_action() && form.properties().len() == 1 => "action".to_owned(),
        "object" if depth < MAX_DEPTH && !form.properties().is_empty() => {
            format!(
                "{{{}}}",
                members(contract, std::slice::from_ref(form), depth + 1)
            )
        }
        _ => type_name.to_owned(),
    };
    let meant = types.iter().filter(|type_name| {
        form.is(type_name) && !(**type_name == "integer" && types.contains(&"number"))
    });
    Some(
        meant
            .map(|type_name| name(type_name))
            .collect::<Vec<_>>()
            .join(" | "),
    )
    .filter(|names| !names.is_empty())
    .unwrap_or_else(|| "any".to_owned())
}

pub fn members(contract: &Contract, forms: &[Form<'_>], depth: usize) -> String {
    let member = |(key, schemas): (&str, Vec<&Value>)| {
        format!(
            "{key}{}: {}",
            if forms.iter().all(|form| form.required().contains(key)) {
                ""
            } else {
                "?"
            },
            union(contract, &schemas, depth)
        )
    };
    forms
        .iter()
        .take(1)
        .flat_map(Form::properties)
        .map(member)
        .collect::<Vec<_>>()
        .join(", ")
}

/// What its author says of a schema, on one line. The common types' own descriptions would only repeat.
pub fn description(contract: &Contract, schemas: &[&Value]) -> String {
    let forms = contract.forms(schemas);
    let parts = forms.first().map_or(&[][..], |form| &form.parts[..]);
    let direct = schemas.iter().filter_map(|schema| schema.as_object());
    let own = parts.iter().copied().filter(|part| {
        contract.origin(part).is_some()
            || part
                .get("properties")
                .is_some_and(|all| all.get("component").is_some())
    });
    let text = direct
        .chain(own)
        .find_map(|part| part.get("description")?.as_str())
        .unwrap_or_default();
    let text = if text.starts_with("REF:") {
        text.split_once('|').map_or("", |(_, rest)| rest)
    } else {
        text
    };
    clip(
        &text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("```", "`"),
        300,
    )
}
