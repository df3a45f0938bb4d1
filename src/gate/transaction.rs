//! One message's changes to the conversation, which are kept or undone as a whole.
//!
//! `listener` makes the changes. A piece that has been sent is kept at once, by the same steps as a
//! whole message, and the transaction then goes on from there.

use std::collections::BTreeSet;

use super::{
    Options,
    destination::{Assumptions, Destination},
    pieces::{Piece, Pieces},
    resends::Resends,
};
use crate::{
    dialect::Operation,
    fault::{Code, Findings, Origins, Position},
    json::{Document, Index, Tape},
    protocol::{CatalogRef, Envelope},
    state::{
        ComponentId, Conversation, NodeId, Reference, Status, StoredMessage, Surface, SurfaceId,
        Traits,
    },
};

/// What becomes of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    SentInPieces,
    /// Its valid components were forwarded, and the rest were not.
    PartlySent,
    Rejected,
}

type Id = Box<[u8]>;

#[derive(Debug)]
pub struct Transaction {
    pub options: Options,
    pub assumptions: Assumptions,
    pub conversation: Conversation,
    pub findings: Findings,
    /// Counts the messages, so that an id can be known to have come in this one.
    pub serial: u32,
    /// Where the message starts, and where its parts came from if it has been edited.
    pub origin: Position,
    pub origins: Origins,
    pub destination: Option<Destination>,
    /// The node of the component that is being read, and the token of its id.
    pub named: Option<(NodeId, Index)>,
    /// The components that have been read, and neither kept nor dropped.
    pub staged: Vec<ComponentId>,
    /// The message as far as its components have been kept.
    pub text: Vec<u8>,
    /// Whether it may be sent in pieces.
    pub may_split: bool,
    /// Present if the message is being sent in pieces.
    pub pieces: Option<Box<Pieces>>,
    /// The pieces that the gate has not yet taken.
    pub ready: Vec<Piece>,
    /// The surfaces and ids of children that had not come when their parents were accepted. They
    /// are noted only where a renderer would refuse such a parent.
    pub awaited: Vec<(Id, Id)>,
    /// In a retry, what the earlier answers have done.
    pub resends: Option<Box<Resends>>,
    /// In v0.8, the surfaces in which an edit has parted a parent from its child. They are sent whole when the turn ends.
    pub split: BTreeSet<String>,
}

impl Transaction {
    pub fn new(options: Options) -> Self {
        Self {
            assumptions: Assumptions {
                they_exist: options.continued,
                catalog: None,
            },
            conversation: Conversation::default(),
            findings: Findings::new(options.levels, options.limits.faults, options.stateless),
            options,
            serial: 0,
            origin: Position::START,
            origins: Origins::default(),
            destination: None,
            named: None,
            staged: Vec::new(),
            text: Vec::new(),
            may_split: false,
            pieces: None,
            awaited: Vec::new(),
            resends: None,
            split: BTreeSet::new(),
            ready: Vec::new(),
        }
    }

    #[inline]
    pub fn open(&mut self, origin: Position) {
        self.serial = self.serial.wrapping_add(1);
        self.origin = origin;
        self.origins = Origins::default();
        self.named = None;
        self.may_split =
            self.options.progressive && !self.options.holds() && self.resends.is_none();
        self.findings.reset();
    }

    /// Keeps what a message has done, or if it is not valid, notes what it would have done.
    pub fn close(&mut self, tape: Tape<'_>, envelope: &Envelope, is_valid: bool) -> Outcome {
        if !is_valid && envelope.is_unreadable() && !is_foreign(tape) {
            self.conversation.has_unreadable = true;
        }
        let is_withheld = self
            .destination
            .is_some_and(|destination| destination.is_withheld);
        match self.destination {
            None => {}
            Some(destination) if envelope.surface_id.is_none() => self.roll_back(destination),
            Some(destination) if is_valid => self.accept(tape, envelope, destination),
            Some(destination) => self.reject(tape, envelope, destination),
        }
        match (is_valid && !is_withheld, self.finish()) {
            (true, None) => Outcome::Accepted,
            (true, Some(_)) => Outcome::SentInPieces,
            (false, Some(pieces)) if pieces.last_sent.is_some() => Outcome::PartlySent,
            (false, _) => Outcome::Rejected,
        }
    }

