//! Which surface a message is for, and which catalog its theme and its calls come from.

use super::{CatalogId, CatalogRef, Fact, Listener, lowering::Lowering, reader::Seen};
use crate::{
    catalog::Vocabulary,
    dialect::{Dialect, Operation},
    fault::Code,
    json::{Index, Kind},
    schema::Object,
};

/// How far the search for the surface and its catalog has come.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Place {
    /// The next key of the body to look at, once the search has begun.
    scan: Option<Index>,
    has_surface: bool,
    has_catalog: bool,
    /// Both are as known as they will be.
    pub is_found: bool,
}

/// Looks along the body's keys until the surface and its catalog are known, and gives `None` to wait.
pub(super) fn find(host: &mut Lowering<'_, impl Listener>) -> Option<()> {
    let tape = host.tape;
    let envelope = &host.progress.envelope;
    let names_catalog = matches!(
        envelope.operation(),
        Some(Operation::Create | Operation::Begin)
    );
    let first_key = envelope.body + 1;
    loop {
        let place = host.progress.place;
        if (host.is_stateless || place.has_surface) && (!names_catalog || place.has_catalog) {
            break;
        }
        let at = place.scan.unwrap_or(first_key);
        let kind = tape.kind(at)?;
        host.reach(at);
        if kind != Kind::Key {
            break;
        }
        let is_surface = tape.says(at, b"surfaceId") && !host.is_stateless;
        let is_catalog = names_catalog && tape.says(at, b"catalogId");
        if (is_surface || is_catalog) && tape.kind(at + 1)? == Kind::String {
            host.reach(at + 1);
            if is_surface {
                name_surface(host, Some(at + 1))
            } else {
                name_catalog(host, at + 1)
            }
        }
        host.progress.place.scan = Some(tape.next_key(at)?);
    }
    if !host.is_stateless {
        name_surface(host, None);
    }
    host.progress.place.is_found = true;
    Some(())
}

pub(super) fn name_surface(host: &mut Lowering<'_, impl Listener>, id: Option<Index>) {
    if std::mem::replace(&mut host.progress.place.has_surface, true) {
        return;
    }
    host.progress.envelope.surface_id = id;
    let catalog = host.speak(|listener, view| listener.surface(view, id));
    if !host.progress.place.has_catalog {
        host.progress.envelope.catalog = catalog;
    }
}

pub(super) fn name_catalog(host: &mut Lowering<'_, impl Listener>, token: Index) {
    if std::mem::replace(&mut host.progress.place.has_catalog, true) {
        return;
    }
    // With the wrong version, a right id would seem unknown.
    let is_version_wrong = host.progress.envelope.is_guessed() || host.has_seen(Seen::BAD_VERSION);
    let is_unusable = is_version_wrong
        && host
            .grammar
            .catalog_index(&host.tape.bytes(token))
            .is_none();
    host.progress.envelope.catalog = if is_unusable {
        CatalogRef::Unusable
    } else {
        resolve(host, token)
    };
}

/// The catalog that the id at a token names.
pub(super) fn resolve(host: &mut Lowering<'_, impl Listener>, token: Index) -> CatalogRef {
    let grammar = host.grammar;
    let id = &*host.tape.bytes(token);
    if let Some(index) = grammar.catalog_index(id) {
        return CatalogRef::Known(index);
    }
    let mut aliases = grammar.dialect.basic_catalog_aliases().iter();
    let basic = grammar.catalog_index(grammar.dialect.basic_catalog_id().as_bytes());
    let basic = basic.filter(|_| aliases.any(|alias| alias.as_bytes() == id));
    let is_alias = basic.is_some();
    host.fact(Fact::Catalog(CatalogId {
        token,
        id,
        is_alias,
    }));
    if let Some(basic) = basic {
        CatalogRef::Known(basic)
    } else if host
        .listener
        .findings()
        .levels
        .rejects(Code::UnknownCatalog)
    {
        CatalogRef::Unusable
    } else {
        CatalogRef::Unknown
    }
}

pub(super) fn choose_theme(host: &mut Lowering<'_, impl Listener>) -> Option<Object> {
    if !host.progress.place.is_found {
        find(host)?;
    }
    let vocabularies = &host.grammar.vocabularies;
    let vocabulary = match host.progress.envelope.catalog {
        CatalogRef::Known(index) => vocabularies.get(index),
        CatalogRef::Unusable => None,
        _ if host.dialect() == Dialect::V0_8 => vocabularies.last(),
        _ => vocabularies
            .iter()
            .find(|vocabulary| vocabulary.theme != Object::Free),
    };
    Some(vocabulary.map_or(Object::Free, |vocabulary| vocabulary.theme))
}

/// From 1.0 on, a call's functions are those of the catalog that it names, or else its surface's.
#[inline]
pub(super) fn choose_call(
    host: &mut Lowering<'_, impl Listener>,
    usual: Object,
    object: Index,
    scan: &mut Index,
) -> Option<Object> {
    let tape = host.tape;
    let vocabularies = &host.grammar.vocabularies;
    if vocabularies.len() == 1 {
        return Some(usual);
    }
    let call_key = host.dialect().call_key().as_bytes();
    let mut known = None;
    while known.is_none() && tape.kind(*scan)? != Kind::Close {
        let key = *scan;
        let value = *scan + 1;
        let is_string = tape.kind(value)? == Kind::String;
        if is_string && tape.says(key, b"catalogId") {
            known = Some(value);
            if let Some(index) = host.grammar.catalog_index(&tape.bytes(value)) {
                host.reach(value);
                return Some(vocabularies[index].call);
            }
        } else if is_string
            && tape.says(key, call_key)
            && !vocabularies
                .iter()
                .any(|all| all.has_function(&tape.bytes(value)))
        {
            host.reach(value);
            return Some(usual);
        } else {
            *scan = tape.next_key(key)?;
        }
    }
    let known = known.unwrap_or(*scan);
    host.reach(known);
    let name = tape.through(known).string_member(object, call_key);
    let found =
        name.and_then(|name| callable(host).find(|all| all.has_function(&tape.bytes(name))));
    Some(found.map_or(usual, |vocabulary| vocabulary.call))
}

/// The catalogs whose functions may be called here without naming one.
pub(super) fn callable<'a, L>(
    host: &Lowering<'a, L>,
) -> impl Iterator<Item = &'a Vocabulary> + use<'a, L> {
    let vocabularies = &host.grammar.vocabularies[..];
    let of_surface = match host.progress.envelope.catalog {
        CatalogRef::Known(index) => vocabularies.get(index..=index).unwrap_or_default(),
        _ => vocabularies,
    };
    let component = &host.progress.component;
    let of_component = component.vocabulary.filter(|_| component.is_open());
    of_surface
        .iter()
        .chain(of_component.and_then(|index| vocabularies.get(index)))
}
