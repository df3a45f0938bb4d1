//! What a schema's own keywords ask of one kind of value: all but `$ref`, `allOf`, unions and `unevaluatedProperties`.

use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::{
    Expansion,
    form::{Form, Items, Members},
};
use crate::{
    json::Kind,
    schema::{
        Check, Handover,
        keyword::{FALSE, TRUE, is_anything, names_type, only_required, size, strings},
    },
    sort,
};

impl<'s> Expansion<'_, 's> {
    /// What a schema's own keywords ask, or `None` if they rule the kind out.
    pub(super) fn own(
        &mut self,
        schema: &'s Value,
        map: &'s Map<String, Value>,
    ) -> Option<Form<'s>> {
        let mut form = Form::default();
        if let Some(types) = map.get("type") {
            let has = |name| names_type(types, name);
            match self.kind {
                Kind::Number if has("number") => {}
                Kind::Number if has("integer") => form.checks.push(Check::Integer {
                    strict: !self.since(Draft::Draft6),
                }),
                Kind::String if has("string") => {}
                Kind::True | Kind::False if has("boolean") => {}
                Kind::Null if has("null") => {}
                Kind::Array if has("array") => {}
                Kind::Object if has("object") => {}
                _ => return None,
            }
        }
        for (keyword, value) in map {
            match (keyword.as_str(), value) {
                ("enum", Value::Array(values)) => self.listed(&mut form, values)?,
                ("const", _) if self.since(Draft::Draft6) => {
                    self.listed(&mut form, std::slice::from_ref(value))?
                }
                ("not", _) => self.negation(&mut form, schema, value)?,
                ("if", _) if self.since(Draft::Draft7) => {
                    self.hand_over(&mut form, schema, &["if", "then", "else"])
                }
                (keyword, _) => match self.kind {
                    Kind::String => self.on_string(&mut form, map, keyword, value),
                    Kind::Number => self.on_number(&mut form, map, keyword, value),
                    Kind::Array => self.on_array(&mut form, schema, keyword, value),
                    Kind::Object => self.on_object(&mut form, schema, keyword, value),
                    _ => {}
                },
            }
        }
        match self.kind {
            Kind::Array => form.items.push(self.items(map)),
            Kind::Object => form.members.push(Members::of(map)),
            _ => {}
        }
        form.tag = (self.normalizer.tagging.tag)(map);
        Some(form)
    }

    fn listed(&mut self, form: &mut Form<'s>, values: &'s [Value]) -> Option<()> {
        values.iter().find(|value| kind_of(value) == self.kind)?;
        match self.kind {
            Kind::String => form.restrict(values.iter().filter_map(Value::as_str).collect()),
            Kind::True | Kind::False | Kind::Null => {}
            _ => form.checks.push(Check::HandedOver(
                self.normalizer.leaf("enum", json!({ "enum": values })),
            )),
        }
        Some(())
    }

    fn negation(
        &mut self,
        form: &mut Form<'s>,
        schema: &'s Value,
        negated: &'s Value,
    ) -> Option<()> {
        let branches = match negated
            .as_object()
            .and_then(|map| map.get("anyOf").filter(|_| map.len() == 1))
        {
            Some(Value::Array(branches)) => branches.as_slice(),
            _ => std::slice::from_ref(negated),
        };
        let one_key = |branch| {
            only_required(branch)
                .filter(|keys| keys.len() == 1)
                .map(|keys| (keys[0], &FALSE))
        };
        match branches.iter().map(one_key).collect::<Option<Vec<_>>>() {
            _ if is_anything(negated) => return None,
            Some(named) if self.kind == Kind::Object => form.members.push(Members {
                named,
                ..Members::default()
            }),
            _ => form.checks.push(Check::HandedOver(Handover::keywords(
                self.documents,
                schema,
                &["not"],
            ))),
        }
        Some(())
    }

    /// Leaves these keywords of a schema to the `jsonschema` crate.
    pub(super) fn hand_over(
        &self,
        form: &mut Form<'s>,
        schema: &'s Value,
        keywords: &'static [&'static str],
    ) {
        form.checks.push(Check::HandedOver(Handover::keywords(
            self.documents,
            schema,
            keywords,
        )));
        for &keyword in keywords {
            let Some(value) = schema.get(keyword) else {
                continue;
            };
            match (keyword, value) {
                ("oneOf" | "anyOf", Value::Array(branches)) => form.opaque.extend(branches),
                ("dependentSchemas" | "dependencies", Value::Object(map)) => {
                    form.opaque.extend(map.values())
                }
                ("if", condition) => form.opaque.push(condition),
                ("then" | "else", branch) => {
                    form.opaque.push(branch);
                    let target = branch
                        .get("$ref")
                        .and_then(|reference| self.documents.resolve(reference.as_str()?));
                    let maps = [branch]
                        .into_iter()
                        .chain(target)
                        .filter_map(Value::as_object);
                    form.loose_members
                        .extend(maps.flat_map(|map| Members::of(map).named));
                }
                _ => {}
            }
        }
    }

    /// Hands over the first of `keywords`, which hold no schemas, along with the rest.
    fn hand_over_leaf(
        &mut self,
        form: &mut Form<'s>,
        map: &Map<String, Value>,
        keywords: &[&'static str],
    ) {
        let member = |&keyword: &&str| Some((keyword.to_owned(), map.get(keyword)?.clone()));
        let schema = sort::into_map(keywords.iter().filter_map(member)).into();
        form.checks
            .push(Check::HandedOver(self.normalizer.leaf(keywords[0], schema)));
    }

    fn on_string(
        &mut self,
        form: &mut Form<'s>,
        map: &Map<String, Value>,
        keyword: &str,
        value: &Value,
    ) {
        match keyword {
            "minLength" => form.checks.push(Check::MinLength(size(value))),
            "maxLength" => form.checks.push(Check::MaxLength(size(value))),
            "pattern" => self.hand_over_leaf(form, map, &["pattern"]),
            "format" => self.hand_over_leaf(form, map, &["format"]),
            "contentMediaType" => {
                self.hand_over_leaf(form, map, &["contentMediaType", "contentEncoding"])
            }
            "contentEncoding" => self.hand_over_leaf(form, map, &["contentEncoding"]),
            _ => {}
        }
    }

    fn on_number(
        &mut self,
        form: &mut Form<'s>,
        map: &Map<String, Value>,
        keyword: &str,
        value: &Value,
    ) {
        let keywords: &[&str] = match keyword {
            "minimum" => &["minimum", "exclusiveMinimum"],
            "maximum" => &["maximum", "exclusiveMaximum"],
            "exclusiveMinimum" if value.is_number() => &["exclusiveMinimum"],
            "exclusiveMaximum" if value.is_number() => &["exclusiveMaximum"],
            "multipleOf" => return self.hand_over_leaf(form, map, &["multipleOf"]),
            _ => return,
        };
        // Draft 4 makes a bound exclusive with a flag beside it.
        let exclusive = keywords
            .get(1)
            .is_none_or(|flag| map.get(*flag) == Some(&TRUE));
        // Below 2^53, comparing as floats is exact.
        match value.as_f64().filter(|limit| limit.abs() < 9e15) {
            Some(limit) if keyword.ends_with("inimum") => {
                form.checks.push(Check::Minimum { limit, exclusive })
            }
            Some(limit) => form.checks.push(Check::Maximum { limit, exclusive }),
            None => self.hand_over_leaf(form, map, keywords),
        }
    }

    fn on_array(&mut self, form: &mut Form<'s>, schema: &'s Value, keyword: &str, value: &Value) {
        match keyword {
            "minItems" => form.checks.push(Check::MinItems(size(value))),
            "maxItems" => form.max_items = Some(size(value)),
            "uniqueItems" if *value == TRUE => {
                form.checks.push(Check::HandedOver(
                    self.normalizer
                        .leaf("uniqueItems", json!({ "uniqueItems": true })),
                ));
            }
            "contains" => self.hand_over(form, schema, &["contains", "minContains", "maxContains"]),
            "unevaluatedItems" => form.checks.push(Check::HandedOver(Handover::whole(
                self.documents,
                schema,
                "unevaluatedItems",
            ))),
            _ => {}
        }
    }

    fn on_object(
        &mut self,
        form: &mut Form<'s>,
        schema: &'s Value,
        keyword: &str,
        value: &'s Value,
    ) {
        let leaf = ["minProperties", "maxProperties", "dependentRequired"]
            .into_iter()
            .find(|leaf| *leaf == keyword);
        match (keyword, leaf) {
            (_, Some(leaf)) => form.checks.push(Check::HandedOver(
                self.normalizer.leaf(leaf, json!({ leaf: value })),
            )),
            ("required", _) => form.required.extend(strings(value)),
            // Every key is a string.
            ("propertyNames", _) if *value == json!({ "type": "string" }) => {}
            ("propertyNames", _) => self.hand_over(form, schema, &["propertyNames"]),
            ("dependentSchemas", _) => self.hand_over(form, schema, &["dependentSchemas"]),
            ("dependencies", _) => self.hand_over(form, schema, &["dependencies"]),
            _ => {}
        }
    }

    fn items(&self, map: &'s Map<String, Value>) -> Items<'s> {
        let prefix = map
            .get("prefixItems")
            .filter(|_| self.since(Draft::Draft202012));
        let (prefix, rest) = match map.get("items") {
            tuple @ Some(Value::Array(_)) => (tuple, map.get("additionalItems")),
            rest => (prefix, rest),
        };
        Items {
            prefix: prefix.and_then(Value::as_array).map_or(&[], Vec::as_slice),
            rest: rest.unwrap_or(&TRUE),
        }
    }
}

fn kind_of(value: &Value) -> Kind {
    match value {
        Value::Null => Kind::Null,
        Value::Bool(true) => Kind::True,
        Value::Bool(false) => Kind::False,
        Value::Number(_) => Kind::Number,
        Value::String(_) => Kind::String,
        Value::Array(_) => Kind::Array,
        Value::Object(_) => Kind::Object,
    }
}
