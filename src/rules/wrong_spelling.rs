//! A binding, a call or a key that all components share, written as another dialect writes it.

use super::{Context, Rule};
use crate::{
    dialect::Dialect,
    fault::{
        Code, Explanation, Severity,
        wording::{Words, words},
    },
    json::{Index, Tape},
    protocol::{Misfit, Site, spelling::other},
};

pub struct WrongSpelling;

impl Rule for WrongSpelling {
    const EXPLANATION: Explanation = Explanation::new(
        "Version `1.0` writes `@path` and `@call`; earlier ones write `path` and `call`. Under `1.0` a bare `path` can \
         pass the official validators, and the renderer then shows the raw object. Version `v1.0` is written both ways: a \
         given catalog decides if it declares either key, and otherwise the first accepted binding or call does. \
         Under `1.0` a component's `checks`, `accessibility`, `catalogId` and `metadata` take an `@` too. The renderer \
         still reads those four bare, so that is only a warning, but it refuses a component with both spellings.",
        concat!(
            create!("1.0"),
            "{\"version\":\"1.0\",\"updateDataModel\":{\"surfaceId\":\"s\",\"value\":{\"tide\":\"High\"}}}\n"
        ),
        show!(
            "1.0",
            r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#
        ),
        show!(
            "1.0",
            r#"{"id":"root","component":"Text","text":{"@path":"/tide"}}"#
        ),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        let dialect = context.dialect();
        match *misfit {
            Misfit::Spelling(key) => {
                context.report(Code::WrongSpelling, key, || describe(tape, key, dialect))
            }
            Misfit::OlderSpelling(token, true) => {
                context.report(Code::WrongSpelling, token, || {
                    let key = tape.str(token);
                    words(
                        format!("it has both \"{key}\" and \"@{key}\"."),
                        format!("Merge them under \"@{key}\"."),
                    )
                })
            }
            Misfit::OlderSpelling(token, false) => {
                context.report_as(Code::WrongSpelling, Severity::Warning, token, || {
                    let key = tape.str(token);
                    words(
                        format!("\"{key}\" is the older spelling of \"@{key}\"."),
                        format!("Write \"@{key}\"."),
                    )
                })
            }
            _ => {}
        }
    }
}

fn describe(tape: Tape<'_>, key: Index, dialect: Dialect) -> Words {
    let written = tape.str(key);
    let holder = Site::holder(tape, key);
    let right = other(written.as_bytes()).unwrap_or_default();
    words(
        format!("{holder} uses \"{written}\", but this stream ({dialect}) spells it \"{right}\"."),
        format!("Write \"{right}\"."),
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_shared_key_without_its_at_is_only_a_warning() {
        let answer = concat!(
            create!("1.0"),
            show!(
                "1.0",
                r#"{"id":"root","component":"Divider","accessibility":{"label":"Line"}}"#
            )
        );
        assert_eq!(
            only(Code::WrongSpelling, faults(answer)).severity,
            Severity::Warning
        );
    }
}
