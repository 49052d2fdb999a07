//! Reads what a child prints, so that it never blocks, and keeps the end.

use std::io::{self, PipeReader, Read};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// Enough for a panic's message and a short backtrace.
const KEPT_BYTES: usize = 4096;

#[derive(Default)]
struct State {
    tail: Vec<u8>,
    total_bytes: u64,
    closed: bool,
}

#[derive(Default)]
pub(super) struct Output {
    state: Mutex<State>,
    closing: Condvar,
}

impl Output {
    /// The thread is never joined: a process that left the child's family may keep the pipe open.
    pub(super) fn collect(pipe: PipeReader) -> io::Result<Arc<Self>> {
        let output = Arc::new(Self::default());
        let collector = Arc::clone(&output);
        thread::Builder::new().spawn(move || collector.drain(pipe))?;
        Ok(output)
    }

    /// Waits for every writer to close the pipe, and says whether they have.
    pub(super) fn wait_for_close(&self, timeout: Duration) -> bool {
        let waited = self
            .closing
            .wait_timeout_while(self.state(), timeout, |state| !state.closed);
        waited.unwrap_or_else(PoisonError::into_inner).0.closed
    }

    pub(super) fn total_bytes(&self) -> u64 {
        self.state().total_bytes
    }

    pub(super) fn tail(&self) -> String {
        String::from_utf8_lossy(&self.state().tail)
            .trim()
            .to_owned()
    }

    fn drain(&self, mut pipe: PipeReader) {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let length = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => length,
            };
            let mut state = self.state();
            state.total_bytes += length as u64;
            state.tail.extend_from_slice(&buffer[..length]);
            let excess = state.tail.len().saturating_sub(KEPT_BYTES);
            state.tail.drain(..excess);
        }
        self.state().closed = true;
        self.closing.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
