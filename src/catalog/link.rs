//! Gathers schemas from several documents into the `$defs` of one, wherever their `$ref`s lead.
//!
//! Catalogs refer to the common types and the basic catalog in many ways. All of them end here as `#/$defs/NAME`.

use std::collections::{BTreeMap, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::{Catalog, CatalogError, builtin, file};
use crate::{dialect::Dialect, schema::subschemas_mut};

/// The definitions that the effective schema makes itself, whatever the catalog says.
pub const ANY_COMPONENT: &str = "anyComponent";
pub const ANY_FUNCTION: &str = "anyFunction";
pub const THEME: &str = "theme";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Document<'c> {
    Envelope,
    Common(Dialect),
    Basic(Dialect),
    /// The catalog itself at 0, and after it those that it extends.
    Catalog(usize),
    /// A further file of one of those.
    File(usize, &'c str),
}

pub struct Linker<'c> {
    lineage: Vec<&'c Catalog>,
    dialect: Dialect,
    pub defs: Map<String, Value>,
    names: HashMap<(Document<'c>, String), String>,
    taken: HashSet<String>,
    queue: Vec<(String, Document<'c>, String, Value)>,
    /// The schemas taken from the user's files, each with its file and pointer.
    pub given: Vec<(&'c Value, &'c str, String)>,
    /// The patterns in those, each with the file and pointer of one use.
    pub patterns: BTreeMap<String, (&'c str, String)>,
}

pub fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

impl<'c> Linker<'c> {
    pub fn new(catalog: &'c Catalog, dialect: Dialect) -> Self {
        let taken = [ANY_COMPONENT, ANY_FUNCTION, THEME]
            .map(String::from)
            .into();
        let (defs, names, queue, given, patterns) = Default::default();
        Self {
            lineage: catalog.lineage().collect(),
            dialect,
            defs,
            names,
            taken,
            queue,
            given,
            patterns,
        }
    }

    pub fn json(&self, document: Document<'c>) -> &'c Value {
        match document {
            Document::Envelope => builtin::envelope(self.dialect),
            Document::Common(dialect) => builtin::common_types(dialect),
            Document::Basic(dialect) => builtin::basic(dialect).json(),
            Document::Catalog(level) => self.lineage[level].json(),
            Document::File(level, name) => &self.lineage[level].file.documents[name],
        }
    }

    /// The catalog, and then those that it extends.
    pub fn catalogs(&self) -> Vec<Document<'c>> {
        let basic = self.lineage[0]
            .extends_basic
            .then_some(Document::Basic(self.dialect));
        let own = (0..self.lineage.len()).map(Document::Catalog);
        own.chain(basic).collect()
    }

    /// The name of a document, if the user gave it.
    fn given_name(&self, document: Document<'c>) -> Option<&'c str> {
        match document {
            Document::Catalog(level) if !self.lineage[level].is_built_in => {
                Some(&self.lineage[level].file.name)
            }
            Document::File(_, name) => Some(name),
            _ => None,
        }
    }

    pub fn error(&self, document: Document<'c>, pointer: &str, cause: &str) -> CatalogError {
        CatalogError::new(
            self.given_name(document)
                .unwrap_or(&self.lineage[0].file.name),
            pointer,
            cause,
        )
    }

    /// A name for a definition that no other has, and that needs no escaping in a `$ref`.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.replace(
            |c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c),
            "_",
        );
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// Takes in the schema at a pointer, and gives the name of its definition.
    pub fn import(&mut self, document: Document<'c>, pointer: &str) -> Option<String> {
        let key = (document, pointer.to_owned());
        if let Some(name) = self.names.get(&key) {
            return Some(name.clone());
        }
        let schema = self.json(document).pointer(pointer)?;
        let prefix = match document {
            Document::Envelope => "envelope",
            Document::Common(_) => "common",
            Document::Basic(_) => "basic",
            Document::Catalog(0) => "catalog",
            Document::Catalog(_) => "base",
            Document::File(_, name) => name,
        };
        let name = self.fresh_name(&format!(
            "{prefix}{}",
            pointer.trim_start_matches("/$defs").replace('/', ".")
        ));
        self.given.extend(
            self.given_name(document)
                .map(|file| (schema, file, pointer.to_owned())),
        );
        self.queue
            .push((name.clone(), document, pointer.to_owned(), schema.clone()));
        self.names.insert(key, name.clone());
        Some(name)
    }

    pub fn origins(&self) -> Vec<(String, String)> {
        let own = self
            .names
            .iter()
            .filter(|((document, _), _)| *document == Document::Catalog(0));
        let within = &self.lineage[0].export.within;
        own.map(|((_, pointer), name)| (name.clone(), format!("{within}{pointer}")))
            .collect()
    }

    /// Takes in everything that the imports so far refer to.
    pub fn finish(&mut self) -> Result<(), CatalogError> {
        while let Some((name, document, pointer, mut schema)) = self.queue.pop() {
            self.rewrite(&mut schema, document, &pointer)?;
            if let (Some(map), Some((_, own_name))) = (
                schema.as_object_mut(),
                pointer
                    .split_once("defs/")
                    .or(pointer.split_once("definitions/")),
            ) {
                recognise(map, own_name, self.dialect);
            }
            self.defs.insert(name, schema);
        }
        Ok(())
    }

    /// Points the references in a copied schema at their new definitions.
    pub fn rewrite(
        &mut self,
        schema: &mut Value,
        document: Document<'c>,
        pointer: &str,
    ) -> Result<(), CatalogError> {
        let Some(map) = schema.as_object_mut() else {
            return Ok(());
        };
        map.retain(|keyword, _| {
            !matches!(
                keyword.as_str(),
                "$id" | "$schema" | "$anchor" | "$defs" | "definitions"
            )
        });
        if let Some(Value::String(target)) = map.get_mut("$ref") {
            let Some(name) = self.follow(document, target) else {
                let cause = format!(
                    "{target:?} leads nowhere; nothing is fetched, so every document must be given"
                );
                return Err(self.error(document, &format!("{pointer}/$ref"), &cause));
            };
            *target = format!("#/$defs/{name}");
        }
        let file = self.given_name(document);
        if let Some(file) = file {
            let keys = map
                .get("patternProperties")
                .and_then(Value::as_object)
                .into_iter()
                .flat_map(Map::keys);
            let value = map
                .get("pattern")
                .and_then(Value::as_str)
                .map(|pattern| (pattern, "pattern"));
            for (pattern, keyword) in keys
                .map(|key| (key.as_str(), "patternProperties"))
                .chain(value)
            {
                self.patterns
                    .entry(pattern.to_owned())
                    .or_insert_with(|| (file, format!("{pointer}/{keyword}")));
            }
        }
        subschemas_mut(map)
            .into_iter()
            .try_for_each(|(inner, schema)| {
                self.rewrite(schema, document, &format!("{pointer}{inner}"))
            })
    }

    fn follow(&mut self, from: Document<'c>, target: &str) -> Option<String> {
        if let Some(name) = [ANY_COMPONENT, ANY_FUNCTION, THEME]
            .into_iter()
            .find(|name| target.ends_with(&format!("#/$defs/{name}")))
        {
            // A theme is often built on the basic one, which is a definition like any other.
            if name != THEME || from == Document::Envelope {
                return Some(name.to_owned());
            }
        }
        let (document, pointer) = self.locate(from, target)?;
        self.import(document, &pointer)
    }

    /// The document and pointer that a reference means.
    pub fn locate(&self, from: Document<'c>, target: &str) -> Option<(Document<'c>, String)> {
        let target = percent_decode_str(target).decode_utf8_lossy();
        let (uri, fragment) = target.split_once('#').unwrap_or((&target, ""));
        let (level, folder) = match from {
            Document::File(level, name) => (level, name),
            Document::Catalog(level) => (level, ""),
            _ => (0, ""),
        };
        let relative = file::join(folder, uri);
        let files = self.lineage[level].file.documents.iter();
        let files = files.filter(|_| self.given_name(from).is_some());
        let given = files
            .clone()
            .find(|(name, json)| **name == relative || json.get("$id").is_some_and(|id| id == uri));
        let lineage = (level..self.lineage.len()).map(Document::Catalog);
        let is_named = |document: &Document<'c>| {
            ["$id", "catalogId"]
                .iter()
                .any(|key| self.json(*document)[key] == uri)
        };
        let named = lineage.clone().find(is_named);
        // A catalog may be used with another dialect than it was written for, whose common types are not the same.
        let dialects = || {
            [self.dialect]
                .into_iter()
                .chain(Dialect::ALL.into_iter().rev())
        };
        let common = dialects().map(Document::Common);
        let basic = dialects().map(Document::Basic);
        let mut pointer = fragment.to_owned();
        let candidates: Vec<_> = match given {
            _ if uri.is_empty() => [from]
                .into_iter()
                .chain(lineage.skip(1))
                .chain(basic)
                .chain(common)
                .collect(),
            Some((name, _)) => vec![Document::File(level, name)],
            None if uri.ends_with("common_types.json") => common.collect(),
            None if uri == "catalog.json" => vec![Document::Catalog(level)],
            None if named.is_some() => Vec::from_iter(named),
            None if uri.contains('.') && builtin::is_basic(uri) => basic.collect(),
            None if fragment.is_empty() && !uri.contains(['.', '/', ':']) => {
                pointer = format!("/$defs/{uri}");
                lineage.chain(common).collect()
            }
            None => return None,
        };
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return Some((candidates[0], anchor(self.json(candidates[0]), &pointer)?));
        }
        let document = candidates
            .into_iter()
            .find(|&document| self.json(document).pointer(&pointer).is_some())?;
        Some((document, pointer))
    }
}

