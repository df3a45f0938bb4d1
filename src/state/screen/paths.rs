//! The paths that a surface's components read, as a tree, with a census of the data at each.
//!
//! A path under a template has a step that stands for every row. The tree and the data are always
//! walked together, and at each level through whichever has fewer children. So counting costs no
//! more than the data that it counts, however many paths there are, and a write recounts only what
//! it replaces.

use std::{borrow::Cow, ops::ControlFlow};

use super::class::{Census, Class, Classes};
use crate::{
    json::{Name, escape_segment, name::TAIL},
    protocol::path::{self, Path},
    state::{NONE, Value, interner::Interner},
};

pub type PathId = u32;

/// The name of the step to each row. It is not UTF-8, so no key has it.
const ROWS: &[u8] = b"\xFF";
/// This many children are always looked up in the data one by one.
const FEW: u32 = 8;

#[derive(Debug, Clone)]
pub struct PathNode {
    /// Its named children, newest first.
    first_child: PathId,
    next_sibling: PathId,
    child_count: u32,
    rows: PathId,
    census: Census,
    /// The classes that its watchers last heard of.
    told: Classes,
    is_touched: bool,
    /// The heads of the screen's lists of those that watch its classes, and its values.
    pub class_watchers: u32,
    pub value_watchers: u32,
}

#[derive(Debug, Default)]
pub struct PathTree {
    /// Each step, in the group of its parent.
    steps: Interner,
    nodes: Vec<PathNode>,
    /// The paths before this one have been counted.
    counted: PathId,
    /// The paths whose values a write has passed through or replaced.
    touched: Vec<PathId>,
}

/// The containers whose children have still to be counted.
type Waiting<'a> = smallvec::SmallVec<(PathId, Value<'a>), 16>;

/// One pass over tree and data.
#[derive(Clone, Copy)]
enum Pass {
    /// Counts in the paths from this one on, which are new.
    New(PathId),
    /// Counts every path in, or with -1 out, and notes it as touched.
    Write(i32),
}

impl PathTree {
    pub const TOP: PathId = 0;

    pub fn clear(&mut self) {
        self.steps.clear();
        self.nodes.clear();
        self.touched.clear();
        self.counted = 0;
        self.step(NONE, Name::ending(&[0; TAIL], 0));
    }

    pub fn weight(&self) -> usize {
        self.steps.weight() + size_of_val(&*self.nodes)
    }

