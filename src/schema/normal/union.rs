//! What a union comes to for one kind of value. Only objects may keep several forms.

use super::{Expansion, Form};
use crate::{
    json::Kind,
    schema::{Check, Tag, expand::Union, keyword::only_required},
};

impl<'s> Expansion<'_, 's> {
    /// A union whose branches only require keys is one check on the object.
    pub(super) fn required_groups(&self, union: Union<'s>) -> Option<Form<'s>> {
        if self.kind != Kind::Object {
            return None;
        }
        let mut groups = Vec::new();
        for branch in union.branches {
            let keys = only_required(branch)?;
            groups.push(keys.into_iter().map(Box::from).collect());
        }
        let check = Check::Keys {
            groups: groups.into(),
            exactly_one: union.exactly_one,
        };
        Some(Form {
            checks: vec![check],
            ..Form::default()
        })
    }

    /// The forms of a union, given those of each branch. Several branches that admit the kind become one form, unless
    /// they are objects to be told apart.
    pub(super) fn merge(
        &self,
        union: Union<'s>,
        mut branches: Vec<Vec<Form<'s>>>,
    ) -> Vec<Form<'s>> {
        branches.retain(|forms| !forms.is_empty());
        if branches.len() <= 1 {
            return branches.pop().unwrap_or_default();
        }
        let forms: Vec<_> = branches.into_iter().flatten().collect();
        let mut merged = Form {
            loose: forms
                .iter()
                .fold(Tag::NONE, |tag, form| tag | form.tag | form.loose),
            ..Form::default()
        };
        let named = || {
            forms
                .iter()
                .flat_map(|form| &form.members)
                .flat_map(|members| &members.named)
        };
        if !self.split_unions {
            merged.loose_members.extend(
                named().filter(|(key, _)| named().filter(|other| other.0 == *key).count() == 1),
            );
        }
        if !union.exactly_one && forms.iter().any(Form::is_trivial) {
            merged.opaque.extend(union.branches);
        } else if self.kind == Kind::Object && self.split_unions {
            return forms;
        } else if forms
            .iter()
            .all(|form| form.names.is_some() && form.checks.is_empty())
        {
            let names: Vec<_> = forms
                .iter()
                .flat_map(|form| form.names.iter().flatten().copied())
                .collect();
            let once = |name: &&str| {
                !union.exactly_one || names.iter().filter(|other| *other == name).count() == 1
            };
            merged.restrict(names.iter().copied().filter(once).collect());
        } else {
            let keywords = if union.exactly_one {
                &["oneOf"]
            } else {
                &["anyOf"]
            };
            self.hand_over(&mut merged, union.schema, keywords);
        }
        vec![merged]
    }
}
