//! The body of a message: which surface it is for, and what it does to it.

use std::{borrow::Cow, sync::Arc};

use super::{draft::Write, hooks::Hooks};
use crate::{
    catalog::role,
    dialect::{Dialect, Operation},
    fault::{Code, Severity},
    json::{Document, Index, Kind},
    rules::{
        array_gap, bad_nesting, bad_path, catalog_id, cycle, lifecycle, limit,
        pathless_update::{self, Replacement},
        unsafe_key, unsafe_url,
    },
    schema::{Flow, Tag},
    surface::{Data, Definition, Home, Path, Sheet, Status, Surface, Value, entries_as_json, path},
};

/// The most segments in a path that is written to, however far the limit on nesting is raised.
const MAX_PATH_DEPTH: usize = 1024;

impl<'a> Hooks<'a> {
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
        let names_catalog = matches!(self.draft.operation(), Some(Operation::Create | Operation::Begin));
        loop {
            let facts = &self.draft.facts;
            let (at, has_surface) = (facts.scan, self.options.stateless || facts.surface_id.is_some());
            if has_surface && (!names_catalog || facts.catalog_id.is_some()) {
                break;
            }
            let kind = tape.kind(at)?;
            self.findings.reach(at);
            if kind != Kind::Key {
                break;
            }
            let is_surface = tape.says(at, b"surfaceId") && !self.options.stateless;
            if (is_surface || (names_catalog && tape.says(at, b"catalogId"))) && tape.kind(at + 1)? == Kind::String {
                self.findings.reach(at + 1);
                if is_surface { self.name_surface(at + 1) } else { self.name_catalog(at + 1) }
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
        match self.conversation.get(id).filter(|old| old.status == Status::Live) {
            Some(old) if old.notes.deletion => self.draft.facts.withheld = true,
            Some(_) => self.findings.add(Code::DuplicateSurface, token, || lifecycle::duplicate(id)),
            None => {}
        }
        self.draft.facts.is_new_surface = true;
        let mut surface = Surface::new(id, Status::Refused);
        surface.home = if self.grammar.dialect.is_v1() { Home::Unnamed } else { Home::Unknown };
        surface
    }

    fn old_surface(&mut self, id: &[u8], token: Index) -> Box<Surface> {
        let is_delete = self.draft.operation() == Some(Operation::Delete);
        let status = match self.conversation.take(id) {
            Some(surface)
                if surface.status != Status::Absent || (self.grammar.dialect == Dialect::V0_8 && !is_delete) =>
            {
                self.draft.facts.withheld = !surface.exists() && surface.status != Status::Absent;
                return surface;
            }
            None if self.options.continued => Status::Assumed,
            // In v0.8 the first message for a surface creates it.
            None if self.grammar.dialect == Dialect::V0_8 && !is_delete => Status::Absent,
            _ if self.conversation.unreadable => Status::Unheard,
            _ => {
                let (errors, usual) =
                    (self.findings.errors, if is_delete { Severity::Warning } else { Severity::Error });
                self.findings.add_as(Code::UnknownSurface, usual, token, || {
                    lifecycle::unknown(&String::from_utf8_lossy(id), self.conversation)
                });
                if self.findings.errors > errors || is_delete { Status::Unheard } else { Status::Assumed }
            }
        };
        self.draft.facts.withheld = status == Status::Unheard && self.conversation.unreadable;
        self.draft.facts.is_new_surface = true;
        let mut surface = Surface::new(id, status);
        let assumed =
            self.conversation.assumed.filter(|(dialect, _)| dialect.version() == self.grammar.dialect.version());
        surface.home = assumed.map_or(Home::Unknown, |(_, home)| home);
        surface.root = surface.root.filter(|_| self.grammar.dialect != Dialect::V0_8);
        surface
    }

    fn update_path(&self, token: Index) -> Cow<'a, [u8]> {
        let path = self.tape.bytes(token);
        if self.grammar.dialect == Dialect::V0_8 { path::from_v0_8(&path).into() } else { path }
    }

    fn check_update_path(&mut self, token: Index) {
        let path = self.update_path(token);
        let most = MAX_PATH_DEPTH.min(self.options.limits.nesting as usize);
        if path.len() > most && path::segments(&path).nth(most).is_some() {
            self.findings.add(Code::LimitExceeded, token, || limit::path_depth(most));
        } else if !matches!(path[..], [] | [b'/', ..]) && self.grammar.dialect != Dialect::V0_8 {
            self.findings.add(Code::BadPath, token, || bad_path::relative(&path));
        } else if bad_path::check_text(self.findings, token, &path) {
            return;
        }
        self.draft.facts.malformed |= self.findings.errors > 0;
    }

