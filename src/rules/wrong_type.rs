//! A value of a JSON type that its property does not take.

use super::{
    Context, Rule,
    phrases::{broken_keyword, object_form, shown},
    readings,
};
use crate::{
    catalog::{Grammar, role},
    dialect::{Dialect, Operation},
    fault::{
        Code, Explanation,
        wording::{Words, words},
    },
    json::{Index, Kind, Tape},
    protocol::{Misfit, Site},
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
                    let edits =
                        readings::of_value(tape, token, &grammar.shapes, shape, tag, is_data);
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
