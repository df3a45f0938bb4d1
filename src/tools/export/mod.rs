//! A catalog as a schema or a grammar that a model's decoding can be held to.
//!
//! `narrow` reads the shapes that the matcher runs on, and makes an `outline` of the values that may be written. That
//! may allow less than the catalog and never more. `json_schema` and `lark` each print an outline, and `rewrite` puts a
//! pack's examples in the form that the grammar has.

mod json_schema;
mod lark;
mod narrow;
mod order;
mod outline;
mod patterns;
mod rewrite;
mod scalars;
mod terminals;
mod variants;

use serde::{Deserialize, Serialize};

pub(crate) use rewrite::Rewriter;

use crate::{Contract, ToolError};
use narrow::Narrower;

/// The most that `max_components` may be.
const MOST_COMPONENTS: u32 = 1000;

/// What a catalog is exported as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// `json-schema`: one message, in the part of JSON Schema that llguidance, xgrammar and llama.cpp all read.
    JsonSchema,
    /// `llguidance`: a Lark grammar for a whole answer that draws a new surface with no error.
    Llguidance,
}

/// What an export is cut to.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The only components to allow. With none, it allows all.
    pub only: Vec<String>,
    /// The most components in an answer under the grammar. It is 50 by default.
    pub max_components: u32,
    /// The id of the surface that the grammar creates. It is `main` by default.
    pub surface: String,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            only: Vec::new(),
            max_components: 50,
            surface: "main".to_owned(),
        }
    }
}

/// A schema or a grammar.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Export {
    /// Its text. In a schema the order of keys matters.
    pub text: String,
    /// What the catalog allows and it cannot express, a sentence each.
    pub notes: Vec<String>,
}

impl Contract {
    /// The catalog in a form for constrained decoding. It may allow less than the catalog, and never allows more.
    ///
    /// # Errors
    /// If a component to allow is unknown, no screen can be made of those that are left, or a grammar is asked of a
    /// catalog for v0.8.
    pub fn export(&self, target: Target, options: &ExportOptions) -> Result<Export, ToolError> {
        let invalid = |cause: &str| Err(ToolError::Invalid(cause.to_owned()));
        if !(1..=MOST_COMPONENTS).contains(&options.max_components) {
            return invalid("the most components must be from 1 to 1,000");
        }
        if options.surface.is_empty() {
            return invalid("the surface's id is empty");
        }
        let mut narrower = Narrower::new(self, target, &options.only)?;
        let text = match target {
            Target::JsonSchema => {
                let message = narrower.message()?;
                json_schema::print(&narrower.outline, message)
            }
            Target::Llguidance => {
                let screen = narrower.screen()?;
                lark::print(
                    self,
                    &narrower.outline,
                    &screen,
                    options,
                    &mut narrower.notes,
                )?
            }
        };
        Ok(Export {
            text,
            notes: narrower.notes.into_iter().collect(),
        })
    }
}
