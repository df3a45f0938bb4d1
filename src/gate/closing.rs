//! The end of a message: it is forwarded as it is, handed to the mender, or rejected.
//!
//! A misplaced closer or a key under another name looks like several faults before it can be seen to be one slip. So
//! under repair the faults of a message are held until it ends, and are replaced if it can be mended.

use super::{
    Judge, Message, ledger, locate,
    mender::{Mended, Mender, Yield},
    outlet::Outlet,
    probe,
    transaction::Outcome,
    turn::Fate,
};
use crate::{
    fault::{Code, Debt, Fault, Owed, Reason, Remedy, Severity},
    frame::{Flaw, Framer, SyntaxFault},
    json::Tape,
    mend::{self, Draft, Parsed, Trimmed},
    rules::limit_exceeded,
};

pub struct Closing<'a> {
    pub framer: &'a mut Framer,
    pub judge: &'a mut Judge,
    pub outlet: &'a mut Outlet,
    /// The turn is ending for a reason of the provider's.
    pub is_cut: bool,
}

impl Closing<'_> {
    /// The message is well-formed.
    #[inline]
    pub fn close(&mut self) {
        let tape = self.framer.tape();
        let length = tape.span(0).end;
        self.judge.finish(tape);
        if self.judge.has_errors() || self.judge.is_retry() {
            return self.close_doubtful(length);
        }
        let outcome = self.judge.close(tape);
        self.publish_rest(length);
        if !matches!(outcome, Outcome::Accepted | Outcome::SentInPieces) {
            return self.reject(outcome, length);
        }
        if outcome == Outcome::Accepted && self.outlet.wants_messages() {
            let tape = self.framer.tape();
            let start = self.judge.origin().offset;
            let span = start..start + length as u64;
            let envelope = self.judge.reader.envelope();
            let message = Message::new(&tape.text[..length], span, tape, envelope);
            self.wait_for_children();
            self.outlet.forward(message);
        }
        self.outlet.conclude(Fate::Accepted);
    }

    /// It has errors, or may only say again what an earlier answer has.
    #[cold]
    fn close_doubtful(&mut self, length: usize) {
        let tape = self.framer.tape();
        for event in self.judge.take_events(tape) {
            self.outlet.pass(event);
        }
        let options = self.judge.options();
        let may_mend =
            options.repair || self.judge.is_retry() || (options.salvages() && !self.judge.is_lost);
        let parsed = may_mend.then(|| self.judge.parse(Draft::of(&tape.text[..length])));
        let Some(parsed) = parsed
            .flatten()
            .filter(|_| self.outlet.stopped_at.is_none())
        else {
            let outcome = self.judge.close(tape);
            self.publish_rest(length);
            return self.reject(outcome, length);
        };
        let mended = self.mend(parsed, length, length);
        self.hand_on(mended);
    }

    /// Under repair, the message has broken syntax, and was meant to be this long.
    #[cold]
    pub fn mend_or_break_off(&mut self, fault: SyntaxFault, length: usize) {
        let written = &self.framer.tape().text[..length];
        let draft = probe::mend_syntax(self.judge, written, self.framer.broken_may_be_cut());
        let draft = draft.filter(|_| !self.is_cut);
        let Some(parsed) = draft.and_then(|draft| self.judge.parse(draft)) else {
            return self.break_off(fault);
        };
        let known = self.framer.broken_known_at();
        let mut described = locate::syntax(fault, self.framer, self.judge, true);
        described.mark_repaired();
        described.known_at = self.judge.origin().offset + known as u64;
        self.outlet.take_held();
        self.judge.transaction.findings.unlisted = None;
        self.outlet.publish(described);
        let mended = self.mend(parsed, length, known);
        self.hand_on(mended);
        self.framer.pass_mended();
    }

    /// The message ends in a syntax fault.
    #[cold]
    pub fn break_off(&mut self, fault: SyntaxFault) {
        let mut described = locate::syntax(fault, self.framer, self.judge, true);
        let length = fault.known_at;
        // If the provider has said why the answer ends here, that is the fault.
        let is_told = !(self.is_cut && self.framer.has_ended());
        if let Some((trimmed, parsed)) = self.trim(fault.flaw) {
            let mended = self.mend_trimmed(parsed, &trimmed, fault, &described);
            let options = self.judge.options();
            described.remedy = Some(match mended.fate {
                Fate::Rejected => options.remedy(Remedy::Rejected, true),
                _ => options.remedy(Remedy::Trimmed, !trimmed.is_whole),
            });
            if is_told {
                self.outlet.publish(described);
            }
            return self.hand_on(mended);
        }
        let tape = self.framer.tape();
        let outcome = self.judge.abandon(tape, fault.flaw == Flaw::Truncated);
        self.publish_rest(length);
        described.remedy = Some(self.judge.options().remedy(Remedy::Rejected, true));
        if is_told {
            self.outlet.publish_in_message(described);
        }
        self.reject(outcome, length);
    }

    /// The turn has stopped within the message.
    pub fn stop(&mut self) {
        let outcome = self.judge.dismiss();
        self.reject(outcome, 0);
    }

    fn trim(&self, flaw: Flaw) -> Option<(Trimmed, Parsed)> {
        let options = self.judge.options();
        if !options.salvages()
            || self.outlet.stopped_at.is_some()
            || (self.judge.is_lost && !options.repair)
        {
            return None;
        }
        let trimmed = mend::trim(self.framer.tape(), self.judge.reader.envelope(), flaw)?;
        let parsed = self.judge.parse(trimmed.draft.clone())?;
        Some((trimmed, parsed))
    }

    fn mend_trimmed(
        &mut self,
        parsed: Parsed,
        trimmed: &Trimmed,
        fault: SyntaxFault,
        described: &Fault,
    ) -> Mended {
        let tape = self.framer.tape();
        let surface = self.judge.reader.envelope().surface(tape);
        let lost = &tape.text[trimmed.length..fault.known_at.max(trimmed.length)];
        let lost = lost.trim_ascii_start().strip_prefix(b",").unwrap_or(lost);
        let rest = Debt::new(Owed::Rest, surface.clone()).quoting(lost);
        let mut mended = self.mend(parsed, trimmed.length, fault.known_at);
        mended.fate = mended.fate.max(Fate::Salvaged);
        if !trimmed.is_whole {
            mended
                .results
                .push(Yield::Debt(rest.because([Reason::of(described)])));
            self.judge.conversation().has_unreadable |= fault.flaw == Flaw::Truncated;
            if let Some(surface) = surface.and_then(|id| self.judge.surface(&id)) {
                surface.notes_mut().add_all_ids();
            }
        }
        mended
    }

    /// Has the mender go on from a draft of the message's first `length` bytes, and publishes its faults.
    /// `known` bytes had to be read for that.
    fn mend(&mut self, parsed: Parsed, length: usize, known: usize) -> Mended {
        let origin = self.judge.origin();
        let unlisted = self.judge.transaction.findings.unlisted;
        let written = &self.framer.tape().text[..length];
        let mut mended = Mender::new(self.judge, written).run(parsed);
        let mut faults = std::mem::take(&mut mended.faults);
        let mut held = self.outlet.take_held();
        if mended.is_reread {
            held.retain(|fault| fault.start >= origin.offset + length as u64);
        } else {
            let told = || self.outlet.told.iter().chain(&held);
            let is_told = |it: &Fault| told().any(|told| told.start == it.start);
            faults.retain(|fault| unlisted.is_none() && !is_told(fault));
        }
        for fault in &mut faults {
            fault.known_at = origin.offset + known as u64;
        }
        for mut fault in held.into_iter().chain(faults) {
            mended.settle_remedy(&mut fault);
            self.outlet.publish_in_message(fault);
        }
        let is_mended = mended.fate == Fate::Accepted;
        let findings = &mut self.judge.transaction.findings;
        findings.unlisted = unlisted
            .map(|(count, worst)| (count, if is_mended { Severity::Warning } else { worst }));
        self.publish_rest(length);
        mended
    }

    fn hand_on(&mut self, mended: Mended) {
        if self.outlet.stopped_at.is_some() && mended.fate == Fate::Rejected {
            return self.reject(Outcome::Rejected, 0);
        }
        self.wait_for_children();
        for result in mended.results {
            match result {
                Yield::Message(message) => self.outlet.forward(message),
                Yield::Debt(debt) => self.outlet.ledger.add(debt),
            }
        }
        self.outlet.conclude(mended.fate);
    }

    /// The official v0.8 processor refuses a parent without its children, so it waits for them or their stand-ins.
    #[inline]
    fn wait_for_children(&mut self) {
        let has_room = self.outlet.waiting_bytes <= self.judge.options().limits.state_bytes;
        let awaits = self.judge.transaction.awaits_children();
        self.outlet.set_waiting(awaits && has_room);
        if !has_room && self.judge.options().holds() {
            self.overflow();
        }
    }

    /// A held turn keeps all that it has replaced, so it ends here.
    #[cold]
    fn overflow(&mut self) {
        let words = limit_exceeded::held(self.judge.options().limits.state_bytes);
        let origin = self.judge.origin();
        let fault = Fault {
            remedy: Some(Remedy::Held),
            ..Fault::at(origin, Code::LimitExceeded, Severity::Error, words)
        };
        self.outlet.publish_owing(fault, Owed::Rest);
        self.outlet.stopped_at = Some(origin.offset);
    }

    /// Publishes the faults that the message still has, and the count of those that were not listed.
    #[inline(always)]
    fn publish_rest(&mut self, length: usize) {
        let findings = &self.judge.transaction.findings;
        if self.judge.has_events() || findings.unlisted.is_some() {
            self.publish_findings(length);
        } else {
            self.outlet.release();
        }
    }

    #[cold]
    fn publish_findings(&mut self, length: usize) {
        let tape = self.framer.tape();
        for event in self.judge.take_events(tape) {
            self.outlet.pass(event);
        }
        self.outlet.release();
        if let Some(unlisted) = self.judge.transaction.findings.unlisted {
            let end = self.judge.origin().after(&tape.text[..length]);
            self.outlet.publish(locate::unlisted(unlisted, end));
        }
    }

    #[cold]
    fn reject(&mut self, outcome: Outcome, length: usize) {
        let told = &self.outlet.told;
        let debts = if self.outlet.stopped_at.is_some() {
            // How much was read after a stop depends on the chunks, so nothing of it is told.
            let errors = told.iter().filter(|fault| fault.is_error());
            let is_first = self.outlet.has_forwarded_none() && outcome != Outcome::PartlySent;
            let owed = if is_first { Owed::Answer } else { Owed::Rest };
            vec![Debt::new(owed, None).because(errors.map(Reason::of))]
        } else {
            let tape = self.framer.tape();
            let tape = Tape {
                text: &tape.text[..length],
                ..tape
            };
            let envelope = self.judge.reader.envelope();
            ledger::for_rejected(tape, envelope, told, outcome == Outcome::PartlySent)
        };
        for debt in debts {
            self.outlet.ledger.add(debt);
        }
        self.outlet.conclude(Fate::Rejected);
    }
}
