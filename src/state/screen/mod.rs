//! What is on a surface's screen: each reference in each scope that it is read in, with the data
//! that it gets.
//!
//! A component under a template has one *occurrence* of each reference for the whole list, not one
//! for each row. `index` keeps the occurrences and knows which have changed, `paths` counts the data
//! that they read, and [`Screen`] answers the rules' questions from both. A `glance` saves making either
//! for a new surface that has nothing wrong with it.

mod class;
pub(super) mod glance;
mod index;
mod paths;

use std::ops::ControlFlow;

use hashbrown::HashSet;

pub use class::{Class, Classes};
pub use glance::Sight;
pub use index::OccurrenceId;
pub(super) use index::{Index, Listed, Source};

use super::{Component, Graph, NONE, NodeId, Reference, Surface, Target, Value};
use crate::protocol::path::{self, Path};
use index::{Entry, Scope, UNPLACED, is_in_rows, start_of};
use paths::{PathId, PathTree};

/// A surface whose index is up to date.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub surface: &'a Surface,
    pub(super) index: &'a Index,
}

/// One reference of one component, in one scope.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub screen: Screen<'a>,
    pub id: OccurrenceId,
    pub reference: &'a Reference,
    entry: &'a Entry,
}

/// How present a component must be for something about it to matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// Somewhere in the tree, even under a list with no rows.
    InTree,
    /// In the tree with this occurrence's scope, even if that has no rows.
    InScope,
    /// Drawn, with this occurrence's scope.
    Drawn,
}

/// When an occurrence must be checked again, besides when its data or its component changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recheck {
    /// When anything comes onto the screen or goes off it.
    OnShift,
    NextTurn,
}

