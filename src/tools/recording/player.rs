//! Turns the bytes of any source into the chunks and turn endings that a gate is fed.

use anyhow::{Context, bail};

use super::{Line, VERSION, is_recording};
use crate::{Stop, carrier::Decoder};

pub enum Cue<'a> {
    /// Model text, and when it came if that is known.
    Chunk(&'a [u8], Option<f64>),
    End(Stop),
}

/// How text is cut into chunks.
#[derive(Clone, Copy)]
pub enum Cutting {
    AsRead,
    /// Plain text in sizes like those of tokens, drawn from this seed. Recordings and vendors' streams keep their own.
    Tokens(u64),
    Every(usize),
}

enum Source {
    Unknown,
    Text,
    Recording {
        lines: u64,
        in_turn: bool,
        is_damaged: bool,
    },
}

pub struct Player<F> {
    source: Source,
    /// The start of a source of unknown kind, or a recording's unfinished line.
    pending: Vec<u8>,
    decoder: Option<Decoder>,
    stage: Stage<F>,
}

struct Stage<F> {
    cutting: Cutting,
    rng: fastrand::Rng,
    /// The start of the next chunk, and the size that it is to have.
    partial: Vec<u8>,
    size: usize,
    watch: F,
    /// The watcher has seen enough of this turn.
    is_sated: bool,
}

/// `watch` tells whether it wants more of the turn.
impl<F: FnMut(Cue<'_>) -> anyhow::Result<bool>> Player<F> {
    pub fn new(decoder: Option<Decoder>, cutting: Cutting, watch: F) -> Self {
        let rng = fastrand::Rng::with_seed(if let Cutting::Tokens(seed) = cutting {
            seed
        } else {
            0
        });
        let stage = Stage {
            cutting,
            rng,
            partial: Vec::new(),
            size: 0,
            watch,
            is_sated: false,
        };
        Self {
            source: Source::Unknown,
            pending: Vec::new(),
            decoder,
            stage,
        }
    }

    /// Tells whether more is wanted.
    pub fn push(&mut self, bytes: &[u8]) -> anyhow::Result<bool> {
        match (&self.source, &mut self.decoder) {
            (Source::Unknown, _) => {
                let held = std::mem::take(&mut self.pending);
                let start = if held.is_empty() {
                    std::borrow::Cow::Borrowed(bytes)
                } else {
                    [&held, bytes].concat().into()
                };
                match is_recording(&start) {
                    None => self.pending = start.into_owned(),
                    Some(is) => {
                        self.source = if is {
                            Source::Recording {
                                lines: 0,
                                in_turn: false,
                                is_damaged: false,
                            }
                        } else {
                            Source::Text
                        };
                        return self.push(&start);
                    }
                }
            }
            (Source::Text, Some(decoder)) if !matches!(self.stage.cutting, Cutting::AsRead) => {
                bytes
                    .split_inclusive(|&byte| byte == b'\n')
                    .try_for_each(|line| self.stage.chunk(decoder.push(line), None, true))?;
            }
            (Source::Text, Some(decoder)) => self.stage.chunk(decoder.push(bytes), None, true)?,
            (Source::Text, None) => self.stage.chunk(bytes, None, false)?,
            (Source::Recording { .. }, _) => {
                for part in bytes.split_inclusive(|&byte| byte == b'\n') {
                    self.pending.extend_from_slice(part);
                    if part.ends_with(b"\n") {
                        self.line()?;
                    }
                }
                return Ok(true);
            }
        }
        Ok(!self.stage.is_sated)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if let Source::Recording { .. } = self.source {
            self.line()?;
            return self.end_cut_turn();
        }
        self.source = Source::Text;
        self.push(&self.pending.clone())?;
        let (rest, stop) = self.decoder.as_mut().map(Decoder::end).unwrap_or_default();
        self.stage.chunk(&rest, None, true)?;
        self.stage.end(stop)
    }

    fn end_cut_turn(&mut self) -> anyhow::Result<()> {
        match &mut self.source {
            Source::Recording {
                in_turn: in_turn @ true,
                ..
            } => {
                *in_turn = false;
                self.stage
                    .end(Stop::Cut("the recording stops in mid-turn".to_owned()))
            }
            _ => Ok(()),
        }
    }

    fn line(&mut self) -> anyhow::Result<()> {
        let bytes = std::mem::take(&mut self.pending);
        let Source::Recording {
            lines, is_damaged, ..
        } = &mut self.source
        else {
            return Ok(());
        };
        *lines += 1;
        let (number, text) = (
            *lines,
            bytes
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&bytes)
                .trim_ascii(),
        );
        if text.is_empty() {
            return Ok(());
        }
        // A line that a crash has cut short may end the file or a turn, and nothing else.
        let parse = |text| serde_json::from_slice::<Line<'_>>(text).ok();
        let line =
            parse(text).or_else(|| parse(&text[memchr::memmem::rfind(text, b"{\"format\"")?..]));
        if (std::mem::replace(is_damaged, line.is_none())
            && line.as_ref().is_none_or(|line| line.format.is_none()))
            || (line.is_none() && number == 1)
        {
            bail!(
                "the recording is damaged at or before line {number}; each entry must be JSON on a line of its own"
            );
        }
        let Some(line) = line else { return Ok(()) };
        if line.format.is_some() {
            let version = line.version.context("the recording has no version")?;
            anyhow::ensure!(
                version <= VERSION,
                "the recording has version {version}, and this release reads only up to {VERSION}"
            );
            self.end_cut_turn()?;
        }
        self.source = Source::Recording {
            lines: number,
            in_turn: line.end.is_none(),
            is_damaged: false,
        };
        let chunk = line
            .text
            .as_deref()
            .map(str::as_bytes)
            .or(line.bytes.as_deref());
        self.stage.chunk(chunk.unwrap_or_default(), line.ms, true)?;
        line.end.map_or(Ok(()), |stop| self.stage.end(stop))
    }
}

impl<F: FnMut(Cue<'_>) -> anyhow::Result<bool>> Stage<F> {
    fn send(&mut self, text: &[u8], ms: Option<f64>) -> anyhow::Result<()> {
        self.is_sated = self.is_sated || (!text.is_empty() && !(self.watch)(Cue::Chunk(text, ms))?);
        Ok(())
    }

    fn chunk(&mut self, mut text: &[u8], ms: Option<f64>, is_own: bool) -> anyhow::Result<()> {
        while !text.is_empty() {
            self.size = match self.cutting {
                _ if !self.partial.is_empty() => self.size,
                Cutting::Every(size) => size,
                Cutting::Tokens(_) if !is_own => self.rng.usize(1..=4) + self.rng.usize(0..=3),
                _ => return self.send(text, ms),
            };
            let (part, rest) = text.split_at(text.len().min(self.size - self.partial.len()));
            text = rest;
            if part.len() == self.size {
                self.send(part, ms)?;
                continue;
            }
            self.partial.extend_from_slice(part);
            if self.partial.len() == self.size {
                self.flush(ms)?;
            }
        }
        if ms.is_some() { self.flush(ms) } else { Ok(()) }
    }

    fn flush(&mut self, ms: Option<f64>) -> anyhow::Result<()> {
        let mut partial = std::mem::take(&mut self.partial);
        self.send(&partial, ms)?;
        partial.clear();
        self.partial = partial;
        Ok(())
    }

    fn end(&mut self, stop: Stop) -> anyhow::Result<()> {
        self.flush(None)?;
        self.is_sated = false;
        (self.watch)(Cue::End(stop)).map(drop)
    }
}
