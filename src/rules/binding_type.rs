//! Data that cannot serve the property bound to it.

use super::{Explanation, Findings, Site, settle::Settling};
use crate::{
    catalog::{Function, role},
    dialect::Dialect,
    fault::{
        Code, Severity,
        wording::{quote, words},
    },
    json::{Index, Kind, Tape, escape_segment},
    schema::{Kinds, Tag},
    surface::{Role, TextForm, Value, Visit},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "At the end of the turn, the data at a binding is of a type that the property cannot use: a string for a \
     template's list, `\"$12.4K\"` for a number, or for `formatDate` anything but an ISO 8601 date. An object where \
     text is shown is an error, since it is drawn as `[object Object]`. A number or a boolean serves as a string, and \
     `null` is taken to mean no value yet. A function's result is held to the same rule.",
    concat!(
        create!(),
        show!(r#"{"id":"root","component":"Slider","max":5,"value":{"path":"/height"}}"#)
    ),
    fill!(r#""path":"/height","value":"2 m""#),
    fill!(r#""path":"/height","value":2"#),
);

const FEW_ROWS: usize = 8;
const A_DATE: &str = "a date such as 2031-03-04";

/// Checks a binding or a template's list in every row. Tells whether any row has data there, if there are rows.
#[inline]
pub fn check(settling: &mut Settling<'_>, visit: &Visit<'_, '_>, path: &[u8]) -> Option<bool> {
    let (wants, reads, is_shown) = match &visit.mark.role {
        Role::Binding(binding) => (binding.wants, binding.reads, binding.shown),
        _ => (Kinds::NONE.with(Kind::Array), TextForm::Plain, true),
    };
    // v0.8 data has no arrays, so a map serves as a list.
    let wants = if settling.dialect == Dialect::V0_8 && wants.has(Kind::Array) {
        wants.with(Kind::Object)
    } else {
        wants
    };
    // Many components may read one key of a long list.
    let asked = (visit.scope.rows.len() > FEW_ROWS && reads == TextForm::Plain)
        .then(|| (visit.scope.rows.as_ptr().addr(), wants.0, path.to_vec()));
    if let Some(resolves) = asked
        .as_ref()
        .and_then(|asked| settling.sound_columns.get(asked))
    {
        return *resolves;
    }
    let mut resolves = None;
    let mut unfit = None;
    for value in visit.resolve(path) {
        resolves = resolves.max(Some(value.is_some()));
        let Some(value) = value else { continue };
        // Where the earlier data is unknown, a container that a write passed through may be of either kind.
        let guessed = matches!(value, Value::Branch(_)) && !settling.knows_everything();
        if guessed || serves(value, wants, reads) {
            continue;
        }
        let is_garbled = is_shown
            && reads != TextForm::Date
            && wants.has(Kind::String)
            && value.kind() == Kind::Object;
        // An error in any row outweighs a warning in an earlier one.
        if unfit.is_none() || is_garbled {
            unfit = Some((
                value,
                if is_garbled {
                    Severity::Error
                } else {
                    Severity::Warning
                },
            ));
        }
        if is_garbled {
            break;
        }
    }
    if let Some((value, severity)) = unfit {
        let path = visit.absolute(path);
        let standing = (Code::BindingType, visit.node, visit.number);
        let excused = settling.surface.notes.paths.overlaps(&path);
        settling.report_as(severity, standing, visit.mark.token, excused, || {
            let found = value
                .string()
                .map_or(value.kind().noun().to_owned(), |text| {
                    format!("the string {}", quote(text))
                });
            let holder = Site::holder(visit.definition.sheet.tape(), visit.mark.token);
            let wanted = if reads == TextForm::Date {
                A_DATE.to_owned()
            } else {
                wants.nouns()
            };
            let hint = match value
                .entries()
                .find(|(_, inner)| inner.kind() == Kind::String)
            {
                Some((key, _)) if severity == Severity::Error => {
                    let written = visit
                        .path()
                        .unwrap_or_default()
                        .strip_suffix(b"/")
                        .unwrap_or(visit.path().unwrap_or_default());
                    let slash = if written.is_empty() && visit.in_template() {
                        ""
                    } else {
                        "/"
                    };
                    let inner = [
                        written,
                        slash.as_bytes(),
                        escape_segment(&String::from_utf8_lossy(&key)).as_bytes(),
                    ]
                    .concat();
                    format!("Bind to one of its members, such as {}.", quote(inner))
                }
                _ => format!("Put {wanted} there, or bind to another path."),
            };
            words(
                format!(
                    "{holder} needs {wanted}, but {} holds {found}.",
                    quote(&path)
                ),
                hint,
            )
        });
        return resolves;
    }
    settling
        .sound_columns
        .extend(asked.map(|asked| (asked, resolves)));
    resolves
}

fn serves(value: Value<'_>, wants: Kinds, reads: TextForm) -> bool {
    let kind = value.kind();
    match (value.string(), reads) {
        _ if kind == Kind::Null => true,
        (Some(text), TextForm::Date) => text.is_empty() || is_date(&text),
        (None, TextForm::Date) => false,
        (Some(text), TextForm::Decimal) if text.is_empty() || is_decimal(&text) => true,
        _ => wants.has(kind) || (wants.has(Kind::String) && !kind.is_container()),
    }
}

fn is_decimal(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| text.trim().parse().is_ok_and(f64::is_finite))
}

/// Whether text is an ISO 8601 date, perhaps with a time after it.
fn is_date(text: &[u8]) -> bool {
    let Some((date, rest)) = text.split_first_chunk::<10>() else {
        return false;
    };
    let number = |digits: &[u8]| {
        let are_digits = digits.iter().all(u8::is_ascii_digit);
        are_digits.then(|| {
            digits
                .iter()
                .fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
        })
    };
    let (Some(year), Some(month), Some(day)) =
        (number(&date[..4]), number(&date[5..7]), number(&date[8..]))
    else {
        return false;
    };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let is_time = |byte: &u8| byte.is_ascii_digit() || b"TZ :.+-".contains(byte);
    date[4] == b'-' && date[7] == b'-' && (1..=days).contains(&day) && rest.iter().all(is_time)
}

/// Checks text that is given to `formatDate` outright, in the string at `token`.
pub fn check_date(findings: &mut Findings, tape: Tape<'_>, token: Index, text: &str) {
    if !text.is_empty() && !is_date(text.as_bytes()) {
        findings.add(Code::BindingType, token, || {
            let message = format!(
                "{} formats {} as a date, which shows nothing.",
                Site::holder(tape, token),
                quote(text)
            );
            words(
                message,
                format!("Write {A_DATE}, or show the text as it is."),
            )
        });
    }
}

/// Checks the result of the function that is named at `token`, in a slot with these tags.
pub fn check_result(
    findings: &mut Findings,
    tape: Tape<'_>,
    token: Index,
    function: &Function,
    slot: Tag,
) {
    let wants = role::wants(slot);
    let Some(returns) = function
        .returns
        .filter(|_| wants != Kinds::ANY && wants != Kinds::NONE)
    else {
        return;
    };
    let is_read = slot.has(role::DECIMAL | role::TESTED);
    let serves = |kind: Kind| {
        wants.has(kind) || ((wants.has(Kind::String) || is_read) && !kind.is_container())
    };
    if Kind::VALUES
        .into_iter()
        .any(|kind| returns.has(kind) && serves(kind))
    {
        return;
    }
    findings.add(Code::BindingType, token, || {
        let gives = if returns == Kinds::NONE {
            "nothing".to_owned()
        } else {
            returns.nouns()
        };
        let (holder, name) = (Site::holder(tape, token), quote(tape.bytes(token)));
        words(
            format!(
                "{holder} needs {}, but {name} gives {gives}.",
                wants.nouns()
            ),
            "Call a function whose result suits the property.",
        )
    });
}
