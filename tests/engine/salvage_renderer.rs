//! What the official renderer's cores would throw on, or read otherwise, is not forwarded.
//!
//! The JavaScript package's tests run those cores. These keep what they have shown.

use emitgate::{Catalogs, Code, Gate, Options};
use serde_json::{Value, json};

use crate::common::{CREATE, Outcome, check, check_with, lines, options, show, turn};

const BEGIN: &str = r#"{"beginRendering":{"surfaceId":"s","root":"root"}}"#;

fn update(components: Value) -> String {
    json!({"surfaceUpdate": {"surfaceId": "s", "components": components}}).to_string()
}

fn column(id: &str, children: &[&str]) -> Value {
    json!({"id": id, "component": {"Column": {"children": {"explicitList": children}}}})
}

fn divider(id: &str) -> Value {
    json!({"id": id, "component": {"Divider": {}}})
}

/// A root of this type and these properties, with a child at hand for it.
fn screen(root: Value) -> String {
    let components = json!([{"id": "root", "component": root}, divider("line")]);
    lines(&[&update(components), BEGIN])
}

fn guard(answer: &str) -> Outcome {
    check_with(&Catalogs::builtin(), &Options::default(), answer)
}

/// The components of each message that has any.
fn components(outcome: &Outcome) -> Vec<Vec<Value>> {
    let of_message = |text: &String| {
        let message: Value = serde_json::from_str(text).unwrap();
        let mut bodies = message.as_object()?.values();
        bodies.find_map(|body| body["components"].as_array().cloned())
    };
    outcome.messages.iter().filter_map(of_message).collect()
}

fn ids(outcome: &Outcome) -> Vec<Vec<String>> {
    let id = |component: &Value| component["id"].as_str().unwrap().to_owned();
    let sorted = |components: Vec<Value>| {
        let mut ids = Vec::from_iter(components.iter().map(id));
        ids.sort();
        ids
    };
    components(outcome).into_iter().map(sorted).collect()
}

#[test]
fn a_v0_8_value_that_is_needed_has_one_form() {
    let template = json!({"componentId": "line", "dataBinding": "/rows"});
    let cases = [
        (json!({"Text": {"text": {}}}), Code::MissingProperty),
        (json!({"Slider": {"value": {}}}), Code::MissingProperty),
        (
            json!({"Tabs": {"tabItems": [{"title": {}, "child": "line"}]}}),
            Code::MissingProperty,
        ),
        (json!({"Row": {"children": {}}}), Code::MissingProperty),
        (
            json!({"Row": {"children": {"explicitList": ["line"], "template": template}}}),
            Code::Constraint,
        ),
    ];
    let stateless = options(|options| options.stateless = true);
    for (root, code) in cases {
        let answer = screen(root);
        assert_eq!(check(&answer).errors(), [code], "{answer}");
        let alone = check_with(&Catalogs::builtin(), &stateless, &answer);
        assert_eq!(alone.errors(), [], "the schema allows {answer}");
        let forwarded = guard(&answer).messages.join("\n");
        assert!(forwarded.contains("surfaceUpdate"), "{answer}");
        assert_eq!(check(forwarded).errors(), [], "{answer}");
    }
}

#[test]
fn a_v0_8_value_that_is_not_needed_may_be_empty() {
    let roots = [
        json!({"TextField": {"label": {"literalString": "Berth"}, "text": {}}}),
        json!({"MultipleChoice": {"selections": {}, "options": []}}),
        json!({"Button": {"child": "line", "action": {"name": "go", "context": [{"key": "a", "value": {}}]}}}),
    ];
    for root in roots {
        assert_eq!(check(screen(root)).errors(), []);
    }
}

#[test]
fn dropping_keys_leaves_no_v0_8_value_empty() {
    let outcome = guard(&screen(json!({"Text": {"text": {"glow": 1, "hue": 2}}})));
    let text = &components(&outcome)[0][0]["component"]["Text"]["text"];
    assert_eq!(text["literalString"], "Something is missing here.");
}

#[test]
fn a_v0_8_orphan_needs_its_children_too() {
    let spare = [column("spare", &["inner"]), column("inner", &["ghost"])];
    let answer = lines(&[&update(json!([divider("root"), spare[0], spare[1]])), BEGIN]);
    assert_eq!(check(&answer).errors(), [Code::DanglingChild]);
    assert_eq!(ids(&guard(&answer)), [["ghost", "inner", "root", "spare"]]);

    let shared = json!([column("root", &["ghost"]), column("spare", &["ghost"])]);
    let answer = lines(&[&update(shared), BEGIN]);
    assert_eq!(check(answer).errors(), [Code::DanglingChild]);
}

