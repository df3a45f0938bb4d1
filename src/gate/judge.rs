//! Follows one message from its first token to its outcome.

use std::sync::Arc;

use super::{
    Event, Options, locate,
    transaction::{Outcome, Transaction},
};
use crate::{
    catalog::{Catalogs, Grammar},
    dialect::Dialect,
    fault::{Fault, Finding, Position, Remedy, Severity},
    json::Tape,
    mend::{Draft, Parsed, Plan, Trial},
    protocol::{Reader, StreamDialect, View},
    state::{Conversation, Surface},
};

#[derive(Debug)]
pub struct Judge {
    /// Says what the message does.
    pub reader: Reader,
    /// Does it, and has the rules check it.
    pub transaction: Transaction,
    /// The message has had an error that salvage can do nothing about.
    pub is_lost: bool,
    /// What to go back to if the turn is undone.
    pub stream_before_turn: StreamDialect,
}

impl Judge {
    pub fn new(catalogs: Catalogs, mut options: Options) -> Self {
        options.stateless |= catalogs.is_plain();
        let max_nesting = options.limits.nesting as usize;
        Self {
            reader: Reader::new(catalogs, options.protocol, options.stateless, max_nesting),
            transaction: Transaction::new(options),
            is_lost: false,
            stream_before_turn: StreamDialect::default(),
        }
    }

    pub fn options(&self) -> &Options {
        &self.transaction.options
    }

    pub fn conversation(&mut self) -> &mut Conversation {
        &mut self.transaction.conversation
    }

    pub fn is_a2ui(&self) -> bool {
        !self.reader.catalogs.is_plain()
    }

    /// The stream's dialect, or the usual one while it has shown none.
    pub fn dialect(&self) -> Dialect {
        self.reader.dialect().unwrap_or(Dialect::V0_9)
    }

    /// Where the message starts.
    pub fn origin(&self) -> Position {
        self.transaction.origin
    }

    pub fn open(&mut self, origin: Position) {
        self.reader.open();
        self.transaction.open(origin);
        self.is_lost = false;
    }

    /// Judges the tokens that are new.
    #[inline(always)]
    pub fn advance(&mut self, tape: Tape<'_>) {
        self.reader
            .advance(tape.text, tape.tokens, &mut self.transaction);
    }

    pub fn repeat_key(&mut self, tape: Tape<'_>) {
        self.reader
            .repeat_key(tape, tape.len() - 1, &mut self.transaction);
    }

    /// The message is complete, and has been judged to its last token.
    #[inline]
    pub fn finish(&mut self, tape: Tape<'_>) {
        self.reader.close(tape, &mut self.transaction);
    }

    #[inline]
    pub fn is_retry(&self) -> bool {
        self.transaction.resends.is_some()
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.transaction.findings.errors > 0
    }

    /// Keeps a message that is finished, unless it has errors.
    pub fn close(&mut self, tape: Tape<'_>) -> Outcome {
        self.end(tape, !self.has_errors())
    }

    /// Ends a message at a syntax fault.
    pub fn abandon(&mut self, tape: Tape<'_>, is_cut: bool) -> Outcome {
        self.reader.abandon(is_cut);
        self.end(tape, false)
    }

    fn end(&mut self, tape: Tape<'_>, is_valid: bool) -> Outcome {
        if self.options().stateless {
            return if is_valid {
                Outcome::Accepted
            } else {
                Outcome::Rejected
            };
        }
        let envelope = *self.reader.envelope();
        let outcome = self.transaction.close(tape, &envelope, is_valid);
        self.reader
            .stream
            .learn(&envelope, outcome != Outcome::Rejected);
        outcome
    }

    /// Forgets a value that has turned out to be a wrapper, or that is to be read again or not at all.
    pub fn dismiss(&mut self) -> Outcome {
        self.reader.abandon(false);
        // How far it was judged beyond its last piece depends on the chunks, so that leaves no trace.
        let Some(envelope) = self.transaction.dismiss() else {
            return Outcome::Rejected;
        };
        self.reader.stream.learn(&envelope, true);
        Outcome::PartlySent
    }

    /// Judges a message that is all at hand.
    pub fn judge_whole(&mut self, tape: Tape<'_>) -> Outcome {
        self.open(Position::START);
        self.advance(tape);
        self.finish(tape);
        self.close(tape)
    }

