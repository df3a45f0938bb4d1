//! A parent and a child that the catalog does not allow together.

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code,
        wording::{list, plain, quote, words},
    },
    json::Index,
    surface::{Definition, NodeId, Surface},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "The catalog's `allowedParents` or `allowedChildren` rules out this pair. The parent of the root is called \
     `Surface`. The pair is judged when its second half arrives.",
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
pub fn check(findings: &mut Findings, surface: &Surface, node: NodeId, is_new: impl Fn(NodeId) -> bool) {
    let graph = &surface.graph;
    let Some(definition) = graph.definition(node) else { return };
    for mark in definition.marks() {
        if let Some(child) = mark.child().and_then(|child| graph.definition(child)) {
            check_pair(findings, mark.token, Some(definition), child);
        }
    }
    let is_ruled =
        |parent| definition.nesting.is_some() || graph.definition(parent).is_some_and(|it| it.nesting.is_some());
    let old_parents =
        graph.parents(node).filter(|&parent| !is_new(parent) && is_ruled(parent) && !surface.has_swapped_out(parent));
    let old_parents = old_parents.map(|parent| graph.definition(parent));
    let mut parents = old_parents.chain((surface.root == Some(node)).then_some(None));
    parents.any(|parent| check_pair(findings, definition.type_name, parent, definition));
}

/// Tells whether the pair is at fault. No parent stands for the surface.
fn check_pair(findings: &mut Findings, token: Index, parent: Option<&Definition>, child: &Definition) -> bool {
    let parents = child.nesting.as_ref().and_then(|nesting| nesting.parents.as_ref());
    let children = parent.and_then(|parent| parent.nesting.as_ref()?.children.as_ref());
    if parents.is_none() && children.is_none() {
        return false;
    }
    let (outer, inner) = (parent.map_or("Surface".into(), Definition::type_name), child.type_name());
    let lacks = |allowed: &&Vec<String>, name: &str| !allowed.iter().any(|allowed| allowed == name);
    let hint =
        match (parents.filter(|allowed| lacks(allowed, &outer)), children.filter(|allowed| lacks(allowed, &inner))) {
            (Some(allowed), _) => format!("Put it in {}.", list(allowed, "or", 12)),
            (_, Some(allowed)) => format!("{} may hold only {}.", plain(&*outer, 32), list(allowed, "and", 12)),
            (None, None) => return false,
        };
    let id = quote(child.sheet.tape().bytes(child.id));
    let child = if parent.is_none() { "it".to_owned() } else { format!("{} {id}", plain(&*inner, 32)) };
    let place = if parent.is_some() { format!("inside {}", plain(&*outer, 32)) } else { "at the root".to_owned() };
    findings.add(Code::BadNesting, token, || words(format!("{child} may not stand {place}."), hint));
    true
}
