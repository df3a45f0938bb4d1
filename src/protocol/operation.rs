//! What a message does, in terms that are the same in every dialect.
//!
//! Each operation holds the tokens that it came from, which give a fault its place in the text.

use std::borrow::Cow;

use super::{
    Envelope,
    expression::Malformed,
    intent::{Intent, Member, UnknownKey},
    path::Path,
};
use crate::{
    catalog::{Caller, Function, Grammar, Vocabulary},
    dialect::MessageKind,
    fault::Findings,
    json::{Document, Index, Name, Tape, name::Glimpse},
    schema::{Check, Kinds, Shape, Table, Tag},
};

/// The message as far as it has been read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub tape: Tape<'a>,
    pub grammar: &'a Grammar,
    pub envelope: &'a Envelope,
}

/// Whoever hears what a message does. The first methods change state, and `fact` is for checking.
pub trait Listener {
    /// What has been found in the message. The reader asks if a part has had an error, and says how
    /// far it has had to look.
    fn findings(&mut self) -> &mut Findings;

    /// The message is for the surface whose id is at a token, or turns out to name none. Gives the
    /// catalog that the surface has.
    fn surface(&mut self, view: View<'_>, id: Option<Index>) -> CatalogRef;

    /// The first component begins.
    fn components(&mut self, view: View<'_>);

    /// The component that is being read has this id.
    fn component_id(&mut self, view: View<'_>, token: Index);

    /// The component that is being read refers to something, in the string at a token.
    fn link(&mut self, token: Index, link: Link<'_>);

    fn end_component(&mut self, view: View<'_>, component: ComponentEnd);

    /// What has been said of the open component, or of all components, will be said again.
    fn restart(&mut self, what: Restart);

    fn end_body(&mut self, view: View<'_>, effect: Effect);

    fn fact(&mut self, view: View<'_>, fact: Fact<'_>);
}

/// The catalog that a surface's components come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CatalogRef {
    /// An index into the grammar's vocabularies.
    Known(usize),
    /// Not known, so the first catalog that defines a component serves.
    #[default]
    Unknown,
    /// The surface names none, so each component must.
    Unnamed,
    /// It is not loaded, which has been reported. Nothing can be said of its components.
    Unusable,
}

/// Something in a component that refers to another component or to data.
#[derive(Debug, Clone, Copy)]
pub enum Link<'a> {
    Child(Name<'a>),
    /// A child that is repeated for each row of a list.
    Rows {
        child: Name<'a>,
        list: &'a [u8],
    },
    Binding(&'a [u8], Usage),
    /// A path that is written in plain text, where a binding could stand.
    PathInText(&'a [u8]),
    /// A `formatString` template that may put a script URL together from data.
    UrlTemplate(&'a [u8]),
    /// A plain string that may be meant as an id.
    Mention(&'a [u8]),
    /// A call of `@index`.
    RowIndex,
}

/// What is done with the data at a binding.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    /// The kinds of data that the property can use.
    pub wants: Kinds,
    pub reading: Reading,
    /// Whether the user sees it, rather than an action or a check.
    pub is_shown: bool,
    /// Whether the renderer writes to it.
    pub is_written: bool,
    pub is_url: bool,
}

impl Usage {
    /// Any data will do, and it is shown.
    pub const ANY: Self = Self {
        wants: Kinds::ANY,
        reading: Reading::Plain,
        is_shown: true,
        is_written: false,
        is_url: false,
    };
}

/// What a property or a function makes of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Plain,
    Date,
    Decimal,
    /// It is filled in as a `formatString` template.
    Template,
}

/// A component that has closed.
#[derive(Debug, Clone, Copy)]
pub struct ComponentEnd {
    pub object: Index,
    pub type_name: Option<Index>,
    /// An index into [`Grammar::nestings`].
    pub nesting: Option<u16>,
    /// How many errors the message had when the component began.
    pub errors_before: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    Component,
    Message,
}

/// What a body that has closed does to its surface, besides defining the components in it.
#[derive(Debug)]
pub enum Effect {
    Nothing,
    /// Sets the data of a new surface.
    Fill(Document),
    Write(Write),
    /// Makes the component whose id is at this token the root.
    SetRoot(Index),
}

#[derive(Debug)]
pub struct Write {
    pub path: Path,
    /// The string that holds the path, if the message has one.
    pub path_token: Option<Index>,
    /// `None` deletes.
    pub value: Option<Document>,
    /// The value in the message, or else the body.
    pub value_token: Index,
    /// Whether, if it replaces all the data, it says that it means to.
    pub is_explicit: bool,
}

/// Something in a message that changes no state, but that a rule may object to.
#[derive(Clone, Copy)]
pub enum Fact<'a> {
    Misfit(&'a Misfit<'a>),
    Catalog(CatalogId<'a>),
    Key(Key<'a>),
    Text(Text<'a>),
    Path(DataPath<'a>),
    Call(Call<'a>),
    Arguments(Arguments<'a>),
}

/// An id by which a surface, a component or a call names its catalog, and which no catalog has.
#[derive(Clone, Copy)]
pub struct CatalogId<'a> {
    pub token: Index,
    pub id: &'a [u8],
    /// It is another name for the basic catalog.
    pub is_alias: bool,
}

/// A key that the schema does not simply allow.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    /// Where a fault in it is placed.
    pub token: Index,
    /// The key itself, which is on another tape if the message only spells the data out.
    pub tape: Tape<'a>,
    pub index: Index,
    pub place: KeyPlace<'a>,
    /// It is in a component with no error so far, where the protocol keeps some keys for itself.
    pub may_be_reserved: bool,
}

impl<'a> Key<'a> {
    #[inline]
    pub fn name(&self) -> Cow<'a, [u8]> {
        self.tape.bytes(self.index)
    }
}

#[derive(Clone, Copy)]
pub enum KeyPlace<'a> {
    /// In a value that the schema says nothing of.
    Free,
    /// In an object that takes it without declaring it.
    Undeclared(&'a Table),
    /// In an object that declares it, by name or by pattern.
    Declared(&'a Table),
    /// In an object that does not take it. Unless that is an error, a [`Misfit::Key`] follows.
    Refused,
}

/// A string that the renderer reads as more than text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub token: Index,
    pub role: TextRole<'a>,
}

#[derive(Clone, Copy)]
pub enum TextRole<'a> {
    Url,
    /// A template that is filled in to make a URL.
    UrlTemplate,
    /// A regular expression, for the `regex` function or else for a text field.
    Pattern {
        is_argument: bool,
    },
    /// This text, which is all or part of the string, is read as a date.
    Date(&'a str),
}

/// A path into the data.
#[derive(Clone, Copy)]
pub struct DataPath<'a> {
    pub token: Index,
    pub text: &'a [u8],
    /// It is written to by an update, and not read by a component.
    pub is_written: bool,
    /// It needs no slash to start from the top.
    pub is_rooted: bool,
    glimpse: Glimpse,
}

impl<'a> DataPath<'a> {
    /// A path that a component reads.
    #[inline(always)]
    pub(super) fn read(token: Index, name: Name<'a>) -> Self {
        Self {
            token,
            text: name.bytes(),
            is_written: false,
            is_rooted: false,
            glimpse: name.glimpse(),
        }
    }

    pub(super) fn written(token: Index, name: Name<'a>, is_rooted: bool) -> Self {
        Self {
            is_written: true,
            is_rooted,
            ..Self::read(token, name)
        }
    }

    /// A quick look for some text in it, which is wrong only in saying yes.
    #[inline(always)]
    pub fn may_hold(&self, part: &str) -> bool {
        self.glimpse.may_hold(part.as_bytes())
    }
}

/// A call of a function that the catalog has, as an object or within a template.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub token: Index,
    pub name: &'a [u8],
    pub function: &'a Function,
    /// `None` if it only works out an argument of the agent's call.
    pub caller: Option<Caller>,
    /// The kinds of value that its place can use, and whether text there is read as a number.
    pub wanted: Option<(Kinds, bool)>,
}

/// The arguments of a call within a template, which no schema sees.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub token: Index,
    pub function: &'a str,
    pub table: &'a Table,
    pub given: &'a [&'a str],
}

impl<'a> Arguments<'a> {
    /// The first that the function does not take.
    pub fn first_unknown(self) -> Option<&'a str> {
        let is_closed = self.table.others.iter().all(|other| other.forbidden);
        let mut given = self.given.iter().copied();
        given.find(|name| is_closed && !self.table.declares(name.as_bytes()))
    }

    /// Those that the function takes and has not been given.
    pub fn unused(self) -> impl Iterator<Item = Member<'a>> {
        self.table
            .legal()
            .filter(move |(name, _)| !self.given.contains(name))
    }
}

/// A way in which the message does not fit its envelope or its catalog, at a token.
pub enum Misfit<'a> {
    RepeatedKey(Index),
    Version(Index),
    NoVersion,
    NoKind,
    /// A key that the envelope does not have, and the kind that the message has besides.
    EnvelopeKey(Index, Option<&'static MessageKind>),
    /// A binding's or a call's key, as another dialect spells it.
    Spelling(Index),
    /// A key that all components share, without its `@`, and whether it is there with one too.
    OlderSpelling(Index, bool),
    /// A component's type, and the catalogs in which it was looked for.
    UnknownType(Index, &'a [Vocabulary]),
    NoType(Index),
    /// The type is not written in the kind of value that this dialect has for it.
    TypeForm(Index, Kinds),
    SecondType(Index),
    /// Neither this component nor its surface names a catalog.
    NoCatalog(Index),
    UnknownFunction {
        token: Index,
        name: &'a str,
        known: &'a [&'a str],
    },
    Key(&'a UnknownKey<'a>, &'a Intent<'a>),
    /// The table is the object's, if that has been chosen.
    MissingKey {
        object: Index,
        name: &'a str,
        table: Option<&'a Table>,
    },
    /// An object must have every key of one of these groups, and has none whole, or several.
    KeyGroups {
        object: Index,
        groups: &'a [Vec<Box<str>>],
        has_several: bool,
    },
    Kind(Index, &'a Shape, Tag),
    /// The value that picks a branch of a union is of none of these kinds.
    BranchKind(Index, Kinds),
    /// A call states a result that its place cannot use.
    Result(Index),
    /// Only the other boolean is allowed.
    Boolean(Index),
    Name(Index, &'a [&'a str]),
    TooManyItems(Index, u64),
    Check(Index, &'a Check),
    Template(Index, Malformed<'a>),
    /// An entry of data that lies inside this many others.
    DeepEntry(Index, usize),
    /// These entries stand for something that is no map, and are to be all the data.
    NoMap(Index),
}
