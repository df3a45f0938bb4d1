//! Retries, with a scripted model.

use std::{
    cell::Cell,
    collections::{BTreeMap, VecDeque},
    io,
};

use emitgate::{
    Catalogs, Event, Exchange, Gate, Next, OnError, Options, Outcome, Owed, Progress, Provider,
    Request, Snapshot, Status, Stop,
};
use futures::{StreamExt, executor::block_on, stream};
use serde::Deserialize;
use serde_json::json;

use crate::common::{fixture, options, read, turn};

#[derive(Deserialize)]
struct Scripts {
    lines: BTreeMap<String, String>,
    scripts: Vec<Script>,
}

#[derive(Deserialize)]
struct Script {
    name: String,
    answers: Vec<String>,
    #[serde(default)]
    stops: Vec<String>,
    status: String,
    meant: Option<String>,
    retries_forward: usize,
    #[serde(default)]
    is_cancelled: bool,
}

impl Scripts {
    fn read() -> Self {
        serde_json::from_str(&read(fixture("exchanges.json"))).unwrap()
    }

    fn answer(&self, names: &str) -> String {
        let lines = names.split(' ').map(|name| self.lines[name].as_str());
        Vec::from_iter(lines).join("\n")
    }
}

/// All that an exchange gave.
struct Run {
    outcome: Outcome,
    /// The messages of each answer.
    messages: Vec<Vec<String>>,
    prose: String,
    requests: Vec<Request>,
    was_cancelled: bool,
}

fn gate(on_error: OnError) -> Gate {
    Gate::new(&Catalogs::builtin(), options(|it| it.on_error = on_error))
}

fn run(gate: &mut Gate, answers: &[String], chunk: usize) -> Run {
    run_with_stops(gate, answers, &[], chunk)
}

fn run_with_stops(gate: &mut Gate, answers: &[String], stops: &[String], chunk: usize) -> Run {
    let mut stops = stops.iter().filter_map(|word| Stop::of_reason(word));
    let mut exchange = Exchange::default();
    let mut messages = Vec::new();
    let mut prose = String::new();
    let mut requests = Vec::new();
    let mut was_cancelled = false;
    for answer in answers {
        requests.push(exchange.request().clone());
        let mut events = Vec::new();
        for chunk in answer.as_bytes().chunks(chunk) {
            events.extend(exchange.push(gate, chunk));
        }
        was_cancelled |= gate.has_stopped();
        let (last, next) = exchange.end_answer(gate, stops.next().unwrap_or_default());
        let mut seen = crate::common::Outcome::default();
        seen.add(events.into_iter().chain(last));
        prose += &seen.text;
        messages.push(seen.messages);
        if let Next::Done(outcome) = next {
            return Run {
                outcome,
                messages,
                prose,
                requests,
                was_cancelled,
            };
        }
    }
    panic!("it asks for more than {answers:#?}");
}

/// The screen that a text gives, which must have no error.
fn screen(text: &str) -> Vec<Snapshot> {
    let mut gate = gate(OnError::Reject);
    assert_eq!(turn(&mut gate, [text.as_bytes()]).errors(), [], "{text}");
    surfaces(&gate)
}

fn surfaces(gate: &Gate) -> Vec<Snapshot> {
    let ids = gate.surfaces();
    ids.iter().filter_map(|id| gate.surface(id)).collect()
}

