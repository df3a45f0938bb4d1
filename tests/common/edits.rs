//! What must hold of repair, salvage and hold for any bytes at all.

use emitgate::{Catalogs, Code, Gate, OnError, Options, Snapshot};
use fastrand::Rng;
use serde_json::Value;

use super::{options, random, rejecting, turn};

/// The values that the gate may write itself: those of stand-ins, and versions.
const OWN_WORDS: &str = "Something is missing here Text Column root v0 9 v1 1 0 \
                         https a2ui org specification v1_0 catalogs basic catalog json";

pub fn any_mode(rng: &mut Rng) -> Options {
    options(|mode| {
        let ways = [
            OnError::Salvage,
            OnError::Salvage,
            OnError::Reject,
            OnError::Hold,
        ];
        mode.on_error = *random::pick(rng, &ways);
        mode.repair = rng.bool();
        mode.progressive = rng.bool();
    })
}

fn surfaces(gate: &Gate) -> Vec<Option<Snapshot>> {
    gate.surfaces().iter().map(|id| gate.surface(id)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(members) => members.values().for_each(|member| strings(member, found)),
        _ => {}
    }
}

/// Takes a conversation through a gate, and gives how many messages it salvaged.
pub fn assert_promises(rng: &mut Rng, mode: &Options, answers: &[&[u8]]) -> u64 {
    let catalogs = Catalogs::builtin();
    let mut gate = Gate::new(&catalogs, mode.clone());
    let mut renderer = Gate::new(&catalogs, rejecting());
    let written = String::from_utf8_lossy(&answers.concat()).into_owned();
    let mut salvaged = 0;
    for &answer in answers {
        let mut twin = Gate::restore(&catalogs, mode.clone(), gate.save().unwrap()).unwrap();
        let outcome = turn(&mut gate, [answer]);
        assert_eq!(turn(&mut twin, random::chunks(rng, answer)), outcome);
        assert_eq!(twin.owed(), gate.owed());
        salvaged += outcome.summary.salvaged;

        let again = turn(&mut renderer, [outcome.messages.join("\n").as_bytes()]);
        assert_eq!(again.messages, outcome.messages, "{:?}", again.faults);
        if mode.on_error != OnError::Reject {
            let has_hole = again.errors().contains(&Code::DanglingChild);
            assert!(!has_hole || !gate.owed().is_empty(), "{:?}", again.faults);
        }
        assert_eq!(surfaces(&renderer), surfaces(&gate));

        // An escape hides a word from a search of the bytes.
        for message in outcome.messages.iter().filter(|_| !written.contains('\\')) {
            let message = serde_json::from_str(message).unwrap_or_default();
            let mut found = Vec::new();
            strings(&message, &mut found);
            for word in found.into_iter().flat_map(words) {
                assert!(written.contains(word) || OWN_WORDS.contains(word), "{word}");
            }
        }
    }
    salvaged
}
