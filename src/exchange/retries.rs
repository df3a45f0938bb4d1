//! One request from the user, and the answers that it takes.

use serde::Serialize;
use serde_json::Value;

use super::drawn::Drawn;
use crate::{
    Debt, Event, Gate, Message, Owed, Stop, Turn,
    gate::{History, Resends},
};

/// The most of an answer that is given back to the model as what it said.
const MAX_SAID_BYTES: usize = 4 << 20;
/// The most bytes of a first answer's messages that wait to be noted.
const MAX_UNNOTED_BYTES: usize = 1 << 20;

/// Takes one request from the user through up to `retries + 1` answers, until nothing is owed.
///
/// It does no I/O: it is given each answer's bytes, and gives events and then the next request. The person at the
/// screen sees the first answer's prose once and the salvaged screen at once, and the stand-ins fill in.
///
/// ```
/// use emitgate::{Catalogs, Exchange, Gate, Next, Options, Status, Stop};
///
/// # let screen = concat!(
/// #     r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"}}"#,
/// #     r#"{"version":"v0.9","updateComponents":{"surfaceId":"s","components":[{"id":"root","component":"TYPE"}]}}"#);
/// # let ask = |request: &emitgate::Request| screen.replace("TYPE", ["Rule", "Divider"][request.attempt as usize - 1]);
/// # let show = |_: Vec<emitgate::Event>| {};
/// let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
/// let mut exchange = Exchange::default();
/// let outcome = loop {
///     let answer = ask(exchange.request());
///     show(exchange.push(&mut gate, answer.as_bytes()));
///     let (events, next) = exchange.end_answer(&mut gate, Stop::default());
///     show(events);
///     if let Next::Done(outcome) = next {
///         break outcome;
///     }
/// };
/// assert_eq!((outcome.status, outcome.attempts), (Status::Shown, 2));
/// ```
#[derive(Debug)]
pub struct Exchange {
    retries: u32,
    may_cancel: bool,
    request: Request,
    /// The gate's number for the first answer's turn, once that has begun.
    first_turn: Option<u64>,
    answer: Option<Answer>,
    resends: Resends,
    drawn: Drawn,
    /// Messages of the first answer that `resends` and `drawn` have not had. Most first answers are also the last, so
    /// these are parsed only when there is need.
    unnoted: Vec<Message>,
    unnoted_bytes: usize,
    history: History,
}

/// The answer that is being read.
#[derive(Debug, Default)]
struct Answer {
    /// What was owed when it began.
    owed_before: Vec<Debt>,
    said: Vec<u8>,
    /// Its prose, if it is a retry.
    prose: String,
    /// Whether it has changed the screen, if it is a retry.
    has_forwarded: bool,
}

/// What to ask the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// Which answer this asks for, from 1.
    pub attempt: u32,
    /// What to add to the end of the chat: each earlier answer, and the feedback on it. There are none at first.
    pub messages: Vec<ChatMessage>,
    /// The last feedback alone, for a framework that keeps the chat itself.
    pub feedback: Option<String>,
}

/// A message of a chat, in the form that most vendors take.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChatMessage {
    /// `assistant` or `user`.
    pub role: &'static str,
    /// Its text.
    pub content: String,
}

/// What is to follow an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Next {
    /// Another, for [`Exchange::request`].
    Retry,
    /// Nothing.
    Done(Outcome),
}

/// How an exchange has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What the person at the screen has got.
    pub status: Status,
    /// How many answers it took.
    pub attempts: u32,
    /// What its answers still owe.
    pub owed: Vec<Debt>,
    /// Why the last answer ended.
    pub stop: Stop,
    /// The one text to put in the chat history for all its answers, as [`Turn::history`](crate::Turn::history) is.
    pub history: Option<String>,
    /// The prose of the last answer if that was a retry, which no event holds. It may say why the model gave up.
    pub reply: String,
}

/// How much of what the model meant is on the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// All of it.
    Shown,
    /// Some of it.
    Partial,
    /// Nothing, or only stand-ins.
    Failed,
}

/// An exchange with two retries.
impl Default for Exchange {
    fn default() -> Self {
        Self::new(2)
    }
}

impl Exchange {
    /// Starts an exchange. Each of its calls must be given the same gate.
    pub fn new(retries: u32) -> Self {
        Self {
            retries,
            may_cancel: true,
            request: Request {
                attempt: 1,
                messages: Vec::new(),
                feedback: None,
            },
            first_turn: None,
            answer: None,
            resends: Resends::default(),
            drawn: Drawn::default(),
            unnoted: Vec::new(),
            unnoted_bytes: 0,
            history: History::default(),
        }
    }

    /// For one who is to count every fault of every answer.
    #[cfg(feature = "cli")]
    pub(crate) fn without_cancelling(mut self) -> Self {
        self.may_cancel = false;
        self
    }

    /// Takes up, for one last answer, an exchange that another process began. `earlier` are the events that it gave.
    #[cfg(feature = "cli")]
    pub(crate) fn after(gate: &Gate, earlier: Vec<Event>) -> Self {
        let mut exchange = Self::new(0);
        exchange.first_turn = Some(0);
        exchange.sift(gate, &mut Answer::default(), earlier);
        exchange.request.attempt += 1;
        exchange
    }

