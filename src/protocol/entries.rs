//! v0.8's `contents`, a list of keys with typed values, as the JSON that it stands for.

use super::path;
use crate::json::{Document, Index, Tape};

/// The value that a valid list of entries stands for.
pub fn entries_as_json(tape: Tape<'_>, entries: Index, max_depth: usize) -> Option<Document> {
    let mut json = Vec::with_capacity(tape.span(entries).len());
    write_entries(tape, entries, max_depth, &mut json);
    Document::parse(json, max_depth.saturating_add(2 * MAX_SEGMENTS + 1))
}

/// The most segments of a key that are read as a path.
const MAX_SEGMENTS: usize = 16;

/// An entry, with the segments of its key.
type Keyed = (Vec<Vec<u8>>, Index);

/// Renderers read each key as a path, so `a.b` nests and `.` is the value itself.
fn write_entries(tape: Tape<'_>, entries: Index, max_depth: usize, json: &mut Vec<u8>) {
    let keyed = tape.items(entries).filter_map(|entry| {
        let key = tape.bytes(tape.string_member(entry, b"key")?);
        let segments: Vec<_> = path::segments(&path::from_dotted(&key))
            .map(Vec::from)
            .collect();
        Some((
            if segments.len() > MAX_SEGMENTS {
                vec![key.into_owned()]
            } else {
                segments
            },
            entry,
        ))
    });
    let mut keyed: Vec<Keyed> = keyed.collect();
    keyed.sort();
    write_level(tape, &keyed, 0, max_depth, json);
}

/// Writes sorted entries whose keys agree in their first `depth` segments.
fn write_level(
    tape: Tape<'_>,
    keyed: &[Keyed],
    depth: usize,
    max_depth: usize,
    json: &mut Vec<u8>,
) {
    let (here, below) =
        keyed.split_at(keyed.partition_point(|(segments, _)| segments.len() == depth));
    // Of two entries with the same key, the later one wins.
    if let (Some((_, entry)), []) = (here.last(), below) {
        return write_value(tape, *entry, max_depth, json);
    }
    json.push(b'{');
    for (at, group) in below.chunk_by(|a, b| a.0[depth] == b.0[depth]).enumerate() {
        json.extend((at > 0).then_some(b','));
        _ = serde_json::to_writer(&mut *json, &String::from_utf8_lossy(&group[0].0[depth]));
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
