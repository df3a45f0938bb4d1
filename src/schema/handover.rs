//! The keywords that the `jsonschema` crate judges for us.
//!
//! Each gets a validator of its own from the engine, built the first time that a value needs it, unless it has a shortcut.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{
    documents::Documents,
    engine::Validator,
    shortcut::{self, Shortcut},
};
use crate::json::escape_segment;

/// The pointer from `value` to the value at `address`.
fn pointer_to(value: &Value, address: usize) -> Option<String> {
    match value {
        _ if std::ptr::from_ref(value).addr() == address => Some(String::new()),
        Value::Array(list) => list
            .iter()
            .zip(0..)
            .find_map(|(item, at)| Some(format!("/{at}{}", pointer_to(item, address)?))),
        Value::Object(map) => map.iter().find_map(|(key, value)| {
            pointer_to(value, address).map(|rest| format!("/{}{rest}", escape_segment(key)))
        }),
        _ => None,
    }
}

#[derive(Debug)]
enum Part {
    /// A schema that refers to nothing.
    Leaf(Value),
    /// Some keywords of the schema at this address in the documents, or with none named, all of it.
    Keywords(usize, &'static [&'static str]),
}

#[derive(Debug)]
pub struct Handover {
    /// The keyword that made the hand-over necessary.
    pub keyword: &'static str,
    part: Part,
    documents: Arc<Documents>,
    shortcut: Option<Shortcut>,
    validator: OnceLock<Option<Box<dyn Validator>>>,
}

impl Handover {
    pub(super) fn leaf(
        documents: &Arc<Documents>,
        keyword: &'static str,
        schema: Value,
    ) -> Arc<Self> {
        Arc::new(Self {
            keyword,
            shortcut: shortcut::find(&schema, keyword),
            part: Part::Leaf(schema),
            documents: documents.clone(),
            validator: OnceLock::new(),
        })
    }

    pub(super) fn keywords(
        documents: &Arc<Documents>,
        schema: &Value,
        keywords: &'static [&'static str],
    ) -> Arc<Self> {
        Self::new(documents, keywords[0], schema, keywords)
    }

    pub(super) fn whole(
        documents: &Arc<Documents>,
        schema: &Value,
        because: &'static str,
    ) -> Arc<Self> {
        Self::new(documents, because, schema, &[])
    }

    fn new(
        documents: &Arc<Documents>,
        keyword: &'static str,
        schema: &Value,
        keywords: &'static [&'static str],
    ) -> Arc<Self> {
        let part = Part::Keywords(std::ptr::from_ref(schema).addr(), keywords);
        Arc::new(Self {
            keyword,
            part,
            shortcut: shortcut::find(schema, keyword),
            documents: documents.clone(),
            validator: OnceLock::new(),
        })
    }

    /// Whether it holds schemas, and so may fail for a cause that has been reported already.
    pub fn is_compound(&self) -> bool {
        matches!(self.part, Part::Keywords(..))
    }

    #[cfg(test)]
    pub fn has_shortcut(&self) -> bool {
        self.shortcut.is_some()
    }

    /// What the schema gives for a keyword.
    pub fn argument(&self, keyword: &str) -> Option<&Value> {
        match &self.part {
            Part::Leaf(schema) => schema.get(keyword),
            Part::Keywords(address, _) => self
                .documents
                .root
                .pointer(&pointer_to(&self.documents.root, *address)?)?
                .get(keyword),
        }
    }

    fn validator(&self) -> Option<&dyn Validator> {
        let build = || match &self.part {
            Part::Leaf(schema) => self.documents.build_leaf(schema).ok(),
            Part::Keywords(address, keywords) => {
                let pointer = pointer_to(&self.documents.root, *address)?;
                let schema = match keywords {
                    [] => self.documents.reference(&pointer),
                    _ => self.documents.excerpt(&pointer, keywords)?,
                };
                self.documents.build_part(schema).ok()
            }
        };
        self.validator.get_or_init(build).as_deref()
    }

    /// Judges the text of a value that is not a string. Schemas are checked on loading, so a validator can always be
    /// built; if one could not, nothing would pass.
    pub fn accepts(&self, json: &[u8]) -> bool {
        self.shortcut.is_some() || self.validator().is_some_and(|it| it.accepts(json))
    }

    /// Judges a string, without allocating.
    pub fn accepts_string(&self, string: &str) -> bool {
        let verdict = self.shortcut.and_then(|shortcut| shortcut(string));
        verdict.unwrap_or_else(|| self.validator().is_some_and(|it| it.accepts_string(string)))
    }
}
