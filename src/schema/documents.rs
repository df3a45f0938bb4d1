//! The documents that a schema is made of: resolving references in them, and building validators for their parts.

use std::sync::{Arc, OnceLock};

use jsonschema::Draft;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::{
    engine::{self, ROOT, Registry, Validator},
    walk::{MAPS, holds_schemas},
};
use crate::{json::escape_segment, sort};

/// The key under which a schema is put into a copy of the root. No draft gives it a meaning.
const PART: &str = "x-emitgate-part";
const IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'~')
    .remove(b'$')
    .remove(b'.');

/// A schema document, and the others that it may refer to.
#[derive(Debug)]
pub struct Documents {
    pub root: Arc<Value>,
    pub draft: Draft,
    others: Vec<(String, Arc<Value>)>,
    registry: OnceLock<Result<Box<dyn Registry>, String>>,
}

impl Documents {
    pub fn new(root: Arc<Value>, others: Vec<(String, Arc<Value>)>) -> Self {
        let draft = Draft::default().detect(&root);
        Self {
            root,
            draft,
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

    /// A validator for the whole document, or the reason why there can be none.
    pub fn validator(&self) -> Result<Box<dyn Validator>, String> {
        self.build(&self.reference(""))
    }

    fn build(&self, schema: &Value) -> Result<Box<dyn Validator>, String> {
        let register = || engine::current().register(&self.root, &self.others);
        let registry = self.registry.get_or_init(register).as_ref()?;
        registry.compile(schema)
    }

    /// A validator for a schema that refers to nothing.
    pub(super) fn build_leaf(&self, schema: &Value) -> Result<Box<dyn Validator>, String> {
        engine::current().compile(schema, self.root["$schema"].as_str())
    }

    /// A validator for a schema that refers to parts of the document.
    ///
    /// `$recursiveRef` and `$dynamicRef` lead to the outermost anchor on the way to them. So where the root has such
    /// anchors, the schema is put into a copy of it, and the way starts there as it does for the whole document.
    pub(super) fn build_part(&self, schema: Value) -> Result<Box<dyn Validator>, String> {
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
        json!({ "$ref": format!("{ROOT}#{}", utf8_percent_encode(pointer, IN_FRAGMENT)) })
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
                    sort::into_map(map.iter().map(entry)).into()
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
