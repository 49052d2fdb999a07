//! The file through which a parent and its child talk.
//!
//! It has no name and reaches the child as its standard input, so it vanishes with the two
//! processes however they end. Both sides read and write at fixed offsets.

use std::fs::File;
use std::io;
use std::process::Stdio;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Callbacks, platform};

const TRACE_AT: u64 = 0;
const SAMPLE_AT: u64 = 32;
/// The request, until the child takes it, and then the reply.
const LETTER_AT: u64 = 64;

/// Far more than any request or reply, and a bound on what a stray write can make us read.
const MAX_LETTER_BYTES: u64 = 256 << 20;

/// Where the child is, exactly. It is written on both sides of a callback, so it outlives a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trace {
    /// The child has not reached the suite.
    NotBegun,
    Running(Callbacks),
    /// The child has used up its marks.
    Over,
}

/// Where the child was a moment ago. A thread of its own writes this, so it shows a hang.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sample {
    pub(super) running: Callbacks,
    pub(super) calls: u64,
}

pub(super) struct Mailbox(File);

impl Mailbox {
    pub(super) fn create() -> io::Result<Self> {
        tempfile::tempfile().map(Self)
    }

    pub(super) fn inherit() -> io::Result<Self> {
        platform::clone_stdin().map(Self)
    }

    pub(super) fn as_stdin(&self) -> io::Result<Stdio> {
        self.0.try_clone().map(Stdio::from)
    }

    pub(super) fn put(&self, letter: &impl Serialize) -> io::Result<()> {
        platform::write_at(&self.0, &serde_json::to_vec(letter)?, LETTER_AT)
    }

    pub(super) fn take<T: DeserializeOwned>(&self) -> io::Result<T> {
        let length = self.0.metadata()?.len().saturating_sub(LETTER_AT);
        let mut bytes = vec![0; length.min(MAX_LETTER_BYTES) as usize];
        platform::read_at(&self.0, &mut bytes, LETTER_AT)?;
        let letter = serde_json::from_slice(&bytes)?;
        self.0.set_len(LETTER_AT)?;
        Ok(letter)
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
        platform::write_at(&self.0, words.map(u128::to_le_bytes).as_flattened(), offset)
    }

    fn read_words(&self, offset: u64) -> io::Result<[u128; 2]> {
        let mut words = [[0; 16]; 2];
        platform::read_at(&self.0, words.as_flattened_mut(), offset)?;
        Ok(words.map(u128::from_le_bytes))
    }
}