#[test]
fn salvage_does_not_part_a_v0_8_parent_from_a_child_of_an_earlier_turn() {
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    let root = column("root", &["line"]);
    let first = lines(&[&update(json!([root, divider("line")])), BEGIN]);
    turn(&mut gate, [first.as_bytes()]);
    let again = update(json!([root, {"component": {"Divider": {}}}]));
    assert_eq!(
        ids(&turn(&mut gate, [again.as_bytes()])),
        [["line", "root"]]
    );
}

#[test]
fn a_salvaged_v0_8_parent_goes_with_the_child_that_comes_later_or_not_at_all() {
    let faulty = update(json!([column("root", &["line"]), null]));
    let later = lines(&[&faulty, &update(json!([divider("line")])), BEGIN]);
    assert_eq!(ids(&guard(&later)), [["line", "root"]]);

    let delete = r#"{"deleteSurface":{"surfaceId":"s"}}"#;
    assert_eq!(guard(&lines(&[&faulty, delete])).messages, [delete]);
}

#[test]
fn a_stand_in_holds_listed_children_that_are_yet_to_come() {
    let root = show(r#"{"id":"root","component":"Grid","children":["line","Some words"]}"#);
    let line = show(r#"{"id":"line","component":"Divider"}"#);
    let outcome = guard(&lines(&[CREATE, &root, &line]));
    assert_eq!(outcome.codes(), [Code::UnknownComponent]);
    assert_eq!(components(&outcome)[0][0]["children"], json!(["line"]));
}

#[test]
fn v0_8_entries_apply_in_their_order() {
    let errors = |path: &str, contents: Value| {
        let data = json!({"dataModelUpdate": {"surfaceId": "s", "contents": contents}});
        let image = screen(json!({"Image": {"url": {"path": path}}}));
        check(lines(&[&image, &data.to_string()])).errors()
    };
    let script = |key| json!({"key": key, "valueString": "javascript:alert(1)"});
    let plain = |key| json!({"key": key, "valueString": "https://example.com/"});
    let map = json!({"key": "a", "valueMap": [script("b")]});
    let list = json!({"key": "a", "valueString": r#"["javascript:alert(1)"]"#});
    assert_eq!(
        errors("/a", json!([plain("a.b"), script("a")])),
        [Code::UnsafeUrl]
    );
    assert_eq!(
        errors("/a/b", json!([map, plain("a.c")])),
        [Code::UnsafeUrl]
    );
    assert_eq!(
        errors("/a/0", json!([list, plain("a.1")])),
        [Code::UnsafeUrl]
    );
    assert_eq!(errors("/a/b", json!([map, plain("a.b")])), []);
}

#[test]
fn a_v0_8_component_that_is_off_the_screen_and_sent_again_needs_its_children() {
    let before = update(json!([column("root", &["old"]), divider("old")]));
    let after = update(json!([divider("root"), column("old", &["ghost"])]));
    let outcome = check(lines(&[&before, BEGIN, &after]));
    assert_eq!(outcome.errors(), [Code::DanglingChild]);
}

#[test]
fn a_child_that_can_never_come_costs_no_other_its_stand_in() {
    let root = show(r#"{"id":"root","component":"Row","children":["","ghost"]}"#);
    let outcome = guard(&lines(&[CREATE, &root]));
    assert_eq!(outcome.errors(), [Code::DanglingChild]);
    assert_eq!(components(&outcome)[0][0]["children"], json!(["ghost"]));
    assert_eq!(ids(&outcome), [["root"], ["ghost"]]);
}

#[test]
fn a_surface_with_an_empty_id_is_one_error() {
    let answer = lines(&[CREATE, &show(r#"{"id":"root","component":"Divider"}"#)]);
    let answer = answer.replace(r#""surfaceId":"s""#, r#""surfaceId":"""#);
    assert_eq!(check(answer).errors(), [Code::BadId]);
}

#[test]
fn in_a_v0_8_key_only_an_index_is_read_from_brackets() {
    let codes = |key: &str, path: &str| {
        let contents = json!([{"key": key, "valueString": "High"}]);
        let data = json!({"dataModelUpdate": {"surfaceId": "s", "contents": contents}});
        let root = json!({"id": "root", "component": {"Text": {"text": {"path": path}}}});
        check(lines(&[&update(json!([root])), &data.to_string(), BEGIN])).codes()
    };
    assert_eq!(codes("tides[0]", "/tides/0"), []);
    assert_eq!(codes("tide[m]", "/tide[m]"), []);
    assert_eq!(codes("tide[m]", "/tide/m"), [Code::UnresolvedBinding]);
}

#[test]
fn all_of_v0_8_data_must_be_a_map() {
    let errors = |path: &str| {
        let body =
            json!({"surfaceId": "s", "path": path, "contents": [{"key": ".", "valueNumber": 1}]});
        let data = json!({"dataModelUpdate": body}).to_string();
        check(lines(&[&screen(json!({"Card": {"child": "line"}})), &data])).errors()
    };
    assert_eq!(errors("/"), [Code::Constraint]);
    assert_eq!(errors("/tide"), []);
}
