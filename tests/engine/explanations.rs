//! The examples of `emitgate explain` do what they say.

use emitgate::{Catalogs, Class, Code, Framing, Provider};

use crate::common::{check_with, options};

#[test]
fn each_bad_example_raises_its_code_and_each_good_one_nothing() {
    for &code in Code::ALL
        .iter()
        .filter(|code| code.class() != Class::Contract)
    {
        let example = code.explanation();
        let catalogs = example
            .catalog
            .iter()
            .fold(Catalogs::builtin(), |all, json| {
                all.with_json(json).unwrap()
            });
        let options = options(|options| {
            options.require_messages = true;
            options.from = (code.class() == Class::Provider).then_some(Provider::OpenAi);
            options.framing = if code == Code::StrayText {
                Framing::Jsonl
            } else {
                Framing::Auto
            };
        });
        let bad = check_with(&catalogs, &options, [example.before, example.bad].concat());
        assert_eq!(bad.codes(), [code]);
        assert_eq!(bad.faults[0].severity, code.severity(), "{code}");
        assert!(
            bad.faults[0].message.ends_with('.') && bad.faults[0].hint.is_some(),
            "{:?}",
            bad.faults[0]
        );
        assert_eq!(
            check_with(&catalogs, &options, [example.before, example.good].concat()).faults,
            [],
            "{code}"
        );
    }
}
