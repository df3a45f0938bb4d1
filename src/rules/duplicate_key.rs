//! One key twice in an object.

use super::{Context, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{quote, words},
    },
    protocol::Misfit,
};

pub struct DuplicateKey;

impl Rule for DuplicateKey {
    const EXPLANATION: Explanation = Explanation::new(
        "An object has the same key twice. Parsers disagree on which one counts, so what was checked might not be what \
         is shown.",
        create!(),
        show!(r#"{"id":"root","component":"Text","text":"High","text":"Low"}"#),
        hello!(),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::RepeatedKey(key) = *misfit else {
            return;
        };
        let name = context.tape.bytes(key);
        context.report(Code::DuplicateKey, key, || {
            words(
                format!("the key {} appears twice in one object.", quote(name)),
                "Write each key once.",
            )
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn an_escape_does_not_make_a_key_another() {
        let answer = concat!(
            screen!(),
            fill!(r#""path":"/a","value":{"b":1,"\u0062":2}"#)
        );
        assert_eq!(hint(Code::DuplicateKey, answer), "Write each key once.");
    }
}
