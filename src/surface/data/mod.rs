//! The data model.
//!
//! A written value stays as tokens in its sheet. A container that a later write passes through becomes a branch, which
//! holds only what has changed in it. So a write costs its path, and one far past the end of an array costs one entry.

mod saved;

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use indexmap::{Equivalent, IndexMap};
pub use saved::SavedValue;

use super::{Sheet, path};
use crate::json::{Index, Kind, same};

type Key = smallvec::SmallVec<[u8; 16]>;

/// A key to look for, which is compared with no call.
#[derive(Hash)]
struct Wanted<'a>(&'a [u8]);

impl Equivalent<Key> for Wanted<'_> {
    #[inline(always)]
    fn equivalent(&self, key: &Key) -> bool {
        same(self.0, key)
    }
}

#[derive(Debug, Clone)]
enum Node {
    Written(Arc<Sheet>, Index),
    Branch(Box<Branch>),
    /// Hides what a branch's base has under the same key.
    Deleted,
}

#[derive(Debug, Clone, Default)]
pub struct Branch {
    /// The container as it was written.
    base: Option<(Arc<Sheet>, Index)>,
    /// What has been written in it since.
    changes: IndexMap<Key, Node, foldhash::fast::RandomState>,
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
    fn value(&self) -> Option<Value<'_>> {
        match self {
            Self::Written(sheet, token) => Some(Value::Written(sheet, *token)),
            Self::Branch(branch) => Some(Value::Branch(branch)),
            Self::Deleted => None,
        }
    }

    /// Makes this a branch, with the children that it had. Anything but a container becomes an empty one of `length`.
    #[inline]
    fn open(&mut self, length: Option<usize>) -> &mut Branch {
        if let Self::Written(sheet, token) = self {
            let value = Value::Written(sheet, *token);
            let base = value.kind().is_container().then(|| (sheet.clone(), *token));
            let length = if base.is_some() {
                value.length()
            } else {
                length
            };
            *self = Self::Branch(Box::new(Branch {
                base,
                length,
                ..Branch::default()
            }));
        } else if let Self::Deleted = self {
            *self = Self::Branch(Box::new(Branch {
                length,
                ..Branch::default()
            }));
        }
        match self {
            Self::Branch(branch) => branch,
            _ => unreachable!("it was opened above"),
        }
    }
}

