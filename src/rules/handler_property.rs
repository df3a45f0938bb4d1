//! A property named like a DOM event handler.

use super::Explanation;
use crate::fault::wording::{Words, quote, words};

pub const EXPLANATION: Explanation = Explanation::new(
    "A component has a property named like an event handler, such as `onApprove`. Some renderers strip these to keep \
     model output away from the DOM's own handlers, so the action is silently lost. The catalog should rename it.",
    create!("v0.9", "approvals"),
    show!(r#"{"id":"root","component":"Approval","onApprove":{"event":{"name":"approve"}}}"#),
    show!(r#"{"id":"root","component":"Approval","approveAction":{"event":{"name":"approve"}}}"#),
)
.with_catalog(
    r#"{"catalogId":"approvals","components":{
"Approval":{"properties":{"onApprove":{"$ref":"Action"},"approveAction":{"$ref":"Action"}}}}}"#,
);

/// `onApprove` becomes `approveAction`.
fn better_name(name: &str) -> String {
    format!("{}{}Action", name[2..3].to_lowercase(), &name[3..])
}

pub fn describe(name: &str) -> Words {
    words(
        format!(
            "some renderers strip {}, since it is named like an event handler.",
            quote(name)
        ),
        format!("Have the catalog call it {}.", quote(better_name(name))),
    )
}
