//! Catalogs: loading them, putting each together with its dialect, and finding the roles in the result.
//!
//! A catalog is checked when it is added. It is compiled the first time that a stream in some dialect needs it:
//! `link` makes its effective schema, `schema` compiles that, and `role` marks the children, bindings and calls.

mod builtin;
mod client;
mod effective;
mod export;
mod file;
mod function;
mod grammar;
mod hash;
mod link;
mod loaded;
mod plain;
pub(crate) mod role;
mod stand_in;
#[cfg(feature = "tools")]
mod summary;

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock, OnceLock},
};

use serde_json::Value;

pub use file::{CatalogError, CatalogFile};
pub(crate) use function::{Caller, Function};
pub(crate) use grammar::{ComponentType, Grammar, Nesting, Vocabulary};
pub(crate) use hash::{hex, sha256};
pub(crate) use loaded::Catalog;
pub(crate) use stand_in::Form;
pub use stand_in::StandIns;
#[cfg(feature = "tools")]
pub(crate) use summary::CatalogSummary;

use crate::dialect::Dialect;

/// What a [`Gate`](crate::Gate) checks messages against: the built-in catalogs and any that were added, or one plain
/// JSON Schema. It is compiled once, cheap to clone, and can be shared between threads.
///
/// ```
/// let catalog = r#"{
///     "catalogId": "harbour",
///     "components": {"Tide": {"properties": {"height": {"$ref": "DynamicNumber"}}}}
/// }"#;
/// let catalogs = emitgate::Catalogs::builtin().with_json(catalog)?;
/// # Ok::<(), emitgate::CatalogError>(())
/// ```
#[derive(Clone)]
pub struct Catalogs(Arc<Inner>);

#[derive(Default)]
struct Inner {
    given: Vec<Arc<Catalog>>,
    /// Further properties that refer to children, as pairs of component type and property.
    child_properties: Vec<(String, String)>,
    stand_ins: StandIns,
    /// The dialects whose built-in catalog is not allowed.
    without_basic: Vec<Dialect>,
    clients: client::Clients,
    grammars: [OnceLock<Arc<Grammar>>; Dialect::ALL.len()],
    /// Set when a plain schema stands in for A2UI.
    plain: Option<(Arc<Grammar>, Arc<Value>)>,
}

