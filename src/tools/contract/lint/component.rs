//! Findings that go by what a component and its properties are called.

use serde_json::Value;

use super::{Form, Linter};
use crate::{
    Code,
    catalog::role,
    fault::wording::{plain, words},
    rules::handler_property,
};

/// The last words of the names of properties that are shown to the user, that style, and that name for a screen reader.
const SHOWN: [&str; 12] = [
    "text",
    "label",
    "title",
    "subtitle",
    "caption",
    "value",
    "content",
    "message",
    "summary",
    "description",
    "body",
    "heading",
];
const COLOURS: [&str; 5] = ["color", "colour", "background", "fill", "stroke"];
const SIZES: [&str; 8] = [
    "width", "height", "size", "padding", "margin", "radius", "gap", "spacing",
];
const NAMES: [&str; 12] = [
    "label",
    "title",
    "alt",
    "text",
    "name",
    "description",
    "summary",
    "caption",
    "legend",
    "heading",
    "accessibility",
    "trigger",
];
/// Words in the names of components that are drawn rather than written.
const GRAPHICS: [&str; 12] = [
    "image",
    "chart",
    "graph",
    "plot",
    "sparkline",
    "map",
    "video",
    "gauge",
    "progress",
    "avatar",
    "photo",
    "diagram",
];

/// The words of a name in any of the usual cases, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
        .to_lowercase()
        .split([' ', '_', '-', '@'])
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    words_of(name)
        .last()
        .is_some_and(|last| endings.contains(&last.as_str()))
}

impl<'a> Linter<'a> {
    pub(super) fn component(&mut self, name: &str, schema: &'a Value) {
        let name = &plain(name, 60);
        self.nesting(name, schema);
        for form in self.contract.forms(&[schema]) {
            self.descriptions(name, &form);
            let mut is_interactive = form.properties().keys().any(|key| key.ends_with("checks"));
            for (key, schemas) in form
                .properties()
                .into_iter()
                .filter(|(key, _)| !role::is_common_key(key))
            {
                is_interactive |= self.contract.forms(&schemas).iter().any(Form::is_action);
                self.property(name, key, &schemas);
            }
            let is_graphic = words_of(name)
                .iter()
                .any(|word| GRAPHICS.contains(&word.as_str()));
            // A component that wraps others takes its name from them.
            let is_named = form
                .required()
                .iter()
                .any(|key| ends_with_any(key, &NAMES) || matches!(*key, "child" | "children"));
            if (is_interactive || is_graphic) && !is_named {
                let message = format!(
                    "{name} is {}, and requires no name that a screen reader could say.",
                    if is_interactive {
                        "interactive"
                    } else {
                        "graphical"
                    }
                );
                self.report(
                    form.parts.iter().copied(),
                    Code::NoAccessibleName,
                    words(message, "Require a \"label\"."),
                );
            }
        }
    }

    fn property(&mut self, component: &str, key: &str, schemas: &[&'a Value]) {
        let mut declared = self.contract.catalogs.child_properties().iter();
        if declared.any(|(holder, property)| holder == component && property == key) {
            return;
        }
        let forms = self.contract.forms(schemas);
        let name = format!("{component}.{}", plain(key, 40));
        let is_free = |form: &Form<'_>, type_name| form.is(type_name) && form.values().is_none();
        let is_text = forms.iter().any(|form| is_free(form, "string"));
        let is_number = forms.iter().any(|form| is_free(form, "integer"));
        let is_bindable = forms.iter().any(|form| form.has_role(role::BINDING));
        let mut strings = forms.iter().flat_map(|form| {
            if form.is("array") {
                self.contract.forms(&form.items())
            } else {
                vec![form.clone()]
            }
        });
        let is_plain = !is_bindable
            && strings.any(|form| is_free(&form, "string") && !form.has_role(role::CHILD));
        let speaks_of_ids = forms.iter().any(Form::speaks_of_ids);
        let (code, words) = if role::is_handler_name(key.as_bytes()) {
            let mut words = handler_property::describe(key);
            words.message = format!("{component}: {}", words.message);
            (Code::HandlerProperty, words)
        } else if is_plain
            && (ends_with_any(key, &["child", "children"])
                || matches!(key, "componentId" | "componentIds" | "childId" | "childIds")
                || speaks_of_ids)
        {
            (
                Code::PlainChild,
                words(
                    format!(
                        "{name} holds a child's id as a plain string, which renderers do not follow."
                    ),
                    "Refer to ComponentId or ChildList. If an export has lost that, list it under [child-properties].",
                ),
            )
        } else if (ends_with_any(key, &COLOURS) && is_text)
            || (ends_with_any(key, &SIZES)
                && (is_text || is_number)
                && !words_of(key)
                    .iter()
                    .any(|word| ["page", "file", "step"].contains(&word.as_str())))
        {
            (
                Code::RawStyle,
                words(
                    format!("{name} lets the model choose a raw colour or size."),
                    "List intents, such as good and bad or small and large, and let the renderer style them.",
                ),
            )
        } else if ends_with_any(key, &SHOWN)
            && (is_text || is_number)
            && !is_bindable
            && !forms.iter().any(|form| form.has_role(role::CHILD))
        {
            (
                Code::UnbindableValue,
                words(
                    format!(
                        "{name} is shown but cannot be bound, so changing it means sending the component again."
                    ),
                    if is_text && ends_with_any(key, &["body", "content"]) {
                        "If it holds a component's id, whose mark Zod's .describe() erases, list it under \
                         [child-properties]. If it holds text, refer to DynamicString."
                    } else {
                        "Refer to DynamicString or DynamicNumber."
                    },
                ),
            )
        } else {
            return;
        };
        self.report(
            schemas.iter().filter_map(|schema| schema.as_object()),
            code,
            words,
        );
    }
}
