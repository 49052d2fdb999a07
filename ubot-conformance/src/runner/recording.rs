//! Records one check as an animated glTF file.
//!
//! The recording is of a second run. It reads every body after each step, which would hide the very
//! mistakes that some checks look for, so the outcome is always that of a run without it.

use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use ubot_physics_recording::__private::write_glb;

use super::job::Job;
use super::journal;
use super::session::Session;
use crate::Error;
use crate::checks::Check;
use crate::report::{self, Ending, RecordingNote, Report};

/// How many checks an error lists.
const MOST_NAMES: usize = 6;

/// A check that is to be recorded, and the file for it.
pub(super) struct Recording {
    check: String,
    path: PathBuf,
}

impl Recording {
    /// Finds out before the run whether there is one check to record, and a file to write.
    pub(super) fn prepare(
        session: &Session,
        selected: &[&Check],
        path: &Path,
    ) -> Result<Self, Error> {
        let applies = |check: &&&Check| session.missing(check).is_empty();
        let names = selected.iter().filter(applies).map(|it| it.name.as_str());
        let check = match names.collect::<Vec<_>>()[..] {
            [name] => name.to_owned(),
            [] => {
                return Err(Error::new(
                    "there is nothing to record: no selected check applies to this backend",
                ));
            }
            ref names => {
                let choice = match names.len() {
                    ..=MOST_NAMES => format!(". Choose from {}", names.join(", ")),
                    _ => String::new(),
                };
                return Err(Error::new(format!(
                    "a recording is of one check: name it with `--check NAME`, or under \
                     `cargo test` with `-- --exact NAME`{choice}"
                )));
            }
        };
        report::clear_recording(path)?;
        let path = path.to_owned();
        Ok(Self { check, path })
    }

    /// Runs the check again and writes the file. `report` is on the run that counts.
    pub(super) fn make(&self, session: &Session, report: &Report) -> Result<RecordingNote, Error> {
        let failed = |error| Error::new(format!("cannot record {}: {error}", self.check));
        let journal = NamedTempFile::new().map_err(failed)?;
        let ending = session.run(Job::Record(self.check.clone(), journal.path().to_owned()));
        let (timeline, early_end) = journal::read(journal.as_file());
        let mut glb = Vec::new();
        write_glb(&timeline, &mut glb).map_err(failed)?;
        report::write_recording(&self.path, &glb)?;

        let mut warnings = timeline.warnings().to_vec();
        warnings.extend(early_end);
        if timeline.is_empty() {
            warnings.push("the recording is empty, since the check gave no solver a body".into());
        }
        let passed = matches!(ending, Ending::Passed);
        let counted = report.checks().iter().find(|it| it.name == self.check);
        if counted.is_some_and(|it| it.is_miss() == passed) {
            let how = if passed { "passed" } else { "did not pass" };
            warnings.push(format!(
                "the recorded run {how}, unlike the one that counts. Only the recorded run reads \
                 every body after each step."
            ));
        }
        Ok(RecordingNote {
            path: self.path.clone(),
            warnings,
        })
    }
}
