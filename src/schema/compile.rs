//! The second pass: forms to shapes.

use std::sync::Arc;

use hashbrown::HashMap;
use serde_json::{Map, Value, json};

use super::{
    Check, Documents, Handover, Hosted, Kinds, Names, Object, Shape, ShapeId, Shapes, Slot, Table,
    Tag,
    keyword::{FALSE, TRUE, alias},
    normal::{Form, Normalizer, TooHard},
    shape::List,
};
use crate::{json::Kind, sort};

/// The most key patterns in one table, which has a slot for each set of them.
const MAX_PATTERNS: usize = 4;
/// The most combinations of schemas that get a shape. Past it, the rest are handed over.
const MAX_SHAPES: usize = 200_000;

/// How a host marks the schemas that it cares about.
#[derive(Clone, Copy)]
pub struct Tagging {
    pub tag: fn(&Map<String, Value>) -> Tag,
    /// A schema with one of these tags is not compiled: it stands for an object whose table the host picks.
    pub deferred: Tag,
    /// For an object with one of these tags, the host may pick another table than the schema's.
    pub hosted: Tag,
}

impl Tagging {
    pub const NONE: Self = Self {
        tag: |_| Tag::NONE,
        deferred: Tag::NONE,
        hosted: Tag::NONE,
    };
}

/// Adds the schemas of one set of documents to the shapes.
pub struct Compiler<'s> {
    pub(super) shapes: &'s mut Shapes,
    pub(super) normalizer: Normalizer<'s>,
    /// The shape for each combination of schemas, known by their addresses.
    known: HashMap<Vec<*const Value>, ShapeId>,
    /// Shapes that have an id and are still to be built. Schemas may be recursive; building is not.
    queue: Vec<(ShapeId, Vec<&'s Value>)>,
    first_table: usize,
    first_list: usize,
}

impl<'s> Compiler<'s> {
    pub fn new(shapes: &'s mut Shapes, documents: &'s Arc<Documents>, tagging: Tagging) -> Self {
        let first_table = shapes.tables.len();
        let first_list = shapes.lists.len();
        let normalizer = Normalizer::new(documents, tagging);
        Self {
            shapes,
            normalizer,
            known: HashMap::new(),
            queue: Vec::new(),
            first_table,
            first_list,
        }
    }

    /// The id that a schema within the documents will have once [`Compiler::finish`] has run.
    pub fn add(&mut self, schema: &'s Value) -> ShapeId {
        self.slot(vec![schema]).shape
    }

    pub fn finish(mut self) {
        while let Some((id, schemas)) = self.queue.pop() {
            let built = if self.known.len() > MAX_SHAPES {
                Err(TooHard)
            } else {
                self.build(&schemas)
            };
            self.shapes.shapes[id as usize] =
                built.unwrap_or_else(|TooHard| self.hand_over(&schemas));
        }
        let Shapes {
            shapes,
            tables,
            lists,
            ..
        } = self.shapes;
        let members = tables[self.first_table..].iter_mut().flat_map(|table| {
            table
                .members
                .iter_mut()
                .map(|(_, slot)| slot)
                .chain(&mut table.others)
        });
        let items = lists[self.first_list..]
            .iter_mut()
            .flat_map(|list| list.prefix.iter_mut().chain([&mut list.rest]));
        for slot in members.chain(items) {
            let shape = &shapes[slot.shape as usize];
            slot.tag = shape.tag;
            slot.passing = shape.passing();
        }
    }

    /// The slot for a value that must fit all of `schemas`.
    pub(super) fn slot(&mut self, mut schemas: Vec<&'s Value>) -> Slot {
        for schema in &mut schemas {
            *schema = self.through_aliases(schema);
        }
        schemas.retain(|schema| {
            **schema != TRUE && schema.as_object().is_none_or(|map| !map.is_empty())
        });
        let mut addresses: Vec<_> = schemas
            .iter()
            .map(|schema| std::ptr::from_ref(*schema))
            .collect();
        addresses.sort_unstable();
        addresses.dedup();
        let forbidden = schemas.contains(&&FALSE);
        if schemas.is_empty() {
            return Slot {
                shape: Shapes::ANY,
                ..Slot::default()
            };
        }
        let shape = *self.known.entry(addresses).or_insert_with(|| {
            let id = self.shapes.shapes.len() as ShapeId;
            self.shapes.shapes.push(Shape::default());
            self.queue.push((id, schemas));
            id
        });
        Slot {
            shape,
            forbidden,
            ..Slot::default()
        }
    }

