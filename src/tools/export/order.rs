//! The order of an object's keys. Every engine fixes it, so it must be the one that models write: that of the catalog.

use crate::json::{Document, Kind};

/// The keys that come before any others.
const LEADING: [&str; 7] = [
    "version",
    "surfaceId",
    "id",
    "component",
    "call",
    "@call",
    "args",
];

/// The protocol's own schemas and the built-in catalogs, as they are written.
const BUILT_IN: [&str; 9] = [
    include_str!("../../../catalogs/v0.9/envelope.json"),
    include_str!("../../../catalogs/v0.9/common_types.json"),
    include_str!("../../../catalogs/v0.9/basic.json"),
    include_str!("../../../catalogs/1.0/envelope.json"),
    include_str!("../../../catalogs/1.0/common_types.json"),
    include_str!("../../../catalogs/1.0/basic.json"),
    include_str!("../../../catalogs/ops.json"),
    include_str!("../../../catalogs/v0.8/envelope.json"),
    include_str!("../../../catalogs/v0.8/standard.json"),
];

/// The keys of each `properties` that has been written.
pub struct Order(Vec<Vec<String>>);

impl Order {
    /// A catalog that came parsed has no text, and its order is lost.
    pub fn new(catalog: Option<&str>) -> Self {
        let texts = catalog.into_iter().chain(BUILT_IN);
        let documents = texts.filter_map(|text| Document::parse(text.into(), usize::MAX));
        let mut lists = Vec::new();
        for document in documents {
            let tape = document.tape();
            for at in 0..tape.len() {
                if tape.kind(at) == Some(Kind::Key) && tape.says(at, b"properties") {
                    let keys = tape.keys(at + 1).map(|key| tape.str(key).into_owned());
                    lists.push(keys.collect());
                }
            }
        }
        Self(lists)
    }

    /// Sorts keys by the list that is most like them. Of those that it lacks, the required ones come first.
    pub fn sort<T>(&self, members: &mut [(&str, T)], is_required: impl Fn(&T) -> bool) {
        let is_ours = |key: &&String| members.iter().any(|(ours, _)| ours == key);
        let within = self
            .0
            .iter()
            .filter(|list| list.iter().all(|key| is_ours(&key)));
        let longest = within.rev().max_by_key(|list| list.len());
        members.sort_by_key(|(key, member)| {
            let leading = LEADING.iter().position(|leading| leading == key);
            let listed = longest.and_then(|list| list.iter().position(|listed| listed == key));
            let [leading, listed] = [leading, listed].map(|at| at.unwrap_or(usize::MAX));
            (leading, listed, !is_required(member))
        });
    }
}
