//! The first pass: what a schema asks of one kind of value, as a list of alternatives with no nesting left.
//!
//! Taking one kind at a time settles most unions on the spot, since usually only one branch admits it. Only unions
//! of objects stay as several [`Form`]s, and those stand for the union only if `choice` can tell them apart.

use std::sync::Arc;

use hashbrown::HashMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::{Check, Handover, Source, Tag, Tagging, in_place};
use crate::json::Kind;

pub static TRUE: Value = Value::Bool(true);
pub static FALSE: Value = Value::Bool(false);

/// The most schemas that may apply in place within one another, which is where a `$ref` cycle ends.
const MAX_DEPTH: usize = 48;
/// The most schemas visited, and alternatives made, for one place.
const MAX_WORK: usize = 50_000;

/// The place is left to the `jsonschema` crate.
pub struct TooHard;

/// What one schema says of an object's members.
#[derive(Debug, Clone, Default)]
pub struct Members<'s> {
    pub named: Vec<(&'s str, &'s Value)>,
    pub patterns: Vec<(&'s str, &'s Value)>,
    /// For a key that is neither named nor matched.
    pub other: Option<&'s Value>,
    /// It closes one branch of a union from outside. That cannot tell the branches apart, since which keys count as
    /// evaluated depends on all the branches that match.
    pub closes_branch: bool,
}

/// What one schema says of an array's items.
#[derive(Debug, Clone, Copy)]
pub struct Items<'s> {
    pub prefix: &'s [Value],
    pub rest: &'s Value,
}

/// One alternative. A value fits it if it meets every part.
#[derive(Debug, Clone, Default)]
pub struct Form<'s> {
    pub tag: Tag,
    /// The tags of branches that were handed over.
    pub loose: Tag,
    /// The members that just one of those branches names, or a `then` or an `else`. They are kept for their tags, and constrain nothing.
    pub loose_members: Vec<(&'s str, &'s Value)>,
    pub names: Option<Vec<&'s str>>,
    pub checks: Vec<Check>,
    pub members: Vec<Members<'s>>,
    pub required: Vec<&'s str>,
    pub items: Vec<Items<'s>>,
    pub max_items: Option<u64>,
    /// Schemas that apply in place but were not taken apart, so that which keys they evaluate is not known.
    opaque: Vec<&'s Value>,
}

impl<'s> Form<'s> {
    /// Whether every value of the kind fits.
    pub fn is_trivial(&self) -> bool {
        let free = |members: &Members<'_>| {
            members.named.is_empty()
                && members.patterns.is_empty()
                && members.other.is_none_or(is_anything)
        };
        self.names.is_none()
            && self.checks.is_empty()
            && self.members.iter().all(free)
            && self.required.is_empty()
            && self
                .items
                .iter()
                .all(|items| items.prefix.is_empty() && is_anything(items.rest))
            && self.max_items.is_none()
    }

    fn and(mut self, other: &Self) -> Self {
        self.tag |= other.tag;
        self.loose |= other.loose;
        self.loose_members.extend_from_slice(&other.loose_members);
        if let Some(names) = &other.names {
            self.restrict(names.clone());
        }
        self.checks.extend_from_slice(&other.checks);
        self.members.extend_from_slice(&other.members);
        self.required.extend_from_slice(&other.required);
        self.items.extend_from_slice(&other.items);
        self.max_items = self.max_items.into_iter().chain(other.max_items).min();
        self.opaque.extend_from_slice(&other.opaque);
        self
    }

    fn restrict(&mut self, mut names: Vec<&'s str>) {
        let mut seen = hashbrown::HashSet::new();
        names.retain(|name| {
            seen.insert(*name) && self.names.as_ref().is_none_or(|ours| ours.contains(name))
        });
        self.names = Some(names);
    }

    pub fn handed_over(handover: Arc<Handover>) -> Self {
        Self {
            checks: vec![Check::HandedOver(handover)],
            ..Self::default()
        }
    }
}

pub fn is_anything(schema: &Value) -> bool {
    *schema == TRUE
        || schema
            .as_object()
            .is_some_and(|schema| schema.keys().all(|key| is_annotation(key)))
}

