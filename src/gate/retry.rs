//! What an [`Exchange`](crate::Exchange) asks of a gate, beyond what anyone can.

use serde_json::json;

use super::{Gate, Manner, Message, Resends};
use crate::{dialect::Operation, fault::Position};

impl Gate {
    pub(crate) fn is_in_turn(&self) -> bool {
        self.pipeline.has_begun()
    }

    /// The number that the debts of the next turn will have.
    pub(crate) fn turn_number(&self) -> u64 {
        self.pipeline.outlet.ledger.turn
    }

    /// Whether this turn has had a message so far, whole or not.
    pub(crate) fn has_met_message(&self) -> bool {
        let summary = &self.pipeline.outlet.summary;
        summary.messages + summary.errors > 0 || self.pipeline.judge.reader.is_open()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_in_message(&self) -> bool {
        self.pipeline.judge.reader.is_open()
    }

    pub(crate) fn manner(&self) -> Manner {
        self.pipeline.manner()
    }

    pub(crate) fn stopped_at(&self) -> Option<u64> {
        self.pipeline.outlet.stopped_at
    }

    /// Takes the screen as it is to be the one that was meant.
    pub(crate) fn forget_debts(&mut self) {
        let ledger = &mut self.pipeline.outlet.ledger;
        ledger.debts.clear();
        ledger.withheld.clear();
    }

    /// Says, for the next turn only, what it may repeat and whether it may be cancelled.
    pub(crate) fn begin_answer(&mut self, resends: Option<Resends>, may_cancel: bool) {
        self.pipeline.set_resends(resends.map(Box::new));
        self.pipeline.outlet.may_cancel = may_cancel;
    }

    /// Deletes a surface between turns, and gives the message that has the renderer do so.
    pub(crate) fn delete_surface(&mut self, id: &str) -> Option<Message> {
        let judge = &mut self.pipeline.judge;
        let body = json!({ "surfaceId": id }).to_string();
        let text = judge.dialect().message(Operation::Delete, &body)?;
        let trial = judge.apply(text.into(), Position::START)?;
        judge.conversation().commit();
        let message = Message::own(trial.tape().text, &trial, Position::START);
        self.pipeline.outlet.ledger.pay(&message);
        Some(message)
    }
}
