//! Reports an exception that leaves a callback.
//!
//! Callbacks are declared `C-unwind`, so such an exception runs Rust's destructors. Rust cannot
//! catch it, and would abort later without naming the callback.

use std::io::{Write, stderr};
use std::{mem, process, thread};

/// Runs the callback called `name`, and aborts with a message if an exception leaves it.
pub(crate) fn abort_on_exception<T>(name: &str, callback: impl FnOnce() -> T) -> T {
    let guard = AbortOnUnwind(name);
    let result = callback();
    mem::forget(guard);
    result
}

struct AbortOnUnwind<'a>(&'a str);

impl Drop for AbortOnUnwind<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            let _ = writeln!(
                stderr(),
                "A C++ exception escaped from the callback `{}`. Catch it there and return \
                 UBOT_FAULT.",
                self.0
            );
            process::abort();
        }
    }
}
