//! The search for the one way to mend a message whose punctuation is wrong.
//!
//! Once its comments and quotes are dealt with, candidates are tried in order of how many closers they add, remove or
//! swap for the other kind. The fewest changes that give any valid message must give exactly one.
//! Each candidate is read from its start, and only a fixed number are tried, so time is linear.

use std::collections::BTreeSet;

use super::{Draft, plain};
use crate::json::{self, Expect, Index, Kind, Lexer, Problem, Step, Tape};

const MAX_EDITS: usize = 8;
const MAX_CLOSERS_BACK: usize = 32;
const MAX_CANDIDATES: usize = 400;
/// A longer message gets fewer candidates.
const MAX_BYTES_READ: usize = 256 << 20;
/// Stands where something was removed. It keeps the offsets, and is left out of the result.
const REMOVED: u8 = b'\r';

/// A message with its punctuation changed.
#[derive(Debug, Clone, Default)]
struct Candidate {
    text: Vec<u8>,
    /// The offsets in `text` of the closers that were added, in order.
    inserted: Vec<u32>,
}

/// What the catalog says of well-formed JSON.
pub enum Fit {
    Valid,
    /// It has a key at this offset that is not allowed there.
    StrayKey(usize),
    Invalid,
}

struct Search<F> {
    lexer: Lexer,
    judge: F,
    candidates_left: usize,
    /// Whether more may have been meant to follow the text.
    may_be_cut: bool,
    seen: BTreeSet<Vec<u8>>,
    /// How many changes the candidates that are being tried have.
    edits: usize,
    /// The valid candidates with the fewest changes, and that number, which counts the closers left over after them.
    valid: Vec<Candidate>,
    fewest_edits: usize,
    /// Candidates that get further than the one that they came from, each with the offset at which it breaks.
    promising: Vec<(Candidate, usize)>,
}

