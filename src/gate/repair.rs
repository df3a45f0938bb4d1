//! Repair: a broken message that has one valid reading is judged again in that reading.
//!
//! A misplaced closer looks like a fault of the schema before it looks like one of syntax, so under repair the faults
//! of a message are held until it ends.

use super::{
    Event, Gate, Message, Options, Verdict as Outcome,
    judge::Judge,
    locate,
    mend::{self, Reading, Verdict},
};
use crate::{
    fault::{Code, Level, Position, Severity},
    frame::Break,
    json::{Document, Tape},
};

impl Gate {
    /// Mends the first `length` bytes of a message that `fault` has broken, and tells whether it could.
    #[cold]
    pub(super) fn repair(&mut self, fault: Break, length: usize, events: &mut Vec<Event>) -> bool {
        let (text, nesting) = (
            &self.framer.tape().text[..length],
            self.judge.options.limits.nesting as usize,
        );
        let mut probe = self.probe();
        let may_be_cut = self.framer.wreck_may_be_cut();
        let found = mend::mend(text, nesting, may_be_cut, |tape| verdict(&mut probe, tape));
        let Some(Reading {
            text,
            inserted,
            untouched,
        }) = found.filter(|_| !self.is_cut)
        else {
            return false;
        };
        let Some(document) = Document::parse(text, nesting) else {
            return false;
        };
        let (tape, origin) = (document.tape(), self.judge.origin());
        let known_at = origin.offset + self.framer.certain_at() as u64;
        let sent = self.sent_until.min(origin.offset + untouched as u64);
        self.held.clear();
        let mut mended = self.describe_break(fault, true);
        (mended.severity, mended.repaired, mended.known_at) = (Severity::Warning, true, known_at);
        self.publish(mended, events);
        self.judge.dismiss();
        self.judge.open(origin);
        self.judge.draft.inserted = inserted.into();
        self.judge.advance(tape);
        // Pieces from before the first change have been sent already.
        self.judge
            .draft
            .pieces
            .retain(|(_, piece)| piece.span().end > sent);
        let outcome = self.judge.close(tape);
        for mut event in self.judge.take_events(tape) {
            if let Event::Fault(fault) = &mut event {
                locate::unmend(fault, origin, tape.text, &self.judge.draft.inserted);
                fault.known_at = known_at;
            }
            self.pass(event, events);
        }
        let end = origin.offset + (tape.text.len() - self.judge.draft.inserted.len()) as u64;
        let message =
            (outcome == Outcome::Accepted).then(|| Message::new(tape.text, origin.offset..end));
        self.conclude(outcome, message, length, events);
        true
    }

    /// A judge of what the schema alone allows.
    fn probe(&self) -> Judge {
        let Judge {
            catalogs,
            options,
            conversation,
            ..
        } = &self.judge;
        let mut alone = Options {
            stateless: true,
            protocol: options.protocol,
            limits: options.limits,
            levels: options.levels,
            ..Options::default()
        };
        _ = alone.levels.set(Code::UnknownCatalog, Level::Allow);
        let mut probe = Judge::new(catalogs.clone(), alone);
        (
            probe.conversation.dialect,
            probe.conversation.spelling_settled,
        ) = (conversation.dialect, conversation.spelling_settled);
        probe
    }
}

fn verdict(probe: &mut Judge, tape: Tape<'_>) -> Verdict {
    probe.open(Position::START);
    probe.advance(tape);
    let is_valid = probe.close(tape) == Outcome::Accepted;
    let is_stray = |code| {
        matches!(
            code,
            Code::UnknownProperty | Code::MisplacedProperty | Code::BadEnvelope
        )
    };
    let stray = probe
        .findings
        .fresh
        .drain(..)
        .find(|found| is_stray(found.code) && found.severity == Severity::Error);
    match stray {
        _ if is_valid => Verdict::Valid,
        Some(found) => Verdict::StrayKey(tape.token(found.token).start as usize),
        None => Verdict::Invalid,
    }
}
