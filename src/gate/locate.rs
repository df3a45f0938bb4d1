//! Gives a finding its line, column, pointer and subject. None of this is worked out until a fault needs it.

use super::Judge;
use crate::{
    fault::{Code, Fault, Finding, Origins, Position, Severity, wording::capitalised},
    frame::{Flaw, Framer, SyntaxFault},
    json::Tape,
    protocol::Site,
    rules::{Flawed, LateFinding, limit_exceeded, run},
    state::Surface,
};

/// A finding in the message that starts at `origin`.
pub fn finding(finding: Finding, tape: Tape<'_>, origin: Position, a2ui: bool) -> Fault {
    let Finding {
        code,
        severity,
        token,
        known,
        mut words,
    } = finding;
    let tape = tape.through(known);
    let span = tape.span(token);
    let site = Site::of(tape, token);
    let subject = site.subject().filter(|_| a2ui);
    words.message = match subject {
        Some(subject) => format!("{subject}: {}", words.message),
        None => capitalised(&words.message),
    };
    let fault = Fault {
        end: origin.offset + span.end as u64,
        known_at: origin.offset
            + u64::from(tape.token(known).known_at()).min(tape.text.len() as u64),
        pointer: site.pointer(),
        property: site.top_key().or(words.key.take()),
        ..Fault::at(
            origin.after(&tape.text[..span.start]),
            code,
            severity,
            words,
        )
    };
    if a2ui { about(fault, &site) } else { fault }
}

fn about(fault: Fault, site: &Site<'_>) -> Fault {
    Fault {
        surface: site.surface(),
        component: site.component(),
        component_type: site.component_type(),
        ..fault
    }
}

/// The fault that counts those which came after the most that are listed.
pub fn unlisted((count, severity): (u64, Severity), end: Position) -> Fault {
    Fault::at(
        end,
        Code::LimitExceeded,
        severity,
        limit_exceeded::unlisted(count),
    )
}

/// A syntax fault. Within a message, it names the surface and component that were being read.
pub fn syntax(
    found: SyntaxFault,
    framer: &mut Framer,
    judge: &Judge,
    is_in_message: bool,
) -> Fault {
    let origin = framer.origin();
    let tape = framer.tape();
    let flawed = Flawed {
        flaw: found.flaw,
        text: &tape.text[found.start..found.end],
        limits: &judge.options().limits,
    };
    let (code, words) = run::flaw(&flawed);
    let fault = Fault {
        end: origin.offset + found.end as u64,
        known_at: origin.offset + found.known_at as u64,
        ..Fault::at(
            origin.after(&tape.text[..found.start]),
            code,
            Severity::Error,
            words,
        )
    };
    match tape
        .len()
        .checked_sub(1)
        .filter(|_| is_in_message && judge.is_a2ui())
    {
        Some(last) if found.flaw == Flaw::MissingEnvelopeBrace => {
            let body = tape
                .keys(0)
                .map(|key| key + 1)
                .find(|&value| tape.keys(value).next().is_some());
            about(fault, &Site::of(tape, body.unwrap_or(last)))
        }
        Some(last) => about(fault, &Site::of(tape, last)),
        None => fault,
    }
}

/// Moves a fault in an edited message back to where it is in the model's text.
pub fn unmend(fault: &mut Fault, origin: Position, text: &[u8], origins: &Origins) {
    let start = (fault.start - origin.offset) as usize;
    let end = (fault.end - origin.offset) as usize;
    if let Some((start, end)) = origins.find(text, start..end) {
        fault.line = start.line;
        fault.column = start.column;
        fault.start = start.offset;
        fault.end = end;
    }
}

/// A finding from the end of a turn.
pub fn late((node, found): LateFinding, surface: &Surface, turn: u64, end: Position) -> Fault {
    let graph = surface.graph();
    let message = node.and_then(|node| graph.message(graph.definition(node)?));
    let mut fault = match (message, surface.named_at) {
        (Some(message), _) => {
            let tape = message.document.tape();
            let found = Finding {
                known: tape.len() - 1,
                ..found
            };
            let mut fault = finding(found, tape, message.origin, true);
            unmend(&mut fault, message.origin, tape.text, &message.origins);
            fault
        }
        (None, Some((position, length))) => Fault {
            end: position.offset + u64::from(length),
            ..Fault::at(position, found.code, found.severity, found.words)
        },
        (None, None) => Fault::at(end, found.code, found.severity, found.words),
    };
    // What an earlier turn wrote has no place in this one's text.
    if message.is_some_and(|message| message.turn != turn) {
        fault.line = end.line;
        fault.column = end.column;
        fault.start = end.offset;
        fault.end = end.offset;
        fault.pointer = None;
    }
    fault.known_at = end.offset;
    fault.surface = Some(surface.name());
    fault
}
