//! A compiled schema.

use std::{
    ops::{BitAnd, BitOr, BitOrAssign},
    sync::Arc,
};

use super::{Check, Handover, Names};
use crate::{fault::wording, json::Kind};

/// A set of marks whose meaning is the host's own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tag(pub u64);

impl Tag {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Tag {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Tag {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Tag {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// A set of kinds of value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Kinds(pub u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(127);

    #[inline(always)]
    pub fn has(self, kind: Kind) -> bool {
        self.0 & kind as u8 != 0
    }

    pub const fn with(self, kind: Kind) -> Self {
        Self(self.0 | kind as u8)
    }

    pub const fn without(self, kind: Kind) -> Self {
        Self(self.0 & !(kind as u8))
    }

    /// `a string or a number`.
    pub fn nouns(self) -> String {
        let mut nouns: Vec<_> = Kind::VALUES
            .into_iter()
            .filter(|&kind| self.has(kind))
            .map(Kind::noun)
            .collect();
        nouns.dedup();
        wording::list(&nouns, "or", nouns.len())
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        kinds.into_iter().fold(Self::NONE, Self::with)
    }
}

pub type ShapeId = u32;

/// What may stand at one place.
#[derive(Debug, Default)]
pub struct Shape {
    pub kinds: Kinds,
    /// The tags of every form that it can take.
    pub tag: Tag,
    /// The strings allowed, if they are listed.
    pub names: Option<Names<()>>,
    /// Further checks on scalars.
    pub checks: Vec<(Kind, Check)>,
    /// An index into [`Shapes::lists`], or `None` for any array.
    pub list: Option<u32>,
    pub object: Object,
}

/// How an object is matched. The numbers index the vectors of [`Shapes`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Object {
    /// Any object will do.
    #[default]
    Free,
    Table(u32),
    Choice(u32),
    Hosted(u32),
}

/// A shape as a member or an item refers to it, with what the matcher needs most at hand.
#[derive(Debug, Clone, Copy, Default)]
pub struct Slot {
    pub shape: ShapeId,
    pub tag: Tag,
    /// The scalars that pass with no further check.
    pub passing: Kinds,
    pub required: bool,
    /// The key itself is not allowed.
    pub forbidden: bool,
    /// The host is told of the key.
    pub watched: bool,
}

impl Slot {
    /// The slot for any value at all.
    pub(super) const ANY: Self = Self {
        shape: Shapes::ANY,
        tag: Tag::NONE,
        passing: Kinds::ANY.without(Kind::Array).without(Kind::Object),
        required: false,
        forbidden: false,
        watched: false,
    };
}

/// The members of an object.
#[derive(Debug)]
pub struct Table {
    pub tag: Tag,
    pub members: Names<Slot>,
    /// How many of the members are required.
    pub required: u32,
    pub patterns: Vec<Arc<Handover>>,
    /// The slot for an undeclared key, indexed by the set of patterns that it matches.
    pub others: Vec<Slot>,
    /// Whether it stands in for a union, for an object that fits no branch.
    pub is_stray: bool,
    pub checks: Vec<Check>,
}

impl Table {
    pub fn declares(&self, key: &[u8]) -> bool {
        self.members.get(key).is_some_and(|slot| !slot.forbidden)
    }

    /// The declared members that may be written.
    pub fn legal(&self) -> impl Iterator<Item = (&str, &Slot)> + Clone {
        self.members.iter().filter(|(_, slot)| !slot.forbidden)
    }
}

/// The items of an array.
#[derive(Debug)]
pub struct List {
    pub prefix: Vec<Slot>,
    pub rest: Slot,
    pub max_items: u64,
    pub checks: Vec<Check>,
}

/// How to tell which branch of a union an object belongs to.
#[derive(Debug)]
pub enum Choice {
    /// By the constant under a key that every branch requires.
    ByValue {
        key: Box<str>,
        tag: Tag,
        names: Names<Object>,
        booleans: [Option<Object>; 2],
    },
    /// By the first key that some branches allow and others do not.
    ByKey {
        /// `None` for a key that every branch allows.
        keys: Names<Option<Object>>,
        /// Whether some branch allows keys that none declares.
        open: bool,
        /// For an object with no telling key.
        fallback: Object,
        /// For an object with a key that no branch allows: a table of every key that one does.
        stray: u32,
    },
}

/// An object whose table the host picks.
#[derive(Debug, Clone, Copy)]
pub struct Hosted {
    pub tag: Tag,
    /// What the schema itself says.
    pub usual: Object,
}

/// The compiled form of one or more schemas.
#[derive(Debug)]
pub struct Shapes {
    pub shapes: Vec<Shape>,
    pub tables: Vec<Table>,
    pub lists: Vec<List>,
    pub choices: Vec<Choice>,
    pub hosted: Vec<Hosted>,
}

impl Default for Shapes {
    fn default() -> Self {
        let any = Shape {
            kinds: Kinds::ANY,
            ..Shape::default()
        };
        Self {
            shapes: vec![any],
            tables: vec![],
            lists: vec![],
            choices: vec![],
            hosted: vec![],
        }
    }
}

impl Shape {
    /// The scalars that pass with no further check.
    pub(super) fn passing(&self) -> Kinds {
        let scalars = self.kinds.without(Kind::Array).without(Kind::Object);
        let checked = self
            .checks
            .iter()
            .map(|(kind, _)| *kind)
            .chain(self.names.as_ref().map(|_| Kind::String));
        checked.fold(scalars, Kinds::without)
    }
}

impl Shapes {
    /// The shape of any value at all.
    pub const ANY: ShapeId = 0;

    #[inline]
    pub fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id as usize]
    }

    #[inline]
    pub fn table(&self, id: u32) -> &Table {
        &self.tables[id as usize]
    }

    pub fn slot(&self, id: ShapeId) -> Slot {
        let shape = self.shape(id);
        Slot {
            shape: id,
            tag: shape.tag,
            passing: shape.passing(),
            ..Slot::default()
        }
    }

    /// The schema's own rule for an object, whoever picks it.
    pub fn usual(&self, object: Object) -> Object {
        match object {
            Object::Hosted(id) => self.hosted[id as usize].usual,
            _ => object,
        }
    }

    /// The table of every branch that an object could take.
    pub fn branches(&self, object: Object) -> Vec<&Table> {
        self.branch_ids(object)
            .into_iter()
            .map(|id| self.table(id))
            .collect()
    }

    pub fn branch_ids(&self, object: Object) -> Vec<u32> {
        let mut seen = vec![self.usual(object)];
        let mut tables = Vec::new();
        let mut next = 0;
        while let Some(&object) = seen.get(next) {
            next += 1;
            let branches: Vec<Object> = match object {
                Object::Table(id) => {
                    tables.push(id);
                    continue;
                }
                Object::Choice(id) => match &self.choices[id as usize] {
                    Choice::ByValue {
                        names, booleans, ..
                    } => names
                        .iter()
                        .map(|(_, object)| *object)
                        .chain(booleans.iter().flatten().copied())
                        .collect(),
                    Choice::ByKey {
                        keys,
                        fallback,
                        stray,
                        ..
                    } => {
                        let fallback =
                            Some(*fallback).filter(|fallback| *fallback != Object::Table(*stray));
                        keys.iter()
                            .filter_map(|(_, object)| *object)
                            .chain(fallback)
                            .collect()
                    }
                },
                Object::Free | Object::Hosted(_) => continue,
            };
            for branch in branches.into_iter().map(|branch| self.usual(branch)) {
                if !seen.contains(&branch) {
                    seen.push(branch);
                }
            }
        }
        tables
    }
}
