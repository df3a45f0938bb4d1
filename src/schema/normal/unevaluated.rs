//! `unevaluatedProperties`, folded into what a form says of an object's members.

use serde_json::Value;

use super::{
    Expansion,
    form::{Form, Members},
};
use crate::schema::{
    Check, Handover, in_place,
    keyword::{FALSE, TRUE, reference},
};

impl<'s> Expansion<'_, 's> {
    /// Applies `unevaluatedProperties` to a form that holds everything else in its schema.
    pub(super) fn close(
        &mut self,
        form: &mut Form<'s>,
        schema: &'s Value,
        rest: &'s Value,
        closes_branch: bool,
    ) {
        if form.members.iter().any(|members| members.other.is_some()) {
            return;
        }
        let mut closing = Members {
            other: Some(rest),
            closes_branch,
            ..Members::default()
        };
        for members in &form.members {
            closing
                .named
                .extend(members.named.iter().map(|&(key, _)| (key, &TRUE)));
            closing.patterns.extend(
                members
                    .patterns
                    .iter()
                    .map(|&(pattern, _)| (pattern, &TRUE)),
            );
        }
        // A key that only an opaque schema names is evaluated on some condition, which is for the crate to judge.
        // A key that none of them names is still certainly unevaluated.
        let certain = closing.named.len();
        let bounded = form
            .opaque
            .iter()
            .all(|opaque| self.keys_named_in(opaque, &mut closing.named, 0));
        if !bounded || closing.named.len() > certain {
            form.checks.push(Check::HandedOver(Handover::whole(
                self.documents,
                schema,
                "unevaluatedProperties",
            )));
        }
        form.members.push(if bounded {
            closing
        } else {
            Members {
                other: Some(&TRUE),
                ..Members::default()
            }
        });
    }

    /// Adds the keys that a schema could evaluate, and tells whether those are all.
    fn keys_named_in(
        &mut self,
        schema: &'s Value,
        named: &mut Vec<(&'s str, &'s Value)>,
        depth: usize,
    ) -> bool {
        self.work += 1;
        let Some(map) = schema.as_object() else {
            return true;
        };
        let unbounded = [
            "patternProperties",
            "additionalProperties",
            "unevaluatedProperties",
            "$dynamicRef",
            "$recursiveRef",
        ];
        let open = unbounded
            .iter()
            .any(|keyword| map.get(*keyword).is_some_and(|value| *value != FALSE));
        let target = reference(map).map(|reference| self.normalizer.target(reference));
        if open
            || target == Some(None)
            || self.documents.is_resource(schema)
            || self.is_exhausted(depth)
        {
            return false;
        }
        for (key, _) in Members::of(map).named {
            if !named.iter().any(|(known, _)| *known == key) {
                named.push((key, &TRUE));
            }
        }
        in_place(map)
            .chain(target.flatten())
            .all(|inner| self.keys_named_in(inner, named, depth + 1))
    }
}
