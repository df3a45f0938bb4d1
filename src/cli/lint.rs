//! `emitgate catalog lint`

use std::path::PathBuf;

use super::{
    Outcome,
    chosen::Chosen,
    settings::{CatalogArgs, RuleArgs},
};
use crate::{
    CatalogFile, Contract,
    tools::report::{Format, findings},
};

/// Find what makes a catalog or schema hard for models to follow
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  emitgate catalog lint ops.json\n  emitgate catalog lint --schema tool.json"
)]
pub struct Args {
    /// A catalog file, "basic" or "ops"
    #[arg(value_name = "FILE", required_unless_present = "schema")]
    file: Option<String>,

    /// Lint a plain JSON Schema instead
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    schema: Option<PathBuf>,

    /// How to print faults
    #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json, Format::Github]))]
    format: Format,

    #[command(flatten)]
    catalogs: CatalogArgs,

    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (name, mut contract) = match &args.schema {
        Some(path) => {
            let options = args.catalogs.load()?.options;
            let contract = Contract::of_schema(CatalogFile::read(path)?, &options)?;
            (path.display().to_string(), contract)
        }
        None => {
            let name = args.file.clone().unwrap_or_default();
            let contract = Chosen::load(&name, &args.catalogs)?.contract()?;
            (name, contract)
        }
    };
    args.rules.apply(&mut contract.options.levels)?;
    let errors = findings::write(
        &mut super::stdout(),
        args.format,
        &name,
        contract.text().as_bytes(),
        &contract.lint(),
    )?;
    Ok(Outcome::of(errors))
}
