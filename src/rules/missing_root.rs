//! A surface with nothing to show.

use super::{Rule, TurnEnd};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, quote, words},
    },
    state::Surface,
};

pub struct MissingRoot;

impl Rule for MissingRoot {
    const EXPLANATION: Explanation = Explanation::new(
        "At the end of the turn the surface has no component with the id `root`, so it shows nothing. In v0.8 the root is \
         the component that `beginRendering` names.",
        create!(),
        show!(r#"{"id":"main","component":"Text","text":"Hello"}"#),
        hello!(),
    );

    fn surface_at_end(end: &mut TurnEnd<'_>) {
        let surface = end.surface;
        if surface.has_root() || !surface.is_all_known() {
            return;
        }
        let is_excused = match surface.root() {
            Some(root) => surface.notes().has_id(surface.graph().name(root)),
            None => surface.notes().has_all_ids(),
        };
        let is_first_time = !end.has_reported(Code::MissingRoot);
        let words = || describe(surface, is_first_time);
        end.lacks(Code::MissingRoot, surface.root(), None, words);
        end.report(Code::MissingRoot, None, is_excused, words);
    }
}

fn describe(surface: &Surface, is_first_time: bool) -> Words {
    let graph = surface.graph();
    let id = quote(&surface.id);
    let Some(root) = surface.root().map(|root| quote(graph.name(root))) else {
        return words(
            format!("The surface {id} is never shown: no beginRendering came."),
            "Send beginRendering with the id of its root.",
        );
    };
    let mut tops = surface.unplaced();
    let hint = match (tops.next(), tops.next()) {
        // After an earlier turn with no root, what has come since may lie under a rejected one.
        (Some(top), None) if is_first_time => format!(
            "Give the top component, {}, the id {root}.",
            quote(graph.name(top))
        ),
        (Some(_), _) => format!("Send a component with the id {root} that holds the rest."),
        (None, _) => format!("Send a component with the id {root}."),
    };
    words(
        format!("The surface {id} has no component {root}, so it stays blank."),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_one_top_component_is_named() {
        let answer = concat!(create!(), show!(r#"{"id":"main","component":"Divider"}"#));
        assert_eq!(
            hint(Code::MissingRoot, answer),
            r#"Give the top component, "main", the id "root"."#
        );
    }
}
