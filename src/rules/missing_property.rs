//! A required key that is absent.

use std::borrow::Cow;

use super::{Context, Rule, phrases};
use crate::{
    fault::{
        Code, Edit, Explanation, Ground,
        wording::{Words, misspelt, quote, words},
    },
    json::{Index, Tape},
    protocol::{Arguments, Misfit, Site, intent::MAX_KEYS, synonyms},
    schema::Table,
};

pub struct MissingProperty;

impl Rule for MissingProperty {
    const EXPLANATION: Explanation = Explanation::new(
        "A required key is absent. This is certain when its object closes. It is not reported if an unknown or \
         misplaced key already explains it: each unknown key explains one, and its hint names it.",
        create!(),
        show!(r#"{"id":"root","component":"Text","variant":"h1"}"#),
        hello!(),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        match *misfit {
            Misfit::MissingKey {
                object,
                name,
                table,
            } => context.report(Code::MissingProperty, object, || {
                missing(tape, object, name, table)
            }),
            Misfit::NoType(object) => {
                context.report(Code::MissingProperty, object, || missing_type(tape, object))
            }
            Misfit::KeyGroups {
                object,
                groups,
                has_several: false,
            } => context.report(Code::MissingProperty, object, || {
                let name = Site::name(tape, object);
                words(
                    format!("{name} needs {}.", phrases::key_groups(groups)),
                    "Add one of them.",
                )
            }),
            _ => {}
        }
    }

    fn arguments(context: &mut Context<'_>, arguments: Arguments<'_>) {
        let missing = arguments.unused().find(|(_, slot)| slot.required);
        // An unknown argument is most likely the missing one under another name.
        let Some((name, _)) = missing.filter(|_| arguments.first_unknown().is_none()) else {
            return;
        };
        let tape = context.tape;
        context.report(Code::MissingProperty, arguments.token, || {
            let call = phrases::call_in_template(tape, arguments);
            let name = quote(name);
            words(
                format!("{call} without the required {name}."),
                format!("Add {name}."),
            )
        });
    }
}

/// `table` is the object's, if it has been chosen.
fn missing(tape: Tape<'_>, object: Index, name: &str, table: Option<&Table>) -> Words {
    // Where any key is allowed, one under another name has not been reported.
    let stands_for_it = |key: &Cow<'_, str>| {
        let may_be_any =
            table.is_none_or(|table| !table.others[0].forbidden && !table.declares(key.as_bytes()));
        let is_text_for_child = name == "child" && synonyms::holds_text(key);
        may_be_any
            && !is_text_for_child
            && (synonyms::is_key_for(key, name) || misspelt(key, [name]).is_some())
    };
    let hint = match tape
        .keys(object)
        .take(MAX_KEYS)
        .map(|key| tape.str(key))
        .find(stands_for_it)
    {
        Some(key) => format!(
            "Add {}, in place of {} if that stands for it.",
            quote(name),
            quote(&*key)
        ),
        None => format!("Add {}.", quote(name)),
    };
    let message = match Site::of(tape, object).property() {
        Some(within) => format!("{within} lacks the required {}.", quote(name)),
        None => format!("the required {} is missing.", quote(name)),
    };
    Words {
        key: Some(name.to_owned()),
        ..words(message, hint)
    }
}

/// The words for a component that does not say what type it is.
fn missing_type(tape: Tape<'_>, object: Index) -> Words {
    let is_for_type =
        |&key: &Index| matches!(&*tape.bytes(key), b"type" | b"componentType" | b"kind");
    let mut keys = tape.keys(object).filter(is_for_type).peekable();
    let hint = match keys.peek().copied() {
        Some(key) => format!(
            "Write \"component\" in place of {}.",
            quote(tape.bytes(key))
        ),
        None => {
            "Name its type under \"component\", even when it replaces an earlier one.".to_owned()
        }
    };
    words("the required \"component\" is missing or empty.", hint).offering(keys.map(|key| {
        Edit::Rename {
            object,
            key,
            to: "component".to_owned(),
            ground: Ground::Synonym,
        }
    }))
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_type_under_another_key_is_pointed_out() {
        let answer = concat!(create!(), show!(r#"{"id":"root","type":"Divider"}"#));
        assert_eq!(
            hint(Code::MissingProperty, answer),
            r#"Write "component" in place of "type"."#
        );
    }
}
