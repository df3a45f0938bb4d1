//! One id for two components in the same message.

use super::Explanation;
use crate::fault::wording::{Words, quote, words};

pub const EXPLANATION: Explanation = Explanation::new(
    "Two components in one message have the same id, so one of them is lost. A later message may use an id again: \
     that replaces the component.",
    create!(),
    show!(r#"{"id":"root","component":"Card","child":"a"},{"id":"root","component":"Divider"}"#),
    show!(r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Divider"}"#),
);

pub fn describe(id: &[u8]) -> Words {
    words(
        format!(
            "an earlier component in this message has the id {} too.",
            quote(id)
        ),
        "Give each component an id of its own.",
    )
}
