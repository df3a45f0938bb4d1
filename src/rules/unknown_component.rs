//! A component that the catalog does not have.

use super::{Context, Rule};
use crate::{
    catalog::{Grammar, Vocabulary},
    fault::{
        Code, Explanation,
        wording::{Words, quote, suggest, words},
    },
    protocol::{Misfit, synonyms},
};

pub struct UnknownComponent;

impl Rule for UnknownComponent {
    const EXPLANATION: Explanation = Explanation::new(
        "The catalog has no component of this type. From 1.0 on, a component from another catalog than its surface's \
         must name that catalog itself.",
        create!(),
        show!(r#"{"id":"root","component":"Heading","text":"Tides"}"#),
        show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"h1"}"#),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::UnknownType(token, searched) = *misfit else {
            return;
        };
        let name = context.tape.str(token);
        let grammar = context.grammar;
        context.report(Code::UnknownComponent, token, || {
            describe(&name, searched, grammar)
        });
    }
}

/// `searched` are the catalogs in which the name was looked for.
fn describe(name: &str, searched: &[Vocabulary], grammar: &Grammar) -> Words {
    let elsewhere = grammar
        .vocabularies
        .iter()
        .find(|other| other.components.get(name.as_bytes()).is_some());
    let hint = match elsewhere.filter(|_| grammar.dialect.is_v1()) {
        Some(other) => {
            let key = grammar.dialect.catalog_key().unwrap_or_default();
            format!(
                "It is in another catalog: add \"{key}\":\"{}\" to the component.",
                other.id
            )
        }
        None => {
            let names = || {
                searched
                    .iter()
                    .flat_map(|vocabulary| vocabulary.components.names())
            };
            let foreign = if grammar.dialect.is_v1() {
                " No other catalog that is loaded has it."
            } else {
                ""
            };
            match synonyms::component(name, names()) {
                Some(meant @ "TextField") if synonyms::is_for_secrets(name) => {
                    let key = if grammar.dialect.wraps_values() {
                        "textFieldType"
                    } else {
                        "variant"
                    };
                    format!(
                        "Did you mean \"{meant}\"? Give it \"{key}\":\"obscured\", or it shows what is typed."
                    )
                }
                Some(meant) => format!("Did you mean {}?", quote(meant)),
                None => suggest(name, names()) + foreign,
            }
        }
    };
    words(
        format!("the catalog has no component {}.", quote(name)),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_slip_is_put_right() {
        let answer = concat!(create!(), show!(r#"{"id":"root","component":"Divder"}"#));
        assert_eq!(
            hint(Code::UnknownComponent, answer),
            r#"Did you mean "Divider"?"#
        );
    }

    #[test]
    fn a_password_is_not_sent_to_a_field_that_shows_it() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"PasswordInput"}"#)
        );
        assert!(hint(Code::UnknownComponent, answer).contains(r#""variant":"obscured""#));
    }
}
