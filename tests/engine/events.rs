//! What a message or a fault says of itself.

use emitgate::{CatalogFile, Catalogs, Event, Gate, Message, Options};

use crate::common::{CREATE, check, fill, lines, options, show};

const CARD: &str =
    r#"{"id":"root","component":"Card","child":"a"},{"id":"a","component":"Divider"}"#;

fn messages(catalogs: &Catalogs, options: Options, text: &str) -> Vec<Message> {
    let mut gate = Gate::new(catalogs, options);
    let events = text.bytes().flat_map(|byte| gate.push(&[byte]));
    let messages = events.filter_map(|event| match event {
        Event::Message(message) => Some(message),
        _ => None,
    });
    messages.collect()
}

/// The kinds of the messages, which must all be for the surface `s`.
#[track_caller]
fn kinds(options: Options, answer: &[&str]) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for message in messages(&Catalogs::builtin(), options, &lines(answer)) {
        assert_eq!(message.surface(), Some("s"), "{message}");
        kinds.push(message.kind().unwrap());
    }
    kinds
}

#[test]
fn a_message_has_its_kind_and_surface_with_state_or_without() {
    let data = fill(r#""path":"/a","value":1"#);
    let delete = r#"{"deleteSurface":{"surfaceId":"\u0073"},"version":"v0.9"}"#;
    for stateless in [false, true] {
        let options = options(|options| options.stateless = stateless);
        assert_eq!(
            kinds(options, &[CREATE, &show(CARD), &data, delete]),
            [
                "createSurface",
                "updateComponents",
                "updateDataModel",
                "deleteSurface"
            ]
        );
    }
}

#[test]
fn so_has_each_progressive_piece() {
    let options = options(|options| options.progressive = true);
    assert_eq!(
        kinds(options, &[CREATE, &show(CARD)]),
        ["createSurface", "updateComponents", "updateComponents"]
    );
}

#[test]
fn so_has_a_mended_message() {
    let options = options(|options| options.repair = true);
    let broken = CREATE.replace("}}", ",}}");
    assert_eq!(kinds(options, &[&broken]), ["createSurface"]);
}

#[test]
fn json_under_a_plain_schema_has_neither_even_if_it_looks_like_a_message() {
    let catalogs = Catalogs::schema(CatalogFile::parse("schema.json", "{}").unwrap()).unwrap();
    let found = messages(&catalogs, Options::default(), CREATE);
    assert_eq!(found.len(), 1);
    assert_eq!((found[0].kind(), found[0].surface()), (None, None));
}

#[test]
fn a_serialised_fault_has_its_component_type_and_property() {
    let update = show(r#"{"id":"root","component":"Divider","axis":"up"}"#);
    let fault = serde_json::json!(check(lines(&[CREATE, &update])).faults[0]);
    assert_eq!(fault["component_type"], "Divider");
    assert_eq!(fault["property"], "axis");
}
