//! The way out of the gate: every event is counted here, and may be held back or be the last.

use super::{
    Event, Judge, Options, Summary, Turn,
    feedback::{Fate, Ledger},
    locate,
    transaction::Outcome,
};
use crate::{
    carrier::Stop,
    fault::Fault,
    json::{Index, Tape},
};

#[derive(Debug)]
pub struct Outlet {
    events: Vec<Event>,
    pub summary: Summary,
    ledger: Ledger,
    /// Under repair, the faults of the message being read.
    held: Option<Vec<Fault>>,
    /// Where the last message or piece that was forwarded ends.
    pub sent_until: u64,
    /// Under fail-fast, how much of the turn had been read when it had its error.
    pub stopped_at: Option<u64>,
    fails_fast: bool,
    is_faults_only: bool,
}

impl Outlet {
    pub fn new(options: &Options) -> Self {
        Self {
            events: Vec::new(),
            summary: Summary::default(),
            ledger: Ledger::default(),
            held: options.repair.then(Vec::new),
            sent_until: 0,
            stopped_at: None,
            fails_fast: options.fail_fast,
            is_faults_only: options.faults_only,
        }
    }

    #[inline]
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Hands on prose, or an event from within a message.
    pub fn pass(&mut self, event: Event) {
        match event {
            Event::Fault(fault) => match &mut self.held {
                Some(held) => held.push(fault),
                None => self.publish(fault),
            },
            _ if self.is_faults_only => {}
            Event::Text(text) if text.is_empty() => {}
            Event::Text(_) => self.events.push(event),
            Event::Message(message) => {
                self.sent_until = message.span().end;
                self.events.push(Event::Message(message));
            }
        }
    }

    /// Hands on a fault that repair cannot take back.
    pub fn publish(&mut self, fault: Fault) {
        if self.stopped_at.is_none() {
            self.stopped_at = (self.fails_fast && fault.is_error()).then_some(fault.known_at);
            self.summary.count_fault(&fault);
            self.ledger.fault(&fault);
            self.events.push(Event::Fault(fault));
        }
    }

    /// Publishes the faults that were held.
    #[inline]
    pub fn release(&mut self) {
        for fault in self.take_held() {
            self.publish(fault);
        }
    }

    #[inline]
    pub fn take_held(&mut self) -> Vec<Fault> {
        self.held.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Counts a message. `written` is as much of it as the model wrote, which repair may have changed.
    pub fn conclude(&mut self, judge: &Judge, tape: Tape<'_>, outcome: Outcome, written: &[u8]) {
        // How much was read after a stop depends on the chunks.
        let stopped_at = self.stopped_at;
        let was_read = |token: Index| {
            stopped_at
                .is_none_or(|at| judge.origin().offset + u64::from(tape.token(token).end) <= at)
        };
        self.release();
        if let Some(unlisted) = judge.transaction.findings.unlisted {
            let end = judge.origin().after(written);
            self.publish(locate::unlisted(unlisted, end));
        }
        let fate = match outcome {
            Outcome::Accepted | Outcome::SentInPieces => Fate::Applied,
            Outcome::PartlySent => Fate::Partly,
            Outcome::Rejected => Fate::Rejected,
        };
        self.summary.count_message(fate == Fate::Applied);
        let envelope = judge.reader.envelope();
        let surface = envelope
            .surface_id
            .filter(|id| self.ledger.has_room(fate) && was_read(*id));
        let surface = surface.map(|id| tape.bytes(id));
        let kind = envelope.kind.filter(|_| was_read(envelope.body - 1));
        let kind = kind.map(|kind| kind.name);
        self.ledger
            .message(self.summary.messages, kind, surface.as_deref(), fate);
    }

    pub fn end_turn(
        &mut self,
        late_faults: Vec<Fault>,
        blank_surfaces: Vec<String>,
        stop: Stop,
        stopped_early: bool,
    ) -> Turn {
        // Stopping would save nothing now, and a late warning is given only once.
        for fault in late_faults {
            self.stopped_at = None;
            self.publish(fault);
        }
        if !stop.is_models_failure() {
            self.ledger.excuse_provider();
        }
        self.stopped_at = None;
        self.sent_until = 0;
        self.summary.blank_surfaces = blank_surfaces;
        Turn {
            events: self.take_events(),
            summary: std::mem::take(&mut self.summary),
            stop,
            ledger: std::mem::take(&mut self.ledger),
            stopped_early,
        }
    }
}
