//! What a run's input tells its guard: the client's catalog, and the thread so far.

use serde_json::{Value, json};

use super::AgUiGuard;
use crate::{CatalogError, Catalogs, Options};

/// How the description starts of the entry in `context` that holds the client's catalog.
const CATALOG_ENTRY: &str = "A2UI Component Schema";

impl AgUiGuard {
    /// A guard for one run, from its `RunAgentInput`.
    ///
    /// If the input's `context` has the client's catalog, only that is allowed. One of `catalogs` with its id is taken
    /// in its place, since a client's own description of a catalog leaves out its functions.
    ///
    /// # Errors
    /// If the client's catalog is needed, and cannot be used.
    pub fn for_input(
        catalogs: &Catalogs,
        options: Options,
        mut input: Value,
    ) -> Result<Self, CatalogError> {
        let catalogs = match clients_catalog(&input) {
            Some(catalog) => catalogs
                .for_client(&json!({ "supportedCatalogIds": [catalog["catalogId"]] }))
                .or_else(|_| catalogs.for_client(&json!({ "inlineCatalogs": [catalog] })))?,
            None => catalogs.clone(),
        };
        let mut guard = Self::new(&catalogs, options);
        if let Some(Value::Array(messages)) = input.get_mut("messages").map(Value::take) {
            guard.recall(messages);
        }
        Ok(guard)
    }

    /// Takes up the surfaces in a thread's messages, so that a run may update them.
    pub(super) fn recall(&mut self, mut messages: Vec<Value>) {
        self.keep_activities(&messages);
        self.screens = self.screens.blank();
        self.screens.guard_messages(&mut messages);
        self.screens.faults.clear();
    }
}

fn clients_catalog(input: &Value) -> Option<Value> {
    let is_catalog = |entry: &&Value| {
        let description = entry["description"].as_str();
        description.is_some_and(|it| it.starts_with(CATALOG_ENTRY))
    };
    let entry = input["context"].as_array()?.iter().find(is_catalog)?;
    let catalog: Value = serde_json::from_str(entry["value"].as_str()?).ok()?;
    catalog["catalogId"].is_string().then_some(catalog)
}
