//! The components that the answers of one exchange have put on each surface.
//!
//! A retry that sends one of them again unchanged would only make the screen flicker, so that is not forwarded.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{Debt, Dialect, Message, Owed, dialect::Operation};

#[derive(Debug, Default)]
pub struct Drawn {
    surfaces: BTreeMap<String, Surface>,
    /// An answer has changed the data of a surface that it did not draw, or has deleted one.
    has_changed_others: bool,
}

#[derive(Debug, Default)]
struct Surface {
    /// Each by id, as it was written.
    components: BTreeMap<String, Box<RawValue>>,
    /// The body of its `beginRendering`.
    beginning: Option<Value>,
    /// The answer that created it or named its root.
    created_in: Option<u32>,
    /// The last answer that had a message for it.
    changed_in: u32,
}

#[derive(Deserialize)]
struct Body {
    components: Vec<Box<RawValue>>,
}

/// The components of a message, as they were written.
fn written(message: &Message) -> Option<Vec<Box<RawValue>>> {
    let envelope: BTreeMap<String, &RawValue> = serde_json::from_str(message.as_str()).ok()?;
    let body: Body = serde_json::from_str(envelope.get(message.kind()?)?.get()).ok()?;
    Some(body.components)
}

impl Drawn {
    /// Notes a message of an answer, counted from 0, and gives as much of it as the renderer needs.
    pub fn sift(
        &mut self,
        message: Message,
        body: &Value,
        answer: u32,
        dialect: Dialect,
    ) -> Option<Message> {
        let (Some(id), Some(operation)) = (message.surface(), message.operation()) else {
            return Some(message);
        };
        if operation == Operation::Delete {
            self.has_changed_others |= self.surfaces.remove(id).is_none() && message.is_verbatim();
            return Some(message);
        }
        let surface = self.surfaces.entry(id.to_owned()).or_default();
        surface.changed_in = answer;
        match operation {
            Operation::Data => {
                self.has_changed_others |= surface.created_in.is_none() && !dialect.names_root();
                return Some(message);
            }
            Operation::Begin if answer > 0 && surface.beginning.as_ref() == Some(body) => {
                return None;
            }
            Operation::Begin => surface.beginning = Some(body.clone()),
            _ => {}
        }
        if operation != Operation::Components {
            surface.created_in.get_or_insert(answer);
        }
        let components = written(&message).unwrap_or_default();
        let count = components.len();
        let changed = surface.define(components, &body["components"]);
        let wants_all = dialect.keeps_children_with_parents() && surface.components.len() > count;
        let is_read = count > 0 && body["components"].is_array();
        if answer == 0 || operation != Operation::Components || !is_read {
            return Some(message);
        }
        let kept: Vec<_> = match changed.len() {
            0 => return None,
            // The v0.8 processor refuses a parent whose children are not in the same message.
            _ if wants_all => surface.components.values().map(|it| it.get()).collect(),
            length if length == count || dialect.keeps_children_with_parents() => {
                return Some(message);
            }
            _ => changed
                .iter()
                .map(|id| surface.components[id].get())
                .collect(),
        };
        let opening = dialect.components_opening(None, body["surfaceId"].to_string().as_bytes());
        let opening = String::from_utf8_lossy(&opening);
        Some(message.with_text(format!("{opening}{}]}}}}", kept.join(","))))
    }

    /// Has whatever comes for a surface taken as new.
    pub fn forget_components(&mut self, surface: &str) {
        if let Some(surface) = self.surfaces.get_mut(surface) {
            surface.components.clear();
        }
    }

    /// Whether the screen has anything of the model's, besides stand-ins.
    pub fn shows_any(&self, owed: &[Debt]) -> bool {
        let mut surfaces = self.surfaces.iter();
        self.has_changed_others || surfaces.any(|(id, it)| it.sound_ids(id, owed).next().is_some())
    }

    /// If a retry has drawn a new surface in the place of one that it owed something to, the one to delete.
    /// `before` is what was owed when it began.
    pub fn superseded(&self, answer: u32, before: &[Debt], after: &[Debt]) -> Option<String> {
        let count = |debts: &[Debt], id: &str| {
            let is_its = |debt: &&Debt| debt.surface.as_deref() == Some(id);
            debts.iter().filter(is_its).count()
        };
        let was_cut = before.iter().any(|debt| debt.owed == Owed::Rest);
        let is_new = |(id, it): &(&String, &Surface)| {
            it.created_in == Some(answer) && count(before, id) == 0
        };
        let is_left =
            |(id, it): &(&String, &Surface)| it.changed_in < answer && count(before, id) > 0;
        for (old_id, old) in self.surfaces.iter().filter(is_left) {
            for (new_id, new) in self.surfaces.iter().filter(is_new) {
                let ids: Vec<_> = old
                    .sound_ids(old_id, before)
                    .filter(|id| *id != "root")
                    .collect();
                let shared = ids
                    .iter()
                    .filter(|id| new.components.contains_key(**id))
                    .count();
                let is_alike = 2 * shared > ids.len();
                // A small one may be an apology, and after a cut it may be the next that the answer was to have.
                let is_as_large = !was_cut && 4 * new.components.len() >= 3 * old.components.len();
                let is_replaced =
                    is_alike || (old.created_in.is_some() && (ids.is_empty() || is_as_large));
                if is_replaced {
                    let is_worse = count(after, new_id) > count(before, old_id);
                    return Some(if is_worse { new_id } else { old_id }.clone());
                }
            }
        }
        None
    }
}

impl Surface {
    /// Takes components, each as text and as a value, and gives the ids of those that are new or changed.
    fn define(&mut self, texts: Vec<Box<RawValue>>, values: &Value) -> Vec<String> {
        let mut changed = Vec::new();
        for (text, value) in texts
            .into_iter()
            .zip(values.as_array().into_iter().flatten())
        {
            let id = value["id"].as_str().unwrap_or_default().to_owned();
            let old = self.components.insert(id.clone(), text);
            let old = old.and_then(|old| serde_json::from_str::<Value>(old.get()).ok());
            if old.as_ref() != Some(value) {
                changed.push(id);
            }
        }
        changed
    }

    /// The ids of its components that are not stand-ins.
    fn sound_ids<'a>(
        &'a self,
        surface: &'a str,
        owed: &'a [Debt],
    ) -> impl Iterator<Item = &'a String> {
        let is_sound = move |id: &&String| !owed.iter().any(|it| it.stands_in_for(surface, id));
        self.components.keys().filter(is_sound)
    }
}
