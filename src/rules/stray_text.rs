//! A line that is not one message, where every line must be.

use super::{Flawed, Rule};
use crate::{
    fault::{
        Explanation,
        wording::{Words, words},
    },
    frame::Flaw,
};

pub struct StrayText;

impl Rule for StrayText {
    const EXPLANATION: Explanation = Explanation::new(
        "Under `--framing jsonl`, a line is not exactly one message. Under the default framing, prose is no fault.",
        create!(),
        concat!("Here is the screen:\n", hello!()),
        hello!(),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        Some(match flawed.flaw {
            Flaw::StrayText(0xFE | 0xFF) => words(
                "The line is not UTF-8 text.",
                "Save the input as UTF-8, not UTF-16.",
            ),
            Flaw::StrayText(_) => words(
                "The line holds something other than one message.",
                "Write one JSON object a line, and nothing else.",
            ),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn prose_is_a_fault_only_under_jsonl() {
        let answer = concat!("Here:\n", screen!());
        assert_eq!(faults(answer), []);
        let options = crate::Options {
            framing: crate::Framing::Jsonl,
            ..Default::default()
        };
        only(
            Code::StrayText,
            faults_with(
                &crate::Catalogs::builtin(),
                options,
                answer,
                Default::default(),
            ),
        );
    }
}
