//! A component that contains itself.

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code,
        wording::{Words, plain, words},
    },
    json::Index,
    surface::{Graph, NodeId},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A component would contain itself, directly, through others or through a template. The official renderers accept \
     this by default and then recurse without end. A later update can close a cycle too.",
    concat!(
        create!(),
        show!(r#"{"id":"root","component":"Card","child":"inner"}"#)
    ),
    show!(r#"{"id":"inner","component":"Card","child":"root"}"#),
    show!(r#"{"id":"inner","component":"Divider"}"#),
);

/// Reports a cycle at the last of its links that the message makes. `is_new` tells the components that it defines.
pub fn report(
    findings: &mut Findings,
    graph: &Graph,
    cycle: &[NodeId],
    is_new: impl Fn(NodeId) -> bool,
) {
    let link = |at: usize| -> Option<(Index, usize)> {
        let next = cycle[(at + 1) % cycle.len()];
        let marks = graph
            .definition(cycle[at])
            .filter(|_| is_new(cycle[at]))?
            .marks();
        marks
            .iter()
            .find(|mark| mark.child() == Some(next))
            .map(|mark| (mark.token, at))
    };
    if let Some((token, at)) = (0..cycle.len()).filter_map(link).max() {
        findings.add(Code::Cycle, token, || {
            describe(
                cycle
                    .iter()
                    .cycle()
                    .skip(at)
                    .take(cycle.len() + 1)
                    .map(|&node| graph.name(node)),
            )
        });
    }
}

/// `chain` starts and ends with the same id.
pub fn describe<'a>(chain: impl Iterator<Item = &'a [u8]>) -> Words {
    let mut names: Vec<_> = chain.map(|name| plain(name, 20)).collect();
    if names.len() > 6 {
        names.splice(3..names.len() - 2, ["…".to_owned()]);
    }
    words(
        format!("it would contain itself: {}.", names.join(" → ")),
        "Point this at a component that is not above it in the tree.",
    )
}
