//! One way to satisfy a schema: its references and `allOf` followed, and one branch taken of each union.
//!
//! The walk is the compiler's. Unlike the compiler's forms, these cover every type at once and keep the schemas
//! themselves, with their descriptions and their places in the author's file.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
};

use serde_json::Value;

use super::{Contract, Schema};
use crate::{
    catalog::role,
    schema::{
        Documents, Tag,
        expand::{Expander, Nesting, Start, Union, expand},
        keyword::{names_type, reference, strings},
    },
};

/// A union that would make more forms than this is not expanded.
const MAX_FORMS: usize = 256;
/// The depths past which references are not followed, and unions not expanded.
const MAX_REFERENCE_DEPTH: usize = 24;
const MAX_UNION_DEPTH: usize = 13;
const ID_PHRASES: [&str; 7] = [
    "child id",
    "component id",
    "componentid",
    "id of a component",
    "id of the child",
    "id of the component",
    "ids of the child",
];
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
    pub(crate) fn forms<'a>(&'a self, schemas: &[&'a Value]) -> Vec<Form<'a>> {
        let Ok(mut forms) = expand(&mut AsWritten(&self.documents), schemas);
        forms.retain(|form| !form.types().is_empty());
        forms
    }
}

/// Collects the schemas that apply, and reads none of their keywords.
struct AsWritten<'a>(&'a Documents);

impl<'a> Expander<'a> for AsWritten<'a> {
    type Form = Form<'a>;
    type Error = Infallible;

    fn start(&mut self, _: &'a Value, map: &'a Schema, nesting: Nesting) -> Start<'a, Form<'a>> {
        let mut own = Form {
            parts: vec![map],
            ..Form::default()
        };
        let mut target = None;
        match reference(map) {
            // Functions are a part of the contract by themselves, not of each place that can call one.
            Some("#/$defs/anyFunction") => own.calls = true,
            Some(reference) => {
                if nesting.depth <= MAX_REFERENCE_DEPTH {
                    target = self.0.resolve(reference);
                }
                own.is_partial = target.is_none();
            }
            None => {}
        }
        Start::Own(own, target)
    }

    fn product(
        &mut self,
        left: Vec<Form<'a>>,
        right: Vec<Form<'a>>,
    ) -> Result<Vec<Form<'a>>, Infallible> {
        let mut forms = Vec::new();
        for inner in right {
            forms.extend(left.iter().map(|outer| Form {
                parts: [&outer.parts[..], &inner.parts].concat(),
                is_partial: outer.is_partial || inner.is_partial,
                calls: outer.calls || inner.calls,
            }));
        }
        Ok(forms)
    }

    fn unexpanded(&mut self, union: Union<'a>, nesting: Nesting) -> Option<Form<'a>> {
        let forms = nesting.width.saturating_mul(union.branches.len());
        if forms <= MAX_FORMS && nesting.depth <= MAX_UNION_DEPTH {
            return None;
        }
        Some(Form {
            is_partial: true,
            ..Form::default()
        })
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
        let values = self.values();
        let mut types = TYPES.to_vec();
        types.retain(|&name| {
            self.all("type").all(|types| {
                names_type(types, name) || (name == "integer" && names_type(types, "number"))
            }) && values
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
        self.all("required").flat_map(strings).collect()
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

    /// Whether its description says that it holds a component's id.
    pub fn speaks_of_ids(&self) -> bool {
        let description = self.text("description").unwrap_or_default().to_lowercase();
        ID_PHRASES.iter().any(|phrase| description.contains(phrase))
    }

    pub fn is_action(&self) -> bool {
        self.properties()
            .keys()
            .any(|key| matches!(*key, "event" | "functionCall"))
    }
}
