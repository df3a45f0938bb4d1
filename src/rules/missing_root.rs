//! A surface with nothing to show.

use super::{Explanation, settle::Settling};
use crate::fault::{
    Code,
    wording::{quote, words},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "At the end of the turn the surface has no component with the id `root`, so it shows nothing. In v0.8 the root is \
     the component that `beginRendering` names.",
    create!(),
    show!(r#"{"id":"main","component":"Text","text":"Hello"}"#),
    hello!(),
);

pub fn check(settling: &mut Settling<'_>) {
    let surface = settling.surface;
    if surface.has_root() || !settling.knows_everything() {
        return;
    }
    let graph = &surface.graph;
    let excused = surface.root.map_or(surface.notes.all_ids, |root| {
        surface.notes.explain_id(graph.name(root))
    });
    let standing = (Code::MissingRoot, 0, 0);
    settling.report(standing, 0, excused, || {
        let id = quote(&surface.id);
        let Some(root) = surface.root.map(|root| quote(graph.name(root))) else {
            return words(
                format!("The surface {id} is never shown: no beginRendering came."),
                "Send beginRendering with the id of its root.",
            );
        };
        // Where an earlier turn lacked the root too, it may have been rejected, and what has come since lies under it.
        let is_first_time = !surface.standing.contains(&standing);
        let mut tops = surface.unplaced();
        let hint = match (tops.next(), tops.next()) {
            (Some(top), None) if is_first_time => {
                format!(
                    "Give the top component, {}, the id {root}.",
                    quote(graph.name(top))
                )
            }
            (Some(_), _) => format!("Send a component with the id {root} that holds the rest."),
            (None, _) => format!("Send a component with the id {root}."),
        };
        words(
            format!("The surface {id} has no component {root}, so it stays blank."),
            hint,
        )
    });
}
