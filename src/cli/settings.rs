//! The options that the commands share, merged with `emitgate.toml`.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::files;
use crate::{
    CatalogFile, Catalogs, Code, Dialect, Framing, Level, Levels, OnError, Provider, RuleError,
    Settings,
    carrier::Decoder,
    fault::wording::plain,
    tools::{
        files::from_disk,
        settings::{CatalogEntry, Config},
    },
};

#[derive(clap::Args)]
#[command(next_help_heading = "Catalogs")]
pub struct CatalogArgs {
    /// Add a catalog, under its own id or under ID. "ops" is the one for dashboards. Repeatable
    #[arg(long, value_name = "[ID=]FILE")]
    catalog: Vec<String>,
    /// The version of A2UI. By default it is read from the stream
    #[arg(long, value_name = "VERSION", value_parser = str::parse::<Dialect>)]
    #[arg(
        long_help = "The version of A2UI: v0.8, v0.9, v1.0-draft, v1.0-sdk or 1.0. By default it is read from the stream"
    )]
    protocol: Option<Dialect>,
    /// Read settings from this file, not from the nearest emitgate.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct GateArgs {
    #[command(flatten)]
    catalogs: CatalogArgs,
    /// Check each top-level JSON value against this JSON Schema instead of A2UI
    #[arg(long, value_name = "FILE", conflicts_with_all = ["catalog", "protocol"], help_heading = "Catalogs")]
    schema: Option<PathBuf>,
    /// auto finds messages in any model text; jsonl wants exactly one a line [default: auto]
    #[arg(long, help_heading = "Input")]
    #[arg(value_parser = PossibleValuesParser::new(["auto", "jsonl"]).map(|name| if name == "auto" { Framing::Auto } else { Framing::Jsonl }))]
    framing: Option<Framing>,
    /// The input is this vendor's or framework's event stream, or its whole reply
    #[arg(long, value_name = "VENDOR", help_heading = "Input", value_parser = vendor())]
    from: Option<Provider>,
    /// Another name for the tool render_a2ui, whose arguments are a surface's id, components and data
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    tool: Option<String>,
    /// The catalog of that tool's surfaces [default: the first that is given, or else the basic one]
    #[arg(long, value_name = "ID", help_heading = "Input")]
    tool_catalog: Option<String>,
    /// Allow only the catalogs that a client names or holds in these capabilities
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "schema",
        help_heading = "Catalogs"
    )]
    capabilities: Option<PathBuf>,

    /// After an error, forward all that is sound, drop the message, or hold back the whole answer
    /// [default: salvage where messages are forwarded, else reject]
    #[arg(long, value_name = "WHAT", help_heading = "Forwarding", value_parser = on_error())]
    on_error: Option<OnError>,

    /// Mend punctuation, quotes, and the names and places of keys, where exactly one reading is valid
    #[arg(long, help_heading = "Forwarding")]
    repair: bool,

    /// Forward each valid component as soon as it closes
    #[arg(long, help_heading = "Forwarding")]
    progressive: bool,

    /// Stop at the first error
    #[arg(long, help_heading = "Forwarding")]
    fail_fast: bool,

    /// Judge each message alone, by syntax and schema only
    #[arg(long, help_heading = "Input")]
    stateless: bool,
    /// The input starts in mid-conversation: surfaces that it never creates exist
    #[arg(long, help_heading = "Input")]
    continued: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(clap::Args)]
pub struct RuleArgs {
    /// Do not report this fault. Repeatable, or comma-separated
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    allow: Vec<Code>,
    /// Report this fault as a warning, and let its message through
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    warn: Vec<Code>,
    /// Report this fault as an error. If a code is named twice, the stricter level wins
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    deny: Vec<Code>,
}

impl RuleArgs {
    pub fn apply(&self, levels: &mut Levels) -> Result<(), RuleError> {
        let given = [
            (&self.allow, Level::Allow),
            (&self.warn, Level::Warn),
            (&self.deny, Level::Deny),
        ];
        for (codes, level) in given {
            for &code in codes {
                levels.set(code, level)?;
            }
        }
        Ok(())
    }
}

fn on_error() -> impl TypedValueParser<Value = OnError> {
    PossibleValuesParser::new(["salvage", "reject", "hold"])
        .try_map(|name| serde_json::from_value(name.into()))
}

