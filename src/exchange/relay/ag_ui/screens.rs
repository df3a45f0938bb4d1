//! Judges the calls and the lists of operations in an AG-UI thread, each as a turn of one gate.
//!
//! A client paints each of them on its own. So one that has all that its surface needs starts that surface afresh, and
//! a call that leans on an earlier one is given the whole surface.

use hashbrown::{HashMap, HashSet};
use serde_json::{Value, json};

use super::super::{calls, for_relaying, spoils};
use crate::{
    Catalogs, Debt, Event, Fault, Gate, Options, Stop,
    carrier::{MAX_NESTING, Node, ag_ui::operations},
    dialect::{KINDS, Operation},
    gate::Manner,
    json::Lexer,
};

#[derive(Debug)]
pub struct Screens {
    catalogs: Catalogs,
    pub options: Options,
    pub gate: Gate,
    /// What has been found, and not yet taken.
    pub faults: Vec<Fault>,
}

/// What has come of a call.
#[derive(Debug)]
pub struct Verdict {
    pub surface: Option<String>,
    /// What is to stand for the call, unless it can be passed on as it is.
    pub replacement: Option<Replacement>,
    /// Whether it leaves anything to show.
    pub paints: bool,
    turn: u64,
    manner: Manner,
}

#[derive(Debug)]
pub struct Replacement {
    pub arguments: String,
    pub messages: Vec<String>,
}

/// What the gate has made of a list of operations.
#[derive(Debug, Default)]
pub struct Judged {
    count: usize,
    pub events: Vec<Event>,
    /// Errors that more operations could still put right, with the stand-ins for them.
    pub last_events: Vec<Event>,
}

impl Judged {
    /// Takes the list to be all that is to come.
    pub fn whole(mut self) -> Self {
        self.events.append(&mut self.last_events);
        self
    }

    /// The messages that are to stand for the list, unless it can be passed on as it is.
    pub fn replacement(&self) -> Option<Vec<String>> {
        let is_verbatim = |event: &&Event| matches!(event, Event::Message(it) if it.is_verbatim());
        let messages = messages(&self.events);
        let is_same = messages.len() == self.count
            && self.events.iter().filter(is_verbatim).count() == self.count
            && !self.events.iter().any(spoils);
        (!is_same).then_some(messages)
    }

    pub fn unfinished(&self) -> Option<Self> {
        self.last_events.first()?;
        let events = [&self.events[..], &self.last_events].concat();
        Some(Self {
            count: self.count,
            events,
            last_events: Vec::new(),
        })
    }
}

fn messages(events: &[Event]) -> Vec<String> {
    let text = |event: &Event| match event {
        Event::Message(message) => Some(message.as_str().to_owned()),
        _ => None,
    };
    events.iter().filter_map(text).collect()
}

/// The JSON object `holder` with these operations in the place of its own.
pub fn holding(holder: &str, messages: &[String]) -> Value {
    let mut members: serde_json::Map<_, _> = serde_json::from_str(holder).unwrap_or_default();
    let list = messages
        .iter()
        .filter_map(|it| serde_json::from_str::<Value>(it).ok());
    members.insert(operations::KEY.to_owned(), list.collect());
    members.into()
}

impl Screens {
    pub fn new(catalogs: &Catalogs, options: Options) -> Self {
        let options = Options {
            require_messages: false,
            ..for_relaying(options)
        };
        Self {
            catalogs: catalogs.clone(),
            gate: Gate::new(catalogs, options.clone()),
            options,
            faults: Vec::new(),
        }
    }

    /// The same, with no surfaces.
    pub fn blank(&self) -> Self {
        Self::new(&self.catalogs, self.options.clone())
    }

    pub fn note(&mut self, events: &[Event]) {
        for event in events {
            if let Event::Fault(fault) = event {
                self.faults.push(fault.clone());
            }
        }
    }

    /// Reports that something could not be read.
    pub fn fail(&mut self, stop: Stop) {
        let turn = self.gate.end_turn_with(stop);
        self.note(&turn.events);
    }

    pub fn judge_call(&mut self, name: &str, arguments: &str, stop: Stop) -> Verdict {
        let renders = calls::is_render_tool(name, &self.options);
        // Blank arguments would raise no fault, so the model would not be asked again.
        let is_blank =
            renders && arguments.trim_ascii().is_empty() && matches!(stop, Stop::Finished(_));
        let arguments = if is_blank { "{}" } else { arguments };
        let named = calls::surface_of(arguments).filter(|_| renders);
        let leans = named
            .as_ref()
            .is_some_and(|id| self.leans_on_earlier(id, name, arguments));
        let number = self.gate.turn_number();
        let mut events = self
            .gate
            .push_call_seeing(name, arguments, &stop, &mut |_| {});
        let turn = self.gate.end_turn_with(stop);
        events.extend(turn.events);
        self.note(&events);

        let first = events.iter().find_map(|event| match event {
            Event::Message(message) => message.surface(),
            _ => None,
        });
        // The gate also reads messages in the render tool's arguments, but its host paints nothing of those.
        let is_whole = !renders || (named.is_some() && turn.summary.messages > 0);
        let surface = named.or(first.map(str::to_owned));
        let is_sound = is_whole && !leans && !events.iter().any(spoils);
        let mut verdict = Verdict {
            surface,
            replacement: None,
            paints: first.is_some(),
            turn: number,
            manner: turn.manner,
        };
        if !is_sound && renders {
            self.redraw(&mut verdict);
        } else if !is_sound {
            let messages = messages(&events);
            let arguments = calls::sending(name, arguments, &messages);
            verdict.replacement = Some(Replacement {
                arguments,
                messages,
            });
        }
        verdict
    }

