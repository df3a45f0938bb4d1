//! A key that the schema does not allow.

use super::{Context, Rule, phrases, readings, unsafe_key};
use crate::{
    catalog::role,
    fault::{
        Code, Explanation, Severity,
        wording::{Words, list, misspelt, nearest, quote, suggest, words},
    },
    protocol::{
        Arguments, Key, KeyPlace, Misfit, Site,
        intent::{Intent, Member, UnknownKey, is_wrapper},
        spelling, synonyms,
    },
    schema::Table,
};

pub struct UnknownProperty;

impl Rule for UnknownProperty {
    const EXPLANATION: Explanation = Explanation::new(
        "The schema does not allow this key here. If it is another name for a key that the object has not had, such as \
         `src` for `url`, the hint is the rename, and the same slip in later items of a list is not reported again. Where \
         a catalog leaves a component open, a key that it does not declare is only a warning. On 1.0, no value \
         in a component may have a key with one @, other than `@path` and `@call`.",
        create!(),
        show!(r#"{"id":"root","component":"Text","text":"Hello","color":"blue"}"#),
        hello!(),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        if let Misfit::Key(key, intent) = *misfit
            && !intent.is_misplaced()
        {
            context.report(Code::UnknownProperty, key.key, || {
                describe(key, intent).offering(readings::of_key(key))
            });
        }
    }

    #[inline(always)]
    fn key(context: &mut Context<'_>, key: Key<'_>) {
        if key.may_be_reserved && is_reserved(&key.name()) {
            context.report(Code::UnknownProperty, key.token, || {
                reserved(&key.tape.str(key.index))
            });
        }
        if let KeyPlace::Undeclared(table) = key.place
            && table.tag.has(role::OPEN)
        {
            let is_reported = context.findings.is_on(Code::UnsafeKey) && unsafe_key::is_unsafe(key);
            if !is_reported {
                context.report_as(Code::UnknownProperty, Severity::Warning, key.token, || {
                    undeclared(&key.tape.str(key.index), table)
                });
            }
        }
    }

    fn arguments(context: &mut Context<'_>, arguments: Arguments<'_>) {
        let Some(unknown) = arguments.first_unknown() else {
            return;
        };
        let tape = context.tape;
        context.report(Code::UnknownProperty, arguments.token, || {
            let all: Vec<_> = arguments
                .table
                .legal()
                .map(|(name, _)| quote(name))
                .collect();
            let hint = match nearest(unknown, arguments.unused().map(|(name, _)| name)) {
                Some(near) => format!("Did you mean {}?", quote(near)),
                None if all.is_empty() => "It takes no arguments.".to_owned(),
                None => format!("Its arguments are named {}.", list(&all, "and", 12)),
            };
            let call = phrases::call_in_template(tape, arguments);
            words(
                format!(
                    "{call} with {}, which is not one of its arguments.",
                    quote(unknown)
                ),
                hint,
            )
        });
    }
}

fn describe(key: &UnknownKey<'_>, intent: &Intent<'_>) -> Words {
    let written = key.tape.str(key.key);
    let name = quote(&*written);
    let message = match Site::of(key.tape, key.object()).property() {
        Some(within) => format!("{name} is not a property of {within}."),
        None => format!("{name} is not a known property."),
    };
    let in_each = if key.list().is_some() {
        " The same goes for every item."
    } else {
        ""
    };
    let hint = match intent {
        Intent::Misspelt(near) => format!("Did you mean {}?{in_each}", quote(near)),
        Intent::Renamed(members) => rename(key, &written, members) + in_each,
        Intent::RenamedInside { holder, meant } if meant.0 == "context" => format!(
            "Move it into {}, as the \"context\" beside the event's \"name\".",
            quote(holder)
        ),
        Intent::RenamedInside { holder, meant } => format!(
            "Write {}:{{{}:…}} in its place.{}",
            quote(holder),
            quote(meant.0),
            takes(key, *meant)
        ),
        Intent::Invented(_) if key.is_old_wrapper() => {
            "That wrapper is from v0.8: write the value itself.".to_owned()
        }
        Intent::Invented(required) if !required.is_empty() => {
            let required = list(&required.iter().map(quote).collect::<Vec<_>>(), "and", 8);
            format!(
                "This object needs {required}. Rename {name} if it stands for that, and otherwise leave it out."
            )
        }
        Intent::Invented(_) if key.is_beside_type() => {
            "Remove it. Only the type's name goes here.".to_owned()
        }
        _ => instead(&written, key.table),
    };
    words(message, hint)
}

fn rename(key: &UnknownKey<'_>, written: &str, members: &[Member<'_>]) -> String {
    let names: Vec<_> = members.iter().map(|(meant, _)| quote(meant)).collect();
    let names = list(&names, "or", 6);
    let rename = format!(
        "Did you mean {names}? Write it in place of {}.",
        quote(written)
    );
    match members {
        [(_, slot)] if slot.tag.has(role::CHILD) && synonyms::holds_text(written) => {
            let mut vocabularies = key.grammar.vocabularies.iter();
            let has_text = vocabularies.any(|all| all.components.get(b"Text").is_some());
            let shown_by = if has_text {
                "a Text component"
            } else {
                "a component"
            };
            format!(
                "Send the text as {shown_by} of its own, and make that a child: {names} takes an id, not text."
            )
        }
        [only] => rename + &takes(key, *only),
        _ => rename,
    }
}

