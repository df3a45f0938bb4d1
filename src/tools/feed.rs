//! Turns the bytes of an answer into cues: the chunks of model text that a gate is fed, and then the turn's end.
//!
//! It decodes a vendor's stream, cuts the text, and sends no more of a turn once the listener has had enough.

use crate::{
    Stop,
    carrier::{self, Decoded, Decoder},
    exchange::stopped_early,
};

/// What a gate is to do next.
pub enum Cue<'a> {
    /// Model text, never empty, and when it came if that is known.
    Chunk(&'a [u8], Option<f64>),
    /// The chunks from here on are the arguments of the render tool, or no longer are.
    InCall(bool),
    /// The turn's messages were in the arguments of this tool.
    Tool(String),
    /// The turn ends, for this reason.
    End(Stop),
}

/// How text is cut into chunks.
#[derive(Clone, Copy)]
pub enum Cutting {
    /// As the bytes came.
    AsRead,
    /// A vendor's stream by its events, however they were read. Other text as it was read.
    Events,
    /// Plain text in sizes like those of tokens, drawn from this seed. Recordings and vendors' streams keep their own.
    Tokens(u64),
    /// In this many bytes.
    Every(usize),
}

/// Gives the cues of one source to a listener.
pub struct Feed<F> {
    decoder: Option<Decoder>,
    cutter: Cutter<F>,
}

impl<F: FnMut(Cue<'_>) -> anyhow::Result<bool>> Feed<F> {
    /// `listen` tells whether it wants more of the turn.
    pub fn new(decoder: Option<Decoder>, cutting: Cutting, listen: F) -> Self {
        let seed = match cutting {
            Cutting::Tokens(seed) => seed,
            _ => 0,
        };
        let cutter = Cutter {
            cutting,
            rng: fastrand::Rng::with_seed(seed),
            partial: Vec::new(),
            size: 0,
            listen,
            wants_more: true,
        };
        Self { decoder, cutter }
    }

    /// Takes the next bytes of the answer, and tells whether more are wanted.
    pub fn push(&mut self, bytes: &[u8]) -> anyhow::Result<bool> {
        match (&mut self.decoder, self.cutter.cutting) {
            (None, _) => self.cutter.cut(bytes, None, false)?,
            (Some(decoder), Cutting::AsRead) => self.cutter.cut_decoded(decoder.push(bytes))?,
            (Some(decoder), _) => {
                for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                    self.cutter.cut_decoded(decoder.push(line))?;
                }
            }
        }
        Ok(self.cutter.wants_more)
    }

    /// The bytes have ended, and the turn with them.
    pub fn finish(mut self) -> anyhow::Result<()> {
        let ending = self.decoder.as_mut().map(Decoder::end).unwrap_or_default();
        self.cutter.cut_decoded(&ending.text)?;
        if let Some(tool) = ending.tool {
            (self.cutter.listen)(Cue::Tool(tool))?;
        }
        self.end_turn(ending.stop)
    }

    /// Takes a chunk that is model text already.
    pub fn chunk(&mut self, text: &[u8], ms: Option<f64>) -> anyhow::Result<()> {
        self.cutter.cut(text, ms, true)
    }

    /// Takes the start or the end of a call of the render tool.
    pub fn set_in_call(&mut self, is_in_call: bool) -> anyhow::Result<()> {
        self.cutter.set_in_call(is_in_call)
    }

    /// Ends the turn for this reason, unless the listener has given it up before.
    pub fn end_turn(&mut self, stop: Stop) -> anyhow::Result<()> {
        let cutter = &mut self.cutter;
        cutter.flush(None)?;
        let stop = if cutter.wants_more {
            stop
        } else {
            stopped_early()
        };
        cutter.wants_more = true;
        (cutter.listen)(Cue::End(stop))?;
        Ok(())
    }
}

struct Cutter<F> {
    cutting: Cutting,
    rng: fastrand::Rng,
    /// The start of the next chunk, and the size that it is to have.
    partial: Vec<u8>,
    size: usize,
    listen: F,
    wants_more: bool,
}

impl<F: FnMut(Cue<'_>) -> anyhow::Result<bool>> Cutter<F> {
    fn cut_decoded(&mut self, text: &[u8]) -> anyhow::Result<()> {
        for decoded in carrier::decoded(text) {
            match decoded {
                Decoded::Text(text) => self.cut(text, None, true)?,
                Decoded::InCall(is_in_call) => self.set_in_call(is_in_call)?,
            }
        }
        Ok(())
    }

    fn set_in_call(&mut self, is_in_call: bool) -> anyhow::Result<()> {
        self.flush(None)?;
        self.wants_more = self.wants_more && (self.listen)(Cue::InCall(is_in_call))?;
        Ok(())
    }

    fn send(&mut self, text: &[u8], ms: Option<f64>) -> anyhow::Result<()> {
        if self.wants_more && !text.is_empty() {
            self.wants_more = (self.listen)(Cue::Chunk(text, ms))?;
        }
        Ok(())
    }

    /// `is_token` says that the text came from the model as one chunk.
    fn cut(&mut self, mut text: &[u8], ms: Option<f64>, is_token: bool) -> anyhow::Result<()> {
        while !text.is_empty() {
            self.size = match self.cutting {
                _ if !self.partial.is_empty() => self.size,
                Cutting::Every(size) => size,
                Cutting::Tokens(_) if !is_token => self.rng.usize(1..=4) + self.rng.usize(0..=3),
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
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chunks and the ending that a listener gets, if it wants this many chunks.
    fn cues(reads: &[&str], cutting: Cutting, wanted: usize) -> (Vec<String>, Option<Stop>) {
        let mut chunks = Vec::new();
        let mut ending = None;
        let mut feed = Feed::new(None, cutting, |cue| {
            match cue {
                Cue::Chunk(text, _) => chunks.push(String::from_utf8_lossy(text).into_owned()),
                Cue::InCall(_) | Cue::Tool(_) => {}
                Cue::End(stop) => ending = Some(stop),
            }
            Ok(chunks.len() < wanted)
        });
        for read in reads {
            feed.push(read.as_bytes()).unwrap();
        }
        feed.finish().unwrap();
        (chunks, ending)
    }

    #[test]
    fn chunks_do_not_depend_on_the_reads() {
        let (chunks, ending) = cues(&["a", "", "bcde", "fg"], Cutting::Every(3), usize::MAX);
        assert_eq!(chunks, ["abc", "def", "g"]);
        assert_eq!(ending, Some(Stop::default()));
    }

    #[test]
    fn a_turn_that_is_given_up_ends_as_cut() {
        let (chunks, ending) = cues(&["abcdefg"], Cutting::Every(3), 1);
        assert_eq!(chunks, ["abc"]);
        assert_eq!(ending, Some(stopped_early()));
    }
}
