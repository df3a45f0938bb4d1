//! A child that never comes.

use super::{Explanation, Site, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{nearest, quote, words},
    },
    surface::{NodeId, Visit},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "At the end of the turn, a component that is reachable from the root refers to an id that no component has. Until \
     then a forward reference is legal.",
    create!(),
    show!(r#"{"id":"root","component":"Card","child":"tide"}"#),
    show!(
        r#"{"id":"root","component":"Card","child":"tide"},{"id":"tide","component":"Text","text":"High"}"#
    ),
);

#[inline]
pub fn check(settling: &mut Settling<'_>, visit: &Visit<'_, '_>, child: NodeId) {
    let surface = settling.surface;
    let graph = &surface.graph;
    if graph.definition(child).is_some() || !settling.knows_everything() {
        return;
    }
    let id = graph.name(child);
    settling.report_mark(
        Code::DanglingChild,
        visit,
        surface.notes.explain_id(id),
        || {
            let unused = surface.unplaced().take(256);
            let hint = match nearest(
                &String::from_utf8_lossy(id),
                unused.filter_map(|node| str::from_utf8(graph.name(node)).ok()),
            ) {
                Some(near) => format!("Did you mean {}?", quote(near)),
                None => format!(
                    "Send a component with the id {}, or remove the reference.",
                    quote(id)
                ),
            };
            let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
            words(
                format!("{holder} refers to {}, which never arrives.", quote(id)),
                hint,
            )
        },
    );
}
