//! A name that the catalog has under another is one fault, whose hint can be followed.

use emitgate::{CatalogFile, Catalogs, Code, Gate, Level};
use serde_json::json;

use crate::common::{CREATE, check_with, lines, options, rejecting, show, turn};

fn v0_9(members: &str) -> String {
    lines(&[
        CREATE,
        &show(&format!(r#"{{"id":"root","component":{members}}}"#)),
    ])
}

fn v0_8(members: &str) -> String {
    format!(
        r#"{{"surfaceUpdate":{{"surfaceId":"s","components":[{{"id":"root","component":{members}}}]}}}}"#
    )
}

/// The hints of an answer's faults, which must be the same when it comes byte by byte.
fn hints(catalogs: &Catalogs, answer: &str) -> Vec<String> {
    let whole = check_with(catalogs, &rejecting(), answer);
    assert_eq!(
        turn(
            &mut Gate::new(catalogs, rejecting()),
            answer.as_bytes().chunks(1)
        ),
        whole
    );
    whole
        .faults
        .into_iter()
        .map(|fault| fault.hint.unwrap_or_default())
        .collect()
}

#[track_caller]
fn assert_hints(answer: &str, parts: &[&str]) {
    let hints = hints(&Catalogs::builtin(), answer);
    let agrees = hints.len() == parts.len()
        && hints
            .iter()
            .zip(parts)
            .all(|(hint, part)| hint.contains(part));
    assert!(agrees, "{answer}\n{hints:#?}");
}

#[test]
fn a_key_under_another_name_is_one_fault_with_the_rename() {
    assert_hints(
        &v0_9(r#""Image","src":"https://example.com/a.png""#),
        &[r#""url"? Write it in place of "src""#],
    );
    assert_hints(
        &v0_9(r#""Image","imageUrl":"https://example.com/a.png""#),
        &[r#""url"? Write it in place of "imageUrl""#],
    );
    assert_hints(
        &v0_9(r#""Column","items":[]"#),
        &[r#""children"? Write it in place of "items". It takes a list of the ids"#],
    );
    assert_hints(
        &v0_9(r#""TextField","placeholder":"Name""#),
        &[r#""label"? Write it in place of "placeholder""#],
    );
    assert_hints(
        &v0_9(r#""TextField","label":"Name","text":"Ada""#),
        &[r#""value"? Write it in place of "text""#],
    );
    assert_hints(
        &v0_9(r#""Slider","value":1,"step":1,"maximum":9"#),
        &["leave it out", r#"mean "max"?"#],
    );
    assert_hints(
        &v0_8(r#"{"Button":{"child":"a","action":{"event":{"name":"go"}}}}"#),
        &[r#"no "event" around"#],
    );
    assert_hints(
        &v0_8(r#"{"List":{"children":{"componentId":"a","path":"/b"}}}"#),
        &["template", "dataBinding"],
    );
    assert_hints(
        &v0_9(r#""Slider","value":1,"maxValue":9"#),
        &[r#""max"? Write it in place of "maxValue""#],
    );
    assert_hints(
        &v0_9(r#""Button","child":"a","action":{"event":{"type":"go"}}"#),
        &[r#""name"? Write it in place of "type""#],
    );
    assert_hints(
        &v0_9(r#""Button","child":"a","action":{"type":"go"}"#),
        &[r#""event":{"name":…}"#],
    );
    assert_hints(
        &v0_8(r#"{"Button":{"child":"a","action":{"type":"go"}}}"#),
        &[r#""name"? Write it in place of "type""#],
    );
    assert_hints(
        &v0_8(r#"{"Slider":{"value":{"path":"/n"},"min":1,"max":9}}"#),
        &["minValue", "maxValue"],
    );
    assert_hints(
        &v0_8(r#"{"TextField":{"label":{"literalString":"Name"},"value":"Ada"}}"#),
        &[r#""text"? Write it in place of "value". It takes {"literalString":…}"#],
    );
}

#[test]
fn a_slip_in_every_item_of_a_list_is_reported_once() {
    let picker = |options: &str| {
        v0_9(&format!(
            r#""ChoicePicker","value":[],"options":[{options}]"#
        ))
    };
    let renames = [
        r#""value"? Write it in place of "id". The same goes for every item."#,
        r#""label"? Write it in place of "text""#,
    ];
    assert_hints(
        &picker(r#"{"id":"a","text":"A"},{"id":"b","text":"B"}"#),
        &renames,
    );
    assert_hints(
        &picker(r#"{"id":"a","label":"A"},{"label":"B"}"#),
        &[renames[0], r#"Add "value""#],
    );
    let entries = r#"{"dataModelUpdate":{"surfaceId":"s","contents":[{"key":"a","value":1},{"key":"b","value":2}]}}"#;
    assert_hints(
        entries,
        &[r#""valueNumber" or "valueString"? Write it in place of "value""#],
    );
}

#[test]
fn text_is_never_renamed_to_a_child() {
    for key in ["label", "text"] {
        let button = v0_9(&format!(
            r#""Button","{key}":"Save","action":{{"event":{{"name":"save"}}}}"#
        ));
        assert_hints(&button, &["Send the text as a Text component"]);
    }
    assert_hints(
        &v0_8(r#"{"Tabs":{"tabItems":[{"label":{"path":"/a"},"child":"a"}]}}"#),
        &[r#"mean "title"?"#],
    );
}

#[test]
fn a_key_that_is_there_or_only_sounds_alike_is_not_suggested() {
    assert_hints(
        &v0_9(r#""TextField","label":"Name","placeholder":"Ada""#),
        &["Remove it."],
    );
    assert_hints(
        &v0_9(r#""Text","text":"Tides","fontWeight":700"#),
        &["Remove it."],
    );
    assert_hints(
        &v0_9(r#""Text","textColor":"red","text":"Tides""#),
        &["otherwise leave it out"],
    );
}

#[test]
fn in_any_schema_an_unknown_key_explains_one_missing_key() {
    let schema = json!({
        "properties": {"depth": {}, "tide": {}},
        "required": ["depth", "tide"],
        "additionalProperties": false,
    });
    let catalogs = Catalogs::schema(CatalogFile::new("schema", schema)).unwrap();
    let one = hints(&catalogs, r#"{"tide":1,"fathoms":2}"#);
    assert!(
        matches!(&one[..], [hint] if hint.contains(r#"needs "depth". Rename "fathoms""#)),
        "{one:?}"
    );
    assert_eq!(hints(&catalogs, r#"{"fathoms":2}"#).len(), 2);
}

#[test]
fn a_key_that_is_let_pass_does_not_hide_the_missing_one() {
    let lenient = options(|options| {
        options
            .levels
            .set(Code::UnknownProperty, Level::Warn)
            .unwrap()
    });
    let outcome = check_with(
        &Catalogs::builtin(),
        &lenient,
        v0_9(r#""Text","content":"Tides""#),
    );
    assert_eq!(outcome.errors(), [Code::MissingProperty]);
}

#[test]
fn v0_8_hints_name_the_components_own_type_and_wrapper() {
    assert_hints(
        &v0_8(r#"{"Text":{"text":{"path":"/a"}},"usageHint":"h2"}"#),
        &[r#"Write "Text":{…,"usageHint""#],
    );
    assert_hints(
        &v0_8(r#"{"Text":{"text":{"path":"/a"}}},"usageHint":"h2""#),
        &[r#"Write "Text":{…,"usageHint""#],
    );
    assert_hints(
        &v0_8(r#"{"Text":{"text":{"path":"/a"},"weight":1}}"#),
        &[r#"Close "component" before"#],
    );
    assert_hints(&v0_8(r#""Divider""#), &[r#""component":{"Divider":{…}}"#]);
    assert_hints(&v0_8(r#"{"Slider":{"value":6}}"#), &["literalNumber"]);
    assert_hints(
        &v0_8(r#"{"Slider":{"value":{"literalString":"6"}}}"#),
        &[r#"mean "literalNumber"?"#],
    );
    assert_hints(
        &v0_8(r#"{"CheckBox":{"label":"On","value":true}}"#),
        &["literalString", "literalBoolean"],
    );
    assert_hints(&v0_8(r#"{"Row":{"children":["a"]}}"#), &["explicitList"]);
    assert_hints(
        &v0_8(r#"{"Button":{"child":"a","action":{"literalString":"go"}}}"#),
        &[r#"needs "name""#],
    );
    assert_hints(
        &v0_9(r#""Text","text":{"literalString":"Tides"}"#),
        &["from v0.8"],
    );
}

#[test]
fn a_component_is_suggested_by_what_its_name_means() {
    let meanings = [
        ("TextInput", "TextField"),
        ("EmailInput", "TextField"),
        ("Heading", "Text"),
        ("Dropdown", "ChoicePicker"),
        ("Checkbox", "CheckBox"),
        ("VStack", "Column"),
        ("Img", "Image"),
        ("IconButton", "Button"),
    ];
    for (written, meant) in meanings {
        assert_hints(
            &v0_9(&format!("\"{written}\"")),
            &[&format!("Did you mean \"{meant}\"?")],
        );
    }
    assert_hints(&v0_8(r#"{"Select":{}}"#), &["MultipleChoice"]);
    assert_hints(&v0_9(r#""DataTable""#), &["Use one of"]);
}
