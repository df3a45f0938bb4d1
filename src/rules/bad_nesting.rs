//! A parent and a child that the catalog does not allow together.

use super::{Explanation, Findings, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{Words, list, plain, quote, words},
    },
    json::Index,
    surface::{Definition, NodeId, Surface, Visit},
};

pub const EXPLANATION: Explanation = Explanation::new(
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

/// Checks the edges into and out of a component that the message defines. `is_new` tells those components.
pub fn check(
    findings: &mut Findings,
    surface: &Surface,
    node: NodeId,
    is_new: impl Fn(NodeId) -> bool,
) {
    let graph = &surface.graph;
    let Some(definition) = graph.definition(node) else {
        return;
    };
    for mark in definition.marks() {
        if let Some(child) = mark.child().and_then(|child| graph.definition(child)) {
            check_pair(findings, mark.token, Some(definition), child);
        }
    }
    let is_ruled = |parent| {
        definition.nesting.is_some()
            || graph
                .definition(parent)
                .is_some_and(|it| it.nesting.is_some())
    };
    let old_parents = graph
        .parents(node)
        .filter(|&parent| !is_new(parent) && is_ruled(parent) && !surface.has_swapped_out(parent));
    let old_parents = old_parents.map(|parent| graph.definition(parent));
    let mut parents = old_parents.chain((surface.root == Some(node)).then_some(None));
    parents.any(|parent| check_pair(findings, definition.type_name, parent, definition));
}

/// Checks a pair on the screen. Its child may have changed while its parent was swapped out.
pub fn check_late(settling: &mut Settling<'_>, visit: &Visit<'_, '_>, child: NodeId) {
    let Some(child) = settling.surface.graph.definition(child) else {
        return;
    };
    let Some(words) = describe(Some(visit.definition), child) else {
        return;
    };
    let is_new = visit.definition.sheet.turn == settling.turn || child.sheet.turn == settling.turn;
    let was_reported = is_new && !settling.rejects(Code::BadNesting);
    settling.report_mark(Code::BadNesting, visit, was_reported, || words);
}

/// Tells whether the pair is at fault.
fn check_pair(
    findings: &mut Findings,
    token: Index,
    parent: Option<&Definition>,
    child: &Definition,
) -> bool {
    let Some(words) = describe(parent, child) else {
        return false;
    };
    findings.add(Code::BadNesting, token, || words);
    true
}

/// What is wrong with the pair, if anything is. No parent stands for the surface.
fn describe(parent: Option<&Definition>, child: &Definition) -> Option<Words> {
    let parents = child
        .nesting
        .as_ref()
        .and_then(|nesting| nesting.parents.as_ref());
    let children = parent.and_then(|parent| parent.nesting.as_ref()?.children.as_ref());
    if parents.is_none() && children.is_none() {
        return None;
    }
    let (outer, inner) = (
        parent.map_or("Surface".into(), Definition::type_name),
        child.type_name(),
    );
    let lacks = |allowed: &&Vec<String>, name: &str| !allowed.iter().any(|allowed| allowed == name);
    let hint = match (
        parents.filter(|allowed| lacks(allowed, &outer)),
        children.filter(|allowed| lacks(allowed, &inner)),
    ) {
        (Some(allowed), _) => format!("Put it in {}.", list(allowed, "or", 12)),
        (_, Some(allowed)) => format!(
            "{} may hold only {}.",
            plain(&*outer, 32),
            list(allowed, "and", 12)
        ),
        (None, None) => return None,
    };
    let id = quote(child.sheet.tape().bytes(child.id));
    let child = if parent.is_none() {
        "it".to_owned()
    } else {
        format!("{} {id}", plain(&*inner, 32))
    };
    let place = if parent.is_some() {
        format!("inside {}", plain(&*outer, 32))
    } else {
        "at the root".to_owned()
    };
    Some(words(format!("{child} may not stand {place}."), hint))
}
