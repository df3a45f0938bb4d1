//! Writes a pack from a catalog.

use std::fmt::Write;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::{Stamp, Subject, notation};
use crate::{
    Dialect, Gate, Options, Stop, Summary,
    catalog::role,
    fault::wording::{quote, suggest},
    tools::{
        contract::{Contract, Form},
        driver::whole_turn,
    },
};

/// What the author adds to a pack, or cuts it to.
#[derive(Default)]
pub struct Extras {
    pub rules: Vec<String>,
    pub examples: Vec<String>,
    pub only: Vec<String>,
}

pub fn build(subject: &Subject<'_>, extras: &Extras) -> anyhow::Result<String> {
    let Subject {
        contract,
        id,
        sha256,
        ..
    } = subject;
    let mut components = contract.components();
    if let Some(name) = extras
        .only
        .iter()
        .find(|name| !components.contains_key(name.as_str()))
    {
        bail!(
            "the catalog has no component {}. {}",
            quote(name),
            suggest(name, components.keys().copied())
        );
    }
    components.retain(|name, _| {
        extras.only.is_empty() || extras.only.iter().any(|wanted| wanted == name)
    });
    for (number, answer) in (1..).zip(&extras.examples) {
        let mut gate = Gate::new(
            subject.catalogs,
            Options {
                continued: true,
                ..subject.options.clone()
            },
        );
        let Summary {
            messages, errors, ..
        } = whole_turn(&mut gate, answer.as_bytes(), Stop::default()).summary;
        // Its errors are reported in their places, once the pack is built.
        let is_foreign = errors == 0 && answer.contains("createSurface") && !gate.paints_from(id);
        ensure!(
            messages > 0 && !is_foreign,
            "example {number} shows nothing from the catalog {}",
            quote(id)
        );
    }
    let mut examples = Vec::new();
    for (name, schema) in components {
        let cannot = || {
            format!(
                "no valid {} could be made; give it \"examples\", or run catalog lint",
                quote(name)
            )
        };
        examples.push((
            name,
            schema,
            contract.example(&[schema], "").with_context(cannot)?,
        ));
    }
    let stamp = Stamp {
        catalog: (*id).into(),
        sha256: (*sha256).into(),
        protocol: Some(contract.dialect),
        only: extras.only.clone(),
    };
    let mut pack = format!("{}\n", stamp.line());
    let forms: Vec<_> = examples
        .iter()
        .flat_map(|(_, schema, _)| contract.forms(&[schema]))
        .collect();
    introduce(&mut pack, subject, &forms)?;
    for rules in &extras.rules {
        write!(pack, "\n{}\n", rules.trim())?;
    }
    pack += "\n## Components\n\nA `?` marks an optional property. `id` is a component's id, and `[T]` is an array of T.\n";
    for (name, schema, example) in &examples {
        describe(&mut pack, contract, name, schema)?;
        let id = name
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "_");
        writeln!(
            pack,
            "\n```json\n{}\n```",
            subject.component(&id, name, example.clone())
        )?;
    }
    functions(&mut pack, contract)?;
    let answers = subject
        .whole_answer(&examples)
        .into_iter()
        .chain(extras.examples.iter().cloned());
    for (number, answer) in (1..).zip(answers) {
        let fence = "`".repeat(3 + answer.matches("```").count().min(3));
        writeln!(
            pack,
            "\n## Example answer {number}\n\n{fence}jsonl\n{}\n{fence}",
            answer.trim()
        )?;
    }
    Ok(pack)
}

