//! The gate for Python. Options and results cross as JSON, and the `emitgate` package gives them their types.

use std::{fmt::Display, fs, path::PathBuf};

use emitgate::{CatalogFile, Event, Fault, Recipe};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyBytes, PyString},
};
use serde_json::json;

/// From this many bytes on, a push is worth releasing the GIL for.
const LARGE: usize = 16 << 10;

fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// An event's sort, its text or JSON, and a message's kind, its surface and whether it is verbatim.
type Row = (u8, String, Option<&'static str>, Option<String>, bool);

fn rows(events: Vec<Event>) -> Vec<Row> {
    let row = |event| match event {
        Event::Message(message) => {
            let kind = message.kind();
            let surface = message.surface().map(str::to_owned);
            let is_verbatim = message.is_verbatim();
            (0, message.into_string(), kind, surface, is_verbatim)
        }
        Event::Text(text) => (1, text, None, None, false),
        Event::Fault(fault) => {
            let json = serde_json::to_string(&fault).unwrap_or_default();
            (2, json, None, None, false)
        }
    };
    events.into_iter().map(row).collect()
}

#[pyclass(frozen)]
struct Catalogs(emitgate::Catalogs);

#[pymethods]
impl Catalogs {
    #[new]
    fn new(python: Python<'_>, recipe: &str) -> PyResult<Self> {
        python.detach(|| {
            serde_json::from_str::<Recipe>(recipe)
                .map_err(invalid)?
                .compile()
                .map(Self)
                .map_err(invalid)
        })
    }
}

#[pyclass]
struct Gate(emitgate::Gate);

#[pymethods]
impl Gate {
    #[new]
    fn new(catalogs: &Catalogs, options: &str, state: Option<&str>) -> PyResult<Self> {
        // Read as a value, so that an error names no line in JSON that the user never saw.
        let options = serde_json::from_str(options)
            .and_then(serde_json::from_value)
            .map_err(invalid)?;
        match state {
            Some(state) => emitgate::Gate::restore(&catalogs.0, options, state)
                .map(Self)
                .map_err(invalid),
            None => Ok(Self(emitgate::Gate::new(&catalogs.0, options))),
        }
    }

    fn push(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<Vec<Row>> {
        let bytes = match chunk.cast::<PyString>() {
            Ok(text) => text.to_str()?.as_bytes(),
            Err(_) => chunk.cast::<PyBytes>()?.as_bytes(),
        };
        let mut push = || rows(self.0.push(bytes));
        Ok(if bytes.len() < LARGE {
            push()
        } else {
            chunk.py().detach(push)
        })
    }

    fn end_turn(&mut self, stop: Option<&str>) -> PyResult<(Vec<Row>, String)> {
        let stop = stop
            .map(serde_json::from_str)
            .transpose()
            .map_err(invalid)?;
        let turn = self.0.end_turn_with(stop.unwrap_or_default());
        let rest = json!(turn).to_string();
        Ok((rows(turn.events), rest))
    }

    fn has_stopped(&self) -> bool {
        self.0.has_stopped()
    }

    fn protocol(&self) -> Option<&'static str> {
        self.0.dialect().map(emitgate::Dialect::name)
    }

    fn save(&self) -> PyResult<String> {
        self.0.save().map_err(invalid)
    }
}

/// A catalog or schema on disk, with the files beside it that it refers to.
#[pyfunction]
fn read(path: PathBuf) -> PyResult<String> {
    let name = path.display().to_string();
    if name == "ops" && !path.is_file() {
        return Ok(json!(CatalogFile::ops()).to_string());
    }
    let text = fs::read(&path)
        .map_err(|error| std::io::Error::new(error.kind(), format!("{name}: {error}")))?;
    let file = CatalogFile::parse(&name, text)
        .and_then(|file| file.with_documents(|name| fs::read(path.with_file_name(name)).ok()));
    Ok(json!(file.map_err(invalid)?).to_string())
}

#[pyfunction]
fn validation_failed(fault: &str, protocol: &str) -> PyResult<String> {
    let fault: Fault = serde_json::from_str(fault).map_err(invalid)?;
    Ok(fault
        .validation_failed(protocol.parse().map_err(invalid)?)
        .to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Catalogs, Gate, read, validation_failed};
}
