//! The `jsonschema` crate as an [`Engine`].

use std::{cell::RefCell, sync::Arc};

use jsonschema::{
    Draft, PatternOptions, ReferencingError, Retrieve, ValidationError, ValidationOptions,
    json::Json, uri,
};
use serde_json::Value;

use super::{BASE, Engine, Invalid, ROOT, Registry, Validator};

/// The steps that a pattern with look-around or back-references may take on one string. Others run in linear time.
const BACKTRACK_STEPS: usize = 100_000;

/// How the crate reads values. Its text reader is the faster, but it needs `Value` as well, and WebAssembly would have
/// to carry a second copy of every keyword.
#[cfg(not(target_arch = "wasm32"))]
type Reader = jsonschema::json::JsonText;
#[cfg(target_arch = "wasm32")]
type Reader = jsonschema::json::SerdeJson;

type Options<'a> = ValidationOptions<'a, Arc<dyn Retrieve>, Reader>;

/// How every validator is built.
pub fn options<'a>() -> Options<'a> {
    jsonschema::options_for::<Reader>()
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_STEPS))
}

/// The crate, linked into the program that uses this.
#[derive(Debug)]
pub struct Linked;

impl Engine for Linked {
    fn check_document(&self, schema: &Value) -> Result<(), Invalid> {
        jsonschema::meta::options()
            .validate(schema)
            .map_err(invalid)
    }

    fn check_part(&self, schema: &Value) -> Result<(), Invalid> {
        jsonschema::draft202012::meta::validate(schema).map_err(invalid)
    }

    fn compile(&self, schema: &Value, meta: Option<&str>) -> Result<Box<dyn Validator>, String> {
        let draft = meta.map(Draft::from_schema_uri).unwrap_or_default();
        build(options(), schema, draft)
    }

    fn register(
        &self,
        root: &Arc<Value>,
        others: &[(String, Arc<Value>)],
    ) -> Result<Box<dyn Registry>, String> {
        match Registered::new(root, others) {
            Ok(registered) => Ok(Box::new(registered)),
            Err(error) => Err(error.to_string()),
        }
    }
}

fn invalid(error: ValidationError<'_>) -> Invalid {
    Invalid {
        pointer: error.instance_path().to_string(),
        cause: format!("not valid JSON Schema: {error}"),
    }
}

fn build(options: Options<'_>, schema: &Value, draft: Draft) -> Result<Box<dyn Validator>, String> {
    let draft = match draft {
        Draft::Unknown => Draft::default(),
        known => known,
    };
    match options.with_draft(draft).build(schema) {
        Ok(validator) => Ok(Box::new(validator)),
        Err(error) => Err(error.to_string()),
    }
}

#[derive(Debug)]
struct Registered {
    registry: jsonschema::Registry<'static>,
    draft: Draft,
}

impl Registered {
    fn new(root: &Arc<Value>, others: &[(String, Arc<Value>)]) -> Result<Self, ReferencingError> {
        let draft = Draft::default().detect(root);
        let mut registry = jsonschema::Registry::new()
            .draft(draft)
            .add(ROOT, root.clone())?;
        let own = root["$id"].as_str().and_then(|id| uri::from_str(id).ok());
        let base = own.map_or_else(|| uri::from_str(BASE), Ok)?;
        for (name, document) in others {
            let uri = uri::resolve_against(&base.borrow(), name)?;
            registry = registry.add(uri.as_str(), document.clone())?;
        }
        let registry = registry.prepare()?;
        Ok(Self { registry, draft })
    }
}

impl Registry for Registered {
    fn compile(&self, schema: &Value) -> Result<Box<dyn Validator>, String> {
        build(options().with_registry(&self.registry), schema, self.draft)
    }
}

impl Validator for jsonschema::Validator<Reader> {
    fn accepts(&self, json: &[u8]) -> bool {
        #[cfg(not(target_arch = "wasm32"))]
        return Reader::parse(json).is_ok_and(|document| self.is_valid(document.root()));
        #[cfg(target_arch = "wasm32")]
        return serde_json::from_slice(json).is_ok_and(|value: Value| self.is_valid(&value));
    }

    /// It allocates nothing.
    fn accepts_string(&self, string: &str) -> bool {
        thread_local! {
            static BUFFER: RefCell<<Reader as Json>::StringBuffer> = RefCell::default();
        }
        BUFFER.with_borrow_mut(|buffer| {
            Reader::with_string_node(buffer, string, |node| self.is_valid(node))
        })
    }
}
