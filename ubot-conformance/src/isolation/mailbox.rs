//! The file through which a parent and its child talk.
//!
//! It has no name and reaches the child as its standard input, so it vanishes with the two
//! processes however they end. Both sides read and write at fixed offsets.

use std::fs::File;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, mem};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Callbacks, platform};

const TRACE_AT: u64 = 0;
const SAMPLE_AT: u64 = 32;
/// The request, until the child takes it, and then the reply.
const MESSAGE_AT: u64 = 64;

/// Far more than any request or reply, and a bound on what a stray write can make us read.
const MAX_MESSAGE_BYTES: u64 = 256 << 20;

const CLOSED: &str = "standard input, which carries the result, was closed or replaced";

/// Where the child is, exactly. It is written on both sides of a callback, so it outlives a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trace {
    /// The child has not reached the suite.
    NotBegun,
    Running(Callbacks),
    /// The child has written as many traces as it was asked to.
    Over,
}

/// Where the child was a moment ago. A thread of its own writes this, so it shows a hang.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sample {
    pub(super) running: Callbacks,
    pub(super) calls: u64,
}

pub(super) struct Mailbox {
    file: Mutex<File>,
    id: [u64; 2],
}

impl Mailbox {
    /// A mailbox that holds `request`.
    pub(super) fn create(request: &impl Serialize) -> io::Result<Self> {
        let mailbox = tempfile::tempfile().and_then(Self::new);
        let mailbox = mailbox.map_err(in_temporary_folder)?;
        mailbox.put(request)?;
        Ok(mailbox)
    }

    pub(super) fn inherit() -> io::Result<Self> {
        Self::new(platform::clone_stdin()?)
    }

    fn new(file: File) -> io::Result<Self> {
        let id = platform::file_id(&file)?;
        let file = Mutex::new(file);
        Ok(Self { file, id })
    }

    /// A backend may close descriptors that it does not own, and open other files in their place.
    /// The mailbox survives while either this one or standard input is left.
    fn file(&self) -> io::Result<MutexGuard<'_, File>> {
        let is_mailbox = |file: &File| platform::file_id(file).is_ok_and(|id| id == self.id);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_mailbox(&file) {
            let copy = platform::clone_stdin().ok().filter(is_mailbox);
            let copy = copy.ok_or_else(|| io::Error::other(CLOSED))?;
            // The old descriptor is no longer the kit's to close.
            mem::forget(mem::replace(&mut *file, copy));
        }
        Ok(file)
    }

    pub(super) fn as_stdin(&self) -> io::Result<Stdio> {
        self.file()?.try_clone().map(Stdio::from)
    }

    pub(super) fn put(&self, message: &impl Serialize) -> io::Result<()> {
        let bytes = serde_json::to_vec(message)?;
        platform::write_at(&*self.file()?, &bytes, MESSAGE_AT).map_err(in_temporary_folder)
    }

    pub(super) fn take<T: DeserializeOwned>(&self) -> io::Result<T> {
        let file = self.file()?;
        let length = file.metadata()?.len().saturating_sub(MESSAGE_AT);
        let mut bytes = vec![0; length.min(MAX_MESSAGE_BYTES) as usize];
        platform::read_at(&file, &mut bytes, MESSAGE_AT)?;
        let message = serde_json::from_slice(&bytes)?;
        file.set_len(MESSAGE_AT)?;
        Ok(message)
    }

    pub(super) fn set_trace(&self, trace: Trace) -> io::Result<()> {
        let words = match trace {
            Trace::NotBegun => [0, 0],
            Trace::Running(callbacks) => [1, callbacks.0],
            Trace::Over => [2, 0],
        };
        self.write_words(words, TRACE_AT)
    }

    pub(super) fn trace(&self) -> io::Result<Trace> {
        Ok(match self.read_words(TRACE_AT)? {
            [0, _] => Trace::NotBegun,
            [1, bits] => Trace::Running(Callbacks(bits)),
            _ => Trace::Over,
        })
    }

    pub(super) fn set_sample(&self, sample: Sample) -> io::Result<()> {
        self.write_words([sample.running.0, sample.calls.into()], SAMPLE_AT)
    }

    pub(super) fn sample(&self) -> io::Result<Sample> {
        let [bits, calls] = self.read_words(SAMPLE_AT)?;
        Ok(Sample {
            running: Callbacks(bits),
            calls: calls as u64,
        })
    }

    fn write_words(&self, words: [u128; 2], offset: u64) -> io::Result<()> {
        let bytes = words.map(u128::to_le_bytes);
        platform::write_at(&*self.file()?, bytes.as_flattened(), offset)
            .map_err(in_temporary_folder)
    }

    fn read_words(&self, offset: u64) -> io::Result<[u128; 2]> {
        let mut words = [[0; 16]; 2];
        platform::read_at(&*self.file()?, words.as_flattened_mut(), offset)?;
        Ok(words.map(u128::from_le_bytes))
    }
}

fn in_temporary_folder(error: io::Error) -> io::Error {
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    let message = format!(
        "cannot write to the temporary folder {} (set {variable} to use another): {error}",
        tempfile::env::temp_dir().display()
    );
    io::Error::new(error.kind(), message)
}
