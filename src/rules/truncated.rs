//! An answer that ends before it is whole.

use super::{Ending, Flawed, Rule, phrases};
use crate::{
    carrier::Stop,
    fault::{
        Explanation,
        wording::{Words, words},
    },
    frame::Flaw,
};

pub struct Truncated;

impl Rule for Truncated {
    const EXPLANATION: Explanation = Explanation::new(
        "The answer ends inside a message or an array of messages, or the provider says that it cut the answer short. \
         The unfinished message is never completed or forwarded.",
        screen!(),
        r#"{"version":"v0.9","updateDataModel":{"surfaceId":"s","path":"/tide","value":"Hi"#,
        fill!(r#""path":"/tide","value":"High""#),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        (flawed.flaw == Flaw::Truncated)
            .then(|| words("The answer ends before its JSON does.", HINT))
    }

    fn ending(ending: &Ending<'_>) -> Option<Words> {
        let Stop::Cut(reason) = ending.stop else {
            return None;
        };
        Some(words(
            phrases::because("The answer was cut short", reason),
            HINT,
        ))
    }
}

const HINT: &str = "Send the rest in shorter messages, or allow more output tokens.";

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_cut_that_the_provider_explains_is_one_fault() {
        let stop = crate::Stop::Cut("length".into());
        let found = faults_with(
            &crate::Catalogs::builtin(),
            Default::default(),
            r#"{"version":"v0.9","#,
            stop,
        );
        assert_eq!(
            only(Code::Truncated, found).message,
            "The answer was cut short: length."
        );
    }
}
