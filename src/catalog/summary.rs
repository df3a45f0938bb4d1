//! A compiled catalog described for people.

#![cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "packs read only the roles")
)]

use std::collections::BTreeSet;

use super::{Grammar, Vocabulary, role};
use crate::{
    dialect::Dialect,
    json::Kind,
    schema::{Check, Shapes, Slot, Tag},
};

/// A catalog as the gate understands it.
pub struct CatalogSummary {
    /// The id that streams use for it.
    pub id: String,
    /// The dialect that it was compiled for.
    pub dialect: Dialect,
    /// Its components, by name.
    pub components: Vec<ComponentSummary>,
    /// The names of its functions.
    pub functions: Vec<String>,
}

/// One component of a [`CatalogSummary`].
pub struct ComponentSummary {
    /// Its type name.
    pub name: String,
    /// Whether it allows properties that it does not declare.
    pub open: bool,
    /// Its properties, by name, without `id` and `component`.
    pub properties: Vec<PropertySummary>,
    /// The keywords on the component as a whole that the `jsonschema` crate judges.
    pub handed_over: BTreeSet<&'static str>,
}

/// One property of a [`ComponentSummary`].
pub struct PropertySummary {
    /// Its key.
    pub name: String,
    /// Whether it must be present.
    pub required: bool,
    /// What may be written outright, such as `string` or `small | large`.
    pub accepts: String,
    /// The roles found in it: `child`, `template`, `binding`, `call`, `input` and `url`.
    pub roles: Vec<&'static str>,
    /// The keywords in it that the `jsonschema` crate judges.
    pub handed_over: BTreeSet<&'static str>,
}

pub(super) fn of(grammar: &Grammar, vocabulary: &Vocabulary) -> CatalogSummary {
    let shapes = &grammar.shapes;
    let component = |(name, component): (&str, &super::grammar::ComponentType)| {
        let tables = role::property_tables(shapes, component.shape, name, grammar.dialect);
        let tables: Vec<_> = tables.into_iter().map(|id| shapes.table(id)).collect();
        let members = tables.iter().flat_map(|table| {
            table
                .legal()
                .filter(|(key, _)| !role::is_legacy_key(table, key))
        });
        let members = members.filter(|(key, _)| !matches!(*key, "id" | "component"));
        let mut properties: Vec<_> = members
            .map(|(key, slot)| property(shapes, key, *slot))
            .collect();
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        properties.dedup_by(|a, b| a.name == b.name);
        ComponentSummary {
            name: name.to_owned(),
            open: tables.iter().any(|table| table.tag.has(role::OPEN)),
            properties,
            handed_over: keywords(tables.iter().flat_map(|table| &table.checks)).collect(),
        }
    };
    CatalogSummary {
        id: vocabulary.id.clone(),
        dialect: grammar.dialect,
        components: vocabulary.components.iter().map(component).collect(),
        functions: vocabulary
            .functions
            .iter()
            .flat_map(|names| names.names())
            .map(String::from)
            .collect(),
    }
}

fn keywords<'a>(checks: impl IntoIterator<Item = &'a Check>) -> impl Iterator<Item = &'static str> {
    checks.into_iter().filter_map(|check| {
        if let Check::HandedOver(handover) = check {
            Some(handover.keyword)
        } else {
            None
        }
    })
}

fn property(shapes: &Shapes, name: &str, slot: Slot) -> PropertySummary {
    let mut tag = Tag::NONE;
    let mut handed_over = BTreeSet::new();
    let mut stack = vec![slot];
    let mut seen = BTreeSet::new();
    while let Some(slot) = stack.pop() {
        tag |= slot.tag;
        let shape = shapes.shape(slot.shape);
        if seen.insert(slot.shape) {
            handed_over.extend(keywords(shape.checks.iter().map(|(_, check)| check)));
            if let Some(list) = shape.list.map(|id| &shapes.lists[id as usize]) {
                handed_over.extend(keywords(&list.checks));
                stack.extend(list.prefix.iter().chain([&list.rest]));
            }
            for table in shapes
                .branches(shape.object)
                .into_iter()
                .filter(|table| !table.tag.has(role::CALL))
            {
                handed_over.extend(keywords(&table.checks));
                stack.extend(table.legal().map(|(_, slot)| slot).chain(&table.others));
            }
        }
    }
    let roles = [
        (role::CHILD, "child"),
        (role::TEMPLATE, "template"),
        (role::BINDING, "binding"),
        (role::CALL, "call"),
        (role::INPUT, "input"),
        (role::URL, "url"),
    ];
    let roles = roles
        .into_iter()
        .filter(|(role, _)| tag.has(*role))
        .map(|(_, name)| name)
        .collect();
    PropertySummary {
        name: name.to_owned(),
        required: slot.required,
        accepts: accepts(shapes, slot),
        roles,
        handed_over,
    }
}

fn accepts(shapes: &Shapes, slot: Slot) -> String {
    let shape = shapes.shape(slot.shape);
    let kinds = if slot.tag.has(role::BINDING) {
        role::wants(slot.tag)
    } else {
        shape.kinds
    };
    let mut forms = Vec::new();
    for kind in Kind::VALUES.into_iter().filter(|&kind| kinds.has(kind)) {
        match &shape.names {
            Some(names) if kind == Kind::String => forms.extend(names.names()),
            _ => forms.extend(kind.noun().rsplit(' ').next()),
        }
    }
    forms.dedup();
    if kinds == crate::schema::Kinds::ANY {
        "any".to_owned()
    } else {
        forms.join(" | ")
    }
}
