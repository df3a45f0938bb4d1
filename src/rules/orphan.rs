//! A component that nothing holds.

use hashbrown::HashSet;

use super::{Explanation, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{quote, words},
    },
    surface::{NodeId, Role},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "Nothing has ever referred to this component, on a surface that has a root, so it is never shown. One that an \
     update has swapped out is not an orphan. In a catalog of your own, any plain string that equals the id counts as \
     a reference.",
    create!(),
    show!(
        r#"{"id":"root","component":"Row","children":[]},{"id":"tide","component":"Text","text":"High"}"#
    ),
    show!(
        r#"{"id":"root","component":"Row","children":["tide"]},{"id":"tide","component":"Text","text":"High"}"#
    ),
);

/// Reports the orphans, and gives the components that are on the screen though no known edge leads to them.
pub fn check(settling: &mut Settling<'_>) -> Vec<NodeId> {
    let surface = settling.surface;
    let graph = &surface.graph;
    if !settling.knows_everything() {
        return surface.unplaced().collect();
    }
    if !surface.has_root() || surface.unplaced().next().is_none() {
        return Vec::new();
    }
    let mut mentioned = HashSet::new();
    for (node, definition) in graph.definitions() {
        let mentions = definition
            .marks()
            .iter()
            .filter(|mark| matches!(mark.role, Role::Mention));
        let named =
            mentions.filter_map(|mark| graph.find(&definition.sheet.tape().bytes(mark.token)));
        mentioned.extend(named.filter(|&other| other != node));
    }
    for node in surface.unplaced().filter(|node| !mentioned.contains(node)) {
        let Some(definition) = graph.definition(node) else {
            continue;
        };
        settling.report(
            (Code::Orphan, node, 0),
            definition.id,
            surface.notes.any_components(),
            || {
                let hint = format!(
                    "Add {} to a parent's children, or leave it out.",
                    quote(graph.name(node))
                );
                words("nothing refers to it, so it is never shown.", hint)
            },
        );
    }
    surface
        .unplaced()
        .filter(|node| mentioned.contains(node))
        .collect()
}
