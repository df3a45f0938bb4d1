//! An id that the 1.0 SDKs refuse, though the schema allows it.

use super::{Explanation, Findings};
use crate::{
    fault::{
        Code,
        wording::{Words, quote, words},
    },
    json::{Index, Tape},
    surface::expression::is_identifier,
};

pub const EXPLANATION: Explanation = Explanation::new(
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

/// Renderers of every version take an empty id for a missing one.
pub fn empty() -> Words {
    words("renderers refuse an empty id.", "Give it a name.")
}

pub fn check(findings: &mut Findings, tape: Tape<'_>, token: Index) {
    let id = tape.str(token);
    if !is_identifier(&id) {
        findings.add(Code::BadId, token, || {
            let fixed = id.replace(|c| !unicode_ident::is_xid_continue(c), "_");
            let fixed = if is_identifier(&fixed) {
                fixed
            } else {
                format!("_{fixed}")
            };
            words(
                "the official SDKs refuse an id that is not an identifier.",
                format!("Write {}.", quote(fixed)),
            )
        });
    }
}
