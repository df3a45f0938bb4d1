//! Values of the wrong type, outside their list, or against some other keyword.

use super::{Explanation, Site};
use crate::{
    catalog::role,
    dialect::Dialect,
    fault::{
        Code,
        wording::{Words, count, list, plain, quote, suggest, words},
    },
    json::{Index, Kind, Tape},
    schema::{Check, Handover, Kinds, Tag},
};

pub const WRONG_TYPE: Explanation = Explanation::new(
    "The value is of a JSON type that the property does not take. Nothing is coerced.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":7}"#),
    show!(r#"{"id":"root","component":"Text","text":"7"}"#),
);

pub const BAD_ENUM: Explanation = Explanation::new(
    "The value is not among those that the schema lists.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"title"}"#),
    show!(r#"{"id":"root","component":"Text","text":"Tides","variant":"h1"}"#),
);

pub const CONSTRAINT: Explanation = Explanation::new(
    "The value breaks some other keyword of the schema: a bound, a length, a pattern, a format, or a condition.",
    screen!(),
    show!(""),
    "",
);

/// The value as a sentence shows it.
fn shown(tape: Tape<'_>, token: Index) -> String {
    match tape.token(token).kind {
        Kind::String => quote(tape.bytes(token)),
        kind if kind.is_container() => kind.noun().to_owned(),
        _ => plain(tape.raw(token), 32),
    }
}

pub fn wrong_type(tape: Tape<'_>, token: Index, kinds: Kinds, tag: Tag, dialect: Dialect) -> Words {
    let (name, found) = (Site::name(tape, token), tape.token(token).kind);
    let literal =
        if tag.has(role::BINDING) && dialect != Dialect::V0_8 { Kinds(kinds.0 & role::wants(tag).0) } else { kinds };
    let binding = format!("{{\"{}\":\"/…\"}}", dialect.binding_key());
    let hint = match found {
        _ if kinds == Kinds::NONE => return words(format!("{name} can have no value here."), "Remove it."),
        Kind::Object if tag.has(role::CHILD) => {
            "Write the child's id here, and send the child as a component of its own.".to_owned()
        }
        Kind::Null => "Leave it out instead of writing null.".to_owned(),
        Kind::Number | Kind::True | Kind::False if kinds.has(Kind::String) => {
            format!("Write \"{}\", in quotes.", shown(tape, token))
        }
        _ if tag.has(role::BINDING) && dialect == Dialect::V0_8 => {
            format!("Wrap it, as in {{\"literalString\":\"…\"}} or {binding}.")
        }
        _ if tag.has(role::BINDING) && kinds == Kinds::NONE.with(Kind::Object) => {
            format!("Write a binding, {binding}.")
        }
        _ if tag.has(role::BINDING) => format!("Write {}, or a binding such as {binding}.", literal.nouns()),
        _ => format!("Write {}.", kinds.nouns()),
    };
    let wanted = if literal == Kinds::NONE { kinds } else { literal };
    words(format!("{name} must be {}, not {}.", wanted.nouns(), found.noun()), hint)
}

pub fn bad_enum<'a>(tape: Tape<'_>, token: Index, names: impl IntoIterator<Item = &'a str>) -> Words {
    let hint = match tape.token(token).kind {
        Kind::String => suggest(&tape.str(token), names),
        _ => suggest("", names),
    };
    words(format!("{} is not allowed as {}.", shown(tape, token), Site::name(tape, token)), hint)
}

pub fn other_boolean(tape: Tape<'_>, token: Index) -> Words {
    let other = tape.token(token).kind == Kind::False;
    words(format!("{} must be {other}.", Site::name(tape, token)), format!("Write {other}."))
}

/// A call whose function returns what the property cannot use.
pub fn wrong_return(tape: Tape<'_>, token: Index) -> Words {
    words(
        format!("{} cannot use what this function returns.", Site::holder(tape, token)),
        "Call a function whose result suits the property.",
    )
}

pub fn too_many_items(tape: Tape<'_>, array: Index, most: u64) -> Words {
    words(format!("{} may hold at most {}.", Site::name(tape, array), count(most, "item")), "Remove the rest.")
}

pub fn code_of(check: &Check) -> Code {
    match check {
        Check::Integer { .. } => Code::WrongType,
        Check::HandedOver(handover) if handover.keyword == "enum" => Code::BadEnum,
        _ => Code::Constraint,
    }
}

