//! What a component's properties refer to: children, data and functions.

use super::{
    Call, DataPath, Fact, Link, Listener, Misfit, Reading, Text, TextRole, Usage, expression,
    lowering::Lowering, path, place, reader::Seen, spelling, template, text, wrapped,
};
use crate::{
    catalog::{Caller, Vocabulary, role},
    dialect::{Dialect, Operation},
    json::{Index, Kind, Name, Token},
    schema::{Kinds, Tag},
};

/// How deep calls are followed through arguments that have no schema.
const MAX_LOOSE_DEPTH: usize = 64;

#[inline(always)]
pub(super) fn link(host: &mut Lowering<'_, impl Listener>, token: Index, link: Link<'_>) {
    if host.progress.component.is_open() {
        host.listener.link(token, link);
    }
}

/// A string in a slot with these tags, in a container with the tags `outer`.
#[inline(always)]
pub(super) fn string(host: &mut Lowering<'_, impl Listener>, token: Index, tag: Tag, outer: Tag) {
    if tag.has(role::CHILD) {
        child(host, token);
    } else {
        other_string(host, token, tag, outer);
    }
}

#[inline(never)]
fn child(host: &mut Lowering<'_, impl Listener>, token: Index) {
    link(host, token, Link::Child(host.tape.name(token, &mut None)));
}

#[inline(never)]
fn other_string(host: &mut Lowering<'_, impl Listener>, token: Index, tag: Tag, outer: Tag) {
    const RARE: Tag = role::EXPRESSION
        .with(role::PATTERN)
        .with(role::RESPONSE_PATH)
        .with(role::URL)
        .with(role::MENTION)
        .with(role::DATE);
    if tag.has(RARE) || outer.has(role::URL) || text::may_hold_path(host.tape, token) {
        unusual_string(host, token, tag | (outer & role::URL.with(role::UNSHOWN)));
    }
}

#[inline(never)]
fn unusual_string(host: &mut Lowering<'_, impl Listener>, token: Index, tag: Tag) {
    let tape = host.tape;
    if tag.has(role::EXPRESSION) {
        return template::lower(host, token, tag);
    }
    if tag.has(role::URL) {
        host.fact(Fact::Text(Text {
            token,
            role: TextRole::Url,
        }));
    }
    if tag.has(role::PATTERN) {
        let is_argument = !tape.says(token - 1, b"validationRegexp");
        host.fact(Fact::Text(Text {
            token,
            role: TextRole::Pattern { is_argument },
        }));
    } else if tag.has(role::RESPONSE_PATH) {
        bind(
            host,
            token,
            tape.name(token, &mut None),
            role::INPUT | role::UNSHOWN,
        );
    } else if tag.has(role::BINDING | role::LITERAL) {
        if tag.has(role::DATE) || text::may_hold_path(tape, token) {
            plain_text(host, token, tag);
        }
    } else if tag.has(role::MENTION) && !tag.has(role::UNSHOWN) {
        link(host, token, Link::Mention(&tape.bytes(token)));
    }
}

/// Text where a binding could stand.
fn plain_text(host: &mut Lowering<'_, impl Listener>, token: Index, tag: Tag) {
    let tape = host.tape;
    // A function may take a path as such.
    if tape.kind(token - 1) == Some(Kind::Key)
        && matches!(tape.bytes(token - 1).last_chunk::<4>(), Some(end) if end.eq_ignore_ascii_case(b"path"))
    {
        return;
    }
    let text = tape.str(token);
    let paths = text::paths_in(&text);
    if tag.has(role::DATE) && paths.is_empty() {
        host.fact(Fact::Text(Text {
            token,
            role: TextRole::Date(&text),
        }));
    }
    for path in paths {
        link(host, token, Link::PathInText(path.as_bytes()));
    }
}

/// An object has closed that was matched by a table with the tags `table`.
#[inline(never)]
pub(super) fn object(host: &mut Lowering<'_, impl Listener>, object: Index, table: Tag, slot: Tag) {
    if table.has(role::BINDING) {
        binding(host, object, slot);
    } else if table.has(role::TEMPLATE) {
        rows(host, object);
    } else if table.has(role::CALL) {
        host.see(Seen::SPELLING);
        if table.has(role::FUNCTION) {
            call(host, object, slot)
        } else {
            loose_call(host, object, slot, 0)
        }
    } else if table.has(role::CHILDREN) && host.dialect().wraps_values() {
        wrapped::children(host, object);
    } else if slot.has(role::BINDING) && !host.progress.explained.has_refused_key(object) {
        loose_object(host, object, slot, 0);
    }
}

#[inline(never)]
fn binding(host: &mut Lowering<'_, impl Listener>, object: Index, mut slot: Tag) {
    let tape = host.tape;
    let is_path = |key: &Token| key.says(tape.text, b"path") || key.says(tape.text, b"@path");
    let Some((_, value)) = tape.members(object).find(|(key, _)| is_path(key)) else {
        if host.dialect().wraps_values() && tape.kind(object + 1) == Some(Kind::Close) {
            wrapped::empty_value(host, object);
        }
        return;
    };
    if tape.token(value).kind != Kind::String {
        return;
    }
    // In v0.8, a literal beside the path is written to it first.
    if host.dialect() == Dialect::V0_8 && tape.keys(object).nth(1).is_some() {
        slot |= role::INPUT;
    }
    host.see(Seen::SPELLING);
    bind(host, value, tape.name(value, &mut None), slot);
}

