//! A component: its id, its type, and the catalog that it is matched against.
//!
//! From 1.0 on a component may name its own catalog under any key, even its last. It is matched
//! against its surface's until it does, and again from its start if that turns out wrong.

use super::{
    CatalogRef, ComponentEnd, Listener, Misfit, Restart, lowering::Lowering, place, reader::Seen,
    spelling::OlderKeys,
};
use crate::{
    catalog::{ComponentType, role},
    dialect::Dialect,
    fault::Code,
    json::{Index, Kind, Tape},
    schema::{Flow, Head, Kinds, Object, fails},
};

/// The component that is being read.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct OpenComponent {
    /// 0 between components.
    pub object: Index,
    has_id: bool,
    pub type_name: Option<Index>,
    /// The catalog that it names itself.
    own_catalog: Option<CatalogRef>,
    /// The catalog that it is being matched against.
    pub vocabulary: Option<usize>,
    nesting: Option<u16>,
    /// How many errors the message had when it began.
    pub errors_before: u64,
    /// A misfit has been held back, so it is not matched again until its catalog is certain.
    awaits_catalog: bool,
    pub older_keys: OlderKeys,
}

impl OpenComponent {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.object != 0
    }

    #[inline(always)]
    fn match_as(&mut self, vocabulary: usize, found: &ComponentType) -> Object {
        self.vocabulary = Some(vocabulary);
        self.nesting = found.nesting;
        found.object
    }
}

/// Makes an object the open component, unless it is. Gives `None` to wait.
#[inline(always)]
fn open(host: &mut Lowering<'_, impl Listener>, object: Index) -> Option<()> {
    if host.progress.component.object != object {
        if !host.has_seen(Seen::COMPONENT) {
            begin_components(host)?;
        }
        let errors_before = host.errors();
        host.progress.component = OpenComponent {
            object,
            errors_before,
            ..OpenComponent::default()
        };
    }
    Some(())
}

/// Reads a component's id and type at once, if it starts with them and its catalog has that type.
#[inline(never)]
pub(super) fn read_head(host: &mut Lowering<'_, impl Listener>, object: Index) -> Option<Head> {
    let Tape { text, tokens } = host.tape;
    let [id_key, id, type_key, type_name] = tokens.get(object as usize + 1..)?.first_chunk()?;
    let is_usual = id.kind == Kind::String
        && type_name.kind == Kind::String
        && id_key.says(text, b"id")
        && type_key.says(text, b"component");
    if !is_usual {
        return None;
    }
    open(host, object)?;
    let (vocabulary, found) = likely_type(host, object + 4)?;
    let (Object::Table(table), Some(required)) = (found.object, found.required_in_head) else {
        return None;
    };
    if !host.is_stateless {
        name(host, object + 2);
    }
    host.reach(object + 4);
    host.progress.component.type_name = Some(object + 4);
    host.progress.component.match_as(vocabulary, found);
    Some(Head {
        table,
        required: required.into(),
        end: object + 5,
    })
}

/// Looks along a component's keys for its type, and gives `None` to wait.
#[inline]
pub(super) fn choose(
    host: &mut Lowering<'_, impl Listener>,
    object: Index,
    scan: &mut Index,
) -> Option<Object> {
    open(host, object)?;
    let tape = host.tape;
    loop {
        let at = *scan;
        if tape.kind(at)? == Kind::Close {
            host.reach(at);
            return pick(host, true);
        }
        if tape.says(at, b"id") {
            if !host.is_stateless && tape.kind(at + 1)? == Kind::String {
                name(host, at + 1);
            }
        } else if tape.says(at, b"component") {
            // In v0.8 the type is the first key of an object.
            let (type_name, kind) = match host.dialect() {
                Dialect::V0_8 => (at + 2, Kind::Object),
                _ => (at + 1, Kind::String),
            };
            if tape.kind(at + 1)? != kind || tape.kind(type_name)? == Kind::Close {
                return Some(untyped(host, at + 1, kind));
            }
            host.reach(type_name);
            host.progress.component.type_name = Some(type_name);
            if let Some(object) = pick(host, false) {
                return Some(object);
            }
        } else if names_catalog(host, at)? {
            host.reach(at + 1);
            name_own_catalog(host, at + 1);
            if let Some(object) = pick(host, false) {
                return Some(object);
            }
        }
        *scan = tape.next_key(at)?;
    }
}

