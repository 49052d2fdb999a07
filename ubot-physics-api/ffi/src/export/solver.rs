//! The callbacks of an exported backend.
//!
//! All have the same safety condition: each pointer is NULL or as the header describes.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use ubot_physics_api::{BackendFactory, BodyHandle, Solver, StepInfo};

use super::border::{Stop, answer, catch};
use crate::abi::*;
use crate::from_c::{self, ReadableUpdate};
use crate::memory::{Malformed, read_struct, shared_size};
use crate::to_c::{Arena, nul_terminated};

/// What a `UbotSolver *` points to.
struct Guarded {
    /// A solver is not `Send`, and a C host has no compiler to tell it so.
    thread: u64,
    inner: RefCell<Inner>,
}

struct Inner {
    solver: Box<dyn Solver>,
    /// The first panic's message. The solver may be broken after it.
    fault: Option<String>,
    /// Keeps the source of the state that was read last.
    last_state: Arena,
}

/// `std::thread::current` would do, but leaks its handle on a thread that Rust did not start.
fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static ID: u64 = NEXT.fetch_add(1, Ordering::Relaxed));
    ID.with(|id| *id)
}

unsafe fn with_solver<T>(
    solver: *const UbotSolver,
    call: impl FnOnce(&mut Inner) -> Result<T, Stop>,
) -> Result<T, Stop> {
    // SAFETY: a solver that is not NULL came from `create` and is not yet destroyed.
    let guarded = unsafe { solver.cast::<Guarded>().as_ref() }.ok_or(Malformed::Null("solver"))?;
    let refuse = |message: &str| Stop::Error(message.to_owned());
    if guarded.thread != this_thread() {
        return Err(refuse("the solver was made on another thread (HOST-4)"));
    }
    let mut inner = (guarded.inner.try_borrow_mut())
        .map_err(|_| refuse("the solver is inside another callback (HOST-4)"))?;
    if let Some(fault) = &inner.fault {
        return Err(Stop::Fault(format!("in an earlier call, {fault}")));
    }
    let result = catch(|| call(&mut inner));
    if let Err(Stop::Fault(fault)) = &result {
        inner.fault = Some(fault.clone());
    }
    result
}

pub(super) unsafe extern "C" fn create(
    context: *mut c_void,
    world: *const UbotWorldDesc,
    solver: *mut *mut UbotSolver,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; the table's context is its boxed factory.
    unsafe {
        let result = catch(|| {
            let factory = context.cast::<Box<dyn BackendFactory>>().as_ref();
            let factory = factory.ok_or(Malformed::Null("context"))?;
            let out = ptr::NonNull::new(solver).ok_or(Malformed::Null("solver"))?;
            let inner = Inner {
                solver: factory.create_solver(&from_c::world(world)?)?,
                fault: None,
                last_state: Arena::default(),
            };
            let guarded = Box::new(Guarded {
                thread: this_thread(),
                inner: RefCell::new(inner),
            });
            out.write(Box::into_raw(guarded).cast());
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}

pub(super) unsafe extern "C" fn destroy(solver: *mut UbotSolver) {
    let guarded = solver.cast::<Guarded>();
    // SAFETY: a solver that is not NULL is the box from `create`, and is not used again. On
    // another thread, or inside a callback, it is leaked instead.
    unsafe {
        let is_free =
            |it: &Guarded| it.thread == this_thread() && it.inner.try_borrow_mut().is_ok();
        if guarded.as_ref().is_some_and(is_free) {
            // There is no status to return, and the panic hook has printed the message.
            let _ = catch(|| {
                drop(Box::from_raw(guarded));
                Ok(())
            });
        }
    }
}

pub(super) unsafe extern "C" fn add_body(
    solver: *mut UbotSolver,
    body: *const UbotBodyDesc,
    handle: *mut UbotBodyHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        let result = with_solver(solver, |inner| {
            let out = ptr::NonNull::new(handle).ok_or(Malformed::Null("handle"))?;
            out.write(inner.solver.add_body(&from_c::body(body)?)?.0);
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}

pub(super) unsafe extern "C" fn remove_body(
    solver: *mut UbotSolver,
    handle: UbotBodyHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        let result = with_solver(solver, |inner| {
            inner.solver.remove_body(BodyHandle(handle))?;
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}

pub(super) unsafe extern "C" fn step_seconds(solver: *const UbotSolver) -> f64 {
    // SAFETY: the module's condition.
    unsafe { with_solver(solver, |inner| Ok(inner.solver.step_seconds())) }.unwrap_or(f64::NAN)
}

pub(super) unsafe extern "C" fn step(
    solver: *mut UbotSolver,
    step: *const UbotStepInfo,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        let result = with_solver(solver, |inner| {
            let step = StepInfo::new(read_struct(step)?.end_time);
            inner.solver.step(&step)?;
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}

pub(super) unsafe extern "C" fn body_state(
    solver: *const UbotSolver,
    handle: UbotBodyHandle,
    out: *mut UbotBodyState,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; no more is written than both sides' structs hold.
    unsafe {
        let result = with_solver(solver, |inner| {
            let size = shared_size(out)?;
            let Some(state) = inner.solver.body_state(BodyHandle(handle)) else {
                return Ok(UBOT_NO_STATE);
            };
            inner.last_state = Arena::default();
            let mut state = inner.last_state.state(&state);
            state.struct_size = out.cast::<usize>().read();
            out.cast::<u8>().copy_from((&raw const state).cast(), size);
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}

pub(super) unsafe extern "C" fn update_scene(
    solver: *mut UbotSolver,
    update: *const UbotSceneUpdate,
    sink: *mut UbotSceneReport,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        let result = with_solver(solver, |inner| {
            let callbacks = read_struct(sink)?;
            let ReadableUpdate { update, unknown } = from_c::update(update)?;
            let mut report = inner.solver.update_scene(&update)?;
            for (id, why) in unknown {
                report.skip(id, why);
            }
            for (notes, callback) in [
                (report.skipped, callbacks.skip),
                (report.approximated, callbacks.approximate),
            ] {
                let Some(callback) = callback else { continue };
                for note in notes {
                    let reason = nul_terminated(&note.reason);
                    callback(sink, note.id.0, reason.as_ptr().cast());
                }
            }
            Ok(UBOT_OK)
        });
        answer(result, error)
    }
}
