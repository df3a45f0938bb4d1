//! What to tell the model after a turn.
//!
//! Feedback stands alone, since frameworks drop a failed answer from the history: it quotes what was wrong, and cites
//! no line. It asks for what is owed and no more, and says only what is true of the screen.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::{
    Code, Debt, Dialect, Fault, Gate, Owed, Turn,
    dialect::Operation,
    fault::wording::{count, list, quote},
    gate::{Manner, of_call},
};

/// The most debts that feedback describes. The ids of further components are only listed.
const DESCRIBED: usize = 12;

impl Turn {
    /// A short text to send to the model for a retry: what it owes, what was wrong with it, and how to send it.
    /// It is `None` if nothing is owed.
    pub fn feedback(&self) -> Option<String> {
        self.manner.feedback(&self.owed)
    }
}

impl Gate {
    /// [`Turn::feedback`] on what is owed now, which [`Gate::observe`] may have added to.
    pub fn feedback(&self) -> Option<String> {
        self.manner().feedback(self.owed())
    }
}

impl Manner {
    pub(super) fn feedback(&self, owed: &[Debt]) -> Option<String> {
        owed.first()?;
        if self.form.is_call && owed.iter().any(is_for_the_host) {
            return None;
        }
        let is_held = owed.iter().any(|debt| debt.owed == Owed::Answer);
        let mut text = String::from(if is_held {
            "None of the UI in your last answer was applied. The screen is as it was before.\n"
        } else {
            "Some of the UI that you sent is wrong or missing. It is listed below. All else has been applied.\n"
        });
        let (described, others): (Vec<&Debt>, Vec<&Debt>) = owed
            .iter()
            .filter(|debt| debt.owed != Owed::Answer || !debt.reasons.is_empty())
            .partition(|debt| !is_merely_missing(debt, owed));
        for debt in described.iter().take(DESCRIBED) {
            describe(&mut text, debt, self.form.is_call);
        }
        let others = described.iter().skip(DESCRIBED).chain(&others);
        name_the_rest(&mut text, &Vec::from_iter(others.copied()));
        text.push('\n');
        if is_held {
            text += "Send the whole answer again, corrected.";
        } else {
            self.ask(&mut text, owed);
        }
        if let Some(advice) = self.form.advice() {
            _ = write!(text, " {advice}");
        }
        Some(text + "\nIf you cannot do it, say so in plain words instead.\n")
    }

