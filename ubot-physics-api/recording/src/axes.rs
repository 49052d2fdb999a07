//! From the contract's left-handed axes, with Z up, to glTF's right-handed ones, with Y up.
//!
//! Swapping Y and Z changes the handedness and the up axis at once, so the picture is not mirrored.

use ubot_physics_api::{DQuat, DVec3};

/// A position or a normal.
pub(crate) fn vector(vector: DVec3) -> [f32; 3] {
    [vector.x, vector.z, vector.y].map(|x| x as f32)
}

/// The axis is a pseudovector, so the swap also negates it.
pub(crate) fn rotation(rotation: DQuat) -> [f32; 4] {
    [-rotation.x, -rotation.z, -rotation.y, rotation.w].map(|x| x as f32)
}

/// The swap negates (b - a) × (c - a), and reversing the winding restores it.
pub(crate) fn triangle([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, c, b]
}
