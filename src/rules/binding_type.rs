//! Data that cannot serve the property bound to it.

use super::{Context, Rule, TurnEnd, turn_end::Objection};
use crate::{
    catalog::Grammar,
    fault::{
        Code, Explanation, Severity,
        wording::{Words, quote, words},
    },
    json::{Kind, escape_segment},
    protocol::{Call, Reading, Site, Text, TextRole, Usage, text},
    schema::Kinds,
    state::{Class, Occurrence, Sight, Target, Value, Visibility},
};

pub struct BindingType;

impl Rule for BindingType {
    const EXPLANATION: Explanation = Explanation::new(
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

    #[inline]
    fn text(context: &mut Context<'_>, text: Text<'_>) {
        let TextRole::Date(date) = text.role else {
            return;
        };
        if date.is_empty() || text::is_date(date.as_bytes()) {
            return;
        }
        let tape = context.tape;
        context.report(Code::BindingType, text.token, || {
            let holder = Site::holder(tape, text.token);
            words(
                format!(
                    "{holder} formats {} as a date, which shows nothing.",
                    quote(date)
                ),
                format!("Write {A_DATE}, or show the text as it is."),
            )
        });
    }

    #[inline]
    fn call(context: &mut Context<'_>, call: Call<'_>) {
        let (Some((wants, is_read)), Some(returns)) = (call.wanted, call.function.returns) else {
            return;
        };
        let takes_scalars = wants.has(Kind::String) || is_read;
        let serves = |kind: Kind| wants.has(kind) || (takes_scalars && !kind.is_container());
        let is_free = wants == Kinds::ANY || wants == Kinds::NONE;
        if is_free
            || Kind::VALUES
                .into_iter()
                .any(|kind| returns.has(kind) && serves(kind))
        {
            return;
        }
        let tape = context.tape;
        context.report(Code::BindingType, call.token, || {
            let gives = if returns == Kinds::NONE {
                "nothing".to_owned()
            } else {
                returns.nouns()
            };
            let holder = Site::holder(tape, call.token);
            let name = quote(call.name);
            words(
                format!(
                    "{holder} needs {}, but {name} gives {gives}.",
                    wants.nouns()
                ),
                "Call a function whose result suits the property.",
            )
        });
    }

    #[inline(always)]
    fn doubts(grammar: &Grammar, sight: Sight<'_>) -> bool {
        let Some(usage) = usage_of(grammar, sight.reference.target) else {
            return false;
        };
        !sight.classes.iter().all(|class| serves(class, usage))
    }

    #[cold]
    fn reference_at_end(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>) {
        if let Some(usage) = usage_of(end.grammar, occurrence.reference.target) {
            report(end, occurrence, usage);
        }
    }
}

const A_DATE: &str = "a date such as 2031-03-04";

/// What a reference does with its data, if it reads any.
#[inline(always)]
fn usage_of(grammar: &Grammar, target: Target) -> Option<Usage> {
    let mut usage = match target {
        Target::Binding(_, usage) => usage,
        Target::Rows(..) => Usage {
            wants: Kinds::NONE.with(Kind::Array),
            ..Usage::ANY
        },
        _ => return None,
    };
    if usage.wants.has(Kind::Array) && grammar.dialect.has_maps_for_lists() {
        usage.wants = usage.wants.with(Kind::Object);
    }
    Some(usage)
}

#[inline]
fn serves(class: Class, usage: Usage) -> bool {
    let kind = class.kind();
    match (class, usage.reading) {
        (Class::Null, _) | (Class::EmptyText | Class::Date, Reading::Date) => true,
        (_, Reading::Date) => false,
        (Class::EmptyText | Class::Decimal, Reading::Decimal) => true,
        _ => usage.wants.has(kind) || (usage.wants.has(Kind::String) && !kind.is_container()),
    }
}

/// The severity of a value of this class, if it does not serve.
fn severity(class: Class, usage: Usage) -> Option<Severity> {
    let is_shown_as_text =
        usage.is_shown && usage.reading != Reading::Date && usage.wants.has(Kind::String);
    match class {
        _ if serves(class, usage) => None,
        Class::Object if is_shown_as_text => Some(Severity::Error),
        _ => Some(Severity::Warning),
    }
}

/// The values that do not serve, row by row.
fn unfit<'a>(
    occurrence: Occurrence<'a>,
    usage: Usage,
) -> impl Iterator<Item = (Value<'a>, Severity)> {
    // Where earlier data is unknown, a container that a write passed through may be of either kind.
    let is_all_known = occurrence.screen.surface.is_all_known();
    let values = occurrence.values(b"").into_iter();
    let certain = values.filter(move |value| is_all_known || !matches!(value, Value::Branch(_)));
    certain.filter_map(move |value| Some((value, severity(Class::of(value), usage)?)))
}

#[cold]
fn report(end: &mut TurnEnd<'_>, occurrence: Occurrence<'_>, usage: Usage) {
    let worst = if end.surface.is_all_known() {
        occurrence
            .classes()
            .iter()
            .filter_map(|class| severity(class, usage))
            .max()
    } else {
        // A container that is only guessed at may be written whole, with no change of class.
        end.look_again(occurrence);
        unfit(occurrence, usage).map(|(_, severity)| severity).max()
    };
    let Some(severity) = worst else { return };
    let is_excused = end.surface.notes().has_path(&occurrence.absolute_path());
    let objection = Objection {
        severity,
        is_excused,
        ..Objection::new(Code::BindingType, Visibility::Drawn)
    };
    end.report_in(occurrence, objection, || {
        describe(occurrence, usage, severity)
    });
}

fn describe(occurrence: Occurrence<'_>, usage: Usage, severity: Severity) -> Words {
    let worst = unfit(occurrence, usage).find(|(_, found)| *found == severity);
    let value = worst.map_or_else(Value::empty, |(value, _)| value);
    let found = match value.string() {
        Some(text) => format!("the string {}", quote(text)),
        None => value.kind().noun().to_owned(),
    };
    let wanted = match usage.reading {
        Reading::Date => A_DATE.to_owned(),
        _ => usage.wants.nouns(),
    };
    let hint = match value
        .entries()
        .find(|(_, inner)| inner.kind() == Kind::String)
    {
        Some((key, _)) if severity == Severity::Error => format!(
            "Bind to one of its members, such as {}.",
            quote(member_path(occurrence, &key))
        ),
        _ => format!("Put {wanted} there, or bind to another path."),
    };
    let holder = TurnEnd::holder(occurrence);
    let path = quote(occurrence.absolute_path());
    words(
        format!("{holder} needs {wanted}, but {path} holds {found}."),
        hint,
    )
}

/// The path that a binding would have to a member of what it reads now.
fn member_path(occurrence: Occurrence<'_>, key: &[u8]) -> String {
    let written = String::from_utf8_lossy(occurrence.text());
    let written = written.strip_suffix('/').unwrap_or(&written);
    let key = escape_segment(&String::from_utf8_lossy(key));
    if written.is_empty() && occurrence.is_in_template() {
        key
    } else {
        format!("{written}/{key}")
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn an_object_that_is_shown_as_text_is_an_error() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":{"path":"/boat"}}"#),
            fill!(r#""value":{"boat":{"name":"Tern"}}"#)
        );
        let fault = only(Code::BindingType, faults(answer));
        assert_eq!(fault.severity, Severity::Error);
        assert!(fault.hint.unwrap().contains("/boat/name"));
    }
}
