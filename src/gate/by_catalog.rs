//! What packs and `eval` ask of a gate about one catalog.

use super::Gate;
use crate::{
    dialect::Dialect,
    protocol::CatalogRef,
    state::{Component, Surface},
};

impl Gate {
    /// The loaded catalog that has exactly this id.
    fn catalog_with(&self, id: &str, dialect: Dialect) -> CatalogRef {
        let ids = self.pipeline.judge.reader.catalogs.ids(dialect);
        let index = ids.iter().position(|&known| known == id);
        index.map_or(CatalogRef::Unknown, CatalogRef::Known)
    }

    /// Whether something from this catalog is on the screen. From 1.0 on, that may be within
    /// another's surface.
    pub(crate) fn paints_from(&self, id: &str) -> bool {
        let catalog = self.catalog_with(id, self.pipeline.judge.dialect());
        let quoted = serde_json::json!(id).to_string();
        let current = self.pipeline.framer.tape().text;
        let uses_it = |surface: &Surface| {
            let graph = surface.graph();
            let names_it = |component: &Component| {
                memchr::memmem::find(graph.json(component, current), quoted.as_bytes()).is_some()
            };
            [catalog, CatalogRef::Unknown].contains(&surface.header.catalog)
                || graph.definitions().any(names_it)
        };
        self.existing()
            .any(|surface| surface.has_root() && uses_it(surface))
    }

    /// Takes the surfaces that the input does not create to be of this catalog.
    pub(crate) fn assume_catalog(&mut self, id: &str, dialect: Dialect) {
        let catalog = self.catalog_with(id, dialect);
        self.pipeline.judge.transaction.assumptions.catalog = Some((dialect, catalog));
    }
}
