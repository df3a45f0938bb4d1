//! The data model.
//!
//! A written value stays as the tokens that it was read as. A container that a later write passes
//! through becomes a *branch*, which holds only what has changed in it. So a write costs its path,
//! and one far past the end of an array, or a deletion from a long one, costs one entry.

mod saved;
mod value;

use std::sync::Arc;

use indexmap::{Equivalent, IndexMap};
use smallvec::SmallVec;

pub use value::Value;

use crate::{
    json::{Document, Index, Kind, same},
    protocol::path::{self, Path},
};

/// A value that a message has written.
#[derive(Debug)]
pub struct StoredValue {
    pub document: Document,
    pub turn: u64,
}

type Key = SmallVec<u8, 16>;

/// A key to look for, which is compared with no call.
#[derive(Hash)]
struct Wanted<'a>(&'a [u8]);

impl Equivalent<Key> for Wanted<'_> {
    #[inline(always)]
    fn equivalent(&self, key: &Key) -> bool {
        same(self.0, key)
    }
}

#[derive(Debug, Default)]
enum Node {
    Written(Arc<StoredValue>, Index),
    Branch(Box<Branch>),
    /// Nothing. It hides what a branch's base has under the same key.
    #[default]
    Absent,
}

#[derive(Debug, Default)]
pub struct Branch {
    /// The container as it was written.
    base: Option<(Arc<StoredValue>, Index)>,
    /// What has been written in it since.
    changes: IndexMap<Key, Node, foldhash::fast::RandomState>,
    /// An array's length, holes included. `None` for an object.
    length: Option<usize>,
    /// The last turn that wrote anything in it.
    turn: u64,
}

/// Why a renderer would throw on a write. Each holds the number of segments that lead there.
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

/// How to take back one write.
#[derive(Debug)]
pub struct Undo {
    pub path: Path,
    /// The length and the turn of each branch that was there to be passed through.
    passed: SmallVec<(Option<usize>, u64), 4>,
    /// What the last of them, or else the top, held where the path goes on.
    replaced: Replaced,
}

#[derive(Debug)]
enum Replaced {
    Nothing,
    Node(Node),
    /// The entry was taken from this place among the changes.
    Entry(usize, Node),
}

impl Undo {
    /// About how many bytes are freed when the write is made final.
    pub(super) fn freed(&self) -> usize {
        match &self.replaced {
            Replaced::Nothing => 0,
            Replaced::Node(old) | Replaced::Entry(_, old) => old.own_weight(),
        }
    }
}

impl Node {
    #[inline]
    fn value(&self) -> Option<Value<'_>> {
        match self {
            Self::Written(stored, token) => Some(Value::Written(stored, *token)),
            Self::Branch(branch) => Some(Value::Branch(branch)),
            Self::Absent => None,
        }
    }

    /// About how many bytes go when it does.
    fn own_weight(&self) -> usize {
        match self {
            Self::Written(stored, token) => stored.own_weight(*token),
            Self::Branch(branch) => branch.own_weight(),
            Self::Absent => 0,
        }
    }

    /// A branch with the same children. For anything but a container, an empty one of `length`.
    fn opened(&self, length: Option<usize>) -> Branch {
        match (self, self.value()) {
            (Self::Written(stored, token), Some(value)) if value.kind().is_container() => Branch {
                base: Some((stored.clone(), *token)),
                length: value.length(),
                ..Branch::default()
            },
            _ => Branch {
                length,
                ..Branch::default()
            },
        }
    }
}

impl Branch {
    /// About how many bytes an opened container takes, and each change in it.
    const WEIGHT: usize = 320;
    const ENTRY_WEIGHT: usize = 80;
    const FEW: usize = 4;

    /// About how many bytes go when it does.
    #[inline(never)]
    fn own_weight(&self) -> usize {
        let mut total = 0;
        let mut stack: SmallVec<_, 8> = SmallVec::from([Value::Branch(self)]);
        while let Some(value) = stack.pop() {
            match value {
                Value::Written(stored, token) => total += stored.own_weight(token),
                Value::Branch(branch) => {
                    total += Self::WEIGHT + branch.changes.len() * Self::ENTRY_WEIGHT;
                    stack.extend(branch.changes.values().filter_map(Node::value));
                    stack.extend(branch.base());
                }
            }
        }
        total
    }

