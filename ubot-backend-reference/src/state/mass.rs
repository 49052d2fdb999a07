//! A body's mass properties, in principal axes.

use ubot_physics_api::{DQuat, DVec3, Inertia, Pose};

/// Mass and inertia, along the principal axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mass {
    pub(crate) kilograms: f64,
    /// In 1/kg.
    pub(crate) inverse: f64,
    /// The principal moments, in kg·m². The middle one is `y`.
    pub(crate) moments: DVec3,
    pub(crate) inverse_moments: DVec3,
    /// The centre of mass in the body's frame, in metres.
    pub(crate) center: DVec3,
    /// The rotation from the principal axes to the body's.
    pub(crate) axes: DQuat,
    /// Whether those two leave the body's frame as it is.
    pub(super) is_aligned: bool,
}

impl Mass {
    pub(crate) fn new(kilograms: f64, inertia: &Inertia) -> Self {
        let (mut moments, mut axes) = inertia.principal_axes();
        for _ in 0..2 {
            if (moments.y - moments.x) * (moments.y - moments.z) > 0.0 {
                // A third of a turn about (1, 1, 1) names each axis after the one before it.
                moments = DVec3::new(moments.y, moments.z, moments.x);
                axes *= DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5);
            }
        }
        // Rounding can leave the least moment of a needle at or below zero.
        let moments = moments.max(DVec3::splat(1e-14 * moments.max_element()));
        Self {
            kilograms,
            inverse: kilograms.recip(),
            moments,
            inverse_moments: moments.recip(),
            center: inertia.center_of_mass,
            axes,
            is_aligned: inertia.center_of_mass == DVec3::ZERO && axes == DQuat::IDENTITY,
        }
    }

    /// The pose of the body's origin, from that of its centre of mass and principal axes.
    #[inline(always)]
    pub(super) fn origin(&self, principal: Pose) -> Pose {
        if self.is_aligned {
            return principal;
        }
        let rotation = principal.rotation * self.axes.conjugate();
        Pose::new(principal.position - rotation * self.center, rotation)
    }
}
