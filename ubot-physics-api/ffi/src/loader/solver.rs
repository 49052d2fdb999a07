//! A C backend's solver behind the [`Solver`] trait.

use std::ffi::{c_char, c_void};
use std::fmt;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneId, SceneReport, SceneUpdate, Solver,
    StepInfo, WorldDesc, ext,
};

use super::table::Table;
use crate::abi::*;
use crate::call::{ForeignSolver, Reply, abort_on_exception, required};
use crate::convert::arena::Arena;
use crate::convert::checks::ArgumentChecks;
use crate::convert::from_c;
use crate::convert::memory::{Growable, read_text};
use crate::ext::ForeignExtensions;

/// The solver that a [`LoadedFactory`](crate::LoadedFactory) makes. Downcast to it to reach a C
/// backend's own controls.
pub struct LoadedSolver {
    table: Arc<Table>,
    /// Live until the drop.
    solver: ForeignSolver,
    extensions: ForeignExtensions,
}

/// A state as a later header might define it. Assigning a whole `UbotBodyState` changes its size.
#[repr(C)]
struct LongerState {
    state: UbotBodyState,
    later_fields: [u64; 2],
}

impl LoadedSolver {
    pub(super) fn create(
        table: Arc<Table>,
        world: &WorldDesc,
        checks: ArgumentChecks,
    ) -> Result<Self, BackendError> {
        let mut arena = Arena::new(checks);
        let world = arena.world(world);
        let world = arena.reference(&world);
        let mut raw = ptr::null_mut();
        Reply::of("create_solver", |error| {
            let _guard = table.lock.acquire();
            // SAFETY: the context is the backend's own, and the arguments outlive the call.
            unsafe { required(table.c.create_solver)(table.c.context, world, &mut raw, error) }
        })
        .into_result()?;
        let raw = NonNull::new(raw).ok_or_else(|| {
            BackendError::new("create_solver returned UBOT_OK, but left *solver NULL")
        })?;
        let lock = table.lock;
        let solver = ForeignSolver { raw, lock, checks };
        let extensions = table.extensions.bind(solver);
        Ok(Self {
            table,
            solver,
            extensions,
        })
    }

    /// Runs `control` with the backend's `UbotSolver *`, for the functions of an
    /// [extension](crate::LoadedFactory::extension).
    ///
    /// It holds the library's lock meanwhile, so `control` must not use this backend through Rust,
    /// which would deadlock. Fetch the extension first.
    pub fn with_raw<R>(&mut self, control: impl FnOnce(NonNull<c_void>) -> R) -> R {
        let _guard = self.solver.lock.acquire();
        control(self.solver.raw.cast())
    }
}

