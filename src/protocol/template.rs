//! The bindings and calls within a `formatString` template.

use smallvec::SmallVec;

use super::{
    Arguments, Call, Fact, Link, Listener, Misfit, Text, TextRole,
    expression::{self, Part},
    lowering::Lowering,
    place, property, url,
};
use crate::{
    catalog::{Caller, role},
    json::{Index, Name},
    schema::{Table, Tag},
};

/// A call whose arguments are being read.
struct OpenCall<'a> {
    name: &'a str,
    /// The table of its arguments, if that is known.
    table: Option<&'a Table>,
    given: SmallVec<&'a str, 4>,
}

impl OpenCall<'_> {
    /// The roles of the argument that is being read.
    fn slot(&self) -> Option<Tag> {
        let slot = self.table?.members.get(self.given.last()?.as_bytes())?;
        Some(slot.tag.without(role::URL))
    }
}

/// Lowers the template in the string at a token, whose slot has these tags.
pub(super) fn lower(host: &mut Lowering<'_, impl Listener>, token: Index, tag: Tag) {
    let text = host.tape.str(token);
    let mut parts = SmallVec::<_, 32>::new();
    if let Err(malformed) = expression::parse(&text, |part| parts.push(part)) {
        return host.misfit(Misfit::Template(token, malformed));
    }
    let errors = host.errors();
    let mut calls = SmallVec::<OpenCall<'_>, 4>::new();
    for &part in &parts {
        let slot =
            || calls.last().and_then(OpenCall::slot).unwrap_or_default() | (tag & role::UNSHOWN);
        match part {
            Part::Quoted(date) if slot().has(role::DATE) => {
                host.fact(Fact::Text(Text {
                    token,
                    role: TextRole::Date(date),
                }));
            }
            Part::Text(_) | Part::Quoted(_) => {}
            Part::Path(path) => property::bind(host, token, Name::of(path.as_bytes()), slot()),
            Part::Call(name) => {
                let table = begin_call(host, token, name, tag);
                calls.push(OpenCall {
                    name,
                    table,
                    given: SmallVec::new(),
                });
            }
            Part::Argument(name) => {
                if let Some(call) = calls.last_mut() {
                    call.given.push(name);
                }
            }
            Part::EndCall => {
                if let Some(OpenCall {
                    name,
                    table: Some(table),
                    given,
                }) = calls.pop()
                {
                    host.fact(Fact::Arguments(Arguments {
                        token,
                        function: name,
                        table,
                        given: &given,
                    }));
                }
            }
        }
        // One template is one fault.
        if host.errors() > errors {
            return;
        }
    }
    if tag.has(role::URL) {
        host.fact(Fact::Text(Text {
            token,
            role: TextRole::UrlTemplate,
        }));
        if url::depends_on_data(&text) {
            property::link(host, token, Link::UrlTemplate(text.as_bytes()));
        }
    }
}

/// Gives the table of the function's arguments, if that is known.
fn begin_call<'a>(
    host: &mut Lowering<'a, impl Listener>,
    token: Index,
    name: &str,
    tag: Tag,
) -> Option<&'a Table> {
    if name == expression::ROW_INDEX {
        property::link(host, token, Link::RowIndex);
        return None;
    }
    if let Some(function) = place::callable(host).find_map(|all| all.function(name.as_bytes())) {
        let caller = Some(Caller::Renderer);
        host.fact(Fact::Call(Call {
            token,
            name: name.as_bytes(),
            function,
            caller,
            wanted: None,
        }));
        return function
            .arguments
            .map(|table| host.grammar.shapes.table(table));
    }
    if !tag.has(role::UNCHECKED)
        && !place::callable(host).any(|all| all.has_function(name.as_bytes()))
    {
        let listed = place::callable(host).flat_map(|all| &all.functions);
        let known: Vec<_> = listed.flat_map(|functions| functions.names()).collect();
        host.misfit(Misfit::UnknownFunction {
            token,
            name,
            known: &known,
        });
    }
    None
}
