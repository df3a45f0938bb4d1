//! The gate for WebAssembly. Options and results cross as JSON, and the TypeScript gives them their types.

mod engine;
mod relay;

use emitgate::{A2aVersion, CatalogFile, Event, Fault, Next, Options, Recipe, Stop};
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

    pub fn for_client(&self, capabilities: &str) -> Result<Self, JsError> {
        Ok(Self(
            self.0.for_client(&serde_json::from_str(capabilities)?)?,
        ))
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
        let options = read_options(options)?;
        Ok(Self(match state {
            Some(state) => emitgate::Gate::restore(&catalogs.0, options, state)?,
            None => emitgate::Gate::new(&catalogs.0, options),
        }))
    }

    pub fn push_text(&mut self, text: &str) -> Option<String> {
        self.push_bytes(text.as_bytes())
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) -> Option<String> {
        let events = self.0.push(bytes);
        self.news(&events)
    }

    pub fn push_call(&mut self, name: &str, arguments: &str) -> String {
        lines(&self.0.push_call(name, arguments))
    }

    /// Most chunks give none: there is no event, and the gate reads on.
    fn news(&self, events: &[Event]) -> Option<String> {
        if events.is_empty() && !self.0.has_stopped() {
            return None;
        }
        Some(lines(events))
    }

    /// The last events, the rest of the turn as JSON, and any history, which is too long to escape.
    pub fn end_turn(&mut self, stop: Option<String>) -> Result<Vec<String>, JsError> {
        let mut turn = self.0.end_turn_with(read_stop(stop)?);
        let history = turn.history.take();
        let mut ending = vec![lines(&turn.events), json!(turn).to_string()];
        ending.extend(history);
        Ok(ending)
    }

    pub fn observe(&mut self, message: &str) -> Result<(), JsError> {
        Ok(self.0.observe(&serde_json::from_str(message)?)?)
    }

    pub fn set_data(&mut self, surface: &str, path: &str, value: &str) -> Result<(), JsError> {
        let value = serde_json::from_str(value)?;
        Ok(self.0.set_data(surface, path, &value)?)
    }

    pub fn surface(&self, id: &str) -> String {
        json!(self.0.surface(id)).to_string()
    }

    pub fn surfaces(&self) -> Vec<String> {
        self.0.surfaces()
    }

    pub fn owed(&self) -> String {
        json!(self.0.owed()).to_string()
    }

    pub fn feedback(&self) -> Option<String> {
        self.0.feedback()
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
pub struct Exchange(emitgate::Exchange);

#[wasm_bindgen]
impl Exchange {
    #[wasm_bindgen(constructor)]
    pub fn new(retries: &str) -> Result<Self, JsError> {
        Ok(Self(emitgate::Exchange::new(read_retries(retries)?)))
    }

    pub fn request(&self) -> String {
        json!(self.0.request()).to_string()
    }

    pub fn push_text(&mut self, gate: &mut Gate, text: &str) -> Option<String> {
        self.push_bytes(gate, text.as_bytes())
    }

    pub fn push_bytes(&mut self, gate: &mut Gate, bytes: &[u8]) -> Option<String> {
        let events = self.0.push(&mut gate.0, bytes);
        gate.news(&events)
    }

    /// The last events and, unless a retry is to follow, the outcome as JSON and any history.
    pub fn end_answer(
        &mut self,
        gate: &mut Gate,
        stop: Option<String>,
    ) -> Result<Vec<String>, JsError> {
        let (events, next) = self.0.end_answer(&mut gate.0, read_stop(stop)?);
        let mut ending = vec![lines(&events)];
        if let Next::Done(mut outcome) = next {
            let history = outcome.history.take();
            ending.push(json!(outcome).to_string());
            ending.extend(history);
        }
        Ok(ending)
    }
}

/// Read as a value, so that an error names no line in JSON that the user never saw.
fn read_options(options: &str) -> serde_json::Result<Options> {
    serde_json::from_value(serde_json::from_str(options)?)
}

/// `retries` is text, since a number would be made to fit in silence.
fn read_retries(retries: &str) -> Result<u32, JsError> {
    retries
        .parse()
        .map_err(|_| JsError::new("retries is a count from 0"))
}

fn read_stop(stop: Option<String>) -> serde_json::Result<Stop> {
    stop.map_or(Ok(Stop::default()), |stop| serde_json::from_str(&stop))
}

#[wasm_bindgen]
pub fn a2a_part(message: &str, version: &str) -> Result<String, JsError> {
    Ok(serde_json::from_value::<A2aVersion>(version.into())?.part(message))
}

#[wasm_bindgen]
pub fn stop_of(reason: &str) -> String {
    json!(Stop::of_reason(reason)).to_string()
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
