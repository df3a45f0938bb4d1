//! What each vendor's events mean, as typed parts.
//!
//! Each vendor's `read` tells whether the event is in its form at all.

mod agent;
pub mod ai_sdk;
mod anthropic;
mod gemini;
mod ollama;
mod openai;

#[cfg(feature = "cli")]
pub use openai::read_chat_message;

use super::{Node, Part, Provider, Stop, ag_ui, part::Call};

/// Where the parts go.
pub type Out<'a> = &'a mut dyn FnMut(Part<'_>);

/// Reads the events of one answer.
#[derive(Debug)]
pub struct Reader {
    pub provider: Provider,
    /// Only A2A and ADK have one.
    agent: Option<Box<agent::Agent>>,
    streamed: openai::Streamed,
    partial: gemini::PartialCall,
    pub run: ag_ui::Run,
    steps: ai_sdk::Steps,
}

impl Reader {
    pub fn new(provider: Provider) -> Self {
        Self {
            provider,
            agent: agent::Agent::of(provider).map(Box::new),
            streamed: openai::Streamed::default(),
            partial: gemini::PartialCall::default(),
            run: ag_ui::Run::default(),
            steps: ai_sdk::Steps::default(),
        }
    }

    /// Tells whether the event is in the vendor's form.
    pub fn read(&mut self, event: Node<'_>, out: Out<'_>) -> bool {
        // A tool that fails does not fail the answer.
        let is_of_tool = || event.get(["toolCallId"]).is_some();
        if let Some(message) = event.error().filter(|_| !is_of_tool()) {
            out(Part::Stop(Stop::Failed(message)));
            return true;
        }
        match self.provider {
            Provider::OpenAi => openai::read_chat(event, &mut self.streamed, out),
            Provider::OpenAiResponses => openai::read_response(event, &mut self.streamed, out),
            Provider::Anthropic => anthropic::read(event, out),
            Provider::Gemini => gemini::read(event, &mut self.partial, out),
            Provider::Ollama => ollama::read(event, out),
            Provider::AgUi => self.run.read(event, out),
            Provider::AiSdk => ai_sdk::read(event, &mut self.steps, out),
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
    Provider::ALL
        .into_iter()
        .chain(Provider::FRAMEWORKS)
        .find(|&provider| {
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
pub fn whole_call(call: Call<'_>, out: Out<'_>) {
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