impl Catalogs {
    /// The basic catalog of each dialect.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<Catalogs> = LazyLock::new(|| Catalogs(Arc::default()));
        BUILTIN.clone()
    }

    /// Adds a catalog under its own id.
    ///
    /// # Errors
    /// If it is not JSON, has no id, or holds a schema that is not valid.
    pub fn with_json(self, json: impl AsRef<[u8]>) -> Result<Self, CatalogError> {
        self.with(CatalogFile::parse("catalog", json)?)
    }

    /// Adds a catalog, or each that a client's capabilities hold inline. It replaces any other of the same id, built-in or not.
    ///
    /// # Errors
    /// If it has no id, holds a schema that is not valid, or refers to one that was not given.
    pub fn with(self, file: CatalogFile) -> Result<Self, CatalogError> {
        let mut given = self.0.given.clone();
        Catalog::add(&mut given, file)?;
        Ok(self.changed(|inner| inner.given = given))
    }

    /// Says that a property which its catalog types as a plain string, or a list of them, refers to children.
    ///
    /// # Errors
    /// If no catalog added so far has that component and mentions that property.
    pub fn with_child_property(
        self,
        component: &str,
        property: &str,
    ) -> Result<Self, CatalogError> {
        if !self
            .0
            .given
            .iter()
            .flat_map(|catalog| catalog.lineage())
            .any(|catalog| catalog.mentions(component) && catalog.mentions(property))
        {
            let cause = format_args!(
                "no catalog has a component {component:?} with a property {property:?}"
            );
            return Err(CatalogError::new("the catalogs", "", cause));
        }
        Ok(self.changed(|inner| {
            inner
                .child_properties
                .push((component.to_owned(), property.to_owned()))
        }))
    }

    pub(crate) fn with_child_properties(
        self,
        all: &BTreeMap<String, Vec<String>>,
    ) -> Result<Self, CatalogError> {
        let mut pairs = all.iter().flat_map(|(component, properties)| {
            properties.iter().map(move |property| (component, property))
        });
        pairs.try_fold(self, |catalogs, (component, property)| {
            catalogs.with_child_property(component, property)
        })
    }

    /// Sets what takes the place of a broken component.
    ///
    /// # Errors
    /// If no catalog added so far allows one of them.
    pub fn with_stand_ins(self, stand_ins: StandIns) -> Result<Self, CatalogError> {
        if stand_ins == self.0.stand_ins {
            return Ok(self);
        }
        let catalogs = self.changed(|inner| inner.stand_ins = stand_ins);
        let StandIns {
            text, container, ..
        } = &catalogs.0.stand_ins;
        let sorts = [
            (text, false, "text: give a component with no id"),
            (
                container,
                true,
                "container: give a component with no id, and \"$children\" for its children",
            ),
        ];
        for (component, is_container, advice) in sorts {
            let Some(component) = component else { continue };
            let takes = |dialect| {
                catalogs
                    .grammar(dialect)
                    .takes_stand_in(component, is_container)
            };
            if !Dialect::ALL.into_iter().any(takes) {
                let cause = format_args!("no catalog allows the {advice}");
                return Err(CatalogError::new("the stand-ins", "", cause));
            }
        }
        Ok(catalogs)
    }

    /// Replaces A2UI with a JSON Schema of any draft. Each top-level JSON value is then one message, and only
    /// syntax and schema faults apply.
    ///
    /// # Errors
    /// If the schema is not valid, or refers to a document that was not given.
    pub fn schema(file: CatalogFile) -> Result<Self, CatalogError> {
        let source = file.into_schema()?;
        let plain = Some((
            Arc::new(Grammar::plain(source.clone())),
            source.root.clone(),
        ));
        Ok(Self(Arc::new(Inner {
            plain,
            ..Inner::default()
        })))
    }

    /// The ids that a stream in this dialect may use, given catalogs first.
    pub(crate) fn ids(&self, dialect: Dialect) -> Vec<&str> {
        self.for_dialect(dialect)
            .map(|catalog| catalog.id.as_str())
            .collect()
    }

    /// The dialect that a catalog was most likely written for.
    pub fn dialect_of(&self, id: &str) -> Option<Dialect> {
        let given = self
            .0
            .given
            .iter()
            .find(|catalog| catalog.id == id)
            .map(|catalog| catalog.dialect);
        given.or_else(|| {
            Dialect::ALL
                .into_iter()
                .rev()
                .find(|dialect| dialect.basic_catalog_id() == id)
        })
    }

    /// One self-contained JSON Schema for a message that uses this catalog: the envelope, the common types and the
    /// catalog put together. A stateless gate gives the same verdicts as it does, with `format` asserted.
    pub fn effective_schema(&self, id: &str, dialect: Dialect) -> Option<Value> {
        self.effective(id, dialect)
            .map(|effective| effective.schema)
    }

    pub(crate) fn effective(&self, id: &str, dialect: Dialect) -> Option<effective::Effective<'_>> {
        effective::build(
            self.for_dialect(dialect).find(|catalog| catalog.id == id)?,
            dialect,
        )
        .ok()
    }

    #[cfg(feature = "tools")]
    pub(crate) fn file(&self, id: &str, dialect: Dialect) -> Option<CatalogFile> {
        let catalog = self.for_dialect(dialect).find(|it| it.id == id)?;
        Some(match catalog.is_built_in {
            true => CatalogFile::new(&catalog.file.name, catalog.json().clone()),
            false => CatalogFile::clone(&catalog.file),
        })
    }

    /// What was put right in a catalog when it was loaded, in sentences.
    #[cfg(feature = "cli")]
    pub(crate) fn mends(&self, id: &str) -> Vec<String> {
        let catalog = self.0.given.iter().filter(|catalog| catalog.id == id);
        let mends = catalog.flat_map(|catalog| &catalog.export.mends);
        mends.map(ToString::to_string).collect()
    }

    /// The pairs of component type and property that have been said to refer to children.
    #[cfg(feature = "tools")]
    pub(crate) fn child_properties(&self) -> &[(String, String)] {
        &self.0.child_properties
    }

    /// A catalog's components and functions as the gate understands them.
    #[cfg(feature = "tools")]
    pub(crate) fn summary(&self, id: &str, dialect: Dialect) -> Option<CatalogSummary> {
        let grammar = self.grammar(dialect);
        grammar
            .vocabularies
            .iter()
            .find(|vocabulary| vocabulary.id == id)
            .map(|found| summary::of(grammar, found))
    }

    /// The plain schema, or else the effective schema of each catalog in each dialect.
    #[cfg(feature = "cli")]
    pub(crate) fn schemas(&self) -> impl Iterator<Item = Value> {
        let dialects = Dialect::ALL.into_iter().filter(|_| !self.is_plain());
        let effective = dialects.flat_map(move |dialect| {
            self.ids(dialect)
                .into_iter()
                .filter_map(move |id| self.effective_schema(id, dialect))
        });
        effective.chain(self.0.plain.iter().map(|plain| Value::clone(&plain.1)))
    }

    #[cfg(feature = "tools")]
    pub(crate) fn plain_schema(&self) -> Option<&Value> {
        Some(&self.0.plain.as_ref()?.1)
    }

    /// The first catalog that was given, or else the basic one.
    #[cfg(feature = "tools")]
    pub(crate) fn first_id(&self, protocol: Option<Dialect>) -> Option<&str> {
        let first_given = self.0.given.first().map(|catalog| catalog.dialect);
        let preferred = protocol.or(first_given).unwrap_or(Dialect::V0_9);
        // A client may have only the basic catalog of another dialect.
        let others = Dialect::ALL.into_iter().filter(|_| protocol.is_none());
        std::iter::once(preferred)
            .chain(others)
            .flat_map(|dialect| self.for_dialect(dialect))
            .find(|catalog| !std::ptr::eq(*catalog, builtin::empty()))
            .map(|catalog| catalog.id.as_str())
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.0.plain.is_some()
    }

    #[inline]
    pub(crate) fn grammar(&self, dialect: Dialect) -> &Arc<Grammar> {
        let compile = || {
            Arc::new(Grammar::compile(
                dialect,
                self.for_dialect(dialect),
                &self.0.child_properties,
                &self.0.stand_ins,
            ))
        };
        self.0.plain.as_ref().map_or_else(
            || self.0.grammars[dialect as usize].get_or_init(compile),
            |plain| &plain.0,
        )
    }

    /// What `"v1.0"` means, if the given catalogs settle it by declaring the binding or call key themselves.
    pub(crate) fn declared_spelling(&self) -> Option<Dialect> {
        let mut spellings = self.0.given.iter().filter_map(|catalog| catalog.spelling);
        spellings
            .next()
            .filter(|first| spellings.all(|other| other == *first))
    }

    fn for_dialect(&self, dialect: Dialect) -> impl Iterator<Item = &Catalog> {
        let given = self
            .0
            .given
            .iter()
            .map(|catalog| &**catalog)
            .filter(move |catalog| catalog.suits(dialect));
        let replaced = given
            .clone()
            .any(|catalog| catalog.id == dialect.basic_catalog_id());
        let last = match self.0.without_basic.contains(&dialect) {
            false => (!replaced).then(|| builtin::basic(dialect)),
            // A grammar is made of catalogs, so there must be one.
            true => given.clone().next().is_none().then(builtin::empty),
        };
        given.chain(last)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn uncompiled(&self) -> Self {
        self.clone().changed(|_| ())
    }

    fn changed(self, change: impl FnOnce(&mut Inner)) -> Self {
        let Inner {
            given,
            child_properties,
            stand_ins,
            without_basic,
            plain,
            ..
        } = &*self.0;
        let mut inner = Inner {
            given: given.clone(),
            child_properties: child_properties.clone(),
            stand_ins: stand_ins.clone(),
            without_basic: without_basic.clone(),
            plain: plain.clone(),
            ..Inner::default()
        };
        change(&mut inner);
        Self(Arc::new(inner))
    }
}

/// Catalogs as the bindings describe them. This is not part of the library's API.
#[doc(hidden)]
#[derive(serde::Deserialize)]
pub struct Recipe {
    files: Vec<CatalogFile>,
    schema: Option<CatalogFile>,
    child_properties: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    stand_ins: StandIns,
}

impl Recipe {
    pub fn compile(self) -> Result<Catalogs, CatalogError> {
        let catalogs = self
            .schema
            .map_or_else(|| Ok(Catalogs::builtin()), Catalogs::schema)?;
        self.files
            .into_iter()
            .try_fold(catalogs, Catalogs::with)?
            .with_child_properties(&self.child_properties)?
            .with_stand_ins(self.stand_ins)
    }
}

impl Default for Catalogs {
    fn default() -> Self {
        Self::builtin()
    }
}

impl fmt::Debug for Catalogs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Catalogs")
            .field(
                &self
                    .0
                    .given
                    .iter()
                    .map(|catalog| &catalog.id)
                    .collect::<Vec<_>>(),
            )
            .finish()
    }
}
