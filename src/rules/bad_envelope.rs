//! An outer object that lacks the one key that says what the message does, or has others.

use super::{Context, Flawed, Rule};
use crate::{
    dialect::{Dialect, MessageKind, Operation, WRAPPER_KEYS},
    fault::{
        Code, Edit, Explanation,
        wording::{Words, list, nearest, quote, words},
    },
    frame::Flaw,
    json::Index,
    protocol::Misfit,
};

pub struct BadEnvelope;

impl Rule for BadEnvelope {
    const EXPLANATION: Explanation = Explanation::new(
        "The object is not a message: it has no kind, two kinds, an unknown kind or an unknown key. Often it is a \
         component that was sent bare. The same goes for an item such as `null` in a list of messages, and for an \
         operation beside a wrapper's list.",
        create!(),
        "{\"id\":\"root\",\"component\":\"Text\",\"text\":\"Hello\"}\n",
        hello!(),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        Some(match flawed.flaw {
            Flaw::NotAMessage => words(
                "This item of the list is not a message.",
                "Write each message as an object, not in quotes, and put nothing else in the list.",
            ),
            Flaw::BesideList => words(
                "This member stands beside the list of messages, where no renderer reads it.",
                "Write each operation as a message of its own, inside the list.",
            ),
            Flaw::Headless => words(
                "A message's kind and body stand here, but no message starts before them.",
                "Write each message as a JSON object that starts a line.",
            ),
            _ => return None,
        })
    }

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        let dialect = context.dialect();
        match *misfit {
            Misfit::NoKind => context.report(Code::BadEnvelope, 0, || no_kind(dialect)),
            Misfit::EnvelopeKey(key, kind) => context.report(Code::BadEnvelope, key, || {
                let name = tape.str(key);
                bad_key(&name, kind, dialect).offering(kind.map(|kind| reading(key, &name, kind)))
            }),
            _ => {}
        }
    }
}

/// What a key beside a message's kind may have been meant as.
fn reading(key: Index, name: &str, kind: &MessageKind) -> Edit {
    match MessageKind::named(name.as_bytes()) {
        Some(_) => Edit::SplitKinds,
        None => Edit::MoveIn {
            object: 0,
            key,
            holder: kind.name.to_owned(),
            to: name.to_owned(),
        },
    }
}

fn no_kind(dialect: Dialect) -> Words {
    words(
        "The object has no key that says what the message does.",
        use_a_kind(dialect),
    )
}

/// The words for a key that the envelope does not allow. `first` is the message's kind, if it has one.
fn bad_key(key: &str, first: Option<&MessageKind>, dialect: Dialect) -> Words {
    let name_of = |operation| dialect.kind_for(operation);
    match (MessageKind::named(key.as_bytes()), first) {
        (Some(kind), _) if !kind.dialects.contains(&dialect) => {
            let same = name_of(if kind.operation == Operation::Begin {
                Operation::Create
            } else {
                kind.operation
            });
            let hint = same.map_or_else(
                || use_a_kind(dialect),
                |name| format!("Use {name}, in the form that {dialect} gives it."),
            );
            words(
                format!("{} is not a kind of message in {dialect}.", quote(key)),
                hint,
            )
        }
        (Some(kind), Some(first)) => words(
            format!("One message holds both {} and {}.", first.name, kind.name),
            "Send each in a message of its own.",
        ),
        (_, None) if matches!(key, "id" | "component") => words(
            "A component stands where a message should.",
            format!(
                "Put it in the \"components\" of an {} message.",
                name_of(Operation::Components).unwrap_or_default()
            ),
        ),
        (_, None)
            if matches!(
                key,
                "surfaceId" | "catalogId" | "components" | "path" | "value"
            ) =>
        {
            words(
                format!("{} is not a key of the envelope.", quote(key)),
                "Move it inside the object under the message's kind.",
            )
        }
        (_, Some(first)) if WRAPPER_KEYS.contains(&key) => words(
            format!(
                "{} stands beside the list under {}.",
                first.name,
                quote(key)
            ),
            "Write each operation as a message of its own, inside the list.",
        ),
        (_, Some(first)) => words(
            format!("{} is not a key of the envelope.", quote(key)),
            format!("Remove it, or move it inside {}.", first.name),
        ),
        (_, None) => {
            let near = nearest(key, dialect.kinds().map(|kind| kind.name));
            let hint = near.map_or_else(
                || use_a_kind(dialect) + " If it is no message, leave it out.",
                |name| format!("Did you mean \"{name}\"?"),
            );
            words(format!("{} is not a kind of message.", quote(key)), hint)
        }
    }
}

fn use_a_kind(dialect: Dialect) -> String {
    let kinds: Vec<_> = dialect.kinds().map(|kind| kind.name).collect();
    format!(
        "Give it exactly one of {}.",
        list(&kinds, "or", kinds.len())
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_misspelt_kind_is_put_right() {
        let answer = r#"{"version":"v0.9","deleteSurfaces":{"surfaceId":"s"}}"#;
        assert_eq!(
            hint(Code::BadEnvelope, answer),
            r#"Did you mean "deleteSurface"?"#
        );
    }
}
