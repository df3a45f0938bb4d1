//! The debts of a conversation: how a rejected message becomes one, and what pays it.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::Message;
use crate::{
    dialect::Operation,
    fault::{Code, Debt, Fault, Owed, Reason},
    json::{Document, Index, Tape},
    protocol::{Envelope, path},
    state::Conversation,
};

/// Past this many debts, one more stands for all the rest.
const MAX_DEBTS: usize = 100;

#[derive(Debug)]
pub struct Ledger {
    pub debts: Vec<Debt>,
    /// The turn that is being read.
    pub turn: u64,
}

/// What a forwarded message holds, which is read only if a debt may turn on it.
struct Payment<'a> {
    message: &'a Message,
    document: OnceCell<Option<Document>>,
    ids: OnceCell<HashSet<String>>,
}

impl Ledger {
    /// For a conversation that starts with these debts, which count as from the turn before.
    pub fn with(debts: Vec<Debt>) -> Self {
        Self { debts, turn: 1 }
    }

    pub fn add(&mut self, mut debt: Debt) {
        if self.debts.len() >= MAX_DEBTS {
            debt = Debt::new(Owed::Rest, None);
        }
        debt.turn = self.turn;
        let is_same = |old: &Debt| {
            let is_one = matches!(debt.owed, Owed::Component { .. }) || old.written == debt.written;
            is_one && old.owed == debt.owed && old.surface == debt.surface
        };
        match self.debts.iter().position(is_same) {
            Some(at) if self.debts[at].turn == self.turn || debt.reasons.is_empty() => {
                let old = self.debts.remove(at).because(debt.reasons);
                self.debts.insert(
                    at,
                    Debt {
                        turn: self.turn,
                        ..old
                    },
                );
            }
            Some(at) => self.debts[at] = debt,
            None => self.debts.push(debt),
        }
    }

    /// Adds a debt that has come up between turns, or beside one, so that the next answer can pay it.
    pub fn add_from_outside(&mut self, debt: Debt) {
        self.turn -= 1;
        self.add(debt);
        self.turn += 1;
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
        let payment = Payment {
            message,
            document: OnceCell::new(),
            ids: OnceCell::new(),
        };
        let turn = self.turn;
        self.debts
            .retain(|debt| !payment.pays(debt, debt.turn < turn));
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

impl Payment<'_> {
    /// What a message was meant to hold can seldom be told, so any later answer's message of its kind will do.
    fn pays(&self, debt: &Debt, is_old: bool) -> bool {
        let message = self.message;
        if debt.surface.is_some() && debt.surface.as_deref() != message.surface() {
            return false;
        }
        let operation = message.operation();
        match &debt.owed {
            _ if operation == Some(Operation::Delete) && debt.surface.is_some() => true,
            Owed::Component { id } => self.ids().contains(id),
            Owed::Data { path } => self.writes_near(path, is_old),
            Owed::Message { kind: None } => is_old,
            Owed::Message { kind } => {
                kind.as_deref() == message.kind()
                    && (is_old || operation == Some(Operation::Create))
            }
            _ => false,
        }
    }

    fn body(&self) -> Option<(Tape<'_>, Index)> {
        let text = || self.message.as_str().as_bytes().to_vec();
        let document = self
            .document
            .get_or_init(|| Document::parse(text(), usize::MAX));
        let tape = document.as_ref()?.tape();
        Some((tape, tape.member(0, self.message.kind()?.as_bytes())?))
    }

    fn ids(&self) -> &HashSet<String> {
        let read = || {
            if !matches!(
                self.message.operation()?,
                Operation::Components | Operation::Create
            ) {
                return None;
            }
            let (tape, body) = self.body()?;
            let components = tape.items(tape.member(body, b"components")?);
            let ids = components.filter_map(|component| tape.string_member(component, b"id"));
            Some(ids.map(|id| tape.str(id).into_owned()).collect())
        };
        self.ids.get_or_init(|| read().unwrap_or_default())
    }

    /// Whether it writes to this path, or in a later answer, above or below it.
    fn writes_near(&self, owed: &str, is_old: bool) -> bool {
        let is_data = self.message.operation() == Some(Operation::Data);
        let Some((tape, body)) = is_data.then(|| self.body()).flatten() else {
            return false;
        };
        let written = tape.string_member(body, b"path").map(|it| tape.bytes(it));
        let written = written.unwrap_or_default();
        let mut pairs = path::segments(&written).zip(path::segments(owed.as_bytes()));
        let is_same = !owed.is_empty() && *written == *owed.as_bytes();
        is_same || (is_old && pairs.all(|(a, b)| a == b))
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
        if errors().any(|fault| is_its(&fault)) && faulty.len() < MAX_DEBTS {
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
