//! The effective schema: a dialect's envelope, its common types and one catalog as a single document.
//!
//! The unions of components and functions are always built here from the catalog's maps, as renderers do, and each
//! branch is given the keys that dispatch on it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{
    Catalog, CatalogError, Function, Nesting,
    link::{ANY_COMPONENT, ANY_FUNCTION, Document, Linker, THEME, reference},
    role,
};
use crate::{dialect::Dialect, json::escape_segment, sort};

pub struct Effective<'c> {
    pub schema: Value,
    pub components: Vec<Entry>,
    /// `None` if the catalog has a union of functions but no map of them.
    pub functions: Option<Vec<FunctionEntry>>,
    /// The definitions that are from the catalog's main file, each with its pointer there.
    #[cfg_attr(not(feature = "tools"), expect(dead_code))]
    pub origins: Vec<(String, String)>,
    /// The definition of a call, in the dialects where a call may name its own catalog.
    pub call: Option<String>,
    pub given: Vec<(&'c Value, &'c str, String)>,
    pub patterns: BTreeMap<String, (&'c str, String)>,
}

pub struct Entry {
    pub name: String,
    /// The definition that a whole component of this type must fit.
    pub def: String,
    /// The definition that the catalog gives it.
    pub own: String,
    pub nesting: Option<Nesting>,
    /// The keys that it takes only as older spellings of those with an `@`.
    pub legacy_keys: Vec<&'static str>,
}

pub struct FunctionEntry {
    pub name: String,
    /// The definition that a call of it must fit.
    pub def: String,
    pub function: Function,
}

/// Where each member of a catalog's map of components or functions is written.
type Listing<'c> = BTreeMap<String, (Document<'c>, String)>;

struct Builder<'c> {
    linker: Linker<'c>,
    dialect: Dialect,
}

pub fn build(catalog: &Catalog, dialect: Dialect) -> Result<Effective<'_>, CatalogError> {
    let mut builder = Builder {
        linker: Linker::new(catalog, dialect),
        dialect,
    };
    let mut schema = builder.linker.json(Document::Envelope).clone();
    builder
        .linker
        .rewrite(&mut schema, Document::Envelope, "")?;
    let components = builder.components()?;
    let functions = builder.functions()?;
    builder.theme();
    let call = dialect
        .is_v1()
        .then(|| builder.common("FunctionCall"))
        .flatten();
    builder.linker.finish()?;
    let origins = builder.linker.origins();
    let Linker {
        defs,
        given,
        patterns,
        ..
    } = builder.linker;
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema["$defs"] = defs.into();
    Ok(Effective {
        schema,
        components,
        functions,
        origins,
        call,
        given,
        patterns,
    })
}

/// A union of definitions. With no branches, it is an object whose `key` has no legal value.
fn union<'a>(defs: impl Iterator<Item = &'a String>, key: &str, role: &str) -> Value {
    match defs.map(|def| reference(def)).collect::<Vec<_>>() {
        branches if branches.is_empty() => {
            json!({ "x-role": role, "properties": { key: { "enum": [] }, "args": true }, "required": [key] })
        }
        branches => json!({ "oneOf": branches }),
    }
}

impl<'c> Builder<'c> {
    fn common(&mut self, name: &str) -> Option<String> {
        self.linker
            .import(Document::Common(self.dialect), &format!("/$defs/{name}"))
    }

    fn define(&mut self, wanted: &str, schema: Value) -> String {
        let name = self.linker.fresh_name(wanted);
        self.linker.defs.insert(name.clone(), schema);
        name
    }

