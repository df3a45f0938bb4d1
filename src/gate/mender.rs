//! Takes a faulty message through repair and salvage, to what can be forwarded of it.
//!
//! Each draft is judged in full by the gate's own judge, against the conversation, and is rolled back if it still has
//! an error. So nothing is forwarded that the gate would not take from the model.

use std::{borrow::Cow, ops::Range};

use hashbrown::HashSet;

use super::{
    Event, Judge, Message, ledger, locate, probe,
    transaction::{Outcome, Transaction},
    turn::Fate,
};
use crate::{
    dialect::Operation,
    fault::{Debt, Fault, Position, Remedy},
    mend::{self, Draft, Parsed, Salvage, Step, Trial, Workshop},
    sort,
};

/// The most rounds of salvage.
const MAX_ROUNDS: usize = 8;

/// What has come of a message.
pub struct Mended {
    /// Those of the last drafts, and those of earlier ones that have been repaired, in the model's text.
    pub faults: Vec<Fault>,
    /// What to forward and what is then owed, in order.
    pub results: Vec<Yield>,
    pub fate: Fate,
    /// Whether the faults that were found as the message arrived no longer hold.
    pub is_reread: bool,
    /// The ids of the components that have stand-ins.
    replaced: HashSet<String>,
    kept: usize,
}

pub enum Yield {
    Message(Message),
    Debt(Debt),
}

impl Mended {
    /// For a fault that has been held until now, when it is known what has become of its component.
    pub fn settle_remedy(&self, fault: &mut Fault) {
        if fault.remedy == Some(Remedy::DroppedOrStandIn) {
            let id = fault.component.as_ref();
            let is_replaced = id.is_some_and(|id| self.replaced.contains(id));
            fault.remedy = Some(if is_replaced {
                Remedy::StandIn
            } else {
                Remedy::Dropped
            });
        }
    }
}

pub struct Mender<'a> {
    judge: &'a mut Judge,
    /// The message as the model wrote it.
    written: &'a [u8],
    origin: Position,
    /// The bytes of the components that have been sent as pieces, in order.
    sent: Vec<Range<usize>>,
    budget: usize,
    mended: Mended,
}

impl<'a> Mender<'a> {
    /// Undoes the message that the judge has open.
    pub fn new(judge: &'a mut Judge, written: &'a [u8]) -> Self {
        let pieces = judge.transaction.pieces.as_mut();
        let mut sent = pieces.map_or(Vec::new(), |pieces| std::mem::take(&mut pieces.sent));
        sort::by_key(&mut sent, |span| span.start);
        judge.dismiss();
        Self {
            origin: judge.origin(),
            judge,
            written,
            sent,
            budget: Workshop::budget_for(written.len()),
            mended: Mended {
                faults: Vec::new(),
                results: Vec::new(),
                fate: Fate::Accepted,
                is_reread: false,
                replaced: HashSet::new(),
                kept: 0,
            },
        }
    }

    /// `parsed` is the message, or what its syntax has been mended or trimmed to.
    pub fn run(mut self, parsed: Parsed) -> Mended {
        let repairs = if self.judge.options().repair {
            mend::MAX_PASSES
        } else {
            0
        };
        self.mend(parsed, repairs);
        let mut mended = self.mended;
        sort::by_key(&mut mended.faults, |fault| fault.start);
        mended
            .faults
            .dedup_by(|a, b| (a.start, &a.message) == (b.start, &b.message));
        if mended.kept > 0 {
            mended.fate = mended.fate.min(Fate::Salvaged);
        }
        mended
    }

    fn mend(&mut self, parsed: Parsed, repairs: u8) {
        let (trial, mut faults) = self.try_out(parsed);
        if let Some(parts) = self.without_resent(&trial) {
            self.judge.dismiss();
            self.mended.is_reread = true;
            self.mended.kept += usize::from(parts.is_empty());
            for part in parts {
                self.mend(part, repairs);
            }
            return;
        }
        if !self.judge.has_errors() {
            self.mended.faults.append(&mut faults);
            return self.keep(&trial);
        }
        self.judge.dismiss();
        if repairs > 0
            && let Some(parts) = self.repair(&trial)
        {
            return self.mend_repaired(parts, faults, repairs - 1);
        }
        self.mended.faults.extend(faults.iter().cloned());
        if !(self.judge.options().salvages() && self.salvage(&trial)) {
            self.reject(trial.parsed, &faults);
        }
    }