/// Whether a keyword never affects a verdict. Unlisted ones are assumed to, which costs only speed.
pub fn is_annotation(keyword: &str) -> bool {
    matches!(
        keyword,
        "description" | "title" | "default" | "examples" | "$comment" | "deprecated" | "readOnly"
    )
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// The keys, if all that a schema does is require them.
fn only_required(schema: &Value) -> Option<Vec<&str>> {
    let plain = schema
        .as_object()?
        .keys()
        .all(|key| key == "required" || is_annotation(key));
    schema
        .get("required")
        .filter(|_| plain)
        .map(|keys| strings(keys).collect())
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

pub struct Normalizer<'s> {
    pub source: &'s Arc<Source>,
    pub tagging: Tagging,
    leaves: HashMap<String, Arc<Handover>>,
    targets: HashMap<&'s str, Option<&'s Value>>,
    split_unions: bool,
    work: usize,
}

impl<'s> Normalizer<'s> {
    pub fn new(source: &'s Arc<Source>, tagging: Tagging) -> Self {
        Self {
            source,
            tagging,
            leaves: HashMap::new(),
            targets: HashMap::new(),
            split_unions: true,
            work: 0,
        }
    }

    /// The alternatives for a value of one kind that must fit all of `schemas`. None means that it cannot.
    /// There is at most one unless the kind is object and `split_unions` is set.
    pub fn forms(
        &mut self,
        schemas: &[&'s Value],
        kind: Kind,
        split_unions: bool,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        (self.work, self.split_unions) = (0, split_unions);
        self.all(vec![Form::default()], schemas.iter().copied(), kind, 0)
    }

    pub fn target(&mut self, reference: &'s str) -> Option<&'s Value> {
        *self
            .targets
            .entry(reference)
            .or_insert_with(|| self.source.resolve(reference))
    }

    /// One keyword with no subschemas, handed over. Equal ones share a validator.
    pub fn leaf(&mut self, keyword: &'static str, schema: Value) -> Arc<Handover> {
        self.leaves
            .entry(schema.to_string())
            .or_insert_with(|| Handover::leaf(self.source, keyword, schema))
            .clone()
    }

    fn since(&self, draft: Draft) -> bool {
        self.source.draft >= draft
    }

    fn all(
        &mut self,
        mut forms: Vec<Form<'s>>,
        schemas: impl Iterator<Item = &'s Value>,
        kind: Kind,
        depth: usize,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        for schema in schemas {
            if !forms.is_empty() {
                let more = self.expand(schema, kind, depth + 1)?;
                forms = self.product(forms, &more)?;
            }
        }
        Ok(forms)
    }

    fn product(
        &mut self,
        left: Vec<Form<'s>>,
        right: &[Form<'s>],
    ) -> Result<Vec<Form<'s>>, TooHard> {
        self.work += left.len() * right.len();
        match right {
            _ if self.work > MAX_WORK => Err(TooHard),
            [only] => Ok(left.into_iter().map(|form| form.and(only)).collect()),
            _ => Ok(left
                .iter()
                .flat_map(|form| right.iter().map(|other| form.clone().and(other)))
                .collect()),
        }
    }

    fn expand(
        &mut self,
        schema: &'s Value,
        kind: Kind,
        depth: usize,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        self.work += 1;
        if depth > MAX_DEPTH || self.work > MAX_WORK || self.source.draft == Draft::Unknown {
            return Err(TooHard);
        }
        let Some(map) = schema.as_object() else {
            return Ok(if *schema == FALSE {
                vec![]
            } else {
                vec![Form::default()]
            });
        };
        let target = map
            .get("$ref")
            .and_then(Value::as_str)
            .map(|reference| self.target(reference));
        let dynamic = map.contains_key("$dynamicRef") || map.contains_key("$recursiveRef");
        if dynamic || target == Some(None) || self.source.is_resource(schema) {
            return Ok(vec![Form {
                opaque: vec![schema],
                ..Form::handed_over(Handover::whole(self.source, schema, "$ref"))
            }]);
        }
        if let (Some(Some(target)), false) = (target, self.since(Draft::Draft201909)) {
            return self.expand(target, kind, depth + 1);
        }
        let Some(own) = self.own(schema, map, kind) else {
            return Ok(vec![]);
        };
        let parts = map
            .get("allOf")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let mut forms = self.all(
            vec![own],
            target.flatten().into_iter().chain(parts),
            kind,
            depth,
        )?;
        for keywords in [&["oneOf"], &["anyOf"]] {
            if let (Some(Value::Array(branches)), false) = (map.get(keywords[0]), forms.is_empty())
            {
                let union = self.union(schema, keywords, branches, kind, depth)?;
                forms = self.product(forms, &union)?;
            }
        }
        if let (Some(rest), Kind::Object, true) = (
            map.get("unevaluatedProperties"),
            kind,
            self.since(Draft::Draft201909),
        ) {
            let is_union = forms.len() > 1;
            forms
                .iter_mut()
                .for_each(|form| self.close(form, schema, rest, is_union));
        }
        Ok(forms)
    }

    /// What a schema's own keywords ask, or `None` if they rule the kind out.
    fn own(
        &mut self,
        schema: &'s Value,
        map: &'s Map<String, Value>,
        kind: Kind,
    ) -> Option<Form<'s>> {
        let mut form = Form::default();
        if let Some(types) = map.get("type") {
            let has = |name: &str| types == name || strings(types).any(|listed| listed == name);
            match kind {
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
                ("enum", Value::Array(values)) => self.listed(&mut form, values, kind)?,
                ("const", _) if self.since(Draft::Draft6) => {
                    self.listed(&mut form, std::slice::from_ref(value), kind)?
                }
                ("not", _) => self.negation(&mut form, schema, value, kind)?,
                ("if", _) if self.since(Draft::Draft7) => {
                    self.hand_over(&mut form, schema, &["if", "then", "else"])
                }
                (keyword, _) => match kind {
                    Kind::String => self.on_string(&mut form, map, keyword, value),
                    Kind::Number => self.on_number(&mut form, map, keyword, value),
                    Kind::Array => self.on_array(&mut form, schema, keyword, value),
                    Kind::Object => self.on_object(&mut form, schema, keyword, value),
                    _ => {}
                },
            }
        }
        match kind {
            Kind::Array => form.items.push(self.items(map)),
            Kind::Object => form.members.push(members(map)),
            _ => {}
        }
        form.tag = (self.tagging.tag)(map);
        Some(form)
    }

    fn listed(&mut self, form: &mut Form<'s>, values: &'s [Value], kind: Kind) -> Option<()> {
        values.iter().find(|value| kind_of(value) == kind)?;
        match kind {
            Kind::String => form.restrict(values.iter().filter_map(Value::as_str).collect()),
            Kind::True | Kind::False | Kind::Null => {}
            _ => form.checks.push(Check::HandedOver(
                self.leaf("enum", json!({ "enum": values })),
            )),
        }
        Some(())
    }

    fn negation(
        &mut self,
        form: &mut Form<'s>,
        schema: &'s Value,
        negated: &'s Value,
        kind: Kind,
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
            Some(named) if kind == Kind::Object => form.members.push(Members {
                named,
                ..Members::default()
            }),
            _ => form.checks.push(Check::HandedOver(Handover::keywords(
                self.source,
                schema,
                &["not"],
            ))),
        }
        Some(())
    }

    fn hand_over(&self, form: &mut Form<'s>, schema: &'s Value, keywords: &'static [&'static str]) {
        form.checks.push(Check::HandedOver(Handover::keywords(
            self.source,
            schema,
            keywords,
        )));
        for value in keywords
            .iter()
            .filter_map(|keyword| Some((*keyword, schema.get(keyword)?)))
        {
            match value {
                ("oneOf" | "anyOf", Value::Array(branches)) => form.opaque.extend(branches),
                ("dependentSchemas" | "dependencies", Value::Object(map)) => {
                    form.opaque.extend(map.values())
                }
                ("if", condition) => form.opaque.push(condition),
                ("then" | "else", branch) => {
                    form.opaque.push(branch);
                    let target = branch
                        .get("$ref")
                        .and_then(|reference| self.source.resolve(reference.as_str()?));
                    let maps = [branch]
                        .into_iter()
                        .chain(target)
                        .filter_map(Value::as_object);
                    form.loose_members
                        .extend(maps.flat_map(|map| members(map).named));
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
        let schema = keywords
            .iter()
            .filter_map(|&keyword| Some((keyword, map.get(keyword)?.clone())))
            .collect();
        form.checks
            .push(Check::HandedOver(self.leaf(keywords[0], schema)));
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
                    self.leaf("uniqueItems", json!({ "uniqueItems": true })),
                ));
            }
            "contains" => self.hand_over(form, schema, &["contains", "minContains", "maxContains"]),
            "unevaluatedItems" => form.checks.push(Check::HandedOver(Handover::whole(
                self.source,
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
            (_, Some(leaf)) => form
                .checks
                .push(Check::HandedOver(self.leaf(leaf, json!({ leaf: value })))),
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

    fn union(
        &mut self,
        schema: &'s Value,
        keywords: &'static [&'static str; 1],
        branches: &'s [Value],
        kind: Kind,
        depth: usize,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        let exactly_one = keywords[0] == "oneOf";
        if let (Kind::Object, Some(groups)) = (
            kind,
            branches
                .iter()
                .map(only_required)
                .collect::<Option<Vec<_>>>(),
        ) {
            let groups = groups
                .into_iter()
                .map(|keys| keys.into_iter().map(Box::from).collect())
                .collect();
            return Ok(vec![Form {
                checks: vec![Check::Keys {
                    groups,
                    exactly_one,
                }],
                ..Form::default()
            }]);
        }
        let mut live = Vec::new();
        for branch in branches {
            live.push(self.expand(branch, kind, depth + 1)?);
        }
        live.retain(|forms| !forms.is_empty());
        if live.len() <= 1 {
            return Ok(live.pop().unwrap_or_default());
        }
        let forms: Vec<_> = live.into_iter().flatten().collect();
        let mut merged = Form {
            loose: forms
                .iter()
                .fold(Tag::NONE, |tag, form| tag | form.tag | form.loose),
            ..Form::default()
        };
        let named = || {
            forms
                .iter()
                .flat_map(|form| &form.members)
                .flat_map(|members| &members.named)
        };
        if !self.split_unions {
            merged.loose_members.extend(
                named().filter(|(key, _)| named().filter(|other| other.0 == *key).count() == 1),
            );
        }
        if !exactly_one && forms.iter().any(Form::is_trivial) {
            merged.opaque.extend(branches);
        } else if kind == Kind::Object && self.split_unions {
            return Ok(forms);
        } else if forms
            .iter()
            .all(|form| form.names.is_some() && form.checks.is_empty())
        {
            let names: Vec<_> = forms
                .iter()
                .flat_map(|form| form.names.iter().flatten().copied())
                .collect();
            let once = |name: &&str| {
                !exactly_one || names.iter().filter(|other| *other == name).count() == 1
            };
            merged.restrict(names.iter().copied().filter(once).collect());
        } else {
            self.hand_over(&mut merged, schema, keywords);
        }
        Ok(vec![merged])
    }

    /// Applies `unevaluatedProperties` to a form that holds everything else in its schema.
    fn close(
        &mut self,
        form: &mut Form<'s>,
        schema: &'s Value,
        rest: &'s Value,
        closes_branch: bool,
    ) {
        if form.members.iter().any(|members| members.other.is_some()) {
            return;
        }
        let mut closing = Members {
            other: Some(rest),
            closes_branch,
            ..Members::default()
        };
        for members in &form.members {
            closing
                .named
                .extend(members.named.iter().map(|&(key, _)| (key, &TRUE)));
            closing.patterns.extend(
                members
                    .patterns
                    .iter()
                    .map(|&(pattern, _)| (pattern, &TRUE)),
            );
        }
        // A key that only an opaque schema names is evaluated on some condition, which is for the crate to judge.
        // A key that none of them names is still certainly unevaluated.
        let certain = closing.named.len();
        let bounded = form
            .opaque
            .iter()
            .all(|opaque| self.keys_named_in(opaque, &mut closing.named, 0));
        if !bounded || closing.named.len() > certain {
            form.checks.push(Check::HandedOver(Handover::whole(
                self.source,
                schema,
                "unevaluatedProperties",
            )));
        }
        form.members.push(if bounded {
            closing
        } else {
            Members {
                other: Some(&TRUE),
                ..Members::default()
            }
        });
    }

    /// Adds the keys that a schema could evaluate, and tells whether those are all.
    fn keys_named_in(
        &mut self,
        schema: &'s Value,
        named: &mut Vec<(&'s str, &'s Value)>,
        depth: usize,
    ) -> bool {
        self.work += 1;
        let Some(map) = schema.as_object() else {
            return true;
        };
        let unbounded = [
            "patternProperties",
            "additionalProperties",
            "unevaluatedProperties",
            "$dynamicRef",
            "$recursiveRef",
        ];
        let open = unbounded
            .iter()
            .any(|keyword| map.get(*keyword).is_some_and(|value| *value != FALSE));
        let target = map
            .get("$ref")
            .and_then(Value::as_str)
            .map(|reference| self.target(reference));
        if open
            || target == Some(None)
            || self.source.is_resource(schema)
            || depth > MAX_DEPTH
            || self.work > MAX_WORK
        {
            return false;
        }
        for (key, _) in members(map).named {
            if !named.iter().any(|(known, _)| *known == key) {
                named.push((key, &TRUE));
            }
        }
        in_place(map)
            .chain(target.flatten())
            .all(|inner| self.keys_named_in(inner, named, depth + 1))
    }
}

fn members(map: &Map<String, Value>) -> Members<'_> {
    let entries = |keyword: &str| {
        let entries = map
            .get(keyword)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        entries
            .map(|(key, schema)| (key.as_str(), schema))
            .collect()
    };
    Members {
        named: entries("properties"),
        patterns: entries("patternProperties"),
        other: map.get("additionalProperties"),
        closes_branch: false,
    }
}

/// A count, which a schema may write as `2.0`.
fn size(value: &Value) -> u64 {
    value
        .as_u64()
        .unwrap_or_else(|| value.as_f64().unwrap_or(0.0) as u64)
}
