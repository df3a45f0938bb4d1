//! Salvage of a well-formed message: all that is sound stays, and what is not is dropped or has a stand-in.
//!
//! It goes in rounds, and the gate judges the whole message after each. The first takes each component alone. Later
//! ones deal with what only the surface can show, such as a cycle, and each takes a component one step further down:
//! from itself to a container, to a text, to nothing.

use std::{collections::BTreeMap, ops::Range};

use hashbrown::HashMap;

use super::{Draft, Plan, Supply, Trial, Workshop, children::Children, draft::Splice};
use crate::{
    dialect::Operation,
    fault::{Code, Debt, Finding, Owed, Reason, wording::words},
    json::{Index, Tape},
    protocol::Site,
    sort,
};

/// What is to be judged next.
pub enum Step {
    Edited(Draft),
    /// The same message, once its surface has been deleted.
    Restart,
    /// Nothing of it can be forwarded.
    GiveUp,
}

/// How much of a component is left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Itself,
    Container,
    Leaf,
}

/// The salvage of one message, from round to round.
#[derive(Default)]
pub struct Salvage {
    has_begun: bool,
    /// The ids that have stand-ins.
    levels: BTreeMap<Vec<u8>, Level>,
    debts: Vec<Debt>,
    /// A component has been left out whose id is not known.
    pub has_lost_ids: bool,
    /// A new surface has been left without its data.
    pub has_lost_data: bool,
}

/// One round on one draft.
struct Round<'a, 'w> {
    salvage: &'a mut Salvage,
    workshop: &'a mut Workshop<'w>,
    message: &'a Trial,
    supply: Supply<'w>,
    children: Children<'a>,
    cuts: Vec<Range<usize>>,
    splices: Vec<Splice>,
}

impl Salvage {
    pub fn round(&mut self, workshop: &mut Workshop<'_>, message: &Trial) -> Step {
        let view = message.view(workshop.grammar);
        let plans: Vec<_> = message.errors.iter().map(|it| Plan::of(it, view)).collect();
        if plans.contains(&Plan::Reject) {
            return Step::GiveUp;
        }
        if plans == [Plan::Restart] {
            return Step::Restart;
        }
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let mut round = Round {
            supply: Supply::new(workshop.grammar, message.envelope.catalog, message.tape()),
            salvage: self,
            workshop,
            message,
            children: Children::in_message(message),
            cuts: Vec::new(),
            splices: Vec::new(),
        };
        if is_first || message.errors.iter().any(|it| it.code == Code::DuplicateId) {
            round.each_component();
        }
        // An error that a component has alone may be the cause of one that the surface shows.
        let looks_at_surface = round.cuts.is_empty() && round.splices.is_empty();
        let mut at_fault: BTreeMap<Index, Vec<&Finding>> = BTreeMap::new();
        for (error, plan) in message.errors.iter().zip(plans) {
            match (
                Site::of(message.tape(), error.token).component_object(),
                plan,
            ) {
                (Some(component), _) => at_fault.entry(component).or_default().push(error),
                (None, Plan::Drop { key, is_owed, .. }) => {
                    round.drop_from_body(key, is_owed, error)
                }
                (None, _) => {}
            }
        }
        for (component, errors) in at_fault.into_iter().filter(|_| looks_at_surface) {
            round.replace(component, message, component, &errors);
        }
        round.finish()
    }

    pub fn into_debts(mut self) -> Vec<Debt> {
        for debt in &mut self.debts {
            if let Owed::Component { id } = &debt.owed {
                debt.is_shown = !self.levels.contains_key(id.as_bytes());
            }
        }
        self.debts
    }

    /// The ids of the components that have stand-ins, or that have been left out for want of one.
    pub fn replaced(&self) -> impl Iterator<Item = &[u8]> {
        self.levels.keys().map(Vec::as_slice)
    }

    pub fn has_replaced(&self, id: &[u8]) -> bool {
        self.levels.contains_key(id)
    }
}

