//! Makes an outline of a catalog's compiled shapes.
//!
//! Objects are closed, and a way to write a value that cannot be expressed is left out, with any optional member that
//! then has none. For a grammar, each role is also cut down to what no rule of the gate can object to.

mod objects;

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use super::{
    Target,
    order::Order,
    outline::{Component, List, Member, Number, Outline, Purpose, Screen, Text, ValueId, Way},
    scalars::{self, Narrowed},
};
use crate::{
    Contract, Dialect, ToolError,
    catalog::{ComponentType, Grammar, Vocabulary, role},
    fault::wording::plain,
    json::{Document, Kind},
    protocol::url,
    schema::{self, Check, Kinds, Shape, Shapes, Slot, Tag},
};

/// Schemas that refer to each other can have very many paths. Past this many, none is tried again.
const MAX_CUTS: usize = 1000;
/// The roles that narrow a value in a grammar.
const NARROWING: Tag = role::CHILD
    .with(role::EXPRESSION)
    .with(role::ID)
    .with(role::PATTERN)
    .with(role::RESPONSE_PATH)
    .with(role::URL);

pub struct Narrower<'a> {
    contract: &'a Contract,
    grammar: &'a Grammar,
    vocabulary: &'a Vocabulary,
    /// The components that are allowed.
    only: Vec<&'a str>,
    is_grammar: bool,
    order: Order,
    made: HashMap<(Source, Within), Option<ValueId>>,
    /// Those that are being made.
    open: HashSet<ValueId>,
    /// How often a value has been kept from holding itself.
    cuts: usize,
    /// The keys that lead to the value that is being made.
    place: Vec<&'a str>,
    pub outline: Outline,
    pub notes: BTreeSet<String>,
}

/// What a value is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// A shape, with the roles of its slot and the kinds that a call there should give.
    Slot(u32, u64, u8),
    Table(u32),
    Anything,
}

/// What the values around one ask of it, in a grammar.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Within {
    calls: u8,
    may_be_url: bool,
    has_no_children: bool,
}

impl<'a> Narrower<'a> {
    pub fn new(contract: &'a Contract, target: Target, only: &[String]) -> Result<Self, ToolError> {
        contract.ensure_a2ui()?;
        let is_grammar = target == Target::Llguidance;
        if is_grammar && contract.dialect == Dialect::V0_8 {
            let cause = "a grammar is for v0.9 and later, and this catalog is for v0.8";
            return Err(ToolError::Invalid(cause.into()));
        }
        let grammar = contract.catalogs.grammar(contract.dialect);
        let mut vocabularies = grammar.vocabularies.iter();
        let vocabulary = vocabularies.find(|it| it.id == contract.id());
        Ok(Self {
            vocabulary: vocabulary.ok_or_else(nothing_left)?,
            only: contract.components_among(only)?.into_keys().collect(),
            order: Order::new(contract.written()),
            made: HashMap::new(),
            open: HashSet::new(),
            cuts: 0,
            place: Vec::new(),
            outline: Outline::default(),
            notes: BTreeSet::new(),
            contract,
            grammar,
            is_grammar,
        })
    }

    /// Any one message about a surface.
    pub fn message(&mut self) -> Result<ValueId, ToolError> {
        let message = self.slot(self.grammar.message, Within::default());
        let has_components = !self.components().is_empty();
        message.filter(|_| has_components).ok_or_else(nothing_left)
    }

    pub fn screen(&mut self) -> Result<Screen, ToolError> {
        Ok(Screen {
            components: self.components(),
            data: self.data(),
        })
    }

