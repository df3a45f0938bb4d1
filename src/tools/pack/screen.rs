//! The whole answer that ends a pack: an order to confirm, made from whatever components the catalog has.
//!
//! Each part of the screen has a few candidates, the likeliest first. It takes the first with which the gate finds no
//! fault in the answer so far, and is left out if there is none.

use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

use super::{
    Subject,
    component::Component,
    examples::faults_of,
    words::{CAPTION, HEADING, has_any},
};
use crate::tools::export::Rewriter;

/// How many components are tried for one part.
const MAX_CANDIDATES: usize = 8;
const TEXT_KEYS: [&str; 6] = ["text", "content", "markdown", "value", "label", "message"];
const STATUS: &str = "/order/status";
const NUMBER: &str = "/order/number";

/// Some components, of which the first holds the others, and the data that they are bound to.
#[derive(Clone, Default)]
struct Part {
    id: String,
    components: Vec<String>,
    /// Values by paths of two keys.
    data: Vec<(String, Value)>,
}

impl Part {
    fn with_data(mut self, path: &str, value: Value) -> Self {
        self.data.push((path.to_owned(), value));
        self
    }

    fn all_data(&self) -> Value {
        let mut data = json!({});
        for (path, value) in &self.data {
            let keys = path.split('/').skip(1);
            *keys.fold(&mut data, |within, key| &mut within[key]) = value.clone();
        }
        data
    }

    fn holding(mut self, parts: &[Self]) -> Self {
        for part in parts {
            self.components.extend_from_slice(&part.components);
            self.data.extend_from_slice(&part.data);
        }
        self
    }
}

struct Screen<'a> {
    subject: &'a Subject<'a>,
    components: &'a [Component<'a>],
}

pub fn whole_answer<'a>(
    subject: &'a Subject<'a>,
    components: &'a [Component<'a>],
    rewriter: Option<&Rewriter>,
) -> Option<String> {
    let screen = Screen {
        subject,
        components,
    };
    let containers = screen.containers();
    let root = containers
        .iter()
        .find_map(|&(container, key)| screen.filled(container, key))
        .or_else(|| screen.alone())?;
    match rewriter {
        Some(rewriter) => subject.answer_for_grammar(rewriter, &root.components, &root.all_data()),
        None => Some(screen.answer(&root)),
    }
}

impl<'a> Screen<'a> {
    fn filled(&self, container: &Component<'_>, key: &str) -> Option<Part> {
        let root = |parts: &[Part]| {
            let ids: Vec<_> = parts.iter().map(|part| &part.id).collect();
            let children = if self.subject.contract.dialect.wraps_values() {
                json!({ "explicitList": ids })
            } else {
                json!(ids)
            };
            let root = self.part(container, "root", &[(key, children)])?;
            Some(root.holding(parts))
        };
        let mut parts = Vec::new();
        let add = |parts: &mut Vec<Part>, candidates: Vec<Part>| {
            for candidate in candidates {
                parts.push(candidate);
                if root(parts).is_some_and(|root| self.passes(&root)) {
                    return;
                }
                parts.pop();
            }
        };
        if !container.example("root").contains_key("title") {
            add(&mut parts, self.texts("heading", HEADING));
        }
        add(&mut parts, self.statuses("status"));
        add(&mut parts, self.lists());
        add(&mut parts, self.inputs("answer"));
        let actions = self.actions("confirm", &parts);
        add(&mut parts, actions);
        if parts.is_empty() {
            add(&mut parts, self.others("details"));
        }
        root(&parts).filter(|_| !parts.is_empty())
    }

    /// With no container, one component is the screen.
    fn alone(&self) -> Option<Part> {
        let kinds = [
            self.actions("root", &[]),
            self.inputs("root"),
            self.statuses("root"),
        ];
        let passing = |parts: Vec<Part>| parts.into_iter().find(|root| self.passes(root));
        let live = kinds.into_iter().find_map(passing);
        live.or_else(|| passing(self.others("root")))
    }

    fn passes(&self, root: &Part) -> bool {
        let mut gate = self.subject.gate(self.subject.options.clone());
        faults_of(self.subject.check_answer(&mut gate, &self.answer(root))).is_empty()
    }

    fn answer(&self, root: &Part) -> String {
        let data = root.all_data();
        let update = data.pointer(STATUS).map(|_| (STATUS, json!("Ready")));
        self.subject.answer(&root.components, &data, update)
    }

