//! Runs one job against a backend and survives whatever the backend does.
//!
//! The parent starts its own program again, and the copy serves one request when it reaches the
//! suite. The two share a [`mailbox`] file. Standard output is the backend's to print on.

mod callback;
mod child;
mod in_process;
mod limits;
mod mailbox;
mod output;
mod parent;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod watch;

pub(crate) use callback::{Callback, Callbacks};
pub(crate) use child::{is_child, serve, served_caller};
pub(crate) use in_process::run_here;
pub(crate) use limits::Limits;
pub(crate) use parent::{Answer, Launcher, caller, harness_test_name};
pub(crate) use watch::Watch;

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

/// How a job ended, when it did not end with a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Death {
    pub(crate) kind: DeathKind,
    /// The callbacks that were running. Empty when there were none, or they are not known.
    pub(crate) during: Callbacks,
    /// A sentence that says what happened, and where.
    pub(crate) message: String,
    /// The last that the process printed.
    pub(crate) output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DeathKind {
    /// A panic, a signal, an exit or a flood of output.
    Crashed,
    /// One call did not return.
    Hung,
    /// Calls kept returning, but the job ran out of time.
    TooSlow,
}

impl Death {
    pub(crate) fn new(kind: DeathKind, during: Callbacks, message: String) -> Self {
        Self {
            kind,
            during,
            message,
            output: String::new(),
        }
    }
}

/// Keeps the backend's `drop` from running. Unlike `mem::forget` this leaves the object within
/// reach, so a leak checker that the backend's author runs does not report it.
pub(crate) fn keep_for_ever(object: impl Send + 'static) {
    static KEPT: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
    KEPT.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(object));
}
