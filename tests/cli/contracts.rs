//! `catalog lint`, `catalog diff` and `pack`.

use std::fs;

use emitgate::{Class, Code};
use serde_json::{Value, json};

use crate::{
    common::{emitgate, fixture, json_lines, read, read_json},
    run,
};

/// Runs a command among these files, and gives its status and events.
fn among(files: &[(&str, &str)], args: &[&str]) -> (i32, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (status, out, error) = run(emitgate()
        .current_dir(&folder)
        .args(args)
        .arg("--format=json"));
    assert_eq!(error, "");
    (status, json_lines(out.as_bytes()))
}

fn codes(events: &[Value]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|event| event["code"].as_str())
        .collect()
}

#[test]
fn each_bad_example_of_a_contract_raises_its_code_and_each_good_one_nothing() {
    for code in Code::ALL
        .iter()
        .filter(|code| code.class() == Class::Contract)
    {
        let example = code.explanation();
        for (text, expected) in [(example.bad, &[code.name()][..]), (example.good, &[])] {
            let args: &[&str] = match example.catalog {
                Some(_) => &["pack", "check", "it", "--catalog=catalog"],
                None if text.contains("\"components\"") => &["catalog", "lint", "it"],
                None => &["catalog", "lint", "--schema", "it"],
            };
            assert_eq!(
                codes(
                    &among(
                        &[("it", text), ("catalog", example.catalog.unwrap_or(""))],
                        args
                    )
                    .1
                ),
                expected
            );
        }
    }
}

#[test]
fn our_own_contracts_lint_clean() {
    for args in [
        &["catalogs/ops.json"][..],
        &["ops"],
        &["--schema", "catalogs/triage-tool.schema.json"],
    ] {
        assert!(
            run(emitgate().args(["catalog", "lint"]).args(args))
                .1
                .ends_with(": 0 errors, 0 warnings\n"),
            "{args:?}"
        );
    }
}

#[test]
fn diff_tells_breaking_changes_from_safe_ones() {
    let old = read_json(fixture("../catalogs/ops.json"));
    let (stat, code) = ("/components/Stat", "/$defs/Currency/oneOf/0");
    for (object, key, value, impact) in [
        (
            "/$defs/Intent/oneOf/0",
            "enum",
            json!(["neutral", "good", "warning", "bad", "info"]),
            Some("safe"),
        ),
        (
            "/$defs/Intent/oneOf/0",
            "enum",
            json!(["neutral", "good", "bad"]),
            Some("breaking"),
        ),
        (
            stat,
            "required",
            json!(["label", "value", "unit"]),
            Some("breaking"),
        ),
        (stat, "required", json!(["label"]), Some("safe")),
        (stat, "description", json!("Other words."), None),
        (stat, "allowedParents", json!(["Stack"]), Some("breaking")),
        (
            "/components/Stat/properties",
            "note",
            json!({ "type": "string" }),
            Some("safe"),
        ),
        (
            "/components/Stat/properties",
            "unit",
            json!({ "type": "string" }),
            Some("breaking"),
        ),
        (
            "/components/Stack/properties",
            "direction",
            json!({ "$ref": "DynamicString" }),
            Some("safe"),
        ),
        (
            "/components/Table/properties/columns",
            "minItems",
            json!(2),
            Some("breaking"),
        ),
        (
            "/components/Stack/properties",
            "direction",
            json!({ "oneOf": [{ "const": "down" }, { "const": "across" }] }),
            None,
        ),
        ("/components", "Map", json!({}), Some("safe")),
        (code, "pattern", json!("^[a-z]{3}$"), Some("breaking")),
        (code, "pattern", json!("^[A-Z]{3,4}$"), Some("cannot-tell")),
    ] {
        let mut new = old.clone();
        new.pointer_mut(object).unwrap()[key] = value;
        let (status, events) = among(
            &[("new", &new.to_string())],
            &["catalog", "diff", "ops", "new"],
        );
        assert_eq!(
            events[0]["impact"].as_str(),
            impact,
            "{object} {key}: {events:?}"
        );
        assert_eq!(status == 1, impact == Some("breaking"));
        new["catalogId"] = "other".into();
        assert_eq!(
            among(
                &[("new", &new.to_string())],
                &["catalog", "diff", "ops", "new"]
            )
            .0,
            0
        );
    }
}

#[test]
fn diff_counts_the_answers_that_would_break() {
    let old = read(fixture("../catalogs/v0.9/basic.json"));
    let good = fixture("good");
    let (_, events) = among(
        &[("new", &old.replace("\"h2\",", ""))],
        &[
            "catalog",
            "diff",
            "basic",
            "new",
            "--against",
            good.to_str().unwrap(),
        ],
    );
    let summary = events.last().unwrap();
    assert_eq!(
        (
            summary["would_break"].as_array().unwrap().len(),
            &summary["passing"]
        ),
        (3, &json!(5))
    );
}

#[test]
fn a_pinned_catalog_may_not_change() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("emitgate.toml"),
        "[[catalogs]]\npath = \"ops\"\nsha256 = \"00\"",
    )
    .unwrap();
    let (status, _, error) = run(emitgate().current_dir(&folder).arg("check"));
    assert!(status == 2 && error.contains("pin 00"), "{error}");
}

#[test]
fn the_shipped_packs_are_current() {
    for name in ["basic", "ops"] {
        let example = format!("prompt-packs/examples/{name}.jsonl");
        let built = run(emitgate().args(["pack", "build", name, "--example", &example])).1;
        let pack = format!("prompt-packs/{name}.md");
        assert!(
            built == read(fixture("..").join(&pack)),
            "run: cargo run -- pack build {name} --example {example} > {pack}"
        );
        assert!(
            run(emitgate().args(["pack", "check", &pack]))
                .1
                .ends_with("0 errors, 0 warnings\n")
        );
    }
}

