//! An id that the schema allows, and renderers or SDKs refuse.

use super::{ComponentName, Context, Rule};
use crate::{
    fault::{
        Code, Explanation, Severity,
        wording::{quote, words},
    },
    protocol::expression::is_identifier,
};

pub struct BadId;

impl Rule for BadId {
    const EXPLANATION: Explanation = Explanation::new(
        "On 1.0 the official SDKs want a component's id to be an identifier (UAX #31): letters, digits and underscores, \
         not starting with a digit. The schema and other renderers take any string. An empty id is an error in every version.",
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
