//! In v0.8, a parent and its child in different messages.

use std::hint::cold_path;

use hashbrown::HashSet;

use super::{Context, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{quote, words},
    },
    state::{ComponentId, Graph},
};

pub struct SplitReference;

impl Rule for SplitReference {
    const EXPLANATION: Explanation = Explanation::new(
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

    #[inline]
    fn arriving(context: &mut Context<'_>, graph: &Graph, components: &[ComponentId]) {
        if !context.dialect().keeps_children_with_parents() || context.findings.errors > 0 {
            return;
        }
        cold_path();
        // With nothing from an earlier message, nothing can be split.
        if graph.definitions().next().is_none() {
            return;
        }
        let components = || components.iter().map(|&id| graph.component(id));
        let here: HashSet<_> = components().map(|component| component.node).collect();
        for reference in components().flat_map(|component| graph.references(component)) {
            let Some(child) = reference.child() else {
                continue;
            };
            if !here.contains(&child) && graph.definition(child).is_some() {
                let id = quote(graph.name(child));
                let message = format!("its child {id} is in an earlier message, {REFUSED}.");
                return context.report(Code::SplitReference, reference.token, || {
                    words(message, HINT)
                });
            }
        }
        for component in components() {
            let is_awaited = graph.definition(component.node).is_none()
                && graph
                    .parents(component.node)
                    .any(|parent| !here.contains(&parent));
            if is_awaited {
                let message = format!("its parent is in an earlier message, {REFUSED}.");
                return context.report(Code::SplitReference, component.id, || words(message, HINT));
            }
        }
    }
}

const REFUSED: &str = "which the official v0.8 processor refuses";
const HINT: &str = "Send each component in one surfaceUpdate with all that it holds.";

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn later_versions_may_split_a_pair() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"a","component":"Divider"}"#),
            show!(r#"{"id":"root","component":"Card","child":"a"}"#)
        );
        assert_eq!(faults(answer), []);
    }
}
