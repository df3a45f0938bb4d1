//! The way out of the gate: every event is counted here, and may be held back or be the last.

use super::{Event, Gate, Message, Verdict, feedback::Fate, judge::Judge, locate};
use crate::{
    fault::{Code, Fault},
    frame::Break,
    json::{Index, Tape},
    rules::{limit, syntax},
};

impl Judge {
    #[inline(always)]
    pub(super) fn has_events(&self) -> bool {
        !self.findings.fresh.is_empty() || !self.draft.pieces.is_empty()
    }

    /// The faults and pieces that have come up, in order.
    #[cold]
    pub(super) fn take_events(&mut self, tape: Tape<'_>) -> Vec<Event> {
        let (origin, is_a2ui, mut events) = (self.origin(), self.is_a2ui(), Vec::new());
        let mut pieces = self.draft.pieces.drain(..).peekable();
        for (at, finding) in self.findings.fresh.drain(..).enumerate() {
            while let Some((_, piece)) = pieces.next_if(|(after, _)| *after <= at) {
                events.push(Event::Message(piece));
            }
            events.push(Event::Fault(locate::finding(
                finding, tape, origin, is_a2ui,
            )));
        }
        events.extend(pieces.map(|(_, piece)| Event::Message(piece)));
        events
    }
}

impl Gate {
    #[inline]
    pub(super) fn pass_findings(&mut self, events: &mut Vec<Event>) {
        if self.judge.has_events() {
            self.judge
                .take_events(self.framer.tape())
                .into_iter()
                .for_each(|event| self.pass(event, events));
        }
    }

    /// Hands on an event from within a message.
    pub(super) fn pass(&mut self, event: Event, events: &mut Vec<Event>) {
        match event {
            Event::Fault(fault) if self.judge.options.repair => self.held.push(fault),
            Event::Fault(fault) => self.publish(fault, events),
            Event::Message(message) if !self.judge.options.faults_only => {
                self.sent_until = message.span().end;
                events.push(Event::Message(message));
            }
            _ => {}
        }
    }

    pub(super) fn publish(&mut self, fault: Fault, events: &mut Vec<Event>) {
        if !self.stopped {
            self.stopped = self.judge.options.fail_fast && fault.is_error();
            self.summary.count_fault(&fault);
            self.ledger.fault(&fault);
            events.push(Event::Fault(fault));
        }
    }

    #[inline]
    pub(super) fn release(&mut self, events: &mut Vec<Event>) {
        if !self.held.is_empty() {
            std::mem::take(&mut self.held)
                .into_iter()
                .for_each(|fault| self.publish(fault, events));
        }
    }

    pub(super) fn hand_on(&self, text: String, events: &mut Vec<Event>) {
        if !text.is_empty() && !self.judge.options.faults_only {
            events.push(Event::Text(text));
        }
    }

    /// Ends a message of `length` bytes.
    pub(super) fn conclude(
        &mut self,
        verdict: Verdict,
        message: Option<Message>,
        length: usize,
        events: &mut Vec<Event>,
    ) {
        self.release(events);
        let tape = self.framer.tape();
        if let Some((count, severity)) = self.judge.findings.unlisted {
            let end = self.judge.origin().after(&tape.text[..length]);
            self.publish(
                Fault::at(end, Code::LimitExceeded, severity, limit::unlisted(count)),
                events,
            );
        }
        let fate = match verdict {
            Verdict::Accepted | Verdict::SentInPieces => Fate::Applied,
            Verdict::Rejected
                if self
                    .judge
                    .draft
                    .facts
                    .progress
                    .is_some_and(|progress| progress.sent > 0) =>
            {
                Fate::Partly
            }
            Verdict::Rejected => Fate::Rejected,
        };
        self.summary.count_message(fate == Fate::Applied);
        let (facts, tape) = (&self.judge.draft.facts, self.framer.tape());
        // A mended message has tokens of its own, which agree with these up to its first change.
        let is_listed = |&id: &Index| {
            self.ledger.has_room(fate) && tape.string_member(facts.body, b"surfaceId") == Some(id)
        };
        let surface = facts.surface_id.filter(is_listed);
        let (kind, surface) = (
            facts.kind.map(|kind| kind.name),
            surface.map(|id| tape.bytes(id)),
        );
        self.ledger
            .message(self.summary.messages, kind, surface.as_deref(), fate);
        if let Some(message) = message {
            self.pass(Event::Message(message), events);
        }
    }

    #[cold]
    pub(super) fn describe_break(&mut self, fault: Break, in_message: bool) -> Fault {
        let (origin, tape) = (self.framer.origin(), self.framer.tape());
        let (code, words) = syntax::describe(
            fault.flaw,
            &tape.text[fault.start..fault.end],
            &self.judge.options.limits,
        );
        locate::syntax(
            fault,
            code,
            words,
            tape,
            origin,
            in_message && self.judge.is_a2ui(),
        )
    }
}
