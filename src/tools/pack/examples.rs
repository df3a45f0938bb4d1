//! Examples in a dialect's own wire format.

use serde_json::{Map, Value, json};

use super::Subject;
use crate::{
    Dialect, Event, Fault, Gate, Options, Stop, Turn,
    tools::{export::Rewriter, whole_turn},
};

/// How many components a pack asks for in one message.
const BATCH: usize = 6;

pub(super) fn faults_of(turn: Turn) -> Vec<Fault> {
    let mut faults = Vec::new();
    for event in turn.events {
        if let Event::Fault(fault) = event {
            faults.push(fault);
        }
    }
    faults
}

/// Data as v0.8 lists it. That has no lists, so they are left out.
fn contents(data: &Map<String, Value>) -> Value {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::String(_) => Some(json!({ "key": key, "valueString": value })),
        Value::Number(_) => Some(json!({ "key": key, "valueNumber": value })),
        Value::Bool(_) => Some(json!({ "key": key, "valueBoolean": value })),
        Value::Object(members) => Some(json!({ "key": key, "valueMap": contents(members) })),
        _ => None,
    };
    data.iter().filter_map(entry).collect()
}

/// JSON with the key that says what an object is before its others, as a model should write it.
pub(super) fn written(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(written).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            const FIRST: [&str; 5] = ["call", "@call", "name", "label", "title"];
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| !FIRST.contains(&key.as_str()));
            let member = |(key, value)| format!("{}:{}", json!(key), written(value));
            let members: Vec<_> = members.into_iter().map(member).collect();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

impl Subject<'_> {
    pub(super) fn message(&self, name: &str, members: &str) -> String {
        let version = self
            .contract
            .dialect
            .version()
            .map_or(String::new(), |version| {
                format!(r#""version":"{version}","#)
            });
        format!("{{{version}\"{name}\":{{\"surfaceId\":\"main\",{members}}}}}\n")
    }

    /// The message that opens the surface.
    pub(super) fn opening(&self) -> String {
        match self.contract.dialect {
            Dialect::V0_8 => self.message(
                "beginRendering",
                &format!(r#""root":"root","catalogId":{}"#, json!(self.id)),
            ),
            _ => self.message(
                "createSurface",
                &format!(r#""catalogId":{}"#, json!(self.id)),
            ),
        }
    }

    pub(super) fn showing(&self, components: &str) -> String {
        let name = if self.contract.dialect == Dialect::V0_8 {
            "surfaceUpdate"
        } else {
            "updateComponents"
        };
        self.message(name, &format!(r#""components":[{components}]"#))
    }

    /// A component with its id and type first.
    pub(super) fn component(&self, id: &str, name: &str, all: &Map<String, Value>) -> String {
        let mut properties = all.clone();
        properties.retain(|key, _| !matches!(key.as_str(), "id" | "component"));
        let head = format!(r#"{{"id":{},"component":"#, json!(id));
        let properties = written(&properties.into());
        match (self.contract.dialect, &properties[1..]) {
            (Dialect::V0_8, _) => format!("{head}{{{}:{properties}}}}}", json!(name)),
            (_, "}") => format!("{head}{}}}", json!(name)),
            (_, rest) => format!("{head}{},{rest}", json!(name)),
        }
    }

    pub(super) fn action(&self, name: &str, context: Map<String, Value>) -> Value {
        if self.contract.dialect != Dialect::V0_8 {
            return json!({ "event": { "name": name, "context": context } });
        }
        let entry = |(key, value)| json!({ "key": key, "value": value });
        json!({ "name": name, "context": Value::from_iter(context.into_iter().map(entry)) })
    }

    /// A whole answer, in the form that the pack teaches. `update` is a later change to the data.
    pub(super) fn answer(
        &self,
        components: &[String],
        data: &Value,
        update: Option<(&str, Value)>,
    ) -> String {
        let members = data.as_object().filter(|members| !members.is_empty());
        if self.tool.is_some() {
            let components = components.join(",\n");
            let data = members.map_or(String::new(), |_| format!(r#","data":{data}"#));
            return format!("{{\"surfaceId\":\"main\",\"components\":[\n{components}\n]{data}}}\n");
        }
        let mut answer = self.opening();
        if self.contract.dialect == Dialect::V0_8 {
            // Its renderer wants each child in the message of its parent.
            answer += &self.showing(&components.join(","));
            if let Some(members) = members {
                let body = format!(r#""contents":{}"#, contents(members));
                answer += &self.message("dataModelUpdate", &body);
            }
            return answer;
        }
        for batch in components.chunks(BATCH) {
            answer += &self.showing(&batch.join(","));
        }
        if members.is_some() {
            answer += &self.message("updateDataModel", &format!(r#""value":{data}"#));
        }
        if let Some((path, value)) = update {
            answer += &self.message(
                "updateDataModel",
                &format!(r#""path":"{path}","value":{value}"#),
            );
        }
        answer
    }

    /// A whole answer as the grammar has it, if it can.
    pub(super) fn answer_for_grammar(
        &self,
        rewriter: &Rewriter,
        components: &[String],
        data: &Value,
    ) -> Option<String> {
        let parsed = components.iter().map(|it| serde_json::from_str(it).ok());
        let components = rewriter.tree(&parsed.collect::<Option<Vec<_>>>()?)?;
        let mut answer = self.opening() + &self.showing(&components.join(","));
        for (path, value) in Rewriter::updates(data.as_object()?) {
            let body = format!(r#""path":{},"value":{}"#, json!(path), written(value));
            answer += &self.message("updateDataModel", &body);
        }
        Some(answer)
    }

    pub(super) fn gate(&self, mut options: Options) -> Gate {
        if let Some(tool) = self.tool {
            options.tool = Some(tool.to_owned());
            options.tool_catalog = Some(self.id.to_owned());
            options.protocol = Some(self.contract.dialect);
        }
        Gate::new(self.catalogs, options)
    }

    /// Checks an answer in the form that the pack teaches.
    pub(super) fn check_answer(&self, gate: &mut Gate, answer: &str) -> Turn {
        let Some(tool) = self.tool else {
            return whole_turn(gate, answer.as_bytes(), Stop::default());
        };
        let events = gate.push_call(tool, answer);
        let mut turn = gate.end_turn();
        turn.events.splice(..0, events);
        turn
    }
}
