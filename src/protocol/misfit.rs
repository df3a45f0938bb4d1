//! Turns a violation of the schema into one misfit, or into none if another explains it.

use super::{
    KeyPlace, Listener, Misfit, Restart, component,
    intent::{Intent, UnknownKey},
    lowering::Lowering,
    reader::Seen,
    spelling,
};
use crate::{
    catalog::role,
    dialect::MessageKind,
    fault::Code,
    json::{Index, Kind},
    schema::{Broken, Check, Choice, Flow, Kinds, Table, Violation},
};

#[cold]
pub(super) fn lower(host: &mut Lowering<'_, impl Listener>, violation: Violation<'_>) -> Flow {
    host.reach(violation.known);
    let known = host.listener.findings().horizon();
    let is_a2ui = !host.grammar.vocabularies.is_empty();
    let is_in_envelope = is_a2ui && violation.containers.len() <= 1;
    // What has been read beyond the deciding token must not show in a fault.
    let whole = host.tape;
    host.tape = whole.through(known);
    let is_done = is_in_envelope && in_envelope(host, violation);
    host.tape = whole;
    if is_done {
        return Flow::Continue(());
    }
    let is_in_component = violation
        .containers
        .iter()
        .any(|it| it.tag.has(role::COMPONENT));
    if spelling::try_the_other(host, violation, known) {
        host.progress.restart = Some(Restart::Message);
        return Flow::Break(());
    }
    if is_in_component && component::await_catalog(host, known) {
        host.progress.restart = Some(Restart::Component);
        return Flow::Break(());
    }
    host.see(Seen::BAD_BODY);
    host.tape = whole.through(known);
    match violation.broken {
        Broken::Key(table) => refused_key(host, violation, table),
        Broken::Missing(name) => missing_key(host, violation, name),
        Broken::Check(Check::Keys { groups, .. }) => key_groups(host, violation.token, groups),
        _ => bad_value(host, violation),
    }
    host.tape = whole;
    Flow::Continue(())
}

/// Tells of a misfit in the envelope itself, and whether it was one.
fn in_envelope(host: &mut Lowering<'_, impl Listener>, violation: Violation<'_>) -> bool {
    let Violation { token, broken, .. } = violation;
    let tape = host.tape;
    let is_key = tape.token(token).kind == Kind::Key;
    let key = if is_key {
        Some(token)
    } else {
        token.checked_sub(1)
    };
    match (key, broken) {
        (Some(key), _) if tape.says(key, b"version") => {
            if !host.has_seen(Seen::BAD_VERSION) {
                host.see(Seen::BAD_VERSION);
                host.misfit(Misfit::Version(token));
            }
        }
        // The reader looks for the version itself, once the message has closed.
        (None, Broken::Missing("version")) => {}
        (None, Broken::Check(_)) | (Some(_), Broken::Key(_)) => {
            let envelope = &host.progress.envelope;
            let first = envelope.kind.filter(|_| envelope.body != token + 1);
            if first.is_none()
                || key.is_some_and(|key| MessageKind::named(&tape.bytes(key)).is_some())
            {
                host.see(Seen::NO_MEANING);
            }
            if !host.has_seen(Seen::BAD_ENVELOPE) {
                host.see(Seen::BAD_ENVELOPE);
                host.misfit(key.map_or(Misfit::NoKind, |key| Misfit::EnvelopeKey(key, first)));
            }
        }
        _ => return false,
    }
    true
}

fn wrong_spelling(host: &mut Lowering<'_, impl Listener>, key: Index) {
    if !host.has_seen(Seen::BAD_VERSION) && !host.progress.envelope.is_guessed() {
        host.misfit(Misfit::Spelling(key));
    }
}

fn refused_key(host: &mut Lowering<'_, impl Listener>, violation: Violation<'_>, table: &Table) {
    let tape = host.tape;
    let key = UnknownKey {
        grammar: host.grammar,
        tape,
        key: violation.token,
        table,
        containers: violation.containers,
    };
    let findings = host.listener.findings();
    let explained = &mut host.progress.explained;
    if key.is_repeat(explained) {
        return findings.repeat(Code::UnknownProperty);
    }
    let has_room = findings.has_room();
    let follows_another = explained.is_last_refused(key.object());
    if !follows_another && has_room {
        explained.note_refused_key(key.object());
    }
    if spelling::is_misspelt(tape, violation) {
        explained.note(spelling::other(&tape.bytes(key.key)).unwrap_or_default());
        return wrong_spelling(host, key.key);
    }
    let errors = host.errors();
    host.tell_key(key.key, KeyPlace::Refused, false);
    // An object that fits no form of a union is one fault, however many keys it has.
    if host.errors() > errors || (follows_another && table.is_stray) {
        return;
    }
    let explained = &mut host.progress.explained;
    let intent = if has_room {
        key.intent(explained)
    } else {
        Intent::Invented(Vec::new())
    };
    // Several keys that belong inside the same one are one mistake.
    let is_same_mistake =
        matches!(intent, Intent::Inside(holder) if follows_another && explained.has_noted(holder));
    let code = if intent.is_misplaced() {
        Code::MisplacedProperty
    } else {
        Code::UnknownProperty
    };
    // A fault that the user lets pass must not hide one that rejects.
    if has_room && host.listener.findings().levels.rejects(code) {
        key.explain(&intent, explained);
    }
    if !is_same_mistake {
        host.misfit(Misfit::Key(&key, &intent));
    }
}

