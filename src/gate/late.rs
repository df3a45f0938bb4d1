//! The end of a turn, for each surface that it has touched.

use super::{Judge, locate, transaction::Transaction};
use crate::{
    fault::{Fault, Position},
    rules,
    state::Traits,
};

/// Gives the faults that were only "not yet" until now, and the ids of the blank surfaces.
pub fn end_turn(judge: &mut Judge, end: Position) -> (Vec<Fault>, Vec<String>) {
    let dialect = judge.dialect();
    let Transaction {
        conversation,
        findings,
        options,
        staged,
        ..
    } = &mut judge.transaction;
    let turn = conversation.turn;
    let is_all_excused = conversation.has_unreadable;
    let mut faults = Vec::new();
    let mut blank = Vec::new();
    let mut unchecked = Vec::new();
    for id in conversation.take_touched() {
        let surface = &conversation[id];
        if surface.has(Traits::CHANGED) && surface.exists() {
            let grammar = judge.reader.catalogs.grammar(dialect);
            findings.reset();
            conversation.settle(id, |surface| {
                let found = rules::settle(
                    surface,
                    grammar,
                    turn,
                    is_all_excused,
                    findings,
                    &mut unchecked,
                );
                faults.extend(
                    found
                        .into_iter()
                        .map(|late| locate::late(late, surface, turn, end)),
                );
                if let Some(unlisted) = findings.unlisted {
                    let surface = Some(surface.name());
                    faults.push(Fault {
                        surface,
                        ..locate::unlisted(unlisted, end)
                    });
                }
            });
        }
        blank.extend(conversation[id].is_blank().then(|| conversation[id].name()));
        conversation.end_turn_of(id, options.continued);
    }
    conversation.end_turn();
    // The room that an unusually large message took is given back.
    staged.shrink_to(64);
    judge.reader.stream.end_turn();
    faults.sort_by_cached_key(|fault| (fault.start, fault.surface.clone(), fault.message.clone()));
    blank.sort_unstable();
    (faults, blank)
}
