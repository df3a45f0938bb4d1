//! Progressive output: components leave in messages of their own, as soon as they close.
//!
//! A piece is checked and kept as any small message would be. One that the surface cannot take yet,
//! as when a parent and a child swap places, stays staged and is tried with the others of its sort
//! when the body closes.

use std::{collections::BTreeSet, ops::Range};

use super::{Message, listener, transaction::Transaction};
use crate::{
    dialect::Operation,
    json::Index,
    protocol::{ComponentEnd, Envelope, View},
    state::SurfaceId,
};

/// How many components may be put off before the rest of the message waits too.
const MAX_PUT_OFF: usize = 64;

/// A piece that is ready to leave.
#[derive(Debug)]
pub struct Piece {
    pub message: Message,
    /// How many of the findings that have not been taken came before it.
    pub findings_before: usize,
}

/// Where progressive output stands within one message.
#[derive(Debug, Default)]
pub struct Pieces {
    /// The text that each piece starts with.
    opening: Vec<u8>,
    /// The first token of each staged component.
    objects: Vec<Index>,
    /// Components before this token have been dealt with, though the matcher may pass them again.
    next: Index,
    /// Those of them that were put off, and are due again since it has gone back.
    owed: BTreeSet<Index>,
    /// The envelope as it was when the last piece was sent.
    pub last_sent: Option<Envelope>,
    /// The bytes of each component that has been sent.
    pub sent: Vec<Range<usize>>,
}

impl Pieces {
    /// Begins to split a message at its first component, if it is one that can be split.
    pub fn begin(view: View<'_>) -> Option<Box<Self>> {
        let envelope = view.envelope;
        let can_split = envelope.operation() == Some(Operation::Components)
            && envelope.surface_id.is_some()
            && !envelope.is_guessed()
            && !envelope.dialect.keeps_children_with_parents();
        can_split.then(|| {
            Box::new(Self {
                opening: envelope.opening(view.tape),
                ..Self::default()
            })
        })
    }

    pub fn restart(&mut self) {
        self.owed.extend(self.objects.drain(..));
    }
}

/// A component has closed, and is the newest one staged.
#[inline(never)]
pub fn offer(transaction: &mut Transaction, view: View<'_>, component: ComponentEnd) {
    let (Some(pieces), Some(destination)) = (&mut transaction.pieces, transaction.destination)
    else {
        return;
    };
    let surface = destination.surface;
    let is_due = component.object >= pieces.next || pieces.owed.remove(&component.object);
    pieces.next = pieces.next.max(component.object + 1);
    let newest = pieces.objects.len();
    pieces.objects.push(component.object);
    let errors_before = if transaction.options.fail_fast {
        0
    } else {
        component.errors_before
    };
    if transaction.findings.errors > errors_before {
        note_unsent(transaction, surface, newest);
    } else if !is_due {
        transaction.unstage(surface, newest);
    } else if newest < MAX_PUT_OFF {
        let before = transaction.findings.checkpoint();
        if !send(transaction, view, surface, newest) {
            transaction.findings.rewind(before);
        }
    }
    if let Some(pieces) = &mut transaction.pieces {
        pieces.objects.truncate(transaction.staged.len());
    }
}

/// The body has closed.
pub fn send_the_rest(transaction: &mut Transaction, view: View<'_>) {
    let Some(destination) = transaction
        .destination
        .filter(|_| !transaction.staged.is_empty())
    else {
        return;
    };
    let is_barred = transaction.options.fail_fast && transaction.findings.errors > 0;
    if is_barred || !send(transaction, view, destination.surface, 0) {
        note_unsent(transaction, destination.surface, 0);
    }
    if let Some(pieces) = &mut transaction.pieces {
        pieces.objects.clear();
    }
}

fn note_unsent(transaction: &mut Transaction, surface: SurfaceId, first: usize) {
    // Fail-fast stops at the first error. How much is judged after it depends on the chunks.
    if !transaction.options.fail_fast {
        for id in transaction.staged_ids(surface, first) {
            transaction.conversation[surface].notes_mut().add_id(&id);
        }
    }
    transaction.unstage(surface, first);
}

/// Keeps and sends the staged components from `first` on, unless that would be a fault.
fn send(transaction: &mut Transaction, view: View<'_>, surface: SurfaceId, first: usize) -> bool {
    let objects = transaction
        .pieces
        .as_ref()
        .map_or(&[][..], |pieces| &pieces.objects[first..]);
    let (Some(&earliest), Some(&latest)) = (objects.first(), objects.last()) else {
        return false;
    };
    let errors = transaction.findings.errors;
    let mark = transaction.conversation.mark(surface);
    let end = view.tape.span(latest).end;
    let bytes = end.saturating_sub(transaction.text.len());
    if listener::admit(transaction, view, surface, bytes) {
        listener::define(transaction, view, surface, first);
        listener::check_change(transaction, view, surface, first, b"", earliest);
    }
    if transaction.findings.errors > errors {
        transaction.conversation.roll_back(mark);
        return false;
    }
    transaction.commit(view.tape, view.envelope, first, latest);
    transaction.staged.truncate(first);
    if let Some(destination) = &mut transaction.destination {
        destination.mark = transaction.conversation.mark(surface);
    }
    cut_out(transaction, view, first);
    true
}

/// Makes a message of the components that have just been kept.
fn cut_out(transaction: &mut Transaction, view: View<'_>, first: usize) {
    let Some(pieces) = &mut transaction.pieces else {
        return;
    };
    pieces.last_sent = Some(*view.envelope);
    let objects = &pieces.objects[first..];
    pieces
        .sent
        .extend(objects.iter().map(|&object| view.tape.span(object)));
    let span = view.tape.span(objects[0]).start..view.tape.span(objects[objects.len() - 1]).end;
    let mut text = Vec::with_capacity(pieces.opening.len() + view.tape.span(objects[0]).len() + 3);
    text.extend_from_slice(&pieces.opening);
    for (at, &object) in objects.iter().enumerate() {
        if at > 0 {
            text.push(b',');
        }
        text.extend_from_slice(view.tape.raw(object));
    }
    text.extend_from_slice(b"]}}");
    let offset = transaction.origin.offset;
    let span = offset + span.start as u64..offset + span.end as u64;
    transaction.ready.push(Piece {
        message: Message::new(&text, span, view.tape, view.envelope).edited(),
        findings_before: transaction.findings.fresh.len(),
    });
}