    /// Undoes the message and notes nothing. If it has had a piece sent, gives its envelope as it was then.
    pub fn dismiss(&mut self) -> Option<Envelope> {
        if let Some(destination) = self.destination {
            self.roll_back(destination);
        }
        self.finish()?.last_sent
    }

    fn accept(&mut self, tape: Tape<'_>, envelope: &Envelope, destination: Destination) {
        let id = destination.surface;
        match envelope.operation() {
            Some(Operation::Delete) => return self.delete(destination),
            Some(Operation::Create) if destination.is_withheld => {
                return self.roll_back(destination);
            }
            Some(Operation::Create) => {
                // What was sent too soon has been reported, and explains what the surface lacks.
                if let Some(early) = self
                    .rival(id)
                    .filter(|&it| self.conversation[it].header.status == Status::Unheard)
                {
                    let notes = std::mem::take(self.conversation[early].notes_mut());
                    *self.conversation[id].notes_mut() = notes;
                }
                self.conversation[id].header.status = Status::Live;
                self.conversation[id].header.catalog = envelope.catalog;
            }
            Some(Operation::Begin) => self.conversation[id].header.catalog = envelope.catalog,
            _ => {}
        }
        self.commit(tape, envelope, 0, envelope.body);
        if envelope.dialect.keeps_children_with_parents() && self.options.salvages() {
            self.note_awaited(id);
        }
        self.staged.clear();
    }

    /// Under hold, the changes stay in the journal until the turn ends.
    #[inline]
    fn keep_changes(&mut self) {
        if !self.options.holds() {
            self.conversation.commit();
        }
    }

    #[inline(never)]
    fn note_awaited(&mut self, id: SurfaceId) {
        let surface = &self.conversation[id];
        if !surface.is_all_known() || !self.options.levels.rejects(Code::DanglingChild) {
            return;
        }
        let graph = surface.graph();
        for &component in &self.staged {
            let references = graph.references(graph.component(component));
            for child in references.iter().filter_map(Reference::child) {
                if graph.definition_id(child).is_none() {
                    self.awaited
                        .push((surface.id[..].into(), graph.name(child).into()));
                }
            }
        }
    }

    /// Whether any of those children has still not come, or has been parted from its parent.
    #[inline]
    pub fn awaits_children(&mut self) -> bool {
        while let Some((surface, id)) = self.awaited.last() {
            let surface = self.conversation.find(surface);
            if surface.is_some_and(|surface| !self.conversation[surface].has_component(id)) {
                return true;
            }
            self.awaited.pop();
        }
        !self.split.is_empty()
    }

    /// Keeps the changes so far, with the staged components from `first` on, which lie within the
    /// message as far as the end of the value at the token `last`.
    pub fn commit(&mut self, tape: Tape<'_>, envelope: &Envelope, first: usize, last: Index) {
        self.list();
        let Some(destination) = self.destination else {
            return;
        };
        self.keep_changes();
        let surface = &mut self.conversation[destination.surface];
        if surface.header.status == Status::Absent {
            surface.header.status = Status::Live;
        }
        surface.header.traits |= Traits::CHANGED;
        if envelope.operation() != Some(Operation::Data) {
            surface.header.traits |= Traits::REDRAWN;
        }
        if let (None, Some(id)) = (surface.named_at, envelope.surface_id) {
            let span = tape.span(id);
            surface.named_at = Some((
                self.origin.after(&tape.text[..span.start]),
                span.len() as u32,
            ));
        }
        if first < self.staged.len() {
            surface.clear_notes_on(&self.staged[first..]);
            let new = tape.text.get(self.text.len()..tape.span(last).end);
            self.text.extend_from_slice(new.unwrap_or_default());
        }
    }

    /// Makes the message's surface the one that its id finds.
    fn list(&mut self) {
        if let Some(destination) = &mut self.destination
            && !destination.is_listed
        {
            destination.is_listed = true;
            self.conversation.list(destination.surface);
        }
    }

    /// The listed surface that has the same id as one that is not.
    #[inline]
    fn rival(&self, id: SurfaceId) -> Option<SurfaceId> {
        self.conversation.find(&self.conversation[id].id)
    }

    #[inline(never)]
    fn delete(&mut self, destination: Destination) {
        let id = destination.surface;
        self.list();
        if self.options.continued {
            let absent = Surface::new(&self.conversation[id].id, Status::Absent);
            let absent = self.conversation.add(absent);
            self.conversation.list(absent);
            self.destination = Some(Destination {
                surface: absent,
                is_listed: true,
                ..destination
            });
        } else {
            self.conversation.unlist(id);
            self.destination = None;
        }
        self.keep_changes();
    }

