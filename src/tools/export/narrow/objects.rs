//! The ways to write an object: which of a union's tables are offered, and each one's members.

use serde_json::json;

use super::{Narrower, Source, Within};
use crate::{
    catalog::{Caller, role},
    dialect::{MessageKind, Operation},
    schema::{Kinds, Object, Slot, Table, Tag},
    tools::export::{
        outline::{Member, ValueId, Way},
        variants::variants,
    },
};

/// How deep calls may stand within calls in a grammar.
const MAX_CALLS: u8 = 3;

impl<'a> Narrower<'a> {
    pub(super) fn objects(
        &mut self,
        object: Object,
        roles: Tag,
        wants: Kinds,
        within: Within,
    ) -> Vec<Way> {
        let hosted = match object {
            Object::Hosted(at) => self.shapes().hosted[at as usize].tag,
            _ => Tag::NONE,
        };
        if hosted.has(role::COMPONENT) {
            let components = self.components().into_iter();
            return components.map(|it| Way::As(it.value)).collect();
        }
        let object = match hosted.has(role::THEME) {
            true => self.vocabulary.theme,
            false => self.shapes().usual(object),
        };
        if object == Object::Free && within.calls > 0 {
            return vec![self.binding()];
        }
        if object == Object::Free {
            return Vec::from_iter(self.anything().map(Way::Map));
        }
        let mut ways = Vec::new();
        for id in self.shapes().branch_ids(object) {
            let table = self.shapes().table(id);
            if self.is_offered(table, roles, wants, within) {
                let value = self.value(Source::Table(id), within, |this| this.table(table, within));
                ways.extend(value.map(Way::As));
            }
        }
        ways
    }

    fn is_offered(&mut self, table: &Table, roles: Tag, wants: Kinds, within: Within) -> bool {
        if !self.is_grammar {
            let mut kinds = table
                .legal()
                .filter_map(|(key, _)| MessageKind::named(key.as_bytes()));
            return !self.place.is_empty()
                || !kinds.any(|kind| kind.operation == Operation::Remote);
        }
        if table.tag.has(role::BINDING) {
            return !roles.has(role::CHILD);
        }
        if !table.tag.has(role::CALL) {
            return true;
        }
        let name = table
            .members
            .get(self.contract.dialect.call_key().as_bytes());
        let names = name.and_then(|slot| self.shapes().shape(slot.shape).names.as_ref());
        let mut functions = self.vocabulary.functions.iter().flat_map(|all| all.names());
        if names.is_none() && functions.next().is_some() {
            self.notes.insert(
                "Calls are left out where the catalog's schema does not name their functions."
                    .to_owned(),
            );
        }
        let is_fit = |name: &str| {
            self.vocabulary
                .function(name.as_bytes())
                .is_some_and(|function| {
                    let is_free = wants == Kinds::NONE || wants == Kinds::ANY;
                    let serves =
                        is_free || function.returns.is_none_or(|kinds| kinds.0 & wants.0 != 0);
                    serves && function.only_caller != Some(Caller::Agent)
                })
        };
        let may_call = within.calls < MAX_CALLS && !within.may_be_url && !roles.has(role::CHILD);
        may_call && names.is_some_and(|names| names.names().all(is_fit))
    }

    fn table(&mut self, table: &'a Table, mut within: Within) -> Vec<Way> {
        within.calls += u8::from(self.is_grammar && table.tag.has(role::CALL));
        let is_map = table.members.names().next().is_none() && !table.others[0].forbidden;
        if is_map && table.patterns.is_empty() && table.checks.is_empty() {
            // Any key may be named like a URL, and a grammar counts no children under keys that it does not know.
            within.may_be_url = self.is_grammar;
            within.has_no_children = self.is_grammar;
            self.place.push("*");
            let values = self.slot(table.others[0], within);
            self.place.pop();
            return vec![values.map_or(Way::Object(Vec::new()), Way::Map)];
        }
        if !table.patterns.is_empty() {
            self.note("an object has only the keys that it names, since \"patternProperties\" cannot be expressed");
        }
        let mut slots: Vec<_> = table.legal().map(|(key, slot)| (key, *slot)).collect();
        self.order.sort(&mut slots, |slot| slot.required);
        let mut members = Vec::new();
        for (key, slot) in slots {
            self.place.push(key);
            let value = self.member(table, key, slot, within);
            self.place.pop();
            match value {
                Some(value) => members.push(Member {
                    key: key.to_owned(),
                    is_required: slot.required,
                    value,
                }),
                None if slot.required => return Vec::new(),
                None => {}
            }
        }
        let variants = table.checks.iter().try_fold(vec![members], variants);
        let variants = self.expressed(variants, "an object");
        variants.into_iter().flatten().map(Way::Object).collect()
    }

    fn member(
        &mut self,
        table: &Table,
        key: &str,
        mut slot: Slot,
        within: Within,
    ) -> Option<ValueId> {
        if slot.tag.has(role::OWN_CATALOG) {
            let own = self.constants(slot, [json!(self.contract.id())]);
            return own
                .filter(|_| slot.required)
                .map(|way| self.outline.add(key, vec![way]));
        }
        if role::is_legacy_key(table, key) || key == "__proto__" {
            return None;
        }
        let is_reference = self.is_grammar && table.tag.has(role::BINDING | role::TEMPLATE);
        match key {
            "path" | "@path" if is_reference => {
                let may_be_relative = self.fits(slot, &json!("a"));
                let path = vec![Way::Path { may_be_relative }];
                return self
                    .fits(slot, &json!("/a"))
                    .then(|| self.outline.add(key, path));
            }
            "componentId" if is_reference => slot.tag |= role::CHILD,
            _ => {}
        }
        self.slot(slot, within)
    }
}
