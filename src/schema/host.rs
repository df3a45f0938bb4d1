//! What the matcher tells, and asks of, whoever runs it.

use std::ops::{ControlFlow, Range};

use super::{Check, Choice, Container, Hosted, Object, Shape, Table, Tag};
use crate::json::Index;

/// `Break` stops the run: the matcher needs more tokens, or the host wants it back.
pub type Flow<T = ()> = ControlFlow<(), T>;

/// How a value fails its schema.
#[derive(Debug, Clone, Copy)]
pub enum Broken<'a> {
    Kind(&'a Shape),
    /// A string that is not among the shape's names.
    Name(&'a Shape),
    /// A key that the table does not allow.
    Key(&'a Table),
    /// A required key is absent.
    Missing(&'a str),
    /// The constant that picks a branch of this choice picks none.
    Branch(&'a Choice),
    /// The array holds more items than this.
    MaxItems(u64),
    Check(&'a Check),
}

#[derive(Debug, Clone, Copy)]
pub struct Violation<'a> {
    /// The key or value at fault.
    pub token: Index,
    /// The token that makes it certain.
    pub known: Index,
    pub broken: Broken<'a>,
    /// The tags of the value's slot.
    pub tag: Tag,
    /// The containers around the token, outermost first. For a fault found at a container's end, that is the last.
    pub containers: &'a [Container],
}

/// The first members of an object, which the host has matched itself.
#[derive(Debug, Clone, Copy)]
pub struct Head {
    /// The table for the whole object.
    pub table: u32,
    /// How many of them it requires.
    pub required: u32,
    /// The token after them.
    pub end: Index,
}

/// Whoever runs the matcher. Only [`Host::violation`] is needed for a plain verdict.
pub trait Host {
    /// The tags that reach everything inside the value that has them.
    const INHERITED: Tag = Tag::NONE;
    /// The tags that reach the items of an array that has them.
    const TO_ITEMS: Tag = Tag::NONE;

    /// The tags for which [`Host::string`] and [`Host::close`] are called.
    fn interest(&self) -> Tag {
        Tag::NONE
    }

    fn violation(&mut self, violation: Violation<'_>) -> Flow;

    /// Nothing reported from now on was certain before this token.
    fn looked_ahead(&mut self, _token: Index) {}

    /// The short way into a hosted object whose first members are the usual ones. Any other is left to [`Host::choose`].
    fn read_head(&mut self, _hosted: Hosted, _object: Index) -> Option<Head> {
        None
    }

    /// Picks the rule for an object, or breaks to wait. `scan` starts at the first key and is kept between calls.
    fn choose(&mut self, hosted: Hosted, _object: Index, _scan: &mut Index) -> Flow<Object> {
        Flow::Continue(hosted.usual)
    }

    /// A valid string, with the tags of its slot and those of the container that it is in.
    fn string(&mut self, _token: Index, _tag: Tag, _outer: Tag) -> Flow {
        Flow::Continue(())
    }

    /// An allowed key that is watched, or that the table does not name. Gives further tags for its value.
    fn key(&mut self, _key: Index, _table: &Table, _declared: bool) -> Tag {
        Tag::NONE
    }

    /// Tokens inside a value that the schema says nothing about.
    fn free(&mut self, _tokens: Range<Index>, _tag: Tag) {}

    /// An object has closed, with the tags of its table and those of its slot.
    fn close(&mut self, _object: Index, _table: Tag, _slot: Tag) {}
}
