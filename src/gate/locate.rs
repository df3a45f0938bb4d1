//! Gives a finding its line, column, pointer and subject. None of this is worked out until a fault needs it.

use crate::{
    fault::{Code, Fault, Position, Severity, wording::Words},
    frame::{Break, Flaw},
    json::Tape,
    rules::{Finding, Site},
    surface::{Sheet, Surface},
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
    let (span, site) = (tape.span(token), Site::of(tape, token));
    let subject = site.subject().filter(|_| a2ui);
    // A rule starts its sentence in lower case where a subject is to come before it.
    words.message = match (subject, words.message.split_at_checked(1)) {
        (Some(subject), _) => format!("{subject}: {}", words.message),
        (None, Some((first, rest))) => first.to_uppercase() + rest,
        (None, None) => words.message,
    };
    let fault = Fault {
        end: origin.offset.wrapping_add(span.end as u64),
        known_at: origin
            .offset
            .wrapping_add(u64::from(tape.token(known).known_at()).min(tape.text.len() as u64)),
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

/// A syntax fault. If it is `within` an A2UI message, it names the surface and component that were being read.
pub fn syntax(
    found: Break,
    code: Code,
    words: Words,
    tape: Tape<'_>,
    origin: Position,
    within: bool,
) -> Fault {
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
    match tape.len().checked_sub(1).filter(|_| within) {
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

/// Moves a fault in a mended message back to where it is in the model's text.
pub fn unmend(fault: &mut Fault, origin: Position, text: &[u8], inserted: &[u32]) {
    let (start, end) = (
        fault.start.wrapping_sub(origin.offset),
        fault.end.wrapping_sub(origin.offset),
    );
    for &at in inserted {
        fault.end -= u64::from(u64::from(at) < end);
        if let Some(between) = text
            .get(at as usize..start as usize)
            .filter(|between| !between.is_empty())
        {
            fault.start -= 1;
            fault.column -= u64::from(!between.contains(&b'\n'));
        }
    }
}

/// A finding from the end of a turn. What an earlier turn wrote has no place in this one's text, so a fault in it is
/// placed at the end.
pub fn late(
    found: Finding,
    sheet: Option<&Sheet>,
    surface: &Surface,
    turn: u64,
    end: Position,
) -> Fault {
    let mut fault = match (sheet, surface.named_at) {
        (Some(sheet), _) => {
            let tape = sheet.tape();
            let mut fault = finding(
                Finding {
                    known: tape.len() - 1,
                    ..found
                },
                tape,
                sheet.origin,
                true,
            );
            unmend(&mut fault, sheet.origin, tape.text, &sheet.inserted);
            let Position {
                offset,
                line,
                column,
            } = end;
            if sheet.turn == turn {
                fault
            } else {
                Fault {
                    line,
                    column,
                    start: offset,
                    end: offset,
                    pointer: None,
                    ..fault
                }
            }
        }
        (None, Some((position, length))) => Fault {
            end: position.offset + u64::from(length),
            ..Fault::at(position, found.code, found.severity, found.words)
        },
        (None, None) => Fault::at(end, found.code, found.severity, found.words),
    };
    (fault.known_at, fault.surface) = (
        end.offset,
        Some(String::from_utf8_lossy(&surface.id).into_owned()),
    );
    fault
}
