//! A regular expression that can freeze the renderer.

use super::{Context, Rule, bad_pattern};
use crate::{
    fault::{
        Code, Explanation,
        wording::{quote, words},
    },
    protocol::{
        Text, TextRole,
        regex::{self, Verdict},
    },
};

pub struct UnsafePattern;

impl Rule for UnsafePattern {
    const EXPLANATION: Explanation = Explanation::new(
        "A check's regular expression repeats, without bound, a group that is itself little more than an unbounded \
         repetition. A backtracking engine takes exponential time on it as the user types. A group with a separator, \
         such as `(\\.[a-z]+)*`, is not slow, but the official renderer refuses it all the same: that is `bad-pattern`.",
        create!(),
        show!(
            r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^([0-9]+)*$"}"#
        ),
        show!(
            r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^[0-9]*$"}"#
        ),
    );

    #[inline]
    fn text(context: &mut Context<'_>, text: Text<'_>) {
        let TextRole::Pattern { is_argument } = text.role else {
            return;
        };
        let pattern = context.tape.str(text.token);
        let is_explosive =
            pattern.contains(')') && matches!(regex::judge(&pattern), Verdict::Explosive(_));
        if is_explosive && !bad_pattern::outranks_unsafe(&context.findings.levels, is_argument) {
            context.report(Code::UnsafePattern, text.token, || {
                let pattern = quote(&*pattern);
                let message = format!(
                    "the pattern {pattern} nests unbounded repetition, which can freeze the page."
                );
                words(message, "Repeat once: write a+ rather than (a+)+.")
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_separator_makes_a_repeated_group_safe() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"TextField","label":"A","validationRegexp":"^(-[a-z]+)*$"}"#
            )
        );
        assert_eq!(faults(answer), []);
        only(Code::UnsafePattern, faults(&answer.replace("(-", "(")));
    }
}