    /// Makes the answer that is being read the last.
    pub(super) fn give_up(&mut self) {
        self.retries = 0;
    }

    /// What to ask the model for the next answer.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Reads the next bytes of an answer. If [`Gate::has_stopped`] then, the answer cannot be worth finishing: close
    /// the stream, and end the answer.
    #[must_use = "the events hold the prose, the messages and the faults"]
    pub fn push(&mut self, gate: &mut Gate, bytes: &[u8]) -> Vec<Event> {
        let Some(answer) = &mut self.answer else {
            return self.push_with(gate, |gate, see| gate.push_slices(bytes, see));
        };
        // Most tokens give no event, and then the answer need not be moved.
        let events = gate.push_seeing(bytes, |text| answer.hear(text));
        if events.is_empty() {
            return events;
        }
        self.push_with(gate, |_, _| events)
    }

    /// Reads a whole tool call of an answer, as [`Gate::push_call`] does.
    #[must_use = "the events hold the messages and the faults"]
    pub fn push_call(&mut self, gate: &mut Gate, name: &str, arguments: &str) -> Vec<Event> {
        self.push_with(gate, |gate, see| {
            gate.push_call_seeing(name, arguments, &Stop::default(), see)
        })
    }

    /// `push` gives the gate something, and shows the model's text in that to its second argument.
    pub(crate) fn push_with(
        &mut self,
        gate: &mut Gate,
        push: impl FnOnce(&mut Gate, &mut dyn FnMut(&[u8])) -> Vec<Event>,
    ) -> Vec<Event> {
        let (mut answer, mut events) = self.resume(gate);
        let new = push(gate, &mut |text| answer.hear(text));
        events.extend(self.sift(gate, &mut answer, new));
        self.answer = Some(answer);
        events
    }

    /// Ends an answer, and gives its last events and what is to follow. `stop` is as for [`Gate::end_turn_with`].
    #[must_use = "the events hold the stand-ins and the last faults"]
    pub fn end_answer(&mut self, gate: &mut Gate, stop: Stop) -> (Vec<Event>, Next) {
        let (turn, next) = self.end_turn(gate, stop);
        (turn.events, next)
    }

    /// [`Exchange::end_answer`], with the events in their turn.
    pub(crate) fn end_turn(&mut self, gate: &mut Gate, stop: Stop) -> (Turn, Next) {
        let (mut answer, mut events) = self.resume(gate);
        let stopped_at = gate.stopped_at();
        let mut turn = gate.end_turn_seeing(stop, &mut |text| answer.hear(text));
        answer
            .said
            .truncate(stopped_at.map_or(usize::MAX, |at| at as usize));
        events.extend(self.sift(gate, &mut answer, turn.events));
        events.extend(self.delete_superseded(gate, &mut answer));
        turn.events = events;
        turn.owed = gate.owed().to_vec();

        let attempts = self.request.attempt;
        let owed = self.owed(gate);
        let is_vendors = matches!(turn.stop, Stop::Refused(_) | Stop::Failed(_))
            && !turn.stop.is_models_failure();
        let goes_on = attempts <= self.retries && !is_vendors && answer.has_made_progress(&owed);
        let feedback = turn.manner.feedback(&owed);
        self.ask_again(&answer.said, feedback);
        if goes_on && self.request.feedback.is_some() {
            return (turn, Next::Retry);
        }
        let status = if owed.is_empty() && !is_vendors {
            Status::Shown
        } else {
            self.note_first_answer(gate);
            match self.drawn.shows_any(&owed) {
                true => Status::Partial,
                false => Status::Failed,
            }
        };
        let outcome = Outcome {
            status,
            attempts,
            owed,
            stop: turn.stop.clone(),
            history: std::mem::take(&mut self.history).finish(&turn.manner.form),
            reply: answer.prose.trim().to_owned(),
        };
        (turn, Next::Done(outcome))
    }

    /// The answer that is being read, or else a new one, with the last events of any turn that was left open.
    fn resume(&mut self, gate: &mut Gate) -> (Answer, Vec<Event>) {
        if let Some(answer) = self.answer.take() {
            return (answer, Vec::new());
        }
        let mut events = Vec::new();
        if gate.is_in_turn() {
            events = gate.end_turn_with(super::abandoned()).events;
        }
        self.note_first_answer(gate);
        self.first_turn.get_or_insert(gate.turn_number());
        let owed_before = self.owed(gate);
        for debt in &owed_before {
            self.distrust(debt);
        }
        self.resends.next_answer(&owed_before);
        let attempt = self.request.attempt;
        let resends = (attempt > 1).then(|| self.resends.clone());
        gate.begin_answer(resends, self.may_cancel && attempt <= self.retries);
        let answer = Answer {
            owed_before,
            ..Answer::default()
        };
        (answer, events)
    }

