//! Which catalog a component, a call or a theme is matched against.
//!
//! From 1.0 on a component may name its own catalog under any key, even its last. It is matched against its
//! surface's until it does, and again from its start if that turns out wrong.

use super::{
    draft::{Current, Facts, Rerun, Staged},
    hooks::Hooks,
};
use crate::{
    catalog::Vocabulary,
    dialect::Dialect,
    fault::{Code, Severity},
    json::{Index, Kind},
    rules::{bad_id, catalog_id, duplicate_id, property, unknown_name, value},
    schema::{Flow, Kinds, Object, fails},
    surface::Home,
};

impl Hooks<'_> {
    /// Looks along a component's keys for its type, and gives `None` to wait.
    #[inline]
    pub(super) fn choose_component(&mut self, object: Index, scan: &mut Index) -> Option<Object> {
        if !self.draft.facts.placed {
            self.place()?;
        }
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        if self.draft.facts.component.object != object {
            let (first_mark, errors_before) = (self.draft.marks.len(), self.findings.errors);
            self.draft.facts.component = Current {
                object,
                first_mark,
                errors_before,
                ..Current::default()
            };
            if !std::mem::replace(&mut self.draft.facts.has_components, true) {
                self.begin_components();
            }
        }
        loop {
            let at = *scan;
            if tape.kind(at)? == Kind::Close {
                self.findings.reach(at);
                return self.pick(true);
            }
            let is_string = || Some(tape.kind(at + 1)? == Kind::String);
            if tape.says(at, b"id") {
                if !self.options.stateless && is_string()? {
                    self.name_component(at + 1);
                }
            } else if tape.says(at, b"component") {
                // In v0.8 the type is the first key of an object.
                let (name, kind) = if dialect == Dialect::V0_8 {
                    (at + 2, Kind::Object)
                } else {
                    (at + 1, Kind::String)
                };
                if tape.kind(at + 1)? != kind || tape.kind(name)? == Kind::Close {
                    return Some(self.untyped(at + 1, kind));
                }
                self.findings.reach(name);
                self.draft.facts.component.type_name = Some(name);
                if let Some(object) = self.pick(false) {
                    return Some(object);
                }
            } else if self.names_catalog(at)? {
                self.findings.reach(at + 1);
                self.own_catalog(at + 1);
                if let Some(object) = self.pick(false) {
                    return Some(object);
                }
            }
            *scan = tape.next_key(at)?;
        }
    }

    /// Whether a component's key names its catalog, or `None` to wait for the value.
    fn names_catalog(&self, key: Index) -> Option<bool> {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        let is_certain = dialect.is_catalog_key(&tape.bytes(key));
        // On 1.0 the bare key may be a property of the component's own, unless it holds a catalog's id.
        let is_legacy = dialect == Dialect::V1 && tape.says(key, b"catalogId");
        let has_string = (is_certain || is_legacy) && tape.kind(key + 1)? == Kind::String;
        Some(
            has_string
                && (is_certain || self.grammar.catalog_index(&tape.bytes(key + 1)).is_some()),
        )
    }

    fn begin_components(&mut self) {
        const TOKENS_EACH: usize = 12;
        self.draft
            .surface
            .iter_mut()
            .for_each(|surface| surface.graph.reserve(self.tape.tokens.len() / TOKENS_EACH));
        if self.options.progressive {
            self.begin_pieces();
        }
    }

    /// The rule for the current component, or `None` if a later key could change it.
    #[inline(always)]
    fn pick(&mut self, closed: bool) -> Option<Object> {
        let Facts {
            component: current,
            home,
            ..
        } = &mut self.draft.facts;
        let index = match (current.own.unwrap_or(*home), current.held) {
            (Home::Known(index), false) => index,
            (Home::Unknown, false) => 0,
            _ => usize::MAX,
        };
        let found = self
            .grammar
            .vocabularies
            .get(index)
            .zip(current.type_name)
            .and_then(|(all, name)| all.components.find(self.tape, name));
        let Some(found) = found else {
            return self.search(closed);
        };
        (current.vocabulary, current.nesting) = (Some(index), found.nesting);
        Some(found.object)
    }

    /// [`Hooks::pick`], where the first catalog to try does not settle it.
    #[inline(never)]
    fn search(&mut self, closed: bool) -> Option<Object> {
        let (tape, vocabularies) = (self.tape, &self.grammar.vocabularies);
        let current = &mut self.draft.facts.component;
        let Some(name) = current.type_name else {
            return closed.then(|| self.typeless());
        };
        let may_move = !closed && current.own.is_none() && self.grammar.dialect.is_v1();
        let searched = match current.own.unwrap_or(self.draft.facts.home) {
            Home::Unusable => return Some(Object::Free),
            Home::Known(index) => index..(index + 1).min(vocabularies.len()),
            Home::Unknown | Home::Unnamed => 0..vocabularies.len(),
        };
        match searched
            .clone()
            .find_map(|index| Some((index, vocabularies[index].components.find(tape, name)?)))
        {
            Some(_) if may_move && current.held => None,
            Some((index, found)) => {
                (current.vocabulary, current.nesting) = (Some(index), found.nesting);
                Some(found.object)
            }
            None if may_move
                && vocabularies
                    .iter()
                    .any(|other| other.components.find(tape, name).is_some()) =>
            {
                None
            }
            None => {
                let (grammar, searched) =
                    (self.grammar, vocabularies.get(searched).unwrap_or_default());
                self.draft.facts.malformed = true;
                self.findings.add(Code::UnknownComponent, name, || {
                    unknown_name::component(&tape.str(name), searched, grammar)
                });
                Some(Object::Free)
            }
        }
    }

    /// A component with no `component` key.
    #[cold]
    fn typeless(&mut self) -> Object {
        let (tape, object) = (self.tape, self.draft.facts.component.object);
        self.findings.add(Code::MissingProperty, object, || {
            property::missing_type(tape, object)
        });
        Object::Free
    }

    /// A component whose `component` is not what holds a type in this dialect.
    #[cold]
    fn untyped(&mut self, token: Index, wanted: Kind) -> Object {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        if tape.token(token).kind != wanted {
            self.findings.add(Code::WrongType, token, || {
                value::wrong_type_name(tape, token, Kinds::NONE.with(wanted), dialect)
            });
        } else if self.options.stateless {
            // v0.8's schema allows an empty object here, though no renderer does.
            return self
                .grammar
                .vocabularies
                .iter()
                .flat_map(|all| all.components.iter())
                .next()
                .map_or(Object::Free, |(_, any)| any.object);
        } else {
            self.findings.reach(token + 1);
            self.findings.add(Code::MissingProperty, token, || {
                property::missing_type(tape, token)
            });
        }
        Object::Free
    }

    fn own_catalog(&mut self, token: Index) {
        if self.draft.facts.component.own.is_none() {
            self.draft.facts.component.own = Some(catalog_id::resolve(
                self.findings,
                self.grammar,
                self.tape,
                token,
            ));
        }
    }

    /// The component names its catalog after it has begun to be matched.
    pub(super) fn late_catalog(&mut self, token: Index) -> Flow {
        let was_known = self.draft.facts.component.own.is_some();
        self.own_catalog(token);
        let Current {
            own, vocabulary, ..
        } = self.draft.facts.component;
        if was_known || own == vocabulary.map(Home::Known) {
            return Flow::Continue(());
        }
        self.findings.reach(token);
        self.draft.facts.rerun = Some(Rerun::Component);
        Flow::Break(())
    }

    /// Whether a fault at `known` must be held back, since the component may yet name a catalog that allows it.
    pub(super) fn another_catalog_may_accept(&self, known: Index) -> bool {
        let Current {
            object,
            own,
            held,
            type_name,
            vocabulary,
            ..
        } = self.draft.facts.component;
        let (Some(name), None, false) = (type_name, own, held) else {
            return false;
        };
        let (shapes, tape) = (&self.grammar.shapes, self.tape.through(known));
        let others = self
            .grammar
            .vocabularies
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != vocabulary);
        let mut others = others.filter_map(|(_, other)| other.components.find(tape, name));
        self.grammar.dialect.is_v1()
            && self.tape.token(object).next > known + 1
            && others.any(|other| !fails(shapes, tape, shapes.slot(other.shape), object))
    }

    #[inline(always)]
    pub(super) fn name_component(&mut self, token: Index) {
        if self.draft.facts.component.id.is_none() {
            self.claim_id(token);
        }
    }

    #[inline(never)]
    fn claim_id(&mut self, token: Index) {
        let (current, Some(surface)) = (&mut self.draft.facts.component, &mut self.draft.surface)
        else {
            return;
        };

        let id = self.tape.bytes(token);
        let node = surface.graph.intern(&id);
        current.id = Some(token);
        if surface.graph.claim(node, self.draft.serial, token) {
            self.findings
                .add(Code::DuplicateId, token, || duplicate_id::describe(&id));
        } else {
            current.node = Some(node);
        }
        if id.is_empty() {
            self.findings
                .add_as(Code::BadId, Severity::Error, token, bad_id::empty);
        } else if self.grammar.dialect == Dialect::V1 {
            bad_id::check(self.findings, self.tape, token);
        }
    }

    #[inline]
    pub(super) fn close_component(&mut self, object: Index) {
        if self.draft.facts.component.id.is_none() {
            match self.tape.string_member(object, b"id") {
                Some(id) => self.name_component(id),
                None => self.draft.facts.anonymous = true,
            }
        }
        let Current {
            id,
            node,
            type_name,
            own,
            nesting,
            first_mark,
            vocabulary,
            ..
        } = self.draft.facts.component;
        self.draft
            .facts
            .component
            .legacy_keys
            .check(self.findings, self.tape, object);
        if (self.draft.facts.home == Home::Unnamed && own.is_none())
            || self.grammar.dialect == Dialect::V0_8
        {
            self.check_unusual_component(object, vocabulary.is_some());
        }
        if let (Some(id), Some(node)) = (id, node) {
            let marks = first_mark as u32..self.draft.marks.len() as u32;
            self.draft.components.push(Staged {
                node,
                object,
                id,
                type_name: type_name.unwrap_or(id),
                marks,
                nesting,
            });
        }
        if self.draft.facts.progress.is_some() {
            self.offer_piece(object, node.is_some());
        }
        self.draft.explained.clear();
        self.draft.strays.clear();
    }

    /// Checks a key that no schema names. Within a component that has an error already, it may be that error's doing.
    pub(super) fn check_reserved(&mut self, key: Index) {
        let Current {
            object,
            vocabulary,
            errors_before,
            ..
        } = self.draft.facts.component;
        let is_inside = vocabulary.is_some() && self.tape.token(object).next > key;
        let is_sound = is_inside && self.findings.errors == errors_before;
        if is_sound
            && self.grammar.dialect.uses_at()
            && property::is_reserved(&self.tape.bytes(key))
        {
            self.findings.add(Code::UnknownProperty, key, || {
                property::reserved(&self.tape.str(key))
            });
        }
    }

    /// What the schemas allow and renderers do not: no catalog at all, or in v0.8 two types at once.
    fn check_unusual_component(&mut self, object: Index, is_known: bool) {
        let (tape, grammar) = (self.tape, self.grammar);
        if grammar.dialect == Dialect::V0_8 {
            let is_type = |key: &Index| {
                grammar
                    .vocabularies
                    .iter()
                    .any(|all| all.components.find(tape, *key).is_some())
            };
            if let Some(second) = tape
                .member(object, b"component")
                .and_then(|types| tape.keys(types).filter(is_type).nth(1))
            {
                self.findings
                    .add(Code::Constraint, second, value::two_types);
            }
        } else if is_known && std::mem::replace(&mut self.draft.facts.unnamed, true) {
            self.findings.repeat(Code::UnknownCatalog);
        } else if is_known {
            let surface = self
                .draft
                .surface
                .as_ref()
                .map_or(&[][..], |surface| &surface.id);
            self.findings.add(Code::UnknownCatalog, object, || {
                catalog_id::unnamed(grammar, surface)
            });
        }
    }

    pub(super) fn choose_theme(&mut self) -> Option<Object> {
        if !self.draft.facts.placed {
            self.place()?;
        }
        let vocabularies = &self.grammar.vocabularies;
        let vocabulary = match self.draft.facts.home {
            Home::Known(index) => vocabularies.get(index),
            Home::Unusable => None,
            _ if self.grammar.dialect == Dialect::V0_8 => vocabularies.last(),
            _ => vocabularies
                .iter()
                .find(|vocabulary| vocabulary.theme != Object::Free),
        };
        Some(vocabulary.map_or(Object::Free, |vocabulary| vocabulary.theme))
    }

    /// From 1.0 on, a call's functions are those of the catalog that it names, or else of its surface's.
    #[inline]
    pub(super) fn choose_call(
        &mut self,
        usual: Object,
        object: Index,
        scan: &mut Index,
    ) -> Option<Object> {
        let (tape, vocabularies) = (self.tape, &self.grammar.vocabularies);
        if vocabularies.len() == 1 {
            return Some(usual);
        }
        let call_key = self.grammar.dialect.call_key().as_bytes();
        while tape.kind(*scan)? != Kind::Close {
            let (key, value) = (*scan, *scan + 1);
            if tape.kind(value)? == Kind::String {
                if tape.says(key, b"catalogId") {
                    self.findings.reach(value);
                    let own = self.grammar.catalog_index(&tape.bytes(value));
                    return Some(own.map_or_else(
                        || self.call_by_name(usual, object, value),
                        |index| vocabularies[index].call,
                    ));
                }
                if tape.says(key, call_key)
                    && !vocabularies
                        .iter()
                        .any(|all| all.has_function(&tape.bytes(value)))
                {
                    self.findings.reach(value);
                    return Some(usual);
                }
            }
            *scan = tape.next_key(key)?;
        }
        self.findings.reach(*scan);
        Some(self.call_by_name(usual, object, *scan))
    }

    fn call_by_name(&self, usual: Object, object: Index, known: Index) -> Object {
        let tape = self.tape.through(known);
        let name = tape.string_member(object, self.grammar.dialect.call_key().as_bytes());
        let found = name.and_then(|name| {
            self.callable()
                .find(|vocabulary| vocabulary.has_function(&tape.bytes(name)))
        });
        found.map_or(usual, |vocabulary| vocabulary.call)
    }

    /// The catalogs whose functions may be called here without naming one.
    pub(super) fn callable(&self) -> impl Iterator<Item = &Vocabulary> + Clone {
        let vocabularies = &self.grammar.vocabularies;
        let surface = match self.draft.facts.home {
            Home::Known(index) => vocabularies.get(index..=index).unwrap_or_default(),
            _ => vocabularies,
        };
        surface.iter().chain(
            self.draft
                .facts
                .component
                .vocabulary
                .and_then(|index| vocabularies.get(index)),
        )
    }
}
