//! `emitgate catalog diff`

use std::{io::Write, path::PathBuf};

use serde_json::json;

use super::{
    Outcome,
    batch::{self, BatchArgs},
    chosen::Chosen,
    settings::CatalogArgs,
};
use crate::{
    Impact,
    fault::wording::{count, list, plain},
    tools::report::{
        Format, json,
        text::{ERROR, GOOD, WARNING, name},
    },
};

/// List the changes between two catalogs, and tell which break streams that were valid
///
/// The exit status is 1 if a change is breaking and the catalog's id is the same.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  emitgate catalog diff old.json new.json --against recordings/")]
pub struct Args {
    /// The catalog as it was
    old: String,

    /// The catalog as it is to be
    new: String,

    /// Also count the answers here that pass now and would not. Repeatable
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,

    /// Each of those files is a log, with one answer at this JSON Pointer in each record
    #[arg(long, value_name = "POINTER", requires = "against")]
    field: Option<String>,

    /// How to print the changes
    #[arg(long, default_value = "text", value_parser = super::one_of(&[Format::Text, Format::Json]))]
    format: Format,

    #[command(flatten)]
    catalogs: CatalogArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let old_chosen = Chosen::load(&args.old, &args.catalogs)?;
    let old = old_chosen.contract()?;
    let new = Chosen::load(&args.new, &args.catalogs)?.contract()?;
    let changes = old.diff(&new)?;
    let mut out = super::stdout();
    let mut broken = Vec::new();
    let mut passing = 0;
    if !args.against.is_empty() {
        let answers = BatchArgs {
            paths: args.against.clone(),
            field: args.field.clone(),
            ..BatchArgs::default()
        };
        let mut settings = old_chosen.settings;
        settings.files.push(args.new.clone().into());
        let before = batch::passes(&answers, &settings);
        settings.catalogs = new.in_place_of(&old)?.catalogs;
        let after = batch::passes(&answers, &settings);
        for ((source, _), (_, passes)) in before?
            .into_iter()
            .zip(after?)
            .filter(|((_, passed), _)| *passed)
        {
            passing += 1;
            if !passes {
                broken.push(source);
            }
        }
    }
    let breaking = changes
        .iter()
        .filter(|change| change.impact == Impact::Breaking)
        .count() as u64;
    let fails = old.id() == new.id() && (breaking > 0 || !broken.is_empty());
    if args.format == Format::Json {
        for change in &changes {
            json::write(&mut out, "change", &args.new, change)?;
        }
        let [before, after] =
            [&old, &new].map(|it| json!({ "id": it.id(), "sha256": it.sha256() }));
        let summary = json!({ "old": before, "new": after, "changes": changes.len(), "breaking": breaking, "passing": passing, "would_break": broken });
        json::write(&mut out, "summary", &args.new, summary)?;
    } else {
        for (title, contract) in [("old", &old), ("new", &new)] {
            writeln!(
                out,
                "{title} {} sha256 {}",
                plain(contract.id(), 200),
                contract.sha256()
            )?;
        }
        for change in &changes {
            let (style, label) = match change.impact {
                Impact::Breaking => (ERROR, "breaking"),
                Impact::CannotTell => (WARNING, "cannot tell"),
                Impact::Safe => (GOOD, "safe"),
            };
            writeln!(
                out,
                "{style}{label:11}{style:#} {}: {}",
                change.place, change.what
            )?;
        }
        if !args.against.is_empty() {
            let names = list(
                &broken.iter().map(|source| name(source)).collect::<Vec<_>>(),
                "and",
                10,
            );
            writeln!(
                out,
                "{} of {} would break{}{names}",
                broken.len(),
                count(passing, "passing answer"),
                if broken.is_empty() { "" } else { ": " }
            )?;
        }
        let advice = if fails {
            ". Give the new catalog an id of its own."
        } else {
            ""
        };
        writeln!(
            out,
            "{}, {breaking} breaking{advice}",
            count(changes.len() as u64, "change")
        )?;
    }
    out.flush()?;
    Ok(Outcome::of(fails.into()))
}
