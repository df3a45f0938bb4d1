//! The surfaces of a conversation, and the one way to change them.
//!
//! A surface is *added* when a message needs it, and is found by its id only once it is *listed*.
//! So a `createSurface` can be judged beside the surface that it would replace.

use std::{
    hash::BuildHasher,
    hint::cold_path,
    ops::{Index, IndexMut},
    sync::Arc,
};

use hashbrown::{DefaultHashBuilder, HashTable};
use slab::Slab;

use super::{
    ComponentId, Growth, Mark, Status, StoredValue, Surface,
    journal::{Change, Journal},
    screen,
};
use crate::{fault::Limits, json::same, protocol::path};

pub type SurfaceId = usize;

/// Less garbage than this is never worth compacting a surface for.
const LEAST_GARBAGE: usize = 16 << 10;
/// An index no heavier than this is lent to a new surface for its first turn, and then taken back.
const LIGHT_INDEX: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Conversation {
    surfaces: Slab<Box<Surface>>,
    /// The listed surfaces, each with the hash of its id.
    by_id: HashTable<(u64, SurfaceId)>,
    hasher: DefaultHashBuilder,
    /// The surface that was listed last, which most messages are for.
    newest: Option<SurfaceId>,
    journal: Journal,
    /// The surfaces that the end of this turn must look at. Some may have gone.
    touched: Vec<SurfaceId>,
    /// Whether each number is among them.
    is_touched: Vec<bool>,
    spare_index: Option<Box<screen::Index>>,
    /// How many turns have ended.
    pub turn: u64,
    /// Whether this turn has had a message so broken that it might have defined anything.
    pub has_unreadable: bool,
    /// The sum of the surfaces' counted weights.
    weight: usize,
    /// The bytes that have been offered or freed since all the surfaces were last compacted.
    turnover: usize,
}

impl Index<SurfaceId> for Conversation {
    type Output = Surface;

    #[inline(always)]
    fn index(&self, id: SurfaceId) -> &Surface {
        &self.surfaces[id]
    }
}

impl IndexMut<SurfaceId> for Conversation {
    #[inline(always)]
    fn index_mut(&mut self, id: SurfaceId) -> &mut Surface {
        &mut self.surfaces[id]
    }
}

impl Conversation {
    pub fn find(&self, name: &[u8]) -> Option<SurfaceId> {
        if self.newest.is_some_and(|id| same(&self[id].id, name)) {
            return self.newest;
        }
        self.find_hashed(name, self.hasher.hash_one(name))
    }

    fn find_hashed(&self, name: &[u8], hash: u64) -> Option<SurfaceId> {
        let is_it = |&(other, id): &(u64, SurfaceId)| other == hash && *self[id].id == *name;
        self.by_id.find(hash, is_it).map(|&(_, id)| id)
    }

