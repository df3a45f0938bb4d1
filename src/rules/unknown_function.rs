//! A function that the catalog does not have.

use std::collections::BTreeSet;

use super::{Context, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{quote, suggest, words},
    },
    protocol::{Misfit, Site, expression::ROW_INDEX},
};

pub struct UnknownFunction;

impl Rule for UnknownFunction {
    const EXPLANATION: Explanation = Explanation::new(
        "The catalog has no function of this name, whether it is called as an object or inside a `formatString` template. \
         Calls are checked by name only where the catalog's schema refers to its functions.",
        create!(),
        show!(r#"{"id":"root","component":"Text","text":{"call":"round","args":{"value":1.25}}}"#),
        show!(
            r#"{"id":"root","component":"Text","text":{"call":"formatNumber","args":{"value":1.25}}}"#
        ),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::UnknownFunction { token, name, known } = *misfit else {
            return;
        };
        let tape = context.tape;
        context.report(Code::UnknownFunction, token, || {
            let known: BTreeSet<_> = known
                .iter()
                .copied()
                .filter(|name| *name != ROW_INDEX)
                .collect();
            let hint = if known.is_empty() {
                "It has no functions: write a value or a binding.".to_owned()
            } else {
                suggest(name, known)
            };
            let holder = Site::holder(tape, token);
            words(
                format!(
                    "{holder} calls {}, which the catalog does not have.",
                    quote(name)
                ),
                hint,
            )
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_call_within_a_template_is_checked_too() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${formatNumbr(value:1)}"}}}"#
            )
        );
        assert_eq!(
            hint(Code::UnknownFunction, answer),
            r#"Did you mean "formatNumber"?"#
        );
    }
}
