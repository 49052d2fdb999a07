//! For those who write a host or a test kit. Backends and applications need none of it.
//!
//! It tracks whether this thread is inside a backend's callback, so that the registry and the host
//! can refuse to change under it (HOST-4).
//!
//! ```
//! use ubot_physics_api::{Registry, callback};
//!
//! let guard = callback::enter("step");
//! assert!(Registry::new().unregister_package("mine").is_err());
//! drop(guard);
//! assert_eq!(callback::take_refused().unwrap().callback, "step");
//! ```

use std::{cell::Cell, marker::PhantomData};

thread_local! {
    static CURRENT: Cell<Option<&'static str>> = const { Cell::new(None) };
    static REFUSED: Cell<Option<InsideCallback>> = const { Cell::new(None) };
}

/// Something that a backend tried from inside a callback, against CALL-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot {action} from inside a backend's `{callback}` (CALL-8)")]
#[non_exhaustive]
pub struct InsideCallback {
    /// What was tried, such as "register a backend".
    pub action: &'static str,
    /// The callback that was running, such as "step".
    pub callback: &'static str,
}

/// Marks this thread as inside a callback until it is dropped, by a panic too.
#[derive(Debug)]
#[must_use = "the thread leaves the callback when the guard is dropped"]
pub struct Guard {
    outer: Option<&'static str>,
    not_send: PhantomData<*const ()>,
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

/// Marks this thread as inside the named callback. Hold the guard around the call to the backend.
#[inline]
pub fn enter(callback: &'static str) -> Guard {
    Guard {
        outer: CURRENT.replace(Some(callback)),
        not_send: PhantomData,
    }
}

/// Call this before an `action` that no callback may do.
///
/// # Errors
///
/// This thread is inside a callback. The attempt is also kept for [`take_refused`], since the
/// backend may swallow the error.
#[inline]
pub fn require_outside(action: &'static str) -> Result<(), InsideCallback> {
    let Some(callback) = CURRENT.get() else {
        return Ok(());
    };
    let refused = InsideCallback { action, callback };
    REFUSED.set(REFUSED.get().or(Some(refused)));
    Err(refused)
}

/// The first attempt that was refused on this thread since the last call of this function: how a
/// test kit sees a violation of CALL-8.
#[inline]
pub fn take_refused() -> Option<InsideCallback> {
    REFUSED.take()
}
