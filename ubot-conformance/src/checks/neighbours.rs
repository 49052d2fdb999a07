//! What the checks of several solvers at once have in common.

use std::{panic, thread};

use crate::contract::{Failure, Outcome, Stop, THIS_RULE};

/// A solver or body that the backend provides alone must not be refused beside others.
pub(super) fn refusal_fails<T>(outcome: Outcome<T>, expected: String) -> Outcome<T> {
    outcome.map_err(|stop| match stop {
        Stop::NotRun(reason) => Failure::new(THIS_RULE, "", expected, reason).into(),
        failed => failed,
    })
}

/// Passes a thread's panic on.
pub(super) fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|payload| panic::resume_unwind(payload))
}
