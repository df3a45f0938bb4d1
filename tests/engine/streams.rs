//! The asynchronous adapters.

use std::cell::Cell;

use emitgate::{Catalogs, Code, Event, Gate, GateReadExt, GateStreamExt};
use futures::{FutureExt, StreamExt, TryStreamExt, channel::mpsc, stream};

use crate::common::{CREATE, Outcome, check, fixture, options, read, rejecting};

fn gate() -> Gate {
    Gate::new(&Catalogs::builtin(), rejecting())
}

#[tokio::test]
async fn a_reader_gives_the_events_of_a_bare_gate_and_hands_it_back() {
    let text = read(fixture("faulty/missing-child.jsonl"));
    let (mut events, mut outcome) = (text.as_bytes().read_through(gate()), Outcome::default());
    outcome.add(events.by_ref().try_collect::<Vec<_>>().await.unwrap());
    let (mut gate, turn) = events.finish();
    assert_eq!(
        Outcome {
            summary: turn.summary,
            ..outcome
        },
        check(&text)
    );
    assert!(
        matches!(&gate.push(text.as_bytes())[0], Event::Fault(fault) if fault.code == Code::DuplicateSurface)
    );
}

#[tokio::test]
async fn no_chunk_is_read_until_an_event_is_wanted() {
    let read = Cell::new(0);
    let mut events = stream::repeat("prose ")
        .inspect(|_| read.set(read.get() + 1))
        .through(gate());
    events.next().await;
    assert_eq!(read.get(), 1);
}

#[test]
fn a_cancelled_poll_loses_nothing_and_fail_fast_drops_the_upstream() {
    let (sender, receiver) = mpsc::unbounded();
    let mut events = receiver.through(Gate::new(
        &Catalogs::builtin(),
        options(|options| options.fail_fast = true),
    ));
    sender.unbounded_send(&CREATE[..40]).unwrap();
    assert_eq!(events.next().now_or_never(), None);
    sender.unbounded_send(&CREATE[40..]).unwrap();
    assert!(matches!(
        events.next().now_or_never(),
        Some(Some(Event::Message(_)))
    ));
    sender.unbounded_send(CREATE).unwrap();
    assert_eq!(
        events
            .by_ref()
            .collect::<Vec<_>>()
            .now_or_never()
            .unwrap()
            .len(),
        1
    );
    assert!(sender.is_closed());
    assert!(
        events
            .finish()
            .1
            .feedback()
            .unwrap()
            .contains("duplicate-surface")
    );
}

#[tokio::test]
async fn an_upstream_error_comes_after_the_turn_is_settled() {
    let events: Vec<_> = stream::iter([Ok(&CREATE[..40]), Err("reset"), Ok("more")])
        .through(gate())
        .collect()
        .await;
    assert!(
        matches!(&events[..], [Ok(Event::Fault(fault)), Err("reset")] if fault.code == Code::Truncated)
    );
}
