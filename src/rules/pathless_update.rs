//! A data update with no path, which replaces all the data. It is judged by what it would destroy.

use std::{borrow::Cow, collections::BTreeSet, hint::cold_path, ops::ControlFlow};

use super::{Context, Rule, Update};
use crate::{
    fault::{
        Code, Edit, Explanation, Severity,
        wording::{Words, list, plain, quote, words},
    },
    json::{Kind, escape_segment},
    protocol::path::{self, Path},
    state::{NodeId, Surface, Value},
};

pub struct PathlessUpdate;

impl Rule for PathlessUpdate {
    const EXPLANATION: Explanation = Explanation::new(
        "An update with no `path` replaces the whole data model. Models leave it out when they mean to add one thing.\n\n\
     | The update | Verdict |\n\
     |---|---|\n\
     | Loses nothing: the first fill, or a full refresh, even with fewer list rows | No fault |\n\
     | Has an array or a scalar as its value | Error |\n\
     | Blanks a binding that resolves now (other than within a template's rows) | Error |\n\
     | Lacks a path that an input has shown in an earlier turn, where the user may have typed | Error |\n\
     | Drops a top-level key written in this turn, bound yet or not | Error |\n\
     | Drops only unbound data from earlier turns | Warning |\n\
     | Says `\"path\":\"/\"`, or is v0.8 | Warning if it blanks a binding, else no fault |",
        concat!(
            create!(),
            show!(r#"{"id":"root","component":"Text","text":{"path":"/tide"}}"#),
            fill!(r#""value":{"tide":"High","wind":"Calm"}"#)
        ),
        fill!(r#""value":{"wind":"Fresh"}"#),
        fill!(r#""path":"/wind","value":"Fresh""#),
    );

    fn update(context: &mut Context<'_>, surface: &mut Surface, update: &Update<'_>) {
        if !path::is_top(&update.write.path) {
            return;
        }
        let token = context.envelope.body;
        let is_explicit = update.write.is_explicit;
        let new = update
            .value
            .filter(|value| value.kind() != Kind::Null)
            .unwrap_or_else(Value::empty);
        if !is_explicit && new.kind() != Kind::Object {
            return context.report(Code::PathlessUpdate, token, || {
                let noun = new.kind().noun();
                let message =
                    format!("with no \"path\", this replaces the whole data model with {noun}.");
                words(message, add_a_path(surface, new))
            });
        }
        if surface.inputs().is_empty() && new.covers(surface.data().root()) {
            return;
        }
        cold_path();
        let blanked = Blanked::find(surface, new, true, COUNTED);
        let Some(severity) = severity(surface, update, new, &blanked) else {
            return;
        };
        context.report_as(Code::PathlessUpdate, severity, token, || {
            let can_split = !is_explicit && can_split(surface, new, &blanked);
            describe(surface, new, is_explicit, &blanked)
                .offering(can_split.then_some(Edit::SplitWrite))
        });
        // If the update goes through, this fault is why those bindings do not resolve.
        if context.findings.errors == 0 {
            // The inputs stay the same all through a turn, so they are noted only once.
            let with_inputs = !std::mem::replace(&mut surface.notes_mut().has_inputs, true);
            for path in Blanked::find(surface, new, with_inputs, usize::MAX).paths {
                surface.notes_mut().add_path(&path);
            }
        }
    }
}

/// The most names that a fault lists, and the most that it counts.
const LISTED: usize = 3;
const COUNTED: usize = 100;
/// The most messages that repair makes of one update.
const MAX_SPLIT: usize = 64;

/// The paths that resolve now and would not after an update, and the components bound to them.
#[derive(Default)]
struct Blanked {
    paths: BTreeSet<Path>,
    nodes: BTreeSet<NodeId>,
}

impl Blanked {
    /// Stops at `most` of either.
    fn find(surface: &mut Surface, new: Value<'_>, with_inputs: bool, most: usize) -> Self {
        let mut blanked = Self::default();
        _ = surface.screen().each_blanked(new, with_inputs, |bindings| {
            for binding in bindings {
                blanked.paths.insert(binding.absolute_path());
                blanked.nodes.insert(binding.component().node);
                if blanked.count() >= most {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        });
        blanked
    }

    fn count(&self) -> usize {
        self.paths.len().max(self.nodes.len())
    }
}

/// The top-level members that `new` lacks.
fn dropped<'a>(
    surface: &'a Surface,
    new: Value<'a>,
) -> impl Iterator<Item = (Cow<'a, [u8]>, Value<'a>)> {
    let entries = surface.data().root().entries();
    entries.filter(move |(key, _)| new.child(key).is_none())
}

fn severity(
    surface: &Surface,
    update: &Update<'_>,
    new: Value<'_>,
    blanked: &Blanked,
) -> Option<Severity> {
    let blanks = blanked.count() > 0;
    if update.write.is_explicit {
        return blanks.then_some(Severity::Warning);
    }
    if blanks || dropped(surface, new).any(|(_, value)| value.turn() == update.turn) {
        return Some(Severity::Error);
    }
    dropped(surface, new).next().map(|_| Severity::Warning)
}

fn describe(surface: &Surface, new: Value<'_>, is_explicit: bool, blanked: &Blanked) -> Words {
    let is_many = blanked.count() >= COUNTED;
    let lost: Vec<_> = if is_many || blanked.paths.is_empty() {
        let keys = dropped(surface, new).take(COUNTED);
        keys.map(|(key, _)| format!("/{}", plain(key, 32)))
            .collect()
    } else {
        blanked.paths.iter().map(|path| plain(path, 32)).collect()
    };
    let lost = match lost.len() {
        0 => "what is bound".to_owned(),
        COUNTED.. => format!("{} and many more", lost[..LISTED].join(", ")),
        _ => list(&lost, "and", LISTED),
    };
    let name = |&node: &NodeId| format!("\"{}\"", plain(surface.graph().name(node), 24));
    let names = || {
        list(
            &Vec::from_iter(blanked.nodes.iter().map(name)),
            "and",
            LISTED,
        )
    };
    let effect = match blanked.nodes.len() {
        _ if is_many => ", so much of the screen goes blank".to_owned(),
        0 => String::new(),
        1 => format!(", so {} goes blank", names()),
        _ => format!(", so {} go blank", names()),
    };
    let cause = if is_explicit {
        "this replaces the whole data model"
    } else {
        "with no \"path\", this replaces all data"
    };
    words(
        format!("{cause} and loses {lost}{effect}."),
        add_a_path(surface, new),
    )
}

/// Whether each top-level key can be written at its own path with no loss, and can mean nothing else.
fn can_split(surface: &Surface, new: Value<'_>, blanked: &Blanked) -> bool {
    let old = surface.data().root();
    let loses_nothing = |(key, value): (Cow<'_, [u8]>, Value<'_>)| {
        let is_refresh = |old: Value<'_>| {
            value.covers(old) || (value.kind(), old.kind()) == (Kind::Array, Kind::Array)
        };
        !key.is_empty() && value.kind() != Kind::Null && old.child(&key).is_none_or(is_refresh)
    };
    let is_under_new = |path: &Path| {
        let first = path::segments(path).next();
        first.is_some_and(|key| new.child(&key).is_some())
    };
    (1..=MAX_SPLIT).contains(&new.entries().take(MAX_SPLIT + 1).count())
        && new.entries().all(loses_nothing)
        && blanked.count() < COUNTED
        && !blanked.paths.iter().any(is_under_new)
        && alike(old, new).next().is_none()
}

/// The top-level members whose new contents the value may be: of the same kind, with a key in common.
fn alike<'a>(old: Value<'a>, new: Value<'a>) -> impl Iterator<Item = (Cow<'a, [u8]>, Value<'a>)> {
    let is_like = move |value: Value<'_>| match new.kind() {
        Kind::Object => {
            value.kind() == Kind::Object
                && new
                    .entries()
                    .take(16)
                    .any(|(key, _)| value.child(&key).is_some() && old.child(&key).is_none())
        }
        kind => value.kind() == kind,
    };
    old.entries()
        .take(256)
        .filter(move |(_, value)| is_like(*value))
}

/// The hint, with the path that was most likely meant.
fn add_a_path(surface: &Surface, new: Value<'_>) -> String {
    let old = surface.data().root();
    let mut alike = alike(old, new);
    let step = |key: &[u8]| format!("/{}", escape_segment(&String::from_utf8_lossy(key)));
    let (mut path, mut old): (_, Value<'_>) = match (alike.next(), alike.next()) {
        (Some((key, value)), None) if value.kind() != Kind::Object || new.covers(value) => {
            return format!("Add \"path\":{}.", quote(step(&key)));
        }
        (Some((key, value)), None) => (step(&key), value),
        _ => (String::new(), old),
    };
    // The path must go deep enough that writing to it loses nothing.
    let mut new = new;
    let mut is_alone = true;
    while let Some((key, value)) = new.entries().next().filter(|_| new.kind() == Kind::Object) {
        path += &step(&key);
        is_alone &= new.entries().nth(1).is_none();
        match old
            .child(&key)
            .filter(|old| old.kind() == Kind::Object && value.kind() == Kind::Object)
        {
            Some(inner) if value.entries().next().is_some() && !value.covers(inner) => {
                old = inner;
                new = value;
            }
            _ if is_alone => {
                return format!(
                    "Write \"path\":{} and send only that key's value.",
                    quote(path)
                );
            }
            _ => {
                return format!(
                    "Send one update for each key, such as \"path\":{}, or send all the data.",
                    quote(path)
                );
            }
        }
    }
    "Add the \"path\" that this value belongs at.".to_owned()
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_full_refresh_may_be_pathless() {
        let answer = concat!(
            screen!(),
            fill!(r#""value":{"tide":1}"#),
            fill!(r#""value":{"tide":2}"#)
        );
        assert_eq!(faults(answer), []);
    }

    #[test]
    fn the_hint_gives_the_path_that_was_meant() {
        let answer = concat!(
            screen!(),
            fill!(r#""value":{"tide":1}"#),
            fill!(r#""value":{"wind":2}"#)
        );
        assert!(hint(Code::PathlessUpdate, answer).starts_with(r#"Write "path":"/wind""#));
    }
}
