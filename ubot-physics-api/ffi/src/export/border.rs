//! Turns results and panics into a status and a message.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ubot_physics_api::BackendError;

use crate::abi::*;
use crate::memory::{Malformed, read_struct};
use crate::to_c::nul_terminated;

/// Why a call did not succeed.
pub(super) enum Stop {
    Error(String),
    Fault(String),
}

impl From<BackendError> for Stop {
    fn from(error: BackendError) -> Self {
        Self::Error(error.to_string())
    }
}

impl From<Malformed> for Stop {
    fn from(error: Malformed) -> Self {
        Self::Error(error.to_string())
    }
}

/// Runs backend code. The caller does not use what a panic may have left broken.
pub(super) fn catch<T>(call: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| {
        let message = panic_message(payload);
        Err(Stop::Fault(format!("the backend panicked: {message}")))
    })
}

fn panic_message(payload: Box<dyn Any + Send>) -> String {
    if let Some(text) = payload.downcast_ref::<&str>() {
        (*text).to_owned()
    } else if let Some(text) = payload.downcast_ref::<String>() {
        text.clone()
    } else {
        // To drop a value of an unknown type could panic again, with nothing left to catch it.
        mem::forget(payload);
        "no message".to_owned()
    }
}

/// The status for `result`, with its message written to `error`.
///
/// # Safety
///
/// `error` is NULL or as the header describes.
pub(super) unsafe fn answer(result: Result<UbotStatus, Stop>, error: *mut UbotError) -> UbotStatus {
    let (status, message) = match result {
        Ok(status) => return status,
        Err(Stop::Error(message)) => (UBOT_ERROR, message),
        Err(Stop::Fault(message)) => (UBOT_FAULT, message),
    };
    // SAFETY: by the caller's promise.
    if let Ok(error) = unsafe { read_struct(error) }
        && !error.message.is_null()
        && let Some(fits) = (0..error.capacity.min(message.len() + 1))
            .rfind(|&length| message.is_char_boundary(length))
    {
        let bytes = nul_terminated(&message[..fits]);
        // SAFETY: the buffer holds `capacity` bytes, and `fits` leaves room for the NUL.
        unsafe { error.message.copy_from(bytes.as_ptr().cast(), bytes.len()) };
    }
    status
}
