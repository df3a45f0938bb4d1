//! Settling a graph's doubt.
//!
//! Only the nodes that have changed, and those above them, can have wrong bounds or lie on a new cycle. So those are
//! worked out again from their children. What lies below them is measured only if a limit still seems broken and some bound
//! may be too high.

use hashbrown::{HashMap, HashSet};

use super::{Graph, Mark, NodeId};
use crate::fault::Limits;

/// The most cycles that one measuring traces.
const MAX_CYCLES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    /// On the current chain, at this place.
    Open(usize),
    Done,
}

/// The nodes that `next` leads to from those on the stack, in order, and each as one to be worked out.
fn reach<I>(
    mut stack: Vec<NodeId>,
    next: impl Fn(NodeId) -> I,
) -> (Vec<NodeId>, HashMap<NodeId, State>)
where
    I: Iterator<Item = NodeId>,
{
    let (mut reached, mut states) = (Vec::new(), HashMap::new());
    while let Some(id) = stack.pop() {
        if states.insert(id, State::New).is_none() {
            reached.push(id);
            stack.extend(next(id));
        }
    }
    reached.sort_unstable();
    (reached, states)
}

impl Graph {
    /// Gives cycles that share no node, each from parent to child. The search starts from `first`. The doubt stays if
    /// anything is wrong.
    pub fn measure(
        &mut self,
        first: impl Iterator<Item = NodeId>,
        limits: &Limits,
    ) -> Vec<Vec<NodeId>> {
        let changed = self
            .changed
            .iter()
            .copied()
            .filter(|&id| (id as usize) < self.len());
        let (region, states) = reach(changed.collect(), |id| self.parents(id));
        let cycles = self.work_out(first.chain(region.iter().copied()), states, limits);
        if self.in_doubt && cycles.is_empty() && self.has_slack {
            let (below, states) = reach(region.clone(), |id| {
                self.marks(id).iter().filter_map(Mark::child)
            });
            self.has_slack = below.len() < self.len();
            self.work_out(below.into_iter(), states, limits);
        }
        self.changed = region;
        cycles
    }

    /// Measures every node, as when the limits may have changed.
    pub fn measure_all(&mut self, limits: &Limits) {
        self.changed = (0..self.len() as NodeId).collect();
        self.measure(std::iter::empty(), limits);
    }

    /// Each node that the last measuring looked at, with the edges in its longest chain and the nodes that it expands to.
    pub fn extents(&self) -> impl Iterator<Item = (NodeId, u32, u32)> {
        self.changed.iter().map(|&id| {
            (
                id,
                self.node(id).height.saturating_sub(1),
                self.node(id).size,
            )
        })
    }

    /// Gives new bounds to the nodes in `states`, children first.
    fn work_out(
        &mut self,
        starts: impl Iterator<Item = NodeId>,
        mut states: HashMap<NodeId, State>,
        limits: &Limits,
    ) -> Vec<Vec<NodeId>> {
        let (mut cycles, mut in_cycle, mut traced) = (Vec::new(), HashSet::new(), 0);
        let mut chain: Vec<(NodeId, usize)> = Vec::new();
        self.in_doubt = false;
        for start in starts {
            chain.extend((states.get(&start) == Some(&State::New)).then_some((start, 0)));
            while let Some(&(id, at)) = chain.last() {
                let depth = chain.len() - 1;
                chain[depth].1 += 1;
                if at == 0 {
                    states.insert(id, State::Open(depth));
                }
                let state = |child: NodeId| states.get(&child).copied().unwrap_or(State::Done);
                let marks = self.marks(id);
                match marks
                    .get(at)
                    .map(|mark| mark.child().map(|child| (child, state(child))))
                {
                    Some(None | Some((_, State::Done))) => {}
                    Some(Some((child, State::New))) => chain.push((child, 0)),
                    Some(Some((_, State::Open(from)))) => {
                        (self.in_doubt, traced) = (true, traced + 1);
                        if traced <= MAX_CYCLES
                            && !chain[from..].iter().any(|link| in_cycle.contains(&link.0))
                        {
                            in_cycle.extend(chain[from..].iter().map(|link| link.0));
                            cycles.push(chain[from..].iter().map(|link| link.0).collect());
                        }
                    }
                    None => {
                        let below = marks
                            .iter()
                            .filter_map(Mark::child)
                            .filter(|&child| state(child) == State::Done);
                        let (height, size) = below.map(|child| self.node(child)).fold(
                            (0, 0_u32),
                            |(height, size), child| {
                                (child.height.max(height), child.size.saturating_add(size))
                            },
                        );
                        let node = &mut self.nodes[id as usize];
                        let own = u32::from(node.definition.is_some());
                        (node.height, node.size) = (height + own, size.saturating_add(own));
                        self.in_doubt |=
                            height > limits.tree_depth || node.size > limits.tree_nodes;
                        states.insert(id, State::Done);
                        chain.pop();
                    }
                }
            }
        }
        cycles
    }
}
