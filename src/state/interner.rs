//! Small numbers for names: the ids of components, and the segments of paths.
//!
//! Names come in no order of length, so a branch on length would often be guessed wrong. Each is
//! hashed, compared and kept by its tail instead, and only a longer one needs more.

use std::{
    hash::{BuildHasher, Hasher},
    hint::cold_path,
};

use hashbrown::DefaultHashBuilder;

use super::NONE;
use crate::json::{
    Name,
    name::{TAIL, Tail},
};

/// Numbers names from 0, in the order first seen. Equal names in different groups are different.
#[derive(Debug, Default)]
pub struct Interner {
    entries: Vec<Entry>,
    /// The names that are longer than their tails.
    long: Vec<u8>,
    /// Open addressing, filled in the order of the entries, so that the newest can simply be cleared.
    slots: Vec<u32>,
    hasher: DefaultHashBuilder,
}

/// There are at least this many slots for each entry.
const SLOTS_EACH: usize = 3;

#[derive(Debug, Clone, Copy)]
struct Entry {
    tail: Tail,
    length: u32,
    group: u32,
    hash: u32,
    /// How much of `long` the earlier entries take.
    start: u32,
}

impl Interner {
    #[inline]
    pub fn name(&self, id: u32) -> &[u8] {
        let entry = &self.entries[id as usize];
        let length = entry.length as usize;
        match TAIL.checked_sub(length) {
            Some(padding) => &entry.tail[padding..],
            None => &self.long[entry.start as usize..][..length],
        }
    }

    pub fn group(&self, id: u32) -> u32 {
        self.entries[id as usize].group
    }

    pub fn find(&self, group: u32, name: &[u8]) -> Option<u32> {
        let name = Name::of(name);
        let tail = name.tail();
        self.search(self.hash(group, name, &tail), group, name, &tail)
            .ok()
    }

    /// The name's number, which is the next one if the name is new.
    #[inline(always)]
    pub fn intern(&mut self, group: u32, name: Name<'_>) -> u32 {
        if self.entries.len() * SLOTS_EACH >= self.slots.len() {
            self.grow();
        }
        let tail = name.tail();
        let hash = self.hash(group, name, &tail);
        let slot = match self.search(hash, group, name, &tail) {
            Ok(id) => return id,
            Err(slot) => slot,
        };
        let id = self.entries.len() as u32;
        self.slots[slot] = id;
        self.entries.push(Entry {
            tail,
            length: name.len() as u32,
            group,
            hash,
            start: self.long.len() as u32,
        });
        if name.len() > TAIL {
            self.keep_long(name.bytes());
        }
        id
    }

    #[cold]
    fn keep_long(&mut self, name: &[u8]) {
        self.long.extend_from_slice(name);
    }

    #[cold]
    fn has_long(&self, id: u32, name: &[u8]) -> bool {
        self.name(id) == name
    }

    #[cold]
    fn grow(&mut self) {
        self.rehash(slots_for(self.entries.len() + 1));
    }

    /// Makes an empty one ready for this many names.
    #[inline]
    pub fn prepare(&mut self, names: usize) {
        self.entries = Vec::with_capacity(names);
        self.slots = vec![NONE; slots_for(names)];
    }

    /// Gives back the room that is kept for more names.
    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        let needed = (self.entries.len().max(1) * SLOTS_EACH).next_power_of_two();
        if needed < self.slots.len() {
            self.rehash(needed);
        }
    }

    fn rehash(&mut self, slots: usize) {
        self.slots = vec![NONE; slots];
        for id in 0..self.entries.len() as u32 {
            let slot = self.slot_holding(id, NONE);
            self.slots[slot] = id;
        }
    }

    /// Forgets the names from number `length` on.
    pub fn truncate(&mut self, length: usize) {
        for id in (length as u32..self.entries.len() as u32).rev() {
            let slot = self.slot_holding(id, id);
            self.slots[slot] = NONE;
            self.long.truncate(self.entries[id as usize].start as usize);
        }
        self.entries.truncate(length);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.long.clear();
        self.slots.fill(NONE);
    }

    /// About how many bytes it keeps.
    #[inline]
    pub fn weight(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.slots) + self.long.len()
    }

    #[inline(always)]
    fn hash(&self, group: u32, name: Name<'_>, tail: &Tail) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        for half in tail.as_chunks().0 {
            hasher.write_u128(u128::from_le_bytes(*half));
        }
        if name.len() > TAIL {
            cold_path();
            hasher.write(name.bytes());
        }
        hasher.finish() as u32 ^ group.wrapping_mul(0x9E37_79B1)
    }

    /// The number of a name, or else the slot that it would go in.
    #[inline(always)]
    fn search(&self, hash: u32, group: u32, name: Name<'_>, tail: &Tail) -> Result<u32, usize> {
        let mask = self.slots.len().wrapping_sub(1);
        let mut slot = hash as usize & mask;
        while let Some(&id) = self.slots.get(slot)
            && let Some(entry) = self.entries.get(id as usize)
        {
            let is_alike =
                entry.tail == *tail && entry.length as usize == name.len() && entry.group == group;
            if is_alike && (name.len() <= TAIL || self.has_long(id, name.bytes())) {
                return Ok(id);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    /// The first slot on an entry's way that holds this.
    fn slot_holding(&self, id: u32, content: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = self.entries[id as usize].hash as usize & mask;
        while self.slots[slot] != content {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

fn slots_for(names: usize) -> usize {
    (names * SLOTS_EACH).next_power_of_two().max(64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_number_within_its_group() {
        let mut names = Interner::default();
        let ids = [(0, "a"), (0, "b"), (1, "a"), (0, "a")];
        let ids = ids.map(|(group, name)| names.intern(group, Name::of(name.as_bytes())));
        assert_eq!(ids, [0, 1, 2, 0]);
        assert_eq!((names.group(2), names.name(2)), (1, &b"a"[..]));
    }

    #[test]
    fn a_forgotten_name_gives_up_its_number() {
        let mut names = Interner::default();
        names.intern(0, Name::of(b"kept"));
        names.intern(0, Name::of(b"gone"));
        names.truncate(1);
        assert_eq!(names.find(0, b"gone"), None);
        assert_eq!(names.intern(0, Name::of(b"new")), 1);
        assert_eq!(names.name(1), b"new");
    }

    #[test]
    fn long_names_that_end_alike_are_told_apart() {
        let mut names = Interner::default();
        let all: Vec<_> = (0..500)
            .map(|n| format!("{n}{}", "x".repeat(n % 50)))
            .collect();
        for (id, name) in (0..).zip(&all) {
            assert_eq!(names.intern(0, Name::of(name.as_bytes())), id);
        }
        names.truncate(300);
        for (id, name) in (0..).zip(&all) {
            assert_eq!(
                names.find(0, name.as_bytes()),
                Some(id).filter(|&id| id < 300)
            );
        }
        assert_eq!(names.name(249), all[249].as_bytes());
    }
}
