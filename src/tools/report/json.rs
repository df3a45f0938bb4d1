//! One JSON object for each event, a line each.

use std::io::{self, Write};

use serde::Serialize;

#[derive(Serialize)]
struct Line<'a, T> {
    event: &'a str,
    source: &'a str,
    #[serde(flatten)]
    fields: T,
}

/// Writes an event of this name, with the members of `fields`.
pub fn write(
    out: &mut dyn Write,
    event: &str,
    source: &str,
    fields: impl Serialize,
) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Line {
        event,
        source,
        fields,
    })?;
    line.push(b'\n');
    out.write_all(&line)
}

/// The members of two objects.
pub struct Both<A, B>(pub A, pub B);

impl<A: Serialize, B: Serialize> Serialize for Both<A, B> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<A, B> {
            #[serde(flatten)]
            first: A,
            #[serde(flatten)]
            second: B,
        }
        Flat {
            first: &self.0,
            second: &self.1,
        }
        .serialize(serializer)
    }
}
