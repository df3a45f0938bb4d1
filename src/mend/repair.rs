//! Repair of a well-formed message: each edit that the rules offer is tried, and made only if it alone works.
//!
//! An edit works if what it moved or renamed is then valid, perhaps after repairs of its own, and it leaves nothing
//! else missing or twice. It is not made if another edit for the same key works too, or if another key has as good a
//! claim to the same name.

use std::{borrow::Cow, cell::OnceCell, ops::Range};

use hashbrown::HashSet;

use super::{
    Draft, Plan, Trial, Workshop,
    apply::{apply, split},
};
use crate::{
    fault::{Code, Edit, Finding, Ground},
    json::{Index, Kind},
    protocol::{Site, synonyms},
    sort,
};

/// The most times that a message is repaired, such as split, then in its envelope, then in its components.
pub const MAX_PASSES: u8 = 6;
/// How deep the repairs within a repair may go.
const MAX_NESTING: u8 = 3;

/// The messages that one was meant to be, if any repair is certain. They may need more.
pub fn repair(workshop: &mut Workshop<'_>, message: &Trial) -> Option<Vec<Draft>> {
    for edit in message.errors.iter().flat_map(|error| &error.words.edits) {
        // If one of its writes were rejected, the others would be a part of a value.
        let is_safe = *edit != Edit::SplitWrite || message.errors.len() == 1;
        if let Some(parts) = split(&message.parsed, edit).filter(|_| is_safe) {
            return Some(parts).filter(|parts| !parts.is_empty());
        }
    }
    let mut search = Search {
        workshop,
        message,
        ids: OnceCell::new(),
        is_in_component: false,
    };
    let draft = search.envelope().or_else(|| search.components())?;
    Some(vec![draft])
}

/// Whether repair leaves a message valid, or if salvage `may_drop` keys, with no other errors than those.
pub fn has_only_slips(workshop: &mut Workshop<'_>, draft: Draft, may_drop: bool) -> bool {
    let Some(mut trial) = workshop.judge(draft) else {
        return false;
    };
    for _ in 0..MAX_PASSES {
        let parts = repair(workshop, &trial).filter(|parts| parts.len() == 1);
        match parts.and_then(|mut parts| workshop.judge(parts.pop()?)) {
            Some(repaired) => trial = repaired,
            None => break,
        }
    }
    let view = trial.view(workshop.grammar);
    let is_dropped = |error| may_drop && matches!(Plan::of(error, view), Plan::Drop { .. });
    trial.errors.iter().all(is_dropped)
}

struct Search<'a, 'w> {
    workshop: &'a mut Workshop<'w>,
    message: &'a Trial,
    /// The ids that the message defines.
    ids: OnceCell<HashSet<Vec<u8>>>,
    /// Whether the errors that count are those in components, or the others.
    is_in_component: bool,
}

/// The part of a draft that is being repaired, as the lengths of the text around it, which stay the same.
#[derive(Clone, Copy, Default)]
struct Scope {
    before: usize,
    after: usize,
}

/// Which errors are still worth trying.
struct Agenda {
    /// Those that were there to begin with. One that an edit uncovers waits for the next pass, so that it is reported.
    slips: HashSet<Slip>,
    /// The origins of those for which no edit has worked.
    hopeless: HashSet<usize>,
}

/// An error's code, and its key if it is in one. It is the same for each item of a list that repeats it.
type Slip = (Code, Vec<u8>);

fn slip(trial: &Trial, error: &Finding) -> Slip {
    let tape = trial.tape();
    let key = (tape.kind(error.token) == Some(Kind::Key)).then(|| tape.raw(error.token));
    (error.code, key.unwrap_or_default().to_vec())
}

impl Scope {
    fn range(self, trial: &Trial) -> Range<usize> {
        self.before..trial.tape().text.len().saturating_sub(self.after)
    }
}

impl Search<'_, '_> {
    fn envelope(&mut self) -> Option<Draft> {
        let message = self.message;
        let mut errors = self.errors_in(message, Scope::default());
        errors.retain(|error| !error.words.edits.is_empty());
        errors.first()?;
        let trial = self.workshop.judge(message.parsed.draft.clone())?;
        Some(self.improve(&trial, Scope::default(), 0)?.parsed.draft)
    }

    fn components(&mut self) -> Option<Draft> {
        self.is_in_component = true;
        let message = self.message;
        let mut splices = Vec::new();
        for component in message.components() {
            let written = message.parsed.value(component);
            let alone = self.workshop.judge_alone(message, &written)?;
            if let Some(repaired) = self.improve(&alone, Scope::default(), 0) {
                let repaired = repaired.parsed.value(repaired.components().next()?);
                splices.push((message.tape().span(component), repaired));
            }
        }
        splices.first()?;
        Some(message.parsed.draft.spliced(splices))
    }

