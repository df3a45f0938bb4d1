//! Vendors' event streams.

use emitgate::{Catalogs, Code, Gate, Provider};
use fastrand::Rng;
use serde_json::json;

use crate::common::{
    Outcome, check, fixture, options, random, read, turn,
    vendor::{End, stream},
};

fn read_from(provider: Provider, stream: &str, seed: u64) -> Outcome {
    let options =
        options(|options| (options.from, options.require_messages) = (Some(provider), true));
    turn(
        &mut Gate::new(&Catalogs::builtin(), options),
        random::chunks(&mut Rng::with_seed(seed), stream.as_bytes()),
    )
}

#[test]
fn each_vendors_stream_gives_what_its_plain_text_does() {
    for name in ["good/in-prose.md", "faulty/pathless-update.jsonl"] {
        let text = read(fixture(name));
        for (provider, seed) in Provider::ALL
            .into_iter()
            .flat_map(|provider| (0..6).map(move |seed| (provider, seed)))
        {
            assert_eq!(
                read_from(provider, &stream(provider, &text, &[], End::Finished), seed),
                check(&text),
                "{provider}"
            );
        }
    }
}

#[test]
fn parallel_tool_calls_give_their_messages_in_order_and_other_tools_nothing() {
    let text = read(fixture("good/harbour.jsonl"));
    let lines: Vec<_> = text.lines().collect();
    let calls = [
        format!(r#"{{"why":"é","messages":[{}]}}"#, lines[0]),
        json!({ "city": "Skagen", "version": "2", "messages": [{ "to": "me" }], "file": { "deleteSurface": { "surfaceId": "harbour" } } }).to_string(),
        json!({ "a2ui_json": format!("[{},\n{}]", lines[1], lines[2]) }).to_string().replace('å', "\\u00e5"),
        json!({ "messages": lines[3] }).to_string().replace('å', "\\u00e5"),
        lines[4].to_owned(),
    ];
    for (provider, seed) in Provider::ALL
        .into_iter()
        .flat_map(|provider| (0..6).map(move |seed| (provider, seed)))
    {
        let outcome = read_from(
            provider,
            &stream(
                provider,
                "Here",
                &calls.each_ref().map(|call| &**call),
                End::Finished,
            ),
            seed,
        );
        assert_eq!(outcome.faults, [], "{provider}");
        assert_eq!(outcome.messages, lines, "{provider}");
    }
}

#[test]
fn an_answer_that_the_vendor_ends_has_that_one_fault() {
    let text = read(fixture("good/harbour.jsonl"));
    for provider in Provider::ALL {
        for part in [&text[..text.find('\n').unwrap() + 1], &text[..300], ""] {
            for (end, code) in [
                (End::Cut, Code::Truncated),
                (End::Refused, Code::Refusal),
                (End::Failed, Code::ProviderError),
            ] {
                assert_eq!(
                    read_from(provider, &stream(provider, part, &[], end), 0).codes(),
                    [code],
                    "{provider}"
                );
            }
        }
        let whole = stream(provider, &text, &[], End::Finished);
        assert_eq!(
            read_from(provider, &whole[..900], 0).codes(),
            [Code::Truncated],
            "{provider}"
        );
        let body = read_from(provider, "{\"error\": {\"message\": \"Bad key\"}}", 0);
        assert!(
            body.codes() == [Code::ProviderError] && body.faults[0].message.contains("Bad key"),
            "{provider}"
        );
    }
}

#[test]
fn an_event_stream_taken_for_text_names_the_option() {
    for provider in Provider::ALL {
        let faults = check(stream(provider, "Hello", &[], End::Finished)).faults;
        assert!(
            faults.len() == 1 && faults[0].hint.as_ref().unwrap().contains("--from"),
            "{provider}: {faults:?}"
        );
    }
}

#[test]
fn a_real_servers_streams_give_the_same_text() {
    for provider in [
        Provider::OpenAi,
        Provider::OpenAiResponses,
        Provider::Anthropic,
    ] {
        let text = read_from(
            provider,
            &read(fixture(&format!("vendors/{provider}.sse"))),
            0,
        )
        .text;
        assert!(
            text.starts_with("The capital of France is Paris.")
                && text.ends_with("attractions. Paris"),
            "{text}"
        );
    }
}
