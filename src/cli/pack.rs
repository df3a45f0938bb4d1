//! `emitgate pack`

use std::{io::Write, path::PathBuf};

use anyhow::Context;

use super::{
    Outcome,
    chosen::Chosen,
    files,
    settings::{CatalogArgs, RuleArgs},
};
use crate::{
    PackOptions, ToolError,
    tools::pack::Stamp,
    tools::report::{Format, findings},
};

/// Work on prompt packs, the text that teaches a model a catalog
#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a pack for a catalog to standard output
    #[command(
        after_help = "Examples:\n  emitgate pack build basic\n  emitgate pack build ops.json --rules house.md --only Stat,Chart\n  emitgate pack build basic --tool render_a2ui\n  emitgate pack build basic --tool render_a2ui --definition"
    )]
    Build {
        /// A catalog file, "basic" or "ops"
        #[arg(value_name = "CATALOG")]
        file: String,

        /// Add this Markdown to the rules. Repeatable
        #[arg(long, value_name = "FILE")]
        rules: Vec<PathBuf>,

        /// Add this answer as an example. Repeatable
        #[arg(long, value_name = "FILE")]
        example: Vec<PathBuf>,

        /// Teach only these components
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        only: Vec<String>,

        /// Teach the model to call the render tool, usually named render_a2ui, and not to write messages
        #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        tool: Option<String>,

        /// Teach the ids and paths of the grammar that catalog export writes for this engine
        #[arg(long = "for", value_name = "TARGET", value_parser = ["llguidance"], conflicts_with = "tool")]
        target: Option<String>,

        /// Write that tool's definition as JSON, in place of the pack
        #[arg(long, requires = "tool", conflicts_with_all = ["rules", "example"])]
        definition: bool,

        #[command(flatten)]
        catalogs: CatalogArgs,
    },

    /// Validate every example in a Markdown pack, and find unshown components and a stale hash
    #[command(after_help = "Example:\n  emitgate pack check ops.md --catalog ops.json")]
    Check {
        /// The pack
        pack: PathBuf,

        /// Check examples with a surfaceId and no envelope as calls of this render tool [default: the pack's own]
        #[arg(long, value_name = "NAME")]
        tool: Option<String>,

        /// How to print faults
        #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json, Format::Github]))]
        format: Format,

        #[command(flatten)]
        catalogs: CatalogArgs,

        #[command(flatten)]
        rules: RuleArgs,
    },
}

fn read_all(paths: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    paths.iter().map(|path| files::read_text(path)).collect()
}

pub fn run(command: &Command) -> anyhow::Result<Outcome> {
    let mut out = super::stdout();
    match command {
        Command::Build {
            file,
            rules,
            example,
            only,
            tool,
            target,
            definition,
            catalogs,
        } => {
            let contract = Chosen::load(file, catalogs)?.contract()?;
            let options = PackOptions {
                rules: read_all(rules)?,
                examples: read_all(example)?,
                only: only.clone(),
                tool: tool.clone(),
                for_grammar: target.is_some(),
            };
            let written = match definition {
                true => contract.tool_definition(&options),
                false => contract.pack(&options),
            };
            if let Err(ToolError::FaultyPack { pack, faults }) = written {
                let mut stderr = anstream::stderr();
                findings::write(
                    &mut stderr,
                    Format::Text,
                    "<pack>",
                    pack.as_bytes(),
                    &faults,
                )?;
                return Ok(Outcome::Faulty);
            }
            out.write_all(written?.as_bytes())?;
            out.flush()?;
            Ok(Outcome::Clean)
        }
        Command::Check {
            pack,
            tool,
            format,
            catalogs,
            rules,
        } => {
            let text = files::read_text(pack)?;
            let stamp = Stamp::find(&text).map(|(stamp, _)| stamp);
            let mut chosen =
                Chosen::of_pack(stamp, catalogs).with_context(|| pack.display().to_string())?;
            rules.apply(&mut chosen.settings.options.levels)?;
            let faults = chosen.contract()?.check_pack(&text, tool.as_deref())?;
            Ok(Outcome::of(findings::write(
                &mut out,
                *format,
                &pack.display().to_string(),
                text.as_bytes(),
                &faults,
            )?))
        }
    }
}
