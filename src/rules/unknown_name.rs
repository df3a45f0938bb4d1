//! A component or a function that the catalog does not have.

use std::collections::BTreeSet;

use super::{Explanation, Site, synonyms};
use crate::{
    catalog::{Grammar, Vocabulary},
    fault::wording::{Words, quote, suggest, words},
    json::{Index, Tape},
};

pub const UNKNOWN_COMPONENT: Explanation = Explanation::new(
    "The catalog has no component of this type. From 1.0 on, a component from another catalog than its surface's \
     must name that catalog itself.",
    create!(),
    show!(r#"{"id":"root","component":"Heading","text":"Tides"}"#),
    show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"h1"}"#),
);

pub const UNKNOWN_FUNCTION: Explanation = Explanation::new(
    "The catalog has no function of this name, whether it is called as an object or inside a `formatString` template. \
     Calls are checked by name only where the catalog's schema refers to its functions.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":{"call":"round","args":{"value":1.25}}}"#),
    show!(
        r#"{"id":"root","component":"Text","text":{"call":"formatNumber","args":{"value":1.25}}}"#
    ),
);

/// `searched` are the catalogs in which the name was looked for.
pub fn component(name: &str, searched: &[Vocabulary], grammar: &Grammar) -> Words {
    let elsewhere = grammar
        .vocabularies
        .iter()
        .find(|other| other.components.get(name.as_bytes()).is_some());
    let hint = match elsewhere.filter(|_| grammar.dialect.is_v1()) {
        Some(other) => {
            let key = if grammar.dialect.is_catalog_key(b"catalogId") {
                "catalogId"
            } else {
                "@catalogId"
            };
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

pub fn function<'a>(
    tape: Tape<'_>,
    token: Index,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Words {
    let known: BTreeSet<_> = known.into_iter().filter(|name| *name != "@index").collect();
    let hint = if known.is_empty() {
        "It has no functions: write a value or a binding.".to_owned()
    } else {
        suggest(name, known)
    };
    words(
        format!(
            "{} calls {}, which the catalog does not have.",
            Site::holder(tape, token),
            quote(name)
        ),
        hint,
    )
}