fn reasons<'a>(errors: impl IntoIterator<Item = &'a Finding>) -> Vec<Reason> {
    let reason = |error: &Finding| Reason::new(error.code, &error.words);
    errors.into_iter().map(reason).collect()
}

impl Round<'_, '_> {
    fn finish(mut self) -> Step {
        if self.cuts.is_empty() && self.splices.is_empty() {
            return Step::GiveUp;
        }
        let draft = &self.message.parsed.draft;
        sort::by_key(&mut self.cuts, |cut| cut.start);
        self.splices.extend(draft.cuts(self.cuts));
        Step::Edited(draft.spliced(self.splices))
    }

    fn owe(&mut self, owed: Owed, written: Range<usize>, reasons: Vec<Reason>) {
        if !Debt::has_room(&self.salvage.debts) {
            return;
        }
        let tape = self.message.tape();
        let debt = Debt::new(owed, self.message.envelope.surface(tape));
        let debt = debt.quoting(&tape.text[written]).because(reasons);
        self.salvage.debts.push(debt);
    }

    fn owe_component(&mut self, component: Index, reasons: Vec<Reason>) {
        let tape = self.message.tape();
        let owed = match id_of(tape, component) {
            Some(id) => Owed::Component {
                id: tape.str(id).into_owned(),
            },
            None => Owed::Message { kind: None },
        };
        self.owe(owed, tape.span(component), reasons);
    }

    fn message_that(&self, operation: Operation) -> Owed {
        let kind = self.message.envelope.dialect.kind_for(operation);
        Owed::Message {
            kind: kind.map(str::to_owned),
        }
    }

    fn drop_from_body(&mut self, key: Index, is_owed: bool, error: &Finding) {
        let span = self.message.parsed.member_span(key);
        if is_owed {
            let holds_components = self.message.tape().says(key, b"components");
            self.salvage.has_lost_ids |= holds_components;
            self.salvage.has_lost_data |= !holds_components;
            let operation = if holds_components {
                Operation::Components
            } else {
                Operation::Data
            };
            self.owe(self.message_that(operation), span.clone(), reasons([error]));
        }
        self.cuts.push(span);
    }

    fn each_component(&mut self) {
        let message = self.message;
        let tape = message.tape();
        let rejects_twins = message.errors.iter().any(|it| it.code == Code::DuplicateId);
        let mut firsts = HashMap::new();
        for component in message.components() {
            let id = id_of(tape, component).filter(|_| rejects_twins);
            let first = id.map_or(component, |id| {
                *firsts.entry(tape.bytes(id)).or_insert(component)
            });
            if first == component {
                self.alone(component);
                continue;
            }
            self.cuts.push(tape.span(component));
            if tape.raw(first) != tape.raw(component) {
                let words = words(
                    "An earlier component has this id too, and only that one is shown.",
                    "Give this one an id of its own, and send its parent again with that id.",
                );
                let owed = Owed::Message { kind: None };
                self.owe(
                    owed,
                    tape.span(component),
                    vec![Reason::new(Code::DuplicateId, &words)],
                );
            }
        }
    }

    /// Salvages a component from the errors that it has whatever the surface holds.
    fn alone(&mut self, component: Index) {
        let message = self.message;
        let written = message.parsed.value(component);
        let Some(first) = self.workshop.judge_alone(message, &written) else {
            return;
        };
        let Some(object) = first
            .components()
            .next()
            .filter(|_| !first.errors.is_empty())
        else {
            return;
        };
        match self.without_faulty_keys(&first) {
            Some((kept, is_owed)) => {
                self.splices.push((message.tape().span(component), kept));
                if is_owed {
                    self.owe_component(component, reasons(&first.errors));
                }
            }
            None => self.replace(component, &first, object, &Vec::from_iter(&first.errors)),
        }
    }

