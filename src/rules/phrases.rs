//! Parts of sentences that more than one rule needs.

use crate::{
    catalog::role,
    fault::wording::{Words, count, list, plain, quote, words},
    json::{Index, Kind, Tape},
    protocol::{Arguments, Site, intent::is_literal_wrapper},
    schema::{Check, Handover, Kinds, Shape, Shapes, Slot, Table},
};

/// What has happened, with the vendor's reason for it.
pub fn because(what: &str, reason: &str) -> String {
    format!("{what}: {}.", plain(reason.trim_end_matches('.'), 160))
}

pub fn call_in_template(tape: Tape<'_>, arguments: Arguments<'_>) -> String {
    let holder = Site::holder(tape, arguments.token);
    format!(
        "the template in {holder} calls {}",
        quote(arguments.function)
    )
}

/// Groups of keys, of which an object must have one.
pub fn key_groups(groups: &[Vec<Box<str>>]) -> String {
    let group = |keys: &Vec<Box<str>>| {
        let keys = keys.iter().map(|key| format!("\"{}\"", plain(&**key, 32)));
        keys.collect::<Vec<_>>().join(" with ")
    };
    list(&groups.iter().map(group).collect::<Vec<_>>(), "or", 6)
}

/// The value as a sentence shows it.
pub fn shown(tape: Tape<'_>, token: Index) -> String {
    match tape.token(token).kind {
        Kind::String => quote(tape.bytes(token)),
        kind if kind.is_container() => kind.noun().to_owned(),
        _ => plain(tape.raw(token), 32),
    }
}

/// What a slot takes, as the object of a sentence, unless any text will do.
pub fn form(shapes: &Shapes, slot: &Slot) -> Option<String> {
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
pub fn object_form(shapes: &Shapes, shape: &Shape, found: Option<Kind>) -> Option<String> {
    if shape.kinds != Kinds::NONE.with(Kind::Object) {
        return None;
    }
    let tables = shapes.branches(shape.object);
    let members = || tables.iter().flat_map(|table| table.legal());
    let wraps_another =
        |slot: &Slot| !found.is_some_and(|kind| shapes.shape(slot.shape).kinds.has(kind));
    let wrapper = members()
        .filter(|(key, _)| is_literal_wrapper(key))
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

/// The words for a value that fails a check.
pub fn broken_keyword(tape: Tape<'_>, token: Index, check: &Check) -> Words {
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
