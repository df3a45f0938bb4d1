//! What is forwarded of a faulty answer by default.

use emitgate::{Catalogs, Code, Event, Gate, Options, Owed, Remedy, StandIns};
use serde_json::{Value, json};

use crate::common::{
    CREATE, check, fill,
    guarded::{Guarded, component, old_screen, screen},
    lines, show,
};

const LABEL: &str = r#"{"id":"a","component":"Text","text":"A"}"#;

fn missing(id: &str) -> Value {
    json!({ "id": id, "component": "Text", "text": "Something is missing here." })
}

fn column(id: &str, children: &[&str]) -> Value {
    json!({ "id": id, "component": "Column", "children": children })
}

/// What becomes of a root with these members.
fn root(members: &str) -> Guarded {
    Guarded::salvaging(&screen(&format!(r#"{{"id":"root",{members}}},{LABEL}"#)))
}

#[test]
fn a_key_that_the_catalog_does_not_know_is_dropped_and_owed_only_if_it_has_a_right_spelling() {
    let card = json!({ "id": "root", "component": "Row", "children": ["a"] });
    for (member, owed) in [
        (r#""color":"red""#, vec![]),
        (r#""justfy":"end""#, vec![component("root")]),
        (r#""justify":"far""#, vec![component("root")]),
    ] {
        let guarded = root(&format!(r#""component":"Row","children":["a"],{member}"#));
        assert_eq!(guarded.component("root"), card);
        assert_eq!(guarded.remedies(), [Remedy::Dropped]);
        assert_eq!(guarded.owed(), owed);
        assert_eq!(guarded.outcome.summary.salvaged, 1);
    }
}

#[test]
fn an_unknown_key_goes_from_every_item_of_a_list() {
    let options: Vec<_> = (0..80)
        .map(|n| json!({ "label": "x", "value": n.to_string(), "icon": "y" }))
        .collect();
    let guarded = root(&format!(
        r#""component":"ChoicePicker","value":[],"options":{}"#,
        json!(options)
    ));
    let kept = guarded.component("root");
    assert_eq!(kept["options"][79], json!({ "label": "x", "value": "79" }));
}

#[test]
fn nothing_is_dropped_that_would_show_a_password_or_change_what_a_touch_does() {
    for members in [
        r#""component":"TextField","label":"P","variant":"obscure""#,
        r#""component":"TextField","label":"P","type":"password""#,
        r#""component":"TextField","label":"P","varient":"obscured""#,
        r#""component":"TextField","label":"P","secure":true"#,
        r#""component":"TextField","label":"P","inputProps":{"type":"password"}"#,
        r#""component":"TextField","label":"P","variants":["obscured"]"#,
        r#""component":"TextField","label":"P","props":{"checks":[]}"#,
        r#""component":"TextField","label":"P","chekcs":[]"#,
        r#""component":"TextField","label":"P","checks":[{"call":"required"}]"#,
        r#""component":"Image","url":"javascript:x""#,
    ] {
        assert_eq!(
            root(members).component("root"),
            missing("root"),
            "{members}"
        );
    }
    for members in [
        r#""action":{"event":{"name":"delete"},"context":{"id":7}}"#,
        r#""action":{"event":{"name":"delete"}},"context":{"id":7}"#,
        r#""params":{"id":7},"action":{"event":{"name":"delete"}}"#,
    ] {
        let button = root(&format!(r#""component":"Button","child":"a",{members}"#));
        assert_eq!(button.component("root"), column("root", &["a"]));
    }
    let hinted = root(r#""component":"TextField","label":"P","placeholder":"Password""#);
    assert_eq!(hinted.component("root")["component"], "TextField");
}

#[test]
fn a_stand_in_holds_the_children_that_can_be_told() {
    for members in [
        r#""component":"Grid","children":["a"]"#,
        r#""component":"Grid","cells":[{"shows":"a"}]"#,
        r#""component":"Row","children":["a","root"]"#,
        r#""component":"Modal","trigger":"a""#,
    ] {
        let guarded = root(members);
        assert_eq!(
            guarded.component("root"),
            column("root", &["a"]),
            "{members}"
        );
        assert_eq!(guarded.remedies(), [Remedy::StandIn]);
    }
    let template = json!({ "componentId": "a", "path": "/rows" });
    let list = root(&format!(r#""component":"Grid","children":{template}"#));
    assert_eq!(list.component("root")["children"], template);
}

#[test]
fn a_word_in_an_action_is_no_child() {
    let guarded = root(r#""component":"Link","action":{"event":{"name":"a"}}"#);
    assert_eq!(guarded.component("root"), missing("root"));
}

#[test]
fn each_of_many_stand_ins_is_owed() {
    let ids = Vec::from_iter((0..300).map(|n| format!("c{n}")));
    let broken = ids
        .iter()
        .map(|id| json!({ "id": id, "component": "X" }).to_string());
    let root = json!({ "id": "root", "component": "Column", "children": ids });
    let guarded = Guarded::salvaging(&screen(&format!(
        "{root},{}",
        Vec::from_iter(broken).join(",")
    )));
    assert_eq!(
        guarded.owed(),
        Vec::from_iter(ids.iter().map(|id| component(id)))
    );
}

#[test]
fn a_rejected_message_is_not_paid_by_one_that_is_about_something_else() {
    let rejecting = crate::common::options(|it| it.on_error = emitgate::OnError::Reject);
    let first = screen(
        r#"{"id":"root","component":"Row","children":["a","b"]},{"id":"a","component":"Divider"},{"id":"b","component":"Divider"}"#,
    );
    let guarded = Guarded::with(&Catalogs::builtin(), rejecting, &first);
    let guarded = guarded.then(&lines(&[
        &show(r#"{"id":"a","component":"X"}"#),
        &show(r#"{"id":"b","component":"X"}"#),
        &fill(r#""path":"/a/__proto__","value":1"#),
        &fill(r#""path":"/b/__proto__","value":2"#),
    ]));
    assert_eq!(guarded.owed().len(), 4);
    let guarded = guarded.then(&lines(&[&show(LABEL), &fill(r#""path":"/a/n","value":1"#)]));
    assert_eq!(guarded.owed().len(), 2);
    assert!(guarded.gate.feedback().unwrap().contains(r#"{"id":"b""#));
}

#[test]
fn a_url_that_gets_script_from_the_data_has_a_stand_in() {
    let data = fill(r#""value":{"u":"javascript:x"}"#);
    let image = show(r#"{"id":"root","component":"Image","url":{"path":"/u"}}"#);
    let guarded = Guarded::salvaging(&lines(&[CREATE, &data, &image]));
    assert_eq!(guarded.component("root"), missing("root"));
}

#[test]
fn of_two_components_with_one_id_the_first_stays() {
    let guarded = root(r#""component":"Card","child":"a"},{"id":"a","component":"Divider""#);
    assert_eq!(guarded.component("a")["component"], "Divider");
    assert_eq!(guarded.owed().len(), 1);
}

#[test]
fn what_never_came_has_a_stand_in_when_the_turn_ends() {
    let guarded = Guarded::salvaging(&screen(r#"{"id":"top","component":"Card","child":"a"}"#));
    assert_eq!(guarded.component("root"), column("root", &["top"]));
    assert_eq!(guarded.component("a"), missing("a"));
    assert_eq!(guarded.owed(), [component("root"), component("a")]);
    assert!(guarded.outcome.summary.blank_surfaces.is_empty());
}

#[test]
fn a_v0_8_parent_waits_for_its_children_and_is_sent_with_their_stand_ins() {
    let text = old_screen(r#"{"id":"root","component":{"Card":{"child":"a"}}}"#);
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    assert!(
        !gate
            .push(text.as_bytes())
            .iter()
            .any(|it| matches!(it, Event::Message(_)))
    );
    let messages = Guarded::salvaging(&text).outcome.messages;
    assert_eq!(messages.len(), 2);
    assert!(messages[0].contains("Card") && messages[0].contains("Something is missing"));

    let child = r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"a","component":{"Divider":{}}}]}}"#;
    let text = text + child;
    assert_eq!(Guarded::salvaging(&text).outcome.messages.join("\n"), text);
}

#[test]
fn a_cut_leaves_the_components_that_had_closed() {
    let whole = screen(&format!(
        r#"{},{LABEL},{{"id":"b","component":"Divider"}}"#,
        column("root", &["a", "b"])
    ));
    let guarded = Guarded::salvaging(&whole[..whole.rfind("Divider").unwrap()]);
    assert_eq!(guarded.outcome.errors(), [Code::Truncated]);
    assert_eq!(guarded.remedies(), [Remedy::Trimmed]);
    assert_eq!(guarded.component("a")["text"], "A");
    assert_eq!(guarded.owed(), [Owed::Rest, component("b")]);
}

#[test]
fn a_component_that_a_stray_brace_has_closed_is_not_kept() {
    let guarded = root(r#""component":"TextField","label":"P"},"variant":"obscured""#);
    assert_eq!(guarded.component("root"), missing("root"));
}

#[test]
fn a_data_update_is_forwarded_whole_or_not_at_all() {
    let first = lines(&[
        &screen(LABEL.replace("\"a\"", "\"root\"").as_str()),
        &fill(r#""value":{"a":1}"#),
    ]);
    let after = |update: &str| Guarded::salvaging(&format!("{first}{update}\n")).data();
    let good = fill(r#""path":"/a","value":2"#);
    assert_eq!(after(&good[..good.len() - 1]), json!({ "a": 2 }));
    for update in [
        fill(r#""path":"/a","valeu":2"#),
        fill(r#""pth":"/a","value":{"a":2}"#),
        fill(r#""value":{"a":2}},"path":{"a":1"#),
        fill(r#""value":{"a":2,"path":"/b""#),
        fill(r#""path":"/a""#).replace("}}", "}"),
        good[..good.len() - 2].to_owned(),
    ] {
        assert_eq!(after(&update), json!({ "a": 1 }), "{update}");
    }
}

#[test]
fn a_surface_that_is_created_again_starts_afresh() {
    let guarded = root(r#""component":"Card","child":"a""#)
        .then(&screen(r#"{"id":"root","component":"Divider"}"#));
    assert!(guarded.outcome.messages[0].contains("deleteSurface"));
    assert_eq!(guarded.outcome.messages[1], CREATE);
    assert_eq!(guarded.remedies(), [Remedy::Restarted]);
    assert_eq!(
        (guarded.component("a"), guarded.owed()),
        (Value::Null, vec![])
    );
}

#[test]
fn a_surface_is_created_without_its_bad_optional_part() {
    let create = CREATE.replace(
        "}}",
        r#","theme":{"primaryColor":"red","agentDisplayName":"A"}}}"#,
    );
    let sent = &Guarded::salvaging(&create).outcome.messages[0];
    assert!(
        sent.contains(r#""theme":{"agentDisplayName":"A"}"#),
        "{sent}"
    );
}

#[test]
fn faults_come_as_early_as_under_reject_and_only_an_edited_message_says_so() {
    let text = screen(r#"{"id":"root","component":"Text","text":"A","color":1}"#);
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    let known_at = check(&text).faults[0].known_at as usize;
    let events = gate.push(&text.as_bytes()[..known_at]);
    assert!(
        matches!(&events[..], [Event::Message(create), Event::Fault(_)] if create.is_verbatim())
    );
    let events = gate.push(&text.as_bytes()[known_at..]);
    assert!(matches!(&events[..], [Event::Message(kept)] if !kept.is_verbatim()));
}

#[test]
fn a_debt_outlasts_saving_is_reported_again_and_ends_when_it_is_paid_or_not_needed() {
    let spoilt = || root(r#""component":"Row","children":["a","b"]},{"id":"b","component":"Rule""#);
    let saved = spoilt().gate.save().unwrap();
    let gate = Gate::restore(&Catalogs::builtin(), Options::default(), saved).unwrap();
    let guarded = Guarded { gate, ..spoilt() }.then("Hello.");
    assert_eq!(
        (guarded.outcome.codes(), guarded.owed()),
        (vec![], vec![component("b")])
    );
    let guarded = guarded.then(&show(LABEL));
    assert_eq!(guarded.outcome.errors(), [Code::UnknownComponent]);
    assert_eq!(guarded.remedies(), [Remedy::Standing]);
    let paid = guarded.then(&show(r#"{"id":"b","component":"Divider"}"#));
    let left_out = spoilt().then(&show(&column("root", &["a"]).to_string()));
    for guarded in [paid, left_out] {
        assert_eq!((guarded.outcome.codes(), guarded.owed()), (vec![], vec![]));
    }
}

fn under(components: Value, stand_ins: StandIns) -> Guarded {
    let catalog = json!({ "catalogId": "own", "components": components }).to_string();
    let catalogs = Catalogs::builtin().with_json(catalog).unwrap();
    let create = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"own"}}"#;
    let broken =
        show(r#"{"id":"root","component":"X","children":["a"]},{"id":"a","component":"Y"}"#);
    let catalogs = catalogs.with_stand_ins(stand_ins).unwrap();
    Guarded::with(&catalogs, Options::default(), &lines(&[create, &broken]))
}

fn design_system() -> Value {
    json!({
        "Link": { "properties": { "text": { "type": "string" }, "href": { "type": "string" } }, "required": ["text", "href"] },
        "Press": { "properties": { "text": { "type": "string" }, "action": { "$ref": "Action" } } },
        "Notice": { "properties": { "copy": { "type": "string" }, "tone": { "enum": ["alarm", "neutral"] } }, "required": ["copy", "tone"] },
        "Place": { "properties": { "placeId": { "type": "string" } }, "required": ["placeId"] },
        "Accordion": { "properties": { "children": { "$ref": "ChildList" } } },
        "Pile": { "properties": { "parts": { "$ref": "ChildList" } } },
    })
}

#[test]
fn stand_ins_come_from_the_surfaces_own_catalog() {
    let guarded = under(design_system(), StandIns::default());
    assert_eq!(
        guarded.component("root"),
        json!({ "id": "root", "component": "Pile", "parts": ["a"] })
    );
    let notice = json!({ "id": "a", "component": "Notice", "copy": "Something is missing here.", "tone": "neutral" });
    assert_eq!(guarded.component("a"), notice);
}

#[test]
fn with_a_catalog_that_has_no_stand_in_the_component_is_left_out() {
    let only = json!({ "X": { "properties": { "n": { "type": "number" } } } });
    let guarded = under(only, StandIns::default());
    assert_eq!(guarded.component("root")["component"], "X");
    assert_eq!(guarded.component("a"), Value::Null);
}

#[test]
fn stand_ins_can_be_given_and_must_fit_a_catalog() {
    let mut stand_ins = StandIns::default();
    stand_ins.words = Some("Fehlt".into());
    assert_eq!(
        under(design_system(), stand_ins.clone()).component("a")["copy"],
        "Fehlt"
    );
    stand_ins.text = Some(json!({ "component": "Notice", "copy": "Oh", "tone": "alarm" }));
    assert_eq!(
        under(design_system(), stand_ins.clone()).component("a")["tone"],
        "alarm"
    );
    let error = Catalogs::builtin().with_stand_ins(stand_ins).unwrap_err();
    assert!(
        error.to_string().contains("no catalog allows the text"),
        "{error}"
    );
}
