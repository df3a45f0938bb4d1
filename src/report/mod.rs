//! Faults and summaries as people and programs read them. Model text stays text in every format.

pub mod json;
pub mod text;
