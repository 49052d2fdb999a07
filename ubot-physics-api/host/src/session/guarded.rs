//! The one place from which a backend's code is called (HOST-4, HOST-15).

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
};

use ubot_physics_api::{BackendError, callback};

/// A callback that failed or panicked.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) callback: &'static str,
    pub(super) cause: BackendError,
}

/// Runs a callback with this thread marked as inside it. An error or a panic is a fault.
#[inline]
pub(super) fn guarded<T>(
    callback: &'static str,
    call: impl FnOnce() -> Result<T, BackendError>,
) -> Result<T, Fault> {
    let _inside = callback::enter(callback);
    // The error goes past `catch_unwind`, which would copy it, and stall, even when there is none.
    let mut error = None;
    let call = || call().map_err(|cause| error = Some(cause)).ok();
    // A solver that has panicked is dropped and never called again, so its broken state is unused.
    let cause = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Some(value)) => return Ok(value),
        Ok(None) => error.expect("it was set above"),
        Err(panic) => describe(&*panic),
    };
    Err(Fault { callback, cause })
}

fn describe(panic: &(dyn Any + Send)) -> BackendError {
    let text = (panic.downcast_ref::<&str>().copied())
        .or(panic.downcast_ref::<String>().map(String::as_str));
    BackendError::new(format_args!("panicked: {}", text.unwrap_or("no message")))
}
