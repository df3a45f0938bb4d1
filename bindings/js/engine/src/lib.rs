//! The engine as a WebAssembly module of its own. The gate's module calls it from `../src/engine.rs`, with schemas as JSON.

use std::sync::Arc;

use emitgate::engine::{self, Engine, Invalid, Linked};
use serde_json::{Deserializer, Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn check_document(schema: &str) -> Option<String> {
    flaw(Linked.check_document(&read(schema)))
}

#[wasm_bindgen]
pub fn check_part(schema: &str) -> Option<String> {
    flaw(Linked.check_part(&read(schema)))
}

#[wasm_bindgen]
pub fn compile(schema: &str, meta: Option<String>) -> Result<Validator, String> {
    Linked
        .compile(&read(schema), meta.as_deref())
        .map(Validator)
}

#[wasm_bindgen]
pub fn register(root: &str, names: Vec<String>, others: Vec<String>) -> Result<Registry, String> {
    let others = others.iter().map(|other| Arc::new(read(other)));
    let others: Vec<_> = names.into_iter().zip(others).collect();
    Linked
        .register(&Arc::new(read(root)), &others)
        .map(Registry)
}

#[wasm_bindgen]
pub struct Registry(Box<dyn engine::Registry>);

#[wasm_bindgen]
impl Registry {
    pub fn compile(&self, schema: &str) -> Result<Validator, String> {
        self.0.compile(&read(schema)).map(Validator)
    }
}

#[wasm_bindgen]
pub struct Validator(Box<dyn engine::Validator>);

#[wasm_bindgen]
impl Validator {
    pub fn accepts(&self, json: &[u8]) -> bool {
        self.0.accepts(json)
    }

    pub fn accepts_string(&self, string: &str) -> bool {
        self.0.accepts_string(string)
    }
}

/// The gate has bounded the depth of each file, and puts a few levels around it.
fn read(schema: &str) -> Value {
    let mut reader = Deserializer::from_str(schema);
    reader.disable_recursion_limit();
    let value = reader.into_iter().next().and_then(Result::ok);
    value.expect("the gate sends JSON")
}

fn flaw(checked: Result<(), Invalid>) -> Option<String> {
    checked.err().map(|invalid| json!(invalid).to_string())
}
