//! The bounds on what one stream may cost.

use serde::{Deserialize, Serialize};

/// Past any of these, the gate reports `limit-exceeded` and goes on with the next message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one message. 16 MiB by default.
    #[serde(alias = "message_bytes")]
    pub message_bytes: u32,
    /// Levels of JSON nesting, and segments in a data path. 128 by default.
    pub nesting: u32,
    /// Edges from a component down to its deepest descendant. 50 by default, as in the official SDKs.
    #[serde(alias = "tree_depth")]
    pub tree_depth: u32,
    /// Nodes of a tree once shared children are expanded. 1,000,000 by default.
    #[serde(alias = "tree_nodes")]
    pub tree_nodes: u32,
    /// Bytes of state kept for one conversation. 512 MiB by default.
    #[serde(alias = "state_bytes")]
    pub state_bytes: u64,
    /// Faults listed for one message, after which the rest are counted. 50 by default.
    pub faults: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 16 << 20,
            nesting: 128,
            tree_depth: 50,
            tree_nodes: 1_000_000,
            state_bytes: 512 << 20,
            faults: 50,
        }
    }
}
