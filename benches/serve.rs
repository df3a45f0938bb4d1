//! `emitgate serve` under load, on Linux. The scripted upstream and the clients are in this process, on one thread.
//!
//! With `LITELLM` set to that program's path, it compares the two proxies on the same upstream instead.

use std::{
    convert::Infallible,
    env, fs,
    net::TcpListener,
    process::{Child, Command, Stdio},
    sync::LazyLock,
    time::{Duration, Instant},
};

use axum::{
    Json, Router, body::Body, http::header::CONTENT_TYPE, response::IntoResponse, routing::post,
    serve::ListenerExt,
};
use futures::{StreamExt, future::join_all, stream};
use serde_json::{Value, json};
use tokio::time::{sleep, sleep_until};

/// The time between the tokens of one stream: 50 a second.
const PACE: Duration = Duration::from_millis(20);
const PROSE_TOKENS: usize = 150;
/// Linux gives a process's CPU time in these.
const TICK: Duration = Duration::from_millis(10);

/// LiteLLM wants one of its clients.
static KEY: LazyLock<String> = LazyLock::new(|| format!("sk-{:032x}", fastrand::u128(..)));
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A screen that only this stream has.
fn screen(number: u64) -> String {
    let catalog = emitgate::Dialect::V0_9.basic_catalog_id();
    format!(
        r#"
{{"version":"v0.9","createSurface":{{"surfaceId":"s{number}","catalogId":"{catalog}"}}}}
{{"version":"v0.9","updateComponents":{{"surfaceId":"s{number}","components":[{{"id":"root","component":"Card","child":"tide"}},{{"id":"tide","component":"Text","text":{{"path":"/tide"}}}}]}}}}
{{"version":"v0.9","updateDataModel":{{"surfaceId":"s{number}","path":"/tide","value":"High water in harbour {number}"}}}}
"#
    )
}

fn chunk(text: &str, reason: &str) -> String {
    let text = json!(text);
    format!(
        "data: {{\"id\":\"answer\",\"object\":\"chat.completion.chunk\",\"created\":1,\"model\":\"scripted\",\
         \"choices\":[{{\"index\":0,\"delta\":{{\"content\":{text}}},\"finish_reason\":{reason}}}]}}\n\n"
    )
}

