//! Catalogs as they are exported from Zod, and catalogs that extend others.

use emitgate::{CatalogError, CatalogFile, Catalogs, Code, Dialect};
use serde_json::{Value, json};

use crate::common::{check_with, lines, options, show};

fn errors(catalogs: &Catalogs, id: &str, root: Value) -> Vec<Code> {
    let create =
        json!({ "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": id } });
    let text = lines(&[&create.to_string(), &show(&root.to_string())]);
    check_with(catalogs, &options(|_| ()), &text).errors()
}

fn load(json: Value) -> Result<Catalogs, CatalogError> {
    Catalogs::builtin().with(CatalogFile::new("export", json))
}

fn common(name: &str) -> Value {
    json!({ "$ref": format!("common_types.json#/$defs/{name}") })
}

/// An inline catalog with one component, `Buoy`.
fn inline(id: &str, mut properties: Value) -> Value {
    properties["component"] = json!({ "const": "Buoy" });
    let buoy = json!({ "allOf": [common("ComponentCommon"), { "properties": properties }] });
    json!({ "catalogId": id, "components": { "Buoy": buoy } })
}

fn buoy(key: &str, value: Value) -> Value {
    json!({ "id": "root", "component": "Buoy", key: value })
}

#[test]
fn a_reference_is_followed_from_its_component_and_through_common_types() {
    let branch = |at: &str| json!({ "$ref": format!("#/properties/{at}") });
    let context = "tap/anyOf/0/properties/event/properties/context/additionalProperties";
    let catalogs = load(inline(
        "k",
        json!({
            "name": common("DynamicString"),
            "tap": common("Action"),
            "alias": branch("name"),
            "note": { "anyOf": [branch("name/anyOf/0"), branch(&format!("{context}/anyOf/4"))] },
        }),
    ))
    .unwrap();
    for key in ["alias", "note"] {
        assert_eq!(errors(&catalogs, "k", buoy(key, json!("N"))), []);
        assert_eq!(
            errors(&catalogs, "k", buoy(key, json!({ "path": "/n" }))),
            []
        );
        assert_eq!(
            errors(&catalogs, "k", buoy(key, json!(1))),
            [Code::WrongType]
        );
    }
    let lost = load(inline("k", json!({ "alias": branch("gone") }))).unwrap_err();
    assert!(lost.cause.contains("leads nowhere"), "{lost}");
}

#[test]
fn older_keywords_keep_their_meaning() {
    let catalogs = load(inline("k", json!({
        "depth": { "type": "number", "minimum": 0, "exclusiveMinimum": true, "maximum": 9, "exclusiveMaximum": false },
        "at": { "type": "array", "minItems": 2, "maxItems": 2, "items": [{ "type": "number" }, { "type": "string" }] },
    })))
    .unwrap();
    for (key, value, is_valid) in [
        ("depth", json!(0), false),
        ("depth", json!(9), true),
        ("at", json!([1, "N"]), true),
        ("at", json!(["N", "N"]), false),
        ("unknown", json!(1), false),
    ] {
        assert_eq!(
            errors(&catalogs, "k", buoy(key, value)).is_empty(),
            is_valid,
            "{key}"
        );
    }
}

#[test]
fn capabilities_give_each_of_their_catalogs_and_an_error_points_into_them() {
    let good = |id| inline(id, json!({ "n": { "type": "number" } }));
    let catalogs = load(json!({ "v0.9": { "inlineCatalogs": [good("a"), good("b")] } })).unwrap();
    for id in ["a", "b"] {
        assert_eq!(errors(&catalogs, id, buoy("n", json!(1))), []);
    }
    let bad = inline("c", json!({ "n": { "type": "numeral" } }));
    let error = load(json!({ "v0.9": { "inlineCatalogs": [good("a"), bad] } })).unwrap_err();
    assert!(
        error
            .pointer
            .starts_with("/v0.9/inlineCatalogs/1/components/Buoy"),
        "{error}"
    );
}

#[test]
fn a_list_of_components_says_what_zods_classes_do() {
    let properties = json!({ "name": { "type": "ZodString" }, "depth": { "type": "ZodOptional" } });
    let catalogs =
        load(json!([{ "name": "Buoy", "props": { "type": "object", "properties": properties } }]))
            .unwrap();
    let errors = |root| errors(&catalogs, "copilotkit://custom-catalog", root);
    assert_eq!(errors(buoy("name", json!("N"))), []);
    assert_eq!(errors(buoy("name", json!(1))), [Code::WrongType]);
    assert_eq!(errors(buoy("depth", json!(1))), [Code::MissingProperty]);
}

#[test]
fn a_catalog_extends_any_other_and_all_that_that_extends() {
    let file = |id: &str, name: &str, depth: &str| {
        let component = json!({ "properties": { "depth": { "$ref": "#/$defs/Depth" } } });
        let mut json = json!({ "catalogId": id, "components": { name: component } });
        if !depth.is_empty() {
            json["$defs"] = json!({ "Depth": { "type": depth } });
        }
        CatalogFile::new(id, json)
    };
    let catalogs = Catalogs::builtin()
        .with(file("a", "Buoy", "number").extending("basic"))
        .unwrap();
    let catalogs = catalogs
        .with(file("b", "Reef", "string").extending("a"))
        .unwrap();
    let catalogs = catalogs
        .with(file("c", "Wreck", "").extending("b"))
        .unwrap();
    for (name, depth) in [
        ("Buoy", json!(1)),
        ("Reef", json!("deep")),
        ("Wreck", json!("deep")),
    ] {
        let root = |depth| json!({ "id": "root", "component": name, "depth": depth });
        assert_eq!(errors(&catalogs, "c", root(depth)), []);
        assert_eq!(errors(&catalogs, "c", root(json!(true))), [Code::WrongType]);
    }
    assert_eq!(
        errors(
            &catalogs,
            "c",
            json!({ "id": "root", "component": "Divider" })
        ),
        []
    );
    let reef = json!({ "id": "root", "component": "Reef" });
    assert_eq!(errors(&catalogs, "a", reef), [Code::UnknownComponent]);

    let on_ops = catalogs
        .clone()
        .with(file("d", "Buoy", "number").extending("ops"))
        .unwrap();
    let schema = on_ops.effective_schema("d", Dialect::V0_9).unwrap();
    assert!(schema.to_string().contains("base.components."));
    let error = catalogs
        .with(file("e", "Buoy", "number").extending("z"))
        .unwrap_err();
    assert!(error.cause.contains("comes before it"), "{error}");
}