impl Branch {
    #[inline]
    fn base(&self) -> Option<Value<'_>> {
        self.base
            .as_ref()
            .map(|(sheet, token)| Value::Written(sheet, *token))
    }

    #[inline]
    fn base_child(&self, key: &[u8]) -> Option<Value<'_>> {
        self.base
            .as_ref()
            .and_then(|(sheet, token)| Some(Value::Written(sheet, sheet.child(*token, key)?)))
    }

    /// The child under a key, to be written to. One that is missing is made as an empty branch of `length`.
    #[inline]
    fn child_mut(&mut self, key: &[u8], length: Option<usize>) -> &mut Node {
        let at = self.changes.get_index_of(&Wanted(key)).unwrap_or_else(|| {
            let empty = || {
                Node::Branch(Box::new(Branch {
                    length,
                    ..Branch::default()
                }))
            };
            self.changes
                .insert_full(
                    Key::from_slice(key),
                    self.written(key).unwrap_or_else(empty),
                )
                .0
        });
        &mut self.changes[at]
    }

    fn written(&self, key: &[u8]) -> Option<Node> {
        self.base.as_ref().and_then(|(sheet, token)| {
            Some(Node::Written(sheet.clone(), sheet.child(*token, key)?))
        })
    }

    fn set(&mut self, key: &[u8], value: Node) {
        match self.changes.get_mut(&Wanted(key)) {
            Some(old) => *old = value,
            None => _ = self.changes.insert(Key::from_slice(key), value),
        }
    }

    fn delete(&mut self, key: &[u8]) {
        if self.base_child(key).is_some() {
            self.set(key, Node::Deleted);
        } else {
            self.changes.swap_remove(key);
        }
    }

    fn weight(&self) -> u64 {
        Data::BRANCH_WEIGHT + self.changes.len() as u64 * Data::ENTRY_WEIGHT
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Written(sheet, token) => sheet.tape().token(token).kind,
            Self::Branch(Branch {
                length: Some(_), ..
            }) => Kind::Array,
            Self::Branch(_) => Kind::Object,
        }
    }

    /// What it says, if it is a string.
    pub fn string(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Written(sheet, token) if self.kind() == Kind::String => {
                Some(sheet.tape().bytes(token))
            }
            _ => None,
        }
    }

    /// Its length, if it is an array.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Written(sheet, token) => {
                (self.kind() == Kind::Array).then(|| sheet.document.item_count(token))
            }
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

    #[inline(always)]
    pub fn child(self, segment: &[u8]) -> Option<Self> {
        match self {
            Self::Written(sheet, token) => sheet
                .child(token, segment)
                .map(|token| Self::Written(sheet, token)),
            Self::Branch(branch) => match branch.changes.get(&Wanted(segment)) {
                Some(changed) => changed.value(),
                None => branch.base_child(segment),
            },
        }
    }

    pub fn get(mut self, path: &[u8]) -> Option<Self> {
        for segment in path::segments(path) {
            self = self.child(&segment)?;
        }
        Some(self)
    }

    /// Adds the values in it to a list, in the order of [`Value::entries`].
    pub fn list_children(self, list: &mut Vec<Self>) {
        match self {
            Self::Written(sheet, token) => {
                let tape = sheet.tape();
                list.extend(tape.keys(token).map(|key| Self::Written(sheet, key + 1)));
                list.extend(tape.items(token).map(|item| Self::Written(sheet, item)));
            }
            // The items of an array can be changed in place, and need no keys made for them.
            Self::Branch(branch) if branch.length.is_some() => {
                let mut written = Vec::new();
                if let Some(base) = branch.base() {
                    base.list_children(&mut written);
                }
                let mut items: Vec<_> = written.into_iter().map(Some).collect();
                let written = items.len();
                for (key, node) in &branch.changes {
                    match path::index(key).filter(|&index| index < written) {
                        Some(index) => items[index] = node.value(),
                        None => items.push(node.value()),
                    }
                }
                list.extend(items.into_iter().flatten());
            }
            Self::Branch(_) => list.extend(self.entries().map(|(_, value)| value)),
        }
    }

    /// The values in it, each with its key or index, oldest first.
    pub fn entries(self) -> Box<dyn Iterator<Item = (Cow<'a, [u8]>, Self)> + 'a> {
        match self {
            Self::Branch(branch) => {
                let old = branch
                    .base()
                    .into_iter()
                    .flat_map(Self::entries)
                    .map(|(key, _)| key);
                let new = branch
                    .changes
                    .keys()
                    .filter(|key| branch.base_child(key).is_none());
                let keys = old.chain(new.map(|key| Cow::Borrowed(&**key)));
                Box::new(keys.filter_map(move |key| self.child(&key).map(|value| (key, value))))
            }
            Self::Written(sheet, token) => {
                let tape = sheet.tape();
                let members = tape.keys(token).map(move |key| (tape.bytes(key), key + 1));
                let items = tape
                    .items(token)
                    .enumerate()
                    .map(|(at, item)| (at.to_string().into_bytes().into(), item));
                Box::new(
                    members
                        .chain(items)
                        .map(move |(key, token)| (key, Self::Written(sheet, token))),
                )
            }
        }
    }

    /// Whether every path that leads somewhere in `other` does so in this too.
    pub fn covers(self, other: Value<'_>) -> bool {
        let mut pairs = vec![(self, other)];
        while let Some((ours, theirs)) = pairs.pop() {
            for (key, theirs) in theirs.entries() {
                let Some(ours) = ours.child(&key) else {
                    return false;
                };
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
    const BRANCH_WEIGHT: u64 = 320;
    const ENTRY_WEIGHT: u64 = 80;

    #[inline]
    pub fn root(&self) -> Value<'_> {
        static EMPTY: LazyLock<Branch> = LazyLock::new(Branch::default);
        self.root
            .as_ref()
            .and_then(Node::value)
            .unwrap_or_else(|| Value::Branch(&EMPTY))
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
                (Some(_), Some(index)) if index > path::MAX_INDEX => {
                    return Err(Obstacle::TooFar(depth));
                }
                (Some(length), Some(index)) if index > length => {
                    gap = gap.or(Some(Gap {
                        depth,
                        length,
                        index,
                    }))
                }
                _ => {}
            }
            at = at.and_then(|value| value.child(&segment));
        }
        Ok(gap)
    }

    /// Writes a value, or with `None` deletes one. The write must have passed [`Data::probe`]. Gives the bytes that
    /// opening containers took.
    pub fn write(&mut self, path: &[u8], value: Option<Arc<Sheet>>, turn: u64, known: bool) -> u64 {
        let value = value.map(|sheet| Node::Written(sheet, 0));
        let mut segments = path::segments(path);
        let Some(mut segment) = segments.next() else {
            self.root =
                value.filter(|node| node.value().is_some_and(|value| value.kind() != Kind::Null));
            return 0;
        };
        if value.is_none() && self.root().get(path).is_none() {
            return 0;
        }
        // A container that is missing is made an array if it is to be given an index.
        let empty = |index: Option<usize>| index.filter(|_| known).map(|_| 0);
        let mut node = self
            .root
            .get_or_insert_with(|| Node::Branch(Box::default()));
        let (mut index, mut weight) = (path::index(&segment), 0);
        loop {
            let branch = node.open(empty(index));
            weight += Self::ENTRY_WEIGHT
                + if branch.changes.is_empty() {
                    Self::BRANCH_WEIGHT
                } else {
                    0
                };
            branch.turn = turn;
            if let (Some(length), Some(index)) = (&mut branch.length, index) {
                *length = index.saturating_add(1).max(*length);
            }
            let Some(next) = segments.next() else {
                match value {
                    Some(value) => branch.set(&segment, value),
                    None => branch.delete(&segment),
                }
                return weight;
            };
            index = path::index(&next);
            (node, segment) = (branch.child_mut(&segment, empty(index)), next);
        }
    }

    /// The bytes that it keeps, with each use of a sheet weighed by `sheet`.
    pub fn weight(&self, sheet: &mut impl FnMut(&Sheet) -> u64) -> u64 {
        let (mut total, mut stack) = (0, vec![self.root()]);
        while let Some(value) = stack.pop() {
            total += match value {
                Value::Written(written, _) => sheet(written),
                Value::Branch(branch) => {
                    stack.extend(
                        branch
                            .changes
                            .values()
                            .filter_map(Node::value)
                            .chain(branch.base()),
                    );
                    branch.weight()
                }
            };
        }
        total
    }
}