    /// Follows references that add nothing, so that every use of a definition shares its shape.
    fn through_aliases(&mut self, mut schema: &'s Value) -> &'s Value {
        for _ in 0..16 {
            let Some(target) =
                alias(schema).and_then(|reference| self.normalizer.target(reference))
            else {
                break;
            };
            schema = target;
        }
        schema
    }

    fn build(&mut self, schemas: &[&'s Value]) -> Result<Shape, TooHard> {
        let tagging = self.normalizer.tagging;
        let mut tags = schemas
            .iter()
            .filter_map(|schema| schema.as_object().map(tagging.tag));
        if let Some(tag) = tags.find(|tag| tag.has(tagging.deferred)) {
            let object = self.hosted(tag, Object::Free);
            return Ok(Shape {
                kinds: Kinds::NONE.with(Kind::Object),
                tag,
                object,
                ..Shape::default()
            });
        }
        let mut shape = Shape::default();
        for kind in Kind::VALUES {
            let mut forms = self.normalizer.forms(schemas, kind, true)?;
            shape.tag = forms
                .iter()
                .fold(shape.tag, |tag, form| tag | form.tag | form.loose);
            let Some(form) = forms.first() else { continue };
            shape.kinds = shape.kinds.with(kind);
            match kind {
                Kind::Array => shape.list = self.list(form),
                Kind::Object => {
                    shape.object = self.object(&forms).or_else(|TooHard| {
                        forms = self.normalizer.forms(schemas, kind, false)?;
                        self.object(&forms)
                    })?;
                }
                _ => {
                    shape.names = shape.names.or(form
                        .names
                        .as_ref()
                        .map(|names| Names::new(names.iter().map(|name| (*name, ())))));
                    shape
                        .checks
                        .extend(in_order(form).into_iter().map(|check| (kind, check)));
                }
            }
        }
        Ok(shape)
    }

    /// A shape that leaves everything to the `jsonschema` crate.
    fn hand_over(&mut self, schemas: &[&'s Value]) -> Shape {
        if schemas.contains(&&FALSE) {
            return Shape::default();
        }
        let whole = |schema: &&Value| {
            Check::HandedOver(Handover::whole(self.normalizer.documents, schema, "$ref"))
        };
        let mut form = Form::default();
        form.checks = schemas.iter().map(whole).collect();
        let scalars = Kind::VALUES.into_iter().filter(|kind| !kind.is_container());
        Shape {
            kinds: Kinds::ANY,
            checks: scalars
                .flat_map(|kind| form.checks.iter().map(move |check| (kind, check.clone())))
                .collect(),
            list: self.list(&form),
            object: self.table(&form).unwrap_or_default(),
            ..Shape::default()
        }
    }

    fn list(&mut self, form: &Form<'s>) -> Option<u32> {
        if form.is_trivial() {
            return None;
        }
        let mut at = |position: usize| {
            self.slot(
                form.items
                    .iter()
                    .map(|items| items.prefix.get(position).unwrap_or(items.rest))
                    .collect(),
            )
        };
        let length = form
            .items
            .iter()
            .map(|items| items.prefix.len())
            .max()
            .unwrap_or(0);
        let prefix = (0..length).map(&mut at).collect();
        let rest = at(length);
        let max_items = form.max_items.unwrap_or(u64::MAX).min(if rest.forbidden {
            length as u64
        } else {
            u64::MAX
        });
        self.shapes.lists.push(List {
            prefix,
            rest,
            max_items,
            checks: in_order(form),
        });
        Some(self.shapes.lists.len() as u32 - 1)
    }

    pub(super) fn table(&mut self, form: &Form<'s>) -> Result<Object, TooHard> {
        if form.is_trivial() && form.loose_members.is_empty() {
            return Ok(Object::Free);
        }
        let patterns = patterns(form);
        if patterns.len() > MAX_PATTERNS {
            return Err(TooHard);
        }
        let mut members = Vec::new();
        for key in keys(form) {
            let schemas = self.member(form, key);
            members.push((
                key,
                Slot {
                    required: form.required.contains(&key),
                    ..self.slot(schemas)
                },
            ));
        }
        for &(key, schema) in &form.loose_members {
            if self.member(form, key).iter().all(|schema| **schema == TRUE) {
                // Where the branches disagree, only the key's name can give it a role.
                let is_agreed = form
                    .loose_members
                    .iter()
                    .all(|other| other.0 != key || other.1 == schema);
                let schema = if is_agreed { schema } else { &TRUE };
                members.retain(|(other, _)| *other != key);
                members.push((
                    key,
                    Slot {
                        required: form.required.contains(&key),
                        ..self.tags_only(schema)
                    },
                ));
            }
        }
        let others = (0..1_usize << patterns.len()).map(|set| {
            let matches = |pattern: &str| {
                patterns
                    .iter()
                    .position(|known| *known == pattern)
                    .is_some_and(|at| set >> at & 1 == 1)
            };
            self.slot(schemas_for(form, None, matches))
        });
        let others = others.collect();
        Ok(Object::Table(self.push_table(
            form.tag,
            members,
            &patterns,
            others,
            in_order(form),
        )))
    }

    /// A slot that takes any value, with the tags of a schema.
    fn tags_only(&mut self, schema: &'s Value) -> Slot {
        let forms =
            [Kind::String, Kind::Object].map(|kind| self.normalizer.forms(&[schema], kind, true));
        let tag = forms
            .iter()
            .flatten()
            .flatten()
            .fold(Tag::NONE, |tag, form| tag | form.tag | form.loose);
        self.shapes.shapes.push(Shape {
            kinds: Kinds::ANY,
            tag,
            ..Shape::default()
        });
        self.shapes.slot(self.shapes.shapes.len() as ShapeId - 1)
    }

    pub(super) fn push_table(
        &mut self,
        tag: Tag,
        members: Vec<(&str, Slot)>,
        patterns: &[&str],
        others: Vec<Slot>,
        checks: Vec<Check>,
    ) -> u32 {
        let required = members.iter().filter(|(_, slot)| slot.required).count() as u32;
        let patterns = patterns
            .iter()
            .map(|pattern| self.pattern(pattern))
            .collect();
        self.shapes.tables.push(Table {
            tag,
            members: Names::new(members),
            required,
            patterns,
            others,
            is_stray: false,
            checks,
        });
        self.shapes.tables.len() as u32 - 1
    }

    pub(super) fn hosted(&mut self, tag: Tag, usual: Object) -> Object {
        self.shapes.hosted.push(Hosted { tag, usual });
        Object::Hosted(self.shapes.hosted.len() as u32 - 1)
    }

    fn pattern(&mut self, pattern: &str) -> Arc<Handover> {
        self.normalizer
            .leaf("pattern", json!({ "pattern": pattern }))
    }

    /// The schemas that the value under a key must fit.
    pub(super) fn member(&mut self, form: &Form<'s>, key: &str) -> Vec<&'s Value> {
        schemas_for(form, Some(key), |pattern| {
            self.pattern(pattern).accepts_string(key)
        })
    }
}

/// The checks of a form, the specific ones first.
fn in_order(form: &Form<'_>) -> Vec<Check> {
    let mut checks = form.checks.clone();
    sort::by_key(
        &mut checks,
        |check| matches!(check, Check::HandedOver(handover) if handover.is_compound()),
    );
    checks
}

/// Every key that a form names or requires, once.
pub(super) fn keys<'s>(form: &Form<'s>) -> Vec<&'s str> {
    let named = form
        .members
        .iter()
        .flat_map(|members| members.named.iter().map(|(key, _)| *key));
    sorted(named.chain(form.required.iter().copied()))
}

pub(super) fn patterns<'s>(form: &Form<'s>) -> Vec<&'s str> {
    sorted(
        form.members
            .iter()
            .flat_map(|members| members.patterns.iter().map(|(pattern, _)| *pattern)),
    )
}

pub(super) fn sorted<'s>(names: impl Iterator<Item = &'s str>) -> Vec<&'s str> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The schemas for a key, or with `None` for one that the form does not name.
pub(super) fn schemas_for<'s>(
    form: &Form<'s>,
    key: Option<&str>,
    mut matches: impl FnMut(&str) -> bool,
) -> Vec<&'s Value> {
    let mut schemas = Vec::new();
    for members in &form.members {
        let before = schemas.len();
        schemas.extend(
            members
                .named
                .iter()
                .filter(|(name, _)| Some(*name) == key)
                .map(|(_, schema)| *schema),
        );
        schemas.extend(
            members
                .patterns
                .iter()
                .filter(|(pattern, _)| matches(pattern))
                .map(|(_, schema)| *schema),
        );
        if schemas.len() == before {
            schemas.extend(members.other);
        }
    }
    schemas
}