    /// The catalog's components or functions, over those of any catalog that it extends.
    fn listing(&self, section: &str) -> Result<Listing<'c>, CatalogError> {
        let own = format!("/{section}");
        let mut places = Vec::new();
        for document in self.linker.catalogs().into_iter().rev() {
            let pointer = format!("{own}/$ref");
            if let Some(Value::String(target)) = self.linker.json(document).pointer(&pointer) {
                let lost = || {
                    self.linker
                        .error(document, &pointer, &format!("{target:?} leads nowhere"))
                };
                places.push(self.linker.locate(document, target).ok_or_else(lost)?);
            }
            places.push((document, own.clone()));
        }
        let mut listing = Listing::new();
        for (document, pointer) in places {
            match self.linker.json(document).pointer(&pointer) {
                Some(Value::Object(map)) => {
                    let names = map.keys().filter(|name| !name.starts_with('$'));
                    listing.extend(names.map(|name| {
                        (
                            name.clone(),
                            (document, format!("{pointer}/{}", escape_segment(name))),
                        )
                    }));
                }
                Some(Value::Array(list)) => {
                    for (at, item) in list.iter().enumerate() {
                        let pointer = format!("{pointer}/{at}");
                        let name = item.get("name").and_then(Value::as_str);
                        let name = name.ok_or_else(|| {
                            self.linker
                                .error(document, &pointer, "a listed function needs a name")
                        })?;
                        listing.insert(name.to_owned(), (document, pointer));
                    }
                }
                None | Some(Value::Null) => {}
                Some(_) => {
                    return Err(self.linker.error(
                        document,
                        &pointer,
                        "expected a map from names to schemas",
                    ));
                }
            }
        }
        Ok(listing)
    }

    fn components(&mut self) -> Result<Vec<Entry>, CatalogError> {
        let mut entries = Vec::new();
        for (name, (document, pointer)) in self.listing("components")? {
            // From 1.0 on, that name stands for the parent of the root.
            if name != "Surface" || !self.dialect.is_v1() {
                let nesting = self
                    .linker
                    .json(document)
                    .pointer(&pointer)
                    .and_then(Nesting::of);
                entries.extend(self.linker.import(document, &pointer).map(|def| Entry {
                    name,
                    own: def.clone(),
                    def,
                    nesting,
                    legacy_keys: Vec::new(),
                }));
            }
        }
        let common = self.common("ComponentCommon");
        self.linker.finish()?;
        let any = match common {
            Some(common) => {
                entries
                    .iter_mut()
                    .for_each(|entry| entry.def = self.flat_component(entry, &common));
                union(entries.iter().map(|entry| &entry.def), "component", "")
            }
            None => {
                let member = |entry: &Entry| (entry.name.clone(), reference(&entry.own));
                let types = sort::into_map(entries.iter().map(member));
                entries
                    .iter_mut()
                    .for_each(|entry| entry.def = ANY_COMPONENT.to_owned());
                let component =
                    json!({ "type": "object", "properties": types, "additionalProperties": false });
                json!({
                    "type": "object",
                    "properties": { "id": { "type": "string" }, "weight": { "type": "number" }, "component": component },
                    "required": ["id", "component"],
                    "additionalProperties": false,
                })
            }
        };
        self.linker.defs.insert(ANY_COMPONENT.to_owned(), any);
        Ok(entries)
    }

    /// Defines a whole component in the form that v0.9 and later use.
    fn flat_component(&mut self, entry: &mut Entry, common: &str) -> String {
        let declared = self.declared(&entry.def);
        let mut added = BTreeSet::from(["component".to_owned(), "id".to_owned()]);
        let mut parts = vec![reference(&entry.def)];
        if !declared.contains("id") {
            added.extend(self.declared(common));
        }
        if self.dialect.is_v1() || !(declared.contains("id") || declared.contains("accessibility"))
        {
            parts.push(reference(common));
        }
        let legacy = self.legacy_keys(&entry.def, common);
        added.extend(legacy.iter().map(|(key, _)| (*key).to_owned()));
        self.allow(&entry.def, added.difference(&declared));
        let mut schema = json!({
            "type": "object",
            "properties": { "id": { "type": "string" }, "component": { "const": entry.name } },
            "required": ["id", "component"],
            "allOf": parts,
        });
        for (key, member) in legacy {
            schema["properties"][key] = member;
            entry.legacy_keys.push(key);
        }
        if self.dialect.is_v1() {
            schema["unevaluatedProperties"] = false.into();
        }
        self.define(&format!("component.{}", entry.name), schema)
    }

    /// The bare keys that 1.0 reads as those with an `@`, each with its schema. A component's own key is not one.
    fn legacy_keys(&self, own: &str, common: &str) -> Vec<(&'static str, Value)> {
        if self.dialect != Dialect::V1 {
            return Vec::new();
        }
        let parts = [self.parts(common), self.parts(own)].concat();
        let declaration = |key: &str| {
            parts.iter().find_map(|(def, pointer)| {
                let pointer = format!("{pointer}/properties/{key}");
                self.linker.defs.get(def)?.pointer(&pointer)?;
                Some(reference(&format!("{def}{pointer}")))
            })
        };
        let undeclared = role::MIXINS
            .into_iter()
            .filter(|key| declaration(key).is_none());
        undeclared
            .filter_map(|key| Some((key, declaration(&format!("@{key}"))?)))
            .collect()
    }

    fn functions(&mut self) -> Result<Option<Vec<FunctionEntry>>, CatalogError> {
        let listing = self.listing("functions")?;
        let mut catalogs = self.linker.catalogs().into_iter();
        if listing.is_empty()
            && let Some(own) = catalogs.find_map(|it| self.linker.import(it, "/$defs/anyFunction"))
        {
            self.linker
                .defs
                .insert(ANY_FUNCTION.to_owned(), reference(&own));
            return Ok(None);
        }
        let key = self.dialect.call_key();
        let mut entries = Vec::new();
        for (name, (document, pointer)) in &listing {
            let mut schema = json!({ "x-role": "function", "properties": { key: { "const": name } }, "required": [key] });
            let written = self
                .linker
                .json(*document)
                .pointer(pointer)
                .unwrap_or(&Value::Null);
            // An inline catalog describes a function by its name and parameters, not by the schema of a call.
            if written.get("parameters").is_some()
                || written.get("name").is_some_and(Value::is_string)
            {
                let parameters = self
                    .linker
                    .import(*document, &format!("{pointer}/parameters"));
                schema["properties"]["args"] =
                    parameters.map_or(true.into(), |def| reference(&def));
                if written.pointer("/parameters/required/0").is_some() {
                    schema["required"] = json!([key, "args"]);
                }
            } else if let Some(def) = self.linker.import(*document, pointer) {
                self.linker.finish()?;
                let declared = self.declared(&def);
                self.allow(
                    &def,
                    [key.to_owned()]
                        .iter()
                        .filter(|key| !declared.contains(*key)),
                );
                schema["allOf"] = json!([reference(&def)]);
            }
            let def = self.define(&format!("function.{name}"), schema);
            entries.push(FunctionEntry {
                name: name.clone(),
                def,
                function: Function::of(written),
            });
        }
        let any = union(entries.iter().map(|entry| &entry.def), key, "function");
        self.linker.defs.insert(ANY_FUNCTION.to_owned(), any);
        Ok(Some(entries))
    }

    fn theme(&mut self) {
        let mut theme = json!({ "type": "object" });
        for document in self.linker.catalogs() {
            if let Some(def) = self.linker.import(document, "/$defs/theme") {
                theme["allOf"] = json!([reference(&def)]);
                break;
            }
            // v0.8 and inline catalogs list the theme's properties.
            let section = if self.dialect == Dialect::V0_8 {
                "styles"
            } else {
                "theme"
            };
            let Some(Value::Object(listed)) = self.linker.json(document).get(section) else {
                continue;
            };
            if listed.get("type").is_some_and(Value::is_string) {
                theme["allOf"] = self
                    .linker
                    .import(document, &format!("/{section}"))
                    .iter()
                    .map(|def| reference(def))
                    .collect();
                break;
            }
            let import = |name: &String| {
                let def = self
                    .linker
                    .import(document, &format!("/{section}/{}", escape_segment(name)))?;
                Some((name.clone(), reference(&def)))
            };
            let names = listed.keys().filter(|name| !name.starts_with('$'));
            theme["properties"] = sort::into_map(names.filter_map(import)).into();
            theme["additionalProperties"] =
                (self.dialect != Dialect::V0_8 || listed.contains_key("$ref")).into();
            break;
        }
        self.linker.defs.insert(THEME.to_owned(), theme);
    }

    /// The schemas that a definition applies in place, each as a definition and a pointer within it.
    fn parts(&self, def: &str) -> Vec<(String, String)> {
        let mut parts = vec![(def.to_owned(), String::new())];
        let mut next = 0;
        while let Some((def, pointer)) = parts.get(next).cloned() {
            next += 1;
            let Some(schema) = self
                .linker
                .defs
                .get(&def)
                .and_then(|schema| schema.pointer(&pointer))
            else {
                continue;
            };
            let target = schema
                .get("$ref")
                .and_then(|target| target.as_str()?.strip_prefix("#/$defs/"));
            let target = target
                .map(|def| (def.to_owned(), String::new()))
                .filter(|target| !parts.contains(target));
            parts.extend(target);
            for keyword in ["allOf", "anyOf", "oneOf"] {
                let branches = schema
                    .get(keyword)
                    .and_then(Value::as_array)
                    .map_or(0, Vec::len);
                parts.extend(
                    (0..branches).map(|at| (def.clone(), format!("{pointer}/{keyword}/{at}"))),
                );
            }
        }
        parts
    }

    fn declared(&self, def: &str) -> BTreeSet<String> {
        let properties = |(def, pointer): (String, String)| {
            self.linker
                .defs
                .get(&def)?
                .pointer(&pointer)?
                .get("properties")?
                .as_object()
        };
        self.parts(def)
            .into_iter()
            .filter_map(properties)
            .flat_map(Map::keys)
            .cloned()
            .collect()
    }

    /// Lets keys into a definition that closes itself without declaring them.
    fn allow<'k>(&mut self, def: &str, keys: impl Iterator<Item = &'k String>) {
        let keys: Vec<_> = keys.collect();
        for (def, pointer) in if keys.is_empty() {
            Vec::new()
        } else {
            self.parts(def)
        } {
            let Some(Value::Object(schema)) = self
                .linker
                .defs
                .get_mut(&def)
                .and_then(|schema| schema.pointer_mut(&pointer))
            else {
                continue;
            };
            if (schema.contains_key("additionalProperties")
                || schema.contains_key("unevaluatedProperties"))
                && let Value::Object(properties) = schema.entry("properties").or_insert(json!({}))
            {
                properties.extend(keys.iter().map(|&key| (key.clone(), true.into())));
            }
        }
    }
}
