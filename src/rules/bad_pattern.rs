//! A regular expression that the renderer throws on.

use super::{Context, Rule};
use crate::{
    fault::{
        Code, Explanation, Levels, Severity,
        wording::{quote, words},
    },
    protocol::{
        Text, TextRole,
        regex::{self, Verdict},
    },
};

pub struct BadPattern;

impl Rule for BadPattern {
    const EXPLANATION: Explanation = Explanation::new(
        "A regular expression does not compile in JavaScript, with the `u` flag or without, so no input can pass it. It \
         is a warning if it compiles but the official renderer's `regex` function refuses it. That takes at most 256 \
         characters, and no look-behind, named group, back-reference, `\\p{…}`, needless escape or `[\\w-.]`. Nor does it \
         take `+` or `*` in a repeated group, repeated branches that start alike, or two repetitions in a row that share \
         a character, as `\\d+\\.?\\d*` has.",
        create!(),
        show!(
            r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^([A-Z]{2}$"}"#
        ),
        show!(
            r#"{"id":"root","component":"TextField","label":"Berth","validationRegexp":"^[A-Z]{2}$"}"#
        ),
    );

    #[inline]
    fn text(context: &mut Context<'_>, text: Text<'_>) {
        let TextRole::Pattern { is_argument } = text.role else {
            return;
        };
        let pattern = context.tape.str(text.token);
        let (severity, flaw, outcome) = match regex::judge(&pattern) {
            Verdict::Sound => return,
            Verdict::Invalid(flaw) => (Severity::Error, flaw, "JavaScript cannot compile"),
            // A text field's own pattern is not held to the `regex` function's subset.
            Verdict::Refused(_) if !is_argument => return,
            Verdict::Explosive(_) if !outranks_unsafe(&context.findings.levels, is_argument) => {
                return;
            }
            Verdict::Refused(flaw) | Verdict::Explosive(flaw) => {
                (Severity::Warning, flaw, "the official renderer refuses")
            }
        };
        context.report_as(Code::BadPattern, severity, text.token, || {
            let message = format!(
                "{outcome} the pattern {}: it has {}.",
                quote(&*pattern),
                flaw.what
            );
            words(message, flaw.hint)
        });
    }
}

/// A pattern that both rules catch gets one fault: `unsafe-pattern`, unless the user has made this
/// the graver one.
pub fn outranks_unsafe(levels: &Levels, is_argument: bool) -> bool {
    let severity = |code| levels.severity(code, Severity::Warning);
    is_argument && severity(Code::BadPattern) > severity(Code::UnsafePattern)
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_text_field_may_use_all_that_javascript_compiles() {
        let answer = concat!(
            create!(),
            show!(
                r#"{"id":"root","component":"TextField","label":"A","validationRegexp":"(?<!a)b"}"#
            )
        );
        assert_eq!(faults(answer), []);
        only(Code::BadPattern, faults(&answer.replace("!a)", "!a")));
    }
}
