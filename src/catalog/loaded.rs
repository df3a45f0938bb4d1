//! A catalog that has passed its checks, and those checks.

use std::{iter, sync::Arc};

use serde_json::{Value, json};

use super::{
    CatalogError, CatalogFile, builtin, effective,
    export::{self, Export},
    file::objects,
    role,
};
use crate::{dialect::Dialect, schema::engine};

#[derive(Debug)]
pub(crate) struct Catalog {
    pub id: String,
    pub(super) file: Arc<CatalogFile>,
    /// The catalog in that file, as it is used.
    pub(super) export: Export,
    /// The catalog that it extends, unless that is the basic one, which differs by dialect.
    base: Option<Arc<Self>>,
    pub(super) extends_basic: bool,
    pub(super) is_built_in: bool,
    /// The dialect that it was most likely written for.
    pub(super) dialect: Dialect,
    /// Whether it shows no sign of being for v0.8 or for a later dialect, and so can serve both.
    neutral: bool,
    /// What `"v1.0"` means to it, if it declares the binding or call key itself.
    pub(super) spelling: Option<Dialect>,
}

impl Catalog {
    pub(super) fn built_in(dialect: Dialect, json: Value) -> Self {
        Self {
            id: dialect.basic_catalog_id().to_owned(),
            file: Arc::new(CatalogFile::new("the basic catalog", Value::Null)),
            export: Export::unmended(json),
            base: None,
            extends_basic: false,
            is_built_in: true,
            dialect,
            neutral: false,
            spelling: None,
        }
    }

    /// Adds a file's catalogs to those that have been given, each in the place of any with its id.
    pub(super) fn add(given: &mut Vec<Arc<Self>>, file: CatalogFile) -> Result<(), CatalogError> {
        let base = base(given, &file)?;
        let file = Arc::new(file);
        for (at, export) in export::read(&file.json).into_iter().enumerate() {
            let id = file.id.as_deref().filter(|_| at == 0);
            let id = id.or(export::id(&export.json)).map(str::to_owned);
            let catalog = Self::load(file.clone(), export, id, base.clone())?;
            given.retain(|other| other.id != catalog.id);
            given.push(Arc::new(catalog));
        }
        Ok(())
    }

    fn load(
        file: Arc<CatalogFile>,
        export: Export,
        id: Option<String>,
        base: Option<Arc<Self>>,
    ) -> Result<Self, CatalogError> {
        let json = &export.json;
        let error = |pointer: &str, cause: &str| {
            Err(CatalogError::new(
                &file.name,
                &(export.within.clone() + pointer),
                cause,
            ))
        };
        let has_functions = json["functions"].is_object() || json["functions"].is_array();
        if !json
            .get("components")
            .map_or(has_functions, Value::is_object)
        {
            return error(
                "/components",
                "a catalog needs an object that maps each component's name to its schema",
            );
        }
        let Some(id) = id else {
            return error(
                "/catalogId",
                "the catalog has no id; add one, or give one when you load it",
            );
        };
        let (dialect, neutral, spelling) = match (signs(json, &file, &id), &base) {
            ((_, true, _), Some(base)) => (base.dialect, base.neutral, base.spelling),
            ((dialect, ..), Some(base)) if !base.suits(dialect) => {
                return error(
                    "",
                    &format!(
                        "it is for {dialect}, and cannot extend a catalog for {}",
                        base.dialect
                    ),
                );
            }
            ((dialect, _, None), Some(base)) if !base.neutral && dialect == Dialect::V0_9 => {
                (base.dialect, false, base.spelling)
            }
            (own, _) => own,
        };
        // A union that takes in the basic catalog's is another way of extending it.
        let takes_in_basic = objects(json)
            .filter_map(|object| object.get("$ref")?.as_str()?.split_once('#'))
            .any(|(target, pointer)| {
                builtin::is_basic(target)
                    && matches!(pointer, "/$defs/anyComponent" | "/$defs/anyFunction")
            });
        let inherits_basic = base
            .as_ref()
            .map_or(file.extends.is_some(), |base| base.extends_basic);
        let catalog = Self {
            id,
            file,
            export,
            base,
            extends_basic: inherits_basic || takes_in_basic,
            is_built_in: false,
            dialect,
            neutral,
            spelling,
        };
        catalog.check().map_err(|error| catalog.placed(error))?;
        Ok(catalog)
    }

