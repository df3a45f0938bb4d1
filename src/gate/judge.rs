//! Follows one message from its first token to its outcome.

use super::{
    Event, Options, locate,
    transaction::{Outcome, Transaction},
};
use crate::{
    catalog::Catalogs,
    dialect::Dialect,
    fault::Position,
    json::{Tape, Token},
    protocol::Reader,
    state::Conversation,
};

#[derive(Debug)]
pub struct Judge {
    /// Says what the message does.
    pub reader: Reader,
    /// Does it, and has the rules check it.
    pub transaction: Transaction,
}

impl Judge {
    pub fn new(catalogs: Catalogs, mut options: Options) -> Self {
        options.stateless |= catalogs.is_plain();
        let max_nesting = options.limits.nesting as usize;
        Self {
            reader: Reader::new(catalogs, options.protocol, options.stateless, max_nesting),
            transaction: Transaction::new(options),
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
    }

    /// Judges the tokens that are new.
    #[inline(always)]
    pub fn advance(&mut self, tape: Tape<'_>) {
        self.advance_through(tape.text, tape.tokens);
    }

    #[inline(never)]
    fn advance_through(&mut self, text: &[u8], tokens: &[Token]) {
        self.reader.advance(text, tokens, &mut self.transaction);
    }

    pub fn repeat_key(&mut self, tape: Tape<'_>) {
        self.reader.repeat_key(tape, &mut self.transaction);
    }

    /// Ends a message that is complete.
    pub fn close(&mut self, tape: Tape<'_>) -> Outcome {
        self.reader.close(tape, &mut self.transaction);
        self.end(tape, self.transaction.findings.errors == 0)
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
        self.close(tape)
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
        let mut pieces = self.transaction.ready.drain(..).peekable();
        for (at, finding) in self.transaction.findings.fresh.drain(..).enumerate() {
            while let Some(piece) = pieces.next_if(|piece| piece.findings_before <= at) {
                events.push(Event::Message(piece.message));
            }
            events.push(Event::Fault(locate::finding(
                finding, tape, origin, is_a2ui,
            )));
        }
        events.extend(pieces.map(|piece| Event::Message(piece.message)));
        events
    }
}