    fn shapes(&self) -> &'a Shapes {
        &self.grammar.shapes
    }

    fn note(&mut self, what: &str) {
        let place = match self.place[..] {
            [first, _, _, .., last] => format!("{first}…{last}"),
            _ => self.place.join("."),
        };
        let place = plain(place, 200);
        self.notes.insert(format!("{place}: {what}."));
    }

    /// Notes the keyword that keeps a way from being expressed.
    fn expressed<T>(&mut self, way: Narrowed<T>, noun: &str) -> Option<T> {
        let note =
            |keyword| format!("{noun} is left out, since its {keyword:?} cannot be expressed");
        way.map_err(|keyword| self.note(&note(keyword))).ok()
    }

    fn components(&mut self) -> Vec<Component> {
        let outer = std::mem::take(&mut self.place);
        let mut components = Vec::new();
        for (name, found) in self.vocabulary.components.iter() {
            if self.only.contains(&name) {
                self.place = vec![name];
                components.extend(self.component(found));
            }
        }
        self.place = outer;
        components
    }

    /// A grammar does not know a component's parent, so a rule on pairs is kept by allowing none of them.
    fn component(&mut self, found: &ComponentType) -> Option<Component> {
        let nesting = found.nesting.filter(|_| self.is_grammar);
        let nesting = nesting.map(|at| &self.grammar.nestings[usize::from(at)]);
        let parents = nesting.and_then(|nesting| nesting.parents.as_ref());
        if let Some(parents) = parents {
            if !parents.iter().any(|parent| parent == "Surface") {
                self.note(
                    "the component is left out, since \"allowedParents\" cannot be expressed",
                );
                return None;
            }
            self.note("it can only be the root, since \"allowedParents\" cannot be expressed");
        }
        let has_no_children = nesting.is_some_and(|nesting| nesting.children.is_some());
        if has_no_children {
            self.note("it has no children, since \"allowedChildren\" cannot be expressed");
        }
        let within = Within {
            has_no_children,
            ..Within::default()
        };
        let Some(value) = self.slot(self.shapes().slot(found.shape), within) else {
            self.note("the component is left out, since something that it needs is");
            return None;
        };
        Some(Component {
            name: self.place.concat(),
            value,
            is_only_root: parents.is_some(),
        })
    }

    /// The value for a source, which is made once. There is none if it has no way to be written.
    fn value(
        &mut self,
        source: Source,
        within: Within,
        make: impl FnOnce(&mut Self) -> Vec<Way>,
    ) -> Option<ValueId> {
        if let Some(&made) = self.made.get(&(source, within)) {
            // In a grammar no value holds itself, since JSON may nest only so deep.
            if self.is_grammar && made.is_some_and(|value| self.open.contains(&value)) {
                self.note("it is left out where it would hold itself");
                self.cuts += 1;
                return None;
            }
            return made;
        }
        let cuts = self.cuts;
        let name = self.place.last().copied().unwrap_or("message");
        let value = self.outline.reserve(name);
        self.made.insert((source, within), Some(value));
        self.open.insert(value);
        let ways = make(self);
        self.open.remove(&value);
        let made = (!ways.is_empty()).then(|| self.outline.fill(value, ways));
        if made.is_none() && self.cuts > cuts && self.cuts < MAX_CUTS {
            // From another place, it may have a way.
            self.made.remove(&(source, within));
        } else {
            self.made.insert((source, within), made);
        }
        made
    }

    fn slot(&mut self, slot: Slot, mut within: Within) -> Option<ValueId> {
        let (roles, wants) = match self.is_grammar {
            true => (slot.tag & NARROWING, role::wants(slot.tag)),
            false => (
                slot.tag & (role::CATALOG_ID | role::SURFACE_ID),
                Kinds::NONE,
            ),
        };
        within.may_be_url |= roles.has(role::URL);
        // The gate reads a template or a pattern only where it is written outright.
        if slot.shape == Shapes::ANY && !roles.without(role::URL).has(NARROWING) {
            return self.anything();
        }
        let source = Source::Slot(slot.shape, roles.0, wants.0);
        self.value(source, within, |this| this.ways(slot, roles, wants, within))
    }

    fn ways(&mut self, slot: Slot, roles: Tag, wants: Kinds, within: Within) -> Vec<Way> {
        let shape = self.shapes().shape(slot.shape);
        let mut ways = Vec::new();
        if shape.kinds.has(Kind::String) {
            ways.extend(self.text(slot, roles, within));
        }
        if roles.has(role::EXPRESSION | role::PATTERN | role::ID | role::RESPONSE_PATH) {
            return ways;
        }
        if shape.kinds.has(Kind::Number) && !roles.has(role::CHILD) {
            ways.extend(self.number(slot));
        }
        ways.extend(self.constants(slot, [json!(true), json!(false), Value::Null]));
        if shape.kinds.has(Kind::Array) {
            let list = self.list(shape, roles, within);
            ways.extend(self.expressed(list, "a list").flatten());
        }
        if shape.kinds.has(Kind::Object) {
            ways.extend(self.objects(shape.object, roles, wants, within));
        }
        ways
    }

    fn fits(&self, slot: Slot, value: &Value) -> bool {
        let slot = self.shapes().slot(slot.shape);
        let document = Document::parse(value.to_string().into(), usize::MAX);
        document.is_some_and(|it| !schema::fails(self.shapes(), it.tape(), slot, 0))
    }

    /// Those of these values that fit.
    fn constants(&self, slot: Slot, values: impl IntoIterator<Item = Value>) -> Option<Way> {
        let fitting: Vec<_> = values
            .into_iter()
            .filter(|it| self.fits(slot, it))
            .collect();
        (!fitting.is_empty()).then_some(Way::Constants(fitting))
    }

    fn checks(&self, slot: Slot, kind: Kind) -> Vec<&'a Check> {
        let checks = self.shapes().shape(slot.shape).checks.iter();
        let of_kind = checks.filter(|(checked, _)| *checked == kind);
        of_kind.map(|(_, check)| check).collect()
    }

    fn number(&mut self, slot: Slot) -> Option<Way> {
        let checks = self.checks(slot, Kind::Number);
        let listed = checks.iter().find_map(|check| match check {
            Check::HandedOver(handover) if handover.keyword == "enum" => {
                handover.argument("enum")?.as_array()
            }
            _ => None,
        });
        if let Some(values) = listed {
            return self.constants(slot, values.iter().filter(|it| it.is_number()).cloned());
        }
        let way = self.expressed(scalars::number(&checks), "a number")?;
        if let Way::Number(Number {
            is_integer: false,
            min,
            max,
        }) = way
            && min.or(max).is_some()
            && !self.is_grammar
        {
            self.note("llama.cpp does not keep to the bounds of a number that need not be whole");
        }
        Some(way)
    }

    fn text(&mut self, slot: Slot, roles: Tag, within: Within) -> Option<Way> {
        let takes = |texts: &[&str]| texts.iter().all(|text| self.fits(slot, &json!(text)));
        if roles.has(role::ID) {
            return takes(&["root", "c1", "c999"]).then_some(Way::OwnId);
        }
        if roles.has(role::CHILD) {
            return (takes(&["c1", "c999"]) && !within.has_no_children).then_some(Way::Child);
        }
        if roles.has(role::RESPONSE_PATH) {
            return takes(&["/a"]).then_some(Way::Path {
                may_be_relative: false,
            });
        }
        if roles.has(role::CATALOG_ID) {
            return self.constants(slot, [json!(self.contract.id())]);
        }
        if let Some(names) = &self.shapes().shape(slot.shape).names {
            let is_safe =
                |name: &&str| !within.may_be_url || !url::starts_with_script(name.as_bytes());
            return self.constants(slot, names.names().filter(is_safe).map(Value::from));
        }
        let purpose = match roles {
            _ if roles.has(role::EXPRESSION) => Purpose::Template,
            _ if roles.has(role::PATTERN) => Purpose::Regex,
            _ if within.may_be_url => Purpose::NoScript,
            _ => Purpose::Any,
        };
        let mut checks = self.checks(slot, Kind::String);
        if roles.has(role::SURFACE_ID) {
            checks.push(&Check::MinLength(1));
        }
        self.expressed(scalars::text(&checks, purpose), "a text")
    }

    fn list(&mut self, shape: &Shape, roles: Tag, within: Within) -> Narrowed<Option<Way>> {
        let Some(list) = shape.list.map(|at| &self.shapes().lists[at as usize]) else {
            let items = self.anything();
            return Ok(items.map(|items| {
                Way::List(List {
                    items,
                    min: 0,
                    max: None,
                })
            }));
        };
        let has_several = list
            .checks
            .iter()
            .any(|check| matches!(check, Check::MinItems(2..)));
        let mut min = 0;
        let mut max = list.max_items;
        for check in &list.checks {
            match check {
                Check::MinItems(least) => min = min.max(*least),
                Check::HandedOver(handover)
                    if handover.keyword == "uniqueItems" && !has_several =>
                {
                    self.note(
                        "a list has at most one item, since \"uniqueItems\" cannot be expressed",
                    );
                    max = max.min(1);
                }
                Check::HandedOver(handover) if !scalars::is_only_for_text(handover) => {
                    return Err(handover.keyword);
                }
                _ => {}
            }
        }
        let mut item = |slot: Slot| {
            let tag = slot.tag | (roles & role::CHILD);
            self.slot(Slot { tag, ..slot }, within)
        };
        if !list.prefix.is_empty() {
            let items: Option<Vec<_>> = list.prefix.iter().map(|&slot| item(slot)).collect();
            let is_within = (min..=max).contains(&(list.prefix.len() as u64));
            return is_within
                .then(|| items.map(Way::Tuple))
                .ok_or("prefixItems");
        }
        Ok(match item(list.rest).filter(|_| max > 0) {
            _ if min > max => None,
            Some(items) => {
                let max = (max < u64::MAX).then_some(max);
                Some(Way::List(List { items, min, max }))
            }
            None => (min == 0).then_some(Way::Tuple(Vec::new())),
        })
    }

    /// A value that the catalog says nothing of. A grammar gives it what data may hold, or a binding.
    fn anything(&mut self) -> Option<ValueId> {
        self.value(Source::Anything, Within::default(), |this| {
            if this.is_grammar {
                return vec![Way::As(this.data()), this.binding()];
            }
            let mut ways = any_scalar(Purpose::Any);
            if let Some(items) = this.anything() {
                ways.push(Way::List(List {
                    items,
                    min: 0,
                    max: None,
                }));
                ways.push(Way::Map(items));
            }
            ways
        })
    }

    fn binding(&mut self) -> Way {
        let path = Way::Path {
            may_be_relative: true,
        };
        Way::Object(vec![Member {
            key: self.contract.dialect.binding_key().to_owned(),
            value: self.outline.add("path", vec![path]),
            is_required: true,
        }])
    }

    /// A scalar, or a list of scalars or of rows, whose members are such values once more.
    ///
    /// An object thus stands only in a list, where no path of one name can lead. So none is ever shown as text.
    fn data(&mut self) -> ValueId {
        let outline = &mut self.outline;
        let list = |items| {
            Way::List(List {
                items,
                min: 0,
                max: None,
            })
        };
        let scalar = outline.add("scalar", any_scalar(Purpose::NoScript));
        let mut data = outline.add("data", vec![Way::As(scalar), list(scalar)]);
        for _ in 0..2 {
            let row = outline.add("row", vec![Way::Map(data)]);
            data = outline.add("data", vec![Way::As(scalar), list(scalar), list(row)]);
        }
        data
    }
}

fn any_scalar(purpose: Purpose) -> Vec<Way> {
    vec![
        Way::Text(Text {
            purpose,
            ..Text::default()
        }),
        Way::Number(Number::default()),
        Way::Constants(vec![json!(true), json!(false), Value::Null]),
    ]
}

fn nothing_left() -> ToolError {
    ToolError::Invalid("none of the components can be expressed".into())
}
