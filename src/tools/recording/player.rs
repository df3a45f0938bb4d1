//! Plays any source, whether it is a recording or one answer: it looks at the start to tell which.

use std::borrow::Cow;

use anyhow::{Context, bail, ensure};

use super::{Line, VERSION, is_recording};
use crate::{
    Stop,
    carrier::Decoder,
    tools::feed::{Cue, Cutting, Feed},
};

/// What the bytes have turned out to be.
enum Content {
    Unknown,
    Answer,
    Recording(Progress),
}

/// How far a recording has been read.
#[derive(Default)]
struct Progress {
    lines: u64,
    in_turn: bool,
    /// The last line could not be read.
    is_damaged: bool,
}

/// Gives the cues of a recording or an answer to a listener.
pub struct Player<F> {
    content: Content,
    /// The start of unknown content, or a recording's unfinished line.
    pending: Vec<u8>,
    feed: Feed<F>,
}

impl<F: FnMut(Cue<'_>) -> anyhow::Result<bool>> Player<F> {
    /// `listen` tells whether it wants more of the turn.
    pub fn new(decoder: Option<Decoder>, cutting: Cutting, listen: F) -> Self {
        Self {
            content: Content::Unknown,
            pending: Vec::new(),
            feed: Feed::new(decoder, cutting, listen),
        }
    }

    /// Tells whether more is wanted.
    pub fn push(&mut self, bytes: &[u8]) -> anyhow::Result<bool> {
        match self.content {
            Content::Unknown => self.identify(bytes),
            Content::Answer => self.feed.push(bytes),
            Content::Recording(_) => {
                for part in bytes.split_inclusive(|&byte| byte == b'\n') {
                    self.pending.extend_from_slice(part);
                    if part.ends_with(b"\n") {
                        self.line()?;
                    }
                }
                // Another turn may follow.
                Ok(true)
            }
        }
    }

    /// The bytes have ended, and any turn that is open with them.
    pub fn finish(mut self) -> anyhow::Result<()> {
        if let Content::Recording(_) = self.content {
            self.line()?;
            return self.end_cut_turn();
        }
        self.feed.push(&self.pending)?;
        self.feed.finish()
    }

    fn identify(&mut self, bytes: &[u8]) -> anyhow::Result<bool> {
        let held = std::mem::take(&mut self.pending);
        let start = if held.is_empty() {
            Cow::Borrowed(bytes)
        } else {
            [&held, bytes].concat().into()
        };
        self.content = match is_recording(&start) {
            Some(true) => Content::Recording(Progress::default()),
            Some(false) => Content::Answer,
            None => {
                self.pending = start.into_owned();
                return Ok(true);
            }
        };
        self.push(&start)
    }

    fn end_cut_turn(&mut self) -> anyhow::Result<()> {
        match self.content {
            Content::Recording(Progress { in_turn: true, .. }) => self
                .feed
                .end_turn(Stop::Cut("the recording stops in mid-turn".to_owned())),
            _ => Ok(()),
        }
    }

    fn line(&mut self) -> anyhow::Result<()> {
        let bytes = std::mem::take(&mut self.pending);
        let Content::Recording(progress) = &mut self.content else {
            return Ok(());
        };
        let Some(line) = progress.read(&bytes)? else {
            return Ok(());
        };
        if line.format.is_some() {
            let version = line.version.context("the recording has no version")?;
            ensure!(
                version <= VERSION,
                "the recording has version {version}, and this release reads only up to {VERSION}"
            );
            self.end_cut_turn()?;
        }
        if let Content::Recording(progress) = &mut self.content {
            progress.in_turn = line.end.is_none();
        }
        if let Some(is_in_call) = line.call {
            self.feed.set_in_call(is_in_call)?;
        }
        let text = line.text.as_deref().map(str::as_bytes);
        let chunk = text.or(line.bytes.as_deref()).unwrap_or_default();
        self.feed.chunk(chunk, line.ms)?;
        match line.end {
            Some(stop) => self.feed.end_turn(stop),
            None => Ok(()),
        }
    }
}

impl Progress {
    /// Parses the next line. A line that a crash has cut short may end the file or a turn, and nothing else.
    fn read<'a>(&mut self, bytes: &'a [u8]) -> anyhow::Result<Option<Line<'a>>> {
        self.lines += 1;
        let text = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        let parse = |text| serde_json::from_slice::<Line<'_>>(text).ok();
        let line =
            parse(text).or_else(|| parse(&text[memchr::memmem::rfind(text, b"{\"format\"")?..]));
        let is_header = line.as_ref().is_some_and(|line| line.format.is_some());
        if (self.is_damaged && !is_header) || (line.is_none() && self.lines == 1) {
            bail!(
                "the recording is damaged at or before line {}; each entry must be JSON on a line of its own",
                self.lines
            );
        }
        self.is_damaged = line.is_none();
        Ok(line)
    }
}
