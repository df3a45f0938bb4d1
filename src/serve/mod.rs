//! A proxy for OpenAI's Chat Completions.
//!
//! It judges nothing and keeps nothing between requests. This file has the routes, `reply` takes one completion through
//! its answers, and `listen` accepts connections until it is told to stop.

mod listen;
mod metrics;
mod record;
mod refusal;
mod reply;
mod upstream;

use std::{path::PathBuf, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Path, Request, State},
    http::{Method, Uri, request::Parts},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::StreamExt;

pub use listen::listen;
pub use upstream::Upstream;

use crate::Settings;
use metrics::Metrics;
use refusal::Refusal;
use reply::Reply;

/// What one client, or all together, may take.
pub struct Bounds {
    pub request_bytes: usize,
    pub requests: usize,
    /// The longest that a client or the upstream may be silent, or not read.
    pub idle: Duration,
}

/// What all requests share.
pub struct Proxy {
    settings: Settings,
    retries: u32,
    upstream: Upstream,
    bounds: Bounds,
    recordings: Option<PathBuf>,
    places: Arc<Semaphore>,
    metrics: Metrics,
}

impl Proxy {
    pub fn new(
        settings: Settings,
        retries: u32,
        upstream: Upstream,
        bounds: Bounds,
        recordings: Option<PathBuf>,
    ) -> Self {
        Self {
            places: Arc::new(Semaphore::new(bounds.requests)),
            metrics: Metrics::new(),
            settings,
            retries,
            upstream,
            bounds,
            recordings,
        }
    }

    fn routes(self) -> Router {
        Router::new()
            .route("/v1/chat/completions", post(complete))
            .route("/v1/models", get(models))
            .route("/v1/models/{*id}", get(models))
            .route("/metrics", get(metrics))
            .route("/healthz", get(async || "ok\n"))
            .fallback(unguarded)
            .method_not_allowed_fallback(unguarded)
            .with_state(Arc::new(self))
    }

    /// A place among the requests in flight.
    fn admit(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        let place = self.places.clone().try_acquire_owned();
        place.map_err(|_| Refusal::Busy(self.bounds.requests))
    }

    async fn read_body(&self, body: Body) -> Result<Bytes, Refusal> {
        let mut pieces = std::pin::pin!(body.into_data_stream().timeout(self.bounds.idle));
        let mut bytes = Vec::new();
        while let Some(piece) = pieces.next().await {
            let Ok(Ok(piece)) = piece else {
                return Err(Refusal::UnfinishedRequest);
            };
            if bytes.len() + piece.len() > self.bounds.request_bytes {
                return Err(Refusal::TooLarge(self.bounds.request_bytes));
            }
            bytes.extend(piece);
        }
        Ok(bytes.into())
    }

    fn respond(&self, result: Result<Response, Refusal>) -> Response {
        result.unwrap_or_else(|refusal| {
            self.metrics.count_refusal(refusal.code());
            tracing::warn!(cause = refusal.code(), "refused");
            refusal.into_response()
        })
    }
}

async fn complete(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let answer = async {
        let place = proxy.admit()?;
        let body = proxy.read_body(body).await?;
        Reply::new(proxy.clone(), place, head, body)?
            .respond()
            .await
    };
    proxy.respond(answer.await)
}

async fn models(
    State(proxy): State<Arc<Proxy>>,
    id: Option<Path<String>>,
    head: Parts,
) -> Response {
    let answer = async {
        let _place = proxy.admit()?;
        let id = id.as_ref().map(|id| id.as_str());
        upstream::relay(proxy.upstream.models(&head, id).await?).await
    };
    proxy.respond(answer.await)
}

async fn metrics(State(proxy): State<Arc<Proxy>>) -> Response {
    let in_flight = proxy.bounds.requests - proxy.places.available_permits();
    proxy.metrics.page(in_flight)
}

async fn unguarded(State(proxy): State<Arc<Proxy>>, method: Method, uri: Uri) -> Response {
    proxy.respond(Err(Refusal::Unguarded(format!("{method} {}", uri.path()))))
}