    fn ask(&self, text: &mut String, owed: &[Debt]) {
        *text += "Send only what it takes to put these right.";
        let mut reasons = owed.iter().flat_map(|debt| &debt.reasons);
        if reasons.any(|reason| reason.code == Some(Code::Truncated)) {
            *text += " Your answer was cut off, so then send all that was to follow, such as data.";
        }
        if owed
            .iter()
            .any(|debt| matches!(debt.owed, Owed::Data { .. }))
        {
            *text += " A data update replaces all that is at its path, so keep in it what you wrote there later.";
        }
        let is_component = |debt: &&Debt| matches!(debt.owed, Owed::Component { .. });
        let Some(surface) = owed
            .iter()
            .find(is_component)
            .and_then(|it| it.surface.as_ref())
        else {
            return;
        };
        let body = format!(r#"{{"surfaceId":{},"components":[…]}}"#, json!(surface));
        if self.form.is_call {
            _ = write!(
                text,
                " A component replaces the one with the same id and the others stay, so keep the ids, and give {body}. \
                 Give \"data\" only if it is listed or was never sent."
            );
            return;
        }
        let example = self.dialect.message(Operation::Components, &body);
        _ = write!(
            text,
            " A component replaces the one with the same id, so keep the ids, and do not start the surface again. \
             Components go in a message such as {}.",
            example.unwrap_or_default()
        );
    }
}

/// Whether a debt is for a component that had not come when the answer was cut. That is no mistake of its own.
fn is_merely_missing(debt: &Debt, owed: &[Debt]) -> bool {
    let is_unwritten = matches!(debt.owed, Owed::Component { .. }) && debt.written.is_none();
    is_unwritten && (debt.reasons.is_empty() || owed.iter().any(|it| it.owed == Owed::Rest))
}

/// Whether a debt of a call comes of the version or the catalog, which are not the model's to choose there.
fn is_for_the_host(debt: &Debt) -> bool {
    let is_of_message = matches!(debt.owed, Owed::Message { .. } | Owed::Answer);
    let mut codes = debt.reasons.iter().filter_map(|reason| reason.code);
    is_of_message && codes.any(|code| matches!(code, Code::UnknownCatalog | Code::BadVersion))
}

fn describe(text: &mut String, debt: &Debt, is_call: bool) {
    let surface = debt.surface.as_ref();
    let on = surface.map_or(String::new(), |id| {
        format!(" for the surface {}", quote(id))
    });
    let what = match &debt.owed {
        Owed::Component { id } => format!("The component {}{on}", quote(id)),
        Owed::Data { .. } if is_call => format!("All the data{on}"),
        Owed::Message { .. } if is_call => format!("The call{on}"),
        Owed::Data { path } if path.is_empty() => format!("A data update{on}"),
        Owed::Data { path } => format!("The data at {}{on}", quote(path)),
        Owed::Message { kind: Some(kind) } => format!("A whole {kind} message{on}"),
        Owed::Message { kind: None } if debt.is_for_a_component() => format!("A component{on}"),
        Owed::Message { kind: None } => format!("A message{on}"),
        Owed::Rest if surface.is_some() => format!("The rest of the components{on}"),
        Owed::Rest => "The rest of the answer".to_owned(),
        Owed::Answer => "The answer".to_owned(),
    };
    _ = writeln!(text, "\n{what}:");
    match debt.written.as_deref() {
        None | Some("") => {}
        // The envelope is the host's.
        Some(written) if is_call && written.starts_with(r#"{"version""#) => {}
        Some(written) if debt.owed == Owed::Rest => {
            _ = writeln!(text, "It broke off in: {written}")
        }
        Some(written) => _ = writeln!(text, "You wrote: {written}"),
    }
    for reason in &debt.reasons {
        let mut reason = reason.clone();
        if is_call {
            reason.message = of_call(&reason.message);
        }
        _ = writeln!(text, "- {reason}");
    }
    if debt.reasons.is_empty() && debt.owed != Owed::Rest {
        *text += "- Nothing is wrong with it, but it depends on something that was not applied.\n";
    }
}

fn name_the_rest(text: &mut String, debts: &[&Debt]) {
    let mut by_surface: Vec<(&str, Vec<String>)> = Vec::new();
    let mut unnamed = 0;
    for debt in debts {
        let (Owed::Component { id }, Some(surface)) = (&debt.owed, &debt.surface) else {
            unnamed += 1;
            continue;
        };
        match by_surface.iter_mut().find(|(known, _)| known == surface) {
            Some((_, ids)) => ids.push(quote(id)),
            None => by_surface.push((surface, vec![quote(id)])),
        }
    }
    for (surface, ids) in by_surface {
        let surface = quote(surface);
        let ids = list(&ids, "and", ids.len());
        _ = writeln!(
            text,
            "\nThe surface {surface} still needs these components, with all that they hold: {ids}."
        );
    }
    if unnamed > 0 {
        _ = writeln!(
            text,
            "\nAnd {}, for which there is no room here.",
            count(unnamed, "more message")
        );
    }
}

impl Fault {
    pub(crate) fn with_hint(&self) -> String {
        self.hint.as_ref().map_or_else(
            || self.message.clone(),
            |hint| format!("{} {hint}", self.message),
        )
    }

    /// The protocol's own `VALIDATION_FAILED` message, as a renderer would send it to the agent.
    /// [`Gate::dialect`](crate::Gate::dialect) gives the stream's dialect.
    pub fn validation_failed(&self, dialect: Dialect) -> Value {
        // The protocol's pointers start from the body, not from the envelope.
        let path = self
            .pointer
            .as_deref()
            .and_then(|pointer| Some(&pointer[1 + pointer.get(1..)?.find('/')?..]));
        let mut message = json!({ "error": {
            "code": "VALIDATION_FAILED",
            "surfaceId": self.surface.as_deref().unwrap_or_default(),
            "path": path.unwrap_or("/"),
            "message": self.with_hint(),
        }});
        if let Some(version) = dialect.version() {
            message["version"] = version.into();
        }
        message
    }
}
