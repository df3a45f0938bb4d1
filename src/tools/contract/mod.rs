//! A catalog or schema read as a contract that models must follow: for linting it, comparing it and teaching it.
//!
//! The gate only asks whether a value fits, and so compiles descriptions away. This keeps to the schema as written,
//! and leaves that one question to the compiled shapes.

pub mod diff;
mod example;
mod form;
pub mod lint;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde_json::{Map, Value};

pub use form::Form;

use crate::{
    Catalogs, Dialect,
    json::{Document, escape_segment},
    schema::{self, Compiler, Documents, Shapes, Tagging, keyword::alias},
};

type Schema = Map<String, Value>;

pub struct Contract {
    pub dialect: Dialect,
    documents: Arc<Documents>,
    /// The name of the definition of each component and function.
    components: BTreeMap<String, String>,
    functions: BTreeMap<String, String>,
    /// Where each schema from the author's main file stands in it, by the schema's address.
    origins: HashMap<usize, String>,
    /// The plain strings that the settings say refer to children, by component and property.
    child_properties: Vec<(String, String)>,
}

impl Contract {
    pub fn of_catalog(catalogs: &Catalogs, id: &str, dialect: Dialect) -> Option<Self> {
        let effective = catalogs.effective(id, dialect)?;
        let components = effective
            .components
            .into_iter()
            .map(|entry| {
                (
                    entry.name,
                    if dialect == Dialect::V0_8 {
                        entry.own
                    } else {
                        entry.def
                    },
                )
            })
            .collect();
        let functions = effective
            .functions
            .into_iter()
            .flatten()
            .map(|entry| (entry.name, entry.def))
            .collect();
        let documents = Arc::new(Documents::new(Arc::new(effective.schema), Vec::new()));
        let mut origins = HashMap::new();
        for (def, pointer) in effective.origins {
            locate(&documents.root["$defs"][def], pointer, &mut origins);
        }
        Some(Self {
            dialect,
            documents,
            components,
            functions,
            origins,
            child_properties: catalogs.child_properties().to_vec(),
        })
    }

    pub fn of_schema(schema: Value) -> Self {
        let documents = Arc::new(Documents::new(Arc::new(schema), Vec::new()));
        let mut origins = HashMap::new();
        locate(&documents.root, String::new(), &mut origins);
        Self {
            dialect: Dialect::V0_9,
            documents,
            components: BTreeMap::new(),
            functions: BTreeMap::new(),
            origins,
            child_properties: Vec::new(),
        }
    }

    fn def(&self, name: &str) -> &Value {
        &self.documents.root["$defs"][name]
    }

    pub fn components(&self) -> BTreeMap<&str, &Value> {
        self.components
            .iter()
            .map(|(name, def)| (name.as_str(), self.def(def)))
            .collect()
    }

    pub fn functions(&self) -> BTreeMap<&str, &Value> {
        self.functions
            .iter()
            .map(|(name, def)| (name.as_str(), self.def(def)))
            .collect()
    }

    /// What a schema stands for, if it is only a reference.
    fn target<'a>(&'a self, schema: &'a Value) -> &'a Value {
        alias(schema)
            .and_then(|reference| self.documents.resolve(reference))
            .unwrap_or(schema)
    }

    /// The pointer to a schema in the author's file, if it is from there.
    pub fn origin(&self, schema: &Schema) -> Option<&str> {
        self.origins
            .get(&std::ptr::from_ref(schema).addr())
            .map(String::as_str)
    }

    /// Tells whether values fit all of these schemas.
    fn judge(&self, schemas: &[&Value]) -> impl Fn(&Value) -> bool + use<> {
        let mut shapes = Shapes::default();
        let mut compiler = Compiler::new(&mut shapes, &self.documents, Tagging::NONE);
        let ids: Vec<_> = schemas.iter().map(|schema| compiler.add(schema)).collect();
        compiler.finish();
        move |value| {
            let fits = |document: Document| {
                ids.iter()
                    .all(|&id| !schema::fails(&shapes, document.tape(), shapes.slot(id), 0))
            };
            Document::parse(value.to_string().into(), usize::MAX).is_some_and(fits)
        }
    }
}

fn locate(value: &Value, pointer: String, origins: &mut HashMap<usize, String>) {
    match value {
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                locate(item, format!("{pointer}/{at}"), origins);
            }
        }
        Value::Object(map) => {
            for (key, value) in map {
                locate(value, format!("{pointer}/{}", escape_segment(key)), origins);
            }
            origins.insert(std::ptr::from_ref(map).addr(), pointer);
        }
        _ => {}
    }
}
