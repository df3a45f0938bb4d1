//! An id that the schema allows, and renderers or SDKs refuse.

use super::{ComponentName, Context, Lookup, Rule};
use crate::{
    dialect::Operation,
    fault::{
        Code, Explanation, Severity,
        wording::{quote, words},
    },
    protocol::expression::is_identifier,
    state::Graph,
};

pub struct BadId;

impl Rule for BadId {
    const EXPLANATION: Explanation = Explanation::new(
        "On 1.0 the official SDKs want a component's id to be an identifier (UAX #31): letters, digits and underscores, \
         not starting with a digit. The schema and other renderers take any string. An empty id is an error in every version, \
         and so from v0.9 on is an empty id for a new surface.",
        create!("1.0"),
        show!(
            "1.0",
            r#"{"id":"root","component":"Card","child":"tide-table"},{"id":"tide-table","component":"Divider"}"#
        ),
        show!(
            "1.0",
            r#"{"id":"root","component":"Card","child":"tide_table"},{"id":"tide_table","component":"Divider"}"#
        ),
    );

    #[inline]
    fn surface(context: &mut Context<'_>, lookup: Lookup<'_>) {
        if lookup.id.is_empty() && context.does(Operation::Create) {
            context.report_as(Code::BadId, Severity::Error, lookup.token, || {
                words(
                    "renderers ignore every update to a surface whose id is empty.",
                    "Give it a name.",
                )
            });
        }
    }

    #[inline(always)]
    fn component_id(context: &mut Context<'_>, name: ComponentName<'_>) {
        if name.id.is_empty() {
            // Renderers of every version take an empty id for a missing one.
            context.report_as(Code::BadId, Severity::Error, name.token, || {
                words("renderers refuse an empty id.", "Give it a name.")
            });
        } else if context.dialect().wants_identifiers() {
            check_identifier(context, name);
        }
    }
}

/// Whether a component with this id would be an error.
pub(super) fn refuses(context: &Context<'_>, id: &[u8]) -> bool {
    let is_no_identifier = || !str::from_utf8(id).is_ok_and(is_identifier);
    id.is_empty() || (demands_identifiers(context) && is_no_identifier())
}

/// A quick look for such an id in a surface, which is wrong only in saying yes.
#[inline]
pub(super) fn may_refuse_any(context: &Context<'_>, graph: &Graph) -> bool {
    demands_identifiers(context)
        || (context.findings.is_on(Code::BadId) && graph.may_have_empty_id())
}

fn demands_identifiers(context: &Context<'_>) -> bool {
    context.dialect().wants_identifiers() && context.findings.levels.rejects(Code::BadId)
}

fn check_identifier(context: &mut Context<'_>, name: ComponentName<'_>) {
    let id = str::from_utf8(name.id).unwrap_or_default();
    if is_identifier(id) {
        return;
    }
    context.report(Code::BadId, name.token, || {
        let mut fixed = id.replace(|c| !unicode_ident::is_xid_continue(c), "_");
        if !is_identifier(&fixed) {
            fixed.insert(0, '_');
        }
        words(
            "the official SDKs refuse an id that is not an identifier.",
            format!("Write {}.", quote(fixed)),
        )
    });
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_hint_is_an_identifier() {
        let answer = concat!(
            create!("1.0"),
            show!(
                "1.0",
                r#"{"id":"root","component":"Card","child":"1-a"},{"id":"1-a","component":"Divider"}"#
            )
        );
        assert_eq!(hint(Code::BadId, answer), r#"Write "_1_a"."#);
    }
}
