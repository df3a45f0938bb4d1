//! What has changed between two contracts, and whether a stream that was valid still is.
//!
//! At each place, `place` pairs every old form with the new one most like it, and `keywords` compares a pair, which
//! leads to the places within. Schemas that are the `same` are passed over.

mod keywords;
mod place;
mod same;

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use serde_json::Value;

use super::{Contract, Form};
use crate::{
    ToolError,
    catalog::role,
    fault::wording::{list, plain},
};

/// What a change to a catalog does to the streams that were valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Impact {
    /// Some no longer are.
    Breaking,
    /// The schemas do not show it, as with most changes to a pattern or a condition.
    CannotTell,
    /// All still are.
    Safe,
}

/// One difference between two catalogs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Whether it breaks a stream.
    pub impact: Impact,
    /// Where it is, such as `Button.action.event`.
    pub place: String,
    /// What has changed there.
    pub what: String,
}

impl Contract {
    /// The changes from this catalog to `new`, the breaking ones first.
    ///
    /// # Errors
    /// If `new` cannot serve this one's protocol, or either is a plain schema.
    pub fn diff(&self, new: &Self) -> Result<Vec<Change>, ToolError> {
        self.ensure_a2ui()?;
        new.ensure_a2ui()?;
        // Streams name the old id and speak the old dialect.
        Ok(diff(self, &new.in_place_of(self)?))
    }
}

const MAX_PAIRS: usize = 20_000;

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

fn diff(old: &Contract, new: &Contract) -> Vec<Change> {
    let mut differ = Differ {
        old,
        new,
        open: HashSet::new(),
        budget: MAX_PAIRS,
    };
    let mut changes = Vec::new();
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
