//! A key that belongs one level further in or out.

use super::{Context, Rule, readings};
use crate::{
    fault::{
        Code, Explanation,
        wording::{quote, words},
    },
    json::Kind,
    protocol::{Misfit, intent::Intent},
};

pub struct MisplacedProperty;

impl Rule for MisplacedProperty {
    const EXPLANATION: Explanation = Explanation::new(
        "The key is not allowed here, but is one level further in or out. A brace in the wrong place is the usual cause.",
        concat!(
            create!(),
            show!(r#"{"id":"label","component":"Text","text":"Save"}"#)
        ),
        show!(
            r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save"},"context":{"id":7}}}"#
        ),
        show!(
            r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save","context":{"id":7}}}}"#
        ),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::Key(key, intent) = *misfit else {
            return;
        };
        let tape = key.tape;
        let name = || quote(tape.bytes(key.key));
        match intent {
            Intent::Inside(holder) => context.report(Code::MisplacedProperty, key.key, || {
                let name = name();
                let holder = quote(holder);
                words(
                    format!("{name} belongs inside {holder}."),
                    format!("Write {holder}:{{…,{name}:…}}."),
                )
                .offering(readings::of_key(key))
            }),
            Intent::Outside(object) => context.report(Code::MisplacedProperty, key.key, || {
                let name = name();
                let here = match object.checked_sub(1) {
                    Some(key) if tape.kind(key) == Some(Kind::Key) => quote(tape.bytes(key)),
                    _ => "this object".to_owned(),
                };
                words(
                    format!("{name} belongs beside {here}, not inside it."),
                    format!("Close {here} before {name}."),
                )
                .offering(readings::of_key(key))
            }),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_brace_that_comes_late_is_named() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":{"path":"/a","variant":"h1"}}"#)
        );
        assert_eq!(
            hint(Code::MisplacedProperty, answer),
            r#"Close "text" before "variant"."#
        );
    }
}
