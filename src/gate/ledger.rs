//! The debts of a conversation, and how a rejected message becomes one.

use super::{Message, payment::Payment};
use crate::{
    dialect::Operation,
    fault::{Code, Debt, Fault, Owed, Reason},
    json::Tape,
    protocol::Envelope,
    state::Conversation,
};

/// Past this many debts, the model's text is not quoted.
const MAX_QUOTED: usize = 100;

#[derive(Debug)]
pub struct Ledger {
    pub debts: Vec<Debt>,
    /// While an answer is owed, the sound components and the data that were held back with it.
    pub withheld: Vec<Debt>,
    /// The turn that is being read.
    pub turn: u64,
}

impl Ledger {
    /// For a conversation that starts with these debts, which count as from the turn before.
    pub fn with(debts: Vec<Debt>, withheld: Vec<Debt>) -> Self {
        Self {
            debts,
            withheld,
            turn: 1,
        }
    }

    pub fn clear(&mut self) {
        self.debts.clear();
        self.withheld.clear();
    }

    pub fn add(&mut self, debt: Debt) {
        self.add_in(self.turn, debt);
    }

    /// Adds a debt that has come up between turns, or beside one, so that the next answer can pay it.
    pub fn add_from_outside(&mut self, debt: Debt) {
        self.add_in(self.turn - 1, debt);
    }

    fn add_in(&mut self, turn: u64, mut debt: Debt) {
        if self.debts.len() >= Debt::most_for(debt.surface.as_deref()) {
            debt = Debt::new(Owed::Rest, None);
        }
        if self.debts.len() >= MAX_QUOTED {
            debt.written = None;
            debt.reasons.truncate(1);
        }
        debt.turn = turn;
        let is_same = |old: &Debt| {
            let is_one = matches!(debt.owed, Owed::Component { .. }) || old.written == debt.written;
            is_one && old.owed == debt.owed && old.surface == debt.surface
        };
        match self.debts.iter().position(is_same) {
            Some(at) if self.debts[at].turn == turn || debt.reasons.is_empty() => {
                let old = self.debts.remove(at).because(debt.reasons);
                self.debts.insert(at, Debt { turn, ..old });
            }
            Some(at) => self.debts[at] = debt,
            None => self.debts.push(debt),
        }
    }

    /// Has this turn owe its whole answer, whose messages are held back, and no earlier turn owe anything.
    pub fn owe_answer(&mut self, messages: &[Message], is_retry: bool) {
        let turn = self.turn;
        self.debts.retain(|debt| debt.turn == turn);
        if !self.owes_answer() {
            let answer = Debt::new(Owed::Answer, None);
            self.debts.insert(0, Debt { turn, ..answer });
        }
        if is_retry && self.is_only_a_part(messages) {
            return;
        }
        self.withheld.clear();
        for message in messages {
            let room = Debt::most_for(message.surface()).saturating_sub(self.withheld.len());
            let payment = Payment::of(message);
            let is_sound = |owed: &Owed| !self.debts.iter().any(|debt| debt.owed == *owed);
            let parts = payment.contents().into_iter().take(room).filter(is_sound);
            let surface = message.surface().map(str::to_owned);
            let parts = Vec::from_iter(parts.map(|owed| Debt::new(owed, surface.clone())));
            self.withheld.extend(parts);
        }
    }

    /// Whether a retry leaves out data that was held back, or most of the components. A mended answer may well do
    /// without a few, and one that starts a surface is whole in itself.
    pub fn is_only_a_part(&self, messages: &[Message]) -> bool {
        let starts =
            |it: &Message| matches!(it.operation(), Some(Operation::Create | Operation::Begin));
        if messages.iter().any(starts) {
            return false;
        }
        let payments = Vec::from_iter(messages.iter().map(Payment::of));
        let is_left_out = |part: &&Debt| !payments.iter().any(|it| it.pays(part, true));
        let is_data = |part: &&Debt| matches!(part.owed, Owed::Data { .. });
        let (data, components): (Vec<_>, Vec<_>) = self.withheld.iter().partition(is_data);
        let left_out = components.iter().copied().filter(is_left_out).count();
        data.iter().any(is_left_out) || 2 * left_out > components.len()
    }

