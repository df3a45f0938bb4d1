//! What a built pack teaches.

use std::fs;

use serde_json::{Value, json};

use crate::{common::emitgate, run};

fn common(name: &str) -> Value {
    json!({ "$ref": format!("https://a2ui.org/specification/v0_9/common_types.json#/$defs/{name}") })
}

/// An object that requires all these properties.
fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({ "type": "object", "required": required, "properties": properties })
}

/// A design system that shares no name with the basic catalog.
fn design_system() -> Value {
    let text = common("DynamicString");
    let column = object(json!({
        "key": { "type": "string", "description": "The field to show", "maxLength": 12 },
        "align": { "enum": ["left", "right"], "default": "left" },
    }));
    let story = format!("A person (e.g., {}the end).", "a colleague, ".repeat(40));
    let mut avatar = object(json!({ "name": text, "src": { "type": "string", "format": "uri" } }));
    avatar["description"] = json!(story);
    json!({ "catalogId": "shop", "components": {
        "Pile": object(json!({ "items": common("ChildList") })),
        "Label": object(json!({ "text": text })),
        "Input": object(json!({ "label": text, "value": text })),
        "Btn": object(json!({ "label": text, "action": common("Action") })),
        "Avatar": avatar,
        "Grid": object(json!({ "columns": { "type": "array", "items": column, "minItems": 1, "maxItems": 6 } })),
    }})
}

/// Runs `pack` beside `catalog.json` and `pack.md`.
fn pack(catalog: &Value, text: &str, args: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("catalog.json"), catalog.to_string()).unwrap();
    fs::write(folder.path().join("pack.md"), text).unwrap();
    run(emitgate().current_dir(&folder).arg("pack").args(args))
}

fn build(catalog: &Value, args: &[&str]) -> String {
    let (status, built, error) = pack(catalog, "", &[&["build", "catalog.json"], args].concat());
    assert_eq!((status, &*error), (0, ""));
    let (_, report, _) = check(catalog, &built);
    assert!(report.ends_with("0 errors, 0 warnings\n"), "{report}");
    built
}

fn check(catalog: &Value, text: &str) -> (i32, String, String) {
    pack(
        catalog,
        text,
        &["check", "pack.md", "--catalog=catalog.json"],
    )
}

/// The code block after a heading.
fn block<'a>(pack: &'a str, heading: &str) -> &'a str {
    let (_, rest) = pack.split_once(heading).expect(heading);
    rest.split("```")
        .nth(1)
        .unwrap()
        .split_once('\n')
        .unwrap()
        .1
}

fn example(pack: &str, component: &str) -> Value {
    serde_json::from_str(block(pack, &format!("### {component}\n"))).unwrap()
}

#[test]
fn nested_descriptions_bounds_and_defaults_are_kept_whole() {
    let built = build(&design_system(), &[]);
    for part in [
        "a colleague, the end).",
        "key: string (length: at most 12)}] (items: 1 to 6)",
        "`key`: The field to show.",
        "`align`: Default: \"left\".",
    ] {
        assert!(built.contains(part), "{part} in {built}");
    }
}

#[test]
fn examples_follow_the_rules_and_fit_their_component() {
    let built = build(&design_system(), &[]);
    assert_eq!(
        example(&built, "Input")["value"],
        json!({ "path": "/form/name" })
    );
    assert_eq!(example(&built, "Avatar")["name"], "Ada Lovelace");
    assert_eq!(example(&built, "Btn")["action"]["event"]["name"], "confirm");
    assert!(!built.contains("\"Example\"") && !built.contains("child_id"));
}

