//! Calls from Rust into a C backend's solver.

use std::ptr::NonNull;

use ubot_physics_api::BackendError;

use super::{LibraryLock, Reply};
use crate::abi::*;
use crate::convert::arena::Arena;
use crate::convert::checks::ArgumentChecks;

/// A live solver of a C backend. It is a borrowed pointer: `LoadedSolver` destroys the solver.
#[derive(Clone, Copy)]
pub(crate) struct ForeignSolver {
    /// Not `Send`, which keeps every call on the solver's thread, as the header promises.
    pub(crate) raw: NonNull<UbotSolver>,
    pub(crate) lock: LibraryLock,
    pub(crate) checks: ArgumentChecks,
}

impl ForeignSolver {
    /// Returns the memory for one call's arguments.
    pub(crate) fn arena(&self) -> Arena {
        Arena::new(self.checks)
    }

    /// Runs the callback called `name` under the library's lock.
    ///
    /// # Panics
    ///
    /// It returns a status other than `UBOT_OK` and `UBOT_ERROR`.
    pub(crate) fn call(
        &self,
        name: &'static str,
        callback: impl FnOnce(*mut UbotSolver, *mut UbotError) -> UbotStatus,
    ) -> Result<(), BackendError> {
        let _guard = self.lock.acquire();
        Reply::of(name, |error| callback(self.raw.as_ptr(), error)).into_result()
    }
}

/// Unwraps a callback that may not be NULL.
pub(crate) fn required<F>(callback: Option<F>) -> F {
    callback.expect("a table with a NULL callback is refused when it is loaded")
}
