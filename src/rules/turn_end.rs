//! The end of a turn, when what was only "not yet" becomes a fault.
//!
//! A rule says what is wrong with a reference. Whether anyone hears of it is decided here: it must
//! be on the screen, no rejected message may explain it, and a warning is given only once.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::run;
use crate::{
    catalog::Grammar,
    fault::{Code, Finding, Findings, Reason, Severity, wording::Words},
    json::{Index, Tape},
    protocol::Site,
    state::{
        Component, FaultKey, NodeId, Occurrence, OccurrenceId, Owner, Recheck, Surface, Traits,
        Visibility,
    },
};

/// A finding, with the node of the component whose message its token is in.
pub type LateFinding = (Option<NodeId>, Finding);

/// A surface at the end of a turn, and where to report a fault in it.
pub struct TurnEnd<'a> {
    pub surface: &'a Surface,
    pub grammar: &'a Grammar,
    pub turn: u64,
    pub findings: &'a mut Findings,
    /// Whether a rejected message of this turn might explain anything at all.
    is_all_excused: bool,
    mentioned: OnceCell<HashSet<NodeId>>,
    /// The faults that have been met, each of which is reported only the first time.
    met: HashSet<FaultKey>,
    results: Results,
}

/// What is done to the surface once the rules have let go of it.
#[derive(Default)]
struct Results {
    settled: Settled,
    holding: Vec<(Owner, FaultKey)>,
    rechecks: Vec<(OccurrenceId, Recheck)>,
    has_surface_error: bool,
}

/// What the end of a turn has found in a surface.
#[derive(Default)]
pub struct Settled {
    pub found: Vec<LateFinding>,
    /// The ids that the screen has a hole for, even if an earlier fault explains that. The root of a
    /// surface that has not named one has no id.
    pub holes: Vec<(Option<NodeId>, Option<Reason>)>,
}

/// The most holes of a surface that are given words.
const WORDED_HOLES: usize = 50;

/// What is wrong with a reference.
pub struct Objection {
    pub code: Code,
    pub severity: Severity,
    /// How present its component must be for that to matter.
    pub visibility: Visibility,
    /// A rejected message explains it.
    pub is_excused: bool,
    /// Which of its component's references it counts as being in, if not its own.
    pub reference: Option<u32>,
}

impl Objection {
    pub fn new(code: Code, visibility: Visibility) -> Self {
        Self {
            code,
            severity: code.severity(),
            visibility,
            is_excused: false,
            reference: None,
        }
    }

    pub fn unless(self, is_excused: bool) -> Self {
        Self { is_excused, ..self }
    }
}

impl<'a> TurnEnd<'a> {
    /// The message that a reference came in.
    pub fn tape(occurrence: Occurrence<'_>) -> Tape<'_> {
        occurrence
            .graph()
            .tape(occurrence.component(), Tape::default())
    }

    /// The name of the property that holds a reference, for use within a fault's words.
    pub fn holder(occurrence: Occurrence<'_>) -> String {
        Site::holder(Self::tape(occurrence), occurrence.reference.token)
    }

    pub fn is_new(&self, component: &Component) -> bool {
        let message = self.surface.graph().message(component);
        message.is_some_and(|message| message.turn == self.turn)
    }

    /// Whether a plain string may be meant to hold a node, which its catalog does not let us tell.
    pub fn is_mentioned(&self, node: NodeId) -> bool {
        self.mentioned
            .get_or_init(|| self.surface.mentioned())
            .contains(&node)
    }

    /// Whether an earlier turn has reported a fault of the surface as a whole.
    pub fn has_reported(&self, code: Code) -> bool {
        self.surface.reported.contains((code, 0, 0))
    }

    /// Reports a fault of the surface as a whole, or else of one of its components.
    pub fn report(
        &mut self,
        code: Code,
        component: Option<&Component>,
        is_excused: bool,
        words: impl FnOnce() -> Words,
    ) {
        let key = (code, component.map_or(0, |component| component.node), 0);
        self.results.holding.push((Owner::Surface, key));
        self.results.has_surface_error |= self.findings.levels.rejects(code);
        if !is_excused {
            let place = component.map(|component| (component, component.id));
            self.tell(key, code.severity(), place, words);
        }
    }

    /// Says that the screen lacks a component, which `holder` refers to or which is its root.
    #[cold]
    pub fn lacks(
        &mut self,
        code: Code,
        node: Option<NodeId>,
        holder: Option<Occurrence<'_>>,
        words: impl FnOnce() -> Words,
    ) {
        let is_shown = |holder: Occurrence<'_>| {
            holder.is_through(Visibility::InTree, |node| self.may_show(node))
        };
        if self.findings.levels.rejects(code) && holder.is_none_or(is_shown) {
            let holes = &mut self.results.settled.holes;
            let reason = (holes.len() < WORDED_HOLES).then(|| Reason::new(code, &words()));
            holes.push((node, reason));
        }
    }

