//! The start of a pack: how to send a screen, and the rules that models most often break.

use std::fmt::{Result, Write};

use serde_json::{Map, json};

use super::{Subject, component::Component, examples::written, notation::Notation};
use crate::{Dialect, catalog::role};

const GRAMMAR_RULES: [&str; 5] = [
    "Write only the messages, with no spaces between their parts, and with keys in the order that the examples have.",
    "The first component has the id `root`. Each child that you name takes the next id: `c1`, `c2`, `c3` and so on.",
    "Send the components in the order of their ids, until every child has been sent. Use only the components and properties below.",
    "A path is one name, such as `/title`. Send each in an update of its own: a text, a number, true or false, or a list.",
    "In a row of a list and in a `context`, each key starts with a lower-case letter, and no two with the same one.",
];

pub fn write(pack: &mut String, subject: &Subject<'_>, components: &[Component<'_>]) -> Result {
    pack.push_str("# Showing a user interface with A2UI\n\n");
    match subject.tool {
        Some(tool) => calling(pack, tool)?,
        None => messaging(pack, subject)?,
    }
    concepts(pack, subject, components)?;
    pack.push_str("\n## Rules\n\n");
    for rule in rules(subject, components) {
        writeln!(pack, "- {rule}")?;
    }
    Ok(())
}

fn any_path(subject: &Subject<'_>) -> &'static str {
    if subject.for_grammar { "/name" } else { "/a/b" }
}

fn calling(pack: &mut String, tool: &str) -> Result {
    writeln!(
        pack,
        "To show a screen, call the tool `{tool}` with these arguments, in this order:\n\n\
         1. `surfaceId`: a name for the screen. Call again with the same name to change it.\n\
         2. `components`: the components to add, or to replace those with the same ids.\n\
         3. `data`: an object with all the data that they are bound to. Leave it out to keep the data as it is.\n"
    )
}

fn messaging(pack: &mut String, subject: &Subject<'_>) -> Result {
    let data = match subject.contract.dialect {
        Dialect::V0_8 => subject.message(
            "dataModelUpdate",
            r#""path":"/user","contents":[{"key":"name","valueString":"…"}]"#,
        ),
        _ => subject.message(
            "updateDataModel",
            &format!(r#""path":"{}","value":…"#, any_path(subject)),
        ),
    };
    writeln!(
        pack,
        "To show a screen, write A2UI messages: one JSON object a line, with no comments.\n\n\
         1. Open a surface, once: `{}`\n\
         2. Add components, or replace those with the same ids: `{}`\n\
         3. Write data: `{}`\n",
        subject.opening().trim_end(),
        subject.showing("…").trim_end(),
        data.trim_end()
    )
}

fn concepts(pack: &mut String, subject: &Subject<'_>, components: &[Component<'_>]) -> Result {
    let contract = subject.contract;
    let binding = json!({ contract.dialect.binding_key(): any_path(subject) });
    pack.push_str("Components form a flat list, and a parent names its children by id.\n");
    if contract.dialect.wraps_values() {
        writeln!(
            pack,
            "A value is a literal such as `{{\"literalString\":\"Hi\"}}`, or a binding to the data such as `{binding}`."
        )?;
    } else {
        writeln!(
            pack,
            "`Bindable<T>` takes a T, or a binding to the data such as `{binding}`. Where a type is a plain `string`, `number` or the like, write the value itself."
        )?;
    }
    let has_template = |component: &Component<'_>| {
        let mut forms = component
            .keys()
            .into_iter()
            .flat_map(|key| component.forms(key));
        forms.any(|form| form.has_role(role::TEMPLATE))
    };
    if components.iter().any(has_template) {
        pack.push_str(
            "As children, `{\"componentId\":\"row\",\"path\":\"/list\"}` repeats `row` for each item of a list. Inside it, a\n\
             binding with no leading slash starts from the item.\n",
        );
    }
    let checked = components
        .iter()
        .find_map(|component| Some((component, component.checks_key()?)));
    if let Some((component, key)) = checked {
        let mut notation = Notation::new(contract);
        let written = notation.of(&component.properties[key]);
        let line = format!(
            "A component marked (checks) takes `\"{key}\"`: `{written}`. {}",
            notation.notes.join(" ")
        );
        writeln!(pack, "{}", line.trim_end())?;
    }
    Ok(())
}

fn usual_rules(subject: &Subject<'_>) -> Vec<&'static str> {
    let mut rules = Vec::new();
    if subject.tool.is_some() {
        rules.push("Give `components` and `data` as JSON values, not as strings, and write no JSON in your reply.");
    } else {
        rules.push(
            "End each line by closing both the body and the envelope. Words for the user may go before or after the lines.",
        );
        rules.push(if subject.contract.dialect.keeps_children_with_parents() {
            "Send each component in the same message as its children."
        } else {
            "Keep lines short: about six components in a message, and as many messages as it takes."
        });
    }
    rules.push("Exactly one component has the id `root`. Every other is some component's child, and every child is sent.");
    rules.push(
        "Ids are letters, digits and underscores. Use only the components and properties below.",
    );
    rules.push(match subject.tool {
        Some(_) => "Send data for every binding. `data` replaces all the data, so send it whole.",
        None => "Send data for every binding. Only the first fill may leave out `path`: an update without one replaces all the data.",
    });
    rules
}

fn rules(subject: &Subject<'_>, components: &[Component<'_>]) -> Vec<String> {
    let contract = subject.contract;
    let mut rules = match subject.for_grammar {
        true => GRAMMAR_RULES.to_vec(),
        false => usual_rules(subject),
    };
    if components.iter().any(|component| component.input.is_some()) {
        rules.push("Bind an input's value: that path is where the user's answer goes.");
    }
    if contract.functions().is_empty() && contract.dialect.has_functions() {
        rules.push("Call no function that is not named here.");
    }
    let mut rules: Vec<_> = rules.into_iter().map(String::from).collect();
    let acts =
        |component: &Component<'_>| component.keys().iter().any(|key| component.is_action(key));
    if contract.dialect != Dialect::V0_8 && components.iter().any(acts) {
        let path = if subject.for_grammar {
            "/name"
        } else {
            "/form/name"
        };
        let binding = json!({ contract.dialect.binding_key(): path });
        let action = subject.action("save", Map::from_iter([("name".to_owned(), binding)]));
        rules.push(format!(
            "An `action` is `{}`: `name` and `context` both go inside `event`, and `context` holds the values to send.",
            written(&action)
        ));
    }
    let may_open = contract.functions().contains_key("openUrl") && !subject.for_grammar;
    if may_open && components.iter().any(calls_locally) {
        let call = json!({ contract.dialect.call_key(): "openUrl", "args": { "url": "https://example.com" } });
        let action = written(&json!({ "functionCall": call }));
        rules.push(format!(
            "An `action` may call a function instead: `{action}`."
        ));
    }
    if !subject.for_grammar {
        rules.push(
            "If these components cannot show what is asked, say so in plain words.".to_owned(),
        );
    }
    rules
}

fn calls_locally(component: &Component<'_>) -> bool {
    let mut forms = component
        .keys()
        .into_iter()
        .flat_map(|key| component.forms(key));
    forms.any(|form| form.properties().contains_key("functionCall"))
}
