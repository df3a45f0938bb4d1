//! Valid messages in random carriers: each is forwarded, or the turn has an error.

use emitgate::{Catalogs, Gate, Options, Provider};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::{
    CREATE, Outcome, check_with, fill, options, random, show, turn,
    vendor::{End, stream},
};

const CASES: u64 = 4000;

const PROSE: [&str; 11] = [
    "",
    "Run:\n```c\nint main()\n{\n}\n```\n",
    "Save:\n```json\n{\"version\": \"1.0\"}\n```\n",
    "It has `{\"version\": …}` first.",
    "Here it is:",
    "It's \"done\" [1], and {x} is set.",
    "I leave out <think> tags.",
    "That was not a </think> tag.",
    "It goes in `<a2ui-json>` tags.",
    "Between <a2ui-json> and </a2ui-json> there is JSON.",
    "Voilà — ça marche.",
];

fn pick(rng: &mut Rng, texts: &[&'static str]) -> &'static str {
    texts[rng.usize(..texts.len())]
}

fn messages(rng: &mut Rng) -> Vec<String> {
    let text = json!(pick(
        rng,
        &[
            "Hi",
            "é \"q\" \\ \n",
            "</a2ui-json> <think>",
            "``` {[",
            "it's"
        ]
    ));
    let mut messages = vec![
        CREATE.to_owned(),
        show(&format!(
            r#"{{"id":"root","component":"Text","text":{text}}}"#
        )),
    ];
    for n in 0..rng.usize(..3) {
        let value = pick(
            rng,
            &["", r#","value":1"#, r#","value":{"a":[1,{"b":null}]}"#],
        );
        messages.push(fill(&format!(r#""path":"/k{n}"{value}"#)));
    }
    messages
}

fn parse(message: &str) -> Value {
    serde_json::from_str(message).unwrap()
}

fn layout(rng: &mut Rng, message: &str) -> String {
    match rng.u8(..4) {
        0 => format!("{:#}", parse(message)),
        1 => random::shuffled(rng, &parse(message)),
        _ => message.to_owned(),
    }
}

/// A way to get a message wrong that leaves no doubt that it was meant as one.
fn spoil(rng: &mut Rng, message: &str) -> String {
    let marks: Vec<_> = message
        .match_indices(['{', '}', '[', ']', ',', ':', '"'])
        .collect();
    let (at, mark) = *random::pick(rng, &marks);
    match rng.u8(..10) {
        // The quotes within strings stay, since changing them would change the text.
        0 => message.replace('"', "'").replace("\\'", "\\\""),
        1 => message.replace("{\"", "{“").replace('"', "”"),
        2 => message.replace('"', ""),
        3 => json!(message).to_string(),
        4 => json!(json!(message).to_string()).to_string(),
        5 => message.replace(r#"","value""#, r#""}},"value""#),
        6 => format!(
            "{}{message}",
            pick(rng, &["null,", "// a note\n", "/* a note */"])
        ),
        7 => message[1..].to_owned(),
        8 => [&message[..at], mark, &message[at..]].concat(),
        _ => [&message[..at], &message[at + 1..]].concat(),
    }
}

fn wrapper(rng: &mut Rng, value: &str) -> String {
    let key = pick(
        rng,
        &["messages", "a2ui", "a2ui_json", "operations", "the ui"],
    );
    let before = pick(
        rng,
        &[
            "",
            r#""reply":"A \"b\"","#,
            r#""version":"v0.9","#,
            r#""version":"v0.9","say":"Hi", "#,
        ],
    );
    let after = pick(
        rng,
        &["", r#","done":true"#, r#","tags":["a"],"reply":"Bye""#],
    );
    format!(r#"{{{before}"{key}":{value}{after}}}"#)
}

fn group(rng: &mut Rng, messages: &[String]) -> String {
    let list = format!("[{}]", messages.join(pick(rng, &[",", ",\n  "])));
    match rng.u8(..5) {
        0 => messages.join(pick(rng, &["\n", "\r\n\r\n", "", " "])),
        1 => list,
        2 => wrapper(rng, &json!(list).to_string()),
        _ => wrapper(rng, &list),
    }
}

fn block(rng: &mut Rng, json: &str) -> String {
    let shapes = [
        "@",
        "\n```json\n@\n```\n",
        "<a2ui-json>@</a2ui-json>",
        "\n<a2ui-json>\n```\n@\n```\n</a2ui-json>\n",
        "\n---a2ui_JSON---\n@",
    ];
    pick(rng, &shapes).replace('@', json)
}

/// An answer that carries these messages in one or two blocks.
fn answer(rng: &mut Rng, messages: &[String]) -> String {
    let thoughts = [
        "",
        "<think>@</think>",
        "<thinking>\n@\n</thinking>\n",
        "[THINK]@[/THINK]",
    ];
    let mut text = pick(rng, &thoughts).replace('@', CREATE);
    for part in messages.chunks(rng.usize(messages.len().div_ceil(2)..=messages.len())) {
        let json = group(rng, part);
        text += &format!(
            "{}{}{}\n",
            pick(rng, &PROSE),
            pick(rng, &[" ", "\n"]),
            block(rng, &json)
        );
    }
    text + pick(rng, &PROSE)
}

/// The messages in plain text, or in a vendor's stream as its text or as a tool call. Gives the vendor too.
fn carry(rng: &mut Rng, messages: &[String]) -> (Option<Provider>, String) {
    let provider = *random::pick(rng, &Provider::ALL);
    match rng.u8(..6) {
        0 => (
            Some(provider),
            stream(provider, &answer(rng, messages), &[], End::Finished),
        ),
        1 => {
            let list = format!("[{}]", messages.join(","));
            // These vendors give the arguments as an object on the event's own line, so they cannot be malformed.
            let is_object = matches!(provider, Provider::Gemini | Provider::Ollama);
            let fits = !is_object
                || (!list.contains('\n') && serde_json::from_str::<Value>(&list).is_ok());
            let value = if fits && rng.bool() {
                list
            } else {
                json!(list).to_string()
            };
            let calls = [r#"{"city":"Oslo"}"#, &wrapper(rng, &value)];
            (
                Some(provider),
                stream(provider, pick(rng, &PROSE), &calls, End::Finished),
            )
        }
        _ => (None, answer(rng, messages)),
    }
}

/// Reads the input in random chunks, which must give what reading it whole does.
fn read(rng: &mut Rng, options: &Options, input: &str) -> Outcome {
    let catalogs = Catalogs::builtin();
    let outcome = turn(
        &mut Gate::new(&catalogs, options.clone()),
        random::chunks(rng, input.as_bytes()),
    );
    assert_eq!(outcome, check_with(&catalogs, options, input), "{input}");
    outcome
}

fn values(messages: &[String]) -> Vec<Value> {
    messages.iter().map(|message| parse(message)).collect()
}

#[test]
fn sound_messages_in_any_carrier_are_all_forwarded() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let meant = messages(rng);
        let written: Vec<_> = meant.iter().map(|message| layout(rng, message)).collect();
        let (from, text) = carry(rng, &written);
        let outcome = read(rng, &options(|options| options.from = from), &text);
        assert_eq!(outcome.faults, [], "seed {seed}: {text}");
        assert_eq!(
            values(&outcome.messages),
            values(&meant),
            "seed {seed}: {text}"
        );
    }
}

#[test]
fn a_spoilt_message_in_any_carrier_is_forwarded_or_an_error() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let meant = messages(rng);
        let mut written = meant.clone();
        let at = rng.usize(..meant.len());
        written[at] = spoil(rng, &meant[at]);
        // A change inside a string gives another sound message.
        if serde_json::from_str::<Value>(&written[at]).is_ok_and(|value| value.is_object()) {
            continue;
        }
        let (from, text) = carry(rng, &written);
        // Judged alone, a lost message causes no fault in another that would cover for it.
        let options = options(|options| {
            options.from = from;
            options.stateless = rng.bool();
            options.repair = rng.u8(..4) == 0;
        });
        let outcome = read(rng, &options, &text);
        let (forwarded, meant) = (values(&outcome.messages), values(&meant));
        assert!(
            forwarded == meant || outcome.summary.errors > 0,
            "seed {seed}: {text}"
        );
        assert!(
            forwarded.iter().all(|message| meant.contains(message)),
            "seed {seed}: {text}"
        );
    }
}

#[test]
fn damage_to_any_carrier_reads_the_same_in_any_chunks() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let meant = messages(rng);
        let text = answer(rng, &meant);
        let damaged = random::damage(rng, text.as_bytes());
        let options = options(|options| {
            options.repair = rng.bool();
            options.progressive = rng.bool();
            options.fail_fast = rng.u8(..4) == 0;
        });
        read(rng, &options, &String::from_utf8_lossy(&damaged));
    }
}
