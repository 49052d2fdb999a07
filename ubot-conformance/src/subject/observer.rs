//! The one place through which every call into the backend passes.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::statements::Statements;
use super::trace::Trace;
use crate::isolation::{self, Callback, Watch};

/// These start the lines that say, after a panic, in which call and which case of a check it was.
pub(crate) const PANIC_CALL: &str = "the kit's call: ";
pub(crate) const PANIC_CASE: &str = "the kit's case: ";

/// Prints a line for the parent, which gets only the output of a process that panics.
pub(crate) fn announce_if_panicking(start: &str, text: impl FnOnce() -> String) {
    if std::thread::panicking() && isolation::is_child() {
        let line = Vec::from_iter(text().lines().map(|it| it.trim().to_owned())).join("; ");
        let _unwritable = writeln!(std::io::stderr(), "{start}{line:.400}");
    }
}

/// Holds a running call's input, to print it if the call panics.
struct CallGuard<F: FnOnce() -> String>(Callback, Option<F>);

impl<F: FnOnce() -> String> Drop for CallGuard<F> {
    fn drop(&mut self) {
        if let Some(input) = self.1.take() {
            announce_if_panicking(PANIC_CALL, || format!("{}({})", self.0.name(), input()));
        }
    }
}

/// Whose callback is called.
#[derive(Clone, Copy)]
pub(super) enum Receiver {
    Factory,
    /// With its number, from 1 in the order of creation.
    Solver(usize),
}

/// Tells the watch and the trace of each call, and keeps the backend's statements.
pub(super) struct Observer {
    pub(super) statements: Statements,
    watch: Arc<Watch>,
    trace: OnceLock<Trace>,
    solvers: AtomicUsize,
}

impl Observer {
    pub(super) fn new(watch: Arc<Watch>) -> Self {
        Self {
            statements: Statements::default(),
            watch,
            trace: OnceLock::new(),
            solvers: AtomicUsize::new(0),
        }
    }

    pub(super) fn trace_to(&self, sink: Box<dyn Write + Send>) {
        self.trace.get_or_init(|| Trace::new(sink));
    }

    pub(super) fn next_solver(&self) -> usize {
        self.solvers.fetch_add(1, Relaxed) + 1
    }

    /// Runs the backend's `code`. `input` and `answer` are called only for a trace.
    pub(super) fn call<T>(
        &self,
        receiver: Receiver,
        callback: Callback,
        input: impl FnOnce() -> String,
        code: impl FnOnce() -> T,
        answer: impl FnOnce(&T) -> String,
    ) -> T {
        let Some(trace) = self.trace.get() else {
            let _guard = CallGuard(callback, Some(input));
            return self.call_untraced(callback, code);
        };
        let name = callback.name();
        let number = trace.begin(&match receiver {
            Receiver::Factory => format!("factory: {name}({})", input()),
            Receiver::Solver(solver) => format!("solver {solver}: {name}({})", input()),
        });
        let value = self.call_untraced(callback, code);
        trace.end(number, &answer(&value));
        value
    }

    pub(super) fn call_untraced<T>(&self, callback: Callback, code: impl FnOnce() -> T) -> T {
        self.watch.call(callback, code)
    }

    /// Drops an object of the backend's, which runs its code too.
    pub(super) fn drop_object<T>(&self, receiver: Receiver, callback: Callback, object: T) {
        if self.watch.saw_panic() {
            // What a panic left half changed may panic again, abort, and so hide the first cause.
            std::mem::forget(object);
        } else {
            let done = |(): &()| "ok".to_owned();
            self.call(receiver, callback, String::new, || drop(object), done);
        }
    }
}