    /// The components that have a property for some purpose. Those named by the earliest of `names` come first.
    fn having(
        &self,
        names: &str,
        key: impl Fn(&Component<'a>) -> Option<&'a str>,
    ) -> Vec<(&'a Component<'a>, &'a str)> {
        let mut found: Vec<_> = self
            .components
            .iter()
            .filter_map(|component| Some((component, key(component)?)))
            .collect();
        found.sort_by_cached_key(|(component, _)| {
            let mut names = names.split(' ');
            let rank = names.position(|name| has_any(component.name, name));
            (rank.unwrap_or(usize::MAX), component.name.len())
        });
        found.truncate(MAX_CANDIDATES);
        found
    }

    fn containers(&self) -> Vec<(&'a Component<'a>, &'a str)> {
        self.having("column stack form section box list", |component| {
            component.keys().into_iter().find(|key| {
                let is_list = component.forms(key).iter().any(|form| {
                    let items = self.subject.contract.forms(&form.items());
                    items.iter().any(|item| item.is("string"))
                        || form.properties().contains_key("explicitList")
                });
                is_list && component.has(key, "child")
            })
        })
    }

    fn text_components(&self) -> Vec<(&'a Component<'a>, &'a str)> {
        const NAMES: &str = "text label paragraph typography markdown heading";
        self.having(NAMES, |component| {
            let keys = component.keys();
            let is_leaf = !keys.iter().any(|key| component.has(key, "child"));
            let is_text = has_any(component.name, NAMES) && is_leaf && component.input.is_none();
            TEXT_KEYS
                .into_iter()
                .find(|key| is_text && keys.contains(key))
        })
    }

    fn binding(&self, path: &str) -> Value {
        json!({ self.subject.contract.dialect.binding_key(): path })
    }

    /// A component's example with these properties, and a text for each other child that it names.
    fn part(&self, component: &Component<'_>, id: &str, given: &[(&str, Value)]) -> Option<Part> {
        let mut properties = component.example(id);
        for (key, value) in given {
            if !component.set(&mut properties, key, value.clone()) {
                return None;
            }
        }
        let mut children = Vec::new();
        for (key, value) in &properties {
            if component.has(key, "child") && !given.iter().any(|(given, _)| given == key) {
                strings_starting(value, &format!("{id}_"), &mut children);
            }
        }
        let mut texts = Vec::new();
        for child in children {
            let is_caption = id == "confirm" || child.ends_with("_label");
            let text = if is_caption { CAPTION } else { HEADING };
            texts.push(self.texts(child, text).into_iter().next()?);
        }
        let part = Part {
            id: id.to_owned(),
            components: vec![self.subject.component(id, component.name, &properties)],
            data: Vec::new(),
        };
        Some(part.holding(&texts))
    }

    fn texts(&self, id: &str, text: &str) -> Vec<Part> {
        let part = |(component, key): (&Component<'_>, _)| {
            let given = (key, component.literal(text));
            let as_heading = [given.clone(), ("variant", json!("h2"))];
            let is_heading = id == "heading" && component.properties.contains_key("variant");
            let heading = self.part(component, id, &as_heading).filter(|_| is_heading);
            heading.or_else(|| self.part(component, id, &[given]))
        };
        self.text_components()
            .into_iter()
            .filter_map(part)
            .collect()
    }

    /// Something that shows a bound text.
    fn statuses(&self, id: &str) -> Vec<Part> {
        let displays = self.having("badge status callout alert", |component| {
            let example = component.example(id);
            component.keys().into_iter().find(|key| {
                let is_words = has_any(key, "text title label message status");
                let is_shown = example.contains_key(*key) && component.input.is_none();
                is_words && is_shown && component.has(key, "binding")
            })
        });
        let shown = self.text_components().into_iter().chain(displays);
        shown
            .filter_map(|(component, key)| self.part(component, id, &[(key, self.binding(STATUS))]))
            .map(|part| part.with_data(STATUS, json!("Being packed")))
            .collect()
    }

    /// A text repeated for each item of a list.
    fn lists(&self) -> Vec<Part> {
        const ITEMS: &str = "/order/items";
        let Some(&(text, text_key)) = self.text_components().first() else {
            return Vec::new();
        };
        let list = |(container, key): (&Component<'_>, _)| {
            let item = self.part(text, "item", &[(text_key, self.binding("name"))])?;
            let template = json!({ "componentId": "item", "path": ITEMS });
            let list = self.part(container, "items", &[(key, template)])?;
            let items = json!([{ "name": "Tea" }, { "name": "Teapot" }]);
            Some(list.holding(&[item]).with_data(ITEMS, items))
        };
        let mut containers = self.containers();
        containers.retain(|(container, key)| container.has(key, "template"));
        containers.into_iter().filter_map(list).collect()
    }

    fn inputs(&self, id: &str) -> Vec<Part> {
        let inputs = self.having("field text input", |component| {
            component.input.as_ref().map(|(key, _)| *key)
        });
        let mut ranked = Vec::new();
        for (component, _) in inputs {
            let Some((_, question)) = &component.input else {
                continue;
            };
            let id = if id == "root" { id } else { question.key };
            let path = format!("/form/{}", question.key);
            let is_text = question.key == "name";
            let check = self.check(component, &path).filter(|_| is_text);
            let checked = check.and_then(|check| self.part(component, id, &[check]));
            for part in checked.into_iter().chain(self.part(component, id, &[])) {
                ranked.push((!is_text, part.with_data(&path, question.start.clone())));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, part)| part).collect()
    }

    /// A check that the input is not left empty, if the catalog is known to have one.
    fn check<'k>(&self, input: &Component<'k>, path: &str) -> Option<(&'k str, Value)> {
        const MESSAGE: &str = "Enter your name.";
        let contract = self.subject.contract;
        let key = input.checks_key()?;
        let rules = contract.forms(&input.forms(key).first()?.items());
        let check = match rules.first()?.properties().get("call") {
            // Some catalogs make each check a call, and supply its value themselves.
            Some(_) => json!({ "call": "required", "message": MESSAGE }),
            None if contract.functions().contains_key("required") => {
                let arguments = json!({ "value": self.binding(path) });
                let call = json!({ contract.dialect.call_key(): "required", "args": arguments });
                json!({ "condition": call, "message": MESSAGE })
            }
            None => return None,
        };
        Some((key, json!([check])))
    }

