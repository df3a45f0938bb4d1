//! A message whose body closes, and whose envelope does not.

use super::{Flawed, Rule};
use crate::{
    fault::{
        Explanation,
        wording::{Words, words},
    },
    frame::Flaw,
};

pub struct MissingEnvelopeBrace;

impl Rule for MissingEnvelopeBrace {
    const EXPLANATION: Explanation = Explanation::new(
        "A message is two objects, the envelope and the body inside it, and the model closed only the body. In a stream \
         of one message a line this is certain at the line break; elsewhere, at the next thing that cannot continue the \
         envelope.",
        screen!(),
        "{\"version\":\"v0.9\",\"updateDataModel\":{\"surfaceId\":\"s\",\"path\":\"/tide\",\"value\":\"High\"}\n",
        fill!(r#""path":"/tide","value":"High""#),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        (flawed.flaw == Flaw::MissingEnvelopeBrace).then(|| {
            words(
                "The message lacks its last closing brace.",
                "Add one more }: the body closes, and then the envelope.",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_next_line_is_still_read() {
        let answer = concat!(
            create!(),
            "{\"version\":\"v0.9\",\"deleteSurface\":{\"surfaceId\":\"s\"}\n",
            hello!()
        );
        assert_eq!(only(Code::MissingEnvelopeBrace, faults(answer)).line, 2);
    }
}