    /// Whether this turn owes its whole answer.
    pub fn owes_answer(&self) -> bool {
        let is_answer = |debt: &Debt| debt.owed == Owed::Answer && debt.turn == self.turn;
        self.debts.iter().any(is_answer)
    }

    pub fn has_new(&self) -> bool {
        self.debts.iter().any(|debt| debt.turn == self.turn)
    }

    /// Strikes out what a message of the model's has paid.
    #[inline]
    pub fn pay(&mut self, message: &Message) {
        if self.debts.is_empty() {
            return;
        }
        let payment = Payment::of(message);
        let turn = self.turn;
        // A write to one place stands for one update whose path was not known.
        let mut is_spent = false;
        self.debts.retain(|debt| {
            let is_paid = payment.pays(debt, debt.turn < turn);
            let has_no_path = matches!(&debt.owed, Owed::Data { path } if path.is_empty());
            if is_paid && has_no_path && !payment.is_for_all_data() {
                return std::mem::replace(&mut is_spent, true);
            }
            !is_paid
        });
    }

    /// Strikes out what the screen no longer needs, once a turn has changed it.
    pub fn review(&mut self, conversation: &Conversation) {
        let turn = self.turn;
        self.debts.retain(|debt| {
            let surface = debt.surface.as_ref();
            let surface = surface.and_then(|id| conversation.find(id.as_bytes()));
            let surface = surface.map(|id| &conversation[id]).filter(|it| it.exists());
            match (&debt.owed, surface) {
                (Owed::Component { id }, Some(surface)) => {
                    match surface.graph().find(id.as_bytes()) {
                        Some(node) => !surface.has_swapped_out(node),
                        None => debt.turn == turn,
                    }
                }
                (Owed::Rest | Owed::Answer, _) | (_, None) => debt.turn == turn,
                _ => true,
            }
        });
    }
}

/// What a rejected message leaves owed. The tape's text ends where the message does.
pub fn for_rejected(
    tape: Tape<'_>,
    envelope: &Envelope,
    faults: &[Fault],
    is_partly_sent: bool,
) -> Vec<Debt> {
    let errors = || faults.iter().filter(|fault| fault.is_error());
    let surface = envelope.surface(tape);
    let mut faulty = Vec::new();
    for component in envelope.components(tape) {
        let id = tape.string_member(component, b"id").map(|id| tape.str(id));
        let is_its = |fault: &&Fault| id.is_some() && fault.component.as_deref() == id.as_deref();
        if errors().any(|fault| is_its(&fault)) && faulty.len() < MAX_QUOTED {
            let span = tape.span(component);
            let is_open = tape.token(component).next > tape.len();
            let text = &tape.text[span.start..if is_open { tape.text.len() } else { span.end }];
            let reasons = Vec::from_iter(errors().filter(is_its).map(Reason::of));
            faulty.push((id.unwrap_or_default().into_owned(), text, reasons));
        }
    }
    let is_all_told = errors().all(|fault| fault.component.is_some());
    if is_partly_sent && envelope.shows_all_ids() && is_all_told {
        let debt = |(id, text, reasons)| {
            let debt = Debt::new(Owed::Component { id }, surface.clone());
            debt.quoting(text).because(reasons)
        };
        return faulty.into_iter().map(debt).collect();
    }
    let owed = match envelope
        .kind
        .filter(|it| it.dialects.contains(&envelope.dialect))
    {
        Some(kind) if kind.operation == Operation::Data => {
            // A path that is at fault is not the one that the next update will have.
            let is_wrong =
                |it: &Fault| it.property.as_deref() == Some("path") || it.code == Code::BadPath;
            let path = tape.string_member(envelope.body, b"path");
            let path = path.filter(|_| !errors().any(is_wrong));
            Owed::Data {
                path: path
                    .map(|path| tape.str(path).into_owned())
                    .unwrap_or_default(),
            }
        }
        kind => Owed::Message {
            kind: kind.map(|kind| kind.name.to_owned()),
        },
    };
    let texts: Vec<_> = faulty.iter().map(|(_, text, _)| *text).collect();
    let debt = match texts.is_empty() {
        true => Debt::new(owed, surface).quoting(tape.text),
        false => Debt::new(owed, surface).quoting(&texts.join(&b","[..])),
    };
    vec![debt.because(errors().map(Reason::of))]
}
