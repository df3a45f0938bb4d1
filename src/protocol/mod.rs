//! Lowers a message's tokens to typed operations, and takes in all that differs between dialects.
//!
//! The [`Reader`] follows one message. It reads the `head` to learn the dialect, runs the matcher,
//! and turns what the matcher passes into calls on a [`Listener`]: this surface is named, this
//! component has this child, this value is written here, this does not fit the schema. `operation`
//! lists them all. They are views of the message, so the layer allocates nothing for a clean one,
//! unless its `opening` is new.
//!
//! Nothing here decides that something is a fault, and nothing here keeps a surface.

mod body;
mod component;
mod entries;
pub mod expression;
mod head;
pub mod intent;
mod lowering;
mod misfit;
mod opening;
mod operation;
pub mod path;
mod place;
mod property;
mod reader;
pub mod regex;
mod site;
pub mod spelling;
pub mod synonyms;
mod template;
pub mod text;
pub mod url;
mod wrapped;

pub use operation::*;
pub use reader::{Envelope, Reader, StreamDialect};
pub use site::Site;
