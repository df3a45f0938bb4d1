//! 10,000 live streams in one process: the memory of each, and the adapter's cost over a bare `push`.

use std::time::Instant;

use emitgate::{Catalogs, Gate, GateStreamExt, Options};
use futures::{FutureExt, StreamExt, stream};

const STREAMS: usize = 10_000;
const ANSWER: &[u8] = include_bytes!("../fixtures/good/harbour.jsonl");

fn gate(stateless: bool) -> Gate {
    let mut options = Options::default();
    options.stateless = stateless;
    Gate::new(&Catalogs::builtin(), options)
}

/// The bytes held for each stream that has stalled within its last message.
fn memory(stateless: bool) -> i64 {
    let mut live = Vec::new();
    let held = allocation_counter::measure(|| {
        live.reserve_exact(STREAMS);
        for _ in 0..STREAMS {
            let mut events = stream::iter(ANSWER[..ANSWER.len() - 9].chunks(4))
                .chain(stream::pending())
                .through(gate(stateless));
            while events.next().now_or_never().is_some() {}
            live.push(events);
        }
    });
    held.bytes_current / STREAMS as i64
}

fn main() {
    _ = gate(false).push(ANSWER);
    println!(
        "bytes for each of {STREAMS} streams: {} with no surface kept, {} with one",
        memory(true),
        memory(false)
    );
    let bare = || {
        let mut gate = gate(false);
        ANSWER
            .chunks(4)
            .map(|chunk| gate.push(chunk).len())
            .sum::<usize>()
            + gate.end_turn().events.len()
    };
    let adapted = || {
        stream::iter(ANSWER.chunks(4))
            .through(gate(false))
            .count()
            .now_or_never()
            .unwrap()
    };
    let time = |run: &dyn Fn() -> usize| {
        let start = Instant::now();
        assert_eq!((0..500).map(|_| run()).sum::<usize>(), 2500);
        start.elapsed()
    };
    let (bare, adapted): (Vec<_>, Vec<_>) = (0..30).map(|_| (time(&bare), time(&adapted))).unzip();
    let ratio = adapted
        .iter()
        .min()
        .unwrap()
        .div_duration_f64(*bare.iter().min().unwrap());
    println!("the adapter takes {ratio:.2} times as long as bare 4-byte pushes");
}
