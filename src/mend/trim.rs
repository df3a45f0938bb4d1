//! Salvage of a message that breaks off: its body if that had closed, or else the components that had.

use super::Draft;
use crate::{
    dialect::Operation,
    frame::Flaw,
    json::{Index, Kind, Tape, Token},
    protocol::Envelope,
};

pub struct Trimmed {
    pub draft: Draft,
    /// Nothing of the body is lost.
    pub is_whole: bool,
    /// How many bytes of the message it keeps.
    pub length: usize,
}

/// `tape` ends at the syntax fault.
pub fn trim(tape: Tape<'_>, envelope: &Envelope, flaw: Flaw) -> Option<Trimmed> {
    let operation = envelope.operation()?;
    let body = tape.get(envelope.body)?;
    if envelope.is_guessed() || body.kind != Kind::Object {
        return None;
    }
    let is_whole = body.next != Token::OPEN;
    let (length, closers) = if is_whole {
        let is_sure = match operation {
            Operation::Components | Operation::Create | Operation::Begin => true,
            _ => is_surely_all(tape, envelope.body, flaw),
        };
        (is_sure.then(|| end_of_members(tape, envelope.body))?, "}")
    } else {
        // It may yet have named another catalog.
        let has_catalog = tape.string_member(envelope.body, b"catalogId").is_some();
        let is_sure = operation == Operation::Components || has_catalog;
        tape.string_member(envelope.body, b"surfaceId")?;
        let end = end_of_components(tape, envelope).filter(|_| is_sure)?;
        (end, "]}}")
    };
    let written = Draft::of(&tape.text[..length]);
    let mut draft = written.clone();
    draft.write(closers);
    // A version that was to come last is the stream's.
    let is_kept = |version: Index| (tape.token(version).start as usize) < length;
    if let Some(version) = envelope.dialect.version()
        && !tape.member(0, b"version").is_some_and(is_kept)
    {
        let member = written.new_text(1, format!(r#""version":"{version}","#));
        draft = draft.spliced(vec![(1..1, member)]);
    }
    Some(Trimmed {
        draft,
        is_whole,
        length,
    })
}

/// The end of the envelope's last member that is complete, so that a stray one is judged too.
fn end_of_members(tape: Tape<'_>, body: Index) -> usize {
    let complete = tape.keys(0).filter(|&key| tape.next_key(key).is_some());
    tape.span(complete.last().map_or(body, |key| key + 1)).end
}

/// Whether a body that has closed is all that was meant. If a brace is out of place, a data update
/// may lack its path or its value, and would then wipe or delete.
fn is_surely_all(tape: Tape<'_>, body: Index, flaw: Flaw) -> bool {
    let has = |key: &[u8]| tape.member(body, key).is_some();
    let is_data =
        tape.says(body - 1, b"updateDataModel") || tape.says(body - 1, b"dataModelUpdate");
    let is_path = |at: Index| tape.token(at).kind == Kind::Key && tape.says(at, b"path");
    let has_lost_path = !has(b"path") && (0..tape.len()).any(is_path);
    let has_value = has(b"value") || has(b"contents");
    let ends_in_key = tape.keys(0).any(|key| tape.next_key(key).is_none());
    flaw.lacks_only_closer() && !ends_in_key && !(is_data && (has_lost_path || !has_value))
}

fn end_of_components(tape: Tape<'_>, envelope: &Envelope) -> Option<usize> {
    let mut ends = Vec::new();
    for item in envelope.components(tape) {
        let token = tape.token(item);
        // A string here is a key of the last component, which a stray brace has closed too soon.
        if token.kind == Kind::String {
            ends.pop();
        }
        if token.kind != Kind::Object || token.next == Token::OPEN {
            break;
        }
        ends.push(tape.span(item).end);
    }
    ends.pop()
}
