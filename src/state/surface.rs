//! One surface: its components, its data, and what is known of it.

use std::sync::Arc;

use bitflags::bitflags;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{
    ComponentId, Graph, Growth, NodeId, Notes, OccurrenceId, Owner, Recheck, Screen, StoredValue,
    Target, Value,
    data::{self, Data, Written},
    graph,
    path_set::PathSet,
    reported::ReportedFaults,
    screen::{Index, Listed, Sight, Source, glance},
};
use crate::{
    fault::{Limits, Position},
    protocol::{CatalogRef, path},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Live,
    /// Taken to exist from before the input began, with contents unknown.
    Assumed,
    /// Its creation was rejected in this turn. Messages for it are applied, but not forwarded.
    Refused,
    /// Like `Refused`, but its creation has not been seen at all.
    Unheard,
    /// Known not to exist.
    Absent,
}

bitflags! {
    /// What has ever been so of a surface, or for the last two, has in this turn.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Traits: u8 {
        /// Its data has held a script URL.
        const HOLDS_SCRIPT = 1;
        /// A component has bound a URL.
        const BINDS_URLS = 1 << 1;
        /// A component has put a URL together from data, so any write may complete a script URL.
        const COMPOSES_URLS = 1 << 2;
        /// A component has been under a rule on its parents or children.
        const HAS_NESTING = 1 << 3;
        /// A message for it has been accepted.
        const CHANGED = 1 << 4;
        /// One that is not a data update has.
        const REDRAWN = 1 << 5;
    }
}

/// The small facts about a surface, which the journal keeps a copy of at each mark.
#[derive(Debug, Clone, Copy)]
pub struct Header {
    pub status: Status,
    pub catalog: CatalogRef,
    /// `None` until a message names it, where the protocol does not.
    pub root: Option<NodeId>,
    pub traits: Traits,
}

#[derive(Debug)]
pub struct Surface {
    pub id: SmallVec<u8, 32>,
    pub header: Header,
    pub(super) graph: Graph,
    pub(super) data: Data,
    /// The paths that inputs were bound to at the end of any turn. The user may have typed there.
    pub(super) inputs: PathSet,
    pub reported: ReportedFaults,
    /// Whether the rules on the surface as a whole must run even after a turn of data alone.
    pub needs_whole_check: bool,
    /// Where this turn first names the surface, and how long that is.
    pub named_at: Option<(Position, u32)>,
    notes: Option<Box<Notes>>,
    /// Made when first needed.
    pub(super) index: Option<Box<Index>>,
    /// The nodes defined again in this turn, whose reported faults may have gone with them.
    redefined: Vec<NodeId>,
    /// Whether it has seen the end of a turn.
    pub(super) is_settled: bool,
    /// Its weight, as the conversation last counted it.
    pub(super) counted_weight: usize,
}

impl Surface {
    pub fn new(id: &[u8], status: Status) -> Box<Self> {
        let header = Header {
            status,
            catalog: CatalogRef::Unknown,
            root: Some(Graph::ROOT),
            traits: Traits::empty(),
        };
        Box::new(Self {
            id: SmallVec::from(id),
            header,
            graph: Graph::default(),
            data: Data::default(),
            inputs: PathSet::default(),
            reported: ReportedFaults::default(),
            needs_whole_check: true,
            named_at: None,
            notes: None,
            index: None,
            redefined: Vec::new(),
            is_settled: false,
            counted_weight: 0,
        })
    }

    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// For recording what a message holds, which changes nothing until it is defined.
    #[inline]
    pub fn recorder(&mut self) -> &mut Graph {
        &mut self.graph
    }

    #[inline]
    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn inputs(&self) -> &PathSet {
        &self.inputs
    }

    pub fn notes(&self) -> &Notes {
        self.notes.as_deref().unwrap_or_else(|| Notes::none())
    }

    pub fn notes_mut(&mut self) -> &mut Notes {
        self.notes.get_or_insert_default()
    }

