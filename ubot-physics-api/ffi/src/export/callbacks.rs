//! The core callbacks of an exported backend.
//!
//! All have the same safety condition: each pointer is NULL or as the header describes.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

use ubot_physics_api::{BackendFactory, BodyHandle, StepInfo};

use crate::abi::*;
use crate::call::{ExportedSolver, catch_panic, serve, write_status};
use crate::convert::arena::{Arena, nul_terminated};
use crate::convert::from_c::{self, ReadableUpdate};
use crate::convert::memory::{Malformed, read_struct, shared_size};
use crate::ext::ExtensionTables;

/// What `UbotBackend.context` points to.
pub(super) struct Context {
    pub(super) factory: Box<dyn BackendFactory>,
    pub(super) extensions: ExtensionTables,
}

pub(super) unsafe extern "C-unwind" fn get_extension(
    context: *mut c_void,
    name: *const c_char,
) -> *const c_void {
    if context.is_null() || name.is_null() {
        return ptr::null();
    }
    // SAFETY: the module's condition; the context is the table's own.
    unsafe {
        (*context.cast::<Context>())
            .extensions
            .find(CStr::from_ptr(name))
    }
}

pub(super) unsafe extern "C-unwind" fn create(
    context: *mut c_void,
    world: *const UbotWorldDesc,
    solver: *mut *mut UbotSolver,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; the context is the table's own.
    unsafe {
        let result = catch_panic(|| {
            let context = context.cast::<Context>().as_ref();
            let factory = &context.ok_or(Malformed::Null("context"))?.factory;
            let out = NonNull::new(solver).ok_or(Malformed::Null("solver"))?;
            let solver = factory.create_solver(&from_c::world(world)?)?;
            out.write(ExportedSolver::into_raw(solver));
            Ok(UBOT_OK)
        });
        write_status(result, error)
    }
}

pub(super) unsafe extern "C-unwind" fn destroy(solver: *mut UbotSolver) {
    // SAFETY: the module's condition.
    unsafe { ExportedSolver::destroy(solver) }
}

pub(super) unsafe extern "C-unwind" fn add_body(
    solver: *mut UbotSolver,
    body: *const UbotBodyDesc,
    handle: *mut UbotBodyHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let out = NonNull::new(handle).ok_or(Malformed::Null("handle"))?;
            out.write(solver.add_body(&from_c::body(body)?)?.0);
            Ok(())
        })
    }
}

pub(super) unsafe extern "C-unwind" fn remove_body(
    solver: *mut UbotSolver,
    handle: UbotBodyHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            Ok(solver.remove_body(BodyHandle(handle))?)
        })
    }
}

pub(super) unsafe extern "C-unwind" fn step_seconds(solver: *const UbotSolver) -> f64 {
    // SAFETY: the module's condition.
    unsafe { ExportedSolver::with(solver, |exported| Ok(exported.solver.step_seconds())) }
        .unwrap_or(f64::NAN)
}

pub(super) unsafe extern "C-unwind" fn step(
    solver: *mut UbotSolver,
    step: *const UbotStepInfo,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            Ok(solver.step(&StepInfo::new(read_struct(step)?.end_time))?)
        })
    }
}

pub(super) unsafe extern "C-unwind" fn body_state(
    solver: *const UbotSolver,
    handle: UbotBodyHandle,
    out: *mut UbotBodyState,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; no more is written than both sides' structs hold.
    unsafe {
        let result = ExportedSolver::with(solver, |exported| {
            let size = shared_size(out)?;
            let Some(state) = exported.solver.body_state(BodyHandle(handle)) else {
                return Ok(UBOT_NO_STATE);
            };
            exported.last_state = Arena::default();
            let mut state = exported.last_state.state(&state);
            state.struct_size = out.cast::<usize>().read();
            out.cast::<u8>().copy_from((&raw const state).cast(), size);
            Ok(UBOT_OK)
        });
        write_status(result, error)
    }
}

pub(super) unsafe extern "C-unwind" fn update_scene(
    solver: *mut UbotSolver,
    update: *const UbotSceneUpdate,
    sink: *mut UbotSceneReport,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let callbacks = read_struct(sink)?;
            let ReadableUpdate { update, unknown } = from_c::update(update)?;
            let mut report = solver.update_scene(&update)?;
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
            Ok(())
        })
    }
}
