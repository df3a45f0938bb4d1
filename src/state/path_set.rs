//! A set of data paths in which all indexes count as the same.

use std::collections::BTreeSet;

use crate::protocol::path::{self, Path};

#[derive(Debug, Clone, Default)]
pub struct PathSet(BTreeSet<Path>);

impl PathSet {
    /// Tells whether the path is new.
    pub fn insert(&mut self, path: &[u8]) -> bool {
        self.0.insert(path::general(path))
    }

    /// Whether a path lies on, above or below one of these.
    pub fn overlaps(&self, path: &[u8]) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut below = path::general(path);
        below.push(b'/');
        let mut ends = memchr::memchr_iter(b'/', &below);
        if ends.any(|end| self.0.contains(&below[..end])) {
            return true;
        }
        let next = self.0.range(below.clone()..).next();
        next.is_some_and(|next| next.starts_with(&below))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The paths in order, with `*` for each index.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(Path::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_overlaps_those_on_its_own_line_of_descent() {
        let mut set = PathSet::default();
        set.insert(b"/rows/3/name");
        for path in ["", "/rows", "/rows/0", "/rows/7/name", "/rows/7/name/first"] {
            assert!(set.overlaps(path.as_bytes()), "{path}");
        }
        for path in ["/row", "/rows2", "/rows/7/names", "/rows/x"] {
            assert!(!set.overlaps(path.as_bytes()), "{path}");
        }
    }
}
