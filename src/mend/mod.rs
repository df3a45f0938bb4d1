//! Changes to a broken message that may make it whole. Whether they do is for the caller to judge.

#[allow(dead_code)]
mod draft;
mod punctuation;

pub use draft::Draft;
pub use punctuation::{Fit, mend};
