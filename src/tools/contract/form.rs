//! One way to satisfy a schema: its references and `allOf` followed, and one branch taken of each union.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Contract, Schema};
use crate::{catalog::role, schema::Tag};

const MAX_FORMS: usize = 256;
const MAX_DEPTH: usize = 24;
pub const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "null",
];

#[derive(Clone, Default)]
pub struct Form<'a> {
    /// The schemas that all apply, outermost first.
    pub parts: Vec<&'a Schema>,
    /// Something in it could not be followed, so it may allow less than it seems to.
    pub is_partial: bool,
    calls: bool,
}

impl Contract {
    /// The ways to satisfy all of `schemas`.
    pub fn forms<'a>(&'a self, schemas: &[&'a Value]) -> Vec<Form<'a>> {
        let mut forms = schemas.iter().fold(vec![Form::default()], |forms, schema| {
            self.expand(forms, schema, 0)
        });
        forms.retain(|form| !form.types().is_empty());
        forms
    }

    fn expand<'a>(
        &'a self,
        mut forms: Vec<Form<'a>>,
        schema: &'a Value,
        depth: usize,
    ) -> Vec<Form<'a>> {
        let Some(map) = schema.as_object() else {
            return if *schema == false { Vec::new() } else { forms };
        };
        forms.iter_mut().for_each(|form| form.parts.push(map));
        let reference = map.get("$ref").and_then(Value::as_str);
        match reference.map(|target| self.source.resolve(target)) {
            // Functions are a part of the contract by themselves, not of each place that can call one.
            _ if reference == Some("#/$defs/anyFunction") => {
                forms.iter_mut().for_each(|form| form.calls = true)
            }
            Some(Some(target)) if depth < MAX_DEPTH => {
                forms = self.expand(forms, target, depth + 1)
            }
            Some(_) => forms.iter_mut().for_each(|form| form.is_partial = true),
            None => {}
        }
        let list = |keyword| map.get(keyword).and_then(Value::as_array);
        forms = list("allOf")
            .into_iter()
            .flatten()
            .fold(forms, |forms, part| self.expand(forms, part, depth + 1));
        for branches in ["oneOf", "anyOf"].into_iter().filter_map(list) {
            if forms.len() * branches.len() > MAX_FORMS || depth > MAX_DEPTH / 2 {
                forms.iter_mut().for_each(|form| form.is_partial = true);
            } else {
                forms = branches
                    .iter()
                    .flat_map(|branch| self.expand(forms.clone(), branch, depth + 1))
                    .collect();
            }
        }
        forms
    }
}

fn is_of(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == if number.as_f64().is_some_and(|n| n.fract() == 0.0) {
                "integer"
            } else {
                "number"
            }
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

impl<'a> Form<'a> {
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn text(&self, keyword: &str) -> Option<&'a str> {
        self.all(keyword).find_map(Value::as_str)
    }

    /// The tightest of the bounds under a keyword.
    pub fn bound(&self, keyword: &str) -> Option<f64> {
        self.all(keyword)
            .filter_map(Value::as_f64)
            .reduce(if keyword.contains("ax") {
                f64::min
            } else {
                f64::max
            })
    }

    /// The JSON types that it allows. `number` stands for those that are not integers.
    pub fn types(&self) -> Vec<&'static str> {
        let names = |types: &Value, name: &str| {
            types == name
                || types
                    .as_array()
                    .is_some_and(|all| all.iter().any(|one| one == name))
        };
        let (values, mut types) = (self.values(), TYPES.to_vec());
        types.retain(|&name| {
            self.all("type")
                .all(|types| names(types, name) || (name == "integer" && names(types, "number")))
                && values
                    .as_ref()
                    .is_none_or(|values| values.iter().any(|value| is_of(value, name)))
        });
        types
    }

    /// Whether it is meant for this type, rather than just not against it.
    pub fn is(&self, name: &str) -> bool {
        let implied = match name {
            "object" => self
                .all("properties")
                .chain(self.all("required"))
                .next()
                .is_some(),
            "array" => self.all("items").next().is_some(),
            _ => false,
        };
        let types = self.types();
        types.contains(&name) && (types.len() < TYPES.len() || implied)
    }

    /// The values that it allows, if it lists them.
    pub fn values(&self) -> Option<Vec<&'a Value>> {
        let lists = self.all("const").map(std::slice::from_ref).chain(
            self.all("enum")
                .filter_map(|list| Some(&list.as_array()?[..])),
        );
        lists
            .map(|list| list.iter().collect::<Vec<_>>())
            .reduce(|all, list| {
                all.into_iter()
                    .filter(|value| list.contains(value))
                    .collect()
            })
    }

    pub fn properties(&self) -> BTreeMap<&'a str, Vec<&'a Value>> {
        let mut properties = BTreeMap::<_, Vec<_>>::new();
        for (name, schema) in self
            .all("properties")
            .filter_map(Value::as_object)
            .flatten()
        {
            properties.entry(name.as_str()).or_default().push(schema);
        }
        properties
    }

    pub fn required(&self) -> BTreeSet<&'a str> {
        self.all("required")
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    /// The schemas for the keys that it does not declare.
    pub fn others(&self) -> Vec<&'a Value> {
        self.all("additionalProperties")
            .chain(self.all("unevaluatedProperties"))
            .collect()
    }

    pub fn is_closed(&self) -> bool {
        self.others().iter().any(|schema| **schema == false)
    }

    pub fn items(&self) -> Vec<&'a Value> {
        self.all("items")
            .filter(|items| !items.is_array())
            .collect()
    }

    pub fn has_role(&self, tag: Tag) -> bool {
        self.parts.iter().any(|part| role::of_schema(part).has(tag))
            || (self.calls && tag.has(role::CALL))
    }

    /// Whether it is a binding or a call, and not a value written outright.
    pub fn is_dynamic(&self) -> bool {
        self.has_role(role::BINDING | role::CALL)
    }

    pub fn is_action(&self) -> bool {
        self.properties()
            .keys()
            .any(|key| matches!(*key, "event" | "functionCall"))
    }
}
