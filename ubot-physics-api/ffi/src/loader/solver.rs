//! A C backend's solver behind the [`Solver`] trait.

use std::ffi::{c_char, c_void};
use std::fmt;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneId, SceneReport, SceneUpdate, Solver,
    StepInfo, WorldDesc,
};

use super::call::Answer;
use super::table::Table;
use crate::abi::*;
use crate::from_c;
use crate::memory::{Growable, read_text};
use crate::to_c::Arena;

/// The solver that a [`LoadedFactory`](crate::LoadedFactory) makes. Downcast to it to reach a C
/// backend's own controls.
pub struct LoadedSolver {
    table: Arc<Table>,
    /// Live until the drop. It also keeps this type on its thread, as the header promises.
    raw: NonNull<UbotSolver>,
}

impl LoadedSolver {
    pub(super) fn create(table: Arc<Table>, world: &WorldDesc) -> Result<Self, BackendError> {
        let mut arena = Arena::default();
        let world = arena.world(world);
        let mut raw = ptr::null_mut();
        Answer::of(|error| {
            let _turn = table.turn();
            // SAFETY: the context is the backend's own, and the arguments outlive the call.
            unsafe { (table.create_solver)(table.context, &world, &mut raw, error) }
        })
        .into_result("create_solver")?;
        let raw = NonNull::new(raw).ok_or_else(|| {
            BackendError::new("create_solver returned UBOT_OK, but left *solver NULL")
        })?;
        Ok(Self { table, raw })
    }

    /// Runs `control` with the backend's `UbotSolver *`, for the functions of an
    /// [extension](crate::LoadedFactory::extension).
    ///
    /// It holds the library's lock meanwhile, so `control` must not use this backend through Rust,
    /// which would wait for ever. Fetch the extension first.
    pub fn with_raw<R>(&mut self, control: impl FnOnce(NonNull<c_void>) -> R) -> R {
        let _turn = self.table.turn();
        control(self.raw.cast())
    }

    fn call(&self, callback: impl FnOnce(*mut UbotSolver, *mut UbotError) -> UbotStatus) -> Answer {
        let _turn = self.table.turn();
        Answer::of(|error| callback(self.raw.as_ptr(), error))
    }
}

impl Solver for LoadedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let mut arena = Arena::default();
        let body = arena.body(desc);
        let mut handle = 0;
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.call(|raw, error| unsafe { (self.table.add_body)(raw, &body, &mut handle, error) })
            .into_result("add_body")?;
        Ok(BodyHandle(handle))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        // SAFETY: the solver is live.
        self.call(|raw, error| unsafe { (self.table.remove_body)(raw, handle.0, error) })
            .into_result("remove_body")
    }

    fn step_seconds(&self) -> f64 {
        let _turn = self.table.turn();
        // SAFETY: the solver is live.
        unsafe { (self.table.step_seconds)(self.raw.as_ptr()) }
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let step = UbotStepInfo {
            struct_size: size_of::<UbotStepInfo>(),
            end_time: step.end_time,
        };
        // SAFETY: the solver is live, and the argument outlives the call.
        self.call(|raw, error| unsafe { (self.table.step)(raw, &step, error) })
            .into_result("step")
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let mut state = UbotBodyState::blank();
        // Held until the source is copied, which may lie in a global.
        let _turn = self.table.turn();
        // SAFETY: the solver is live, and the state outlives the call.
        let answer = Answer::of(|error| unsafe {
            (self.table.body_state)(self.raw.as_ptr(), handle.0, &mut state, error)
        });
        match answer.status {
            // SAFETY: the source is valid until the next call to this solver.
            UBOT_OK => Some(unsafe { from_c::state(&state) }.unwrap_or_else(|why| panic!("{why}"))),
            UBOT_NO_STATE => None,
            _ => answer.raise("body_state"),
        }
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut report = SceneReport::default();
        let Some(update_scene) = self.table.update_scene else {
            return Ok(report);
        };
        let mut arena = Arena::default();
        let update = arena.update(update);
        let mut sink = UbotSceneReport {
            struct_size: size_of::<UbotSceneReport>(),
            context: (&raw mut report).cast(),
            skip: Some(skip),
            approximate: Some(approximate),
        };
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.call(|raw, error| unsafe { update_scene(raw, &update, &mut sink, error) })
            .into_result("update_scene")?;
        Ok(report)
    }
}

unsafe extern "C" fn skip(sink: *mut UbotSceneReport, id: UbotSceneId, reason: *const c_char) {
    // SAFETY: the backend hands back the sink that it got, within the call that it got it for.
    let (report, reason) = unsafe { open_sink(sink, reason) };
    report.skip(SceneId(id), reason);
}

unsafe extern "C" fn approximate(
    sink: *mut UbotSceneReport,
    id: UbotSceneId,
    reason: *const c_char,
) {
    // SAFETY: the backend hands back the sink that it got, within the call that it got it for.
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
        let _turn = self.table.turn();
        // SAFETY: the solver is live, and is not used again.
        unsafe { (self.table.destroy_solver)(self.raw.as_ptr()) }
    }
}

impl fmt::Debug for LoadedSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadedSolver")
            .field(&self.table.name)
            .finish()
    }
}
