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

/// What Chat Completions calls the limit on tokens. OpenAI has renamed it, and most compatible servers have not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LimitName {
    Old,
    New,
}

impl LimitName {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Old => "max_tokens",
            Self::New => "max_completion_tokens",
        }
    }

    pub fn other(self) -> Self {
        if self == Self::Old {
            Self::New
        } else {
            Self::Old
        }
    }
}

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (vendor, rest) = text
            .split_once(':')
            .context("expected VENDOR:NAME, such as ollama:llama3")?;
        let (name, base) = rest
            .find("@http")
            .map_or((rest, None), |at| (&rest[..at], Some(&rest[at + 1..])));
        ensure!(!name.is_empty(), "the model has no name");
        let provider = vendor.parse()?;
        ensure!(
            Provider::ALL.contains(&provider),
            "{provider} is a framework, which cannot be asked: name the model's vendor"
        );
        Ok(Self {
            provider,
            name: name.to_owned(),
            base: base.map(Url::parse).transpose()?,
        })
    }
}

impl Model {
    pub fn label(&self) -> String {
        format!("{}:{}", self.provider, self.name)
    }

    pub fn base(&self) -> &str {
        self.base
            .as_ref()
            .map_or(self.home().0, Url::as_str)
            .trim_end_matches('/')
    }

    /// The vendor's own address, and the variable that holds its key.
    fn home(&self) -> (&'static str, &'static str) {
        match self.provider {
            Provider::OpenAi | Provider::OpenAiResponses => {
                ("https://api.openai.com/v1", "OPENAI_API_KEY")
            }
            Provider::Anthropic => ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
            Provider::Gemini => (
                "https://generativelanguage.googleapis.com",
                "GEMINI_API_KEY",
            ),
            _ => ("http://localhost:11434", "OLLAMA_API_KEY"),
        }
    }

    pub fn is_local(&self) -> bool {
        let is_loopback = |host: &str| {
            host == "localhost"
                || host
                    .trim_matches(['[', ']'])
                    .parse()
                    .is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.base
            .as_ref()
            .map_or(self.provider == Provider::Ollama, |base| {
                base.host_str().is_some_and(is_loopback)
            })
    }

    /// The vendor's key goes to the vendor or stays on this machine. Any other host gets only the one in `named`.
    pub fn key(&self, named: Option<&str>) -> anyhow::Result<Option<String>> {
        let read = |name: &str| {
            env::var(name)
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty())
        };
        let needed = |name: &str| {
            read(name)
                .map(Some)
                .with_context(|| format!("set {name} to ask {}", self.label()))
        };
        match (&self.base, named) {
            (Some(_), Some(name)) => needed(name),
            _ if self.is_local() => Ok(read(self.home().1)),
            (None, _) => needed(self.home().1),
            (Some(_), None) => Ok(None),
        }
    }

    /// The name to try first.
    pub fn limit_name(&self) -> LimitName {
        let is_openai =
            |host: &str| host.ends_with(".openai.com") || host.ends_with(".openai.azure.com");
        let is_new = self
            .base
            .as_ref()
            .is_none_or(|base| base.host_str().is_some_and(is_openai));
        if is_new {
            LimitName::New
        } else {
            LimitName::Old
        }
    }

    /// The address of an endpoint. The base URL's query is kept, after the endpoint's own.
    fn url(&self, endpoint: &str) -> String {
        let base = self.base.as_ref().map_or(self.home().0, Url::as_str);
        let folder = base
            .split(['?', '#'])
            .next()
            .unwrap_or(base)
            .trim_end_matches('/');
        match self.base.as_ref().and_then(Url::query) {
            Some(query) if endpoint.contains('?') => format!("{folder}/{endpoint}&{query}"),
            Some(query) => format!("{folder}/{endpoint}?{query}"),
            None => format!("{folder}/{endpoint}"),
        }
    }

    /// Gemini lists its models with their collection, as `models/NAME` or `tunedModels/NAME`.
    fn gemini_resource(&self) -> String {
        let has_collection =
            self.name.starts_with("models/") || self.name.starts_with("tunedModels/");
        if has_collection {
            self.name.clone()
        } else {
            format!("models/{}", self.name)
        }
    }

    /// `chat` is the user's and the model's words in turn.
    pub fn request(
        &self,
        client: &Client,
        key: Option<&str>,
        sampling: Sampling,
        limit: LimitName,
        system: &str,
        chat: &[String],
    ) -> RequestBuilder {
        let model = &self.name;
        let Sampling {
            max_tokens,
            temperature,
        } = sampling;
        let turns = |assistant| ["user", assistant].into_iter().cycle().zip(chat);
        let messages: Vec<_> = turns("assistant")
            .map(|(role, text)| json!({ "role": role, "content": text }))
            .collect();
        let with_system = [
            &[json!({ "role": "system", "content": system })],
            &messages[..],
        ]
        .concat();
        let limit = limit.as_str();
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
                format!(
                    "v1beta/{}:streamGenerateContent?alt=sse",
                    self.gemini_resource()
                ),
                json!({
                    "systemInstruction": { "parts": [{ "text": system }] },
                    "contents": turns("model").map(|(role, text)| json!({ "role": role, "parts": [{ "text": text }] })).collect::<Value>(),
                    "generationConfig": { "maxOutputTokens": max_tokens, "temperature": temperature },
                }),
            ),
            _ => (
                "api/chat".into(),
                json!({
                    "model": model,
                    "stream": true,
                    "messages": with_system,
                    "options": { "num_ctx": context_size(system, chat, max_tokens), "num_predict": max_tokens, "temperature": temperature },
                }),
            ),
        };
        drop_nulls(&mut body);
        let request = client
            .post(self.url(&path))
            .header("content-type", "application/json")
            .body(body.to_string());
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

/// A context with room for the prompt and the answer. Ollama's own is small, and it cuts a prompt to fit in silence.
fn context_size(system: &str, chat: &[String], max_tokens: u32) -> u64 {
    // Few texts take more than a token for two bytes. Each new size reloads the model, so sizes go in large steps.
    let bytes = system.len() + chat.iter().map(String::len).sum::<usize>();
    (bytes as u64 / 2 + u64::from(max_tokens)).next_multiple_of(8192)
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(map) = value {
        map.retain(|_, value| !value.is_null());
        for value in map.values_mut() {
            drop_nulls(value);
        }
    }
}
