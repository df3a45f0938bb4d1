//! A draft that has been judged, and the means to judge more of them within a bound.

use std::{borrow::Cow, ops::Range};

use hashbrown::HashSet;

use super::Draft;
use crate::{
    catalog::Grammar,
    fault::Finding,
    json::{Index, Lexer, Step, Tape, Token},
    protocol::{Envelope, View},
};

/// How many times over a message may be read while it is mended, and the most bytes that this may come to.
const READINGS: usize = 1000;
const MAX_BYTES_READ: usize = 64 << 20;
/// What wording an error costs, in bytes read.
const ERROR_COST: usize = 256;
/// What follows the components in a message of ours.
const CLOSING: &[u8] = b"]}}";

/// A draft that is well-formed JSON.
#[derive(Debug)]
pub struct Parsed {
    pub draft: Draft,
    tokens: Vec<Token>,
    /// The keys that their objects have had before.
    pub repeated_keys: Vec<Index>,
}

impl Parsed {
    pub fn new(draft: Draft, max_depth: usize) -> Option<Self> {
        let text = draft.text();
        let mut lexer = Lexer::new(max_depth);
        let mut repeated_keys = Vec::new();
        loop {
            match lexer.run(text) {
                Step::Opened | Step::LineBreak => {}
                Step::DuplicateKey => repeated_keys.push(lexer.tokens().len() as Index - 1),
                Step::Done => break,
                Step::More if lexer.finish(text) == Step::Done => break,
                Step::More | Step::Error => return None,
            }
        }
        let is_all_read = text[lexer.pos()..].trim_ascii().is_empty();
        is_all_read.then(|| Self {
            tokens: lexer.into_tokens(),
            draft,
            repeated_keys,
        })
    }

    pub fn tape(&self) -> Tape<'_> {
        Tape {
            text: self.draft.text(),
            tokens: &self.tokens,
        }
    }

    pub fn value(&self, value: Index) -> Draft {
        self.draft.part(self.tape().span(value))
    }

    /// The bytes from a key to the end of its value.
    pub fn member_span(&self, key: Index) -> Range<usize> {
        self.tape().span(key).start..self.tape().span(key + 1).end
    }
}

/// A draft, and what a judge says of it.
#[derive(Debug)]
pub struct Trial {
    pub parsed: Parsed,
    pub envelope: Envelope,
    pub errors: Vec<Finding>,
    /// The tokens that name a child, in order.
    pub children: Vec<Index>,
}

impl Trial {
    pub fn tape(&self) -> Tape<'_> {
        self.parsed.tape()
    }

    pub fn view<'a>(&'a self, grammar: &'a Grammar) -> View<'a> {
        View {
            tape: self.tape(),
            grammar,
            envelope: &self.envelope,
        }
    }

    pub fn components(&self) -> impl Iterator<Item = Index> {
        self.envelope.components(self.tape())
    }

    /// The ids of its components.
    pub fn ids(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        let tape = self.tape();
        let components = self.components();
        let ids = components.filter_map(move |it| tape.string_member(it, b"id"));
        ids.map(move |id| tape.bytes(id))
    }

    /// Whether each child that it names is one of its own components.
    pub fn holds_its_children(&self) -> bool {
        let tape = self.tape();
        let ids: HashSet<_> = self.ids().collect();
        self.children
            .iter()
            .all(|&child| ids.contains(&tape.bytes(child)))
    }

    /// Where in the draft an error lies.
    pub fn offset_of(&self, error: &Finding) -> usize {
        self.tape().token(error.token).start as usize
    }
}

/// Judges a draft as a message for the same surface, and leaves no trace.
pub trait Probe {
    fn judge(&mut self, parsed: Parsed) -> Trial;

    /// Whether the surface has a component with this id already.
    fn has_component(&self, id: &[u8]) -> bool;

    /// Whether this is a retry, and the screen shows the component that an earlier answer gave for this id.
    fn was_sound(&self, id: &[u8]) -> bool;
}

/// What mending one message needs at hand.
pub struct Workshop<'a> {
    pub grammar: &'a Grammar,
    pub(super) probe: &'a mut dyn Probe,
    max_depth: usize,
    /// How many more bytes may be read.
    budget: &'a mut usize,
}

impl<'a> Workshop<'a> {
    /// What may be read for a message of this length, over all its drafts.
    pub fn budget_for(length: usize) -> usize {
        length.saturating_mul(READINGS).min(MAX_BYTES_READ)
    }

    pub fn new(
        grammar: &'a Grammar,
        probe: &'a mut dyn Probe,
        max_depth: usize,
        budget: &'a mut usize,
    ) -> Self {
        Self {
            grammar,
            probe,
            max_depth,
            budget,
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        *self.budget == 0
    }

    /// Gives `None` for a draft that is not JSON, and once the budget is spent.
    pub(super) fn try_out(&mut self, draft: Draft) -> Option<Trial> {
        *self.budget = self.budget.saturating_sub(draft.text().len());
        if self.is_spent() {
            return None;
        }
        let trial = self.judge(draft)?;
        *self.budget = self.budget.saturating_sub(ERROR_COST * trial.errors.len());
        Some(trial)
    }

    /// Judges outside the budget, for what is done only a few times to any part of a message.
    pub(super) fn judge(&mut self, draft: Draft) -> Option<Trial> {
        Some(self.probe.judge(Parsed::new(draft, self.max_depth)?))
    }

    /// [`Workshop::judge`], for a component of a message in a message of its own.
    pub(super) fn judge_alone(&mut self, message: &Trial, component: &Draft) -> Option<Trial> {
        let mut draft =
            component.new_text(0, message.envelope.opening_for(message.tape(), b"\"s\""));
        draft.append(component);
        draft.write(CLOSING);
        self.judge(draft)
    }
}
