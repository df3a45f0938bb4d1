//! v0.8's `contents`, a list of keys with typed values, as the JSON that it stands for.

use hashbrown::HashSet;

use crate::json::{Document, Index, Tape};

/// The value that a valid list of entries stands for.
pub fn entries_as_json(tape: Tape<'_>, entries: Index, max_depth: usize) -> Option<Document> {
    let mut json = Vec::new();
    write_entries(tape, entries, max_depth, &mut json);
    Document::parse(json, max_depth + 2)
}

fn write_entries(tape: Tape<'_>, entries: Index, max_depth: usize, json: &mut Vec<u8>) {
    let mut keyed: Vec<_> =
        tape.items(entries).filter_map(|entry| Some((tape.string_member(entry, b"key")?, entry))).collect();
    // A lone entry under "." is the value itself.
    if let [(key, entry)] = keyed[..]
        && tape.says(key, b".")
    {
        return write_value(tape, entry, max_depth, json);
    }
    // Of two entries with the same key, the later one wins.
    let mut seen = HashSet::new();
    keyed.reverse();
    keyed.retain(|&(key, _)| seen.insert(tape.bytes(key)));
    json.push(b'{');
    for (at, &(key, entry)) in keyed.iter().rev().enumerate() {
        json.extend((at > 0).then_some(b','));
        json.extend_from_slice(tape.raw(key));
        json.push(b':');
        write_value(tape, entry, max_depth, json);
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
    let text = tape.string_member(entry, b"valueString").map(|string| tape.bytes(string));
    let nested = text.filter(|text| matches!(text.trim_ascii_start(), [b'[' | b'{', ..]));
    match nested.and_then(|text| Document::parse(text.into_owned(), max_depth)) {
        Some(document) => json.extend_from_slice(document.tape().raw(0)),
        None => json.extend_from_slice(tape.raw(key + 1)),
    }
}
