//! Where the report files go.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use super::{Report, html, json, junit};
use crate::Error;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct ReportFiles {
    pub(crate) json: Option<PathBuf>,
    pub(crate) junit: Option<PathBuf>,
    pub(crate) html: Option<PathBuf>,
}

impl ReportFiles {
    pub(crate) fn under(self, upper: Self) -> Self {
        Self {
            json: upper.json.or(self.json),
            junit: upper.junit.or(self.junit),
            html: upper.html.or(self.html),
        }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.json, &self.junit, &self.html]
            .into_iter()
            .filter_map(Option::as_deref)
    }

    /// Removes the reports of an earlier run, and finds out now whether new ones can be written.
    pub(crate) fn clear(&self) -> Result<(), Error> {
        let mut seen = Vec::new();
        let results = self.paths().map(|path| {
            let absolute = path::absolute(path).map_err(|error| cannot_write(path, error))?;
            if seen.contains(&absolute) {
                return Err(cannot_write(path, "two reports are given this name"));
            }
            seen.push(absolute);
            clear_report(path)
        });
        // One bad path must not leave the others' old reports in place.
        results.collect::<Vec<_>>().into_iter().collect()
    }
}

impl Report {
    /// Writes the files that were asked for, if the run has a verdict.
    pub(crate) fn write_files(&self) -> Result<(), Error> {
        if self.verdict.is_none() {
            return Ok(());
        }
        let write = |path: &Option<PathBuf>, render: fn(&Self) -> io::Result<String>| match path {
            None => Ok(()),
            Some(path) => render(self)
                .and_then(|text| fs::write(path, text))
                .map_err(|error| cannot_write(path, error)),
        };
        write(&self.files.json, json::render)?;
        write(&self.files.junit, junit::render)?;
        write(&self.files.html, |report| Ok(html::render(report)))
    }
}

/// Removes one earlier report, and finds out now whether a new one can be written.
pub(crate) fn clear_report(path: &Path) -> Result<(), Error> {
    if is_named_as_input(path) {
        let why = "that is the name of a library or a source file";
        return Err(cannot_write(path, why));
    }
    clear_file(path).map_err(|error| cannot_write(path, error))
}

/// `--json libmine.so`, with the report's name forgotten, must not cost the user that file.
fn is_named_as_input(path: &Path) -> bool {
    const EXTENSIONS: [&str; 5] = [".so", ".dll", ".dylib", ".toml", ".rs"];
    let name = path.to_string_lossy().to_ascii_lowercase();
    // A library's version may follow, as in `libmine.so.1.2`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

fn clear_file(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        // A pipe or a device holds no old report.
        Ok(found) if !found.is_file() => return Ok(()),
        _ => {}
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::File::create(path)?;
    // A link stays, and what it points to is now empty.
    if path.is_symlink() {
        Ok(())
    } else {
        fs::remove_file(path)
    }
}

fn cannot_write(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "cannot write a report to {}: {why}",
        path.display()
    ))
}