pub fn failed(tape: Tape<'_>, token: Index, check: &Check) -> Words {
    let need = match check {
        Check::Integer { .. } => "be a whole number".to_owned(),
        Check::Minimum { limit, exclusive } => {
            format!("be {} {limit}", if *exclusive { "more than" } else { "at least" })
        }
        Check::Maximum { limit, exclusive } => {
            format!("be {} {limit}", if *exclusive { "less than" } else { "at most" })
        }
        Check::MinLength(limit) => format!("have at least {}", count(*limit, "character")),
        Check::MaxLength(limit) => format!("have at most {}", count(*limit, "character")),
        Check::MinItems(limit) => format!("hold at least {}", count(*limit, "item")),
        Check::Keys { .. } => "have the keys that its schema asks for".to_owned(),
        Check::HandedOver(handover) => lacks_on_condition(tape, token, handover)
            .or_else(|| formats(tape, token, handover))
            .unwrap_or_else(|| need(handover)),
    };
    let name = Site::name(tape, token);
    let message = match tape.token(token).kind.is_container() {
        true => format!("{name} must {need}."),
        false => format!("{name} is {}, but must {need}.", shown(tape, token)),
    };
    words(message, format!("Make it {}.", need.strip_prefix("be ").unwrap_or(&need)))
}

/// The key that an object lacks, if that is all that an `if` can ask of it.
fn lacks_on_condition(tape: Tape<'_>, object: Index, handover: &Handover) -> Option<String> {
    let then = handover.argument("then").filter(|_| handover.keyword == "if" && handover.argument("else").is_none())?;
    let mut required = then.get("required")?.as_array()?.iter().filter_map(|key| key.as_str());
    let absent = required.find(|key| tape.member(object, key.as_bytes()).is_none())?;
    Some(format!("have {}, given its other values", quote(absent)))
}

/// The formats that a string could have, if that is all that a union or a condition asks of it.
fn formats(tape: Tape<'_>, token: Index, handover: &Handover) -> Option<String> {
    let branches = match handover.keyword {
        "if" => handover.argument("then").and_then(|then| then.get("oneOf").or(then.get("anyOf"))),
        keyword => handover.argument(keyword),
    };
    let branches = branches.filter(|_| tape.kind(token) == Some(Kind::String))?.as_array()?;
    let names: Vec<_> = branches.iter().map(|branch| branch.get("format")?.as_str()).collect::<Option<_>>()?;
    Some(valid(&list(&names, "or", 6)))
}

fn valid(format: &str) -> String {
    let note = if format.ends_with("time") { "; a time needs seconds and a zone, as in 09:30:00Z" } else { "" };
    format!("be a valid {}{note}", plain(format, 120))
}

fn need(handover: &Handover) -> String {
    let argument = handover.argument(handover.keyword).map_or(String::new(), |value| match value.as_str() {
        Some(text) => plain(text, 120),
        None => plain(value.to_string(), 120),
    });
    match handover.keyword {
        "enum" => format!("be one of {argument}"),
        "pattern" => format!("match {argument}"),
        "format" => valid(&argument),
        "multipleOf" => format!("be a multiple of {argument}"),
        "minimum" => format!("be at least {argument}"),
        "maximum" => format!("be at most {argument}"),
        "uniqueItems" => "hold no item twice".to_owned(),
        "minProperties" => format!("have at least {argument} keys"),
        "maxProperties" => format!("have at most {argument} keys"),
        "oneOf" => "fit exactly one of the forms that its schema allows".to_owned(),
        "anyOf" => "fit one of the forms that its schema allows".to_owned(),
        "if" => format!("meet the condition that its schema sets on {argument}"),
        "not" => format!("not fit {argument}"),
        "$ref" => "fit its schema".to_owned(),
        keyword => format!("satisfy \"{keyword}\": {argument}"),
    }
}

/// A component whose type is written as another dialect writes it, or as none does.
pub fn wrong_type_name(tape: Tape<'_>, token: Index, kinds: Kinds, dialect: Dialect) -> Words {
    let hint = match dialect {
        Dialect::V0_8 => r#"Write "component":{"Text":{…}}, with the properties inside."#,
        _ => r#"Write "component":"Text", with the properties beside it."#,
    };
    words(wrong_type(tape, token, kinds, Tag::NONE, dialect).message, hint)
}

pub fn two_types() -> Words {
    words("it has more than one type.", "Send each as a component of its own.")
}
