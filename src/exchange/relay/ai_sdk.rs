//! The parts of an AI SDK model's stream in, guarded parts out, over the answers of one exchange.
//!
//! Text goes on as it is accepted, and a retry's messages are added to it. A tool is run once for each call, so calls
//! for UI wait until the last answer has ended, and then go out with all that the retries have mended.

use hashbrown::HashSet;
use serde_json::{Value, json};

use super::{Relayed, calls, for_relaying, readable, spoils, transcript::Transcript};
use crate::{
    Catalogs, Event, Exchange, Gate, Message, Next, Options, Outcome, Request, Stop,
    carrier::{MAX_NESTING, Node, ai_sdk},
    json::Lexer,
};

/// Guards the stream of a language model of the Vercel AI SDK, and has the model asked again while it owes something.
///
/// Give it the parts for text, for tool calls, for errors and `finish`. If nothing is wrong, their text and their calls
/// come out as they went in.
#[derive(Debug)]
pub struct AiSdkGuard {
    catalogs: Catalogs,
    options: Options,
    gate: Gate,
    exchange: Exchange,
    transcript: Transcript,
    /// The text block that is open, and the part that ends it, which waits for whatever a retry adds.
    block: Option<(String, Option<String>)>,
    /// The calls for UI in the first answer, and in the retry that is being read.
    calls: Vec<Call>,
    retry_calls: Vec<Call>,
    has_other_calls: bool,
    /// The surfaces that messages in the text are for.
    in_text: HashSet<String>,
    /// The surfaces that calls of the render tool have drawn.
    drawn: Vec<String>,
    has_ui: bool,
    is_spoilt: bool,
    stop: Option<Stop>,
    /// The last `finish`, with the usage of all answers.
    finish: Option<Value>,
    outcome: Option<Outcome>,
    out: Vec<Relayed>,
}

#[derive(Debug, Default, Clone)]
struct Call {
    id: String,
    name: String,
    arguments: String,
    parts: Vec<String>,
    /// What the gate has forwarded of it, and for it in retries.
    messages: Vec<String>,
}

impl AiSdkGuard {
    /// Starts an exchange of up to `retries + 1` answers.
    pub fn new(catalogs: &Catalogs, options: Options, retries: u32) -> Self {
        let options = for_relaying(options);
        Self {
            catalogs: catalogs.clone(),
            gate: Gate::new(catalogs, options.clone()),
            has_ui: options.require_messages,
            options,
            exchange: Exchange::new(retries),
            transcript: Transcript::default(),
            block: None,
            calls: Vec::new(),
            retry_calls: Vec::new(),
            has_other_calls: false,
            in_text: HashSet::new(),
            drawn: Vec::new(),
            is_spoilt: false,
            stop: None,
            finish: None,
            outcome: None,
            out: Vec::new(),
        }
    }

    /// Takes up the surfaces that the assistant has drawn in a `prompt`, so that the answer may update them.
    pub fn recall(&mut self, prompt: &[Value]) {
        for message in prompt.iter().filter(|it| it["role"] == "assistant") {
            for part in message["content"].as_array().into_iter().flatten() {
                let text = |key: &str| part[key].as_str().unwrap_or_default();
                _ = match text("type") {
                    "text" => self.gate.push(text("text").as_bytes()),
                    "tool-call" => self
                        .gate
                        .push_call(text("toolName"), &part["input"].to_string()),
                    _ => continue,
                };
            }
            _ = self.gate.end_turn();
        }
    }

    /// Takes the JSON text of one part, and gives what can now be passed on.
    #[must_use = "it holds the parts to pass on"]
    pub fn push(&mut self, text: &str) -> Vec<Relayed> {
        match Node::parse(&mut Lexer::new(MAX_NESTING), readable(text).as_bytes()) {
            Some(part) => self.take(part, text),
            None => self.stop = Some(Stop::Failed("a part cannot be read".to_owned())),
        }
        std::mem::take(&mut self.out)
    }

