//! One sample: a conversation with a model, retries included, as a recording.

use std::{
    io::{self, Read},
    time::Duration,
};

use reqwest::blocking::Client;

use super::model::{Model, Sampling};
use crate::{Gate, Stop, provider::Decoder, recording::Recorder};

/// How often one request is sent before its failure counts.
const ATTEMPTS: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: u64 = 256 << 20;

pub struct Asker<'a> {
    pub model: &'a Model,
    pub sampling: Sampling,
    pub pack: &'a str,
    pub timeout: Duration,
    client: Client,
    key: Option<String>,
}

/// One answer, and how long to wait if it is worth asking again.
struct Attempt {
    recording: Recorder<Vec<u8>>,
    text: Vec<u8>,
    stop: Stop,
    again: Option<Duration>,
}

impl<'a> Asker<'a> {
    pub fn new(
        model: &'a Model,
        key: Option<String>,
        sampling: Sampling,
        pack: &'a str,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        // A redirect would take the key to another host.
        let client = Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(timeout);
        let client = if model.is_local() { client.no_proxy() } else { client }.build()?;
        Ok(Self { model, sampling, pack, timeout, client, key })
    }

    pub fn sample(&self, mut gate: Gate, scenario: &str, retries: u32) -> io::Result<Vec<u8>> {
        let (mut chat, mut recording) = (vec![scenario.to_owned()], Vec::new());
        for _ in 0..=retries {
            let Attempt { recording: recorder, text, stop, .. } = self.answer(&chat)?;
            recording.extend(recorder.end(&stop)?);
            _ = gate.push(&text);
            let turn = gate.end_turn_with(stop);
            let Some(feedback) = turn.feedback().filter(|_| matches!(turn.stop, Stop::Finished(_))) else { break };
            // Some vendors refuse an empty message.
            chat.extend([
                if text.is_empty() { "…".to_owned() } else { String::from_utf8_lossy(&text).into_owned() },
                feedback,
            ]);
        }
        Ok(recording)
    }

    fn answer(&self, chat: &[String]) -> io::Result<Attempt> {
        let mut backoff = Duration::from_millis(500);
        for _ in 1..ATTEMPTS {
            let attempt = self.attempt(chat, backoff.mul_f64(0.5 + fastrand::f64()))?;
            let Some(wait) = attempt.again else { return Ok(attempt) };
            std::thread::sleep(wait.min(LONGEST_WAIT));
            backoff *= 2;
        }
        self.attempt(chat, backoff)
    }

    fn attempt(&self, chat: &[String], backoff: Duration) -> io::Result<Attempt> {
        let (mut recording, mut text) = (Recorder::begin(Vec::new())?, Vec::new());
        let mut decoder = Decoder::new(self.model.provider, false);
        let request = self.model.request(&self.client, self.key.as_deref(), self.sampling, self.pack, chat);
        let (stop, again) = match request.timeout(self.timeout).send() {
            Err(error) => (Stop::Failed(format!("{:#}", anyhow::Error::new(error.without_url()))), Some(backoff)),
            Ok(response) if !response.status().is_success() => {
                let status = response.status();
                let asked = response
                    .headers()
                    .get("retry-after")
                    .and_then(|value| Duration::try_from_secs_f64(value.to_str().ok()?.parse().ok()?).ok());
                let mut body = Vec::new();
                _ = response.take(4096).read_to_end(&mut body);
                let is_passing = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
                let said = String::from_utf8_lossy(&body).split_whitespace().collect::<Vec<_>>().join(" ");
                (Stop::Failed(format!("{status} {said}")), is_passing.then(|| asked.unwrap_or(backoff)))
            }
            Ok(response) => {
                let (mut body, mut buffer) = (response.take(MAX_ANSWER_BYTES), vec![0; 16 << 10]);
                let mut keep = |chunk: &[u8]| {
                    text.extend_from_slice(chunk);
                    recording.chunk(chunk)
                };
                let broken = loop {
                    match body.read(&mut buffer) {
                        Ok(0) => break "the connection closed before the answer ended".to_owned(),
                        Ok(length) => buffer[..length]
                            .split_inclusive(|&byte| byte == b'\n')
                            .try_for_each(|line| keep(decoder.push(line)))?,
                        Err(error) => break format!("the connection broke or timed out: {}", error.kind()),
                    }
                };
                let (rest, stop) = decoder.end();
                keep(&rest)?;
                let stop = if stop == Stop::unfinished() { Stop::Failed(broken) } else { stop };
                let again = matches!(stop, Stop::Failed(_)).then_some(backoff);
                (stop, again)
            }
        };
        // A server may quote the key in its complaint.
        let stop = match (stop, &self.key) {
            (Stop::Failed(reason), Some(key)) => Stop::Failed(reason.replace(key, "[key]")),
            (stop, _) => stop,
        };
        Ok(Attempt { recording, text, stop, again })
    }
}