// A default accessor would hide an extension.
#[warn(clippy::missing_trait_methods)]
impl Solver for LoadedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let mut arena = self.solver.arena();
        let body = arena.body(desc);
        let body = arena.reference(&body);
        let mut handle = 0;
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.solver.call("add_body", |raw, error| unsafe {
            required(self.table.c.add_body)(raw, body, &mut handle, error)
        })?;
        Ok(BodyHandle(handle))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        // SAFETY: the solver is live.
        self.solver.call("remove_body", |raw, error| unsafe {
            required(self.table.c.remove_body)(raw, handle.0, error)
        })
    }

    fn step_seconds(&self) -> f64 {
        let _guard = self.solver.lock.acquire();
        // SAFETY: the solver is live.
        abort_on_exception("step_seconds", || unsafe {
            required(self.table.c.step_seconds)(self.solver.raw.as_ptr())
        })
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let step = UbotStepInfo {
            struct_size: size_of::<UbotStepInfo>(),
            end_time: step.end_time,
        };
        let mut arena = self.solver.arena();
        let step = arena.reference(&step);
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("step", |raw, error| unsafe {
            required(self.table.c.step)(raw, step, error)
        })
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let checked = self.solver.checks.enabled;
        let mut out = LongerState {
            state: UbotBodyState::blank(),
            later_fields: [0; 2],
        };
        if checked {
            out.state.struct_size = size_of::<LongerState>();
        }
        // Held until `source` is copied, since it may point into a global.
        let _guard = self.solver.lock.acquire();
        let raw = self.solver.raw.as_ptr();
        // SAFETY: the solver is live, and the state outlives the call.
        let reply = Reply::of("body_state", |error| unsafe {
            required(self.table.c.body_state)(raw, handle.0, (&raw mut out).cast(), error)
        });
        let LongerState { state, .. } = out;
        assert!(
            !checked || state.struct_size == size_of::<LongerState>(),
            "body_state overwrote UbotBodyState.struct_size, from {} to {}. The host owns that \
             struct and may have another version of it: assign its fields one by one, without \
             memset or an assignment to the whole struct.",
            size_of::<LongerState>(),
            state.struct_size,
        );
        match reply.status {
            // SAFETY: `source` is valid until the next call to this solver.
            UBOT_OK => Some(unsafe { from_c::state(&state) }.unwrap_or_else(|why| panic!("{why}"))),
            UBOT_NO_STATE => None,
            _ => reply.panic(),
        }
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut report = SceneReport::default();
        let Some(update_scene) = self.table.c.update_scene else {
            return Ok(report);
        };
        let mut arena = self.solver.arena();
        let update = arena.update(update);
        let update = arena.reference(&update);
        let mut sink = UbotSceneReport {
            struct_size: size_of::<UbotSceneReport>(),
            context: (&raw mut report).cast(),
            skip: Some(skip),
            approximate: Some(approximate),
        };
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.solver.call("update_scene", |raw, error| unsafe {
            update_scene(raw, update, &mut sink, error)
        })?;
        Ok(report)
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn ext::BodyInputs> {
        Some(self.extensions.body_inputs.as_mut()?)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn ext::Rays> {
        Some(self.extensions.rays.as_mut()?)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ext::ContactReports> {
        Some(self.extensions.contact_reports.as_mut()?)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn ext::PairFilter> {
        Some(self.extensions.pair_filter.as_mut()?)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn ext::Snapshots> {
        Some(self.extensions.snapshots.as_mut()?)
    }

    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        Some(self.extensions.models.as_mut()?)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        Some(self.extensions.constraints.as_mut()?)
    }
}

unsafe extern "C" fn skip(sink: *mut UbotSceneReport, id: UbotSceneId, reason: *const c_char) {
    // SAFETY: the backend passes the sink that it was given, during the same call.
    let (report, reason) = unsafe { open_sink(sink, reason) };
    report.skip(SceneId(id), reason);
}

unsafe extern "C" fn approximate(
    sink: *mut UbotSceneReport,
    id: UbotSceneId,
    reason: *const c_char,
) {
    // SAFETY: the backend passes the sink that it was given, during the same call.
    let (report, reason) = unsafe { open_sink(sink, reason) };
    report.approximate(SceneId(id), reason);
}

unsafe fn open_sink<'call>(
    sink: *mut UbotSceneReport,
    reason: *const c_char,
) -> (&'call mut SceneReport, String) {
    // SAFETY: the context is the report of `update_scene`, which leaves it alone during the call.
    // The reason is NULL or a C string.
    let (report, reason) = unsafe {
        (
            &mut *(*sink).context.cast(),
            read_text("the backend's reason", reason),
        )
    };
    let reason = reason.map_or_else(|why| why.to_string(), Option::unwrap_or_default);
    (report, reason)
}

impl Drop for LoadedSolver {
    fn drop(&mut self) {
        let _guard = self.solver.lock.acquire();
        // SAFETY: the solver is live, and is not used again.
        abort_on_exception("destroy_solver", || unsafe {
            required(self.table.c.destroy_solver)(self.solver.raw.as_ptr())
        });
    }
}

impl fmt::Debug for LoadedSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedSolver")
            .field(&self.table.name)
            .finish()
    }
}
