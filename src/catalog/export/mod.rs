//! Catalogs as the web's tools export them from Zod.
//!
//! The exports are not valid catalogs, and say less than their renderers enforce, but they are what people have. So each
//! is mended in a copy when it is loaded, and any other catalog is left as it is.

mod forms;
mod keywords;
mod references;
mod renderer;

use std::{collections::BTreeSet, fmt};

use serde_json::{Map, Value};

pub use forms::id;

use crate::{json::escape_segment, schema::subschemas_mut};

const COMMON: &str = "common_types.json#/$defs/";

/// A sort of thing that was put right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mend {
    Capabilities,
    List,
    References,
    Keywords,
    Closed,
    Functions,
    Arguments,
    Accessibility,
}

impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Capabilities => "It was taken out of a client's capabilities.",
            Self::List => "Its list of components was read as a map.",
            Self::References => "References that were relative to a component, or written in a description, were followed.",
            Self::Keywords => "Keywords of older drafts, such as a boolean exclusiveMinimum, were brought up to date.",
            Self::Closed => "Its components were closed, as the export loses .strict().",
            Self::Functions => "It lists no functions, so it was given those of the web's basic catalog.",
            Self::Accessibility => "Each component may have accessibility, as the renderer allows.",
            Self::Arguments => "Its functions' arguments may be bound, as the renderer allows.",
        })
    }
}

/// One catalog of a file.
#[derive(Debug)]
pub struct Export {
    pub json: Value,
    /// The pointer to it in the file.
    pub within: String,
    pub mends: BTreeSet<Mend>,
}

/// The catalogs in a file's JSON, mended. There is at least one.
pub fn read(file: &Value) -> Vec<Export> {
    let mut exports = forms::split(file);
    for export in &mut exports {
        renderer::widen(export);
        keywords::mend(export);
        references::mend(export);
        // A closed component no longer reads as an export, so this comes last.
        renderer::close(export);
    }
    exports
}

impl Export {
    pub fn unmended(json: Value) -> Self {
        Self {
            json,
            within: String::new(),
            mends: BTreeSet::new(),
        }
    }

    /// The pointers to the schemas that were exported one by one: of components, of arguments and of the theme.
    fn roots(&self) -> Vec<String> {
        let members = |section: &str| {
            let keys = self.json[section]
                .as_object()
                .into_iter()
                .flat_map(Map::keys);
            Vec::from_iter(keys.map(|key| format!("/{section}/{}", escape_segment(key))))
        };
        let listed = self.json["functions"].as_array().map_or(0, Vec::len);
        let parameters = (0..listed).map(|at| format!("/functions/{at}/parameters"));
        let sections = ["components", "functions", "theme", "$defs"];
        sections
            .into_iter()
            .flat_map(members)
            .chain(parameters)
            .collect()
    }

    /// Has `change` see each schema under a root, and notes the mend if it says that it has changed any.
    fn change(
        &mut self,
        root: &str,
        mend: Mend,
        change: &mut impl FnMut(&mut Map<String, Value>) -> bool,
    ) {
        let mut stack = Vec::from_iter(self.json.pointer_mut(root));
        while let Some(schema) = stack.pop() {
            let Some(schema) = schema.as_object_mut() else {
                continue;
            };
            if change(schema) {
                self.mends.insert(mend);
            }
            stack.extend(subschemas_mut(schema).into_iter().map(|(_, inner)| inner));
        }
    }
}

/// Whether a component is as inline catalogs have it: the common part, and then the properties of its Zod object.
fn is_inline(component: &Value) -> bool {
    let has_only = |schema: &Value, keys: &[&str]| {
        let schema = schema.as_object();
        schema.is_some_and(|schema| schema.keys().all(|key| keys.contains(&key.as_str())))
    };
    let Some([common, own]) = component["allOf"].as_array().map(Vec::as_slice) else {
        return false;
    };
    let common = common["$ref"].as_str().unwrap_or_default();
    common.strip_prefix(COMMON) == Some("ComponentCommon")
        && has_only(component, &["allOf", "description"])
        && has_only(own, &["properties", "required"])
        && own["properties"]["component"]["const"].is_string()
}
