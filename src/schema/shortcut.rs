//! The conditions that the built-in catalogs hand over, judged without a validator.
//!
//! A stream that keeps to those catalogs thus builds none, and in WebAssembly does not load the engine. Each condition
//! is on strings alone, and lets any other value pass.

use jsonschema::formats::{is_valid_date, is_valid_datetime, is_valid_time, is_valid_uri};
use serde_json::{Value, json};

/// The verdict on a string, or `None` if it takes a validator after all.
pub(super) type Shortcut = fn(&str) -> Option<bool>;

/// The shortcut for a keyword of a schema, if there is one.
pub(super) fn find(schema: &Value, keyword: &str) -> Option<Shortcut> {
    Some(match (keyword, schema[keyword].as_str()) {
        ("format", Some("uri")) => |text| Some(is_valid_uri(text)),
        ("pattern", Some("^#[0-9a-fA-F]{6}$")) => |text| Some(is_colour(text)),
        ("pattern", Some("^[A-Z]{3}$")) => |text| Some(is_currency(text)),
        ("pattern", Some("^@([^@]|$)")) => |text| Some(is_reserved(text)),
        ("pattern", Some(r"^[\p{XID_Start}_][\p{XID_Continue}]*$")) => is_identifier,
        ("if", _) if asks_for_moment(schema) => |text| Some(is_moment(text)),
        _ => return None,
    })
}

fn is_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_currency(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn is_reserved(text: &str) -> bool {
    text.starts_with('@') && !text.starts_with("@@")
}

/// Beyond ASCII, the verdict depends on the engine's version of Unicode.
fn is_identifier(text: &str) -> Option<bool> {
    let starts_well = text.starts_with(|c: char| !c.is_ascii_digit());
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    text.is_ascii().then_some(starts_well && is_word)
}

fn asks_for_moment(schema: &Value) -> bool {
    let formats = ["date", "time", "date-time"].map(|name| json!({ "format": name }));
    schema["if"] == json!({ "type": "string" })
        && schema["then"] == json!({ "oneOf": formats })
        && schema.get("else").is_none()
}

/// No string has two of these formats.
fn is_moment(text: &str) -> bool {
    is_valid_date(text) || is_valid_time(text) || is_valid_datetime(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        Catalogs, Dialect,
        schema::{
            Check,
            engine::{Engine, Linked},
        },
    };

    fn conditions() -> [(Value, &'static str); 6] {
        let formats = ["date", "time", "date-time"].map(|name| json!({ "format": name }));
        let moment = json!({ "if": { "type": "string" }, "then": { "oneOf": formats } });
        let pattern = |pattern: &str| (json!({ "pattern": pattern }), "pattern");
        [
            (json!({ "format": "uri" }), "format"),
            pattern("^#[0-9a-fA-F]{6}$"),
            pattern("^[A-Z]{3}$"),
            pattern("^@([^@]|$)"),
            pattern(r"^[\p{XID_Start}_][\p{XID_Continue}]*$"),
            (moment, "if"),
        ]
    }

    fn near_misses() -> impl Strategy<Value = String> {
        prop_oneof![
            "#?[0-9a-gA-F]{5,7}\n?",
            "[A-Za]{2,4}\n?",
            "[@a_1é \n-]{0,4}",
            "[ -~]{0,3}",
            "(20[0-9]{2}-[01][0-9]-[0-3][0-9])?[Tt ]?([0-2][0-9]:[0-6][09]:[0-6]0(Z|\\+01:00)?)?",
            "(https?:|a:)?(//)?[a-c%2 é/?#\\[\\]:@]{0,8}",
        ]
    }

    #[test]
    fn all_that_a_basic_catalog_hands_over_has_a_shortcut() {
        let catalogs = Catalogs::builtin();
        for dialect in Dialect::ALL {
            let shapes = &catalogs.grammar(dialect).shapes;
            let of_scalars = shapes.shapes.iter().flat_map(|shape| &shape.checks);
            let of_tables = shapes.tables.iter().flat_map(|table| &table.checks);
            let of_lists = shapes.lists.iter().flat_map(|list| &list.checks);
            let checks = of_scalars.map(|(_, check)| check);
            for check in checks.chain(of_tables).chain(of_lists) {
                if let Check::HandedOver(handover) = check {
                    let keyword = handover.keyword;
                    let argument = handover.argument(keyword);
                    assert!(handover.has_shortcut(), "{dialect}: {keyword} {argument:?}");
                }
            }
        }
    }

    #[test]
    fn each_shortcut_gives_the_verdict_of_the_engine() {
        for (schema, keyword) in conditions() {
            let shortcut = find(&schema, keyword).unwrap();
            let validator = Linked.compile(&schema, None).unwrap();
            proptest!(ProptestConfig::with_cases(5000), |(text in near_misses())| {
                if let Some(verdict) = shortcut(&text) {
                    prop_assert_eq!(verdict, validator.accepts_string(&text), "{}", schema);
                }
            });
            for other in ["1", "null", "true", "[]", r#"{"path":"/a"}"#] {
                assert!(validator.accepts(other.as_bytes()), "{schema}");
            }
        }
    }
}
