//! What a component's properties refer to: children, data and functions.

use std::ops::Range;

use super::hooks::Hooks;
use crate::{
    catalog::role,
    dialect::Dialect,
    fault::Code,
    json::{Index, Kind},
    rules::{bad_expression, bad_path, spelling, unknown_name, unsafe_pattern, unsafe_url},
    schema::{Kinds, Tag},
    surface::{
        Binding, Mark, Role,
        expression::{self, Part},
        path,
    },
};

/// How deep calls are followed through arguments that have no schema.
const MAX_LOOSE_DEPTH: usize = 64;

impl Hooks<'_> {
    /// A string in a slot with these tags, in a container with the tags `outer`.
    #[inline(always)]
    pub(super) fn property_string(&mut self, token: Index, tag: Tag, outer: Tag) {
        const RARE: Tag =
            role::EXPRESSION.with(role::PATTERN).with(role::RESPONSE_PATH).with(role::URL).with(role::MENTION);
        if tag.has(role::CHILD) {
            if let Some(surface) = &mut self.draft.surface {
                let child = surface.graph.intern(&self.tape.bytes(token));
                self.draft.marks.push(Mark { token, role: Role::Child(child) });
            }
            return;
        }
        let first = self.tape.text[self.tape.token(token).start as usize + 1];
        if tag.has(RARE) || outer.has(role::URL) || matches!(first, b'/' | b'\\') {
            self.unusual_string(token, tag | (outer & role::URL.with(role::UNSHOWN)));
        }
    }

    fn unusual_string(&mut self, token: Index, tag: Tag) {
        let tape = self.tape;
        if tag.has(role::URL) && unsafe_url::is_unsafe_at(tape, token) {
            self.findings.add(Code::UnsafeUrl, token, || unsafe_url::literal(tape, token));
        }
        if tag.has(role::EXPRESSION) {
            self.expression(token, tag);
        } else if tag.has(role::PATTERN) {
            unsafe_pattern::check(self.findings, tape, token);
        } else if tag.has(role::RESPONSE_PATH) {
            self.bind(token, &tape.bytes(token), role::INPUT | role::UNSHOWN, Kinds::ANY);
        } else if tag.has(role::BINDING | role::LITERAL) && tape.bytes(token).starts_with(b"/") {
            self.draft.marks.push(Mark { token, role: Role::Literal });
        } else if tag.has(role::MENTION) && !tag.has(role::UNSHOWN) {
            self.draft.marks.push(Mark { token, role: Role::Mention });
        }
    }

    /// An object has closed that was matched by a table with the tags `table`.
    #[inline]
    pub(super) fn property_object(&mut self, object: Index, table: Tag, slot: Tag) {
        if table.has(role::BINDING) {
            self.binding(object, slot);
        } else if table.has(role::TEMPLATE) {
            self.template(object);
        } else if table.has(role::CALL) {
            self.draft.facts.spelled = true;
            if !table.has(role::FUNCTION) {
                self.loose_call(object, slot, 0);
            }
        } else if slot.has(role::BINDING) && !self.draft.strays.contains(&object) {
            self.loose_object(object, slot, 0);
        }
    }

    #[inline]
    fn binding(&mut self, object: Index, mut slot: Tag) {
        let tape = self.tape;
        let is_path = |&key: &Index| tape.says(key, b"path") || tape.says(key, b"@path");
        let Some(token) =
            tape.keys(object).find(is_path).map(|key| key + 1).filter(|&value| tape.token(value).kind == Kind::String)
        else {
            return;
        };
        // In v0.8, a literal beside the path is written to it first.
        if self.grammar.dialect == Dialect::V0_8 && tape.keys(object).nth(1).is_some() {
            slot |= role::INPUT;
        }
        self.draft.facts.spelled = true;
        self.bind(token, &tape.bytes(token), slot, role::wants(slot));
    }

    #[inline]
    fn bind(&mut self, token: Index, path: &[u8], slot: Tag, wants: Kinds) {
        let Some(path) = self.keep_path(token, path) else { return };
        let wants = if wants == Kinds::NONE { Kinds::ANY } else { wants };
        let binding = Binding {
            path,
            wants,
            shown: !slot.has(role::UNSHOWN),
            written: slot.has(role::INPUT),
            is_url: slot.has(role::URL),
        };
        self.draft.facts.binds_urls |= binding.is_url;
        self.draft.marks.push(Mark { token, role: Role::Binding(binding) });
    }

    /// Checks a path's text and stores it for a mark.
    #[inline]
    fn keep_path(&mut self, token: Index, path: &[u8]) -> Option<Range<u32>> {
        let v0_8 = (self.grammar.dialect == Dialect::V0_8).then(|| path::from_v0_8(path));
        // A lone dot is the template's item.
        let path = v0_8.as_deref().unwrap_or(if path == b"." { b"" } else { path });
        let start = self.draft.paths.len() as u32;
        self.draft.paths.extend_from_slice(path);
        bad_path::check_text(self.findings, token, path).then_some(start..self.draft.paths.len() as u32)
    }

    fn template(&mut self, object: Index) {
        let tape = self.tape;
        let list = tape.string_member(object, b"path").or_else(|| tape.string_member(object, b"dataBinding"));
        let list = list.and_then(|list| self.keep_path(list, &tape.bytes(list)));
        if let (Some(token), Some(surface)) = (tape.string_member(object, b"componentId"), &mut self.draft.surface) {
            let child = surface.graph.intern(&tape.bytes(token));
            self.draft
                .marks
                .push(Mark { token, role: list.map_or(Role::Child(child), |list| Role::Template(child, list)) });
        }
    }

    fn expression(&mut self, token: Index, tag: Tag) {
        let (tape, text) = (self.tape, self.tape.str(token));
        let mut unknown = None;
        let parsed = expression::parse(&text, |part| match part {
            // Only the start of a URL decides its scheme.
            Part::Path { path, leading } => {
                let slot = tag & if leading { role::UNSHOWN | role::URL } else { role::UNSHOWN };
                self.bind(token, path.as_bytes(), slot, Kinds::ANY);
            }
            Part::Function(name)
                if tag.has(role::UNCHECKED) || self.callable().any(|all| all.has_function(name.as_bytes())) => {}
            Part::Function(name) => unknown = unknown.or(Some(name)),
        });
        if let Err(malformed) = parsed {
            self.findings.add(Code::BadExpression, token, || bad_expression::describe(tape, token, malformed));
        } else if let Some(name) = unknown {
            let known = self.callable().flat_map(|all| all.functions.iter().flat_map(|names| names.names()));
            let words = self.findings.has_room().then(|| unknown_name::function(tape, token, name, known));
            self.findings.add(Code::UnknownFunction, token, || words.unwrap_or_default());
        }
    }

    /// A plain object where a binding may stand. The schema could not tell whether it is one.
    fn loose_object(&mut self, object: Index, slot: Tag, depth: usize) {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        let Some(key) = spelling::telling_key(tape, object) else { return };
        if tape.says(key, dialect.binding_key().as_bytes()) {
            self.binding(object, slot);
        } else if tape.says(key, dialect.call_key().as_bytes()) {
            self.loose_call(object, slot, depth);
        } else if dialect.uses_at() && !self.draft.facts.version_reported {
            self.findings.add(Code::WrongSpelling, key, || spelling::describe(tape, key, dialect));
        }
    }

    /// A call whose schema says nothing of its arguments. They are read as the basic catalog's would be.
    fn loose_call(&mut self, call: Index, slot: Tag, depth: usize) {
        let tape = self.tape;
        let name = tape.string_member(call, b"call").or_else(|| tape.string_member(call, b"@call"));
        let (Some(name), Some(arguments)) = (name, tape.member(call, b"args")) else { return };
        for key in tape.keys(arguments) {
            let special = role::ARGUMENTS.iter().find(|(function, argument, _)| {
                tape.says(name, function.as_bytes()) && tape.says(key, argument.as_bytes())
            });
            let url = if role::is_url_name(&tape.bytes(key)) { role::URL } else { Tag::NONE };
            let tag = (slot & role::URL.with(role::UNSHOWN)) | url;
            match tape.token(key + 1).kind {
                // The catalog does not check functions by name, so neither are those in a template.
                Kind::String => {
                    self.unusual_string(key + 1, special.map_or(tag, |special| tag | special.2 | role::UNCHECKED))
                }
                Kind::Object if depth < MAX_LOOSE_DEPTH => self.loose_object(key + 1, tag, depth + 1),
                _ => {}
            }
        }
    }
}
