//! What a catalog says of a function, besides the schema of a call.

use serde_json::Value;

use crate::{json::Kind, schema::Kinds};

/// Who makes a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The renderer, for a component.
    Renderer,
    /// The agent, in a message of its own.
    Agent,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Function {
    /// The table of its arguments, if they have just one form.
    pub arguments: Option<u32>,
    /// The one that may call it, or `None` if both may.
    pub only_caller: Option<Caller>,
    /// The kinds of value that it can give, or `None` if it does not say.
    pub returns: Option<Kinds>,
}

impl Function {
    /// Reads a function's entry in its catalog.
    pub(super) fn of(written: &Value) -> Self {
        let callers = written
            .get("allowedCallers")
            .or_else(|| written.get("callableFrom"));
        let only_caller = match callers.and_then(Value::as_str) {
            None | Some("rendererOnly") => Some(Caller::Renderer),
            Some("agentOnly") => Some(Caller::Agent),
            Some(_) => None,
        };
        let returns = written
            .get("returnType")
            .or_else(|| written.pointer("/properties/returnType/const"));
        let returns: Option<&[Kind]> = match returns.and_then(Value::as_str) {
            Some("string") => Some(&[Kind::String]),
            Some("number") => Some(&[Kind::Number]),
            Some("boolean" | "validationResult") => Some(&[Kind::True, Kind::False]),
            Some("array") => Some(&[Kind::Array]),
            Some("object") => Some(&[Kind::Object]),
            Some("void") => Some(&[]),
            _ => None,
        };
        Self {
            arguments: None,
            only_caller,
            returns: returns.map(|kinds| kinds.iter().copied().collect()),
        }
    }
}