    /// The debts of this exchange's answers. Older ones are not for it to ask about.
    fn owed(&self, gate: &Gate) -> Vec<Debt> {
        let is_own = |debt: &&Debt| self.first_turn.is_some_and(|first| debt.turn >= first);
        gate.owed().iter().filter(is_own).cloned().collect()
    }

    /// What is owed may show that a resend is no mere repeat: the renderer has refused something that was
    /// forwarded, or the surface is still to be started afresh.
    fn distrust(&mut self, debt: &Debt) {
        let (Some(surface), Owed::Message { kind }) = (&debt.surface, &debt.owed) else {
            return;
        };
        let is_refused = debt.reasons.iter().any(|reason| reason.code.is_none());
        if is_refused || kind.as_deref() == Some("createSurface") {
            self.resends.forget(surface);
            self.drawn.forget_components(surface);
        }
    }

    /// Keeps from the screen a retry's prose, and what it only says again.
    fn sift(&mut self, gate: &Gate, answer: &mut Answer, events: Vec<Event>) -> Vec<Event> {
        let mut kept = Vec::with_capacity(events.len());
        for event in events {
            match event {
                Event::Text(prose) if self.request.attempt > 1 => answer.prose += &prose,
                Event::Message(message) if self.request.attempt == 1 => {
                    self.unnoted_bytes += message.as_str().len();
                    self.unnoted.push(message.clone());
                    kept.push(Event::Message(message));
                }
                Event::Message(message) => {
                    let message = self.sift_message(gate, message, self.request.attempt - 1);
                    answer.has_forwarded |= message.is_some();
                    kept.extend(message.map(Event::Message));
                }
                event => kept.push(event),
            }
        }
        if self.unnoted_bytes > MAX_UNNOTED_BYTES {
            self.note_first_answer(gate);
        }
        self.history.add(&kept);
        kept
    }

    fn note_first_answer(&mut self, gate: &Gate) {
        self.unnoted_bytes = 0;
        for message in std::mem::take(&mut self.unnoted) {
            self.sift_message(gate, message, 0);
        }
    }

    /// `answer` counts from 0.
    fn sift_message(&mut self, gate: &Gate, message: Message, answer: u32) -> Option<Message> {
        let value: Value = serde_json::from_str(message.as_str()).unwrap_or_default();
        let body = &value[message.kind().unwrap_or_default()];
        self.resends.note(&message, body);
        let dialect = gate.manner().dialect;
        self.drawn.sift(message, body, answer, dialect)
    }

    fn delete_superseded(&mut self, gate: &mut Gate, answer: &mut Answer) -> Vec<Event> {
        let mut events = Vec::new();
        let number = self.request.attempt - 1;
        while let Some(id) = self
            .drawn
            .superseded(number, &answer.owed_before, gate.owed())
            && let Some(message) = gate.delete_surface(&id)
        {
            events.extend(self.sift(gate, answer, vec![Event::Message(message)]));
        }
        events
    }

    fn ask_again(&mut self, said: &[u8], feedback: Option<String>) {
        let request = &mut self.request;
        request.attempt += 1;
        if let Some(feedback) = &feedback {
            let said = String::from_utf8_lossy(said);
            // Some vendors refuse an empty message, and some one that ends in white space.
            let said = Some(said.trim()).filter(|said| !said.is_empty());
            let message = |role, content: &str| ChatMessage {
                role,
                content: content.to_owned(),
            };
            request
                .messages
                .push(message("assistant", said.unwrap_or("…")));
            request.messages.push(message("user", feedback));
        }
        request.feedback = feedback;
    }
}

impl Answer {
    fn hear(&mut self, text: &[u8]) {
        let room = MAX_SAID_BYTES.saturating_sub(self.said.len());
        self.said.extend_from_slice(&text[..text.len().min(room)]);
    }

    /// Whether it has paid a debt, has made another mistake than before, or was cut before it could.
    /// A second cut must have got further than the first.
    fn has_made_progress(&self, owed: &[Debt]) -> bool {
        let before = &self.owed_before;
        let is_among = |debt: &Debt, debts: &[Debt]| {
            debts.iter().any(|it| {
                it.owed == debt.owed && it.surface == debt.surface && it.reasons == debt.reasons
            })
        };
        let is_cut = |debts: &[Debt]| debts.iter().any(|debt| debt.owed == Owed::Rest);
        let has_paid = before.iter().any(|old| !is_among(old, owed));
        let has_new_mistake = owed
            .iter()
            .any(|new| new.owed != Owed::Rest && !is_among(new, before));
        let may_go_further = is_cut(owed) && (self.has_forwarded || !is_cut(before));
        let has_resumed = is_cut(before) && self.ends_like_json();
        before.is_empty() || has_paid || has_new_mistake || may_go_further || has_resumed
    }

    /// A model may go on from the very byte at which it was cut. That reads as prose, but it has not given up.
    fn ends_like_json(&self) -> bool {
        let prose = self.prose.trim_end().trim_end_matches("</a2ui-json>");
        let prose = prose.trim_end_matches('`').trim_end();
        prose.ends_with(['}', ']'])
    }
}
