//! What happened when, in one turn.

use std::io::{self, Write};

use serde::Serialize;

use super::text::{BOLD, GOOD, name, style_of};
use crate::{
    Fault, Message,
    dialect::MessageKind,
    fault::wording::{count, quote},
    gate::SurfaceView,
    json::{Lexer, Tape},
};

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Happening {
    /// What the message was.
    Accepted(String),
    Paint(()),
    Fault(Box<Fault>),
    Screen(Vec<SurfaceView>),
}

#[derive(Default, Serialize)]
pub struct Timeline {
    /// The model's text, if a page is to show it.
    #[serde(serialize_with = "as_text")]
    pub text: Vec<u8>,
    /// The length of each chunk, and the milliseconds at which it came.
    pub chunks: Vec<(u32, u32)>,
    /// The times are from a rate of tokens, not from a recording.
    pub assumed: bool,
    /// Each with the number of chunks that had come.
    pub happenings: Vec<(usize, Happening)>,
}

/// Bytes that are not UTF-8 become question marks, so that offsets hold.
fn as_text<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let text = bytes
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()));
    serializer.serialize_str(&text.collect::<String>())
}

impl Happening {
    pub fn accepted(message: &Message) -> Self {
        let text = message.as_str().as_bytes();
        let mut lexer = Lexer::new(usize::MAX);
        // The start of a message nearly always says enough.
        let described = [text.len().min(128), text.len()]
            .into_iter()
            .find_map(|length| {
                lexer.run_through(&text[..length]);
                let tape = Tape {
                    text,
                    tokens: lexer.tokens(),
                };
                let body_key = tape
                    .keys(0)
                    .find(|&key| MessageKind::named(&tape.bytes(key)).is_some())?;
                match tape.string_member(body_key + 1, b"surfaceId") {
                    Some(id) => Some(format!(
                        "{} on {}",
                        tape.str(body_key),
                        quote(tape.bytes(id))
                    )),
                    None if length == text.len() => Some(tape.str(body_key).into_owned()),
                    None => None,
                }
            });
        Self::Accepted(described.unwrap_or_else(|| "a value".to_owned()))
    }
}

impl Timeline {
    pub fn seconds(&self, chunks: usize) -> f64 {
        chunks
            .checked_sub(1)
            .map_or(0.0, |last| f64::from(self.chunks[last].1) / 1000.0)
    }

    pub fn write(&self, out: &mut dyn Write, source: &str, turn: u64) -> io::Result<()> {
        let all = self.chunks.len();
        let turn = if turn > 1 {
            format!(", turn {turn}")
        } else {
            String::new()
        };
        let note = if self.assumed {
            " at an assumed rate"
        } else {
            ""
        };
        writeln!(
            out,
            "{BOLD}{}{turn}{BOLD:#}: {}, {:.2} s{note}",
            name(source),
            count(all as u64, "token"),
            self.seconds(all)
        )?;
        for (chunks, happening) in &self.happenings {
            let when = format!("{chunks:>7} {:>7.2} s ", self.seconds(*chunks));
            match happening {
                Happening::Accepted(what) => writeln!(out, "{when} accepted {what}")?,
                Happening::Paint(()) => writeln!(out, "{when} {GOOD}first paint{GOOD:#}")?,
                Happening::Screen(_) => {}
                Happening::Fault(fault) => {
                    let style = style_of(fault);
                    let Fault {
                        severity,
                        code,
                        line,
                        column,
                        message,
                        ..
                    } = &**fault;
                    writeln!(
                        out,
                        "{when} {style}{severity}[{code}]{style:#} at {line}:{column}: {message}"
                    )?;
                    if fault.is_error() && *chunks < all {
                        let tokens = (all - chunks) as u64;
                        let seconds = self.seconds(all) - self.seconds(*chunks);
                        writeln!(
                            out,
                            "{:19}stopping here would have saved {} and {seconds:.2} s",
                            "",
                            count(tokens, "token")
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}
