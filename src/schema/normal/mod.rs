//! The first pass: what a schema asks of one kind of value, as a list of alternatives with no nesting left.
//!
//! Taking one kind at a time settles most unions on the spot, since usually only one branch admits it. Only unions
//! of objects stay as several [`Form`]s, and those stand for the union only if `choice` can tell them apart.
//!
//! `expand` does the walking. `own` reads a schema's own keywords, `union` settles unions, and `unevaluated` closes
//! objects.

mod form;
mod own;
mod unevaluated;
mod union;

use std::sync::Arc;

use hashbrown::HashMap;
use jsonschema::Draft;
use serde_json::{Map, Value};

pub use form::Form;

use super::{
    Documents, Handover, Tagging,
    expand::{Expander, Nesting, Start, Union, expand},
    keyword::reference,
};
use crate::json::Kind;

/// The most schemas that may apply in place within one another, which is where a `$ref` cycle ends.
const MAX_DEPTH: usize = 48;
/// The most schemas visited, and alternatives made, for one place.
const MAX_WORK: usize = 50_000;

/// The place is left to the `jsonschema` crate.
pub struct TooHard;

/// Makes forms, and keeps what the places of one schema can share.
pub struct Normalizer<'s> {
    pub documents: &'s Arc<Documents>,
    pub tagging: Tagging,
    leaves: HashMap<String, Arc<Handover>>,
    targets: HashMap<&'s str, Option<&'s Value>>,
}

impl<'s> Normalizer<'s> {
    pub fn new(documents: &'s Arc<Documents>, tagging: Tagging) -> Self {
        Self {
            documents,
            tagging,
            leaves: HashMap::new(),
            targets: HashMap::new(),
        }
    }

    /// The alternatives for a value of one kind that must fit all of `schemas`. None means that it cannot.
    /// There is at most one unless the kind is object and `split_unions` is set.
    pub fn forms(
        &mut self,
        schemas: &[&'s Value],
        kind: Kind,
        split_unions: bool,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        let mut expansion = Expansion {
            documents: self.documents,
            normalizer: self,
            kind,
            split_unions,
            work: 0,
        };
        expand(&mut expansion, schemas)
    }

    pub fn target(&mut self, reference: &'s str) -> Option<&'s Value> {
        *self
            .targets
            .entry(reference)
            .or_insert_with(|| self.documents.resolve(reference))
    }

    /// One keyword with no subschemas, handed over. Equal ones share a validator.
    pub fn leaf(&mut self, keyword: &'static str, schema: Value) -> Arc<Handover> {
        self.leaves
            .entry(schema.to_string())
            .or_insert_with(|| Handover::leaf(self.documents, keyword, schema))
            .clone()
    }
}

/// The making of the forms for one kind of value at one place.
struct Expansion<'n, 's> {
    normalizer: &'n mut Normalizer<'s>,
    documents: &'s Arc<Documents>,
    kind: Kind,
    split_unions: bool,
    work: usize,
}

impl Expansion<'_, '_> {
    fn since(&self, draft: Draft) -> bool {
        self.documents.draft >= draft
    }

    fn is_exhausted(&self, depth: usize) -> bool {
        depth > MAX_DEPTH || self.work > MAX_WORK
    }
}

impl<'s> Expander<'s> for Expansion<'_, 's> {
    type Form = Form<'s>;
    type Error = TooHard;

    fn visit(&mut self, nesting: Nesting) -> Result<(), TooHard> {
        self.work += 1;
        if self.is_exhausted(nesting.depth) || self.documents.draft == Draft::Unknown {
            return Err(TooHard);
        }
        Ok(())
    }

    fn start(
        &mut self,
        schema: &'s Value,
        map: &'s Map<String, Value>,
        _: Nesting,
    ) -> Start<'s, Form<'s>> {
        let target = reference(map).map(|reference| self.normalizer.target(reference));
        let dynamic = map.contains_key("$dynamicRef") || map.contains_key("$recursiveRef");
        if dynamic || target == Some(None) || self.documents.is_resource(schema) {
            return Start::Whole(Form {
                opaque: vec![schema],
                ..Form::handed_over(Handover::whole(self.documents, schema, "$ref"))
            });
        }
        match target.flatten() {
            // The early drafts ignore whatever stands beside a `$ref`.
            Some(target) if !self.since(Draft::Draft201909) => Start::Alias(target),
            target => match self.own(schema, map) {
                Some(own) => Start::Own(own, target),
                None => Start::Impossible,
            },
        }
    }

    fn product(
        &mut self,
        mut left: Vec<Form<'s>>,
        right: Vec<Form<'s>>,
    ) -> Result<Vec<Form<'s>>, TooHard> {
        self.work += left.len() * right.len();
        if self.work > MAX_WORK {
            return Err(TooHard);
        }
        // Forms are costly to copy, so the last on the left, which is mostly the only one, takes those on the right.
        let Some(last) = left.pop() else {
            return Ok(left);
        };
        let mut forms = Vec::new();
        for form in left {
            forms.extend(right.iter().map(|other| form.clone().and(other.clone())));
        }
        let copies = std::iter::repeat_n(last, right.len());
        forms.extend(copies.zip(right).map(|(form, other)| form.and(other)));
        Ok(forms)
    }

    fn unexpanded(&mut self, union: Union<'s>, _: Nesting) -> Option<Form<'s>> {
        self.required_groups(union)
    }

    fn join(&mut self, union: Union<'s>, branches: Vec<Vec<Form<'s>>>) -> Vec<Form<'s>> {
        self.merge(union, branches)
    }

    fn finish(&mut self, schema: &'s Value, forms: &mut [Form<'s>]) {
        if self.kind == Kind::Object
            && self.since(Draft::Draft201909)
            && let Some(rest) = schema.get("unevaluatedProperties")
        {
            let is_union = forms.len() > 1;
            for form in forms {
                self.close(form, schema, rest, is_union);
            }
        }
    }
}
