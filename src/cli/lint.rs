//! `emitgate catalog lint`

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{
    Outcome,
    chosen::Chosen,
    settings::{CatalogArgs, RuleArgs, read_with_documents},
};
use crate::{
    Catalogs,
    json::Document,
    protocol::path,
    tools::contract::{Contract, lint::lint},
    tools::report::{Findings, Format, findings},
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
    let (name, contract, mut settings, text) = match (&args.file, &args.schema) {
        (Some(name), _) => {
            let chosen = Chosen::load(name, &args.catalogs)?;
            let text = chosen.text()?;
            (name.clone(), chosen.contract()?, chosen.settings, text)
        }
        (None, path) => {
            let path = path.as_deref().unwrap_or(Path::new(""));
            let file = read_with_documents(path)?;
            Catalogs::schema(file.clone())?;
            (
                path.display().to_string(),
                Contract::of_schema(file.json().clone()),
                args.catalogs.load()?,
                std::fs::read(path)?,
            )
        }
    };
    args.rules.apply(&mut settings.options.levels)?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let document = Document::parse(text.to_vec(), usize::MAX).context("the file has changed")?;
    let mut found = Findings::new(text, settings.options.levels);
    for ((pointer, code), words) in lint(&contract) {
        let step = |at, segment: std::borrow::Cow<'_, [u8]>| {
            document
                .member(at, &segment)
                .or_else(|| document.item(at, path::index(&segment)?))
        };
        let tape = document.tape();
        let value = path::segments(pointer.as_bytes())
            .try_fold(0, step)
            .unwrap_or(0);
        let key = value
            .checked_sub(1)
            .filter(|&key| tape.token(key).kind == crate::json::Kind::Key);
        let token = tape.token(key.unwrap_or(value));
        let before = found.faults.len();
        found.add(token.start as usize..token.end as usize, code, words);
        for fault in &mut found.faults[before..] {
            fault.pointer = Some(pointer.clone());
        }
    }
    found.faults.sort_by_key(|fault| fault.start);
    Ok(Outcome::of(findings::write(
        &mut super::stdout(),
        args.format,
        &name,
        text,
        &found.faults,
    )?))
}
