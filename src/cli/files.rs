//! Files that the commands read whole, or write.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use same_file::Handle;

use crate::tools::files;

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A text file, with no byte order mark and with plain line ends.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    Ok(files::text(path, &files::from_disk)?)
}

/// Refuses outputs that would overwrite each other, or standard input.
pub fn ensure_apart(outputs: &[&Path]) -> anyhow::Result<()> {
    let input = Handle::stdin().ok();
    let mut seen = HashSet::new();
    for &path in outputs.iter().filter(|path| !path.starts_with("/dev")) {
        let is_input = path.is_file() && input.is_some() && Handle::from_path(path).ok() == input;
        anyhow::ensure!(
            !is_input,
            "{} is the input, and would be overwritten",
            path.display()
        );
        anyhow::ensure!(
            seen.insert(target(path)?),
            "{} is named for two outputs",
            path.display()
        );
    }
    Ok(())
}

/// Refuses to put a page in the place of anything but another, as when its name is left out before a list of answers.
pub fn ensure_page(path: &Path) -> anyhow::Result<()> {
    let is_html = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    let has_contents = fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0);
    anyhow::ensure!(
        is_html || !has_contents,
        "--html would overwrite {}, which is not an .html file",
        path.display()
    );
    Ok(())
}

/// The file that writing to a path would change.
pub fn target(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// A file to write to as things happen.
pub fn create(path: &Path) -> anyhow::Result<File> {
    File::create(path).with_context(|| cannot_write(path))
}

/// A file of lines to add to. They start on a new one, in case a crash left the last unfinished.
pub fn append(path: &Path) -> anyhow::Result<File> {
    let mut file = File::options()
        .append(true)
        .create(true)
        .open(path)
        .with_context(|| cannot_write(path))?;
    if file.metadata()?.len() > 0 {
        file.write_all(b"\n").with_context(|| cannot_write(path))?;
    }
    Ok(file)
}

/// Writes a file whole or not at all, so that a full disk or a crash leaves the old one as it was.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let replace = || {
        let old = fs::metadata(path).ok();
        // A device or a pipe cannot be replaced, and `/dev/stderr` may stand for a log.
        if old.as_ref().is_some_and(|old| {
            !old.is_file() || path.parent().is_some_and(|folder| folder == "/dev")
        }) {
            return write(&mut File::options().append(true).open(path)?);
        }
        let target = target(path)?;
        let mut file = tempfile::Builder::new()
            .make_in(target.with_file_name(""), |path| File::create_new(path))?;
        old.map(|old| file.as_file().set_permissions(old.permissions()))
            .transpose()?;
        let mut buffered = BufWriter::new(file.as_file_mut());
        write(&mut buffered)?;
        buffered
            .into_inner()
            .map_err(|error| error.into_error())?
            .sync_all()?;
        Ok(file.persist(target).map(drop)?)
    };
    replace().with_context(|| cannot_write(path))
}
