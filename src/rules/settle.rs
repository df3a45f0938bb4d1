//! The end of a turn, when what was only "not yet" becomes a fault.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    Finding, Findings, bad_expression, bad_nesting, binding_type, dangling_child, missing_root,
    orphan, unbound_path, unresolved_binding,
};
use crate::{
    dialect::Dialect,
    fault::{Code, Severity, wording::Words},
    json::Index,
    surface::{NodeId, Role, Sheet, Standing, Status, Surface, Visit, walk},
};

/// Gathers the late faults of one surface, leaving out the warnings that an earlier turn has reported.
pub struct Settling<'a> {
    pub surface: &'a Surface,
    pub dialect: Dialect,
    pub turn: u64,
    findings: &'a mut Findings,
    /// Whether a rejected message of this turn might explain anything at all.
    excused: bool,
    standing: HashSet<Standing>,
    /// Whether a path resolves, for each list, set of kinds and path in which no row is of the wrong kind.
    pub sound_columns: HashMap<(usize, u8, Vec<u8>), Option<bool>>,
    found: Vec<(Option<Arc<Sheet>>, Finding)>,
}

impl Settling<'_> {
    pub(super) fn report(
        &mut self,
        standing: Standing,
        token: Index,
        excused: bool,
        words: impl FnOnce() -> Words,
    ) {
        self.report_as(standing.0.severity(), standing, token, excused, words);
    }

    /// Reports a fault in a component. A warning that was reported before is left out, unless the component has been
    /// sent again.
    pub(super) fn report_as(
        &mut self,
        usual: Severity,
        standing: Standing,
        token: Index,
        excused: bool,
        words: impl FnOnce() -> Words,
    ) {
        let (code, node, _) = standing;
        let is_error = self.findings.levels.severity(code, usual) == Some(Severity::Error);
        let sheet = self
            .surface
            .graph
            .definition(node)
            .filter(|_| code != Code::MissingRoot)
            .map(|definition| &definition.sheet);
        let sent_again = sheet.map_or(self.surface.redrawn, |sheet| sheet.turn == self.turn);
        if self.standing.insert(standing)
            && !excused
            && !self.excused
            && (is_error || sent_again || !self.surface.standing.contains(&standing))
        {
            self.findings.add_as(code, usual, token, words);
            self.found.extend(
                self.findings
                    .fresh
                    .pop()
                    .map(|finding| (sheet.cloned(), finding)),
            );
        }
    }

    pub(super) fn report_mark(
        &mut self,
        code: Code,
        visit: &Visit<'_, '_>,
        excused: bool,
        words: impl FnOnce() -> Words,
    ) {
        self.report(
            (code, visit.node, visit.number),
            visit.mark.token,
            excused,
            words,
        );
    }

    pub(super) fn rejects(&self, code: Code) -> bool {
        self.findings.levels.rejects(code)
    }

    pub(super) fn knows_everything(&self) -> bool {
        self.surface.status == Status::Live
    }
}

/// Settles a surface. Each finding comes with the sheet that its token is in, or none if it is about the surface.
pub fn settle(
    surface: &mut Surface,
    dialect: Dialect,
    turn: u64,
    unreadable: bool,
    findings: &mut Findings,
) -> Vec<(Option<Arc<Sheet>>, Finding)> {
    surface.note_inputs();
    let mut settling = Settling {
        surface,
        dialect,
        turn,
        findings,
        excused: unreadable,
        standing: HashSet::new(),
        sound_columns: HashMap::new(),
        found: Vec::new(),
    };
    missing_root::check(&mut settling);
    let mentioned: Vec<NodeId> = orphan::check(&mut settling);
    let surface_ref = settling.surface;
    let mut unresolved = unresolved_binding::Pending::new(settling.surface);
    let current = |node| {
        !surface_ref.notes.any_components()
            || !surface_ref.notes.explain_id(surface_ref.graph.name(node))
    };
    walk(
        surface_ref,
        surface_ref.data.root(),
        mentioned.into_iter(),
        current,
        |visit| {
            if let Some(child) = visit.mark.child() {
                dangling_child::check(&mut settling, &visit, child);
                bad_nesting::check_late(&mut settling, &visit, child);
            }
            match (&visit.mark.role, visit.path()) {
                (Role::Literal(path), _) => {
                    unbound_path::check(&mut settling, &visit, visit.definition.sheet.path(path))
                }
                (Role::RowIndex, _) => bad_expression::check_row_index(&mut settling, &visit),
                (_, Some(path)) => {
                    let resolves = binding_type::check(&mut settling, &visit, path);
                    unresolved.note(&visit, path, resolves);
                    unresolved.report(&mut settling);
                }
                _ => {}
            }
        },
    );
    let Settling {
        mut standing,
        found,
        ..
    } = settling;
    // What lies under a component that was to be replaced has not been looked at, so it may still stand.
    if surface.notes.any_components() {
        standing.extend(surface.standing.drain());
    }
    surface.standing = standing;
    found
}
