//! Catalogs that stray from the official layout, and plain schemas.

use emitgate::{CatalogFile, Catalogs, Code, Options};
use serde_json::{Value, json};

use crate::common::{check_with, lines, show};

fn codes(file: CatalogFile, components: &str) -> Vec<Code> {
    let create = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"own"}}"#;
    let catalogs = Catalogs::builtin().with(file.with_id("own")).unwrap();
    check_with(
        &catalogs,
        &Options::default(),
        lines(&[create, &show(components)]),
    )
    .codes()
}

fn panel(properties: Value) -> CatalogFile {
    CatalogFile::new(
        "own.json",
        json!({ "components": { "Panel": { "properties": properties } } }),
    )
}

#[test]
fn a_child_is_recognised_however_its_type_is_referred_to() {
    let absolute = "https://a2ui.org/specification/v0_9/common_types.json#/$defs/ComponentId";
    for target in [
        "ComponentId",
        "common_types.json#/$defs/ComponentId",
        "#/$defs/ComponentId",
        absolute,
    ] {
        let found = codes(
            panel(json!({ "a": { "$ref": target } })),
            r#"{"id":"root","component":"Panel","a":"x"}"#,
        );
        assert_eq!(found, [Code::DanglingChild], "{target}");
    }
}

#[test]
fn plain_strings_are_children_by_name_and_otherwise_only_save_an_orphan() {
    let file = || panel(json!({ "child": { "type": "string" }, "side": { "type": "string" } }));
    assert_eq!(
        codes(file(), r#"{"id":"root","component":"Panel","child":"x"}"#),
        [Code::DanglingChild]
    );
    assert_eq!(
        codes(file(), r#"{"id":"root","component":"Panel","side":"x"}"#),
        []
    );
    assert_eq!(
        codes(
            file(),
            r#"{"id":"root","component":"Panel","side":"x"},{"id":"x","component":"Panel"}"#
        ),
        []
    );
}

#[test]
fn a_binding_type_of_its_own_is_known_by_shape() {
    let bound = json!({ "properties": { "path": { "type": "string" } }, "required": ["path"], "type": "object" });
    let file = panel(json!({ "title": { "oneOf": [{ "type": "string" }, bound] } }));
    assert_eq!(
        codes(
            file,
            r#"{"id":"root","component":"Panel","title":{"path":"/x"}}"#
        ),
        [Code::UnresolvedBinding]
    );
}

#[test]
fn an_extension_has_the_basic_components_too() {
    let components =
        r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Panel"}"#;
    assert_eq!(
        codes(panel(json!({})), components),
        [Code::UnknownComponent]
    );
    assert_eq!(codes(panel(json!({})).extending("basic"), components), []);
}

#[test]
fn an_inline_catalog_may_list_its_functions() {
    let file = CatalogFile::new(
        "inline",
        json!({
            "components": { "Panel": { "properties": { "title": { "$ref": "DynamicString" } } } },
            "functions": [{ "name": "now", "returnType": "string", "parameters": { "type": "object" } }],
        }),
    );
    let call = |name| {
        format!(r#"{{"id":"root","component":"Panel","title":{{"call":"{name}","args":{{}}}}}}"#)
    };
    assert_eq!(codes(file.clone(), &call("now")), []);
    assert_eq!(codes(file, &call("then")), [Code::UnknownFunction]);
}

#[test]
fn a_bad_catalog_is_refused_with_its_file_and_pointer() {
    for (schema, end) in [
        (json!({ "type": "text" }), "type"),
        (json!({ "pattern": "(" }), "pattern"),
        (json!({ "$ref": "https://example.com/far.json" }), "$ref"),
    ] {
        let error = Catalogs::builtin()
            .with(panel(json!({ "a": schema })).with_id("own"))
            .unwrap_err();
        assert_eq!(
            (&*error.file, error.pointer),
            ("own.json", format!("/components/Panel/properties/a/{end}"))
        );
    }
}

#[test]
fn a_plain_schema_of_an_old_draft_gives_the_same_faults() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": { "knots": { "type": "number", "maximum": 9, "exclusiveMaximum": true } },
        "additionalProperties": false,
    });
    let catalogs = Catalogs::schema(CatalogFile::new("tool", schema)).unwrap();
    let outcome = check_with(
        &catalogs,
        &Options::default(),
        "So:\n{\"knots\":8}\n{\"knots\":9}\n{\"knts\":1}\n",
    );
    assert_eq!(
        (outcome.codes(), outcome.summary.accepted),
        (vec![Code::Constraint, Code::UnknownProperty], 1)
    );
}

