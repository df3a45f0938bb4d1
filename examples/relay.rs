//! An axum server that relays a model's answer to a browser as server-sent events, with the gate between.
//!
//! `cargo run --example relay` prints an address to open. With `-- --once` it fetches one answer itself and exits.

mod scripted;

use axum::{
    Router,
    extract::State,
    http::StatusCode,
    response::{Html, IntoResponse, Sse, sse},
    routing::get,
};
use emitgate::{Catalogs, Event, Gate, GateStreamExt, Options, Provider};
use futures::TryStreamExt;
use scripted::Model;
use serde_json::json;

const PAGE: &str = r#"<!doctype html><title>Relay</title><pre></pre><script>
const events = new EventSource("/answer");
for (const name of ["a2ui", "fault", "text"])
  events.addEventListener(name, ({ data }) => document.querySelector("pre").append(`${name}: ${data}\n`));
events.onerror = () => events.close();
</script>"#;

async fn answer(State(model): State<Model>) -> Result<impl IntoResponse, StatusCode> {
    let mut options = Options::default();
    options.from = Some(Provider::OpenAi);
    let chat = [json!({ "role": "user", "content": "Show me the harbour." })];
    let upstream = model
        .ask(&chat)
        .await
        .map_err(|_| StatusCode::BAD_GATEWAY)?;
    // When the browser goes away this stream is dropped, and the request to the model with it.
    let events = upstream
        .through(Gate::new(&Catalogs::builtin(), options))
        .map_ok(|event| match event {
            Event::Message(message) => sse::Event::default().event("a2ui").data(message.as_str()),
            Event::Fault(fault) => sse::Event::default()
                .event("fault")
                .data(json!(fault).to_string()),
            Event::Text(text) => sse::Event::default()
                .event("text")
                .data(json!(text).to_string()),
        });
    Ok(Sse::new(events))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::start(vec![
        include_str!("../fixtures/faulty/pathless-update.jsonl").to_owned(),
    ])
    .await?;
    let app = Router::new()
        .route("/", get(Html(PAGE)))
        .route("/answer", get(answer))
        .with_state(model);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let server = tokio::spawn(axum::serve(listener, app).into_future());
    if !std::env::args().any(|argument| argument == "--once") {
        println!("Open {url}");
        return Ok(server.await??);
    }
    let relayed = scripted::client()?
        .get(url + "/answer")
        .send()
        .await?
        .text()
        .await?;
    print!("{relayed}");
    anyhow::ensure!(
        relayed.matches("event: a2ui").count() == 4 && relayed.contains("pathless-update")
    );
    Ok(())
}
