//! The components of a catalog that can stand in for a broken one: its plainest text, and its plainest container.
//!
//! Each type is filled in as sparely as its schema allows, and the plainest that the schema then takes is chosen.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Grammar, Vocabulary, role};
use crate::{
    fault::wording::fold,
    json::{Document, Kind},
    schema::{Shapes, Slot, fails},
    sort,
};

const WORDS: &str = "Something is missing here.";
/// Where a container's children go.
const CHILDREN: &str = "$children";

/// Folded names that are preferred, in this order, to any other.
const TEXTS: &str = "text paragraph label typography span markdown note callout alert banner badge";
const CONTAINERS: &str = "column vstack stack vbox container box view group section list row";
const TEXT_KEYS: &str = "text content message body label title value caption description";
/// Parts of the names of containers that show their children only in turn, or when asked.
const HIDING: &str =
    "accordion tab modal dialog carousel collaps expan drawer popover menu tooltip dropdown step";
/// The choices that say least, for a required key that has a list of them.
const QUIET_CHOICES: &str = "neutral default body info vertical column";

/// What takes the place of a broken component, where the gate's own choice will not do.
///
/// ```
/// use emitgate::{Catalogs, StandIns};
/// use serde_json::json;
///
/// let mut stand_ins = StandIns::default();
/// stand_ins.text = Some(json!({"component": "Text", "text": "Kommt gleich", "variant": "caption"}));
/// stand_ins.container = Some(json!({"component": "Row", "children": "$children"}));
/// let catalogs = Catalogs::builtin().with_stand_ins(stand_ins)?;
/// # Ok::<(), emitgate::CatalogError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StandIns {
    /// What the gate's own choice says, in the place of "Something is missing here."
    pub words: Option<String>,
    /// A component without its id. It is used on each surface whose catalog allows it.
    pub text: Option<Value>,
    /// The same for one that holds others, with `"$children"` where they go.
    pub container: Option<Value>,
}

/// A stand-in as text, from the comma after its id to its closing brace.
#[derive(Debug)]
pub struct Form {
    /// Up to its children, or all of it if it has none.
    before: String,
    after: String,
    /// Whether a list of ids goes under `explicitList`.
    wraps_list: bool,
}

#[derive(Debug, Default)]
pub struct Forms {
    pub text: Option<Form>,
    pub container: Option<Form>,
}

impl Form {
    fn new(component: &Map<String, Value>, wraps_list: bool) -> Self {
        let mut members: Vec<_> = component.iter().collect();
        sort::by_key(&mut members, |(key, _)| *key != "component");
        let member = |(key, value): (&String, &Value)| format!(",{}:{value}", json!(key));
        let text = members.into_iter().map(member).collect::<String>() + "}";
        let hole = json!(CHILDREN).to_string();
        let (before, after) = text.split_once(&hole).unwrap_or((&text, ""));
        Self {
            before: before.to_owned(),
            after: after.to_owned(),
            wraps_list,
        }
    }

    fn is_container(&self) -> bool {
        !self.after.is_empty()
    }

    /// The value that holds these ids, each of which is JSON text.
    pub fn list(&self, ids: &[&[u8]]) -> Vec<u8> {
        let list = [b"[", &ids.join(&b","[..])[..], b"]"].concat();
        if self.wraps_list {
            [&br#"{"explicitList":"#[..], &list, b"}"].concat()
        } else {
            list
        }
    }

    /// The component. `id` is JSON text, which further members may follow.
    pub fn fill(&self, id: &[u8], children: &[u8]) -> Vec<u8> {
        let before = self.before.as_bytes();
        [br#"{"id":"#, id, before, children, self.after.as_bytes()].concat()
    }
}

impl Grammar {
    pub fn stand_ins<'a>(&self, vocabulary: &'a Vocabulary) -> &'a Forms {
        vocabulary.stand_ins.get_or_init(|| {
            let given = |component: &Option<Value>| self.form(vocabulary, component.as_ref()?);
            Forms {
                text: given(&self.given.text).or_else(|| self.plainest(vocabulary, false)),
                container: given(&self.given.container).or_else(|| self.plainest(vocabulary, true)),
            }
        })
    }

    /// Whether any of its catalogs takes this component as a stand-in of this sort.
    pub(super) fn takes_stand_in(&self, component: &Value, is_container: bool) -> bool {
        let forms = self.vocabularies.iter();
        let mut forms = forms.filter_map(|vocabulary| self.form(vocabulary, component));
        forms.any(|form| form.is_container() == is_container)
    }