/// The one way to make a broken message well-formed that `judge` allows. If its closers are right as they stand, there is
/// nothing to choose, and it is given whatever other faults it has.
pub fn mend(
    broken: &Draft,
    max_depth: usize,
    may_be_cut: bool,
    judge: impl FnMut(Tape<'_>) -> Fit,
) -> Option<Draft> {
    let broken = &plain(broken)?;
    let text = broken.text();
    let mut lexer = Lexer::new(max_depth);
    let mut unchanged = Candidate {
        text: text.to_vec(),
        inserted: Vec::new(),
    };
    if read(&mut lexer, &mut unchanged) == Step::Done && lexer.pos() == text.len() {
        return Some(unchanged.draft(broken));
    }
    let mut search = Search {
        lexer,
        judge,
        candidates_left: MAX_CANDIDATES.min(MAX_BYTES_READ / text.len().max(1)),
        may_be_cut,
        seen: BTreeSet::new(),
        edits: 0,
        valid: Vec::new(),
        fewest_edits: usize::MAX,
        promising: Vec::new(),
    };
    search.consider(unchanged, 0)?;
    while search.edits < MAX_EDITS.min(search.fewest_edits) {
        search.edits += 1;
        for (candidate, broken_at) in std::mem::take(&mut search.promising) {
            search.vary(&candidate, broken_at)?;
        }
    }
    let [only] = &search.valid[..] else {
        return None;
    };
    Some(only.draft(broken))
}

impl Candidate {
    fn with(&self, at: usize, closer: u8) -> Self {
        let mut new = self.clone();
        new.text.insert(at, closer);
        let place = new.inserted.partition_point(|&other| (other as usize) < at);
        new.inserted[place..]
            .iter_mut()
            .for_each(|later| *later += 1);
        new.inserted.insert(place, at as u32);
        new
    }

    fn without(&self, at: usize) -> Self {
        let mut new = self.clone();
        new.text[at] = REMOVED;
        new
    }

    /// Makes its changes in the draft that it came from.
    fn draft(&self, broken: &Draft) -> Draft {
        let mut draft = Draft::default();
        let mut inserted = self.inserted.iter().peekable();
        let mut from = 0;
        for (at, &byte) in self.text.iter().enumerate() {
            if inserted.next_if(|&&closer| closer as usize == at).is_some() {
                draft.write([byte]);
                continue;
            }
            if byte == broken.text()[from] {
                draft.copy(broken, from..from + 1);
            }
            from += 1;
        }
        draft
    }
}

/// Reads as far as it can, taking out trailing commas on the way.
fn read(lexer: &mut Lexer, candidate: &mut Candidate) -> Step {
    lexer.reset();
    loop {
        let step = lexer.run(&candidate.text);
        let text = &mut candidate.text;
        match step {
            Step::Opened | Step::LineBreak => {}
            Step::Error
                if lexer.error().problem == Problem::Unexpected
                    && matches!(
                        (lexer.expect(), text[lexer.pos()]),
                        (Expect::Key | Expect::Item, b'}' | b']')
                    ) =>
            {
                let comma = text[..lexer.pos()].trim_ascii_end().len() - 1;
                text[comma] = REMOVED;
                lexer.forget_comma();
            }
            _ => return step,
        }
    }
}

/// Each method gives `None` to give up: there are two valid candidates, or too many to try.
impl<F: FnMut(Tape<'_>) -> Fit> Search<F> {
    /// Files a candidate as valid, as promising if it breaks no earlier than `floor`, or not at all.
    fn consider(&mut self, mut candidate: Candidate, floor: usize) -> Option<Fit> {
        self.candidates_left = self.candidates_left.checked_sub(1)?;
        let step = read(&mut self.lexer, &mut candidate);
        let end = self.lexer.pos();
        let is_punctuation = |byte: &u8| json::is_space(*byte) || b"}],".contains(byte);
        match step {
            Step::Done if candidate.text[end..].iter().all(is_punctuation) => {
                let edits = self.edits + extra_closers(&candidate.text[end..]);
                candidate.text.truncate(end);
                let verdict = (self.judge)(Tape {
                    text: &candidate.text,
                    tokens: self.lexer.tokens(),
                });
                if matches!(verdict, Fit::Valid) {
                    self.keep(candidate, edits);
                }
                let is_tie = self.valid.len() > 1 && self.fewest_edits == self.edits;
                return (!is_tie).then_some(verdict);
            }
            // What follows may be the rest of a wrapper, which a candidate with more edits would take into the message.
            Step::Done if candidate.text[end..].trim_ascii_start().starts_with(b"]") => {
                let verdict = (self.judge)(Tape {
                    text: &candidate.text[..end],
                    tokens: self.lexer.tokens(),
                });
                if matches!(verdict, Fit::Valid) {
                    return None;
                }
            }
            Step::More | Step::Error if end >= floor && self.seen.insert(bare(&candidate.text)) => {
                self.promising.push((candidate, end));
            }
            _ => {}
        }
        Some(Fit::Invalid)
    }

    fn keep(&mut self, candidate: Candidate, edits: usize) {
        if edits < self.fewest_edits {
            self.fewest_edits = edits;
            self.valid.clear();
        }
        let is_same = |other: &Candidate| bare(&other.text) == bare(&candidate.text);
        if edits == self.fewest_edits && self.valid.len() < 2 && !self.valid.iter().any(is_same) {
            self.valid.push(candidate);
        }
    }

    /// Tries each closer that could be missing, extra or of the wrong kind at or before the place where a candidate breaks.
    fn vary(&mut self, candidate: &Candidate, broken_at: usize) -> Option<()> {
        let mut candidate = candidate.clone();
        let ran_out = read(&mut self.lexer, &mut candidate) == Step::More;
        // Text that ends two closers short has been cut.
        if ran_out && self.may_be_cut && self.lexer.depth() > 1 {
            return Some(());
        }
        let tokens = self.lexer.tokens().to_vec();
        let tape = Tape {
            text: &candidate.text,
            tokens: &tokens,
        };
        // A key in an array may have lost the brace before it, and moving closers would then change the data.
        if let Some(key) = tokens
            .last()
            .filter(|_| self.lexer.in_array() && candidate.text.get(broken_at) == Some(&b':'))
            && matches!(
                self.consider(candidate.with(key.start as usize, b'{'), usize::MAX)?,
                Fit::Valid
            )
        {
            return None;
        }
        for (closer, ends) in suspects(tape) {
            // Closing a container early moves its later keys outward. If one is not allowed there, closing it still
            // earlier cannot help.
            for at in ends.into_iter().rev() {
                let verdict = self.consider(
                    candidate.with(at, closer),
                    broken_at + 1 + usize::from(!ran_out),
                )?;
                if matches!(verdict, Fit::StrayKey(key) if key > at) {
                    break;
                }
            }
        }
        let offender = candidate
            .text
            .get(broken_at)
            .filter(|byte| b"}]".contains(byte))
            .map(|_| broken_at);
        if let Some(at) = offender {
            let other = if candidate.text[at] == b'}' {
                b']'
            } else {
                b'}'
            };
            self.consider(candidate.without(at).with(at, other), at + 2)?;
        }
        // An extra closer soon leaves keys in an array or items in an object, so it is not far back.
        let closers = tokens
            .iter()
            .rev()
            .filter(|token| token.kind == Kind::Close)
            .take(MAX_CLOSERS_BACK);
        for at in closers
            .map(|token| token.start as usize)
            .chain(offender)
            .filter(|&at| !ran_out && !candidate.inserted.contains(&(at as u32)))
        {
            self.consider(candidate.without(at), broken_at + 1)?;
        }
        Some(())
    }
}

/// How many of the closers after a message are not those of a list and a wrapper around it.
fn extra_closers(rest: &[u8]) -> usize {
    let mut closers = bare(rest);
    closers.retain(|&byte| byte != b',');
    let around = [&b"]}"[..], b"]"]
        .into_iter()
        .find(|around| closers.ends_with(around));
    closers.len() - around.map_or(0, <[u8]>::len)
}

/// The text without white space between closers and commas, where two candidates may differ and yet be the same.
fn bare(text: &[u8]) -> Vec<u8> {
    text.iter()
        .copied()
        .filter(|&byte| !json::is_space(byte))
        .collect()
}

/// For each container that might have been meant to close earlier, its closer and the offsets where that could go.
///
/// A dropped closer shifts every later closer by one level. So it cannot lie before or inside a closer that would then meet
/// the other kind of bracket, which rules out all but the last few containers.
fn suspects(tape: Tape<'_>) -> Vec<(u8, Vec<usize>)> {
    let mut places = Vec::new();
    let mut stack: Vec<(Index, Kind)> = vec![(0, Kind::Null)];
    while let Some((container, around)) = stack.pop() {
        let kind = tape.token(container).kind;
        let values: Vec<_> = tape
            .keys(container)
            .map(|key| key + 1)
            .chain(tape.items(container))
            .filter(|&at| at < tape.len())
            .collect();
        let is_open = |at: Index| tape.token(at).next > tape.len();
        let closer = if kind == Kind::Object { b'}' } else { b']' };
        let complete = values.iter().filter(|&&value| !is_open(value));
        let mut ends: Vec<_> = [tape.token(container).end as usize]
            .into_iter()
            .chain(complete.map(|&value| tape.span(value).end))
            .collect();
        // What follows must fit the container around. If that is of the other kind, only the last key could.
        if kind != around {
            ends.drain(..ends.len().saturating_sub(2));
        }
        ends.retain(|&end| {
            tape.text[end..]
                .trim_ascii_start()
                .first()
                .is_none_or(|&next| {
                    b",}]".contains(&next) && (next != closer || is_open(container))
                })
        });
        places.push((closer, ends));
        let inner = values
            .iter()
            .copied()
            .filter(|&value| tape.token(value).kind.is_container());
        let is_suspect = |&value: &Index| is_open(value) || tape.token(value).kind == kind;

        stack.extend(inner.filter(is_suspect).map(|value| (value, kind)));
    }
    places
}
