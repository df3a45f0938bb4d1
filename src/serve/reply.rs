//! Takes one completion through its answers. Dropping it closes the upstream's connection.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use tokio::{
    sync::{OwnedSemaphorePermit, mpsc},
    time::timeout,
};
use tokio_stream::wrappers::ReceiverStream;

use super::{Proxy, Refusal, record::Recording, upstream};
use crate::{
    Stop,
    exchange::chat::{ChatGuard, ChatRequest, Conclusion},
};

/// The most bytes that are read of one answer's body.
const MAX_ANSWER_BYTES: usize = 256 << 20;
/// From this size on, a request takes long enough to read that other streams must not wait for it.
const LARGE_REQUEST_BYTES: usize = 64 << 10;
/// How long the end of a body is waited for, after its last event.
const END_OF_BODY: Duration = Duration::from_secs(1);
/// The events that may wait for a slow client, before the upstream has to.
const WAITING_EVENTS: usize = 16;

type Client = mpsc::Sender<Result<Event, Infallible>>;

pub struct Reply {
    guard: ChatGuard,
    request: ChatRequest,
    head: Parts,
    /// Where a streamed reply's chunks go.
    client: Option<Client>,
    recording: Option<Recording>,
    watch: Watch,
}

/// What is measured of a reply, however it ends.
struct Watch {
    proxy: Arc<Proxy>,
    start: Instant,
    has_painted: bool,
    /// It stays as it starts if the client leaves. There is none for a refusal, which is counted as one.
    outcome: Option<&'static str>,
    attempts: u32,
    errors: usize,
    _place: OwnedSemaphorePermit,
}

/// The client has left, or has not read for too long.
struct ClientGone;

impl Reply {
    pub fn new(
        proxy: Arc<Proxy>,
        place: OwnedSemaphorePermit,
        head: Parts,
        body: Bytes,
    ) -> Result<Self, Refusal> {
        let start = Instant::now();
        let is_large = body.len() >= LARGE_REQUEST_BYTES;
        let read = || {
            let request = ChatRequest::read(body)?;
            let options = proxy.settings.options.clone();
            let guard = ChatGuard::new(&proxy.settings.catalogs, options, proxy.retries, &request);
            Ok::<_, Refusal>((request, guard))
        };
        let (request, guard) = match is_large {
            true => tokio::task::block_in_place(read)?,
            false => read()?,
        };
        let tool = proxy.settings.options.tool.as_deref();
        let folder = proxy.recordings.as_deref();
        Ok(Self {
            recording: folder.map(|folder| Recording::new(folder, tool, &request)),
            guard,
            request,
            head,
            client: None,
            watch: Watch {
                proxy,
                start,
                has_painted: false,
                outcome: Some("abandoned"),
                attempts: 1,
                errors: 0,
                _place: place,
            },
        })
    }

    pub async fn respond(mut self) -> Result<Response, Refusal> {
        let first = self.ask(self.request.body.clone()).await;
        let first = first.inspect_err(|_| self.watch.outcome = None)?;
        if !first.status().is_success() {
            self.watch.outcome = Some("upstream-error");
            return upstream::relay(first).await;
        }
        let mut headers = upstream::passed(first.headers());
        headers.remove(header::CONTENT_TYPE);
        headers.remove(header::CONTENT_ENCODING);
        if self.request.streams {
            return Ok(self.stream(first, headers));
        }
        _ = self.read_answers(first).await;
        let Conclusion { events, error, .. } = self.watch.see(self.guard.conclude());
        let (status, body) = match error {
            Some(error) => (StatusCode::BAD_GATEWAY, error.to_string()),
            None => (StatusCode::OK, events.concat()),
        };
        let json = [(header::CONTENT_TYPE, "application/json")];
        Ok((status, headers, json, body).into_response())
    }

    fn stream(mut self, first: reqwest::Response, headers: HeaderMap) -> Response {
        let (client, events) = mpsc::channel(WAITING_EVENTS);
        self.client = Some(client.clone());
        let run = async move {
            self.read_answers(first).await?;
            let Conclusion {
                mut events, error, ..
            } = self.watch.see(self.guard.conclude());
            events.push(error.map_or_else(|| "[DONE]".to_owned(), |error| error.to_string()));
            self.watch.send(self.client.as_ref(), events).await
        };
        tokio::spawn(async move {
            tokio::select! {
                _ = run => {}
                () = client.closed() => {}
            }
        });
        let events = Sse::new(ReceiverStream::new(events));
        (headers, events.keep_alive(KeepAlive::default())).into_response()
    }

