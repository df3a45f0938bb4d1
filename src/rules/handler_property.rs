//! A property named like a DOM event handler.

use super::{Context, Rule};
use crate::{
    catalog::role,
    fault::{
        Code, Explanation,
        wording::{Words, quote, words},
    },
    protocol::{Key, KeyPlace},
};

pub struct HandlerProperty;

impl Rule for HandlerProperty {
    const EXPLANATION: Explanation = Explanation::new(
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

    #[inline(always)]
    fn key(context: &mut Context<'_>, key: Key<'_>) {
        let (KeyPlace::Declared(table) | KeyPlace::Undeclared(table)) = key.place else {
            return;
        };
        let name = key.name();
        if !role::is_handler_name(&name) {
            return;
        }
        let is_of_component =
            table.tag.has(role::OPEN) || table.members.get(&name).is_some_and(|slot| slot.watched);
        if is_of_component {
            context.report(Code::HandlerProperty, key.token, || {
                describe(&key.tape.str(key.index))
            });
        }
    }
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

/// `onApprove` becomes `approveAction`.
fn better_name(name: &str) -> String {
    format!("{}{}Action", name[2..3].to_lowercase(), &name[3..])
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_hint_gives_a_name_for_the_catalog() {
        let answer = concat!(
            create!("v0.9", "approvals"),
            show!(r#"{"id":"root","component":"Approval","onApprove":{"event":{"name":"a"}}}"#)
        );
        let fault = only(
            Code::HandlerProperty,
            faults_under(Code::HandlerProperty, answer),
        );
        assert!(fault.hint.unwrap().contains("approveAction"));
    }
}
