//! A surface's components and data, for a caller to read.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Gate;
use crate::{
    protocol::{CatalogRef, path},
    sort,
    state::{self, Component, NodeId, Surface, Traits},
};

/// Data that lies deeper is given as `null`, as is any that `serde_json` does not read.
const MAX_DEPTH: usize = 128;

/// What the renderer holds for one surface, as far as the gate knows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The surface's id.
    pub id: String,
    /// Its catalog's id, if it has named one.
    pub catalog: Option<String>,
    /// The id of its root, which may not have come. A v0.8 surface has none until it is named.
    pub root: Option<String>,
    /// Its components as they were forwarded, by id.
    pub components: Map<String, Value>,
    /// Its data model.
    pub data: Value,
}

impl Gate {
    pub(super) fn existing(&self) -> impl Iterator<Item = &Surface> {
        let conversation = &self.pipeline.judge.transaction.conversation;
        conversation.surfaces().filter(|surface| surface.exists())
    }

    /// Whether a surface that this turn has changed may end it without its root, or without a child.
    pub(crate) fn lacks_components(&self) -> bool {
        let lacks_any = |surface: &Surface| {
            let graph = surface.graph();
            let is_missing = |node| graph.is_held(node) && graph.definition(node).is_none();
            !surface.has_root() || (0..graph.len() as NodeId).any(is_missing)
        };
        let mut changed = self.existing().filter(|it| it.has(Traits::CHANGED));
        changed.any(lacks_any)
    }

    /// The ids of the surfaces, sorted.
    pub fn surfaces(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.existing().map(Surface::name).collect();
        ids.sort_unstable();
        ids
    }

    pub(crate) fn has_surface(&self, id: &str) -> bool {
        self.find(id).is_some()
    }

    fn find(&self, id: &str) -> Option<&Surface> {
        let conversation = &self.pipeline.judge.transaction.conversation;
        Some(&conversation[conversation.find(id.as_bytes())?]).filter(|surface| surface.exists())
    }

    fn read(&self, surface: &Surface, component: &Component) -> Value {
        let current = self.pipeline.framer.tape().text;
        serde_json::from_slice(surface.graph().json(component, current)).unwrap_or_default()
    }

    pub(super) fn component(&self, surface: &str, id: &str) -> Option<Value> {
        let surface = self.find(surface)?;
        let graph = surface.graph();
        Some(self.read(surface, graph.definition(graph.find(id.as_bytes())?)?))
    }

    /// A copy of a surface. Within a turn it may hold what has been accepted and is still held back.
    pub fn surface(&self, id: &str) -> Option<Snapshot> {
        let judge = &self.pipeline.judge;
        let surface = self.find(id)?;
        let graph = surface.graph();
        let name = |node| String::from_utf8_lossy(graph.name(node)).into_owned();
        let components = graph.definitions();
        let components = components.map(|it| (name(it.node), self.read(surface, it)));
        let catalog_ids = judge.reader.catalogs.ids(judge.dialect());
        let catalog = match surface.header.catalog {
            CatalogRef::Known(index) => catalog_ids.get(index).map(|id| (*id).to_owned()),
            _ => None,
        };
        Some(Snapshot {
            id: id.to_owned(),
            catalog,
            root: surface.root().map(name),
            components: sort::into_map(components),
            data: to_json(surface.data().root(), MAX_DEPTH),
        })
    }
}

fn to_json(value: state::Value<'_>, levels: usize) -> Value {
    if let Some(text) = value.json() {
        return serde_json::from_slice(text).unwrap_or_default();
    }
    let Some(levels) = levels.checked_sub(1) else {
        return Value::Null;
    };
    let Some(length) = value.length() else {
        let member = |(key, value): (Cow<'_, [u8]>, _)| {
            (
                String::from_utf8_lossy(&key).into_owned(),
                to_json(value, levels),
            )
        };
        return Value::Object(sort::into_map(value.entries().map(member)));
    };
    let mut items = vec![Value::Null; length];
    for (key, value) in value.entries() {
        if let Some(item) = path::index(&key).and_then(|at| items.get_mut(at)) {
            *item = to_json(value, levels);
        }
    }
    Value::Array(items)
}
