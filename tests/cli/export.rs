//! `catalog export`. The engines themselves are in `tests/decoding`.

use serde_json::{Value, json};

use crate::{common::emitgate, run};

const AWKWARD: &str = "fixtures/awkward-catalog.json";

fn export(args: &[&str]) -> (i32, String, String) {
    run(emitgate().args(["catalog", "export"]).args(args))
}

#[test]
fn a_schema_has_keys_in_the_order_that_models_write() {
    let (_, schema, _) = export(&["basic", "--for=json-schema", "--only=Slider"]);
    let at = |key: &str| schema.rfind(&format!("\"{key}\": {{")).unwrap();
    assert!(at("version") < at("updateDataModel"));
    assert!(at("id") < at("component"));
    assert!(!schema.contains("Button") && !schema.contains("oneOf"));
}

#[test]
fn a_schema_takes_what_it_can_express_and_nothing_that_the_catalog_refuses() {
    let (_, schema, _) = export(&[AWKWARD, "--for=json-schema"]);
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();
    let takes = |name: &str, mut component: Value| {
        component["id"] = json!("root");
        component["component"] = json!(name);
        let body = json!({ "surfaceId": "s", "components": [component] });
        validator.is_valid(&json!({ "version": "v0.9", "updateComponents": body }))
    };
    assert!(takes(
        "Dial",
        json!({ "share": 0.5, "count": 7, "at": [1, true], "scale": { "within": {} } })
    ));
    assert!(takes(
        "Tag",
        json!({ "code": "ab-12x", "day": "2031-01-31", "colour": "any", "slug": "abc", "site": "www.a" })
    ));
    let refused = [
        ("Dial", json!({})),
        ("Dial", json!({ "share": 1 })),
        ("Dial", json!({ "share": 0.5, "steps": 3 })),
        ("Dial", json!({ "steps": 2 })),
        ("Dial", json!({ "steps": 3, "fives": 3 })),
        ("Dial", json!({ "steps": 3, "marks": ["low", "low"] })),
        ("Tag", json!({ "day": "2031-02-30" })),
        ("Tag", json!({ "slug": "abcdef" })),
        ("Tag", json!({ "word": "x" })),
        ("Pair", json!({ "sides": ["a"] })),
        ("Secret", json!({ "pin": "0000" })),
    ];
    for (name, component) in refused {
        assert!(!takes(name, component.clone()), "{component}");
    }
}

#[test]
fn what_cannot_be_expressed_is_listed() {
    let (status, _, notes) = export(&[AWKWARD, "--for=llguidance"]);
    assert_eq!(status, 0);
    for place in [
        "Desk",
        "Drawer",
        "Dial.fives",
        "Dial.marks",
        "Tag.word",
        "Secret",
        "Secret.pin",
    ] {
        assert!(
            notes.contains(&format!("note: {place}: ")),
            "{place}: {notes}"
        );
    }
}

#[test]
fn a_grammar_that_could_have_no_sentence_is_refused_with_the_cause() {
    let causes = [
        ("--only=Card,Column", "holds no children"),
        ("--only=Txet", "no component"),
        ("--max-components=0", "from 1"),
        ("--protocol=v0.8", "v0.9 and later"),
    ];
    for (option, cause) in causes {
        let (status, _, error) = export(&["basic", "--for=llguidance", option]);
        assert!(status == 2 && error.contains(cause), "{error}");
    }
}

#[test]
fn a_pack_for_the_grammar_leaves_out_what_that_does() {
    let (status, pack, error) =
        run(emitgate().args(["pack", "build", AWKWARD, "--for=llguidance"]));
    assert_eq!(status, 0, "{error}");
    assert!(pack.contains("### Dial") && !pack.contains("### Secret"));
}
