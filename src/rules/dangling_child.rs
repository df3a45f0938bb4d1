//! A child that never comes.

use std::{collections::BTreeSet, hint::cold_path};

use hashbrown::{HashMap, HashSet};

use super::{Context, Rule, TurnEnd, bad_id, turn_end::Objection};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Explanation,
        wording::{Words, nearest, quote, words},
    },
    state::{Component, ComponentId, Graph, NodeId, Occurrence, Reference, Sight, Visibility},
};

pub struct DanglingChild;

impl Rule for DanglingChild {
    const EXPLANATION: Explanation = Explanation::new(
        "At the end of the turn, a component that is reachable from the root refers to an id that no component has. Until \
         then a forward reference is legal, unless no component may have that id. In v0.8 one under an orphan counts \
         too, since the official processor refuses the whole message for it.",
        create!(),
        show!(r#"{"id":"root","component":"Card","child":"tide"}"#),
        show!(
            r#"{"id":"root","component":"Card","child":"tide"},{"id":"tide","component":"Text","text":"High"}"#
        ),
    );

    #[inline]
    fn arriving(context: &mut Context<'_>, graph: &Graph, components: &[ComponentId]) {
        if !bad_id::may_refuse_any(context, graph) {
            return;
        }
        cold_path();
        let components = components.iter().map(|&id| graph.component(id));
        let here: HashSet<_> = components.clone().map(|it| it.node).collect();
        for reference in components.flat_map(|component| graph.references(component)) {
            // A component that has such an id has had its own error.
            let child = reference.child().filter(|child| !here.contains(child));
            let id = child.map(|child| graph.name(child));
            if let Some(id) = id.filter(|id| bad_id::refuses(context, id)) {
                context.report(Code::DanglingChild, reference.token, || {
                    words(
                        format!(
                            "it refers to {}, which no component may have as its id.",
                            quote(id)
                        ),
                        "Give the id of a component that is sent.",
                    )
                });
            }
        }
    }

    fn surface_at_end(end: &mut TurnEnd<'_>) {
        let surface = end.surface;
        let is_refused = end.grammar.dialect.keeps_children_with_parents();
        if !is_refused || !surface.is_all_known() || !surface.has_root() {
            return;
        }
        for (parent, child) in missing_under_orphans(end) {
            let id = surface.graph().name(child);
            let words = || {
                words(
                    format!("it refers to {}, which never arrives.", quote(id)),
                    hint_to_send(id),
                )
            };
            let is_excused = surface.notes().has_id(id);
            end.lacks(Code::DanglingChild, Some(child), None, words);
            end.report(Code::DanglingChild, Some(parent), is_excused, words);
        }
    }

    #[inline(always)]
    fn doubts(_: &Grammar, sight: Sight<'_>) -> bool {
        let child = sight.reference.child();
        child.is_some_and(|child| sight.surface.graph().definition_id(child).is_none())
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        let Some(child) = occurrence.reference.child() else {
            return;
        };
        let graph = occurrence.graph();
        if end.surface.is_all_known() {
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

/// The children that never came and that only orphans lead to, each with a parent.
fn missing_under_orphans<'a>(end: &TurnEnd<'a>) -> Vec<(&'a Component, NodeId)> {
    let surface = end.surface;
    let graph = surface.graph();
    // A component that an update has taken off the screen may have been sent again.
    let sent = graph.latest_definitions().take_while(|it| end.is_new(it));
    let unheld = sent
        .map(|it| it.node)
        .filter(|&node| graph.edges_to(node).next().is_none());
    let orphans = BTreeSet::from_iter(surface.unplaced().chain(unheld)).into_iter();
    let orphans = orphans.filter(|&node| surface.root() != Some(node) && !end.is_mentioned(node));
    let mut parents = Vec::from_iter(orphans.filter_map(|node| graph.definition(node)));
    let mut unmet_edges = HashMap::new();
    let mut missing = Vec::new();
    while let Some(parent) = parents.pop() {
        for child in graph.references(parent).iter().filter_map(Reference::child) {
            let unmet = unmet_edges.entry(child);
            let unmet = unmet.or_insert_with(|| graph.edges_to(child).count() as isize);
            *unmet -= 1;
            if *unmet != 0 || surface.root() == Some(child) {
                continue;
            }
            match graph.definition(child) {
                Some(component) => parents.push(component),
                None => missing.push((parent, child)),
            }
        }
    }
    missing
}

fn hint_to_send(id: &[u8]) -> String {
    format!(
        "Send a component with the id {}, or remove the reference.",
        quote(id)
    )
}

fn describe(occurrence: Occurrence<'_>, id: &[u8]) -> Words {
    let unused = occurrence.screen.surface.unplaced().take(256);
    let unused = unused.filter_map(|node| str::from_utf8(occurrence.graph().name(node)).ok());
    let hint = match nearest(&String::from_utf8_lossy(id), unused) {
        Some(near) => format!("Did you mean {}?", quote(near)),
        None => hint_to_send(id),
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
