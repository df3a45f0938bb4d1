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

use crate::{Catalogs, Contract, Dialect, Fault, Options, ToolError, carrier::RENDER_TOOL};

const STAMP_START: &str = "<!-- emitgate-pack ";
const STAMP_END: &str = " -->";

/// What a pack's author adds to it, or cuts it to.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PackOptions {
    /// Markdown to add to its rules.
    pub rules: Vec<String>,
    /// Answers to add as examples. For a tool, each is the arguments of one call.
    pub examples: Vec<String>,
    /// The only components to teach. With none, it teaches all.
    pub only: Vec<String>,
    /// The name of the render tool, if the model is to call that and not to write messages.
    pub tool: Option<String>,
    /// Teach the ids, the paths and the order of keys that the grammar for llguidance has.
    pub for_grammar: bool,
}

impl Contract {
    /// The system prompt that teaches the catalog, as Markdown. Every example in it has passed the gate.
    ///
    /// # Errors
    /// If a component to teach is unknown, or an example has errors.
    pub fn pack(&self, options: &PackOptions) -> Result<String, ToolError> {
        let subject = Subject {
            for_grammar: options.for_grammar,
            ..Subject::new(self, options.tool.as_deref())?
        };
        let pack = build::build(&subject, options).map_err(ToolError::invalid)?;
        let mut faults = check::check(&subject, &pack);
        faults.retain(Fault::is_error);
        if !faults.is_empty() {
            return Err(ToolError::FaultyPack { pack, faults });
        }
        Ok(pack)
    }

    /// The render tool that goes with that pack, as JSON with `name`, `description` and `parameters`. If the options
    /// name no tool, it is the gate's, or else `render_a2ui`.
    ///
    /// # Errors
    /// If a component to teach is unknown, or the catalog is for v0.8.
    pub fn tool_definition(&self, options: &PackOptions) -> Result<String, ToolError> {
        let name = options.tool.as_ref().or(self.options.tool.as_ref());
        let name = name.map_or(RENDER_TOOL, String::as_str);
        let subject = Subject::new(self, Some(name))?;
        let taught = build::taught(&subject, &options.only).map_err(ToolError::invalid)?;
        let components: Vec<_> = taught.into_keys().collect();
        Ok(tool::definition(name, &components))
    }

    /// The faults of the examples in any Markdown, the components that it never shows, and a stale hash. `tool` names
    /// the render tool, for a pack whose first line does not.
    ///
    /// # Errors
    /// If the contract is a plain schema.
    pub fn check_pack(&self, pack: &str, tool: Option<&str>) -> Result<Vec<Fault>, ToolError> {
        let stamped = Stamp::find(pack).and_then(|(stamp, _)| stamp.tool);
        let subject = Subject::new(self, tool.or(stamped.as_deref()))?;
        Ok(check::check(&subject, pack))
    }
}

/// The catalog that a pack is about.
struct Subject<'a> {
    catalogs: &'a Catalogs,
    options: &'a Options,
    contract: &'a Contract,
    id: &'a str,
    /// The name of the render tool, if the model is to call that and not to write messages.
    tool: Option<&'a str>,
    for_grammar: bool,
}

impl<'a> Subject<'a> {
    fn new(contract: &'a Contract, tool: Option<&'a str>) -> Result<Self, ToolError> {
        contract.ensure_a2ui()?;
        if tool == Some("") {
            return Err(ToolError::Invalid("the tool's name is empty".into()));
        }
        Ok(Self {
            catalogs: &contract.catalogs,
            options: &contract.options,
            contract,
            id: contract.id(),
            tool,
            for_grammar: false,
        })
    }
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
