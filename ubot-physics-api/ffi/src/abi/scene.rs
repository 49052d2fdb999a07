//! Scene updates and their report.

use std::ffi::{c_char, c_void};

use super::{UbotArray, UbotMaterial, UbotPose};

/// Scene body kind: it never moves, and is sent once.
pub const UBOT_SCENE_STATIC: u32 = 1;
/// Scene body kind: it follows the poses of each update.
pub const UBOT_SCENE_KINEMATIC: u32 = 2;

/// Names one scene body. The host chooses it; ids come in no order (SCENE-3).
pub(crate) type UbotSceneId = u64;

/// A collider that pushes the solver's own bodies and is never pushed back (SCENE-6).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotSceneBody {
    pub struct_size: usize,
    pub id: UbotSceneId,
    /// The host's id of the component that the body stands for. A component that was just bound
    /// is both an own body and a scene body until the next update (SCENE-4).
    pub component: u64,
    /// For messages.
    pub component_name: *const c_char,
    /// `UBOT_SCENE_STATIC` or `UBOT_SCENE_KINEMATIC`.
    pub kind: u32,
    /// In metres.
    pub pose: UbotPose,
    /// Of `UbotShape`.
    pub shapes: UbotArray,
    pub material: *const UbotMaterial,
}

/// Where a kinematic body is at the update's time. Between two updates it moves uniformly, and
/// after the last it stands still (SCENE-5). `UbotKinematicTrack` works that out for each step.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotKinematicPose {
    pub struct_size: usize,
    pub id: UbotSceneId,
    /// Not 0 if the body is simply there: it does not sweep to the pose and has no velocity.
    pub teleported: u32,
    pub pose: UbotPose,
}

/// What changed in the scene since the last update. Handle the arrays in this order (SCENE-3).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotSceneUpdate {
    pub struct_size: usize,
    /// The frame's time in seconds, on the clock of `UbotStepInfo.end_time`. It may repeat, and
    /// then the later update wins.
    pub sim_time: f64,
    /// Of `UbotSceneId`.
    pub removed: UbotArray,
    /// Of `UbotSceneBody`.
    pub added: UbotArray,
    /// Of `UbotKinematicPose`: one for every kinematic body, the new ones included.
    pub kinematic_poses: UbotArray,
}

/// Where a solver names the scene bodies that it does not simulate as given (SCENE-10):
/// `report->skip(report, body->id, "meshes are not supported")`. The reason is copied. Call its
/// functions only inside `update_scene`, on the thread that runs it, with the pointer as given.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotSceneReport {
    pub struct_size: usize,
    /// The host's own.
    pub context: *mut c_void,
    /// The body is left out.
    pub skip: Option<
        unsafe extern "C" fn(report: *mut UbotSceneReport, id: UbotSceneId, reason: *const c_char),
    >,
    /// The body collides, but not exactly as given.
    pub approximate: Option<
        unsafe extern "C" fn(report: *mut UbotSceneReport, id: UbotSceneId, reason: *const c_char),
    >,
}
