//! Drives an [`Exchange`] with a function that asks the model.

use std::{
    borrow::BorrowMut,
    collections::VecDeque,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_core::Stream;

use super::{Exchange, Next, Outcome, Request, lost_connection, stopped_early};
use crate::{Event, Gate, Stop};

/// What the stream of an exchange gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "most are events")]
pub enum Progress {
    /// An event of any of its answers.
    Event(Event),
    /// The last of all.
    Outcome(Outcome),
}

impl Exchange {
    /// Asks the model until the exchange is done, and gives all the events and then the outcome.
    ///
    /// `gate` is a gate or a `&mut` to one. An answer that cannot be worth finishing has its stream dropped. An error
    /// from `ask` or from its stream ends the exchange, after the events that settle the turn.
    ///
    /// ```
    /// use emitgate::{Catalogs, Exchange, Gate, Options, Progress};
    /// use futures::{TryStreamExt, stream};
    ///
    /// # futures::executor::block_on(async {
    /// # let model = async |_: Vec<emitgate::ChatMessage>| std::io::Result::Ok(stream::iter([Ok("Nothing to show.")]));
    /// let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    /// let mut exchange = Exchange::default().run(&mut gate, |request| model(request.messages));
    /// while let Some(progress) = exchange.try_next().await? {
    ///     match progress {
    ///         Progress::Event(event) => println!("{event:?}"),
    ///         Progress::Outcome(outcome) => println!("{:?}", outcome.status),
    ///     }
    /// }
    /// # std::io::Result::Ok(())
    /// # }).unwrap();
    /// ```
    pub fn run<G, A, F, S, T, E>(self, gate: G, ask: A) -> Running<G, A, F, S, E>
    where
        G: BorrowMut<Gate>,
        A: FnMut(Request) -> F,
        F: Future<Output = Result<S, E>>,
        S: Stream<Item = Result<T, E>>,
        T: AsRef<[u8]>,
    {
        Running {
            exchange: self,
            gate,
            ask,
            stage: Stage::Due,
            ready: VecDeque::new(),
        }
    }
}

/// The stream that [`Exchange::run`] gives. It reads only when asked for something that it does not have.
#[must_use = "streams do nothing unless polled"]
pub struct Running<G, A, F, S, E> {
    exchange: Exchange,
    gate: G,
    ask: A,
    stage: Stage<F, S>,
    ready: VecDeque<Result<Progress, E>>,
}

enum Stage<F, S> {
    Due,
    Asking(Pin<Box<F>>),
    Reading(Pin<Box<S>>),
    Done,
}

/// Only what is in a box of its own is ever pinned.
impl<G, A, F, S, E> Unpin for Running<G, A, F, S, E> {}

impl<G: BorrowMut<Gate>, A, F, S, E> Running<G, A, F, S, E> {
    /// Hands the gate back.
    pub fn into_gate(self) -> G {
        self.gate
    }

    fn add(&mut self, events: Vec<Event>) {
        self.ready
            .extend(events.into_iter().map(Progress::Event).map(Ok));
    }

    fn end_answer(&mut self, stop: Stop, error: Option<E>) {
        self.stage = Stage::Done;
        let (events, next) = self.exchange.end_answer(self.gate.borrow_mut(), stop);
        self.add(events);
        match (error, next) {
            (Some(error), _) => self.ready.push_back(Err(error)),
            (None, Next::Done(outcome)) => self.ready.push_back(Ok(Progress::Outcome(outcome))),
            (None, Next::Retry) => self.stage = Stage::Due,
        }
    }

    fn read(&mut self, bytes: &[u8]) {
        let gate = self.gate.borrow_mut();
        let events = self.exchange.push(gate, bytes);
        let has_stopped = gate.has_stopped();
        self.add(events);
        if has_stopped {
            self.end_answer(stopped_early(), None);
        }
    }
}

impl<G, A, F, S, T, E> Stream for Running<G, A, F, S, E>
where
    G: BorrowMut<Gate>,
    A: FnMut(Request) -> F,
    F: Future<Output = Result<S, E>>,
    S: Stream<Item = Result<T, E>>,
    T: AsRef<[u8]>,
{
    type Item = Result<Progress, E>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        while this.ready.is_empty() {
            match &mut this.stage {
                Stage::Due => {
                    let request = this.exchange.request().clone();
                    this.stage = Stage::Asking(Box::pin((this.ask)(request)));
                }
                Stage::Asking(asking) => match ready!(asking.as_mut().poll(context)) {
                    Ok(stream) => this.stage = Stage::Reading(Box::pin(stream)),
                    Err(error) => {
                        this.stage = Stage::Done;
                        this.ready.push_back(Err(error));
                    }
                },
                Stage::Reading(stream) => match ready!(stream.as_mut().poll_next(context)) {
                    Some(Ok(chunk)) => this.read(chunk.as_ref()),
                    Some(Err(error)) => this.end_answer(lost_connection(), Some(error)),
                    None => this.end_answer(Stop::default(), None),
                },
                Stage::Done => break,
            }
        }
        Poll::Ready(this.ready.pop_front())
    }
}
