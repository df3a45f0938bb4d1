//! What the gate allocates. This is a program of its own because it counts with a global allocator.

mod common;

use allocation_counter::measure;
use common::{CREATE, fill, fixture, read, turn};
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
