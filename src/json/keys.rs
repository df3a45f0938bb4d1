//! Finding a key that an object already has.
//!
//! Each open object keeps a 64-bit filter of its keys, which clears nearly every key of a small object with no
//! comparison. An object that outgrows a linear search moves its keys to a hash table.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet, HashTable, hash_table::Entry};

use super::{Index, Tape};

/// The most keys that are searched one by one.
const FEW: usize = 24;

#[derive(Debug, Clone, Copy, Default)]
pub struct Filter(u64);

impl Filter {
    /// Adds the key whose quotes are at `open` and `close`, and tells whether the object may have had it already.
    #[inline(always)]
    pub fn insert(&mut self, text: &[u8], open: usize, close: usize) -> bool {
        let hash =
            usize::from(text[open + 1]) + 2 * usize::from(text[close - 1]) + 4 * (close - open);
        let before = self.0;
        self.0 |= 1 << (hash % 64);
        self.0 == before
    }
}

/// The keys of the large objects in one value, as pairs of object and key.
#[derive(Debug, Default)]
pub struct KeyTable {
    table: HashTable<(Index, Index)>,
    objects: HashSet<Index>,
    hasher: DefaultHashBuilder,
}

impl KeyTable {
    #[inline]
    pub fn clear(&mut self) {
        if !self.table.is_empty() {
            *self = Self::default();
        }
    }

    /// Whether the newest token, a key that `filter` could not clear, repeats an earlier key of `object`.
    #[cold]
    #[inline(never)]
    pub fn repeats(&mut self, tape: Tape<'_>, object: Index, filter: &mut Filter) -> bool {
        let newest = tape.len() - 1;
        if !self.objects.contains(&object) {
            let name = tape.bytes(newest);
            let earlier = || tape.keys(object).take_while(|&key| key < newest);
            let mut count = 0;
            let repeats = earlier()
                .inspect(|_| count += 1)
                .any(|key| tape.says(key, &name));
            if count <= FEW {
                return repeats;
            }
            for key in earlier() {
                self.insert(tape, object, key);
            }
            self.objects.insert(object);
            // From now on the filter clears no key.
            filter.0 = u64::MAX;
        }
        !self.insert(tape, object, newest)
    }

    fn insert(&mut self, tape: Tape<'_>, object: Index, key: Index) -> bool {
        let name = tape.bytes(key);
        let hash =
            |&(object, key): &(Index, Index)| self.hasher.hash_one((object, tape.bytes(key)));
        let same = |&(other, key): &(Index, Index)| other == object && tape.says(key, &name);
        match self.table.entry(hash(&(object, key)), same, hash) {
            Entry::Occupied(_) => false,
            Entry::Vacant(entry) => {
                entry.insert((object, key));
                true
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::json::{Lexer, Step};

    fn has_repeat(text: &str) -> bool {
        Lexer::new(8).run(text.as_bytes()) == Step::DuplicateKey
    }

    #[test]
    fn a_key_repeats_however_it_is_escaped_but_only_in_its_own_object() {
        assert!(has_repeat(r#"{"a":1,"\u0061":2}"#));
        assert!(!has_repeat(r#"{"a":{"a":1},"b":{"a":2}}"#));
    }

    #[test]
    fn a_large_object_is_searched_as_well_as_a_small_one() {
        let members: Vec<_> = (0..200).map(|n| format!("\"k{n}\":0")).collect();
        let members = members.join(",");
        assert!(!has_repeat(&format!("{{{members}}}")));
        for n in [0, 199] {
            assert!(has_repeat(&format!("{{{members},\"k{n}\":1}}")));
        }
    }
}
