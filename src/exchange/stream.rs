//! A gate around an asynchronous stream.

use std::{
    collections::VecDeque,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_core::{FusedStream, Stream};

use super::{Chunk, abandoned, lost_connection, stopped_early};
use crate::{Event, Gate, Stop, Turn};

/// Puts a [`Gate`] behind any stream of `Bytes`, `Vec<u8>`, `String` or a `Result` of them.
///
/// ```
/// use emitgate::{Catalogs, Event, Gate, GateStreamExt, Options};
/// use futures::{StreamExt, stream};
///
/// # futures::executor::block_on(async {
/// let tokens = stream::iter(["Nothing ", "to show."]);
/// let mut events = tokens.through(Gate::new(&Catalogs::builtin(), Options::default()));
/// while let Some(event) = events.next().await {
///     assert!(matches!(event, Event::Text(_)));
/// }
/// let (gate, turn) = events.finish();
/// assert_eq!(turn.summary.messages, 0);
/// # });
/// ```
pub trait GateStreamExt: Stream<Item: Chunk> + Sized {
    /// The events of one turn. They are `Result`s if the chunks are.
    fn through(self, gate: Gate) -> Guarded<Self> {
        Guarded {
            upstream: Some(self),
            state: State {
                gate,
                ready: VecDeque::new(),
                turn: None,
            },
            error: None,
        }
    }
}

impl<S: Stream<Item: Chunk>> GateStreamExt for S {}

/// Puts a [`Gate`] behind a tokio reader.
#[cfg(feature = "tokio")]
pub trait GateReadExt: tokio::io::AsyncRead + Sized {
    /// The events of one turn, each an [`std::io::Result`].
    fn read_through(self, gate: Gate) -> Guarded<tokio_util::io::ReaderStream<Self>> {
        tokio_util::io::ReaderStream::new(self).through(gate)
    }
}

#[cfg(feature = "tokio")]
impl<R: tokio::io::AsyncRead> GateReadExt for R {}

pin_project_lite::pin_project! {
    /// The events of one turn.
    ///
    /// It reads a chunk only when asked for an event that it does not have, and loses nothing if a poll is cancelled.
    /// An upstream error comes last, after the faults that settle the turn. Under
    /// [`Options::fail_fast`](crate::Options::fail_fast) the upstream is dropped at the first error.
    #[must_use = "streams do nothing unless polled"]
    pub struct Guarded<S> where S: Stream, S::Item: Chunk {
        #[pin]
        upstream: Option<S>,
        state: State,
        error: Option<<S::Item as Chunk>::Output>,
    }
}

struct State {
    gate: Gate,
    ready: VecDeque<Event>,
    turn: Option<Turn>,
}

impl State {
    fn settle(&mut self, stop: Stop) {
        let mut turn = self.gate.end_turn_with(stop);
        self.ready.extend(std::mem::take(&mut turn.events));
        self.turn = Some(turn);
    }
}

impl<S: Stream<Item: Chunk>> Guarded<S> {
    /// The turn's summary and feedback, once the upstream has ended.
    pub fn turn(&self) -> Option<&Turn> {
        self.state.turn.as_ref()
    }

    /// Hands the gate back for the next turn. An answer that has not ended counts as cut. The turn holds the events
    /// that the stream has not given, and the gate takes the messages among them to have been applied.
    pub fn finish(self) -> (Gate, Turn) {
        let State {
            mut gate,
            ready,
            turn,
        } = self.state;
        let mut turn = turn.unwrap_or_else(|| gate.end_turn_with(abandoned()));
        turn.events.splice(..0, ready);
        (gate, turn)
    }
}

impl<S: Stream<Item: Chunk>> Stream for Guarded<S> {
    type Item = <S::Item as Chunk>::Output;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut this = self.project();
        loop {
            if let Some(event) = this.state.ready.pop_front() {
                return Poll::Ready(Some(S::Item::wrap(event)));
            }
            let Some(upstream) = this.upstream.as_mut().as_pin_mut() else {
                return Poll::Ready(this.error.take());
            };
            let chunk = ready!(upstream.poll_next(context));
            let stop = match chunk.map(|chunk| chunk.push_to(&mut this.state.gate)) {
                Some(Ok(events)) => {
                    this.state.ready = events.into();
                    if !this.state.gate.has_stopped() {
                        continue;
                    }
                    stopped_early()
                }
                Some(Err(error)) => {
                    *this.error = Some(error);
                    lost_connection()
                }
                None => Stop::default(),
            };
            this.upstream.set(None);
            this.state.settle(stop);
        }
    }
}

impl<S: Stream<Item: Chunk>> FusedStream for Guarded<S> {
    fn is_terminated(&self) -> bool {
        self.upstream.is_none() && self.state.ready.is_empty() && self.error.is_none()
    }
}