    fn redraw(&self, verdict: &mut Verdict) {
        let id = verdict.surface.as_deref().unwrap_or_default();
        let surface = self.gate.surface(id);
        let surface = surface.filter(|it| verdict.paints && calls::has_root(it));
        verdict.paints = surface.is_some();
        verdict.replacement = Some(match surface {
            Some(surface) => Replacement {
                arguments: calls::drawing(&surface),
                messages: calls::operations(&surface),
            },
            None => Replacement {
                arguments: json!({ "surfaceId": id, "components": [] }).to_string(),
                messages: Vec::new(),
            },
        });
    }

    /// Whether a call needs what its surface has had before. If it does not, that is forgotten.
    fn leans_on_earlier(&mut self, id: &str, name: &str, arguments: &str) -> bool {
        let Some(earlier) = self.gate.surface(id) else {
            return false;
        };
        if !calls::leans_on(&earlier, self.blank().gate, name, arguments) {
            self.gate.delete_surface(id);
            return false;
        }
        true
    }

    /// Judges the operations in the text of a JSON object. It is for the caller to [`note`](Self::note) the events.
    pub fn judge_list(&mut self, holder: &str) -> Judged {
        let mut lexer = Lexer::new(MAX_NESTING);
        let (list, stop) = match operations::list(&mut lexer, holder) {
            Ok(list) if list.is_empty() => return Judged::default(),
            Ok(list) => (list, Stop::default()),
            Err(stop) => (Vec::new(), stop),
        };
        for id in started_afresh(&list) {
            if self.gate.has_surface(&id) {
                self.gate.delete_surface(&id);
            }
        }
        let texts: Vec<_> = list.iter().map(|operation| operation.raw()).collect();
        let judged = Judged {
            count: list.len(),
            events: self.gate.push_call("", &operations::as_arguments(&texts)),
            last_events: self.gate.end_turn_with(stop).events,
        };
        let may_go_on = !list.is_empty() && judged.last_events.iter().any(spoils);
        if may_go_on { judged } else { judged.whole() }
    }

    /// What a tool's result is to say in place of `content`, if it holds operations that cannot be passed on.
    pub fn guard_result(&mut self, content: Node<'_>) -> Option<String> {
        let holder = operations::in_result(content)?;
        let judged = self.judge_list(&holder).whole();
        self.note(&judged.events);
        Some(holding(&holder, &judged.replacement()?).to_string())
    }

    /// What a call still owes.
    pub fn owed(&self, verdict: &Verdict) -> Vec<Debt> {
        let is_its = |debt: &&Debt| match debt.surface {
            Some(_) => debt.surface == verdict.surface && debt.turn >= verdict.turn,
            None => false,
        } || debt.turn == verdict.turn;
        self.gate.owed().iter().filter(is_its).cloned().collect()
    }

    /// Guards a thread's messages in their order, and tells whether it has changed any.
    pub fn guard_messages(&mut self, messages: &mut [Value]) -> bool {
        let mut verdicts = HashMap::new();
        let mut has_changed = false;
        for message in messages {
            let calls = message.get_mut("toolCalls").and_then(Value::as_array_mut);
            for call in calls.into_iter().flatten() {
                let text = |key: &str| call["function"][key].as_str().unwrap_or_default();
                if !calls::is_ui_tool(text("name"), &self.options) {
                    continue;
                }
                let verdict = self.judge_call(text("name"), text("arguments"), Stop::default());
                if let Some(replacement) = verdict.replacement {
                    call["function"]["arguments"] = replacement.arguments.into();
                    verdicts.insert(call["id"].to_string(), replacement.messages);
                    has_changed = true;
                }
            }
            let replaced = verdicts.get(&message["toolCallId"].to_string());
            if let Some(content) = self.guard_content(message, replaced) {
                message["content"] = content;
                has_changed = true;
            }
        }
        has_changed
    }

    /// The content that a tool's or an activity's message is to have. `replaced` has stood for the call that it answers.
    fn guard_content(&mut self, message: &Value, replaced: Option<&Vec<String>>) -> Option<Value> {
        let content = message.get("content")?;
        match message["role"].as_str()? {
            "tool" => {
                let echo = replaced.and_then(|it| calls::replace_messages(content.as_str()?, it));
                if let Some(echo) = echo {
                    return Some(echo.to_string().into());
                }
                let content = content.to_string();
                let mut lexer = Lexer::new(MAX_NESTING);
                Some(
                    self.guard_result(Node::parse(&mut lexer, content.as_bytes())?)?
                        .into(),
                )
            }
            "activity" => {
                let holder = content.to_string();
                let judged = self.judge_list(&holder).whole();
                self.note(&judged.events);
                Some(holding(&holder, &judged.replacement()?))
            }
            _ => None,
        }
    }
}

impl Verdict {
    pub fn feedback(&self, owed: &[Debt]) -> Option<String> {
        self.manner.feedback(owed)
    }
}

/// The surfaces whose first operation in a list creates them.
fn started_afresh(list: &[Node<'_>]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut created = Vec::new();
    for message in list {
        for kind in KINDS {
            let Some(id) = message.get([kind.name, "surfaceId"]) else {
                continue;
            };
            if seen.insert(id.text([])) && kind.operation == Operation::Create {
                created.push(id.text([]).into_owned());
            }
        }
    }
    created
}
