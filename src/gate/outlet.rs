//! The way out of the gate: every event is counted here, and may be held back or be the last.

use super::{
    Event, Message, Options, Summary, history::History, ledger::Ledger, places::Places, turn::Fate,
};
use crate::{
    dialect::Operation,
    fault::{Code, Debt, Fault, Owed, Reason},
};

#[derive(Debug)]
pub struct Outlet {
    events: Vec<Event>,
    pub summary: Summary,
    pub ledger: Ledger,
    /// Under repair and in a retry, the faults of the message being read.
    held: Option<Vec<Fault>>,
    /// The faults that have been published since that message began.
    pub told: Vec<Fault>,
    /// Whether messages must wait, and those that do.
    is_waiting: bool,
    waiting: Vec<Message>,
    pub waiting_bytes: u64,
    /// If the turn has stopped, how much of it had been read when it had its error.
    pub stopped_at: Option<u64>,
    /// Whether the turn stops at an error that leaves no hope for it.
    pub may_cancel: bool,
    pub history: History,
    pub places: Places,
    holds: bool,
    fails_fast: bool,
    is_faults_only: bool,
}

impl Outlet {
    pub fn new(options: &Options) -> Self {
        Self {
            events: Vec::new(),
            summary: Summary::default(),
            ledger: Ledger::with(Vec::new(), Vec::new()),
            held: options.repair.then(Vec::new),
            told: Vec::new(),
            is_waiting: options.holds(),
            waiting: Vec::new(),
            waiting_bytes: 0,
            stopped_at: None,
            may_cancel: false,
            history: History::default(),
            places: Places::default(),
            holds: options.holds(),
            fails_fast: options.fail_fast,
            is_faults_only: options.faults_only,
        }
    }

    #[inline]
    pub fn take_events(&mut self) -> Vec<Event> {
        if !self.is_faults_only {
            self.history.add(&self.events);
        }
        std::mem::take(&mut self.events)
    }

    /// Has the faults of each message wait for its end, or not.
    pub fn hold_faults(&mut self, holds: bool) {
        self.held = holds.then(Vec::new);
    }

    pub fn has_forwarded_none(&self) -> bool {
        self.summary.accepted + self.summary.salvaged == 0
    }

    /// Whether an error shows that the rest of the answer will be rejected as its first message is.
    fn is_hopeless(&self, fault: &Fault) -> bool {
        let is_of_all = matches!(fault.code, Code::BadVersion | Code::UnknownCatalog);
        is_of_all && fault.component.is_none() && self.has_forwarded_none()
    }

    /// Hands on prose, or an event from within a message.
    pub fn pass(&mut self, event: Event) {
        match event {
            Event::Fault(fault) => match &mut self.held {
                Some(held) => held.push(fault),
                None => self.publish_in_message(fault),
            },
            Event::Message(message) => self.forward(message),
            Event::Text(text) if text.is_empty() || self.is_faults_only => {}
            Event::Text(_) => self.events.push(event),
        }
    }

    /// Whether anything would be made of a message that has been accepted.
    #[inline]
    pub fn wants_messages(&self) -> bool {
        !self.is_faults_only || self.holds || !self.ledger.debts.is_empty()
    }

    /// Hands on a message that comes of one of the model's.
    pub fn forward(&mut self, message: Message) {
        self.ledger.pay(&message);
        self.send(message);
    }

    /// Hands on a message, which pays no debt.
    pub fn send(&mut self, mut message: Message) {
        if !self.places.is_empty() {
            message = message.placed(&self.places);
        }
        if self.is_waiting {
            self.waiting_bytes += message.as_str().len() as u64;
        }
        if self.is_faults_only {
            return;
        }
        if self.is_waiting {
            self.waiting.push(message);
        } else {
            self.events.push(Event::Message(message));
        }
    }

