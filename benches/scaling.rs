//! Cost follows the message, not the surface: ten times the components and updates should take ten times as long.

mod common;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use emitgate::{Catalogs, Dialect, Gate, Options, bench::feed};
use serde_json::{Value, json};

/// A tree of `count` components, then as many small updates to components and data.
fn answer(count: usize) -> String {
    let message = |kind: &str, key: &str, value: Value| {
        format!(r#"{{"version":"v0.9","{kind}":{{"surfaceId":"s",{key}:{value}}}}}"#) + "\n"
    };
    let id = |n: usize| {
        if n == 0 {
            "root".to_owned()
        } else {
            format!("c{n}")
        }
    };
    let component = |n: usize| match (8 * n + 1..count.min(8 * n + 9))
        .map(id)
        .collect::<Vec<_>>()
    {
        children if children.is_empty() => {
            json!({ "id": id(n), "component": "Text", "text": { "path": "/v/k1" } })
        }
        children => json!({ "id": id(n), "component": "Column", "children": children }),
    };
    let update = |n: usize| match n % 2 {
        0 => message(
            "updateComponents",
            "\"components\"",
            json!([component(n * 7919 % count)]),
        ),
        _ => message(
            "updateDataModel",
            &format!(r#""path":"/v/k{n}","value""#),
            json!(n),
        ),
    };
    message(
        "createSurface",
        "\"catalogId\"",
        Dialect::V0_9.basic_catalog_id().into(),
    ) + &message(
        "updateComponents",
        "\"components\"",
        (0..count).map(component).collect(),
    ) + &(0..count).map(update).collect::<String>()
}

fn components_then_updates(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("components, then updates");
    for count in [5_000, 50_000] {
        let text = answer(count);
        let run = || {
            feed(
                Gate::new(&Catalogs::builtin(), Options::default()),
                text.as_bytes().chunks(64 << 10),
            )
        };
        assert_eq!(run(), count as u64 + 2);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::from_parameter(count), |timer| timer.iter(run));
    }
}

criterion_group! { name = benches; config = common::quick(); targets = components_then_updates }
criterion_main!(benches);
