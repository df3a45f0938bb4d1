//! Answers as they are kept: recordings, plain text and logs.
//!
//! A recording is JSONL: a header, then a line for each chunk and for the end of each turn. Every line is written
//! whole, so a crash costs at most the last.

pub mod log;
mod player;

use std::{
    borrow::Cow,
    io::{self, Write},
    time::Instant,
};

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use player::Player;

pub use super::feed::{Cue, Cutting};

use crate::Stop;

const FORMAT: &str = "emitgate-recording";
const VERSION: u64 = 2;

#[derive(Default, Serialize, Deserialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u64>,
    /// Milliseconds since the turn began.
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", borrow)]
    text: Option<Cow<'a, str>>,
    /// A chunk that is not whole characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<Cow<'a, [u8]>>,
    /// Whether the chunks that follow are the arguments of the render tool. Version 1 lacks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<Stop>,
}

/// Records one turn. Recordings can be joined end to end, which makes them one conversation.
pub struct Recorder<W> {
    out: W,
    start: Instant,
}

impl<W: Write> Recorder<W> {
    /// Writes the header, and starts the clock.
    pub fn begin(out: W) -> io::Result<Self> {
        let mut recorder = Self {
            out,
            start: Instant::now(),
        };
        recorder.write(&Line {
            format: Some(FORMAT.into()),
            version: Some(VERSION),
            ..Line::default()
        })?;
        Ok(recorder)
    }

    /// Writes a chunk of model text, unless it is empty.
    pub fn chunk(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut line = Line {
            ms: self.now(),
            ..Line::default()
        };
        match str::from_utf8(bytes) {
            Ok(text) => line.text = Some(text.into()),
            Err(_) => line.bytes = Some(bytes.into()),
        }
        self.write(&line)
    }

    /// Writes that the arguments of the render tool start or end here.
    pub fn set_in_call(&mut self, is_in_call: bool) -> io::Result<()> {
        self.write(&Line {
            call: Some(is_in_call),
            ..Line::default()
        })
    }

    /// Writes why the turn ended, and hands the writer back.
    pub fn end(mut self, stop: &Stop) -> io::Result<W> {
        self.write(&Line {
            ms: self.now(),
            end: Some(stop.clone()),
            ..Line::default()
        })?;
        Ok(self.out)
    }

    fn now(&self) -> Option<f64> {
        Some((self.start.elapsed().as_micros() / 100) as f64 / 10.0)
    }

    fn write(&mut self, line: &Line<'_>) -> io::Result<()> {
        let mut text = serde_json::to_vec(line)?;
        text.push(b'\n');
        self.out.write_all(&text)
    }
}

/// Whether text that starts like this is a recording, or `None` if more is needed to tell.
pub fn is_recording(start: &[u8]) -> Option<bool> {
    const REACH: usize = 256;
    let header = json!({ "format": FORMAT }).to_string();
    let mut significant = start
        .iter()
        .take(REACH)
        .filter(|byte| byte.is_ascii_graphic());
    for expected in header.trim_end_matches('}').bytes() {
        match significant.next() {
            Some(&byte) if byte == expected => {}
            None if start.len() < REACH => return None,
            _ => return Some(false),
        }
    }
    Some(true)
}
