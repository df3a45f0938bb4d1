//! What passes every schema, and the official renderer then throws on or shows wrongly.

use emitgate::{Catalogs, Code, Gate, Options, Severity};

use crate::common::{CREATE, check, check_with, fill, fixture, lines, options, read, show, turn};

const DATA: &str =
    r#""value":{"day":"2031-03-04T09:30:00Z","soon":"Tuesday","n":"4.5","user":{"name":"Ada"}}"#;

fn text(value: &str) -> Vec<(Code, Severity)> {
    let component = show(&format!(
        r#"{{"id":"root","component":"Text","text":{value}}}"#
    ));
    check(lines(&[CREATE, &fill(DATA), &component]))
        .faults
        .iter()
        .map(|fault| (fault.code, fault.severity))
        .collect()
}

fn template(template: &str) -> Vec<(Code, Severity)> {
    text(&format!(
        r#"{{"call":"formatString","args":{{"value":"{template}"}}}}"#
    ))
}

fn as_1_0(messages: &[&str]) -> String {
    lines(messages)
        .replace("v0.9", "1.0")
        .replace("v0_9", "v1_0")
        .replace("\"call\"", "\"@call\"")
}

#[test]
fn a_value_must_suit_the_place_that_shows_it() {
    let unfit = [(Code::BindingType, Severity::Warning)];
    let date = |value: &str| {
        text(&format!(
            r#"{{"call":"formatDate","args":{{"value":{value},"format":"d"}}}}"#
        ))
    };
    let number = |path: &str| {
        text(&format!(
            r#"{{"call":"formatNumber","args":{{"value":{{"path":"{path}"}}}}}}"#
        ))
    };
    assert_eq!(
        text(r#"{"path":"/user"}"#),
        [(Code::BindingType, Severity::Error)]
    );
    assert_eq!(
        [
            date(r#"{"path":"/day"}"#),
            date(r#""2031-03-04""#),
            number("/n")
        ]
        .concat(),
        []
    );
    assert_eq!(
        [
            date(r#"{"path":"/soon"}"#),
            date(r#""2031-02-30""#),
            number("/soon")
        ],
        [unfit; 3]
    );
    assert_eq!(
        template("${formatDate(value: ${/soon}, format: 'd')}"),
        unfit
    );
    assert_eq!(
        text(r#"{"call":"openUrl","args":{"url":"https://a.test"}}"#),
        unfit
    );
}

#[test]
fn a_call_in_a_template_needs_the_right_arguments() {
    assert_eq!(template("${formatDate(value: ${/day}, format: 'd')}"), []);
    assert_eq!(
        template("${formatDate(value: ${/day})}"),
        [(Code::MissingProperty, Severity::Error)]
    );
    assert_eq!(
        template("${formatDate(date: ${/day}, as: 'd')}"),
        [(Code::UnknownProperty, Severity::Error)]
    );
}

#[test]
fn a_placeholder_in_plain_text_is_a_warning_if_there_is_data_for_it() {
    for value in [
        r#""Hi ${/user/name} ${/n}""#,
        r#""Hi {{ /user/name }}""#,
        r#""${/gone} {{soon}}""#,
    ] {
        assert_eq!(
            text(value),
            [(Code::UnboundPath, Severity::Warning)],
            "{value}"
        );
    }
    assert_eq!(text(r#""${HOME} {{}} ${/} {/n} ${/gone}""#), []);
}

#[test]
fn an_index_belongs_in_a_row() {
    let index = r#"{"id":"ID","component":"Text","text":{"call":"formatNumber","args":{"value":{"call":"@index"}}}}"#;
    let list =
        r#"{"id":"root","component":"List","children":{"componentId":"row","path":"/rows"}},"#;
    let rows = fill(r#""value":{"rows":[1]}"#);
    assert_eq!(
        check(as_1_0(&[
            CREATE,
            &rows,
            &show(&(list.to_owned() + &index.replace("ID", "row")))
        ]))
        .codes(),
        []
    );
    assert_eq!(
        check(as_1_0(&[CREATE, &show(&index.replace("ID", "root"))])).errors(),
        [Code::BadExpression]
    );
}

#[test]
fn the_agent_may_call_only_what_is_meant_for_it() {
    let catalogs = Catalogs::builtin()
        .with_json(read(fixture("findings/callers.catalog.json")))
        .unwrap();
    for (name, codes) in [("secret", &[][..]), ("local", &[Code::Constraint])] {
        let call = format!(
            r#"{{"functionCallId":"1","callFunction":{{"@call":"{name}","catalogId":"fns","args":{{}}}}}}"#
        );
        let message = format!(r#"{{"version":"1.0","callRendererFunction":{call}}}"#);
        assert_eq!(
            check_with(&catalogs, &Options::default(), message).codes(),
            codes
        );
    }
}

#[test]
fn a_pair_that_comes_back_onto_the_screen_must_still_nest() {
    let catalog = r#"{"catalogId":"menus","components":{"Box":{"properties":{"child":{"$ref":"ComponentId"}}},
        "Menu":{"properties":{"child":{"$ref":"ComponentId"}},"allowedChildren":["Item"]},"Item":{},"Rule":{}}}"#;
    let mut gate = Gate::new(
        &Catalogs::builtin().with_json(catalog).unwrap(),
        Options::default(),
    );
    let create = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"menus"}}"#;
    let holding = |child: &str| {
        show(&format!(
            r#"{{"id":"root","component":"Box","child":"{child}"}}"#
        ))
    };
    let menu =
        show(r#"{"id":"menu","component":"Menu","child":"a"},{"id":"a","component":"Item"}"#);
    let swap = lines(&[
        create,
        &holding("menu"),
        &menu,
        &holding("a"),
        &show(r#"{"id":"a","component":"Rule"}"#),
    ]);
    assert_eq!(turn(&mut gate, [swap.as_bytes()]).codes(), []);
    assert_eq!(
        turn(&mut gate, [holding("menu").as_bytes()]).errors(),
        [Code::BadNesting]
    );
}

#[test]
fn a_v0_8_child_that_comes_later_is_a_split_reference_and_one_that_never_does_is_not() {
    let update = |component: &str| {
        format!(r#"{{"surfaceUpdate":{{"surfaceId":"s","components":[{component}]}}}}"#)
    };
    let card = update(r#"{"id":"root","component":{"Card":{"child":"a"}}}"#);
    let begin = r#"{"beginRendering":{"surfaceId":"s","root":"root"}}"#;
    let child = update(r#"{"id":"a","component":{"Divider":{}}}"#);
    assert_eq!(
        check(lines(&[&card, &child, begin])).codes(),
        [Code::SplitReference]
    );
    assert_eq!(check(lines(&[&card, begin])).codes(), [Code::DanglingChild]);
}

#[test]
fn v0_8_is_never_sent_in_pieces() {
    let text = read(fixture("good/harbour-v0.8.jsonl"));
    let progressive = options(|options| options.progressive = true);
    assert_eq!(
        check_with(&Catalogs::builtin(), &progressive, &text).messages,
        check(&text).messages
    );
}
