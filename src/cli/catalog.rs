//! `emitgate catalog`

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use anyhow::Context;

use super::{Outcome, chosen::Chosen, diff, export, lint, settings::CatalogArgs};
use crate::{
    Dialect, Settings,
    catalog::CatalogSummary,
    fault::wording::{count, plain},
    tools::report::text::BOLD,
};

/// Look into catalogs
#[derive(clap::Subcommand)]
pub enum Command {
    /// List the catalogs that a stream may use: the built-in ones and any given
    List(CatalogArgs),
    /// Show a catalog's components and properties, the roles found in them, and the keywords handed to jsonschema
    #[command(
        after_help = "Examples:\n  emitgate catalog show ops.json\n  emitgate catalog show basic --protocol 1.0 --schema"
    )]
    Show {
        /// A catalog file, the id of a loaded catalog, "basic" or "ops"
        #[arg(value_name = "FILE")]
        file: String,
        /// Print the effective schema: the envelope, the common types and the catalog as one JSON Schema
        #[arg(long)]
        schema: bool,
        #[command(flatten)]
        catalogs: CatalogArgs,
    },

    Lint(lint::Args),

    Diff(diff::Args),

    Export(export::Args),
}

pub fn run(command: &Command) -> anyhow::Result<Outcome> {
    let mut out = super::stdout();
    match command {
        Command::Lint(args) => return lint::run(args),
        Command::Diff(args) => return diff::run(args),
        Command::Export(args) => return export::run(args),
        Command::List(catalogs) => list(&mut out, &catalogs.load()?)?,
        Command::Show {
            file,
            schema,
            catalogs,
        } => {
            let contract = Chosen::load(file, catalogs)?.contract()?;
            let id = contract.id();
            if *schema {
                let schema = contract.catalogs.effective_schema(id, contract.dialect);
                writeln!(out, "{:#}", schema.context("no such catalog")?)?;
            } else {
                let summary = contract.catalogs.summary(id, contract.dialect);
                show(
                    &mut out,
                    &summary.context("no such catalog")?,
                    &contract.sha256(),
                )?;
                show_mends(&mut out, &contract.catalogs.mends(id))?;
            }
        }
    }
    out.flush()?;
    Ok(Outcome::Clean)
}

fn list(
    out: &mut dyn Write,
    Settings {
        catalogs, options, ..
    }: &Settings,
) -> io::Result<()> {
    writeln!(
        out,
        "{BOLD}{:12}{:>10}{:>11}  id{BOLD:#}",
        "protocol", "components", "functions"
    )?;
    for dialect in Dialect::ALL
        .into_iter()
        .filter(|dialect| options.protocol.is_none_or(|only| only == *dialect))
    {
        let is_listed = |id: &&str| {
            options.protocol.is_some()
                || *id == dialect.basic_catalog_id()
                || catalogs.dialect_of(id) == Some(dialect)
        };
        for summary in catalogs
            .ids(dialect)
            .into_iter()
            .filter(is_listed)
            .filter_map(|id| catalogs.summary(id, dialect))
        {
            writeln!(
                out,
                "{dialect:12}{:>10}{:>11}  {}",
                summary.components.len(),
                summary.functions.len(),
                plain(&summary.id, 300)
            )?;
        }
    }
    Ok(())
}

fn show(out: &mut dyn Write, catalog: &CatalogSummary, sha256: &str) -> io::Result<()> {
    let components = catalog.components.len() as u64;
    let functions = catalog.functions.len() as u64;
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}\nsha256 {sha256}",
        plain(&catalog.id, 300)
    )?;
    writeln!(
        out,
        "{}: {} and {}. * marks a required property.",
        catalog.dialect,
        count(components, "component"),
        count(functions, "function")
    )?;
    let handed_over = |keywords: &BTreeSet<&str>| {
        if keywords.is_empty() {
            return String::new();
        }
        let keywords: Vec<_> = keywords.iter().copied().collect();
        format!("  (handed over: {})", keywords.join(", "))
    };
    for component in &catalog.components {
        let open = if component.open { "  (open)" } else { "" };
        writeln!(
            out,
            "\n{BOLD}{}{BOLD:#}{open}{}",
            plain(&component.name, 80),
            handed_over(&component.handed_over)
        )?;
        let width = component
            .properties
            .iter()
            .map(|property| property.name.chars().count())
            .max()
            .unwrap_or(0)
            + 1;
        for property in &component.properties {
            let name = plain(&property.name, 80) + if property.required { "*" } else { "" };
            let roles = if property.roles.is_empty() {
                String::new()
            } else {
                format!("  [{}]", property.roles.join(", "))
            };
            writeln!(
                out,
                "  {name:width$}  {}{roles}{}",
                plain(&property.accepts, 90),
                handed_over(&property.handed_over)
            )?;
        }
    }
    if functions > 0 {
        writeln!(
            out,
            "\n{BOLD}Functions{BOLD:#}\n  {}",
            plain(catalog.functions.join(", "), 4000)
        )?;
    }
    Ok(())
}

fn show_mends(out: &mut dyn Write, mends: &[String]) -> io::Result<()> {
    if mends.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n{BOLD}Mended on loading{BOLD:#}\n  {}",
        mends.join("\n  ")
    )
}
