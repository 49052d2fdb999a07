//! Runs a check with its calls traced, and prints the trace on standard error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::job::Job;
use super::options::Options;
use super::session::Session;
use crate::Error;
use crate::checks::Check;
use crate::contract::Stop;
use crate::report::Ending;

/// The trace of the whole suite would be gigabytes long.
pub(super) fn validate(options: &Options, is_full: bool) -> Result<(), Error> {
    if is_full && options.trace == Some(true) {
        return Err(Error::new(
            "a trace is of one check: name it with `--check NAME`, or under `cargo test` with \
             `-- --exact NAME`",
        ));
    }
    Ok(())
}

pub(super) fn run_traced(session: &Session, check: &Check) -> Ending {
    let heading = format!("Trace of {}\n", check.name);
    let run = |file: Option<PathBuf>| session.run(Job::Trace(check.name.clone(), file));
    if session.is_in_process() {
        let _ = io::stderr().write_all(heading.as_bytes());
        return run(None);
    }
    // A file outlives a crash, and unlike a pipe it never makes the child wait for a reader.
    let mut file = match NamedTempFile::new() {
        Ok(file) => file,
        Err(error) => {
            let reason = format!("cannot create a temporary file for the trace: {error}");
            return Ending::Stopped(Stop::NotRun(reason), String::new());
        }
    };
    let ending = run(Some(file.path().to_owned()));
    // Nobody reads a closed stream, and the outcome still counts.
    let _ = print(&heading, file.as_file_mut());
    ending
}

fn print(heading: &str, trace: &mut File) -> io::Result<()> {
    let mut stderr = io::stderr().lock();
    stderr.write_all(heading.as_bytes())?;
    io::copy(trace, &mut stderr)?;
    let mut last = [0];
    trace.seek(SeekFrom::End(-1))?;
    trace.read_exact(&mut last)?;
    if last != *b"\n" {
        stderr.write_all(b" -> did not return\n")?;
    }
    Ok(())
}