#[test]
fn each_way_of_answering_feedback_ends_as_its_script_says() {
    let all = Scripts::read();
    for script in &all.scripts {
        let name = &script.name;
        let answers: Vec<_> = script.answers.iter().map(|it| all.answer(it)).collect();
        let mut gate = gate(OnError::Salvage);
        let whole = run_with_stops(&mut gate, &answers, &script.stops, usize::MAX);
        let Run { outcome, .. } = &whole;
        assert_eq!(json!(outcome.status), script.status, "{name}");
        assert_eq!(outcome.attempts as usize, answers.len(), "{name}");
        assert_eq!(outcome.owed.is_empty(), script.status == "shown", "{name}");
        assert_eq!(whole.prose.trim(), all.lines["hello"], "{name}");
        assert_eq!(whole.was_cancelled, script.is_cancelled, "{name}");
        let later = whole.messages[1..].concat();
        assert_eq!(later.len(), script.retries_forward, "{name}: {later:#?}");

        let shown = screen(&whole.messages.concat().join("\n"));
        assert_eq!(shown, surfaces(&gate), "{name}");
        assert_eq!(shown, screen(outcome.history.as_ref().unwrap()), "{name}");
        if let Some(meant) = &script.meant {
            assert_eq!(shown, screen(&all.answer(meant)), "{name}");
        }
        let mut gate = self::gate(OnError::Salvage);
        let by_bytes = run_with_stops(&mut gate, &answers, &script.stops, 1);
        assert_eq!(by_bytes.messages, whole.messages, "{name}");
        assert_eq!(by_bytes.requests, whole.requests, "{name}");
    }
}

#[test]
fn the_whole_answer_again_mends_the_screen_under_each_way_with_errors() {
    let all = Scripts::read();
    let answers = ["create spoilt data", "create screen data"].map(|it| all.answer(it));
    for on_error in [OnError::Salvage, OnError::Reject, OnError::Hold] {
        let mut gate = gate(on_error);
        // The second time, the surface is there from the first.
        let times = if on_error == OnError::Reject { 1 } else { 2 };
        let mut messages = Vec::new();
        for _ in 0..times {
            let run = run(&mut gate, &answers, 7);
            assert_eq!(run.outcome.status, Status::Shown, "{on_error:?}");
            assert_eq!(run.messages[0].is_empty(), on_error == OnError::Hold);
            messages.extend(run.messages.concat());
        }
        assert_eq!(screen(&messages.join("\n")), screen(&answers[1]));
    }
}

#[test]
fn under_hold_a_part_of_the_answer_is_not_forwarded_alone() {
    let all = Scripts::read();
    let mut gate = gate(OnError::Hold);
    run(&mut gate, &[all.answer("create screen data")], 7);
    let answers = ["spoilt title", "button", "screen title"].map(|it| all.answer(it));
    let run = run(&mut gate, &answers, 7);
    assert_eq!(Vec::from_iter(run.messages.iter().map(Vec::len)), [0, 0, 2]);
    assert_eq!(run.outcome.status, Status::Shown);
    assert!(
        run.requests[2]
            .feedback
            .as_ref()
            .unwrap()
            .contains("left out parts")
    );
}

#[test]
fn a_retry_does_not_spoil_what_was_sound() {
    let all = Scripts::read();
    let answers =
        ["create spoilt data", "screen-otherwise-spoilt", "cannot"].map(|it| all.answer(it));
    let mut gate = gate(OnError::Salvage);
    let run = run(&mut gate, &answers, 7);
    assert_eq!(run.outcome.status, Status::Partial);
    assert_eq!(surfaces(&gate), screen(&all.answer("create screen data")));
}

#[test]
fn an_apology_on_a_new_surface_leaves_the_salvaged_one() {
    let all = Scripts::read();
    let apology = r#"{"version":"v0.9","updateComponents":{"surfaceId":"t","components":[{"id":"root","component":"Text","text":"Sorry"}]}}"#;
    let answers = [
        all.answer("create spoilt data"),
        all.answer("create-t") + apology,
    ];
    let mut gate = gate(OnError::Salvage);
    assert_eq!(run(&mut gate, &answers, 7).outcome.status, Status::Partial);
    assert_eq!(gate.surfaces(), ["s", "t"]);
}

#[test]
fn a_retry_is_asked_with_the_answer_and_feedback_that_stands_alone() {
    let all = Scripts::read();
    let answers = ["hello create spoilt data", "cannot"].map(|it| all.answer(it));
    let run = run(&mut gate(OnError::Salvage), &answers, 5);
    assert_eq!(run.requests[0].messages, []);
    let [said, feedback] = &run.requests[1].messages[..] else {
        panic!()
    };
    assert_eq!((said.role, &said.content), ("assistant", &answers[0]));
    insta::assert_snapshot!(feedback.content);
    assert_eq!(run.outcome.reply, all.lines["cannot"]);
}

