//! Keeping the screen's index up with the graph and the data.
//!
//! The index only grows. A component that has been swapped out keeps its places in it, and what is
//! found there is checked against the graph before anyone believes it. That costs nothing until
//! there is a fault, and needs no undoing. When the surface is compacted, the index is dropped.

use bitflags::bitflags;
use hashbrown::HashMap;
use indexmap::IndexSet;

use super::paths::{PathId, PathTree};
use crate::{
    json::Name,
    protocol::{
        Reading, Usage,
        expression::{self, Part},
        path,
    },
    state::{ComponentId, Graph, NONE, NodeId, Target, Value, graph::ReferenceId},
};

pub type OccurrenceId = u32;

/// What relative paths start from: the top, the rows of a list, or one of the two below.
pub type Scope = PathId;
/// Under a template that is itself in no row.
pub const NO_ROWS: Scope = NONE - 1;
/// For a component whose parent has not come, and which may be meant for a template.
pub const UNPLACED: Scope = NONE - 2;

bitflags! {
    /// The lists that an occurrence is in.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Listed: u8 {
        const UNCHECKED = 1;
        const FAULTY = 1 << 1;
        const URLS = 1 << 2;
        /// Among the URLs, it is to be checked in every row and not only where data was written.
        const ALL_ROWS = 1 << 3;
    }
}

/// One reference in one scope.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub reference: ReferenceId,
    pub scope: Scope,
    /// The path that it reads, or `NONE`.
    pub path: PathId,
    pub listed: Listed,
}

#[derive(Debug, Clone, Copy)]
struct Placement {
    /// The first scope that the node was placed in.
    scope: Scope,
    /// The component whose references have been entered in each of its scopes.
    entered: ComponentId,
}

#[derive(Debug, Default)]
pub struct Index {
    pub paths: PathTree,
    pub entries: Vec<Entry>,
    placements: Vec<Placement>,
    /// Most components are in one scope only.
    further_scopes: HashMap<NodeId, IndexSet<Scope, foldhash::fast::RandomState>>,
    /// Linked lists of the occurrences that watch each path.
    watchers: Vec<(OccurrenceId, u32)>,
    /// The nodes whose component or holding has changed since the index was brought up to date.
    pub changed: Vec<NodeId>,
    /// The occurrences that the end of the turn must check.
    pub unchecked: Vec<OccurrenceId>,
    /// Those that have a fault, or would if they were shown.
    pub faulty: Vec<OccurrenceId>,
    /// The URLs that data may have made unsafe.
    pub urls: Vec<OccurrenceId>,
    /// Those that the last check found safe in every row, which may be so only by its write.
    pub cleared_urls: Vec<OccurrenceId>,
    /// Something may have come onto the screen or gone off it since the last turn ended.
    pub has_shifted: bool,
    /// Some place in the index may no longer be one on the screen.
    pub has_stale_places: bool,
    /// Some template has had no row to be in, so the paths under it may be missing.
    pub lacks_paths: bool,
    /// About how many of its bytes were added for components that had places already.
    pub garbage: usize,
    /// Of the nodes before `sifted`, those that nothing had held when a turn last ended.
    unheld: Vec<NodeId>,
    sifted: NodeId,
    root: Option<NodeId>,
    pub is_built: bool,
    to_enter: Vec<(ComponentId, Scope)>,
    /// Templates within rows, which wait to know whether there are any.
    to_expand: Vec<OccurrenceId>,
}

/// What the index is made from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub graph: &'a Graph,
    pub data: Value<'a>,
    pub root: Option<NodeId>,
    /// Whether any component is under a rule on its parents or children.
    pub has_nesting: bool,
}

impl Index {
    /// Empties it for another surface, keeping its room.
    pub fn clear(&mut self) {
        self.paths.clear();
        self.entries.clear();
        self.placements.clear();
        self.further_scopes.clear();
        self.watchers.clear();
        self.changed.clear();
        self.unchecked.clear();
        self.faulty.clear();
        self.urls.clear();
        self.cleared_urls.clear();
        self.has_shifted = false;
        self.has_stale_places = false;
        self.lacks_paths = false;
        self.garbage = 0;
        self.unheld.clear();
        self.sifted = 0;
        self.is_built = false;
    }

