//! One id for two components in the same message.

use super::{ComponentName, Context, Rule};
use crate::fault::{
    Code, Explanation,
    wording::{quote, words},
};

pub struct DuplicateId;

impl Rule for DuplicateId {
    const EXPLANATION: Explanation = Explanation::new(
        "Two components in one message have the same id, so one of them is lost. A later message may use an id again: \
         that replaces the component.",
        create!(),
        show!(
            r#"{"id":"root","component":"Card","child":"a"},{"id":"root","component":"Divider"}"#
        ),
        show!(r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Divider"}"#),
    );

    #[inline(always)]
    fn component_id(context: &mut Context<'_>, name: ComponentName<'_>) {
        if name.is_repeated {
            context.report(Code::DuplicateId, name.token, move || {
                let id = quote(name.id);
                words(
                    format!("an earlier component in this message has the id {id} too."),
                    "Give each component an id of its own.",
                )
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_later_message_may_use_an_id_again() {
        assert_eq!(faults(concat!(screen!(), hello!())), []);
    }
}
