//! Logs that hold one answer in each record.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read},
};

use anyhow::{Context, anyhow, bail};
use serde_json::value::RawValue;
use struson::{
    reader::{JsonReader, JsonStreamReader, ReaderSettings},
    writer::{JsonStreamWriter, JsonWriter},
};

use crate::{
    fault::wording::{quote, suggest},
    protocol::path,
};

/// The JSON text of a record, with its line in JSONL or else its place in the array, from 1.
pub type Record = (u64, anyhow::Result<Vec<u8>>);

/// The records of a JSONL file or a JSON array, one at a time.
pub fn records(
    reader: impl Read + 'static,
    pointer: &str,
) -> anyhow::Result<Box<dyn Iterator<Item = Record>>> {
    let mut reader = BufReader::with_capacity(256 << 10, reader);
    let start = reader.fill_buf()?;
    if start.starts_with(&[0xFF, 0xFE]) || start.starts_with(&[0xFE, 0xFF]) {
        bail!("the log is UTF-16; save it as UTF-8");
    }
    let mark = if start.starts_with("\u{feff}".as_bytes()) {
        3
    } else {
        0
    };
    // If the pointer starts with an index, each line is an array of its own.
    let is_indexed = path::segments(pointer.as_bytes())
        .next()
        .is_some_and(|first| path::index(&first).is_some());
    let is_array = start[mark..].trim_ascii_start().starts_with(b"[") && !is_indexed;
    reader.consume(mark);
    if !is_array {
        let lines = (1..)
            .zip(reader.split(b'\n'))
            .map(|(number, line)| (number, line.map_err(Into::into)));
        return Ok(Box::new(until_an_error(lines).filter(|(_, line)| {
            !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty())
        })));
    }
    let settings = ReaderSettings {
        restrict_number_values: false,
        max_nesting_depth: None,
        ..ReaderSettings::default()
    };
    let mut array = JsonStreamReader::new_custom(reader, settings);
    array.begin_array()?;
    let mut array = Some(array);
    let mut next = move || {
        let Some(reader) = &mut array else {
            return Ok(None);
        };
        if !reader.has_next()? {
            reader.end_array()?;
            return Ok(array
                .take()
                .map(JsonReader::consume_trailing_whitespace)
                .transpose()?
                .and(None));
        }
        let mut record = Vec::new();
        let mut writer = JsonStreamWriter::new(&mut record);
        reader.transfer_to(&mut writer)?;
        writer.finish_document()?;
        anyhow::Ok(Some(record))
    };
    let items = std::iter::from_fn(move || {
        next()
            .map_err(|error| anyhow!("the array cannot be read from here on: {error}"))
            .transpose()
    });
    Ok(Box::new(until_an_error((1..).zip(items))))
}

fn until_an_error(records: impl Iterator<Item = Record>) -> impl Iterator<Item = Record> {
    let mut records = Some(records);
    std::iter::from_fn(move || {
        records
            .as_mut()?
            .next()
            .inspect(|(_, record)| _ = records.take_if(|_| record.is_err()))
    })
}

/// The answer in a record: a string's text, or any other value's JSON. The rest of the record is only passed over.
pub fn answer(record: &[u8], pointer: &str) -> anyhow::Result<Vec<u8>> {
    let mut text = str::from_utf8(record)
        .context("the record is not UTF-8")?
        .trim();
    for segment in path::segments(pointer.as_bytes()) {
        let children: BTreeMap<String, &RawValue> = match text.as_bytes().first() {
            Some(b'[') => serde_json::from_str(text)
                .map(|items: Vec<_>| (0..).map(|at: usize| at.to_string()).zip(items).collect()),
            Some(b'{') => serde_json::from_str(text),
            _ => serde_json::from_str::<&RawValue>(text).map(|_| BTreeMap::new()),
        }
        .context("the record is not JSON")?;
        let nothing = || {
            let hint = suggest(
                &String::from_utf8_lossy(&segment),
                children.keys().take(12).map(String::as_str),
            );
            format!(
                "the record has nothing at {}. {}",
                quote(pointer),
                if children.is_empty() { "" } else { &hint }
            )
        };
        text = children
            .get(&*String::from_utf8_lossy(&segment))
            .with_context(nothing)?
            .get();
    }
    match text.as_bytes() {
        b"null" => bail!("the record has nothing at {}", quote(pointer)),
        [b'"', ..] => Ok(serde_json::from_str::<String>(text)
            .context("the answer is not a valid string")?
            .into()),
        json => Ok(json.to_vec()),
    }
}
