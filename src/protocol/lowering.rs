//! The matcher's host: at each role that the matcher passes, it says what that means.
//!
//! This file only sorts the roles. Each part of a message is lowered by the functions of its own.

use std::ops::Range;

use super::{
    Fact, Key, KeyPlace, Listener, Misfit, Text, TextRole, View, body, component, misfit, place,
    property,
    reader::{Progress, Seen},
    text,
};
use crate::{
    catalog::{Grammar, role},
    dialect::Dialect,
    json::{Index, Kind, Tape},
    schema::{Flow, Head, Host, Hosted, Object, Table, Tag, Violation},
};

/// The roles that say which catalog applies. Only these matter when each message is judged alone.
const CATALOGS: Tag = role::CATALOG_ID.with(role::OWN_CATALOG);

pub(super) struct Lowering<'a, L> {
    pub tape: Tape<'a>,
    pub grammar: &'a Grammar,
    pub is_stateless: bool,
    pub max_nesting: usize,
    pub progress: &'a mut Progress,
    pub listener: &'a mut L,
}

impl<L: Listener> Lowering<'_, L> {
    #[inline(always)]
    pub fn dialect(&self) -> Dialect {
        self.grammar.dialect
    }

    /// The listener, with the message as it is to see it.
    #[inline(always)]
    pub fn speak<T>(&mut self, say: impl FnOnce(&mut L, View<'_>) -> T) -> T {
        let view = View {
            tape: self.tape,
            grammar: self.grammar,
            envelope: &self.progress.envelope,
        };
        say(self.listener, view)
    }

    #[inline(always)]
    pub fn fact(&mut self, fact: Fact<'_>) {
        let view = View {
            tape: self.tape,
            grammar: self.grammar,
            envelope: &self.progress.envelope,
        };
        self.listener.fact(view, fact);
    }

    #[cold]
    #[inline(never)]
    pub fn misfit(&mut self, misfit: Misfit<'_>) {
        self.fact(Fact::Misfit(&misfit));
    }

    /// Nothing said from now on was certain before this token.
    #[inline(always)]
    pub fn reach(&mut self, token: Index) {
        self.listener.findings().reach(token);
    }

    pub fn errors(&mut self) -> u64 {
        self.listener.findings().errors
    }

    #[inline(always)]
    pub fn see(&mut self, seen: Seen) {
        self.progress.envelope.seen |= seen;
    }

    #[inline(always)]
    pub fn has_seen(&self, seen: Seen) -> bool {
        self.progress.envelope.seen.contains(seen)
    }

    #[inline(always)]
    pub fn tell_key(&mut self, token: Index, place: KeyPlace<'_>, may_be_reserved: bool) {
        self.fact(Fact::Key(Key {
            token,
            tape: self.tape,
            index: token,
            place,
            may_be_reserved,
        }));
    }

    /// Within a component that has an error already, an odd key may be that error's doing.
    fn keeps_keys(&mut self) -> bool {
        let component = self.progress.component;
        let is_inside = component.is_open() && component.vocabulary.is_some();
        self.dialect().uses_at() && is_inside && self.errors() == component.errors_before
    }

    /// A string that starts with a script's scheme, in a value that the schema says nothing of.
    #[cold]
    fn free_script(&mut self, token: Index, tag: Tag) {
        let is_named = self.tape.kind(token - 1) == Some(Kind::Key)
            && role::is_url_name(&self.tape.bytes(token - 1));
        if tag.has(role::DATA) {
            self.see(Seen::SCRIPT_IN_DATA);
        }
        if tag.has(role::URL) || (is_named && !tag.has(role::DATA)) {
            self.fact(Fact::Text(Text {
                token,
                role: TextRole::Url,
            }));
        }
    }
}

impl<L: Listener> Host for Lowering<'_, L> {
    const INHERITED: Tag = role::UNSHOWN.with(role::URL);
    const TO_ITEMS: Tag = role::CHILD.with(role::MENTION).with(role::URL);

    #[inline]
    fn interest(&self) -> Tag {
        if self.is_stateless {
            CATALOGS
        } else {
            Tag(u64::MAX).without(role::UNSHOWN)
        }
    }

    fn violation(&mut self, violation: Violation<'_>) -> Flow {
        misfit::lower(self, violation)
    }

    #[inline]
    fn looked_ahead(&mut self, token: Index) {
        self.reach(token);
    }

    #[inline(always)]
    fn read_head(&mut self, hosted: Hosted, object: Index) -> Option<Head> {
        if !hosted.tag.has(role::COMPONENT) {
            return None;
        }
        component::read_head(self, object)
    }

    #[inline(never)]
    fn choose(&mut self, hosted: Hosted, object: Index, scan: &mut Index) -> Flow<Object> {
        let chosen = if hosted.tag.has(role::COMPONENT) {
            component::choose(self, object, scan)
        } else if hosted.tag.has(role::THEME) {
            place::choose_theme(self)
        } else {
            place::choose_call(self, hosted.usual, object, scan)
        };
        chosen.map_or(Flow::Break(()), Flow::Continue)
    }

    #[inline(always)]
    fn string(&mut self, token: Index, tag: Tag, outer: Tag) -> Flow {
        const OF_BODY: Tag = CATALOGS
            .with(role::SURFACE_ID)
            .with(role::DATA_PATH)
            .with(role::DATA);
        if tag.has(role::ID) {
            component::name(self, token);
        } else if tag.has(OF_BODY) {
            return body::string(self, token, tag, outer);
        } else {
            property::string(self, token, tag, outer);
        }
        Flow::Continue(())
    }

    #[inline(never)]
    fn key(&mut self, key: Index, table: &Table, is_declared: bool) -> Tag {
        let name = self.tape.str(key);
        if role::is_legacy_key(table, &name) {
            self.progress.component.older_keys.add(&name);
        } else if is_declared {
            self.tell_key(key, KeyPlace::Declared(table), false);
        } else {
            let may_be_reserved = !self.is_stateless && self.keeps_keys();
            self.tell_key(key, KeyPlace::Undeclared(table), may_be_reserved);
        }
        let is_url =
            table.others[0].passing.has(Kind::String) && role::is_url_name(name.as_bytes());
        if is_url { role::URL } else { Tag::NONE }
    }

    #[inline]
    fn free(&mut self, tokens: Range<Index>, tag: Tag) {
        if self.is_stateless {
            return;
        }
        let tape = self.tape;
        let may_keep_keys = !tag.has(role::DATA) && self.dialect().uses_at();
        for (at, token) in tokens
            .clone()
            .zip(&tape.tokens[tokens.start as usize..tokens.end as usize])
        {
            if token.kind == Kind::Key {
                let may_be_reserved = may_keep_keys && self.keeps_keys();
                self.tell_key(at, KeyPlace::Free, may_be_reserved);
            } else if token.kind == Kind::String && text::is_script_at(tape, at) {
                self.free_script(at, tag);
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, object: Index, table: Tag, slot: Tag) {
        self.reach(self.tape.token(object).next - 1);
        if slot.has(role::COMPONENT) {
            component::close(self, object);
        } else if table.has(role::BODY) {
            body::close(self, object);
        } else {
            property::object(self, object, table, slot);
        }
    }
}
