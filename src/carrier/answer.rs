//! The parts of one answer as one text.
//!
//! The arguments of parallel tool calls arrive interleaved. The oldest unfinished call is passed on as it comes, and
//! whatever began after it waits its turn.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{Part, Stop, arguments::Arguments, part::Call};

/// The most calls that may be unfinished at once. Past it, the oldest is taken to have ended.
const MAX_WAITING: usize = 256;
const MAX_REFUSAL_BYTES: usize = 1024;

/// Text, or a call, that waits to be passed on.
#[derive(Debug)]
struct Waiting {
    slot: String,
    /// `None` for text, and for a call that has ended.
    call: Option<Arguments>,
    held: Vec<u8>,
}

/// The latest call in a slot.
#[derive(Debug, Default)]
pub struct LatestCall {
    pub id: String,
    pub name: String,
    has_arguments: bool,
    /// Some servers give each piece of one call a new id.
    ids_vary: bool,
}

#[derive(Debug, Default)]
pub struct Answer {
    /// What is ready for the gate.
    pub text: Vec<u8>,
    pub any_arguments: bool,
    /// Another name that the render tool goes by.
    pub render_tool: Option<Box<str>>,
    /// Whether there has been any text or call.
    pub has_content: bool,
    waiting: VecDeque<Waiting>,
    slots: HashMap<String, LatestCall>,
    in_mid_line: bool,
    refusal: String,
    stop: Option<Stop>,
    calls: Calls,
}

/// What the calls that have ended came to.
#[derive(Debug, Default)]
struct Calls {
    /// Why the first that held UI and could not be read was not.
    unread: Option<Stop>,
    /// The tool of the last that held messages.
    tool: Option<String>,
}

/// How an answer has ended.
#[derive(Debug, Default)]
pub struct Ending {
    /// The text that was held back.
    pub text: Vec<u8>,
    pub stop: Stop,
    /// The tool whose arguments held messages.
    pub tool: Option<String>,
}

impl LatestCall {
    fn has_other_id(&self, call: Call<'_>) -> bool {
        !call.id.is_empty() && call.id != self.id
    }

    pub fn is_replaced_by(&self, call: Call<'_>) -> bool {
        let is_renamed = !call.name.is_empty() && !self.name.is_empty() && call.name != self.name;
        let is_opening = matches!(
            call.arguments.trim_ascii_start().as_bytes(),
            [] | [b'{' | b'[', ..]
        );
        let has_new_id = self.has_other_id(call) && !self.id.is_empty() && !self.ids_vary;
        self.has_arguments && (is_renamed || (has_new_id && is_opening))
    }

    pub fn update(&mut self, call: Call<'_>) {
        if self.has_other_id(call) {
            self.ids_vary |= !self.id.is_empty() && !call.arguments.is_empty();
            call.id.clone_into(&mut self.id);
        }
        if !call.name.is_empty() {
            call.name.clone_into(&mut self.name);
        }
        self.has_arguments |= !call.arguments.trim_ascii().is_empty();
    }
}

impl Answer {
    pub fn new(any_arguments: bool) -> Self {
        Self {
            any_arguments,
            ..Self::default()
        }
    }

    pub fn take(&mut self, part: Part<'_>) {
        match part {
            _ if self.has_failed() => {}
            Part::Text("") | Part::Unknown => {}
            Part::Text(text) => self.append_text(text),
            Part::Refusal(words) if self.refusal.len() < MAX_REFUSAL_BYTES => self.refusal += words,
            Part::Refusal(_) => {}
            Part::Call(call) => self.append_call(call),
            Part::CallEnd { slot, arguments } => {
                if !arguments.is_empty()
                    && !self
                        .slots
                        .get(slot)
                        .is_some_and(|latest| latest.has_arguments)
                {
                    self.append_call(Call {
                        slot,
                        arguments,
                        ..Call::default()
                    });
                }
                self.end_call(slot);
            }
            Part::UnreadCall(stop) => {
                self.calls.unread.get_or_insert(stop);
            }
            Part::Stop(stop) => self.stop(stop),
            Part::Resume => _ = self.stop.take_if(|it| matches!(it, Stop::Finished(_))),
        }
    }

