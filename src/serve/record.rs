//! A recording of one request: a turn for each of the assistant's earlier messages, and one for each answer.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    Provider, Stop,
    carrier::{Decoded, Decoder, decode_call, decoded},
    exchange::chat::ChatRequest,
    tools::recording::Recorder,
};

/// It is written when it is dropped, so a reply that its client has left is recorded too.
pub struct Recording {
    path: PathBuf,
    decoder: Decoder,
    /// The turns that have ended.
    turns: Vec<u8>,
    turn: Option<Recorder<Vec<u8>>>,
    has_answer: bool,
}

impl Recording {
    pub fn new(folder: &Path, tool: Option<&str>, request: &ChatRequest) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let name = format!("{}-{:016x}.rec", now.as_millis(), fastrand::u64(..));
        let mut recording = Self {
            path: folder.join(name),
            decoder: Decoder::new(Provider::OpenAi, false).with_tool(tool),
            turns: Vec::new(),
            turn: None,
            has_answer: false,
        };
        for said in &request.earlier {
            recording.begin_answer();
            write(&mut recording.turn, said.text.as_bytes());
            for call in &said.calls {
                let ending = decode_call(&call.name, &call.arguments, false, tool, Stop::default());
                write(&mut recording.turn, b"\n");
                write(&mut recording.turn, &ending.text);
            }
            recording.end_turn(&Stop::default());
        }
        recording
    }

    pub fn begin_answer(&mut self) {
        self.turn = Recorder::begin(Vec::new()).ok();
    }

    /// Takes more of an answer's body.
    pub fn push(&mut self, bytes: &[u8]) {
        self.has_answer = true;
        write(&mut self.turn, self.decoder.push(bytes));
    }

    pub fn end_answer(&mut self) {
        let ending = self.decoder.end();
        write(&mut self.turn, &ending.text);
        self.end_turn(&ending.stop);
    }

    fn end_turn(&mut self, stop: &Stop) {
        if let Some(Ok(turn)) = self.turn.take().map(|turn| turn.end(stop)) {
            self.turns.extend(turn);
        }
    }
}

/// Writing to memory does not fail.
fn write(turn: &mut Option<Recorder<Vec<u8>>>, text: &[u8]) {
    let Some(turn) = turn else { return };
    for piece in decoded(text) {
        let _: io::Result<()> = match piece {
            Decoded::Text(text) => turn.chunk(text),
            Decoded::InCall(is_in_call) => turn.set_in_call(is_in_call),
        };
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if !self.has_answer {
            return;
        }
        self.end_answer();
        if let Err(error) = fs::write(&self.path, &self.turns) {
            tracing::error!(%error, "cannot write a recording");
        }
    }
}