    #[inline]
    fn base(&self) -> Option<Value<'_>> {
        self.base
            .as_ref()
            .map(|(stored, token)| Value::Written(stored, *token))
    }

    /// The place of a key among the changes. Most branches have so few that hashing would cost more.
    #[inline(always)]
    fn position(&self, key: &[u8]) -> Option<usize> {
        if self.changes.len() > Self::FEW {
            return self.changes.get_index_of(&Wanted(key));
        }
        self.changes.keys().position(|other| **other == *key)
    }

    #[inline(always)]
    fn change(&self, key: &[u8]) -> Option<&Node> {
        Some(&self.changes[self.position(key)?])
    }

    fn base_child(&self, key: &[u8]) -> Node {
        let child = self.base.as_ref().and_then(|(stored, token)| {
            Some(Node::Written(stored.clone(), stored.child(*token, key)?))
        });
        child.unwrap_or_default()
    }

    fn note_write(&mut self, key: &[u8], turn: u64) {
        self.turn = turn;
        if let Some(length) = &mut self.length
            && let Some(index) = path::index(key)
        {
            *length = index.saturating_add(1).max(*length);
        }
    }

    /// `at` is the key's place among the changes.
    #[inline]
    fn put(&mut self, key: &[u8], at: Option<usize>, node: Node) -> Replaced {
        if matches!(node, Node::Absent) && matches!(self.base_child(key), Node::Absent) {
            let removed = self.changes.swap_remove_full(&Wanted(key));
            return removed.map_or(Replaced::Nothing, |(at, _, old)| Replaced::Entry(at, old));
        }
        match at {
            Some(at) => Replaced::Node(std::mem::replace(&mut self.changes[at], node)),
            None => {
                self.changes.insert(Key::from(key), node);
                Replaced::Nothing
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Data {
    /// `Absent` is the empty object that a surface starts with.
    root: Node,
    /// An upper bound on the bytes that it keeps.
    weight: usize,
}

/// What a write leaves at the end of its path.
pub struct Written {
    /// `None` deletes.
    pub value: Option<Arc<StoredValue>>,
    pub turn: u64,
    /// Whether all the data is known. If not, a container that is missing may be of either kind.
    pub is_all_known: bool,
}

impl Data {
    #[inline]
    pub fn root(&self) -> Value<'_> {
        self.root.value().unwrap_or_else(Value::empty)
    }

    /// What a renderer would make of a write.
    pub fn probe(&self, path: &[u8], is_all_known: bool) -> Result<Option<Gap>, Obstacle> {
        let mut at = Some(self.root());
        let mut gap = None;
        let mut segments = path::segments(path);
        let mut depth = 0;
        while let Some(segment) = segments.next() {
            let index = path::index(&segment);
            let length = match at.map_or(Kind::Null, Value::kind) {
                Kind::Null => index.filter(|_| is_all_known).map(|_| 0),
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
                    }));
                }
                _ => {}
            }
            // What is there now makes no difference.
            if segments.rest().is_empty() {
                break;
            }
            at = at.and_then(|value| value.child(&segment));
            depth += 1;
        }
        Ok(gap)
    }

    /// Writes or deletes. A deletion must be of something that is there, or of the top.
    pub(super) fn write(&mut self, path: &[u8], written: Written) -> Undo {
        let Written {
            value,
            turn,
            is_all_known,
        } = written;
        self.weight += value.as_deref().map_or(0, StoredValue::weight);
        let new = value.map_or(Node::Absent, |value| Node::Written(value, 0));
        let mut undo = Undo {
            path: Path::from(path),
            passed: SmallVec::new(),
            replaced: Replaced::Nothing,
        };
        if path::is_top(path) {
            let is_null = new.value().is_some_and(|new| new.kind() == Kind::Null);
            let new = if is_null { Node::Absent } else { new };
            undo.replaced = Replaced::Node(std::mem::replace(&mut self.root, new));
            return undo;
        }
        self.weight += Branch::ENTRY_WEIGHT;
        let weight = &mut self.weight;
        let mut grow = |old: &Node, rest: path::Segments<'_>, new| {
            let rest: SmallVec<_, 4> = rest.collect();
            grown(old, &rest, new, turn, is_all_known, weight)
        };
        // The top is an object, whatever its first key looks like.
        if matches!(self.root, Node::Absent) {
            self.root = Node::Branch(Box::default());
        }
        let mut rest = path::segments(path);
        let mut branch = match &mut self.root {
            Node::Branch(branch) => branch,
            root => {
                let new = grow(root, rest, new);
                undo.replaced = Replaced::Node(std::mem::replace(root, new));
                return undo;
            }
        };
        while let Some(key) = rest.next() {
            undo.passed.push((branch.length, branch.turn));
            branch.note_write(&key, turn);
            let at = branch.position(&key);
            let is_last = path::is_top(rest.rest());
            let Some(at) =
                at.filter(|&at| !is_last && matches!(branch.changes[at], Node::Branch(_)))
            else {
                let new = match at {
                    _ if is_last => new,
                    Some(at) => grow(&branch.changes[at], rest, new),
                    None => grow(&branch.base_child(&key), rest, new),
                };
                undo.replaced = branch.put(&key, at, new);
                break;
            };
            let Node::Branch(inner) = &mut branch.changes[at] else {
                break;
            };
            branch = inner;
        }
        undo
    }

    pub(super) fn undo(
        &mut self,
        Undo {
            path,
            passed,
            replaced,
        }: Undo,
    ) {
        let mut node = &mut self.root;
        let count = passed.len();
        for (depth, (key, (length, turn))) in path::segments(&path).zip(passed).enumerate() {
            let Node::Branch(branch) = node else { return };
            branch.length = length;
            branch.turn = turn;
            if depth + 1 == count {
                return match replaced {
                    Replaced::Nothing => _ = branch.changes.swap_remove(&Wanted(&key)),
                    Replaced::Node(old) => _ = branch.changes.insert(Key::from(&*key), old),
                    Replaced::Entry(at, old) => {
                        let (last, _) = branch.changes.insert_full(Key::from(&*key), old);
                        branch.changes.swap_indices(at, last);
                    }
                };
            }
            let Some(inner) = branch.changes.get_mut(&Wanted(&key)) else {
                return;
            };
            node = inner;
        }
        if let Replaced::Node(old) = replaced {
            *node = old;
        }
    }

    /// An upper bound on the bytes that it keeps. It only grows, until [`Data::weigh`].
    pub(super) fn weight(&self) -> usize {
        self.weight
    }

    pub(super) fn weigh(&mut self) {
        let mut shared = hashbrown::HashSet::new();
        let mut weight_once = |stored: &Arc<StoredValue>| {
            let is_first = Arc::strong_count(stored) == 1 || shared.insert(Arc::as_ptr(stored));
            if is_first { stored.weight() } else { 0 }
        };
        let mut total = 0;
        let mut open = Vec::new();
        let mut next = Some(&self.root);
        while next.is_some() || open.pop().is_some() {
            match next {
                Some(Node::Written(stored, _)) => total += weight_once(stored),
                Some(Node::Branch(branch)) => {
                    total += Branch::WEIGHT + branch.changes.len() * Branch::ENTRY_WEIGHT;
                    if let Some((stored, _)) = &branch.base {
                        total += weight_once(stored);
                    }
                    open.push(branch.changes.values());
                }
                Some(Node::Absent) | None => {}
            }
            next = open.last_mut().and_then(Iterator::next);
        }
        self.weight = total;
    }
}