#[test]
fn a_pack_can_be_built_for_each_dialect_and_cut_to_some_components() {
    for protocol in ["v0.8", "v0.9", "v1.0-draft", "v1.0-sdk", "1.0"] {
        let pack = run(emitgate().args([
            "pack",
            "build",
            "basic",
            "--only=Text,Column,Button",
            "--protocol",
            protocol,
        ]))
        .1;
        assert!(
            pack.contains("Example answer 1") && !pack.contains("Slider"),
            "{protocol}"
        );
        assert_eq!(
            codes(&among(&[("pack", &pack)], &["pack", "check", "pack"]).1),
            [""; 0],
            "{protocol}"
        );
    }
}

#[test]
fn a_fault_in_a_pack_is_placed_in_the_markdown() {
    let pack = "Hi\n\n- A list:\n  ```json\n  {\"id\":\"a\",\"component\":\"Text\",\"text\":\"x\"},\n  {\"id\":\"b\",\"component\":\"Txet\"}\n  ```\n\n```json wrong\n{\"component\":1}\n```\n";
    let (status, events) = among(
        &[("pack", pack)],
        &["pack", "check", "pack", "--allow=unshown-component"],
    );
    assert_eq!((status, codes(&events)), (1, vec!["unknown-component"]));
    assert_eq!(
        (&events[0]["line"], &events[0]["column"]),
        (&json!(6), &json!(25))
    );
}

#[test]
fn the_answers_that_the_packs_got_cold_still_pass() {
    emitgate()
        .args(["check", "fixtures/cold", "--catalog=ops"])
        .assert()
        .success();
}

#[test]
fn diff_gives_one_change_in_a_recursive_schema_and_none_breaking_for_an_equal_bound() {
    let catalog = |leaf: Value| {
        let inner = json!({ "$ref": "#/$defs/T" });
        let defs =
            json!({ "T": { "properties": { "v": leaf, "a": inner, "b": inner, "c": inner } } });
        json!({ "catalogId": "c", "components": { "W": { "properties": { "x": inner } } }, "$defs": defs }).to_string()
    };
    let old = catalog(json!({ "type": "integer", "minimum": 1 }));
    for (bound, breaking) in [(0, 0), (1, 2)] {
        let new = catalog(json!({ "type": "integer", "exclusiveMinimum": bound }));
        assert_eq!(
            among(
                &[("old", &old), ("new", &new)],
                &["catalog", "diff", "old", "new"]
            )
            .1
            .last()
            .unwrap()["breaking"],
            breaking
        );
    }
}

#[test]
fn pack_check_tells_wrong_examples_from_other_json() {
    for (block, status) in [
        (r#"{"id":"a","component":"Divider"}}"#, 1),
        (r#"{"id":"a","type":"Divider"}"#, 1),
        ("{id:'a',component:'Divider'}", 1),
        (
            r#"{"version":"v0.9","updateComponent":{"surfaceId":"s"}}"#,
            1,
        ),
        (r#"{"properties":{"component":{"const":"Divider"}}}"#, 0),
        (r#"{"id":7,"part":{"component":"billing"}}"#, 0),
        ("{\"id\":\"a\",\n> \"component\":\"Divider\"}", 0),
    ] {
        let pack = format!("> ```json\n> {block}\n> ```\n");
        assert_eq!(
            among(
                &[("pack", &pack)],
                &["pack", "check", "pack", "--allow=unshown-component"]
            )
            .0,
            status,
            "{block}"
        );
    }
}

#[test]
fn diff_compares_both_versions_of_a_catalog_with_what_it_extends() {
    let (settings, catalog) = (
        "[[catalogs]]\npath = 'a.json'\nextends = 'basic'",
        r#"{"catalogId":"a","components":{}}"#,
    );
    let files = [
        ("emitgate.toml", settings),
        ("a.json", catalog),
        ("b.json", catalog),
    ];
    for [old, new] in [["a.json", "b.json"], ["b.json", "a.json"]] {
        assert_eq!(
            among(&files, &["catalog", "diff", old, new]).1[0]["changes"],
            0
        );
    }
}

#[test]
fn diff_notices_a_union_that_has_become_exclusive() {
    let old =
        r#"{"catalogId":"a","components":{"A":{"anyOf":[{"required":["a"]},{"required":["b"]}]}}}"#;
    let (_, events) = among(
        &[("a", old), ("b", &old.replace("anyOf", "oneOf"))],
        &["catalog", "diff", "a", "b"],
    );
    assert!(
        events[0]["event"] == "change" && events[0]["impact"] != "safe",
        "{events:?}"
    );
}

#[test]
fn a_packs_examples_must_be_in_its_own_catalog() {
    let example = crate::common::show(r#"{"id":"root","component":"Icon","name":"add"}"#);
    let pack = format!("```json title=\"a bad day\"\n{example}\n```\n");
    let (_, events) = among(
        &[("pack.md", &pack)],
        &["pack", "check", "pack.md", "--catalog=ops"],
    );
    assert_eq!(codes(&events)[0], "unknown-component");
    let (status, _, error) = run(emitgate().args([
        "pack",
        "build",
        "ops",
        "--example=fixtures/good/harbour.jsonl",
    ]));
    assert!(
        status == 2 && error.contains("shows nothing from the catalog"),
        "{error}"
    );
}
