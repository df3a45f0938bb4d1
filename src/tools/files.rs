//! Reading the files that a project is made of, from the disk or from wherever its host keeps them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::error::ToolError;
use crate::CatalogFile;

/// Gives the bytes of a file.
pub type Read<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

pub fn from_disk(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path)
}

fn cannot_read(path: &Path) -> impl FnOnce(io::Error) -> ToolError {
    let path = PathBuf::from(path);
    |cause| ToolError::Read { path, cause }
}

/// A text file, with no byte order mark and with plain line ends.
pub fn text(path: &Path, read: Read<'_>) -> Result<String, ToolError> {
    let bytes = read(path).map_err(cannot_read(path))?;
    let Ok(text) = String::from_utf8(bytes) else {
        return Err(ToolError::Invalid(format!(
            "{} is UTF-16 or another encoding; save it as UTF-8",
            path.display()
        )));
    };
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// A catalog or a schema, with the files beside it that it refers to. Where no file is named `ops`, that is the
/// built-in one.
pub fn catalog(path: &Path, read: Read<'_>) -> Result<CatalogFile, ToolError> {
    let text = match read(path) {
        Err(_) if path == "ops" => return Ok(CatalogFile::ops()),
        text => text.map_err(cannot_read(path))?,
    };
    let file = CatalogFile::parse(&path.display().to_string(), text)?;
    Ok(file.with_documents(|name| read(&path.with_file_name(name)).ok())?)
}

impl CatalogFile {
    /// Reads a catalog or a schema from the disk, with the files beside it that it refers to. Where no file is named
    /// `ops`, that is the built-in one.
    ///
    /// # Errors
    /// If a file cannot be read, or is not JSON.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ToolError> {
        catalog(path.as_ref(), &from_disk)
    }
}