    pub(super) fn close_body(&mut self, body: Index) {
        if body != self.draft.facts.body {
            return;
        }
        self.draft.facts.body_closed = true;
        if self.draft.facts.progress.is_some() {
            return self.send_the_rest();
        }
        let Some(mut surface) = self.draft.surface.take() else { return };
        match self.draft.operation() {
            Some(Operation::Data) if !self.draft.facts.malformed => self.update_data(&mut surface, body),
            Some(Operation::Create | Operation::Components) => self.update_components(&mut surface, body),
            Some(Operation::Begin) => self.begin_rendering(&mut surface, body),
            _ => _ = self.admit(&mut surface, 0),
        }
        self.draft.surface = Some(surface);
    }

    /// Only now that the root is named is it known what the relative paths under it mean.
    fn begin_rendering(&mut self, surface: &mut Surface, body: Index) {
        let token = self.tape.string_member(body, b"root").filter(|_| surface.tainted && surface.binds_urls);
        if let Some(token) = token {
            let root = std::mem::replace(&mut surface.root, surface.graph.find(&self.tape.bytes(token)));
            unsafe_url::check_bindings(self.findings, surface, surface.data.root(), token, |_| false);
            surface.root = root;
        }
        self.admit(surface, 0);
    }

    /// The message so far, to be kept.
    fn sheet(&self, body: Index) -> Arc<Sheet> {
        let document = Document::of_text(self.tape.through(self.tape.token(body).next - 1));
        let (marks, paths) = (self.draft.marks.as_slice().into(), self.draft.paths.as_slice().into());
        Arc::new(Sheet {
            document,
            marks,
            paths,
            turn: self.conversation.turn,
            origin: self.draft.origin,
            inserted: self.draft.inserted.clone(),
        })
    }

    fn data_sheet(&self, document: Document) -> Arc<Sheet> {
        Arc::new(Sheet::of_data(document, self.conversation.turn))
    }

    /// Whether the conversation has room for what the message adds.
    pub(super) fn admit(&mut self, surface: &mut Surface, bytes: u64) -> bool {
        let nodes = surface.graph.len() - self.draft.facts.nodes_before;
        self.draft.facts.weight = bytes + Surface::weight_of(nodes, surface.weight == 0) + surface.id.len() as u64;
        let limits = &self.options.limits;
        let is_delete = self.draft.operation() == Some(Operation::Delete);
        let has_room = is_delete || self.conversation.has_room(surface, self.draft.facts.weight, limits.state_bytes);
        if !has_room {
            self.findings.add(Code::LimitExceeded, self.draft.facts.body, || limit::state_bytes(limits));
        }
        has_room
    }

    /// Puts the staged components into the graph, from which a rejection takes them out again.
    fn update_components(&mut self, surface: &mut Surface, body: Index) {
        let data = self.tape.member(body, b"dataModel").filter(|&data| self.tape.token(data).kind == Kind::Object);
        if self.draft.components.is_empty() && data.is_none() {
            self.admit(surface, 0);
            return;
        }
        let sheet = self.sheet(body);
        let data = data.map(|data| (data, self.data_sheet(Document::of_value(self.tape, data))));
        if !self.admit(surface, sheet.weight() + data.as_ref().map_or(0, |(_, sheet)| sheet.weight())) {
            return;
        }
        self.define(surface, &sheet);
        if let Some((data, written)) = data {
            // Renderers write each of these keys as a path.
            for key in
                self.tape.keys(data).filter(|&key| matches!(&*self.tape.bytes(key), b"constructor" | b"prototype"))
            {
                bad_path::check_text(self.findings, key, &self.tape.bytes(key));
            }
            surface.data.write(b"", Some(written), sheet.turn, true);
        }
        self.check_urls(surface, &sheet);
    }

    pub(super) fn check_urls(&mut self, surface: &Surface, sheet: &Arc<Sheet>) {
        let facts = &self.draft.facts;
        if (surface.tainted || facts.tainted) && (surface.binds_urls || facts.binds_urls) && !sheet.marks.is_empty() {
            let is_new = |definition: &Definition| Arc::ptr_eq(&definition.sheet, sheet);
            unsafe_url::check_bindings(self.findings, surface, surface.data.root(), facts.body, is_new);
        }
    }

