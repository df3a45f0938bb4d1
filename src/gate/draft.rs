//! What is known of the message being read, and what it will do if it is accepted.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use super::{Message, piece::Progress};
use crate::{
    dialect::{Dialect, MessageKind, Operation},
    fault::Position,
    json::{Index, Tape},
    rules::{intent::Explained, spelling::LegacyKeys},
    surface::{Definition, Home, Mark, NodeId, Path, Sheet, Surface},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    /// Between messages.
    #[default]
    Idle,
    /// Looking along the envelope for what tells the dialect.
    Head,
    Matching,
}

/// Where the choice between the two spellings of `"v1.0"` stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Fixed,
    /// The draft is being tried, and nothing has spoken for or against it.
    Open,
    /// The draft failed at this token, and the SDK's dialect is being tried. If that fails no later, the fault was
    /// not one of dialect.
    Trying(Index),
    /// Both failed alike, so only a key in the SDK's spelling can still speak for it.
    Tried,
}

/// Why the matcher must go back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rerun {
    Message(Dialect),
    Component,
}

/// A component that is being read.
#[derive(Debug, Clone, Copy, Default)]
pub struct Current {
    pub object: Index,
    pub id: Option<Index>,
    /// Its node, unless another component of the message has claimed it.
    pub node: Option<NodeId>,
    pub type_name: Option<Index>,
    /// The catalog that it names itself.
    pub own: Option<Home>,
    /// The catalog that it is being matched against.
    pub vocabulary: Option<usize>,
    pub nesting: Option<u32>,
    pub first_mark: usize,
    /// How many errors the message had when it began.
    pub errors_before: u64,
    /// A fault in it has been held back, so it is not matched again until its catalog is certain.
    pub held: bool,
    pub legacy_keys: LegacyKeys,
}

/// A component that has closed.
#[derive(Debug, Clone)]
pub struct Staged {
    pub node: NodeId,
    pub object: Index,
    pub id: Index,
    pub type_name: Index,
    pub marks: Range<u32>,
    pub nesting: Option<u32>,
}

/// A change to the data model that has passed its checks.
#[derive(Debug)]
pub struct Write {
    pub path: Path,
    /// `None` deletes.
    pub value: Option<Arc<Sheet>>,
}

/// The part of a draft that starts afresh with each message.
#[derive(Default)]
pub struct Facts {
    pub phase: Phase,
    /// The tokens that the judge has seen.
    pub judged: Index,
    /// The next key to look at, in the envelope and then in the body.
    pub scan: Index,
    pub version: Option<Index>,
    /// The dialect that the version names.
    pub written: Option<Dialect>,
    pub kind: Option<&'static MessageKind>,
    pub body: Index,
    /// The message has given no usable version and the stream has shown none.
    pub guessed: bool,
    pub spelling: Spelling,
    /// It has a binding or a call.
    pub spelled: bool,
    pub rerun: Option<Rerun>,
    pub version_reported: bool,
    pub envelope_reported: bool,
    /// The body breaks its schema.
    pub malformed: bool,
    /// What it would have done cannot be told.
    pub unreadable: bool,
    /// It is not forwarded, for a reason that an earlier fault gave.
    pub withheld: bool,
    pub surface_id: Option<Index>,
    pub catalog_id: Option<Index>,
    /// Whether the surface and its catalog are as known as they will be.
    pub placed: bool,
    pub home: Home,
    /// How many nodes the surface had before the message.
    pub nodes_before: usize,
    pub component: Current,
    /// Some component has no usable id.
    pub anonymous: bool,
    /// Some component names no catalog, and that has been reported.
    pub unnamed: bool,
    pub binds_urls: bool,
    pub composes_urls: bool,
    pub tainted: bool,
    pub body_closed: bool,
    pub weight: u64,
    /// Its surface is not one that the conversation held.
    pub is_new_surface: bool,
    /// A component has begun.
    pub has_components: bool,
    /// Set if it is being sent in pieces.
    pub progress: Option<Progress>,
}

pub struct Draft {
    pub facts: Facts,
    pub dialect: Dialect,
    pub origin: Position,
    /// Counts messages, from 1.
    pub serial: u64,
    /// The surface that it is for, taken out of the conversation until the message ends.
    pub surface: Option<Box<Surface>>,
    pub components: Vec<Staged>,
    pub marks: Vec<Mark>,
    pub paths: Vec<u8>,
    /// The definitions that its components have replaced in the graph, for taking them back.
    pub replaced: Vec<(NodeId, Option<Definition>)>,
    pub write: Option<Write>,
    pub explained: Explained,
    /// The objects in which a key has been refused.
    pub strays: Vec<Index>,
    /// Pieces that the gate has not yet taken, each with the number of fresh findings that come before it.
    pub pieces: Vec<(usize, Message)>,
    /// The components that had been put off when the message was judged again from its start.
    pub owed: BTreeSet<Index>,
    /// Where the last piece starts.
    pub reached: Position,
    /// The offsets of the closers that repair has added.
    pub inserted: Box<[u32]>,
}

impl Draft {
    pub fn new() -> Self {
        Self {
            facts: Facts::default(),
            dialect: Dialect::V0_9,
            origin: Position::START,
            serial: 0,
            surface: None,
            components: Vec::new(),
            marks: Vec::new(),
            paths: Vec::new(),
            replaced: Vec::new(),
            write: None,
            explained: Explained::default(),
            strays: Vec::new(),
            pieces: Vec::new(),
            owed: BTreeSet::new(),
            reached: Position::START,
            inserted: Box::default(),
        }
    }

    pub fn open(&mut self, origin: Position) {
        self.facts = Facts {
            phase: Phase::Head,
            scan: 1,
            guessed: true,
            ..Facts::default()
        };
        (self.origin, self.serial, self.inserted) = (origin, self.serial + 1, Box::default());
        self.clear_staging();
    }

    pub fn clear_staging(&mut self) {
        self.facts.component = Current::default();
        self.components.clear();
        self.marks.clear();
        self.paths.clear();
        self.explained.clear();
        self.strays.clear();
    }

    /// Gives back the room that an unusually large message took.
    pub fn shrink(&mut self) {
        self.clear_staging();
        self.components.shrink_to(64);
        self.replaced.shrink_to(64);
        self.marks.shrink_to(128);
        self.paths.shrink_to(1024);
    }

    /// Notes on a surface that the message has changed it.
    pub fn touch(&self, tape: Tape<'_>, surface: &mut Surface) {
        surface.weight += self.facts.weight;
        surface.tainted |= self.facts.tainted;
        surface.binds_urls |= self.facts.binds_urls;
        surface.composes_urls |= self.facts.composes_urls;
        surface.changed = true;
        surface.redrawn |= self.operation() != Some(Operation::Data);
        if let (None, Some(id)) = (surface.named_at, self.facts.surface_id) {
            let span = tape.span(id);
            surface.named_at = Some((
                self.origin.after(&tape.text[..span.start]),
                span.len() as u32,
            ));
        }
    }

    pub fn operation(&self) -> Option<Operation> {
        self.facts.kind.map(|kind| kind.operation)
    }
}

impl std::fmt::Debug for Draft {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Draft")
            .field("phase", &self.facts.phase)
            .field("dialect", &self.dialect)
            .finish_non_exhaustive()
    }
}