    /// An error whose pointer starts from the file, and not from the catalog in it.
    fn placed(&self, mut error: CatalogError) -> CatalogError {
        if error.file == self.file.name {
            error.pointer.insert_str(0, &self.export.within);
        }
        error
    }

    pub(super) fn json(&self) -> &Value {
        &self.export.json
    }

    pub(super) fn mentions(&self, key: &str) -> bool {
        let documents = self.file.documents.values().chain([self.json()]);
        documents.flat_map(objects).any(|it| it.contains_key(key))
    }

    /// Itself, and then each catalog that it extends.
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |catalog| catalog.base.as_deref())
    }

    pub(super) fn suits(&self, dialect: Dialect) -> bool {
        self.neutral || (self.dialect == Dialect::V0_8) == (dialect == Dialect::V0_8)
    }

    fn check(&self) -> Result<(), CatalogError> {
        let effective = effective::build(self, self.dialect)?;
        for (schema, file, pointer) in &effective.given {
            engine::current()
                .check_part(schema)
                .map_err(|error| CatalogError::invalid(file, pointer, &error))?;
        }
        for (pattern, (file, pointer)) in &effective.patterns {
            if engine::current()
                .compile(&json!({ "pattern": pattern }), None)
                .is_err()
            {
                return Err(CatalogError::new(
                    file,
                    pointer,
                    format_args!("{pattern:?} is not a regular expression"),
                ));
            }
        }
        Ok(())
    }
}

/// The catalog that a file extends, if that is not the basic one.
fn base(given: &[Arc<Catalog>], file: &CatalogFile) -> Result<Option<Arc<Catalog>>, CatalogError> {
    let name = file.extends.as_deref();
    let Some(name) = name.filter(|name| !builtin::is_basic(name)) else {
        return Ok(None);
    };
    if let Some(base) = given.iter().find(|catalog| catalog.id == name) {
        return Ok(Some(base.clone()));
    }
    let ops = CatalogFile::ops();
    if name != "ops" && ops.id() != Some(name) {
        let cause = format_args!(
            "cannot extend {name:?}: give \"basic\", \"ops\", or the id of a catalog that comes before it"
        );
        return Err(CatalogError::new(&file.name, "", cause));
    }
    let mut loaded = Vec::new();
    Catalog::add(&mut loaded, ops)?;
    Ok(loaded.pop())
}

/// Reads from a catalog's own schemas its likely dialect, whether that is a mere guess, and its spelling.
fn signs(json: &Value, file: &CatalogFile, id: &str) -> (Dialect, bool, Option<Dialect>) {
    let mut old = json.get("styles").is_some();
    let mut later = json.get("functions").is_some();
    let mut v1 = false;
    let mut bare = false;
    let mut at = false;
    for object in file.documents.values().chain([json]).flat_map(objects) {
        let declares = |key: &str| {
            object
                .get("properties")
                .is_some_and(|properties| properties.get(key).is_some())
        };
        let reference = object
            .get("$ref")
            .and_then(Value::as_str)
            .unwrap_or_default();
        old |=
            declares("literalString") || declares("explicitList") || reference.contains("/v0_8/");
        later |= declares("component")
            || reference.contains("common_types.json")
            || reference.starts_with("Dynamic");
        v1 |= reference.contains("/v1_0/");
        if role::of_schema(object).has(role::BINDING | role::CALL) {
            at |= declares("@path") || declares("@call");
            bare |= declares("path") || declares("call");
        }
    }
    let stated = json
        .get("protocolVersion")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .trim_start_matches('v');
    v1 |= stated.starts_with('1') || id.contains("/v1_0/");
    let dialect = match () {
        () if stated == "0.8" || (old && !later) => Dialect::V0_8,
        () if at || (v1 && !bare) => Dialect::V1,
        () if v1 => Dialect::V1Draft,
        () => Dialect::V0_9,
    };
    let spelling = (bare != at && dialect != Dialect::V0_8).then_some(if at {
        Dialect::V1Sdk
    } else {
        Dialect::V1Draft
    });
    (dialect, !(old || later || v1), spelling)
}
