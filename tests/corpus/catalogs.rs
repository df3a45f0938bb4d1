//! Other authors' catalogs.

use std::collections::BTreeSet;

use emitgate::{CatalogFile, Catalogs, Code, Dialect, Options};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    common::{check_with, emitgate, files, options, oracle, read},
    corpus,
};

pub const CATALOGS: [&str; 16] = [
    "auri/ops/catalog.json",
    "auri/forms/catalog.json",
    "catalogs/a2ui-craft/account_balance.catalog.json",
    "catalogs/a2ui-craft/calculator.catalog.json",
    "catalogs/a2ui-craft/calendar_day.catalog.json",
    "catalogs/a2uicatalog/a2ui-atoms-v1.json",
    "catalogs/a2uicatalog/a2ui-state-v1.json",
    "catalogs/agenui/agenui_catalog.json",
    "catalogs/alis-vuetify/vuetify-catalog.json",
    "catalogs/dspack/catalog.v0_9_1.json",
    "catalogs/dspack/catalog.v1_0.json",
    "catalogs/googlemaps/maps_catalog_extension.json",
    "catalogs/lynx/catalog.json",
    "catalogs/rizzcharts/0.8/catalog.json",
    "catalogs/rizzcharts/0.9/catalog.json",
    "spec/v0.9/catalog.json",
];

pub fn file(name: &str) -> CatalogFile {
    CatalogFile::parse(name, read(corpus(name))).unwrap()
}

/// A catalog in place of the basic one of its dialect, so that no other is in reach.
fn alone(name: &str) -> (Catalogs, Dialect, Value) {
    let dialect = Catalogs::builtin()
        .with(file(name).with_id("it"))
        .unwrap()
        .dialect_of("it")
        .unwrap();
    let catalogs = Catalogs::builtin()
        .with(file(name).with_id(dialect.basic_catalog_id()))
        .unwrap();
    let schema = catalogs
        .effective_schema(dialect.basic_catalog_id(), dialect)
        .unwrap();
    (catalogs, dialect, schema)
}

#[test]
#[ignore = "needs the corpus"]
fn edited_messages_get_the_verdict_of_each_effective_schema() {
    for name in CATALOGS {
        println!("{name}");
        let (catalogs, dialect, schema) = alone(name);
        let validator = oracle::validator(&schema);
        oracle::assert_agree(&catalogs, dialect, &validator, 2000, |rng| {
            oracle::draw_message(rng, &schema)
        });
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_misspelt_property_and_a_dangling_child_are_caught_in_each() {
    for name in CATALOGS {
        let (catalogs, dialect, schema) = alone(name);
        let (kind, opening) = match dialect {
            Dialect::V0_8 => (
                "surfaceUpdate",
                json!({ "beginRendering": { "surfaceId": "s", "root": "root" } }),
            ),
            _ => {
                let body = json!({ "surfaceId": "s", "catalogId": dialect.basic_catalog_id() });
                (
                    "updateComponents",
                    json!({ "version": dialect.version(), "createSurface": body }),
                )
            }
        };
        let (mut found, options) = (
            BTreeSet::new(),
            options(|options| options.protocol = Some(dialect)),
        );
        for seed in 0..500 {
            let mut message = oracle::draw_message(&mut Rng::with_seed(seed), &schema);
            let Some(root) = message.pointer_mut(&format!("/{kind}/components/0")) else {
                continue;
            };
            root["id"] = "root".into();
            message[kind] = json!({ "surfaceId": "s", "components": [root.clone()] });
            let outcome = check_with(&catalogs, &options, format!("{opening}\n{message}"));
            if outcome.summary.accepted == 2 {
                found.extend(outcome.codes());
                message[kind]["components"][0]["wieght"] = 1.into();
                let misspelt = check_with(&catalogs, &options, format!("{opening}\n{message}"));
                assert!(
                    misspelt.codes().contains(&Code::UnknownProperty),
                    "{name}: {message}"
                );
            }
        }
        let shown = emitgate()
            .args(["catalog", "show"])
            .arg(corpus(name))
            .output()
            .unwrap()
            .stdout;
        let has_children = String::from_utf8_lossy(&shown).contains("[child");
        assert_eq!(found.contains(&Code::DanglingChild), has_children, "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_catalog_that_is_not_json_schema_is_refused() {
    let error = Catalogs::builtin()
        .with(file("catalogs/a2uicatalog/gdm-v0.2.json"))
        .unwrap_err();
    assert!(
        error.pointer.starts_with("/components/") && error.cause.contains("not valid JSON Schema"),
        "{error}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn auri_examples_and_emissions_have_no_fault() {
    let catalogs = CATALOGS[..2].iter().fold(Catalogs::builtin(), |all, name| {
        all.with(file(name)).unwrap()
    });
    for folder in [
        "ops/examples",
        "ops/emissions",
        "forms/examples",
        "forms/emissions",
    ] {
        for path in files(&corpus("auri").join(folder)) {
            assert_eq!(
                check_with(&catalogs, &Options::default(), read(&path)).faults,
                [],
                "{path:?}"
            );
        }
    }
}
