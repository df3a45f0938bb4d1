//! The faults that were found at the end of an earlier turn and still hold.
//!
//! A warning is reported once. It must be forgotten when it stops holding, so each is owned by what
//! was checked to find it, and goes when all of its owners have been checked again and found sound.

use std::collections::BTreeMap;

use super::{NodeId, OccurrenceId};
use crate::fault::Code;

/// A fault's code, its component, and which of that component's references it is about.
pub type FaultKey = (Code, NodeId, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// Not known, after a restore or once the screen has been dropped. All is then checked again.
    Forgotten,
    /// The checks of the surface as a whole.
    Surface,
    Occurrence(NodeId, OccurrenceId),
}

#[derive(Debug, Default)]
pub struct ReportedFaults {
    /// How many owners each has.
    counts: BTreeMap<FaultKey, u32>,
    owned: BTreeMap<Owner, Vec<FaultKey>>,
}

impl ReportedFaults {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn contains(&self, key: FaultKey) -> bool {
        self.counts.contains_key(&key)
    }

    pub fn keys(&self) -> impl Iterator<Item = FaultKey> {
        self.counts.keys().copied()
    }

    pub fn add(&mut self, owner: Owner, key: FaultKey) {
        *self.counts.entry(key).or_default() += 1;
        self.owned.entry(owner).or_default().push(key);
    }

    pub fn release(&mut self, owner: Owner) {
        for key in self.owned.remove(&owner).unwrap_or_default() {
            match self.counts.get_mut(&key) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = self.counts.remove(&key),
            }
        }
    }

    /// The occurrences of a component's references that own a fault.
    pub(super) fn owners_in(&self, node: NodeId) -> Vec<OccurrenceId> {
        let all = Owner::Occurrence(node, 0)..=Owner::Occurrence(node, OccurrenceId::MAX);
        let owners = self.owned.range(all).filter_map(|(owner, _)| match owner {
            Owner::Occurrence(_, id) => Some(*id),
            _ => None,
        });
        owners.collect()
    }

    pub(super) fn forget_owners(&mut self) {
        if self.is_empty() {
            return;
        }
        for key in std::mem::take(self).keys() {
            self.add(Owner::Forgotten, key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_goes_with_its_last_owner() {
        let key = (Code::UnresolvedBinding, 1, 0);
        let mut reported = ReportedFaults::default();
        reported.add(Owner::Occurrence(1, 4), key);
        reported.add(Owner::Occurrence(1, 9), key);
        reported.release(Owner::Occurrence(1, 4));
        assert!(reported.contains(key));
        assert_eq!(reported.owners_in(1), [9]);
        reported.release(Owner::Occurrence(1, 9));
        assert!(reported.is_empty());
    }
}
