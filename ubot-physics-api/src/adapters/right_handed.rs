//! Conversions to and from the right-handed frame of ROS and MuJoCo (X forward, Y left, Z up).
//!
//! Each map is its own inverse, so one function serves both ways. An engine that holds no
//! right-handed data of its own needs none of them: the physics is the same in a mirror.
//!
//! ```
//! use ubot_physics_api::{DVec3, right_handed};
//!
//! let v = DVec3::new(1.0, 2.0, 3.0);
//! assert_eq!(right_handed::vector(v), DVec3::new(1.0, -2.0, 3.0));
//! assert_eq!(right_handed::angular(v), DVec3::new(-1.0, 2.0, -3.0));
//! ```

use glam::{DMat3, DQuat, DVec3};

use crate::{Inertia, Pose};

/// A position, or a mesh's or hull's vertex: (x, -y, z).
#[inline]
pub const fn position(position: DVec3) -> DVec3 {
    vector(position)
}

/// A velocity, acceleration, force or direction: (x, -y, z).
#[inline]
pub const fn vector(vector: DVec3) -> DVec3 {
    DVec3::new(vector.x, -vector.y, vector.z)
}

/// An angular velocity, angular acceleration or torque: (-x, y, -z).
#[inline]
pub const fn angular(vector: DVec3) -> DVec3 {
    DVec3::new(-vector.x, vector.y, -vector.z)
}

/// A quaternion: (-x, y, -z, w).
#[inline]
pub const fn rotation(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(-rotation.x, rotation.y, -rotation.z, rotation.w)
}

/// An angle about Z: negated.
#[inline]
pub const fn yaw(yaw: f64) -> f64 {
    -yaw
}

/// A position and a rotation together.
#[inline]
pub const fn pose(pose: Pose) -> Pose {
    Pose::new(position(pose.position), rotation(pose.rotation))
}

/// A triangle's indices, with the winding swapped. Its vertices go through [`position`].
#[inline]
pub const fn triangle([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, c, b]
}

/// A centre of mass and its tensor, whose xy and yz products change sign.
pub fn inertia(inertia: Inertia) -> Inertia {
    let mirror = DMat3::from_diagonal(vector(DVec3::ONE));
    Inertia::new(
        position(inertia.center_of_mass),
        mirror * inertia.tensor * mirror,
    )
}