    pub(super) fn define(&mut self, surface: &mut Surface, sheet: &Arc<Sheet>) {
        let (limits, graph) = (&self.options.limits, &mut surface.graph);
        graph.begin();
        // Parents mostly come first, so from the end each component finds its children's bounds ready.
        for staged in self.draft.components.iter().rev() {
            let nesting = staged.nesting.map(|index| self.grammar.nestings[index as usize].clone());
            let definition = Definition {
                sheet: sheet.clone(),
                id: staged.id,
                type_name: staged.type_name,
                marks: staged.marks.clone(),
                nesting,
            };
            self.draft.replaced.push((staged.node, graph.define(staged.node, Some(definition), limits)));
        }
        let nodes = self.draft.components.iter().map(|staged| staged.node);
        let cycles = graph.is_in_doubt().then(|| graph.measure(nodes.clone(), limits));
        let graph = &surface.graph;
        let new = |node| graph.definition(node).filter(|definition| Arc::ptr_eq(&definition.sheet, sheet));
        if let Some(cycles) = cycles.filter(|_| graph.is_in_doubt()) {
            let errors = self.findings.errors;
            cycles.iter().for_each(|cycle| cycle::report(self.findings, graph, cycle, |node| new(node).is_some()));
            if self.findings.errors == errors {
                let fallback = self.draft.components.first().map_or(self.draft.facts.body, |staged| staged.id);
                limit::check_tree(self.findings, graph, limits, |node| {
                    new(node).map_or(fallback, |definition| definition.id)
                });
            }
        }
        if !self.grammar.nestings.is_empty() && (!self.draft.facts.malformed || self.draft.facts.progress.is_some()) {
            nodes.for_each(|node| bad_nesting::check(self.findings, surface, node, |node| new(node).is_some()));
        }
    }

    /// The value that a data update writes, or `None` if it deletes.
    fn written_value(&mut self, body: Index) -> Option<Arc<Sheet>> {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        if dialect != Dialect::V0_8 {
            let value = tape
                .member(body, b"value")
                .filter(|&value| !dialect.is_v1() || tape.token(value).kind != Kind::Null)?;
            return Some(self.data_sheet(Document::of_value(tape, value)));
        }
        let contents = tape.member(body, b"contents")?;
        let document = entries_as_json(tape, contents, self.options.limits.nesting as usize)?;
        let data = document.tape();
        for (at, token) in (0..).zip(data.tokens) {
            self.draft.facts.tainted |= token.kind == Kind::String && unsafe_url::is_unsafe_at(data, at);
            if token.kind == Kind::Key && data.says(at, unsafe_key::PROTO) {
                self.findings.add(Code::UnsafeKey, contents, unsafe_key::as_key);
            }
        }
        Some(self.data_sheet(document))
    }

    fn update_data(&mut self, surface: &mut Surface, body: Index) {
        let token = self.tape.string_member(body, b"path");
        let write = Write {
            path: token.map(|token| Path::from_slice(&self.update_path(token))).unwrap_or_default(),
            value: self.written_value(body),
        };
        let known = surface.status != Status::Assumed;
        if let Some(token) = token.filter(|_| !path::is_top(&write.path)) {
            // Deleting what is not there does nothing, wherever it points.
            let has_effect = write.value.is_some() || surface.data.root().get(&write.path).is_some();
            match has_effect.then(|| surface.data.probe(&write.path, known)) {
                Some(Err(obstacle)) if !surface.notes.paths.overlaps(&write.path) => {
                    return self.findings.add(Code::BadPath, token, || bad_path::blocked(&write.path, obstacle));
                }
                // A rejected update might have cleared the way, but the renderer has not had it.
                Some(Err(_)) => return self.draft.facts.withheld = true,
                Some(Ok(Some(gap)))
                    if known && !self.conversation.unreadable && !surface.notes.paths.overlaps(&write.path) =>
                {
                    self.findings.add(Code::ArrayGap, token, || array_gap::describe(&write.path, gap));
                }
                _ => {}
            }
        } else {
            let (empty, meant) = (Data::default(), !write.path.is_empty() || self.grammar.dialect == Dialect::V0_8);
            let value = write.value.as_ref().map(|sheet| Value::Written(sheet, 0));
            let value = value.filter(|value| value.kind() != Kind::Null).unwrap_or(empty.root());
            let update = Replacement { token: body, value, meant, turn: self.conversation.turn };
            // The fault here is the cause of these bindings' being unresolved.
            let blanked = pathless_update::check(self.findings, surface, &update);
            if self.findings.errors == 0
                && self.findings.levels.severity(Code::PathlessUpdate, Severity::Warning).is_some()
            {
                blanked.iter().for_each(|path| surface.notes.paths.insert(path));
            }
        }
        if self.draft.facts.tainted && surface.binds_urls {
            let mut data = surface.data.clone();
            data.write(&write.path, write.value.clone(), self.conversation.turn, known);
            unsafe_url::check_bindings(
                self.findings,
                surface,
                data.root(),
                self.tape.member(body, b"value").unwrap_or(body),
                |_| false,
            );
        }
        if self.admit(surface, write.value.as_ref().map_or(0, |sheet| sheet.weight())) {
            self.draft.write = Some(write);
        }
    }
}
