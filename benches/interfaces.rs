//! The same answers through each mode of the guard and each vendor's stream.

#[allow(dead_code, reason = "only whole answers are timed")]
#[path = "../tests/common/agent.rs"]
mod agent;
mod common;
#[allow(dead_code, reason = "only whole answers are timed")]
#[path = "../tests/common/framework.rs"]
mod framework;
#[allow(dead_code, reason = "only whole answers are timed")]
#[path = "../tests/common/vendor.rs"]
mod vendor;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use emitgate::{
    Gate, OnError, Options, Provider,
    bench::{Workload, feed},
};
use serde_json::{Value, json};

fn modes_and_vendors(criterion: &mut Criterion) {
    for workload in Workload::built_in()
        .iter()
        .filter(|workload| ["screens", "faults"].contains(&&*workload.name))
    {
        let mut group = criterion.benchmark_group(&workload.name);
        let text = str::from_utf8(&workload.answers[0]).unwrap();
        let mut time = |name: &str, input: &str, change: &dyn Fn(&mut Options)| {
            let mut options = Options::default();
            change(&mut options);
            group.throughput(Throughput::Bytes(input.len() as u64));
            group.bench_function(name, |timer| {
                timer.iter(|| {
                    feed(
                        Gate::new(&workload.catalogs, options.clone()),
                        input.as_bytes().chunks(4096),
                    )
                })
            });
        };
        time("check", text, &|options| options.faults_only = true);
        time("guard", text, &|_| ());
        time("reject", text, &|options| {
            options.on_error = OnError::Reject
        });
        time("repair", text, &|options| options.repair = true);
        time("progressive", text, &|options| options.progressive = true);
        for (name, provider, events) in [
            ("a2a", Provider::A2a, agent::status_stream(text)),
            ("a2a-artifact", Provider::A2a, agent::artifact_stream(text)),
            ("adk", Provider::Adk, agent::adk_stream(text)),
        ] {
            time(name, &agent::sse(&events), &|options| {
                options.from = Some(provider)
            });
        }
        let whole = json!({ "type": "message", "content": [{ "type": "text", "text": text }] });
        time("whole-reply", &format!("{whole:#}"), &|options| {
            options.from = Some(Provider::Anthropic)
        });
        let gemini = vendor::stream(Provider::Gemini, text, &[], vendor::End::Finished);
        let events: Vec<_> = gemini
            .lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .collect();
        time(
            "gemini-array",
            &format!("[{}]", events.join(",\r\n")),
            &|options| options.from = Some(Provider::Gemini),
        );
        let messages = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let parts = messages
            .map_while(Result::ok)
            .map(|message| json!({ "data": message, "mediaType": "application/a2ui+json" }));
        let reply = agent::message("m", &Vec::from_iter(parts));
        time("a2a-data", &reply.to_string(), &|options| {
            options.from = Some(Provider::A2a)
        });
        time("render-tool", &render_calls(text), &|options| {
            options.from = Some(Provider::OpenAi)
        });
        for provider in Provider::ALL {
            time(
                &provider.to_string(),
                &vendor::stream(provider, text, &[], vendor::End::Finished),
                &|options| options.from = Some(provider),
            );
        }
        for (provider, events) in [
            (Provider::AgUi, framework::run(framework::text("m", text))),
            (Provider::AiSdk, framework::steps(text, "stop")),
        ] {
            time(
                &provider.to_string(),
                &framework::sse(&events),
                &|options| options.from = Some(provider),
            );
        }
    }
}

/// Each list of components in a text as a call of the render tool, in OpenAI's small deltas.
fn render_calls(text: &str) -> String {
    let messages = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let bodies = messages
        .map_while(Result::ok)
        .filter_map(|it| it.get("updateComponents").cloned());
    let mut events = Vec::new();
    for (index, body) in bodies.enumerate() {
        let event = |function| json!({ "choices": [{ "delta": { "tool_calls": [{ "index": index, "function": function }] } }] });
        events.push(event(json!({ "name": "render_a2ui" })));
        let arguments = format!(
            r#"{{"surfaceId":{},"components":{}}}"#,
            body["surfaceId"], body["components"]
        );
        for delta in Vec::from_iter(arguments.chars()).chunks(5) {
            events.push(event(json!({ "arguments": String::from_iter(delta) })));
        }
    }
    events.push(json!({ "choices": [{ "delta": {}, "finish_reason": "tool_calls" }] }));
    framework::sse(&events)
}

criterion_group! { name = benches; config = common::quick(); targets = modes_and_vendors }
criterion_main!(benches);
