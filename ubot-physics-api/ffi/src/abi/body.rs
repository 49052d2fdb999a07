//! Own bodies and their shapes.

use std::ffi::c_char;

use super::{UbotArray, UbotPose, UbotQuat, UbotTransform, UbotVec3};

/// Shape kind: uses `radius` (SHAPE-2).
pub const UBOT_SHAPE_SPHERE: u32 = 1;
/// Shape kind: uses `half_extents` (SHAPE-2).
pub const UBOT_SHAPE_BOX: u32 = 2;
/// Shape kind: uses `radius` and `half_segment`, and lies along its own Z (SHAPE-3).
pub const UBOT_SHAPE_CAPSULE: u32 = 3;
/// Shape kind: the hull of `points`, which may repeat or lie inside (SHAPE-4).
pub const UBOT_SHAPE_CONVEX: u32 = 4;
/// Shape kind: `triangles` over `points`, concave parts included (SHAPE-5).
pub const UBOT_SHAPE_TRIANGLE_MESH: u32 = 5;
/// Shape kind: uses `radius`, and `half_segment` as half its height along its own Z. Only a link of
/// a model has one (MODEL-5).
pub const UBOT_SHAPE_CYLINDER: u32 = 6;

/// Names one of a solver's own bodies. The solver chooses it, and any value will do.
pub(crate) type UbotBodyHandle = u32;

/// One collision shape, in metres, with the component's scale already in it. Fields that its kind
/// does not use are zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotShape {
    pub struct_size: usize,
    /// A `UBOT_SHAPE_` constant. Refuse, or report as skipped, a kind that you do not know.
    pub kind: u32,
    /// In the body's frame. The identity for hulls and meshes (SHAPE-6).
    pub local_pose: UbotPose,
    pub radius: f64,
    /// Half the distance between a capsule's two sphere centres, or between a cylinder's ends.
    pub half_segment: f64,
    pub half_extents: UbotVec3,
    /// Of `UbotVec3`.
    pub points: UbotArray,
    /// Of `UbotTriangle`.
    pub triangles: UbotArray,
}

/// A surface's friction and restitution. The backend chooses how two materials combine.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotMaterial {
    pub struct_size: usize,
    /// At least 0.
    pub friction: f64,
    /// From 0 to 1.
    pub restitution: f64,
}

/// How a body's mass is distributed (UNIT-5). Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotInertia {
    /// In metres, in the body's frame.
    pub center_of_mass: UbotVec3,
    /// Column by column, in kg m^2, in body axes, about the centre of mass. Symmetric, with minus
    /// the integral of x y dm off the diagonal.
    pub tensor: [f64; 9],
}

/// All that an engine needs of a body's mass, given or computed from its shapes (UNIT-5). Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotMassProperties {
    /// In kilograms.
    pub mass: f64,
    pub inertia: UbotInertia,
    /// The rotation R from principal axes to body axes: tensor = R diag(principal_moments) R^T.
    pub principal_axes: UbotQuat,
    /// In kg m^2, in no order.
    pub principal_moments: UbotVec3,
}

/// A body that is handed over to a solver.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotBodyDesc {
    pub struct_size: usize,
    /// The host's id of the component that the body stands for.
    pub component: u64,
    /// For messages. It may be empty.
    pub component_name: *const c_char,
    /// The same for all bodies that were bound together.
    pub binding: u64,
    /// What to look up in the backend's own model, or NULL. A body with no name and no settings is
    /// plain.
    pub name: *const c_char,
    pub transform: UbotTransform,
    /// Of `UbotShape`.
    pub shapes: UbotArray,
    pub material: *const UbotMaterial,
    /// In kilograms (UNIT-4).
    pub mass: f64,
    /// The given inertia, or NULL if all shapes have the same density (UNIT-5). `mass_properties`
    /// covers both cases.
    pub inertia: *const UbotInertia,
    /// Of the body's origin, in m/s, in world axes (UNIT-3).
    pub linear_velocity: UbotVec3,
    /// In rad/s, in world axes.
    pub angular_velocity: UbotVec3,
    /// Of `UbotSetting`.
    pub settings: UbotArray,
    /// Since the extensions. A host may leave it NULL, and an older one lacks it, so read it with
    /// `ubot_body_mass_properties`, which then computes it.
    pub mass_properties: *const UbotMassProperties,
}

/// A body at the end of the last step. It describes the body's origin, not its centre of mass, in
/// the world frame (UNIT-1, UNIT-2).
///
/// The caller zeroes it and sets `struct_size`. The backend assigns the fields one by one.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotBodyState {
    pub struct_size: usize,
    pub pose: UbotPose,
    /// In m/s.
    pub linear_velocity: UbotVec3,
    /// In rad/s.
    pub angular_velocity: UbotVec3,
    /// Not 0 if `linear_acceleration` is filled in.
    pub has_linear_acceleration: u32,
    /// Not 0 if `angular_acceleration` is filled in.
    pub has_angular_acceleration: u32,
    /// The last step's change of `linear_velocity`, divided by the step (UNIT-6).
    pub linear_acceleration: UbotVec3,
    /// The last step's change of `angular_velocity`, divided by the step (UNIT-6).
    pub angular_acceleration: UbotVec3,
    /// May be left at 0: the host overwrites it with the step's end time.
    pub timestamp: f64,
    /// What produced the state, or NULL for the backend's name. Valid until the next call to this
    /// solver.
    pub source: *const c_char,
}
