//! What each vendor's events mean, as typed parts.
//!
//! Each vendor's `read` tells whether the event is in its form at all.

mod agent;
mod anthropic;
mod gemini;
mod ollama;
mod openai;

use super::{Node, Part, Provider, Stop, part::Call};

/// Where the parts go.
type Out<'a> = &'a mut dyn FnMut(Part<'_>);

/// Reads the events of one answer.
#[derive(Debug)]
pub struct Reader {
    pub provider: Provider,
    /// Only A2A and ADK have one.
    agent: Option<Box<agent::Agent>>,
    streamed: openai::Streamed,
    partial: gemini::PartialCall,
}

impl Reader {
    pub fn new(provider: Provider) -> Self {
        Self {
            provider,
            agent: agent::Agent::of(provider).map(Box::new),
            streamed: openai::Streamed::default(),
            partial: gemini::PartialCall::default(),
        }
    }

    /// Tells whether the event is in the vendor's form.
    pub fn read(&mut self, event: Node<'_>, out: Out<'_>) -> bool {
        if let Some(message) = event.error() {
            out(Part::Stop(Stop::Failed(message)));
            return true;
        }
        match self.provider {
            Provider::OpenAi => openai::read_chat(event, &mut self.streamed, out),
            Provider::OpenAiResponses => openai::read_response(event, &mut self.streamed, out),
            Provider::Anthropic => anthropic::read(event, out),
            Provider::Gemini => gemini::read(event, &mut self.partial, out),
            Provider::Ollama => ollama::read(event, out),
            Provider::A2a | Provider::Adk => self
                .agent
                .as_mut()
                .is_some_and(|agent| agent.read(event, out)),
        }
    }

    /// Gives what was held back, when there are no more events.
    pub fn end(&mut self, out: Out<'_>) {
        if let Some(agent) = &mut self.agent {
            agent.end(out);
        }
    }
}

/// The vendor in whose form an event holds text or a call. Gateways mix in others' pings and usage, which hold neither.
pub fn speaker(event: Node<'_>) -> Option<Provider> {
    Provider::ALL.into_iter().find(|&provider| {
        let mut has_content = false;
        Reader::new(provider).read(event, &mut |part| match part {
            Part::Text(text) => has_content |= !text.is_empty(),
            Part::Call(_) => has_content = true,
            _ => {}
        });
        has_content
    })
}

fn finish(reason: &str, out: Out<'_>) {
    if let Some(stop) = Stop::of_reason(reason) {
        out(Part::Stop(stop));
    }
}

/// A call that comes in one piece.
fn whole_call(call: Call<'_>, out: Out<'_>) {
    out(Part::Call(call));
    out(Part::CallEnd {
        slot: call.slot,
        arguments: "",
    });
}

/// The first of the alternative answers that were asked for.
fn first<'a>(alternatives: Node<'a>, out: Out<'_>) -> Option<Node<'a>> {
    let found = alternatives
        .items()
        .find(|alternative| matches!(&*alternative.text(["index"]), "" | "0"));
    if found.is_none() && alternatives.raw() != b"[]" {
        out(Part::Unknown);
    }
    found
}
