//! The way to the engine, which is a module of its own: `../engine` makes it, and `engine.ts` loads it.

use std::sync::Arc;

use emitgate::engine::{self, Engine, Invalid, Registry, Validator};
use serde_json::Value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../lib/engine.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = loadedEngine)]
    fn loaded_engine() -> Result<Module, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    type Module;

    #[wasm_bindgen(method)]
    fn check_document(this: &Module, schema: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    fn check_part(this: &Module, schema: &str) -> Option<String>;
    #[wasm_bindgen(method, catch)]
    fn compile(this: &Module, schema: &str, meta: Option<&str>) -> Result<Handle, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn register(
        this: &Module,
        root: &str,
        names: Vec<String>,
        others: Vec<String>,
    ) -> Result<Handle, JsValue>;

    /// A registry or a validator in the engine's memory.
    #[derive(Debug)]
    type Handle;

    #[wasm_bindgen(method, catch)]
    fn compile(this: &Handle, schema: &str) -> Result<Handle, JsValue>;
    #[wasm_bindgen(method)]
    fn accepts(this: &Handle, json: &[u8]) -> bool;
    #[wasm_bindgen(method)]
    fn accepts_string(this: &Handle, string: &str) -> bool;
    #[wasm_bindgen(method)]
    fn free(this: &Handle);

    #[wasm_bindgen(js_name = String)]
    fn describe(thrown: JsValue) -> String;
}

#[wasm_bindgen(start)]
fn start() {
    engine::connect(&Apart);
}

struct Apart;

impl Engine for Apart {
    fn check_document(&self, schema: &Value) -> Result<(), Invalid> {
        check(schema, Module::check_document)
    }

    fn check_part(&self, schema: &Value) -> Result<(), Invalid> {
        check(schema, Module::check_part)
    }

    fn compile(&self, schema: &Value, meta: Option<&str>) -> Result<Box<dyn Validator>, String> {
        let module = loaded_engine().map_err(describe)?;
        Ok(own(module.compile(&schema.to_string(), meta))?)
    }

    fn register(
        &self,
        root: &Arc<Value>,
        others: &[(String, Arc<Value>)],
    ) -> Result<Box<dyn Registry>, String> {
        let module = loaded_engine().map_err(describe)?;
        let names = others.iter().map(|(name, _)| name.clone()).collect();
        let others = others.iter().map(|(_, json)| json.to_string()).collect();
        Ok(own(module.register(&root.to_string(), names, others))?)
    }
}

fn check(schema: &Value, find_flaw: fn(&Module, &str) -> Option<String>) -> Result<(), Invalid> {
    let module = loaded_engine().map_err(|thrown| Invalid {
        pointer: String::new(),
        cause: describe(thrown),
    })?;
    match find_flaw(&module, &schema.to_string()) {
        Some(flaw) => Err(serde_json::from_str(&flaw).expect("the engine sends JSON")),
        None => Ok(()),
    }
}

/// A handle that is freed when it is dropped.
#[derive(Debug)]
struct Owned(Handle);

fn own(made: Result<Handle, JsValue>) -> Result<Box<Owned>, String> {
    Ok(Box::new(Owned(made.map_err(describe)?)))
}

impl Registry for Owned {
    fn compile(&self, schema: &Value) -> Result<Box<dyn Validator>, String> {
        Ok(own(self.0.compile(&schema.to_string()))?)
    }
}

impl Validator for Owned {
    fn accepts(&self, json: &[u8]) -> bool {
        self.0.accepts(json)
    }

    fn accepts_string(&self, string: &str) -> bool {
        self.0.accepts_string(string)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.0.free();
    }
}
