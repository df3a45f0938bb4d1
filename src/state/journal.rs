//! Every change to a conversation, in order, with what it takes to undo it.
//!
//! Rejecting a message, trying a piece and reading a mended message again are all the same steps:
//! mark, change, and then commit or roll back. Marks nest.

use smallvec::SmallVec;

use super::{SurfaceId, data, graph, path_set::PathSet, surface::Header};

/// A point that the conversation can be rolled back to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark(pub(super) usize);

#[derive(Debug)]
pub(super) enum Change {
    /// The surface's small facts, as they were at a mark.
    Marked(Header, graph::Checkpoint),
    /// Components were defined, by the steps from this one on.
    Graph(usize),
    /// Data was written, by the newest of the writes.
    Data,
    /// The paths of its inputs were these, before the end of a turn that may be taken back.
    Inputs(PathSet),
    /// The surface was given its id's place in the conversation.
    Listed,
    /// The surface lost that place. It is kept until the change is committed.
    Unlisted,
}

#[derive(Debug, Default)]
pub(super) struct Journal {
    pub changes: Vec<(SurfaceId, Change)>,
    /// The steps of the changes to graphs. They are many and small, and are dropped all at once.
    pub steps: Vec<graph::Undo>,
    /// A message makes at most one.
    pub writes: SmallVec<data::Undo, 1>,
}

impl Journal {
    #[inline]
    pub fn push(&mut self, surface: SurfaceId, change: Change) {
        self.changes.push((surface, change));
    }

    /// Drops what the writes have replaced, and gives about how many bytes that was.
    #[inline(never)]
    pub fn commit_writes(&mut self) -> usize {
        let freed = self.writes.iter().map(data::Undo::freed).sum();
        self.writes.clear();
        freed
    }

    /// Takes the newest change, if there is any since a mark.
    pub fn pop_to(&mut self, mark: Mark) -> Option<(SurfaceId, Change)> {
        if self.changes.len() > mark.0 {
            self.changes.pop()
        } else {
            None
        }
    }
}
