//! What state points into: a message of components, or a value of data.

use std::ops::Range;

use super::{NodeId, path};
use crate::{
    fault::Position,
    json::{Document, Index, Kind, Tape},
    schema::Kinds,
};

#[derive(Debug)]
pub struct Sheet {
    pub document: Document,
    /// What its components refer to, in order.
    pub marks: Box<[Mark]>,
    /// The text of the marks' paths.
    pub paths: Box<[u8]>,
    /// The turn that it came in, and where in that turn.
    pub turn: u64,
    pub origin: Position,
    /// The offsets of the closers that repair has added.
    pub inserted: Box<[u32]>,
}

/// Something in a component that refers to another component or to data.
#[derive(Debug, Clone)]
pub struct Mark {
    /// The string that holds the id or the path.
    pub token: Index,
    pub role: Role,
}

#[derive(Debug, Clone)]
pub enum Role {
    Child(NodeId),
    /// A child that is repeated for each item of a list.
    Template(NodeId, Range<u32>),
    Binding(Binding),
    /// A path that is written in plain text, where a binding could stand.
    Literal(Range<u32>),
    /// A `formatString` template that may put a script URL together from data. The range holds its text.
    UrlTemplate(Range<u32>),
    /// A call of `@index`.
    RowIndex,
    /// A plain string that may be meant as an id.
    Mention,
}

#[derive(Debug, Clone)]
pub struct Binding {
    pub path: Range<u32>,
    /// The kinds of data that the property can use.
    pub wants: Kinds,
    /// Whether the user sees it, rather than an action or a check.
    pub shown: bool,
    /// Whether the renderer writes to it.
    pub written: bool,
    pub is_url: bool,
    /// How text that it gets is read.
    pub reads: TextForm,
}

/// What a property or a function makes of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextForm {
    Plain,
    Date,
    Decimal,
    /// A `formatString` template.
    Template,
}

impl Mark {
    /// The same mark at another token, with its path copied from one sheet's paths to another's.
    pub fn moved(&self, token: Index, from: &[u8], to: &mut Vec<u8>) -> Self {
        let mut role = self.role.clone();
        if let Role::Template(_, path)
        | Role::Binding(Binding { path, .. })
        | Role::Literal(path)
        | Role::UrlTemplate(path) = &mut role
        {
            let start = to.len() as u32;
            to.extend_from_slice(&from[path.start as usize..path.end as usize]);
            *path = start..to.len() as u32;
        }
        Self { token, role }
    }

    #[inline]
    pub fn child(&self) -> Option<NodeId> {
        match self.role {
            Role::Child(child) | Role::Template(child, _) => Some(child),
            _ => None,
        }
    }
}

impl Sheet {
    /// A sheet that is one value of the data model.
    pub fn of_data(document: Document, turn: u64) -> Self {
        let (marks, paths, inserted) = Default::default();
        Self {
            document,
            marks,
            paths,
            turn,
            origin: Position::START,
            inserted,
        }
    }

    #[inline]
    pub fn tape(&self) -> Tape<'_> {
        self.document.tape()
    }

    /// What a segment of a path leads to from the value at a token.
    pub fn child(&self, token: Index, segment: &[u8]) -> Option<Index> {
        match self.tape().token(token).kind {
            Kind::Object => self.document.member(token, segment),
            Kind::Array => self.document.item(token, path::index(segment)?),
            _ => None,
        }
    }

    #[inline]
    pub fn path(&self, range: &Range<u32>) -> &[u8] {
        &self.paths[range.start as usize..range.end as usize]
    }

    pub fn weight(&self) -> u64 {
        (size_of::<Self>() + self.document.weight() + size_of_val(&*self.marks) + self.paths.len())
            as u64
    }
}
