//! `eval`, against scripted servers on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::Path,
    sync::mpsc,
};

use emitgate::Provider;
use serde_json::{Value, json};

use crate::{
    common::{
        emitgate, files, fixture, json_lines, read,
        vendor::{End, stream},
    },
    run,
};

const KEY: &str = "key-that-must-not-be-written";

fn response(status: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nretry-after: 0\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Gives each response to one request. The receiver gets the requests.
fn serve(responses: Vec<String>) -> (String, mpsc::Receiver<String>) {
    let (listener, (sender, requests)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (response, connection) in responses.into_iter().zip(listener.incoming()) {
            let (mut connection, mut request) =
                (BufReader::new(connection.unwrap()), String::new());
            while !request.ends_with("\r\n\r\n") {
                connection.read_line(&mut request).unwrap();
            }
            let length = request
                .lines()
                .find_map(|line| line.strip_prefix("content-length: "))
                .unwrap()
                .parse()
                .unwrap();
            connection
                .by_ref()
                .take(length)
                .read_to_string(&mut request)
                .unwrap();
            sender.send(request).unwrap();
            connection.get_mut().write_all(response.as_bytes()).unwrap();
        }
    });
    (url, requests)
}

fn eval(out: &Path, args: &[&str]) -> (i32, Value, String) {
    let mut command = emitgate();
    command.args([
        "eval",
        "--pack=prompt-packs/basic.md",
        "--scenarios=prompt-packs/basic/live-list.md",
        "--concurrency=1",
        "--format=json",
    ]);
    command.envs(
        ["OPENAI", "ANTHROPIC", "GEMINI", "OLLAMA"]
            .map(|vendor| (format!("{vendor}_API_KEY"), KEY)),
    );
    let (status, out, error) = run(command.arg("--out").arg(out).args(args));
    (
        status,
        json_lines(out.as_bytes())
            .into_iter()
            .find(|event| event["event"] == "model")
            .unwrap_or_default(),
        out + &error,
    )
}

#[test]
fn each_protocol_is_scored_through_rate_limits_breaks_and_cuts_and_then_resumed() {
    let (good, bad) = (
        read(fixture("good/harbour.jsonl")),
        read(fixture("faulty/pathless-update.jsonl")),
    );
    let paths = [
        "/chat/completions",
        "/responses",
        "/v1/messages",
        "/v1beta/models/m:streamGenerateContent?alt=sse",
        "/api/chat",
    ];
    for (provider, path) in Provider::ALL.into_iter().zip(paths) {
        let answer = |text: &str, end| response("200 OK", &stream(provider, text, &[], end));
        let (url, requests) = serve(vec![
            response("429 Too Many Requests", ""),
            response("503 Service Unavailable", ""),
            answer(&good, End::Finished)[..900].to_owned(),
            answer(&good, End::Finished),
            answer(&bad, End::Finished),
            answer(good.lines().last().unwrap(), End::Finished),
            answer(&good[..300], End::Cut),
            answer("", End::Refused),
            response(
                "401 Unauthorized",
                &json!({ "error": format!("{KEY} is wrong") }).to_string(),
            ),
            answer(&good, End::Finished),
        ]);
        let (folder, model) = (
            tempfile::tempdir().unwrap(),
            format!("--model={provider}:m@{url}"),
        );
        let (status, rates, printed) =
            eval(folder.path(), &[&model, "--retries=1", "--min-pass=60%"]);
        let counts = [
            "scored",
            "passed",
            "passed_with_retries",
            "cut",
            "refused",
            "vendor_errors",
        ]
        .map(|key| rates[key].clone());
        assert_eq!(
            (status, counts),
            (1, [2, 1, 2, 1, 1, 1].map(Value::from)),
            "{provider}: {printed}"
        );
        let requests_so_far: Vec<_> = requests.try_iter().collect();
        assert!(
            requests_so_far[0].starts_with(&format!("POST {path} "))
                && requests_so_far[0].contains(KEY)
        );
        assert!(
            requests_so_far[5].contains("Showing a user interface")
                && requests_so_far[5].contains("pathless-update")
        );
        let written: String = files(&folder.path().join(format!("{provider}+m")))
            .iter()
            .map(read)
            .collect();
        assert!(written.contains("[key] is wrong") && !(written + &printed).contains(KEY));

        let (status, rates, _) = eval(folder.path(), &[&model, "--retries=1", "--min-pass=60%"]);
        assert_eq!(
            (status, &rates["passed"], requests.try_iter().count()),
            (0, &json!(2), 1)
        );
        assert_eq!(eval(folder.path(), &["--offline"]).1, rates);
        assert!(
            eval(folder.path(), &[&model])
                .2
                .contains("choose another --out")
        );
    }
}

