//! Repair, progressive output and error messages, on the official examples. `--nocapture` shows the figures.

use emitgate::{Catalogs, Event, Gate};

use crate::{
    common::{answers, check, check_with, files, options, read},
    corpus,
    spec::{FOLDERS, official},
};

/// The messages of each official v0.9 example, a line each, with their keys in the order written.
fn lines() -> Vec<Vec<String>> {
    let compact = |message: &String| message.replace("\": ", "\":");
    files(&corpus("spec/v0.9/examples"))
        .iter()
        .map(|file| check(read(file)).messages.iter().map(compact).collect())
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn repair_restores_a_dropped_closer_and_never_forwards_anything_else() {
    let (repair, mut trials, mut restored) = (options(|options| options.repair = true), 0, 0);
    for messages in lines() {
        let text = messages.join("\n") + "\n";
        for at in closers(&text) {
            let outcome = check_with(
                &Catalogs::builtin(),
                &repair,
                [&text[..at], &text[at + 1..]].concat(),
            );
            assert!(
                outcome
                    .messages
                    .iter()
                    .all(|message| messages.contains(message)),
                "{at} in {text}"
            );
            (trials, restored) = (
                trials + 1,
                restored + u32::from(outcome.messages == messages),
            );
        }
    }
    println!("restored {restored} of {trials}");
    assert!(restored * 100 >= trials * 95);
}

#[test]
#[ignore = "needs the corpus"]
fn progressive_output_paints_sooner_and_loses_less() {
    let [whole, pieces] = [false, true].map(|progressive| {
        let options = options(|options| options.progressive = progressive);
        let (mut waits, mut survivors, mut others) = (Vec::new(), 0, 0);
        for text in lines().iter().map(|messages| messages.join("\n")) {
            let events = Gate::new(&Catalogs::builtin(), options.clone()).push(text.as_bytes());
            waits.extend(events.iter().find_map(|event| match event {
                Event::Message(message) if message.as_str().contains(r#""id":"root""#) => Some(message.span().end),
                _ => None,
            }));
            for (at, _) in text.match_indices("\"component\":") {
                let outcome =
                    check_with(&Catalogs::builtin(), &options, [&text[..at], "\"zzz\":1,", &text[at..]].concat());
                survivors += outcome.messages.concat().matches("\"component\":").count();
                others += text.matches("\"component\":").count() - 1;
            }
        }
        waits.sort_unstable();
        println!(
            "progressive {progressive}: root after a median of {} bytes; {survivors} of {others} survive",
            waits[waits.len() / 2]
        );
        (waits[waits.len() / 2], others - survivors)
    });
    assert!(pieces.0 < whole.0 && pieces.1 == 0 && whole.1 > 0);
}

#[test]
#[ignore = "needs the corpus"]
fn the_official_schemas_accept_our_error_messages() {
    let faults: Vec<_> = answers()
        .iter()
        .flat_map(|answer| check(answer).faults)
        .collect();
    let names = [
        "client_to_server",
        "client_to_server",
        "renderer_to_agent",
        "renderer_to_agent",
    ];
    for ((folder, dialect), name) in FOLDERS.into_iter().zip(names) {
        let validator = official(folder, name);
        for message in faults.iter().map(|fault| fault.validation_failed(dialect)) {
            assert!(validator.is_valid(&message), "{message}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn repair_restores_a_closer_of_the_wrong_kind_and_never_forwards_anything_else() {
    let repair = options(|options| options.repair = true);
    let mut trials = 0;
    let mut restored = 0;
    for messages in lines() {
        for text in [
            messages.join("\n") + "\n",
            format!("[{}]", messages.join(",")),
        ] {
            for at in closers(&text) {
                let other = if &text[at..=at] == "}" { "]" } else { "}" };
                let spoilt = [&text[..at], other, &text[at + 1..]].concat();
                let outcome = check_with(&Catalogs::builtin(), &repair, &spoilt);
                let is_original = |message| messages.contains(message);
                assert!(outcome.messages.iter().all(is_original), "{spoilt}");
                trials += 1;
                restored += u32::from(outcome.messages == messages);
            }
        }
    }
    println!("restored {restored} of {trials} swapped closers");
    assert!(restored * 100 >= trials * 95);
}

/// The offsets of the closers outside strings.
fn closers(json: &str) -> Vec<usize> {
    let mut closers = Vec::new();
    let mut in_string = false;
    let mut escaped = false;
    for (at, byte) in json.bytes().enumerate() {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        if !in_string && b"}]".contains(&byte) {
            closers.push(at);
        }
    }
    closers
}
