//! Chunking never matters, and a fault comes with the byte that makes it certain.

use emitgate::{Catalogs, Event, Framing, Gate, Options};
use fastrand::Rng;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::common::{answers, options, random, turn};

fn fail_fast_in_pieces() -> Options {
    options(|options| {
        options.fail_fast = true;
        options.progressive = true;
    })
}

fn modes() -> Vec<Options> {
    vec![
        Options::default(),
        options(|options| options.stateless = true),
        options(|options| options.continued = true),
        options(|options| options.repair = true),
        options(|options| options.progressive = true),
        options(|options| options.fail_fast = true),
        fail_fast_in_pieces(),
        options(|options| {
            *options = fail_fast_in_pieces();
            options.continued = true;
        }),
        options(|options| {
            (options.repair, options.progressive, options.fail_fast) = (true, true, true)
        }),
        options(|options| options.framing = Framing::Jsonl),
    ]
}

#[test]
fn any_chunking_of_any_damage_gives_the_same_events_and_the_same_next_turn() {
    let (catalogs, answers) = (Catalogs::builtin(), answers());
    let config = ProptestConfig {
        cases: 8000,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    };
    proptest!(config, |(answer in 0..answers.len(), mode in prop::sample::select(modes()), seed: u64)| {
        let rng = &mut Rng::with_seed(seed);
        let text = if rng.u8(..4) == 0 { answers[answer].clone() } else { random::damage(rng, &answers[answer]) };
        let mut cut = Gate::new(&catalogs, mode.clone());
        let mut whole = Gate::new(&catalogs, mode);
        let shown = String::from_utf8_lossy(&text);
        prop_assert_eq!(turn(&mut cut, random::chunks(rng, &text)), turn(&mut whole, [&text[..]]), "{}", shown);
        prop_assert_eq!(cut.save(), whole.save(), "{}", shown);
        let next = if rng.bool() { &answers[answer] } else { random::pick(rng, &answers) };
        prop_assert_eq!(turn(&mut cut, random::chunks(rng, next)), turn(&mut whole, [&next[..]]), "{}", shown);
    });
}

#[test]
fn known_at_is_the_byte_that_brings_the_fault() {
    let mut faults = 0;
    for answer in answers() {
        let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
        for (read, byte) in (1..).zip(&answer) {
            for event in gate.push(&[*byte]) {
                if let Event::Fault(fault) = event {
                    assert_eq!(
                        fault.known_at,
                        read,
                        "{fault} in {}",
                        String::from_utf8_lossy(&answer)
                    );
                    faults += 1;
                }
            }
        }
    }
    assert!(faults > 40);
}

#[test]
fn the_hint_for_a_version_does_not_depend_on_what_follows_it() {
    let text = r#"{"version":{"a":1},"deleteSurface":{}}"#;
    assert_eq!(
        turn(
            &mut Gate::new(&Catalogs::builtin(), Options::default()),
            text.as_bytes().chunks(1)
        ),
        crate::common::check(text)
    );
}
