//! The components of a surface, and who holds whom.
//!
//! Every id that is defined or referred to has a node. To keep the cost of a message in proportion to the message,
//! each node holds upper bounds on its height and its expanded size. They only grow, and growth is passed up to the
//! parents. While no bound passes a limit, there is no cycle and no limit is broken, since around a cycle heights
//! would grow for ever. When one does, the graph is in doubt, and [`Graph::measure`] settles it.

mod measure;

use std::{
    hash::{BuildHasher, Hasher},
    ops::Range,
    sync::Arc,
};

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::{Mark, Sheet};
use crate::{
    catalog::Nesting,
    fault::Limits,
    json::{Index, same},
};

pub type NodeId = u32;

/// A component, as last sent.
#[derive(Debug, Clone)]
pub struct Definition {
    pub sheet: Arc<Sheet>,
    /// The tokens of its id and of its type's name.
    pub id: Index,
    pub type_name: Index,
    pub marks: Range<u32>,
    pub nesting: Option<Arc<Nesting>>,
}

impl Definition {
    #[inline]
    pub fn marks(&self) -> &[Mark] {
        &self.sheet.marks[self.marks.start as usize..self.marks.end as usize]
    }

    /// The component as it was written.
    pub fn text(&self) -> &[u8] {
        let tape = self.sheet.tape();
        tape.raw(
            (0..self.id)
                .rev()
                .find(|&before| tape.token(before).next > self.id)
                .unwrap_or(0),
        )
    }

    pub fn type_name(&self) -> std::borrow::Cow<'_, str> {
        self.sheet.tape().str(self.type_name)
    }
}

#[derive(Debug, Default)]
struct Node {
    name: Range<u32>,
    definition: Option<Definition>,
    /// Counts its definitions, so that an edge made by an earlier one can be known to be stale.
    version: u32,
    /// Each edge into it, as the parent and the parent's version.
    parents: SmallVec<[(NodeId, u32); 2]>,
    /// Upper bounds on the components in its longest chain, and on the nodes that it expands to.
    height: u32,
    size: u32,
    /// Whether an accepted message has ever referred to it as a child.
    held: bool,
    /// The message and the token that last claimed this id.
    claim: (u64, Index),
}

#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    names: Vec<u8>,
    /// Each node's id, with part of its name's hash.
    table: HashTable<(NodeId, u32)>,
    hasher: DefaultHashBuilder,
    in_doubt: bool,
    /// The nodes defined since the graph was last beyond doubt.
    changed: Vec<NodeId>,
    /// Whether a definition has been replaced, which can leave bounds higher than they need be.
    has_slack: bool,
    /// Steps that passing growth upward may still take before measuring is cheaper.
    budget: usize,
    rising: Vec<(NodeId, u32)>,
}

