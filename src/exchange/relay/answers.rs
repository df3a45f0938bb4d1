//! A model's text and tool calls in, and one guarded answer out, over all the answers of an exchange.
//!
//! Text goes on as it is accepted, and a retry's messages are added to it. A tool is run once for each call, so calls
//! for UI wait until the last answer has ended, and then go out with all that the retries have mended.

use hashbrown::HashSet;

use super::{calls, for_relaying, spoils, transcript::Transcript};
use crate::{
    Catalogs, Event, Exchange, Fault, Gate, Message, Next, Options, Outcome, Request, Stop,
    exchange::stopped_early, frame::Form,
};

/// What the guards of a model's stream share, whatever form its events have.
#[derive(Debug)]
pub struct Answers {
    catalogs: Catalogs,
    options: Options,
    gate: Gate,
    exchange: Exchange,
    transcript: Transcript,
    /// How the first answer has wrapped its messages, once it has ended. The client reads that form, whatever a retry has.
    first_form: Option<Form>,
    /// The events from an error on, while the text has shown no sign of UI. An agent's other answers may be JSON too.
    in_doubt: Vec<Event>,
    /// Prose that would close the model's list, fence or tags, while messages may still have to be added within them.
    later: Vec<Event>,
    /// The calls for UI in the first answer, each with what the gate has forwarded of it, and for it in retries.
    calls: Vec<(Call, Vec<String>)>,
    /// The surfaces that messages in the text are for.
    in_text: HashSet<String>,
    /// The surfaces that calls of the render tool have drawn.
    drawn: Vec<String>,
    has_ui: bool,
    is_spoilt: bool,
    is_after_prose: bool,
    faults: Vec<Fault>,
    outcome: Option<Outcome>,
}

/// A tool call that holds UI.
#[derive(Debug, Default, Clone)]
pub struct Call {
    pub name: String,
    pub arguments: String,
}

/// A call as it is to go out after an error.
#[derive(Debug)]
pub struct Mended {
    /// Which of the first answer's calls for UI it is made from.
    pub at: usize,
    /// What to add to that call's id. It is empty unless retries have drawn more surfaces than there were calls.
    pub id_ending: String,
    pub arguments: String,
}

