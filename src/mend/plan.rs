//! What salvage does about one error.
//!
//! It is asked twice: when the error is reported, so that the fault can say, and once the message is whole.

use super::apply::is_alone;
use crate::{
    catalog::role,
    dialect::{MessageKind, Operation},
    fault::{Code, Edit, Finding, Remedy},
    json::{Index, Kind, Segment, Tape},
    protocol::{CatalogRef, Site, View, synonyms},
    schema::{Slot, Table},
};

/// The keys without which a message would be for another surface, catalog or root.
const ESSENTIAL: [&str; 3] = ["surfaceId", "catalogId", "root"];
/// A value longer than this is no name of a mode.
const MAX_MODE_BYTES: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Plan {
    /// Leave out the member with this key.
    Drop {
        key: Index,
        /// It has a right spelling, so the screen lacks something that was meant.
        is_owed: bool,
        /// Nothing that follows can show that the component needed it.
        is_final: bool,
    },
    StandIn,
    /// Leave out this item of the list of components.
    LeaveOut(Index),
    /// Delete the surface first.
    Restart,
    Reject,
}

impl Plan {
    pub fn of(error: &Finding, view: View<'_>) -> Self {
        let envelope = view.envelope;
        let has_parts = matches!(
            envelope.operation(),
            Some(Operation::Components | Operation::Create | Operation::Begin)
        );
        if !has_parts || envelope.is_guessed() || error.code == Code::LimitExceeded {
            return Self::Reject;
        }
        if error.code == Code::DuplicateSurface {
            return Self::Restart;
        }
        let site = Site::of(view.tape, error.token);
        match site.component_object() {
            Some(object) if error.code == Code::DuplicateId => Self::LeaveOut(object),
            Some(object) => in_component(error, view, &site, object),
            None => outside_components(error, view, &site),
        }
    }

    pub fn remedy(self) -> Remedy {
        match self {
            Self::Drop { is_final: true, .. } | Self::LeaveOut(_) => Remedy::Dropped,
            Self::Drop { .. } => Remedy::DroppedOrStandIn,
            Self::StandIn => Remedy::StandIn,
            Self::Restart => Remedy::Restarted,
            Self::Reject => Remedy::Rejected,
        }
    }

    /// Whether it is sure to leave something owed.
    pub fn owes(self) -> bool {
        matches!(
            self,
            Self::Drop { is_owed: true, .. } | Self::StandIn | Self::Reject
        )
    }
}

/// Whether an error is in a key itself, and not in its value.
fn is_of_key(error: &Finding, tape: Tape<'_>) -> bool {
    let is_about_keys = matches!(
        error.code,
        Code::UnknownProperty
            | Code::MisplacedProperty
            | Code::BadEnvelope
            | Code::HandlerProperty
            | Code::UnsafeKey
    );
    is_about_keys && tape.kind(error.token) == Some(Kind::Key)
}

fn meant(error: &Finding) -> impl Iterator<Item = &str> {
    error.words.edits.iter().filter_map(Edit::meant)
}

fn outside_components(error: &Finding, view: View<'_>, site: &Site<'_>) -> Plan {
    let View { tape, envelope, .. } = view;
    let Some(&Segment::Member(top)) = site.steps().first() else {
        return Plan::Reject;
    };
    let name = tape.str(top);
    let holds_content = matches!(&*name, "components" | "dataModel");
    let drop = |key, is_owed| Plan::Drop {
        key,
        is_owed,
        is_final: true,
    };
    if error.token == top && is_of_key(error, tape) {
        let is_lacked = |key: &str| {
            let is_essential = ESSENTIAL.contains(&key) || key == "components";
            is_essential && tape.member(envelope.body, key.as_bytes()).is_none()
        };
        let is_misplaced = !site.is_in_body() && is_lacked(&name);
        let is_kind = MessageKind::named(name.as_bytes()).is_some();
        if is_kind || is_misplaced || meant(error).any(is_lacked) {
            return Plan::Reject;
        }
        return drop(
            top,
            holds_content || meant(error).any(|key| key == "dataModel"),
        );
    }
    match site.steps().get(1) {
        _ if !site.is_in_body() || ESSENTIAL.contains(&&*name) => Plan::Reject,
        Some(&Segment::Item { token, .. }) if name == "components" => Plan::LeaveOut(token),
        _ if envelope.operation() == Some(Operation::Components) => Plan::Reject,
        Some(&Segment::Member(inner)) if !holds_content => drop(inner, false),
        _ => drop(top, holds_content),
    }
}

/// What the catalog says of the component that an error is in.
struct Properties<'a>(Vec<&'a Table>);

