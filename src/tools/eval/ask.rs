//! One sample: a conversation with a model, retries included, as a recording.

use std::{
    io::{self, Read},
    sync::OnceLock,
    thread,
    time::{Duration, SystemTime},
};

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::blocking::{Client, Response};

use super::{
    model::{LimitName, Model, Sampling},
    wait,
};
use crate::{
    Exchange, Gate, Next, Provider, Stop,
    carrier::Decoder,
    tools::{
        feed::{Cue, Cutting, Feed},
        recording::Recorder,
    },
};

/// How often one request is sent before its failure counts.
const ATTEMPTS: usize = 5;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: u64 = 256 << 20;
const MAX_FAILURE_BYTES: u64 = 16 << 10;

pub struct Asker<'a> {
    pub model: &'a Model,
    pub sampling: Sampling,
    pub pack: &'a str,
    pub timeout: Duration,
    client: Client,
    key: Option<String>,
    /// Set once the server has asked for the other name.
    limit_name: OnceLock<LimitName>,
}

/// Whether a request is worth sending again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Again {
    No,
    /// After a wait, whose length the server may have given.
    After(Option<Duration>),
    WithOtherName,
}

/// What one request came to.
struct Attempt {
    recording: Recorder<Vec<u8>>,
    text: Vec<u8>,
    stop: Stop,
    again: Again,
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
        let mut client = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout);
        if model.is_local() {
            client = client.no_proxy();
        }
        let client = client.build()?;
        Ok(Self {
            model,
            sampling,
            pack,
            timeout,
            client,
            key,
            limit_name: OnceLock::new(),
        })
    }

    pub fn sample(&self, mut gate: Gate, scenario: &str, retries: u32) -> anyhow::Result<Vec<u8>> {
        let mut exchange = Exchange::new(retries).without_cancelling();
        let mut recording = Vec::new();
        loop {
            let earlier = exchange.request().messages.iter();
            let mut chat = vec![scenario.to_owned()];
            chat.extend(earlier.map(|message| message.content.clone()));
            let attempt = self.answer(&chat)?;
            recording.extend(attempt.recording.end(&attempt.stop)?);
            // A cut comes of the limit on tokens, and is scored apart.
            let is_finished = matches!(attempt.stop, Stop::Finished(_));
            _ = exchange.push(&mut gate, &attempt.text);
            let (_, next) = exchange.end_answer(&mut gate, attempt.stop);
            if next != Next::Retry || !is_finished {
                return Ok(recording);
            }
        }
    }

    /// Asks until there is an answer, or a failure that will not pass.
    fn answer(&self, chat: &[String]) -> anyhow::Result<Attempt> {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_jitter()
            .with_max_times(ATTEMPTS - 1);
        let ask = || match self.attempt_with_either_name(chat) {
            Ok(attempt) if matches!(attempt.again, Again::After(_)) => Err(Box::new(attempt)),
            settled => Ok(settled),
        };
        // The wait depends on the failure, which `notify` is shown and the sleeper is not.
        let retrying =
            ask.retry(backoff)
                .sleep(|_| {})
                .notify(|attempt, planned| match attempt.again {
                    Again::After(Some(asked)) => thread::sleep(asked.min(LONGEST_WAIT)),
                    _ => thread::sleep(planned),
                });
        retrying.call().unwrap_or_else(|last| Ok(*last))
    }

    /// A server that wants the other name for the limit on tokens is given that, then and from then on.
    fn attempt_with_either_name(&self, chat: &[String]) -> anyhow::Result<Attempt> {
        let name = self
            .limit_name
            .get()
            .copied()
            .unwrap_or(self.model.limit_name());
        let attempt = self.attempt(chat, name)?;
        if attempt.again != Again::WithOtherName {
            return Ok(attempt);
        }
        let attempt = self.attempt(chat, name.other())?;
        if attempt.again != Again::WithOtherName {
            _ = self.limit_name.set(name.other());
        }
        Ok(attempt)
    }

    fn attempt(&self, chat: &[String], limit: LimitName) -> anyhow::Result<Attempt> {
        let mut recording = Recorder::begin(Vec::new())?;
        let mut text = Vec::new();
        let request = self.model.request(
            &self.client,
            self.key.as_deref(),
            self.sampling,
            limit,
            self.pack,
            chat,
        );
        let (stop, again) = match request.timeout(self.timeout).send() {
            Err(error) => (
                Stop::Failed(format!("{:#}", anyhow::Error::new(error.without_url()))),
                Again::After(None),
            ),
            Ok(response) if !response.status().is_success() => self.read_failure(response),
            Ok(response) => {
                let stop = self.read_answer(response, |chunk| {
                    text.extend_from_slice(chunk);
                    recording.chunk(chunk)
                })?;
                let may_pass = matches!(stop, Stop::Failed(_)) && !stop.is_models_failure();
                (
                    stop,
                    if may_pass {
                        Again::After(None)
                    } else {
                        Again::No
                    },
                )
            }
        };
        // A server may quote the key in its complaint.
        let stop = match (stop, &self.key) {
            (Stop::Failed(reason), Some(key)) => Stop::Failed(reason.replace(key, "[key]")),
            (stop, _) => stop,
        };
        Ok(Attempt {
            recording,
            text,
            stop,
            again,
        })
    }

    fn read_failure(&self, mut response: Response) -> (Stop, Again) {
        let status = response.status();
        let mut body = Vec::new();
        _ = response
            .by_ref()
            .take(MAX_FAILURE_BYTES)
            .read_to_end(&mut body);
        let said = String::from_utf8_lossy(&body)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        // A complaint about either name has the new one in it.
        let names_limit =
            self.model.provider == Provider::OpenAi && said.contains(LimitName::New.as_str());
        let again = match status.as_u16() {
            408 | 429 | 500..600 => {
                Again::After(wait::asked(response.headers(), &body, SystemTime::now()))
            }
            400 | 422 if names_limit => Again::WithOtherName,
            _ => Again::No,
        };
        (Stop::Failed(format!("{status} {said}")), again)
    }

    /// Hands `keep` the model's text, an event at a time.
    fn read_answer(
        &self,
        response: Response,
        mut keep: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> anyhow::Result<Stop> {
        let decoder = Decoder::new(self.model.provider, false);
        let mut stop = Stop::unfinished();
        let mut feed = Feed::new(Some(decoder), Cutting::Events, |cue| {
            match cue {
                Cue::Chunk(text, _) => keep(text)?,
                Cue::InCall(_) | Cue::Tool(_) => {}
                Cue::End(reason) => stop = reason,
            }
            Ok(true)
        });
        let mut body = response.take(MAX_ANSWER_BYTES);
        let mut buffer = vec![0; 16 << 10];
        let broken = loop {
            match body.read(&mut buffer) {
                Ok(0) => break "the connection closed before the answer ended".to_owned(),
                Ok(length) => _ = feed.push(&buffer[..length])?,
                Err(error) => break format!("the connection broke or timed out: {}", error.kind()),
            }
        };
        feed.finish()?;
        Ok(if stop == Stop::unfinished() {
            Stop::Failed(broken)
        } else {
            stop
        })
    }
}
