//! `emitgate.toml`: the settings that a project shares.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::Deserialize;

use super::files;
use crate::{Dialect, Framing, Levels, Limits, StandIns};

pub const FILE_NAME: &str = "emitgate.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub protocol: Option<Dialect>,
    pub framing: Option<Framing>,
    pub catalogs: Vec<CatalogEntry>,
    pub rules: Levels,
    pub limits: Limits,
    /// For each component type, further properties that refer to children.
    pub child_properties: BTreeMap<String, Vec<String>>,
    pub stand_ins: StandIns,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a [[catalogs]] table with path = \"FILE\""
)]
pub struct CatalogEntry {
    pub path: PathBuf,
    pub id: Option<String>,
    pub extends: Option<String>,
    pub sha256: Option<String>,
}

impl Config {
    /// Reads the file named, or else the nearest one from the working folder upward, if there is one.
    pub fn find(named: Option<&Path>) -> anyhow::Result<Self> {
        let nearest = || {
            env::current_dir()
                .ok()?
                .ancestors()
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file())
        };
        named
            .map(Path::to_owned)
            .or_else(nearest)
            .map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        let mut config: Self =
            toml::from_str(&files::read_text(path)?).with_context(|| path.display().to_string())?;
        for catalog in &mut config.catalogs {
            catalog.path = path.with_file_name("").join(&catalog.path);
        }
        Ok(config)
    }
}