    /// Judges a draft, and leaves it open.
    fn try_out(&mut self, parsed: Parsed) -> (Trial, Vec<Fault>) {
        let origins = parsed.draft.origins(self.written, self.origin);
        let trial = self.judge.try_out(parsed, self.origin);
        let mut faults = Vec::new();
        for event in self.judge.take_events(trial.tape()) {
            if let Event::Fault(mut fault) = event {
                locate::unmend(&mut fault, self.origin, trial.tape().text, &origins);
                faults.push(fault);
            }
        }
        self.judge.transaction.origins = origins;
        (trial, faults)
    }

    fn in_workshop<T>(&mut self, trial: &Trial, work: impl FnOnce(&mut Workshop<'_>) -> T) -> T {
        let envelope = &trial.envelope;
        let surface = envelope.surface(trial.tape());
        probe::in_workshop(
            self.judge,
            envelope,
            surface.as_deref(),
            &mut self.budget,
            work,
        )
    }

    /// In a retry, what is new in a message that starts its surface or writes its data again.
    fn without_resent(&mut self, trial: &Trial) -> Option<Vec<Parsed>> {
        let Transaction {
            resends,
            conversation,
            ..
        } = &mut self.judge.transaction;
        let drafts = resends.as_mut()?.sift(trial, conversation)?;
        let parts = drafts.into_iter().map(|draft| self.judge.parse(draft));
        parts.collect()
    }

    fn repair(&mut self, trial: &Trial) -> Option<Vec<Parsed>> {
        let drafts = self.in_workshop(trial, |workshop| mend::repair(workshop, trial))?;
        drafts
            .into_iter()
            .map(|draft| self.judge.parse(draft))
            .collect()
    }

    /// Goes on with the messages that repair has made of one with these faults.
    fn mend_repaired(&mut self, parts: Vec<Parsed>, mut faults: Vec<Fault>, repairs: u8) {
        let first_fault = self.mended.faults.len();
        let kept = self.mended.kept;
        for part in parts {
            self.mend(part, repairs);
        }
        // A repair that the renderer never sees is none.
        if self.mended.kept == kept {
            self.mended.faults.truncate(first_fault);
            return self.mended.faults.append(&mut faults);
        }
        let later = &self.mended.faults[first_fault..];
        let stands = |fault: &Fault| {
            later
                .iter()
                .any(|it| it.is_error() && it.start == fault.start)
        };
        faults.retain(|fault| fault.is_error() && !stands(fault));
        faults.iter_mut().for_each(Fault::mark_repaired);
        self.mended.is_reread = true;
        self.mended.faults.splice(first_fault..first_fault, faults);
    }

    /// Tells whether anything could be kept.
    fn salvage(&mut self, first: &Trial) -> bool {
        let mut salvage = Salvage::default();
        let mut later = None;
        for _ in 0..MAX_ROUNDS {
            let trial = later.as_ref().unwrap_or(first);
            let draft = match self.in_workshop(trial, |workshop| salvage.round(workshop, trial)) {
                Step::Edited(draft) => Some(draft),
                Step::Restart => self.delete_surface(trial),
                Step::GiveUp => None,
            };
            let Some(parsed) = draft.and_then(|draft| self.judge.parse(draft)) else {
                return false;
            };
            let (trial, faults) = self.try_out(parsed);
            self.add_uncovered(faults, &salvage);
            if !self.judge.has_errors() {
                self.mended.fate = self.mended.fate.max(Fate::Salvaged);
                self.keep_salvaged(&trial, salvage);
                return true;
            }
            self.judge.dismiss();
            later = Some(trial);
        }
        false
    }

    /// Adds the faults of a salvaged draft that the model's errors had hidden, and that are not of our making.
    fn add_uncovered(&mut self, faults: Vec<Fault>, salvage: &Salvage) {
        let is_replaced = |id: &String| salvage.has_replaced(id.as_bytes());
        for fault in faults {
            let is_told = self
                .mended
                .faults
                .iter()
                .any(|told| told.start == fault.start);
            let is_in_component = fault.component.as_ref().is_some_and(|id| !is_replaced(id));
            if is_in_component && !is_told {
                self.mended.faults.push(fault);
            }
        }
    }

    /// Deletes the surface that a message would create again, and gives that message's draft.
    fn delete_surface(&mut self, create: &Trial) -> Option<Draft> {
        let id = String::from_utf8_lossy(create.tape().raw(create.envelope.surface_id?));
        let body = format!(r#"{{"surfaceId":{id}}}"#);
        let text = create.envelope.dialect.message(Operation::Delete, &body)?;
        let parsed = self.judge.parse(create.parsed.draft.new_text(0, text))?;
        let (delete, _) = self.try_out(parsed);
        self.keep(&delete);
        Some(create.parsed.draft.clone())
    }

    fn keep_salvaged(&mut self, trial: &Trial, salvage: Salvage) {
        self.keep(trial);
        self.note_losses(trial, &salvage);
        let replaced = salvage.replaced().map(String::from_utf8_lossy);
        self.mended.replaced.extend(replaced.map(Cow::into_owned));
        self.owe(salvage.into_debts());
    }

    /// One cause is one error, so what follows from a loss is excused as it is for a rejected message.
    fn note_losses(&mut self, trial: &Trial, salvage: &Salvage) {
        let Some(surface) = self.judge.surface_of(trial) else {
            return;
        };
        for id in salvage.replaced() {
            surface.notes_mut().add_id(id);
        }
        if salvage.has_lost_ids {
            surface.notes_mut().add_all_ids();
        }
        if salvage.has_lost_data {
            surface.notes_mut().add_path(b"");
        }
    }

    /// Closes the open draft, which has no error.
    fn keep(&mut self, trial: &Trial) {
        let tape = trial.tape();
        if self.judge.close(tape) != Outcome::Accepted {
            return self.owe_all(trial, &[]);
        }
        let keeps_together = trial.envelope.dialect.keeps_children_with_parents();
        if keeps_together && self.judge.options().salvages() && !trial.holds_its_children() {
            let surface = trial.envelope.surface(tape);
            self.judge.transaction.split.extend(surface);
        }
        let span = self.origin.offset..self.origin.offset + self.written.len() as u64;
        let message = self.without_pieces(trial).map(|draft| {
            let message = Message::new(draft.text(), span, tape, &trial.envelope);
            let is_whole = draft.text() == self.written;
            if is_whole { message } else { message.edited() }
        });
        self.mended.kept += 1;
        self.mended.results.extend(message.map(Yield::Message));
    }

    /// A draft without the components that the renderer has had already, unless there are no others.
    fn without_pieces(&self, trial: &Trial) -> Option<Draft> {
        let tape = trial.tape();
        let draft = &trial.parsed.draft;
        let was_sent = |span: &Range<usize>| {
            let origin = draft.origin(span.start);
            let found = self.sent.binary_search_by_key(&origin, |sent| sent.start);
            found.is_ok_and(|at| {
                self.written.get(self.sent[at].clone()) == Some(&tape.text[span.clone()])
            })
        };
        let spans = trial.components().map(|component| tape.span(component));
        let sent: Vec<_> = spans.filter(was_sent).collect();
        let is_all_sent = !sent.is_empty() && sent.len() == trial.components().count();
        (!is_all_sent).then(|| draft.spliced(draft.cuts(sent)))
    }

    /// Judges a draft for the last time, so that what it would have done is noted.
    fn reject(&mut self, parsed: Parsed, faults: &[Fault]) {
        let (trial, _) = self.try_out(parsed);
        self.judge.close(trial.tape());
        self.owe_all(&trial, faults);
    }

    fn owe_all(&mut self, trial: &Trial, faults: &[Fault]) {
        let tape = trial.tape();
        let is_partly_sent = !self.sent.is_empty();
        let debts = ledger::for_rejected(tape, &trial.envelope, faults, is_partly_sent);
        self.mended.fate = Fate::Rejected;
        self.owe(debts);
    }

    fn owe(&mut self, debts: Vec<Debt>) {
        self.mended
            .results
            .extend(debts.into_iter().map(Yield::Debt));
    }
}