    /// Something to press, which sends the order's number and what was entered in the other parts.
    fn actions(&self, id: &str, others: &[Part]) -> Vec<Part> {
        let mut context = Map::from_iter([("order".to_owned(), self.binding(NUMBER))]);
        for (path, _) in others.iter().flat_map(|part| &part.data) {
            if let Some(key) = path.strip_prefix("/form/") {
                context.insert(key.to_owned(), self.binding(path));
            }
        }
        let action = self.subject.action("confirm", context);
        let pressed = self.having("button btn submit approval", |component| {
            let mut keys = component.keys();
            keys.retain(|key| component.is_action(key) && component.input.is_none());
            let is_positive = |key: &&str| !has_any(key, "cancel reject dismiss close");
            keys.into_iter().find(is_positive)
        });
        let part = |(component, key): (&Component<'_>, _)| {
            let mut given = vec![(key, action.clone())];
            let example = component.example(id);
            let mut captions = ["label", "text", "title"].into_iter();
            if let Some(caption) = captions.find(|key| example.contains_key(*key)) {
                given.push((caption, component.literal("Confirm the order")));
            }
            let part = self.part(component, id, &given)?;
            Some(part.with_data(NUMBER, json!(1042)))
        };
        pressed.into_iter().filter_map(part).collect()
    }

    /// Any component at all, and first those with a value that can be moved into the data.
    fn others(&self, id: &str) -> Vec<Part> {
        let bound = |component: &Component<'_>| {
            let mut example = component.example(id).into_iter();
            let (key, value) = example.find(|(key, value)| {
                component.has(key, "binding") && !component.has(key, "child") && !value.is_object()
            })?;
            let path = format!("/order/{}", key.to_snake_case());
            let part = self.part(component, id, &[(&key, self.binding(&path))])?;
            Some(part.with_data(&path, value))
        };
        let still = |component| self.part(component, id, &[]);
        let all = self.components.iter();
        let bound = all.clone().filter_map(bound).take(MAX_CANDIDATES);
        bound.chain(all.filter_map(still)).collect()
    }
}

fn strings_starting<'v>(value: &'v Value, start: &str, found: &mut Vec<&'v str>) {
    match value {
        Value::String(text) if text.starts_with(start) && !found.contains(&&**text) => {
            found.push(text);
        }
        Value::Array(items) => {
            for item in items {
                strings_starting(item, start, found);
            }
        }
        Value::Object(members) => {
            for member in members.values() {
                strings_starting(member, start, found);
            }
        }
        _ => {}
    }
}
