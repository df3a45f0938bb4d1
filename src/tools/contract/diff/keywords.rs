//! Compares one old form with one new form, keyword by keyword.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Change, Differ, Form, Impact, change, describe};
use crate::catalog::role;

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

impl<'a> Differ<'a> {
    pub(super) fn forms(&mut self, place: &str, old: &Form<'a>, new: &Form<'a>) -> Vec<Change> {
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
        for (keyword, _) in BOUNDS.into_iter().filter(|(keyword, type_name)| {
            old.bound(keyword) != new.bound(keyword) && old.types().contains(type_name)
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
            if before != after {
                let impact = if is_wider {
                    Impact::Safe
                } else {
                    Impact::Breaking
                };
                note(impact, format!("{keyword} is changed"));
            }
        }
        if new.is_partial || old.is_partial {
            note(
                Impact::CannotTell,
                "it is too intricate to compare".to_owned(),
            );
        }
        match (old.has_role(role::CHILD), new.has_role(role::CHILD)) {
            (false, true) => note(
                Impact::CannotTell,
                "it must now be a component's id".to_owned(),
            ),
            (true, false) => note(
                Impact::Safe,
                "it is no longer typed as a component's id".to_owned(),
            ),
            _ => {}
        }
        if old.types().contains(&"array") && new.types().contains(&"array") {
            changes.extend(self.schemas(&format!("{place}[]"), &old.items(), &new.items()));
        }
        if old.types().contains(&"object") && new.types().contains(&"object") {
            changes.extend(self.members(place, old, new));
        }
        changes
    }

    fn members(&mut self, place: &str, old: &Form<'a>, new: &Form<'a>) -> Vec<Change> {
        let before = old.properties();
        let after = new.properties();
        let mut changes = Vec::new();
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
                    match (was, is) {
                        (false, true) => note(Impact::Breaking, "it is now required"),
                        (true, false) => note(Impact::Safe, "it is now optional"),
                        _ => {}
                    }
                    if let (Some(before), Some(after)) = (before, after) {
                        changes.extend(self.schemas(&place, before, after));
                    }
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
