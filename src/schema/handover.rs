//! The keywords that the `jsonschema` crate judges for us.
//!
//! Each gets a validator of its own, built the first time that a value needs it. Only `is_valid` is ever called:
//! listing the errors of nested unions takes exponential time.

use std::{
    cell::RefCell,
    sync::{Arc, OnceLock},
};

use jsonschema::{Validator, json::Json};
use serde_json::Value;

use super::documents::{Documents, Reader, options};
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
    validator: OnceLock<Option<Validator<Reader>>>,
}

impl Handover {
    pub(super) fn leaf(
        documents: &Arc<Documents>,
        keyword: &'static str,
        schema: Value,
    ) -> Arc<Self> {
        Arc::new(Self {
            keyword,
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
            documents: documents.clone(),
            validator: OnceLock::new(),
        })
    }

    /// Whether it holds schemas, and so may fail for a cause that has been reported already.
    pub fn is_compound(&self) -> bool {
        matches!(self.part, Part::Keywords(..))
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

    fn validator(&self) -> Option<&Validator<Reader>> {
        let build = || match &self.part {
            Part::Leaf(schema) => options()
                .with_draft(self.documents.draft)
                .build(schema)
                .ok(),
            Part::Keywords(address, keywords) => {
                let pointer = pointer_to(&self.documents.root, *address)?;
                let schema = match keywords {
                    [] => self.documents.reference(&pointer),
                    _ => self.documents.excerpt(&pointer, keywords)?,
                };
                self.documents.build_part(schema).ok()
            }
        };
        self.validator.get_or_init(build).as_ref()
    }

    /// Judges the text of a value. Schemas are checked on loading, so a validator can always be built; if one could
    /// not, nothing would pass.
    pub fn accepts(&self, json: &[u8]) -> bool {
        let Some(validator) = self.validator() else {
            return false;
        };
        #[cfg(not(target_arch = "wasm32"))]
        return Reader::parse(json).is_ok_and(|document| validator.is_valid(document.root()));
        #[cfg(target_arch = "wasm32")]
        return serde_json::from_slice(json).is_ok_and(|value: Value| validator.is_valid(&value));
    }

    /// Judges a string, without allocating.
    pub fn accepts_string(&self, string: &str) -> bool {
        thread_local! {
            static BUFFER: RefCell<<Reader as Json>::StringBuffer> = RefCell::default();
        }
        let Some(validator) = self.validator() else {
            return false;
        };
        BUFFER.with_borrow_mut(|buffer| {
            Reader::with_string_node(buffer, string, |node| validator.is_valid(node))
        })
    }
}
