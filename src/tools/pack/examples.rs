//! Examples in a dialect's own wire format.

use serde_json::{Value, json};

use super::Subject;
use crate::{
    Dialect, Event, Fault, Gate, Options, Stop,
    catalog::role,
    tools::{contract::Form, driver::whole_turn},
};

pub(super) fn faults_of(mut gate: Gate, text: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for event in whole_turn(&mut gate, text.as_bytes(), Stop::default()).events {
        if let Event::Fault(fault) = event {
            faults.push(fault);
        }
    }
    faults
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
    pub(super) fn component(&self, id: &str, name: &str, mut properties: Value) -> String {
        if let Some(map) = properties.as_object_mut() {
            map.retain(|key, _| !matches!(key.as_str(), "id" | "component"));
        }
        let head = format!(r#"{{"id":{},"component":"#, json!(id));
        let properties = properties.to_string();
        match (self.contract.dialect, &properties[1..]) {
            (Dialect::V0_8, _) => format!("{head}{{{}:{properties}}}}}", json!(name)),
            (_, "}") => format!("{head}{}}}", json!(name)),
            (_, rest) => format!("{head}{},{rest}", json!(name)),
        }
    }

    pub(super) fn faults(&self, options: Options, text: &str) -> Vec<Fault> {
        faults_of(Gate::new(self.catalogs, options), text)
    }

    /// A whole answer from these components: a container, a bound text, its data and an update, as far as they allow.
    pub(super) fn whole_answer(&self, examples: &[(&str, &Value, Value)]) -> Option<String> {
        let dialect = self.contract.dialect;
        let bound = json!({ dialect.binding_key(): "/status" });
        let children = if dialect == Dialect::V0_8 {
            json!({ "explicitList": ["status"] })
        } else {
            json!(["status"])
        };
        let mut ranked: Vec<_> = examples.iter().collect();
        ranked.sort_by_key(|(name, ..)| !matches!(*name, "Column" | "Stack" | "Text"));
        let with = |wanted: fn(&str, &[Form<'_>]) -> bool, value: Value, id: &'static str| {
            ranked.iter().filter_map(move |(name, schema, example)| {
                let mut properties = self
                    .contract
                    .forms(&[schema])
                    .first()?
                    .properties()
                    .into_iter();
                let (key, _) = properties.find(|(key, schemas)| {
                    example.get(key).is_some() && wanted(key, &self.contract.forms(schemas))
                })?;
                let mut example = example.clone();
                example[key] = value.clone();
                Some(self.component(id, name, example))
            })
        };
        let is_text =
            |_: &str, forms: &[Form<'_>]| forms.iter().any(|form| form.has_role(role::BINDING));
        let data = match dialect {
            Dialect::V0_8 => self.message(
                "dataModelUpdate",
                r#""contents":[{"key":"status","valueString":"Starting"}]"#,
            ),
            _ => {
                self.message("updateDataModel", r#""value":{"status":"Starting"}"#)
                    + &self.message("updateDataModel", r#""path":"/status","value":"Ready""#)
            }
        };
        let leaves: Vec<_> = with(is_text, bound.clone(), "status").take(8).collect();
        let nested = with(|key, _| key == "children", children, "root")
            .take(8)
            .flat_map(|root| leaves.iter().map(move |leaf| format!("{root},{leaf}")));
        let live = nested
            .chain(with(is_text, bound, "root"))
            .map(|components| self.showing(&components) + &data);
        let still = ranked
            .iter()
            .map(|(name, _, example)| self.showing(&self.component("root", name, example.clone())));
        live.chain(still)
            .map(|rest| self.opening() + &rest)
            .find(|answer| self.faults(self.options.clone(), answer).is_empty())
    }
}