/// The string at a token binds a slot with these tags to a path.
#[inline]
pub(super) fn bind(
    host: &mut Lowering<'_, impl Listener>,
    token: Index,
    path: Name<'_>,
    slot: Tag,
) {
    let mut room = None;
    let path = path::of_component(host.dialect(), path, &mut room);
    tell_path(host, token, path);
    let wants = role::wants(slot);
    let usage = Usage {
        wants: if wants == Kinds::NONE || slot.has(role::TESTED) {
            Kinds::ANY
        } else {
            wants
        },
        reading: reading(slot),
        is_shown: !slot.has(role::UNSHOWN),
        is_written: slot.has(role::INPUT),
        is_url: slot.has(role::URL),
    };
    link(host, token, Link::Binding(path.bytes(), usage));
}

#[inline(always)]
fn reading(slot: Tag) -> Reading {
    if slot.has(role::DATE) {
        Reading::Date
    } else if slot.has(role::DECIMAL) {
        Reading::Decimal
    } else if slot.has(role::EXPRESSION) {
        Reading::Template
    } else {
        Reading::Plain
    }
}

#[inline(always)]
fn tell_path(host: &mut Lowering<'_, impl Listener>, token: Index, path: Name<'_>) {
    host.fact(Fact::Path(DataPath::read(token, path)));
}

/// A template: a child that is repeated for each row of a list.
#[inline(never)]
fn rows(host: &mut Lowering<'_, impl Listener>, object: Index) {
    let tape = host.tape;
    let list_token = tape
        .string_member(object, b"path")
        .or_else(|| tape.string_member(object, b"dataBinding"));
    let mut unescaped = None;
    let mut room = None;
    let mut list = None;
    if let Some(token) = list_token {
        let path = path::of_component(host.dialect(), tape.name(token, &mut unescaped), &mut room);
        tell_path(host, token, path);
        list = Some(path.bytes());
    }
    let Some(token) = tape.string_member(object, b"componentId") else {
        return;
    };
    let mut unescaped = None;
    let child = tape.name(token, &mut unescaped);
    link(
        host,
        token,
        list.map_or(Link::Child(child), |list| Link::Rows { child, list }),
    );
}

/// A call that its schema has checked by name.
#[inline(never)]
fn call<'a>(host: &mut Lowering<'a, impl Listener>, object: Index, slot: Tag) {
    let tape = host.tape;
    let grammar = host.grammar;
    let Some(token) = tape.string_member(object, host.dialect().call_key().as_bytes()) else {
        return;
    };
    let name = &*tape.bytes(token);
    if name == expression::ROW_INDEX.as_bytes() {
        return link(host, token, Link::RowIndex);
    }
    // With one catalog, there is no other for it to name.
    let own = (grammar.vocabularies.len() > 1)
        .then(|| tape.string_member(object, b"catalogId"))
        .flatten();
    let in_catalog = |vocabulary: &'a Vocabulary| vocabulary.functions.as_ref()?.find(tape, token);
    let function = match own.and_then(|id| grammar.catalog_index(&tape.bytes(id))) {
        Some(index) => in_catalog(&grammar.vocabularies[index]),
        None => place::callable(host).find_map(in_catalog),
    };
    let Some(function) = function else { return };
    let caller = match host.progress.envelope.operation() {
        Some(Operation::Remote) => tape
            .says(object - 1, b"callFunction")
            .then_some(Caller::Agent),
        _ => Some(Caller::Renderer),
    };
    // A result that is stated has been checked by the schema.
    let is_unstated = slot.has(role::BINDING) && tape.member(object, b"returnType").is_none();
    let wanted = is_unstated.then(|| (role::wants(slot), slot.has(role::DECIMAL | role::TESTED)));
    host.fact(Fact::Call(Call {
        token,
        name,
        function,
        caller,
        wanted,
    }));
}

/// A plain object where a binding may stand. The schema could not tell whether it is one.
#[cold]
fn loose_object(host: &mut Lowering<'_, impl Listener>, object: Index, slot: Tag, depth: usize) {
    let tape = host.tape;
    let dialect = host.dialect();
    let Some(key) = spelling::telling_key(tape, object) else {
        return;
    };
    if tape.says(key, dialect.binding_key().as_bytes()) {
        binding(host, object, slot);
    } else if tape.says(key, dialect.call_key().as_bytes()) {
        loose_call(host, object, slot, depth);
    } else if dialect.uses_at() && !host.has_seen(Seen::BAD_VERSION) {
        host.misfit(Misfit::Spelling(key));
    }
}

/// A call whose schema says nothing of its arguments. They are read as the basic catalog's would be.
fn loose_call(host: &mut Lowering<'_, impl Listener>, call: Index, slot: Tag, depth: usize) {
    let tape = host.tape;
    let name = tape
        .string_member(call, b"call")
        .or_else(|| tape.string_member(call, b"@call"));
    let (Some(name), Some(arguments)) = (name, tape.member(call, b"args")) else {
        return;
    };
    for key in tape.keys(arguments) {
        let mut tag = slot & role::URL.with(role::UNSHOWN);
        if role::is_url_name(&tape.bytes(key)) {
            tag |= role::URL;
        }
        for (function, argument, role) in role::ARGUMENTS {
            if tape.says(name, function.as_bytes()) && tape.says(key, argument.as_bytes()) {
                // The catalog does not check functions by name, so neither are those in a template.
                tag |= role | role::UNCHECKED;
            }
        }
        match tape.token(key + 1).kind {
            Kind::String => unusual_string(host, key + 1, tag),
            Kind::Object if depth < MAX_LOOSE_DEPTH => loose_object(host, key + 1, tag, depth + 1),
            _ => {}
        }
    }
}
