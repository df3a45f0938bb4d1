//! A component that contains itself.

use std::hint::cold_path;

use super::{Context, Defined, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, plain, words},
    },
    json::Index,
    state::NodeId,
};

pub struct Cycle;

impl Rule for Cycle {
    const EXPLANATION: Explanation = Explanation::new(
        "A component would contain itself, directly, through others or through a template. The official renderers accept \
         this by default and then recurse without end. A later update can close a cycle too.",
        concat!(
            create!(),
            show!(r#"{"id":"root","component":"Card","child":"inner"}"#)
        ),
        show!(r#"{"id":"inner","component":"Card","child":"root"}"#),
        show!(r#"{"id":"inner","component":"Divider"}"#),
    );

    #[inline]
    fn defined(context: &mut Context<'_>, defined: &Defined<'_>) {
        for cycle in &defined.growth.cycles {
            cold_path();
            // The fault is placed at the last of the cycle's links that the message makes.
            let links = (0..cycle.len()).filter_map(|at| Some((link(defined, cycle, at)?, at)));
            if let Some((token, at)) = links.max() {
                let around = cycle.iter().cycle().skip(at).take(cycle.len() + 1);
                let graph = defined.surface.graph();
                context.report(Code::Cycle, token, || {
                    describe(around.map(|&node| graph.name(node)))
                });
            }
        }
    }
}

/// The token by which a node of a cycle refers to the next, if it is in this message.
fn link(defined: &Defined<'_>, cycle: &[NodeId], at: usize) -> Option<Index> {
    let next = cycle[(at + 1) % cycle.len()];
    let references = defined
        .surface
        .graph()
        .references(defined.among_them(cycle[at])?);
    let reference = references
        .iter()
        .find(|reference| reference.child() == Some(next))?;
    Some(reference.token)
}

/// `chain` starts and ends with the same id.
fn describe<'a>(chain: impl Iterator<Item = &'a [u8]>) -> Words {
    let mut names: Vec<_> = chain.map(|name| plain(name, 20)).collect();
    if names.len() > 6 {
        names.splice(3..names.len() - 2, ["…".to_owned()]);
    }
    words(
        format!("it would contain itself: {}.", names.join(" → ")),
        "Point this at a component that is not above it in the tree.",
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_way_round_is_shown() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Card","child":"root"}"#
            )
        );
        assert!(
            only(Code::Cycle, faults(answer))
                .message
                .ends_with("a → root → a.")
        );
    }
}
