//! The inputs that paths on the command line stand for.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use ignore::WalkBuilder;

use super::settings::same_file;
use crate::tools::settings::FILE_NAME;

/// How much is read at a time.
pub const BUFFER: usize = 64 << 10;

pub enum Source {
    Stdin,
    File(PathBuf),
}

impl Source {
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "<stdin>".to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    pub fn open(&self) -> anyhow::Result<Box<dyn Read>> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin().lock()),
            Self::File(path) => Box::new(File::open(path).with_context(|| self.cannot_read())?),
        })
    }

    fn cannot_read(&self) -> String {
        format!(
            "cannot read {}",
            crate::tools::report::text::name(&self.name())
        )
    }

    /// Hands over the bytes as they come, until they end or `each` says to stop.
    pub fn read(
        &self,
        buffer: &mut [u8],
        mut each: impl FnMut(&[u8]) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let mut reader = self.open()?;
        loop {
            match reader.read(buffer) {
                Ok(length) if length > 0 && each(&buffer[..length])? => {}
                Ok(_) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error).with_context(|| self.cannot_read()),
            }
        }
    }
}

/// The sources in order, with an error in place of any that cannot be listed. No path, or `-`, is standard input.
pub fn list(paths: &[PathBuf], not_answers: &[PathBuf]) -> Vec<anyhow::Result<Source>> {
    let one = |path: &PathBuf| match path {
        _ if path == Path::new("-") => vec![Ok(Source::Stdin)],
        _ if path.is_dir() => in_folder(path, not_answers),
        _ => vec![Ok(Source::File(path.clone()))],
    };
    if paths.is_empty() {
        vec![Ok(Source::Stdin)]
    } else {
        paths.iter().flat_map(one).collect()
    }
}

/// Every file under a folder but hidden ones, those in an `.ignore` file, and those that are plainly not answers.
/// Recordings are often kept out of git, so `.gitignore` does not count.
fn in_folder(folder: &Path, not_answers: &[PathBuf]) -> Vec<anyhow::Result<Source>> {
    let is_answer = |path: &Path| {
        let stem = path.file_stem().unwrap_or_default();
        let is_about =
            ["README", "LICENSE"].iter().any(|name| stem == *name) || path.ends_with(FILE_NAME);
        !is_about && !not_answers.iter().any(|other| same_file(other, path))
    };
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .hidden(true)
        .ignore(true)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp);
    let files = walk.build().filter(|entry| {
        entry.as_ref().map_or(true, |entry| {
            entry.file_type().is_some_and(|kind| kind.is_file()) && is_answer(entry.path())
        })
    });
    let sources: Vec<_> = files
        .map(|entry| Ok(Source::File(entry?.into_path())))
        .collect();
    if sources.is_empty() {
        vec![Err(anyhow!("{} holds no files to check", folder.display()))]
    } else {
        sources
    }
}
