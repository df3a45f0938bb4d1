//! How tall and how large the trees are, at a cost that follows the message and not the graph.
//!
//! Each node has upper bounds on its height and its expanded size. They only grow, and growth is
//! passed up to the parents. While no bound passes a limit, no limit is broken and there is no
//! cycle, since around a cycle heights would grow for ever. When one does, the graph is measured:
//! first the changed nodes and those above them, and what lies below only if that is not enough.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{ComponentId, Graph, NodeId, Undo};
use crate::fault::Limits;

#[derive(Debug, Clone, Copy, Default)]
pub struct Bounds {
    /// The components in its longest chain.
    height: u32,
    /// The nodes that it expands to.
    size: u32,
}

/// What is wrong with a graph's shape after some components have been defined.
#[derive(Debug, Default)]
pub struct Growth {
    /// Cycles that share no node, each from parent to child.
    pub cycles: Vec<Vec<NodeId>>,
    /// The tallest tree with the edges in its longest chain, if that is past the limit.
    pub too_deep: Option<(NodeId, u32)>,
    /// The largest tree, if it is past the limit.
    pub too_large: Option<NodeId>,
}

impl Bounds {
    pub(super) const LEAF: Self = Self { height: 1, size: 1 };

    #[inline(always)]
    pub(super) fn add_child(&mut self, child: Self) {
        self.height = self.height.max(child.height.saturating_add(1));
        self.size = self.size.saturating_add(child.size);
    }

    fn depth(self) -> u32 {
        self.height.saturating_sub(1)
    }

    #[inline(always)]
    fn passes(self, limits: &Limits) -> bool {
        self.depth() > limits.tree_depth || self.size > limits.tree_nodes
    }
}

impl Graph {
    /// Raises a node's bounds to at least these, and those of everything above it to match.
    #[inline(always)]
    pub(super) fn raise(
        &mut self,
        node: NodeId,
        to: Bounds,
        limits: &Limits,
        budget: &mut usize,
        journal: &mut impl FnMut(Undo),
    ) {
        let growth = to
            .size
            .saturating_sub(self.nodes[node as usize].bounds.size);
        let has_grown = self.lift(node, to.height, growth, limits);
        if has_grown && self.edges_to(node).next().is_some() {
            self.raise_above(node, growth, limits, budget, journal);
        }
    }

    /// Tells whether the bounds have grown.
    #[inline(always)]
    fn lift(&mut self, node: NodeId, height: u32, growth: u32, limits: &Limits) -> bool {
        let bounds = &mut self.nodes[node as usize].bounds;
        let has_grown = height > bounds.height || growth > 0;
        bounds.height = bounds.height.max(height);
        bounds.size = bounds.size.saturating_add(growth);
        self.needs_measuring |= bounds.passes(limits);
        has_grown
    }

    /// `budget` is the steps that may still be taken before measuring is cheaper.
    #[inline(never)]
    fn raise_above(
        &mut self,
        node: NodeId,
        growth: u32,
        limits: &Limits,
        budget: &mut usize,
        journal: &mut impl FnMut(Undo),
    ) {
        let mut risen: SmallVec<NodeId, 8> = SmallVec::from([node]);
        while let Some(child) = risen.pop() {
            let height = self.nodes[child as usize].bounds.height.saturating_add(1);
            let mut edge = self.nodes[child as usize].first_parent;
            while let Some(reference) = self.references.get(edge as usize) {
                self.needs_measuring |= *budget == 0;
                if self.needs_measuring {
                    return;
                }
                *budget -= 1;
                edge = reference.next;
                let node = self.component(reference.component).node;
                let bounds = self.nodes[node as usize].bounds;
                if self.lift(node, height, growth, limits) {
                    journal(Undo::Bounded { node, bounds });
                    risen.push(node);
                }
            }
        }
    }

    /// Has the next change measure the whole graph, if it may be past these limits.
    pub fn hold_to(&mut self, limits: &Limits) {
        self.needs_measuring |= self.nodes.iter().any(|node| node.bounds.passes(limits));
    }

