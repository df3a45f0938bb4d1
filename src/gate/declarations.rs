//! Writes [`Options`] as the types of the bindings, so that each option is declared once.
//!
//! After a change to them, run `UPDATE_BINDINGS=1 cargo test --lib declarations`.

use std::{borrow::Cow, env, fs, path::Path};

use heck::{ToLowerCamelCase, ToSnakeCase};
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema};
use serde_json::Value;

use super::Options;
use crate::{Dialect, Level, Levels};

const NOTICE: &str =
    "Written from the Rust type Options by src/gate/declarations.rs. Do not edit it.";

impl JsonSchema for Dialect {
    fn schema_name() -> Cow<'static, str> {
        "Dialect".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Self::ALL })
    }
}

impl JsonSchema for Levels {
    fn schema_name() -> Cow<'static, str> {
        "Levels".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "additionalProperties": generator.subschema_for::<Level>() })
    }
}

/// The type of an option, as far as the bindings tell types apart.
enum Type {
    Flag,
    Text,
    /// One of these strings, each in its quotes.
    Choice(Vec<String>),
    /// A map from any name to one of these strings.
    Choices(Vec<String>),
    /// A map from some of these names to counts.
    Counts(Vec<String>),
}

impl Type {
    fn of(schema: &Value) -> Self {
        let chosen = choices(schema);
        let levels = choices(&schema["additionalProperties"]);
        if !chosen.is_empty() {
            Self::Choice(chosen)
        } else if !levels.is_empty() {
            Self::Choices(levels)
        } else if let Some(counts) = schema["properties"].as_object() {
            Self::Counts(counts.keys().cloned().collect())
        } else if schema["type"] == "boolean" {
            Self::Flag
        } else {
            let types = &schema["type"];
            assert!(types.to_string().contains("string"), "{schema}");
            Self::Text
        }
    }

    fn in_typescript(&self) -> String {
        match self {
            Self::Flag => "boolean".into(),
            Self::Text => "string".into(),
            Self::Choice(names) => names.join(" | "),
            Self::Choices(names) => format!("Record<string, {}>", names.join(" | ")),
            Self::Counts(names) => {
                let key = |name: &String| format!("{:?}", name.to_lower_camel_case());
                let keys: Vec<_> = names.iter().map(key).collect();
                format!("Partial<Record<{}, number>>", keys.join(" | "))
            }
        }
    }

    fn in_python(&self) -> String {
        match self {
            Self::Flag => "bool".into(),
            Self::Text => "str".into(),
            Self::Choice(names) => format!("Literal[{}]", names.join(", ")),
            Self::Choices(names) => format!("Mapping[str, Literal[{}]]", names.join(", ")),
            Self::Counts(_) => "Mapping[str, int]".into(),
        }
    }
}

/// The strings that a schema lists.
fn choices(schema: &Value) -> Vec<String> {
    let items = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let own = items("enum").chain(schema.get("const"));
    let own = own.filter(|value| value.is_string()).map(Value::to_string);
    let branches = items("oneOf").chain(items("anyOf"));
    own.chain(branches.flat_map(choices)).collect()
}

/// Each option's name, type and description.
fn options() -> Vec<(String, Type, String)> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Options>();
    let option = |(name, schema): (&String, &Value)| {
        let about = schema["description"].as_str().unwrap().replace('\n', " ");
        (name.clone(), Type::of(schema), about)
    };
    let properties = schema.get("properties").unwrap().as_object().unwrap();
    properties.iter().map(option).collect()
}

fn typescript() -> String {
    let mut text = format!("// {NOTICE}\n\nexport interface Settings {{\n");
    for (name, sort, about) in options() {
        let name = name.to_lower_camel_case();
        text += &format!("  /** {about} */\n  {name}?: {};\n", sort.in_typescript());
    }
    text + "}\n"
}

fn python() -> String {
    let mut text = format!(
        "\"\"\"{NOTICE}\"\"\"\n\n\
         from collections.abc import Mapping\n\
         from typing import Literal, TypedDict\n\n\n\
         class Options(TypedDict, total=False):\n    \
         \"\"\"The keyword arguments of a Gate. None means the default.\"\"\"\n"
    );
    for (name, sort, about) in options() {
        // `from` is a keyword.
        let mark = if name == "from" { "_" } else { "" };
        let name = name.to_snake_case();
        let sort = sort.in_python();
        text += &format!("\n    {name}{mark}: {sort} | None\n    \"\"\"{about}\"\"\"\n");
    }
    text
}

#[test]
fn the_bindings_declare_the_options_that_the_gate_has() {
    let files = [
        ("bindings/js/src/settings.ts", typescript()),
        ("bindings/python/python/emitgate/_options.py", python()),
    ];
    for (path, text) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
        if env::var_os("UPDATE_BINDINGS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let found = fs::read_to_string(&path).unwrap();
        assert!(found == text, "{path:?} is stale: set UPDATE_BINDINGS=1");
    }
}