#[test]
fn roles_are_found_in_a_union_whose_branches_overlap() {
    let branches = [
        json!({ "to": { "$ref": "ComponentId" } }),
        json!({ "url": { "type": "string" } }),
    ];
    let file = || {
        panel(
            json!({ "v": { "anyOf": branches.clone().map(|branch| json!({ "properties": branch })) } }),
        )
    };
    assert_eq!(
        codes(
            file(),
            r#"{"id":"root","component":"Panel","v":{"to":"x"}}"#
        ),
        [Code::DanglingChild]
    );
    assert_eq!(
        codes(
            file(),
            r#"{"id":"root","component":"Panel","v":{"url":"vbscript:x"}}"#
        ),
        [Code::UnsafeUrl]
    );
}

#[test]
fn a_url_is_known_by_its_name_even_where_the_catalog_does_not_declare_it() {
    let properties = json!({ "rows": { "type": "array" }, "links": { "additionalProperties": { "$ref": "DynamicString" } } });
    let found = |rest: &str| {
        codes(
            panel(properties.clone()),
            &format!(r#"{{"id":"root","component":"Panel",{rest}}}"#),
        )
    };
    assert_eq!(
        found(r#""rows":[{"href":"javascript:x"}]"#),
        [Code::UnsafeUrl]
    );
    assert_eq!(
        found(r#""links":{"url":"javascript:x"}"#),
        [Code::UnsafeUrl]
    );
    assert_eq!(
        found(r#""videoUrl":"javascript:x""#),
        [Code::UnknownProperty, Code::UnsafeUrl]
    );
    assert_eq!(found(r#""rows":[{"title":"JavaScript: a guide"}]"#), []);
}

#[test]
fn a_property_under_a_condition_has_its_role_unless_the_branches_disagree() {
    let panel = json!({ "if": { "required": ["id"] }, "then": { "properties": { "a": { "$ref": "ComponentId" } } } });
    let file = CatalogFile::new("own.json", json!({ "components": { "Panel": panel } }));
    assert_eq!(
        codes(file, r#"{"id":"root","component":"Panel","a":"root"}"#),
        [Code::Cycle]
    );
    let mut panel = panel;
    panel["else"] = panel["then"].take();
    panel["then"] = json!({ "properties": { "a": { "type": "string" } } });
    let file = CatalogFile::new("own.json", json!({ "components": { "Panel": panel } }));
    assert_eq!(
        codes(file, r#"{"id":"root","component":"Panel","a":"High tide"}"#),
        []
    );
}

#[test]
fn a_parent_that_has_left_the_screen_rules_nothing_out() {
    let children = json!({ "child": { "type": "string" } });
    let types = json!({ "Box": { "properties": children }, "Menu": { "properties": children, "allowedChildren": ["Item"] }, "Item": {} });
    let file = CatalogFile::new(
        "own.json",
        json!({ "catalogId": "own", "components": types }),
    );
    let catalogs = Catalogs::builtin().with(file).unwrap();
    let first = show(
        r#"{"id":"root","component":"Box","child":"m"},{"id":"m","component":"Menu","child":"a"},{"id":"a","component":"Item"}"#,
    );
    let after = |update: &str| {
        let create = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"own"}}"#;
        check_with(
            &catalogs,
            &Options::default(),
            lines(&[create, &first, &show(update)]),
        )
        .codes()
    };
    assert_eq!(after(r#"{"id":"a","component":"Box"}"#), [Code::BadNesting]);
    assert_eq!(
        after(r#"{"id":"a","component":"Box"},{"id":"root","component":"Box","child":"a"}"#),
        []
    );
}

#[test]
fn a_plain_schema_may_be_in_a_tools_definition_or_in_several_files() {
    let schema = json!({ "properties": { "at": { "$ref": "parts/place.json" } } });
    let find = |name: &str| match name {
        "parts/place.json" => Some(
            r##"{"properties":{"knots":{"$ref":"#/$defs/speed"}},"$defs":{"speed":{"$ref":"n.json"}}}"##,
        ),
        _ => Some(r#"{"type":"number"}"#),
    };
    let tool = json!({ "type": "function", "function": { "name": "sail", "parameters": schema } });
    for json in [
        json!({ "name": "sail", "input_schema": schema }),
        tool,
        schema,
    ] {
        let catalogs =
            Catalogs::schema(CatalogFile::new("tool", json).with_documents(find).unwrap()).unwrap();
        let outcome = check_with(
            &catalogs,
            &Options::default(),
            r#"{"at":{"knots":8}} {"at":{"knots":"8"}}"#,
        );
        assert_eq!(
            (outcome.codes(), outcome.summary.accepted),
            (vec![Code::WrongType], 1)
        );
    }
}
