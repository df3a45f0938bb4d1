//! Shorthand for the tests of this folder.

use super::*;
use crate::{
    fault::{Limits, Position},
    json::{Document, Kind, Name},
    protocol::{Link, Usage},
};

/// Components, each an id and what it refers to: a path if that starts with a slash, else a child.
type Components<'a> = &'a [(&'a str, &'a [&'a str])];

/// A conversation with one surface.
pub struct Bench {
    pub conversation: Conversation,
    pub id: SurfaceId,
    pub limits: Limits,
}

pub fn stored(json: &str) -> StoredValue {
    StoredValue {
        document: Document::parse(json.into(), 64).unwrap(),
        turn: 0,
    }
}

/// A value as text, with the length of each list and the key of each item.
pub fn shown(value: Value<'_>) -> String {
    if !matches!(value.kind(), Kind::Array | Kind::Object) {
        return String::from_utf8_lossy(value.json().unwrap()).into_owned();
    }
    let entries = value
        .entries()
        .map(|(key, value)| format!("{}:{}", String::from_utf8_lossy(&key), shown(value)));
    let length = value
        .length()
        .map_or(String::new(), |length| format!("[{length}]"));
    format!("{length}{{{}}}", Vec::from_iter(entries).join(","))
}

impl Bench {
    pub fn new() -> Self {
        let mut conversation = Conversation::default();
        let id = conversation.add(Surface::new(b"s", Status::Live));
        conversation.list(id);
        conversation.commit();
        Self {
            conversation,
            id,
            limits: Limits::default(),
        }
    }

    pub fn surface(&self) -> &Surface {
        &self.conversation[self.id]
    }

    pub fn graph(&self) -> &Graph {
        self.surface().graph()
    }

    pub fn data(&self) -> Value<'_> {
        self.surface().data().root()
    }

    pub fn screen(&mut self) -> Screen<'_> {
        self.conversation[self.id].screen()
    }

    pub fn node(&self, id: &str) -> NodeId {
        self.graph().find(id.as_bytes()).unwrap()
    }

    pub fn parents(&self, id: &str) -> Vec<&str> {
        let parents = self.graph().parents(self.node(id));
        parents
            .map(|node| str::from_utf8(self.graph().name(node)).unwrap())
            .collect()
    }

    /// Defines components, and neither commits nor rolls back.
    pub fn stage(&mut self, components: Components<'_>) -> Growth {
        let graph = self.conversation[self.id].recorder();
        graph.prepare(4);
        let mut recorded = Vec::new();
        for (id, targets) in components {
            let node = graph.intern(Name::of(id.as_bytes()));
            for target in targets.iter().map(|target| target.as_bytes()) {
                let is_path = target.starts_with(b"/");
                graph.record_link(
                    0,
                    if is_path {
                        Link::Binding(target, Usage::ANY)
                    } else {
                        Link::Child(Name::of(target))
                    },
                );
            }
            recorded.push(graph.record(node, 0..2, 0, 0, None));
        }
        graph.store(StoredMessage {
            document: stored("{}").document,
            turn: 0,
            origin: Position::START,
            origins: Default::default(),
        });
        self.conversation
            .define(self.id, &recorded, &self.limits, false)
    }

    pub fn define(&mut self, components: Components<'_>) {
        self.stage(components);
        self.conversation.commit();
        self.conversation.tidy(self.id, &self.limits);
    }

    pub fn try_defining(&mut self, components: Components<'_>) -> Growth {
        let mark = self.conversation.mark(self.id);
        let growth = self.stage(components);
        self.conversation.roll_back(mark);
        growth
    }

    pub fn write(&mut self, path: &str, json: Option<&str>) {
        self.conversation.write(
            self.id,
            path.as_bytes(),
            json.map(|json| stored(json).into()),
        );
        self.conversation.commit();
    }

    pub fn try_writing(&mut self, path: &str, json: Option<&str>) {
        let mark = self.conversation.mark(self.id);
        self.conversation.write(
            self.id,
            path.as_bytes(),
            json.map(|json| stored(json).into()),
        );
        self.conversation.roll_back(mark);
    }

    /// The paths of the bindings that the end of a turn would check, in order.
    pub fn unchecked(&mut self) -> Vec<String> {
        let mut ids = Vec::new();
        self.conversation[self.id].take_unchecked(&mut ids);
        let screen = self.surface().last_screen();
        let paths = ids
            .into_iter()
            .map(|id| screen.occurrence(id).unwrap().text());
        let mut paths: Vec<_> = paths
            .map(|path| String::from_utf8_lossy(path).into_owned())
            .collect();
        paths.sort();
        paths
    }
}
