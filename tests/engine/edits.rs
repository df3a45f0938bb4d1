//! Repair, salvage and hold keep their promises on streams that are spoilt at random.

use fastrand::Rng;
use serde_json::Value;

use crate::common::{edits, fixture, random, read};

fn spoilt(rng: &mut Rng, good: &str) -> Vec<u8> {
    let mut text = String::new();
    for line in good.lines() {
        let mut message: Value = serde_json::from_str(line).unwrap();
        for _ in 0..rng.usize(..5).saturating_sub(2) {
            random::edit(rng, &mut message);
        }
        text += &match rng.u8(..12) {
            0 => String::new(),
            1..4 => random::shuffled(rng, &message),
            _ => message.to_string(),
        };
        text.push('\n');
    }
    match rng.u8(..6) {
        0 => random::damage(rng, text.as_bytes()),
        1 => text.as_bytes()[..rng.usize(..text.len())].to_vec(),
        _ => text.into_bytes(),
    }
}

#[test]
fn what_is_forwarded_is_safe_true_to_the_model_and_the_same_however_it_is_cut() {
    let names = ["harbour", "harbour-1.0", "harbour-v0.8"];
    let goods = names.map(|name| read(fixture(&format!("good/{name}.jsonl"))));
    let rounds = std::env::var("ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut salvaged = 0;
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        let good = random::pick(rng, &goods);
        let answers: Vec<_> = (0..rng.usize(1..4)).map(|_| spoilt(rng, good)).collect();
        let answers: Vec<_> = answers.iter().map(Vec::as_slice).collect();
        let mode = edits::any_mode(rng);
        let check = || edits::assert_promises(&mut rng.clone(), &mode, &answers);
        salvaged += std::panic::catch_unwind(check).unwrap_or_else(|_| {
            let text = String::from_utf8_lossy(&answers.join(&b"\n--\n"[..])).into_owned();
            panic!("seed {seed}, {mode:?}\n{text}")
        });
    }
    assert!(salvaged > rounds / 4, "{salvaged}");
}
