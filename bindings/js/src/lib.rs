//! The gate for WebAssembly. Options and results cross as JSON, and `index.ts` gives them their types.

use emitgate::{CatalogFile, Event, Fault, Recipe};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Catalogs(emitgate::Catalogs);

#[wasm_bindgen]
impl Catalogs {
    #[wasm_bindgen(constructor)]
    pub fn new(recipe: &str) -> Result<Self, JsError> {
        Ok(Self(serde_json::from_str::<Recipe>(recipe)?.compile()?))
    }

    pub fn ops() -> String {
        json!(CatalogFile::ops()).to_string()
    }
}

#[wasm_bindgen]
pub struct Gate(emitgate::Gate);

#[wasm_bindgen]
impl Gate {
    #[wasm_bindgen(constructor)]
    pub fn new(catalogs: &Catalogs, options: &str, state: Option<String>) -> Result<Self, JsError> {
        // Read as a value, so that an error names no line in JSON that the user never saw.
        let options = serde_json::from_value(serde_json::from_str(options)?)?;
        Ok(Self(match state {
            Some(state) => emitgate::Gate::restore(&catalogs.0, options, state)?,
            None => emitgate::Gate::new(&catalogs.0, options),
        }))
    }

    pub fn push_text(&mut self, text: &str) -> Option<String> {
        self.push_bytes(text.as_bytes())
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) -> Option<String> {
        Some(self.0.push(bytes))
            .filter(|events| !events.is_empty())
            .map(|events| lines(&events))
    }

    /// The turn on one line, and then its events.
    pub fn end_turn(&mut self, stop: Option<String>) -> Result<String, JsError> {
        let turn = self.0.end_turn_with(
            stop.map(|stop| serde_json::from_str(&stop))
                .transpose()?
                .unwrap_or_default(),
        );
        Ok(format!("{}{}", json!(turn), lines(&turn.events)))
    }

    pub fn has_stopped(&self) -> bool {
        self.0.has_stopped()
    }

    pub fn protocol(&self) -> Option<String> {
        self.0.dialect().map(|dialect| dialect.to_string())
    }

    pub fn save(&self) -> Result<String, JsError> {
        Ok(self.0.save()?)
    }
}

#[wasm_bindgen]
pub fn validation_failed(fault: &str, protocol: &str) -> Result<String, JsError> {
    Ok(serde_json::from_str::<Fault>(fault)?
        .validation_failed(protocol.parse()?)
        .to_string())
}

/// Each event after a line break and a letter for its sort. A message is one line already, so it is never escaped:
/// it follows what is known of it, and a tab.
fn lines(events: &[Event]) -> String {
    let mut lines = String::new();
    for event in events {
        match event {
            Event::Message(message) => {
                let about = json!([message.kind(), message.surface(), message.is_verbatim()]);
                lines.extend(["\nm", &about.to_string(), "\t", message.as_str()]);
            }
            Event::Fault(fault) => {
                lines.extend(["\nf", &serde_json::to_string(fault).unwrap_or_default()])
            }
            Event::Text(text) => lines.extend(["\nt", &json!(text).to_string()]),
        }
    }
    lines
}
