//! The documents that a schema is made of: resolving references in them, and building validators for their parts.

use std::sync::{Arc, OnceLock};

use jsonschema::{Draft, PatternOptions, Registry, Retrieve, ValidationOptions, Validator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::walk::{MAPS, holds_schemas};
use crate::json::escape_segment;

/// The steps that a pattern with look-around or back-references may take on one string. Others run in linear time.
const BACKTRACK_STEPS: usize = 100_000;
/// Where documents are taken to live, so that relative references have something to resolve against.
const BASE: &str = "json-schema:///";
/// The key under which a schema is put into a copy of the root. No draft gives it a meaning.
const PART: &str = "x-emitgate-part";
const IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'~')
    .remove(b'$')
    .remove(b'.');

/// How the crate reads values. Its text reader is the faster, but it needs `Value` as well, and a second copy of every
/// keyword would be a sixth of the WebAssembly module.
#[cfg(not(target_arch = "wasm32"))]
pub(super) type Reader = jsonschema::json::JsonText;
#[cfg(target_arch = "wasm32")]
pub(super) type Reader = jsonschema::json::SerdeJson;

/// How every validator is built: offline, with `format` asserted.
pub fn options<'a>() -> ValidationOptions<'a, Arc<dyn Retrieve>, Reader> {
    jsonschema::options_for::<Reader>()
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_STEPS))
}

/// A schema document, and the others that it may refer to.
#[derive(Debug)]
pub struct Documents {
    pub root: Arc<Value>,
    pub draft: Draft,
    uri: String,
    others: Vec<(String, Arc<Value>)>,
    registry: OnceLock<Result<Registry<'static>, String>>,
}

impl Documents {
    pub fn new(root: Arc<Value>, others: Vec<(String, Arc<Value>)>) -> Self {
        let draft = Draft::default().detect(&root);
        Self {
            root,
            draft,
            uri: format!("{BASE}root-schema"),
            others,
            registry: OnceLock::new(),
        }
    }

    /// Whether a schema starts a resource of its own, within which references mean something else.
    pub(super) fn is_resource(&self, schema: &Value) -> bool {
        let id = if self.draft == Draft::Draft4 {
            "id"
        } else {
            "$id"
        };
        !std::ptr::eq(schema, &*self.root) && schema.get(id).is_some_and(Value::is_string)
    }

    /// The target of a reference that is a plain pointer within the root resource.
    pub fn resolve(&self, reference: &str) -> Option<&Value> {
        let pointer = percent_decode_str(reference.strip_prefix('#')?)
            .decode_utf8()
            .ok()?;
        let mut segments = pointer.split('/');
        segments.next().filter(|anchor| anchor.is_empty())?;
        segments.try_fold(&*self.root, |value, segment| match value {
            _ if self.is_resource(value) => None,
            Value::Array(list) => list.get(segment.parse::<usize>().ok()?),
            _ if segment.contains('~') => value.get(segment.replace("~1", "/").replace("~0", "~")),
            _ => value.get(segment),
        })
    }

    fn registry(&self) -> Result<&Registry<'static>, String> {
        let build = || {
            let mut registry = Registry::new()
                .draft(self.draft)
                .add(&self.uri, self.root.clone())?;
            let own = self
                .root
                .get("$id")
                .and_then(Value::as_str)
                .and_then(|id| jsonschema::uri::from_str(id).ok());
            let base = own.map_or_else(|| jsonschema::uri::from_str(BASE), Ok)?;
            for (name, document) in &self.others {
                let uri = jsonschema::uri::resolve_against(&base.borrow(), name)?;
                registry = registry.add(uri.as_str(), document.clone())?;
            }
            registry.prepare()
        };
        self.registry
            .get_or_init(|| build().map_err(|error| error.to_string()))
            .as_ref()
            .map_err(String::clone)
    }

    /// A validator for the whole document, or the reason why there can be none.
    pub fn validator(&self) -> Result<Validator<Reader>, String> {
        self.build(&self.reference(""))
    }

    fn build(&self, schema: &Value) -> Result<Validator<Reader>, String> {
        let draft = if self.draft == Draft::Unknown {
            Draft::default()
        } else {
            self.draft
        };
        options()
            .with_draft(draft)
            .with_registry(self.registry()?)
            .build(schema)
            .map_err(|error| error.to_string())
    }

    /// A validator for a schema that refers to parts of the document.
    ///
    /// `$recursiveRef` and `$dynamicRef` lead to the outermost anchor on the way to them. So where the root has such
    /// anchors, the schema is put into a copy of it, and the way starts there as it does for the whole document.
    pub(super) fn build_part(&self, schema: Value) -> Result<Validator<Reader>, String> {
        if !has_dynamic_anchor(&self.root) {
            return self.build(&schema);
        }
        let mut root = Value::clone(&self.root);
        let Some(members) = root.as_object_mut() else {
            return self.build(&schema);
        };
        members.insert(PART.to_owned(), schema);
        Self::new(Arc::new(root), self.others.clone()).build(&self.reference(&format!("/{PART}")))
    }

    pub(super) fn reference(&self, pointer: &str) -> Value {
        json!({ "$ref": format!("{}#{}", self.uri, utf8_percent_encode(pointer, IN_FRAGMENT)) })
    }

    /// A schema of just these keywords of the one at `pointer`, with each subschema left where it is.
    pub(super) fn excerpt(&self, pointer: &str, keywords: &[&str]) -> Option<Value> {
        let schema = self.root.pointer(pointer)?;
        let mut excerpt = Map::new();
        for (&keyword, value) in keywords
            .iter()
            .filter_map(|keyword| Some((keyword, schema.get(keyword)?)))
        {
            let at = |rest: &str| self.reference(&format!("{pointer}/{keyword}{rest}"));
            let value = match value {
                Value::Array(list) if holds_schemas(keyword) => {
                    (0..list.len()).map(|n| at(&format!("/{n}"))).collect()
                }
                _ if holds_schemas(keyword) => at(""),
                Value::Object(map) if MAPS.contains(&keyword) => {
                    let entry = |(key, value): (&String, &Value)| match value {
                        Value::Array(_) => (key.clone(), value.clone()),
                        _ => (key.clone(), at(&format!("/{}", escape_segment(key)))),
                    };
                    map.iter().map(entry).collect()
                }
                value => value.clone(),
            };
            excerpt.insert(keyword.to_owned(), value);
        }
        Some(excerpt.into())
    }
}

fn has_dynamic_anchor(value: &Value) -> bool {
    match value {
        Value::Array(list) => list.iter().any(has_dynamic_anchor),
        Value::Object(map) => map.iter().any(|(key, value)| {
            matches!(key.as_str(), "$recursiveAnchor" | "$dynamicAnchor")
                || has_dynamic_anchor(value)
        }),
        _ => false,
    }
}
