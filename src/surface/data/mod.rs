//! The data model.
//!
//! A written value stays as tokens in its sheet. Only the containers that a later write passes through are opened up
//! into maps, one level at a time. Arrays are maps too, so a write far past the end costs one entry.

mod saved;

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

pub use saved::SavedValue;

use super::{Sheet, path};
use crate::json::{Index, Kind};

type Key = smallvec::SmallVec<[u8; 16]>;

#[derive(Debug, Clone)]
enum Node {
    Written(Arc<Sheet>, Index),
    Branch(Box<Branch>),
}

#[derive(Debug, Clone, Default)]
pub struct Branch {
    children: BTreeMap<Key, Node>,
    /// An array's length, holes included. `None` for an object.
    length: Option<usize>,
    /// The last turn that wrote anything in it.
    turn: u64,
}

/// A value in the data model.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Written(&'a Sheet, Index),
    Branch(&'a Branch),
}

/// Why a renderer would throw on a write. Each holds the number of segments that lead to the trouble.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Primitive(usize, Kind),
    NotAnIndex(usize),
    TooFar(usize),
}

/// A write past the end of the array that `depth` segments lead to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gap {
    pub depth: usize,
    pub length: usize,
    pub index: usize,
}

impl Node {
    #[inline]
    fn value(&self) -> Value<'_> {
        match self {
            Self::Written(sheet, token) => Value::Written(sheet, *token),
            Self::Branch(branch) => Value::Branch(branch),
        }
    }

    /// Makes this a branch, with the children that it had. Anything but a container becomes `empty`.
    fn open(&mut self, empty: impl FnOnce() -> Branch) -> &mut Branch {
        if let Self::Written(sheet, token) = self {
            let value = Value::Written(sheet, *token);
            let child = |(key, value): (Cow<'_, [u8]>, Value<'_>)| match value {
                Value::Written(_, token) => Some((Key::from(&*key), Self::Written(sheet.clone(), token))),
                Value::Branch(_) => None,
            };
            let children = value.entries().filter_map(child).collect();
            let branch = if value.kind().is_container() {
                Branch { children, length: value.length(), turn: 0 }
            } else {
                empty()
            };
            *self = Self::Branch(Box::new(branch));
        }
        match self {
            Self::Branch(branch) => branch,
            Self::Written(..) => unreachable!("it was opened above"),
        }
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Written(sheet, token) => sheet.tape().token(token).kind,
            Self::Branch(Branch { length: Some(_), .. }) => Kind::Array,
            Self::Branch(_) => Kind::Object,
        }
    }

    /// What it says, if it is a string.
    pub fn string(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Written(sheet, token) if self.kind() == Kind::String => Some(sheet.tape().bytes(token)),
            _ => None,
        }
    }

    /// Its length, if it is an array.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Written(sheet, token) => (self.kind() == Kind::Array).then(|| sheet.document.item_count(token)),
            Self::Branch(branch) => branch.length,
        }
    }

    /// The last turn that wrote to it.
    pub fn turn(self) -> u64 {
        match self {
            Self::Written(sheet, _) => sheet.turn,
            Self::Branch(branch) => branch.turn,
        }
    }

    #[inline]
    pub fn child(self, segment: &[u8]) -> Option<Self> {
        match self {
            Self::Branch(branch) => branch.children.get(segment).map(Node::value),
            Self::Written(sheet, token) => match self.kind() {
                Kind::Object => sheet.document.member(token, segment),
                Kind::Array => sheet.document.item(token, path::index(segment)?),
                _ => None,
            }
            .map(|token| Self::Written(sheet, token)),
        }
    }

    #[inline]
    pub fn get(self, path: &[u8]) -> Option<Self> {
        path::segments(path).try_fold(self, |value, segment| value.child(&segment))
    }

    /// The values in it, in no particular order.
    pub fn children(self) -> impl Iterator<Item = Self> + 'a {
        let (written, branch) = match self {
            Self::Written(sheet, token) => (Some((sheet, token)), None),
            Self::Branch(branch) => (None, Some(branch)),
        };
        let written = written.into_iter().flat_map(|(sheet, token)| {
            let tape = sheet.tape();
            tape.keys(token).map(|key| key + 1).chain(tape.items(token)).map(move |token| Self::Written(sheet, token))
        });
        written.chain(branch.into_iter().flat_map(|branch| branch.children.values().map(Node::value)))
    }

    /// The values in it, each with its key or index.
    pub fn entries(self) -> Box<dyn Iterator<Item = (Cow<'a, [u8]>, Self)> + 'a> {
        match self {
            Self::Branch(branch) => {
                Box::new(branch.children.iter().map(|(key, node)| (Cow::Borrowed(&**key), node.value())))
            }
            Self::Written(sheet, token) if self.kind() == Kind::Object => Box::new(
                sheet.tape().keys(token).map(move |key| (sheet.tape().bytes(key), Self::Written(sheet, key + 1))),
            ),
            Self::Written(..) => {
                Box::new(self.children().enumerate().map(|(at, item)| (at.to_string().into_bytes().into(), item)))
            }
        }
    }

    /// Whether every path that leads somewhere in `other` does so in this too.
    pub fn covers(self, other: Value<'_>) -> bool {
        let mut pairs = vec![(self, other)];
        while let Some((ours, theirs)) = pairs.pop() {
            for (key, theirs) in theirs.entries() {
                let Some(ours) = ours.child(&key) else { return false };
                pairs.extend(theirs.kind().is_container().then_some((ours, theirs)));
            }
        }
        true
    }
}

