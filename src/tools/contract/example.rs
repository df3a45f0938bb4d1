//! Small values that fit a schema.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

use super::{Contract, Form};
use crate::catalog::role;

const MAX_DEPTH: usize = 8;
const MAX_LENGTH: f64 = 2000.0;

impl Contract {
    /// What examples hold where any text, any child or any address would do.
    pub const ANY_TEXT: &str = "Example";
    pub(crate) const ANY_CHILD: &str = "child_id";
    pub(crate) const ANY_URL: &str = "https://example.com/file";

    pub(crate) fn fits(&self, schemas: &[&Value], value: &Value) -> bool {
        self.judge(schemas)(value)
    }

    /// A value for a property of this name. It is written outright where it can be.
    pub(crate) fn example(&self, schemas: &[&Value], name: &str) -> Option<Value> {
        self.fitting(schemas, name, 0).next()
    }

    /// Values that fit: the plainest first, and then some at the edges.
    pub(super) fn fitting<'a>(
        &'a self,
        schemas: &[&'a Value],
        name: &'a str,
        depth: usize,
    ) -> impl Iterator<Item = Value> + use<'a> {
        let mut forms = if depth > MAX_DEPTH {
            Vec::new()
        } else {
            self.forms(schemas)
        };
        forms.sort_by_key(|form| (form.has_role(role::CALL), form.is_dynamic()));
        forms
            .into_iter()
            .flat_map(move |form| self.candidates(form, name, depth))
            .filter(self.judge(schemas))
    }

    fn candidates<'a>(
        &'a self,
        form: Form<'a>,
        name: &'a str,
        depth: usize,
    ) -> impl Iterator<Item = Value> + use<'a> {
        let given = form.all("examples").filter_map(Value::as_array).flatten();
        let given: Vec<_> = given
            .chain(form.values().into_iter().flatten())
            .cloned()
            .collect();
        let mut types = if form.values().is_some() {
            Vec::new()
        } else {
            form.types()
        };
        types.sort_by_key(|name| !form.is(name));
        let made = types
            .into_iter()
            .flat_map(move |type_name| match type_name {
                "string" => strings(&form, name).into_iter().map(Value::from).collect(),
                "number" | "integer" => numbers(&form),
                "boolean" => vec![json!(true), json!(false)],
                "array" => self.arrays(&form, name, depth),
                "object" => self.objects(&form, depth),
                _ => vec![Value::Null],
            });
        given.into_iter().chain(made)
    }

    fn arrays(&self, form: &Form<'_>, name: &str, depth: usize) -> Vec<Value> {
        let prefix = form
            .all("prefixItems")
            .filter_map(Value::as_array)
            .flatten();
        let mut items: Vec<_> = prefix
            .filter_map(|schema| self.fitting(&[schema], name, depth + 1).next())
            .collect();
        let length = form.bound("minItems").unwrap_or(0.0).clamp(1.0, MAX_LENGTH) as usize;
        let distinct: Vec<_> = self
            .fitting(&form.items(), name, depth + 1)
            .take(length.saturating_sub(items.len()))
            .collect();
        items.extend(
            distinct
                .into_iter()
                .cycle()
                .take(length.saturating_sub(items.len())),
        );
        vec![items.into(), json!([])]
    }

    fn objects(&self, form: &Form<'_>, depth: usize) -> Vec<Value> {
        let properties = form.properties();
        let required = form.required();
        let member = |key: &str| {
            let schemas = properties
                .get(key)
                .cloned()
                .unwrap_or_else(|| form.others());
            Some((
                key.to_owned(),
                self.fitting(&schemas, key, depth + 1).next()?,
            ))
        };
        let Some(least) = required
            .iter()
            .map(|key| member(key))
            .collect::<Option<Map<_, _>>>()
        else {
            return Vec::new();
        };
        let optional = properties
            .keys()
            .filter(|key| !required.contains(*key) && !role::is_common_key(key));
        // With no required key, one optional one says more than none. Conditions may also ask for more.
        let is_conditional = form
            .all("if")
            .chain(form.all("minProperties"))
            .chain(form.all("dependentRequired"))
            .next()
            .is_some();
        let wanted = if is_conditional {
            usize::MAX
        } else {
            let is_bare = least.keys().all(|key| role::is_common_key(key));
            // v0.8's object for a literal or a path may not be empty, however deep it lies.
            usize::from(is_bare && (depth < 3 || form.has_role(role::BINDING)))
        };
        let mut optional: Vec<_> = optional.collect();
        optional.sort_by_key(|key| !key.starts_with("literal"));
        let mut more = least.clone();
        more.extend(
            optional
                .into_iter()
                .filter_map(|key| member(key))
                .take(wanted),
        );
        more.extend(
            (more.len()..form.bound("minProperties").unwrap_or(0.0).min(64.0) as usize)
                .filter_map(|n| member(&format!("key{n}"))),
        );
        if is_conditional {
            vec![least.into(), more.into()]
        } else {
            vec![more.into(), least.into()]
        }
    }
}

