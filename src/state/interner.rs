//! Small numbers for names: the ids of components, and the segments of paths.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::json::same;

/// Numbers names from 0, in the order first seen. Equal names in different groups are different.
#[derive(Debug, Default)]
pub struct Interner {
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    group: u32,
    hash: u32,
}

/// Spreads a 32-bit hash over the bits that the table uses.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    #[inline]
    pub fn name(&self, id: u32) -> &[u8] {
        let entry = &self.entries[id as usize];
        &self.bytes[entry.start as usize..entry.end as usize]
    }

    pub fn group(&self, id: u32) -> u32 {
        self.entries[id as usize].group
    }

    pub fn find(&self, group: u32, name: &[u8]) -> Option<u32> {
        self.find_hashed(group, name, self.hash(group, name))
    }

    /// The name's number, which is the old [`Interner::len`] if the name is new.
    #[inline(always)]
    pub fn intern(&mut self, group: u32, name: &[u8]) -> u32 {
        let hash = self.hash(group, name);
        match self.find_hashed(group, name, hash) {
            Some(id) => id,
            None => self.add(group, name, hash),
        }
    }

    pub fn reserve(&mut self, names: usize) {
        self.entries.reserve(names);
        self.bytes.reserve(16 * names);
        let hash = |id: &u32| spread(self.entries[*id as usize].hash);
        self.table.reserve(names, hash);
    }

    /// Forgets the names from number `length` on.
    pub fn truncate(&mut self, length: usize) {
        for (id, entry) in self.entries.iter().enumerate().skip(length).rev() {
            let is_it = |other: &u32| *other as usize == id;
            if let Ok(found) = self.table.find_entry(spread(entry.hash), is_it) {
                found.remove();
            }
            self.bytes.truncate(entry.start as usize);
        }
        self.entries.truncate(length);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.bytes.clear();
        self.table.clear();
    }

    /// About how many bytes it keeps.
    pub fn weight(&self) -> usize {
        self.entries.len() * (size_of::<Entry>() + 8) + self.bytes.len()
    }

    #[inline(always)]
    fn hash(&self, group: u32, name: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        hasher.finish() as u32 ^ group.wrapping_mul(0x9E37_79B1)
    }

    #[inline(always)]
    fn find_hashed(&self, group: u32, name: &[u8], hash: u32) -> Option<u32> {
        // With `HashTable::find` the comparison would be a call.
        for &id in self.table.iter_hash(spread(hash)) {
            let entry = &self.entries[id as usize];
            if entry.hash == hash && entry.group == group && same(self.name(id), name) {
                return Some(id);
            }
        }
        None
    }

    #[inline(always)]
    fn add(&mut self, group: u32, name: &[u8], hash: u32) -> u32 {
        let id = self.entries.len() as u32;
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(name);
        let end = self.bytes.len() as u32;
        self.entries.push(Entry {
            start,
            end,
            group,
            hash,
        });
        let rehash = |id: &u32| spread(self.entries[*id as usize].hash);
        self.table.insert_unique(spread(hash), id, rehash);
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_number_within_its_group() {
        let mut names = Interner::default();
        let ids = [(0, "a"), (0, "b"), (1, "a"), (0, "a")];
        let ids = ids.map(|(group, name)| names.intern(group, name.as_bytes()));
        assert_eq!(ids, [0, 1, 2, 0]);
        assert_eq!((names.group(2), names.name(2)), (1, &b"a"[..]));
    }

    #[test]
    fn a_forgotten_name_gives_up_its_number() {
        let mut names = Interner::default();
        names.intern(0, b"kept");
        names.intern(0, b"gone");
        names.truncate(1);
        assert_eq!(names.find(0, b"gone"), None);
        assert_eq!(names.intern(0, b"new"), 1);
        assert_eq!(names.name(1), b"new");
    }
}
