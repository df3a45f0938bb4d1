//! Repair of the names and places of keys.

use emitgate::{Catalogs, Code, Remedy};
use serde_json::{Value, json};

use crate::common::{
    CREATE, check_with, fill,
    guarded::{Guarded, old_screen, screen},
    lines, options, show,
};

const OLD_LABEL: &str = r#"{"id":"a","component":{"Text":{"text":{"literalString":"A"}}}}"#;
const LABEL: &str = r#"{"id":"a","component":"Text","text":"A"}"#;

fn old(members: &str) -> String {
    old_screen(&format!(r#"{{"id":"root",{members}}},{OLD_LABEL}"#))
}

fn new(members: &str) -> String {
    screen(&format!(r#"{{"id":"root",{members}}},{LABEL}"#))
}

/// The messages that a text is repaired to, under reject. It must be left with no error.
#[track_caller]
fn repaired(text: &str) -> Vec<Value> {
    let outcome = check_with(&Catalogs::builtin(), &options(|it| it.repair = true), text);
    assert_eq!(outcome.errors(), [], "{text}");
    assert!(outcome.faults.iter().any(|fault| fault.repaired), "{text}");
    values(&outcome.messages.join("\n"))
}

fn values(text: &str) -> Vec<Value> {
    let lines = text.lines().filter(|line| !line.is_empty());
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
fn assert_left_alone(text: &str) {
    let faults = Guarded::repairing(text).outcome.faults;
    assert!(faults.iter().any(|fault| fault.is_error()), "{text}");
    assert!(!faults.iter().any(|fault| fault.repaired), "{text}");
}

#[test]
fn the_slips_that_models_make_in_v0_8_are_mended() {
    for (slip, meant) in [
        (
            r#""component":{"Button":{"child":"a","action":{"type":"submit"}}}"#,
            r#""component":{"Button":{"child":"a","action":{"name":"submit"}}}"#,
        ),
        (
            r#""component":{"Slider":{"value":3,"min":0,"max":5}}"#,
            r#""component":{"Slider":{"value":{"literalNumber":3},"minValue":0,"maxValue":5}}"#,
        ),
        (
            r#""component":{"MultipleChoice":{"selections":[],"options":[{"id":"x","text":"X"},{"text":"Y","id":"y"}]}}"#,
            r#""component":{"MultipleChoice":{"selections":{"literalArray":[]},"options":[{"value":"x","label":{"literalString":"X"}},{"value":"y","label":{"literalString":"Y"}}]}}"#,
        ),
        (
            r#""component":{"TextField":{"label":"Name","value":{"path":"/n"}}}"#,
            r#""component":{"TextField":{"label":{"literalString":"Name"},"text":{"path":"/n"}}}"#,
        ),
        (
            r#""component":{"Text":{"text":{"value":"T"},"weight":1},"usageHint":"h1"}"#,
            r#""weight":1,"component":{"Text":{"text":{"literalString":"T"},"usageHint":"h1"}}"#,
        ),
        (
            r#""component":{"Slider":{"value":{"path":"/n"},"min":{"literalNumber":1}}}"#,
            r#""component":{"Slider":{"value":{"path":"/n"},"minValue":1}}"#,
        ),
        (
            r#""component":{"Button":{"child":"a","action":"submit"}}"#,
            r#""component":{"Button":{"child":"a","action":{"name":"submit"}}}"#,
        ),
        (
            r#""component":{"Button":{"child":"a","action":{"name":"go","params":{"n":1,"who":{"path":"/w"}}}}}"#,
            r#""component":{"Button":{"child":"a","action":{"name":"go","context":[{"key":"n","value":{"literalNumber":1}},{"key":"who","value":{"path":"/w"}}]}}}"#,
        ),
        (
            r#""component":{"Row":{"children":["a"],"alignment":null}}"#,
            r#""component":{"Row":{"children":{"explicitList":["a"]}}}"#,
        ),
    ] {
        assert_eq!(repaired(&old(slip)), values(&old(meant)));
    }
}

#[test]
fn those_in_v0_9_are_too() {
    for (slip, meant) in [
        (
            r#""component":"Text","words":"T""#,
            r#""component":"Text","text":"T""#,
        ),
        (
            r#""type":"Card","chlid":"a""#,
            r#""component":"Card","child":"a""#,
        ),
        (
            r#""component":"Button","child":"a","action":{"event":{"name":"go"}},"params":{"n":1}"#,
            r#""component":"Button","child":"a","action":{"event":{"name":"go","context":{"n":1}}}"#,
        ),
        (
            r#""component":"Row","items":["a"]"#,
            r#""component":"Row","children":["a"]"#,
        ),
        (
            r#""component":"Text","props":{"text":{"literalString":"T"}}"#,
            r#""component":"Text","text":"T""#,
        ),
        (
            r#""component":"Button","child":"a","action":{"context":{"n":1},"name":"go"}"#,
            r#""component":"Button","child":"a","action":{"event":{"name":"go","context":{"n":1}}}"#,
        ),
    ] {
        assert_eq!(repaired(&new(slip)), values(&new(meant)));
    }
}

#[test]
fn two_readings_mean_no_edit() {
    for members in [
        r#""component":"Text","content":"A","value":"B""#,
        r#""component":"Text","one":"A","two":"B""#,
        r#""component":"Slider","value":1,"max":9,"max":9"#,
        r#""component":"ChoicePicker","value":[],"options":[{"one":"a","two":"A"}]"#,
        r#""component":"Text","color":"red""#,
        r#""component":"Image","url":"https://a.test/b","height":200"#,
        r#""component":"Image","what":"A cat""#,
        r#""component":"Text","tooltip":"More""#,
        r#""component":"Text","from":"/name""#,
        r#""component":"Text","text":{"value":"/name"}"#,
        r#""component":"Slider","value":1,"step":5"#,
        r#""component":"CheckBox","label":"I agree","required":true"#,
        r#""component":"DateTimeInput","pattern":"YYYY""#,
        r#""component":"ChoicePicker","value":[],"options":[{"label":"Gold","note":"Costs 9"}]"#,
        r#""component":"Button","child":"a","action":{"event":{"question":"Sure?"}}"#,
        r#""component":"Text","text":null"#,
        r#""component":"Text","text":7"#,
    ] {
        assert_left_alone(&new(members));
    }
    assert_left_alone(&old(r#""component":{"Text":{"text":"/name"}}"#));
    assert_left_alone(&old(
        r#""component":{"Slider":{"value":{"path":"/a"},"mixValue":1}}"#,
    ));
}

#[test]
fn text_never_becomes_a_child_or_a_path() {
    for members in [
        r#""component":"Button","text":"a","action":{"event":{"name":"go"}}"#,
        r#""component":"Card","content":"Hello""#,
        r#""component":"Card","thing":"a""#,
        r#""component":"Row","items":["Tea","Milk"]"#,
        r#""component":"Text","text":{"words":"Hello"}"#,
        r#""component":"List","children":{"componentId":"a","title":"Rows"}"#,
    ] {
        assert_left_alone(&new(members));
    }
}

#[test]
fn an_envelope_is_mended_and_split() {
    let components = r#"[{"id":"root","component":"Text","text":"\ud83d\ude00 \"é\""}]"#;
    let meant = lines(&[
        CREATE,
        &show(&components[1..components.len() - 1]),
        &fill(r#""path":"/a","value":1"#),
    ]);
    let quoted = json!(components);
    let slips = format!(
        r#"{CREATE}
{{"updateComponents":{{"surfaceId":"s","components":{quoted}}},"updateDataModel":{{"surfaceId":"s","path":"/a","data":1}}}}"#
    );
    assert_eq!(repaired(&slips), values(&meant));
    assert_left_alone(&CREATE.replace(r#""version":"v0.9","#, ""));
}

#[test]
fn a_pathless_update_is_split_only_if_nothing_is_lost() {
    let first = screen(r#"{"id":"root","component":"Text","text":{"path":"/user/name"}}"#)
        + &fill(r#""value":{"user":{"name":"Ada","age":36}}"#);
    let then = |value: &str| lines(&[&first, &fill(&format!(r#""value":{value}"#))]);
    let guarded = Guarded::repairing(&then(r#"{"a/b":1,"c":[2]}"#));
    assert_eq!(
        guarded.data(),
        json!({ "user": { "name": "Ada", "age": 36 }, "a/b": 1, "c": [2] })
    );
    assert_eq!(guarded.owed(), []);
    for value in [
        r#"{"user":{"age":37}}"#,
        r#"{"age":37}"#,
        r#"{"a":null}"#,
        "{}",
    ] {
        assert_left_alone(&then(value));
    }
}

#[test]
fn a_wrong_closer_and_a_wrong_key_are_mended_together() {
    let meant = new(r#""component":"Row","children":["a"],"justify":"end""#);
    let slips = meant
        .replace(r#""a"]"#, r#""a"}"#)
        .replace("justify", "justfy");
    assert_eq!(repaired(&slips), values(&meant));
}

#[test]
fn each_edit_is_reported_where_the_model_wrote_it_and_salvage_takes_the_rest() {
    let text = new(r#""type":"Text","txt":"T","color":1"#);
    let guarded = Guarded::repairing(&text);
    assert_eq!(
        guarded.component("root"),
        json!({ "id": "root", "component": "Text", "text": "T" })
    );
    let faults = &guarded.outcome.faults;
    let told = |key: &str| {
        let start = text.find(key).unwrap() as u64;
        let fault = faults.iter().find(|fault| fault.start == start).unwrap();
        (fault.code, fault.remedy.unwrap())
    };
    assert_eq!(
        told(r#"{"id":"root""#),
        (Code::MissingProperty, Remedy::Repaired)
    );
    assert_eq!(told(r#""txt""#), (Code::UnknownProperty, Remedy::Repaired));
    assert_eq!(told(r#""color""#), (Code::UnknownProperty, Remedy::Dropped));
}

#[test]
fn a_message_that_is_rejected_all_the_same_has_no_repairs() {
    let text = new(r#""component":"Text","txt":"T","variant":"huge""#);
    let outcome = check_with(&Catalogs::builtin(), &options(|it| it.repair = true), text);
    assert_eq!(outcome.errors(), [Code::UnknownProperty, Code::BadEnum]);
}
