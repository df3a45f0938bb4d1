//! The catalogs of one client, from the capabilities that it sends with each request.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Mutex, PoisonError},
};

use serde_json::{Value, json};

use super::{Catalog, CatalogError, CatalogFile, Catalogs, sha256};
use crate::dialect::Dialect;

const NAME: &str = "the client's capabilities";
/// The keys of A2A's metadata under which they come.
const KEYS: [&str; 2] = ["a2uiClientCapabilities", "a2uiRendererCapabilities"];
/// How many clients' catalogs are kept compiled.
const MAX_KEPT: usize = 32;
/// A client is not trusted, so what it can have compiled is bounded.
const MAX_INLINE: usize = 16;
const MAX_INLINE_BYTES: usize = 4 << 20;

/// The catalogs of recent clients by the hash of their capabilities, with the latest first.
#[derive(Default)]
pub(super) struct Clients(Mutex<VecDeque<(String, Catalogs)>>);

impl Clients {
    fn find(&self, hash: &str) -> Option<Catalogs> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = kept.iter().position(|(known, _)| known == hash)?;
        let found = kept.remove(at)?;
        kept.push_front(found.clone());
        Some(found.1)
    }

    fn keep(&self, hash: String, catalogs: Catalogs) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.push_front((hash, catalogs));
        kept.truncate(MAX_KEPT);
    }
}

/// The objects in capabilities that may have their lists, each with the keys that lead to it.
pub(super) fn holders(capabilities: &Value) -> Vec<(Vec<&str>, &Value)> {
    let outer = KEYS.into_iter().find(|key| capabilities.get(key).is_some());
    let capabilities = outer.map_or(capabilities, |key| &capabilities[key]);
    let mut holders = Vec::new();
    for (version, holder) in capabilities.as_object().into_iter().flatten() {
        holders.push((outer.into_iter().chain([&**version]).collect(), holder));
    }
    holders.push((Vec::from_iter(outer), capabilities));
    holders
}

impl Catalogs {
    /// The catalogs that a client can draw: those of these that it names, and those that it holds inline. No other is
    /// allowed, not even the built-in one. The last 32 results are kept, so asking for each request costs only a hash.
    ///
    /// `capabilities` has `supportedCatalogIds` and `inlineCatalogs`, either itself or under each version, or is A2A
    /// metadata that holds it.
    ///
    /// ```
    /// use emitgate::{CatalogFile, Catalogs};
    ///
    /// let all = Catalogs::builtin().with(CatalogFile::ops())?;
    /// let capabilities = serde_json::json!({"v0.9": {"supportedCatalogIds": ["urn:emitgate:catalog:ops:1"]}});
    /// let catalogs = all.for_client(&capabilities)?;
    /// # Ok::<(), emitgate::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If that leaves none, if an inline catalog cannot be used, or if there are more than 16 or 4 MiB of them.
    pub fn for_client(&self, capabilities: &Value) -> Result<Self, CatalogError> {
        let holders = holders(capabilities);
        let lists = |key: &'static str| {
            let lists = holders.iter().filter_map(move |(_, it)| it[key].as_array());
            lists.flatten()
        };
        let ids: BTreeSet<_> = lists("supportedCatalogIds")
            .filter_map(Value::as_str)
            .collect();
        let inline: Vec<_> = lists("inlineCatalogs").collect();
        let hash = sha256(&json!([ids, inline]));
        if let Some(catalogs) = self.0.clients.find(&hash) {
            return Ok(catalogs);
        }
        let catalogs = self.narrowed(&ids, &inline)?;
        self.0.clients.keep(hash, catalogs.clone());
        Ok(catalogs)
    }

    fn narrowed(&self, ids: &BTreeSet<&str>, inline: &[&Value]) -> Result<Self, CatalogError> {
        let bytes: usize = inline.iter().map(|catalog| catalog.to_string().len()).sum();
        if inline.len() > MAX_INLINE || bytes > MAX_INLINE_BYTES {
            return Err(CatalogError::new(
                NAME,
                "",
                "it has too many inline catalogs, or too large ones",
            ));
        }
        let mut given = self.0.given.clone();
        given.retain(|catalog| ids.contains(&*catalog.id));
        // A client that knows the basic catalog only by another id draws only surfaces that have that id.
        let aliases = Dialect::V0_9.basic_catalog_aliases().iter();
        let aliases = aliases
            .filter(|alias| ids.contains(**alias) && !given.iter().any(|it| it.id == **alias));
        let as_basic = |alias: &&str| {
            let catalog = json!({ "catalogId": alias, "components": {}, "functions": {} });
            CatalogFile::new(NAME, catalog).extending("basic")
        };
        let files: Vec<_> = aliases.map(as_basic).collect();
        let inline = inline
            .iter()
            .map(|&it| CatalogFile::new("an inline catalog", it.clone()));
        for file in files.into_iter().chain(inline) {
            Catalog::add(&mut given, file)?;
        }
        let is_named = |dialect: &Dialect| ids.contains(dialect.basic_catalog_id());
        let (named, barred): (Vec<_>, _) = Dialect::ALL.into_iter().partition(is_named);
        if given.is_empty() && named.is_empty() {
            return Err(CatalogError::new(
                NAME,
                "",
                "it names no catalog that is loaded, and holds none",
            ));
        }
        Ok(self.clone().changed(|inner| {
            inner.given = given;
            inner.without_basic = barred;
        }))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn only_the_latest_clients_are_kept_compiled() {
        let all = Catalogs::builtin().changed(|_| ());
        let client = |number: usize| {
            let ids = json!([Dialect::V0_9.basic_catalog_id(), number.to_string()]);
            all.for_client(&json!({ "supportedCatalogIds": ids }))
                .unwrap()
        };
        let first = client(0);
        assert!(Arc::ptr_eq(&first.0, &client(0).0));
        for number in 1..=MAX_KEPT {
            client(number);
        }
        assert!(!Arc::ptr_eq(&first.0, &client(0).0));
    }
}
