//! How a body's mass is spread, in the form that the engine works with.

use ubot_physics_api::{DMat3, DQuat, DVec3, Inertia};

use crate::collision::Piece;

/// Mass and inertia, along the principal axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mass {
    /// In 1/kg.
    pub(crate) inverse: f64,
    /// The principal moments, in kg·m². The middle one is `y`.
    pub(crate) moments: DVec3,
    pub(crate) inverse_moments: DVec3,
    /// The centre of mass in the body's frame, in metres.
    pub(crate) center: DVec3,
    /// The rotation from the principal axes to the body's.
    pub(crate) axes: DQuat,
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
            inverse: kilograms.recip(),
            moments,
            inverse_moments: moments.recip(),
            center: inertia.center_of_mass,
            axes,
        }
    }

    /// Spreads the mass evenly, counting an overlap once for each piece in it (UNIT-5).
    pub(crate) fn of_pieces(kilograms: f64, pieces: &[Piece]) -> Self {
        let solids: Vec<(f64, Inertia)> = pieces.iter().map(Piece::solid).collect();
        let volume: f64 = solids.iter().map(|solid| solid.0).sum();
        let moment = |(volume, inertia): &(f64, Inertia)| *volume * inertia.center_of_mass;
        let center = solids.iter().map(moment).sum::<DVec3>() / volume;
        // Steiner: I = I_own + m (|d|² 1 - d dᵀ).
        let about_center = |(volume, inertia): &(f64, Inertia)| {
            let d = inertia.center_of_mass - center;
            let outer = DMat3::from_cols(d * d.x, d * d.y, d * d.z);
            inertia.tensor + (DMat3::IDENTITY * d.length_squared() - outer) * *volume
        };
        let tensor = solids.iter().map(about_center).sum::<DMat3>() * (kilograms / volume);
        Self::new(kilograms, &Inertia::new(center, tensor))
    }

    /// False if shapes too large for `f64` made it overflow.
    pub(crate) fn is_finite(&self) -> bool {
        self.moments.is_finite() && self.inverse_moments.is_finite() && self.center.is_finite()
    }
}
