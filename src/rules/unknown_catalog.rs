//! A catalog that is not loaded, or not named.

use super::{Context, Rule};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Explanation,
        wording::{list, plain, quote, words},
    },
    protocol::{CatalogId, Misfit},
};

pub struct UnknownCatalog;

impl Rule for UnknownCatalog {
    const EXPLANATION: Explanation = Explanation::new(
        "No loaded catalog has this id, or from 1.0 on, neither a component nor its surface names one. Ids are matched \
         exactly and never fetched: load the catalog with `--catalog FILE`, or `--catalog ID=FILE` if its own id differs. \
         With `--allow unknown-catalog`, each component is checked against the first catalog that defines it.",
        "",
        concat!(create!("v0.9", "basic"), hello!()),
        screen!(),
    );

    fn catalog(context: &mut Context<'_>, catalog: CatalogId<'_>) {
        if catalog.is_alias {
            return;
        }
        let grammar = context.grammar;
        let id = catalog.id;
        context.report(Code::UnknownCatalog, catalog.token, || {
            let argument = if id.starts_with(b"urn:emitgate:catalog:ops:") {
                "ops".to_owned()
            } else {
                format!("{}=FILE", plain(id, 200)).replace('\'', r"'\''")
            };
            let hint = format!(
                "Write {}, or load the catalog with --catalog '{argument}'.",
                loaded(grammar)
            );
            words(
                format!("no catalog is loaded with the id \"{}\".", plain(id, 110)),
                hint,
            )
        });
    }

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Misfit::NoCatalog(component) = *misfit else {
            return;
        };
        let grammar = context.grammar;
        let surface = context.envelope.surface_id.map(|id| context.tape.bytes(id));
        context.report(Code::UnknownCatalog, component, || {
            let surface = quote(surface.unwrap_or_default());
            words(
                format!("neither it nor the surface {surface} names a catalog."),
                format!("Give createSurface the \"catalogId\" {}.", loaded(grammar)),
            )
        });
    }
}

fn loaded(grammar: &Grammar) -> String {
    let ids: Vec<_> = grammar
        .vocabularies
        .iter()
        .filter(|vocabulary| !vocabulary.id.is_empty())
        .map(|vocabulary| format!("\"{}\"", vocabulary.id))
        .collect();
    if ids.is_empty() {
        return "the messages in a version that has a catalog".to_owned();
    }
    list(&ids, "or", 5)
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_components_of_an_unknown_catalog_are_not_judged() {
        let answer = concat!(
            create!("v0.9", "mine"),
            show!(r#"{"id":"root","component":"Gauge"}"#)
        );
        assert!(hint(Code::UnknownCatalog, answer).ends_with("--catalog 'mine=FILE'."));
    }
}
