//! The other writers: what the host and the user have done to a surface, and what the renderer has refused.
//!
//! No rule judges these. They have happened, and the gate must only know of them to judge the model rightly.

use std::sync::Arc;

use serde_json::Value;

use super::{Gate, Judge};
use crate::{
    dialect::Operation,
    fault::{
        Debt, Owed, Reason,
        wording::{plain, quote},
    },
    json::{Document, Kind},
    protocol::{path, text},
    state::{StoredValue, SurfaceId, Traits},
};

/// The errors by which a renderer says that it has refused a message.
const REFUSALS: [&str; 3] = ["VALIDATION_FAILED", "UNALLOWED_PARENT", "UNALLOWED_CHILD"];
/// The most characters of a renderer's words that are passed on to the model.
const MAX_WORDS: usize = 300;

/// Why the gate could not take note of something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ObserveError {
    /// It is not something that a client sends.
    #[error("it is not a client's action, error or data model")]
    Unreadable,
    /// The gate has no such surface.
    #[error("there is no surface {}", quote(.0))]
    UnknownSurface(String),
    /// The path does not start with a slash, or a renderer could not write there.
    #[error("nothing can be written at {}", quote(.0))]
    BadPath(String),
    /// It passes the limit on nesting or on state.
    #[error("the value is too deep or too large for the limits")]
    TooLarge,
}

#[derive(Debug)]
pub struct OutsideWrite {
    surface: String,
    path: String,
    value: Document,
}

impl OutsideWrite {
    fn surface(&self, judge: &mut Judge) -> Result<SurfaceId, ObserveError> {
        let conversation = judge.conversation();
        let id = conversation.find(self.surface.as_bytes());
        id.filter(|&id| conversation[id].exists())
            .ok_or_else(|| ObserveError::UnknownSurface(self.surface.clone()))
    }

    pub fn make(self, judge: &mut Judge) -> Result<(), ObserveError> {
        let id = self.surface(judge)?;
        let limits = judge.options().limits;
        let conversation = judge.conversation();
        let path = self.path.as_bytes();
        let surface = &conversation[id];
        if !path::is_top(path) && surface.data().probe(path, surface.is_all_known()).is_err() {
            return Err(ObserveError::BadPath(self.path));
        }
        let tape = self.value.tape();
        let mut strings = (0..tape.len()).filter(|&at| tape.token(at).kind == Kind::String);
        let has_script = strings.any(|at| text::is_script_at(tape, at));
        let stored = StoredValue {
            document: self.value,
            // It is not the doing of the turn that comes next.
            turn: conversation.turn.saturating_sub(1),
        };
        if !conversation.has_room(id, stored.weight(), 0, &limits) {
            return Err(ObserveError::TooLarge);
        }
        if has_script {
            conversation[id].header.traits |= Traits::HOLDS_SCRIPT;
        }
        conversation.write(id, path, Some(Arc::new(stored)));
        conversation.commit();
        conversation.tidy(id, &limits);
        Ok(())
    }
}

impl Gate {
    /// Takes note of a value that the host has written to a surface's data itself. Nothing is forwarded.
    ///
    /// While a message is being read, or a turn is held, the write counts from the end of that.
    ///
    /// # Errors
    /// If there is no such surface, or a renderer could not write there, or it passes a limit.
    pub fn set_data(
        &mut self,
        surface: &str,
        path: &str,
        value: &Value,
    ) -> Result<(), ObserveError> {
        let pipeline = &mut self.pipeline;
        let nesting = pipeline.judge.options().limits.nesting as usize;
        if !path.is_empty() && !path::is_absolute(path.as_bytes()) {
            return Err(ObserveError::BadPath(path.to_owned()));
        }
        let value = Document::parse(value.to_string().into(), nesting);
        let is_shallow = path::segments(path.as_bytes()).nth(nesting).is_none();
        let write = OutsideWrite {
            surface: surface.to_owned(),
            path: path.to_owned(),
            value: value.filter(|_| is_shallow).ok_or(ObserveError::TooLarge)?,
        };
        if !pipeline.must_defer_writes() {
            return write.make(&mut pipeline.judge);
        }
        write.surface(&mut pipeline.judge)?;
        pipeline.deferred.push(write);
        Ok(())
    }

