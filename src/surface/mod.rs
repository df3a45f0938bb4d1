//! What a renderer would be holding: the surfaces of a conversation, each with its components and its data.
//!
//! Nothing here builds a tree of values. What an accepted message brings is kept as a [`Sheet`], and components
//! and data point into sheets, which are freed when the last such pointer goes.

mod conversation;
mod data;
mod entries;
pub mod expression;
mod graph;
pub mod path;
mod sheet;
mod walk;

use std::collections::BTreeSet;

use hashbrown::HashSet;

pub use conversation::Conversation;
pub use data::{Data, Gap, Obstacle, SavedValue, Value};
pub use entries::entries_as_json;
pub use graph::{Definition, Graph, NodeId};
pub use path::{Path, PathSet};
pub use sheet::{Binding, Mark, Role, Sheet, TextForm};
pub use walk::{Visit, walk};

use crate::fault::{Code, Position};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Live,
    /// Taken to exist from before the input began, with contents unknown.
    Assumed,
    /// Its creation was rejected in this turn. Messages for it are checked and applied, but not forwarded.
    Refused,
    /// Like `Refused`, but its creation has not been seen at all.
    Unheard,
    /// Known not to exist.
    Absent,
}

/// The catalog that a surface's components come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Home {
    /// An index into the grammar's vocabularies.
    Known(usize),
    /// Not known, so the first catalog that defines a component serves.
    #[default]
    Unknown,
    /// The surface names none, so each component must.
    Unnamed,
    /// It is not loaded, which has been reported. Nothing can be said of its components.
    Unusable,
}

/// What the messages rejected in this turn would have done. A fault that follows from it is not reported.
#[derive(Debug, Default)]
pub struct Notes {
    pub ids: HashSet<Box<[u8]>>,
    pub all_ids: bool,
    pub paths: PathSet,
    pub deletion: bool,
}

impl Notes {
    pub fn explain_id(&self, id: &[u8]) -> bool {
        self.all_ids || (!self.ids.is_empty() && self.ids.contains(id))
    }

    pub fn any_components(&self) -> bool {
        self.all_ids || !self.ids.is_empty()
    }
}

/// A fault that was found at the end of an earlier turn and still held then: its code, its component, and which of
/// that component's marks it is about.
pub type Standing = (Code, NodeId, u32);

#[derive(Debug)]
pub struct Surface {
    pub id: Box<[u8]>,
    pub status: Status,
    pub home: Home,
    pub graph: Graph,
    /// `None` in v0.8 until `beginRendering` names it.
    pub root: Option<NodeId>,
    pub data: Data,
    /// Whether the data has ever held an unsafe URL. Until it has, no binding needs checking for one.
    pub tainted: bool,
    /// Whether a component has ever bound a URL.
    pub binds_urls: bool,
    /// Whether a component has ever put a URL together from data, so that any write may complete a script URL.
    pub composes_urls: bool,
    /// The paths that inputs have been bound to at the end of any turn. The user may have typed there.
    pub inputs: BTreeSet<Path>,
    /// Where this turn first names the surface, and how long that is.
    pub named_at: Option<(Position, u32)>,
    /// Whether this turn has changed it, and whether that included its components.
    pub changed: bool,
    pub redrawn: bool,
    pub notes: Notes,
    pub standing: HashSet<Standing>,
    /// An upper bound on the bytes that it keeps.
    pub weight: u64,
}

impl Surface {
    pub fn new(id: &[u8], status: Status) -> Box<Self> {
        let mut graph = Graph::default();
        let root = Some(graph.intern(b"root"));
        Box::new(Self {
            id: id.into(),
            status,
            home: Home::Unknown,
            graph,
            root,
            data: Data::default(),
            tainted: false,
            binds_urls: false,
            composes_urls: false,
            inputs: BTreeSet::new(),
            named_at: None,
            changed: false,
            redrawn: false,
            notes: Notes::default(),
            standing: HashSet::new(),
            weight: 0,
        })
    }

    /// The bytes that further nodes take, and a surface itself if it is new.
    pub fn weight_of(nodes: usize, is_new: bool) -> u64 {
        (nodes * Graph::NODE_WEIGHT + usize::from(is_new) * size_of::<Self>()) as u64
    }

    /// Notes that definitions of `nodes`, with these marks, have been accepted. No rejected one explains them now.
    pub fn accept(&mut self, nodes: impl Iterator<Item = NodeId>, marks: &[Mark]) {
        self.graph.hold(marks.iter().filter_map(Mark::child));
        if !self.notes.ids.is_empty() {
            nodes.for_each(|node| _ = self.notes.ids.remove(self.graph.name(node)));
        }
    }

    /// Whether an update has taken a component off the screen. With very many above it, it is taken to be on.
    pub fn has_swapped_out(&self, node: NodeId) -> bool {
        const MOST: usize = 1024;
        let (mut seen, mut stack) = (HashSet::new(), vec![node]);
        while let Some(node) = stack.pop() {
            if self.root == Some(node) || !self.graph.is_held(node) || seen.len() > MOST {
                return false;
            }
            stack.extend(
                self.graph
                    .parents(node)
                    .take(MOST)
                    .filter(|&parent| seen.insert(parent)),
            );
        }
        true
    }

    /// Adds to [`Surface::inputs`] those that it has now.
    pub fn note_inputs(&mut self) {
        if self.status == Status::Live && !self.has_root() {
            return;
        }
        let mut inputs = Vec::new();
        walk(
            self,
            self.data.root(),
            self.unplaced(),
            |_| true,
            |visit| {
                if let (Role::Binding(Binding { written: true, .. }), Some(path)) =
                    (&visit.mark.role, visit.path())
                {
                    inputs.push(path::general(&visit.absolute(path)));
                }
            },
        );
        self.inputs.extend(inputs);
    }

    pub fn exists(&self) -> bool {
        matches!(self.status, Status::Live | Status::Assumed)
    }

    pub fn has_root(&self) -> bool {
        self.root
            .is_some_and(|root| self.graph.definition(root).is_some())
    }

    /// The components other than the root that nothing has held yet. A parent may still come for them.
    pub fn unplaced(&self) -> impl Iterator<Item = NodeId> {
        self.graph
            .definitions()
            .map(|(node, _)| node)
            .filter(|&node| !self.graph.is_held(node) && Some(node) != self.root)
    }

    /// The bytes that it keeps, counting each sheet once.
    pub fn measure(&self) -> u64 {
        let mut seen = HashSet::new();
        let mut sheet = |sheet: &Sheet| {
            if seen.insert(std::ptr::from_ref(sheet)) {
                sheet.weight()
            } else {
                0
            }
        };
        let components: u64 = self
            .graph
            .definitions()
            .map(|(_, definition)| sheet(&definition.sheet))
            .sum();
        (size_of::<Self>() + self.id.len()) as u64
            + components
            + self.graph.weight()
            + self.data.weight(&mut sheet)
    }
}
