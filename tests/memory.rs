//! What the gate allocates. This is a program of its own because it counts with a global allocator.

mod common;

use allocation_counter::measure;
use common::{CREATE, fill, fixture, read, show, turn};
use emitgate::{Catalogs, Gate, Options};

#[test]
fn a_push_that_completes_nothing_allocates_nothing() {
    let answer = read(fixture("good/harbour.jsonl"));
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    turn(&mut gate, [answer.as_bytes()]);
    let again = answer.split_once('\n').unwrap().1.as_bytes();
    turn(&mut gate, again.chunks(1));
    // Only the two braces that end a message complete anything.
    for line in again.split_inclusive(|&byte| byte == b'\n') {
        let (inside, end) = line.split_at(line.len() - 3);
        assert_eq!(
            measure(|| inside
                .chunks(1)
                .for_each(|byte| assert_eq!(gate.push(byte), [])))
            .count_total,
            0
        );
        assert_eq!(gate.push(end).len(), 1);
    }
}

#[test]
fn a_write_far_into_an_array_takes_next_to_no_memory() {
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    turn(&mut gate, [CREATE.as_bytes()]);
    let write = fill(r#""path":"/a/9999/9999","value":1"#);
    assert!(
        measure(|| assert_eq!(turn(&mut gate, [write.as_bytes()]).summary.accepted, 1)).bytes_max
            < 8192
    );
}

#[test]
fn a_gate_that_deletes_its_surfaces_does_not_grow() {
    let answer = read(fixture("good/harbour.jsonl"))
        + r#"{"version":"v0.9","deleteSurface":{"surfaceId":"harbour"}}"#;
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    let mut run = |turns: std::ops::Range<u32>| {
        turns.for_each(|n| {
            _ = turn(
                &mut gate,
                [answer
                    .replace("\"harbour\"", &format!("\"s{n}\""))
                    .as_bytes()],
            )
        });
    };
    run(0..10);
    let turns = if cfg!(debug_assertions) {
        2000
    } else {
        1_000_000
    };
    assert!(measure(|| run(10..turns)).bytes_current <= 0);
}

/// Asserts that the state after these messages, with its text, takes at most five times that text.
fn assert_restores_in_little_room(messages: impl Iterator<Item = String>) {
    let catalogs = Catalogs::builtin();
    let mut gate = Gate::new(&catalogs, Options::default());
    let answer = CREATE.to_owned() + &String::from_iter(messages);
    assert_eq!(turn(&mut gate, [answer.as_bytes()]).summary.rejected, 0);
    let saved = gate.save().unwrap();
    let mut restored = None;
    let restoring =
        measure(|| restored = Gate::restore(&catalogs, Options::default(), &saved).ok());
    let times = 1.0 + restoring.bytes_max as f64 / saved.len() as f64;
    println!("{times:.1} times {} bytes", saved.len());
    assert!(times <= 5.0);
    assert!(restored.unwrap().save().unwrap() == saved);
}

/// About the size of each saved state, in bytes.
const STATE: usize = if cfg!(debug_assertions) {
    2 << 20
} else {
    16 << 20
};

#[test]
fn restoring_many_components_takes_little_room() {
    assert_restores_in_little_room((0..STATE / 120).map(|n| {
        show(&format!(
            r#"{{"id":"c{n}","component":"Text","text":{{"path":"/k{n}"}}}}"#
        ))
    }));
}

#[test]
fn restoring_one_value_of_rows_takes_little_room() {
    let rows = vec![r#"{"id":1234,"title":"High tide","done":false}"#; STATE / 55].join(",");
    let write = fill(&format!(r#""path":"/rows","value":[{rows}]"#));
    assert_restores_in_little_room([write].into_iter());
}

#[test]
fn restoring_an_array_of_digits_takes_little_room() {
    let digits = "7,".repeat(STATE / 2 - 100);
    let write = fill(&format!(r#""path":"/a","value":[{digits}7]"#));
    assert_restores_in_little_room([write].into_iter());
}

#[test]
fn restoring_many_small_writes_takes_little_room() {
    assert_restores_in_little_room(
        (0..STATE / 42).map(|n| fill(&format!(r#""path":"/k{n}","value":{n}"#))),
    );
}

#[test]
fn restoring_many_small_surfaces_takes_little_room() {
    let surface = CREATE.to_owned() + &show(r#"{"id":"root","component":"Text","text":"Hi"}"#);
    assert_restores_in_little_room(
        (0..STATE / 312).map(|n| surface.replace(r#""s""#, &format!(r#""s{n}""#))),
    );
}
