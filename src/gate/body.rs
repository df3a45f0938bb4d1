//! The end of a message's body, when its components go into their surface.

use std::sync::Arc;

use super::hooks::Hooks;
use crate::{
    dialect::{Dialect, Operation},
    fault::Code,
    json::{Document, Index, Kind},
    rules::{bad_nesting, bad_path, cycle, limit, split_reference, unsafe_url},
    surface::{Definition, Sheet, Surface},
};

impl Hooks<'_> {
    pub(super) fn close_body(&mut self, body: Index) {
        if body != self.draft.facts.body {
            return;
        }
        self.draft.facts.body_closed = true;
        if self.draft.facts.progress.is_some() {
            return self.send_the_rest();
        }
        let Some(mut surface) = self.draft.surface.take() else {
            return;
        };
        match self.draft.operation() {
            Some(Operation::Data) if !self.draft.facts.malformed => {
                self.update_data(&mut surface, body)
            }
            Some(Operation::Create | Operation::Components) => {
                self.update_components(&mut surface, body)
            }
            Some(Operation::Begin) => self.begin_rendering(&mut surface, body),
            _ => _ = self.admit(&mut surface, 0),
        }
        self.draft.surface = Some(surface);
    }

    /// Only now that the root is named is it known what the relative paths under it mean.
    fn begin_rendering(&mut self, surface: &mut Surface, body: Index) {
        let token = self
            .tape
            .string_member(body, b"root")
            .filter(|_| self.may_run_script(surface));
        let named = token.map(|token| (token, surface.graph.find(&self.tape.bytes(token))));
        if let Some((token, root)) = named.filter(|(_, root)| *root != surface.root) {
            let root = std::mem::replace(&mut surface.root, root);
            unsafe_url::check_bindings(self.findings, surface, surface.data.root(), token, |_| {
                false
            });
            surface.root = root;
        }
        self.admit(surface, 0);
    }

    /// The message so far, to be kept.
    fn sheet(&self, body: Index) -> Arc<Sheet> {
        let document = Document::of_text(self.tape.through(self.tape.token(body).next - 1));
        let (marks, paths) = (
            self.draft.marks.as_slice().into(),
            self.draft.paths.as_slice().into(),
        );
        Arc::new(Sheet {
            document,
            marks,
            paths,
            turn: self.conversation.turn,
            origin: self.draft.origin,
            inserted: self.draft.inserted.clone(),
        })
    }

    pub(super) fn data_sheet(&self, document: Document) -> Arc<Sheet> {
        Arc::new(Sheet::of_data(document, self.conversation.turn))
    }

    /// Whether the conversation has room for what the message adds.
    pub(super) fn admit(&mut self, surface: &mut Surface, bytes: u64) -> bool {
        let nodes = surface.graph.len() - self.draft.facts.nodes_before;
        self.draft.facts.weight =
            bytes + Surface::weight_of(nodes, surface.weight == 0) + surface.id.len() as u64;
        let limits = &self.options.limits;
        let is_delete = self.draft.operation() == Some(Operation::Delete);
        let has_room = is_delete
            || self
                .conversation
                .has_room(surface, self.draft.facts.weight, limits.state_bytes);
        if !has_room {
            self.findings
                .add(Code::LimitExceeded, self.draft.facts.body, || {
                    limit::state_bytes(limits)
                });
        }
        has_room
    }

    /// Puts the staged components into the graph, from which a rejection takes them out again.
    fn update_components(&mut self, surface: &mut Surface, body: Index) {
        let data = self
            .tape
            .member(body, b"dataModel")
            .filter(|&data| self.tape.token(data).kind == Kind::Object);
        if self.draft.components.is_empty() && data.is_none() {
            self.admit(surface, 0);
            return;
        }
        let sheet = self.sheet(body);
        let data = data.map(|data| (data, self.data_sheet(Document::of_value(self.tape, data))));
        if !self.admit(
            surface,
            sheet.weight() + data.as_ref().map_or(0, |(_, sheet)| sheet.weight()),
        ) {
            return;
        }
        if self.grammar.dialect == Dialect::V0_8 && self.findings.errors == 0 {
            let components: Vec<_> = self
                .draft
                .components
                .iter()
                .map(|staged| (staged.node, staged.id))
                .collect();
            split_reference::check(
                self.findings,
                &surface.graph,
                &components,
                &self.draft.marks,
            );
        }
        self.define(surface, &sheet);
        if let Some((data, written)) = data {
            // Renderers write each of these keys as a path.
            for key in self
                .tape
                .keys(data)
                .filter(|&key| matches!(&*self.tape.bytes(key), b"constructor" | b"prototype"))
            {
                bad_path::check_text(self.findings, key, &self.tape.bytes(key));
            }
            surface.data.write(b"", Some(written), sheet.turn, true);
        }
        self.check_urls(surface, &sheet);
    }

    /// Whether the surface, with this message, has all that a script URL from data takes.
    pub(super) fn may_run_script(&self, surface: &Surface) -> bool {
        let facts = &self.draft.facts;
        let is_tainted = surface.tainted || facts.tainted;
        (is_tainted && (surface.binds_urls || facts.binds_urls))
            || surface.composes_urls
            || facts.composes_urls
    }

    pub(super) fn check_urls(&mut self, surface: &Surface, sheet: &Arc<Sheet>) {
        let facts = &self.draft.facts;
        if self.may_run_script(surface) && !sheet.marks.is_empty() {
            let is_new = |definition: &Definition| Arc::ptr_eq(&definition.sheet, sheet);
            unsafe_url::check_bindings(
                self.findings,
                surface,
                surface.data.root(),
                facts.body,
                is_new,
            );
        }
    }

    pub(super) fn define(&mut self, surface: &mut Surface, sheet: &Arc<Sheet>) {
        let (limits, graph) = (&self.options.limits, &mut surface.graph);
        graph.begin();
        // Parents mostly come first, so from the end each component finds its children's bounds ready.
        for staged in self.draft.components.iter().rev() {
            let nesting = staged
                .nesting
                .map(|index| self.grammar.nestings[index as usize].clone());
            let definition = Definition {
                sheet: sheet.clone(),
                id: staged.id,
                type_name: staged.type_name,
                marks: staged.marks.clone(),
                nesting,
            };
            self.draft.replaced.push((
                staged.node,
                graph.define(staged.node, Some(definition), limits),
            ));
        }
        let nodes = self.draft.components.iter().map(|staged| staged.node);
        let cycles = graph
            .is_in_doubt()
            .then(|| graph.measure(nodes.clone(), limits));
        let graph = &surface.graph;
        let new = |node| {
            graph
                .definition(node)
                .filter(|definition| Arc::ptr_eq(&definition.sheet, sheet))
        };
        if let Some(cycles) = cycles.filter(|_| graph.is_in_doubt()) {
            let errors = self.findings.errors;
            cycles.iter().for_each(|cycle| {
                cycle::report(self.findings, graph, cycle, |node| new(node).is_some())
            });
            if self.findings.errors == errors {
                let fallback = self
                    .draft
                    .components
                    .first()
                    .map_or(self.draft.facts.body, |staged| staged.id);
                limit::check_tree(self.findings, graph, limits, |node| {
                    new(node).map_or(fallback, |definition| definition.id)
                });
            }
        }
        if !self.grammar.nestings.is_empty()
            && (!self.draft.facts.malformed || self.draft.facts.progress.is_some())
        {
            nodes.for_each(|node| {
                bad_nesting::check(self.findings, surface, node, |node| new(node).is_some())
            });
        }
    }
}
