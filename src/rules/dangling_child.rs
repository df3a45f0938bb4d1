//! A child that never comes.

use super::{Rule, TurnEnd, turn_end::Objection};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, nearest, quote, words},
    },
    state::{Occurrence, Visibility},
};

pub struct DanglingChild;

impl Rule for DanglingChild {
    const EXPLANATION: Explanation = Explanation::new(
        "At the end of the turn, a component that is reachable from the root refers to an id that no component has. Until \
         then a forward reference is legal.",
        create!(),
        show!(r#"{"id":"root","component":"Card","child":"tide"}"#),
        show!(
            r#"{"id":"root","component":"Card","child":"tide"},{"id":"tide","component":"Text","text":"High"}"#
        ),
    );

    #[inline(always)]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        let Some(child) = occurrence.reference.child() else {
            return;
        };
        let graph = occurrence.graph();
        if graph.definition_id(child).is_none() && end.surface.is_all_known() {
            let id = graph.name(child);
            let objection = Objection::new(Code::DanglingChild, Visibility::InTree);
            let is_excused = end.surface.notes().has_id(id);
            let words = || describe(occurrence, id);
            end.lacks(Code::DanglingChild, Some(child), Some(occurrence), || {
                let parent = quote(graph.name(occurrence.component().node));
                let mut words = words();
                words.message = format!("in {parent}, {}", words.message);
                words
            });
            end.report_in(occurrence, objection.unless(is_excused), words);
        }
    }
}

fn describe(occurrence: Occurrence<'_>, id: &[u8]) -> Words {
    let unused = occurrence.screen.surface.unplaced().take(256);
    let unused = unused.filter_map(|node| str::from_utf8(occurrence.graph().name(node)).ok());
    let hint = match nearest(&String::from_utf8_lossy(id), unused) {
        Some(near) => format!("Did you mean {}?", quote(near)),
        None => format!(
            "Send a component with the id {}, or remove the reference.",
            quote(id)
        ),
    };
    let holder = TurnEnd::holder(occurrence);
    words(
        format!("{holder} refers to {}, which never arrives.", quote(id)),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_child_whose_message_was_rejected_is_no_second_fault() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Card","child":"a"}"#),
            show!(r#"{"id":"a","component":"Text"}"#)
        );
        only(Code::MissingProperty, faults(answer));
    }
}