#[test]
fn a_retry_that_leaves_a_child_missing_has_not_passed_and_the_baseline_tells_it_from_noise() {
    let answer = |text: &str| {
        response(
            "200 OK",
            &stream(Provider::OpenAi, text, &[], End::Finished),
        )
    };
    let bad = read(fixture("faulty/missing-child.jsonl"));
    let (url, _requests) =
        serve(vec![[answer(&bad), answer(bad.lines().last().unwrap())]; 2].concat());
    let (folder, model) = (
        tempfile::tempdir().unwrap(),
        format!("--model=openai:m@{url}"),
    );
    let report = folder.path().join("report.json");
    for (passed, more_than_noise) in [(20, true), (10, false)] {
        fs::write(
            &report,
            json!({ "event": "model", "model": "openai:m", "scored": 20, "passed": passed })
                .to_string(),
        )
        .unwrap();
        let (_, rates, _) = eval(
            folder.path(),
            &[
                &model,
                "--samples=2",
                "--retries=1",
                "--baseline",
                report.to_str().unwrap(),
            ],
        );
        assert_eq!(
            (
                &rates["passed_with_retries"],
                &rates["against"]["more_than_noise"]
            ),
            (&json!(0), &json!(more_than_noise))
        );
    }
}

#[test]
fn a_run_does_not_pass_on_blank_screens_on_an_outage_or_on_another_servers_answers() {
    let answer = |text: &str, end| response("200 OK", &stream(Provider::OpenAi, text, &[], end));
    let (good, folder) = (
        read(fixture("good/harbour.jsonl")),
        tempfile::tempdir().unwrap(),
    );
    let blank = answer(
        r#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#,
        End::Finished,
    );
    let (url, _requests) = serve([vec![blank], vec![answer(&good[..300], End::Cut); 3]].concat());
    let model = format!("--model=openai:m@{url}");
    let (status, rates, _) = eval(folder.path(), &[&model, "--samples=1", "--min-pass=1"]);
    assert_eq!((status, &rates["unpainted"]), (1, &json!(1)));
    assert!(
        eval(folder.path(), &[&model, "--samples=4", "--min-pass=0"])
            .2
            .contains("only 1 of 4")
    );
    assert!(
        eval(folder.path(), &[&format!("{model}/other"), "--samples=1"])
            .2
            .contains("choose another --out")
    );
}

fn good_answer(provider: Provider) -> String {
    response(
        "200 OK",
        &stream(
            provider,
            &read(fixture("good/harbour.jsonl")),
            &[],
            End::Finished,
        ),
    )
}

/// The rates, and the requests that one sample took. `URL` in the model's name is the server's.
fn one_sample(model: &str, responses: Vec<String>) -> (Value, Vec<String>) {
    let (url, requests) = serve(responses);
    let folder = tempfile::tempdir().unwrap();
    let (_, rates, _) = eval(
        folder.path(),
        &["--samples=1", "--model", &model.replace("URL", &url)],
    );
    (rates, requests.try_iter().collect())
}

fn body(request: &str) -> Value {
    serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn a_base_url_keeps_its_query_and_a_gemini_model_may_have_its_collection() {
    let (_, requests) = one_sample(
        "openai:m@URL/v1/?api-version=7",
        vec![good_answer(Provider::OpenAi)],
    );
    assert!(requests[0].starts_with("POST /v1/chat/completions?api-version=7 "));
    let (_, requests) = one_sample(
        "gemini:models/m@URL?tenant=a",
        vec![good_answer(Provider::Gemini)],
    );
    assert!(
        requests[0].starts_with("POST /v1beta/models/m:streamGenerateContent?alt=sse&tenant=a ")
    );
}

#[test]
fn ollama_is_given_room_for_the_pack_and_the_answer() {
    let (_, requests) = one_sample("ollama:m@URL", vec![good_answer(Provider::Ollama)]);
    let request = body(&requests[0]);
    let pack = request["messages"][0]["content"].as_str().unwrap();
    assert!(request["options"]["num_ctx"].as_u64().unwrap() > 8192 + pack.len() as u64 / 3);
}

#[test]
fn a_server_that_refuses_max_tokens_gets_the_new_name() {
    let refusal = response(
        "400 Bad Request",
        r#"{"error":{"message":"Say max_completion_tokens, not max_tokens"}}"#,
    );
    let (rates, requests) =
        one_sample("openai:m@URL", vec![refusal, good_answer(Provider::OpenAi)]);
    let second = body(&requests[1]);
    assert_eq!(rates["passed"], 1);
    assert_eq!(
        (&second["max_tokens"], &second["max_completion_tokens"]),
        (&Value::Null, &json!(8192))
    );
}

#[test]
fn a_malformed_call_counts_against_the_model_and_is_not_asked_again() {
    let malformed = response(
        "200 OK",
        "data: {\"candidates\":[{\"finishReason\":\"MALFORMED_FUNCTION_CALL\"}]}\n\n",
    );
    let (rates, requests) = one_sample(
        "gemini:m@URL",
        vec![malformed, good_answer(Provider::Gemini)],
    );
    assert_eq!(
        [&rates["scored"], &rates["passed"], &rates["vendor_errors"]],
        [1, 0, 0]
    );
    assert_eq!(requests.len(), 1);
}
