//! A component as a pack teaches it: what its properties are for, and an example that follows the pack's own rules.
//!
//! The contract gives a value that is merely valid. Each part of it that the author did not choose is then offered
//! better words, and takes them only if the schema still holds.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

use super::{
    notation::meaning,
    words::{Place, Question, has_any},
};
use crate::{
    catalog::role,
    tools::contract::{Contract, Form},
};

const INPUT_NAMES: &str = "input field textfield textarea picker select dropdown slider checkbox check toggle switch \
                           radio combobox autocomplete";
const INPUT_KEYS: [&str; 5] = ["value", "selections", "checked", "selected", "text"];
/// Optional properties without which an example would be a poor one to copy.
const WORTH_SHOWING: [&str; 3] = ["label", "alt", "enableDate"];

/// What to show of a component that requires nothing, the most telling first.
const TELLING: &str = "children child text title label content message items value name src url";

/// The roles that the gate has found in each property, as `catalog show` names them.
pub type Roles = BTreeMap<String, Vec<&'static str>>;

pub struct Component<'a> {
    contract: &'a Contract,
    pub name: &'a str,
    pub schema: &'a Value,
    pub properties: BTreeMap<&'a str, Vec<&'a Value>>,
    roles: Roles,
    /// Properties that are valid, and no more.
    plain: Map<String, Value>,
    /// The property that the user's answer is written through, and what is asked.
    pub input: Option<(&'a str, Question)>,
}

impl<'a> Component<'a> {
    /// Gives nothing if no valid example can be made.
    pub fn new(
        contract: &'a Contract,
        name: &'a str,
        schema: &'a Value,
        roles: Roles,
    ) -> Option<Self> {
        let mut properties = BTreeMap::new();
        for (key, schemas) in contract.forms(&[schema]).iter().flat_map(Form::properties) {
            properties.entry(key).or_insert(schemas);
        }
        let plain = contract.example(&[schema], "")?;
        let mut component = Self {
            contract,
            name,
            schema,
            properties,
            roles,
            plain: plain.as_object().cloned().unwrap_or_default(),
            input: None,
        };
        component.input = component.find_input();
        component.choose_optional();
        Some(component)
    }

    /// Where nothing is required, the contract gives the first property in the alphabet. Another may say more.
    fn choose_optional(&mut self) {
        let forms = self.contract.forms(&[self.schema]);
        let mut required = forms.iter().flat_map(Form::required);
        if !required.all(role::is_common_key) || is_authors(&forms, &self.plain.clone().into()) {
            return;
        }
        let mut bare = self.plain.clone();
        bare.retain(|key, _| role::is_common_key(key));
        let telling = TELLING.split(' ').find_map(|key| {
            let value = self.contract.example(self.properties.get(key)?, key)?;
            Some((key, value))
        });
        if let Some((key, value)) = telling
            && self.set(&mut bare, key, value)
        {
            self.plain = bare;
        }
    }

    fn find_input(&self) -> Option<(&'a str, Question)> {
        let is_named_so = has_any(self.name, INPUT_NAMES);
        let key = INPUT_KEYS
            .into_iter()
            .find(|key| self.has(key, "input") || is_named_so && self.has(key, "binding"))?;
        let example = self.contract.example(self.properties.get(key)?, key);
        let literal = example.as_ref().and_then(|example| match example {
            Value::Object(wrapper) => wrapper
                .iter()
                .find_map(|(key, value)| key.starts_with("literal").then_some(value)),
            _ => Some(example),
        });
        let has_options = self.properties.contains_key("options") || has_any(self.name, "radio");
        Some((key, Question::of(self.name, has_options, literal)))
    }

    pub fn has(&self, key: &str, role: &str) -> bool {
        self.roles.get(key).is_some_and(|all| all.contains(&role))
    }

