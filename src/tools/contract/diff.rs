//! What has changed between two contracts, and whether a stream that was valid still is.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use serde_json::Value;

use super::{Contract, Form};
use crate::{
    catalog::role,
    fault::wording::{list, plain},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Impact {
    Breaking,
    CannotTell,
    Safe,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub impact: Impact,
    /// Such as `Button.action.event`.
    pub place: String,
    pub what: String,
}

const MAX_PAIRS: usize = 20_000;

const BOUNDS: [(&str, &str); 10] = [
    ("minimum", "integer"),
    ("maximum", "integer"),
    ("exclusiveMinimum", "integer"),
    ("exclusiveMaximum", "integer"),
    ("minLength", "string"),
    ("maxLength", "string"),
    ("minItems", "array"),
    ("maxItems", "array"),
    ("minProperties", "object"),
    ("maxProperties", "object"),
];

/// The keywords that constrain, and that are compared only for being the same.
const OPAQUE: [&str; 17] = [
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "prefixItems",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
];

struct Differ<'a> {
    old: &'a Contract,
    new: &'a Contract,
    /// The pairs of schemas being compared further up, at which recursion ends.
    open: HashSet<Vec<*const Value>>,
    /// How many more pairs may be compared. Schemas that refer to each other can have very many paths.
    budget: usize,
}

fn change(impact: Impact, place: &str, what: impl AsRef<str>) -> Change {
    Change {
        impact,
        place: plain(place, 200),
        what: plain(what.as_ref(), 300),
    }
}

pub fn diff(old: &Contract, new: &Contract) -> Vec<Change> {
    let (mut differ, mut changes) = (
        Differ {
            old,
            new,
            open: HashSet::new(),
            budget: MAX_PAIRS,
        },
        Vec::new(),
    );
    for (noun, before, after) in [
        ("component", old.components(), new.components()),
        ("function", old.functions(), new.functions()),
    ] {
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            match (before.get(name), after.get(name)) {
                (Some(before), Some(after)) => {
                    changes.extend(differ.schemas(name, &[before], &[after]))
                }
                (Some(_), None) => changes.push(change(
                    Impact::Breaking,
                    name,
                    format!("the {noun} is removed"),
                )),
                (None, _) => {
                    changes.push(change(Impact::Safe, name, format!("the {noun} is added")))
                }
            }
        }
    }
    changes.extend(differ.schemas("theme", &[old.def("theme")], &[new.def("theme")]));
    changes.sort();
    changes.dedup();
    changes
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

fn describe(form: &Form<'_>) -> String {
    match form.values() {
        _ if form.has_role(role::BINDING) => "a binding".to_owned(),
        _ if form.has_role(role::CALL) => "a call".to_owned(),
        Some(values) => list(
            &values.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "or",
            6,
        ),
        None if !form.required().is_empty() => {
            format!(
                "an object with {}",
                list(&Vec::from_iter(form.required()), "and", 4)
            )
        }
        None => list(&form.types(), "or", 7).replace("number or integer", "number"),
    }
}

