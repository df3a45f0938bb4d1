//! The length and the kinds of repetition for which the official renderer refuses a pattern whose syntax it takes.

use super::{Atom, Branches, Chars, Flaw, Term, flaw};

const MAX_CHARS: usize = 256;

pub const TOO_LONG: Flaw = flaw(
    "more than 256 characters",
    "Shorten it, or split it into several checks.",
);
const NESTED: Flaw = flaw(
    "a repeated group with + or * inside",
    r"Bound the inner repetition: write (\.[a-z]{1,63})* rather than (\.[a-z]+)*.",
);
const ALIKE_BRANCHES: Flaw = flaw(
    "a repeated choice whose branches can start alike",
    "Start each branch with different characters, or repeat one class.",
);
const ADJACENT: Flaw = flaw(
    "two repetitions in a row that can match the same character",
    r"Require something between them: write \d+(\.\d+)? rather than \d+\.?\d*.",
);

pub fn refusal(pattern: &str, tree: &Branches) -> Option<Flaw> {
    if pattern.chars().count() > MAX_CHARS {
        Some(TOO_LONG)
    } else {
        in_branches(tree)
    }
}

fn in_branches(branches: &Branches) -> Option<Flaw> {
    let in_sequence = |terms: &Vec<Term>| {
        terms
            .iter()
            .find_map(in_term)
            .or(has_adjacent_runs(terms).then_some(ADJACENT))
    };
    branches.iter().find_map(in_sequence)
}

fn in_term(term: &Term) -> Option<Flaw> {
    let (Atom::Group(inner) | Atom::Lookaround(inner)) = &term.atom else {
        return None;
    };
    let repeats = term
        .times
        .is_some_and(|times| times.most.is_none_or(|most| most > 1));
    if repeats && has_run(inner) {
        Some(NESTED)
    } else if term.is_unbounded() && has_alike_branches(inner) {
        Some(ALIKE_BRANCHES)
    } else {
        in_branches(inner)
    }
}

/// Whether anything in it is repeated without bound.
fn has_run(branches: &Branches) -> bool {
    branches.iter().flatten().any(|term| {
        term.is_unbounded()
            || matches!(&term.atom, Atom::Group(inner) | Atom::Lookaround(inner) if has_run(inner))
    })
}

fn has_alike_branches(branches: &Branches) -> bool {
    if let Some(Term {
        atom: Atom::Group(inner),
        times: None,
    }) = only_term(branches)
    {
        return has_alike_branches(inner);
    }
    let mut earlier = Chars::default();
    for branch in branches {
        let starts = chars_of(branch, Reach::First);
        if starts.overlaps(&earlier) {
            return true;
        }
        earlier.add(&starts);
    }
    false
}

/// Whether two unbounded repetitions share a character, and need nothing between them.
fn has_adjacent_runs(terms: &[Term]) -> bool {
    let mut running = Chars::default();
    for term in terms {
        let run = if is_run(term) {
            chars_of(std::slice::from_ref(term), Reach::All)
        } else {
            Chars::default()
        };
        if run.overlaps(&running) {
            return true;
        }
        if is_optional(term) {
            running.add(&run);
        } else {
            running = run;
        }
    }
    false
}

/// Whether a term is an unbounded repetition, or only parentheses around one.
fn is_run(term: &Term) -> bool {
    match term {
        Term {
            atom: Atom::Group(inner),
            times: None,
        } => only_term(inner).is_some_and(is_run),
        _ => term.is_unbounded(),
    }
}

fn only_term(branches: &Branches) -> Option<&Term> {
    let [branch] = branches.as_slice() else {
        return None;
    };
    let [term] = branch.as_slice() else {
        return None;
    };
    Some(term)
}

/// Whether a term can match the empty string.
fn is_optional(term: &Term) -> bool {
    match &term.atom {
        _ if term.may_be_skipped() => true,
        Atom::Chars(_) => false,
        Atom::Group(inner) => inner.iter().any(|branch| branch.iter().all(is_optional)),
        Atom::Anchor | Atom::Lookaround(_) => true,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// The characters that a match can start with.
    First,
    All,
}

fn chars_of(terms: &[Term], reach: Reach) -> Chars {
    let mut chars = Chars::default();
    for term in terms
        .iter()
        .filter(|term| term.times.is_none_or(|times| times.most != Some(0)))
    {
        match &term.atom {
            Atom::Chars(set) => chars.add(set),
            Atom::Group(inner) => {
                chars.add(&inner.iter().map(|branch| chars_of(branch, reach)).collect())
            }
            Atom::Anchor | Atom::Lookaround(_) => {}
        }
        if reach == Reach::First && !is_optional(term) {
            break;
        }
    }
    chars
}
