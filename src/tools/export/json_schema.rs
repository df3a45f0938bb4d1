//! Prints an outline as JSON Schema, with closed objects and no union but `anyOf`.

use std::collections::{BTreeMap, btree_map::Entry};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::outline::{List, Member, Number, Outline, Text, ValueId, Way};

/// JSON whose keys keep their order.
enum Json {
    Plain(Value),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Plain(value) => value.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, it)| (key, it)))
            }
        }
    }
}

/// The keywords of one schema.
#[derive(Default)]
struct Schema(Vec<(String, Json)>);

impl Schema {
    fn of_type(name: &str) -> Self {
        Self::default().with("type", Some(name))
    }

    fn with(self, keyword: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => self.holding(keyword, Json::Plain(json!(value))),
            None => self,
        }
    }

    fn holding(mut self, keyword: &str, value: impl Into<Json>) -> Self {
        self.0.push((keyword.to_owned(), value.into()));
        self
    }
}

impl From<Schema> for Json {
    fn from(schema: Schema) -> Self {
        Self::Object(schema.0)
    }
}

struct Printer<'a> {
    outline: &'a Outline,
    /// The definitions, of which one that is being made is still empty.
    definitions: BTreeMap<ValueId, Schema>,
}

pub fn print(outline: &Outline, message: ValueId) -> String {
    let mut printer = Printer {
        outline,
        definitions: BTreeMap::new(),
    };
    let root = printer.union(message);
    let named = |(value, schema): (ValueId, Schema)| (name(outline, value), schema.into());
    let definitions = printer.definitions.into_iter().map(named).collect();
    let root: Json = root.holding("$defs", Json::Object(definitions)).into();
    serde_json::to_string_pretty(&root).unwrap_or_default() + "\n"
}

fn name(outline: &Outline, value: ValueId) -> String {
    let mut word = outline[value].name.clone();
    word.retain(|letter| letter.is_ascii_alphanumeric());
    format!("{word}-{value}")
}

impl Printer<'_> {
    /// A value in place if it is a scalar, and else a reference to it.
    fn value(&mut self, value: ValueId) -> Schema {
        match &self.outline[value].ways[..] {
            [Way::As(other)] => return self.value(*other),
            ways if ways.iter().all(|way| way.parts().is_empty()) => return self.union(value),
            _ => {}
        }
        if let Entry::Vacant(entry) = self.definitions.entry(value) {
            entry.insert(Schema::default());
            let schema = self.union(value);
            self.definitions.insert(value, schema);
        }
        let reference = format!("#/$defs/{}", name(self.outline, value));
        Schema::default().with("$ref", Some(reference))
    }

    fn union(&mut self, value: ValueId) -> Schema {
        match &self.outline[value].ways[..] {
            [way] => self.way(way),
            ways => {
                let branches = ways.iter().map(|way| self.way(way).into()).collect();
                Schema::default().holding("anyOf", Json::List(branches))
            }
        }
    }

    fn way(&mut self, way: &Way) -> Schema {
        match way {
            Way::Constants(values) if *values == [true, false] => Schema::of_type("boolean"),
            Way::Constants(values) => Schema::default().with("enum", Some(values)),
            Way::Number(number) => self::number(number),
            Way::Text(Text {
                pattern: Some(pattern),
                ..
            }) => Schema::of_type("string").with("pattern", Some(format!("^{pattern}$"))),
            Way::Text(Text { min, max, .. }) => Schema::of_type("string")
                .with("minLength", Some(min).filter(|min| **min > 0))
                .with("maxLength", *max),
            Way::OwnId | Way::Child | Way::Path { .. } => Schema::of_type("string"),
            Way::List(List { items, min, max }) => Schema::of_type("array")
                .holding("items", self.value(*items))
                .with("minItems", Some(min).filter(|min| **min > 0))
                .with("maxItems", *max),
            Way::Tuple(items) if items.is_empty() => {
                Schema::default().with("const", Some(json!([])))
            }
            Way::Tuple(items) => {
                let schemas = items.iter().map(|&item| self.value(item).into()).collect();
                Schema::of_type("array")
                    .holding("prefixItems", Json::List(schemas))
                    .with("minItems", Some(items.len()))
                    .with("maxItems", Some(items.len()))
            }
            Way::Object(members) => self.object(members),
            Way::Map(values) => {
                Schema::of_type("object").holding("additionalProperties", self.value(*values))
            }
            Way::As(other) => self.value(*other),
        }
    }

    fn object(&mut self, members: &[Member]) -> Schema {
        let property = |member: &Member| (member.key.clone(), self.value(member.value).into());
        let properties = members.iter().map(property).collect();
        let required = members.iter().filter(|member| member.is_required);
        let required: Vec<_> = required.map(|member| &member.key).collect();
        Schema::of_type("object")
            .holding("properties", Json::Object(properties))
            .with("required", Some(required))
            .with("additionalProperties", Some(false))
    }
}

fn number(
    Number {
        is_integer,
        min,
        max,
    }: &Number,
) -> Schema {
    let bound = |limit: f64| match limit.fract() {
        0.0 => json!(limit as i64),
        _ => json!(limit),
    };
    Schema::of_type(if *is_integer { "integer" } else { "number" })
        .with("minimum", min.map(bound))
        .with("maximum", max.map(bound))
}

/// The schema of a number, on one line.
pub fn of_number(bounds: &Number) -> String {
    serde_json::to_string(&Json::from(number(bounds))).unwrap_or_default()
}