    /// Its own properties, with those that its example has first.
    pub fn keys(&self) -> Vec<&'a str> {
        let mut keys: Vec<_> = self.properties.keys().copied().collect();
        keys.retain(|key| !role::is_common_key(key));
        keys.sort_by_key(|key| !self.plain.contains_key(*key));
        keys
    }

    pub fn is_action(&self, key: &str) -> bool {
        let forms = self.forms(key);
        // v0.8 has no `event` around the name.
        let is_bare = |form: &Form<'_>| key == "action" && form.required().contains("name");
        forms.iter().any(|form| form.is_action() || is_bare(form))
    }

    pub fn forms(&self, key: &str) -> Vec<Form<'a>> {
        let schemas = self.properties.get(key);
        schemas.map_or(Vec::new(), |schemas| self.contract.forms(schemas))
    }

    pub fn checks_key(&self) -> Option<&'a str> {
        let mut keys = self.properties.keys().copied();
        keys.find(|key| key.trim_start_matches('@') == "checks")
    }

    /// The id of its example.
    pub fn id(&self) -> String {
        let subject = self.input.as_ref().map_or("order", |(_, asked)| asked.key);
        if has_any(self.name, subject) {
            return self.name.to_snake_case();
        }
        format!("{subject}_{}", self.name.to_snake_case())
    }

    /// The properties of an example. The ids of its children start with `id` and an underscore.
    pub fn example(&self, id: &str) -> Map<String, Value> {
        let mut example = self.plain.clone();
        let whole = Value::from(example.clone());
        if !is_authors(&self.contract.forms(&[self.schema]), &whole) {
            for key in self.keys() {
                if self.plain.contains_key(key) || WORTH_SHOWING.contains(&key) {
                    self.add(&mut example, id, key);
                }
            }
        }
        if let Some((key, question)) = &self.input {
            let path = format!("/form/{}", question.key);
            let binding = json!({ self.contract.dialect.binding_key(): path });
            self.set(&mut example, key, binding);
            if self.properties.contains_key("label") {
                self.set(&mut example, "label", self.literal(question.label));
            }
        }
        example
    }

    /// Gives a property a fitting value.
    fn add(&self, example: &mut Map<String, Value>, id: &str, key: &str) {
        let Some(schemas) = self.properties.get(key) else {
            return;
        };
        let plain = self.plain.get(key).cloned();
        if let Some(plain) = plain.or_else(|| self.contract.example(schemas, key)) {
            let place = Place {
                component: self.name,
                property: key,
                key,
                index: None,
            };
            self.set(example, key, self.reword(&plain, schemas, id, place));
        }
    }

    /// Sets a property, if the component is still valid with it.
    pub fn set(&self, example: &mut Map<String, Value>, key: &str, value: Value) -> bool {
        let mut changed = example.clone();
        changed.insert(key.to_owned(), value);
        let fits = self.contract.fits(&[self.schema], &changed.clone().into());
        if fits {
            *example = changed;
        }
        fits
    }

    /// Text as the dialect writes it where a binding could stand.
    pub fn literal(&self, text: &str) -> Value {
        if self.contract.dialect.wraps_values() {
            json!({ "literalString": text })
        } else {
            json!(text)
        }
    }

    fn reword(&self, plain: &Value, schemas: &[&Value], id: &str, place: Place<'_>) -> Value {
        let forms = self.contract.forms(schemas);
        if is_authors(&forms, plain) {
            return plain.clone();
        }
        let mut offers = match plain {
            Value::String(text) => Vec::from_iter(self.text(text, id, place).map(Value::from)),
            Value::Number(_) => Vec::from_iter(place.number()),
            Value::Array(items) => {
                let form = forms.iter().find(|form| form.is("array"));
                let schemas = form.map(Form::items).unwrap_or_default();
                let item = |index: usize| {
                    let place = Place {
                        index: Some(index),
                        ..place
                    };
                    self.reword(&items[index % items.len()], &schemas, id, place)
                };
                let length = if items.len() == 1 { 2 } else { items.len() };
                let longer: Vec<_> = (0..length).map(item).collect();
                let mut distinct = longer.clone();
                distinct.dedup();
                let as_long = longer[..items.len()].into();
                vec![distinct.into(), as_long]
            }
            Value::Object(members) if members.is_empty() => Vec::from_iter(place.row()),
            Value::Object(members) => vec![self.reword_members(members, &forms, id, place).into()],
            _ => Vec::new(),
        };
        if plain == Contract::ANY_TEXT && !self.has(place.property, "child") {
            let suggested = suggested(self.contract, schemas, &forms);
            offers.splice(..0, suggested);
        }
        let mut offers = offers.into_iter();
        let fitting = offers.find(|offer| self.contract.fits(schemas, offer));
        fitting.unwrap_or_else(|| plain.clone())
    }

    fn reword_members(
        &self,
        members: &Map<String, Value>,
        forms: &[Form<'_>],
        id: &str,
        place: Place<'_>,
    ) -> Map<String, Value> {
        let declared = forms
            .iter()
            .map(Form::properties)
            .find(|declared| members.keys().all(|key| declared.contains_key(&**key)))
            .unwrap_or_default();
        let mut reworded = members.clone();
        for (key, value) in &mut reworded {
            let is_wrapper = key.starts_with("literal") || key == "explicitList";
            let place = Place {
                key: if is_wrapper { place.key } else { key },
                ..place
            };
            if let Some(schemas) = declared.get(&**key) {
                *value = self.reword(value, schemas, id, place);
            }
        }
        reworded
    }

    fn text(&self, plain: &str, id: &str, place: Place<'_>) -> Option<String> {
        let is_declared_child = place.key == place.property && self.has(place.key, "child");
        if plain == Contract::ANY_CHILD || is_declared_child {
            Some(place.child(id))
        } else if plain == Contract::ANY_URL || role::is_url_name(place.key.as_bytes()) {
            Some(place.url())
        } else if plain != Contract::ANY_TEXT && place.key != "id" {
            None
        } else if place.key == "name" && self.is_action(place.property) {
            Some(place.event())
        } else if place.property == "value" && self.properties.contains_key("options") {
            let option = Place {
                property: "options",
                key: "options",
                ..place
            };
            Some(option.text())
        } else {
            Some(place.text())
        }
    }
}

/// The text that the author has in mind: the default, or what the description quotes after "e.g.".
fn suggested(contract: &Contract, schemas: &[&Value], forms: &[Form<'_>]) -> Option<Value> {
    let mut defaults = forms.iter().flat_map(|form| form.all("default"));
    if let Some(default) =
        defaults.find(|default| default.as_str().is_some_and(|text| !text.is_empty()))
    {
        return Some(default.clone());
    }
    let meaning = meaning(contract, schemas);
    let rest = meaning.split_once("e.g.")?.1.trim_start_matches([',', ' ']);
    let quote = rest
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    let (text, _) = rest[1..].split_once(quote)?;
    // A path or an expression would be shown as it is written.
    let is_words = !text.is_empty() && !text.contains(['/', '{']);
    is_words.then(|| json!(text))
}

/// Whether the catalog gives this very value, as an example or as one of those that it lists.
fn is_authors(forms: &[Form<'_>], value: &Value) -> bool {
    forms.iter().any(|form| {
        let examples = form.all("examples").filter_map(Value::as_array).flatten();
        let mut given = examples.chain(form.values().into_iter().flatten());
        given.any(|given| given == value)
    })
}