impl<'a> Screen<'a> {
    /// The occurrence, unless its component has been replaced.
    #[inline]
    pub fn occurrence(self, id: OccurrenceId) -> Option<Occurrence<'a>> {
        let entry = &self.index.entries[id as usize];
        let graph = self.surface.graph();
        let reference = graph.reference(entry.reference);
        graph.is_live(entry.reference).then_some(Occurrence {
            screen: self,
            id,
            reference,
            entry,
        })
    }

    /// Visits the paths outside any rows that hold data, or `with_inputs` may hold what the user has
    /// typed, and would not if `new` replaced all the data. Each comes with its bindings that are drawn.
    pub fn each_blanked(
        self,
        new: Value<'_>,
        with_inputs: bool,
        mut visit: impl FnMut(&mut dyn Iterator<Item = Occurrence<'a>>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let paths = &self.index.paths;
        let mut visit_path = |path: PathId| {
            let readers = self
                .index
                .readers(path)
                .filter_map(|id| self.occurrence(id));
            let is_binding =
                |it: &Occurrence<'_>| !matches!(it.reference.target, Target::PathInText(_));
            visit(&mut readers.filter(|it| is_binding(it) && it.is(Visibility::Drawn)))
        };
        paths.each_lost(self.surface.data().root(), new, &mut visit_path)?;
        if !with_inputs {
            return ControlFlow::Continue(());
        }
        for input in self.surface.inputs().iter() {
            for path in paths.find_general(input) {
                let is_empty = paths.classes(path).iter().all(|class| class == Class::Null);
                if is_empty && new.get(&paths.text(path)).is_none() {
                    visit_path(path)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether a URL might be bound to a script, if `new` replaced all the data.
    pub(super) fn may_bind_script_in(self, new: Value<'_>) -> bool {
        let is_url = |it: Occurrence<'_>| matches!(it.reference.target, Target::Binding(_, usage) if usage.is_url);
        let gives_script = |path: PathId, value: Value<'_>| {
            let mut readers = self
                .index
                .readers(path)
                .filter_map(|id| self.occurrence(id));
            Class::of(value).runs_script() && readers.any(is_url)
        };
        self.index.lacks_paths || self.index.paths.any(PathTree::TOP, new, &gives_script)
    }

    /// Whether edges lead down to a node, in a scope or with `None` in any, from the root or from
    /// a component that nothing holds. Only nodes that `passes` accepts may be on the way.
    fn leads_to(self, node: NodeId, scope: Option<Scope>, passes: impl Fn(NodeId) -> bool) -> bool {
        let graph = self.surface.graph();
        let mut seen = HashSet::new();
        let mut stack = vec![(node, scope)];
        while let Some((node, scope)) = stack.pop() {
            if !passes(node) || !seen.insert((node, scope)) {
                continue;
            }
            let own_scope = match self.surface.root() == Some(node) {
                true => Some(PathTree::TOP),
                false => (!graph.is_held(node)).then_some(UNPLACED),
            };
            if own_scope.is_some() && (scope.is_none() || scope == own_scope) {
                return true;
            }
            for edge in graph.edges_to(node) {
                let parent = graph.owner(edge).node;
                match (graph.reference(edge).target, scope) {
                    (Target::Rows(_, list), Some(rows)) => {
                        let outer = self
                            .index
                            .scopes(parent)
                            .filter(|&outer| self.gives(outer, graph.text(list), rows));
                        stack.extend(outer.map(|outer| (parent, Some(outer))));
                    }
                    _ => stack.push((parent, scope)),
                }
            }
        }
        false
    }

    /// Whether a template over this list, in the scope `outer`, gives its child the scope `rows`.
    fn gives(self, outer: Scope, list: &[u8], rows: Scope) -> bool {
        let paths = &self.index.paths;
        let list = start_of(outer, list).and_then(|start| paths.find(start, list));
        is_in_rows(rows) && self.index.has_rows(outer) && list == Some(paths.parent(rows))
    }
}

impl<'a> Occurrence<'a> {
    #[inline]
    pub fn graph(self) -> &'a Graph {
        self.screen.surface.graph()
    }

    #[inline]
    pub fn component(self) -> &'a Component {
        self.graph().owner(self.entry.reference)
    }

    #[inline]
    pub fn sight(self) -> Sight<'a> {
        Sight {
            surface: self.screen.surface,
            reference: self.reference,
            classes: self.classes(),
        }
    }

    /// The reference's place among its component's.
    pub fn number(self) -> u32 {
        self.entry.reference - self.component().references.start
    }

    /// The text of the path that it reads, or of its template.
    #[inline]
    pub fn text(self) -> &'a [u8] {
        match self.reference.target {
            Target::Rows(_, text)
            | Target::Binding(text, _)
            | Target::PathInText(text)
            | Target::UrlTemplate(text)
            | Target::Mention(text) => self.graph().text(text),
            Target::Child(_) | Target::RowIndex => b"",
        }
    }

    /// Whether it is under a template, or may be.
    #[inline]
    pub fn is_in_template(self) -> bool {
        self.entry.scope != PathTree::TOP
    }

    /// Whether it is known where its path leads.
    #[inline]
    pub fn has_path(self) -> bool {
        self.entry.path != NONE
    }

    /// Its path from the top of the data, with `*` for rows.
    pub fn absolute_path(self) -> Path {
        let text = self.text();
        if path::is_absolute(text) || !self.has_path() {
            return Path::from(text);
        }
        let mut absolute = self.screen.index.paths.text(self.entry.scope);
        absolute.push(b'/');
        absolute.extend(text);
        absolute
    }

    /// The classes of what its path leads to, over all rows.
    #[inline]
    pub fn classes(self) -> Classes {
        self.screen.index.paths.classes(self.entry.path)
    }

    /// What its path leads to in each row. Of a list that `focus` leads into, only that row counts.
    pub fn values(self, focus: &[u8]) -> Vec<Value<'a>> {
        self.values_at(self.entry.path, focus)
    }

    /// What its relative paths start from: each row, or else the top.
    pub fn rows(self, focus: &[u8]) -> Vec<Value<'a>> {
        self.values_at(start_of(self.entry.scope, b"").unwrap_or(NONE), focus)
    }

    fn values_at(self, path: PathId, focus: &[u8]) -> Vec<Value<'a>> {
        if path == NONE {
            return Vec::new();
        }
        self.screen
            .index
            .paths
            .values(path, self.screen.surface.data().root(), focus)
    }

    /// Whether it is new among the URLs, so that no row of it has been checked.
    pub fn needs_all_rows(self) -> bool {
        self.entry.listed.contains(Listed::ALL_ROWS)
    }

    /// As far as its own path matters: an absolute one means the same in every scope.
    pub fn visibility_of_path(self) -> Visibility {
        if path::is_absolute(self.text()) {
            Visibility::InTree
        } else {
            Visibility::InScope
        }
    }

    /// Whether it is this present, under the root or under a component whose parent has not come.
    pub fn is(self, visibility: Visibility) -> bool {
        if self.screen.index.has_stale_places {
            return self.is_through(visibility, |_| true);
        }
        visibility != Visibility::Drawn || self.screen.index.has_rows(self.entry.scope)
    }

    /// [`Occurrence::is`], by way of only the nodes that `passes` accepts.
    pub fn is_through(self, visibility: Visibility, passes: impl Fn(NodeId) -> bool) -> bool {
        let scope = self.entry.scope;
        if visibility == Visibility::Drawn && !self.screen.index.has_rows(scope) {
            return false;
        }
        let scope = (visibility != Visibility::InTree).then_some(scope);
        self.screen.leads_to(self.component().node, scope, passes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::testing::Bench;

    #[test]
    fn the_end_of_a_turn_checks_only_the_bindings_whose_data_has_changed_its_class() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a", "b"]), ("a", &["/x"]), ("b", &["/y"])]);
        bench.write("", Some(r#"{"x":1,"y":1}"#));
        assert_eq!(bench.unchecked(), ["/x", "/y"]);
        bench.write("/x", Some("2"));
        assert!(bench.unchecked().is_empty());
        bench.write("/y", Some("{}"));
        assert_eq!(bench.unchecked(), ["/y"]);
    }

    #[test]
    fn a_component_that_is_swapped_out_is_no_longer_in_the_tree() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a"]), ("a", &["/x"])]);
        assert!(bench.screen().occurrence(0).unwrap().is(Visibility::Drawn));
        bench.define(&[("root", &[])]);
        assert!(!bench.screen().occurrence(0).unwrap().is(Visibility::InTree));
    }
}
