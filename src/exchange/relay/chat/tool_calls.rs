//! The tool calls of one answer. Any tool's arguments may turn out to hold UI, so all are held until it has ended.

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::{Answers, Node};
use crate::{
    carrier::{self, LatestCall},
    exchange::relay::answers::{Call, Mended},
};

#[derive(Default)]
pub struct ToolCalls(Vec<HeldCall>);

#[derive(Default)]
struct HeldCall {
    slot: String,
    known: LatestCall,
    arguments: String,
    /// The members of its pieces, some of which a vendor may want back, such as a signature.
    members: Map<String, Value>,
    is_for_ui: bool,
}

/// The calls in an event as the upstream has written them, in the order in which they are read.
pub fn written_in(event: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let choice = event.list(["choices"]).next();
    let holder = choice.and_then(|it| it.get(["delta"]).or(it.get(["message"])));
    holder.into_iter().flat_map(|it| it.list(["tool_calls"]))
}

impl ToolCalls {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, piece: carrier::Call<'_>, written: Option<Node<'_>>) {
        let latest = self.0.iter().rposition(|held| held.slot == piece.slot);
        let at = latest.filter(|&at| !self.0[at].is_followed_by(piece));
        let held = match at {
            Some(at) => &mut self.0[at],
            None => self.0.push_mut(HeldCall {
                slot: piece.slot.to_owned(),
                ..HeldCall::default()
            }),
        };
        held.known.update(piece);
        held.arguments += piece.arguments;
        if let Some(Value::Object(members)) = written.map(Node::value) {
            for (key, value) in members.into_iter().filter(|(_, it)| !it.is_null()) {
                held.members.entry(key).or_insert(value);
            }
        }
    }

    /// Finds those that hold UI, now that they are whole.
    pub fn sort_out(&mut self, answers: &Answers) -> Vec<Call> {
        let mut for_ui = Vec::new();
        for held in &mut self.0 {
            let name = &held.known.name;
            held.is_for_ui =
                answers.is_ui_tool(name) || answers.holds_messages(name, &held.arguments);
            if held.is_for_ui {
                for_ui.push(Call {
                    name: name.clone(),
                    arguments: held.arguments.clone(),
                });
            }
        }
        for_ui
    }

    /// The calls to pass on, in order, with any mended ones in the place of those for UI.
    pub fn into_written(self, mended: Option<Vec<Mended>>) -> Vec<Value> {
        let mut written = Vec::new();
        let mut ui_calls = 0;
        for held in &self.0 {
            match mended.as_ref().filter(|_| held.is_for_ui) {
                Some(mended) => {
                    let own = mended.iter().filter(|new| new.at == ui_calls);
                    written.extend(own.map(|new| held.written(&new.id_ending, &new.arguments)));
                    ui_calls += 1;
                }
                None => written.push(held.written("", &held.arguments)),
            }
        }
        written
    }
}

impl HeldCall {
    /// Some servers give parallel calls neither an index nor an id.
    fn is_followed_by(&self, piece: carrier::Call<'_>) -> bool {
        let is_whole = || serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok();
        let starts_anew = !piece.name.is_empty() && piece.arguments.starts_with('{');
        self.known.is_replaced_by(piece) || (starts_anew && is_whole())
    }

    fn written(&self, id_ending: &str, arguments: &str) -> Value {
        let (kind, key) = match self.members.contains_key("custom") {
            true => ("custom", "input"),
            false => ("function", "arguments"),
        };
        let mut call = Value::Object(self.members.clone());
        if !call[kind].is_object() {
            call[kind] = json!({});
        }
        call["id"] = json!(self.known.id.clone() + id_ending);
        call["type"] = json!(kind);
        call[kind]["name"] = json!(self.known.name);
        call[kind][key] = json!(arguments);
        call
    }
}
