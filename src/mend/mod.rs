//! Changes to a broken message that may make it whole. Whether they do is for the caller to judge.

mod punctuation;

pub use punctuation::{Candidate, Fit, mend};
