//! The components of a surface, and who holds whom.
//!
//! Every id that is defined or referred to has a *node*. Each component that is read is *recorded*
//! with its references, at the end of flat vectors, and changes nothing until it is *defined* as
//! its node's. Records that are replaced or never defined are garbage, which `compact` drops.
//!
//! A reference to a child is also an edge: while its component is defined, it is in the child's
//! list of parents.

mod bounds;
mod compact;
mod cycles;
mod record;

use std::ops::Range;

use smallvec::SmallVec;

pub use bounds::Growth;
pub use record::{Component, Reference, StoredMessage, Target};

use super::{NONE, interner::Interner};
use crate::{fault::Limits, json::Name};
use record::Span;

pub type NodeId = u32;
pub type ComponentId = u32;
pub type ReferenceId = u32;

#[derive(Debug, Clone)]
struct Node {
    component: ComponentId,
    first_parent: ReferenceId,
    bounds: bounds::Bounds,
    /// The first reference that ever held it.
    held_by: ReferenceId,
    /// The message and the token that last claimed this id.
    claim: (u32, u32),
}

/// Takes the place of a reference that has gone, as the one that first held a node.
const LONG_AGO: ReferenceId = NONE - 1;

#[derive(Debug, Default)]
pub struct Graph {
    ids: Interner,
    nodes: Vec<Node>,
    components: Vec<Component>,
    references: Vec<Reference>,
    /// The text of the references' paths.
    texts: Vec<u8>,
    messages: SmallVec<StoredMessage, 1>,
    /// The bytes that the messages keep.
    message_weight: usize,
    /// About how many of the graph's bytes are garbage.
    garbage: usize,
    /// Whether there may be a cycle, or a tree past the limits.
    needs_measuring: bool,
    has_had_empty_id: bool,
    /// Whether a [`Target::Mention`] has ever been recorded.
    pub(super) has_mentions: bool,
}

/// How to take back one change to a graph.
#[derive(Debug, Clone, Copy)]
pub enum Undo {
    Defined {
        node: NodeId,
        component: ComponentId,
        bounds: bounds::Bounds,
    },
    Bounded {
        node: NodeId,
        bounds: bounds::Bounds,
    },
}

#[derive(Debug)]
pub struct Checkpoint {
    nodes: usize,
    needs_measuring: bool,
}

impl Graph {
    /// The node of the id `root`.
    pub const ROOT: NodeId = 0;

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn name(&self, node: NodeId) -> &[u8] {
        if node == Self::ROOT {
            b"root"
        } else {
            self.ids.name(node)
        }
    }

    pub fn find(&self, id: &[u8]) -> Option<NodeId> {
        self.ids.find(0, id)
    }

    /// Whether any id, even one that has been forgotten, was empty.
    pub fn may_have_empty_id(&self) -> bool {
        self.has_had_empty_id
    }

    /// Makes an empty graph ready for about this many components. It must come before any id.
    #[inline]
    pub fn prepare(&mut self, components: usize) {
        // With enough bytes before it, a name is taken in one load.
        const ROOT: Name<'_> = Name::ending(b"                            root", 4);
        if !self.nodes.is_empty() {
            return;
        }
        // Making a vector costs less than growing an empty one.
        let room = components.max(4);
        self.ids.prepare(components);
        self.nodes = Vec::with_capacity(room);
        // A rejected message leaves its records behind, though not its ids.
        if self.components.is_empty() && self.references.is_empty() {
            self.components = Vec::with_capacity(room);
            self.references = Vec::with_capacity(2 * room);
        }
        self.intern(ROOT);
    }

    #[inline(always)]
    pub fn intern(&mut self, id: Name<'_>) -> NodeId {
        let node = self.ids.intern(0, id);
        if node as usize == self.nodes.len() {
            self.has_had_empty_id |= id.len() == 0;
            self.nodes.push(Node {
                component: NONE,
                first_parent: NONE,
                bounds: bounds::Bounds::default(),
                held_by: NONE,
                claim: (0, 0),
            });
        }
        node
    }

    /// Notes that a message defines a node at a token, and tells whether it has at another too.
    #[inline]
    pub fn claim(&mut self, node: NodeId, message: u32, token: u32) -> bool {
        let claim = &mut self.nodes[node as usize].claim;
        if claim.0 != message {
            *claim = (message, token);
        }
        claim.1 != token
    }

    /// The component that a node is defined as.
    #[inline]
    pub fn definition(&self, node: NodeId) -> Option<&Component> {
        self.components.get(self.definition_id(node)? as usize)
    }

    #[inline]
    pub fn definition_id(&self, node: NodeId) -> Option<ComponentId> {
        let id = self.nodes.get(node as usize)?.component;
        (id != NONE).then_some(id)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Component> {
        (0..self.nodes.len() as NodeId).filter_map(|node| self.definition(node))
    }

    /// The same, from the one that was recorded last.
    pub fn latest_definitions(&self) -> impl Iterator<Item = &Component> {
        let ids = (0..self.components.len() as ComponentId).rev();
        let ids = ids.filter(|&id| self.definition_id(self.component(id).node) == Some(id));
        ids.map(|id| self.component(id))
    }

    /// Whether a component has ever had this node as a child.
    #[inline]
    pub fn is_held(&self, node: NodeId) -> bool {
        self.nodes
            .get(node as usize)
            .is_some_and(|node| node.held_by != NONE)
    }

    /// Whether there is certainly no cycle, and every other component lies under this one.
    pub fn is_all_under(&self, root: NodeId) -> bool {
        let is_top = |node: &Node| node.first_parent == NONE && node.component != NONE;
        let tops = self.nodes.iter().filter(|node| is_top(node)).count();
        !self.needs_measuring && tops == 1 && self.nodes.get(root as usize).is_some_and(is_top)
    }

    /// Says that a component which has since been replaced had this node as a child.
    pub fn hold(&mut self, node: NodeId) {
        self.nodes[node as usize].held_by = LONG_AGO;
    }

    /// The references to a node from components that are defined.
    pub fn edges_to(&self, node: NodeId) -> impl Iterator<Item = ReferenceId> {
        let mut next = self
            .nodes
            .get(node as usize)
            .map_or(NONE, |node| node.first_parent);
        std::iter::from_fn(move || {
            let edge = next;
            next = self.references.get(edge as usize)?.next;
            Some(edge)
        })
    }

    pub fn parents(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges_to(node).map(|edge| self.owner(edge).node)
    }

    fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let references = self
            .definition(node)
            .map(|component| self.references(component));
        references
            .into_iter()
            .flatten()
            .filter_map(Reference::child)
    }

