//! Every change to a conversation, in order, with what it takes to undo it.
//!
//! Rejecting a message, trying a piece and reading a mended message again are all the same steps:
//! mark, change, and then commit or roll back. Marks nest.

use super::{SurfaceId, data, graph, surface::Header};

/// A point that the conversation can be rolled back to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark(pub(super) usize);

#[derive(Debug)]
pub(super) enum Change {
    /// The surface's small facts, as they were at a mark.
    Marked(Header, graph::Checkpoint),
    Graph(graph::Undo),
    Data(data::Undo),
    /// The surface was given its id's place in the conversation.
    Listed,
    /// The surface lost that place. It is kept until the change is committed.
    Unlisted,
}

pub(super) type Journal = Vec<(SurfaceId, Change)>;
