//! Runs one job against a backend and survives whatever the backend does.
//!
//! The parent starts its own program again, and the copy serves one request when it reaches the
//! suite. The two share a [`mailbox`] file. Standard output is the backend's to print on.

mod callback;
mod child;
mod death;
mod in_process;
mod limits;
mod mailbox;
mod output;
mod parent;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod process;
mod supervisor;
mod usage;
mod watch;

pub(crate) use callback::{Callback, Callbacks};
pub(crate) use child::{is_child, serve, served_caller};
pub(crate) use death::{Death, DeathKind};
pub(crate) use in_process::run_here;
pub(crate) use limits::{Limits, validate_memory_limit};
pub(crate) use parent::{Answer, Launcher, caller, harness_test_name};
pub(crate) use process::{Process, describe_exit, end_this_process};
pub(crate) use usage::{ProcessStatus, is_under_memory_checker, open_file_limit, open_files};
pub(crate) use watch::Watch;

use std::sync::{Mutex, PoisonError};

/// Keeps the backend's `drop` from running. Unlike `mem::forget` this leaves the object within
/// reach, so a leak checker that the backend's author runs does not report it.
pub(crate) fn keep_for_ever(object: impl Send + 'static) {
    static KEPT: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
    KEPT.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(object));
}
