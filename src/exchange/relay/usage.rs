//! What the answers of an exchange have used, as one count.

use serde_json::{Value, json};

/// Adds each number in `more` to that in the same place in `sum`.
pub fn add(sum: &mut Value, more: &Value) {
    match (sum, more) {
        (Value::Object(sum), Value::Object(more)) => {
            for (key, count) in more {
                add(sum.entry(key).or_insert(Value::Null), count);
            }
        }
        (sum @ Value::Null, more) => *sum = more.clone(),
        (sum, more) => {
            if let (Some(a), Some(b)) = (sum.as_u64(), more.as_u64()) {
                *sum = a.saturating_add(b).into();
            } else if let (Some(a), Some(b)) = (sum.as_f64(), more.as_f64()) {
                // Some gateways give the cost.
                *sum = json!(a + b);
            }
        }
    }
}