    #[inline]
    pub fn node(&self, id: PathId) -> &PathNode {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn node_mut(&mut self, id: PathId) -> &mut PathNode {
        &mut self.nodes[id as usize]
    }

    #[inline]
    pub fn classes(&self, id: PathId) -> Classes {
        self.nodes
            .get(id as usize)
            .map_or_else(Classes::default, |node| node.census.classes)
    }

    /// The path that leads on from another.
    #[inline]
    pub fn intern(&mut self, mut from: PathId, path: Name<'_>) -> PathId {
        let mut segments = path::segments(path.bytes());
        while let Some(segment) = segments.next() {
            let name = match &segment {
                Cow::Borrowed(_) => path.part(segment.len(), segments.rest().len()),
                Cow::Owned(unescaped) => Name::of(unescaped),
            };
            from = self.step(from, name);
        }
        from
    }

    /// The path of each row of a list.
    pub fn intern_rows(&mut self, list: PathId) -> PathId {
        self.step(list, Name::of(ROWS))
    }

    pub fn find(&self, from: PathId, path: &[u8]) -> Option<PathId> {
        path::segments(path).try_fold(from, |at, segment| self.steps.find(at, &segment))
    }

    /// The paths outside any rows that a general one stands for, with `*` for any index.
    pub fn find_general(&self, general: &[u8]) -> Vec<PathId> {
        let mut found = vec![Self::TOP];
        for segment in path::segments(general) {
            for id in std::mem::take(&mut found) {
                if *segment == *b"*" {
                    found.extend(
                        self.children(id)
                            .filter(|&child| path::index(self.steps.name(child)).is_some()),
                    );
                }
                found.extend(self.steps.find(id, &segment));
            }
        }
        found
    }

    fn children(&self, id: PathId) -> impl Iterator<Item = PathId> {
        let mut next = self.node(id).first_child;
        std::iter::from_fn(move || {
            let child = next;
            next = self.nodes.get(child as usize)?.next_sibling;
            Some(child)
        })
    }

    pub fn parent(&self, id: PathId) -> PathId {
        self.steps.group(id)
    }

    #[inline(never)]
    fn step(&mut self, from: PathId, name: Name<'_>) -> PathId {
        let id = self.steps.intern(from, name);
        if (id as usize) < self.nodes.len() {
            return id;
        }
        let mut next_sibling = NONE;
        match self.nodes.get_mut(from as usize) {
            Some(parent) if name.bytes() == ROWS => parent.rows = id,
            Some(parent) => {
                next_sibling = std::mem::replace(&mut parent.first_child, id);
                parent.child_count += 1;
            }
            None => {}
        }
        self.nodes.push(PathNode {
            first_child: NONE,
            next_sibling,
            child_count: 0,
            rows: NONE,
            census: Census::default(),
            told: Classes::default(),
            is_touched: false,
            class_watchers: NONE,
            value_watchers: NONE,
        });
        id
    }

    /// The steps from the top down to a path.
    fn route(&self, id: PathId) -> Vec<&[u8]> {
        let upward = std::iter::successors(Some(id), |&id| {
            Some(self.parent(id)).filter(|&id| id != NONE)
        });
        let mut route: Vec<_> = upward
            .filter(|&id| id != Self::TOP)
            .map(|id| self.steps.name(id))
            .collect();
        route.reverse();
        route
    }

    /// A path's text, with `*` for rows.
    pub fn text(&self, id: PathId) -> Path {
        let mut text = Path::new();
        for step in self.route(id) {
            text.push(b'/');
            match step {
                ROWS => text.push(b'*'),
                name => text.extend(escape_segment(&String::from_utf8_lossy(name)).as_bytes()),
            }
        }
        text
    }

    /// The values that a path leads to. Where it runs along `focus`, only that row is taken.
    pub fn values<'a>(&self, id: PathId, data: Value<'a>, focus: &[u8]) -> Vec<Value<'a>> {
        let mut values = vec![data];
        let mut focus = Some(path::segments(focus));
        for step in self.route(id) {
            let key = match (step, focus.as_mut().and_then(Iterator::next)) {
                (ROWS, row) => row,
                (name, next) => {
                    focus = focus.filter(|_| next.is_some_and(|next| *next == *name));
                    Some(Cow::Borrowed(name))
                }
            };
            for value in std::mem::take(&mut values) {
                match &key {
                    Some(key) => values.extend(value.child(key)),
                    None => value.each_child(|row| values.push(row)),
                }
            }
        }
        values
    }

    /// Whether a test holds for a path and its value, or for any path within it and its own.
    pub fn any(
        &self,
        id: PathId,
        value: Value<'_>,
        test: &impl Fn(PathId, Value<'_>) -> bool,
    ) -> bool {
        let rows = Some(self.node(id).rows).filter(|&rows| rows != NONE);
        test(id, value)
            || value.entries().any(|(key, child)| {
                let mut next = self.steps.find(id, &key).into_iter().chain(rows);
                next.any(|next| self.any(next, child, test))
            })
    }

    /// Counts the paths that have been added since this was last done.
    #[inline]
    pub fn count_new(&mut self, data: Value<'_>) {
        let first = std::mem::replace(&mut self.counted, self.nodes.len() as PathId);
        if first == Self::TOP {
            self.count(Self::TOP, data, Pass::New(first));
            return;
        }
        let parents = (first..self.counted).map(|id| self.parent(id));
        let mut parents: Vec<_> = parents.filter(|&parent| parent < first).collect();
        parents.sort_unstable();
        parents.dedup();
        for parent in parents {
            for value in self.values(parent, data, b"") {
                self.count_within(parent, value, Pass::New(first));
            }
        }
    }

    /// Counts out, or in, all that a write to a path replaces or passes through.
    pub fn count_write(&mut self, data: Value<'_>, path: &[u8], change: i32) {
        self.count_along(Self::TOP, data, path::segments(path), change);
    }

    fn count_along(
        &mut self,
        id: PathId,
        value: Value<'_>,
        mut rest: path::Segments<'_>,
        change: i32,
    ) {
        let Some(key) = rest.next() else {
            return self.count(id, value, Pass::Write(change));
        };
        self.count_one(id, value, Pass::Write(change));
        let Some(child) = value.child(&key) else {
            return;
        };
        let rows = Some(self.node(id).rows).filter(|&rows| rows != NONE);
        for next in self.steps.find(id, &key).into_iter().chain(rows) {
            self.count_along(next, child, rest.clone(), change);
        }
    }

    /// Counts a value, and what is within it.
    fn count(&mut self, id: PathId, value: Value<'_>, pass: Pass) {
        self.count_one(id, value, pass);
        self.count_within(id, value, pass);
    }

    /// Data may be deeper than the call stack, so the containers that wait are kept on a list.
    fn count_within(&mut self, id: PathId, value: Value<'_>, pass: Pass) {
        let mut waiting = Waiting::new();
        self.count_children(id, value, pass, &mut waiting);
        while let Some((id, value)) = waiting.pop() {
            self.count_children(id, value, pass, &mut waiting);
        }
    }

    #[inline(always)]
    fn count_child<'a>(
        &mut self,
        id: PathId,
        value: Value<'a>,
        pass: Pass,
        waiting: &mut Waiting<'a>,
    ) {
        self.count_one(id, value, pass);
        let node = self.node(id);
        if node.first_child != NONE || node.rows != NONE {
            waiting.push((id, value));
        }
    }

    #[inline(never)]
    fn count_one(&mut self, id: PathId, value: Value<'_>, pass: Pass) {
        let node = &mut self.nodes[id as usize];
        match pass {
            Pass::New(_) => {
                node.census.count(Class::of(value), 1);
                node.told = node.census.classes;
            }
            Pass::Write(change) => {
                node.census.count(Class::of(value), change);
                if !std::mem::replace(&mut node.is_touched, true) {
                    self.touched.push(id);
                }
            }
        }
    }

    fn count_children<'a>(
        &mut self,
        id: PathId,
        value: Value<'a>,
        pass: Pass,
        waiting: &mut Waiting<'a>,
    ) {
        let first = if let Pass::New(first) = pass {
            first
        } else {
            0
        };
        let is_wanted = |id: PathId| id != NONE && id >= first;
        let PathNode {
            first_child, rows, ..
        } = *self.node(id);
        if is_wanted(rows) {
            value.each_child(|row| self.count_child(rows, row, pass, waiting));
        }
        if self.is_wider(id, value) {
            for (key, value) in value.entries() {
                if let Some(child) = self.steps.find(id, &key).filter(|&child| is_wanted(child)) {
                    self.count_child(child, value, pass, waiting);
                }
            }
            return;
        }
        let mut child = first_child;
        while is_wanted(child) {
            if let Some(value) = value.child(self.steps.name(child)) {
                self.count_child(child, value, pass, waiting);
            }
            child = self.node(child).next_sibling;
        }
    }

    /// Whether a path has more children than its value can have.
    #[inline]
    fn is_wider(&self, id: PathId, value: Value<'_>) -> bool {
        let count = self.node(id).child_count;
        count > FEW && count as usize > value.most_children()
    }

    /// The next path that a write has touched, and whether its classes have changed.
    pub fn take_touched(&mut self) -> Option<(PathId, bool)> {
        let id = self.touched.pop()?;
        let node = self.node_mut(id);
        node.is_touched = false;
        let told = std::mem::replace(&mut node.told, node.census.classes);
        Some((id, told != node.told))
    }

    /// Visits each path outside any rows where `old` has a value other than null and `new` has none.
    pub fn each_lost(
        &self,
        old: Value<'_>,
        new: Value<'_>,
        mut visit: impl FnMut(PathId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // For each level on the way down, the children that are left and what `new` has there.
        let mut levels = vec![(self.children_in(Self::TOP, old), Some(new))];
        while let Some((children, new)) = levels.last_mut() {
            let Some((id, old)) = children.next() else {
                levels.pop();
                continue;
            };
            let new = new.and_then(|new| new.child(self.steps.name(id)));
            if new.is_none() && Class::of(old) != Class::Null {
                visit(id)?;
            }
            levels.push((self.children_in(id, old), new));
        }
        ControlFlow::Continue(())
    }

    /// The named children of a path that lead to something in its value.
    fn children_in<'a>(
        &'a self,
        id: PathId,
        value: Value<'a>,
    ) -> Box<dyn Iterator<Item = (PathId, Value<'a>)> + 'a> {
        if self.is_wider(id, value) {
            let entries = value.entries();
            return Box::new(
                entries.filter_map(move |(key, child)| Some((self.steps.find(id, &key)?, child))),
            );
        }
        let all = self.children(id);
        Box::new(all.filter_map(move |child| Some((child, value.child(self.steps.name(child))?))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::testing::stored;

    #[test]
    fn a_column_is_counted_over_all_rows_and_recounted_only_where_it_is_written() {
        let mut tree = PathTree::default();
        tree.clear();
        let list = tree.intern(PathTree::TOP, Name::of(b"/rows"));
        let rows = tree.intern_rows(list);
        let price = tree.intern(rows, Name::of(b"price"));
        let before = stored(r#"{"rows":[{"price":1},{"price":"low"},{}]}"#);
        tree.count_new(before.value());
        assert!(tree.classes(price).iter().eq([Class::Number, Class::Text]));

        let after = stored(r#"{"rows":[{"price":1},{"price":2},{}]}"#);
        tree.count_write(before.value(), b"/rows/1", -1);
        tree.count_write(after.value(), b"/rows/1", 1);
        assert!(tree.classes(price).iter().eq([Class::Number]));
        let touched = std::iter::from_fn(|| tree.take_touched());
        assert!(
            touched
                .filter(|(_, has_changed)| *has_changed)
                .eq([(price, true)])
        );
        assert_eq!(&*tree.text(price), b"/rows/*/price");
    }
}
