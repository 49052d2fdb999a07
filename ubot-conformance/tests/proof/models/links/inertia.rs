//! Faults against MODEL-4 and MODEL-8: masses, tensors and exact dynamics.

use ubot_physics_api::{DMat3, DVec3, Inertia};

use crate::models::fault::Fault;
use crate::models::rig::{Rig, SOUND};

fn diagonal(tensor: DMat3) -> DMat3 {
    DMat3::from_diagonal(DVec3::new(
        tensor.x_axis.x,
        tensor.y_axis.y,
        tensor.z_axis.z,
    ))
}

pub(super) const FAULTS: &[Fault] = &[
    (
        "mass_and_tensor_are_used",
        "tensor comes from the shapes",
        Rig {
            link: |it| it.inertia = Inertia::from_shapes(&it.shapes, it.mass).unwrap_or(it.inertia),
            ..SOUND
        },
    ),
    (
        "mass_and_tensor_are_used",
        "0.001 kg",
        Rig {
            link: |it| it.mass = it.mass.max(0.01),
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "dropped or inverted",
        Rig {
            link: |it| it.inertia.tensor = diagonal(it.inertia.tensor),
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "dropped or inverted",
        Rig {
            link: |it| it.inertia.tensor = 2.0 * diagonal(it.inertia.tensor) - it.inertia.tensor,
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "centre of mass is ignored",
        Rig {
            link: |it| it.inertia.center_of_mass = DVec3::ZERO,
            ..SOUND
        },
    ),
    (
        "pendulum_has_its_period",
        "adds inertia",
        Rig {
            joint: |it| it.armature += 0.01,
            ..SOUND
        },
    ),
    (
        "accelerations_are_exact",
        "acceleration of",
        Rig {
            joint: |it| it.armature += 0.02,
            ..SOUND
        },
    ),
    (
        "joints_stay_closed",
        "gap",
        Rig {
            joint: |it| it.origin.position *= 1.0003,
            ..SOUND
        },
    ),
];
