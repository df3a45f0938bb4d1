//! What a key that is not allowed, or a value of the wrong type, may have been meant as, as edits for repair to try.
//!
//! A hint may name the likeliest reading. Repair must know of every one, so that it can tell when there are two.

use crate::{
    catalog::role,
    fault::{Edit, Ground, wording::fold},
    json::{Index, Kind, Tape},
    protocol::{
        intent::{Intent, Member, UnknownKey, is_literal_wrapper},
        path, synonyms,
    },
    schema::{Shape, Shapes, Table, Tag},
};

pub fn of_key(unknown: &UnknownKey<'_>) -> Vec<Edit> {
    let key = unknown.key;
    let shapes = &unknown.grammar.shapes;
    let object = unknown.object();
    let written = unknown.tape.str(key);
    let rename = |to: &str, ground| Edit::Rename {
        object,
        key,
        to: to.to_owned(),
        ground,
    };
    let move_in = |holder: &str, to: &str| Edit::MoveIn {
        object,
        key,
        holder: holder.to_owned(),
        to: to.to_owned(),
    };
    match unknown.own_intent() {
        Intent::Misspelt(_) => slips(&written, unknown)
            .map(|to| rename(to, Ground::Slip))
            .collect(),
        Intent::Renamed(members) => members
            .iter()
            .filter(|(_, slot)| !(slot.tag.has(role::INPUT) && synonyms::is_caption(&written)))
            .filter(|(_, slot)| !(slot.tag.has(role::CHILD) && synonyms::holds_text(&written)))
            .map(|(to, _)| rename(to, Ground::Synonym))
            .collect(),
        Intent::Inside(likeliest) => {
            let mut holders = Vec::from_iter(unknown.holders(&written).iter().map(|it| it.0));
            if holders.is_empty() {
                holders.push(likeliest);
            }
            holders.iter().map(|it| move_in(it, &written)).collect()
        }
        Intent::RenamedInside { holder, meant } => vec![move_in(holder, meant.0)],
        Intent::Outside(beside) => vec![Edit::MoveOut { key, beside }],
        Intent::Wrapper => vec![Edit::Unwrap { object, key }],
        Intent::Invented(_) if unknown.is_old_wrapper() => vec![Edit::Unwrap { object, key }],
        Intent::Invented(_) if synonyms::is_styling(&written) => Vec::new(),
        Intent::Invented(_) if synonyms::is_beside_words(&written) => Vec::new(),
        Intent::Invented(_) if unknown.table.tag.has(role::BODY) => Vec::new(),
        Intent::Invented(required) => unknown
            .table
            .legal()
            .filter(|member| required.contains(&member.0) && takes_any_name(member, shapes))
            .map(|(to, _)| rename(to, Ground::Elimination))
            .collect(),
    }
}

/// The keys that are nearest to one that is written. Only a long name may be two letters off, or
/// any word would pass for another.
fn slips<'a>(written: &str, unknown: &UnknownKey<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_word = synonyms::is_styling(written);
    let written = fold(written);
    let distance = |name: &str| {
        let name = fold(name);
        let is_short_form = written.len() >= 4 && name.starts_with(&written);
        let most = match written.len() {
            _ if is_word => 0,
            ..8 => 1,
            _ => 2,
        };
        let edits = strsim::osa_distance(&written, &name);
        (edits <= most || is_short_form).then_some(edits)
    };
    let names = unknown.table.legal().map(|(name, _)| name);
    let near: Vec<_> = names
        .filter_map(|name| Some((distance(name)?, name)))
        .collect();
    let least = near.iter().map(|(edits, _)| *edits).min();
    near.into_iter()
        .filter(move |(edits, _)| Some(*edits) == least)
        .map(|(_, name)| name)
}

/// Whether a value under a name that says nothing may be taken for this key's: words to show, or a list, which is
/// seldom valid by chance. Any text or number would pass for a name, a bound or what the user has typed.
fn takes_any_name((name, slot): &Member<'_>, shapes: &Shapes) -> bool {
    let is_list = shapes.shape(slot.shape).kinds.has(Kind::Array);
    let has_role = slot
        .tag
        .has(role::ID | role::URL | role::CHILD | role::INPUT);
    !has_role && (is_list || synonyms::is_for_words(name))
}

/// `shape` and `tag` are those of the value's place, which may be in a data update.
pub fn of_value(
    tape: Tape<'_>,
    value: Index,
    shapes: &Shapes,
    shape: &Shape,
    tag: Tag,
    is_data: bool,
) -> Vec<Edit> {
    let key = value.checked_sub(1);
    let key = key.filter(|&key| tape.kind(key) == Some(Kind::Key));
    let is_under = |name: &[u8]| key.is_some_and(|key| tape.says(key, name));
    let tables = shapes.branches(shape.object);
    let wrap = |key: &str| Edit::Wrap {
        value,
        key: key.to_owned(),
    };
    match tape.token(value).kind {
        // Without its path or its value, a data update would wipe or delete.
        Kind::Null => Vec::from_iter(key.filter(|_| !is_data).map(|key| Edit::Remove { key })),
        Kind::Object if is_under(b"context") => vec![Edit::Entries { object: value }],
        Kind::Object => vec![Edit::Strip { object: value }],
        Kind::String if is_under(b"components") || tag.has(role::COMPONENT) => {
            vec![Edit::Unquote { value }]
        }
        // It may as well be a binding that has lost its wrapper.
        Kind::String if path::is_likely(&tape.bytes(value)) => Vec::new(),
        Kind::String if matches!(tables[..], [only] if is_event(only)) => vec![wrap("name")],
        kind => tables
            .iter()
            .flat_map(|table| table.legal())
            .filter(|(key, slot)| {
                is_literal_wrapper(key) && shapes.shape(slot.shape).kinds.has(kind)
            })
            .map(|(key, _)| wrap(key))
            .collect(),
    }
}

fn is_event(table: &Table) -> bool {
    table.declares(b"name") && table.declares(b"context")
}
