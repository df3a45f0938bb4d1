//! Makes the edits that rules offer.

use std::ops::Range;

use serde_json::Value;

use super::{Draft, Parsed};
use crate::{
    dialect::{MessageKind, Operation},
    fault::Edit,
    json::{self, Index, Kind, Tape, escape_segment},
    protocol::{intent::is_literal_wrapper, path},
    sort,
};

/// A draft with one edit, and where the text that the edit put in lies.
pub struct Edited {
    pub draft: Draft,
    pub range: Range<usize>,
}

/// Gives `None` if the rest of the message, which the rule had not seen, rules the edit out.
pub fn apply(parsed: &Parsed, edit: &Edit) -> Option<Edited> {
    let tape = parsed.tape();
    let draft = &parsed.draft;
    match *edit {
        _ if makes_text_of_path(tape, edit) => None,
        Edit::Rename { key, ref to, .. } => Some(replace(
            draft,
            parsed.member_span(key),
            renamed(parsed, key, to),
        )),
        Edit::MoveIn {
            object,
            key,
            ref holder,
            ref to,
        } => move_in(parsed, object, key, holder, to),
        Edit::MoveOut { key, beside } => {
            let member = parsed.draft.part(parsed.member_span(key));
            let after = tape.span(beside).end;
            Some(moved(parsed, key, after, between(",", &member, "")))
        }
        Edit::Unwrap { object, key } => unwrap(parsed, object, key),
        Edit::Wrap { value, ref key } => {
            let opening = format!("{{{}:", json_string(key));
            let wrapped = between(&opening, &parsed.value(value), "}");
            Some(replace(draft, tape.span(value), wrapped))
        }
        Edit::Remove { key } if is_alone(tape, key) => None,
        Edit::Remove { key } => {
            let (cut, nothing) = draft.cuts([parsed.member_span(key)]).pop()?;
            Some(replace(draft, cut, nothing))
        }
        Edit::Strip { object } => {
            let key = tape
                .keys(object)
                .next()
                .filter(|&key| is_alone(tape, key))?;
            is_literal_wrapper(&tape.str(key)).then(|| unwrap(parsed, object, key))?
        }
        Edit::Entries { object } => {
            Some(replace(draft, tape.span(object), entries(parsed, object)?))
        }
        Edit::Unquote { value } => {
            let span = tape.span(value);
            let unquoted = unescaped(draft, span.start + 1..span.end - 1);
            // A string that holds more than one value would add members of its own.
            let unquoted = Parsed::new(unquoted, usize::MAX)?.draft;
            Some(replace(draft, span, unquoted))
        }
        Edit::AddVersion(version) => {
            let member = draft.new_text(1, format!(r#""version":"{version}","#));
            Some(replace(draft, 1..1, member))
        }
        Edit::SplitKinds | Edit::SplitWrite => None,
    }
}

/// Whether an edit would show as text what may as well be a binding under a wrong key.
fn makes_text_of_path(tape: Tape<'_>, edit: &Edit) -> bool {
    let key = match edit {
        Edit::Unwrap { key, .. } => *key,
        Edit::Rename { key, to, .. } if edit.is_by_elimination() || is_literal_wrapper(to) => *key,
        _ => return false,
    };
    let is_text = tape.kind(key + 1) == Some(Kind::String);
    is_text && path::is_likely(&tape.bytes(key + 1)) && !tape.str(key).starts_with("literal")
}

/// Makes an edit that gives several messages.
pub fn split(parsed: &Parsed, edit: &Edit) -> Option<Vec<Draft>> {
    match edit {
        Edit::SplitKinds => Some(split_kinds(parsed)),
        Edit::SplitWrite => split_write(parsed),
        _ => None,
    }
}

/// Whether a key is the only one of its object.
pub fn is_alone(tape: Tape<'_>, key: Index) -> bool {
    let is_first = tape.kind(key - 1) == Some(Kind::Object);
    let next = tape.next_key(key).and_then(|next| tape.kind(next));
    is_first && next != Some(Kind::Key)
}

fn json_string(text: &str) -> String {
    Value::from(text).to_string()
}

fn replace(draft: &Draft, range: Range<usize>, new: Draft) -> Edited {
    Edited {
        range: range.start..range.start + new.text().len(),
        draft: draft.spliced(vec![(range, new)]),
    }
}

fn between(before: &str, middle: &Draft, after: &str) -> Draft {
    let mut draft = middle.new_text(0, before);
    draft.append(middle);
    draft.write(after);
    draft
}

/// A member under another name.
fn renamed(parsed: &Parsed, key: Index, name: &str) -> Draft {
    let span = parsed.member_span(key);
    let mut member = parsed.draft.new_text(span.start, json_string(name));
    member.copy(&parsed.draft, parsed.tape().span(key).end..span.end);
    member
}

/// Takes a member out, and puts `new` in at an offset.
fn moved(parsed: &Parsed, key: Index, to: usize, new: Draft) -> Edited {
    let mut splices = parsed.draft.cuts([parsed.member_span(key)]);
    let before = splices.iter().filter(|(cut, _)| cut.start < to);
    let start = to - before.map(|(cut, _)| cut.len()).sum::<usize>();
    let range = start..start + new.text().len();
    splices.push((to..to, new));
    Edited {
        draft: parsed.draft.spliced(splices),
        range,
    }
}

fn move_in(parsed: &Parsed, object: Index, key: Index, holder: &str, to: &str) -> Option<Edited> {
    let tape = parsed.tape();
    let member = renamed(parsed, key, to);
    let last_byte = |object| tape.span(object).end - 1;
    // In v0.8, a type's properties lie one level further in.
    let under_type = || tape.member(tape.member(object, b"component")?, holder.as_bytes());
    let Some(inner) = tape.member(object, holder.as_bytes()).or_else(under_type) else {
        // It goes last, so that other keys that belong in it are not missed there first.
        let comma = if is_alone(tape, key) { "" } else { "," };
        let opening = format!("{comma}{}:{{", json_string(holder));
        let new = between(&opening, &member, "}");
        return Some(moved(parsed, key, last_byte(object), new));
    };
    let comma = match (tape.token(inner).kind, tape.keys(inner).next()) {
        (Kind::Object, None) => "",
        (Kind::Object, Some(_)) => ",",
        _ => return None,
    };
    let new = between(comma, &member, "");
    Some(moved(parsed, key, last_byte(inner), new))
}

fn unwrap(parsed: &Parsed, object: Index, key: Index) -> Option<Edited> {
    let tape = parsed.tape();
    let value = key + 1;
    if is_alone(tape, key) {
        return Some(replace(
            &parsed.draft,
            tape.span(object),
            parsed.value(value),
        ));
    }
    tape.keys(value).next()?;
    let span = tape.span(value);
    let members = parsed.draft.part(span.start + 1..span.end - 1);
    Some(replace(&parsed.draft, parsed.member_span(key), members))
}

/// Gives `None` for an object that may be a binding, or one entry already.
fn entries(parsed: &Parsed, object: Index) -> Option<Draft> {
    let tape = parsed.tape();
    let mut list = parsed.draft.new_text(tape.span(object).start, "[");
    for (at, key) in tape.keys(object).enumerate() {
        if matches!(&*tape.str(key), "key" | "path") || is_literal_wrapper(&tape.str(key)) {
            return None;
        }
        let opening = if at == 0 { r#"{"key":"# } else { r#",{"key":"# };
        list.append(&between(opening, &parsed.value(key), r#","value":"#));
        list.append(&between("", &parsed.value(key + 1), "}"));
    }
    list.write("]");
    Some(list)
}

/// The contents of a string, with each character's origin.
fn unescaped(draft: &Draft, contents: Range<usize>) -> Draft {
    let text = &draft.text()[..contents.end];
    let mut new = Draft::default();
    let mut at = contents.start;
    while let Some(plain) = memchr::memchr(b'\\', &text[at..]) {
        new.copy(draft, at..at + plain);
        let start = at + plain;
        at = start;
        // Two escapes in a row may be one character.
        while text.get(at) == Some(&b'\\') {
            at += if text[at + 1] == b'u' { 6 } else { 2 };
        }
        new.append(&draft.new_text(start, json::unescape(&text[start..at])));
    }
    new.copy(draft, at..contents.end);
    new
}

fn split_kinds(parsed: &Parsed) -> Vec<Draft> {
    let tape = parsed.tape();
    let kind_at = |key: Index| Some((key, MessageKind::named(&tape.bytes(key))?.operation));
    let mut kinds: Vec<_> = tape.keys(0).filter_map(kind_at).collect();
    let all: Vec<_> = kinds.iter().map(|(key, _)| *key).collect();
    if kinds.iter().all(|(_, does)| *does != Operation::Delete) {
        sort::by_key(&mut kinds, |(_, does)| *does != Operation::Create);
    }
    let others: Vec<_> = tape
        .keys(0)
        .filter(|key| all.binary_search(key).is_err())
        .collect();
    if all.len() * others.len() > MAX_SHARED_MEMBERS {
        return Vec::new();
    }
    let message = |(kind, _): (Index, Operation)| {
        let mut draft = parsed.draft.part(0..1);
        for &key in &others {
            draft.copy(&parsed.draft, parsed.member_span(key));
            draft.write(",");
        }
        draft.copy(&parsed.draft, parsed.member_span(kind));
        draft.write("}");
        draft
    };
    kinds.into_iter().map(message).collect()
}

/// The most copies that splitting makes of the members that its messages share.
const MAX_SHARED_MEMBERS: usize = 64;

fn split_write(parsed: &Parsed) -> Option<Vec<Draft>> {
    let tape = parsed.tape();
    let body = tape.member(0, b"updateDataModel")?;
    let value = tape.member(body, b"value")?;
    let cuts = tape
        .member(body, b"path")
        .map(|path| parsed.member_span(path - 1));
    let message = |key: Index| {
        let path = format!("/{}", escape_segment(&tape.str(key)));
        let opening = format!(r#""path":{},"value":"#, json_string(&path));
        let mut splices = parsed.draft.cuts(cuts.clone());
        splices.push((
            parsed.member_span(value - 1),
            between(&opening, &parsed.value(key + 1), ""),
        ));
        parsed.draft.spliced(splices)
    };
    Some(tape.keys(value).map(message).collect())
}