    async fn ask(&mut self, body: Bytes) -> Result<reqwest::Response, Refusal> {
        if let Some(recording) = &mut self.recording {
            recording.begin_answer();
        }
        self.watch.proxy.upstream.complete(&self.head, body).await
    }

    /// A retry that fails costs only what it would have mended.
    async fn read_answers(&mut self, first: reqwest::Response) -> Result<(), ClientGone> {
        let mut broken = self.read(first).await?;
        loop {
            if let Some(recording) = &mut self.recording {
                recording.end_answer();
            }
            let events = self.guard.end_answer(broken);
            self.pass(events).await?;
            let Some(retry) = self.guard.retry() else {
                return Ok(());
            };
            self.watch.attempts += 1;
            self.watch.proxy.metrics.count_retry();
            // With the same key, a server may give the first answer again, or refuse.
            self.head.headers.remove("idempotency-key");
            broken = match self.ask(self.request.again(retry)).await {
                Ok(answer) if answer.status().is_success() => self.read(answer).await?,
                Ok(answer) => Some(Stop::Failed(format!("status {}", answer.status()))),
                Err(refusal) => Some(Stop::Failed(refusal.to_string())),
            };
        }
    }

    /// Reads an answer for as long as that is worth it, and tells why if its body has broken off.
    async fn read(&mut self, mut answer: reqwest::Response) -> Result<Option<Stop>, ClientGone> {
        let mut size = 0;
        while self.guard.wants_more() {
            let bytes = match answer.chunk().await {
                Ok(Some(bytes)) => bytes,
                Ok(None) => break,
                Err(error) if error.is_timeout() => {
                    return Ok(Some(Stop::Failed(Refusal::Silent.to_string())));
                }
                Err(_) => return Ok(Some(crate::exchange::lost_connection())),
            };
            size += bytes.len();
            if size > MAX_ANSWER_BYTES {
                return Ok(Some(Stop::Failed(format!(
                    "it is longer than {} MiB",
                    MAX_ANSWER_BYTES >> 20
                ))));
            }
            if let Some(recording) = &mut self.recording {
                recording.push(&bytes);
            }
            let events = self.guard.push(&bytes);
            self.pass(events).await?;
        }
        if self.guard.is_done() {
            // The connection can be used again only once the body has been read to its end.
            tokio::spawn(timeout(END_OF_BODY, async move { answer.chunk().await }));
        }
        Ok(None)
    }

    async fn pass(&mut self, events: Vec<String>) -> Result<(), ClientGone> {
        if !self.watch.has_painted && self.guard.has_painted() {
            self.watch.see_paint();
        }
        self.watch.send(self.client.as_ref(), events).await
    }
}

impl Watch {
    async fn send(&self, client: Option<&Client>, events: Vec<String>) -> Result<(), ClientGone> {
        let Some(client) = client else {
            return Ok(());
        };
        for event in events {
            let event = Ok(Event::default().data(event));
            let sent = client.send_timeout(event, self.proxy.bounds.idle);
            sent.await.map_err(|_| ClientGone)?;
        }
        Ok(())
    }

    fn see_paint(&mut self) {
        self.has_painted = true;
        self.proxy.metrics.time_first_paint(self.start.elapsed());
    }

    fn see(&mut self, conclusion: Conclusion) -> Conclusion {
        let report = &conclusion.report;
        for fault in &report.faults {
            self.proxy.metrics.count_fault(fault.code, fault.severity);
            self.errors += usize::from(fault.severity == crate::Severity::Error);
        }
        if !self.has_painted && matches!(report.outcome, "shown" | "partial") {
            self.see_paint();
        }
        self.outcome = Some(match conclusion.error {
            Some(_) => "upstream-error",
            None => report.outcome,
        });
        conclusion
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let Some(outcome) = self.outcome else { return };
        self.proxy.metrics.count_answer(outcome);
        let ms = self.start.elapsed().as_millis() as u64;
        tracing::info!(
            outcome,
            attempts = self.attempts,
            errors = self.errors,
            ms,
            "answered"
        );
    }
}