/// The pointer to the schema with this `$anchor`.
fn anchor(value: &Value, name: &str) -> Option<String> {
    if value.get("$anchor").is_some_and(|anchor| anchor == name) {
        return Some(String::new());
    }
    let mut members = value.as_object()?.iter();
    members.find_map(|(key, value)| {
        anchor(value, name).map(|rest| format!("/{}{rest}", crate::json::escape_segment(key)))
    })
}

/// Knows a common type by its name, even where a catalog has copied it in under a prefix.
fn recognise(schema: &mut Map<String, Value>, name: &str, dialect: Dialect) {
    if name.ends_with("ComponentId") || name == "componentId" {
        schema.insert("x-role".into(), "child".into());
    } else if name == "IndexSystemFunction" {
        schema.insert("x-role".into(), "function".into());
    }
    if dialect != Dialect::V1Sdk {
        return;
    }
    if name == "Version" && schema.get("enum") == Some(&json!(["1.0"])) {
        schema.insert("enum".into(), json!(["v1.0"]));
    }
    if let ("ComponentCommon" | "Checkable", Some(Value::Object(properties))) =
        (name, schema.get_mut("properties"))
    {
        let bare: Vec<_> = properties
            .iter()
            .filter_map(|(key, value)| Some((key.strip_prefix('@')?.into(), value.clone())))
            .collect();
        properties.extend(bare);
    }
}
