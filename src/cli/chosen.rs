//! The one catalog that a command is about, loaded along with the others.

use std::{fs, path::Path};

use anyhow::Context;

use super::settings::{CatalogArgs, Settings};
use crate::{CatalogFile, Dialect, tools::contract::Contract, tools::pack::Stamp};

pub struct Chosen {
    pub settings: Settings,
    pub id: String,
    pub dialect: Dialect,
    pub file: CatalogFile,
    pub sha256: String,
}

impl Chosen {
    /// `name` is a file, the id of a loaded catalog, `basic` or `ops`.
    pub fn load(name: &str, catalogs: &CatalogArgs) -> anyhow::Result<Self> {
        Self::load_in(name, catalogs, None)
    }

    fn load_in(name: &str, catalogs: &CatalogArgs, usual: Option<Dialect>) -> anyhow::Result<Self> {
        let loaded = if Path::new(name).is_file() {
            None
        } else {
            Some(catalogs.load()?)
        };
        let (settings, id) = match loaded {
            Some(settings) if matches!(name, "basic" | "standard") => {
                let id = settings
                    .options
                    .protocol
                    .unwrap_or(Dialect::V0_9)
                    .basic_catalog_id()
                    .to_owned();
                (settings, id)
            }
            Some(settings) if settings.catalogs.dialect_of(name).is_some() => {
                (settings, name.to_owned())
            }
            _ => catalogs.load_with(Some(name))?,
        };
        let dialect = settings
            .options
            .protocol
            .or(usual)
            .or(settings.catalogs.dialect_of(&id))
            .unwrap_or(Dialect::V0_9);
        let file = settings
            .catalogs
            .file(&id, dialect)
            .with_context(|| format!("{name} is not a catalog for {dialect}"))?;
        Ok(Self {
            settings,
            id,
            dialect,
            sha256: file.sha256(),
            file,
        })
    }

    /// A catalog in the place of another: under its id, and in its dialect.
    pub fn load_as(name: &str, other: &Self, catalogs: &CatalogArgs) -> anyhow::Result<Self> {
        let mut chosen = Self::load_in(name, catalogs, Some(other.dialect))?;
        chosen.settings.catalogs = chosen.settings.catalogs.with(
            chosen
                .file
                .clone()
                .extending_like(&other.file)
                .with_id(&other.id),
        )?;
        Ok(Self {
            id: other.id.clone(),
            ..chosen
        })
    }

    /// The catalog that a pack names if that is at hand, and else the one given.
    pub fn of_pack(stamp: Option<Stamp>, catalogs: &CatalogArgs) -> anyhow::Result<Self> {
        let (settings, last) = catalogs.load_with(None)?;
        let (named, protocol) =
            stamp.map_or((None, None), |stamp| (Some(stamp.catalog), stamp.protocol));
        let name = match named {
            Some(id)
                if settings.hashes.contains_key(&id)
                    || (!catalogs.has_any() && settings.catalogs.dialect_of(&id).is_some()) =>
            {
                id
            }
            Some(id) if !catalogs.has_any() && Some(&*id) == CatalogFile::ops().id() => {
                "ops".to_owned()
            }
            Some(id) if last.is_empty() => {
                anyhow::bail!("its catalog, {id:?}, is not loaded: pass --catalog FILE")
            }
            None if last.is_empty() => "basic".to_owned(),
            _ => last,
        };
        Self::load_in(&name, catalogs, protocol)
    }

    pub fn contract(&self) -> anyhow::Result<Contract> {
        Contract::of_catalog(&self.settings.catalogs, &self.id, self.dialect)
            .context("no such catalog")
    }

    /// The catalog as its author wrote it, or for a built-in one, as JSON.
    pub fn text(&self) -> anyhow::Result<Vec<u8>> {
        let path = Path::new(self.file.name());
        Ok(if path.is_file() {
            fs::read(path)?
        } else {
            serde_json::to_vec_pretty(self.file.json())?
        })
    }
}
