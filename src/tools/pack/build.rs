//! Writes a pack from a catalog.

use std::{collections::BTreeMap, fmt::Write};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::{
    PackOptions, Stamp, Subject,
    component::{Component, Roles},
    notation::{Notation, meaning},
    opening, screen,
};
use crate::{
    Dialect, Options, Summary,
    catalog::role,
    fault::wording::quote,
    tools::{contract::Contract, export::Rewriter},
};

/// A property that takes more bytes than this to describe is described once, however many components share it.
const LONG_ROW: usize = 400;

/// The long rows so far, each with the component that it was first written for.
type Told = BTreeMap<String, String>;

pub fn build(subject: &Subject<'_>, options: &PackOptions) -> anyhow::Result<String> {
    ensure!(
        !(options.for_grammar && subject.tool.is_some()),
        "the grammar is for messages, and not for a tool"
    );
    let mut components = components(subject, &options.only)?;
    ensure_examples_show_something(subject, &options.examples)?;
    let rewriter = options
        .for_grammar
        .then(|| Rewriter::new(subject.contract, &options.only));
    let rewriter = rewriter.transpose()?;
    let example_of = |component: &Component<'_>| {
        let id = component.id();
        let example = subject.component(&id, component.name, &component.example(&id));
        match &rewriter {
            Some(rewriter) => rewriter.component(&serde_json::from_str(&example).ok()?),
            None => Some(example),
        }
    };
    // What the grammar cannot write is not taught.
    let mut only = options.only.clone();
    if rewriter.is_some()
        && components
            .extract_if(.., |it| example_of(it).is_none())
            .count()
            > 0
    {
        only = components.iter().map(|it| it.name.to_owned()).collect();
    }
    let stamp = Stamp {
        catalog: subject.id.into(),
        sha256: subject.contract.sha256(),
        protocol: Some(subject.contract.dialect),
        only,
        tool: subject.tool.map(String::from),
    };
    let mut pack = format!("{}\n", stamp.line());
    opening::write(&mut pack, subject, &components)?;
    let instructions = subject.contract.instructions();
    let added = options.rules.iter().map(String::as_str);
    for rules in instructions.into_iter().chain(added) {
        write!(pack, "\n{}\n", rules.trim())?;
    }
    pack += "\n## Components\n\nA `?` marks an optional property. `id` is a component's id, and `[T]` is an array of T.\n";
    let mut told = Told::new();
    for component in &components {
        describe(&mut pack, subject.contract, component, &mut told)?;
        let example = example_of(component).unwrap_or_default();
        writeln!(pack, "\n```json\n{example}\n```")?;
    }
    let call_key = subject.contract.dialect.call_key();
    if rewriter.as_ref().is_none_or(|it| it.has_key(call_key)) {
        functions(&mut pack, subject)?;
    }
    let answers = screen::whole_answer(subject, &components, rewriter.as_ref())
        .into_iter()
        .chain(options.examples.iter().cloned());
    let (title, language) = match subject.tool {
        Some(_) => ("Example call", "json"),
        None => ("Example answer", "jsonl"),
    };
    for (number, answer) in (1..).zip(answers) {
        let fence = "`".repeat(3 + answer.matches("```").count().min(3));
        let answer = answer.trim();
        writeln!(
            pack,
            "\n## {title} {number}\n\n{fence}{language}\n{answer}\n{fence}"
        )?;
    }
    Ok(pack)
}

/// The schemas of the components that the pack is cut to, or of all.
pub fn taught<'a>(
    subject: &Subject<'a>,
    only: &[String],
) -> anyhow::Result<BTreeMap<&'a str, &'a Value>> {
    ensure!(
        subject.tool.is_none() || subject.contract.dialect != Dialect::V0_8,
        "the render tool draws v0.9 and later, and this catalog is for v0.8"
    );
    Ok(subject.contract.components_among(only)?)
}

fn components<'a>(subject: &Subject<'a>, only: &[String]) -> anyhow::Result<Vec<Component<'a>>> {
    let summary = subject
        .catalogs
        .summary(subject.id, subject.contract.dialect);
    let mut roles = BTreeMap::<_, Roles>::new();
    for component in summary.into_iter().flat_map(|summary| summary.components) {
        let properties = component.properties.into_iter();
        let found = properties.map(|property| (property.name, property.roles));
        roles.insert(component.name, found.collect());
    }
    let component = |(name, schema)| {
        let roles = roles.remove(name).unwrap_or_default();
        Component::new(subject.contract, name, schema, roles).with_context(|| {
            format!(
                "no valid {} could be made; give it \"examples\", or run catalog lint",
                quote(name)
            )
        })
    };
    taught(subject, only)?.into_iter().map(component).collect()
}

