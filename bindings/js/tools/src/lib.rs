//! Packs, lint, diff and `emitgate.toml` for WebAssembly. It is a module of its own, so that a gate does not carry them.

#[path = "../../src/engine.rs"]
mod engine;

use std::{io, path::Path};

use emitgate::{Recipe, Settings};
use serde::de::DeserializeOwned;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Contract(emitgate::Contract);

#[wasm_bindgen]
impl Contract {
    /// `clients` are the capabilities that have narrowed what the recipe gives.
    #[wasm_bindgen(constructor)]
    pub fn new(
        recipe: &str,
        clients: Vec<String>,
        id: Option<String>,
        options: &str,
    ) -> Result<Self, JsError> {
        let mut catalogs = serde_json::from_str::<Recipe>(recipe)?.compile()?;
        for capabilities in clients {
            catalogs = catalogs.for_client(&serde_json::from_str(&capabilities)?)?;
        }
        let options = read_options(options)?;
        let contract = emitgate::Contract::new(&catalogs, id.as_deref(), &options)?;
        Ok(Self(contract))
    }

    pub fn id(&self) -> String {
        self.0.id().to_owned()
    }

    pub fn sha256(&self) -> String {
        self.0.sha256()
    }

    pub fn pack(&self, options: &str) -> Result<String, JsError> {
        Ok(self.0.pack(&read_options(options)?)?)
    }

    pub fn tool_definition(&self, options: &str) -> Result<String, JsError> {
        Ok(self.0.tool_definition(&read_options(options)?)?)
    }

    pub fn check_pack(&self, pack: &str, tool: Option<String>) -> Result<String, JsError> {
        Ok(json!(self.0.check_pack(pack, tool.as_deref())?).to_string())
    }

    pub fn export(&self, target: &str, options: &str) -> Result<String, JsError> {
        let target = serde_json::from_value(json!(target))?;
        let options = read_options(options)?;
        Ok(json!(self.0.export(target, &options)?).to_string())
    }

    pub fn lint(&self) -> String {
        json!(self.0.lint()).to_string()
    }

    pub fn diff(&self, new: &Self) -> Result<String, JsError> {
        Ok(json!(self.0.diff(&new.0)?).to_string())
    }
}

/// Reads them as a value first, so that an error names no line in JSON that the user never saw.
fn read_options<T: DeserializeOwned>(options: &str) -> serde_json::Result<T> {
    serde_json::from_value(serde_json::from_str(options)?)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ read(path: string): Uint8Array }")]
    pub type Files;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Files, path: &str) -> Result<Vec<u8>, Thrown>;

    type Thrown;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Thrown) -> String;
}

#[wasm_bindgen]
pub fn read_settings(path: &str, files: &Files) -> Result<String, JsError> {
    let read = |path: &Path| {
        let bytes = files.read(&path.to_string_lossy());
        bytes.map_err(|thrown| io::Error::other(thrown.message()))
    };
    Ok(Settings::read_with(path, read)?.to_json().to_string())
}
