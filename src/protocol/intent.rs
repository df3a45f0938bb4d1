//! What a key that is not allowed was meant to be, and which missing keys that explains.
//!
//! The fault is reported at the key, before its value or the rest of its object is read. So the guess rests on the
//! schema and the keys so far, and its hint names every key whose absence will then go unreported.

use super::synonyms;
use crate::{
    catalog::{Grammar, role},
    dialect::Dialect,
    fault::wording::misspelt,
    json::{Index, Kind, Tape},
    schema::{Container, Slot, Table},
};

/// How many of an object's keys are looked at for a hint, so that a huge one costs only its size.
pub const MAX_KEYS: usize = 64;

/// A key of a table, with its slot.
pub type Member<'a> = (&'a str, &'a Slot);

pub enum Intent<'a> {
    /// It belongs in the object under this key.
    Inside(&'a str),
    /// It belongs beside the object that starts at this token.
    Outside(Index),
    /// A slip for this key.
    Misspelt(&'a str),
    /// Another name for one of these keys.
    Renamed(Vec<Member<'a>>),
    /// Another name for a key of the object under `holder`.
    RenamedInside { holder: &'a str, meant: Member<'a> },
    /// It is around what belongs in the object itself.
    Wrapper,
    /// Its name says nothing, but it may stand for one of these required keys.
    Invented(Vec<&'a str>),
}

impl Intent<'_> {
    pub fn is_misplaced(&self) -> bool {
        matches!(self, Self::Inside(_) | Self::Outside(_))
    }
}

/// A key that its table does not allow.
pub struct UnknownKey<'a> {
    pub grammar: &'a Grammar,
    /// It ends with the token that made the fault certain.
    pub tape: Tape<'a>,
    pub key: Index,
    pub table: &'a Table,
    /// They end with the object that holds the key.
    pub containers: &'a [Container],
}

/// A reported key, and the keys that it may have been written for.
#[derive(Debug)]
struct Rename {
    written: Box<str>,
    meant: Vec<Box<str>>,
    /// Whether its name says so. If not, `meant` are only the required keys that had not come.
    is_by_name: bool,
    object: Index,
    /// The list that its object is in, if the hint was for every item.
    list: Option<Index>,
    /// The last object in which it explained a missing key. It explains one in each.
    spent_on: Option<Index>,
}

/// What the unknown keys of a component or a body explain.
#[derive(Debug, Default)]
pub struct Explained {
    /// Keys that have been seen in another place or spelling, and those that should have held them.
    elsewhere: Vec<Box<str>>,
    renames: Vec<Rename>,
    /// The objects in which a key has been refused.
    with_refused_keys: Vec<Index>,
}

impl Explained {
    #[inline]
    pub fn clear(&mut self) {
        // Nothing is noted before a key has been refused.
        if !self.with_refused_keys.is_empty() || !self.elsewhere.is_empty() {
            *self = Self::default();
        }
    }

    pub fn note_refused_key(&mut self, object: Index) {
        self.with_refused_keys.push(object);
    }

    pub fn has_refused_key(&self, object: Index) -> bool {
        self.with_refused_keys.contains(&object)
    }

    pub fn is_last_refused(&self, object: Index) -> bool {
        self.with_refused_keys.last() == Some(&object)
    }

    pub fn note(&mut self, key: &str) {
        if !self.has_noted(key) {
            self.elsewhere.push(key.into());
        }
    }

    pub(super) fn has_noted(&self, key: &str) -> bool {
        self.elsewhere.iter().any(|noted| **noted == *key)
    }

    /// Whether a fault that has been reported explains why an object lacks this key.
    pub fn covers(&mut self, tape: Tape<'_>, object: Index, missing: &str) -> bool {
        if self.has_noted(missing) {
            return true;
        }
        let fits = |rename: &&mut Rename| {
            rename.spent_on != Some(object)
                && rename.meant.iter().any(|meant| **meant == *missing)
                && has_key(tape, object, &rename.written)
        };
        let Some(rename) = self
            .renames
            .iter_mut()
            .filter(fits)
            .min_by_key(|rename| rename.meant.len())
        else {
            return false;
        };
        rename.spent_on = Some(object);
        true
    }

    /// Whether an object has a key that has been reported as standing for another.
    pub fn has_renamed_key(&self, tape: Tape<'_>, object: Index) -> bool {
        self.renames
            .iter()
            .any(|rename| has_key(tape, object, &rename.written))
    }

    /// Whether an earlier key of the object was surely meant as this one.
    fn claims(&self, object: Index, key: &str) -> bool {
        let mut own = self
            .renames
            .iter()
            .filter(|rename| rename.is_by_name && rename.object == object);
        own.any(|rename| matches!(&*rename.meant, [only] if **only == *key))
    }
}

fn has_key(tape: Tape<'_>, object: Index, name: &str) -> bool {
    tape.keys(object)
        .take(MAX_KEYS)
        .any(|key| tape.says(key, name.as_bytes()))
}

impl<'a> UnknownKey<'a> {
    /// Whether the same key has been reported in an earlier item of the same list, with a hint for them all.
    pub fn is_repeat(&self, explained: &Explained) -> bool {
        let is_same = |rename: &Rename| {
            rename.list == self.list()
                && rename.object != self.object()
                && self.tape.says(self.key, rename.written.as_bytes())
        };
        self.list().is_some() && explained.renames.iter().any(is_same)
    }

    pub fn object(&self) -> Index {
        self.containers.last().map_or(0, |container| container.open)
    }

    /// The list that the object is an item of, unless it is a component: each of those gets its own faults.
    pub fn list(&self) -> Option<Index> {
        let [.., outer, own] = self.containers else {
            return None;
        };
        let is_item =
            self.tape.kind(outer.open) == Some(Kind::Array) && !own.tag.has(role::COMPONENT);
        is_item.then_some(outer.open)
    }

    /// What the key was meant to be, whatever the other unknown keys of its object were.
    pub fn own_intent(&self) -> Intent<'a> {
        self.intent(&Explained::default())
    }

    pub(super) fn intent(&self, explained: &Explained) -> Intent<'a> {
        let name = self.tape.str(self.key);
        if is_wrapper(&name, self.table) {
            return Intent::Wrapper;
        }
        if let Some(intent) = self.beside_nested_properties(&name) {
            return intent;
        }
        let object = self.object();
        let is_unused = |(legal, _): &Member<'_>| {
            let is_written = |key: &str| has_key(self.tape, object, key);
            !is_written(legal)
                && !explained.claims(object, legal)
                && !role::is_legacy_key(self.table, legal)
        };
        let unused: Vec<_> = self.table.legal().filter(is_unused).collect();
        let names = || unused.iter().map(|(legal, _)| *legal);
        let renamed = other_names(&name, &unused);
        if !renamed.is_empty() {
            return Intent::Renamed(renamed);
        }
        if let Some(near) = misspelt(&name, names()) {
            return Intent::Misspelt(near);
        }
        // These have a message of their own, which the hint says.
        let is_sent_apart =
            self.table.tag.has(role::BODY) && matches!(&*name, "components" | "dataModel");
        let required = unused
            .iter()
            .filter(|(_, slot)| slot.required && !is_sent_apart)
            .map(|(legal, _)| *legal);
        self.inside(&name)
            .or_else(|| self.outside(&name))
            .or_else(|| self.renamed_inside(&name, explained))
            .or_else(|| self.context_of_event(&name))
            .unwrap_or_else(|| Intent::Invented(required.collect()))
    }

    /// In v0.8 a component's properties lie under its type's name. This is for a key one or two levels short of them.
    fn beside_nested_properties(&self, name: &str) -> Option<Intent<'a>> {
        let depth = self
            .containers
            .iter()
            .rev()
            .take(2)
            .position(|container| container.tag.has(role::COMPONENT))?;
        let component = self.containers[self.containers.len() - 1 - depth];
        let wrapper = self
            .tape
            .member(component.open, b"component")
            .filter(|_| self.grammar.dialect == Dialect::V0_8)?;
        let type_name = self.tape.keys(wrapper).next()?;
        let types = self
            .tables(
                component
                    .table(&self.grammar.shapes)?
                    .members
                    .get(b"component")?,
            )
            .pop()?;
        let (holder, slot) = types
            .legal()
            .find(|(legal, _)| self.tape.says(type_name, legal.as_bytes()))?;
        let properties = self.tables(slot).pop()?;
        let is_unused = |(legal, _): &Member<'_>| !has_key(self.tape, type_name + 1, legal);
        let unused: Vec<_> = properties.legal().filter(is_unused).collect();
        if unused.iter().any(|(legal, _)| *legal == name) {
            return Some(Intent::Inside(holder));
        }
        let renamed = other_names(name, &unused)
            .first()
            .map(|&meant| Intent::RenamedInside { holder, meant });
        // Beside the type's name only other types are legal, and none of them is meant.
        let beside_type = || self.outside(name).unwrap_or(Intent::Invented(Vec::new()));
        renamed.or_else(|| (depth == 1).then(beside_type))
    }

    fn tables(&self, slot: &Slot) -> Vec<&'a Table> {
        let shapes = &self.grammar.shapes;
        shapes.branches(shapes.shape(slot.shape).object)
    }

    /// The keys of its object whose own objects take it.
    pub fn holders(&self, name: &str) -> Vec<Member<'a>> {
        // Every component has these, so a `label` or a `description` would always seem to belong in them.
        let is_common =
            |holder: &str| holder.ends_with("accessibility") || holder.ends_with("metadata");
        let holds = |(holder, slot): &Member<'_>| {
            let is_likely =
                |inner: &Table| !inner.tag.has(role::CALL) || slot.required || self.table.is_stray;
            let is_there = self.tape.member(self.object(), holder.as_bytes());
            !is_common(holder)
                && !is_there.is_some_and(|value| has_key(self.tape, value, name))
                && self
                    .tables(slot)
                    .iter()
                    .any(|inner| inner.declares(name.as_bytes()) && is_likely(inner))
        };
        self.table.legal().filter(holds).collect()
    }

    fn inside(&self, name: &str) -> Option<Intent<'a>> {
        let rank = |(holder, slot): &Member<'_>| {
            (has_key(self.tape, self.object(), holder), !slot.required)
        };
        self.holders(name)
            .into_iter()
            .min_by_key(rank)
            .map(|(holder, _)| Intent::Inside(holder))
    }

    fn outside(&self, name: &str) -> Option<Intent<'a>> {
        let takes = |outer: &Container| {
            outer
                .table(&self.grammar.shapes)
                .is_some_and(|table| table.declares(name.as_bytes()))
                && !has_key(self.tape, outer.open, name)
        };
        match self.containers {
            [.., outer, own] if takes(outer) => Some(Intent::Outside(own.open)),
            [.., component, wrapper, _]
                if self.grammar.dialect == Dialect::V0_8
                    && component.tag.has(role::COMPONENT)
                    && takes(component) =>
            {
                Some(Intent::Outside(wrapper.open))
            }
            _ => None,
        }
    }

    /// For an object that only chooses between others, such as an action.
    fn renamed_inside(&self, name: &str, explained: &Explained) -> Option<Intent<'a>> {
        let is_first = self.key == self.object() + 1;
        let may_hold = |(holder, _): &Member<'_>| {
            self.table.required == 0 && (is_first || explained.has_noted(holder))
        };
        self.table
            .legal()
            .filter(may_hold)
            .find_map(|(holder, slot)| {
                let tables = self
                    .tables(slot)
                    .into_iter()
                    .filter(|inner| !inner.tag.has(role::BINDING | role::CALL));
                let required: Vec<_> = tables
                    .flat_map(Table::legal)
                    .filter(|(_, slot)| slot.required)
                    .collect();
                other_names(name, &required)
                    .first()
                    .map(|&meant| Intent::RenamedInside { holder, meant })
            })
    }

    /// For what is to be sent with an event, and stands beside the action that holds the event.
    fn context_of_event(&self, name: &str) -> Option<Intent<'a>> {
        if name != "context" && !synonyms::is_key_for(name, "context") {
            return None;
        }
        let members = |slot: &Slot| self.tables(slot).into_iter().flat_map(Table::legal);
        let (holder, action) = self.table.legal().find(|(key, _)| *key == "action")?;
        let events = members(action).filter(|(key, _)| *key == "event");
        let mut inner = events
            .flat_map(|(_, event)| members(event))
            .chain(members(action));
        let meant = inner.find(|(key, _)| *key == "context")?;
        Some(Intent::RenamedInside { holder, meant })
    }

    pub(super) fn explain(&self, intent: &Intent<'_>, explained: &mut Explained) {
        let written = self.tape.str(self.key);
        let mut rename = |meant: Vec<&str>| {
            let is_by_name = !matches!(intent, Intent::Invented(_));
            explained.renames.push(Rename {
                written: written.as_ref().into(),
                meant: meant.into_iter().map(Box::from).collect(),
                is_by_name,
                object: self.object(),
                list: self.list().filter(|_| is_by_name),
                spent_on: None,
            });
        };
        match intent {
            Intent::Misspelt(near) => rename(vec![near]),
            Intent::Renamed(members) => rename(members.iter().map(|(meant, _)| *meant).collect()),
            Intent::Invented(required) => rename(required.clone()),
            Intent::Outside(_) => explained.note(&written),
            Intent::Inside(holder) => {
                explained.note(holder);
                explained.note(&written);
            }
            Intent::RenamedInside { holder, meant } => {
                explained.note(holder);
                explained.note(meant.0);
            }
            Intent::Wrapper => {
                for (legal, _) in self.table.legal() {
                    explained.note(legal);
                }
            }
        }
    }

    /// Whether the key is one that only v0.8 puts around a value.
    pub fn is_old_wrapper(&self) -> bool {
        let is_later =
            self.grammar.dialect != Dialect::V0_8 && !self.grammar.vocabularies.is_empty();
        is_later && is_literal_wrapper(&self.tape.str(self.key))
    }

    /// Whether it stands where only a type's name may.
    pub fn is_beside_type(&self) -> bool {
        self.grammar.dialect == Dialect::V0_8
            && matches!(self.containers, [.., outer, _] if outer.tag.has(role::COMPONENT))
    }
}