    #[cold]
    fn roll_back(&mut self, destination: Destination) {
        self.conversation.roll_back(destination.mark);
        self.conversation[destination.surface]
            .recorder()
            .drop_links();
        self.unstage(destination.surface, 0);
    }

    /// Drops the staged components from `first` on.
    pub fn unstage(&mut self, surface: SurfaceId, first: usize) {
        self.conversation[surface]
            .recorder()
            .abandon(&self.staged[first..]);
        self.staged.truncate(first);
    }

    /// The tokens by which the staged components name children, in order.
    pub fn child_tokens(&self) -> Vec<Index> {
        let Some(destination) = self.destination else {
            return Vec::new();
        };
        let graph = self.conversation[destination.surface].graph();
        let components = self.staged.iter().map(|&id| graph.component(id));
        let references = components.flat_map(|component| graph.references(component));
        let children = references.filter(|reference| reference.child().is_some());
        let mut tokens: Vec<_> = children.map(|reference| reference.token).collect();
        tokens.sort_unstable();
        tokens
    }

    /// The ids of the staged components from `first` on.
    pub fn staged_ids(&self, surface: SurfaceId, first: usize) -> Vec<Box<[u8]>> {
        let graph = self.conversation[surface].graph();
        let components = self.staged[first..].iter().map(|&id| graph.component(id));
        components
            .map(|component| graph.name(component.node).into())
            .collect()
    }

    #[cold]
    fn reject(&mut self, tape: Tape<'_>, envelope: &Envelope, destination: Destination) {
        let ids = self.staged_ids(destination.surface, 0);
        self.roll_back(destination);
        let operation = envelope.operation();
        let is_create = operation == Some(Operation::Create);
        let mut id = destination.surface;
        if is_create {
            self.conversation[id].header.catalog = envelope.catalog;
        }
        // A surface that exists already stays as it is.
        match self
            .rival(id)
            .filter(|&old| is_create && self.conversation[old].exists())
        {
            Some(old) => id = old,
            None => self.list(),
        }
        self.keep_changes();
        let surface = &mut self.conversation[id];
        // Under a guessed dialect, the index of a catalog may mean another one later.
        if envelope.is_guessed() && !surface.exists() && !envelope.dialect.names_root() {
            surface.header.catalog = CatalogRef::Unusable;
        }
        let notes = surface.notes_mut();
        match operation {
            Some(Operation::Delete) => notes.would_be_deleted = true,
            Some(Operation::Create) if !envelope.dialect.is_v1() => {}
            _ => {
                let shows_none = ids.is_empty() && !is_create && self.pieces.is_none();
                if operation != Some(Operation::Data) && (shows_none || !envelope.shows_all_ids()) {
                    notes.add_all_ids();
                }
                for id in ids {
                    notes.add_id(&id);
                }
                for path in envelope.written_paths(tape) {
                    notes.add_path(&path);
                }
            }
        }
        self.conversation.touch(id);
    }

    /// Lets go of the surface, once the message has been kept or undone.
    #[inline]
    fn finish(&mut self) -> Option<Box<Pieces>> {
        match self.destination.take() {
            Some(Destination {
                surface,
                is_listed: true,
                ..
            }) => {
                if !self.text.is_empty() {
                    let message = StoredMessage {
                        document: Document::unread(std::mem::take(&mut self.text)),
                        turn: self.conversation.turn,
                        origin: self.origin,
                        origins: self.origins.clone(),
                    };
                    self.conversation[surface].recorder().store(message);
                }
                self.conversation.tidy(surface, &self.options.limits);
            }
            Some(destination) => self.conversation.discard(destination.surface),
            None => {}
        }
        self.staged.clear();
        self.pieces.take()
    }
}

/// Whether a whole value has none of the words by which a message or a component could have defined anything.
#[cold]
fn is_foreign(tape: Tape<'_>) -> bool {
    let is_whole = tape.get(0).is_some_and(|top| top.next <= tape.len());
    is_whole && {
        let text = String::from_utf8_lossy(tape.raw(0)).to_lowercase();
        !["surface", "component", "datamodel", "\"version\""]
            .iter()
            .any(|word| text.contains(word))
    }
}
