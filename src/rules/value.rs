//! Values of the wrong type, outside their list, or against some other keyword.

use super::{Explanation, Findings, Site};
use crate::{
    catalog::{Grammar, role},
    dialect::Dialect,
    fault::{
        Code, Severity,
        wording::{Words, count, list, plain, quote, suggest, words},
    },
    json::{Index, Kind, Tape},
    schema::{Check, Handover, Kinds, Shape, Shapes, Slot, Table, Tag},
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
    "The value breaks some other keyword of the schema: a bound, a length, a pattern, a format, or a condition. A v0.8 \
     entry must have exactly one value, and it is a warning if entries nest more than five deep.",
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
    let literal = if tag.has(role::BINDING) && dialect != Dialect::V0_8 {
        Kinds(kinds.0 & role::wants(tag).0)
    } else {
        kinds
    };
    let binding = format!("{{\"{}\":\"/…\"}}", dialect.binding_key());
    let hint = match found {
        _ if kinds == Kinds::NONE => {
            return words(format!("{name} can have no value here."), "Remove it.");
        }
        Kind::Object if tag.has(role::CHILD) => {
            "Write the child's id here, and send the child as a component of its own.".to_owned()
        }
        Kind::Null => "Leave it out instead of writing null.".to_owned(),
        Kind::Number | Kind::True | Kind::False if kinds.has(Kind::String) => {
            format!("Write \"{}\", in quotes.", shown(tape, token))
        }
        _ if tag.has(role::BINDING) && kinds == Kinds::NONE.with(Kind::Object) => {
            format!("Write a binding, {binding}.")
        }
        _ if tag.has(role::BINDING) => {
            format!("Write {}, or a binding such as {binding}.", literal.nouns())
        }
        _ => format!("Write {}.", kinds.nouns()),
    };
    let wanted = if literal == Kinds::NONE {
        kinds
    } else {
        literal
    };
    words(
        format!("{name} must be {}, not {}.", wanted.nouns(), found.noun()),
        hint,
    )
}

/// [`wrong_type`], with a hint that shows the object if only an object will do.
pub fn wrong_kind(
    tape: Tape<'_>,
    token: Index,
    grammar: &Grammar,
    shape: &Shape,
    tag: Tag,
) -> Words {
    let mut words = wrong_type(tape, token, shape.kinds, tag, grammar.dialect);
    let found = tape.token(token).kind;
    if found != Kind::Null
        && let Some(form) = object_form(&grammar.shapes, shape, Some(found))
    {
        words.hint = format!("Write {form}.");
    }
    words
}

/// Whether v0.8 puts plain values under this key.
pub(super) fn is_v0_8_wrapper(key: &str) -> bool {
    matches!(
        key,
        "literalString" | "literalNumber" | "literalBoolean" | "literalArray" | "explicitList"
    )
}

/// What a slot takes, as the object of a sentence, unless any text will do.
pub(super) fn form(shapes: &Shapes, slot: &Slot) -> Option<String> {
    let shape = shapes.shape(slot.shape);
    let items = shape
        .list
        .map(|list| shapes.lists[list as usize].rest)
        .unwrap_or_default();
    if shape.kinds.has(Kind::Array) && (slot.tag | items.tag).has(role::CHILD) {
        return Some("a list of the ids of components, each sent on its own".to_owned());
    }
    if slot.tag.has(role::CHILD) {
        return Some("the id of one component, which is sent on its own".to_owned());
    }
    if let Some(item) = object_form(shapes, shapes.shape(items.shape), None) {
        return Some(format!("a list, each item {item}"));
    }
    if let Some(names) = &shape.names {
        return Some(list(
            &names.names().map(quote).collect::<Vec<_>>(),
            "or",
            12,
        ));
    }
    let kinds = if slot.tag.has(role::BINDING) {
        role::wants(slot.tag)
    } else {
        shape.kinds
    };
    object_form(shapes, shape, None).or_else(|| (!kinds.has(Kind::String)).then(|| kinds.nouns()))
}

/// How to write the object that a shape must be. `found` is the kind of value that it should wrap.
fn object_form(shapes: &Shapes, shape: &Shape, found: Option<Kind>) -> Option<String> {
    if shape.kinds != Kinds::NONE.with(Kind::Object) {
        return None;
    }
    let tables = shapes.branches(shape.object);
    let members = || tables.iter().flat_map(|table| table.legal());
    let wraps_another =
        |slot: &Slot| !found.is_some_and(|kind| shapes.shape(slot.shape).kinds.has(kind));
    let wrapper = members()
        .filter(|(key, _)| is_v0_8_wrapper(key))
        .min_by_key(|(_, slot)| wraps_another(slot));
    match wrapper {
        Some(("explicitList", _)) => {
            Some(r#"{"explicitList":[…]}, with the ids of components"#.to_owned())
        }
        Some((key, _)) => Some(format!(
            r#"{{"{key}":…}}, or {{"path":"/…"}} to read the data"#
        )),
        None if shape.tag.has(role::BINDING | role::CALL) => None,
        None => {
            let required = |table: &&Table| {
                let keys: Vec<_> = table
                    .legal()
                    .filter(|(_, slot)| slot.required)
                    .map(|(key, _)| quote(key))
                    .collect();
                (!keys.is_empty()).then(|| list(&keys, "and", 6))
            };
            let mut choices: Vec<_> = tables.iter().map(required).collect::<Option<_>>()?;
            choices.dedup();
            (!choices.is_empty()).then(|| format!("an object with {}", list(&choices, "or", 4)))
        }
    }
}

pub fn bad_enum<'a>(
    tape: Tape<'_>,
    token: Index,
    names: impl IntoIterator<Item = &'a str>,
) -> Words {
    let hint = match tape.token(token).kind {
        Kind::String => suggest(&tape.str(token), names),
        _ => suggest("", names),
    };
    words(
        format!(
            "{} is not allowed as {}.",
            shown(tape, token),
            Site::name(tape, token)
        ),
        hint,
    )
}

