//! Calls from a C host into a Rust solver.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use ubot_physics_api::Solver;

use super::{CallError, catch_panic, write_status};
use crate::abi::*;
use crate::convert::arena::Arena;
use crate::convert::memory::Malformed;

/// A Rust solver, as its callbacks see it.
pub(crate) struct ExportedSolver {
    pub(crate) solver: Box<dyn Solver>,
    /// Keeps the `source` of the state that was read last.
    pub(crate) last_state: Arena,
    /// The first panic's message. The solver may be broken after it.
    fault: Option<String>,
}

/// What a `UbotSolver *` points to.
struct Guarded {
    /// A solver is not `Send`, and no compiler checks that for a C host.
    thread: u64,
    inner: RefCell<ExportedSolver>,
}

/// `std::thread::current` leaks its handle on a thread that Rust did not start.
pub(crate) fn current_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static ID: u64 = NEXT.fetch_add(1, Ordering::Relaxed));
    ID.with(|id| *id)
}

impl ExportedSolver {
    pub(crate) fn into_raw(solver: Box<dyn Solver>) -> *mut UbotSolver {
        let guarded = Guarded {
            thread: current_thread(),
            inner: RefCell::new(Self {
                solver,
                last_state: Arena::default(),
                fault: None,
            }),
        };
        Box::into_raw(Box::new(guarded)).cast()
    }

    /// Runs `call`, unless this is another thread, a nested call or a solver that has panicked.
    ///
    /// # Safety
    ///
    /// `raw` is NULL, or came from [`into_raw`](Self::into_raw) and is not yet destroyed.
    pub(crate) unsafe fn with<T>(
        raw: *const UbotSolver,
        call: impl FnOnce(&mut Self) -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        // SAFETY: by the caller's promise.
        let guarded = unsafe { raw.cast::<Guarded>().as_ref() }.ok_or(Malformed::Null("solver"))?;
        let refuse = |message: &str| CallError::Refused(message.to_owned());
        if guarded.thread != current_thread() {
            return Err(refuse("the solver was made on another thread (HOST-4)"));
        }
        let Ok(mut inner) = guarded.inner.try_borrow_mut() else {
            return Err(refuse("the solver is inside another callback (HOST-4)"));
        };
        if let Some(fault) = &inner.fault {
            return Err(CallError::Fault(format!("in an earlier call, {fault}")));
        }
        let result = catch_panic(|| call(&mut inner));
        if let Err(CallError::Fault(fault)) = &result {
            inner.fault = Some(fault.clone());
        }
        result
    }

    /// Drops the solver. On another thread, or inside a callback, it is leaked instead.
    ///
    /// # Safety
    ///
    /// As for [`with`](Self::with), and `raw` is not used again.
    pub(crate) unsafe fn destroy(raw: *mut UbotSolver) {
        let guarded = raw.cast::<Guarded>();
        let can_drop =
            |it: &Guarded| it.thread == current_thread() && it.inner.try_borrow_mut().is_ok();
        // SAFETY: by the caller's promise, it is NULL or the box from `into_raw`.
        unsafe {
            if guarded.as_ref().is_some_and(can_drop) {
                // There is no status to return, and the panic hook has printed the message.
                let _ = catch_panic(|| {
                    drop(Box::from_raw(guarded));
                    Ok(())
                });
            }
        }
    }
}

/// The body of an exported callback: runs `call` on the solver, and returns its status.
///
/// # Safety
///
/// As for [`ExportedSolver::with`] and [`write_status`].
pub(crate) unsafe fn serve(
    raw: *const UbotSolver,
    error: *mut UbotError,
    call: impl FnOnce(&mut dyn Solver) -> Result<(), CallError>,
) -> UbotStatus {
    // SAFETY: by the caller's promise.
    unsafe {
        let result = ExportedSolver::with(raw, |exported| call(&mut *exported.solver));
        write_status(result.map(|()| UBOT_OK), error)
    }
}