    fn append_text(&mut self, text: &str) {
        self.has_content = true;
        self.in_mid_line = !text.ends_with('\n');
        match self.waiting.back_mut() {
            None => return self.text.extend_from_slice(text.as_bytes()),
            Some(Waiting {
                call: None, held, ..
            }) => held.extend_from_slice(text.as_bytes()),
            Some(_) => self.waiting.push_back(Waiting {
                slot: String::new(),
                call: None,
                held: text.into(),
            }),
        }
        self.release();
    }

    fn append_call(&mut self, call: Call<'_>) {
        self.has_content = true;
        if self
            .slots
            .get(call.slot)
            .is_some_and(|latest| latest.is_replaced_by(call))
        {
            self.end_call(call.slot);
            self.slots.remove(call.slot);
        }
        let latest = self.slots.entry_ref(call.slot).or_default();
        latest.update(call);
        let open = self
            .waiting
            .iter()
            .position(|entry| entry.is_open_in(call.slot));
        if open.is_none() {
            if call.arguments.trim_ascii().is_empty() {
                return;
            }
            let held = if std::mem::take(&mut self.in_mid_line) {
                vec![b'\n']
            } else {
                Vec::new()
            };
            let arguments = Arguments::new(self.any_arguments);
            self.waiting.push_back(Waiting {
                slot: call.slot.to_owned(),
                call: Some(arguments),
                held,
            });
        }
        let at = open.unwrap_or(self.waiting.len() - 1);
        if let Waiting {
            call: Some(arguments),
            held,
            ..
        } = &mut self.waiting[at]
        {
            arguments.name_tool(&latest.name, self.render_tool.as_deref());
            arguments.push(call.arguments.as_bytes(), held);
        }
        self.release();
    }

    fn end_call(&mut self, slot: &str) {
        if let Some(entry) = self.waiting.iter_mut().find(|entry| entry.is_open_in(slot)) {
            entry.end(&mut self.calls);
        }
        self.release();
    }

    /// Passes on all that no unfinished call stands before.
    fn release(&mut self) {
        loop {
            let count = self.waiting.len();
            let Some(entry) = self.waiting.front_mut() else {
                return;
            };
            // Arguments that look whole may yet go on, so they end only to make way.
            if count > MAX_WAITING
                || (count > 1 && entry.call.as_ref().is_some_and(Arguments::is_whole))
            {
                entry.end(&mut self.calls);
            }
            self.text.append(&mut entry.held);
            if entry.call.is_some() {
                return;
            }
            self.waiting.pop_front();
        }
    }

    /// The first reason stands, unless it was that all went well.
    pub fn stop(&mut self, stop: Stop) {
        if self.stop.is_none()
            || (matches!(self.stop, Some(Stop::Finished(_))) && !matches!(stop, Stop::Finished(_)))
        {
            self.stop = Some(stop);
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.stop, Some(Stop::Failed(_)))
    }

    pub fn end(mut self) -> Ending {
        let stop = match self.stop.take() {
            _ if !self.refusal.is_empty() => Stop::Refused(std::mem::take(&mut self.refusal)),
            stop => stop.unwrap_or_else(Stop::unfinished),
        };
        let is_finished = matches!(stop, Stop::Finished(_));
        for entry in &mut self.waiting {
            if is_finished || entry.call.as_ref().is_some_and(Arguments::is_whole) {
                entry.end(&mut self.calls);
            }
        }
        // Nothing may follow a call that was cut, or it would seem to be part of it.
        self.release();
        let cut = self.waiting.front().and_then(|entry| entry.call.as_ref());
        let cut = cut.and_then(Arguments::tool_with_messages);
        Ending {
            tool: cut.map(str::to_owned).or(self.calls.tool),
            stop: self.calls.unread.filter(|_| is_finished).unwrap_or(stop),
            text: self.text,
        }
    }
}

impl Waiting {
    fn is_open_in(&self, slot: &str) -> bool {
        self.call.is_some() && self.slot == slot
    }

    fn end(&mut self, calls: &mut Calls) {
        let Some(mut call) = self.call.take() else {
            return;
        };
        if let Some(stop) = call.end(&mut self.held) {
            calls.unread.get_or_insert(stop);
        }
        if let Some(tool) = call.tool_with_messages() {
            calls.tool = Some(tool.to_owned());
        }
    }
}
