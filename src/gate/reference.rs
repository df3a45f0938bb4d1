//! What a component's properties refer to: children, data and functions.

use std::ops::Range;

use smallvec::SmallVec;

use super::hooks::Hooks;
use crate::{
    catalog::{Caller, Function, role},
    dialect::{Dialect, Operation},
    fault::Code,
    json::{Index, Kind},
    rules::{
        bad_expression, bad_path, bad_pattern, binding_type, call, spelling, unbound_path,
        unknown_name, unsafe_pattern, unsafe_url,
    },
    schema::{Kinds, Tag},
    surface::{
        Binding, Mark, Role, TextForm,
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
        const RARE: Tag = role::EXPRESSION
            .with(role::PATTERN)
            .with(role::RESPONSE_PATH)
            .with(role::URL)
            .with(role::MENTION)
            .with(role::DATE);
        if tag.has(role::CHILD) {
            if let Some(surface) = &mut self.draft.surface {
                let child = surface.graph.intern(&self.tape.bytes(token));
                self.draft.marks.push(Mark {
                    token,
                    role: Role::Child(child),
                });
            }
            return;
        }
        let text = self.tape.raw(token);
        if tag.has(RARE)
            || outer.has(role::URL)
            || matches!(text[1], b'/' | b'\\')
            || text.contains(&b'{')
        {
            self.unusual_string(token, tag | (outer & role::URL.with(role::UNSHOWN)));
        }
    }

    fn unusual_string(&mut self, token: Index, tag: Tag) {
        let tape = self.tape;
        if tag.has(role::URL) && !tag.has(role::EXPRESSION) && unsafe_url::is_unsafe_at(tape, token)
        {
            self.findings
                .add(Code::UnsafeUrl, token, || unsafe_url::literal(tape, token));
        }
        if tag.has(role::EXPRESSION) {
            self.expression(token, tag);
        } else if tag.has(role::PATTERN) {
            bad_pattern::check(self.findings, tape, token);
            unsafe_pattern::check(self.findings, tape, token);
        } else if tag.has(role::RESPONSE_PATH) {
            self.bind(
                token,
                &tape.bytes(token),
                role::INPUT | role::UNSHOWN,
                Kinds::ANY,
            );
        } else if tag.has(role::BINDING | role::LITERAL) {
            self.plain_text(token, tag);
        } else if tag.has(role::MENTION) && !tag.has(role::UNSHOWN) {
            self.draft.marks.push(Mark {
                token,
                role: Role::Mention,
            });
        }
    }

    /// Text where a binding could stand.
    fn plain_text(&mut self, token: Index, tag: Tag) {
        let tape = self.tape;
        let text = tape.str(token);
        // A function may take a path as such.
        if tape.kind(token - 1) == Some(Kind::Key)
            && tape.str(token - 1).to_lowercase().ends_with("path")
        {
            return;
        }
        let paths = unbound_path::paths_in(&text);
        if tag.has(role::DATE) && paths.is_empty() {
            binding_type::check_date(self.findings, tape, token, &text);
        }
        for path in paths {
            let path = self.keep(path.as_bytes());
            self.draft.marks.push(Mark {
                token,
                role: Role::Literal(path),
            });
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
            if table.has(role::FUNCTION) {
                self.call(object, slot);
            } else {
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
        let Some(token) = tape
            .keys(object)
            .find(is_path)
            .map(|key| key + 1)
            .filter(|&value| tape.token(value).kind == Kind::String)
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
        let Some(path) = self.keep_path(token, path) else {
            return;
        };
        let wants = if wants == Kinds::NONE || slot.has(role::TESTED) {
            Kinds::ANY
        } else {
            wants
        };
        let reads = match () {
            () if slot.has(role::DATE) => TextForm::Date,
            () if slot.has(role::DECIMAL) => TextForm::Decimal,
            () if slot.has(role::EXPRESSION) => TextForm::Template,
            () => TextForm::Plain,
        };
        let binding = Binding {
            path,
            wants,
            shown: !slot.has(role::UNSHOWN),
            written: slot.has(role::INPUT),
            is_url: slot.has(role::URL),
            reads,
        };
        self.draft.facts.composes_urls |= binding.is_url && reads == TextForm::Template;
        self.draft.facts.binds_urls |= binding.is_url;
        self.draft.marks.push(Mark {
            token,
            role: Role::Binding(binding),
        });
    }

    /// Checks a path's text and stores it for a mark.
    #[inline]
    fn keep_path(&mut self, token: Index, path: &[u8]) -> Option<Range<u32>> {
        let v0_8 = (self.grammar.dialect == Dialect::V0_8).then(|| path::from_v0_8(path));
        // A lone dot is the template's item.
        let path = v0_8
            .as_deref()
            .unwrap_or(if path == b"." { b"" } else { path });
        bad_path::check_text(self.findings, token, path).then(|| self.keep(path))
    }

    fn keep(&mut self, text: &[u8]) -> Range<u32> {
        let start = self.draft.paths.len() as u32;
        self.draft.paths.extend_from_slice(text);
        start..self.draft.paths.len() as u32
    }

    fn template(&mut self, object: Index) {
        let tape = self.tape;
        let list = tape
            .string_member(object, b"path")
            .or_else(|| tape.string_member(object, b"dataBinding"));
        let list = list.and_then(|list| self.keep_path(list, &tape.bytes(list)));
        if let (Some(token), Some(surface)) = (
            tape.string_member(object, b"componentId"),
            &mut self.draft.surface,
        ) {
            let child = surface.graph.intern(&tape.bytes(token));
            self.draft.marks.push(Mark {
                token,
                role: list.map_or(Role::Child(child), |list| Role::Template(child, list)),
            });
        }
    }

    /// A call that its schema has checked by name.
    fn call(&mut self, object: Index, slot: Tag) {
        let (tape, grammar) = (self.tape, self.grammar);
        let Some(token) = tape.string_member(object, grammar.dialect.call_key().as_bytes()) else {
            return;
        };
        let name = tape.str(token);
        if name == "@index" {
            return self.draft.marks.push(Mark {
                token,
                role: Role::RowIndex,
            });
        }
        let own = tape
            .string_member(object, b"catalogId")
            .and_then(|id| grammar.catalog_index(&tape.bytes(id)));
        let function = match own {
            Some(index) => grammar.vocabularies[index]
                .function(name.as_bytes())
                .copied(),
            None => self.function(&name),
        };
        let Some(function) = function else { return };
        if self.draft.operation() != Some(Operation::Remote) {
            call::check_caller(self.findings, token, &name, &function, Caller::Renderer);
        } else if tape.says(object - 1, b"callFunction") {
            call::check_caller(self.findings, token, &name, &function, Caller::Agent);
        }
        if slot.has(role::BINDING) && tape.member(object, b"returnType").is_none() {
            binding_type::check_result(self.findings, tape, token, &function, slot);
        }
    }

    fn function(&self, name: &str) -> Option<Function> {
        self.callable()
            .find_map(|vocabulary| vocabulary.function(name.as_bytes()))
            .copied()
    }

    fn expression(&mut self, token: Index, tag: Tag) {
        let (tape, text) = (self.tape, self.tape.str(token));
        let mut parts = SmallVec::<[_; 32]>::new();
        if let Err(malformed) = expression::parse(&text, |part| parts.push(part)) {
            return self.findings.add(Code::BadExpression, token, || {
                bad_expression::describe(tape, token, malformed)
            });
        }
        let errors = self.findings.errors;
        // Each open call, with the names of its arguments so far.
        let mut calls = SmallVec::<[(&str, Option<Function>, SmallVec<[&str; 4]>); 4]>::new();
        for &part in &parts {
            let slot = calls.last().and_then(|(_, function, given)| {
                self.grammar
                    .shapes
                    .table(function.as_ref()?.arguments?)
                    .members
                    .get(given.last()?.as_bytes())
            });
            let slot =
                slot.map_or(Tag::NONE, |slot| slot.tag.without(role::URL)) | (tag & role::UNSHOWN);
            match part {
                // One template is one fault.
                _ if self.findings.errors > errors => return,
                Part::Text(_) => {}
                Part::Quoted(text) if slot.has(role::DATE) => {
                    binding_type::check_date(self.findings, tape, token, text)
                }
                Part::Quoted(_) => {}
                Part::Path(path) => self.bind(token, path.as_bytes(), slot, role::wants(slot)),
                Part::Call(name) => {
                    self.call_in_template(token, name, tag);
                    calls.push((name, self.function(name), SmallVec::new()));
                }
                Part::Argument(name) => {
                    if let Some((.., given)) = calls.last_mut() {
                        given.push(name);
                    }
                }
                Part::EndCall => {
                    if let Some((
                        name,
                        Some(Function {
                            arguments: Some(table),
                            ..
                        }),
                        given,
                    )) = calls.pop()
                    {
                        call::check_arguments(
                            self.findings,
                            tape,
                            token,
                            name,
                            self.grammar.shapes.table(table),
                            &given,
                        );
                    }
                }
            }
        }
        if tag.has(role::URL)
            && self.findings.errors == errors
            && unsafe_url::check_template(self.findings, tape, token, &text)
        {
            let template = self.keep(text.as_bytes());
            self.draft.marks.push(Mark {
                token,
                role: Role::UrlTemplate(template),
            });
            self.draft.facts.composes_urls = true;
        }
    }

    fn call_in_template(&mut self, token: Index, name: &str, tag: Tag) {
        if name == "@index" {
            self.draft.marks.push(Mark {
                token,
                role: Role::RowIndex,
            });
        } else if let Some(function) = self.function(name) {
            call::check_caller(self.findings, token, name, &function, Caller::Renderer);
        } else if !tag.has(role::UNCHECKED)
            && !self.callable().any(|all| all.has_function(name.as_bytes()))
        {
            let known = self
                .callable()
                .flat_map(|all| all.functions.iter().flat_map(|names| names.names()));
            let words = self
                .findings
                .has_room()
                .then(|| unknown_name::function(self.tape, token, name, known));
            self.findings
                .add(Code::UnknownFunction, token, || words.unwrap_or_default());
        }
    }

    /// A plain object where a binding may stand. The schema could not tell whether it is one.
    fn loose_object(&mut self, object: Index, slot: Tag, depth: usize) {
        let (tape, dialect) = (self.tape, self.grammar.dialect);
        let Some(key) = spelling::telling_key(tape, object) else {
            return;
        };
        if tape.says(key, dialect.binding_key().as_bytes()) {
            self.binding(object, slot);
        } else if tape.says(key, dialect.call_key().as_bytes()) {
            self.loose_call(object, slot, depth);
        } else if dialect.uses_at() && !self.draft.facts.version_reported {
            self.findings.add(Code::WrongSpelling, key, || {
                spelling::describe(tape, key, dialect)
            });
        }
    }

    /// A call whose schema says nothing of its arguments. They are read as the basic catalog's would be.
    fn loose_call(&mut self, call: Index, slot: Tag, depth: usize) {
        let tape = self.tape;
        let name = tape
            .string_member(call, b"call")
            .or_else(|| tape.string_member(call, b"@call"));
        let (Some(name), Some(arguments)) = (name, tape.member(call, b"args")) else {
            return;
        };
        for key in tape.keys(arguments) {
            let special = role::ARGUMENTS.iter().find(|(function, argument, _)| {
                tape.says(name, function.as_bytes()) && tape.says(key, argument.as_bytes())
            });
            let url = if role::is_url_name(&tape.bytes(key)) {
                role::URL
            } else {
                Tag::NONE
            };
            let tag = (slot & role::URL.with(role::UNSHOWN)) | url;
            match tape.token(key + 1).kind {
                // The catalog does not check functions by name, so neither are those in a template.
                Kind::String => self.unusual_string(
                    key + 1,
                    special.map_or(tag, |special| tag | special.2 | role::UNCHECKED),
                ),
                Kind::Object if depth < MAX_LOOSE_DEPTH => self.loose_object(
                    key + 1,
                    special.map_or(tag, |special| tag | special.2),
                    depth + 1,
                ),
                _ => {}
            }
        }
    }
}
