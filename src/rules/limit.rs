//! Input that would cost more than the limits allow.

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code, Limits,
        wording::{Words, count, words},
    },
    json::Index,
    surface::{Graph, NodeId},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A message is too long or too deeply nested, a tree is too deep or expands to too many nodes, or the conversation \
     holds too much state. The message is dropped at once and reading goes on with the next. This code also carries \
     the count of faults past the most that are listed for one message. Each limit can be raised in `emitgate.toml`.",
    create!(),
    show!(
        r#"{"id":"root","component":"Row","children":["a","a","a","a","a","a","a","a","a","a","a","a","a","a","a","a"]},
{"id":"a","component":"Row","children":["b","b","b","b","b","b","b","b","b","b","b","b","b","b","b","b"]},
{"id":"b","component":"Row","children":["c","c","c","c","c","c","c","c","c","c","c","c","c","c","c","c"]},
{"id":"c","component":"Row","children":["d","d","d","d","d","d","d","d","d","d","d","d","d","d","d","d"]},
{"id":"d","component":"Row","children":["e","e","e","e","e","e","e","e","e","e","e","e","e","e","e","e"]},
{"id":"e","component":"Divider"}"#
    ),
    hello!(),
);

pub fn message_bytes(limits: &Limits) -> Words {
    words(
        format!("The message is longer than {} bytes.", limits.message_bytes),
        "Split it into several messages.",
    )
}

pub fn nesting(limits: &Limits) -> Words {
    words(
        format!("The JSON nests more than {} levels deep.", limits.nesting),
        "Flatten it.",
    )
}

pub fn path_depth(most: usize) -> Words {
    words(
        format!("the path has more than {most} segments."),
        "Flatten the data.",
    )
}

pub fn state_bytes(limits: &Limits) -> Words {
    let message = format!(
        "the conversation would hold more than {} bytes of state.",
        limits.state_bytes
    );
    words(message, "Delete surfaces that are no longer needed.")
}

pub fn unlisted(faults: u64) -> Words {
    words(
        format!(
            "The list is cut short here, with {} not shown.",
            count(faults, "more fault")
        ),
        "Fix those shown, and check again.",
    )
}

/// Checks a graph that has just been measured. `token_of` gives the id of a component that the message defines.
pub fn check_tree(
    findings: &mut Findings,
    graph: &Graph,
    limits: &Limits,
    token_of: impl Fn(NodeId) -> Index,
) {
    let tallest = graph.extents().map(|(node, depth, _)| (depth, node)).max();
    let largest = graph.extents().map(|(node, _, size)| (size, node)).max();
    if let Some((depth, node)) = tallest.filter(|(depth, _)| *depth > limits.tree_depth) {
        let message = format!(
            "the tree would be {depth} levels deep, and renderers stop at {}.",
            limits.tree_depth
        );
        findings.add(Code::LimitExceeded, token_of(node), || {
            words(message, "Flatten the layout.")
        });
    } else if let Some((_, node)) = largest.filter(|(size, _)| *size > limits.tree_nodes) {
        let message = format!(
            "the tree would expand to more than {} nodes.",
            limits.tree_nodes
        );
        findings.add(Code::LimitExceeded, token_of(node), || {
            words(message, "Do not list the same container many times over.")
        });
    }
}
