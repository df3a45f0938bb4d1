//! What an agent sends: A2A, and the events of Google's ADK.
//!
//! Unlike a model, an agent says things again: pieces and then their sum, a last message and then an artifact, all of it
//! and then the task. `a2a` and `adk` turn an event into [`Item`]s, and say how likely these are to be new. `said` then
//! gives each text and message once, and `calls` each tool call. `queue` keeps apart what is streamed side by side.

mod a2a;
mod adk;
mod calls;
mod extent;
mod queue;
mod said;

use std::borrow::Cow;

use super::{Call, Node, Out, Part, Provider, Stop, whole_call};
use crate::carrier::a2a_part::{MIME_TYPE, OLD_MIME_TYPE};
use calls::Calls;
use queue::{Queue, Source};
use said::{Said, Telling};

/// One part of an event.
enum Item<'a> {
    Text(Cow<'a, str>),
    /// What is meant to be an A2UI message.
    Message(Node<'a>),
    /// ADK's `FunctionCall`.
    Call(Node<'a>),
    /// ADK's `FunctionResponse`.
    Response(Node<'a>),
}

#[derive(Debug)]
enum Protocol {
    A2a(a2a::Task),
    Adk(adk::Run),
}

/// Reads the events of one answer.
#[derive(Debug)]
pub struct Agent {
    protocol: Protocol,
    queue: Queue,
    relay: Relay,
}

/// Hands on what is new.
#[derive(Debug, Default)]
struct Relay {
    said: Said,
    calls: Calls,
    /// Why the answer ends, if it ends here. An agent may go on after a pause or an error.
    stop: Option<Stop>,
}

impl Agent {
    pub fn of(provider: Provider) -> Option<Self> {
        let protocol = match provider {
            Provider::A2a => Protocol::A2a(a2a::Task::default()),
            Provider::Adk => Protocol::Adk(adk::Run::default()),
            _ => return None,
        };
        Some(Self {
            protocol,
            queue: Queue::default(),
            relay: Relay::default(),
        })
    }

    /// Tells whether the event is in the protocol's form.
    pub fn read(&mut self, event: Node<'_>, out: Out<'_>) -> bool {
        let Self {
            protocol,
            queue,
            relay,
        } = self;
        let Some(source) = protocol.source(event) else {
            return false;
        };
        queue.take(source, event, &mut |event| protocol.read(event, relay, out));
        true
    }

    pub fn end(&mut self, out: Out<'_>) {
        let Self {
            protocol,
            queue,
            relay,
        } = self;
        queue.end(&mut |event| protocol.read(event, relay, out));
        relay.calls.end(out);
        if let Some(stop) = relay.stop.take() {
            out(Part::Stop(stop));
        }
    }
}

impl Protocol {
    fn source<'a>(&self, event: Node<'a>) -> Option<Source<'a>> {
        match self {
            Self::A2a(_) => a2a::source(event),
            Self::Adk(_) => adk::source(event),
        }
    }

    fn read(&mut self, event: Node<'_>, relay: &mut Relay, out: Out<'_>) {
        match self {
            Self::A2a(task) => task.read(event, relay, out),
            Self::Adk(run) => run.read(event, relay, out),
        }
    }
}

impl Relay {
    fn tell(&mut self, items: &[Item<'_>], telling: Telling, out: Out<'_>) {
        self.said.tell(items, telling, out);
        for item in items {
            match *item {
                Item::Call(call) => self.calls.call(call, out),
                Item::Response(response) => {
                    self.said.pause();
                    self.calls.respond(response, out);
                }
                Item::Text(_) | Item::Message(_) => {}
            }
        }
    }
}

/// Adds the messages in a part's data, given the MIME types that the part and its metadata name.
///
/// Data with no type counts if it is plainly A2UI, as it does for the official samples' clients.
fn add_data<'a>(data: Node<'a>, types: [Cow<'_, str>; 2], items: &mut Vec<Item<'a>>) {
    let is_ours = |name: &Cow<'_, str>| {
        let name = name.split(';').next().unwrap_or_default().trim();
        name.eq_ignore_ascii_case(MIME_TYPE) || name.eq_ignore_ascii_case(OLD_MIME_TYPE)
    };
    let is_untyped = types.iter().all(|name| name.is_empty());
    if !(types.iter().any(is_ours) || (is_untyped && data.holds_messages())) {
        return;
    }
    let data = data.get(["messages"]).unwrap_or(data);
    if data.is_array() {
        items.extend(data.items().map(Item::Message));
    } else {
        items.push(Item::Message(data));
    }
}

/// What ADK's `error_code` means. It is the model's reason for stopping, or any other word for a failure.
fn stop_of_error(code: &str, message: &str) -> Stop {
    match Stop::of_reason(code) {
        Some(stop @ (Stop::Refused(_) | Stop::Failed(_))) => stop,
        Some(cut) if code == "MAX_TOKENS" => cut,
        _ if message.is_empty() => Stop::Failed(code.to_owned()),
        _ if code.is_empty() => Stop::Failed(message.to_owned()),
        _ => Stop::Failed(format!("{code}: {message}")),
    }
}
