//! Everything that a stream in one dialect is matched against.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{Catalog, Function, StandIns, effective, link::THEME, role, stand_in::Forms};
use crate::{
    dialect::Dialect,
    json::Kind,
    schema::{Compiler, Documents, Names, Object, ShapeId, Shapes, Slot, Table, Tag, Tagging},
};

/// Which component types may stand above and below one. `None` allows any.
#[derive(Debug, Clone)]
pub struct Nesting {
    pub parents: Option<Vec<String>>,
    pub children: Option<Vec<String>>,
}

impl Nesting {
    pub(super) fn of(component: &Value) -> Option<Self> {
        // The official renderer takes an empty list to allow anything.
        let list = |key| {
            let names = component
                .get(key)?
                .as_array()
                .filter(|names| !names.is_empty())?;
            Some(
                names
                    .iter()
                    .filter_map(|name| name.as_str().map(String::from))
                    .collect(),
            )
        };
        let parents = list("allowedParents");
        let children = list("allowedChildren");
        (parents.is_some() || children.is_some()).then_some(Self { parents, children })
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ComponentType {
    pub shape: ShapeId,
    pub object: Object,
    /// An index into [`Grammar::nestings`].
    pub nesting: Option<u16>,
    /// How many of `id` and `component` it requires, if any id and its own name are all that it asks of them.
    pub required_in_head: Option<u8>,
}

/// One compiled catalog.
#[derive(Debug)]
pub struct Vocabulary {
    pub id: String,
    pub components: Names<ComponentType>,
    /// `None` if the catalog does not list its functions.
    pub functions: Option<Names<Function>>,
    pub call: Object,
    pub theme: Object,
    /// Chosen when first needed.
    pub(super) stand_ins: OnceLock<Forms>,
}

impl Vocabulary {
    pub fn function(&self, name: &[u8]) -> Option<&Function> {
        self.functions.as_ref()?.get(name)
    }

    pub fn has_function(&self, name: &[u8]) -> bool {
        name == b"@index"
            || self
                .functions
                .as_ref()
                .is_none_or(|functions| functions.get(name).is_some())
    }
}

#[derive(Debug)]
pub struct Grammar {
    pub dialect: Dialect,
    pub shapes: Shapes,
    pub message: Slot,
    /// Given catalogs first, then the built-in one.
    pub vocabularies: Vec<Vocabulary>,
    pub nestings: Vec<Nesting>,
    /// The stand-ins that the user has given.
    pub(super) given: StandIns,
}

impl Grammar {
    pub(super) fn plain(source: Arc<Documents>) -> Self {
        let mut shapes = Shapes::default();
        let mut compiler = Compiler::new(&mut shapes, &source, Tagging::NONE);
        let root = compiler.add(&source.root);
        compiler.finish();
        Self {
            dialect: Dialect::V0_9,
            message: shapes.slot(root),
            shapes,
            vocabularies: Vec::new(),
            nestings: Vec::new(),
            given: StandIns::default(),
        }
    }

    pub(super) fn compile<'c>(
        dialect: Dialect,
        catalogs: impl Iterator<Item = &'c Catalog>,
        child_properties: &[(String, String)],
        stand_ins: &StandIns,
    ) -> Self {
        let mut grammar = Self {
            dialect,
            shapes: Shapes::default(),
            message: Slot::default(),
            vocabularies: Vec::new(),
            nestings: Vec::new(),
            given: stand_ins.clone(),
        };
        catalogs.for_each(|catalog| grammar.add(catalog, child_properties));
        grammar
    }

    fn add(&mut self, catalog: &Catalog, child_properties: &[(String, String)]) {
        // Linking was proved on loading, and references fall back across dialects, so it fails for none.
        let Ok(effective) = effective::build(catalog, self.dialect) else {
            return;
        };
        let source = Arc::new(Documents::new(Arc::new(effective.schema), Vec::new()));
        let def = |name: &str| &source.root["$defs"][name];
        let hosted = if self.dialect.is_v1() {
            role::FUNCTION
        } else {
            Tag::NONE
        };
        let tagging = Tagging {
            tag: role::of_schema,
            deferred: role::COMPONENT | role::THEME,
            hosted,
        };
        let first_table = self.shapes.tables.len();
        let first_list = self.shapes.lists.len();

        let mut compiler = Compiler::new(&mut self.shapes, &source, tagging);
        let components: Vec<_> = effective
            .components
            .iter()
            .map(|entry| compiler.add(def(&entry.def)))
            .collect();
        let call = effective
            .call
            .map_or(Shapes::ANY, |call| compiler.add(def(&call)));
        let listed = effective.functions.iter().flatten();
        let calls: Vec<_> = listed.map(|entry| compiler.add(def(&entry.def))).collect();
        let theme = compiler.add(def(THEME));
        let message = compiler.add(&source.root);
        compiler.finish();

        role::assign(
            &mut self.shapes,
            first_table,
            first_list,
            !catalog.is_built_in,
        );
        let mut types = Vec::new();
        for (entry, shape) in effective.components.iter().zip(components) {
            let children = child_properties
                .iter()
                .filter(|(component, _)| *component == entry.name);
            let children: Vec<_> = children.map(|(_, property)| property.as_str()).collect();
            role::assign_component(
                &mut self.shapes,
                shape,
                &entry.name,
                self.dialect,
                &children,
            );
            role::assign_legacy_keys(&mut self.shapes, shape, &entry.legacy_keys);
            let nesting = entry.nesting.clone().map(|nesting| {
                self.nestings.push(nesting);
                (self.nestings.len() - 1) as u16
            });
            if self.shapes.shape(shape).kinds.has(Kind::Object) {
                types.push((
                    entry.name.as_str(),
                    ComponentType {
                        shape,
                        object: self.shapes.shape(shape).object,
                        nesting,
                        required_in_head: self.required_in_head(shape),
                    },
                ));
            }
        }
        self.message = self.shapes.slot(message);
        let functions = effective.functions.map(|entries| {
            Names::new(entries.iter().zip(calls).map(|(entry, call)| {
                (
                    entry.name.as_str(),
                    Function {
                        arguments: self.arguments_table(call),
                        ..entry.function
                    },
                )
            }))
        });
        self.vocabularies.push(Vocabulary {
            id: catalog.id.clone(),
            components: Names::new(types),
            functions,
            call: self.shapes.usual(self.shapes.shape(call).object),
            theme: self.shapes.shape(theme).object,
            stand_ins: OnceLock::new(),
        });
    }

    fn required_in_head(&self, component: ShapeId) -> Option<u8> {
        let Object::Table(table) = self.shapes.shape(component).object else {
            return None;
        };
        let required = |key: &[u8], roles: Tag| {
            let slot = self.shapes.table(table).members.get(key)?;
            let is_plain = slot.tag == roles && !slot.forbidden && !slot.watched;
            (is_plain && slot.passing.has(Kind::String)).then_some(u8::from(slot.required))
        };
        Some(required(b"id", role::ID)? + required(b"component", Tag::NONE)?)
    }

    /// The table of a call's arguments, if they have just one form.
    fn arguments_table(&self, call: ShapeId) -> Option<u32> {
        let only_table = |shape: ShapeId| match self.shapes.usual(self.shapes.shape(shape).object) {
            Object::Table(id) => Some(id),
            _ => None,
        };
        only_table(
            self.shapes
                .table(only_table(call)?)
                .members
                .get(b"args")?
                .shape,
        )
    }

    /// The tables of a type's own keys, in the catalog at an index or else in the first that has it.
    pub fn tables_of(&self, name: &str, catalog: Option<usize>) -> Vec<&Table> {
        let preferred = catalog.and_then(|index| self.vocabularies.get(index));
        let mut vocabularies = preferred.into_iter().chain(&self.vocabularies);
        let Some(found) = vocabularies.find_map(|all| all.components.get(name.as_bytes())) else {
            return Vec::new();
        };
        let tables = role::property_tables(&self.shapes, found.shape, name, self.dialect);
        tables.iter().map(|&id| self.shapes.table(id)).collect()
    }

    pub fn catalog_index(&self, id: &[u8]) -> Option<usize> {
        self.vocabularies
            .iter()
            .position(|vocabulary| vocabulary.id.as_bytes() == id)
            .filter(|_| !id.is_empty())
    }
}
