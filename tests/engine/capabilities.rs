//! Only the catalogs that a client names are allowed.

use emitgate::{CatalogFile, Catalogs, Code, Dialect};
use serde_json::{Value, json};

use crate::common::{CREATE, check_with, fixture, lines, read, rejecting, show};

const ALIAS: &str = "https://a2ui.org/specification/v0_9/basic_catalog.json";
const OPS: &str = "urn:emitgate:catalog:ops:1";

fn client(capabilities: Value) -> Catalogs {
    let all = Catalogs::builtin().with(CatalogFile::ops()).unwrap();
    all.for_client(&capabilities).unwrap()
}

fn codes(catalogs: &Catalogs, id: &str) -> Vec<Code> {
    let create = CREATE.replace(Dialect::V0_9.basic_catalog_id(), id);
    let text = lines(&[
        &create,
        &show(r#"{"id":"root","component":"Text","text":"A"}"#),
    ]);
    check_with(catalogs, &rejecting(), text).codes()
}

#[test]
fn a_catalog_that_the_client_does_not_name_is_unknown() {
    let all = [Dialect::V0_9.basic_catalog_id(), ALIAS, OPS, ""];
    for named in &all[..3] {
        let catalogs = client(
            json!({ "a2uiClientCapabilities": { "v0.9": { "supportedCatalogIds": [named, "other"] } } }),
        );
        assert_eq!(codes(&catalogs, named), []);
        for id in all
            .iter()
            .filter(|id| *id != named && (**id, *named) != (ALIAS, all[0]))
        {
            assert_eq!(
                codes(&catalogs, id),
                [Code::UnknownCatalog],
                "{named}: {id}"
            );
        }
    }
}

#[test]
fn nothing_is_drawn_in_a_dialect_that_the_client_has_no_catalog_for() {
    let catalogs = client(json!({ "supportedCatalogIds": [Dialect::V0_9.basic_catalog_id()] }));
    for name in ["good/harbour-v0.8.jsonl", "good/harbour-1.0.jsonl"] {
        let outcome = check_with(&catalogs, &rejecting(), read(fixture(name)));
        assert!(outcome.summary.errors > 0, "{name}");
        assert!(!outcome.messages.concat().contains("components"), "{name}");
    }
}

#[test]
fn an_inline_catalog_is_compiled_and_a_bad_one_is_refused() {
    let inline = |text: Value| json!({ "supportedCatalogIds": [], "inlineCatalogs": [{ "catalogId": "own", "components": { "Text": { "properties": { "text": text } } } }] });
    assert_eq!(
        codes(&client(inline(json!({ "type": "string" }))), "own"),
        []
    );
    assert_eq!(
        codes(&client(inline(json!({ "type": "number" }))), "own"),
        [Code::WrongType]
    );
    for bad in [
        inline(json!({ "type": 7 })),
        json!({ "supportedCatalogIds": ["other"] }),
        json!(null),
    ] {
        assert!(Catalogs::builtin().for_client(&bad).is_err(), "{bad}");
    }
}
