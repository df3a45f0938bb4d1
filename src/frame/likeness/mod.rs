//! The one place that decides what looks like a message, a list of them or a wrapper.
//!
//! What is meant as a message need not be a valid one: that is for the gate to say. Other JSON may have a `version`, a
//! `surfaceId` or `messages`, so none of these counts alone. This file knows the names. `text` finds them in bytes
//! that may not be JSON, and `value` in tokens.

mod text;
mod value;

pub use value::*;

use crate::{
    dialect::{KINDS, WRAPPER_KEYS},
    fault::wording::nearest,
};

/// The keys that hold messages whatever their values look like.
const OWN_KEYS: [&str; 2] = ["a2ui_json", "a2ui"];

/// A shorter key, such as `data` or `surface`, is a word in its own right and no slip for a kind that starts with it.
const SHORTEST_SLIP: usize = 10;

fn kind_names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name)
}

/// Whether a name is a kind, give or take its case and two letters. This is the test where nothing else speaks of A2UI.
pub fn is_near_kind(name: &str) -> bool {
    kind_names().any(|kind| {
        name.len().abs_diff(kind.len()) <= 2 && {
            let folded = name.replace(['_', '-'], "").to_lowercase();
            strsim::osa_distance(&folded, &kind.to_lowercase()) <= 2
        }
    })
}

/// The looser test, for a key that stands where a message is expected.
fn suggests_kind(name: &str) -> bool {
    name.len() >= SHORTEST_SLIP && nearest(name, kind_names()).is_some()
}

/// Whether an empty list under this key says that no message was meant.
fn names_messages(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key == "ui"
        || ["message", "operation", "a2ui"]
            .iter()
            .any(|word| key.contains(word))
}

/// Whether JSON with this key describes UI, in this protocol or in a form that the model has made up.
fn names_ui(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    matches!(&*key, "ui" | "children" | "child" | "layout")
        || ["surface", "component", "a2ui", "widget"]
            .iter()
            .any(|word| key.contains(word))
        || is_near_kind(&key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_suggests_a_kind_is_not_near_it() {
        assert!(is_near_kind("update_component"));
        assert!(suggests_kind("updateData"));
        assert!(!is_near_kind("updateData"));
        assert!(!suggests_kind("surface"));
    }
}
