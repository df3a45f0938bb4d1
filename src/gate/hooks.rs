//! What the gate does at each role that the matcher passes.

use std::ops::Range;

use super::{Options, draft::Draft};
use crate::{
    catalog::{Grammar, role},
    fault::{Code, Severity},
    json::{Index, Kind, Tape},
    rules::{Findings, handler_property, property, unsafe_key, unsafe_url},
    schema::{Flow, Host, Hosted, Object, Table, Tag, Violation},
    surface::Conversation,
};

/// The roles that matter even when each message is judged alone: those that say which catalog applies.
const STATELESS: Tag = role::CATALOG_ID.with(role::OWN_CATALOG);

pub struct Hooks<'a> {
    pub tape: Tape<'a>,
    pub grammar: &'a Grammar,
    pub options: &'a Options,
    pub conversation: &'a mut Conversation,
    pub findings: &'a mut Findings,
    pub draft: &'a mut Draft,
}

impl Host for Hooks<'_> {
    const INHERITED: Tag = role::UNSHOWN.with(role::URL);
    const TO_ITEMS: Tag = role::CHILD.with(role::MENTION).with(role::URL);

    #[inline]
    fn interest(&self) -> Tag {
        if self.options.stateless {
            STATELESS
        } else {
            Tag(u64::MAX).without(role::UNSHOWN)
        }
    }

    fn violation(&mut self, violation: Violation<'_>) -> Flow {
        self.diagnose(violation)
    }

    #[inline]
    fn looked_ahead(&mut self, token: Index) {
        self.findings.reach(token);
    }

    #[inline(never)]
    fn choose(&mut self, hosted: Hosted, object: Index, scan: &mut Index) -> Flow<Object> {
        let chosen = if hosted.tag.has(role::COMPONENT) {
            self.choose_component(object, scan)
        } else if hosted.tag.has(role::THEME) {
            self.choose_theme()
        } else {
            self.choose_call(hosted.usual, object, scan)
        };
        chosen.map_or(Flow::Break(()), Flow::Continue)
    }

    #[inline(never)]
    fn string(&mut self, token: Index, tag: Tag, outer: Tag) -> Flow {
        const RARE: Tag = STATELESS
            .with(role::SURFACE_ID)
            .with(role::DATA_PATH)
            .with(role::DATA);
        if tag.has(RARE) {
            return self.head_string(token, tag, outer);
        }
        if tag.has(role::ID) {
            self.name_component(token);
        } else {
            self.property_string(token, tag, outer);
        }
        Flow::Continue(())
    }

    fn key(&mut self, key: Index, table: &Table, declared: bool) -> Tag {
        let name = self.tape.str(key);
        if !self.options.stateless && name.as_bytes() == unsafe_key::PROTO {
            self.findings.add(Code::UnsafeKey, key, unsafe_key::as_key);
            return Tag::NONE;
        }
        if !self.options.stateless && !declared {
            self.check_reserved(key);
        }
        let is_open = table.tag.has(role::OPEN);
        if is_open && !declared {
            self.findings
                .add_as(Code::UnknownProperty, Severity::Warning, key, || {
                    property::undeclared(&name, table)
                });
        }
        let is_watched = table
            .members
            .get(name.as_bytes())
            .is_some_and(|slot| slot.watched);
        if is_watched && role::is_legacy_key(table, &name) {
            self.draft.facts.component.legacy_keys.add(&name);
        } else if !self.options.stateless
            && (is_watched || (is_open && role::is_handler_name(name.as_bytes())))
        {
            self.findings.add(Code::HandlerProperty, key, || {
                handler_property::describe(&name)
            });
        }
        if table.others[0].passing.has(Kind::String) && role::is_url_name(name.as_bytes()) {
            role::URL
        } else {
            Tag::NONE
        }
    }

    #[inline]
    fn free(&mut self, tokens: Range<Index>, tag: Tag) {
        if self.options.stateless {
            return;
        }
        let (tape, has_reserved_keys) = (
            self.tape,
            self.grammar.dialect.uses_at() && !tag.has(role::DATA),
        );
        for (at, token) in tokens
            .clone()
            .zip(&tape.tokens[tokens.start as usize..tokens.end as usize])
        {
            let might_be_proto =
                token.end - token.start == unsafe_key::PROTO.len() as u32 + 2 || token.escaped;
            if token.kind == Kind::Key && might_be_proto && tape.says(at, unsafe_key::PROTO) {
                self.findings.add(Code::UnsafeKey, at, unsafe_key::as_key);
            } else if token.kind == Kind::Key && has_reserved_keys {
                self.check_reserved(at);
            } else if token.kind == Kind::String && unsafe_url::is_unsafe_at(tape, at) {
                self.draft.facts.tainted |= tag.has(role::DATA);
                let is_named =
                    tape.kind(at - 1) == Some(Kind::Key) && role::is_url_name(&tape.bytes(at - 1));
                if tag.has(role::URL) || (is_named && !tag.has(role::DATA)) {
                    self.findings
                        .add(Code::UnsafeUrl, at, || unsafe_url::literal(tape, at));
                }
            }
        }
    }

    #[inline(never)]
    fn close(&mut self, object: Index, table: Tag, slot: Tag) {
        self.findings.reach(self.tape.token(object).next - 1);
        if slot.has(role::COMPONENT) {
            self.close_component(object);
        } else if table.has(role::BODY) {
            self.close_body(object);
        } else {
            self.property_object(object, table, slot);
        }
    }
}