/// Whether a key is one that models wrap around what belongs in the object itself.
pub fn is_wrapper(key: &str, table: &Table) -> bool {
    match key {
        "explicitList" | "template" => {
            table.tag.has(role::TEMPLATE) && !table.declares(b"dataBinding")
        }
        "event" => table.declares(b"name") && table.declares(b"context"),
        "value" | "literal" => {
            table.is_stray && (table.declares(b"path") || table.declares(b"@path"))
        }
        "properties" | "props" => table.declares(b"component"),
        _ => false,
    }
}

/// Whether v0.8 puts plain values under this key.
pub fn is_literal_wrapper(key: &str) -> bool {
    matches!(
        key,
        "literalString" | "literalNumber" | "literalBoolean" | "literalArray" | "explicitList"
    )
}

/// Those of `members` for which `written` is another name.
fn other_names<'a>(written: &str, members: &[Member<'a>]) -> Vec<Member<'a>> {
    let is_meant = |(legal, slot): &Member<'_>| {
        // v0.8 keeps what is typed under `text`.
        let is_typed = written == "text"
            && slot.tag.has(role::INPUT)
            && role::wants(slot.tag).has(Kind::String);
        // A `fontWeight` is no `weight`, so a last word alone is trusted only where that key must come anyway.
        is_typed
            || synonyms::is_key_for(written, legal)
            || (slot.required && synonyms::is_qualified(written, legal))
    };
    let mut meant: Vec<_> = members.iter().copied().filter(is_meant).collect();
    // What names an object is never optional.
    if matches!(written, "id" | "key") {
        meant.retain(|(_, slot)| slot.required);
    }
    // Text becomes a child only where no key takes text.
    if synonyms::holds_text(written) && meant.iter().any(|(_, slot)| !slot.tag.has(role::CHILD)) {
        meant.retain(|(_, slot)| !slot.tag.has(role::CHILD));
    }
    meant
}
