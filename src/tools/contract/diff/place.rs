//! Compares all that may stand at one place, by pairing the old forms with the new.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Change, Contract, Differ, Form, Impact, change, describe};
use crate::{
    catalog::role,
    fault::wording::{list, plain},
};

impl<'a> Differ<'a> {
    pub(super) fn schemas(
        &mut self,
        place: &str,
        old: &[&'a Value],
        new: &[&'a Value],
    ) -> Vec<Change> {
        let targets = old
            .iter()
            .map(|schema| self.old.target(schema))
            .chain(new.iter().map(|schema| self.new.target(schema)));
        let pair: Vec<_> = targets.map(std::ptr::from_ref).collect();
        if self.are_same(old, new) || !self.open.insert(pair.clone()) {
            return Vec::new();
        }
        let Some(budget) = self.budget.checked_sub(1) else {
            return vec![change(
                Impact::CannotTell,
                place,
                "it is too intricate to compare",
            )];
        };
        self.budget = budget;
        let before = self.old.forms(old);
        let after = self.new.forms(new);
        let mut changes = Vec::new();
        let mut unmatched = BTreeSet::from_iter(0..after.len());
        let [fitted, fits] =
            [(self.old, old), (self.new, new)].map(|(contract, schemas)| contract.judge(schemas));

        // Listed values are simply tried, whichever branch they are in.
        for (forms, impact, verb, here, there) in [
            (&before, Impact::Breaking, "no longer", &fitted, &fits),
            (&after, Impact::Safe, "now", &fits, &fitted),
        ] {
            let values: Vec<_> = forms
                .iter()
                .filter_map(Form::values)
                .flatten()
                .filter(|value| here(value) && !there(value))
                .map(ToString::to_string)
                .collect();
            if !values.is_empty() {
                let what = format!("it {verb} takes {}", list(&values, "and", 8));
                changes.push(change(impact, place, what));
            }
        }
        unmatched.retain(|&at| after[at].values().is_none());
        let is_covered = |form: &Form<'_>| {
            form.values().is_some()
                || (form.types() == ["boolean"] && fits(&true.into()) && fits(&false.into()))
        };
        for form in before.iter().filter(|form| !is_covered(form)) {
            let is_akin = |other: &Form<'_>| {
                let same_role = [role::BINDING, role::CALL]
                    .iter()
                    .all(|&tag| form.has_role(tag) == other.has_role(tag));
                (same_role || (other.properties().is_empty() && !other.is_dynamic()))
                    && form.types().iter().any(|name| other.types().contains(name))
            };
            let compared = after
                .iter()
                .enumerate()
                .filter(|(_, other)| is_akin(other))
                .map(|(at, other)| (self.forms(place, form, other), at));
            match compared.min_by_key(|(found, _)| distance(place, found)) {
                Some((found, at)) => {
                    changes.extend(found);
                    unmatched.remove(&at);
                }
                None => changes.push(change(
                    Impact::Breaking,
                    place,
                    format!("it no longer takes {}", describe(form)),
                )),
            }
        }
        let [was_exclusive, is_exclusive] = [&before, &after]
            .map(|forms| forms.iter().any(|form| form.all("oneOf").next().is_some()));
        let overlaps = |(at, a): (usize, &Form<'_>)| {
            after[..at]
                .iter()
                .any(|b| may_overlap(self.new, a, self.new, b))
        };
        if was_exclusive != is_exclusive
            && before.len() > 1
            && after.iter().enumerate().any(overlaps)
        {
            let (impact, what) = if is_exclusive {
                (
                    Impact::CannotTell,
                    "a value may no longer fit two of its branches",
                )
            } else {
                (Impact::Safe, "a value may now fit two of its branches")
            };
            changes.push(change(impact, place, what));
        }
        for added in unmatched.into_iter().map(|at| &after[at]) {
            // In a `oneOf`, a value that fits the new branch as well as an old one is refused.
            let may_clash = is_exclusive
                && before.iter().any(|form| {
                    form.values().is_none() && may_overlap(self.new, added, self.old, form)
                });
            changes.push(change(
                if may_clash {
                    Impact::CannotTell
                } else {
                    Impact::Safe
                },
                place,
                format!("it now takes {}", describe(added)),
            ));
        }
        self.open.remove(&pair);
        self.confirm(place, old, new, after.len() > 1, changes)
    }

    /// Settles what it can with a value that fitted and no longer does.
    fn confirm(
        &self,
        place: &str,
        old: &[&Value],
        new: &[&Value],
        is_union: bool,
        mut changes: Vec<Change>,
    ) -> Vec<Change> {
        let is_here = |change: &&mut Change| change.place == place;
        let fits = self.new.judge(new);
        let Some(value) = self
            .old
            .fitting(old, "", 0)
            .take(200)
            .find(|value| !fits(value))
        else {
            // What one branch has lost, another may have gained.
            let lost = changes
                .iter_mut()
                .filter(is_here)
                .filter(|change| is_union && change.impact == Impact::Breaking);
            for change in lost {
                change.impact = Impact::CannotTell;
            }
            return changes;
        };
        if changes
            .iter()
            .all(|change| change.impact != Impact::Breaking)
        {
            let shown = format!("{} is no longer valid", plain(value.to_string(), 60));
            match changes
                .iter_mut()
                .filter(is_here)
                .find(|change| change.impact == Impact::CannotTell)
            {
                Some(doubt) => {
                    doubt.impact = Impact::Breaking;
                    doubt.what = format!("{}: {shown}", doubt.what);
                }
                None => changes.push(change(Impact::Breaking, place, shown)),
            }
        }
        changes
    }
}

/// How unlike two forms are, going by what the changes between them cost.
fn distance(place: &str, changes: &[Change]) -> (usize, usize, usize) {
    let harmful = || {
        changes
            .iter()
            .filter(|change| change.impact != Impact::Safe)
    };
    (
        harmful().filter(|change| change.place == place).count(),
        harmful().count(),
        changes.len(),
    )
}

/// Whether some value might fit both forms.
fn may_overlap(a_of: &Contract, a: &Form<'_>, b_of: &Contract, b: &Form<'_>) -> bool {
    let share_values = |a: &Form<'_>, b: &Form<'_>| {
        a.values()
            .zip(b.values())
            .is_none_or(|(a, b)| a.iter().any(|value| b.contains(value)))
    };
    let excludes = |a: &Form<'_>, b: &Form<'_>| {
        a.is_closed()
            && b.required()
                .iter()
                .any(|key| !a.properties().contains_key(key))
    };
    let differ_at = |key: &&str| match (a.properties().get(key), b.properties().get(key)) {
        (Some(ours), Some(theirs)) => a_of
            .forms(ours)
            .iter()
            .all(|a| b_of.forms(theirs).iter().all(|b| !share_values(a, b))),
        _ => false,
    };
    let objects_differ = excludes(a, b) || excludes(b, a) || a.required().iter().any(differ_at);
    share_values(a, b)
        && a.types()
            .iter()
            .any(|name| b.types().contains(name) && !(*name == "object" && objects_differ))
}