impl<'a> Differ<'a> {
    fn schemas(&mut self, place: &str, old: &[&'a Value], new: &[&'a Value]) -> Vec<Change> {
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
        let (before, after) = (self.old.forms(old), self.new.forms(new));
        let (mut changes, mut unmatched) = (Vec::new(), BTreeSet::from_iter(0..after.len()));
        let [fitted, fits] =
            [(self.old, old), (self.new, new)].map(|(contract, schemas)| contract.judge(schemas));
        let shown = |values: &[&Value]| {
            list(
                &values.iter().map(ToString::to_string).collect::<Vec<_>>(),
                "and",
                8,
            )
        };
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
                .collect();
            changes.extend(
                (!values.is_empty())
                    .then(|| change(impact, place, format!("it {verb} takes {}", shown(&values)))),
            );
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
            changes.push(match is_exclusive {
                true => change(
                    Impact::CannotTell,
                    place,
                    "a value may no longer fit two of its branches",
                ),
                false => change(
                    Impact::Safe,
                    place,
                    "a value may now fit two of its branches",
                ),
            });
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
            lost.for_each(|change| change.impact = Impact::CannotTell);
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
                    (doubt.impact, doubt.what) =
                        (Impact::Breaking, format!("{}: {shown}", doubt.what))
                }
                None => changes.push(change(Impact::Breaking, place, shown)),
            }
        }
        changes
    }

    /// Whether the schemas say the same, with their references followed and their prose ignored.
    fn are_same(&self, old: &[&Value], new: &[&Value]) -> bool {
        let (mut pairs, mut seen): (Vec<_>, _) = (
            old.iter().copied().zip(new.iter().copied()).collect(),
            HashSet::new(),
        );
        let is_prose = |key: &str, value: &Value| {
            matches!(key, "description" | "title" | "$comment") && value.is_string()
        };
        while let Some(pair) = pairs.pop() {
            match pair {
                (Value::Object(a), Value::Object(b)) => {
                    let [a, b] = [a, b].map(|map| {
                        map.iter()
                            .filter(|(key, value)| !is_prose(key, value))
                            .collect::<BTreeMap<_, _>>()
                    });
                    if !a.keys().eq(b.keys()) {
                        return false;
                    }
                    for ((key, a), b) in a.into_iter().zip(b.into_values()) {
                        match (a.as_str(), b.as_str()) {
                            _ if matches!(key.as_str(), "const" | "enum") && a != b => {
                                return false;
                            }
                            (Some(a), Some(b)) if key == "$ref" && !a.ends_with("/anyFunction") => {
                                let targets =
                                    self.old.source.resolve(a).zip(self.new.source.resolve(b));
                                pairs.extend(targets.filter(|_| seen.insert((a, b))));
                            }
                            _ => pairs.push((a, b)),
                        }
                    }
                }
                (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
                    pairs.extend(a.iter().zip(b))
                }
                (a, b) if a != b => return false,
                _ => {}
            }
        }
        old.len() == new.len()
    }

    fn forms(&mut self, place: &str, old: &Form<'a>, new: &Form<'a>) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut note = |impact, what: String| changes.push(change(impact, place, what));
        let lacking = |of: &Form<'_>, from: &Form<'_>| {
            Vec::from_iter(
                of.types()
                    .into_iter()
                    .filter(|name| !from.types().contains(name)),
            )
        };
        if new.values().is_some() || !lacking(old, new).is_empty() {
            note(
                Impact::Breaking,
                format!("it now takes only {}", describe(new)),
            );
        } else if !lacking(new, old).is_empty() {
            note(Impact::Safe, format!("it now takes any {}", describe(new)));
        }
        for (keyword, _) in BOUNDS.into_iter().filter(|(keyword, kind)| {
            old.bound(keyword) != new.bound(keyword) && old.types().contains(kind)
        }) {
            let sign = if keyword.contains("ax") { -1.0 } else { 1.0 };
            let least = if keyword.starts_with("min") && keyword != "minimum" {
                0.0
            } else {
                f64::NEG_INFINITY
            };
            let [before, after] =
                [old, new].map(|form| reach(form, keyword, sign).unwrap_or(least));
            let what = new.bound(keyword).map_or_else(
                || format!("{keyword} is removed"),
                |bound| format!("{keyword} is now {bound}"),
            );
            note(
                if after > before {
                    Impact::Breaking
                } else {
                    Impact::Safe
                },
                what,
            );
        }
        for keyword in OPAQUE {
            let [before, after] = [old, new].map(|form| Vec::from_iter(form.all(keyword)));
            if !self.are_same(&before, &after) {
                let is_lifted = after.is_empty()
                    && !matches!(keyword, "prefixItems" | "patternProperties" | "minContains");
                note(
                    if is_lifted {
                        Impact::Safe
                    } else {
                        Impact::CannotTell
                    },
                    format!(
                        "{keyword} is {}",
                        if after.is_empty() {
                            "removed"
                        } else {
                            "changed"
                        }
                    ),
                );
            }
        }
        for keyword in ["allowedParents", "allowedChildren"] {
            let [before, after] = [old, new].map(|form| {
                form.all(keyword)
                    .find_map(Value::as_array)
                    .filter(|names| !names.is_empty())
            });
            let is_wider = after.is_none_or(|after| {
                before.is_some_and(|before| before.iter().all(|name| after.contains(name)))
            });
            (before != after).then(|| {
                note(
                    if is_wider {
                        Impact::Safe
                    } else {
                        Impact::Breaking
                    },
                    format!("{keyword} is changed"),
                )
            });
        }
        (new.is_partial || old.is_partial).then(|| {
            note(
                Impact::CannotTell,
                "it is too intricate to compare".to_owned(),
            )
        });
        (new.has_role(role::CHILD) && !old.has_role(role::CHILD)).then(|| {
            note(
                Impact::CannotTell,
                "it must now be a component's id".to_owned(),
            )
        });
        (old.has_role(role::CHILD) && !new.has_role(role::CHILD)).then(|| {
            note(
                Impact::Safe,
                "it is no longer typed as a component's id".to_owned(),
            )
        });
        if old.types().contains(&"array") && new.types().contains(&"array") {
            changes.extend(self.schemas(&format!("{place}[]"), &old.items(), &new.items()));
        }
        if old.types().contains(&"object") && new.types().contains(&"object") {
            changes.extend(self.members(place, old, new));
        }
        changes
    }

    fn members(&mut self, place: &str, old: &Form<'a>, new: &Form<'a>) -> Vec<Change> {
        let (before, after, mut changes) = (old.properties(), new.properties(), Vec::new());
        for key in before
            .keys()
            .chain(after.keys())
            .copied()
            .chain(old.required())
            .chain(new.required())
            .collect::<BTreeSet<_>>()
        {
            let place = format!("{place}.{key}");
            let mut note = |impact, what| changes.push(change(impact, &place, what));
            let [was, is] = [old, new].map(|form| form.required().contains(key));
            match (before.get(key), after.get(key)) {
                (None, Some(_)) if is && !was => {
                    note(Impact::Breaking, "the property is added, and required")
                }
                (None, Some(_)) if old.is_closed() => note(Impact::Safe, "the property is added"),
                (None, Some(_)) => note(
                    Impact::CannotTell,
                    "the property is added to an open object, where streams may have used it",
                ),
                (Some(_), None) if new.is_closed() => {
                    note(Impact::Breaking, "the property is removed")
                }
                (Some(before), None) => {
                    note(Impact::Safe, "the property is no longer declared");
                    changes.extend(
                        self.schemas(&place, before, &new.others())
                            .into_iter()
                            .filter(|change| change.impact != Impact::Safe),
                    );
                }
                (before, after) => {
                    (was != is).then(|| {
                        if is {
                            note(Impact::Breaking, "it is now required")
                        } else {
                            note(Impact::Safe, "it is now optional")
                        }
                    });
                    changes.extend(
                        before
                            .zip(after)
                            .into_iter()
                            .flat_map(|(before, after)| self.schemas(&place, before, after)),
                    );
                }
            }
        }
        match (old.is_closed(), new.is_closed()) {
            (false, true) => changes.push(change(
                Impact::Breaking,
                place,
                "it no longer takes keys that it does not declare",
            )),
            (true, false) => changes.push(change(
                Impact::Safe,
                place,
                "it now takes keys that it does not declare",
            )),
            (false, false) => {
                changes.extend(self.schemas(&format!("{place}.*"), &old.others(), &new.others()))
            }
            (true, true) => {}
        }
        changes
    }
}

/// How tight a bound is, the more the tighter. The two ways to bound a number count as one.
fn reach(form: &Form<'_>, keyword: &str, sign: f64) -> Option<f64> {
    if !keyword.ends_with("imum") {
        return form.bound(keyword).map(|bound| sign * bound);
    }
    let [inclusive, exclusive] = if sign > 0.0 {
        ["minimum", "exclusiveMinimum"]
    } else {
        ["maximum", "exclusiveMaximum"]
    };
    let bounds = [
        form.bound(inclusive).map(|bound| sign * bound),
        form.bound(exclusive).map(|bound| (sign * bound).next_up()),
    ];
    let tightest = bounds.into_iter().flatten().reduce(f64::max)?;
    Some(if form.types().contains(&"number") {
        tightest
    } else {
        tightest.ceil()
    })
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
