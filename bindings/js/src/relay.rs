//! The guards that stand within a framework.

use emitgate::Relayed;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{Catalogs, read_options, read_retries};

#[wasm_bindgen]
pub struct AgUiGuard(emitgate::AgUiGuard);

#[wasm_bindgen]
impl AgUiGuard {
    #[wasm_bindgen(constructor)]
    pub fn new(
        catalogs: &Catalogs,
        options: &str,
        retries: &str,
        input: &str,
    ) -> Result<Self, JsError> {
        let input = serde_json::from_str(input)?;
        let guard = emitgate::AgUiGuard::for_input(&catalogs.0, read_options(options)?, input)?;
        Ok(Self(guard.with_retries(read_retries(retries)?)))
    }

    pub fn push(&mut self, event: &str) -> Vec<String> {
        marked(self.0.push(event))
    }

    pub fn end(&mut self) -> Vec<String> {
        marked(self.0.end())
    }

    pub fn retry(&self) -> Option<String> {
        self.0.retry().map(str::to_owned)
    }
}

#[wasm_bindgen]
pub struct AiSdkGuard(emitgate::AiSdkGuard);

#[wasm_bindgen]
impl AiSdkGuard {
    #[wasm_bindgen(constructor)]
    pub fn new(
        catalogs: &Catalogs,
        options: &str,
        retries: &str,
        prompt: &str,
    ) -> Result<Self, JsError> {
        let mut guard =
            emitgate::AiSdkGuard::new(&catalogs.0, read_options(options)?, read_retries(retries)?);
        guard.recall(&serde_json::from_str::<Vec<Value>>(prompt)?);
        Ok(Self(guard))
    }

    pub fn push(&mut self, part: &str) -> Vec<String> {
        marked(self.0.push(part))
    }

    pub fn has_stopped(&self) -> bool {
        self.0.has_stopped()
    }

    pub fn end(&mut self) -> Vec<String> {
        marked(self.0.end())
    }

    pub fn request(&self) -> String {
        json!(self.0.request()).to_string()
    }

    pub fn outcome(&self) -> Option<String> {
        self.0.outcome().map(|outcome| json!(outcome).to_string())
    }
}

/// Each as JSON, a fault after an `f`.
fn marked(relayed: Vec<Relayed>) -> Vec<String> {
    let mark = |item| match item {
        Relayed::Event(event) => event,
        Relayed::Fault(fault) => format!("f{}", json!(fault)),
    };
    relayed.into_iter().map(mark).collect()
}
