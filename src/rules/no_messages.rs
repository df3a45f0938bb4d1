//! An answer with nothing in it for a renderer.

use super::{Ending, Flawed, Rule};
use crate::{
    carrier::Stop,
    fault::{
        Explanation,
        wording::{Words, words},
    },
    frame::Flaw,
};

pub struct NoMessages;

impl Rule for NoMessages {
    const EXPLANATION: Explanation = Explanation::new(
        "The answer holds no message, and no empty list to say that none was meant. The commands that score answers \
         report this; a guard does not, since an answer may be all prose, unless the input is not UTF-8 text, is a \
         vendor's event stream or has an empty `<a2ui-json>` block.",
        "",
        "I cannot show that as a screen.\n",
        "I cannot show that as a screen.\n[]\n",
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        Some(match flawed.flaw {
            Flaw::EmptyBlock => words(
                "The tags hold no message.",
                "Write the messages between the tags, or [] if there are none.",
            ),
            Flaw::EventStream => words(
                "The input is a vendor's event stream, not model text.",
                "Name the vendor with --from openai, openai-responses, anthropic, gemini or ollama.",
            ),
            _ => return None,
        })
    }

    fn ending(ending: &Ending<'_>) -> Option<Words> {
        if !ending.lacks_messages || !matches!(ending.stop, Stop::Finished(_)) {
            return None;
        }
        Some(if ending.has_bad_utf8 {
            words(
                "The input is not UTF-8 text, and no message could be read from it.",
                "Save it as UTF-8, not UTF-16.",
            )
        } else {
            words(
                "The answer holds no message.",
                "Write each message as a JSON object that starts a line.",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_guard_takes_prose_but_not_empty_tags() {
        assert_eq!(faults("I cannot show that."), []);
        only(Code::NoMessages, faults("<a2ui-json></a2ui-json>"));
    }
}
