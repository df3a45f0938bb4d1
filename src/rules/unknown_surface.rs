//! A message for a surface that does not exist.

use super::{Context, Lookup, Presence, Rule};
use crate::{
    dialect::Operation,
    fault::{
        Code, Explanation, Severity,
        wording::{Words, nearest, quote, words},
    },
    state::Conversation,
};

pub struct UnknownSurface;

impl Rule for UnknownSurface {
    const EXPLANATION: Explanation = Explanation::new(
        "No surface has this id: it was never created, or it has been deleted. For `deleteSurface` this is a warning, \
         since renderers ignore it. If the input starts in mid-conversation, pass `--continued`.",
        "",
        hello!(),
        screen!(),
    );

    #[inline]
    fn surface(context: &mut Context<'_>, lookup: Lookup<'_>) {
        if lookup.presence != Presence::Missing || context.does(Operation::Create) {
            return;
        }
        let severity = if context.does(Operation::Delete) {
            Severity::Warning
        } else {
            Severity::Error
        };
        context.report_as(Code::UnknownSurface, severity, lookup.token, || {
            describe(&String::from_utf8_lossy(lookup.id), lookup.conversation)
        });
    }
}

/// The most surfaces that are searched for a likely slip.
const SEARCHED: usize = 64;

fn describe(id: &str, conversation: &Conversation) -> Words {
    let few = conversation.surfaces().nth(SEARCHED).is_none();
    let existing = conversation
        .surfaces()
        .take_while(|_| few)
        .filter(|surface| surface.exists());
    let hint = match nearest(
        id,
        existing.filter_map(|surface| str::from_utf8(&surface.id).ok()),
    ) {
        Some(near) => format!("Did you mean {}?", quote(near)),
        None => "Send createSurface for it first.".to_owned(),
    };
    words(format!("there is no surface {}.", quote(id)), hint)
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn it_is_reported_once_for_all_the_messages_of_a_turn() {
        assert_eq!(
            hint(Code::UnknownSurface, concat!(hello!(), hello!())),
            "Send createSurface for it first."
        );
    }
}
