//! The id by which a surface, a component or a call names its catalog.

use super::{Explanation, Findings};
use crate::{
    catalog::Grammar,
    fault::{
        Code,
        wording::{Words, list, plain, quote, words},
    },
    json::{Index, Tape},
    surface::Home,
};

pub const UNKNOWN_CATALOG: Explanation = Explanation::new(
    "No loaded catalog has this id, or from 1.0 on, neither a component nor its surface names one. Ids are matched \
     exactly and never fetched: load the catalog with `--catalog FILE`, or `--catalog ID=FILE` if its own id differs. \
     With `--allow unknown-catalog`, each component is checked against the first catalog that defines it.",
    "",
    concat!(create!("v0.9", "basic"), hello!()),
    screen!(),
);

pub const CATALOG_ALIAS: Explanation = Explanation::new(
    "The id is another name for the basic catalog. Flutter and AG-UI use such names, and the official renderers \
     refuse them.",
    "",
    concat!(
        create!(
            "v0.9",
            "https://a2ui.org/specification/v0_9/basic_catalog.json"
        ),
        hello!()
    ),
    screen!(),
);

/// The catalog that the id at `token` names.
pub fn resolve(findings: &mut Findings, grammar: &Grammar, tape: Tape<'_>, token: Index) -> Home {
    let id = tape.bytes(token);
    if let Some(index) = grammar.catalog_index(&id) {
        return Home::Known(index);
    }
    let basic = grammar.dialect.basic_catalog_id();
    if grammar
        .dialect
        .basic_catalog_aliases()
        .iter()
        .any(|alias| alias.as_bytes() == &*id)
    {
        findings.add(Code::CatalogAlias, token, || {
            words(
                "the official renderers refuse this id for the basic catalog.",
                format!("Write \"{basic}\"."),
            )
        });
        return grammar
            .catalog_index(basic.as_bytes())
            .map_or(Home::Unknown, Home::Known);
    }
    findings.add(Code::UnknownCatalog, token, || {
        let argument = if id.starts_with(b"urn:emitgate:catalog:ops:") {
            "ops".to_owned()
        } else {
            format!("{}=FILE", plain(&id, 200)).replace('\'', r"'\''")
        };
        let hint = format!(
            "Write {}, or load the catalog with --catalog '{argument}'.",
            loaded(grammar)
        );
        words(
            format!("no catalog is loaded with the id \"{}\".", plain(&id, 110)),
            hint,
        )
    });
    if findings.levels.rejects(Code::UnknownCatalog) {
        Home::Unusable
    } else {
        Home::Unknown
    }
}

fn loaded(grammar: &Grammar) -> String {
    let ids: Vec<_> = grammar
        .vocabularies
        .iter()
        .map(|vocabulary| format!("\"{}\"", vocabulary.id))
        .collect();
    list(&ids, "or", 5)
}

pub fn unnamed(grammar: &Grammar, surface: &[u8]) -> Words {
    words(
        format!(
            "neither it nor the surface {} names a catalog.",
            quote(surface)
        ),
        format!("Give createSurface the \"catalogId\" {}.", loaded(grammar)),
    )
}
