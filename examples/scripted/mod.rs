//! A model that answers from a script, over OpenAI's streaming protocol, on loopback.

#![allow(dead_code, reason = "each example uses a part")]

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{
    Router,
    response::sse::{Event, Sse},
    routing::post,
};
use bytes::Bytes;
use futures::{Stream, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;

#[derive(Clone)]
pub struct Model {
    pub url: String,
}

impl Model {
    /// Starts a model that gives these answers in turn, and then the last for ever.
    pub async fn start(answers: Vec<String>) -> std::io::Result<Self> {
        let asked = Arc::new(AtomicUsize::new(0));
        let answer = move || {
            let text: Vec<_> = answers
                [asked.fetch_add(1, Ordering::Relaxed).min(answers.len() - 1)]
            .chars()
            .collect();
            let tokens = text
                .chunks(4)
                .map(|token| json!({ "delta": { "content": String::from_iter(token) } }));
            let choices: Vec<_> = tokens.chain([json!({ "finish_reason": "stop" })]).collect();
            let event = |choice| {
                Ok::<_, Infallible>(
                    Event::default().data(json!({ "choices": [choice] }).to_string()),
                )
            };
            async move { Sse::new(stream::iter(choices.into_iter().map(event))) }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, Router::new().fallback(post(answer))).into_future());
        Ok(Self { url })
    }

    pub async fn ask(
        &self,
        chat: &[Value],
    ) -> reqwest::Result<impl Stream<Item = reqwest::Result<Bytes>> + use<>> {
        let body = json!({ "messages": chat, "stream": true }).to_string();
        Ok(client()?
            .post(&self.url)
            .body(body)
            .send()
            .await?
            .error_for_status()?
            .bytes_stream())
    }
}

pub fn client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder().no_proxy().build()
}