    /// Takes note of what a client has sent:
    ///
    /// - an `action`, whose context shows what the data held at the paths that the component binds it to
    /// - a data model, as `sendDataModel` has it sent, which replaces the data of each surface in it that the gate has
    /// - an `error`. If the renderer has refused a message, that is now [owed](Gate::owed)
    ///
    /// ```
    /// # use emitgate::{Catalogs, Gate, Options};
    /// # let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    /// gate.observe(&serde_json::json!({"version": "v0.9", "error": {
    ///     "code": "VALIDATION_FAILED", "surfaceId": "s", "path": "/components/0/text", "message": "Too long"
    /// }}))?;
    /// assert!(gate.feedback().unwrap().contains("Too long"));
    /// # Ok::<(), emitgate::ObserveError>(())
    /// ```
    ///
    /// # Errors
    /// If it is none of these, or if [`Gate::set_data`] fails for a value in it.
    pub fn observe(&mut self, message: &Value) -> Result<(), ObserveError> {
        let member = |keys: &[&str]| keys.iter().find_map(|key| message.get(key));
        if let Some(action) = member(&["action", "userAction"]).filter(|it| it.is_object()) {
            return self.observe_action(action);
        }
        if let Some(error) = message.get("error") {
            self.observe_error(error);
            return Ok(());
        }
        let model = member(&["a2uiClientDataModel", "a2uiRendererDataModel"]).unwrap_or(message);
        let surfaces = model["surfaces"].as_object();
        for (surface, data) in surfaces.ok_or(ObserveError::Unreadable)? {
            match self.set_data(surface, "", data) {
                // The client may show surfaces from other agents.
                Ok(()) | Err(ObserveError::UnknownSurface(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn observe_action(&mut self, action: &Value) -> Result<(), ObserveError> {
        let text = |key: &str| action[key].as_str().ok_or(ObserveError::Unreadable);
        let surface = text("surfaceId")?;
        let name = text("name")?;
        let component = self.component(surface, text("sourceComponentId")?);
        let Some(context) = component.as_ref().and_then(|it| context_of(it, name)) else {
            return Ok(());
        };
        for (key, path) in bindings(context) {
            // Which row of a list a relative path was read from is not told.
            let value = action["context"].get(key).filter(|value| !value.is_null());
            if let Some(value) = value.filter(|_| path.starts_with('/')) {
                self.set_data(surface, path, value)?;
            }
        }
        Ok(())
    }

    fn observe_error(&mut self, error: &Value) {
        let text = |key: &str| error[key].as_str().unwrap_or_default();
        if !REFUSALS.contains(&text("code")) {
            return;
        }
        let path = text("path");
        let operation = match path.trim_start_matches('/').split(['/', '.']).next() {
            Some("components") => Some(Operation::Components),
            Some("path" | "value" | "contents") => Some(Operation::Data),
            _ => None,
        };
        let dialect = self.pipeline.judge.dialect();
        let kind = operation.and_then(|operation| dialect.kind_for(operation));
        let surface = Some(text("surfaceId").to_owned()).filter(|id| !id.is_empty());
        let words = plain(text("message"), MAX_WORDS);
        let reason = Reason {
            code: None,
            message: format!("The renderer refused it at {}: {words}", quote(path)),
            hint: None,
        };
        let kind = kind.map(str::to_owned);
        let debt = Debt::new(Owed::Message { kind }, surface).because([reason]);
        self.pipeline.outlet.ledger.add_from_outside(debt);
    }
}

/// The context of the event with this name, wherever in a component it is.
fn context_of<'a>(value: &'a Value, event: &str) -> Option<&'a Value> {
    match value {
        Value::Object(members) if value["name"] == event && members.contains_key("context") => {
            members.get("context")
        }
        Value::Object(members) => members.values().find_map(|it| context_of(it, event)),
        Value::Array(items) => items.iter().find_map(|it| context_of(it, event)),
        _ => None,
    }
}

/// The keys of a context that are bound to paths. In v0.8 it is a list of entries.
fn bindings(context: &Value) -> Vec<(&str, &str)> {
    let members = context.as_object().into_iter().flatten();
    let members = members.map(|(key, value)| (key.as_str(), value));
    let entries = context.as_array().into_iter().flatten();
    let entries = entries.filter_map(|entry| Some((entry["key"].as_str()?, &entry["value"])));
    members
        .chain(entries)
        .filter_map(|(key, value)| Some((key, value["path"].as_str().or(value["@path"].as_str())?)))
        .collect()
}
