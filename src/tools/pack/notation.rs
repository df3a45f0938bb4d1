//! Types in a short notation that models read at a glance, and all that their author says of them.

use serde_json::{Map, Value};

use crate::{
    catalog::role,
    tools::contract::{Contract, Form},
};

/// How many objects and lists one type spells out. Definitions that share others could make it of any size.
const MAX_SPELT_OUT: usize = 64;

/// How the protocol's own types are described, which Zod copies to each property of such a type.
const STOCK_OPENINGS: [&str; 7] = [
    "Represents a string",
    "Represents a value that can be either",
    "A boolean value that can be a literal",
    "A value that can be a literal",
    "The unique identifier for a component",
    "Defines an interaction handler",
    "A JSON Pointer path to a value",
];

/// Writes one type.
pub struct Notation<'a> {
    contract: &'a Contract,
    /// The keys that lead to the member being written.
    path: Vec<&'a str>,
    /// What the objects and lists being written declare, to notice one that holds itself.
    open: Vec<&'a Value>,
    spelt_out: usize,
    /// The meaning of each member that has one, at any depth, after its name.
    pub notes: Vec<String>,
}

impl<'a> Notation<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        Self {
            contract,
            path: Vec::new(),
            open: Vec::new(),
            spelt_out: 0,
            notes: Vec::new(),
        }
    }

    pub fn of(&mut self, schemas: &[&'a Value]) -> String {
        let forms = self.contract.forms(schemas);
        let (short, written): (Vec<_>, Vec<_>) = forms.iter().partition(|form| is_short(form));
        let mut names = Vec::new();
        for form in written {
            let name = self.single(form);
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let binds = short.iter().any(|form| form.has_role(role::BINDING));
        match (names.join(" or "), binds) {
            _ if forms.is_empty() => "never".to_owned(),
            (names, true) if names.is_empty() => "binding".to_owned(),
            (names, false) if names.is_empty() => "call".to_owned(),
            (names, true) => format!("Bindable<{names}>"),
            (names, false) => names,
        }
    }

    fn single(&mut self, form: &Form<'a>) -> String {
        if let Some(values) = form.values() {
            let values: Vec<_> = values.iter().map(ToString::to_string).collect();
            return values.join(" or ");
        }
        let mut types = form.types();
        if types.contains(&"number") {
            types.retain(|name| *name != "integer");
        }
        types.retain(|name| form.is(name));
        if types.is_empty() {
            return "any".to_owned();
        }
        let names: Vec<_> = types.iter().map(|name| self.typed(form, name)).collect();
        names.join(" or ")
    }

    fn typed(&mut self, form: &Form<'a>, name: &str) -> String {
        let written = match name {
            "string" if form.has_role(role::CHILD) => return "id".to_owned(),
            "object" if form.is_action() && form.properties().len() == 1 => "action".to_owned(),
            "array" | "object" => self.nested(form, name),
            _ => name.to_owned(),
        };
        let limits = limits(form, name);
        if limits.is_empty() {
            return written;
        }
        format!("{written} ({})", limits.join(", "))
    }

    fn nested(&mut self, form: &Form<'a>, name: &str) -> String {
        let keywords = ["properties", "prefixItems", "items", "additionalProperties"];
        let mut declared = keywords.iter().flat_map(|keyword| form.all(keyword));
        let Some(declared) = declared.find(|value| !value.is_boolean()) else {
            return name.to_owned();
        };
        if self.open.iter().any(|open| std::ptr::eq(*open, declared)) {
            return format!("the same {name} again");
        }
        if self.spelt_out == MAX_SPELT_OUT {
            return name.to_owned();
        }
        self.spelt_out += 1;
        self.open.push(declared);
        let tuple = form.all("prefixItems").find_map(Value::as_array);
        let written = match (name, tuple) {
            ("array", Some(items)) => {
                let items: Vec<_> = items.iter().map(|item| self.of(&[item])).collect();
                format!("[{}]", items.join(", "))
            }
            ("array", None) => format!("[{}]", self.item(&form.items())),
            _ if !form.properties().is_empty() => {
                format!("{{{}}}", self.members(std::slice::from_ref(form)))
            }
            _ if form.is_closed() => "{}".to_owned(),
            _ => format!("{{any key: {}}}", self.item(&form.others())),
        };
        self.open.pop();
        written
    }

    fn item(&mut self, schemas: &[&'a Value]) -> String {
        let forms = self.contract.forms(schemas);
        if !forms.iter().any(|form| form.has_role(role::CHILD)) {
            self.note(&format!("{}[]", self.path.join(".")), schemas);
        }
        self.of(schemas)
    }

    /// The members of the first form. Only those that every form requires are marked so.
    pub fn members(&mut self, forms: &[Form<'a>]) -> String {
        let Some(form) = forms.first() else {
            return String::new();
        };
        // The pack's opening explains these.
        let is_stock = form.has_role(role::TEMPLATE | role::BINDING | role::CHILDREN);
        let mut members = Vec::new();
        for (key, schemas) in form.properties() {
            self.path.push(key);
            if !is_stock {
                self.note(&self.path.join("."), &schemas);
            }
            let is_required = forms.iter().all(|form| form.required().contains(key));
            let mark = if is_required { "" } else { "?" };
            members.push(format!("{key}{mark}: {}", self.of(&schemas)));
            self.path.pop();
        }
        members.join(", ")
    }

    fn note(&mut self, name: &str, schemas: &[&Value]) {
        let meaning = meaning(self.contract, schemas);
        let note = match name {
            "[]" => format!("Each: {meaning}"),
            _ => format!("`{name}`: {meaning}"),
        };
        if !meaning.is_empty() && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// Whether `Bindable` says it all. v0.8 wraps literals in the binding itself, and a call with a message is a check.
fn is_short(form: &Form<'_>) -> bool {
    let is_more = |key: &&str| key.starts_with("literal") || *key == "message";
    form.is_dynamic() && !form.properties().keys().any(is_more)
}

/// The bounds on values of one type.
fn limits(form: &Form<'_>, name: &str) -> Vec<String> {
    let range = |least, most, unit: &str| match (form.bound(least), form.bound(most)) {
        (Some(least), Some(most)) if least == most => Some(format!("{unit}: {least}")),
        (Some(least), Some(most)) => Some(format!("{unit}: {least} to {most}")),
        (Some(least), None) => Some(format!("{unit}: at least {least}")),
        (None, Some(most)) => Some(format!("{unit}: at most {most}")),
        (None, None) => None,
    };
    let signed = |keyword, sign: &str| Some(format!("{sign}{}", form.bound(keyword)?));
    let is_unique = form.all("uniqueItems").any(|value| *value == true);
    let limits = match name {
        "string" => vec![
            form.text("format").map(String::from),
            form.text("pattern")
                .map(|pattern| format!("matching {pattern}")),
            range("minLength", "maxLength", "length"),
        ],
        "number" | "integer" => vec![
            signed("minimum", "≥"),
            signed("exclusiveMinimum", ">"),
            signed("maximum", "≤"),
            signed("exclusiveMaximum", "<"),
            signed("multipleOf", "a multiple of "),
        ],
        "array" => vec![
            range("minItems", "maxItems", "items"),
            is_unique.then(|| "no two alike".to_owned()),
        ],
        "object" => vec![range("minProperties", "maxProperties", "keys")],
        _ => Vec::new(),
    };
    limits.into_iter().flatten().collect()
}

/// What its author says of a schema, whole and on one line, and its default.
pub fn meaning(contract: &Contract, schemas: &[&Value]) -> String {
    let forms = contract.forms(schemas);
    let parts = forms.first().map_or(&[][..], |form| &form.parts[..]);
    let direct = schemas.iter().filter_map(|schema| schema.as_object());
    // The common types' own descriptions would only repeat.
    let own = parts.iter().copied().filter(|part| {
        contract.origin(part).is_some()
            || part
                .get("properties")
                .is_some_and(|all| all.get("component").is_some())
    });
    let text = direct.chain(own).find_map(description).unwrap_or_default();
    let words: Vec<_> = text.split_whitespace().collect();
    let mut meaning = words.join(" ").replace("```", "`");
    if meaning.ends_with(char::is_alphanumeric) {
        meaning.push('.');
    }
    if let Some(default) = forms.iter().find_map(|form| form.all("default").next()) {
        meaning = format!("{meaning} Default: {default}.");
    }
    meaning.trim_start().to_owned()
}

fn description(schema: &Map<String, Value>) -> Option<&str> {
    let mut text = schema.get("description")?.as_str()?;
    if text.starts_with("REF:") {
        text = text.split_once('|')?.1;
    }
    let [whole, openings @ ..] = STOCK_OPENINGS;
    let is_stock = text == whole || openings.iter().any(|opening| text.starts_with(opening));
    (!is_stock).then_some(text)
}
