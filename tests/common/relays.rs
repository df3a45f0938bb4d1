//! What the guards within a framework promise for any events: no panic, and the same result however deltas are cut.

use emitgate::{AgUiGuard, AiSdkGuard, Catalogs, Fault, Options, Relayed};
use fastrand::Rng;
use serde_json::Value;

/// Each line is one event, bare or server-sent. An empty object ends an answer, so that a retry may follow.
pub fn assert_promises(rng: &mut Rng, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.lines().map(|it| it.trim_start_matches("data:"));
    let lines: Vec<_> = lines
        .filter(|it| !it.trim().is_empty())
        .map(str::to_owned)
        .collect();
    through_ag_ui(&lines);
    through_ai_sdk(&lines);

    let events: Vec<Value> = lines
        .iter()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    let whole: Vec<_> = events.iter().map(Value::to_string).collect();
    // Any other event may end a call in chunks, so more of those would make another run.
    let arguments = match events.iter().any(|it| it["type"] == "TOOL_CALL_CHUNK") {
        true => "TOOL_CALL_CHUNK",
        false => "TOOL_CALL_ARGS",
    };
    let pieces = cut(rng, &events, &[arguments]);
    assert_eq!(through_ag_ui(&pieces), through_ag_ui(&whole));
    let pieces = cut(rng, &events, &["text-delta", "tool-input-delta"]);
    assert_eq!(through_ai_sdk(&pieces), through_ai_sdk(&whole));
}

/// The events, with those of these types in several pieces.
fn cut(rng: &mut Rng, events: &[Value], types: &[&str]) -> Vec<String> {
    let mut pieces = Vec::new();
    for event in events {
        let is_cut = types.iter().any(|it| event["type"] == *it);
        let Some(mut rest) = event["delta"].as_str().filter(|_| is_cut) else {
            pieces.push(event.to_string());
            continue;
        };
        loop {
            let end = rest.char_indices().nth(rng.usize(1..24));
            let (delta, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
            let mut piece = event.clone();
            piece["delta"] = delta.into();
            pieces.push(piece.to_string());
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
    }
    pieces
}

/// What a guard has given, with each run of events that differ only in their deltas as one.
#[derive(Debug, Default, PartialEq)]
struct Given {
    events: Vec<(Value, String)>,
    faults: Vec<Fault>,
}

impl Given {
    fn add(&mut self, relayed: Vec<Relayed>) {
        for item in relayed {
            match item {
                Relayed::Fault(fault) => self.faults.push(fault),
                Relayed::Event(text) => self.add_event(&text),
            }
        }
    }

    fn add_event(&mut self, text: &str) {
        let mut event: Value = serde_json::from_str(text).unwrap_or_default();
        let Some(Value::String(delta)) = event.get_mut("delta").map(Value::take) else {
            return self.events.push((event, String::new()));
        };
        match self.events.last_mut() {
            Some((last, joined)) if *last == event => *joined += &delta,
            _ => self.events.push((event, delta)),
        }
    }
}

fn through_ag_ui(events: &[String]) -> Given {
    let mut guard = AgUiGuard::new(&Catalogs::builtin(), Options::default()).with_retries(2);
    let mut given = Given::default();
    for answer in events.split(|event| event == "{}") {
        for event in answer {
            given.add(guard.push(event));
        }
        given.add(guard.end());
    }
    given
}

fn through_ai_sdk(parts: &[String]) -> Given {
    let mut guard = AiSdkGuard::new(&Catalogs::builtin(), Options::default(), 2);
    let mut given = Given::default();
    let mut answers = parts.split(|part| part == "{}");
    while guard.outcome().is_none() {
        for part in answers.next().unwrap_or_default() {
            given.add(guard.push(part));
        }
        given.add(guard.end());
    }
    given
}
