//! In v0.8, a parent and its child in different messages.

use hashbrown::HashSet;

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code,
        wording::{quote, words},
    },
    json::Index,
    surface::{Graph, Mark, NodeId},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "In v0.8, a component and its child are in different messages. The protocol allows that, but the official v0.8 \
     processor throws on a `surfaceUpdate` that names a child which it does not hold. It is reported once for a \
     message, when the second of the pair arrives.",
    concat!(
        r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"line","component":{"Divider":{}}}]}}"#,
        "\n",
        r#"{"beginRendering":{"surfaceId":"s","root":"root"}}"#,
        "\n"
    ),
    concat!(
        r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"root","component":{"Card":{"child":"line"}}}]}}"#,
        "\n"
    ),
    concat!(
        r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"root","component":{"Card":{"child":"line"}}},"#,
        r#"{"id":"line","component":{"Divider":{}}}]}}"#,
        "\n"
    ),
);

/// Checks a message's components, each with the token of its id, before they go into the graph.
pub fn check(
    findings: &mut Findings,
    graph: &Graph,
    components: &[(NodeId, Index)],
    marks: &[Mark],
) {
    const HINT: &str = "Send each component in one surfaceUpdate with all that it holds.";
    let here: HashSet<_> = components.iter().map(|(node, _)| *node).collect();
    let mut children = marks
        .iter()
        .filter_map(|mark| Some((mark.child()?, mark.token)));
    let earlier =
        children.find(|(child, _)| !here.contains(child) && graph.definition(*child).is_some());
    let is_awaited = |node: NodeId| {
        graph.definition(node).is_none()
            && graph.parents(node).any(|parent| !here.contains(&parent))
    };
    if let Some((child, token)) = earlier {
        let id = quote(graph.name(child));
        let message = format!(
            "its child {id} is in an earlier message, which the official v0.8 processor refuses."
        );
        findings.add(Code::SplitReference, token, || words(message, HINT));
    } else if let Some((_, token)) = components.iter().find(|(node, _)| is_awaited(*node)) {
        let message =
            "its parent is in an earlier message, which the official v0.8 processor refuses.";
        findings.add(Code::SplitReference, *token, || words(message, HINT));
    }
}