    fn errors_in<'t>(&self, trial: &'t Trial, scope: Scope) -> Vec<&'t Finding> {
        let range = scope.range(trial);
        let counts = |error: &&Finding| {
            let component = || Site::of(trial.tape(), error.token).component_object();
            range.contains(&trial.offset_of(error)) && component().is_some() == self.is_in_component
        };
        trial.errors.iter().filter(counts).collect()
    }

    /// Makes every certain edit within a scope, if there is any.
    fn improve(&mut self, trial: &Trial, scope: Scope, nesting: u8) -> Option<Trial> {
        let mut agenda = Agenda {
            slips: trial.errors.iter().map(|it| slip(trial, it)).collect(),
            hopeless: HashSet::new(),
        };
        let mut best = self.step(trial, scope, nesting, &mut agenda)?;
        while let Some(better) = self.step(&best, scope, nesting, &mut agenda) {
            best = better;
        }
        Some(best)
    }

    /// Makes one.
    fn step(
        &mut self,
        trial: &Trial,
        scope: Scope,
        nesting: u8,
        agenda: &mut Agenda,
    ) -> Option<Trial> {
        let mut errors = self.errors_in(trial, scope);
        sort::by_key(&mut errors, |error| is_by_elimination(error));
        for (at, error) in errors.iter().enumerate() {
            let origin = trial.parsed.draft.origin(trial.offset_of(error));
            let is_due = nesting > 0 || agenda.slips.contains(&slip(trial, error));
            if !is_due || error.words.edits.is_empty() || agenda.hopeless.contains(&origin) {
                continue;
            }
            let mut working = self.working(trial, error, nesting);
            if working.is_empty() {
                agenda.hopeless.insert(origin);
            }
            let (Some((edit, result)), true) = (working.pop(), working.is_empty()) else {
                continue;
            };
            let mut rivals = errors.iter().enumerate().filter(|(other, _)| *other != at);
            let is_contested = rivals.any(|(_, rival)| self.contests(trial, rival, edit, nesting));
            // Once the budget is spent, a reading that was not tried would seem not to work.
            if !is_contested && !self.workshop.is_spent() {
                return Some(result);
            }
        }
        None
    }

    /// Whether another key can be nothing but what an edit would make of this one.
    fn contests(&mut self, trial: &Trial, rival: &Finding, edit: &Edit, nesting: u8) -> bool {
        let is_same = |other: &Edit| target(other).is_some() && target(other) == target(edit);
        let is_weaker = is_by_elimination(rival) && !edit.is_by_elimination();
        if is_weaker || !rival.words.edits.iter().any(is_same) {
            return false;
        }
        matches!(&self.working(trial, rival, nesting)[..], [(only, _)] if is_same(only))
    }

    fn working<'e>(
        &mut self,
        trial: &Trial,
        error: &'e Finding,
        nesting: u8,
    ) -> Vec<(&'e Edit, Trial)> {
        let edits = error.words.edits.iter();
        edits
            .filter_map(|edit| Some((edit, self.try_edit(trial, edit, nesting)?)))
            .collect()
    }

    /// What comes of an edit, if it works.
    fn try_edit(&mut self, before: &Trial, edit: &Edit, nesting: u8) -> Option<Trial> {
        let edited = apply(&before.parsed, edit)?;
        let scope = Scope {
            before: edited.range.start,
            after: edited.draft.text().len() - edited.range.end,
        };
        let mut after = self.workshop.try_out(edited.draft)?;
        if nesting < MAX_NESTING {
            after = self.improve(&after, scope, nesting + 1).unwrap_or(after);
        }
        let works = self.errors_in(&after, scope).is_empty()
            && after.parsed.repeated_keys.len() <= before.parsed.repeated_keys.len()
            && !leaves_missing(before, &after, scope)
            && !self.makes_child_of_text(before, &after, edit, scope);
        works.then_some(after)
    }

    /// Whether a rename would take what may be text for a child's id.
    fn makes_child_of_text(
        &self,
        before: &Trial,
        after: &Trial,
        edit: &Edit,
        scope: Scope,
    ) -> bool {
        let (key, ground) = match edit {
            Edit::Rename { key, ground, .. } => (*key, *ground),
            Edit::MoveIn { key, to, .. } if !before.tape().says(*key, to.as_bytes()) => {
                (*key, Ground::Synonym)
            }
            _ => return false,
        };
        let tape = after.tape();
        let range = scope.range(after);
        let is_moved = |token: &&Index| range.contains(&(tape.token(**token).start as usize));
        let mut children = after.children.iter().filter(is_moved);
        match ground {
            Ground::Slip => false,
            Ground::Elimination => children.next().is_some(),
            Ground::Synonym if synonyms::holds_text(&before.tape().str(key)) => {
                children.next().is_some()
            }
            Ground::Synonym => children.any(|&child| !self.is_id(&tape.bytes(child))),
        }
    }

    fn is_id(&self, text: &[u8]) -> bool {
        let defined = || self.message.ids().map(Cow::into_owned).collect();
        let ids = self.ids.get_or_init(defined);
        ids.contains(text) || self.workshop.probe.has_component(text)
    }
}

fn is_by_elimination(error: &Finding) -> bool {
    error.words.edits.iter().all(Edit::is_by_elimination)
}

/// The object and the name that an edit would fill.
fn target(edit: &Edit) -> Option<(Index, &str)> {
    match edit {
        Edit::Rename { object, to, .. } | Edit::MoveIn { object, to, .. } => Some((*object, to)),
        _ => None,
    }
}

/// Whether an object around an edit now lacks a key that it was not known to.
fn leaves_missing(before: &Trial, after: &Trial, scope: Scope) -> bool {
    let missing = |trial: &Trial| {
        let is_around = |error: &&Finding| trial.offset_of(error) < scope.before;
        let errors = trial.errors.iter().filter(is_around);
        errors
            .filter(|error| error.code == Code::MissingProperty)
            .count()
    };
    missing(after) > missing(before)
}