fn ensure_examples_show_something(subject: &Subject<'_>, answers: &[String]) -> anyhow::Result<()> {
    for (number, answer) in (1..).zip(answers) {
        ensure!(
            subject.tool.is_none() || !answer.contains("\"createSurface\""),
            "example {number} holds messages, but a pack for a tool takes the arguments of one call"
        );
        let mut gate = subject.gate(Options {
            continued: true,
            ..subject.options.clone()
        });
        let Summary {
            messages, errors, ..
        } = subject.check_answer(&mut gate, answer).summary;
        // Its errors are reported in their places, once the pack is built.
        let is_foreign =
            errors == 0 && answer.contains("createSurface") && !gate.paints_from(subject.id);
        ensure!(
            messages > 0 && !is_foreign,
            "example {number} shows nothing from the catalog {}",
            quote(subject.id)
        );
    }
    Ok(())
}

fn describe(
    pack: &mut String,
    contract: &Contract,
    component: &Component<'_>,
    told: &mut Told,
) -> std::fmt::Result {
    let forms = contract.forms(&[component.schema]);
    let is_required = |key: &str| forms.iter().all(|form| form.required().contains(key));
    let mut properties: Vec<_> = component.properties.iter().collect();
    properties.retain(|(key, _)| {
        !role::is_common_key(key) || (is_required(key) && !matches!(**key, "id" | "component"))
    });
    properties.sort_by_key(|(key, _)| !is_required(key));
    let mark = component.checks_key().map_or("", |_| " (checks)");
    writeln!(pack, "\n### {}{mark}", component.name)?;
    let mut about = meaning(contract, &[component.schema]);
    for key in ["allowedParents", "allowedChildren"] {
        if let Some(names) = forms.first().and_then(|form| form.all(key).next()) {
            write!(about, " {key}: {}.", json!(names))?;
        }
    }
    if !about.is_empty() {
        writeln!(pack, "\n{}", about.trim_start())?;
    }
    if !properties.is_empty() {
        writeln!(pack, "\n| Property | Type | Meaning |\n|---|---|---|")?;
    }
    for (key, schemas) in properties {
        let mut notation = Notation::new(contract);
        let mut written = notation.of(schemas);
        // Its settings may say that a plain string is a child.
        if component.has(key, "child") && matches!(&*written, "string" | "[string]") {
            written = written.replace("string", "id");
        }
        notation.notes.insert(0, meaning(contract, schemas));
        let mut cells = [
            format!("{key}{}", if is_required(key) { "" } else { "?" }),
            written,
            notation.notes.join(" ").trim().to_owned(),
        ];
        let row = cells.join(" ");
        if let Some(first) = told.get(&row) {
            cells[1] = format!("as in {first}");
            cells[2].clear();
        } else if row.len() > LONG_ROW {
            told.insert(row, component.name.to_owned());
        }
        writeln!(
            pack,
            "| {} |",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        )?;
    }
    Ok(())
}

fn functions(pack: &mut String, subject: &Subject<'_>) -> std::fmt::Result {
    let contract = subject.contract;
    // Some exports name the protocol's functions and say nothing of them.
    let basic_id = contract.dialect.basic_catalog_id();
    let basic = Contract::in_dialect(
        subject.catalogs,
        basic_id,
        Some(contract.dialect),
        subject.options,
    )
    .ok();
    let usual = |name| {
        let basic = basic.as_ref()?;
        Some(meaning(basic, &[basic.functions().get(name)?]))
    };
    if !contract.functions().is_empty() {
        writeln!(
            pack,
            "\n## Functions\n\nA `Bindable` also takes a call: `{{\"{}\":\"name\",\"args\":{{…}}}}`.\n",
            contract.dialect.call_key()
        )?;
    }
    for (name, schema) in contract.functions() {
        let arguments = contract
            .forms(&[schema])
            .first()
            .and_then(|call| call.properties().remove("args"))
            .unwrap_or_default();
        let mut notation = Notation::new(contract);
        let arguments = notation.members(&contract.forms(&arguments));
        let own = Some(meaning(contract, &[schema])).filter(|text| !text.is_empty());
        notation
            .notes
            .insert(0, own.or_else(|| usual(name)).unwrap_or_default());
        let line = format!(
            "- `{name}({arguments})` {}",
            notation.notes.join(" ").trim()
        );
        writeln!(pack, "{}", line.trim_end())?;
    }
    Ok(())
}