/// A further sentence on a key's value, unless plain text will do.
fn takes(key: &UnknownKey<'_>, (_, slot): Member<'_>) -> String {
    let form = phrases::form(&key.grammar.shapes, slot);
    form.map(|form| format!(" It takes {form}."))
        .unwrap_or_default()
}

/// The hint for a key that stands for no other.
fn instead(key: &str, table: &Table) -> String {
    let is_listed =
        |name: &&str| !matches!(*name, "id" | "component") && !role::is_legacy_key(table, name);
    let legal: Vec<_> = table
        .legal()
        .map(|(name, _)| name)
        .filter(is_listed)
        .collect();
    match key {
        "explicitList" if is_wrapper(key, table) => {
            "That wrapper is from v0.8: write the list itself.".to_owned()
        }
        "event" if is_wrapper(key, table) => {
            r#"Write the event's "name" here, with no "event" around it."#.to_owned()
        }
        "value" | "literal" if is_wrapper(key, table) => {
            "Write the value itself, with no object around it.".to_owned()
        }
        _ if is_wrapper(key, table) => {
            "Drop that wrapper, and write what it holds in its place.".to_owned()
        }
        "components" | "dataModel" if table.tag.has(role::BODY) => {
            "Send that in an update of its own.".to_owned()
        }
        _ if legal.is_empty() => "Remove it.".to_owned(),
        _ => format!(
            "Remove it. The properties here are {}.",
            list(&legal, "and", 24)
        ),
    }
}

/// Whether 1.0 keeps a key for itself and gives it no meaning in a value.
fn is_reserved(key: &[u8]) -> bool {
    key.starts_with(b"@") && !key.starts_with(b"@@") && spelling::other(key).is_none()
}

fn reserved(key: &str) -> Words {
    words(
        format!(
            "{} starts with one @, which is kept for the protocol.",
            quote(key)
        ),
        format!(
            "Rename it, or write {} to mean that key.",
            quote(format!("@{key}"))
        ),
    )
}

/// The words for a key that an open component allows and does not declare.
fn undeclared(key: &str, table: &Table) -> Words {
    let hint = misspelt(key, table.legal().map(|(name, _)| name))
        .map_or_else(|| instead(key, table), |near| suggest(key, [near]));
    words(
        format!(
            "{} is not a property that the catalog declares.",
            quote(key)
        ),
        hint,
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn another_name_for_a_required_key_is_one_fault() {
        let answer = concat!(
            create!(),
            show!(r#"{"id":"root","component":"Image","src":"https://example.com/a.png"}"#)
        );
        assert!(hint(Code::UnknownProperty, answer).starts_with(r#"Did you mean "url"?"#));
    }
}