    /// Gives `None` for a draft that is not JSON, or that the limits would not let the model write.
    pub fn parse(&self, draft: Draft) -> Option<Parsed> {
        let limits = &self.options().limits;
        let fits = draft.text().len() <= limits.message_bytes as usize;
        Parsed::new(draft, limits.nesting as usize).filter(|_| fits)
    }

    pub fn surface(&mut self, id: &str) -> Option<&mut Surface> {
        let id = self.conversation().find(id.as_bytes())?;
        Some(&mut self.conversation()[id])
    }

    pub fn surface_of(&mut self, trial: &Trial) -> Option<&mut Surface> {
        self.surface(&trial.envelope.surface(trial.tape())?)
    }

    /// Judges a draft as a whole. It must then be closed or dismissed.
    pub fn try_out(&mut self, parsed: Parsed, origin: Position) -> Trial {
        let tape = parsed.tape();
        self.open(origin);
        self.transaction.may_split = false;
        self.advance(tape);
        for &key in &parsed.repeated_keys {
            self.reader.repeat_key(tape, key, &mut self.transaction);
        }
        self.finish(tape);
        let findings = self.transaction.findings.fresh.iter();
        let errors = findings.filter(|finding| finding.severity == Severity::Error);
        Trial {
            errors: errors.cloned().collect(),
            envelope: *self.reader.envelope(),
            parsed,
            children: self.transaction.child_tokens(),
        }
    }

    /// Judges a message of our own, and keeps it if it has no error.
    pub fn apply(&mut self, text: Vec<u8>, place: Position) -> Option<Trial> {
        let mut draft = Draft::default();
        draft.write(text);
        let origins = draft.origins(b"", place);
        let trial = self.try_out(self.parse(draft)?, place);
        self.transaction.findings.fresh.clear();
        self.transaction.origins = origins;
        if self.has_errors() {
            self.dismiss();
            return None;
        }
        (self.close(trial.tape()) == Outcome::Accepted).then_some(trial)
    }

    pub fn grammar(&self) -> &Arc<Grammar> {
        self.reader.catalogs.grammar(self.reader.envelope().dialect)
    }

    /// What will be done about a finding, as far as the tape showed when it was certain.
    fn remedy(&mut self, finding: &Finding, tape: Tape<'_>) -> Option<Remedy> {
        if finding.severity != Severity::Error {
            return None;
        }
        let envelope = self.reader.envelope();
        let is_named = envelope.surface_id.is_some_and(|id| id <= finding.known);
        let destination = self.transaction.destination.filter(|_| is_named);
        let is_withheld = destination.is_some_and(|it| it.is_withheld);
        let plan = if self.is_lost || is_withheld || !self.options().salvages() {
            Plan::Reject
        } else {
            let view = View {
                tape: tape.through(finding.known),
                grammar: self.grammar(),
                envelope,
            };
            Plan::of(finding, view)
        };
        self.is_lost = plan == Plan::Reject;
        Some(self.options().remedy(plan.remedy(), plan.owes()))
    }

    #[inline(always)]
    pub fn has_events(&self) -> bool {
        !self.transaction.findings.fresh.is_empty() || !self.transaction.ready.is_empty()
    }

    /// The faults and pieces that have come up, in order.
    #[cold]
    pub fn take_events(&mut self, tape: Tape<'_>) -> Vec<Event> {
        let origin = self.origin();
        let is_a2ui = self.is_a2ui();
        let mut events = Vec::new();
        let mut pieces = std::mem::take(&mut self.transaction.ready)
            .into_iter()
            .peekable();
        let findings = std::mem::take(&mut self.transaction.findings.fresh);
        for (at, finding) in findings.into_iter().enumerate() {
            while let Some(piece) = pieces.next_if(|piece| piece.findings_before <= at) {
                events.push(Event::Message(piece.message));
            }
            events.push(Event::Fault(Fault {
                remedy: self.remedy(&finding, tape),
                ..locate::finding(finding, tape, origin, is_a2ui)
            }));
        }
        events.extend(pieces.map(|piece| Event::Message(piece.message)));
        events
    }
}