    /// Has the next turn that changes the surface check a reference again.
    pub fn look_again(&mut self, occurrence: Occurrence<'_>) {
        self.results
            .rechecks
            .push((occurrence.id, Recheck::NextTurn));
    }

    /// Reports a fault in a reference.
    #[cold]
    pub fn report_in(
        &mut self,
        occurrence: Occurrence<'_>,
        objection: Objection,
        words: impl FnOnce() -> Words,
    ) {
        let severity = objection.severity;
        if let Some(key) = self.weigh(occurrence, objection) {
            let place = (occurrence.component(), occurrence.reference.token);
            self.tell(key, severity, Some(place), words);
        }
    }

    /// Notes a fault in a reference, and gives its key if it is to be told now.
    fn weigh(&mut self, occurrence: Occurrence<'_>, objection: Objection) -> Option<FaultKey> {
        let Objection {
            code,
            severity,
            visibility,
            is_excused,
            reference,
        } = objection;
        let component = occurrence.component();
        let owner = Owner::Occurrence(component.node, occurrence.id);
        let number = reference.unwrap_or_else(|| occurrence.number());
        let key = (code, component.node, number);
        if !occurrence.is_through(visibility, |node| self.may_show(node)) {
            self.results
                .rechecks
                .push((occurrence.id, Recheck::OnShift));
            return None;
        }
        // What lies under a component that was to be replaced is left for a later turn.
        let notes = self.surface.notes();
        let is_current = |node| self.may_show(node) && !notes.has_id(occurrence.graph().name(node));
        if notes.has_any_id() && !occurrence.is_through(visibility, is_current) {
            if self.surface.reported.contains(key) {
                self.results.holding.push((owner, key));
            }
            self.results
                .rechecks
                .push((occurrence.id, Recheck::NextTurn));
            return None;
        }
        let when = if self.is_error(code, severity) {
            Recheck::NextTurn
        } else {
            Recheck::OnShift
        };
        self.results.rechecks.push((occurrence.id, when));
        self.results.holding.push((owner, key));
        (self.met.insert(key) && !is_excused).then_some(key)
    }

    /// A component that nothing holds is on the screen only if something unknown may hold it.
    fn may_show(&self, node: NodeId) -> bool {
        let surface = self.surface;
        surface.graph().is_held(node)
            || surface.root() == Some(node)
            || !surface.is_all_known()
            || (surface.has_root() && self.is_mentioned(node))
    }

    fn is_error(&self, code: Code, usual: Severity) -> bool {
        self.findings.levels.severity(code, usual) == Some(Severity::Error)
    }

    /// Lists a fault, unless it is a warning that was given before and has not been sent again.
    fn tell(
        &mut self,
        key: FaultKey,
        usual: Severity,
        place: Option<(&Component, Index)>,
        words: impl FnOnce() -> Words,
    ) {
        let (code, ..) = key;
        let is_sent_again = match place {
            Some((component, _)) => self.is_new(component),
            None => self.surface.has(Traits::REDRAWN),
        };
        let is_news =
            self.is_error(code, usual) || is_sent_again || !self.surface.reported.contains(key);
        if self.is_all_excused || !is_news {
            return;
        }
        self.findings
            .add_as(code, usual, place.map_or(0, |(_, token)| token), words);
        if let Some(finding) = self.findings.fresh.pop() {
            self.results
                .settled
                .found
                .push((place.map(|(component, _)| component.node), finding));
        }
    }
}

/// Runs the rules on what a turn has changed in a surface. `unchecked` is room to work in.
pub fn settle(
    surface: &mut Surface,
    grammar: &Grammar,
    turn: u64,
    is_all_excused: bool,
    findings: &mut Findings,
    unchecked: &mut Vec<OccurrenceId>,
) -> Settled {
    unchecked.clear();
    if !surface.passes_glance(
        #[inline(always)]
        |sight| run::doubts(findings, grammar, sight),
    ) {
        surface.take_unchecked(unchecked);
        unchecked.sort_unstable();
    }
    let checks_whole = surface.needs_whole_check || surface.has(Traits::REDRAWN);
    let mut end = TurnEnd {
        surface,
        grammar,
        turn,
        findings,
        is_all_excused,
        mentioned: OnceCell::new(),
        met: HashSet::new(),
        results: Results::default(),
    };
    if checks_whole {
        run::surface_at_end(&mut end);
    }
    let screen = end.surface.last_screen();
    for &id in &*unchecked {
        if let Some(occurrence) = screen.occurrence(id) {
            run::reference_at_end(&mut end, occurrence);
        }
    }
    let results = end.results;
    surface.release_checked(unchecked, checks_whole);
    for (owner, key) in results.holding {
        surface.reported.add(owner, key);
    }
    for (id, when) in results.rechecks {
        surface.recheck(id, when);
    }
    surface.needs_whole_check = results.has_surface_error;
    results.settled
}
