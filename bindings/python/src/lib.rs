//! The gate for Python. Options and results cross as JSON, and the `emitgate` package gives them their types.

mod model_guard;
mod tools;

use std::fmt::Display;

use emitgate::{A2aVersion, Event, Fault, Next, Recipe, Stop};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyBytes, PyString},
};
use serde::de::DeserializeOwned;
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

/// The end of a turn or of an exchange: the last events, the rest as JSON, and the history, which is too long to escape.
type Ending = (Vec<Row>, Option<String>, Option<String>);

/// Gives a chunk to `push`. Most give `None`, which means that there is no event and that the gate reads on.
fn feed(
    gate: &mut emitgate::Gate,
    chunk: &Bound<'_, PyAny>,
    push: impl Send + FnOnce(&mut emitgate::Gate, &[u8]) -> Vec<Event>,
) -> PyResult<Option<Vec<Row>>> {
    let bytes = match chunk.cast::<PyString>() {
        Ok(text) => text.to_str()?.as_bytes(),
        Err(_) => chunk.cast::<PyBytes>()?.as_bytes(),
    };
    let events = if bytes.len() < LARGE {
        push(gate, bytes)
    } else {
        chunk.py().detach(|| push(gate, bytes))
    };
    if events.is_empty() && !gate.has_stopped() {
        return Ok(None);
    }
    Ok(Some(rows(events)))
}

/// Read as a value, so that an error names no line in JSON that the user never saw.
fn read_options<T: DeserializeOwned>(options: &str) -> PyResult<T> {
    serde_json::from_str(options)
        .and_then(serde_json::from_value)
        .map_err(invalid)
}

fn read_stop(stop: Option<&str>) -> PyResult<Stop> {
    stop.map_or(Ok(Stop::default()), serde_json::from_str)
        .map_err(invalid)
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

    fn for_client(&self, python: Python<'_>, capabilities: &str) -> PyResult<Self> {
        python.detach(|| {
            let capabilities = serde_json::from_str(capabilities).map_err(invalid)?;
            self.0.for_client(&capabilities).map(Self).map_err(invalid)
        })
    }
}

#[pyclass]
struct Gate(emitgate::Gate);

#[pymethods]
impl Gate {
    #[new]
    fn new(catalogs: &Catalogs, options: &str, state: Option<&str>) -> PyResult<Self> {
        let options = read_options(options)?;
        match state {
            Some(state) => emitgate::Gate::restore(&catalogs.0, options, state)
                .map(Self)
                .map_err(invalid),
            None => Ok(Self(emitgate::Gate::new(&catalogs.0, options))),
        }
    }

    fn push(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<Option<Vec<Row>>> {
        feed(&mut self.0, chunk, emitgate::Gate::push)
    }

    fn push_call(&mut self, name: &str, arguments: &str) -> Vec<Row> {
        rows(self.0.push_call(name, arguments))
    }

    fn end_turn(&mut self, stop: Option<&str>) -> PyResult<Ending> {
        let mut turn = self.0.end_turn_with(read_stop(stop)?);
        let history = turn.history.take();
        let rest = serde_json::to_string(&turn).map_err(invalid)?;
        Ok((rows(turn.events), Some(rest), history))
    }

    fn observe(&mut self, message: &str) -> PyResult<()> {
        let message = serde_json::from_str(message).map_err(invalid)?;
        self.0.observe(&message).map_err(invalid)
    }

    fn set_data(&mut self, surface: &str, path: &str, value: &str) -> PyResult<()> {
        let value = serde_json::from_str(value).map_err(invalid)?;
        self.0.set_data(surface, path, &value).map_err(invalid)
    }

    fn surface(&self, id: &str) -> String {
        json!(self.0.surface(id)).to_string()
    }

    fn surfaces(&self) -> Vec<String> {
        self.0.surfaces()
    }

    fn owed(&self) -> String {
        json!(self.0.owed()).to_string()
    }

    fn feedback(&self) -> Option<String> {
        self.0.feedback()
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

#[pyclass]
struct Exchange {
    exchange: emitgate::Exchange,
    gate: Py<Gate>,
}

#[pymethods]
impl Exchange {
    #[new]
    fn new(gate: Py<Gate>, retries: i64) -> PyResult<Self> {
        let retries = u32::try_from(retries).map_err(|_| invalid("retries is a count from 0"))?;
        let exchange = emitgate::Exchange::new(retries);
        Ok(Self { exchange, gate })
    }

    fn request(&self) -> String {
        json!(self.exchange.request()).to_string()
    }

    fn push(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<Option<Vec<Row>>> {
        let exchange = &mut self.exchange;
        let mut gate = self.gate.try_borrow_mut(chunk.py())?;
        feed(&mut gate.0, chunk, |gate, bytes| exchange.push(gate, bytes))
    }

    fn push_call(&mut self, python: Python<'_>, name: &str, arguments: &str) -> PyResult<Vec<Row>> {
        let mut gate = self.gate.try_borrow_mut(python)?;
        Ok(rows(self.exchange.push_call(&mut gate.0, name, arguments)))
    }

    /// There is no outcome if a retry is to follow.
    fn end_answer(&mut self, python: Python<'_>, stop: Option<&str>) -> PyResult<Ending> {
        let mut gate = self.gate.try_borrow_mut(python)?;
        let (events, next) = self.exchange.end_answer(&mut gate.0, read_stop(stop)?);
        let Next::Done(mut outcome) = next else {
            return Ok((rows(events), None, None));
        };
        let history = outcome.history.take();
        Ok((rows(events), Some(json!(outcome).to_string()), history))
    }
}

#[pyfunction]
fn a2a_part(message: &str, version: &str) -> PyResult<String> {
    let version: A2aVersion = serde_json::from_value(json!(version)).map_err(invalid)?;
    Ok(version.part(message))
}

#[pyfunction]
fn stop_of(reason: &str) -> String {
    json!(Stop::of_reason(reason)).to_string()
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
    use super::{
        Catalogs, Exchange, Gate, a2a_part,
        model_guard::ModelGuard,
        stop_of,
        tools::{Contract, read, read_settings},
        validation_failed,
    };
}
