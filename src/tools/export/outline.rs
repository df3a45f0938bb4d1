//! The plain data between a catalog's shapes and an export: the ways in which each value may be written.

use std::ops::Index;

use serde_json::Value;

pub type ValueId = usize;

#[derive(Default)]
pub struct Outline(Vec<Outlined>);

pub struct Outlined {
    /// A word for it, which others may have too.
    pub name: String,
    pub ways: Vec<Way>,
}

#[derive(PartialEq)]
pub enum Way {
    Constants(Vec<Value>),
    Number(Number),
    Text(Text),
    List(List),
    Tuple(Vec<ValueId>),
    /// An object with these members in this order, and no others.
    Object(Vec<Member>),
    /// An object with any keys.
    Map(ValueId),
    /// Any way of another value.
    As(ValueId),
    /// A component's own id. Only a grammar has this and the next two.
    OwnId,
    Child,
    /// A path of one name, which within a row may lack its slash.
    Path {
        may_be_relative: bool,
    },
}

/// Its bounds are inclusive.
#[derive(Default, PartialEq)]
pub struct Number {
    pub is_integer: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Default, PartialEq)]
pub struct Text {
    /// What all of it must match. It has only characters that JSON writes as they are.
    pub pattern: Option<String>,
    pub min: u64,
    pub max: Option<u64>,
    pub purpose: Purpose,
}

/// What a rule of the gate asks of a text.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Any,
    /// It may reach a URL.
    NoScript,
    Template,
    Regex,
}

#[derive(PartialEq)]
pub struct List {
    pub items: ValueId,
    pub min: u64,
    pub max: Option<u64>,
}

#[derive(Clone, PartialEq)]
pub struct Member {
    pub key: String,
    pub value: ValueId,
    pub is_required: bool,
}

/// What an answer under the grammar is made of.
pub struct Screen {
    pub components: Vec<Component>,
    /// What a data update may write.
    pub data: ValueId,
}

pub struct Component {
    pub name: String,
    pub value: ValueId,
    pub is_only_root: bool,
}

impl Index<ValueId> for Outline {
    type Output = Outlined;

    fn index(&self, value: ValueId) -> &Outlined {
        &self.0[value]
    }
}

impl Outline {
    /// Exports from Zod repeat the common types in each place, so equal values are made one.
    pub fn add(&mut self, name: &str, ways: Vec<Way>) -> ValueId {
        let value = self.reserve(name);
        self.fill(value, ways)
    }

    pub fn ways(&self) -> impl Iterator<Item = &Way> {
        self.0.iter().flat_map(|value| &value.ways)
    }

    /// Makes room for a value that may hold itself.
    pub fn reserve(&mut self, name: &str) -> ValueId {
        self.0.push(Outlined {
            name: name.to_owned(),
            ways: Vec::new(),
        });
        self.0.len() - 1
    }

    /// Gives a reserved value its ways, and gives the first value that has the same.
    pub fn fill(&mut self, value: ValueId, ways: Vec<Way>) -> ValueId {
        let same = self.0.iter().position(|other| other.ways == ways);
        self.0[value].ways = ways;
        same.unwrap_or(value)
    }
}

impl Way {
    /// The values that it is made of.
    pub fn parts(&self) -> Vec<ValueId> {
        match self {
            Self::List(List { items: part, .. }) | Self::Map(part) | Self::As(part) => vec![*part],
            Self::Tuple(parts) => parts.clone(),
            Self::Object(members) => members.iter().map(|member| member.value).collect(),
            _ => Vec::new(),
        }
    }
}