#[inline(never)]
fn begin_components(host: &mut Lowering<'_, impl Listener>) -> Option<()> {
    if !host.progress.place.is_found {
        place::find(host)?;
    }
    host.see(Seen::COMPONENT);
    host.speak(|listener, view| listener.components(view));
    Some(())
}

/// Whether a component's key names its catalog, or `None` to wait for the value.
fn names_catalog(host: &Lowering<'_, impl Listener>, key: Index) -> Option<bool> {
    let tape = host.tape;
    let is_certain = host.dialect().is_catalog_key(&tape.bytes(key));
    // On 1.0 the bare key may be a property of the component's own, unless it holds a catalog's id.
    let is_possible = is_certain || (host.dialect() == Dialect::V1 && tape.says(key, b"catalogId"));
    if !is_possible || tape.kind(key + 1)? != Kind::String {
        return Some(false);
    }
    Some(is_certain || host.grammar.catalog_index(&tape.bytes(key + 1)).is_some())
}

/// The rule for the component, or `None` if a later key could change it.
#[inline(always)]
fn pick(host: &mut Lowering<'_, impl Listener>, is_closed: bool) -> Option<Object> {
    if let Some(name) = host.progress.component.type_name
        && let Some((vocabulary, found)) = likely_type(host, name)
    {
        return Some(host.progress.component.match_as(vocabulary, found));
    }
    search(host, is_closed)
}

/// The type that a token names in the first catalog to try, with the index of that.
#[inline(always)]
fn likely_type<'a>(
    host: &Lowering<'a, impl Listener>,
    name: Index,
) -> Option<(usize, &'a ComponentType)> {
    let component = &host.progress.component;
    let index = match component
        .own_catalog
        .unwrap_or(host.progress.envelope.catalog)
    {
        _ if component.awaits_catalog => return None,
        CatalogRef::Known(index) => index,
        CatalogRef::Unknown => 0,
        CatalogRef::Unnamed | CatalogRef::Unusable => return None,
    };
    let vocabulary = host.grammar.vocabularies.get(index)?;
    Some((index, vocabulary.components.find(host.tape, name)?))
}

/// [`pick`], where the first catalog to try does not settle it.
#[inline(never)]
fn search(host: &mut Lowering<'_, impl Listener>, is_closed: bool) -> Option<Object> {
    let tape = host.tape;
    let vocabularies = &host.grammar.vocabularies;
    let component = host.progress.component;
    let Some(name) = component.type_name else {
        if is_closed {
            host.misfit(Misfit::NoType(component.object));
        }
        return is_closed.then_some(Object::Free);
    };
    let may_move = !is_closed && component.own_catalog.is_none() && host.dialect().is_v1();
    let searched = match component
        .own_catalog
        .unwrap_or(host.progress.envelope.catalog)
    {
        CatalogRef::Unusable => return Some(Object::Free),
        CatalogRef::Known(index) => index..(index + 1).min(vocabularies.len()),
        CatalogRef::Unknown | CatalogRef::Unnamed => 0..vocabularies.len(),
    };
    let find = |index: usize| Some((index, vocabularies[index].components.find(tape, name)?));
    match searched.clone().find_map(find) {
        Some(_) if may_move && component.awaits_catalog => None,
        Some((index, found)) => Some(host.progress.component.match_as(index, found)),
        None if may_move && (0..vocabularies.len()).any(|index| find(index).is_some()) => None,
        None => {
            host.see(Seen::BAD_BODY);
            host.misfit(Misfit::UnknownType(
                name,
                vocabularies.get(searched).unwrap_or_default(),
            ));
            Some(Object::Free)
        }
    }
}

/// A component whose `component` is not what holds a type in this dialect.
#[cold]
fn untyped(host: &mut Lowering<'_, impl Listener>, token: Index, wanted: Kind) -> Object {
    if host.tape.token(token).kind != wanted {
        host.misfit(Misfit::TypeForm(token, Kinds::NONE.with(wanted)));
    } else if host.is_stateless {
        // v0.8's schema allows an empty object here, though no renderer does.
        let mut types = host
            .grammar
            .vocabularies
            .iter()
            .flat_map(|all| all.components.iter());
        return types.next().map_or(Object::Free, |(_, any)| any.object);
    } else {
        host.reach(token + 1);
        host.misfit(Misfit::NoType(token));
    }
    Object::Free
}

fn name_own_catalog(host: &mut Lowering<'_, impl Listener>, token: Index) {
    if host.progress.component.own_catalog.is_none() {
        host.progress.component.own_catalog = Some(place::resolve(host, token));
    }
}

