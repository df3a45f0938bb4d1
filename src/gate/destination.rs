//! The surface that a message is for.
//!
//! A message always gets a surface to work on. If the renderer has none by that id, it gets a
//! stand-in, so that it can still be checked and later faults can be put down to the first.

use std::hint::cold_path;

use crate::{
    dialect::{Dialect, Operation},
    json::Index,
    protocol::CatalogRef,
    rules::{Context, Lookup, Presence, run},
    state::{Conversation, Mark, Status, Surface, SurfaceId},
};

#[derive(Debug, Clone, Copy)]
pub struct Destination {
    pub surface: SurfaceId,
    /// What a rejection rolls back to.
    pub mark: Mark,
    /// Whether the surface is the one that its id finds. If not, it is this message's own.
    pub is_listed: bool,
    /// Even if it is valid, the message is not forwarded: it depends on one that was rejected.
    pub is_withheld: bool,
}

/// What is taken for granted about surfaces that the input does not create.
#[derive(Debug, Clone, Copy)]
pub struct Assumptions {
    pub they_exist: bool,
    pub catalog: Option<(Dialect, CatalogRef)>,
}

impl Destination {
    /// For a message that names no surface.
    pub fn nowhere(conversation: &mut Conversation) -> Self {
        Self::own(conversation, Surface::new(b"", Status::Refused), false)
    }

    /// For the surface whose id is at a token.
    pub fn find(
        conversation: &mut Conversation,
        context: &mut Context<'_>,
        token: Index,
        assumptions: Assumptions,
    ) -> Self {
        let id = &*context.tape.bytes(token);
        let listed = conversation.find(id);
        let status = listed.map(|surface| conversation[surface].header.status);
        let is_create = context.does(Operation::Create);
        let is_delete = context.does(Operation::Delete);
        let is_implied = context.dialect().names_root() && !is_delete;
        let was_to_go = || listed.is_some_and(|old| conversation[old].notes().would_be_deleted);
        let presence = match status {
            Some(Status::Live) if is_create && was_to_go() => Presence::Excused,
            Some(Status::Live) => Presence::Present,
            Some(Status::Assumed | Status::Refused | Status::Unheard) => Presence::Excused,
            None if assumptions.they_exist => Presence::Excused,
            _ if is_implied || conversation.has_unreadable => Presence::Excused,
            None | Some(Status::Absent) => Presence::Missing,
        };
        let errors = context.findings.errors;
        run::surface(
            context,
            Lookup {
                token,
                id,
                presence,
                conversation,
            },
        );
        let is_refused = context.findings.errors > errors;

        if is_create {
            let mut surface = Surface::new(id, Status::Refused);
            if context.dialect().is_v1() {
                surface.header.catalog = CatalogRef::Unnamed;
            }
            let is_withheld = status == Some(Status::Live) && presence == Presence::Excused;
            return Self::own(conversation, surface, is_withheld);
        }
        if let Some(surface) = listed.filter(|_| status != Some(Status::Absent) || is_implied) {
            let is_withheld = matches!(status, Some(Status::Refused | Status::Unheard));
            return Self {
                surface,
                mark: conversation.mark(surface),
                is_listed: true,
                is_withheld,
            };
        }
        cold_path();
        let status = match status {
            None if assumptions.they_exist => Status::Assumed,
            None if is_implied => Status::Absent,
            _ if conversation.has_unreadable || is_refused || is_delete => Status::Unheard,
            _ => Status::Assumed,
        };
        let is_withheld = status == Status::Unheard && conversation.has_unreadable;
        let surface = uncreated(id, status, context.dialect(), assumptions);
        Self::own(conversation, surface, is_withheld)
    }

    #[inline]
    fn own(conversation: &mut Conversation, surface: Box<Surface>, is_withheld: bool) -> Self {
        let surface = conversation.add(surface);
        Self {
            surface,
            mark: conversation.mark(surface),
            is_listed: false,
            is_withheld,
        }
    }
}

/// A surface that no `createSurface` has made.
fn uncreated(
    id: &[u8],
    status: Status,
    dialect: Dialect,
    assumptions: Assumptions,
) -> Box<Surface> {
    let mut surface = Surface::new(id, status);
    if let Some((assumed, catalog)) = assumptions.catalog
        && assumed.version() == dialect.version()
    {
        surface.header.catalog = catalog;
    }
    if dialect.names_root() {
        surface.header.root = None;
    }
    surface
}
