//! What a retry says again. A model that is asked for one component often sends its whole answer.
//!
//! Starting the surface again would blank the screen, and writing its data again would wipe what the user has typed
//! since. So those are passed over, and the rest of the retry goes onto the screen as it stands.

use hashbrown::HashMap;
use serde_json::Value;

use super::Message;
use crate::{
    dialect::Operation,
    fault::Debt,
    json::Index,
    mend::{Draft, Trial},
    protocol::path,
    state::Conversation,
};

/// The most writes to one surface that are remembered.
const MAX_WRITES: usize = 1024;

/// What the answers of one exchange have done to each surface.
#[derive(Debug, Clone, Default)]
pub struct Resends {
    surfaces: HashMap<String, Done>,
    answer: u32,
    /// What was owed when that answer began.
    owed: Vec<Debt>,
}

#[derive(Debug, Clone, Default)]
struct Done {
    /// The model began by deleting the surface.
    was_deleted: bool,
    writes: Vec<Write>,
}

#[derive(Debug, Clone)]
struct Write {
    path: String,
    /// `None` deletes.
    value: Option<Value>,
    answer: u32,
}

impl Write {
    /// What a data update writes, or what a new surface starts with.
    fn of(body: &Value, answer: u32) -> Self {
        let mut keys = ["value", "contents", "dataModel"].into_iter();
        Self {
            path: body["path"].as_str().unwrap_or_default().to_owned(),
            value: keys.find_map(|key| body.get(key)).cloned(),
            answer,
        }
    }

    fn steps(&self) -> path::Segments<'_> {
        path::segments(self.path.as_bytes())
    }

    fn overlaps(&self, other: &Self) -> bool {
        path::overlap(self.path.as_bytes(), other.path.as_bytes())
    }

    fn is_same(&self, other: &Self) -> bool {
        self.steps().eq(other.steps()) && self.value == other.value
    }
}

impl Done {
    /// Tells whether a write has been made before. If not, those that it covers would have to be made again.
    fn has_had(&mut self, write: &Write) -> bool {
        let has_had = self.writes.iter().any(|old| old.is_same(write));
        if !has_had {
            let stands = |old: &Write| old.answer == write.answer || !old.overlaps(write);
            self.writes.retain(stands);
        }
        has_had
    }
}

impl Resends {
    pub fn next_answer(&mut self, owed: &[Debt]) {
        self.answer += 1;
        self.owed = owed.to_vec();
    }

    /// Whether an earlier answer has left a stand-in for a component.
    pub fn has_stand_in(&self, surface: &str, id: &str) -> bool {
        self.owed.iter().any(|debt| debt.stands_in_for(surface, id))
    }

    /// Notes a message that has been forwarded, with its body.
    pub fn note(&mut self, message: &Message, body: &Value) {
        let (Some(surface), Some(operation)) = (message.surface(), message.operation()) else {
            return;
        };
        let done = self.surfaces.entry_ref(surface).or_default();
        let write = Write::of(body, self.answer);
        if operation == Operation::Delete {
            done.was_deleted = message.is_verbatim();
            done.writes.clear();
        } else if (operation == Operation::Data || write.value.is_some())
            && done.writes.len() < MAX_WRITES
            && !done.has_had(&write)
        {
            done.writes.push(write);
        }
    }

    /// Has whatever comes for a surface taken as new.
    pub fn forget(&mut self, surface: &str) {
        self.surfaces.remove(surface);
    }

    /// The messages that are new in one that repeats an earlier answer, or `None` if it does not.
    pub fn sift(&mut self, trial: &Trial, conversation: &Conversation) -> Option<Vec<Draft>> {
        let envelope = &trial.envelope;
        let id = envelope.surface(trial.tape())?;
        let done = self.surfaces.get_mut(&id)?;
        let surface = &conversation[conversation.find(id.as_bytes())?];
        match envelope.operation()? {
            Operation::Data => {
                let body = serde_json::from_slice(trial.tape().raw(envelope.body)).ok()?;
                let write = Write::of(&body, self.answer);
                done.has_had(&write).then(Vec::new)
            }
            Operation::Create if surface.exists() && surface.header.catalog == envelope.catalog => {
                Some(as_updates(trial))
            }
            Operation::Delete if std::mem::take(&mut done.was_deleted) => Some(Vec::new()),
            Operation::Create | Operation::Delete => {
                self.forget(&id);
                None
            }
            _ => None,
        }
    }
}

/// The data and the components in a `createSurface`, as updates.
fn as_updates(create: &Trial) -> Vec<Draft> {
    let tape = create.tape();
    let envelope = &create.envelope;
    let surface = envelope.surface_id.map_or(&b""[..], |id| tape.raw(id));
    let surface = String::from_utf8_lossy(surface);
    let update = |operation, key: &str, value: Index| {
        let body = format!(r#"{{"surfaceId":{surface},"{key}":"#);
        let message = envelope.dialect.message(operation, &body)?;
        let opening = message.strip_suffix('}')?;
        let mut draft = create.parsed.draft.new_text(0, opening);
        draft.append(&create.parsed.value(value));
        draft.write("}}");
        Some(draft)
    };
    let parts = [
        (Operation::Data, "dataModel", "value"),
        (Operation::Components, "components", "components"),
    ];
    let part = |(operation, old_key, key): (Operation, &str, &str)| {
        update(
            operation,
            key,
            tape.member(envelope.body, old_key.as_bytes())?,
        )
    };
    parts.into_iter().filter_map(part).collect()
}
