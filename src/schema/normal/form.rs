//! The normal form: the plain data between the two passes.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::schema::{Check, Handover, Tag, keyword::is_anything};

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

impl<'s> Members<'s> {
    pub(super) fn of(map: &'s Map<String, Value>) -> Self {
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
        Self {
            named: entries("properties"),
            patterns: entries("patternProperties"),
            other: map.get("additionalProperties"),
            closes_branch: false,
        }
    }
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
    /// The members that just one of those branches names, or a `then` or an `else`. They are kept for their tags, and
    /// constrain nothing.
    pub loose_members: Vec<(&'s str, &'s Value)>,
    pub names: Option<Vec<&'s str>>,
    pub checks: Vec<Check>,
    pub members: Vec<Members<'s>>,
    pub required: Vec<&'s str>,
    pub items: Vec<Items<'s>>,
    pub max_items: Option<u64>,
    /// Schemas that apply in place but were not taken apart, so that which keys they evaluate is not known.
    pub(super) opaque: Vec<&'s Value>,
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

    /// The form that asks all that both do.
    pub(super) fn and(mut self, other: Self) -> Self {
        self.tag |= other.tag;
        self.loose |= other.loose;
        append(&mut self.loose_members, other.loose_members);
        if let Some(names) = other.names {
            self.restrict(names);
        }
        append(&mut self.checks, other.checks);
        append(&mut self.members, other.members);
        append(&mut self.required, other.required);
        append(&mut self.items, other.items);
        self.max_items = self.max_items.into_iter().chain(other.max_items).min();
        append(&mut self.opaque, other.opaque);
        self
    }

    /// Allows no strings but these.
    pub(super) fn restrict(&mut self, mut names: Vec<&'s str>) {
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

fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.is_empty() {
        *list = more;
    } else {
        list.extend(more);
    }
}
