//! What a renderer would be holding: the surfaces of a conversation, each with its components and
//! its data.
//!
//! A [`Surface`] keeps facts and answers. The facts are its [`Graph`] and its [`Data`], and every
//! change to them is an entry in the conversation's journal, so that it can be undone. The answers
//! are its screen: which component reads which path, and what the data holds there. They are
//! worked out from the facts when someone asks, and after that only where the facts have changed.
//!
//! Nothing here judges, and nothing knows a dialect.

mod conversation;
mod data;
mod graph;
mod interner;
mod journal;
mod notes;
mod path_set;
mod reported;
pub mod saved;
mod screen;
mod surface;
#[cfg(test)]
mod testing;

pub use conversation::{Conversation, SurfaceId};
pub use data::{Gap, Obstacle, StoredValue, Value};
pub use graph::{Component, ComponentId, Graph, Growth, NodeId, Reference, StoredMessage, Target};
pub use journal::Mark;
pub use notes::Notes;
pub use reported::{FaultKey, Owner};
pub use screen::{Class, Occurrence, OccurrenceId, Recheck, Screen, Sight, Visibility};
pub use surface::{Status, Surface, Traits};

/// Stands for no index, in records that are too many to spend a word on an `Option`.
const NONE: u32 = u32::MAX;