    /// A component as a form, if the catalog allows it.
    fn form(&self, vocabulary: &Vocabulary, component: &Value) -> Option<Form> {
        let component = component.as_object()?;
        let name = match component.get("component")? {
            Value::Object(types) => types.keys().next()?,
            name => name.as_str()?,
        };
        let slot = self
            .shapes
            .slot(vocabulary.components.get(name.as_bytes())?.shape);
        let is_allowed = |form: &Form| {
            let children = form.list(&[b"\"b\""]);
            let children = if form.is_container() {
                &children[..]
            } else {
                b""
            };
            let document = Document::parse(form.fill(b"\"a\"", children), 64);
            document.is_some_and(|document| !fails(&self.shapes, document.tape(), slot, 0))
        };
        let forms = [false, true].map(|wraps_list| Form::new(component, wraps_list));
        let form = forms.into_iter().find(is_allowed)?;
        (!component.contains_key("id")).then_some(form)
    }

    fn plainest(&self, vocabulary: &Vocabulary, is_container: bool) -> Option<Form> {
        let preferred = if is_container { CONTAINERS } else { TEXTS };
        let mut candidates = Vec::new();
        for (name, found) in vocabulary.components.iter() {
            let tables = role::property_tables(&self.shapes, found.shape, name, self.dialect);
            let hides = HIDING.split(' ').any(|part| fold(name).contains(part));
            let Some(&table) = tables.first().filter(|_| !hides) else {
                continue;
            };
            let members: Vec<_> = self.shapes.table(table).legal().collect();
            let Some(properties) = self.spare_properties(&members, is_container) else {
                continue;
            };
            let best_key = properties.keys().map(|key| rank(TEXT_KEYS, key)).min();
            let plainness = (properties.len(), best_key, members.len());
            candidates.push(((rank(preferred, name), plainness, name), properties));
        }
        sort::by_key(&mut candidates, |(order, _)| *order);
        candidates
            .into_iter()
            .find_map(|((.., name), mut properties)| {
                if self.dialect.wraps_values() {
                    return self.form(vocabulary, &json!({"component": {name: properties}}));
                }
                properties.insert("component".to_owned(), name.into());
                self.form(vocabulary, &properties.into())
            })
    }

    /// The fewest properties that make a type say the words or hold children, if it does nothing when touched.
    fn spare_properties(
        &self,
        members: &[(&str, &Slot)],
        is_container: bool,
    ) -> Option<Map<String, Value>> {
        let shapes = &self.shapes;
        let acts = |(key, slot): &(&str, &Slot)| {
            slot.tag.has(role::INPUT) || (slot.required && role::is_behaviour(key, slot))
        };
        let is_pressed = members.iter().any(|(key, _)| *key == "action");
        // Words in such a key would be looked up, and not shown.
        let is_looked_up = |(key, slot): &(&str, &Slot)| {
            slot.required
                && ["Id", "Key", "Token", "Ref"]
                    .iter()
                    .any(|end| key.ends_with(end))
                && *key != "catalogId"
        };
        if members.iter().any(acts)
            || members.iter().any(is_looked_up)
            || (is_pressed && !is_container)
        {
            return None;
        }
        let own = members
            .iter()
            .filter(|(key, _)| !matches!(*key, "id" | "component"));
        let main = own.clone().filter(|(key, slot)| match is_container {
            true => holds_list(shapes, key, slot),
            false => self.words_for(slot).is_some() && (slot.required || is_listed(TEXT_KEYS, key)),
        });
        let (main, _) = main.min_by_key(|(key, slot)| (!slot.required, rank(TEXT_KEYS, key)))?;
        let mut properties = Map::new();
        for (key, slot) in own.filter(|(key, slot)| slot.required || key == main) {
            let value = match &shapes.shape(slot.shape).names {
                _ if is_container && key == main => CHILDREN.into(),
                Some(names) => names
                    .names()
                    .min_by_key(|it| rank(QUIET_CHOICES, it))?
                    .into(),
                None => self.words_for(slot)?,
            };
            properties.insert((*key).to_owned(), value);
        }
        Some(properties)
    }

    /// The words as a slot takes them, if it takes any text and shows it.
    fn words_for(&self, slot: &Slot) -> Option<Value> {
        let words = self.given.words.as_deref().unwrap_or(WORDS);
        let shape = self.shapes.shape(slot.shape);
        if slot.tag.has(role::CHILD | role::URL | role::PATTERN) || shape.names.is_some() {
            return None;
        }
        if shape.kinds.has(Kind::String) {
            return Some(words.into());
        }
        let tables = self.shapes.branches(shape.object);
        let literal = tables.first()?.members.get(b"literalString")?;
        Some(json!({"literalString": self.words_for(literal)?}))
    }
}

fn holds_list(shapes: &Shapes, key: &str, slot: &Slot) -> bool {
    let list = shapes.shape(slot.shape).list;
    let items = list.map(|list| shapes.lists[list as usize].rest.tag | slot.tag);
    key == "children" || items.is_some_and(|tag| tag.has(role::CHILD))
}

/// A name's place in a list, which is past the end if it is not there.
fn rank(list: &str, name: &str) -> usize {
    let name = fold(name);
    let place = list.split(' ').position(|listed| listed == name);
    place.unwrap_or(usize::MAX)
}

fn is_listed(list: &str, name: &str) -> bool {
    rank(list, name) != usize::MAX
}