pub fn other_boolean(tape: Tape<'_>, token: Index) -> Words {
    let other = tape.token(token).kind == Kind::False;
    words(
        format!("{} must be {other}.", Site::name(tape, token)),
        format!("Write {other}."),
    )
}

/// A call whose function returns what the property cannot use.
pub fn wrong_return(tape: Tape<'_>, token: Index) -> Words {
    words(
        format!(
            "{} cannot use what this function returns.",
            Site::holder(tape, token)
        ),
        "Call a function whose result suits the property.",
    )
}

pub fn too_many_items(tape: Tape<'_>, array: Index, most: u64) -> Words {
    words(
        format!(
            "{} may hold at most {}.",
            Site::name(tape, array),
            count(most, "item")
        ),
        "Remove the rest.",
    )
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
            format!(
                "be {} {limit}",
                if *exclusive { "more than" } else { "at least" }
            )
        }
        Check::Maximum { limit, exclusive } => {
            format!(
                "be {} {limit}",
                if *exclusive { "less than" } else { "at most" }
            )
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
    words(
        message,
        format!("Make it {}.", need.strip_prefix("be ").unwrap_or(&need)),
    )
}

/// The key that an object lacks, if that is all that an `if` can ask of it.
fn lacks_on_condition(tape: Tape<'_>, object: Index, handover: &Handover) -> Option<String> {
    let then = handover
        .argument("then")
        .filter(|_| handover.keyword == "if" && handover.argument("else").is_none())?;
    let mut required = then
        .get("required")?
        .as_array()?
        .iter()
        .filter_map(|key| key.as_str());
    let absent = required.find(|key| tape.member(object, key.as_bytes()).is_none())?;
    Some(format!("have {}, given its other values", quote(absent)))
}

/// The formats that a string could have, if that is all that a union or a condition asks of it.
fn formats(tape: Tape<'_>, token: Index, handover: &Handover) -> Option<String> {
    let branches = match handover.keyword {
        "if" => handover
            .argument("then")
            .and_then(|then| then.get("oneOf").or(then.get("anyOf"))),
        keyword => handover.argument(keyword),
    };
    let branches = branches
        .filter(|_| tape.kind(token) == Some(Kind::String))?
        .as_array()?;
    let names: Vec<_> = branches
        .iter()
        .map(|branch| branch.get("format")?.as_str())
        .collect::<Option<_>>()?;
    Some(valid(&list(&names, "or", 6)))
}

fn valid(format: &str) -> String {
    let note = if format.ends_with("time") {
        "; a time needs seconds and a zone, as in 09:30:00Z"
    } else {
        ""
    };
    format!("be a valid {}{note}", plain(format, 120))
}

fn need(handover: &Handover) -> String {
    let argument = handover
        .argument(handover.keyword)
        .map_or(String::new(), |value| match value.as_str() {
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
    let hint = match (dialect, tape.token(token).kind) {
        (Dialect::V0_8, Kind::String) => {
            format!(
                r#"Write "component":{{{}:{{…}}}}, with the properties inside."#,
                shown(tape, token)
            )
        }
        (Dialect::V0_8, _) => {
            "Write an object whose one key is the type's name, with the properties inside."
                .to_owned()
        }
        _ => r#"Write only the type's name under "component", with the properties beside it."#
            .to_owned(),
    };
    words(
        wrong_type(tape, token, kinds, Tag::NONE, dialect).message,
        hint,
    )
}

pub fn two_types() -> Words {
    words(
        "it has more than one type.",
        "Send each as a component of its own.",
    )
}

/// How deep the official v0.8 processor lets entries nest.
const MAX_ENTRY_DEPTH: usize = 5;

/// Warns of v0.8 entries that nest deeper than the official processor reads.
pub fn check_entry_depth(findings: &mut Findings, tape: Tape<'_>, entries: Index) {
    if let Some(entry) = entry_below(tape, entries, MAX_ENTRY_DEPTH) {
        findings.add_as(Code::Constraint, Severity::Warning, entry, || {
            words(
                format!("entries nest more than {MAX_ENTRY_DEPTH} deep, which the official v0.8 processor refuses."),
                "Send the inner entries in an update of their own, with a \"path\" that leads to them.",
            )
        });
    }
}

/// The first entry that lies inside `depth` others.
fn entry_below(tape: Tape<'_>, entries: Index, depth: usize) -> Option<Index> {
    tape.items(entries).find_map(|entry| match depth {
        0 => Some(entry),
        _ => entry_below(tape, tape.member(entry, b"valueMap")?, depth - 1),
    })
}
