//! Packs, lint, diff and the files that a project is made of.

use std::{io, path::PathBuf};

use emitgate::{CatalogFile, Settings, ToolError};
use pyo3::prelude::*;
use serde_json::json;

use crate::{Catalogs, invalid, read_options};

/// `OSError` for a file that cannot be read, and `ValueError` for the rest.
fn raised(error: ToolError) -> PyErr {
    match &error {
        ToolError::Read { cause, .. } => io::Error::new(cause.kind(), error.to_string()).into(),
        _ => invalid(error),
    }
}

#[pyclass(frozen)]
pub struct Contract(emitgate::Contract);

#[pymethods]
impl Contract {
    #[new]
    fn new(catalogs: &Catalogs, id: Option<&str>, options: &str) -> PyResult<Self> {
        let contract = emitgate::Contract::new(&catalogs.0, id, &read_options(options)?);
        contract.map(Self).map_err(raised)
    }

    fn id(&self) -> &str {
        self.0.id()
    }

    fn sha256(&self) -> String {
        self.0.sha256()
    }

    fn pack(&self, python: Python<'_>, options: &str) -> PyResult<String> {
        let options = read_options(options)?;
        python.detach(|| self.0.pack(&options)).map_err(raised)
    }

    fn tool_definition(&self, options: &str) -> PyResult<String> {
        let options = read_options(options)?;
        self.0.tool_definition(&options).map_err(raised)
    }

    fn check_pack(&self, pack: &str, tool: Option<&str>) -> PyResult<Vec<String>> {
        let faults = self.0.check_pack(pack, tool).map_err(raised)?;
        Ok(faults.iter().map(|it| json!(it).to_string()).collect())
    }

    fn export(
        &self,
        python: Python<'_>,
        target: &str,
        options: &str,
    ) -> PyResult<(String, Vec<String>)> {
        let target = serde_json::from_value(json!(target)).map_err(invalid)?;
        let options = read_options(options)?;
        let export = python
            .detach(|| self.0.export(target, &options))
            .map_err(raised)?;
        Ok((export.text, export.notes))
    }

    fn lint(&self) -> Vec<String> {
        let faults = self.0.lint();
        faults.iter().map(|it| json!(it).to_string()).collect()
    }

    fn diff(&self, new: &Self) -> PyResult<String> {
        let changes = self.0.diff(&new.0).map_err(raised)?;
        Ok(json!(changes).to_string())
    }
}

/// A catalog or schema on disk, with the files beside it that it refers to.
#[pyfunction]
pub fn read(path: PathBuf) -> PyResult<String> {
    let file = CatalogFile::read(path).map_err(raised)?;
    Ok(json!(file).to_string())
}

#[pyfunction]
pub fn read_settings(path: Option<PathBuf>) -> PyResult<String> {
    let settings = path.map_or_else(Settings::find, Settings::read);
    Ok(settings.map_err(raised)?.to_json().to_string())
}