    /// Finds what is really wrong, now that these components have been defined. With `is_all`,
    /// something may have been wrong before them.
    #[cold]
    pub(super) fn measure(
        &mut self,
        components: &[ComponentId],
        is_all: bool,
        limits: &Limits,
        tolerates_cycles: bool,
        journal: &mut impl FnMut(Undo),
    ) -> Growth {
        let changed: Vec<_> = components
            .iter()
            .map(|&id| self.component(id).node)
            .collect();
        let region = match is_all {
            true => (0..self.len() as NodeId).collect(),
            false => reach(changed.clone(), |node| self.parents(node)),
        };
        let cycles = self.cycles(&changed, &region);
        if !cycles.is_empty() && !tolerates_cycles {
            return Growth {
                cycles,
                ..Growth::default()
            };
        }
        self.work_out(&changed, &region, journal);
        let is_past = |graph: &Self| region.iter().any(|&node| graph.bounds(node).passes(limits));
        // The bounds below may be too high, from components that have been replaced.
        if cycles.is_empty() && is_past(self) {
            let below = reach(region.clone(), |node| self.children(node));
            self.work_out(&[], &below, journal);
        }
        self.needs_measuring = !cycles.is_empty() || is_past(self);
        let tallest = region
            .iter()
            .map(|&node| (self.bounds(node).depth(), node))
            .max();
        let largest = region
            .iter()
            .map(|&node| (self.bounds(node).size, node))
            .max();
        let too_deep = tallest.filter(|(depth, _)| *depth > limits.tree_depth);
        let too_large = largest.filter(|(size, _)| *size > limits.tree_nodes);
        Growth {
            cycles,
            too_deep: too_deep.map(|(depth, node)| (node, depth)),
            too_large: too_large.map(|(_, node)| node),
        }
    }

    fn bounds(&self, node: NodeId) -> Bounds {
        self.nodes[node as usize].bounds
    }

    /// Gives the nodes of a region bounds from their children's, children first. An edge that closes
    /// a cycle counts for nothing.
    fn work_out(&mut self, first: &[NodeId], region: &[NodeId], journal: &mut impl FnMut(Undo)) {
        let mut waiting: HashSet<_> = region.iter().copied().collect();
        let mut open = HashSet::new();
        let mut stack: Vec<_> = first
            .iter()
            .chain(region)
            .rev()
            .map(|&node| (node, false))
            .collect();
        while let Some((node, has_children_done)) = stack.pop() {
            if has_children_done {
                let mut bounds = if self.definition(node).is_some() {
                    Bounds::LEAF
                } else {
                    Bounds::default()
                };
                for child in self.children(node).filter(|child| !open.contains(child)) {
                    bounds.add_child(self.bounds(child));
                }
                journal(Undo::Bounded {
                    node,
                    bounds: self.bounds(node),
                });
                self.nodes[node as usize].bounds = bounds;
                open.remove(&node);
            } else if waiting.remove(&node) {
                open.insert(node);
                stack.push((node, true));
                let first_child = stack.len();
                let children = self.children(node).filter(|child| waiting.contains(child));
                stack.extend(children.map(|child| (child, false)));
                stack[first_child..].reverse();
            }
        }
    }
}

/// The nodes that `next` leads to from those on the stack, and those too, in order.
fn reach<I: Iterator<Item = NodeId>>(
    mut stack: Vec<NodeId>,
    next: impl Fn(NodeId) -> I,
) -> Vec<NodeId> {
    let mut seen = HashSet::new();
    while let Some(node) = stack.pop() {
        if seen.insert(node) {
            stack.extend(next(node));
        }
    }
    let mut reached: Vec<_> = seen.into_iter().collect();
    reached.sort_unstable();
    reached
}

#[cfg(test)]
mod tests {
    use crate::state::testing::Bench;

    #[test]
    fn a_tree_is_too_deep_only_if_it_still_is_when_measured() {
        let mut bench = Bench::new();
        bench.limits.tree_depth = 2;
        bench.define(&[("a", &["b"]), ("b", &["c"]), ("c", &[])]);
        let growth = bench.try_defining(&[("root", &["a"])]);
        assert_eq!(growth.too_deep, Some((bench.node("root"), 3)));
        bench.define(&[("b", &[])]);
        assert_eq!(bench.try_defining(&[("root", &["a"])]).too_deep, None);
    }
}
