//! The members of a message's body, and what the body does once it has closed.

use super::{
    DataPath, Effect, Fact, Key, KeyPlace, Listener, Misfit, Write, component, entries,
    lowering::Lowering, path, place, reader::Seen, text,
};
use crate::{
    catalog::role,
    dialect::{Dialect, Operation},
    json::{Document, Index, Kind, Name},
    schema::{Flow, Tag},
};

/// A string that is a member of the body itself, or that names a catalog.
#[inline(never)]
pub(super) fn string(
    host: &mut Lowering<'_, impl Listener>,
    token: Index,
    tag: Tag,
    outer: Tag,
) -> Flow {
    if tag.has(role::SURFACE_ID) {
        place::name_surface(host, Some(token));
    } else if tag.has(role::CATALOG_ID) {
        place::name_catalog(host, token);
    } else if tag.has(role::DATA_PATH) {
        update_path(host, token);
    } else if tag.has(role::DATA) {
        if text::is_script_at(host.tape, token) {
            host.see(Seen::SCRIPT_IN_DATA);
        }
    } else if outer.has(role::COMPONENT) {
        return component::name_catalog_late(host, token);
    } else {
        place::resolve(host, token);
    }
    Flow::Continue(())
}

fn update_path(host: &mut Lowering<'_, impl Listener>, token: Index) {
    let mut unescaped = None;
    let mut room = None;
    let text = path::of_update(
        host.dialect(),
        host.tape.name(token, &mut unescaped),
        &mut room,
    );
    let is_rooted = host.dialect() == Dialect::V0_8;
    let errors = host.errors();
    host.fact(Fact::Path(DataPath::written(token, text, is_rooted)));
    if host.errors() > errors {
        host.see(Seen::BAD_BODY);
    }
}

#[inline(never)]
pub(super) fn close(host: &mut Lowering<'_, impl Listener>, body: Index) {
    let envelope = &host.progress.envelope;
    if body != envelope.body {
        return;
    }
    let effect = match envelope.operation() {
        Some(Operation::Data) if envelope.is_well_formed() && envelope.surface_id.is_some() => {
            Effect::Write(write(host, body))
        }
        Some(Operation::Create | Operation::Components) => first_data(host, body),
        Some(Operation::Begin) => host
            .tape
            .string_member(body, b"root")
            .map_or(Effect::Nothing, Effect::SetRoot),
        _ => Effect::Nothing,
    };
    host.see(Seen::BODY_END);
    host.speak(|listener, view| listener.end_body(view, effect));
}

fn first_data(host: &mut Lowering<'_, impl Listener>, body: Index) -> Effect {
    let tape = host.tape;
    let Some(data) = tape
        .member(body, b"dataModel")
        .filter(|&data| tape.token(data).kind == Kind::Object)
    else {
        return Effect::Nothing;
    };
    // Renderers write each of these keys as a path.
    for token in tape.keys(data) {
        let text = &*tape.bytes(token);
        if path::FORBIDDEN.iter().any(|name| name.as_bytes() == text) {
            host.fact(Fact::Path(DataPath::read(token, Name::of(text))));
        }
    }
    Effect::Fill(Document::of_value(tape, data))
}

fn write(host: &mut Lowering<'_, impl Listener>, body: Index) -> Write {
    let tape = host.tape;
    let dialect = host.dialect();
    let path_token = tape.string_member(body, b"path");
    let path = path_token.map(|token| path::written_at(dialect, tape, token));
    let path = path.unwrap_or_default();
    let value_token = tape.member(body, b"value");
    let value = match dialect {
        Dialect::V0_8 => tape
            .member(body, b"contents")
            .and_then(|contents| entries_value(host, contents, &path)),
        // From 1.0 on, writing `null` deletes.
        _ => value_token
            .filter(|&value| !dialect.is_v1() || tape.token(value).kind != Kind::Null)
            .map(|value| Document::of_value(tape, value)),
    };
    Write {
        is_explicit: !path.is_empty() || dialect == Dialect::V0_8,
        path,
        path_token,
        value,
        value_token: value_token.unwrap_or(body),
    }
}

/// The data that v0.8's `contents` spells out. Its keys and strings are only now seen as such.
fn entries_value(
    host: &mut Lowering<'_, impl Listener>,
    contents: Index,
    path: &[u8],
) -> Option<Document> {
    if let Some(entry) = entries::too_deep(host.tape, contents) {
        host.misfit(Misfit::DeepEntry(entry, entries::MAX_DEPTH));
    }
    let document = entries::entries_as_json(host.tape, contents, host.max_nesting)?;
    let tape = document.tape();
    if path::is_top(path) && tape.token(0).kind != Kind::Object {
        host.misfit(Misfit::NoMap(contents));
    }
    for (index, token) in (0..).zip(tape.tokens) {
        if token.kind == Kind::Key {
            host.fact(Fact::Key(Key {
                token: contents,
                tape,
                index,
                place: KeyPlace::Free,
                may_be_reserved: false,
            }));
        } else if token.kind == Kind::String && text::is_script_at(tape, index) {
            host.see(Seen::SCRIPT_IN_DATA);
        }
    }
    Some(document)
}
