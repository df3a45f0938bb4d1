//! Whether a backtracking engine takes exponential time on a pattern.

use super::{Atom, Branches, Chars, Term};

/// What is known of a part of a pattern.
#[derive(Default)]
struct Part {
    /// The characters that it can match.
    chars: Chars,
    optional: bool,
    /// The characters of an unbounded repetition in it that could also match all that it must.
    runs: Chars,
    explosive: bool,
}

/// Whether some group is repeated without bound and can itself match one run in many ways.
pub fn is_explosive(tree: &Branches) -> bool {
    of_branches(tree).explosive
}

fn of_branches(branches: &Branches) -> Part {
    let mut all = Part::default();
    for part in branches.iter().map(|terms| of_sequence(terms)) {
        all.chars.add(&part.chars);
        all.runs.add(&part.runs);
        all.optional |= part.optional;
        all.explosive |= part.explosive;
    }
    all
}

fn of_sequence(terms: &[Term]) -> Part {
    let parts: Vec<_> = terms.iter().map(of_term).collect();
    let swallows_all = |runs: &Chars| {
        parts
            .iter()
            .all(|part| part.optional || part.chars.overlaps(runs))
    };
    let mut all = Part {
        optional: true,
        ..Part::default()
    };
    for part in &parts {
        all.chars.add(&part.chars);
        if !part.runs.is_empty() && swallows_all(&part.runs) {
            all.runs.add(&part.runs);
        }
        all.optional &= part.optional;
        all.explosive |= part.explosive;
    }
    all
}

fn of_term(term: &Term) -> Part {
    let mut part = match &term.atom {
        Atom::Chars(chars) => Part {
            chars: chars.clone(),
            ..Part::default()
        },
        Atom::Anchor => Part {
            optional: true,
            ..Part::default()
        },
        Atom::Group(inner) => of_branches(inner),
        Atom::Lookaround(inner) => Part {
            optional: true,
            explosive: is_explosive(inner),
            ..Part::default()
        },
    };
    part.optional |= term.may_be_skipped();
    if term.is_unbounded() {
        part.explosive |= !part.runs.is_empty();
        part.runs = part.chars.clone();
    }
    part
}