    /// Whether the answer cannot be worth finishing, so that its stream is to be cancelled.
    pub fn has_stopped(&self) -> bool {
        self.gate.has_stopped()
    }

    /// Ends an answer, and gives what can now be passed on. The model is then to be asked again, unless there is an
    /// [`outcome`](Self::outcome).
    #[must_use = "it holds the parts to pass on"]
    pub fn end(&mut self) -> Vec<Relayed> {
        let stop = match self.stop.take() {
            _ if self.has_stopped() => Stop::Cut("stopped at the first error".to_owned()),
            stop => stop.unwrap_or_else(Stop::unfinished),
        };
        self.judge_calls(&stop);
        // Prose that was cut is not for a guard of UI to ask for again.
        if !self.has_ui {
            self.exchange.give_up();
        }
        let is_first = self.is_first();
        let (events, next) = self.exchange.end_answer(&mut self.gate, stop);
        self.route(events, is_first);
        if let Next::Done(outcome) = next {
            self.conclude();
            self.outcome = Some(outcome);
        }
        std::mem::take(&mut self.out)
    }

    /// What to ask the model for the next answer.
    pub fn request(&self) -> &Request {
        self.exchange.request()
    }

    /// How the exchange has ended, once it has.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    fn is_first(&self) -> bool {
        self.request().attempt == 1
    }

    fn pass(&mut self, part: impl ToString) {
        self.out.push(Relayed::Event(part.to_string()));
    }

    fn take(&mut self, part: Node<'_>, text: &str) {
        let is_first = self.is_first();
        match &*part.text(["type"]) {
            "text-delta" => self.read_text(&part.text(["delta"])),
            kind @ ("tool-input-start" | "tool-input-delta" | "tool-input-end" | "tool-call") => {
                self.take_call(kind, part, text);
            }
            "error" => self.stop = Some(ai_sdk::failure(part)),
            "finish" => {
                self.stop.get_or_insert_with(|| ai_sdk::finish(part));
                let mut finish: Value = serde_json::from_str(text).unwrap_or_else(|_| json!({}));
                if let Some(earlier) = &self.finish {
                    add(&mut finish["usage"], &earlier["usage"]);
                }
                self.finish = Some(finish);
            }
            _ if !is_first => {}
            "text-start" => {
                self.end_block();
                self.block = Some((part.text(["id"]).into_owned(), None));
                self.pass(text);
            }
            "text-end" => {
                let id = part.text(["id"]);
                if let Some((_, end)) = self.block.as_mut().filter(|(open, _)| *open == id) {
                    *end = Some(text.to_owned());
                }
            }
            _ => self.pass(text),
        }
    }

    fn read_text(&mut self, text: &str) {
        let is_first = self.is_first();
        if is_first {
            self.transcript.hear(text);
        }
        let events = self.exchange.push(&mut self.gate, text.as_bytes());
        self.has_ui |= self.gate.has_met_message();
        if is_first {
            for event in events {
                self.tell(event);
            }
            self.pass_text();
        } else {
            self.route(events, false);
        }
    }

    fn take_call(&mut self, kind: &str, part: Node<'_>, text: &str) {
        let is_whole = kind == "tool-call";
        let id = part.text([if is_whole { "toolCallId" } else { "id" }]);
        let name = part.text(["toolName"]);
        let is_for_ui = calls::is_ui_tool(&name, &self.options)
            || (is_whole && self.holds_messages(&name, &part.text(["input"])));
        let is_first = self.is_first();
        let held = if is_first {
            &mut self.calls
        } else {
            &mut self.retry_calls
        };
        let mut at = held.iter().rposition(|call| call.id == id);
        if at.is_none() && is_for_ui {
            at = Some(held.len());
            held.push(Call {
                id: id.into_owned(),
                name: name.into_owned(),
                ..Call::default()
            });
        }
        let Some(call) = at.map(|at| &mut held[at]) else {
            if is_first {
                self.has_other_calls |= is_whole;
                self.pass(text);
            }
            return;
        };
        call.parts.push(text.to_owned());
        if is_whole {
            call.arguments = part.text(["input"]).into_owned();
        } else {
            call.arguments += &part.text(["delta"]);
        }
    }

    fn holds_messages(&self, name: &str, arguments: &str) -> bool {
        if !arguments.contains("surfaceId") {
            return false;
        }
        let mut gate = Gate::new(&self.catalogs, self.options.clone());
        _ = gate.push_call(name, arguments);
        gate.has_met_message()
    }

    /// The calls are read after all the text, so that offsets in the text are those that the gate gives.
    fn judge_calls(&mut self, stop: &Stop) {
        let is_first = self.is_first();
        let calls = match is_first {
            true => self.calls.clone(),
            false => std::mem::take(&mut self.retry_calls),
        };
        self.has_ui |= !calls.is_empty();
        for (at, call) in calls.iter().enumerate() {
            let stop = if at + 1 == calls.len() {
                stop
            } else {
                &Stop::default()
            };
            self.is_spoilt |= is_first && self.leans_on_earlier(call);
            let events = self.exchange.push_with(&mut self.gate, |gate, see| {
                gate.push_call_seeing(&call.name, &call.arguments, stop, see)
            });
            for event in events {
                match event {
                    // A line break parts each call from what is before it.
                    Event::Text(prose) if prose.trim().is_empty() => {}
                    Event::Message(message) if is_first => self.add_to_call(at, message),
                    event => self.route(vec![event], is_first),
                }
            }
        }
    }

    /// The render tool draws only what it is given, so such a call must go out with its whole surface.
    fn leans_on_earlier(&self, call: &Call) -> bool {
        let named = calls::surface_of(&call.arguments);
        let named = named.filter(|_| calls::is_render_tool(&call.name, &self.options));
        let Some(earlier) = named.and_then(|id| self.gate.surface(&id)) else {
            return false;
        };
        let alone = Gate::new(&self.catalogs, self.options.clone());
        calls::leans_on(&earlier, alone, &call.name, &call.arguments)
    }

    /// Gives each message to the text or the call that has drawn its surface.
    fn route(&mut self, events: Vec<Event>, is_first: bool) {
        for event in events {
            let Event::Message(message) = event else {
                self.tell(event);
                continue;
            };
            let surface = message.surface().unwrap_or_default();
            let named = self
                .calls
                .iter()
                .rposition(|call| call.arguments.contains(surface));
            let last = self.calls.len().checked_sub(1).filter(|_| !is_first);
            match named.or(last).filter(|_| !self.in_text.contains(surface)) {
                Some(at) => self.add_to_call(at, message),
                None => self.tell(Event::Message(message)),
            }
        }
        self.pass_text();
    }

    fn add_to_call(&mut self, at: usize, message: Message) {
        let call = &mut self.calls[at];
        if !calls::is_render_tool(&call.name, &self.options) {
            return call.messages.push(message.into_string());
        }
        let surface = message.surface().unwrap_or_default();
        if !self.drawn.iter().any(|id| id == surface) {
            self.drawn.push(surface.to_owned());
        }
    }

    /// Gives an event to the text.
    fn tell(&mut self, event: Event) {
        self.is_spoilt |= spoils(&event);
        match &event {
            Event::Fault(fault) => self.out.push(Relayed::Fault(fault.clone())),
            Event::Message(message) => self.in_text.extend(message.surface().map(str::to_owned)),
            Event::Text(_) => {}
        }
        self.transcript.take(event, &self.gate.manner().form);
    }

    fn pass_text(&mut self) {
        let text = std::mem::take(&mut self.transcript.text);
        if text.is_empty() {
            return;
        }
        if self.block.is_none() {
            self.pass(json!({ "type": "text-start", "id": "emitgate" }));
        }
        let (id, _) = self
            .block
            .get_or_insert_with(|| ("emitgate".to_owned(), None));
        let part = json!({ "type": "text-delta", "id": id, "delta": text });
        self.pass(part);
    }

    fn end_block(&mut self) {
        if let Some((id, end)) = self.block.take() {
            self.pass(end.unwrap_or_else(|| json!({ "type": "text-end", "id": id }).to_string()));
        }
    }

    fn conclude(&mut self) {
        self.transcript.end();
        self.pass_text();
        self.end_block();
        let calls = std::mem::take(&mut self.calls);
        let passed = self.out.len();
        if self.is_spoilt {
            self.pass_mended(&calls);
        } else {
            for part in calls.iter().flat_map(|call| &call.parts) {
                self.pass(part);
            }
        }
        let has_calls = self.has_other_calls || self.out.len() > passed;
        let Some(mut finish) = self.finish.take() else {
            return;
        };
        // The last answer may have had calls where the first had none, or none where it had.
        if let Some(reason) = finish.pointer_mut("/finishReason/unified")
            && self.is_spoilt
            && (reason == "stop" || reason == "tool-calls")
        {
            *reason = json!(if has_calls { "tool-calls" } else { "stop" });
        }
        self.pass(finish);
    }

    /// A call of which nothing is left is not passed on.
    fn pass_mended(&mut self, calls: &[Call]) {
        let (renders, sends): (Vec<_>, Vec<_>) = calls
            .iter()
            .partition(|it| calls::is_render_tool(&it.name, &self.options));
        for call in sends.into_iter().filter(|call| !call.messages.is_empty()) {
            self.pass_call(
                call,
                &call.id,
                &calls::sending(&call.name, &call.arguments, &call.messages),
            );
        }
        let drawn = self.drawn.iter().filter_map(|id| self.gate.surface(id));
        let mut drawn: Vec<_> = drawn.filter(calls::has_root).collect();
        let mut spare = Vec::new();
        for call in &renders {
            let named = calls::surface_of(&call.arguments);
            match drawn.iter().position(|it| Some(&it.id) == named.as_ref()) {
                Some(at) => self.pass_call(call, &call.id, &calls::drawing(&drawn.remove(at))),
                None => spare.push(call),
            }
        }
        // A retry has drawn these under new ids.
        for (at, surface) in drawn.iter().enumerate() {
            match (spare.get(at), renders.last()) {
                (Some(call), _) => self.pass_call(call, &call.id, &calls::drawing(surface)),
                (None, Some(call)) => {
                    self.pass_call(call, &format!("{}-{at}", call.id), &calls::drawing(surface))
                }
                (None, None) => {}
            }
        }
    }

    /// Passes on a call with other arguments, keeping what else its parts say.
    fn pass_call(&mut self, call: &Call, id: &str, arguments: &str) {
        let read = |part: Option<&String>, kind: &str| {
            let part: Value = serde_json::from_str(part?).ok()?;
            (part["type"] == kind).then_some(part)
        };
        if let Some(mut start) = read(call.parts.first(), "tool-input-start") {
            start["id"] = id.into();
            self.pass(start);
            self.pass(json!({ "type": "tool-input-delta", "id": id, "delta": arguments }));
            self.pass(json!({ "type": "tool-input-end", "id": id }));
        }
        let whole = read(call.parts.last(), "tool-call");
        let mut whole =
            whole.unwrap_or_else(|| json!({ "type": "tool-call", "toolName": call.name }));
        whole["toolCallId"] = id.into();
        whole["input"] = arguments.into();
        self.pass(whole);
    }
}

/// Adds each count in `more` to that in the same place in `sum`.
fn add(sum: &mut Value, more: &Value) {
    match (sum, more) {
        (Value::Object(sum), Value::Object(more)) => {
            for (key, count) in more {
                add(sum.entry(key).or_insert(Value::Null), count);
            }
        }
        (sum @ Value::Null, more) => *sum = more.clone(),
        (sum, more) => {
            if let (Some(a), Some(b)) = (sum.as_u64(), more.as_u64()) {
                *sum = a.saturating_add(b).into();
            }
        }
    }
}