fn introduce(
    pack: &mut String,
    subject: &Subject<'_>,
    components: &[Form<'_>],
) -> std::fmt::Result {
    let contract = subject.contract;
    let dialect = subject.contract.dialect;
    let is_old = dialect == Dialect::V0_8;
    let path = dialect.binding_key();
    let line = |text: String| format!("`{}`", text.trim_end());
    let (data, writing) = if is_old {
        (
            "dataModelUpdate",
            r#""path":"/user","contents":[{"key":"name","valueString":"…"}]"#,
        )
    } else {
        ("updateDataModel", r#""path":"/a/b","value":…"#)
    };
    writeln!(pack, "# Showing a user interface with A2UI\n")?;
    writeln!(
        pack,
        "To show a screen, write A2UI messages: one JSON object a line, with no comments.\n"
    )?;
    writeln!(pack, "1. Open a surface, once: {}", line(subject.opening()))?;
    writeln!(
        pack,
        "2. Add components, or replace those with the same ids: {}",
        line(subject.showing("…"))
    )?;
    writeln!(
        pack,
        "3. Write data: {}\n",
        line(subject.message(data, writing))
    )?;
    writeln!(
        pack,
        "Components form a flat list, and a parent names its children by id. `Bindable<T>` takes a T, or a binding"
    )?;
    writeln!(pack, "to the data such as `{{\"{path}\":\"/a/b\"}}`.")?;
    let properties = || {
        components
            .iter()
            .flat_map(|form| form.properties().into_values())
            .flat_map(|schemas| contract.forms(&schemas))
    };
    if properties().any(|form| form.has_role(role::TEMPLATE)) {
        writeln!(
            pack,
            "As children, `{{\"componentId\":\"row\",\"path\":\"/list\"}}` repeats `row` for each item of a list. Inside it, a"
        )?;
        writeln!(pack, "binding with no leading slash starts from the item.")?;
    }
    if let Some((key, schemas)) = components
        .iter()
        .flat_map(|form| form.properties())
        .find(|(key, _)| key.ends_with("checks"))
    {
        writeln!(
            pack,
            "A component marked (checks) takes `\"{key}\"`: `{}`. Bind an input's value.",
            notation::of(contract, &schemas)
        )?;
    }
    writeln!(pack, "\n## Rules\n")?;
    writeln!(
        pack,
        "- Every line ends with two closing braces: one for the body, and one for the envelope."
    )?;
    writeln!(
        pack,
        "- Keep lines short: about six components in a message, and as many messages as it takes."
    )?;
    writeln!(
        pack,
        "- Exactly one component has the id `root`. Every other is some component's child, and every child is sent."
    )?;
    writeln!(
        pack,
        "- Ids are letters, digits and underscores. Use only the components and properties below."
    )?;
    writeln!(
        pack,
        "- Send data for every binding. Only the first fill may leave out `path`: an update without one replaces all the data."
    )?;
    if properties().any(|form| form.is_action()) {
        writeln!(
            pack,
            "- An `action` is `{{\"event\":{{\"name\":\"save\",\"context\":{{\"id\":7}}}}}}`: `name` and `context` both go inside `event`."
        )?;
    }
    writeln!(
        pack,
        "- If these components cannot show what is asked, say so in plain words."
    )
}

fn describe(
    pack: &mut String,
    contract: &Contract,
    name: &str,
    schema: &Value,
) -> std::fmt::Result {
    let forms = contract.forms(&[schema]);
    let mut properties: Vec<_> = forms.iter().flat_map(Form::properties).collect();
    let takes_checks = properties.iter().any(|(key, _)| key.ends_with("checks"));
    let is_required = |key: &str| forms.iter().all(|form| form.required().contains(key));
    properties.retain(|(key, _)| {
        !role::is_common_key(key) || (is_required(key) && !matches!(*key, "id" | "component"))
    });
    properties.sort_by_key(|(key, _)| (!is_required(key), *key));
    properties.dedup_by_key(|(key, _)| *key);
    writeln!(
        pack,
        "\n### {name}{}\n",
        if takes_checks { " (checks)" } else { "" }
    )?;
    let nesting = ["allowedParents", "allowedChildren"].map(|key| {
        Some(format!(
            " {key}: {}.",
            json!(forms.first()?.all(key).next()?)
        ))
    });
    writeln!(
        pack,
        "{}{}",
        notation::description(contract, &[schema]),
        nesting.into_iter().flatten().collect::<String>()
    )?;
    if !properties.is_empty() {
        writeln!(pack, "\n| Property | Type | Meaning |\n|---|---|---|")?;
    }
    for (key, schemas) in &properties {
        let cells = [
            format!("{key}{}", if is_required(key) { "" } else { "?" }),
            notation::of(contract, schemas),
            notation::description(contract, schemas),
        ];
        writeln!(
            pack,
            "| {} |",
            cells
                .map(|cell| cell.replace(" | ", " or ").replace('|', "\\|"))
                .join(" | ")
        )?;
    }
    Ok(())
}

fn functions(pack: &mut String, contract: &Contract) -> std::fmt::Result {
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
        let arguments = notation::members(contract, &contract.forms(&arguments), 1);
        writeln!(
            pack,
            "- `{name}({arguments})` {}",
            notation::description(contract, &[schema])
        )?;
    }
    Ok(())
}
