//! A component that nothing holds.

use super::{Rule, TurnEnd};
use crate::fault::{
    Code, Explanation,
    wording::{quote, words},
};

pub struct Orphan;

impl Rule for Orphan {
    const EXPLANATION: Explanation = Explanation::new(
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

    fn surface_at_end(end: &mut TurnEnd<'_>) {
        let surface = end.surface;
        if !surface.is_all_known() || !surface.has_root() {
            return;
        }
        let graph = surface.graph();
        let is_excused = surface.notes().has_any_id();
        for node in surface.unplaced() {
            if !end.is_mentioned(node) {
                end.report(Code::Orphan, graph.definition(node), is_excused, || {
                    let id = quote(graph.name(node));
                    words(
                        "nothing refers to it, so it is never shown.",
                        format!("Add {id} to a parent's children, or leave it out."),
                    )
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_component_that_is_swapped_out_is_no_orphan() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Divider"}"#
            ),
            hello!()
        );
        assert_eq!(faults(answer), []);
    }
}
