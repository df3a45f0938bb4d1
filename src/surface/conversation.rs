//! The state that lasts from turn to turn.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Home, Surface};
use crate::{dialect::Dialect, json::same};

#[derive(Debug, Default)]
pub struct Conversation {
    surfaces: HashTable<Box<Surface>>,
    hasher: DefaultHashBuilder,
    /// The dialect that the stream has shown.
    pub dialect: Option<Dialect>,
    /// Whether a message has been accepted. Until one is, the dialect holds only for the turn.
    pub dialect_settled: bool,
    /// Whether an accepted message has had a binding or a call, which settles what `"v1.0"` means.
    pub spelling_settled: bool,
    /// The catalog of surfaces that are taken to exist, if it is known for messages in some dialect.
    pub assumed: Option<(Dialect, Home)>,
    /// How many turns have ended.
    pub turn: u64,
    /// Whether this turn has had a message so broken that it might have defined anything.
    pub unreadable: bool,
    /// The sum of the weights of the surfaces in the table.
    weight: u64,
    /// The bytes offered since the surfaces were last measured.
    offered: u64,
}

impl Conversation {
    pub fn get(&self, id: &[u8]) -> Option<&Surface> {
        self.surfaces
            .find(self.hasher.hash_one(id), |surface| *surface.id == *id)
            .map(|surface| &**surface)
    }

    /// Takes a surface out, for the length of a message.
    pub fn take(&mut self, id: &[u8]) -> Option<Box<Surface>> {
        let (surface, _) = self
            .surfaces
            .find_entry(self.hasher.hash_one(id), |surface| same(&surface.id, id))
            .ok()?
            .remove();
        self.weight -= surface.weight;
        Some(surface)
    }

    /// Puts a surface in. No other may have its id.
    pub fn put(&mut self, surface: Box<Surface>) {
        self.weight += surface.weight;
        let hash = |id: &[u8]| self.hasher.hash_one(id);
        self.surfaces
            .insert_unique(hash(&surface.id), surface, |surface| hash(&surface.id));
    }

    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.surfaces.iter().map(|surface| &**surface)
    }

    /// Lets `keep` change each surface and say whether it stays.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Surface) -> bool) {
        self.surfaces.retain(|surface| keep(surface));
        self.weight = self.surfaces().map(|surface| surface.weight).sum();
    }

    /// Whether `surface`, which is out of the table, can take `bytes` more within the limit.
    ///
    /// Weights only grow, so at the limit they are measured afresh. That takes time in proportion to the state, and
    /// so happens only once for each sixteenth of the limit that is offered.
    pub fn has_room(&mut self, surface: &mut Surface, bytes: u64, limit: u64) -> bool {
        self.offered += bytes;
        if self.weight + surface.weight + bytes > limit && self.offered >= limit / 16 {
            self.offered = 0;
            surface.weight = surface.measure();
            self.retain(|surface| {
                surface.weight = surface.measure();
                true
            });
        }
        self.weight + surface.weight + bytes <= limit
    }
}
