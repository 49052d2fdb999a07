//! Where a model differs from its file.

use std::{collections::BTreeMap, fmt};

use crate::error::printable;

/// How a model differs from its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// A value was missing or not physical, and was replaced. The file is worth correcting.
    Repaired,
    /// A collision mesh was replaced by its convex hull.
    Approximated,
    /// An element or attribute is not simulated.
    Ignored,
}

/// One difference between a model and its file. It prints as `line N: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The sort of difference.
    pub kind: NoteKind,
    /// The line in the URDF file, from 1. If the note holds for several places, the first.
    pub line: usize,
    /// What was found and what was done, on one line.
    pub message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// Collects notes, and merges those with the same message.
#[derive(Default)]
pub(crate) struct Notes(BTreeMap<(NoteKind, String), Places>);

struct Places {
    first_line: usize,
    count: usize,
}

impl Notes {
    pub(crate) fn add(&mut self, kind: NoteKind, line: usize, message: impl fmt::Display) {
        let key = (kind, printable(&message.to_string()));
        let places = self.0.entry(key).or_insert(Places {
            first_line: line,
            count: 0,
        });
        places.first_line = places.first_line.min(line);
        places.count += 1;
    }

    pub(crate) fn repaired(&mut self, line: usize, message: impl fmt::Display) {
        self.add(NoteKind::Repaired, line, message);
    }

    pub(crate) fn ignored(&mut self, line: usize, message: impl fmt::Display) {
        self.add(NoteKind::Ignored, line, message);
    }

    /// Returns the notes by kind, and then by line.
    pub(crate) fn into_sorted(self) -> Vec<Note> {
        let mut notes = Vec::new();
        for ((kind, mut message), places) in self.0 {
            if places.count > 1 {
                message += &format!(" ({} places)", places.count);
            }
            notes.push(Note {
                kind,
                line: places.first_line,
                message,
            });
        }
        notes.sort_by_key(|note| (note.kind, note.line));
        notes
    }
}
