//! Sorting that is compiled once.
//!
//! The standard library compiles its sort afresh for each type and closure, at about 5 KB of WebAssembly a time. These
//! share one sort, of positions. Plain numbers and strings need none of this, since their `sort_unstable` has no closure.

use std::cmp::Ordering;

use serde_json::{Map, Value};

/// A stable sort, in the place of the slice's own.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let sources = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    rearrange(sources, &mut |a, b| items.swap(a, b));
}

/// A stable sort by a key, in the place of the slice's own.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// An object of these members, in the place of `collect`, which sorts them.
pub fn into_map(members: impl Iterator<Item = (String, Value)>) -> Map<String, Value> {
    let mut map = Map::new();
    map.extend(members);
    map
}

/// Where the item for each position is to come from. It is empty if all are in order already.
#[inline(never)]
fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut positions: Vec<_> = (0..length).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Follows each cycle once. A position that has its item becomes its own source.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        while sources[at] != start {
            let source = sources[at];
            swap(at, source);
            sources[at] = at;
            at = source;
        }
        sources[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #[test]
        fn the_order_is_that_of_the_standard_stable_sort(mut items in vec((0..8, any::<u8>()), 0..60)) {
            let mut expected = items.clone();
            expected.sort_by_key(|(key, _)| *key);
            super::by_key(&mut items, |(key, _)| *key);
            prop_assert_eq!(items, expected);
        }
    }
}