    /// Makes each of these components its node's, and tells whether that broke a limit.
    pub(super) fn define(
        &mut self,
        components: &[ComponentId],
        limits: &Limits,
        tolerates_cycles: bool,
        journal: &mut impl FnMut(Undo),
    ) -> Growth {
        let was_unmeasured = self.needs_measuring;
        let mut budget = 8 * self.nodes.len() + 64;
        // Parents mostly come first, so from the end each finds its children's bounds ready.
        for &id in components.iter().rev() {
            let node = self.components[id as usize].node;
            let Node {
                component, bounds, ..
            } = self.nodes[node as usize];
            journal(Undo::Defined {
                node,
                component,
                bounds,
            });
            let bounds = self.replace(node, id);
            self.raise(node, bounds, limits, &mut budget, journal);
        }
        if !self.needs_measuring {
            return Growth::default();
        }
        self.measure(
            components,
            was_unmeasured,
            limits,
            tolerates_cycles,
            journal,
        )
    }

    /// Puts a component, or `NONE`, in a node, and gives the bounds that its children make.
    #[inline(always)]
    fn replace(&mut self, node: NodeId, component: ComponentId) -> bounds::Bounds {
        let old = std::mem::replace(&mut self.nodes[node as usize].component, component);
        if old != NONE {
            self.unlink(old);
        }
        let mut bounds = bounds::Bounds::LEAF;
        for edge in self.reference_ids(component) {
            let Some(child) = self.references[edge as usize].child() else {
                continue;
            };
            let child = &mut self.nodes[child as usize];
            bounds.add_child(child.bounds);
            if child.held_by == NONE {
                child.held_by = edge;
            }
            let next = std::mem::replace(&mut child.first_parent, edge);
            let reference = &mut self.references[edge as usize];
            reference.previous = NONE;
            reference.next = next;
            if let Some(next) = self.references.get_mut(next as usize) {
                next.previous = edge;
            }
        }
        bounds
    }

    #[inline(never)]
    fn unlink(&mut self, component: ComponentId) {
        self.garbage += self.components[component as usize].weight();
        for edge in self.reference_ids(component) {
            let reference = &self.references[edge as usize];
            let Some(child) = reference.child() else {
                continue;
            };
            let Reference { previous, next, .. } = *reference;
            match self.references.get_mut(previous as usize) {
                Some(previous) => previous.next = next,
                None => self.nodes[child as usize].first_parent = next,
            }
            if let Some(next) = self.references.get_mut(next as usize) {
                next.previous = previous;
            }
        }
    }

    #[inline(always)]
    fn reference_ids(&self, component: ComponentId) -> Range<ReferenceId> {
        let component = self.components.get(component as usize);
        component.map_or(0..0, |component| component.references.clone())
    }

    /// Takes back a change. `changed` hears of each node whose component or holding it changes.
    pub(super) fn undo(&mut self, undo: Undo, mut changed: impl FnMut(NodeId)) {
        match undo {
            Undo::Bounded { node, bounds } => self.nodes[node as usize].bounds = bounds,
            Undo::Defined {
                node,
                component,
                bounds,
            } => {
                for edge in self.reference_ids(self.nodes[node as usize].component) {
                    let Some(child) = self.references[edge as usize].child() else {
                        continue;
                    };
                    if self.nodes[child as usize].held_by == edge {
                        self.nodes[child as usize].held_by = NONE;
                        changed(child);
                    }
                }
                self.replace(node, component);
                self.nodes[node as usize].bounds = bounds;
                changed(node);
            }
        }
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            nodes: self.nodes.len(),
            needs_measuring: self.needs_measuring,
        }
    }

    /// Forgets the ids that are newer than a checkpoint. Every later change must have been undone.
    pub(super) fn return_to(&mut self, checkpoint: &Checkpoint) {
        self.ids.truncate(checkpoint.nodes);
        self.nodes.truncate(checkpoint.nodes);
        self.needs_measuring = checkpoint.needs_measuring;
    }

    /// About how many bytes it keeps.
    pub(super) fn weight(&self) -> usize {
        let records = size_of_val(&*self.components) + size_of_val(&*self.references);
        let nodes = size_of_val(&*self.nodes) + self.ids.weight();
        records + nodes + self.texts.len() + self.message_weight
    }
}

#[cfg(test)]
mod tests {
    use crate::state::testing::Bench;

    #[test]
    fn a_replaced_component_is_no_longer_a_parent_but_its_child_stays_held() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a", "b"]), ("b", &["a"])]);
        bench.define(&[("root", &["b"])]);
        assert_eq!(bench.parents("a"), ["b"]);
        bench.define(&[("b", &[])]);
        assert!(bench.parents("a").is_empty());
        assert!(bench.graph().is_held(bench.node("a")));
    }
}