/// What takes the place of `old`, which is no branch, once `new` is written at a path within it.
fn grown(
    old: &Node,
    segments: &[std::borrow::Cow<'_, [u8]>],
    mut new: Node,
    turn: u64,
    is_all_known: bool,
    weight: &mut usize,
) -> Node {
    let mut branches: SmallVec<Box<Branch>, 4> = SmallVec::new();
    let mut inner = None;
    for key in segments {
        // A container that is missing is made an array if it is to be given an index.
        let length = path::index(key).filter(|_| is_all_known).map(|_| 0);
        let mut branch = inner.as_ref().unwrap_or(old).opened(length);
        branch.note_write(key, turn);
        if branches.len() + 1 < segments.len() {
            inner = Some(branch.base_child(key));
        }
        branches.push(Box::new(branch));
        *weight += Branch::WEIGHT + Branch::ENTRY_WEIGHT;
    }
    for (mut branch, key) in branches.into_iter().zip(segments).rev() {
        branch.put(key, None, new);
        new = Node::Branch(branch);
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::testing::{Bench, shown};

    #[test]
    fn each_write_is_taken_back_exactly() {
        let mut bench = Bench::new();
        bench.write("", Some(r#"{"a":[1,2],"b":{"c":3}}"#));
        let writes = [
            ("/a/0", None),
            ("/a/5/x", Some("4")),
            ("/d", Some("5")),
            ("/e", Some("6")),
            ("/d", None),
            ("/b/c", Some("[]")),
            ("/b/c/0", Some("7")),
            ("", Some("{}")),
        ];
        for (path, value) in writes {
            let before = shown(bench.data());
            bench.try_writing(path, value);
            assert_eq!(shown(bench.data()), before, "{path}");
            bench.write(path, value);
            assert_ne!(shown(bench.data()), before, "{path}");
        }
    }

    #[test]
    fn a_deleted_item_leaves_a_hole() {
        let mut bench = Bench::new();
        bench.write("/a", Some("[1,2,3]"));
        bench.write("/a/1", None);
        assert_eq!(shown(bench.data()), "{a:[3]{0:1,2:3}}");
    }

    #[test]
    fn a_write_is_probed_as_the_renderer_would_make_it() {
        let mut bench = Bench::new();
        bench.write("", Some(r#"{"a":[1]}"#));
        let probe = |path: &str| bench.surface().data().probe(path.as_bytes(), true);
        assert_eq!(probe("/a/1"), Ok(None));
        assert_eq!(
            probe("/b/2"),
            Ok(Some(Gap {
                depth: 1,
                length: 0,
                index: 2
            }))
        );
        assert_eq!(probe("/a/x"), Err(Obstacle::NotAnIndex(1)));
        assert_eq!(probe("/a/0/x"), Err(Obstacle::Primitive(2, Kind::Number)));
    }
}
