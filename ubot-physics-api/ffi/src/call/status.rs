//! Turns results and panics into a status and a message.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ubot_physics_api::BackendError;

use crate::abi::*;
use crate::convert::arena::nul_terminated;
use crate::convert::memory::{Malformed, read_struct};

/// Why a call did not succeed.
pub(crate) enum CallError {
    /// Becomes `UBOT_ERROR`.
    Refused(String),
    /// Becomes `UBOT_FAULT`.
    Fault(String),
}

impl From<BackendError> for CallError {
    fn from(error: BackendError) -> Self {
        Self::Refused(error.to_string())
    }
}

impl From<Malformed> for CallError {
    fn from(error: Malformed) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Runs backend code. After a panic, the caller must not use the state that `call` touched.
pub(crate) fn catch_panic<T>(call: impl FnOnce() -> Result<T, CallError>) -> Result<T, CallError> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| {
        let message = panic_message(payload);
        Err(CallError::Fault(format!("the backend panicked: {message}")))
    })
}

fn panic_message(payload: Box<dyn Any + Send>) -> String {
    if let Some(text) = payload.downcast_ref::<&str>() {
        (*text).to_owned()
    } else if let Some(text) = payload.downcast_ref::<String>() {
        text.clone()
    } else {
        // Dropping a value of an unknown type could panic again, outside `catch_unwind`.
        mem::forget(payload);
        "no message".to_owned()
    }
}

/// Returns the status for `result`, and writes its message to `error`.
///
/// # Safety
///
/// `error` is NULL or as the header describes.
pub(crate) unsafe fn write_status(
    result: Result<UbotStatus, CallError>,
    error: *mut UbotError,
) -> UbotStatus {
    let (status, message) = match result {
        Ok(status) => return status,
        Err(CallError::Refused(message)) => (UBOT_ERROR, message),
        Err(CallError::Fault(message)) => (UBOT_FAULT, message),
    };
    // SAFETY: by the caller's promise.
    if let Ok(error) = unsafe { read_struct(error) }
        && !error.message.is_null()
        && let Some(length) = (0..error.capacity.min(message.len() + 1))
            .rfind(|&length| message.is_char_boundary(length))
    {
        let bytes = nul_terminated(&message[..length]);
        // SAFETY: the buffer holds `capacity` bytes, and `length` leaves room for the NUL.
        unsafe { error.message.copy_from(bytes.as_ptr().cast(), bytes.len()) };
    }
    status
}
