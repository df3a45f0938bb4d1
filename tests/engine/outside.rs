//! What the host, the user and the renderer tell the gate.

use emitgate::{Catalogs, Code, Gate, ObserveError, OnError, Owed};
use serde_json::json;

use crate::common::{CREATE, fill, lines, options, show, turn};

const FORM: &str = r#"{"id":"root","component":"Button","child":"a","action":{"event":{"name":"go","context":{"who":{"path":"/name"}}}}},{"id":"a","component":"Image","url":{"path":"/photo"}}"#;

fn gate(on_error: OnError) -> Gate {
    let mut gate = Gate::new(&Catalogs::builtin(), options(|it| it.on_error = on_error));
    let data = fill(r#""value":{"name":"","photo":"https://a.test/b","rows":"none"}"#);
    let outcome = turn(&mut gate, [lines(&[CREATE, &show(FORM), &data]).as_bytes()]);
    assert_eq!(outcome.codes(), []);
    gate
}

fn data(gate: &Gate) -> serde_json::Value {
    gate.surface("s").unwrap().data
}

#[test]
fn a_write_of_the_hosts_clears_the_way_for_the_models() {
    let update = fill(r#""path":"/rows/0/n","value":2"#);
    let mut gate = gate(OnError::Reject);
    assert_eq!(
        turn(&mut gate, [update.as_bytes()]).errors(),
        [Code::BadPath]
    );
    gate.set_data("s", "/rows", &json!([{ "n": 1 }, 7]))
        .unwrap();
    assert_eq!(turn(&mut gate, [update.as_bytes()]).errors(), []);
    assert_eq!(data(&gate)["rows"], json!([{ "n": 2 }, 7]));
}

#[test]
fn a_write_that_no_renderer_could_make_is_refused() {
    let mut gate = gate(OnError::Salvage);
    let mut set = |surface, path| gate.set_data(surface, path, &json!(1)).unwrap_err();
    assert_eq!(set("t", "/a"), ObserveError::UnknownSurface("t".into()));
    assert_eq!(set("s", "/rows/0"), ObserveError::BadPath("/rows/0".into()));
    assert_eq!(set("s", "rows"), ObserveError::BadPath("rows".into()));
    assert_eq!(gate.observe(&json!([])), Err(ObserveError::Unreadable));
}

#[test]
fn the_model_cannot_bind_a_url_to_script_that_the_user_has_typed() {
    let mut gate = gate(OnError::Reject);
    let model =
        json!({ "version": "v0.9", "surfaces": { "s": { "name": "javascript:x" }, "other": {} } });
    gate.observe(&json!({ "a2uiClientDataModel": model }))
        .unwrap();
    let image = show(r#"{"id":"a","component":"Image","url":{"path":"/name"}}"#);
    assert_eq!(
        turn(&mut gate, [image.as_bytes()]).errors(),
        [Code::UnsafeUrl]
    );
}

#[test]
fn an_action_shows_what_its_bindings_held() {
    let mut gate = gate(OnError::Salvage);
    let action = json!({ "name": "go", "surfaceId": "s", "sourceComponentId": "root", "context": { "who": "Ada" } });
    gate.observe(&json!({ "version": "v0.9", "action": action }))
        .unwrap();
    assert_eq!(data(&gate)["name"], "Ada");
}

#[test]
fn a_write_in_mid_message_outlives_that_message() {
    for on_error in [OnError::Salvage, OnError::Hold] {
        let mut gate = gate(on_error);
        let faulty = fill(r#""value":{"other":1}"#);
        let (start, rest) = faulty.split_at(faulty.len() - 5);
        _ = gate.push(start.as_bytes());
        gate.set_data("s", "/name", &json!("Ada")).unwrap();
        assert_eq!(turn(&mut gate, [rest.as_bytes()]).summary.rejected, 1);
        assert_eq!(data(&gate)["name"], "Ada");
    }
}

#[test]
fn what_the_renderer_refuses_is_owed_until_it_is_sent_again() {
    let mut gate = gate(OnError::Salvage);
    let mut error = json!({ "code": "DATA_ERROR", "surfaceId": "s", "path": "/components/1/url", "message": "No\u{1b}" });
    gate.observe(&json!({ "error": error })).unwrap();
    assert_eq!(gate.owed(), []);
    error["code"] = "VALIDATION_FAILED".into();
    gate.observe(&json!({ "error": error })).unwrap();
    let saved = gate.save().unwrap();
    let mut gate = Gate::restore(&Catalogs::builtin(), Default::default(), saved).unwrap();
    let kind = Some("updateComponents".into());
    assert_eq!(gate.owed()[0].owed, Owed::Message { kind });
    assert!(gate.feedback().unwrap().contains(r"No\u001b"));
    turn(&mut gate, [show(FORM).as_bytes()]);
    assert_eq!(gate.feedback(), None);
}