fn missing_key(host: &mut Lowering<'_, impl Listener>, violation: Violation<'_>, name: &str) {
    let tape = host.tape;
    let object = violation.token;
    if host.progress.explained.covers(tape, object, name) {
        return;
    }
    // A key that belongs in the body has been reported where it is.
    let is_of_body = !host.grammar.vocabularies.is_empty() && violation.containers.len() == 2;
    if is_of_body && host.errors() > 0 && tape.member(0, name.as_bytes()).is_some() {
        return;
    }
    if let Some(key) = spelling::misspelt_call(tape, violation) {
        host.progress.explained.note_refused_key(object);
        return wrong_spelling(host, key);
    }
    let own = violation
        .containers
        .last()
        .filter(|container| container.open == object);
    let table = own.and_then(|container| container.table(&host.grammar.shapes));
    host.misfit(Misfit::MissingKey {
        object,
        name,
        table,
    });
}

fn key_groups(host: &mut Lowering<'_, impl Listener>, object: Index, groups: &[Vec<Box<str>>]) {
    let tape = host.tape;
    let explained = &host.progress.explained;
    if explained.has_refused_key(object) || explained.has_renamed_key(tape, object) {
        return;
    }
    let has = |key: &str| tape.member(object, key.as_bytes()).is_some();
    let has_several = groups.iter().any(|group| group.iter().all(|key| has(key)));
    host.misfit(Misfit::KeyGroups {
        object,
        groups,
        has_several,
    });
}

fn bad_value(host: &mut Lowering<'_, impl Listener>, violation: Violation<'_>) {
    let Violation {
        token,
        broken,
        tag,
        containers,
        ..
    } = violation;
    let tape = host.tape;
    let kind = tape.token(token).kind;
    let table = containers
        .last()
        .and_then(|container| container.table(&host.grammar.shapes));
    let is_in_call = table.is_some_and(|table| table.tag.has(role::CALL));
    let is_under = |key: &[u8]| {
        is_in_call && tape.kind(token - 1) == Some(Kind::Key) && tape.says(token - 1, key)
    };
    let names: Vec<&str> = match broken {
        Broken::Name(shape) => shape.names.iter().flat_map(|names| names.names()).collect(),
        Broken::Branch(Choice::ByValue { names, .. }) => names.names().collect(),
        _ => Vec::new(),
    };
    let names_function = match broken {
        Broken::Branch(Choice::ByValue { tag, .. }) => tag.has(role::CALL),
        _ => is_under(b"call") || is_under(b"@call"),
    };
    let takes_boolean = |kinds: Kinds| kinds.has(Kind::True) || kinds.has(Kind::False);
    let name;
    host.misfit(match broken {
        Broken::Kind(_) | Broken::Name(_) | Broken::Branch(_)
            if names_function && kind == Kind::String =>
        {
            name = tape.str(token);
            Misfit::UnknownFunction {
                token,
                name: &name,
                known: &names,
            }
        }
        Broken::Name(_) if names.is_empty() && is_under(b"returnType") => Misfit::Result(token),
        Broken::Kind(shape)
            if takes_boolean(Kinds::NONE.with(kind)) && takes_boolean(shape.kinds) =>
        {
            Misfit::Boolean(token)
        }
        Broken::Kind(shape) => Misfit::Kind(token, shape, tag),
        Broken::Branch(Choice::ByValue { booleans, .. })
            if kind != Kind::String || names.is_empty() =>
        {
            let allowed = [
                (Kind::String, !names.is_empty()),
                (Kind::False, booleans[0].is_some()),
                (Kind::True, booleans[1].is_some()),
            ];
            let kinds = allowed.into_iter().filter(|(_, is_allowed)| *is_allowed);
            Misfit::BranchKind(token, kinds.map(|(kind, _)| kind).collect())
        }
        Broken::MaxItems(most) => Misfit::TooManyItems(token, most),
        Broken::Check(check) => Misfit::Check(token, check),
        _ => Misfit::Name(token, &names),
    });
}
