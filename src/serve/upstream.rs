//! The server that the proxy stands before. A client's headers, its key among them, go there and nowhere else.

use std::time::Duration;

use axum::{
    body::Bytes,
    http::{HeaderMap, Method, header, request::Parts},
    response::{IntoResponse, Response},
};
use reqwest::{Client, Url, redirect};

use super::Refusal;

/// The headers that are about one connection or one body, and so do not hold beyond the proxy.
const NOT_PASSED: [&str; 15] = [
    "accept-encoding",
    "alt-svc",
    "connection",
    "content-length",
    "etag",
    "expect",
    "host",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub struct Upstream {
    client: Client,
    base: Url,
}

impl Upstream {
    /// `base` is what a client would have as its base URL. One with no path means `/v1`.
    pub fn new(mut base: Url, idle: Duration) -> anyhow::Result<Self> {
        anyhow::ensure!(
            matches!(base.scheme(), "http" | "https"),
            "--upstream must start with http:// or https://"
        );
        if base.path() == "/" {
            base.set_path("/v1");
        }
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(idle)
            .read_timeout(idle);
        // A proxy that the environment names could read the key of a request that is not encrypted.
        if base.scheme() == "http" {
            client = client.no_proxy();
        }
        let client = client.build()?;
        Ok(Self { client, base })
    }

    /// Its scheme, host and port, which hold no secret.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    pub(super) async fn complete(
        &self,
        head: &Parts,
        body: Bytes,
    ) -> Result<reqwest::Response, Refusal> {
        let mut headers = passed(&head.headers);
        let json = header::HeaderValue::from_static("application/json");
        headers.insert(header::CONTENT_TYPE, json);
        let url = self.url(head, ["chat", "completions"]);
        send(self.client.post(url).headers(headers).body(body)).await
    }

    pub(super) async fn models(
        &self,
        head: &Parts,
        id: Option<&str>,
    ) -> Result<reqwest::Response, Refusal> {
        let url = self.url(head, ["models"].into_iter().chain(id));
        let request = self.client.request(Method::GET, url);
        send(request.headers(passed(&head.headers))).await
    }

    /// The address of a route, with the base's query and then the client's.
    fn url<'a>(&self, head: &Parts, route: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(route);
        }
        let queries: Vec<_> = self
            .base
            .query()
            .into_iter()
            .chain(head.uri.query())
            .collect();
        if !queries.is_empty() {
            url.set_query(Some(&queries.join("&")));
        }
        url
    }
}

async fn send(request: reqwest::RequestBuilder) -> Result<reqwest::Response, Refusal> {
    let response = request.send().await?;
    if response.status().is_redirection() {
        return Err(Refusal::Redirected);
    }
    Ok(response)
}

/// The headers that go on, in either direction.
pub fn passed(headers: &HeaderMap) -> HeaderMap {
    let mut passed = headers.clone();
    let named = headers.get_all(header::CONNECTION).iter();
    let named = named.flat_map(|names| names.to_str().unwrap_or_default().split(','));
    for name in named.map(str::trim).chain(NOT_PASSED) {
        passed.remove(name);
    }
    passed
}

/// A response that holds no answer, as it is.
pub async fn relay(response: reqwest::Response) -> Result<Response, Refusal> {
    let status = response.status();
    let headers = passed(response.headers());
    Ok((status, headers, response.bytes().await?).into_response())
}
