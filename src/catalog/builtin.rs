//! The schemas in `catalogs/`, each parsed when first needed.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Catalog;
use crate::dialect::Dialect;

macro_rules! json_file {
    ($path:literal) => {
        serde_json::from_str::<Value>(include_str!(concat!("../../catalogs/", $path)))
            .expect("built-in schemas are JSON")
    };
}

/// Where a dialect's files are in the tables below. The SDK's spelling is derived from 1.0 while linking.
fn folder(dialect: Dialect) -> usize {
    match dialect {
        Dialect::V0_8 => 0,
        Dialect::V0_9 => 1,
        Dialect::V1Draft => 2,
        Dialect::V1Sdk | Dialect::V1 => 3,
    }
}

pub fn envelope(dialect: Dialect) -> &'static Value {
    static FILES: [LazyLock<Value>; 4] = [
        LazyLock::new(|| json_file!("v0.8/envelope.json")),
        LazyLock::new(|| json_file!("v0.9/envelope.json")),
        LazyLock::new(|| json_file!("v1.0-draft/envelope.json")),
        LazyLock::new(|| json_file!("1.0/envelope.json")),
    ];
    &FILES[folder(dialect)]
}

pub fn common_types(dialect: Dialect) -> &'static Value {
    static FILES: [LazyLock<Value>; 4] = [
        LazyLock::new(|| Value::Null),
        LazyLock::new(|| json_file!("v0.9/common_types.json")),
        LazyLock::new(|| json_file!("v1.0-draft/common_types.json")),
        LazyLock::new(|| json_file!("1.0/common_types.json")),
    ];
    &FILES[folder(dialect)]
}

pub fn basic(dialect: Dialect) -> &'static Catalog {
    static FILES: [LazyLock<Catalog>; 4] = [
        LazyLock::new(|| Catalog::built_in(Dialect::V0_8, json_file!("v0.8/standard.json"))),
        LazyLock::new(|| Catalog::built_in(Dialect::V0_9, json_file!("v0.9/basic.json"))),
        LazyLock::new(|| Catalog::built_in(Dialect::V1Draft, json_file!("v1.0-draft/basic.json"))),
        LazyLock::new(|| Catalog::built_in(Dialect::V1, json_file!("1.0/basic.json"))),
    ];
    &FILES[folder(dialect)]
}

/// A catalog with no id and no components, for a dialect in which nothing is allowed.
pub fn empty() -> &'static Catalog {
    static EMPTY: LazyLock<Catalog> = LazyLock::new(|| {
        let mut catalog = Catalog::built_in(Dialect::V0_9, json!({ "components": {} }));
        catalog.id.clear();
        catalog
    });
    &EMPTY
}

pub fn ops() -> Value {
    json_file!("ops.json")
}

/// Whether a name, an id or the target of a `$ref` stands for the basic catalog of some dialect.
pub fn is_basic(name: &str) -> bool {
    let files = [
        "basic/catalog.json",
        "basic_catalog.json",
        "standard_catalog.json",
        "standard_catalog_definition.json",
    ];
    matches!(name, "basic" | "standard")
        || files
            .iter()
            .any(|file| name.rsplit_once(file).is_some_and(is_whole_file))
}

fn is_whole_file((before, after): (&str, &str)) -> bool {
    after.is_empty() && (before.is_empty() || before.ends_with('/'))
}
