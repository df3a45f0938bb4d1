//! What makes a contract hard for models to follow, or for renderers to honour.
//!
//! A finding is placed in the author's file, and is reported once however many components share its schema.

mod component;
mod place;
mod structure;

use std::collections::{BTreeMap, HashSet};

use super::{Contract, Form, Schema};
use crate::{Code, fault::wording::Words};

pub struct Linter<'a> {
    contract: &'a Contract,
    /// By pointer and code.
    found: BTreeMap<(String, Code), Words>,
    seen: HashSet<*const Schema>,
}

/// Each finding's pointer, code and words.
fn lint(contract: &Contract) -> BTreeMap<(String, Code), Words> {
    let mut linter = Linter {
        contract,
        found: BTreeMap::new(),
        seen: HashSet::new(),
    };
    if contract.components.is_empty()
        && contract
            .documents
            .root
            .get("$defs")
            .is_none_or(|defs| defs.get("anyComponent").is_none())
    {
        linter.plain_schema(&contract.documents.root);
    }
    for (name, schema) in contract.components() {
        linter.structure(name, &[schema], true, 0);
        linter.component(name, schema);
    }
    linter.found
}

impl Linter<'_> {
    /// Reports at the first of these schemas that the author wrote.
    fn report<'s>(&mut self, at: impl IntoIterator<Item = &'s Schema>, code: Code, words: Words) {
        if let Some(pointer) = at
            .into_iter()
            .find_map(|schema| self.contract.origin(schema))
        {
            self.found
                .entry((pointer.to_owned(), code))
                .or_insert(words);
        }
    }

    /// A description that the author wrote for it, rather than for a type that many share.
    fn is_described(&self, form: &Form<'_>) -> bool {
        form.parts
            .iter()
            .any(|part| part.contains_key("description") && self.contract.origin(part).is_some())
    }
}
