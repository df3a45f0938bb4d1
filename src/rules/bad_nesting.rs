//! A parent and a child that the catalog does not allow together.

use super::{Context, Defined, Rule, TurnEnd, turn_end::Objection};
use crate::{
    catalog::{Grammar, Nesting},
    fault::{
        Code, Explanation,
        wording::{Words, list, plain, quote, words},
    },
    json::{Index, Tape},
    state::{Component, Graph, Occurrence, Sight, Traits, Visibility},
};

pub struct BadNesting;

impl Rule for BadNesting {
    const EXPLANATION: Explanation = Explanation::new(
    "The catalog's `allowedParents` or `allowedChildren` rules out this pair. The parent of the root is called \
         `Surface`. The pair is judged when its second half arrives, or at the end of the turn that brings it back \
         onto the screen.",
    create!("v0.9", "menus"),
    show!(r#"{"id":"root","component":"Item"}"#),
    show!(r#"{"id":"root","component":"Menu","children":["open"]},{"id":"open","component":"Item"}"#),
)
.with_catalog(
    r#"{"catalogId":"menus","components":{
"Menu":{"properties":{"children":{"$ref":"ChildList"}},"allowedChildren":["Item"]},
"Item":{"allowedParents":["Menu"]}}}"#,
);

    #[inline]
    fn defined(context: &mut Context<'_>, defined: &Defined<'_>) {
        let is_sound = defined.is_piece || context.envelope.is_well_formed();
        if is_sound && defined.surface.has(Traits::HAS_NESTING) {
            for &id in defined.components {
                check_edges(context, defined, defined.surface.graph().component(id));
            }
        }
    }

    /// A child may have changed while its parent was swapped out.
    #[inline(always)]
    fn doubts(_: &Grammar, sight: Sight<'_>) -> bool {
        sight.surface.has(Traits::HAS_NESTING) && sight.reference.child().is_some()
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        let graph = occurrence.graph();
        let parent = occurrence.component();
        let Some(child) = occurrence
            .reference
            .child()
            .and_then(|child| graph.definition(child))
        else {
            return;
        };
        let pairs = Pairs {
            graph,
            grammar: end.grammar,
            current: Tape::default(),
        };
        if let Some(words) = pairs.describe(Some(parent), child) {
            let is_new = end.is_new(parent) || end.is_new(child);
            let was_reported = is_new && !end.findings.levels.rejects(Code::BadNesting);
            let objection = Objection::new(Code::BadNesting, Visibility::InTree);
            end.report_in(occurrence, objection.unless(was_reported), || words);
        }
    }
}

/// Checks the edges into and out of a component that the message defines.
#[inline(never)]
fn check_edges(context: &mut Context<'_>, defined: &Defined<'_>, component: &Component) {
    let surface = defined.surface;
    let graph = surface.graph();
    let pairs = Pairs {
        graph,
        grammar: context.grammar,
        current: context.tape,
    };
    let mut is_at_fault = |token: Index, parent: Option<&Component>, child: &Component| {
        let Some(words) = pairs.describe(parent, child) else {
            return false;
        };
        context.report(Code::BadNesting, token, || words);
        true
    };
    for reference in graph.references(component) {
        if let Some(child) = reference.child().and_then(|child| graph.definition(child)) {
            is_at_fault(reference.token, Some(component), child);
        }
    }
    for parent in graph
        .parents(component.node)
        .filter_map(|parent| graph.definition(parent))
    {
        let is_ruled = component.nesting.is_some() || parent.nesting.is_some();
        let is_due = is_ruled
            && defined.among_them(parent.node).is_none()
            && !surface.has_swapped_out(parent.node);
        if is_due && is_at_fault(component.type_name, Some(parent), component) {
            return;
        }
    }
    if surface.root() == Some(component.node) {
        is_at_fault(component.type_name, None, component);
    }
}

/// What it takes to judge pairs of components.
struct Pairs<'a> {
    graph: &'a Graph,
    grammar: &'a Grammar,
    /// The message that is being read.
    current: Tape<'a>,
}

impl Pairs<'_> {
    fn nesting(&self, component: &Component) -> Option<&Nesting> {
        self.grammar.nestings.get(usize::from(component.nesting?))
    }

    fn text(&self, component: &Component, token: Index) -> String {
        self.graph
            .tape(component, self.current)
            .str(token)
            .into_owned()
    }

    /// What is wrong with a pair, if anything is. No parent stands for the surface.
    fn describe(&self, parent: Option<&Component>, child: &Component) -> Option<Words> {
        let parents = self
            .nesting(child)
            .and_then(|nesting| nesting.parents.as_ref());
        let children = parent.and_then(|parent| self.nesting(parent)?.children.as_ref());
        if parents.is_none() && children.is_none() {
            return None;
        }
        let outer = parent.map_or("Surface".to_owned(), |parent| {
            self.text(parent, parent.type_name)
        });
        let inner = self.text(child, child.type_name);
        let hint = if let Some(allowed) = parents.filter(|allowed| !allowed.contains(&outer)) {
            format!("Put it in {}.", list(allowed, "or", 12))
        } else {
            let allowed = children.filter(|allowed| !allowed.contains(&inner))?;
            format!(
                "{} may hold only {}.",
                plain(&outer, 32),
                list(allowed, "and", 12)
            )
        };
        if parent.is_none() {
            return Some(words("it may not stand at the root.", hint));
        }
        let id = quote(self.graph.name(child.node));
        let message = format!(
            "{} {id} may not stand inside {}.",
            plain(inner, 32),
            plain(outer, 32)
        );
        Some(words(message, hint))
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_child_is_held_to_a_parent_from_an_earlier_message() {
        let answer = concat!(
            create!("v0.9", "menus"),
            show!(r#"{"id":"root","component":"Menu","children":["a"]}"#),
            show!(r#"{"id":"a","component":"Menu"}"#)
        );
        let fault = only(Code::BadNesting, faults_under(Code::BadNesting, answer));
        assert_eq!(fault.hint.unwrap(), "Menu may hold only Item.");
    }
}
