//! The backend's table, its statuses and flags, and the world and step that it is given.

use std::ffi::{c_char, c_void};

use super::{
    UbotArray, UbotBodyDesc, UbotBodyHandle, UbotBodyState, UbotError, UbotSceneReport,
    UbotSceneUpdate, UbotVec3,
};

/// The version of this ABI. It changes only with a break; appended fields leave it as it is.
pub const UBOT_ABI_VERSION: u32 = 1;

/// What a callback returns: `UBOT_OK`, `UBOT_ERROR`, `UBOT_FAULT` or `UBOT_NO_STATE`. Any other
/// value counts as `UBOT_FAULT`.
pub(crate) type UbotStatus = i32;

/// Status: the call succeeded.
pub const UBOT_OK: UbotStatus = 0;
/// Status: the call was refused or failed, for the reason in the `UbotError`.
pub const UBOT_ERROR: UbotStatus = -1;
/// Status: the backend met a bug of its own, such as a panic or an unexpected exception, described
/// in the `UbotError`. It counts as a crash (CALL-9). The solver may still be destroyed.
pub const UBOT_FAULT: UbotStatus = -2;
/// Status, of `body_state` only: there is no state for this handle (CALL-3).
pub const UBOT_NO_STATE: UbotStatus = 2;

/// Flag: calls may run concurrently on different threads, unless they are to the same solver.
/// Without it the host makes one call into the library at a time, though not all from one thread.
pub const UBOT_BACKEND_THREAD_SAFE: u32 = 1 << 0;

/// Capability: it takes ordinary bodies and moves them freely under gravity.
pub const UBOT_CAP_RIGID_BODIES: u64 = 1 << 0;
/// Capability: its own bodies collide with each other.
pub const UBOT_CAP_CONTACTS: u64 = 1 << 1;
/// Capability: it wants static scene bodies and collides with them.
pub const UBOT_CAP_STATIC_SCENE_GEOMETRY: u64 = 1 << 2;
/// Capability: it wants kinematic scene bodies and collides with them.
pub const UBOT_CAP_KINEMATIC_FOREIGN_BODIES: u64 = 1 << 3;
/// Capability: states carry both accelerations.
pub const UBOT_CAP_ACCELERATIONS: u64 = 1 << 4;
/// Capability: the same calls give the same bits, on one build and machine.
pub const UBOT_CAP_DETERMINISTIC: u64 = 1 << 5;
/// Capability: its joints are in reduced coordinates. The kit checks it only with
/// `UBOT_EXT_MODELS` (MODEL-8).
pub const UBOT_CAP_ARTICULATIONS: u64 = 1 << 6;
/// Capability: it joins free bodies by constraints. The kit checks it only with
/// `UBOT_EXT_CONSTRAINTS` (CONSTRAINT-1).
pub const UBOT_CAP_MAXIMAL_COORDINATE_JOINTS: u64 = 1 << 7;
/// Capability of the backend's own model. The kit does not check it.
pub const UBOT_CAP_DIFFERENTIABLE: u64 = 1 << 8;
/// Capability of the backend's own model. The kit does not check it.
pub const UBOT_CAP_SOFT_BODIES: u64 = 1 << 9;
/// Capability of the backend's own model. The kit does not check it.
pub const UBOT_CAP_CLOTH: u64 = 1 << 10;
/// Capability of the backend's own model. The kit does not check it.
pub const UBOT_CAP_PARTICLES: u64 = 1 << 11;

/// One world's simulation. The backend defines `struct UbotSolver`; the host never looks inside.
pub(crate) struct UbotSolver {
    _opaque: (),
}

/// The world that a solver is made for.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotWorldDesc {
    pub struct_size: usize,
    pub name: *const c_char,
    /// In m/s^2. It may point anywhere (UNIT-3).
    pub gravity: UbotVec3,
    /// Of `UbotSetting`. The key "step_seconds" asks for that step; a backend may ignore it.
    pub settings: UbotArray,
}

