//! Tells the schemas that have not changed, which is most of them, without expanding them.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::Differ;

impl Differ<'_> {
    /// Whether the schemas say the same, with their references followed and their prose ignored.
    pub(super) fn are_same(&self, old: &[&Value], new: &[&Value]) -> bool {
        let mut pairs: Vec<_> = old.iter().copied().zip(new.iter().copied()).collect();
        let mut seen = HashSet::new();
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
                                let targets = self
                                    .old
                                    .documents
                                    .resolve(a)
                                    .zip(self.new.documents.resolve(b));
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
}