fn vendor() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new([
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "ollama",
        "a2a",
        "adk",
        "ag-ui",
        "ai-sdk",
    ])
    .try_map(|name| name.parse())
}

impl Settings {
    pub(super) fn decoder(&self) -> Option<Decoder> {
        let decoder = Decoder::new(self.options.from?, self.catalogs.is_plain());
        Some(decoder.with_tool(self.options.tool.as_deref()))
    }

    /// The SHA-256 of each given catalog, by id.
    pub(super) fn hashes(&self) -> BTreeMap<&str, String> {
        let files = self.loaded.iter();
        files
            .map(|file| (file.id().unwrap_or_default(), file.sha256()))
            .collect()
    }

    /// The id of the catalog that was given last.
    pub(super) fn last_id(&self) -> Option<&str> {
        self.loaded.last()?.id()
    }

    pub(super) fn write_hashes(&self, out: &mut dyn Write) -> io::Result<()> {
        for (id, hash) in self.hashes() {
            writeln!(out, "catalog {} sha256 {hash}", plain(id, 200))?;
        }
        Ok(())
    }
}

impl CatalogArgs {
    pub fn has_any(&self) -> bool {
        !self.catalog.is_empty()
    }

    /// The catalogs, and the settings that come from `emitgate.toml`.
    pub fn load(&self) -> anyhow::Result<Settings> {
        self.load_with(None)
    }

    /// Also loads the catalog named by `last`.
    pub fn load_with(&self, last: Option<&str>) -> anyhow::Result<Settings> {
        let mut config = Config::find(self.config.as_deref())?;
        let known = config.catalogs.clone();
        for argument in self.catalog.iter().map(String::as_str).chain(last) {
            let mut entry = entry(argument);
            // A file that the settings name too keeps what they say of it.
            if let Some(known) = known
                .iter()
                .find(|known| same_file(&known.path, &entry.path))
            {
                entry = CatalogEntry {
                    id: entry.id.or(known.id.clone()),
                    ..known.clone()
                };
            }
            config.catalogs.push(entry);
        }
        let mut settings = config.load(&from_disk)?;
        settings.options.protocol = self.protocol.or(settings.options.protocol);
        settings.options.on_error = OnError::Reject;
        Ok(settings)
    }
}

impl GateArgs {
    /// `usual` is what the command does after an error, unless it is told.
    pub fn load(&self, usual: OnError) -> anyhow::Result<Settings> {
        let mut settings = self.catalogs.load()?;
        if let Some(path) = &self.schema {
            settings.catalogs = Catalogs::schema(CatalogFile::read(path)?)?;
            settings.files.push(path.clone());
        }
        if let Some(path) = &self.capabilities {
            let read = || {
                let capabilities = serde_json::from_str(&files::read_text(path)?)?;
                anyhow::Ok(settings.catalogs.for_client(&capabilities)?)
            };
            settings.catalogs = read().with_context(|| path.display().to_string())?;
            settings.files.push(path.clone());
        }
        let options = &mut settings.options;
        options.stateless = self.stateless;
        options.continued = self.continued;
        options.from = self.from;
        options.tool.clone_from(&self.tool);
        options.tool_catalog.clone_from(&self.tool_catalog);
        options.on_error = self.on_error.unwrap_or(usual);
        options.repair = self.repair;
        options.progressive = self.progressive;
        options.fail_fast = self.fail_fast;
        options.framing = self.framing.unwrap_or(options.framing);
        self.rules.apply(&mut options.levels)?;
        Ok(settings)
    }
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name()
        && fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// `FILE` or `ID=FILE`. An id may hold `=` itself, and so may the name of a file.
fn entry(argument: &str) -> CatalogEntry {
    let mut splits = argument
        .match_indices('=')
        .map(|(at, _)| (&argument[..at], &argument[at + 1..]));
    let split = splits
        .find(|(_, file)| Path::new(file).exists())
        .or_else(|| argument.rsplit_once('='));
    match split.filter(|_| !Path::new(argument).exists()) {
        Some((id, file)) => CatalogEntry {
            path: file.into(),
            id: Some(id.to_owned()),
            ..CatalogEntry::default()
        },
        None => CatalogEntry {
            path: argument.into(),
            ..CatalogEntry::default()
        },
    }
}
