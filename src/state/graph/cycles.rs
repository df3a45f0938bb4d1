//! Tracing cycles among the nodes that have changed and those above them.

use hashbrown::{HashMap, HashSet};

use super::{Graph, NodeId};

/// The most cycles that one search traces.
const MAX_CYCLES: usize = 64;

#[derive(Clone, Copy)]
enum Visit {
    /// On the current chain, at this place.
    Open(usize),
    Done,
}

impl Graph {
    /// Gives cycles that share no node. The region holds every parent of each of its nodes, and the
    /// search starts from `first`.
    pub(super) fn cycles(&self, first: &[NodeId], region: &[NodeId]) -> Vec<Vec<NodeId>> {
        // Edges are found from below, so a parent's other children cost nothing.
        let mut edges = Vec::new();
        for &child in region {
            edges.extend(
                self.edges_to(child)
                    .map(|edge| (self.owner(edge).node, edge, child)),
            );
        }
        edges.sort_unstable();
        let first_edge = |node: NodeId| edges.partition_point(|edge| edge.0 < node);

        let mut cycles = Vec::new();
        let mut traced = 0;
        let mut in_cycle = HashSet::new();
        let mut visits = HashMap::new();
        // Each node on the way down, with its next edge.
        let mut chain: Vec<(NodeId, usize)> = Vec::new();
        for &start in first.iter().chain(region) {
            if !visits.contains_key(&start) {
                visits.insert(start, Visit::Open(0));
                chain.push((start, first_edge(start)));
            }
            while let Some((node, next)) = chain.last_mut() {
                let Some(&(_, _, child)) = edges.get(*next).filter(|edge| edge.0 == *node) else {
                    visits.insert(*node, Visit::Done);
                    chain.pop();
                    continue;
                };
                *next += 1;
                match visits.get(&child) {
                    None => {
                        visits.insert(child, Visit::Open(chain.len()));
                        chain.push((child, first_edge(child)));
                    }
                    Some(&Visit::Open(from)) if traced < MAX_CYCLES => {
                        traced += 1;
                        let cycle: Vec<_> = chain[from..].iter().map(|link| link.0).collect();
                        if !cycle.iter().any(|node| in_cycle.contains(node)) {
                            in_cycle.extend(cycle.iter().copied());
                            cycles.push(cycle);
                        }
                    }
                    Some(_) => {}
                }
            }
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use crate::state::testing::Bench;

    #[test]
    fn a_cycle_is_traced_from_the_component_that_closes_it() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["x", "a"]), ("a", &["b"])]);
        let cycle = ["b", "root", "a"].map(|id| bench.node(id));
        assert_eq!(bench.try_defining(&[("b", &["root"])]).cycles, [cycle]);
        assert!(bench.try_defining(&[("b", &["x"])]).cycles.is_empty());
    }
}
