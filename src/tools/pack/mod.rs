//! Prompt packs: the Markdown that teaches a model a catalog.

mod build;
mod check;
mod component;
mod examples;
mod notation;
mod opening;
mod screen;
mod tool;
mod words;

use serde::{Deserialize, Serialize};

pub use build::{Extras, build, tool_definition};
pub use check::check;

use crate::{Catalogs, Dialect, Options, tools::contract::Contract};

const STAMP_START: &str = "<!-- emitgate-pack ";
const STAMP_END: &str = " -->";

/// The catalog that a pack is about.
pub struct Subject<'a> {
    pub catalogs: &'a Catalogs,
    pub options: &'a Options,
    pub contract: &'a Contract,
    pub id: &'a str,
    pub sha256: &'a str,
    /// The name of the render tool, if the model is to call that and not to write messages.
    pub tool: Option<&'a str>,
}

/// What a pack says, on its first line, that it was built from.
#[derive(Serialize, Deserialize)]
pub struct Stamp {
    pub catalog: String,
    pub sha256: String,
    pub protocol: Option<Dialect>,
    /// The components that it was cut to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// The render tool that it teaches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

impl Stamp {
    /// The stamp, and the offset of its line.
    pub fn find(pack: &str) -> Option<(Self, usize)> {
        let at = pack.find(STAMP_START)?;
        let (json, _) = pack[at + STAMP_START.len()..].split_once(STAMP_END)?;
        Some((serde_json::from_str(json).ok()?, at))
    }

    fn line(&self) -> String {
        format!(
            "{STAMP_START}{}{STAMP_END}",
            serde_json::json!(self).to_string().replace('>', "\\u003e")
        )
    }
}
