//! A data update with no path, which replaces the whole data model. It is judged by what it would destroy.

use super::{Explanation, Findings};
use crate::{
    dialect::Dialect,
    fault::{
        Code, Severity,
        wording::{list, plain, quote, words},
    },
    json::{Index, Kind, Tape, escape_segment},
    surface::{Path, PathSet, Surface, Value, path, walk},
};

pub const EXPLANATION: Explanation = Explanation::new(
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

/// The most names that a fault lists, and the most that it counts.
const LISTED: usize = 3;
const COUNTED: usize = 100;

/// An update that replaces the whole data model.
pub struct Replacement<'a> {
    pub token: Index,
    pub value: Value<'a>,
    /// Whether it says that it means to.
    pub meant: bool,
    pub turn: u64,
}

/// Gives the paths of the bindings that go blank.
pub fn check(findings: &mut Findings, surface: &Surface, update: &Replacement<'_>) -> Vec<Path> {
    let (old, new) = (surface.data.root(), update.value);
    if !update.meant && new.kind() != Kind::Object {
        findings.add(Code::PathlessUpdate, update.token, || {
            let message = format!(
                "with no \"path\", this replaces the whole data model with {}.",
                new.kind().noun()
            );
            words(message, add_a_path(surface, new))
        });
        return Vec::new();
    }
    if surface.inputs.is_empty() && new.covers(old) {
        return Vec::new();
    }
    let (blanked, components) = blanked(surface, new);
    let dropped = || old.entries().filter(|(key, _)| new.child(key).is_none());
    let severity = match update.meant {
        true if blanked.is_empty() => return blanked,
        true => Severity::Warning,
        false if !blanked.is_empty() || dropped().any(|(_, value)| value.turn() == update.turn) => {
            Severity::Error
        }
        false if dropped().next().is_some() => Severity::Warning,
        false => return blanked,
    };
    findings.add_as(Code::PathlessUpdate, severity, update.token, || {
        let is_many = blanked.len().max(components.len()) >= COUNTED;
        let mut lost: Vec<_> = blanked
            .iter()
            .filter(|_| !is_many)
            .map(|path| plain(path, 32))
            .collect();
        if lost.is_empty() {
            lost.extend(
                dropped()
                    .take(COUNTED)
                    .map(|(key, _)| format!("/{}", plain(key, 32))),
            );
        }
        let lost = match lost.len() {
            0 => "what is bound".to_owned(),
            COUNTED.. => format!("{} and many more", lost[..LISTED].join(", ")),
            _ => list(&lost, "and", LISTED),
        };
        let cause = if update.meant {
            "this replaces the whole data model"
        } else {
            "with no \"path\", this replaces all data"
        };
        let effect = match components.len() {
            _ if is_many => ", so much of the screen goes blank".to_owned(),
            0 => String::new(),
            1 => format!(", so {} goes blank", components[0]),
            _ => format!(", so {} go blank", list(&components, "and", LISTED)),
        };
        words(
            format!("{cause} and loses {lost}{effect}."),
            add_a_path(surface, new),
        )
    });
    blanked
}

/// The paths that resolve now and would not in `new`, and the components that are bound to them.
fn blanked(surface: &Surface, new: Value<'_>) -> (Vec<Path>, Vec<String>) {
    let (mut paths, mut nodes) = (Vec::new(), Vec::new());
    let old = surface.data.root();
    walk(
        surface,
        old,
        surface.unplaced(),
        |_| true,
        |visit| {
            let Some(path) = visit.path().filter(|path| {
                visit.scope.shown && (path.starts_with(b"/") || !visit.in_template())
            }) else {
                return;
            };
            let holds_data = old
                .get(path)
                .is_some_and(|value| value.kind() != Kind::Null)
                || surface.inputs.contains(&path::general(path));
            if holds_data && new.get(path).is_none() {
                paths.push(visit.absolute(path));
                nodes.push(visit.node);
            }
        },
    );
    paths.sort_unstable();
    paths.dedup();
    nodes.sort_unstable();
    nodes.dedup();
    (
        paths,
        nodes
            .into_iter()
            .map(|node| format!("\"{}\"", plain(surface.graph.name(node), 24)))
            .collect(),
    )
}

/// The hint, with the path that was most likely meant.
fn add_a_path(surface: &Surface, new: Value<'_>) -> String {
    let old = surface.data.root();
    // The value may be the new contents of one top-level key: one of the same kind, with a key in common.
    let is_like = |value: Value<'_>| match new.kind() {
        Kind::Object => {
            value.kind() == Kind::Object
                && new
                    .entries()
                    .take(16)
                    .any(|(key, _)| value.child(&key).is_some() && old.child(&key).is_none())
        }
        kind => value.kind() == kind,
    };
    let mut alike = old.entries().take(256).filter(|(_, value)| is_like(*value));
    let step = |key: &[u8]| format!("/{}", escape_segment(&String::from_utf8_lossy(key)));
    let (mut path, mut old): (_, Value<'_>) = match (alike.next(), alike.next()) {
        (Some((key, value)), None) if value.kind() != Kind::Object || new.covers(value) => {
            return format!("Add \"path\":{}.", quote(step(&key)));
        }
        (Some((key, value)), None) => (step(&key), value),
        _ => (String::new(), old),
    };
    // The path must go deep enough that writing to it loses nothing.
    let (mut new, mut is_alone) = (new, true);
    while let Some((key, value)) = new.entries().next().filter(|_| new.kind() == Kind::Object) {
        path += &step(&key);
        is_alone &= new.entries().nth(1).is_none();
        match old
            .child(&key)
            .filter(|old| old.kind() == Kind::Object && value.kind() == Kind::Object)
        {
            Some(inner) if value.entries().next().is_some() && !value.covers(inner) => {
                (old, new) = (inner, value)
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

/// Notes the paths that a rejected update, with or without a path, would have written.
pub fn note_paths(paths: &mut PathSet, tape: Tape<'_>, body: Index, dialect: Dialect) {
    let value = tape
        .member(body, b"value")
        .filter(|&value| tape.token(value).kind == Kind::Object);
    let is_plain = tape
        .keys(body)
        .all(|key| matches!(&*tape.bytes(key), b"surfaceId" | b"value"));
    match (tape.string_member(body, b"path"), value) {
        (Some(token), _) if dialect == Dialect::V0_8 => {
            paths.insert(&path::from_v0_8(&tape.bytes(token)))
        }
        (Some(token), _) => paths.insert(&tape.bytes(token)),
        (None, Some(value)) if is_plain => tape
            .keys(value)
            .for_each(|key| paths.insert(escape_segment(&tape.str(key)).as_bytes())),
        (None, _) => paths.insert(b""),
    }
}
