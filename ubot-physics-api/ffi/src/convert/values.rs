//! Converts the plain values, bit for bit, in both directions.

use ubot_physics_api::glam::{DMat3, DQuat, DVec3};
use ubot_physics_api::{Capabilities, Inertia, Pose, Transform};

use crate::abi::*;

/// Converts both ways between two structs whose fields have the same names.
macro_rules! same_fields {
    ($($c:ident, $rust:ident: $($field:ident),+;)*) => {$(
        impl From<$rust> for $c {
            fn from(value: $rust) -> Self {
                Self { $($field: value.$field.into()),+ }
            }
        }
        impl From<$c> for $rust {
            fn from(value: $c) -> Self {
                Self { $($field: value.$field.into()),+ }
            }
        }
    )*};
}

same_fields! {
    UbotVec3, DVec3: x, y, z;
    UbotQuat, DQuat: x, y, z, w;
    UbotPose, Pose: position, rotation;
    UbotTransform, Transform: translation_cm, rotation, scale;
}

impl From<Inertia> for UbotInertia {
    fn from(inertia: Inertia) -> Self {
        Self {
            center_of_mass: inertia.center_of_mass.into(),
            tensor: inertia.tensor.to_cols_array(),
        }
    }
}

impl From<UbotInertia> for Inertia {
    fn from(inertia: UbotInertia) -> Self {
        Self {
            center_of_mass: inertia.center_of_mass.into(),
            tensor: DMat3::from_cols_array(&inertia.tensor),
        }
    }
}

impl From<UbotTriangle> for [u32; 3] {
    fn from(UbotTriangle { a, b, c }: UbotTriangle) -> Self {
        [a, b, c]
    }
}

macro_rules! capability_bits {
    ($($field:ident = $bit:ident,)*) => {
        pub(crate) fn capability_bits(capabilities: Capabilities) -> u64 {
            0 $(| if capabilities.$field { $bit } else { 0 })*
        }

        pub(crate) fn capabilities_from_bits(bits: u64) -> Capabilities {
            let mut capabilities = Capabilities::NONE;
            $(capabilities.$field = bits & $bit != 0;)*
            capabilities
        }
    };
}

capability_bits! {
    rigid_bodies = UBOT_CAP_RIGID_BODIES,
    contacts = UBOT_CAP_CONTACTS,
    static_scene_geometry = UBOT_CAP_STATIC_SCENE_GEOMETRY,
    kinematic_foreign_bodies = UBOT_CAP_KINEMATIC_FOREIGN_BODIES,
    accelerations = UBOT_CAP_ACCELERATIONS,
    deterministic = UBOT_CAP_DETERMINISTIC,
    articulations = UBOT_CAP_ARTICULATIONS,
    maximal_coordinate_joints = UBOT_CAP_MAXIMAL_COORDINATE_JOINTS,
    differentiable = UBOT_CAP_DIFFERENTIABLE,
    soft_bodies = UBOT_CAP_SOFT_BODIES,
    cloth = UBOT_CAP_CLOTH,
    particles = UBOT_CAP_PARTICLES,
}