    /// Sends a message with all the components of its surface, in the place of those that wait with some of them.
    pub fn send_in_place(&mut self, whole: Message) {
        match self.take_back_components(whole.surface().unwrap_or_default()) {
            Some(place) => self.waiting.insert(place, whole.placed(&self.places)),
            None => self.send(whole),
        }
    }

    /// Drops the messages that wait with components of a surface, and gives the place that the last has left.
    pub fn take_back_components(&mut self, surface: &str) -> Option<usize> {
        let is_part = |message: &Message| {
            message.operation() == Some(Operation::Components) && message.surface() == Some(surface)
        };
        let later = self.waiting.iter().rev().position(is_part)?;
        self.waiting.retain(|message| !is_part(message));
        Some(self.waiting.len() - later)
    }

    /// Has messages wait from now on, or lets them go. Under hold they wait in any case.
    #[inline]
    pub fn set_waiting(&mut self, is_waiting: bool) {
        self.is_waiting = is_waiting || self.holds;
        if !self.is_waiting && !self.waiting.is_empty() {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        self.waiting_bytes = 0;
        let waiting = std::mem::take(&mut self.waiting);
        self.events.extend(waiting.into_iter().map(Event::Message));
    }

    /// In a retry, owes the answer again if the messages that wait are only a part of the one that was held back.
    pub fn expect_whole_answer(&mut self) {
        if !self.ledger.has_new() && self.ledger.is_only_a_part(&self.waiting) {
            let answer = Debt::new(Owed::Answer, None);
            self.ledger.add(
                answer.because([Reason {
                    code: None,
                    message:
                        "It left out parts of the answer before it, which were not applied either."
                            .to_owned(),
                    hint: None,
                }]),
            );
        }
    }

    /// Drops the messages that wait. The whole answer is then owed, and no other.
    pub fn withhold(&mut self, is_retry: bool) {
        let withheld = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let summary = &mut self.summary;
        summary.rejected = summary.messages;
        summary.accepted = 0;
        summary.salvaged = 0;
        self.ledger.owe_answer(&withheld, is_retry);
    }

    /// Hands on a fault that repair cannot take back.
    pub fn publish(&mut self, fault: Fault) {
        if let Some(fault) = self.places.fault(fault) {
            self.publish_placed(fault);
        }
    }

    /// The same for one that is placed in the model's text already.
    pub fn publish_placed(&mut self, fault: Fault) {
        if self.stopped_at.is_none() {
            let stops = self.fails_fast || (self.may_cancel && self.is_hopeless(&fault));
            self.stopped_at = (stops && fault.is_error()).then_some(fault.known_at);
            self.summary.count_fault(&fault);
            self.events.push(Event::Fault(fault));
        }
    }

    pub fn publish_in_message(&mut self, fault: Fault) {
        if self.stopped_at.is_none() {
            self.told.push(fault.clone());
        }
        self.publish(fault);
    }

    /// Publishes an error that is in no message, and for which something is owed.
    pub fn publish_owing(&mut self, fault: Fault, owed: Owed) {
        self.owe(&fault, owed);
        self.publish(fault);
    }

    pub fn owe(&mut self, fault: &Fault, owed: Owed) {
        if self.stopped_at.is_none() {
            let debt = Debt::new(owed, fault.surface.clone());
            self.ledger.add(debt.because([Reason::of(fault)]));
        }
    }

    /// Publishes the faults that were held.
    #[inline(always)]
    pub fn release(&mut self) {
        if self.held.is_some() {
            self.publish_held();
        }
    }

    #[inline(never)]
    fn publish_held(&mut self) {
        for fault in self.take_held() {
            self.publish_in_message(fault);
        }
    }

    #[inline]
    pub fn take_held(&mut self) -> Vec<Fault> {
        self.held.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Counts a message.
    #[inline]
    pub fn conclude(&mut self, fate: Fate) {
        self.summary.count_message(fate);
        self.told.clear();
    }
}