/// One step.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotStepInfo {
    pub struct_size: usize,
    /// The host's time at the end of the step, in seconds. It may be large and it may jump, so it
    /// never gives the step's length (CALL-5).
    pub end_time: f64,
}

/// A backend: what `ubot_physics_backend` returns. The table, and the name in it, must stay valid
/// and unchanged while the library is loaded.
///
/// Every call to a solver comes from the thread that made it, and never from inside another
/// callback. On legal input no callback crashes, ends the process or hangs, and only
/// `create_solver` and `add_body` return `UBOT_ERROR` (CALL-9).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotBackend {
    /// `sizeof(UbotBackend)`.
    pub struct_size: usize,
    /// `UBOT_ABI_VERSION`.
    pub abi_version: u32,
    /// `UBOT_BACKEND_` flags, or 0. A host ignores those that it does not know.
    pub flags: u32,
    /// 1 to 64 characters, with no control character and no space at either end (FACTORY-1).
    pub name: *const c_char,
    /// The version of the contract that the backend was written for, as literals: 0 for 0.1.
    pub contract_major: u16,
    /// 1 for 0.1.
    pub contract_minor: u16,
    /// `UBOT_CAP_` flags. A host ignores those that it does not know.
    pub capabilities: u64,
    /// The backend's own. It is handed to `create_solver` and `get_extension`, on any thread.
    pub context: *mut c_void,
    /// Makes a solver and stores it, not NULL, in `*solver`; or says why the backend cannot run in
    /// this world (FACTORY-3). Solvers are independent, and at least 16 can live at once
    /// (FACTORY-4).
    pub create_solver: Option<
        unsafe extern "C-unwind" fn(
            context: *mut c_void,
            world: *const UbotWorldDesc,
            solver: *mut *mut UbotSolver,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Frees a solver, with any bodies that are still in it.
    pub destroy_solver: Option<unsafe extern "C-unwind" fn(solver: *mut UbotSolver)>,
    /// Takes a body and stores in `*handle` a value that no live body has; or refuses it with a
    /// message and changes nothing (CALL-2). Other bodies are not disturbed (CALL-6).
    pub add_body: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            body: *const UbotBodyDesc,
            handle: *mut UbotBodyHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Removes a body. Other bodies keep their handles; this one may be reused.
    pub remove_body: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            handle: UbotBodyHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// The length of a step: from 0.0001 to 100 s, and always the same for one solver (CALL-1).
    pub step_seconds: Option<unsafe extern "C-unwind" fn(solver: *const UbotSolver) -> f64>,
    /// Advances by exactly one `step_seconds` (CALL-5). There may be no bodies (CALL-7).
    pub step: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            step: *const UbotStepInfo,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Fills in `*state` and changes nothing (CALL-4). Returns `UBOT_NO_STATE` before the solver's
    /// first step and for a handle of no live body. For a body added since the last step it
    /// returns that, or the hand-over state (CALL-3). It cannot refuse: `UBOT_ERROR` counts as
    /// `UBOT_FAULT`.
    pub body_state: Option<
        unsafe extern "C-unwind" fn(
            solver: *const UbotSolver,
            handle: UbotBodyHandle,
            state: *mut UbotBodyState,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Applies changes to the scene, which hold from the next step on (SCENE-1). A body that cannot
    /// be simulated goes into the report and does not fail the update (SCENE-10). May be NULL
    /// unless the backend declares one of the two scene capabilities.
    pub update_scene: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            update: *const UbotSceneUpdate,
            report: *mut UbotSceneReport,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Returns an extension's table by name, or NULL for a name that it does not know. Names that
    /// begin with "ubot." are reserved for the `UBOT_EXT_` tables; under any other name a backend
    /// may offer controls of its own. May be NULL.
    pub get_extension: Option<
        unsafe extern "C-unwind" fn(context: *mut c_void, name: *const c_char) -> *const c_void,
    >,
}