    /// Its id, as text.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.id).into_owned()
    }

    /// Whether it was meant to show something, and does not.
    pub fn is_blank(&self) -> bool {
        match self.header.status {
            Status::Live => !self.has_root(),
            status => status == Status::Refused,
        }
    }

    pub fn root(&self) -> Option<NodeId> {
        self.header.root
    }

    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.header.traits.contains(traits)
    }

    pub fn exists(&self) -> bool {
        matches!(self.header.status, Status::Live | Status::Assumed)
    }

    /// Whether it holds nothing but what the input has shown.
    pub fn is_all_known(&self) -> bool {
        self.header.status != Status::Assumed
    }

    pub fn has_component(&self, id: &[u8]) -> bool {
        let node = self.graph.find(id);
        node.is_some_and(|node| self.graph.definition_id(node).is_some())
    }

    pub fn has_root(&self) -> bool {
        self.root()
            .is_some_and(|root| self.graph.definition_id(root).is_some())
    }

    /// Whether it has all that a script URL from data takes.
    #[inline]
    pub fn may_run_script(&self) -> bool {
        self.has(Traits::HOLDS_SCRIPT | Traits::BINDS_URLS) || self.has(Traits::COMPOSES_URLS)
    }

    /// [`Surface::may_run_script`], for a write that has not been made. Replacing all the data costs
    /// as much as the old data, so that is judged by the new.
    #[cold]
    pub fn may_run_script_after(&mut self, path: &[u8], new: Option<Value<'_>>) -> bool {
        if !self.may_run_script() {
            return false;
        }
        if !path::is_top(path) || self.has(Traits::COMPOSES_URLS) {
            return true;
        }
        new.is_some_and(|new| self.screen().may_bind_script_in(new))
    }

    /// The components other than the root that nothing has held yet. A parent may still come.
    pub fn unplaced(&self) -> impl Iterator<Item = NodeId> {
        let nodes = self.last_screen().index.maybe_unheld(&self.graph);
        nodes.filter(|&node| {
            !self.graph.is_held(node)
                && Some(node) != self.root()
                && self.graph.definition_id(node).is_some()
        })
    }

    /// The components whose ids another has as a plain string, which its catalog may mean as a child.
    pub fn mentioned(&self) -> HashSet<NodeId> {
        let mut mentioned = HashSet::new();
        if !self.graph.has_mentions {
            return mentioned;
        }
        for component in self.graph.definitions() {
            for reference in self.graph.references(component) {
                if let Target::Mention(text) = reference.target {
                    let node = self.graph.find(self.graph.text(text));
                    mentioned.extend(node.filter(|&node| node != component.node));
                }
            }
        }
        mentioned
    }

    /// Whether an update has taken a component off the screen. With very many above it, it is on.
    pub fn has_swapped_out(&self, node: NodeId) -> bool {
        const MOST: usize = 1024;
        let mut seen = HashSet::new();
        let mut stack = vec![node];
        while let Some(node) = stack.pop() {
            if self.root() == Some(node) || !self.graph.is_held(node) || seen.len() > MOST {
                return false;
            }
            stack.extend(
                self.graph
                    .parents(node)
                    .take(MOST)
                    .filter(|&parent| seen.insert(parent)),
            );
        }
        true
    }

    pub(super) fn define(
        &mut self,
        components: &[ComponentId],
        limits: &Limits,
        tolerates_cycles: bool,
        journal: &mut impl FnMut(graph::Undo),
    ) -> Growth {
        if let Some(index) = &mut self.index {
            let nodes = components.iter().map(|&id| self.graph.component(id).node);
            index.changed.extend(nodes.clone());
            if !self.reported.is_empty() {
                self.redefined.extend(nodes);
            }
        }
        self.graph
            .define(components, limits, tolerates_cycles, journal)
    }

    /// These components have been accepted, so no rejected one explains anything about them now.
    #[inline]
    pub fn clear_notes_on(&mut self, components: &[ComponentId]) {
        let Some(notes) = &mut self.notes else { return };
        for &id in components {
            notes.remove_id(self.graph.name(self.graph.component(id).node));
        }
    }

    pub(super) fn undo_graph(&mut self, undo: graph::Undo) {
        self.graph.undo(undo, |node| {
            if let Some(index) = &mut self.index {
                index.changed.push(node);
            }
        });
    }

    pub(super) fn return_to(&mut self, header: Header, checkpoint: &graph::Checkpoint) {
        self.header = header;
        self.graph.return_to(checkpoint);
        if let Some(index) = &mut self.index {
            index.truncate(self.graph.len());
        }
    }

    pub(super) fn write(
        &mut self,
        path: &[u8],
        value: Option<Arc<StoredValue>>,
        turn: u64,
    ) -> data::Undo {
        let written = Written {
            value,
            turn,
            is_all_known: self.is_all_known(),
        };
        self.count(path, -1);
        let undo = self.data.write(path, written);
        self.count(path, 1);
        undo
    }

    pub(super) fn undo_write(&mut self, undo: data::Undo) {
        let path = undo.path.clone();
        self.count(&path, -1);
        self.data.undo(undo);
        self.count(&path, 1);
        // The write may have covered script in a row that is off the screen, and now is back.
        if let Some(index) = &mut self.index
            && index.has_stale_places
        {
            while let Some(id) = index.cleared_urls.pop() {
                index.list(id, Listed::URLS | Listed::ALL_ROWS);
            }
        }
    }

    #[inline]
    fn count(&mut self, path: &[u8], change: i32) {
        if let Some(index) = &mut self.index {
            index.paths.count_write(self.data.root(), path, change);
        }
    }

    /// Brings the index up to date.
    fn refresh(&mut self) -> &mut Index {
        let source = Source {
            graph: &self.graph,
            data: self.data.root(),
            root: self.header.root,
            has_nesting: self.header.traits.contains(Traits::HAS_NESTING),
        };
        let index = self.index.get_or_insert_with(|| {
            let mut index = Box::<Index>::default();
            index.clear();
            index
        });
        index.refresh(source);
        index
    }

    /// What is on the screen now.
    pub fn screen(&mut self) -> Screen<'_> {
        self.refresh();
        self.last_screen()
    }

    /// The screen, for one who has changed nothing since it was last asked for.
    #[inline]
    pub fn last_screen(&self) -> Screen<'_> {
        static EMPTY: std::sync::LazyLock<Index> = std::sync::LazyLock::new(Index::default);
        Screen {
            surface: self,
            index: self.index.as_deref().unwrap_or_else(|| &EMPTY),
        }
    }

    /// Hands over each URL that data may have made unsafe. It is asked again if `check` says so.
    pub fn check_urls(&mut self, mut check: impl FnMut(super::Occurrence<'_>) -> bool) {
        let mut urls = std::mem::take(&mut self.refresh().urls);
        urls.sort_unstable();
        let screen = self.last_screen();
        let kept: Vec<_> = urls
            .iter()
            .copied()
            .filter(|&id| screen.occurrence(id).is_some_and(&mut check))
            .collect();
        let Some(index) = &mut self.index else { return };
        index.cleared_urls.clear();
        for id in urls {
            let listed = &mut index.entries[id as usize].listed;
            if listed.contains(Listed::ALL_ROWS) && kept.binary_search(&id).is_err() {
                index.cleared_urls.push(id);
            }
            *listed -= Listed::URLS | Listed::ALL_ROWS;
        }
        for id in kept {
            index.list(id, Listed::URLS | Listed::ALL_ROWS);
        }
    }

    /// Whether it is new, and one look at its references leaves no doubt of them. This notes its inputs.
    #[inline]
    pub fn passes_glance(&mut self, doubts: impl Fn(Sight<'_>) -> bool + Copy) -> bool {
        if self.is_settled || self.last_screen().index.is_built {
            return false;
        }
        let Some(seen) = glance::take(self, doubts) else {
            return false;
        };
        for path in seen.inputs {
            self.inputs.insert(&path);
        }
        !seen.doubted.into_iter().any(|(id, classes)| {
            doubts(Sight {
                surface: self,
                reference: self.graph.reference(id),
                classes,
            })
        })
    }

    /// Adds to `into` the occurrences that the end of this turn must check, and notes the inputs.
    pub fn take_unchecked(&mut self, into: &mut Vec<OccurrenceId>) {
        self.refresh().relist_if_shifted();
        self.note_inputs();
        let Some(index) = &mut self.index else { return };
        index.relist_if_shifted();
        if self.needs_whole_check || self.header.traits.contains(Traits::REDRAWN) {
            index.sift_unheld(&self.graph);
        }
        for &id in &index.unchecked {
            index.entries[id as usize].listed -= Listed::UNCHECKED;
        }
        into.append(&mut index.unchecked);
    }

    /// Adds the paths of the inputs that are new on a surface that is shown.
    fn note_inputs(&mut self) {
        let is_shown = self.has_root() || !self.is_all_known();
        let screen = self.last_screen();
        let mut paths: SmallVec<_, 8> = SmallVec::new();
        let mut waiting = Vec::new();
        for &id in &screen.index.unchecked {
            let target = self
                .graph
                .reference(screen.index.entries[id as usize].reference)
                .target;
            if !matches!(target, Target::Binding(_, usage) if usage.is_written) {
                continue;
            }
            match screen.occurrence(id).filter(|input| input.has_path()) {
                Some(input) if is_shown && input.is(input.visibility_of_path()) => {
                    paths.push(input.absolute_path())
                }
                Some(_) => waiting.push(id),
                None => {}
            }
        }
        let Some(index) = &mut self.index else { return };
        for path in paths {
            index.has_shifted |= self.inputs.insert(&path);
        }
        for id in waiting {
            index.list(id, Listed::FAULTY);
        }
    }

    pub fn recheck(&mut self, id: OccurrenceId, when: Recheck) {
        if let Some(index) = &mut self.index {
            index.list(
                id,
                if when == Recheck::NextTurn {
                    Listed::UNCHECKED
                } else {
                    Listed::FAULTY
                },
            );
        }
    }

    /// Forgets the reported faults of what has just been checked, and of what has been replaced.
    pub fn release_checked(&mut self, checked: &[OccurrenceId], has_checked_whole: bool) {
        let redefined = std::mem::take(&mut self.redefined);
        if self.reported.is_empty() {
            return;
        }
        let screen = self.last_screen();
        let mut owners = vec![Owner::Forgotten];
        owners.extend(has_checked_whole.then_some(Owner::Surface));
        for occurrence in checked.iter().filter_map(|&id| screen.occurrence(id)) {
            owners.push(Owner::Occurrence(
                occurrence.component().node,
                occurrence.id,
            ));
        }
        for node in redefined {
            let gone = self
                .reported
                .owners_in(node)
                .into_iter()
                .filter(|&id| screen.occurrence(id).is_none());
            owners.extend(gone.map(|id| Owner::Occurrence(node, id)));
        }
        for owner in owners {
            self.reported.release(owner);
        }
    }

    pub(super) fn end_turn(&mut self) {
        self.header.traits -= Traits::CHANGED | Traits::REDRAWN;
        self.named_at = None;
        self.notes = None;
    }

    /// Drops the index, which can always be made again.
    pub(super) fn take_index(&mut self) -> Option<Box<Index>> {
        self.redefined.clear();
        self.reported.forget_owners();
        self.needs_whole_check = true;
        self.index.take()
    }

    /// About how many bytes it keeps.
    pub fn weight(&self) -> usize {
        let index = self.index.as_ref().map_or(0, |index| index.weight());
        let own = size_of::<Self>() + self.id.len() + 64 * self.inputs.len();
        own + self.graph.weight() + self.data.weight() + index
    }

    pub(super) fn garbage(&self) -> usize {
        self.graph.garbage() + self.index.as_ref().map_or(0, |index| index.garbage)
    }

    /// Gives back the room of all that has been replaced.
    pub(super) fn compact(&mut self) {
        self.take_index();
        self.graph.compact();
        self.data.weigh();
    }
}
