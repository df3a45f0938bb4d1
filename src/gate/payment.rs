//! Which debts a forwarded message pays.

use std::{cell::OnceCell, collections::BTreeSet};

use serde_json::json;

use super::Message;
use crate::{
    dialect::Operation,
    fault::{Code, Debt, Owed},
    json::{Document, Index, Tape},
    protocol::path,
};

/// What a message holds, which is read only if a debt may turn on it.
pub struct Payment<'a> {
    message: &'a Message,
    document: OnceCell<Option<Document>>,
    ids: OnceCell<BTreeSet<String>>,
}

impl<'a> Payment<'a> {
    pub fn of(message: &'a Message) -> Self {
        Self {
            message,
            document: OnceCell::new(),
            ids: OnceCell::new(),
        }
    }

    /// `is_old` if the debt is from an earlier answer.
    pub fn pays(&self, debt: &Debt, is_old: bool) -> bool {
        let message = self.message;
        if debt.surface.is_some() && debt.surface.as_deref() != message.surface() {
            return false;
        }
        let operation = message.operation();
        match &debt.owed {
            _ if operation == Some(Operation::Delete) && debt.surface.is_some() => true,
            Owed::Component { id } => self.ids().contains(id),
            Owed::Data { path } => self.writes_near(path, is_old),
            // What it was meant to hold cannot be told, so any later answer's message will do.
            Owed::Message { kind: None } => is_old,
            Owed::Message { kind } if kind.as_deref() != message.kind() => false,
            Owed::Message { .. } if operation == Some(Operation::Components) => {
                is_old && self.redefines(debt)
            }
            Owed::Message { .. } => is_old || operation == Some(Operation::Create),
            _ => false,
        }
    }

    /// The components that it defines, or the data that it writes.
    pub fn contents(&self) -> Vec<Owed> {
        let components = self.ids().iter().cloned().map(|id| Owed::Component { id });
        let data = self.path().map(|path| Owed::Data { path });
        components.chain(data).collect()
    }

    pub fn is_for_all_data(&self) -> bool {
        self.path().is_none_or(|it| path::is_top(it.as_bytes()))
    }

    fn body(&self) -> Option<(Tape<'_>, Index)> {
        let text = || self.message.as_str().as_bytes().to_vec();
        let document = self
            .document
            .get_or_init(|| Document::parse(text(), usize::MAX));
        let tape = document.as_ref()?.tape();
        Some((tape, tape.member(0, self.message.kind()?.as_bytes())?))
    }

    fn ids(&self) -> &BTreeSet<String> {
        let read = || {
            if !matches!(
                self.message.operation()?,
                Operation::Components | Operation::Create
            ) {
                return None;
            }
            let (tape, body) = self.body()?;
            let components = tape.items(tape.member(body, b"components")?);
            let ids = components.filter_map(|component| tape.string_member(component, b"id"));
            Some(ids.map(|id| tape.str(id).into_owned()).collect())
        };
        self.ids.get_or_init(|| read().unwrap_or_default())
    }

    /// Whether it defines a component that a rejected list has named, as far as the quote from that can show.
    fn redefines(&self, debt: &Debt) -> bool {
        let mut codes = debt.reasons.iter().map(|reason| reason.code);
        let may_rename = codes.any(|code| matches!(code, Some(Code::BadId | Code::DuplicateId)));
        let written = debt.written.as_deref().unwrap_or_default();
        let is_named = |id: &String| written.contains(&json!(id).to_string());
        may_rename || !written.contains(r#""id""#) || self.ids().iter().any(is_named)
    }

    /// The path that it writes to, if it is a data update.
    fn path(&self) -> Option<String> {
        let is_data = self.message.operation() == Some(Operation::Data);
        let (tape, body) = is_data.then(|| self.body())??;
        let path = tape.string_member(body, b"path").map(|it| tape.str(it));
        Some(path.unwrap_or_default().into_owned())
    }

    /// Whether it writes to this path, or in a later answer, above or below it.
    fn writes_near(&self, owed: &str, is_old: bool) -> bool {
        self.path().is_some_and(|written| {
            let is_same = !owed.is_empty() && written == owed;
            is_same || (is_old && path::overlap(written.as_bytes(), owed.as_bytes()))
        })
    }
}
