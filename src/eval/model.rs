//! A model behind a vendor's API, and the request that asks it something.

use std::{env, net::IpAddr, str::FromStr};

use anyhow::{Context, ensure};
use reqwest::{
    Url,
    blocking::{Client, RequestBuilder},
    header::HeaderValue,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Provider;

/// `VENDOR:NAME`, or `VENDOR:NAME@BASE_URL`.
#[derive(Clone)]
pub struct Model {
    pub provider: Provider,
    name: String,
    base: Option<Url>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Sampling {
    pub max_tokens: u32,
    pub temperature: Option<f64>,
}

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (vendor, rest) = text.split_once(':').context("expected VENDOR:NAME, such as ollama:llama3")?;
        let (name, base) = rest.find("@http").map_or((rest, None), |at| (&rest[..at], Some(&rest[at + 1..])));
        ensure!(!name.is_empty(), "the model has no name");
        Ok(Self { provider: vendor.parse()?, name: name.to_owned(), base: base.map(Url::parse).transpose()? })
    }
}

impl Model {
    pub fn label(&self) -> String {
        format!("{}:{}", self.provider, self.name)
    }

    pub fn base(&self) -> &str {
        self.base.as_ref().map_or(self.home().0, Url::as_str).trim_end_matches('/')
    }

    /// The vendor's own address, and the variable that holds its key.
    fn home(&self) -> (&'static str, &'static str) {
        match self.provider {
            Provider::OpenAi | Provider::OpenAiResponses => ("https://api.openai.com/v1", "OPENAI_API_KEY"),
            Provider::Anthropic => ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
            Provider::Gemini => ("https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
            Provider::Ollama => ("http://localhost:11434", "OLLAMA_API_KEY"),
        }
    }

    pub fn is_local(&self) -> bool {
        let is_loopback = |host: &str| {
            host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.base.as_ref().map_or(self.provider == Provider::Ollama, |base| base.host_str().is_some_and(is_loopback))
    }

    /// The vendor's key goes to the vendor or stays on this machine. Any other host gets only the one in `named`.
    pub fn key(&self, named: Option<&str>) -> anyhow::Result<Option<String>> {
        let read = |name: &str| env::var(name).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let needed = |name: &str| read(name).map(Some).with_context(|| format!("set {name} to ask {}", self.label()));
        match (&self.base, named) {
            (Some(_), Some(name)) => needed(name),
            _ if self.is_local() => Ok(read(self.home().1)),
            (None, _) => needed(self.home().1),
            (Some(_), None) => Ok(None),
        }
    }

    /// `chat` is the user's and the model's words in turn.
    pub fn request(
        &self,
        client: &Client,
        key: Option<&str>,
        sampling: Sampling,
        system: &str,
        chat: &[String],
    ) -> RequestBuilder {
        let (model, Sampling { max_tokens, temperature }) = (&self.name, sampling);
        let turns = |assistant| ["user", assistant].into_iter().cycle().zip(chat);
        let messages: Vec<_> =
            turns("assistant").map(|(role, text)| json!({ "role": role, "content": text })).collect();
        let with_system = [&[json!({ "role": "system", "content": system })], &messages[..]].concat();
        // OpenAI has renamed the limit, and most compatible servers have not.
        let limit = if self.base.is_none() { "max_completion_tokens" } else { "max_tokens" };
        let (path, mut body) = match self.provider {
            Provider::OpenAi => (
                "chat/completions".into(),
                json!({ "model": model, "stream": true, "messages": with_system, limit: max_tokens, "temperature": temperature }),
            ),
            Provider::OpenAiResponses => (
                "responses".into(),
                json!({ "model": model, "stream": true, "store": false, "instructions": system, "input": messages, "max_output_tokens": max_tokens, "temperature": temperature }),
            ),
            Provider::Anthropic => (
                "v1/messages".into(),
                json!({ "model": model, "stream": true, "system": system, "messages": messages, "max_tokens": max_tokens, "temperature": temperature }),
            ),
            Provider::Gemini => (
                format!("v1beta/models/{model}:streamGenerateContent?alt=sse"),
                json!({
                    "systemInstruction": { "parts": [{ "text": system }] },
                    "contents": turns("model").map(|(role, text)| json!({ "role": role, "parts": [{ "text": text }] })).collect::<Value>(),
                    "generationConfig": { "maxOutputTokens": max_tokens, "temperature": temperature },
                }),
            ),
            Provider::Ollama => (
                "api/chat".into(),
                json!({ "model": model, "stream": true, "messages": with_system, "options": { "num_predict": max_tokens, "temperature": temperature } }),
            ),
        };
        drop_nulls(&mut body);
        let base = self.base();
        let request =
            client.post(format!("{base}/{path}")).header("content-type", "application/json").body(body.to_string());
        let secret = |key: &str| {
            HeaderValue::from_str(key)
                .map(|mut value| (value.set_sensitive(true), value).1)
                .unwrap_or(HeaderValue::from_static(""))
        };
        let request = if self.provider == Provider::Anthropic {
            request.header("anthropic-version", "2023-06-01")
        } else {
            request
        };
        match (self.provider, key) {
            (_, None) => request,
            (Provider::Anthropic, Some(key)) => request.header("x-api-key", secret(key)),
            (Provider::Gemini, Some(key)) => request.header("x-goog-api-key", secret(key)),
            (_, Some(key)) => request.bearer_auth(key),
        }
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(map) = value {
        map.retain(|_, value| !value.is_null());
        map.values_mut().for_each(drop_nulls);
    }
}
