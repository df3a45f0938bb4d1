//! All that is asked of the `jsonschema` crate. This is not part of the library's API.
//!
//! The crate is larger than the rest of the gate, and the built-in catalogs do without it. So the npm package keeps
//! [`Linked`] in a WebAssembly module of its own, and [`connect`]s the gate to an [`Engine`] that loads and calls that.

mod linked;

use std::{
    fmt::Debug,
    sync::{Arc, OnceLock},
};

use serde_json::Value;

pub use linked::Linked;
#[cfg(feature = "cli")]
pub(crate) use linked::options;

/// Where documents are taken to live, so that relative references have something to resolve against.
const BASE: &str = "json-schema:///";
/// Where the root of a [`Registry`] is taken to live.
pub(super) const ROOT: &str = "json-schema:///root-schema";

static CONNECTED: OnceLock<&dyn Engine> = OnceLock::new();

/// Checks schemas and compiles them: offline, with `format` asserted.
pub trait Engine: Sync {
    /// Checks a document against the meta-schema that it names.
    fn check_document(&self, schema: &Value) -> Result<(), Invalid>;

    /// Checks a part of a catalog against the meta-schema of draft 2020-12.
    fn check_part(&self, schema: &Value) -> Result<(), Invalid>;

    /// Compiles a schema that refers to nothing. `meta` is the `$schema` of its document.
    fn compile(&self, schema: &Value, meta: Option<&str>) -> Result<Box<dyn Validator>, String>;

    /// Takes in a document, and the others that it refers to by name.
    fn register(
        &self,
        root: &Arc<Value>,
        others: &[(String, Arc<Value>)],
    ) -> Result<Box<dyn Registry>, String>;
}

/// Documents that schemas may refer to.
pub trait Registry: Debug + Send + Sync {
    /// Compiles a schema in the draft of the root.
    fn compile(&self, schema: &Value) -> Result<Box<dyn Validator>, String>;
}

/// A compiled schema. It gives only verdicts: listing the errors of nested unions takes exponential time.
pub trait Validator: Debug + Send + Sync {
    /// Judges the text of a value.
    fn accepts(&self, json: &[u8]) -> bool;

    /// Judges a string.
    fn accepts_string(&self, string: &str) -> bool;
}

/// Why a schema cannot be used.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Invalid {
    /// A JSON Pointer into the schema.
    pub pointer: String,
    /// What is wrong there.
    pub cause: String,
}

/// Gives its engine to a WebAssembly build with the feature `_engine_apart`, which has none of its own.
pub fn connect(engine: &'static dyn Engine) {
    _ = CONNECTED.set(engine);
}

pub(crate) fn current() -> &'static dyn Engine {
    if cfg!(all(feature = "_engine_apart", target_arch = "wasm32")) {
        *CONNECTED.get().expect("the module connects when it starts")
    } else {
        &Linked
    }
}
