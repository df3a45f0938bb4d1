//! The numbers and the texts that pass a shape's checks. Where one cannot be expressed, its keyword is the error.

use serde_json::{Value, json};

use super::{
    outline::{Number, Purpose, Text, Way},
    patterns::{self, Pattern},
};
use crate::schema::{Check, Handover};

/// How far within an exclusive bound a number is kept, so that rounding cannot take it there.
const MARGIN: f64 = 1e-6;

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
        (Some(min), Some(max)) if min > max => Err("minimum"),
        _ => Ok(Way::Number(number)),
    }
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
    let mut pattern = None;
    for check in checks {
        match check {
            Check::MinLength(min) => text.min = text.min.max(*min),
            Check::MaxLength(max) => text.max = Some(text.max.unwrap_or(*max).min(*max)),
            Check::HandedOver(handover) if is_unknown_format(handover) => {}
            Check::HandedOver(handover) => {
                let is_read_by_a_rule = matches!(purpose, Purpose::Template | Purpose::Regex);
                let found =
                    pattern_of(handover).filter(|_| pattern.is_none() && !is_read_by_a_rule);
                pattern = Some(found.ok_or(handover.keyword)?);
            }
            _ => {}
        }
    }
    if text.max.is_some_and(|max| max < text.min) {
        return Err("minLength");
    }
    if matches!(purpose, Purpose::Template | Purpose::Regex) && (text.min > 1 || text.max.is_some())
    {
        return Err(if text.min > 1 {
            "minLength"
        } else {
            "maxLength"
        });
    }
    if let Some(pattern) = pattern {
        let may_be_script = pattern.text.contains(':') && !pattern.text.starts_with("http");
        if purpose == Purpose::NoScript && may_be_script {
            return Err("pattern");
        }
        // Not every engine holds a text to a pattern and to a length.
        if pattern.min < text.min {
            return Err("minLength");
        }
        if text
            .max
            .is_some_and(|max| pattern.max.is_none_or(|most| most > max))
        {
            return Err("maxLength");
        }
        text.pattern = Some(pattern.text);
    }
    Ok(Way::Text(text))
}

/// A format that the validator does not know asks for nothing.
fn is_unknown_format(handover: &Handover) -> bool {
    handover.keyword == "format" && handover.accepts_string("[{ ~")
}

fn pattern_of(handover: &Handover) -> Option<Pattern> {
    if is_only_for_text(handover) {
        return one_of_formats(handover.argument("then")?);
    }
    let argument = handover.argument(handover.keyword)?.as_str()?;
    match handover.keyword {
        "pattern" => patterns::narrowed(argument),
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
    patterns::narrowed(&texts.join("|")).filter(|_| *schema == expected)
}
