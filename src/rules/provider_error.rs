//! An answer that the vendor did not deliver.

use super::{Ending, Rule, phrases};
use crate::{
    carrier::Stop,
    fault::{
        Explanation,
        wording::{Words, words},
    },
};

pub struct ProviderError;

impl Rule for ProviderError {
    const EXPLANATION: Explanation = Explanation::new(
        "Under `--from`, the vendor reported an error, its stream could not be read, or a tool call holds UI in a form \
         other than messages, as `render_a2ui` does. An unfinished message or surface is not reported as well.",
        "",
        "data: {\"error\":{\"message\":\"Overloaded\"}}\n\n",
        FINE_STREAM,
    );

    fn ending(ending: &Ending<'_>) -> Option<Words> {
        let Stop::Failed(reason) = ending.stop else {
            return None;
        };
        let (what, hint) = if ending.stop.is_unread_call() {
            (
                "UI was not forwarded",
                "Send whole A2UI messages, as text or as a list under one argument.",
            )
        } else if ending.stop.is_models_failure() {
            (
                "The provider could not use what the model wrote",
                "Send it as text, or as one well-formed call of a tool that was offered.",
            )
        } else {
            ("The provider failed", "Check the request, or try again.")
        };
        Some(words(phrases::because(what, reason), hint))
    }
}

/// An event stream that ends as it should.
pub const FINE_STREAM: &str =
    "data: {\"choices\":[{\"delta\":{\"content\":\"[]\"},\"finish_reason\":\"stop\"}]}\n\n";

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_surface_that_it_leaves_unfinished_is_no_second_fault() {
        let stop = crate::Stop::Failed("Overloaded".into());
        let found = faults_with(
            &crate::Catalogs::builtin(),
            Default::default(),
            create!(),
            stop,
        );
        assert_eq!(
            only(Code::ProviderError, found).message,
            "The provider failed: Overloaded."
        );
    }
}
