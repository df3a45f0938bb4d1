//! Reading the data model.

use std::{borrow::Cow, sync::LazyLock};

use super::{Branch, StoredValue};
use crate::{
    json::{Index, Kind},
    protocol::path,
};

/// A value in the data model.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Written(&'a StoredValue, Index),
    Branch(&'a Branch),
}

impl StoredValue {
    pub fn value(&self) -> Value<'_> {
        Value::Written(self, 0)
    }

    /// What a segment of a path leads to from the value at a token.
    #[inline]
    pub(super) fn child(&self, token: Index, segment: &[u8]) -> Option<Index> {
        match self.document.tape().token(token).kind {
            Kind::Object => self.document.member(token, segment),
            Kind::Array => self.document.item(token, path::index(segment)?),
            _ => None,
        }
    }

    /// About how many bytes it keeps.
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.document.weight()
    }

    /// About how many bytes go when the value at a token does. A part frees none, as the whole stays.
    pub(super) fn own_weight(&self, token: Index) -> usize {
        if token == 0 { self.weight() } else { 0 }
    }
}

impl<'a> Value<'a> {
    /// An object with nothing in it.
    pub fn empty() -> Self {
        static EMPTY: LazyLock<Branch> = LazyLock::new(Branch::default);
        Self::Branch(&EMPTY)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Written(stored, token) => stored.document.tape().token(token).kind,
            Self::Branch(Branch {
                length: Some(_), ..
            }) => Kind::Array,
            Self::Branch(_) => Kind::Object,
        }
    }

    /// What it says, if it is a string.
    #[inline(always)]
    pub fn string(self) -> Option<Cow<'a, [u8]>> {
        let Self::Written(stored, token) = self else {
            return None;
        };
        let tape = stored.document.tape();
        (tape.token(token).kind == Kind::String).then(|| tape.bytes(token))
    }

    /// The string that its text starts with. JavaScript makes text of a list by joining its items.
    pub fn leading_string(mut self) -> Option<Cow<'a, [u8]>> {
        while self.kind() == Kind::Array {
            self = self.child(b"0")?;
        }
        self.string()
    }

    /// Its JSON text, unless something has been written within it.
    pub fn json(self) -> Option<&'a [u8]> {
        match self {
            Self::Written(stored, 0) => Some(stored.document.text()),
            Self::Written(stored, token) => Some(stored.document.tape().raw(token)),
            Self::Branch(_) => None,
        }
    }

    /// Its length, if it is an array.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Written(stored, token) => {
                (self.kind() == Kind::Array).then(|| stored.document.item_count(token))
            }
            Self::Branch(branch) => branch.length,
        }
    }

    /// An upper bound on how many values are directly in it.
    #[inline]
    pub fn most_children(self) -> usize {
        match self {
            Self::Written(stored, token) => {
                (stored.document.tape().token(token).next - token - 1) as usize
            }
            Self::Branch(branch) => {
                branch.changes.len() + branch.base().map_or(0, Self::most_children)
            }
        }
    }

    /// The last turn that wrote to it.
    pub fn turn(self) -> u64 {
        match self {
            Self::Written(stored, _) => stored.turn,
            Self::Branch(branch) => branch.turn,
        }
    }

    #[inline(always)]
    pub fn child(self, segment: &[u8]) -> Option<Self> {
        let (stored, token) = match self {
            Self::Written(stored, token) => (stored, token),
            Self::Branch(branch) => match (branch.change(segment), &branch.base) {
                (Some(changed), _) => return changed.value(),
                (None, Some((stored, token))) => (&**stored, *token),
                (None, None) => return None,
            },
        };
        Some(Self::Written(stored, stored.child(token, segment)?))
    }

    pub fn get(mut self, path: &[u8]) -> Option<Self> {
        for segment in path::segments(path) {
            self = self.child(&segment)?;
        }
        Some(self)
    }

    /// Hands over the values in it, in the order of [`Value::entries`].
    #[inline]
    pub fn each_child(self, mut visit: impl FnMut(Self)) {
        let Self::Written(stored, token) = self else {
            return self.entries().for_each(|(_, value)| visit(value));
        };
        let tape = stored.document.tape();
        for key in tape.keys(token) {
            visit(Self::Written(stored, key + 1));
        }
        for item in tape.items(token) {
            visit(Self::Written(stored, item));
        }
    }

    /// The values in it, each with its key or index, oldest first.
    pub fn entries(self) -> Box<dyn Iterator<Item = (Cow<'a, [u8]>, Self)> + 'a> {
        match self {
            Self::Branch(branch) => {
                let base = branch.base();
                let old = base
                    .into_iter()
                    .flat_map(Self::entries)
                    .filter_map(|(key, value)| match branch.change(&key) {
                        Some(changed) => Some((key, changed.value()?)),
                        None => Some((key, value)),
                    });
                let is_new = move |key: &[u8]| base.is_none_or(|base| base.child(key).is_none());
                let new = branch.changes.iter().filter(move |(key, _)| is_new(key));
                Box::new(old.chain(
                    new.filter_map(|(key, node)| Some((Cow::Borrowed(&**key), node.value()?))),
                ))
            }
            Self::Written(stored, token) => {
                let tape = stored.document.tape();
                let members = tape.keys(token).map(move |key| (tape.bytes(key), key + 1));
                let items = tape
                    .items(token)
                    .enumerate()
                    .map(|(at, item)| (at.to_string().into_bytes().into(), item));
                Box::new(
                    members
                        .chain(items)
                        .map(move |(key, token)| (key, Self::Written(stored, token))),
                )
            }
        }
    }

    /// Whether every path that leads somewhere in `other` does so in this too.
    pub fn covers(self, other: Value<'_>) -> bool {
        if other.most_children() == 0 {
            return true;
        }
        let mut pairs = vec![(self, other)];
        while let Some((ours, theirs)) = pairs.pop() {
            for (key, theirs) in theirs.entries() {
                let Some(ours) = ours.child(&key) else {
                    return false;
                };
                if theirs.kind().is_container() {
                    pairs.push((ours, theirs));
                }
            }
        }
        true
    }
}