/// Spreads a 32-bit hash over the bits that the table uses.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Graph {
    pub const NODE_WEIGHT: usize = size_of::<Node>() + 16;

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn name(&self, id: NodeId) -> &[u8] {
        let Range { start, end } = self.node(id).name;
        &self.names[start as usize..end as usize]
    }

    #[inline]
    pub fn definition(&self, id: NodeId) -> Option<&Definition> {
        self.node(id).definition.as_ref()
    }

    fn marks(&self, id: NodeId) -> &[Mark] {
        self.definition(id).map_or(&[], Definition::marks)
    }

    pub fn definitions(&self) -> impl Iterator<Item = (NodeId, &Definition)> {
        (0..)
            .zip(&self.nodes)
            .filter_map(|(id, node)| Some((id, node.definition.as_ref()?)))
    }

    pub fn is_held(&self, id: NodeId) -> bool {
        self.node(id).held
    }

    /// Notes that an accepted message refers to these nodes as children.
    pub fn hold(&mut self, children: impl Iterator<Item = NodeId>) {
        children.for_each(|child| self.nodes[child as usize].held = true);
    }

    pub fn parents(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.node(id)
            .parents
            .iter()
            .filter(|(parent, version)| self.node(*parent).version == *version)
            .map(|edge| edge.0)
    }

    pub fn weight(&self) -> u64 {
        (self.nodes.len() * Self::NODE_WEIGHT + self.names.len()) as u64
    }

    pub fn find(&self, name: &[u8]) -> Option<NodeId> {
        self.find_hashed(name, self.hash(name))
    }

    #[inline(always)]
    fn find_hashed(&self, name: &[u8], hash: u32) -> Option<NodeId> {
        // With `HashTable::find` the comparison would be a call.
        for &(id, other) in self.table.iter_hash(spread(hash)) {
            if other == hash && same(self.name(id), name) {
                return Some(id);
            }
        }
        None
    }

    #[inline(always)]
    fn hash(&self, name: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        hasher.finish() as u32
    }

    /// Makes room for a new surface's nodes in one step.
    pub fn reserve(&mut self, nodes: usize) {
        if self.nodes.len() == 1 {
            self.nodes.reserve(nodes);
            self.changed.reserve(nodes);
            self.names.reserve(16 * nodes);
            self.table.reserve(nodes, |entry| spread(entry.1));
        }
    }

    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> NodeId {
        let hash = self.hash(name);
        self.find_hashed(name, hash)
            .unwrap_or_else(|| self.add(name, hash))
    }

    #[inline(never)]
    fn add(&mut self, name: &[u8], hash: u32) -> NodeId {
        let (id, start) = (self.nodes.len() as NodeId, self.names.len() as u32);
        self.names.extend_from_slice(name);
        self.nodes.extend(std::iter::once_with(|| Node {
            name: start..start + name.len() as u32,
            ..Node::default()
        }));
        self.table
            .insert_unique(spread(hash), (id, hash), |entry| spread(entry.1));
        id
    }

    /// Notes that a message defines a node at a token, and tells whether it has done so at another too.
    #[inline]
    pub fn claim(&mut self, id: NodeId, message: u64, token: Index) -> bool {
        let claim = &mut self.nodes[id as usize].claim;
        if claim.0 != message {
            *claim = (message, token);
        }
        claim.1 != token
    }

    /// Forgets the nodes from `length` on, which nothing may define or refer to any more.
    pub fn truncate(&mut self, length: usize) {
        for id in (length..self.nodes.len()).rev().map(|id| id as NodeId) {
            let hash = self.hash(self.name(id));
            _ = self
                .table
                .find_entry(spread(hash), |entry| entry.0 == id)
                .map(|entry| entry.remove());
            self.names.truncate(self.node(id).name.start as usize);
            let Some(node) = self.nodes.pop() else { break };
            debug_assert!(node.definition.is_none());
        }
    }

    /// Starts a batch of definitions.
    pub fn begin(&mut self) {
        self.budget = 8 * self.nodes.len() + 64;
        if !self.in_doubt {
            self.changed.clear();
        }
    }

    /// Gives a node a definition, or takes it away, and returns the one before.
    #[inline]
    pub fn define(
        &mut self,
        id: NodeId,
        definition: Option<Definition>,
        limits: &Limits,
    ) -> Option<Definition> {
        let version = self.node(id).version.wrapping_add(1);
        self.nodes[id as usize].version = version;
        let (mut height, mut size) = (1, 1_u32);
        for child in definition
            .as_ref()
            .map_or(&[][..], Definition::marks)
            .iter()
            .filter_map(Mark::child)
        {
            let node = &mut self.nodes[child as usize];
            (height, size) = (
                height.max(node.height.saturating_add(1)),
                size.saturating_add(node.size),
            );
            if node.parents.len() == node.parents.capacity() {
                self.drop_stale_edges(child);
            }
            self.nodes[child as usize].parents.push((id, version));
        }
        self.changed.push(id);
        self.has_slack |= self.node(id).height > 0 && definition.is_some();
        let growth = size.saturating_sub(self.node(id).size);
        if definition.is_some() && !self.in_doubt {
            self.raise(id, height, growth, limits);
        }
        std::mem::replace(&mut self.nodes[id as usize].definition, definition)
    }

    /// Takes back the definitions of a batch, given what [`Graph::define`] returned for each.
    pub fn undo(
        &mut self,
        replaced: impl DoubleEndedIterator<Item = (NodeId, Option<Definition>)>,
        limits: &Limits,
    ) {
        self.begin();
        for (id, definition) in replaced.rev() {
            // Bounds are left too high, unless they are about to be measured.
            self.has_slack |= !self.in_doubt;
            let undone = self.define(id, definition, limits);
            // The node may be about to be forgotten, so no edge may name it.
            if self.definition(id).is_none() {
                for child in undone
                    .iter()
                    .flat_map(Definition::marks)
                    .filter_map(Mark::child)
                {
                    let parents = &mut self.nodes[child as usize].parents;
                    parents
                        .iter()
                        .rposition(|edge| edge.0 == id)
                        .map(|at| parents.swap_remove(at));
                }
            }
        }
    }

    #[cold]
    fn drop_stale_edges(&mut self, id: NodeId) {
        let mut parents = std::mem::take(&mut self.nodes[id as usize].parents);
        parents.retain(|(parent, version)| self.node(*parent).version == *version);
        // Room to spare keeps the next sweep far off.
        parents.reserve(parents.len());
        self.nodes[id as usize].parents = parents;
    }

    /// Raises a node's bounds, and those of everything above it.
    #[inline]
    fn raise(&mut self, id: NodeId, height: u32, growth: u32, limits: &Limits) {
        let lift = |graph: &mut Self, id: NodeId, height: u32, growth: u32| {
            let node = &mut graph.nodes[id as usize];
            if height > node.height || growth > 0 {
                (node.height, node.size) =
                    (node.height.max(height), node.size.saturating_add(growth));
                graph.in_doubt |=
                    node.height - 1 > limits.tree_depth || node.size > limits.tree_nodes;
                if !node.parents.is_empty() {
                    graph.rising.push((id, growth));
                }
            }
        };
        lift(self, id, height, growth);
        while let Some((child, growth)) = self.rising.pop() {
            let edges = self.node(child).parents.len();
            self.in_doubt |= edges > self.budget;
            if self.in_doubt {
                return self.rising.clear();
            }
            self.budget -= edges;
            for at in 0..edges {
                let (parent, version) = self.node(child).parents[at];
                if self.node(parent).version == version {
                    lift(
                        self,
                        parent,
                        self.node(child).height.saturating_add(1),
                        growth,
                    );
                }
            }
        }
    }

    /// Whether there may be a cycle, or a tree past the limits.
    pub fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }
}