#[test]
fn a_later_exchange_does_not_ask_for_what_an_earlier_one_left_owed() {
    let all = Scripts::read();
    let mut gate = gate(OnError::Salvage);
    let answers = ["create spoilt data", "cannot"].map(|it| all.answer(it));
    run(&mut gate, &answers, 64);
    let outcome = run(&mut gate, &[all.answer("title")], 64).outcome;
    assert_eq!(outcome.status, Status::Shown);
    assert_eq!(gate.owed()[0].owed, Owed::Component { id: "save".into() });
}

#[test]
fn a_refusal_is_not_asked_again() {
    let mut gate = gate(OnError::Salvage);
    let (_, next) = Exchange::default().end_answer(&mut gate, Stop::Refused("SAFETY".into()));
    assert!(matches!(next, Next::Done(outcome) if outcome.status == Status::Failed));
}

#[test]
fn feedback_and_history_keep_the_form_that_the_model_used() {
    let all = Scripts::read();
    let list = format!("[{}]", all.answer("create spoilt").replace('\n', ","));
    let mut gate = gate(OnError::Salvage);
    _ = gate.push(format!("Look:\n<a2ui-json>{list}</a2ui-json>\nDone.").as_bytes());
    let turn = gate.end_turn();
    let advice = "one JSON array of messages, inside <a2ui-json> tags";
    assert!(turn.feedback().unwrap().contains(advice));
    let history = turn.history.unwrap();
    assert!(history.starts_with("Look:\n<a2ui-json>\n[{"), "{history}");
    assert!(history.ends_with("}]\n</a2ui-json>\nDone."), "{history}");
    assert_eq!(screen(&history), surfaces(&gate));

    let mut options = Options::default();
    options.from = Some(Provider::OpenAi);
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let function = json!({ "name": "draw", "arguments": format!(r#"{{"ui":{list}}}"#) });
    let delta = json!({ "tool_calls": [{ "index": 0, "function": function }] });
    let event = json!({ "choices": [{ "delta": delta, "finish_reason": "tool_calls" }] });
    _ = gate.push(format!("data: {event}\n\n").as_bytes());
    let feedback = gate.end_turn().feedback().unwrap();
    assert!(
        feedback.contains(r#"another call of the tool "draw""#),
        "{feedback}"
    );
}

#[test]
fn the_stream_of_a_hopeless_answer_is_dropped_unread() {
    let all = Scripts::read();
    let answers = ["unknown-catalog screen data", "create screen data"];
    let mut answers = VecDeque::from(answers.map(|it| all.answer(it)));
    let good_length = answers[1].len();
    let read = Cell::new(0);
    let ask = |_| {
        let bytes = stream::iter(answers.pop_front().unwrap().into_bytes());
        let chunks = bytes.inspect(|_| read.set(read.get() + 1));
        async { io::Result::Ok(chunks.map(|byte| Ok([byte]))) }
    };
    let progress: Vec<_> = block_on(
        Exchange::default()
            .run(gate(OnError::Salvage), ask)
            .collect(),
    );
    assert!(
        matches!(progress.last(), Some(Ok(Progress::Outcome(it))) if it.status == Status::Shown)
    );
    assert!(read.get() - good_length < all.lines["unknown-catalog"].len());
}

#[test]
fn an_error_from_the_model_comes_after_the_stand_ins() {
    let all = Scripts::read();
    let ask = |_| async {
        let chunks = [Ok(all.answer("create cut")), Err(io::Error::other("reset"))];
        Ok(stream::iter(chunks))
    };
    let progress: Vec<_> = block_on(
        Exchange::default()
            .run(gate(OnError::Salvage), ask)
            .collect(),
    );
    let [.., Ok(Progress::Event(Event::Message(last))), Err(_)] = &progress[..] else {
        panic!("{progress:#?}")
    };
    assert!(last.as_str().contains("Something is missing"));
}
