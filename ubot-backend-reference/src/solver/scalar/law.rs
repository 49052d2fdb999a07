//! How a constraint's impulse λ depends on its velocity u, for an estimate λ̂ and a penalty ρ.

use ubot_physics_api::{DMat3, DVec3};

use super::{Bounded, Contact};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Law {
    Contact(Contact),
    Joint(Bounded),
}

impl Law {
    /// λ̂.
    #[inline]
    pub(super) fn impulse(&self) -> DVec3 {
        match self {
            Self::Contact(law) => law.impulse,
            Self::Joint(law) => law.impulse,
        }
    }

    #[inline]
    pub(super) fn set_impulse(&mut self, impulse: DVec3) {
        match self {
            Self::Contact(law) => law.impulse = impulse,
            Self::Joint(law) => law.impulse = impulse,
        }
    }

    /// By how much `velocity` breaks the rigid law, or less than 0.
    pub(super) fn violation(&self, velocity: DVec3) -> f64 {
        match self {
            Self::Contact(law) => law.violation(velocity),
            Self::Joint(law) => law.violation(velocity),
        }
    }

    /// λ(u).
    #[inline]
    pub(super) fn impulse_at(&self, velocity: DVec3, penalty: f64) -> DVec3 {
        match self {
            Self::Contact(law) => law.impulse_at(velocity, penalty),
            Self::Joint(law) => law.impulse_at(velocity, penalty),
        }
    }

    /// G = -∂λ/∂u, which is symmetric and positive semidefinite. `None` where it is zero.
    #[inline]
    pub(super) fn stiffness_at(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        match self {
            Self::Contact(law) => law.stiffness_at(velocity, penalty),
            Self::Joint(law) => law.stiffness_at(velocity, penalty),
        }
    }

    /// dᵀ λ(u) and dᵀ G d, for a direction d.
    #[inline]
    pub(super) fn along(&self, direction: DVec3, velocity: DVec3, penalty: f64) -> [f64; 2] {
        match self {
            Self::Contact(law) => law.along(direction, velocity, penalty),
            Self::Joint(law) => {
                let stiffness = law
                    .stiffness_at(velocity, penalty)
                    .map_or(0.0, |matrix| matrix.x_axis.x);
                [
                    direction.dot(law.impulse_at(velocity, penalty)),
                    stiffness * direction.length_squared(),
                ]
            }
        }
    }

    /// Whether its bounds allow any impulse.
    pub(super) fn is_enabled(&self) -> bool {
        match self {
            Self::Contact(law) => law.max_impulse > 0.0,
            Self::Joint(law) => law.max > 0.0,
        }
    }

    /// Sets λ̂ to λ(u). Returns |Δλ̂| / ρ, the velocity by which the rigid law is still violated.
    pub(super) fn update_impulse(&mut self, velocity: DVec3, penalty: f64) -> f64 {
        let (before, after) = (self.impulse(), self.impulse_at(velocity, penalty));
        self.set_impulse(after);
        after.distance(before) / penalty
    }

    /// G while the constraint stays as λ̂ has it. `None` where it is zero.
    #[inline]
    pub(super) fn warm_stiffness(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        match self {
            Self::Contact(law) => law.warm_stiffness(velocity, penalty),
            Self::Joint(law) => law.warm_stiffness(penalty),
        }
    }

    /// Whether λ and u keep the inequalities of the rigid law, to a velocity of `allowed`.
    #[inline]
    pub(super) fn allows(&self, impulse: DVec3, velocity: DVec3, allowed: f64) -> bool {
        match self {
            Self::Contact(law) => law.allows(impulse, velocity, allowed),
            Self::Joint(law) => law.allows(impulse, velocity, allowed),
        }
    }
}
