//! JSON Schema, compiled to shapes and matched against a tape as it grows.
//!
//! [`Compiler`] first expands what may stand at each place (`expand`) into a normal form (`normal`), then builds
//! [`Shapes`] from it: one key table for an object, whatever `$ref`, `allOf` and `unevaluatedProperties` it was written
//! with, and for a union a choice that is made once (`choice`). A keyword that does not fit is handed to the
//! `jsonschema` crate (`handover`). The [`Matcher`] then walks tokens and shapes together.
//!
//! This module knows nothing of A2UI. Shapes carry opaque [`Tag`]s, and the matcher tells its [`Host`] when it passes
//! one.

mod check;
mod choice;
mod compile;
mod documents;
pub mod engine;
pub mod expand;
mod handover;
mod host;
pub mod keyword;
mod matcher;
mod names;
mod normal;
mod shape;
mod shortcut;
mod walk;

pub use check::Check;
pub use compile::{Compiler, Tagging};
pub use documents::Documents;
pub use handover::Handover;
pub use host::{Broken, Flow, Head, Host, Violation};
pub use matcher::{Bookmark, Container, Matcher, fails};
pub use names::Names;
pub use shape::{Choice, Hosted, Kinds, Object, Shape, ShapeId, Shapes, Slot, Table, Tag};
pub use walk::{in_place, subschemas_mut};
