//! The end of a turn, for each surface that it has touched.

use super::{
    Judge,
    holes::{self, Hole},
    locate,
    outlet::Outlet,
    transaction::Transaction,
};
use crate::{
    fault::{
        Code, Debt, Fault, Owed, Position, Remedy, Severity,
        wording::{quote, words},
    },
    rules, sort,
    state::{OccurrenceId, SurfaceId, Traits},
};

/// A stand-in for the root may bring children that are missing onto the screen.
const FILLINGS: usize = 2;

/// Publishes the faults that were only "not yet" until now, sends stand-ins, and under hold keeps the turn or undoes it.
pub fn end_turn(judge: &mut Judge, outlet: &mut Outlet, end: Position, is_cut: bool) {
    // What is sent from here on comes after the faults that explain it.
    outlet.set_waiting(true);
    outlet.may_cancel = false;
    let mut faults = Vec::new();
    let mut unchecked = Vec::new();
    let mut touched = judge.conversation().take_touched();
    let mut changed = touched.clone();
    changed.retain(|&id| {
        let surface = &judge.transaction.conversation[id];
        surface.has(Traits::CHANGED) && surface.exists()
    });
    let mut holed = Vec::new();
    for &id in &changed {
        if judge.options().holds() {
            judge.conversation().mark_inputs(id);
        }
        let (mut found, holes) = settle(judge, id, end, &mut unchecked);
        if !holes.is_empty() && judge.options().salvages() {
            holed.push((judge.conversation()[id].name(), id, holes, found));
        } else {
            faults.append(&mut found);
        }
    }
    // A rejected message touches its surface too, so the order of touching would show in what is sent.
    sort::by(&mut holed, |a, b| a.0.cmp(&b.0));
    for (_, id, holes, mut found) in holed {
        fill(judge, outlet, id, holes, end, &mut found);
        faults.append(&mut found);
    }
    holes::rejoin(judge, outlet, end);
    if !outlet.has_forwarded_none() {
        outlet.ledger.review(judge.conversation());
    }
    if !judge.options().holds() {
        faults.extend(standing(judge, outlet, end));
    }
    publish(faults, outlet);
    if judge.options().holds() {
        touched = end_hold(judge, outlet, touched, is_cut);
    }
    outlet.flush();
    outlet.set_waiting(false);
    outlet.summary.blank_surfaces = end_surfaces(judge, &touched);
    outlet.ledger.turn += 1;
}

fn settle(
    judge: &mut Judge,
    id: SurfaceId,
    end: Position,
    unchecked: &mut Vec<OccurrenceId>,
) -> (Vec<Fault>, Vec<Hole>) {
    let grammar = judge.reader.catalogs.grammar(judge.dialect());
    let Transaction {
        conversation,
        findings,
        ..
    } = &mut judge.transaction;
    let turn = conversation.turn;
    let is_all_excused = conversation.has_unreadable;
    let mut faults = Vec::new();
    let mut holes = Vec::new();
    findings.reset();
    conversation.settle(id, |surface| {
        let settled = rules::settle(surface, grammar, turn, is_all_excused, findings, unchecked);
        for late in settled.found {
            faults.push(locate::late(late, surface, turn, end));
        }
        if let Some(unlisted) = findings.unlisted {
            faults.push(Fault {
                surface: Some(surface.name()),
                ..locate::unlisted(unlisted, end)
            });
        }
        holes = settled.holes;
    });
    (faults, holes)
}

/// Fills a surface's holes, and adds to its faults those that the stand-ins bring onto the screen.
#[cold]
fn fill(
    judge: &mut Judge,
    outlet: &mut Outlet,
    id: SurfaceId,
    mut holes: Vec<Hole>,
    end: Position,
    faults: &mut Vec<Fault>,
) {
    for _ in 0..FILLINGS {
        if holes.is_empty() || !holes::fill(judge, outlet, id, holes, end) {
            return;
        }
        let remedy = judge.options().remedy(Remedy::StandIn, true);
        for fault in faults.iter_mut() {
            let is_hole = matches!(
                fault.code,
                Code::DanglingChild | Code::MissingRoot | Code::LimitExceeded
            );
            if is_hole && fault.is_error() {
                fault.remedy = Some(remedy);
            }
        }
        let (mut found, more) = settle(judge, id, end, &mut Vec::new());
        found.retain(|new| {
            !faults
                .iter()
                .any(|old| (old.code, old.start) == (new.code, new.start))
        });
        faults.append(&mut found);
        holes = more;
    }
}

