//! Turns a violation of the schema into one fault with a name, or into none if another explains it.

use super::{
    draft::{Rerun, Spelling},
    hooks::Hooks,
};
use crate::{
    catalog::role,
    dialect::{Dialect, MessageKind},
    fault::Code,
    json::{Index, Kind, Tape},
    rules::{envelope, intent::UnknownKey, property, spelling, unknown_name, unsafe_key, value},
    schema::{Broken, Check, Choice, Container, Flow, Kinds, Table, Violation},
};

impl Hooks<'_> {
    #[cold]
    pub(super) fn diagnose(&mut self, violation: Violation<'_>) -> Flow {
        self.findings.reach(violation.known);
        let is_a2ui = !self.grammar.vocabularies.is_empty();
        let tape = self.tape.through(self.findings.horizon());
        if is_a2ui && violation.containers.len() <= 1 && self.in_envelope(violation, tape) {
            return Flow::Continue(());
        }
        let rerun = self
            .other_spelling(violation)
            .map(Rerun::Message)
            .or_else(|| {
                let inside = violation
                    .containers
                    .iter()
                    .any(|container| container.tag.has(role::COMPONENT));
                (inside && self.another_catalog_may_accept(self.findings.horizon())).then(|| {
                    self.draft.facts.component.held = true;
                    Rerun::Component
                })
            });
        if rerun.is_some() {
            self.draft.facts.rerun = rerun;
            return Flow::Break(());
        }
        self.draft.facts.malformed = true;
        let is_rejected = self.findings.errors > 0;
        let is_in_envelope = |name: &str| {
            is_a2ui
                && violation.containers.len() == 2
                && is_rejected
                && tape.member(0, name.as_bytes()).is_some()
        };
        match violation.broken {
            Broken::Key(table) => self.bad_key(violation, table, tape),
            Broken::Missing(name) if self.draft.explained.covers(tape, violation.token, name) => {}
            // A key that belongs in the body has been reported where it is.
            Broken::Missing(name) if is_in_envelope(name) => {}
            Broken::Missing(_) if self.is_misspelt(violation) => {
                self.draft.strays.push(violation.token);
                self.misspelt_call(violation)
                    .into_iter()
                    .for_each(|key| self.wrong_spelling(key, tape));
            }
            Broken::Missing(name) => {
                let own = violation
                    .containers
                    .last()
                    .filter(|container| container.open == violation.token);
                let table = own.and_then(|container| container.table(&self.grammar.shapes));
                let words = || property::missing(tape, violation.token, name, table);
                self.findings
                    .add(Code::MissingProperty, violation.token, words);
            }
            Broken::Check(Check::Keys { .. })
                if self.draft.strays.contains(&violation.token)
                    || self.draft.explained.has_renamed_key(tape, violation.token) => {}
            Broken::Check(Check::Keys { groups, .. }) => {
                let (code, words) = property::groups(tape, violation.token, groups);
                self.findings.add(code, violation.token, words);
            }
            _ => self.bad_value(violation, tape),
        }
        Flow::Continue(())
    }

    /// Reports a fault in the envelope itself, and tells whether it was one.
    fn in_envelope(
        &mut self,
        Violation { token, broken, .. }: Violation<'_>,
        tape: Tape<'_>,
    ) -> bool {
        let (facts, dialect) = (&mut self.draft.facts, self.grammar.dialect);
        let is_key = tape.token(token).kind == Kind::Key;
        let key = if is_key {
            Some(token)
        } else {
            token.checked_sub(1)
        }
        .map(|key| tape.str(key));
        match (key.as_deref(), broken) {
            (Some("version"), _) => {
                if !std::mem::replace(&mut facts.version_reported, true) {
                    self.findings.add(Code::BadVersion, token, || {
                        envelope::bad_version(tape, token, dialect)
                    });
                }
            }
            // The judge looks for the version itself, once the message has closed.
            (None, Broken::Missing("version")) => {}
            (None, Broken::Check(_)) | (Some(_), Broken::Key(_)) => {
                let first = facts.kind.filter(|_| facts.body != token + 1);
                facts.unreadable |= first.is_none()
                    || key
                        .as_ref()
                        .is_some_and(|key| MessageKind::named(key.as_bytes()).is_some());
                if !std::mem::replace(&mut facts.envelope_reported, true) {
                    let words = || {
                        key.map_or_else(
                            || envelope::no_kind(dialect),
                            |key| envelope::bad_key(&key, first, dialect),
                        )
                    };
                    self.findings.add(Code::BadEnvelope, token, words);
                }
            }
            _ => return false,
        }
        true
    }

    fn is_misspelt(&self, violation: Violation<'_>) -> bool {
        let Broken::Key(table) = violation.broken else {
            return self.misspelt_call(violation).is_some();
        };
        let other = spelling::other(&self.tape.bytes(violation.token));
        let is_dynamic =
            violation.tag.has(role::BINDING | role::CALL) && !table.tag.has(role::TEMPLATE);
        is_dynamic && other.is_some_and(|other| table.declares(other.as_bytes()))
    }

    /// The key of a call that lacks its name only because it has it in the other spelling.
    fn misspelt_call(&self, violation: Violation<'_>) -> Option<Index> {
        let Broken::Missing(name) = violation.broken else {
            return None;
        };
        let other = spelling::other(name.as_bytes()).filter(|_| violation.tag.has(role::CALL))?;
        self.tape
            .member(violation.token, other.as_bytes())
            .map(|value| value - 1)
    }

    /// Whether the fault lies in a binding or a call that is spelt as the dialect wants.
    fn shows_spelling(
        &self,
        Violation {
            token,
            tag,
            containers,
            ..
        }: Violation<'_>,
    ) -> bool {
        let (tape, dialect) = (
            self.tape.through(self.findings.horizon()),
            self.grammar.dialect,
        );
        let is_telling = |key: Index| {
            [dialect.binding_key(), dialect.call_key()]
                .iter()
                .any(|name| tape.says(key, name.as_bytes()))
        };
        let is_dynamic = |container: &&Container| {
            let is_template = container
                .table(&self.grammar.shapes)
                .is_some_and(|table| table.tag.has(role::TEMPLATE));
            container.tag.has(role::BINDING | role::CALL) && !is_template
        };
        // An unknown function is found before its object has been entered.
        (tag.has(role::CALL)
            && token > 0
            && tape.kind(token - 1) == Some(Kind::Key)
            && is_telling(token - 1))
            || containers
                .iter()
                .filter(is_dynamic)
                .any(|container| tape.keys(container.open).any(is_telling))
    }

    /// The dialect to judge the message in again, while it is open which one `"v1.0"` means.
    fn other_spelling(&mut self, violation: Violation<'_>) -> Option<Dialect> {
        let (known, facts) = (self.findings.horizon(), &self.draft.facts);
        let (spelling, rerun) = match facts.spelling {
            Spelling::Fixed => return None,
            Spelling::Trying(until) if known <= until => (Spelling::Tried, Some(Dialect::V1Draft)),
            Spelling::Trying(_) => (Spelling::Fixed, None),
            _ if facts.spelled || facts.body_closed => (Spelling::Fixed, None),
            _ if self.is_misspelt(violation) => (Spelling::Fixed, Some(Dialect::V1Sdk)),
            _ if self.shows_spelling(violation) => (Spelling::Fixed, None),
            Spelling::Open if !facts.malformed => (Spelling::Trying(known), Some(Dialect::V1Sdk)),
            Spelling::Open | Spelling::Tried => return None,
        };
        self.draft.facts.spelling = spelling;
        rerun
    }

    fn wrong_spelling(&mut self, key: Index, tape: Tape<'_>) {
        if !self.draft.facts.version_reported && !self.draft.facts.guessed {
            self.findings.add(Code::WrongSpelling, key, || {
                spelling::describe(tape, key, self.grammar.dialect)
            });
        }
    }

    fn bad_key(&mut self, violation: Violation<'_>, table: &Table, tape: Tape<'_>) {
        let key = violation.token;
        let object = violation
            .containers
            .last()
            .map_or(0, |container| container.open);
        let unknown = UnknownKey {
            grammar: self.grammar,
            tape,
            key,
            table,
            containers: violation.containers,
        };
        if unknown.is_repeat(&self.draft.explained) {
            return self.findings.repeat(Code::UnknownProperty);
        }
        let was_stray = self.draft.strays.last() == Some(&object);
        if !was_stray && self.findings.has_room() {
            self.draft.strays.push(object);
        }
        if self.is_misspelt(violation) {
            self.wrong_spelling(key, tape);
            if let Some(other) = spelling::other(&tape.bytes(key)) {
                self.draft.explained.note(other);
            }
            return;
        }
        if tape.says(key, unsafe_key::PROTO)
            && !self.options.stateless
            && self.findings.levels.rejects(Code::UnsafeKey)
        {
            return self.findings.add(Code::UnsafeKey, key, unsafe_key::as_key);
        }
        // An object that fits no form of a union is one fault, however many keys it has.
        if was_stray && table.is_stray {
            return;
        }
        unknown.report(self.findings, &mut self.draft.explained, was_stray);
    }

    fn bad_value(
        &mut self,
        Violation {
            token,
            broken,
            tag,
            containers,
            ..
        }: Violation<'_>,
        tape: Tape<'_>,
    ) {
        let (kind, dialect) = (tape.token(token).kind, self.grammar.dialect);
        let in_call = containers
            .last()
            .and_then(|container| container.table(&self.grammar.shapes))
            .is_some_and(|table| table.tag.has(role::CALL));
        let under = |key: &[u8]| {
            in_call && tape.kind(token - 1) == Some(Kind::Key) && tape.says(token - 1, key)
        };
        let names: Vec<&str> = match broken {
            Broken::Name(shape) => shape.names.iter().flat_map(|names| names.names()).collect(),
            Broken::Branch(Choice::ByValue { names, .. }) => names.names().collect(),
            _ => Vec::new(),
        };
        let names_function = match broken {
            Broken::Branch(Choice::ByValue { tag, .. }) => tag.has(role::CALL),
            _ => under(b"call") || under(b"@call"),
        };
        let findings = &mut *self.findings;
        match broken {
            Broken::Kind(_) | Broken::Name(_) | Broken::Branch(_)
                if names_function && kind == Kind::String =>
            {
                findings.add(Code::UnknownFunction, token, || {
                    unknown_name::function(tape, token, &tape.str(token), names)
                });
            }
            Broken::Name(_) if names.is_empty() && under(b"returnType") => {
                findings.add(Code::WrongType, token, || value::wrong_return(tape, token));
            }
            Broken::Kind(shape)
                if matches!(kind, Kind::True | Kind::False)
                    && (shape.kinds.has(Kind::True) || shape.kinds.has(Kind::False)) =>
            {
                findings.add(Code::BadEnum, token, || value::other_boolean(tape, token));
            }
            Broken::Kind(shape) => findings.add(Code::WrongType, token, || {
                value::wrong_kind(tape, token, self.grammar, shape, tag)
            }),
            Broken::Branch(Choice::ByValue { booleans, .. })
                if kind != Kind::String || names.is_empty() =>
            {
                let allowed = [
                    (Kind::String, !names.is_empty()),
                    (Kind::False, booleans[0].is_some()),
                    (Kind::True, booleans[1].is_some()),
                ];
                let kinds: Kinds = allowed
                    .into_iter()
                    .filter(|(_, allowed)| *allowed)
                    .map(|(kind, _)| kind)
                    .collect();
                findings.add(Code::WrongType, token, || {
                    value::wrong_type(tape, token, kinds, crate::schema::Tag::NONE, dialect)
                });
            }
            Broken::MaxItems(most) => findings.add(Code::Constraint, token, || {
                value::too_many_items(tape, token, most)
            }),
            Broken::Check(check) => findings.add(value::code_of(check), token, || {
                value::failed(tape, token, check)
            }),
            _ => findings.add(Code::BadEnum, token, || value::bad_enum(tape, token, names)),
        }
    }
}