#[test]
fn the_whole_answer_has_what_the_catalog_allows() {
    let input = r#""value":{"path":"/form/name"}"#;
    let sent = r#""context":{"name":{"path":"/form/name"}"#;
    let template = r#""items":{"componentId":"item""#;
    for (only, parts) in [
        (
            "Pile,Label,Input,Btn",
            &[input, sent, template, "\"Teapot\""][..],
        ),
        (
            "Pile,Label",
            &[template, r#""text":{"path":"/order/status"}"#],
        ),
        (
            "Pile,Avatar",
            &[r#""items":["details"]"#, r#""name":{"path""#],
        ),
        (
            "Input,Label",
            &[r#""id":"root","component":"Input""#, input],
        ),
        ("Grid", &[r#""id":"root","component":"Grid""#]),
    ] {
        let built = build(&design_system(), &["--only", only]);
        let answer = block(&built, "## Example answer 1");
        for part in parts {
            assert!(answer.contains(part), "{part} in {answer}");
        }
    }
}

#[test]
fn a_type_that_holds_itself_and_a_long_one_that_is_shared_are_written_once() {
    let node = json!({ "$ref": "#/$defs/Node" });
    let story = "Long. ".repeat(80);
    let catalog = json!({
        "catalogId": "trees",
        "components": { "Ash": object(json!({ "top": node })), "Oak": object(json!({ "top": node })) },
        "$defs": { "Node": { "description": story, "type": "object", "properties": { "left": node } } },
    });
    let built = build(&catalog, &[]);
    assert_eq!(built.matches("{left?: the same object again}").count(), 1);
    assert!(built.contains("| top | as in Ash |"), "{built}");
}

#[test]
fn a_pack_for_the_render_tool_shows_a_call_which_is_checked_as_one() {
    let catalog = design_system();
    let built = build(&catalog, &["--tool=draw"]);
    assert!(built.contains("`draw`") && !built.contains("createSurface"));
    let call: Value = serde_json::from_str(block(&built, "## Example call 1")).unwrap();
    assert_eq!(call["components"][0]["id"], "root");
    assert_eq!(call["data"]["form"], json!({ "name": "" }));

    let spoilt = built.replace(r#""Label","text":"Order"#, r#""Lable","text":"Order"#);
    let line = 1 + spoilt
        .lines()
        .position(|line| line.contains("Lable"))
        .unwrap();
    let (status, report, _) = check(&catalog, &spoilt);
    assert!(
        status == 1 && report.contains(&format!("pack.md:{line}:29")),
        "{report}"
    );
    let (_, report, _) = check(
        &catalog,
        &built.replace(r#"["heading","#, r#"["gone","heading","#),
    );
    assert!(report.contains("dangling-child"), "{report}");
}

#[test]
fn the_tools_definition_names_the_components_and_has_the_surface_first() {
    let args = [
        "build",
        "catalog.json",
        "--tool=render_a2ui",
        "--definition",
        "--only=Pile,Btn",
    ];
    let (_, text, _) = pack(&design_system(), "", &args);
    let tool: Value = serde_json::from_str(&text).unwrap();
    let component = &tool["parameters"]["properties"]["components"]["items"];
    assert_eq!(tool["name"], "render_a2ui");
    assert_eq!(
        component["properties"]["component"]["enum"],
        json!(["Btn", "Pile"])
    );
    assert!(text.find("\"surfaceId\"") < text.find("\"components\""));
}

#[test]
fn a_pack_for_the_tool_is_built_from_v0_9_on_and_takes_no_messages() {
    let build = |more: &str| {
        let args = [
            "pack",
            "build",
            "basic",
            "--only=Text,Column",
            "--tool=render_a2ui",
            more,
        ];
        run(emitgate().args(args))
    };
    for protocol in ["v1.0-draft", "v1.0-sdk", "1.0"] {
        let (_, built, error) = build(&format!("--protocol={protocol}"));
        assert!(built.contains("\"/order/status\""), "{protocol}: {error}");
    }
    for (more, cause) in [
        ("--protocol=v0.8", "v0.9 and later"),
        (
            "--example=prompt-packs/examples/basic.jsonl",
            "holds messages",
        ),
    ] {
        let (status, _, error) = build(more);
        assert!(status == 2 && error.contains(cause), "{error}");
    }
}

#[test]
fn a_pack_that_the_first_release_built_still_passes() {
    let (_, report, _) = run(emitgate().args(["pack", "check", "fixtures/formats/pack-0.1.0.md"]));
    assert!(report.ends_with("0 errors, 0 warnings\n"), "{report}");
}

#[test]
fn a_string_that_the_settings_call_a_child_is_taught_as_one() {
    let mut catalog = design_system();
    catalog["components"]["Panel"] = object(json!({ "body": { "type": "string" } }));
    let settings = "[child-properties]\nPanel = ['body']";
    let (_, built, error) = pack(
        &catalog,
        settings,
        &["build", "catalog.json", "--config=pack.md"],
    );
    assert!(built.contains("| body | id |"), "{error}");
    assert_eq!(example(&built, "Panel")["body"], "order_panel_body");
}

#[test]
fn calls_in_a_pack_of_your_own_are_checked_once_the_tool_is_named() {
    let call =
        r#"{"surfaceId":"s","components":[{"id":"root","component":"Card","child":"gone"}]}"#;
    let text = format!("```json\n{call}\n```\n");
    let check = |args: &[&str]| pack(&json!({}), &text, &[&["check", "pack.md"], args].concat()).1;
    assert!(!check(&[]).contains("dangling-child"));
    assert!(check(&["--tool=draw"]).contains("error[dangling-child]"));
}

#[test]
fn eval_refuses_a_pack_for_the_tool() {
    let folder = tempfile::tempdir().unwrap();
    let built = build(&design_system(), &["--tool=draw"]);
    fs::write(folder.path().join("pack.md"), built).unwrap();
    let args = ["eval", "--pack=pack.md", "--offline"];
    let (status, _, error) = run(emitgate().current_dir(&folder).args(args));
    assert!(status == 2 && error.contains("without --tool"), "{error}");
}