/// Prose whose words are the stream's number, their own and the time, and then a screen in tokens of four bytes.
async fn answer(Json(request): Json<Value>) -> impl IntoResponse {
    let number: u64 = request["messages"][0]["content"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let screen: Vec<_> = screen(number).chars().collect();
    let screen: Vec<_> = screen
        .chunks(4)
        .map(|token| Some(String::from_iter(token)))
        .collect();
    let tokens = std::iter::repeat_n(None, PROSE_TOKENS).chain(screen);
    let start = tokio::time::Instant::now();
    let chunks = stream::iter(tokens.zip(1..)).then(move |(token, at)| async move {
        sleep_until(start + PACE * at).await;
        let word = || format!("{number}:{at}:{} ", START.elapsed().as_micros());
        chunk(&token.unwrap_or_else(word), "null")
    });
    let end = stream::iter([chunk("", "\"stop\"") + "data: [DONE]\n\n"]);
    let body = Body::from_stream(chunks.chain(end).map(Ok::<_, Infallible>));
    ([(CONTENT_TYPE, "text/event-stream")], body)
}

#[derive(serde::Deserialize)]
struct Chunk {
    choices: Vec<Choice>,
}

#[derive(serde::Deserialize)]
struct Choice {
    delta: Delta,
}

#[derive(serde::Deserialize)]
struct Delta {
    content: Option<String>,
}

/// Reads one stream, checks that it is whole and its own, and gives the delay of each word in microseconds.
async fn read(client: &reqwest::Client, url: &str, number: u64) -> Vec<u64> {
    // The streams start over half a second, and not in step.
    sleep(Duration::from_micros(fastrand::u64(..500_000))).await;
    let said = json!({ "role": "user", "content": number.to_string() });
    let request = json!({ "model": "scripted", "stream": true, "messages": [said] });
    let asked = client
        .post(format!("{url}/v1/chat/completions"))
        .bearer_auth(&*KEY)
        .header(CONTENT_TYPE, "application/json");
    let mut reply = asked.body(request.to_string()).send().await.unwrap();
    let mut unread = String::new();
    let mut rest = String::new();
    let mut delays = Vec::new();
    while let Some(bytes) = reply.chunk().await.unwrap() {
        let now = START.elapsed().as_micros() as u64;
        unread += str::from_utf8(&bytes).unwrap();
        let whole = unread.rfind('\n').unwrap_or(0);
        let lines = unread[..whole].lines();
        for data in
            lines.filter_map(|line| line.strip_prefix("data: ").filter(|it| *it != "[DONE]"))
        {
            let choices = serde_json::from_str::<Chunk>(data).unwrap().choices;
            for text in choices
                .into_iter()
                .filter_map(|choice| choice.delta.content)
            {
                match text.strip_prefix(&format!("{number}:{}:", delays.len() + 1)) {
                    Some(sent) => delays.push(now - sent.trim().parse::<u64>().unwrap()),
                    None => rest += &text,
                }
            }
        }
        unread.drain(..whole);
    }
    assert_eq!((delays.len(), rest), (PROSE_TOKENS, screen(number)));
    delays
}

/// The delays of all the words of this many streams at once, sorted.
async fn round(url: &str, streams: u64) -> Vec<u64> {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let tasks = (0..streams).map(|number| {
        let (client, url) = (client.clone(), url.to_owned());
        tokio::spawn(async move { read(&client, &url, number).await })
    });
    let streams = join_all(tasks).await.into_iter();
    let mut delays: Vec<_> = streams.flat_map(Result::unwrap).collect();
    delays.sort_unstable();
    delays
}

fn percentile(sorted: &[u64], percent: usize) -> u64 {
    sorted[sorted.len() * percent / 100]
}

struct Proxy {
    process: Child,
    url: String,
}

impl Proxy {
    /// `command` is given a free port.
    async fn start(command: impl FnOnce(u16) -> Command) -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let mut command = command(address.port());
        let process = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = format!("http://{address}");
        let mut proxy = Self { process, url };
        while tokio::net::TcpStream::connect(address).await.is_err() {
            assert!(
                proxy.process.try_wait().unwrap().is_none(),
                "it has not started"
            );
            sleep(Duration::from_millis(50)).await;
        }
        round(&proxy.url, 1).await;
        proxy
    }

    fn stat(&self, field: usize) -> u32 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        stat.split(' ').nth(field - 1).unwrap().parse().unwrap()
    }

    fn cpu(&self) -> Duration {
        TICK * (self.stat(14) + self.stat(15))
    }

    fn megabytes(&self) -> u32 {
        self.stat(24) * 4 / 1024
    }

    /// The delays of a round, and the CPU time for each of the upstream's chunks.
    async fn measure(&self, streams: u64) -> (Vec<u64>, Duration) {
        let before = self.cpu();
        let delays = round(&self.url, streams).await;
        let chunks: usize = (0..streams)
            .map(|number| PROSE_TOKENS + screen(number).len().div_ceil(4) + 1)
            .sum();
        (delays, (self.cpu() - before) / chunks as u32)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

async fn start_litellm(program: &str, upstream: &str) -> Proxy {
    Proxy::start(|port| {
        let mut command = Command::new(program);
        command.args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        command.args([
            "--model",
            "openai/scripted",
            "--api_base",
            &format!("{upstream}/v1"),
        ]);
        command.env("LITELLM_MASTER_KEY", &*KEY);
        command.env("OPENAI_API_KEY", "unused");
        command.env("LITELLM_LOCAL_MODEL_COST_MAP", "True");
        command.env("no_proxy", "127.0.0.1");
        command
    })
    .await
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let upstream = format!("http://{}", listener.local_addr().unwrap());
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
    let routes = Router::new().route("/v1/chat/completions", post(answer));
    tokio::spawn(axum::serve(listener, routes).into_future());
    let ours = Proxy::start(|port| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_emitgate"));
        command.args([
            "serve",
            "--upstream",
            &upstream,
            "--listen",
            &format!("127.0.0.1:{port}"),
        ]);
        command
    })
    .await;

    if let Ok(program) = env::var("LITELLM") {
        let theirs = start_litellm(&program, &upstream).await;
        for streams in [20, 100] {
            let (_, our_cpu) = ours.measure(streams).await;
            let (_, their_cpu) = theirs.measure(streams).await;
            let share = our_cpu.div_duration_f64(their_cpu);
            println!(
                "{streams} streams: {our_cpu:.1?} of CPU a chunk, LiteLLM {their_cpu:.1?}: {share:.3}"
            );
        }
        return;
    }
    println!("100 streams: the delay of a word in µs, by median and 99th percentile");
    for _ in 0..3 {
        let direct = round(&upstream, 100).await;
        let (guarded, cpu) = ours.measure(100).await;
        let [direct, guarded] =
            [direct, guarded].map(|all| (percentile(&all, 50), percentile(&all, 99)));
        println!("  direct {direct:?}, guarded {guarded:?}, {cpu:.1?} of CPU a chunk");
    }
    println!("1,000 streams, each whole and its own");
    for _ in 0..10 {
        let start = Instant::now();
        let (delays, cpu) = ours.measure(1000).await;
        let (time, delay, memory) = (start.elapsed(), percentile(&delays, 99), ours.megabytes());
        println!("  {time:.1?}, 99th percentile {delay} µs, {cpu:.1?} of CPU a chunk, {memory} MB");
    }
}
