//! `emitgate catalog export`

use std::io::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Outcome, chosen::Chosen, settings::CatalogArgs};
use crate::{ExportOptions, Target};

/// Write a schema or a grammar that a model's decoding can be held to
///
/// It may allow less than the catalog, and never more. What it cannot express is listed on standard error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  emitgate catalog export basic --for json-schema
  emitgate catalog export ops --for llguidance --only Stack,Stat --max-components 20")]
pub struct Args {
    /// A catalog file, the id of a loaded catalog, "basic" or "ops"
    #[arg(value_name = "CATALOG")]
    file: String,

    /// json-schema is for one message, in any engine. llguidance is a grammar for a whole answer with no error
    #[arg(long = "for", value_name = "TARGET", value_parser = target())]
    target: Target,

    /// Allow only these components
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,

    /// The most components in an answer under the grammar
    #[arg(long, value_name = "N", default_value_t = ExportOptions::default().max_components)]
    max_components: u32,

    /// The id of the surface that the grammar creates
    #[arg(long, value_name = "ID", default_value_t = ExportOptions::default().surface)]
    surface: String,

    #[command(flatten)]
    catalogs: CatalogArgs,
}

fn target() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(["json-schema", "llguidance"])
        .try_map(|name| serde_json::from_value(name.into()))
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let options = ExportOptions {
        only: args.only.clone(),
        max_components: args.max_components,
        surface: args.surface.clone(),
    };
    let contract = Chosen::load(&args.file, &args.catalogs)?.contract()?;
    let export = contract.export(args.target, &options)?;
    for note in &export.notes {
        _ = writeln!(anstream::stderr(), "note: {note}");
    }
    let mut out = super::stdout();
    out.write_all(export.text.as_bytes())?;
    out.flush()?;
    Ok(Outcome::Clean)
}
