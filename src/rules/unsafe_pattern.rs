//! A regular expression that can freeze the renderer.

use super::{
    Explanation, Findings, bad_pattern,
    regex::{self, Verdict},
};
use crate::{
    fault::{
        Code,
        wording::{quote, words},
    },
    json::{Index, Tape},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "A check's regular expression repeats, without bound, a group that is itself little more than an unbounded \
     repetition. A backtracking engine takes exponential time on it as the user types. A group with a separator, \
     such as `(\\.[a-z]+)*`, is not slow, but the official renderer refuses it all the same: that is `bad-pattern`.",
    create!(),
    show!(
        r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^([0-9]+)*$"}"#
    ),
    show!(r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^[0-9]*$"}"#),
);

pub fn check(findings: &mut Findings, tape: Tape<'_>, token: Index) {
    let pattern = tape.str(token);
    let is_explosive =
        pattern.contains(')') && matches!(regex::judge(&pattern), Verdict::Explosive(_));
    if is_explosive && !bad_pattern::outranks_unsafe(findings, tape, token) {
        findings.add(Code::UnsafePattern, token, || {
            let message = format!(
                "the pattern {} nests unbounded repetition, which can freeze the page.",
                quote(&*pattern)
            );
            words(message, "Repeat once: write a+ rather than (a+)+.")
        });
    }
}
