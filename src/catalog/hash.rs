//! A name for a JSON value that does not depend on how it was saved.

use serde_json::Value;
use sha2::{Digest, Sha256};

/// The SHA-256 of a value's compact text with sorted keys, in hex.
pub fn sha256(value: &Value) -> String {
    // Another crate in the build may have asked serde_json to keep keys in order.
    let mut value = value.clone();
    value.sort_all_objects();
    hex(&Sha256::digest(value.to_string()))
}

pub fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