    /// The component of a small message if dropping keys makes it valid, and whether any of them is owed.
    fn without_faulty_keys(&mut self, first: &Trial) -> Option<(Draft, bool)> {
        let mut is_any_owed = false;
        let mut later = None;
        loop {
            let trial = later.as_ref().unwrap_or(first);
            if trial.errors.is_empty() {
                return Some((trial.parsed.value(trial.components().next()?), is_any_owed));
            }
            let mut spans = Vec::new();
            for error in &trial.errors {
                let Plan::Drop { key, is_owed, .. } =
                    Plan::of(error, trial.view(self.workshop.grammar))
                else {
                    return None;
                };
                is_any_owed |= is_owed;
                spans.push(trial.parsed.member_span(key));
            }
            sort::by_key(&mut spans, |span| span.start);
            let draft = &trial.parsed.draft;
            let draft = draft.spliced(draft.cuts(spans));
            later = Some(match later {
                None => self.workshop.judge(draft)?,
                Some(_) => self.workshop.try_out(draft)?,
            });
        }
    }

    /// Puts the next stand-in in a component's place. `errors` are in `trial`, where it is at `object`.
    fn replace(&mut self, component: Index, trial: &Trial, object: Index, errors: &[&Finding]) {
        let message = self.message;
        let span = message.tape().span(component);
        let Some(id) = id_of(trial.tape(), object) else {
            self.salvage.has_lost_ids |= trial.tape().raw(object).contains(&b'{');
            self.owe_component(component, reasons(errors.iter().copied()));
            return self.cuts.push(span);
        };
        let name = trial.tape().bytes(id).into_owned();
        let level = self
            .salvage
            .levels
            .get(&name)
            .copied()
            .unwrap_or(Level::Itself);
        if level == Level::Itself {
            self.owe_component(component, reasons(errors.iter().copied()));
        }
        if level == Level::Itself && self.workshop.probe.was_sound(&name) {
            return self.cuts.push(span);
        }
        let candidates = self.candidates(trial, object, id, errors);
        for (new_level, text) in candidates.into_iter().filter(|(new, _)| *new > level) {
            let draft = message.parsed.draft.new_text(span.start, text);
            let trial = self.workshop.judge_alone(message, &draft);
            if trial.is_some_and(|trial| trial.errors.is_empty()) {
                self.salvage.levels.insert(name, new_level);
                return self.splices.push((span, draft));
            }
        }
        self.salvage.levels.insert(name, Level::Leaf);
        self.cuts.push(span);
    }

    /// The stand-ins for a component, from the one that keeps most.
    fn candidates(
        &self,
        trial: &Trial,
        object: Index,
        id: Index,
        errors: &[&Finding],
    ) -> Vec<(Level, Vec<u8>)> {
        let tape = trial.tape();
        let id = tape.raw(id);
        let mut candidates = Vec::new();
        let is_faulty = |token: Index| {
            errors.iter().any(|error| {
                error.token == token && matches!(error.code, Code::Cycle | Code::DanglingChild)
            })
        };
        let tokens = object..tape.token(object).next;
        let template = tokens.clone().find(|&at| is_template(tape, at));
        if let Some(template) = template.filter(|_| !tokens.clone().any(is_faulty)) {
            candidates.extend(self.supply.holding_as_written(id, tape.raw(template)));
        }
        let children: Vec<_> = self
            .children
            .of(trial, object)
            .filter(|&child| !is_faulty(child))
            .map(|child| tape.raw(child))
            .filter(|child| *child != id)
            .collect();
        if !children.is_empty() {
            candidates.extend(self.supply.holding(id, &children));
        }
        let containers = candidates.into_iter().map(|text| (Level::Container, text));
        let leaf = self.supply.leaf(id).map(|text| (Level::Leaf, text));
        containers.chain(leaf).collect()
    }
}

fn id_of(tape: Tape<'_>, component: Index) -> Option<Index> {
    tape.string_member(component, b"id")
}

/// Whether a value repeats a component for each row of a list.
fn is_template(tape: Tape<'_>, value: Index) -> bool {
    let template = tape.member(value, b"template").unwrap_or(value);
    tape.string_member(template, b"componentId").is_some()
}