fn numbers(form: &Form<'_>) -> Vec<Value> {
    let [low, high] = [
        ["minimum", "exclusiveMinimum"],
        ["maximum", "exclusiveMaximum"],
    ]
    .map(|[a, b]| form.bound(a).or(form.bound(b)));
    let middle = low.zip(high).map(|(low, high)| low.midpoint(high));
    let near = [
        middle.map(f64::floor),
        Some(3.0),
        low,
        high,
        middle,
        low.map(|n| n + 1.0),
        high.map(|n| n - 1.0),
        form.bound("multipleOf")
            .map(|step| step * (low.unwrap_or(0.0) / step).floor() + step),
    ];
    let all = near.into_iter().flatten().chain([0.5, -1e9, 1e9]);
    all.map(|n| {
        if n.fract() == 0.0 && n.abs() < 9e15 {
            json!(n as i64)
        } else {
            json!(n)
        }
    })
    .collect()
}

fn strings(form: &Form<'_>, name: &str) -> Vec<String> {
    let plain = match (form.text("format").unwrap_or_default(), name) {
        ("date-time", _) => "2027-01-02T09:30:00Z",
        _ if form
            .text("description")
            .is_some_and(|text| text.contains("8601")) =>
        {
            "2027-01-02"
        }
        ("date", _) => "2027-01-02",
        ("time", _) => "09:30:00Z",
        ("duration", _) => "PT5M",
        ("email" | "idn-email", _) => "ops@example.com",
        ("uuid", _) => "6f1c2a34-9b7e-4c1d-8a55-0e3b9d7f2c10",
        ("ipv4", _) => "192.0.2.1",
        ("ipv6", _) => "2001:db8::1",
        _ if form.has_role(role::URL) || role::is_url_name(name.as_bytes()) => Contract::ANY_URL,
        (_, "path" | "@path" | "dataBinding") => "/value",
        (_, "id") => "item",
        _ if form.has_role(role::CHILD)
            || form.speaks_of_ids()
            || matches!(name, "child" | "children" | "componentId" | "explicitList") =>
        {
            Contract::ANY_CHILD
        }
        _ => Contract::ANY_TEXT,
    };
    let patterns = form
        .all("pattern")
        .filter_map(|pattern| regex_syntax::parse(pattern.as_str()?).ok());
    let lengths = ["minLength", "maxLength"]
        .map(|keyword| form.bound(keyword))
        .into_iter()
        .flatten()
        .chain([0.0, MAX_LENGTH]);
    let usual = [plain, "2027-01-02", "EUR", "#336699"]
        .map(String::from)
        .into_iter();
    let by_length = lengths.map(|length| "a".repeat(length.min(MAX_LENGTH) as usize));
    usual
        .chain(patterns.map(|pattern| shortest_match(&pattern)))
        .chain(by_length)
        .collect()
}

fn shortest_match(pattern: &Hir) -> String {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| {
                class
                    .ranges()
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(c))
            };
            "a1A"
                .chars()
                .find(has)
                .or(class.ranges().first().map(|range| range.start()))
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) => {
            let once = shortest_match(&repetition.sub);
            once.repeat((repetition.min as usize).min(MAX_LENGTH as usize / once.len().max(1)))
        }
        HirKind::Capture(group) => shortest_match(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(shortest_match).collect(),
        HirKind::Alternation(branches) => branches.first().map(shortest_match).unwrap_or_default(),
        _ => String::new(),
    }
}
