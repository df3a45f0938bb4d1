//! The guard around one call of a model, for `emitgate.adk`, which puts ADK's responses in the AI SDK's terms.

use emitgate::{AiSdkGuard, Relayed};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::{Catalogs, invalid};

/// Whether it is a fault, and its JSON or else that of a part.
type Row = (bool, String);

fn rows(relayed: Vec<Relayed>) -> Vec<Row> {
    let row = |relayed| match relayed {
        Relayed::Event(part) => (false, part),
        Relayed::Fault(fault) => (true, json!(fault).to_string()),
    };
    relayed.into_iter().map(row).collect()
}

#[pyclass]
pub struct ModelGuard(AiSdkGuard);

#[pymethods]
impl ModelGuard {
    /// `earlier` is the conversation so far, as a prompt.
    #[new]
    fn new(
        python: Python<'_>,
        catalogs: &Catalogs,
        options: &str,
        retries: u32,
        earlier: &str,
    ) -> PyResult<Self> {
        python.detach(|| {
            let options = serde_json::from_str(options).map_err(invalid)?;
            let earlier: Vec<Value> = serde_json::from_str(earlier).map_err(invalid)?;
            let mut guard = AiSdkGuard::new(&catalogs.0, options, retries);
            guard.recall(&earlier);
            Ok(Self(guard))
        })
    }

    fn push(&mut self, part: &str) -> Vec<Row> {
        rows(self.0.push(part))
    }

    fn has_stopped(&self) -> bool {
        self.0.has_stopped()
    }

    fn end(&mut self) -> Vec<Row> {
        rows(self.0.end())
    }

    fn request(&self) -> String {
        json!(self.0.request()).to_string()
    }

    fn outcome(&self) -> Option<String> {
        self.0.outcome().map(|outcome| json!(outcome).to_string())
    }
}