    pub fn weight(&self) -> usize {
        let lists = size_of_val(&*self.entries) + size_of_val(&*self.watchers);
        lists + size_of_val(&*self.placements) + self.paths.weight()
    }

    /// Forgets the nodes from `length` on, whose numbers will be used again.
    pub fn truncate(&mut self, length: usize) {
        for node in length..self.placements.len() {
            self.further_scopes.remove(&(node as NodeId));
        }
        self.placements.truncate(length);
    }

    /// Rules out the nodes that are held. There must be nothing left to undo, so that they stay held.
    pub fn sift_unheld(&mut self, graph: &Graph) {
        let is_unheld = |node: &NodeId| !graph.is_held(*node);
        let end = graph.len() as NodeId;
        self.unheld.retain(is_unheld);
        self.unheld.extend((self.sifted..end).filter(is_unheld));
        self.sifted = end;
    }

    /// The nodes that have not been ruled out as held, in order.
    pub fn maybe_unheld<'a>(&'a self, graph: &Graph) -> impl Iterator<Item = NodeId> + use<'a> {
        let newer = self.sifted..graph.len() as NodeId;
        self.unheld.iter().copied().chain(newer)
    }

    pub fn refresh(&mut self, source: Source<'_>) {
        let nowhere = Placement {
            scope: NONE,
            entered: NONE,
        };
        self.placements.resize(source.graph.len(), nowhere);
        let weight = self.weight();
        if std::mem::replace(&mut self.is_built, true) {
            self.take_changes(source);
        } else {
            for node in 0..source.graph.len() as NodeId {
                self.place_if_unheld(source, node);
            }
        }
        self.root = source.root;
        if let Some(root) = source
            .root
            .filter(|&root| (root as usize) < self.placements.len())
        {
            self.place(source.graph, root, PathTree::TOP);
        }
        loop {
            while let Some((component, scope)) = self.to_enter.pop() {
                self.enter(source, component, scope);
            }
            self.paths.count_new(source.data);
            if self.to_expand.is_empty() {
                break;
            }
            while let Some(id) = self.to_expand.pop() {
                self.expand(source.graph, id);
            }
        }
        if self.has_stale_places {
            self.garbage += self.weight() - weight;
        }
    }

    fn take_changes(&mut self, source: Source<'_>) {
        if source.root != self.root {
            self.has_stale_places = true;
            self.has_shifted = true;
            self.changed.extend(self.root);
        }
        while let Some((path, has_other_classes)) = self.paths.take_touched() {
            let node = self.paths.node(path);
            let of_classes = node.class_watchers;
            let of_values = node.value_watchers;
            if has_other_classes {
                self.tell_watchers(of_classes, |index, id| {
                    index.classes_changed(source.graph, id)
                });
            }
            self.tell_watchers(of_values, |index, id| index.list(id, Listed::URLS));
        }
        while let Some(node) = self.changed.pop() {
            if (node as usize) < self.placements.len() {
                self.has_stale_places = true;
                self.enter_again(source, node);
                self.place_if_unheld(source, node);
            }
        }
    }

    fn tell_watchers(&mut self, mut next: u32, mut tell: impl FnMut(&mut Self, OccurrenceId)) {
        while let Some(&(id, following)) = self.watchers.get(next as usize) {
            tell(self, id);
            next = following;
        }
    }

    fn classes_changed(&mut self, graph: &Graph, id: OccurrenceId) {
        let Entry {
            reference, scope, ..
        } = self.entries[id as usize];
        self.list(id, Listed::UNCHECKED);
        match graph.reference(reference).target {
            Target::Binding(_, usage) if usage.is_url => self.list(id, Listed::URLS),
            Target::Rows(..) if is_in_rows(scope) && graph.is_live(reference) => {
                self.has_stale_places = true;
                self.has_shifted = true;
                self.to_expand.push(id);
            }
            _ => {}
        }
    }

    /// Enters a node's new component in each scope that the node has.
    fn enter_again(&mut self, source: Source<'_>, node: NodeId) {
        let graph = source.graph;
        let component = graph.definition_id(node).unwrap_or(NONE);
        let old = std::mem::replace(&mut self.placements[node as usize].entered, component);
        if old == component {
            return;
        }
        let has_children = |id: ComponentId| {
            id == NONE
                || graph
                    .references(graph.component(id))
                    .iter()
                    .any(|it| it.child().is_some() || matches!(it.target, Target::Mention(_)))
        };
        self.has_shifted |= has_children(old) || has_children(component);
        if component != NONE {
            let scopes: Vec<_> = self.scopes(node).collect();
            self.to_enter
                .extend(scopes.into_iter().map(|scope| (component, scope)));
        }
        if source.has_nesting {
            for edge in graph.edges_to(node) {
                self.add(edge, NO_ROWS, NONE);
            }
        }
    }

    #[inline]
    fn place_if_unheld(&mut self, source: Source<'_>, node: NodeId) {
        if !source.graph.is_held(node) && source.root != Some(node) {
            self.place(source.graph, node, UNPLACED);
        }
    }

    /// Gives a node a scope, unless it has it.
    #[inline(always)]
    fn place(&mut self, graph: &Graph, node: NodeId, scope: Scope) {
        let component = graph.definition_id(node);
        let placement = &mut self.placements[node as usize];
        if placement.scope == NONE {
            placement.scope = scope;
            placement.entered = component.unwrap_or(NONE);
        } else if placement.scope == scope || !self.add_scope(node, scope) {
            return;
        }
        if let Some(component) = component {
            self.to_enter.push((component, scope));
        }
    }

    #[cold]
    fn add_scope(&mut self, node: NodeId, scope: Scope) -> bool {
        self.further_scopes.entry(node).or_default().insert(scope)
    }

    /// The scopes that a node has ever been placed in.
    pub fn scopes(&self, node: NodeId) -> impl Iterator<Item = Scope> {
        let first = self
            .placements
            .get(node as usize)
            .map(|placement| placement.scope);
        let further = self
            .further_scopes
            .get(&node)
            .into_iter()
            .flatten()
            .copied();
        first
            .filter(|&scope| scope != NONE)
            .into_iter()
            .chain(further)
    }

    #[inline(always)]
    fn enter(&mut self, source: Source<'_>, component: ComponentId, scope: Scope) {
        let graph = source.graph;
        let component = graph.component(component);
        let first = component.references.start;
        for (id, reference) in (first..).zip(graph.references(component)) {
            match reference.target {
                Target::Child(child) => {
                    // An edge between two components that are free to nest can have no fault.
                    if source.has_nesting || graph.definition_id(child).is_none() {
                        self.add(id, scope, NONE);
                    }
                    self.place(graph, child, scope);
                }
                Target::Mention(_) => {}
                target => self.enter_reader(graph, id, target, scope),
            }
        }
    }

    /// Enters a reference that reads data.
    #[inline(never)]
    fn enter_reader(
        &mut self,
        graph: &Graph,
        reference: ReferenceId,
        target: Target,
        scope: Scope,
    ) {
        let path = match target {
            Target::Rows(_, text) | Target::Binding(text, _) | Target::PathInText(text) => {
                self.intern(scope, graph.text_as_name(text))
            }
            _ => NONE,
        };
        let id = self.add(reference, scope, path);
        self.watch_classes(path, id);
        if is_in_rows(scope) {
            self.watch_classes(scope, id);
        }
        match target {
            Target::Rows(..) if is_in_rows(scope) => self.to_expand.push(id),
            Target::Rows(..) => self.expand(graph, id),
            // A template that comes from data may read anything.
            Target::Binding(
                _,
                Usage {
                    is_url: true,
                    reading: Reading::Template,
                    ..
                },
            ) => {
                self.watch_values(PathTree::TOP, id);
            }
            Target::Binding(_, usage) if usage.is_url => self.list(id, Listed::URLS),
            Target::UrlTemplate(text) => self.watch_template(graph.text(text), scope, id),
            _ => {}
        }
    }

    fn watch_template(&mut self, template: &[u8], scope: Scope, id: OccurrenceId) {
        if is_in_rows(scope) {
            self.watch_values(scope, id);
        }
        _ = expression::parse(&String::from_utf8_lossy(template), |part| match part {
            Part::Path(text) => {
                let path = self.intern(scope, Name::of(path::of_binding(text.as_bytes())));
                self.watch_values(path, id);
            }
            Part::Call(expression::FORMAT_STRING) => self.watch_values(PathTree::TOP, id),
            _ => {}
        });
    }

    /// Places the child of a template.
    fn expand(&mut self, graph: &Graph, id: OccurrenceId) {
        let Entry {
            reference,
            scope,
            path,
            ..
        } = self.entries[id as usize];
        let Some(child) = graph.reference(reference).child() else {
            return;
        };
        let rows = match path != NONE && self.has_rows(scope) {
            true => self.paths.intern_rows(path),
            false => NO_ROWS,
        };
        self.lacks_paths |= rows == NO_ROWS;
        self.place(graph, child, rows);
    }

    /// Whether a component in this scope is drawn at all.
    pub fn has_rows(&self, scope: Scope) -> bool {
        matches!(scope, PathTree::TOP | UNPLACED) || !self.paths.classes(scope).is_empty()
    }

    #[inline]
    fn intern(&mut self, scope: Scope, path: Name<'_>) -> PathId {
        start_of(scope, path.bytes()).map_or(NONE, |start| self.paths.intern(start, path))
    }

    #[inline]
    fn add(&mut self, reference: ReferenceId, scope: Scope, path: PathId) -> OccurrenceId {
        let id = self.entries.len() as OccurrenceId;
        self.entries.push(Entry {
            reference,
            scope,
            path,
            listed: Listed::UNCHECKED,
        });
        self.unchecked.push(id);
        id
    }

    #[inline]
    fn watch_classes(&mut self, path: PathId, id: OccurrenceId) {
        if path != NONE {
            let head = &mut self.paths.node_mut(path).class_watchers;
            let next = std::mem::replace(head, self.watchers.len() as u32);
            self.watchers.push((id, next));
        }
    }

    fn watch_values(&mut self, path: PathId, id: OccurrenceId) {
        self.list(id, Listed::URLS | Listed::ALL_ROWS);
        if path != NONE {
            let head = &mut self.paths.node_mut(path).value_watchers;
            let next = std::mem::replace(head, self.watchers.len() as u32);
            self.watchers.push((id, next));
        }
    }

    /// The occurrences that read exactly this path.
    pub fn readers(&self, path: PathId) -> impl Iterator<Item = OccurrenceId> {
        let mut next = self.paths.node(path).class_watchers;
        std::iter::from_fn(move || {
            let (id, following) = *self.watchers.get(next as usize)?;
            next = following;
            Some(id)
        })
    }

    /// After a shift, each fault may have come onto the screen or gone off it.
    pub fn relist_if_shifted(&mut self) {
        if !std::mem::take(&mut self.has_shifted) {
            return;
        }
        while let Some(id) = self.faulty.pop() {
            self.entries[id as usize].listed -= Listed::FAULTY;
            self.list(id, Listed::UNCHECKED);
        }
    }

    /// Puts an occurrence in these lists, unless it is there.
    pub fn list(&mut self, id: OccurrenceId, lists: Listed) {
        let listed = &mut self.entries[id as usize].listed;
        let new = lists - *listed;
        *listed |= lists;
        if new.contains(Listed::UNCHECKED) {
            self.unchecked.push(id);
        }
        if new.contains(Listed::FAULTY) {
            self.faulty.push(id);
        }
        if new.contains(Listed::URLS) {
            self.urls.push(id);
        }
    }
}

pub fn is_in_rows(scope: Scope) -> bool {
    !matches!(scope, PathTree::TOP | NO_ROWS | UNPLACED)
}

/// Where a path starts from in a scope, if that is known.
#[inline]
pub fn start_of(scope: Scope, path: &[u8]) -> Option<PathId> {
    match scope {
        _ if path::is_absolute(path) => Some(PathTree::TOP),
        NO_ROWS | UNPLACED => None,
        scope => Some(scope),
    }
}
