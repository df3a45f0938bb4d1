//! The one walk through `$ref`, `allOf`, `oneOf` and `anyOf`.
//!
//! It turns a schema into a flat list of forms, of which a value must fit one. Schemas that all apply multiply their
//! lists, and the branches of a union add theirs. What a form holds is up to the [`Expander`]: the compiler keeps
//! what one kind of value must meet, and the catalog tools keep the schemas as their author wrote them.

use serde_json::{Map, Value};

use super::keyword::{FALSE, list};

/// How far into an expansion a schema stands. An expander ends cycles and growth by this.
#[derive(Clone, Copy)]
pub struct Nesting {
    /// 1 for a schema that the expansion starts from.
    pub depth: usize,
    /// How many forms each of this schema's will be multiplied by, so far.
    pub width: usize,
}

impl Nesting {
    fn deeper(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }

    fn times(self, forms: usize) -> Self {
        Self {
            width: self.width.saturating_mul(forms),
            ..self
        }
    }
}

/// What a schema comes to before its `allOf` and its unions.
pub enum Start<'s, F> {
    /// The form of its own keywords, and the target of its `$ref` if that is to be followed.
    Own(F, Option<&'s Value>),
    /// Only the target of its `$ref` counts.
    Alias(&'s Value),
    /// This form stands for all of it.
    Whole(F),
    /// No value fits.
    Impossible,
}

/// A `oneOf` or an `anyOf`.
#[derive(Clone, Copy)]
pub struct Union<'s> {
    /// The schema that holds it.
    pub schema: &'s Value,
    pub branches: &'s [Value],
    pub exactly_one: bool,
}

/// Says what the forms of an expansion hold.
pub trait Expander<'s> {
    /// One alternative. Every value fits the default.
    type Form: Default;
    /// Why an expansion is given up.
    type Error;

    /// Called for every schema, before anything else.
    fn visit(&mut self, _nesting: Nesting) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Reads a schema that is an object, whose members are `map`.
    fn start(
        &mut self,
        schema: &'s Value,
        map: &'s Map<String, Value>,
        nesting: Nesting,
    ) -> Start<'s, Self::Form>;

    /// A form for each pair of one from the left and one from the right, which asks all that both do.
    fn product(
        &mut self,
        left: Vec<Self::Form>,
        right: Vec<Self::Form>,
    ) -> Result<Vec<Self::Form>, Self::Error>;

    /// The one form that stands for a union, if its branches are not to be expanded.
    fn unexpanded(&mut self, union: Union<'s>, nesting: Nesting) -> Option<Self::Form>;

    /// The forms of a union, given those of each branch.
    fn join(&mut self, _union: Union<'s>, branches: Vec<Vec<Self::Form>>) -> Vec<Self::Form> {
        branches.into_iter().flatten().collect()
    }

    /// Applies the keywords of a schema that depend on all the rest of it.
    fn finish(&mut self, _schema: &'s Value, _forms: &mut [Self::Form]) {}
}

/// The ways to satisfy all of `schemas`. With none, no value can.
pub fn expand<'s, E: Expander<'s>>(
    expander: &mut E,
    schemas: &[&'s Value],
) -> Result<Vec<E::Form>, E::Error> {
    let outside = Nesting { depth: 0, width: 1 };
    all(
        expander,
        E::Form::default(),
        schemas.iter().copied(),
        outside,
    )
}

/// Multiplies a form by each of the schemas that apply along with it.
fn all<'s, E: Expander<'s>>(
    expander: &mut E,
    first: E::Form,
    schemas: impl Iterator<Item = &'s Value>,
    nesting: Nesting,
) -> Result<Vec<E::Form>, E::Error> {
    let mut forms = vec![first];
    for schema in schemas {
        if forms.is_empty() {
            break;
        }
        let more = one(expander, schema, nesting.deeper().times(forms.len()))?;
        forms = expander.product(forms, more)?;
    }
    Ok(forms)
}

fn one<'s, E: Expander<'s>>(
    expander: &mut E,
    schema: &'s Value,
    nesting: Nesting,
) -> Result<Vec<E::Form>, E::Error> {
    expander.visit(nesting)?;
    let map = match schema {
        Value::Object(map) => map,
        _ if *schema == FALSE => return Ok(Vec::new()),
        _ => return Ok(vec![E::Form::default()]),
    };
    let (own, target) = match expander.start(schema, map, nesting) {
        Start::Own(own, target) => (own, target),
        Start::Alias(target) => return one(expander, target, nesting.deeper()),
        Start::Whole(form) => return Ok(vec![form]),
        Start::Impossible => return Ok(Vec::new()),
    };
    let parts = list(map, "allOf").unwrap_or_default();
    let mut forms = all(expander, own, target.into_iter().chain(parts), nesting)?;
    for keyword in ["oneOf", "anyOf"] {
        if let Some(branches) = list(map, keyword)
            && !forms.is_empty()
        {
            let union = Union {
                schema,
                branches,
                exactly_one: keyword == "oneOf",
            };
            let more = any(expander, union, nesting.times(forms.len()))?;
            forms = expander.product(forms, more)?;
        }
    }
    expander.finish(schema, &mut forms);
    Ok(forms)
}

fn any<'s, E: Expander<'s>>(
    expander: &mut E,
    union: Union<'s>,
    nesting: Nesting,
) -> Result<Vec<E::Form>, E::Error> {
    if let Some(form) = expander.unexpanded(union, nesting) {
        return Ok(vec![form]);
    }
    let mut branches = Vec::with_capacity(union.branches.len());
    for branch in union.branches {
        branches.push(one(expander, branch, nesting.deeper())?);
    }
    Ok(expander.join(union, branches))
}
