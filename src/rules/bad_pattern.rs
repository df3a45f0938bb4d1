//! A regular expression that the renderer throws on.

use super::{
    Explanation, Findings,
    regex::{self, Verdict},
};
use crate::{
    fault::{
        Code, Severity,
        wording::{quote, words},
    },
    json::{Index, Tape},
};

pub const EXPLANATION: Explanation = Explanation::new(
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

pub fn check(findings: &mut Findings, tape: Tape<'_>, token: Index) {
    let pattern = tape.str(token);
    let (severity, flaw, outcome) = match regex::judge(&pattern) {
        Verdict::Sound => return,
        Verdict::Invalid(flaw) => (Severity::Error, flaw, "JavaScript cannot compile"),
        Verdict::Refused(_) if !is_argument(tape, token) => return,
        Verdict::Explosive(_) if !outranks_unsafe(findings, tape, token) => return,
        Verdict::Refused(flaw) | Verdict::Explosive(flaw) => {
            (Severity::Warning, flaw, "the official renderer refuses")
        }
    };
    findings.add_as(Code::BadPattern, severity, token, || {
        words(
            format!(
                "{outcome} the pattern {}: it has {}.",
                quote(&*pattern),
                flaw.what
            ),
            flaw.hint,
        )
    });
}

/// A pattern that both rules catch gets one fault: `unsafe-pattern`, unless the user has made this the graver one.
pub(super) fn outranks_unsafe(findings: &Findings, tape: Tape<'_>, token: Index) -> bool {
    let severity = |code| findings.levels.severity(code, Severity::Warning);
    is_argument(tape, token) && severity(Code::BadPattern) > severity(Code::UnsafePattern)
}

/// Whether the pattern goes to the `regex` function. A text field's own is not held to that function's subset.
fn is_argument(tape: Tape<'_>, token: Index) -> bool {
    !tape.says(token - 1, b"validationRegexp")
}