#[derive(Debug, Clone, Default)]
pub struct Data {
    /// `None` is the empty object that a surface starts with.
    root: Option<Node>,
}

impl Data {
    /// About how many bytes one opened container takes.
    pub const BRANCH_WEIGHT: u64 = 448;
    const ENTRY_WEIGHT: u64 = 80;

    #[inline]
    pub fn root(&self) -> Value<'_> {
        static EMPTY: Branch = Branch { children: BTreeMap::new(), length: None, turn: 0 };
        self.root.as_ref().map_or(Value::Branch(&EMPTY), Node::value)
    }

    /// What a renderer would make of a write. Unless `known`, a container that is missing may be of either kind.
    pub fn probe(&self, path: &[u8], known: bool) -> Result<Option<Gap>, Obstacle> {
        let (mut at, mut gap) = (Some(self.root()), None);
        for (depth, segment) in path::segments(path).enumerate() {
            let index = path::index(&segment);
            let length = match at.map_or(Kind::Null, Value::kind) {
                Kind::Null => index.filter(|_| known).map(|_| 0),
                Kind::Array | Kind::Object => at.and_then(Value::length),
                kind => return Err(Obstacle::Primitive(depth, kind)),
            };
            match (length, index) {
                (Some(_), None) => return Err(Obstacle::NotAnIndex(depth)),
                (Some(_), Some(index)) if index > path::MAX_INDEX => return Err(Obstacle::TooFar(depth)),
                (Some(length), Some(index)) if index > length => gap = gap.or(Some(Gap { depth, length, index })),
                _ => {}
            }
            at = at.and_then(|value| value.child(&segment));
        }
        Ok(gap)
    }

    /// Writes a value, or with `None` deletes one. The write must have passed [`Data::probe`]. Gives the bytes that
    /// opening containers took.
    pub fn write(&mut self, path: &[u8], value: Option<(Arc<Sheet>, Index)>, turn: u64, known: bool) -> u64 {
        let value = value.map(|(sheet, token)| Node::Written(sheet, token));
        let mut segments = path::segments(path).peekable();
        if segments.peek().is_none() {
            self.root = value.filter(|node| node.value().kind() != Kind::Null);
            return 0;
        }
        if value.is_none() && self.root().get(path).is_none() {
            return 0;
        }
        let empty =
            |segment: &[u8]| Branch { length: path::index(segment).filter(|_| known).map(|_| 0), ..Branch::default() };
        let mut node = self.root.get_or_insert_with(|| Node::Branch(Box::default()));
        let mut weight = 0;
        while let Some(segment) = segments.next() {
            let was_open = matches!(node, Node::Branch(branch) if !branch.children.is_empty());
            let branch = node.open(|| empty(&segment));
            weight += Self::ENTRY_WEIGHT + if was_open { 0 } else { Self::branch_weight(branch) };
            branch.turn = turn;
            if let (Some(length), Some(index)) = (&mut branch.length, path::index(&segment)) {
                *length = index.saturating_add(1).max(*length);
            }
            let key = Key::from(&*segment);
            let Some(next) = segments.peek() else {
                _ = match value {
                    Some(value) => branch.children.insert(key, value),
                    None => branch.children.remove(&key),
                };
                break;
            };
            node = branch.children.entry(key).or_insert_with(|| Node::Branch(Box::new(empty(next))));
        }
        weight
    }

    fn branch_weight(branch: &Branch) -> u64 {
        Self::BRANCH_WEIGHT + branch.children.len() as u64 * Self::ENTRY_WEIGHT
    }

    /// The bytes that it keeps, with each use of a sheet weighed by `sheet`.
    pub fn weight(&self, sheet: &mut impl FnMut(&Sheet) -> u64) -> u64 {
        let (mut total, mut stack) = (0, vec![self.root()]);
        while let Some(value) = stack.pop() {
            total += match value {
                Value::Written(written, _) => sheet(written),
                Value::Branch(branch) => {
                    stack.extend(value.children());
                    Self::branch_weight(branch)
                }
            };
        }
        total
    }
}
