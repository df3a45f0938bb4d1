//! Turns a union of objects into a choice that is made once.
//!
//! Each step narrows the branches by something that the others cannot accept: a constant, or a key. So at most one
//! branch is left for any object, which also proves that `oneOf` and `anyOf` mean the same here. A union that cannot
//! be narrowed to single branches is [`TooHard`].

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::{
    Check, Choice, Compiler, Names, Object, Slot, Tag,
    compile::{keys, patterns, schemas_for, sorted},
    keyword::FALSE,
    normal::{Form, TooHard},
};
use crate::json::Kind;

/// The most sets of branches, beyond the single ones, that one union may be narrowed through.
const MAX_STEPS: usize = 256;

/// A union, and the rule found so far for each set of its branches.
struct Narrowing<'u, 's> {
    whole: &'u [Form<'s>],
    /// The branches, less what cannot tell them apart.
    forms: &'u [Form<'s>],
    rules: HashMap<Vec<usize>, Object>,
    steps: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Constant<'s> {
    Name(&'s str),
    Boolean(bool),
}

impl<'s> Compiler<'s> {
    pub(super) fn object(&mut self, forms: &[Form<'s>]) -> Result<Object, TooHard> {
        let mut telling = if forms.len() > 1 {
            forms.to_vec()
        } else {
            Vec::new()
        };
        for form in &mut telling {
            form.members.retain(|members| !members.closes_branch);
        }
        let mut union = Narrowing {
            whole: forms,
            forms: &telling,
            rules: HashMap::new(),
            steps: 0,
        };
        self.narrow(&mut union, (0..forms.len()).collect(), false)
    }

    fn narrow(
        &mut self,
        union: &mut Narrowing<'_, 's>,
        branches: Vec<usize>,
        hosted: bool,
    ) -> Result<Object, TooHard> {
        let shared = branches
            .iter()
            .fold(Tag(u64::MAX), |tag, &branch| tag & union.whole[branch].tag);
        if !hosted && shared.has(self.normalizer.tagging.hosted) {
            let usual = self.narrow(union, branches, true)?;
            return Ok(self.hosted(shared, usual));
        }
        if let Some(&rule) = union.rules.get(&branches) {
            return Ok(rule);
        }
        let rule = match branches[..] {
            [only] => self.table(&union.whole[only])?,
            _ if branches.is_empty() || union.steps > MAX_STEPS => return Err(TooHard),
            _ => {
                union.steps += 1;
                let choice = match self.by_value(union, &branches, shared, hosted)? {
                    Some(choice) => choice,
                    None => self.by_key(union, &branches, hosted)?,
                };
                self.shapes.choices.push(choice);
                Object::Choice(self.shapes.choices.len() as u32 - 1)
            }
        };
        union.rules.insert(branches, rule);
        Ok(rule)
    }

    fn by_value(
        &mut self,
        union: &mut Narrowing<'_, 's>,
        branches: &[usize],
        tag: Tag,
        hosted: bool,
    ) -> Result<Option<Choice>, TooHard> {
        let forms = union.forms;
        for key in sorted(forms[branches[0]].required.iter().copied()) {
            let mut groups = BTreeMap::<Constant<'s>, Vec<usize>>::new();
            let listed = branches.iter().all(|&branch| {
                let constants = self.constants(&forms[branch], key);
                for &constant in constants.iter().flatten() {
                    groups.entry(constant).or_default().push(branch);
                }
                constants.is_some()
            });
            if !listed || groups.values().any(|group| group.len() == branches.len()) {
                continue;
            }
            let mut names = Vec::new();
            let mut booleans = [None; 2];
            for (constant, group) in groups {
                let rule = self.narrow(union, group, hosted)?;
                match constant {
                    Constant::Name(name) => names.push((name, rule)),
                    Constant::Boolean(value) => booleans[usize::from(value)] = Some(rule),
                }
            }
            return Ok(Some(Choice::ByValue {
                key: key.into(),
                tag,
                names: Names::new(names),
                booleans,
            }));
        }
        Ok(None)
    }

    /// All that a form accepts under a key, if it requires the key and lists the values.
    fn constants(&mut self, form: &Form<'s>, key: &str) -> Option<Vec<Constant<'s>>> {
        form.required.iter().find(|required| **required == key)?;
        let schemas = self.member(form, key);
        let mut constants = Vec::new();
        for kind in Kind::VALUES {
            match (
                kind,
                self.normalizer.forms(&schemas, kind, false).ok()?.pop(),
            ) {
                (_, None) => {}
                (Kind::String, Some(form)) => {
                    constants.extend(form.names?.into_iter().map(Constant::Name))
                }
                (Kind::True | Kind::False, _) => {
                    constants.push(Constant::Boolean(kind == Kind::True))
                }
                _ => return None,
            }
        }
        Some(constants)
    }

    fn by_key(
        &mut self,
        union: &mut Narrowing<'_, 's>,
        branches: &[usize],
        hosted: bool,
    ) -> Result<Choice, TooHard> {
        let forms = union.forms;
        let mut telling = Vec::new();
        let mut legal = Vec::new();
        for key in sorted(branches.iter().flat_map(|&branch| keys(&forms[branch]))) {
            let mut allowing = branches.to_vec();
            allowing.retain(|&branch| !self.member(&forms[branch], key).contains(&&FALSE));
            let schemas = match allowing[..] {
                [] => continue,
                [only] => self.member(&forms[only], key),
                _ => Vec::new(),
            };
            legal.push((key, self.slot(schemas)));
            let rule = if allowing.len() < branches.len() {
                Some(self.narrow(union, allowing, hosted)?)
            } else {
                None
            };
            telling.push((key, rule));
        }
        let tells = |key: &&str| {
            telling
                .iter()
                .any(|(name, rule)| name == key && rule.is_some())
        };
        let mut remaining = branches.to_vec();
        remaining.retain(|&branch| !forms[branch].required.iter().any(tells));
        if remaining.len() == branches.len() {
            return Err(TooHard);
        }
        let mut groups: Vec<Vec<Box<str>>> = Vec::new();
        for &branch in branches {
            let group: Vec<_> = sorted(forms[branch].required.iter().copied().filter(tells))
                .into_iter()
                .map(Box::from)
                .collect();
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        let closed = vec![Slot {
            forbidden: true,
            ..Slot::default()
        }];
        let needs = vec![Check::Keys {
            groups: groups.into(),
            exactly_one: false,
        }];
        let stray = self.push_table(Tag::NONE, legal, &[], closed, needs);
        self.shapes.tables[stray as usize].is_stray = true;
        let fallback = if remaining.is_empty() {
            Object::Table(stray)
        } else {
            self.narrow(union, remaining, hosted)?
        };
        let is_open = |form: &Form<'_>| {
            !patterns(form).is_empty() || !schemas_for(form, None, |_| false).contains(&&FALSE)
        };
        let open = branches.iter().any(|&branch| is_open(&forms[branch]));
        Ok(Choice::ByKey {
            keys: Names::new(telling),
            open,
            fallback,
            stray,
        })
    }
}
