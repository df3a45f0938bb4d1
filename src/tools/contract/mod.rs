//! A catalog or schema read as a contract that models must follow: for linting it, comparing it and teaching it.
//!
//! The gate only asks whether a value fits, and so compiles descriptions away. This keeps to the schema as written,
//! and leaves that one question to the compiled shapes.

pub mod diff;
mod example;
mod form;
mod judges;
pub mod lint;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde_json::{Map, Value};

pub use form::Form;
use judges::Judges;

use crate::{
    CatalogFile, Catalogs, Dialect, OnError, Options, ToolError,
    fault::wording::{list, quote, suggest},
    json::escape_segment,
    schema::{Documents, keyword::alias},
};

type Schema = Map<String, Value>;

/// One catalog as a contract that models must follow: to teach it, lint it, and compare it with another.
///
/// ```
/// use emitgate::{CatalogFile, Catalogs, Contract, Options, PackOptions};
///
/// let catalogs = Catalogs::builtin().with(CatalogFile::ops())?;
/// let contract = Contract::new(&catalogs, None, &Options::default())?;
/// let system_prompt = contract.pack(&PackOptions::default())?;
/// assert!(system_prompt.contains("### Chart"));
/// assert_eq!(contract.lint(), []);
/// # Ok::<(), emitgate::ToolError>(())
/// ```
pub struct Contract {
    pub(crate) catalogs: Catalogs,
    /// Those that its examples and faults are judged by.
    pub(crate) options: Options,
    pub(crate) dialect: Dialect,
    id: String,
    file: CatalogFile,
    documents: Arc<Documents>,
    /// The name of the definition of each component and function.
    components: BTreeMap<String, String>,
    functions: BTreeMap<String, String>,
    /// Where each schema from the author's main file stands in it, by the schema's address.
    origins: HashMap<usize, String>,
    judges: Judges,
}

impl Contract {
    /// The catalog with this id. With none, it is the render tool's, or else the first that was given, or else the basic one, or the plain schema
    /// if `catalogs` is one. Of the options, the protocol, the tool, the rules and the limits count.
    ///
    /// # Errors
    /// If there is no such catalog for that protocol.
    pub fn new(
        catalogs: &Catalogs,
        id: Option<&str>,
        options: &Options,
    ) -> Result<Self, ToolError> {
        if let Some(schema) = catalogs.plain_schema() {
            let file = CatalogFile::new("schema", schema.clone());
            return Self::of_schema(file, options);
        }
        let id = id.or(options.tool_catalog.as_deref());
        let id = id.or_else(|| catalogs.first_id(options.protocol));
        Self::in_dialect(catalogs, id.unwrap_or_default(), None, options)
    }

    /// It is read in the options' dialect, or else in `usual`, or else in the one that it was written for.
    pub(crate) fn in_dialect(
        catalogs: &Catalogs,
        id: &str,
        usual: Option<Dialect>,
        options: &Options,
    ) -> Result<Self, ToolError> {
        let dialect = options.protocol.or(usual).or(catalogs.dialect_of(id));
        let dialect = dialect.unwrap_or(Dialect::V0_9);
        let found = catalogs
            .file(id, dialect)
            .zip(catalogs.effective(id, dialect));
        let Some((file, effective)) = found else {
            let ids: Vec<_> = catalogs.ids(dialect).into_iter().map(quote).collect();
            return Err(ToolError::Invalid(format!(
                "{} is not a catalog for {dialect}, which has {}",
                quote(id),
                list(&ids, "and", 5)
            )));
        };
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
        Ok(Self {
            catalogs: catalogs.clone(),
            options: judging(options),
            dialect,
            id: id.to_owned(),
            file,
            documents,
            components,
            functions,
            origins,
            judges: Judges::default(),
        })
    }

    pub(crate) fn of_schema(file: CatalogFile, options: &Options) -> Result<Self, ToolError> {
        let documents = Arc::new(Documents::new(Arc::new(file.json().clone()), Vec::new()));
        let mut origins = HashMap::new();
        locate(&documents.root, String::new(), &mut origins);
        Ok(Self {
            catalogs: Catalogs::schema(file.clone())?,
            options: judging(options),
            dialect: Dialect::V0_9,
            id: String::new(),
            file,
            documents,
            components: BTreeMap::new(),
            functions: BTreeMap::new(),
            origins,
            judges: Judges::default(),
        })
    }

    /// The same catalog in the place of another: under its id, and in its dialect.
    pub(crate) fn in_place_of(&self, other: &Self) -> Result<Self, ToolError> {
        let dialect = Some(other.dialect);
        let same = Self::in_dialect(&self.catalogs, &self.id, dialect, &self.options)?;
        let file = same.file.extending_like(&other.file).with_id(&other.id);
        let catalogs = same.catalogs.with(file)?;
        Self::in_dialect(&catalogs, &other.id, dialect, &self.options)
    }

    /// The id that streams use for it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The hash of its file, as [`CatalogFile::sha256`] gives it.
    pub fn sha256(&self) -> String {
        self.file.sha256()
    }

    /// The catalog as its author wrote it, or if it was given parsed, as indented JSON.
    pub fn text(&self) -> String {
        self.file.text()
    }

    /// Its text, unless it was given parsed.
    pub(crate) fn written(&self) -> Option<&str> {
        self.file.written()
    }

    /// What its author has written for models, beside the schemas.
    pub(crate) fn instructions(&self) -> Option<&str> {
        self.file.json().get("instructions")?.as_str()
    }

    /// Refuses a plain schema, which has no components to teach or to compare.
    pub(crate) fn ensure_a2ui(&self) -> Result<(), ToolError> {
        if self.catalogs.is_plain() {
            let cause = "this takes an A2UI catalog, and not a plain schema";
            return Err(ToolError::Invalid(cause.into()));
        }
        Ok(())
    }

    fn def(&self, name: &str) -> &Value {
        &self.documents.root["$defs"][name]
    }

    pub(crate) fn components(&self) -> BTreeMap<&str, &Value> {
        self.components
            .iter()
            .map(|(name, def)| (name.as_str(), self.def(def)))
            .collect()
    }

    /// The components with these names, or all if there are none.
    pub(crate) fn components_among(
        &self,
        only: &[String],
    ) -> Result<BTreeMap<&str, &Value>, ToolError> {
        let mut components = self.components();
        if let Some(name) = only
            .iter()
            .find(|name| !components.contains_key(name.as_str()))
        {
            return Err(ToolError::Invalid(format!(
                "the catalog has no component {}. {}",
                quote(name),
                suggest(name, components.keys().copied())
            )));
        }
        components.retain(|name, _| only.is_empty() || only.iter().any(|wanted| wanted == name));
        Ok(components)
    }

    pub(crate) fn functions(&self) -> BTreeMap<&str, &Value> {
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
    pub(crate) fn origin(&self, schema: &Schema) -> Option<&str> {
        self.origins
            .get(&std::ptr::from_ref(schema).addr())
            .map(String::as_str)
    }

    /// Tells whether values fit all of these schemas.
    fn judge(&self, schemas: &[&Value]) -> impl Fn(&Value) -> bool + use<> {
        let judge = self.judges.of(&self.documents, schemas);
        move |value| judge.takes(value)
    }
}

/// The options that bear on a verdict, with none that change what is read or forwarded.
fn judging(options: &Options) -> Options {
    Options {
        protocol: options.protocol,
        framing: options.framing,
        tool: options.tool.clone(),
        levels: options.levels,
        limits: options.limits,
        on_error: OnError::Reject,
        ..Options::default()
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
