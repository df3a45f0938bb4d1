//! An answer through a gate that forwards, and the screen that it leaves.

use emitgate::{Catalogs, Gate, OnError, Options, Owed, Remedy};
use serde_json::Value;

use super::{CREATE, Outcome, lines, options, show, turn};

pub struct Guarded {
    pub gate: Gate,
    pub outcome: Outcome,
}

impl Guarded {
    pub fn with(catalogs: &Catalogs, options: Options, text: &str) -> Self {
        let mut gate = Gate::new(catalogs, options);
        let outcome = turn(&mut gate, [text.as_bytes()]);
        Self { gate, outcome }
    }

    pub fn salvaging(text: &str) -> Self {
        Self::with(&Catalogs::builtin(), Options::default(), text)
    }

    pub fn holding(text: &str) -> Self {
        let options = options(|options| options.on_error = OnError::Hold);
        Self::with(&Catalogs::builtin(), options, text)
    }

    pub fn repairing(text: &str) -> Self {
        let mut options = Options::default();
        options.repair = true;
        Self::with(&Catalogs::builtin(), options, text)
    }

    /// Takes another turn.
    pub fn then(mut self, text: &str) -> Self {
        self.outcome = turn(&mut self.gate, [text.as_bytes()]);
        self
    }

    /// A component of the surface `s`, or `null`.
    pub fn component(&self, id: &str) -> Value {
        let mut surface = self.gate.surface("s").unwrap();
        surface.components.remove(id).unwrap_or_default()
    }

    pub fn data(&self) -> Value {
        self.gate.surface("s").unwrap().data
    }

    pub fn remedies(&self) -> Vec<Remedy> {
        let faults = self.outcome.faults.iter();
        faults.filter_map(|fault| fault.remedy).collect()
    }

    pub fn owed(&self) -> Vec<Owed> {
        let debts = self.gate.owed().iter();
        debts.map(|debt| debt.owed.clone()).collect()
    }
}

/// An answer that draws these components in v0.9.
pub fn screen(components: &str) -> String {
    lines(&[CREATE, &show(components)])
}

/// The same in v0.8.
pub fn old_screen(components: &str) -> String {
    lines(&[
        &format!(r#"{{"surfaceUpdate":{{"surfaceId":"s","components":[{components}]}}}}"#),
        r#"{"beginRendering":{"surfaceId":"s","root":"root"}}"#,
    ])
}

pub fn component(id: &str) -> Owed {
    Owed::Component { id: id.to_owned() }
}
