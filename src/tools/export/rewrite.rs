//! Writes examples as the grammar has them: with its ids, its order of keys, and paths of one name.

use serde_json::{Map, Value, json};

use super::{
    Target,
    narrow::Narrower,
    outline::{Member, Outline, Screen, ValueId, Way},
    terminals::{self, RESERVED_KEYS},
};
use crate::{Contract, ToolError};

pub struct Rewriter {
    outline: Outline,
    screen: Screen,
}

/// The ids as an example has them, in the order of their numbers.
struct Ids {
    promised: Vec<String>,
    /// The number of the component that is being written.
    own: usize,
}

impl Rewriter {
    pub fn new(contract: &Contract, only: &[String]) -> Result<Self, ToolError> {
        let mut narrower = Narrower::new(contract, Target::Llguidance, only)?;
        let screen = narrower.screen()?;
        let outline = narrower.outline;
        Ok(Self { outline, screen })
    }

    /// Whether the grammar has an object with this key anywhere.
    pub fn has_key(&self, key: &str) -> bool {
        self.outline.ways().any(
            |way| matches!(way, Way::Object(members) if members.iter().any(|it| it.key == key)),
        )
    }

    /// One component alone, as `c1`. There is none if the grammar cannot write it.
    pub fn component(&self, component: &Value) -> Option<String> {
        let promised = vec![String::new(); 2];
        self.write_component(component, &mut Ids { promised, own: 1 })
    }

    /// The components of a tree, from its root.
    pub fn tree(&self, components: &[Value]) -> Option<Vec<String>> {
        let promised = vec!["root".to_owned()];
        let mut ids = Ids { promised, own: 0 };
        let mut written = Vec::new();
        while let Some(id) = ids
            .promised
            .get(ids.own)
            .filter(|_| ids.own < components.len())
        {
            let component = components.iter().find(|it| it["id"] == **id)?;
            written.push(self.write_component(component, &mut ids)?);
            ids.own += 1;
        }
        (written.len() == ids.promised.len()).then_some(written)
    }

    /// The paths and values of the updates that write this data, each value under its last name.
    pub fn updates(data: &Map<String, Value>) -> Vec<(String, &Value)> {
        let mut updates = Vec::new();
        for (key, value) in data {
            match value {
                Value::Object(members) => updates.extend(Self::updates(members)),
                _ => updates.push((format!("/{key}"), value)),
            }
        }
        updates
    }

    fn write_component(&self, component: &Value, ids: &mut Ids) -> Option<String> {
        let mut types = self.screen.components.iter();
        types.find_map(|it| self.write(it.value, component, ids))
    }

    fn write(&self, outlined: ValueId, value: &Value, ids: &mut Ids) -> Option<String> {
        let promised = ids.promised.len();
        self.outline[outlined].ways.iter().find_map(|way| {
            let written = self.write_as(way, value, ids);
            if written.is_none() {
                ids.promised.truncate(promised);
            }
            written
        })
    }

    fn write_as(&self, way: &Way, value: &Value, ids: &mut Ids) -> Option<String> {
        Some(match (way, value) {
            (Way::As(other), _) => self.write(*other, value, ids)?,
            (Way::Constants(values), _) if values.contains(value) => value.to_string(),
            (Way::Number(_), Value::Number(_)) | (Way::Text(_), Value::String(_)) => {
                value.to_string()
            }
            (Way::OwnId, _) => terminals::id(ids.own),
            (Way::Child, Value::String(child)) => {
                ids.promised.push(child.clone());
                terminals::id(ids.promised.len() - 1)
            }
            (Way::Path { .. }, Value::String(path)) => {
                json!(path[path.rfind('/').unwrap_or(0)..]).to_string()
            }
            (Way::List(list), Value::Array(items)) => {
                self.write_items(std::iter::repeat(list.items), items, ids)?
            }
            (Way::Tuple(parts), Value::Array(items)) if parts.len() == items.len() => {
                self.write_items(parts.iter().copied(), items, ids)?
            }
            (Way::Map(values), Value::Object(given))
                if !RESERVED_KEYS.iter().any(|key| given.contains_key(*key)) =>
            {
                let member = |key: &String| Member {
                    key: key.clone(),
                    value: *values,
                    is_required: true,
                };
                self.write_members(&given.keys().map(member).collect::<Vec<_>>(), given, ids)?
            }
            (Way::Object(members), Value::Object(given)) => {
                self.write_members(members, given, ids)?
            }
            _ => return None,
        })
    }

    fn write_items(
        &self,
        parts: impl Iterator<Item = ValueId>,
        items: &[Value],
        ids: &mut Ids,
    ) -> Option<String> {
        let written = parts
            .zip(items)
            .map(|(part, item)| self.write(part, item, ids));
        Some(format!(
            "[{}]",
            written.collect::<Option<Vec<_>>>()?.join(",")
        ))
    }

    /// An optional member that the grammar cannot write is left out.
    fn write_members(
        &self,
        members: &[Member],
        given: &Map<String, Value>,
        ids: &mut Ids,
    ) -> Option<String> {
        let mut written = Vec::new();
        for member in members {
            let value = given.get(&member.key);
            match value.and_then(|value| self.write(member.value, value, ids)) {
                Some(value) => written.push(format!("{}:{value}", json!(member.key))),
                None if member.is_required => return None,
                None => {}
            }
        }
        (given.is_empty() || !written.is_empty()).then(|| format!("{{{}}}", written.join(",")))
    }
}
