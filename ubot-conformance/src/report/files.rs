//! Where the report files and a recording go.

use std::io::Read;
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

    fn files(&self) -> impl Iterator<Item = (&Path, Format)> {
        let all = [
            (&self.json, Format::Json),
            (&self.junit, Format::Junit),
            (&self.html, Format::Html),
        ];
        all.into_iter()
            .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files().map(|(path, _)| path)
    }

    /// Removes the reports of an earlier run, and finds out now whether new ones can be written.
    pub(crate) fn clear(&self) -> Result<(), Error> {
        let mut seen = Vec::new();
        let results = self.files().map(|(path, format)| {
            let absolute = path::absolute(path).map_err(|error| cannot_write(path, error))?;
            if seen.contains(&absolute) {
                return Err(cannot_write(path, "two reports are given this name"));
            }
            seen.push(absolute);
            clear_report(path, format)
        });
        // One bad path must not leave the others' old reports in place.
        results.collect::<Vec<_>>().into_iter().collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Json,
    Junit,
    Html,
}

impl Format {
    fn render(self, report: &Report) -> io::Result<String> {
        match self {
            Self::Json => json::render(report),
            Self::Junit => junit::render(report),
            Self::Html => Ok(html::render(report)),
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Json => &["json"],
            Self::Junit => &["xml", "junit"],
            Self::Html => &["html", "htm"],
        }
    }
}

impl Report {
    /// Writes the files that were asked for, if the run has a verdict.
    pub(crate) fn write_files(&self) -> Result<(), Error> {
        let Some(verdict) = self.verdict else {
            return Ok(());
        };
        let results = self.files.files().map(|(path, format)| {
            let text = format
                .render(self)
                .map_err(|error| cannot_write(path, error))?;
            write_report(path, &text)
        });
        // One that fails must not cost the others.
        let written: Result<(), Error> = results.collect::<Vec<_>>().into_iter().collect();
        written.map_err(|error| Error::new(format!("{error}. The run's verdict was {verdict}.")))
    }
}

/// Writes the whole report, or leaves none.
pub(crate) fn write_report(path: &Path, text: &str) -> Result<(), Error> {
    write_whole(path, text.as_bytes()).map_err(|error| cannot_write(path, error))
}

/// Writes the whole recording, or leaves none.
pub(crate) fn write_recording(path: &Path, glb: &[u8]) -> Result<(), Error> {
    write_whole(path, glb).map_err(|error| cannot_record(path, error))
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // The first error is the one to report.
    fs::write(path, bytes).inspect_err(|_| drop(clear_file(path)))
}

/// Removes an earlier recording, and finds out now whether a new one can be written.
///
/// `--record arm.urdf`, with the recording's name forgotten, must not cost the user that file.
pub(crate) fn clear_recording(path: &Path) -> Result<(), Error> {
    let extension = path.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("glb") {
        return Err(cannot_record(path, "its name must end in .glb"));
    }
    let failed = |error| cannot_record(path, error);
    if path.is_file() && !is_empty_or_starts_with(path, &["glTF"]).map_err(failed)? {
        return Err(cannot_record(path, "that file exists, and is not glTF"));
    }
    clear_file(path).map_err(failed)
}

/// Removes one earlier report, and finds out now whether a new one can be written.
///
/// `--json backend.c`, with the report's name forgotten, must not cost the user that file.
pub(crate) fn clear_report(path: &Path, format: Format) -> Result<(), Error> {
    if is_named_as_input(path) {
        return Err(cannot_write(
            path,
            "that is the name of a library or a source file",
        ));
    }
    if holds_other_content(path, format).map_err(|error| cannot_write(path, error))? {
        let extension = format.extensions()[0];
        let why = format!("that file exists, is not a report, and is not named *.{extension}");
        return Err(cannot_write(path, why));
    }
    clear_file(path).map_err(|error| cannot_write(path, error))
}

fn is_named_as_input(path: &Path) -> bool {
    const EXTENSIONS: [&str; 5] = [".so", ".dll", ".dylib", ".toml", ".rs"];
    let name = path.to_string_lossy().to_ascii_lowercase();
    // A library's version may follow, as in `libmine.so.1.2`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

/// Whether the path is a file with content, and neither its name nor its start is a report's.
fn holds_other_content(path: &Path, format: Format) -> io::Result<bool> {
    const REPORT_STARTS: [&str; 3] = [
        "{\n  \"format\": ",
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ",
        "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\"><meta http-equiv=",
    ];
    let extension = path.extension().unwrap_or_default();
    let is_named_as_report = format
        .extensions()
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it));
    // `/dev/stdout` may lead to a log that the shell has opened.
    if is_named_as_report || !path.is_file() || path.starts_with("/dev") {
        return Ok(false);
    }
    Ok(!is_empty_or_starts_with(path, &REPORT_STARTS)?)
}

fn is_empty_or_starts_with(path: &Path, starts: &[&str]) -> io::Result<bool> {
    let mut start = Vec::new();
    fs::File::open(path)?.take(128).read_to_end(&mut start)?;
    Ok(start.is_empty() || starts.iter().any(|it| start.starts_with(it.as_bytes())))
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

fn cannot_record(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot record to {}: {why}", path.display()))
}

fn cannot_write(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "cannot write a report to {}: {why}",
        path.display()
    ))
}
