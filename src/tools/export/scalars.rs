//! The numbers and the texts that pass a shape's checks. Where one cannot be expressed, its keyword is the error.

use serde_json::{Value, json};

use super::{
    outline::{Number, Purpose, Text, Way},
    patterns::{self, Pattern},
};
use crate::schema::{Check, Handover};

/// How far within an exclusive bound a number is kept, so that rounding cannot take it there.
const MARGIN: f64 = 1e-6;

/// The bound of a number whose own is too large for every engine to read, or that has one only on its other side.
pub const LARGE: f64 = 1e15;
/// The most characters that a text may be required to have.
const LONGEST_MINIMUM: u64 = 10_000;

pub type Narrowed<T> = Result<T, &'static str>;

pub fn number(checks: &[&Check]) -> Narrowed<Way> {
    let mut number = Number::default();
    for check in checks {
        match check {
            Check::Integer { .. } => number.is_integer = true,
            Check::Minimum { limit, exclusive } => {
                let min = limit + margin(*limit, *exclusive);
                number.min = Some(number.min.map_or(min, |other| other.max(min)));
            }
            Check::Maximum { limit, exclusive } => {
                let max = limit - margin(*limit, *exclusive);
                number.max = Some(number.max.map_or(max, |other| other.min(max)));
            }
            Check::HandedOver(handover) if matches!(bound_of(handover), Some(("maximum" | "exclusiveMaximum", limit)) if limit > LARGE) =>
            {
                number.max = Some(number.max.unwrap_or(LARGE).min(LARGE));
            }
            Check::HandedOver(handover) if matches!(bound_of(handover), Some(("minimum" | "exclusiveMinimum", limit)) if limit < -LARGE) =>
            {
                number.min = Some(number.min.unwrap_or(-LARGE).max(-LARGE));
            }
            Check::HandedOver(handover) if is_met_by_integers(handover) => number.is_integer = true,
            Check::HandedOver(handover) if !is_only_for_text(handover) => {
                return Err(handover.keyword);
            }
            _ => {}
        }
    }
    if number.is_integer {
        number.min = number.min.map(f64::ceil);
        number.max = number.max.map(f64::floor);
    }
    match (number.min, number.max) {
        (Some(min), Some(max)) if min > max => Err(if number.is_integer {
            "multipleOf"
        } else {
            "minimum"
        }),
        _ => Ok(Way::Number(number)),
    }
}

fn bound_of(handover: &Handover) -> Option<(&'static str, f64)> {
    Some((
        handover.keyword,
        handover.argument(handover.keyword)?.as_f64()?,
    ))
}

fn margin(limit: f64, is_exclusive: bool) -> f64 {
    match is_exclusive {
        true => MARGIN.max(limit.abs() * 1e-12),
        false => 0.0,
    }
}

/// Whether it asks for multiples of a step such as 1, 0.5 or 0.01.
fn is_met_by_integers(handover: &Handover) -> bool {
    let step = handover.argument("multipleOf").and_then(Value::as_f64);
    handover.keyword == "multipleOf" && step.is_some_and(|step| (1.0 / step).fract() == 0.0)
}

pub fn text(checks: &[&Check], purpose: Purpose) -> Narrowed<Way> {
    let mut text = Text {
        purpose,
        ..Text::default()
    };
    let mut conditions = Vec::new();
    for check in checks {
        match check {
            Check::MinLength(min) => text.min = text.min.max(*min),
            Check::MaxLength(max) => text.max = Some(text.max.unwrap_or(*max).min(*max)),
            Check::HandedOver(handover) if !is_unknown_format(handover) => {
                conditions.push(handover)
            }
            _ => {}
        }
    }
    let has_own_form = matches!(purpose, Purpose::Template | Purpose::Regex);
    let longest = if has_own_form { 1 } else { LONGEST_MINIMUM };
    if text.min > text.max.unwrap_or(longest).min(longest) {
        return Err("minLength");
    }
    match conditions[..] {
        [] if has_own_form && text.max.is_some() => return Err("maxLength"),
        [] => {}
        [only] if !has_own_form => {
            text.pattern = Some(pattern_for(&text, only).ok_or(only.keyword)?)
        }
        [.., last] => return Err(last.keyword),
    }
    Ok(Way::Text(text))
}

/// Not every engine holds a text to a pattern and to a length, so the pattern must keep to the length itself.
fn pattern_for(text: &Text, condition: &Handover) -> Option<String> {
    let pattern = pattern_of(condition, text.max)?;
    let is_short_enough = text
        .max
        .is_none_or(|max| pattern.max.is_some_and(|most| most <= max));
    let may_be_script = pattern.text.contains(':') && !pattern.text.starts_with("http");
    let is_safe = text.purpose != Purpose::NoScript || !may_be_script;
    (pattern.min >= text.min && is_short_enough && is_safe).then_some(pattern.text)
}

/// A format that the validator does not know asks for nothing.
fn is_unknown_format(handover: &Handover) -> bool {
    handover.keyword == "format" && handover.accepts_string("[{ ~")
}

fn pattern_of(handover: &Handover, max: Option<u64>) -> Option<Pattern> {
    if is_only_for_text(handover) {
        return one_of_formats(handover.argument("then")?);
    }
    let argument = handover.argument(handover.keyword)?.as_str()?;
    match handover.keyword {
        "pattern" => patterns::narrowed(argument, max),
        "format" => patterns::of_format(argument),
        _ => None,
    }
}

/// Whether it is a condition that any value but a text meets.
pub fn is_only_for_text(handover: &Handover) -> bool {
    let is_on_text = handover.argument("if") == Some(&json!({ "type": "string" }));
    handover.keyword == "if" && is_on_text && handover.argument("else").is_none()
}

/// The protocol's own catalogs ask in this way for a date, a time or both.
fn one_of_formats(schema: &Value) -> Option<Pattern> {
    let formats = ["date", "time", "date-time"];
    let expected = json!({ "oneOf": formats.map(|name| json!({ "format": name })) });
    let patterns = formats.into_iter().filter_map(patterns::of_format);
    let texts: Vec<_> = patterns.map(|pattern| pattern.text).collect();
    patterns::narrowed(&format!("^({})$", texts.join("|")), None).filter(|_| *schema == expected)
}
