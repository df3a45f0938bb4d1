//! No way of writing a script URL gets it to the renderer.

use emitgate::Code;

use crate::common::{CREATE, check, fill, lines, show};

fn image(url: &str) -> String {
    show(&format!(
        r#"{{"id":"root","component":"Image","url":{url}}}"#
    ))
}

fn template(text: &str) -> String {
    image(&format!(
        r#"{{"call":"formatString","args":{{"value":"{text}"}}}}"#
    ))
}

/// The errors of a component and some data, which must be the same whichever comes first.
fn errors(component: &str, data: &str) -> Vec<Code> {
    let data = fill(&format!(r#""value":{data}"#));
    let [one, other] =
        [[component, &data], [&data, component]].map(|[a, b]| check(lines(&[CREATE, a, b])));
    assert_eq!(
        (one.errors(), one.summary.accepted),
        (other.errors(), other.summary.accepted),
        "{component} {data}"
    );
    one.errors()
}

#[test]
fn a_list_is_as_unsafe_as_its_first_item() {
    let bound = image(r#"{"path":"/u"}"#);
    assert_eq!(
        errors(&bound, r#"{"u":[["javascript:x"]]}"#),
        [Code::UnsafeUrl]
    );
    assert_eq!(errors(&bound, r#"{"u":["a","javascript:x"]}"#), []);
}

#[test]
fn a_template_is_judged_by_the_start_of_what_it_comes_to() {
    let data = r#"{"a":"java","b":"script:x","c":"javascript:x","base":"https://a.test","t":"${/a}${/b}"}"#;
    for text in [
        "${/a}${/b}",
        "java${/b}",
        "${''} ${/c}",
        "${formatString(value: ${/t})}",
    ] {
        assert_eq!(errors(&template(text), data), [Code::UnsafeUrl], "{text}");
    }
    for text in ["${/base}/${/c}", "https://a.test/${/c}", "${/b}${/a}"] {
        assert_eq!(errors(&template(text), data), [], "{text}");
    }
    assert_eq!(
        errors(
            &image(r#"{"call":"formatString","args":{"value":{"path":"/t"}}}"#),
            data
        ),
        [Code::UnsafeUrl]
    );
}

#[test]
fn a_deletion_may_not_uncover_a_scheme() {
    let data = fill(r#""value":{"base":"https://a.test/?"}"#);
    let outcome = check(lines(&[
        CREATE,
        &data,
        &template("${/base}javascript:x"),
        &fill(r#""path":"/base""#),
    ]));
    assert_eq!(
        (outcome.codes(), outcome.summary.accepted),
        (vec![Code::UnsafeUrl], 3)
    );
}

#[test]
fn each_row_fills_a_template_for_itself() {
    let list = show(
        r#"{"id":"root","component":"List","children":{"componentId":"a","path":"/rows"}},
        {"id":"a","component":"Image","url":{"call":"formatString","args":{"value":"${x}${y}"}}}"#,
    );
    assert_eq!(
        errors(
            &list,
            r#"{"rows":[{"x":"java","y":"a"},{"x":"b","y":"script:"}]}"#
        ),
        []
    );
    assert_eq!(
        errors(
            &list,
            r#"{"rows":[{"x":"a","y":"b"},{"x":"java","y":"script:"}]}"#
        ),
        [Code::UnsafeUrl]
    );
}
