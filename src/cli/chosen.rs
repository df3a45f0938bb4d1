//! The one catalog that a command is about, loaded along with the others.

use std::path::Path;

use super::settings::CatalogArgs;
use crate::{CatalogFile, Contract, Dialect, Settings, tools::pack::Stamp};

pub struct Chosen {
    pub settings: Settings,
    pub id: String,
    /// The dialect to read it in, unless the settings name one.
    dialect: Option<Dialect>,
}

impl Chosen {
    /// `name` is a file, the id of a loaded catalog, `basic` or `ops`.
    pub fn load(name: &str, catalogs: &CatalogArgs) -> anyhow::Result<Self> {
        if !Path::new(name).is_file() {
            let settings = catalogs.load()?;
            if matches!(name, "basic" | "standard") {
                let dialect = settings.options.protocol.unwrap_or(Dialect::V0_9);
                return Ok(Self::new(settings, dialect.basic_catalog_id()));
            }
            if settings.catalogs.dialect_of(name).is_some() {
                return Ok(Self::new(settings, name));
            }
        }
        let settings = catalogs.load_with(Some(name))?;
        let id = settings.last_id().unwrap_or_default().to_owned();
        Ok(Self::new(settings, &id))
    }

    fn new(settings: Settings, id: &str) -> Self {
        Self {
            settings,
            id: id.to_owned(),
            dialect: None,
        }
    }

    /// The catalog that a pack names if that is at hand, and else the one given.
    pub fn of_pack(stamp: Option<Stamp>, catalogs: &CatalogArgs) -> anyhow::Result<Self> {
        let settings = catalogs.load()?;
        let dialect = stamp.as_ref().and_then(|stamp| stamp.protocol);
        let is_at_hand = |id: &str| {
            settings.hashes().contains_key(id)
                || (!catalogs.has_any() && settings.catalogs.dialect_of(id).is_some())
        };
        let named = stamp.as_ref().map(|stamp| stamp.catalog.as_str());
        let name = match (named, settings.last_id()) {
            (Some(id), _) if is_at_hand(id) => id,
            (Some(id), _) if !catalogs.has_any() && Some(id) == CatalogFile::ops().id() => "ops",
            (_, Some(last)) => last,
            (Some(id), None) => {
                anyhow::bail!("its catalog, {id:?}, is not loaded: pass --catalog FILE")
            }
            (None, None) => "basic",
        };
        Ok(Self {
            dialect,
            ..Self::load(name, catalogs)?
        })
    }

    pub fn contract(&self) -> anyhow::Result<Contract> {
        let Settings {
            catalogs, options, ..
        } = &self.settings;
        Ok(Contract::in_dialect(
            catalogs,
            &self.id,
            self.dialect,
            options,
        )?)
    }
}
