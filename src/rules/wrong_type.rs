//! A value of a JSON type that its property does not take.

use super::{
    Context, Rule,
    phrases::{broken_keyword, object_form, shown},
};
use crate::{
    catalog::{Grammar, role},
    dialect::{Dialect, Operation},
    fault::{
        Code, Edit, Explanation,
        wording::{Words, words},
    },
    json::{Index, Kind, Tape},
    protocol::{Misfit, Site, intent::is_literal_wrapper},
    schema::{Check, Kinds, Shape, Tag},
};

pub struct WrongType;

impl Rule for WrongType {
    const EXPLANATION: Explanation = Explanation::new(
        "The value is of a JSON type that the property does not take. Nothing is coerced.",
        create!(),
        show!(r#"{"id":"root","component":"Text","text":7}"#),
        show!(r#"{"id":"root","component":"Text","text":"7"}"#),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let Context { tape, grammar, .. } = *context;
        let dialect = context.dialect();
        let code = Code::WrongType;
        match *misfit {
            Misfit::Kind(token, shape, tag) => {
                let is_data = context.does(Operation::Data);
                context.report(code, token, || {
                    let edits = readings(tape, token, grammar, shape, tag, is_data);
                    wrong_kind(tape, token, grammar, shape, tag).offering(edits)
                })
            }
            Misfit::BranchKind(token, kinds) => context.report(code, token, || {
                wrong_type(tape, token, kinds, Tag::NONE, dialect)
            }),
            Misfit::TypeForm(token, kinds) => {
                context.report(code, token, || wrong_type_name(tape, token, kinds, dialect))
            }
            Misfit::Result(token) => context.report(code, token, || wrong_return(tape, token)),
            Misfit::Check(token, check @ Check::Integer { .. }) => {
                context.report(code, token, || broken_keyword(tape, token, check))
            }
            _ => {}
        }
    }
}

fn wrong_type(tape: Tape<'_>, token: Index, kinds: Kinds, tag: Tag, dialect: Dialect) -> Words {
    let name = Site::name(tape, token);
    let found = tape.token(token).kind;
    let literal = if tag.has(role::BINDING) && !dialect.wraps_values() {
        Kinds(kinds.0 & role::wants(tag).0)
    } else {
        kinds
    };
    let binding = format!("{{\"{}\":\"/…\"}}", dialect.binding_key());
    let hint = match found {
        _ if kinds == Kinds::NONE => {
            return words(format!("{name} can have no value here."), "Remove it.");
        }
        Kind::Object if tag.has(role::CHILD) => {
            "Write the child's id here, and send the child as a component of its own.".to_owned()
        }
        Kind::Null => "Leave it out instead of writing null.".to_owned(),
        Kind::Number | Kind::True | Kind::False if kinds.has(Kind::String) => {
            format!("Write \"{}\", in quotes.", shown(tape, token))
        }
        _ if tag.has(role::BINDING) && kinds == Kinds::NONE.with(Kind::Object) => {
            format!("Write a binding, {binding}.")
        }
        _ if tag.has(role::BINDING) => {
            format!("Write {}, or a binding such as {binding}.", literal.nouns())
        }
        _ => format!("Write {}.", kinds.nouns()),
    };
    let wanted = if literal == Kinds::NONE {
        kinds
    } else {
        literal
    };
    words(
        format!("{name} must be {}, not {}.", wanted.nouns(), found.noun()),
        hint,
    )
}

/// [`wrong_type`], with a hint that shows the object if only an object will do.
fn wrong_kind(tape: Tape<'_>, token: Index, grammar: &Grammar, shape: &Shape, tag: Tag) -> Words {
    let mut words = wrong_type(tape, token, shape.kinds, tag, grammar.dialect);
    let found = tape.token(token).kind;
    if found != Kind::Null
        && let Some(form) = object_form(&grammar.shapes, shape, Some(found))
    {
        words.hint = format!("Write {form}.");
    }
    words
}

/// What a value of the wrong type may have been meant as.
fn readings(
    tape: Tape<'_>,
    value: Index,
    grammar: &Grammar,
    shape: &Shape,
    tag: Tag,
    is_data: bool,
) -> Vec<Edit> {
    let kind = tape.token(value).kind;
    let key = value.checked_sub(1);
    let key = key.filter(|&key| tape.kind(key) == Some(Kind::Key));
    if kind == Kind::Null {
        // Without its path or its value, a data update would wipe or delete.
        return Vec::from_iter(key.filter(|_| !is_data).map(|key| Edit::Remove { key }));
    }
    if kind == Kind::String {
        let is_list = key.is_some_and(|key| tape.says(key, b"components"));
        if is_list || tag.has(role::COMPONENT) {
            return vec![Edit::Unquote { value }];
        }
        // It may as well be a binding that has lost its wrapper.
        if looks_like_a_path(&tape.bytes(value)) {
            return Vec::new();
        }
    }
    let shapes = &grammar.shapes;
    let tables = shapes.branches(shape.object);
    let members = tables.iter().flat_map(|table| table.legal());
    members
        .filter(|(key, slot)| is_literal_wrapper(key) && shapes.shape(slot.shape).kinds.has(kind))
        .map(|(key, _)| Edit::Wrap {
            value,
            key: key.to_owned(),
        })
        .collect()
}

fn looks_like_a_path(text: &[u8]) -> bool {
    let is_in_path = |byte: &u8| !b" .".contains(byte);
    text.len() > 1 && text.starts_with(b"/") && text.iter().all(is_in_path)
}

/// A call whose function returns what the property cannot use.
fn wrong_return(tape: Tape<'_>, token: Index) -> Words {
    words(
        format!(
            "{} cannot use what this function returns.",
            Site::holder(tape, token)
        ),
        "Call a function whose result suits the property.",
    )
}

/// A component whose type is written as another dialect writes it, or as none does.
fn wrong_type_name(tape: Tape<'_>, token: Index, kinds: Kinds, dialect: Dialect) -> Words {
    let hint = match (dialect.wraps_values(), tape.token(token).kind) {
        (true, Kind::String) => {
            format!(
                r#"Write "component":{{{}:{{…}}}}, with the properties inside."#,
                shown(tape, token)
            )
        }
        (true, _) => {
            "Write an object whose one key is the type's name, with the properties inside."
                .to_owned()
        }
        _ => r#"Write only the type's name under "component", with the properties beside it."#
            .to_owned(),
    };
    words(
        wrong_type(tape, token, kinds, Tag::NONE, dialect).message,
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_number_for_text_is_shown_in_quotes() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":7}"#)
        );
        assert_eq!(hint(Code::WrongType, answer), r#"Write "7", in quotes."#);
    }
}
