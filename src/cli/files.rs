//! Files that the commands read whole, or write.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::Context;

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A text file, with no byte order mark and with plain line ends.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// A file to write to as things happen.
pub fn create(path: &Path) -> anyhow::Result<File> {
    File::create(path).with_context(|| cannot_write(path))
}

/// A file of lines to add to. They start on a new one, in case a crash left the last unfinished.
pub fn append(path: &Path) -> anyhow::Result<File> {
    let mut file = File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
    if file.metadata()?.len() > 0 {
        file.write_all(b"\n").with_context(|| cannot_write(path))?;
    }
    Ok(file)
}

/// Writes a file whole or not at all, so that a full disk or a crash leaves the old one as it was.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let replace = || {
        let old = fs::metadata(path).ok();
        // A device or a pipe cannot be replaced, and has no contents to keep.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write(&mut File::create(path)?);
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let mut file = tempfile::Builder::new().make_in(target.with_file_name(""), |path| File::create_new(path))?;
        old.map(|old| file.as_file().set_permissions(old.permissions())).transpose()?;
        let mut buffered = BufWriter::new(file.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        Ok(file.persist(target).map(drop)?)
    };
    replace().with_context(|| cannot_write(path))
}
