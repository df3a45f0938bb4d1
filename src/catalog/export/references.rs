//! References that were written for one component's schema, before it was put into a catalog.
//!
//! They lead from that schema, and through common types as Zod has them, which the export may since have replaced by
//! references of their own.

use serde_json::Value;

use super::{COMMON, Export, Mend, is_inline};
use crate::{catalog::builtin, dialect::Dialect};

/// A schema, or a part of one, and the reference that leads to it.
struct Place<'a> {
    reference: String,
    value: &'a Value,
}

pub fn mend(export: &mut Export) {
    for root in export.roots() {
        let Some(schema) = export.json.pointer(&root).cloned() else {
            continue;
        };
        let own = if is_inline(&schema) { "/allOf/1" } else { "" };
        let start = || Place {
            reference: format!("#{}{own}", root.replace('%', "%25")),
            value: schema.pointer(own).unwrap_or(&schema),
        };
        let has_properties = export.json.get("properties").is_some();
        export.change(&root, Mend::References, &mut |schema| {
            let Some(Value::String(reference)) = schema.get_mut("$ref") else {
                return false;
            };
            let is_relative = reference.starts_with("#/properties/") && !has_properties;
            let mut keys = reference.split('/').skip(1);
            match keys.try_fold(start(), Place::step).filter(|_| is_relative) {
                Some(place) => *reference = place.reference,
                None => return false,
            }
            true
        });
    }
}

impl Place<'_> {
    /// `key` is a segment of a pointer, still escaped.
    fn step(self, key: &str) -> Option<Self> {
        if self.reference.starts_with(COMMON) && self.reference.ends_with("/oneOf") {
            return self.branch(key.parse().ok()?);
        }
        // Zod has an argument's two branches in the other order.
        if self
            .reference
            .ends_with("/FunctionCall/properties/args/additionalProperties/anyOf")
        {
            return self.member(if key == "0" { "1" } else { "0" });
        }
        let renamed = match key {
            "anyOf" => "oneOf",
            "items" if self.value.get("prefixItems").is_some() => {
                return self.member("prefixItems");
            }
            key => key,
        };
        let direct = self.member(key).or_else(|| self.member(renamed));
        // An argument's own schema has become the first of those that it may fit.
        let inner = || self.common().or_else(|| self.member("anyOf/0"));
        direct.or_else(|| inner()?.step(key))
    }

    fn member(&self, key: &str) -> Option<Self> {
        Some(Self {
            reference: format!("{}/{key}", self.reference),
            value: self.value.pointer(&format!("/{key}"))?,
        })
    }

    /// The common type that it refers to.
    fn common(&self) -> Option<Self> {
        let (_, name) = self.value["$ref"].as_str()?.split_once("#/$defs/")?;
        Some(Self {
            reference: format!("{COMMON}{name}"),
            value: builtin::common_types(Dialect::V0_9)["$defs"].get(name)?,
        })
    }

    /// In Zod's unions each plain type is a branch of its own, and a call may return anything.
    fn branch(&self, index: usize) -> Option<Self> {
        let types = self.value[0]["type"].as_array().map_or(1, Vec::len);
        let branch = self.member(&index.saturating_sub(types - 1).to_string())?;
        branch.common().or(Some(branch))
    }
}
