//! The gate and the peer on the same bytes, in 64 KiB and in 4-byte chunks.
//!
//! With `EMITGATE_CORPUS` set, it also runs on the official examples and on two other authors' catalogs.

mod common;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use emitgate::bench::{Workload, feed};

fn against_the_peer(criterion: &mut Criterion) {
    for workload in common::from_corpus()
        .into_iter()
        .chain(Workload::built_in())
    {
        let (peer, lines) = workload
            .peer()
            .expect("the peer takes the effective schema");
        for size in [64 << 10, 4] {
            let mut group = criterion.benchmark_group(format!("{}/{size}", workload.name));
            group.throughput(Throughput::Bytes(workload.bytes() as u64));
            group.bench_function("peer", |timer| {
                timer.iter(|| {
                    lines
                        .iter()
                        .map(|answer| peer.check(answer.chunks(size)))
                        .sum::<u64>()
                });
            });
            for (name, stateless) in [("stateless", true), ("every rule", false)] {
                let run = |answer: &Vec<u8>| feed(workload.gate(stateless), answer.chunks(size));
                group.bench_function(name, |timer| {
                    timer.iter(|| workload.answers.iter().map(run).sum::<u64>())
                });
            }
        }
    }
}

criterion_group! { name = benches; config = common::quick(); targets = against_the_peer }
criterion_main!(benches);
