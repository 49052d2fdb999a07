//! Why a file was refused.

use std::{
    error::Error,
    fmt,
    path::{Path, PathBuf},
};

/// Messages quote the file, whose values can be of any length.
const MAX_MESSAGE_CHARS: usize = 4096;

/// Why a robot could not be loaded. It prints as `file:line: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UrdfError {
    /// The URDF file. A faulty mesh is named in the message.
    pub path: PathBuf,
    /// The line of the element at fault, from 1. `None` if the file could not be read at all.
    pub line: Option<usize>,
    /// What is wrong, on one line.
    pub message: String,
}

impl UrdfError {
    pub(crate) fn new(path: &Path, line: Option<usize>, message: &str) -> Self {
        Self {
            path: path.to_owned(),
            line,
            message: printable(message),
        }
    }
}

impl fmt::Display for UrdfError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.path.to_string_lossy()))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl Error for UrdfError {}

/// An error in the file that is being read, which only the caller can name.
#[derive(Debug)]
pub(crate) struct LineError {
    pub(crate) line: usize,
    pub(crate) message: String,
}

impl LineError {
    pub(crate) fn new(line: usize, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { line, message }
    }
}

pub(crate) type Result<T, E = LineError> = std::result::Result<T, E>;

/// Escapes control characters and cuts the text, so that a file cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut printed = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == MAX_MESSAGE_CHARS {
            return printed + "...";
        }
        if character.is_control() {
            printed.extend(character.escape_default());
        } else {
            printed.push(character);
        }
    }
    printed
}
