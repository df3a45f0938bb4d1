//! `emitgate.toml`: the settings that a project shares.

use std::{
    collections::BTreeMap,
    env, io,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    error::ToolError,
    files::{self, Read},
};
use crate::{CatalogFile, Catalogs, Dialect, Framing, Levels, Limits, Options, StandIns};

pub const FILE_NAME: &str = "emitgate.toml";

/// What an `emitgate.toml` says, with its catalogs loaded: all that a gate is made from.
///
/// ```no_run
/// let settings = emitgate::Settings::find()?;
/// let gate = emitgate::Gate::new(&settings.catalogs, settings.options);
/// # Ok::<(), emitgate::ToolError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Settings {
    /// The built-in catalogs, and those that it names.
    pub catalogs: Catalogs,
    /// The default options, with its protocol, framing, rules and limits.
    pub options: Options,
    /// The catalogs that were read, in order.
    pub(crate) loaded: Vec<CatalogFile>,
    /// Where the catalogs and schemas came from. They are not answers, even if they lie among them.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) files: Vec<PathBuf>,
    child_properties: BTreeMap<String, Vec<String>>,
    stand_ins: StandIns,
}

impl Settings {
    /// Reads the nearest `emitgate.toml` from the working folder upward. With none, they are the defaults.
    ///
    /// # Errors
    /// As for [`Settings::read`].
    pub fn find() -> Result<Self, ToolError> {
        Config::find(None)?.load(&files::from_disk)
    }

    /// Reads this file, and the catalogs that it names.
    ///
    /// # Errors
    /// If a file cannot be read, a key is unknown, or a catalog is not valid or does not have its pinned hash.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ToolError> {
        Self::read_with(path, files::from_disk)
    }

    /// The same, where `read` gives the bytes of each file.
    ///
    /// # Errors
    /// As for [`Settings::read`].
    pub fn read_with(
        path: impl AsRef<Path>,
        read: impl Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ToolError> {
        Config::read(path.as_ref(), &read)?.load(&read)
    }

    /// The settings as the bindings take them. This is not part of the library's API.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        json!({
            "recipe": {
                "files": self.loaded,
                "schema": null,
                "child_properties": self.child_properties,
                "stand_ins": self.stand_ins,
            },
            "options": {
                "protocol": self.options.protocol,
                "framing": self.options.framing,
                "rules": self.options.levels.changed(),
                "limits": self.options.limits,
            },
        })
    }
}

/// The file as it is written.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    protocol: Option<Dialect>,
    framing: Framing,
    pub catalogs: Vec<CatalogEntry>,
    rules: Levels,
    limits: Limits,
    /// For each component type, further properties that refer to children.
    child_properties: BTreeMap<String, Vec<String>>,
    stand_ins: StandIns,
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

impl CatalogEntry {
    fn read(&self, read: Read<'_>) -> Result<CatalogFile, ToolError> {
        let file = files::catalog(&self.path, read)?;
        let path = self.path.display();
        if let Some(pinned) = &self.sha256 {
            let hash = file.sha256();
            if !pinned.eq_ignore_ascii_case(&hash) {
                return Err(ToolError::Invalid(format!(
                    "{path} has the SHA-256 {hash}, but the settings pin {pinned}"
                )));
            }
        }
        // A catalog with no id can still be looked at, and can serve where any catalog may.
        let id = self.id.as_deref().or(file.id());
        let id = id.map_or_else(|| path.to_string(), str::to_owned);
        Ok(file.with_id(&id))
    }
}

impl Config {
    /// Reads the file named, or else the nearest one from the working folder upward, if there is one.
    pub fn find(named: Option<&Path>) -> Result<Self, ToolError> {
        let nearest = || {
            env::current_dir()
                .ok()?
                .ancestors()
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file())
        };
        match named.map(Path::to_owned).or_else(nearest) {
            Some(path) => Self::read(&path, &files::from_disk),
            None => Ok(Self::default()),
        }
    }

    fn read(path: &Path, read: Read<'_>) -> Result<Self, ToolError> {
        let mut config: Self = toml::from_str(&files::text(path, read)?)
            .map_err(|error| ToolError::Invalid(format!("{}: {error}", path.display())))?;
        for catalog in &mut config.catalogs {
            let beside = path.with_file_name("").join(&catalog.path);
            let is_built_in = catalog.path == *"ops" && read(&beside).is_err();
            if !is_built_in {
                catalog.path = beside;
            }
        }
        Ok(config)
    }

    /// Reads and checks its catalogs.
    pub fn load(self, read: Read<'_>) -> Result<Settings, ToolError> {
        let mut catalogs = Catalogs::builtin();
        let mut loaded = Vec::new();
        let mut bases = BTreeMap::new();
        for entry in &self.catalogs {
            let mut file = entry.read(read)?;
            let id = file.id().unwrap_or_default().to_owned();
            // Another version of a catalog extends what the settings say that it does.
            if let Some(base) = &entry.extends {
                bases.insert(id.clone(), base);
            }
            if let Some(base) = bases.get(&id) {
                file = file.extending(base);
            }
            catalogs = catalogs.with(file.clone())?;
            loaded.push(file);
        }
        let within = |table| move |error| ToolError::Invalid(format!("in [{table}]: {error}"));
        let catalogs = catalogs
            .with_child_properties(&self.child_properties)
            .map_err(within("child-properties"))?
            .with_stand_ins(self.stand_ins.clone())
            .map_err(within("stand-ins"))?;
        Ok(Settings {
            catalogs,
            options: Options {
                protocol: self.protocol,
                framing: self.framing,
                limits: self.limits,
                levels: self.rules,
                ..Options::default()
            },
            loaded,
            files: self.catalogs.into_iter().map(|entry| entry.path).collect(),
            child_properties: self.child_properties,
            stand_ins: self.stand_ins,
        })
    }
}
