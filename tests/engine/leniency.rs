//! What renderers and validators take, though it is unusual.

use emitgate::{CatalogFile, Catalogs, Code, Framing, Gate, Options};
use serde_json::{Value, json};

use crate::common::{Outcome, check, check_with, options, oracle, turn};

/// A v0.8 update whose innermost entry has these members.
fn nested(depth: usize, members: &str) -> Outcome {
    let wrap = |entry: String, _| format!(r#"{{"key":"a","valueMap":[{entry}]}}"#);
    let entry = (1..depth).fold(format!(r#"{{"key":"a"{members}}}"#), wrap);
    let continued = options(|options| options.continued = true);
    let update = format!(r#"{{"dataModelUpdate":{{"surfaceId":"s","contents":[{entry}]}}}}"#);
    check_with(&Catalogs::builtin(), &continued, update)
}

#[test]
fn v0_8_entries_nest_and_have_one_value_each() {
    for depth in 1..=5 {
        assert_eq!(nested(depth, r#","valueNumber":1"#).faults, []);
        assert_eq!(nested(depth, "").errors(), [Code::MissingProperty]);
    }
    for depth in 1..=8 {
        assert_eq!(
            nested(depth, r#","valueNumber":1,"valueString":"1""#).errors(),
            [Code::Constraint]
        );
    }
    let deep = nested(6, r#","valueNumber":1"#);
    assert_eq!(deep.codes(), [Code::Constraint]);
    assert_eq!(deep.summary.accepted, 1);
}

fn surface(component: &str) -> String {
    let catalog = emitgate::Dialect::V1.basic_catalog_id();
    let body = format!(
        r#""surfaceId":"s","catalogId":"{catalog}","components":[{{"id":"root",{component}}}]"#
    );
    format!(r#"{{"version":"1.0","createSurface":{{{body}}}}}"#)
}

#[test]
fn a_catalog_may_have_only_functions() {
    let catalog =
        json!({"catalogId": "tides", "functions": {"nextTide": {"properties": {"args": {}}}}});
    let catalogs = Catalogs::builtin().with_json(catalog.to_string()).unwrap();
    let answer = surface(r#""component":"Text","text":{"@call":"nextTide","catalogId":"tides"}"#);
    assert_eq!(
        check_with(&catalogs, &Options::default(), answer).faults,
        []
    );
    assert!(
        Catalogs::builtin()
            .with_json(r#"{"catalogId":"tides"}"#)
            .is_err()
    );
}

#[test]
fn a_bare_shared_key_on_1_0_is_a_warning_and_is_still_checked() {
    let field = |members: &str| {
        check(surface(&format!(
            r#""component":"CheckBox","label":"On","value":true,{members}"#
        )))
    };
    for (key, value) in [
        ("checks", "[]"),
        ("accessibility", r#"{"label":"On"}"#),
        ("metadata", "{}"),
    ] {
        let bare = field(&format!(r#""{key}":{value}"#));
        assert_eq!(bare.codes(), [Code::WrongSpelling]);
        assert_eq!(bare.summary.accepted, 1);
        for both in [
            format!(r#""{key}":{value},"@{key}":{value}"#),
            format!(r#""@{key}":{value},"{key}":{value}"#),
        ] {
            assert_eq!(field(&both).codes(), [Code::WrongSpelling]);
            assert_eq!(field(&both).summary.accepted, 0);
        }
    }
    assert_eq!(
        field(r#""checks":[{"condition":{"@call":"isTide"}}]"#).errors(),
        [Code::UnknownFunction]
    );
    assert_eq!(
        check(surface(r#""component":"Text","text":"On","checks":[]"#)).codes(),
        [Code::UnknownProperty]
    );
}

#[test]
fn a_bare_catalog_id_names_a_catalog_unless_the_component_declares_it() {
    let own =
        json!({"properties": {"catalogId": {"type": "string"}, "metadata": {"type": "number"}}});
    let catalog = json!({"catalogId": "shop", "protocolVersion": "1.0", "components": {"Tide": {}, "Product": own}});
    let catalogs = Catalogs::builtin().with_json(catalog.to_string()).unwrap();
    let codes = |component: &str| {
        let outcome = turn(
            &mut Gate::new(&catalogs, Options::default()),
            surface(component).as_bytes().chunks(1),
        );
        assert_eq!(outcome.summary.accepted, 1, "{:?}", outcome.faults);
        outcome.codes()
    };
    assert_eq!(
        codes(r#""component":"Tide","catalogId":"shop""#),
        [Code::WrongSpelling]
    );
    assert_eq!(
        codes(r#""catalogId":"shop","component":"Tide""#),
        [Code::WrongSpelling]
    );
    assert_eq!(
        codes(r#""catalogId":"spring","component":"Product","metadata":7,"@catalogId":"shop""#),
        []
    );
}

/// Schemas in which an inner tree's branches mean the outer schema, which also takes numbers.
fn extended_trees(draft: &str, anchor: (&str, Value), reference: Value) -> Vec<Value> {
    let (keyword, name) = anchor;
    let inner = json!({"$id": "tree", keyword: name, "type": ["string", "object"], "additionalProperties": reference});
    let ways = [
        json!({"anyOf": [{"type": "number"}, {"$ref": "#/$defs/tree"}], "$defs": {"tree": inner}}),
        json!({"anyOf": [{"type": "number"}, {"$ref": "tree"}], "$defs": {"tree": inner}}),
        json!({"type": ["number", "object"], "properties": {"a": {"$ref": "#/$defs/tree"}}, "$defs": {"tree": inner}}),
        json!({"anyOf": [{"type": "number"}, inner]}),
        json!({"type": ["number", "object"], "properties": {"a": inner}}),
    ];
    let mut schemas = Vec::new();
    for mut schema in ways {
        schema["$schema"] = format!("https://json-schema.org/draft/{draft}/schema").into();
        schema[keyword] = name.clone();
        schemas.push(schema.clone());
        schema["$id"] = "https://example.com/outer".into();
        schemas.push(schema);
    }
    schemas
}

#[test]
fn a_dynamic_reference_finds_the_outermost_anchor() {
    let recursive = extended_trees(
        "2019-09",
        ("$recursiveAnchor", json!(true)),
        json!({"$recursiveRef": "#"}),
    );
    let dynamic = extended_trees(
        "2020-12",
        ("$dynamicAnchor", json!("node")),
        json!({"$dynamicRef": "#node"}),
    );
    let values = json!([1, "a", {"a": 1}, {"a": {"b": 1}}, {"a": {"b": "c"}}, {"a": {"b": true}}, {"a": {"b": {"a": {"c": 1}}}}]);
    let jsonl = options(|options| options.framing = Framing::Jsonl);
    for schema in recursive.into_iter().chain(dynamic) {
        let catalogs = Catalogs::schema(CatalogFile::new("schema", schema.clone())).unwrap();
        let validator = oracle::validator(&schema);
        for value in values.as_array().unwrap() {
            let outcome = check_with(&catalogs, &jsonl, value.to_string());
            assert_eq!(
                outcome.summary.accepted == 1,
                validator.is_valid(value),
                "{value} in {schema}"
            );
        }
    }
}
