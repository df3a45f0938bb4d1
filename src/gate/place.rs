//! Which surface a message is for, and which catalog that has.

use super::hooks::Hooks;
use crate::{
    catalog::role,
    dialect::{Dialect, Operation},
    fault::{Code, Severity},
    json::{Index, Kind},
    rules::{catalog_id, lifecycle, unsafe_url},
    schema::{Flow, Tag},
    surface::{Home, Status, Surface},
};

impl Hooks<'_> {
    /// A string that is a member of the body itself, or that names a catalog.
    pub(super) fn head_string(&mut self, token: Index, tag: Tag, outer: Tag) -> Flow {
        if tag.has(role::SURFACE_ID) {
            self.name_surface(token);
        } else if tag.has(role::CATALOG_ID) {
            self.name_catalog(token);
        } else if tag.has(role::DATA_PATH) {
            self.check_update_path(token);
        } else if tag.has(role::DATA) {
            self.draft.facts.tainted |= unsafe_url::is_unsafe_at(self.tape, token);
        } else if outer.has(role::COMPONENT) {
            return self.late_catalog(token);
        } else {
            catalog_id::resolve(self.findings, self.grammar, self.tape, token);
        }
        Flow::Continue(())
    }

    /// Looks along the body's keys until the surface and its catalog are known, and gives `None` to wait.
    pub(super) fn place(&mut self) -> Option<()> {
        let tape = self.tape;
        let names_catalog = matches!(
            self.draft.operation(),
            Some(Operation::Create | Operation::Begin)
        );
        loop {
            let facts = &self.draft.facts;
            let (at, has_surface) = (
                facts.scan,
                self.options.stateless || facts.surface_id.is_some(),
            );
            if has_surface && (!names_catalog || facts.catalog_id.is_some()) {
                break;
            }
            let kind = tape.kind(at)?;
            self.findings.reach(at);
            if kind != Kind::Key {
                break;
            }
            let is_surface = tape.says(at, b"surfaceId") && !self.options.stateless;
            if (is_surface || (names_catalog && tape.says(at, b"catalogId")))
                && tape.kind(at + 1)? == Kind::String
            {
                self.findings.reach(at + 1);
                if is_surface {
                    self.name_surface(at + 1)
                } else {
                    self.name_catalog(at + 1)
                }
            }
            self.draft.facts.scan = tape.next_key(at)?;
        }
        if !self.options.stateless && self.draft.surface.is_none() {
            self.draft.surface = Some(Surface::new(b"", Status::Refused));
        }
        self.draft.facts.placed = true;
        Some(())
    }

    fn name_catalog(&mut self, token: Index) {
        let facts = &mut self.draft.facts;
        if facts.catalog_id.is_none() {
            facts.catalog_id = Some(token);
            // With the wrong version, a right id would seem unknown.
            facts.home = match self.grammar.catalog_index(&self.tape.bytes(token)) {
                None if facts.guessed || facts.version_reported => Home::Unusable,
                _ => catalog_id::resolve(self.findings, self.grammar, self.tape, token),
            };
        }
    }

    fn name_surface(&mut self, token: Index) {
        if self.draft.surface.is_some() {
            return;
        }
        let id = self.tape.bytes(token);
        let surface = if self.draft.operation() == Some(Operation::Create) {
            self.new_surface(&id, token)
        } else {
            self.old_surface(&id, token)
        };
        let facts = &mut self.draft.facts;
        (facts.surface_id, facts.nodes_before) = (Some(token), surface.graph.len());
        if facts.catalog_id.is_none() {
            facts.home = surface.home;
        }
        self.draft.surface = Some(surface);
    }

    fn new_surface(&mut self, id: &[u8], token: Index) -> Box<Surface> {
        match self
            .conversation
            .get(id)
            .filter(|old| old.status == Status::Live)
        {
            Some(old) if old.notes.deletion => self.draft.facts.withheld = true,
            Some(_) => self
                .findings
                .add(Code::DuplicateSurface, token, || lifecycle::duplicate(id)),
            None => {}
        }
        self.draft.facts.is_new_surface = true;
        let mut surface = Surface::new(id, Status::Refused);
        surface.home = if self.grammar.dialect.is_v1() {
            Home::Unnamed
        } else {
            Home::Unknown
        };
        surface
    }

    fn old_surface(&mut self, id: &[u8], token: Index) -> Box<Surface> {
        let is_delete = self.draft.operation() == Some(Operation::Delete);
        let status = match self.conversation.take(id) {
            Some(surface)
                if surface.status != Status::Absent
                    || (self.grammar.dialect == Dialect::V0_8 && !is_delete) =>
            {
                self.draft.facts.withheld = !surface.exists() && surface.status != Status::Absent;
                return surface;
            }
            None if self.options.continued => Status::Assumed,
            // In v0.8 the first message for a surface creates it.
            None if self.grammar.dialect == Dialect::V0_8 && !is_delete => Status::Absent,
            _ if self.conversation.unreadable => Status::Unheard,
            _ => {
                let (errors, usual) = (
                    self.findings.errors,
                    if is_delete {
                        Severity::Warning
                    } else {
                        Severity::Error
                    },
                );
                self.findings
                    .add_as(Code::UnknownSurface, usual, token, || {
                        lifecycle::unknown(&String::from_utf8_lossy(id), self.conversation)
                    });
                if self.findings.errors > errors || is_delete {
                    Status::Unheard
                } else {
                    Status::Assumed
                }
            }
        };
        self.draft.facts.withheld = status == Status::Unheard && self.conversation.unreadable;
        self.draft.facts.is_new_surface = true;
        let mut surface = Surface::new(id, status);
        let assumed = self
            .conversation
            .assumed
            .filter(|(dialect, _)| dialect.version() == self.grammar.dialect.version());
        surface.home = assumed.map_or(Home::Unknown, |(_, home)| home);
        surface.root = surface
            .root
            .filter(|_| self.grammar.dialect != Dialect::V0_8);
        surface
    }
}
