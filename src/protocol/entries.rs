//! v0.8's `contents`, a list of keys with typed values, as the JSON that it stands for.

use std::borrow::Cow;

use super::path;
use crate::{
    json::{Document, Index, Kind, Tape},
    sort,
};

/// The value that a valid list of entries stands for.
pub fn entries_as_json(tape: Tape<'_>, entries: Index, max_depth: usize) -> Option<Document> {
    let mut json = Vec::with_capacity(tape.span(entries).len());
    write_entries(tape, entries, max_depth, &mut json);
    parse(json, max_depth)
}

fn parse(json: Vec<u8>, max_depth: usize) -> Option<Document> {
    Document::parse(json, max_depth.saturating_add(2 * MAX_SEGMENTS + 1))
}

/// The most segments of a key that are read as a path.
const MAX_SEGMENTS: usize = 16;

/// An entry, with the segments of its key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Keyed {
    segments: Vec<Vec<u8>>,
    entry: Index,
    /// Its value, if that is only a member of what the entry holds.
    member: Option<Vec<u8>>,
}

impl Keyed {
    fn write(&self, tape: Tape<'_>, max_depth: usize, json: &mut Vec<u8>) {
        match &self.member {
            Some(member) => json.extend_from_slice(member),
            None => write_value(tape, self.entry, max_depth, json),
        }
    }

    /// What its value holds, each under a key of its own.
    #[cold]
    fn members(&self, tape: Tape<'_>, max_depth: usize) -> Vec<Self> {
        let mut json = Vec::new();
        self.write(tape, max_depth, &mut json);
        let Some(document) = parse(json, max_depth) else {
            return Vec::new();
        };
        let value = document.tape();
        let member = |key: Vec<u8>, token: Index| Self {
            segments: [&self.segments[..], &[key]].concat(),
            entry: self.entry,
            member: Some(value.raw(token).to_vec()),
        };
        let named = |key| member(value.bytes(key).into_owned(), key + 1);
        let numbered = |(at, item): (usize, Index)| member(at.to_string().into(), item);
        match value.token(0).kind {
            Kind::Object => value.keys(0).map(named).collect(),
            Kind::Array => value.items(0).enumerate().map(numbered).collect(),
            _ => Vec::new(),
        }
    }
}

/// Renderers read each key as a path, so `a.b` nests and `.` is the value itself.
fn write_entries(tape: Tape<'_>, entries: Index, max_depth: usize, json: &mut Vec<u8>) {
    let is_alone = tape.items(entries).nth(1).is_none();
    let keyed = tape.items(entries).filter_map(|entry| {
        let key = tape.bytes(tape.string_member(entry, b"key")?);
        let mut segments: Vec<_> = path::segments(&path::from_dotted(&key))
            .map(Vec::from)
            .collect();
        if segments.len() > MAX_SEGMENTS {
            segments = vec![key.into_owned()];
        }
        // Among other entries, only a map can be the value itself.
        let counts = !segments.is_empty() || is_alone || holds_map(tape, entry);
        counts.then_some(Keyed {
            segments,
            entry,
            member: None,
        })
    });
    let mut keyed: Vec<Keyed> = keyed.collect();
    sort::by(&mut keyed, Ord::cmp);
    write_level(tape, &keyed, 0, max_depth, json);
}

fn holds_map(tape: Tape<'_>, entry: Index) -> bool {
    let text = tape.string_member(entry, b"valueString");
    let is_object = text.is_some_and(|text| tape.bytes(text).trim_ascii_start().starts_with(b"{"));
    is_object || tape.member(entry, b"valueMap").is_some()
}

/// Writes sorted entries whose keys agree in their first `depth` segments.
fn write_level(
    tape: Tape<'_>,
    keyed: &[Keyed],
    depth: usize,
    max_depth: usize,
    json: &mut Vec<u8>,
) {
    let (here, below) = keyed.split_at(keyed.partition_point(|it| it.segments.len() == depth));
    let mut below = Cow::Borrowed(below);
    // Entries apply in their order: one replaces all before it at its key or under, and later ones write into it.
    if let Some(whole) = here.last() {
        let later = below.to_mut();
        later.retain(|it| it.entry > whole.entry);
        if later.is_empty() {
            return whole.write(tape, max_depth, json);
        }
        later.extend(whole.members(tape, max_depth));
        sort::by(later, Ord::cmp);
    }
    json.push(b'{');
    let groups = below.chunk_by(|a, b| a.segments[depth] == b.segments[depth]);
    for (at, group) in groups.enumerate() {
        json.extend((at > 0).then_some(b','));
        let key = String::from_utf8_lossy(&group[0].segments[depth]);
        _ = serde_json::to_writer(&mut *json, &key);
        json.push(b':');
        write_level(tape, group, depth + 1, max_depth, json);
    }
    json.push(b'}');
}

fn write_value(tape: Tape<'_>, entry: Index, max_depth: usize, json: &mut Vec<u8>) {
    let Some(key) = tape.keys(entry).find(|&key| !tape.says(key, b"key")) else {
        return json.extend_from_slice(b"null");
    };
    if tape.says(key, b"valueMap") {
        return write_entries(tape, key + 1, max_depth, json);
    }
    // Entries cannot hold a list, so renderers read one from a string.
    let text = tape
        .string_member(entry, b"valueString")
        .map(|string| tape.bytes(string));
    let nested = text.filter(|text| matches!(text.trim_ascii_start(), [b'[' | b'{', ..]));
    match nested.and_then(|text| Document::parse(text.into_owned(), max_depth)) {
        Some(document) => json.extend_from_slice(document.tape().raw(0)),
        None => json.extend_from_slice(tape.raw(key + 1)),
    }
}

/// How deep the official v0.8 processor lets entries nest.
pub const MAX_DEPTH: usize = 5;

/// The first entry that lies deeper than that.
pub fn too_deep(tape: Tape<'_>, entries: Index) -> Option<Index> {
    entry_below(tape, entries, MAX_DEPTH)
}

fn entry_below(tape: Tape<'_>, entries: Index, depth: usize) -> Option<Index> {
    tape.items(entries).find_map(|entry| match depth {
        0 => Some(entry),
        _ => entry_below(tape, tape.member(entry, b"valueMap")?, depth - 1),
    })
}
