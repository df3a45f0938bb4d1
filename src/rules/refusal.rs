//! An answer that the model declined to give.

use super::{Ending, Rule, phrases, provider_error::FINE_STREAM};
use crate::{
    carrier::Stop,
    fault::{
        Explanation,
        wording::{Words, words},
    },
};

pub struct Refusal;

impl Rule for Refusal {
    const EXPLANATION: Explanation = Explanation::new(
        "Under `--from`, the vendor says that the model declined to answer, or that a filter stopped it.",
        "",
        "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"content_filter\"}]}\n\n",
        FINE_STREAM,
    );

    fn ending(ending: &Ending<'_>) -> Option<Words> {
        let Stop::Refused(reason) = ending.stop else {
            return None;
        };
        Some(words(
            phrases::because("The model declined to answer", reason),
            "Change the request.",
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_reason_is_passed_on() {
        let stop = crate::Stop::Refused("Filtered.".into());
        let found = faults_with(&crate::Catalogs::builtin(), Default::default(), "", stop);
        assert_eq!(
            only(Code::Refusal, found).message,
            "The model declined to answer: Filtered."
        );
    }
}
