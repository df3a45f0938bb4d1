//! Findings in any schema: what it leaves open, what it rules out, and how deep it goes.

use serde_json::Value;

use super::{Form, Linter, Schema};
use crate::{
    Code,
    catalog::role,
    fault::wording::{list, plain, quote, words},
    schema::keyword::is_anything,
};

/// The most brackets that a component or a result should force a model to keep open at once, its own included.
pub const MAX_NESTING: usize = 4;
const MAX_DEPTH: usize = 32;

impl<'a> Linter<'a> {
    pub(super) fn plain_schema(&mut self, schema: &'a Value) {
        self.structure("The value", &[schema], false, 0);
        self.nesting("The value", schema);
        let forms = self.contract.forms(&[schema]);
        for form in &forms {
            self.descriptions("The value", form);
        }
        if !forms.iter().any(|form| self.can_fail(form)) {
            let hint = r#"Add a branch such as {"ok":false,"reason":"…"}."#;
            self.report(
                schema.as_object(),
                Code::NoFailureBranch,
                words("A model that cannot do the task has no way to say so, and will invent a result.", hint),
            );
        }
    }

    fn can_fail(&self, form: &Form<'a>) -> bool {
        let speaks_of_failure = |text: &str| {
            let stems = [
                "error",
                "fail",
                "refus",
                "unable",
                "cannot",
                "unknown",
                "not_found",
                "notfound",
                "declin",
                "abstain",
            ];
            stems.iter().any(|stem| text.to_lowercase().contains(stem))
        };
        let flags_it = |key: &str, inner: &Form<'_>| match inner.values() {
            Some(values)
                if values
                    .iter()
                    .filter_map(|value| value.as_str())
                    .any(speaks_of_failure) =>
            {
                true
            }
            values => {
                ["ok", "success", "succeeded", "found"].contains(&key)
                    && values.is_none_or(|values| values.iter().any(|value| **value == false))
            }
        };
        let properties = form.properties();
        form.is("null")
            || properties.iter().any(|(key, schemas)| {
                speaks_of_failure(key)
                    || self
                        .contract
                        .forms(schemas)
                        .iter()
                        .any(|inner| flags_it(key, inner))
            })
    }

    pub(super) fn structure(
        &mut self,
        name: &str,
        schemas: &[&'a Value],
        is_component: bool,
        depth: usize,
    ) {
        let forms = self.contract.forms(schemas);
        let written = || schemas.iter().filter_map(|schema| schema.as_object());
        let name = &plain(name, 80);
        if forms.is_empty() && !schemas.iter().any(|schema| **schema == false) {
            self.report(
                written(),
                Code::ImpossibleSchema,
                words(
                    format!("{name}: no value can fit its types and listed values."),
                    "Remove the conflict.",
                ),
            );
        }
        for form in forms
            .iter()
            .filter(|form| depth < MAX_DEPTH && !form.is_partial)
        {
            let fresh: Vec<_> = form
                .parts
                .iter()
                .copied()
                .filter(|part| self.seen.insert(std::ptr::from_ref(*part)))
                .collect();
            for part in &fresh {
                self.union(name, part);
            }
            if fresh.is_empty() || form.is_dynamic() {
                continue;
            }
            let declaring = |keyword: &'static str| {
                form.parts
                    .iter()
                    .copied()
                    .filter(move |part| part.contains_key(keyword))
                    .chain(form.parts.iter().copied())
            };
            if let Some(why) = contradiction(form) {
                self.report(
                    fresh.iter().copied().rev(),
                    Code::ImpossibleSchema,
                    words(
                        format!("{name} can never match: {why}."),
                        "Remove the conflict.",
                    ),
                );
            }
            if form.is("array")
                && form.items().into_iter().all(is_anything)
                && form
                    .all("prefixItems")
                    .chain(form.all("items").filter(|items| items.is_array()))
                    .next()
                    .is_none()
                && form.types().len() <= 2
            {
                self.report(
                    declaring("type"),
                    Code::UntypedArray,
                    words(
                        format!("{name} is an array of anything."),
                        "Say what its \"items\" are.",
                    ),
                );
            }
            // Free-form data, such as a row or an event's context, declares no keys and is open on purpose.
            if form.is("object")
                && form.others().into_iter().all(is_anything)
                && (is_component || !form.properties().is_empty())
            {
                let message = format!("{name} is open, so a misspelt property passes.");
                self.report(
                    form.parts.iter().copied(),
                    Code::OpenObject,
                    words(message, "Add \"unevaluatedProperties\": false."),
                );
            }
            for (key, schemas) in form.properties() {
                self.structure(
                    &format!("{name}.{key}").replace("The value.", ""),
                    &schemas,
                    false,
                    depth + 1,
                );
            }
            if !form.items().is_empty() {
                self.structure(&format!("{name}[]"), &form.items(), false, depth + 1);
            }
        }
    }

    /// Only a value in hand proves that two branches overlap.
    fn union(&mut self, name: &str, schema: &'a Schema) {
        let contract = self.contract;
        let Some(branches) = schema
            .get("oneOf")
            .and_then(Value::as_array)
            .filter(|_| contract.origin(schema).is_some())
        else {
            return;
        };
        // Branches that only add conditions to their parent cannot be judged apart from it.
        if branches.len() > 64
            || branches.iter().any(|branch| {
                contract
                    .forms(&[branch])
                    .iter()
                    .any(|form| form.types().len() == 7 && form.properties().is_empty())
            })
        {
            return;
        }
        let beside: Value = schema
            .get_key_value("type")
            .into_iter()
            .map(|(key, types)| (key, types.clone()))
            .collect();
        let judges: Vec<_> = branches
            .iter()
            .map(|branch| contract.judge(&[branch]))
            .collect();
        for (at, branch) in branches.iter().enumerate() {
            let is_meant = |value: &Value| {
                value.is_object()
                    || contract
                        .forms(&[branch])
                        .iter()
                        .any(|form| !form.is("object"))
            };
            let shared = contract
                .fitting(&[branch], "", 1)
                .take(12)
                .filter(is_meant)
                .find(|value| judges.iter().filter(|fits| fits(value)).count() > 1);
            if let Some(value) = shared {
                let message = format!(
                    "{name}: {} fits two branches of its \"oneOf\", and so is refused.",
                    plain(value.to_string(), 60)
                );
                return self.report(
                    [schema],
                    Code::OverlappingUnion,
                    words(
                        message,
                        "Give each branch a constant or a required key of its own.",
                    ),
                );
            }
            if contract.forms(&[branch, &beside]).is_empty() {
                let message = format!("{name}: branch {at} of its \"oneOf\" can never match.");
                self.report(
                    branch.as_object(),
                    Code::ImpossibleSchema,
                    words(message, "Remove the conflict."),
                );
            }
        }
    }

    pub(super) fn nesting(&mut self, name: &str, schema: &'a Value) {
        if self.least_nesting(&[schema], MAX_NESTING + 1) > MAX_NESTING {
            let message = format!(
                "{} takes more than {MAX_NESTING} levels of brackets once its arrays have items.",
                plain(name, 80)
            );
            let parts = self
                .contract
                .forms(&[schema])
                .into_iter()
                .flat_map(|form| form.parts);
            self.report(
                parts,
                Code::DeepNesting,
                words(message, "Flatten it: models drop closers in deep nesting."),
            );
        }
    }

    /// The depth of the flattest value that fits, with an item in each array, or `most` if that is less.
    fn least_nesting(&self, schemas: &[&'a Value], most: usize) -> usize {
        let depth = |form: &Form<'a>| {
            if most == 0 || form.is_dynamic() {
                0
            } else if form.is("array") {
                1 + self.least_nesting(&form.items(), most - 1)
            } else if form.is("object") {
                let required = form
                    .properties()
                    .into_iter()
                    .filter(|(key, _)| form.required().contains(key));
                1 + required
                    .map(|(_, schemas)| self.least_nesting(&schemas, most - 1))
                    .max()
                    .unwrap_or(0)
            } else {
                0
            }
        };
        self.contract
            .forms(schemas)
            .iter()
            .map(depth)
            .min()
            .unwrap_or(0)
    }

    pub(super) fn descriptions(&mut self, name: &str, form: &Form<'a>) {
        let mut bare = Vec::new();
        for (key, schemas) in form
            .properties()
            .into_iter()
            .filter(|(key, _)| !role::is_common_key(key))
        {
            // What every component shares is explained once, elsewhere.
            let mut origins = schemas
                .iter()
                .filter_map(|schema| self.contract.origin(schema.as_object()?));
            let is_own = origins.any(|origin| {
                self.contract.components.is_empty() || origin.starts_with("/components/")
            });
            let forms = self.contract.forms(&schemas);
            // A list of values speaks for itself.
            if is_own
                && !forms
                    .iter()
                    .any(|form| self.is_described(form) || form.values().is_some())
            {
                bare.push(quote(key));
            }
        }
        let whole = !self.is_described(form) && form.all("title").next().is_none();
        let message = match (whole, bare.is_empty()) {
            (false, true) => return,
            (true, true) => format!("{name} has no description."),
            (true, false) => {
                format!(
                    "{name} has no description, nor one for {}.",
                    list(&bare, "or", 4)
                )
            }
            (false, false) => format!("{name} has no description for {}.", list(&bare, "or", 4)),
        };
        self.report(
            form.parts.iter().copied(),
            Code::MissingDescription,
            words(
                message,
                "Say in a sentence what it is for: a model has nothing else to go by.",
            ),
        );
    }
}

fn contradiction(form: &Form<'_>) -> Option<String> {
    let pairs = [
        ["minimum", "maximum"],
        ["minLength", "maxLength"],
        ["minItems", "maxItems"],
    ];
    if let Some([low, high]) = pairs.into_iter().find(|[low, high]| {
        form.bound(low)
            .zip(form.bound(high))
            .is_some_and(|(low, high)| low > high)
    }) {
        return Some(format!("its {low} is above its {high}"));
    }
    let is_open = |part: &&&Schema| {
        part.get("additionalProperties")
            .is_none_or(|others| *others != false)
            || part.contains_key("patternProperties")
    };
    let declares = |part: &Schema, key: &str| {
        part.get("properties")
            .is_some_and(|properties| properties.get(key).is_some())
    };
    let undeclared = |key: &&str| {
        !form.properties().contains_key(key)
            && form.is_closed()
            && form
                .all("patternProperties")
                .chain(form.all("if"))
                .next()
                .is_none()
    };
    let barred = form.required().into_iter().find(|key| {
        undeclared(key)
            || form
                .parts
                .iter()
                .any(|part| !is_open(&part) && !declares(part, key))
    });
    barred.map(|key| format!("it requires {} and does not allow it", quote(key)))
}
