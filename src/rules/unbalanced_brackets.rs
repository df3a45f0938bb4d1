//! A closing bracket that is missing, extra or of the wrong kind.

use super::{Flawed, Rule};
use crate::{
    fault::{
        Explanation,
        wording::{Words, words},
    },
    frame::Flaw,
};

pub struct UnbalancedBrackets;

impl Rule for UnbalancedBrackets {
    const EXPLANATION: Explanation = Explanation::new(
        "A closing bracket is missing, extra or of the wrong kind. An extra one after a whole message does not reject \
         that message, unless it cuts a data update off from its value.",
        screen!(),
        fill!(r#""path":"/tides","value":[1.4,2.2"#),
        fill!(r#""path":"/tides","value":[1.4,2.2]"#),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        Some(match flawed.flaw {
            Flaw::Unclosed(closer) => {
                let closer = char::from(closer);
                words(
                    format!(
                        "{} is never closed: a {closer} is missing here or earlier.",
                        container(closer)
                    ),
                    "Close every { and [ before the next item begins.",
                )
            }
            Flaw::Mismatched { found, wanted } => {
                let found = char::from(found);
                let wanted = char::from(wanted);
                words(
                    format!(
                        "{} is open here, so {found} cannot close it.",
                        container(wanted)
                    ),
                    format!("Add the missing {wanted}, or remove the extra {found}."),
                )
            }
            Flaw::ExtraCloser(closer) => words(
                format!(
                    "An extra {} follows a complete message.",
                    char::from(closer)
                ),
                "Remove it.",
            ),
            Flaw::EndedEarly => words(
                "The message has closed already, so the keys from here on are lost.",
                "Remove the extra } before this, and send the message again.",
            ),
            _ => return None,
        })
    }
}

fn container(closer: char) -> &'static str {
    if closer == ']' {
        "An array"
    } else {
        "An object"
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn both_brackets_are_named() {
        let answer = concat!(screen!(), fill!(r#""path":"/a","value":[1"#));
        assert_eq!(
            hint(Code::UnbalancedBrackets, answer),
            "Add the missing ], or remove the extra }."
        );
    }
}