impl Answers {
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
            first_form: None,
            in_doubt: Vec::new(),
            later: Vec::new(),
            calls: Vec::new(),
            in_text: HashSet::new(),
            drawn: Vec::new(),
            is_spoilt: false,
            is_after_prose: false,
            faults: Vec::new(),
            outcome: None,
        }
    }

    /// Plays an earlier turn, whose text and calls `push` gives to the gate. Its faults and debts are not the exchange's.
    pub fn recall(&mut self, push: impl FnOnce(&mut Gate)) {
        push(&mut self.gate);
        _ = self.gate.end_turn();
        self.gate.forget_debts();
    }

    /// Whether the answer cannot be worth finishing, so that its stream is to be cancelled.
    pub fn has_stopped(&self) -> bool {
        self.gate.has_stopped()
    }

    pub fn request(&self) -> &Request {
        self.exchange.request()
    }

    pub fn is_first(&self) -> bool {
        self.request().attempt == 1
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Whether the model has tried to draw anything.
    #[cfg(feature = "cli")]
    pub fn has_ui(&self) -> bool {
        self.has_ui
    }

    /// Whether the text so far has a message for a surface that a renderer would show.
    #[cfg(feature = "cli")]
    pub fn has_painted(&self) -> bool {
        self.in_text.iter().any(|id| self.gate.can_paint_on(id))
    }

    /// Whether a tool's calls must wait to be checked, going by its name.
    pub fn is_ui_tool(&self, name: &str) -> bool {
        calls::is_ui_tool(name, &self.options)
    }

    /// Whether a whole call of any tool holds messages.
    pub fn holds_messages(&self, name: &str, arguments: &str) -> bool {
        let mut gate = Gate::new(&self.catalogs, self.options.clone());
        _ = gate.push_call(name, arguments);
        gate.has_met_message()
    }

    /// The text that can now be passed on.
    pub fn take_text(&mut self) -> String {
        std::mem::take(&mut self.transcript.text)
    }

    pub fn take_faults(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.faults)
    }

    pub fn read_text(&mut self, text: &str) {
        let is_first = self.is_first();
        if is_first {
            self.transcript.hear(text);
        }
        let events = self.exchange.push(&mut self.gate, text.as_bytes());
        if !is_first {
            return self.route(events, false);
        }
        for event in events {
            match &event {
                Event::Message(_) => {
                    self.is_after_prose = false;
                    self.end_doubt();
                    self.tell_later_prose();
                }
                Event::Text(prose) => self.is_after_prose |= !prose.trim().is_empty(),
                Event::Fault(_) => {}
            }
            match !self.in_doubt.is_empty() || (spoils(&event) && !self.shows_ui()) {
                true => self.in_doubt.push(event),
                false => self.tell(event),
            }
        }
    }

    /// Whether the first answer, as far as it has come, ends in prose.
    #[cfg(feature = "cli")]
    pub fn is_in_prose(&self) -> bool {
        self.is_after_prose && !self.gate.is_in_message()
    }

    fn shows_ui(&self) -> bool {
        self.has_ui || !self.in_text.is_empty() || self.transcript.has_sign_of_ui()
    }

    fn end_doubt(&mut self) {
        for event in std::mem::take(&mut self.in_doubt) {
            self.tell(event);
        }
    }

    /// Ends an answer, which had these calls for UI. The model is then to be asked again, unless there is an outcome.
    pub fn end(&mut self, calls: Vec<Call>, stop: Option<Stop>) {
        let stop = match stop {
            _ if self.has_stopped() => stopped_early(),
            stop => stop.unwrap_or_else(Stop::unfinished),
        };
        self.has_ui |= !calls.is_empty() || self.has_stopped();
        self.has_ui |= self.gate.has_met_message() && self.shows_ui();
        if !self.has_ui {
            return self.end_plain(stop);
        }
        self.end_doubt();
        self.judge_calls(calls, &stop);
        let is_first = self.is_first();
        let (events, next) = self.exchange.end_answer(&mut self.gate, stop);
        self.route(events, is_first);
        if is_first {
            self.first_form = Some(self.gate.manner().form).filter(|form| form.is_known);
        }
        if let Next::Done(outcome) = next {
            self.tell_later_prose();
            self.transcript
                .end(&self.first_form.take().unwrap_or_default());
            self.outcome = Some(outcome);
        }
    }

    /// An answer with no UI goes on as it is, and is not asked for again. It has faults only if it has not finished.
    fn end_plain(&mut self, stop: Stop) {
        let is_finished = matches!(stop, Stop::Finished(_));
        self.exchange.give_up();
        let (mut events, next) = self.exchange.end_answer(&mut self.gate, stop);
        events.splice(..0, std::mem::take(&mut self.in_doubt));
        // A draft in a thought must still be kept from being drawn.
        let has_draft = self.transcript.is_rewritten() || self.transcript.has_sign_of_ui();
        for event in events {
            match event {
                Event::Fault(fault) if !is_finished => self.faults.push(fault),
                Event::Text(_) if has_draft => self.transcribe(event),
                _ => {}
            }
        }
        self.transcript.end(&Form::default());
        if let Next::Done(outcome) = next {
            self.outcome = Some(outcome);
        }
    }

    /// The calls are read after all the text, so that offsets in the text are those that the gate gives.
    fn judge_calls(&mut self, calls: Vec<Call>, stop: &Stop) {
        let is_first = self.is_first();
        if is_first {
            self.calls = calls.iter().map(|it| (it.clone(), Vec::new())).collect();
        }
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
                    // The other strings of its arguments stay in the call.
                    Event::Text(_) => {}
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
            if is_first && message.is_verbatim() {
                self.tell_later_prose();
            }
            let surface = message.surface().unwrap_or_default();
            // Within a string of messages, its closing quote is escaped.
            let quoted = format!("\"{surface}");
            let mut calls = self.calls.iter();
            let named = calls.rposition(|(call, _)| call.arguments.contains(&quoted));
            let last = self.calls.len().checked_sub(1).filter(|_| !is_first);
            match named.or(last).filter(|_| !self.in_text.contains(surface)) {
                Some(at) => self.add_to_call(at, message),
                None => self.tell(Event::Message(message)),
            }
        }
    }

    fn add_to_call(&mut self, at: usize, message: Message) {
        let (call, messages) = &mut self.calls[at];
        if !calls::is_render_tool(&call.name, &self.options) {
            return messages.push(message.into_string());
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
            Event::Fault(fault) => self.faults.push(fault.clone()),
            Event::Message(message) => self.in_text.extend(message.surface().map(str::to_owned)),
            Event::Text(_) if self.must_prose_wait() => return self.later.push(event),
            Event::Text(_) => {}
        }
        self.transcribe(event);
    }

    fn transcribe(&mut self, event: Event) {
        match &self.first_form {
            Some(form) => self.transcript.take(event, form),
            None => self.transcript.take(event, &self.gate.manner().form),
        }
    }

    /// A client may read only one list or block of an answer, so stand-ins and what retries mend must go in the same.
    fn must_prose_wait(&self) -> bool {
        let may_add_messages = || self.is_spoilt || self.gate.lacks_components();
        !self.later.is_empty() || (self.transcript.is_open() && may_add_messages())
    }

    fn tell_later_prose(&mut self) {
        for event in std::mem::take(&mut self.later) {
            self.transcribe(event);
        }
    }

    /// The calls to pass on in the place of the model's, unless those are sound. One of which nothing is left is not
    /// among them.
    pub fn mended_calls(&self) -> Option<Vec<Mended>> {
        if !self.is_spoilt {
            return None;
        }
        let surfaces = self.drawn.iter().filter_map(|id| self.gate.surface(id));
        let mut surfaces: Vec<_> = surfaces.filter(calls::has_root).collect();
        let mut mended = Vec::new();
        let mut add = |at, id_ending, arguments| {
            mended.push(Mended {
                at,
                id_ending,
                arguments,
            });
        };
        let mut spare = Vec::new();
        let mut last_render = None;
        for (at, (call, messages)) in self.calls.iter().enumerate() {
            if !calls::is_render_tool(&call.name, &self.options) {
                if !messages.is_empty() {
                    let arguments = calls::sending(&call.name, &call.arguments, messages);
                    add(at, String::new(), arguments);
                }
                continue;
            }
            last_render = Some(at);
            let named = calls::surface_of(&call.arguments);
            match surfaces
                .iter()
                .position(|it| Some(&it.id) == named.as_ref())
            {
                Some(found) => add(at, String::new(), calls::drawing(&surfaces.remove(found))),
                None => spare.push(at),
            }
        }
        // A retry has drawn these under new ids.
        for (number, surface) in surfaces.iter().enumerate() {
            match (spare.get(number), last_render) {
                (Some(&at), _) => add(at, String::new(), calls::drawing(surface)),
                (None, Some(at)) => add(at, format!("-{number}"), calls::drawing(surface)),
                (None, None) => {}
            }
        }
        Some(mended)
    }
}
