//! Why the proxy answers a request itself.

use axum::{
    Json,
    http::{StatusCode, header::RETRY_AFTER},
    response::{IntoResponse, Response},
};

use crate::exchange::chat::{BadRequest, error_event};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    BadRequest(#[from] BadRequest),
    #[error("{0} is not guarded, so it is not passed on: use POST /v1/chat/completions")]
    Unguarded(String),
    #[error("the request is larger than {0} bytes, the limit of --max-request-bytes")]
    TooLarge(usize),
    #[error("the request's body stopped before its end")]
    UnfinishedRequest,
    #[error("{0} requests are in flight, the limit of --max-requests")]
    Busy(usize),
    #[error("the upstream cannot be reached: {0}")]
    Unreachable(String),
    #[error("the upstream was silent for longer than --idle-timeout")]
    Silent,
    /// A client that followed it would go around the guard.
    #[error(
        "the upstream answered with a redirect, which is not followed: give --upstream its final address"
    )]
    Redirected,
}

impl Refusal {
    fn kind(&self) -> (StatusCode, &'static str) {
        match self {
            Self::BadRequest(_) => (StatusCode::BAD_REQUEST, "bad_request"),
            Self::Unguarded(_) => (StatusCode::NOT_FOUND, "unguarded_route"),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "request_too_large"),
            Self::UnfinishedRequest => (StatusCode::REQUEST_TIMEOUT, "unfinished_request"),
            Self::Busy(_) => (StatusCode::SERVICE_UNAVAILABLE, "too_many_requests"),
            Self::Unreachable(_) => (StatusCode::BAD_GATEWAY, "upstream_unreachable"),
            Self::Silent => (StatusCode::GATEWAY_TIMEOUT, "upstream_silent"),
            Self::Redirected => (StatusCode::BAD_GATEWAY, "upstream_redirected"),
        }
    }

    pub fn code(&self) -> &'static str {
        self.kind().1
    }
}

impl From<reqwest::Error> for Refusal {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Silent;
        }
        // The address may hold a key.
        let error = anyhow::Error::new(error.without_url());
        Self::Unreachable(error.root_cause().to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, code) = self.kind();
        let kind = match status.is_client_error() {
            true => "invalid_request_error",
            false => "server_error",
        };
        let wait = matches!(self, Self::Busy(_)).then_some([(RETRY_AFTER, "1")]);
        let error = error_event(kind, code, &format!("emitgate: {self}"));
        (status, wait, Json(error)).into_response()
    }
}
