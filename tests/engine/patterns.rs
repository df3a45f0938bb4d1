//! Regular expressions that a renderer throws on or freezes on.

use emitgate::{Catalogs, Code, Level, Options, Severity};
use serde_json::json;

use crate::common::{CREATE, check_with, lines, options, show};

fn faults(options: &Options, component: serde_json::Value) -> Vec<(Code, Severity)> {
    let outcome = check_with(
        &Catalogs::builtin(),
        options,
        lines(&[CREATE, &show(&component.to_string())]),
    );
    outcome
        .faults
        .iter()
        .map(|fault| (fault.code, fault.severity))
        .collect()
}

fn in_check(options: &Options, pattern: &str) -> Vec<(Code, Severity)> {
    let condition = json!({"call": "regex", "args": {"value": "7", "pattern": pattern}});
    let checks = json!([{"condition": condition, "message": "No"}]);
    faults(
        options,
        json!({"id": "root", "component": "TextField", "label": "Berth", "checks": checks}),
    )
}

#[test]
fn a_pattern_gets_one_fault_as_grave_as_its_outcome() {
    let usual = Options::default();
    assert_eq!(in_check(&usual, r"^\d+(\.\d+)?$"), []);
    assert_eq!(
        in_check(&usual, r"^([A-Z]{2}$"),
        [(Code::BadPattern, Severity::Error)]
    );
    assert_eq!(
        in_check(&usual, r"^((a+)+$"),
        [(Code::BadPattern, Severity::Error)]
    );
    assert_eq!(
        in_check(&usual, r"^[\w-.]+$"),
        [(Code::BadPattern, Severity::Warning)]
    );
    assert_eq!(
        in_check(&usual, r"^[a-z]+(\.[a-z]+)*$"),
        [(Code::BadPattern, Severity::Warning)]
    );
    assert_eq!(
        in_check(&usual, r"^(a+)+$"),
        [(Code::UnsafePattern, Severity::Warning)]
    );
}

#[test]
fn the_rule_that_is_held_higher_reports_a_pattern_that_both_catch() {
    let denying = options(|options| options.levels.set(Code::BadPattern, Level::Deny).unwrap());
    assert_eq!(
        in_check(&denying, r"^(a+)+$"),
        [(Code::BadPattern, Severity::Error)]
    );
    let allowing = options(|options| {
        options
            .levels
            .set(Code::UnsafePattern, Level::Allow)
            .unwrap()
    });
    assert_eq!(
        in_check(&allowing, r"^(a+)+$"),
        [(Code::BadPattern, Severity::Warning)]
    );
}

#[test]
fn a_fields_own_pattern_need_only_compile() {
    let field = |pattern| json!({"id": "root", "component": "TextField", "label": "Berth", "validationRegexp": pattern});
    assert_eq!(faults(&Options::default(), field(r"^\d+\.?\d*$")), []);
    assert_eq!(
        faults(&Options::default(), field("(?i)a")),
        [(Code::BadPattern, Severity::Error)]
    );
}