    /// The listed surfaces, in no order.
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.by_id.iter().map(|&(_, id)| &self[id])
    }

    /// Takes in a surface, which must later be listed or discarded.
    #[inline]
    pub fn add(&mut self, surface: Box<Surface>) -> SurfaceId {
        self.surfaces.insert(surface)
    }

    /// Drops a surface that is not listed, and that the journal has nothing on.
    pub fn discard(&mut self, id: SurfaceId) {
        self.weight -= self.surfaces.remove(id).counted_weight;
    }

    /// Makes a surface the one that its id names, in the place of any other.
    pub fn list(&mut self, id: SurfaceId) {
        let hash = self.hash(id);
        if let Some(old) = self.find_hashed(&self[id].id, hash) {
            self.unlist(old);
        }
        self.insert(id, hash);
        self.journal.push(id, Change::Listed);
    }

    pub fn unlist(&mut self, id: SurfaceId) {
        self.remove(id);
        self.journal.push(id, Change::Unlisted);
    }

    #[inline]
    fn hash(&self, id: SurfaceId) -> u64 {
        self.hasher.hash_one(&*self[id].id)
    }

    #[inline]
    fn insert(&mut self, id: SurfaceId, hash: u64) {
        self.by_id.insert_unique(hash, (hash, id), |entry| entry.0);
        self.newest = Some(id);
    }

    fn remove(&mut self, id: SurfaceId) {
        self.newest = None;
        let hash = self.hash(id);
        if let Ok(entry) = self.by_id.find_entry(hash, |entry| entry.1 == id) {
            entry.remove();
        }
    }

    /// A point to roll back to. It covers this surface's header and ids, which have no entries of
    /// their own.
    #[inline]
    pub fn mark(&mut self, id: SurfaceId) -> Mark {
        let mark = Mark(self.journal.changes.len());
        let surface = &self.surfaces[id];
        self.journal.push(
            id,
            Change::Marked(surface.header, surface.graph.checkpoint()),
        );
        mark
    }

    /// Makes each of these recorded components the one that its id names. Unless it
    /// `tolerates_cycles`, a graph with one is not measured and must be rolled back.
    pub fn define(
        &mut self,
        id: SurfaceId,
        components: &[ComponentId],
        limits: &Limits,
        tolerates_cycles: bool,
    ) -> Growth {
        self.journal
            .push(id, Change::Graph(self.journal.steps.len()));
        let mut journal = |undo| self.journal.steps.push(undo);
        self.surfaces[id].define(components, limits, tolerates_cycles, &mut journal)
    }

    /// Writes a value, or with `None` deletes one.
    pub fn write(&mut self, id: SurfaceId, path: &[u8], value: Option<Arc<StoredValue>>) {
        let surface = &mut self.surfaces[id];
        if value.is_some() || path::is_top(path) || surface.data.root().get(path).is_some() {
            let undo = surface.write(path, value, self.turn);
            self.journal.writes.push(undo);
            self.journal.push(id, Change::Data);
        }
    }

    /// Undoes every change since a mark, and drops the mark.
    pub fn roll_back(&mut self, mark: Mark) {
        while let Some((id, change)) = self.journal.pop_to(mark) {
            match change {
                Change::Marked(header, checkpoint) => self[id].return_to(header, &checkpoint),
                Change::Graph(first) => {
                    for step in self.journal.steps.drain(first..).rev() {
                        self.surfaces[id].undo_graph(step);
                    }
                }
                Change::Data => {
                    if let Some(undo) = self.journal.writes.pop() {
                        self[id].undo_write(undo);
                    }
                }
                Change::Inputs(inputs) => self[id].inputs = inputs,
                Change::Listed => self.remove(id),
                Change::Unlisted => self.insert(id, self.hash(id)),
            }
        }
    }

    /// Enters in the journal what the end of a turn may change in a surface.
    pub fn mark_inputs(&mut self, id: SurfaceId) {
        let inputs = self[id].inputs.clone();
        self.journal.push(id, Change::Inputs(inputs));
    }

    /// Undoes every change that has not been committed, and drops the surfaces that those brought.
    pub fn take_back(&mut self) {
        let changes = self.journal.changes.iter();
        let listed = changes.filter(|(_, change)| matches!(change, Change::Listed));
        let brought: Vec<_> = listed.map(|(id, _)| *id).collect();
        let changed: Vec<_> = self.journal.changes.iter().map(|(id, _)| *id).collect();
        self.roll_back(Mark::default());
        for id in changed {
            self[id].take_index();
            self.touch(id);
        }
        for id in brought {
            self.discard(id);
        }
    }

    /// Makes every change final, and drops every mark.
    pub fn commit(&mut self) {
        self.journal.steps.clear();
        for (id, change) in &self.journal.changes {
            if matches!(change, Change::Unlisted) {
                self.weight -= self.surfaces.remove(*id).counted_weight;
            }
        }
        if !self.journal.writes.is_empty() {
            self.turnover += self.journal.commit_writes();
        }
        self.journal.changes.clear();
    }

    /// Whether a surface, as it is now, can take `bytes` more within the limit on state, besides
    /// the `promised` ones that it has been given room for and has not yet got.
    pub fn has_room(
        &mut self,
        id: SurfaceId,
        bytes: usize,
        promised: usize,
        limits: &Limits,
    ) -> bool {
        self.turnover += bytes;
        self.count_weight(id);
        (self.weight + promised + bytes) as u64 <= limits.state_bytes
    }

    #[inline(never)]
    fn count_weight(&mut self, id: SurfaceId) {
        let surface = &mut self.surfaces[id];
        let weight = surface.weight();
        self.weight = self.weight - surface.counted_weight + weight;
        surface.counted_weight = weight;
    }

    /// Does what is due after a message for a surface, once that has been committed or rolled back.
    pub fn tidy(&mut self, id: SurfaceId, limits: &Limits) {
        // Compacting would renumber what the journal refers to.
        if !self.journal.changes.is_empty() {
            self.touch(id);
            return self.count_weight(id);
        }
        let surface = &mut self.surfaces[id];
        // Compacting costs as much as the surface, so it waits until half of that is garbage.
        let garbage = surface.garbage();
        if garbage > LEAST_GARBAGE && garbage > surface.weight() / 2 {
            cold_path();
            surface.compact();
        }
        let turnover = self.turnover + self.surfaces[id].garbage();
        self.touch(id);
        self.count_weight(id);
        // Weights are upper bounds. Near the limit they are made exact, once for each sixteenth.
        let limit = limits.state_bytes;
        if self.weight as u64 > limit / 2 && turnover as u64 >= limit / 16 {
            cold_path();
            self.turnover = 0;
            for id in Vec::from_iter(self.by_id.iter().map(|&(_, id)| id)) {
                self[id].compact();
                self.count_weight(id);
            }
        }
    }

    /// Has the end of the turn look at a surface.
    #[inline]
    pub fn touch(&mut self, id: SurfaceId) {
        if self.is_touched.len() <= id {
            cold_path();
            self.is_touched.resize(self.surfaces.capacity(), false);
        }
        if !std::mem::replace(&mut self.is_touched[id], true) {
            self.touched.push(id);
        }
    }

    /// The surfaces that this turn has touched, and those that were blank before it.
    pub fn take_touched(&mut self) -> Vec<SurfaceId> {
        let mut touched = std::mem::take(&mut self.touched);
        for &id in &touched {
            self.is_touched[id] = false;
        }
        touched.retain(|&id| self.surfaces.contains(id));
        // A surface that has been deleted is kept for as long as that can be undone.
        if !self.journal.changes.is_empty() {
            touched.retain(|&id| self.find(&self[id].id) == Some(id));
        }
        touched
    }

    /// Lets `settle` look at a surface's screen. Most surfaces never change after their first turn,
    /// so they share one index, and get their own only if they do.
    pub fn settle(&mut self, id: SurfaceId, settle: impl FnOnce(&mut Surface)) {
        let surface = &mut self.surfaces[id];
        if !surface.is_settled && surface.index.is_none() {
            surface.index = self.spare_index.take();
        }
        settle(surface);
        let is_first = !std::mem::replace(&mut surface.is_settled, true);
        let index = surface.index.as_ref();
        if is_first && index.is_none_or(|index| index.weight() <= LIGHT_INDEX) {
            self.spare_index = surface.take_index();
            if let Some(index) = self.spare_index.as_mut().filter(|index| index.is_built) {
                index.clear();
            }
        }
        self.count_weight(id);
    }

    /// Ends the turn for a surface that it has touched. One that does not exist is dropped, or with
    /// `remembers_absence` known from now on not to.
    pub fn end_turn_of(&mut self, id: SurfaceId, remembers_absence: bool) {
        let surface = &mut self.surfaces[id];
        surface.end_turn();
        match surface.header.status {
            Status::Live if surface.is_blank() => self.touch(id),
            Status::Live | Status::Assumed => {}
            Status::Absent | Status::Unheard if remembers_absence => {
                self.weight -= surface.counted_weight;
                *surface = Surface::new(&surface.id, Status::Absent);
                self.count_weight(id);
            }
            _ => {
                self.remove(id);
                self.discard(id);
            }
        }
    }

    pub fn end_turn(&mut self) {
        self.turn += 1;
        self.has_unreadable = false;
        self.journal.steps.shrink_to(64);
    }
}

#[cfg(test)]
mod tests {
    use crate::state::{
        Status, Surface,
        testing::{Bench, shown},
    };

    #[test]
    fn one_mark_takes_back_components_data_and_surfaces_alike() {
        let mut bench = Bench::new();
        bench.define(&[("root", &["a"])]);
        let mark = bench.conversation.mark(bench.id);
        bench.stage(&[("root", &["b"])]);
        bench.conversation.write(
            bench.id,
            b"/x",
            Some(crate::state::testing::stored("1").into()),
        );
        let other = bench.conversation.add(Surface::new(b"s", Status::Live));
        bench.conversation.list(other);
        assert_eq!(bench.conversation.find(b"s"), Some(other));

        bench.conversation.roll_back(mark);
        assert_eq!(bench.conversation.find(b"s"), Some(bench.id));
        assert_eq!(bench.parents("a"), ["root"]);
        assert_eq!(bench.graph().find(b"b"), None);
        assert_eq!(shown(bench.data()), "{}");
    }
}
