//! Keys that should not be there, and keys that should.

use super::{Explanation, Site, spelling};
use crate::{
    catalog::role,
    fault::{
        Code,
        wording::{Words, list, nearest, plain, quote, suggest, words},
    },
    json::{Index, Tape},
    schema::{Frame, Shapes, Table},
};

pub const UNKNOWN_PROPERTY: Explanation = Explanation::new(
    "The schema does not allow this key here. Where a catalog leaves a component open, a key that it does not declare \
     is only a warning. On 1.0, no value in a component may have a key with one @, other than `@path` and `@call`.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":"Hello","color":"blue"}"#),
    hello!(),
);

pub const MISPLACED_PROPERTY: Explanation = Explanation::new(
    "The key is not allowed here, but is one level further in or out. A brace in the wrong place is the usual cause.",
    concat!(create!(), show!(r#"{"id":"label","component":"Text","text":"Save"}"#)),
    show!(
        r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save"},"context":{"id":7}}}"#
    ),
    show!(
        r#"{"id":"root","component":"Button","child":"label","action":{"event":{"name":"save","context":{"id":7}}}}"#
    ),
);

pub const MISSING_PROPERTY: Explanation = Explanation::new(
    "A required key is absent. This is certain when its object closes. It is not reported if a misspelt or misplaced \
     key already explains it.",
    create!(),
    show!(r#"{"id":"root","component":"Text","variant":"h1"}"#),
    hello!(),
);

/// What a key that is not allowed was most likely meant to be.
pub enum Intent<'a> {
    /// It belongs in the object under this key.
    Inside(&'a str),
    /// It belongs in the object around this one.
    Outside,
    /// A slip for this key.
    Spelt(&'a str),
    Invented,
}

/// Names that models bring from v0.8 or from HTML, and what they mean by them.
const RENAMED: [(&str, &str); 12] = [
    ("content", "text"),
    ("dataBinding", "path"),
    ("distribution", "justify"),
    ("entryPointChild", "trigger"),
    ("label", "title"),
    ("maxValue", "max"),
    ("minValue", "min"),
    ("src", "url"),
    ("tabItems", "tabs"),
    ("template", "value"),
    ("usageHint", "variant"),
    ("value", "valueString"),
];

impl<'a> Intent<'a> {
    /// `frames` end with the object that holds the key, and the tape with the token that made the fault certain.
    pub fn of(shapes: &'a Shapes, tape: Tape<'_>, key: Index, table: &'a Table, frames: &[Frame]) -> Self {
        let name = tape.str(key);
        let has = |frame: &Frame, name: &str| tape.keys(frame.open).take(64).any(|key| tape.says(key, name.as_bytes()));
        let unused = table.legal().filter(|(legal, _)| !frames.last().is_some_and(|frame| has(frame, legal)));
        let unused = unused.map(|(legal, _)| legal);
        let renamed = unused.clone().find(|&legal| RENAMED.contains(&(&name, legal)));
        if let Some(near) = renamed.or_else(|| nearest(&name, unused)) {
            return Self::Spelt(near);
        }
        // Every component has these, so a `label` or a `description` would always seem to belong in them.
        let holders =
            table.legal().filter(|(holder, _)| !holder.ends_with("accessibility") && !holder.ends_with("metadata"));
        let mut holders = holders.filter(|(_, slot)| {
            let branches = shapes.branches(shapes.shape(slot.shape).object);
            branches.iter().any(|inner| {
                inner.declares(name.as_bytes()) && (!inner.tag.has(role::CALL) || slot.required || table.is_stray)
            })
        });
        let first = holders.clone().find(|(_, slot)| slot.required).or_else(|| holders.next());
        match (first, frames) {
            (Some((holder, _)), _) => Self::Inside(holder),
            (_, [.., outer, _])
                if outer.table(shapes).is_some_and(|table| table.declares(name.as_bytes())) && !has(outer, &name) =>
            {
                Self::Outside
            }
            _ => Self::Invented,
        }
    }

    pub fn code(&self) -> Code {
        if matches!(self, Self::Inside(_) | Self::Outside) { Code::MisplacedProperty } else { Code::UnknownProperty }
    }

    pub fn describe(&self, tape: Tape<'_>, key: Index, table: &Table, object: Index) -> Words {
        let name = quote(tape.bytes(key));
        let here = Site::of(tape, object).property();
        match self {
            Self::Inside(holder) => words(
                format!("{name} belongs inside {}.", quote(holder)),
                format!("Write {}:{{…,{name}:…}}.", quote(holder)),
            ),
            Self::Outside => {
                let here = here.unwrap_or_else(|| "this object".to_owned());
                words(format!("{name} belongs beside {here}, not inside it."), format!("Close {here} before {name}."))
            }
            Self::Spelt(near) => words(unknown(&name, here), format!("Did you mean {}?", quote(near))),
            Self::Invented => words(unknown(&name, here), instead(&tape.str(key), table)),
        }
    }
}

fn unknown(name: &str, within: Option<String>) -> String {
    within.map_or_else(
        || format!("{name} is not a known property."),
        |within| format!("{name} is not a property of {within}."),
    )
}

/// Whether a key is one that models wrap around what belongs in the object itself.
pub fn is_wrapper(key: &str, table: &Table) -> bool {
    match key {
        "explicitList" | "template" => table.tag.has(role::TEMPLATE),
        "properties" | "props" => table.declares(b"component"),
        _ => false,
    }
}

fn instead(key: &str, table: &Table) -> String {
    let legal: Vec<_> =
        table.legal().map(|(name, _)| name).filter(|name| !matches!(*name, "id" | "component")).collect();
    match key {
        "literalString" | "literalNumber" | "literalBoolean" | "literalArray" | "explicitList"
            if !legal.iter().any(|name| name.starts_with("literal")) =>
        {
            "That wrapper is from v0.8: write the value itself.".to_owned()
        }
        _ if is_wrapper(key, table) => "Drop that wrapper, and write what it holds in its place.".to_owned(),
        "components" | "dataModel" if table.tag.has(role::BODY) => "Send that in an update of its own.".to_owned(),
        _ if legal.is_empty() => "Remove it.".to_owned(),
        _ => format!("Remove it. The properties here are {}.", list(&legal, "and", 24)),
    }
}

/// Whether 1.0 keeps a key for itself and gives it no meaning in a value.
pub fn is_reserved(key: &[u8]) -> bool {
    key.starts_with(b"@") && !key.starts_with(b"@@") && spelling::other(key).is_none()
}

pub fn reserved(key: &str) -> Words {
    words(
        format!("{} starts with one @, which is kept for the protocol.", quote(key)),
        format!("Rename it, or write {} to mean that key.", quote(format!("@{key}"))),
    )
}

/// The words for a key that an open component allows and does not declare.
pub fn undeclared(key: &str, table: &Table) -> Words {
    let hint = nearest(key, table.legal().map(|(name, _)| name))
        .map_or_else(|| instead(key, table), |near| suggest(key, [near]));
    words(format!("{} is not a property that the catalog declares.", quote(key)), hint)
}

pub fn missing(tape: Tape<'_>, object: Index, name: &str) -> Words {
    let message = match Site::of(tape, object).property() {
        Some(within) => format!("{within} lacks the required {}.", quote(name)),
        None => format!("the required {} is missing.", quote(name)),
    };
    Words { key: Some(name.to_owned()), ..words(message, format!("Add {}.", quote(name))) }
}

/// The code and words for an object that has none, or several, of some groups of keys.
pub fn groups(tape: Tape<'_>, object: Index, groups: &[Vec<Box<str>>]) -> (Code, impl FnOnce() -> Words) {
    let has = |key: &str| tape.member(object, key.as_bytes()).is_some();
    let several = groups.iter().any(|group| group.iter().all(|key| has(key)));
    let describe = move || {
        let group = |keys: &Vec<Box<str>>| {
            keys.iter().map(|key| format!("\"{}\"", plain(&**key, 32))).collect::<Vec<_>>().join(" with ")
        };
        let (name, choices) = (Site::name(tape, object), list(&groups.iter().map(group).collect::<Vec<_>>(), "or", 6));
        match several {
            true => words(format!("{name} may have only one of {choices}."), "Keep one, and remove the rest."),
            false => words(format!("{name} needs {choices}."), "Add one of them."),
        }
    };
    (if several { Code::Constraint } else { Code::MissingProperty }, describe)
}

/// The words for a component that does not say what type it is.
pub fn missing_type(tape: Tape<'_>, object: Index) -> Words {
    let hint = match tape.keys(object).find(|&key| matches!(&*tape.bytes(key), b"type" | b"componentType" | b"kind")) {
        Some(key) => format!("Write \"component\" in place of {}.", quote(tape.bytes(key))),
        None => "Name its type under \"component\", even when it replaces an earlier one.".to_owned(),
    };
    words("the required \"component\" is missing or empty.", hint)
}
