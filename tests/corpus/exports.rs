//! One design system, as the web's tools export it from Zod.

use emitgate::{Catalogs, Code};
use serde_json::{Value, json};

use crate::{
    common::{check_with, emitgate, files, lines, options, read, show},
    corpus, examples,
};

const ID: &str = "https://acme.test/ds";

fn errors(catalogs: &Catalogs, root: &Value) -> Vec<Code> {
    let create =
        json!({ "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": ID } });
    let mut root = root.clone();
    root["id"] = "root".into();
    let text = lines(&[&create.to_string(), &show(&root.to_string())]);
    check_with(catalogs, &options(|_| ()), &text).errors()
}

#[test]
#[ignore = "needs the corpus"]
fn each_export_gives_the_renderers_verdicts() {
    let table = |total| json!({ "component": "Table", "columns": [{ "key": "k", "header": "K" }], "rows": [], "total": total });
    let button = |action| json!({ "component": "Btn", "label": "Go", "action": action });
    let avatar = |size| json!({ "component": "Avatar", "name": "N", "src": "https://a.test/n.png", "size": size });
    let bound = json!({ "path": "/n" });
    let check =
        json!({ "condition": { "call": "required", "args": { "value": bound } }, "message": "M" });
    let cases = [
        (avatar(1), None),
        (avatar(0), Some(Code::Constraint)),
        (
            json!({ "component": "Stack", "items": ["gone"] }),
            Some(Code::DanglingChild),
        ),
        (
            json!({ "component": "Stack", "items": ["root"] }),
            Some(Code::Cycle),
        ),
        (
            json!({ "component": "Label", "text": "T", "colour": "red" }),
            Some(Code::UnknownProperty),
        ),
        (
            json!({ "component": "Label", "text": "T", "accessibility": { "label": "L" } }),
            None,
        ),
        (
            json!({ "component": "Input", "label": "L", "value": bound, "checks": [check] }),
            None,
        ),
        (
            json!({ "component": "Link", "label": "L", "href": "javascript:x" }),
            Some(Code::UnsafeUrl),
        ),
        (
            table(json!({ "call": "add", "args": { "a": bound, "b": 1 } })),
            None,
        ),
        (
            table(json!({ "call": "sum", "args": {} })),
            Some(Code::UnknownFunction),
        ),
        (
            button(json!({ "event": { "name": "go", "context": { "n": bound } } })),
            None,
        ),
        (
            button(json!({ "event": { "name": "go" }, "context": {} })),
            Some(Code::MisplacedProperty),
        ),
        (
            button(
                json!({ "functionCall": { "call": "openUrl", "args": { "url": "javascript:x" } } }),
            ),
            Some(Code::UnsafeUrl),
        ),
    ];
    let mut exports = files(&corpus("../findings/zod"));
    exports.retain(|file| read(file).contains(ID));
    assert_eq!(exports.len(), 5);
    for file in exports {
        let catalogs = Catalogs::builtin().with_json(read(&file)).unwrap();
        for (root, error) in &cases {
            assert_eq!(
                errors(&catalogs, root),
                Vec::from_iter(*error),
                "{file:?} {root}"
            );
        }
        let told = catalogs.with_child_property("Panel", "body").unwrap();
        let panel = json!({ "component": "Panel", "title": "T", "body": "root" });
        assert_eq!(errors(&told, &panel), [Code::Cycle], "{file:?}");

        let output = |command| {
            emitgate()
                .args(["catalog", command])
                .arg(&file)
                .output()
                .unwrap()
                .stdout
        };
        let printed = |command| String::from_utf8(output(command)).unwrap();
        assert!(printed("show").contains("exclusiveMinimum, were brought up to date"));
        assert!(printed("lint").contains("[child-properties]"), "{file:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_official_examples_pass_under_the_export_of_the_basic_catalog() {
    let json = read(corpus("../findings/zod/copilotkit-1.83-basic.json"));
    let file = emitgate::CatalogFile::parse("basic", json).unwrap();
    let file = file.with_id(emitgate::Dialect::V0_9.basic_catalog_id());
    let catalogs = Catalogs::builtin().with(file).unwrap();
    for messages in examples("v0.9") {
        let text = Vec::from_iter(messages.iter().map(Value::to_string)).join("\n");
        let outcome = check_with(&catalogs, &options(|_| ()), &text);
        assert_eq!(outcome.errors(), [], "{:#?}", outcome.faults);
    }
}