impl Properties<'_> {
    fn any(&self, test: impl Fn(&str, &Slot) -> bool) -> bool {
        let mut members = self.0.iter().flat_map(|table| table.legal());
        members.any(|(key, slot)| test(key, slot))
    }

    fn is_input(&self) -> bool {
        self.any(|_, slot| slot.tag.has(role::INPUT))
    }

    fn is_behaviour(&self, name: &str) -> bool {
        self.any(|key, slot| key == name && role::is_behaviour(key, slot))
    }

    fn is_required(&self, name: &str) -> bool {
        matches!(name, "id" | "component") || self.any(|key, slot| key == name && slot.required)
    }
}

fn in_component(error: &Finding, view: View<'_>, site: &Site<'_>, object: Index) -> Plan {
    let tape = view.tape;
    let costs_all = matches!(
        error.code,
        Code::UnknownComponent
            | Code::UnknownCatalog
            | Code::UnsafeUrl
            | Code::Cycle
            | Code::BadNesting
    );
    let (Some(type_name), false) = (Site::type_of(tape, object), costs_all) else {
        return Plan::StandIn;
    };
    let catalog = match view.envelope.catalog {
        CatalogRef::Known(index) => Some(index),
        _ => None,
    };
    let properties = Properties(view.grammar.tables_of(&tape.str(type_name), catalog));
    let top = match site.steps().first() {
        Some(&Segment::Member(key)) => Some(key),
        _ => None,
    };
    let is_of_key = is_of_key(error, tape);
    let is_owed = !error.words.edits.iter().all(Edit::is_by_elimination);
    if is_of_key && top.is_none_or(|top| top == error.token) {
        let may_hold_properties =
            properties.is_input() || synonyms::holds_properties(&tape.str(error.token));
        let inner = Vec::from_iter(keys_within(tape, error.token).filter(|_| may_hold_properties));
        let is_needed =
            |&key: &Index| properties.is_behaviour(&tape.str(key)) || hides_typing(tape, key);
        if meant(error).any(|key| properties.is_behaviour(key))
            || hides_typing(tape, error.token)
            || inner.iter().any(is_needed)
        {
            return Plan::StandIn;
        }
        let is_legal = |&inner: &Index| properties.any(|key, _| tape.says(inner, key.as_bytes()));
        // In v0.8 the properties are under the type's name.
        let own = if tape.token(type_name).kind == Kind::Key {
            type_name + 1
        } else {
            object
        };
        let is_lacked = |key: &str| tape.member(own, key.as_bytes()).is_none();
        return Plan::Drop {
            key: error.token,
            is_owed: is_owed || inner.iter().any(is_legal),
            is_final: !may_hold_properties
                && !properties.any(|key, slot| slot.required && is_lacked(key)),
        };
    }
    let Some(top) = top.filter(|&top| !properties.is_behaviour(&tape.str(top))) else {
        return Plan::StandIn;
    };
    // On a tape that ends with the key, it is not known to be alone.
    let is_whole = tape
        .next_key(error.token)
        .is_some_and(|next| next < tape.len());
    if is_of_key && !(is_whole && is_alone(tape, error.token)) {
        return Plan::Drop {
            key: error.token,
            is_owed,
            is_final: false,
        };
    }
    let name = tape.str(top);
    let is_meaningful = properties.is_input() || hides_typing(tape, top);
    if is_meaningful || properties.is_required(&name) || name.ends_with("catalogId") {
        return Plan::StandIn;
    }
    Plan::Drop {
        key: top,
        is_owed: true,
        is_final: true,
    }
}

/// The keys in a member's value, at any depth, as far as it has been read.
fn keys_within(tape: Tape<'_>, key: Index) -> impl Iterator<Item = Index> {
    let end = tape
        .get(key + 1)
        .map_or(0, |value| value.next.min(tape.len()));
    (key + 2..end).filter(move |&at| tape.kind(at) == Some(Kind::Key))
}

/// Whether a member may say that what is typed must not be shown, as `"type":"password"` does.
fn hides_typing(tape: Tape<'_>, key: Index) -> bool {
    let name = tape.str(key);
    let value = tape.get(key + 1).map(|_| key + 1);
    // v0.8 may have the mode in a wrapper.
    let value = value.map(|value| tape.member(value, b"literalString").unwrap_or(value));
    let value = value.map(|value| tape.items(value).next().unwrap_or(value));
    let mode = value.filter(|&value| {
        tape.token(value).kind == Kind::String && tape.raw(value).len() <= MAX_MODE_BYTES
    });
    let is_secret_mode = mode.is_some_and(|mode| synonyms::is_for_secrets(&tape.str(mode)));
    synonyms::is_for_secrets(&name) || (is_secret_mode && !synonyms::is_caption(&name))
}