/// The component names its catalog after it has begun to be matched.
pub(super) fn name_catalog_late(host: &mut Lowering<'_, impl Listener>, token: Index) -> Flow {
    let was_named = host.progress.component.own_catalog.is_some();
    name_own_catalog(host, token);
    let component = host.progress.component;
    if was_named || component.own_catalog == component.vocabulary.map(CatalogRef::Known) {
        return Flow::Continue(());
    }
    host.reach(token);
    host.progress.restart = Some(Restart::Component);
    Flow::Break(())
}

/// Holds back a misfit that is certain at `known`, if the component may yet name a catalog that
/// allows it. Tells whether it has.
pub(super) fn await_catalog(host: &mut Lowering<'_, impl Listener>, known: Index) -> bool {
    let component = &mut host.progress.component;
    let (Some(name), None, false) = (
        component.type_name,
        component.own_catalog,
        component.awaits_catalog,
    ) else {
        return false;
    };
    let shapes = &host.grammar.shapes;
    let tape = host.tape.through(known);
    let vocabularies = host.grammar.vocabularies.iter().enumerate();
    let others = vocabularies.filter(|(index, _)| Some(*index) != component.vocabulary);
    let mut others = others.filter_map(|(_, other)| other.components.find(tape, name));
    let has_more_keys = host.tape.token(component.object).next > known + 1;
    let may_fit = host.grammar.dialect.is_v1()
        && has_more_keys
        && others.any(|other| !fails(shapes, tape, shapes.slot(other.shape), component.object));
    component.awaits_catalog = may_fit;
    may_fit
}

#[inline(always)]
pub(super) fn name(host: &mut Lowering<'_, impl Listener>, token: Index) {
    if !std::mem::replace(&mut host.progress.component.has_id, true) {
        tell_id(host, token);
    }
}

#[inline(never)]
fn tell_id(host: &mut Lowering<'_, impl Listener>, token: Index) {
    host.speak(|listener, view| listener.component_id(view, token));
}

#[inline(never)]
pub(super) fn close(host: &mut Lowering<'_, impl Listener>, object: Index) {
    let component = &host.progress.component;
    let is_usual = component.has_id
        && component.older_keys.is_empty()
        && host.progress.envelope.catalog != CatalogRef::Unnamed
        && host.dialect() != Dialect::V0_8;
    if !is_usual {
        close_unusual(host, object);
    }
    let OpenComponent {
        type_name,
        nesting,
        errors_before,
        ..
    } = host.progress.component;
    let end = ComponentEnd {
        object,
        type_name,
        nesting,
        errors_before,
    };
    host.speak(|listener, view| listener.end_component(view, end));
    host.progress.leave_component();
}

/// Besides a late id, this finds what the schemas allow and renderers do not.
#[inline(never)]
fn close_unusual(host: &mut Lowering<'_, impl Listener>, object: Index) {
    let tape = host.tape;
    let component = host.progress.component;
    if !component.has_id {
        match tape.string_member(object, b"id") {
            Some(id) => name(host, id),
            None => host.see(Seen::COMPONENT_WITHOUT_ID),
        }
    }
    for key in role::MIXINS
        .into_iter()
        .filter(|key| component.older_keys.has(key))
    {
        if let Some(value) = tape.member(object, key.as_bytes()) {
            let has_both = tape.member(object, format!("@{key}").as_bytes()).is_some();
            host.misfit(Misfit::OlderSpelling(value - 1, has_both));
        }
    }
    let has_no_catalog =
        host.progress.envelope.catalog == CatalogRef::Unnamed && component.own_catalog.is_none();
    if host.dialect() == Dialect::V0_8 {
        let types = tape
            .member(object, b"component")
            .filter(|&types| tape.keys(types).nth(1).is_some());
        let is_type = |key: &Index| {
            host.grammar
                .vocabularies
                .iter()
                .any(|all| all.components.find(tape, *key).is_some())
        };
        if let Some(second) = types.and_then(|types| tape.keys(types).filter(is_type).nth(1)) {
            host.misfit(Misfit::SecondType(second));
        }
    } else if has_no_catalog && component.vocabulary.is_some() {
        if host.has_seen(Seen::COMPONENT_WITHOUT_CATALOG) {
            host.listener.findings().repeat(Code::UnknownCatalog);
        } else {
            host.see(Seen::COMPONENT_WITHOUT_CATALOG);
            host.misfit(Misfit::NoCatalog(object));
        }
    }
}
