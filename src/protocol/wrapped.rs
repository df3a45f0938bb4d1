//! v0.8's objects that hold one of several forms of a value. Its schema lets them hold none, or two lists of children,
//! and the official processor throws on that.

use super::{Listener, Misfit, lowering::Lowering};
use crate::json::Index;

/// An object for a literal or a path has closed with nothing in it.
#[cold]
pub(super) fn empty_value(host: &mut Lowering<'_, impl Listener>, object: Index) {
    let Some(literal) = needed_literal(host, object) else {
        return;
    };
    refuse(host, object, [literal, "path"], false);
}

/// An object for a list of children or a template has closed.
#[inline(never)]
pub(super) fn children(host: &mut Lowering<'_, impl Listener>, object: Index) {
    const FORMS: [&str; 2] = ["explicitList", "template"];
    let tape = host.tape;
    let is_empty = tape.keys(object).next().is_none();
    let has = |key: &&str| tape.member(object, key.as_bytes()).is_some();
    if is_empty || (tape.keys(object).nth(1).is_some() && FORMS.iter().all(has)) {
        refuse(host, object, FORMS, !is_empty);
    }
}

fn refuse(host: &mut Lowering<'_, impl Listener>, object: Index, keys: [&str; 2], has_both: bool) {
    host.misfit(Misfit::KeyGroups {
        object,
        groups: &keys.map(|key| vec![key.into()]),
        has_several: has_both,
    });
}

/// The key of the literal that an object takes, if its component cannot be drawn without the value.
fn needed_literal(host: &Lowering<'_, impl Listener>, object: Index) -> Option<&'static str> {
    let tape = host.tape;
    let component = &host.progress.component;
    let type_name = component.type_name.filter(|_| component.is_open())?;
    let key = object - 1;
    if !tape.keys(type_name + 1).any(|own| own == key) {
        let is_tab_title = tape.says(type_name, b"Tabs") && tape.says(key, b"title");
        return is_tab_title.then_some("literalString");
    }
    let tables = host
        .grammar
        .tables_of(&tape.str(type_name), component.vocabulary);
    let slot = tables.first()?.members.get(&tape.bytes(key))?;
    let shapes = &host.grammar.shapes;
    let forms = *shapes.branches(shapes.shape(slot.shape).object).first()?;
    // Where a list is wanted, none is an empty one.
    let mut literals = ["literalString", "literalNumber", "literalBoolean"].into_iter();
    literals.find(|literal| slot.required && forms.declares(literal.as_bytes()))
}