/// The errors of earlier turns whose marks are still on a surface that this one has changed.
fn standing(judge: &Judge, outlet: &Outlet, end: Position) -> Vec<Fault> {
    let conversation = &judge.transaction.conversation;
    let fault = |debt: &Debt| {
        let Owed::Component { id } = &debt.owed else {
            return None;
        };
        let surface = &conversation[conversation.find(debt.surface.as_ref()?.as_bytes())?];
        let stands = debt.turn < outlet.ledger.turn && surface.has(Traits::CHANGED);
        let reason = debt
            .reasons
            .first()
            .filter(|_| stands && surface.has_component(id.as_bytes()))?;
        let message = format!("{} is still owed: {}", quote(id), reason.message);
        let words = words(message, reason.hint.clone().unwrap_or_default());
        Some(Fault {
            surface: debt.surface.clone(),
            component: Some(id.clone()),
            remedy: Some(Remedy::Standing),
            ..Fault::at(end, reason.code?, Severity::Error, words)
        })
    };
    let debts = outlet.ledger.debts.iter();
    debts
        .filter(|_| judge.options().salvages())
        .filter_map(fault)
        .collect()
}

fn publish(mut faults: Vec<Fault>, outlet: &mut Outlet) {
    sort::by(&mut faults, |a, b| {
        (a.start, &a.surface, &a.message).cmp(&(b.start, &b.surface, &b.message))
    });
    for fault in faults {
        // Stopping would save nothing now, and a late warning is given only once.
        outlet.stopped_at = None;
        if fault.is_error() && fault.remedy.is_none() {
            outlet.publish_owing(fault, Owed::Message { kind: None });
        } else {
            outlet.publish(fault);
        }
    }
    outlet.stopped_at = None;
}

/// Keeps or undoes a turn that was held, and gives the surfaces that are then to be ended.
fn end_hold(
    judge: &mut Judge,
    outlet: &mut Outlet,
    touched: Vec<SurfaceId>,
    is_cut: bool,
) -> Vec<SurfaceId> {
    for id in touched {
        judge.conversation().touch(id);
    }
    let has_messages = outlet.summary.messages > 0;
    let is_retry = judge.transaction.resends.is_some();
    if has_messages && is_retry {
        outlet.expect_whole_answer();
    }
    if outlet.ledger.has_new() || (is_cut && has_messages) {
        judge.conversation().take_back();
        judge.reader.stream = judge.stream_before_turn;
        outlet.withhold(is_retry);
    } else if has_messages {
        judge.conversation().commit();
        outlet.ledger.clear();
    }
    let limits = judge.options().limits;
    let conversation = judge.conversation();
    for id in conversation.take_touched() {
        conversation.tidy(id, &limits);
    }
    conversation.take_touched()
}

/// Gives the ids of those that are blank.
fn end_surfaces(judge: &mut Judge, touched: &[SurfaceId]) -> Vec<String> {
    let Transaction {
        conversation,
        options,
        staged,
        awaited,
        ..
    } = &mut judge.transaction;
    let mut blank = Vec::new();
    for &id in touched {
        if conversation[id].is_blank() {
            blank.push(conversation[id].name());
        }
        conversation.end_turn_of(id, options.continued);
    }
    conversation.end_turn();
    awaited.clear();
    // The room that an unusually large message took is given back.
    staged.shrink_to(64);
    judge.reader.stream.end_turn();
    judge.stream_before_turn = judge.reader.stream;
    blank.sort_unstable();
    blank
}
