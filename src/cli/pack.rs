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
    tools::contract::Contract,
    tools::pack::{self, Extras, Stamp, Subject},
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

fn subject<'a>(chosen: &'a Chosen, contract: &'a Contract, tool: Option<&'a str>) -> Subject<'a> {
    let Chosen {
        settings,
        id,
        sha256,
        ..
    } = chosen;
    Subject {
        catalogs: &settings.catalogs,
        options: &settings.options,
        contract,
        id,
        sha256,
        tool,
    }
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
            definition,
            catalogs,
        } => {
            let chosen = Chosen::load(file, catalogs)?;
            let contract = chosen.contract()?;
            let subject = subject(&chosen, &contract, tool.as_deref());
            if *definition {
                out.write_all(pack::tool_definition(&subject, only)?.as_bytes())?;
                out.flush()?;
                return Ok(Outcome::Clean);
            }
            let read = |paths: &[PathBuf]| {
                paths
                    .iter()
                    .map(|path| files::read_text(path))
                    .collect::<anyhow::Result<Vec<_>>>()
            };
            let instructions = chosen
                .file
                .json()
                .get("instructions")
                .and_then(|text| text.as_str())
                .map(String::from);
            let extras = Extras {
                rules: instructions.into_iter().chain(read(rules)?).collect(),
                examples: read(example)?,
                only: only.clone(),
            };
            let built = pack::build(&subject, &extras)?;
            let mut faults = pack::check(&subject, &built);
            faults.retain(|fault| fault.is_error());
            if !faults.is_empty() {
                return Ok(Outcome::of(findings::write(
                    &mut anstream::stderr(),
                    Format::Text,
                    "<pack>",
                    built.as_bytes(),
                    &faults,
                )?));
            }
            out.write_all(built.as_bytes())?;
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
            let tool = tool.clone().or_else(|| stamp.as_ref()?.tool.clone());
            let mut chosen =
                Chosen::of_pack(stamp, catalogs).with_context(|| pack.display().to_string())?;
            rules.apply(&mut chosen.settings.options.levels)?;
            let faults = pack::check(
                &subject(&chosen, &chosen.contract()?, tool.as_deref()),
                &text,
            );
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
