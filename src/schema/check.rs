//! The conditions that go beyond a value's kind and keys.

use std::sync::Arc;

use super::Handover;
use crate::json::{Index, Kind, Tape};

/// A condition on a whole value, tested when the value ends.
#[derive(Debug, Clone)]
pub enum Check {
    /// `strict` refuses `1.0`, as draft 4 does.
    Integer {
        strict: bool,
    },
    Minimum {
        limit: f64,
        exclusive: bool,
    },
    Maximum {
        limit: f64,
        exclusive: bool,
    },
    MinLength(u64),
    MaxLength(u64),
    MinItems(u64),
    /// The object has every key of some group, or of exactly one.
    Keys {
        groups: Arc<[Vec<Box<str>>]>,
        exactly_one: bool,
    },
    HandedOver(Arc<Handover>),
}

impl Check {
    /// Whether the complete value at a token passes. `items` is its length, if it is an array.
    pub(super) fn passes(&self, tape: Tape<'_>, at: Index, items: u32) -> bool {
        let length = || bytecount::num_chars(&tape.bytes(at)) as u64;
        match self {
            Check::Integer { strict } => {
                !tape.raw(at).iter().any(|byte| b".eE".contains(byte))
                    || (!strict && tape.number(at).fract() == 0.0)
            }
            Check::Minimum {
                limit,
                exclusive: true,
            } => tape.number(at) > *limit,
            Check::Minimum { limit, .. } => tape.number(at) >= *limit,
            Check::Maximum {
                limit,
                exclusive: true,
            } => tape.number(at) < *limit,
            Check::Maximum { limit, .. } => tape.number(at) <= *limit,
            Check::MinLength(limit) => length() >= *limit,
            Check::MaxLength(limit) => length() <= *limit,
            Check::MinItems(limit) => u64::from(items) >= *limit,
            Check::Keys {
                groups,
                exactly_one,
            } => {
                let has = |key: &str| tape.member(at, key.as_bytes()).is_some();
                let whole = groups
                    .iter()
                    .filter(|group| group.iter().all(|key| has(key)))
                    .count();
                whole == 1 || (whole > 1 && !exactly_one)
            }
            Check::HandedOver(handover) if tape.token(at).kind == Kind::String => {
                handover.accepts_string(&tape.str(at))
            }
            Check::HandedOver(handover) => handover.accepts(tape.raw(at)),
        }
    }
}
