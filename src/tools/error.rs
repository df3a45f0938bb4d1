//! What can keep a tool from its work.

use std::{io, path::PathBuf};

use crate::{CatalogError, Fault};

/// Why settings could not be read, or a [`Contract`](crate::Contract) could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ToolError {
    /// A catalog cannot be used.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A pack was written, but an example or a rule that was added to it has errors.
    #[error("the pack has errors:\n{}", lines(faults))]
    FaultyPack {
        /// The pack, which the faults point into.
        pack: String,
        /// Its errors.
        faults: Vec<Fault>,
    },
    /// Anything else, in a sentence.
    #[error("{0}")]
    Invalid(String),
}

impl ToolError {
    /// An error with its causes.
    pub(crate) fn invalid(error: anyhow::Error) -> Self {
        Self::Invalid(format!("{error:#}"))
    }
}

fn lines(faults: &[Fault]) -> String {
    let lines: Vec<_> = faults.iter().map(Fault::to_string).collect();
    lines.join("\n")
}
