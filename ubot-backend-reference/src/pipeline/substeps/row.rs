//! The rows of joints and constraints, and the laws that the rigid ones have in each solve.
//!
//! ```text
//! opening kick     J v + C / h + h/2 J̇ v = 0     so that C = 0 after the drift
//! other kicks      J v = 0
//! split impulse    J Δx + C = 0
//! ```
//!
//! A limit has ≥ for =, and acts in the other kicks only while C = 0.

use ubot_physics_api::DVec3;

use crate::solver::scalar::Bounded;

/// A greater error of an equality, in metres or radians, is left to the split impulse, since as a
/// velocity it would launch the bodies.
const MAX_KICKED_ERROR: f64 = 1e-4;
/// A joint this close to a limit is at it, in metres or radians.
pub(super) const AT_LIMIT: f64 = 1e-6;

/// Which solve is meant.
#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    /// Each with the length of its substep.
    Opening(f64),
    Closing(f64),
    Impact,
    /// With the greatest error that it may correct.
    Correction(f64),
}

impl Phase {
    /// For how long forces act, in seconds.
    #[inline]
    pub(super) fn kick(self) -> f64 {
        match self {
            Self::Opening(substep) | Self::Closing(substep) => 0.5 * substep,
            Self::Impact | Self::Correction(_) => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Its number in the problem.
    pub(super) constraint: usize,
    /// The member that stores the model or the constraint, and the joint's or constraint's index.
    pub(super) member: usize,
    pub(super) index: usize,
    pub(super) kind: Kind,
    /// C, and J̇ v.
    pub(super) error: DVec3,
    pub(super) curvature: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Joint(JointRow),
    Constraint(ConstraintRow),
}

/// In the order of a joint's warm starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JointRow {
    Friction,
    LowerLimit,
    UpperLimit,
    Mimic,
}

/// Three rows of a constraint.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConstraintRow {
    /// Body B, unless that is the world.
    pub(super) other: Option<usize>,
    pub(super) part: Part,
    /// 1 for each row that counts, and 0 for each that is redundant.
    pub(super) kept: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    /// The frames' origins coincide. These are r_A and r_B.
    Position([DVec3; 2]),
    /// The frames turn alike, but for this axis, which is zero in a weld.
    Rotation(DVec3),
}

impl Row {
    /// Whether it constrains a position, and not just a velocity.
    pub(super) fn has_position(&self) -> bool {
        !matches!(self.kind, Kind::Joint(JointRow::Friction))
    }

    /// Whether the split impulse has to mend it.
    pub(super) fn is_violated(&self) -> bool {
        match self.kind {
            Kind::Joint(JointRow::LowerLimit | JointRow::UpperLimit) => self.error.x < -AT_LIMIT,
            _ => self.error.length() > MAX_KICKED_ERROR,
        }
    }

    /// The law and b of an equality, whose J v is `velocity` and whose last force was `force`.
    pub(super) fn equality(&self, phase: Phase, velocity: DVec3, force: DVec3) -> (Bounded, DVec3) {
        let bias = match phase {
            Phase::Opening(h) if self.is_violated() => velocity + 0.5 * h * self.curvature,
            Phase::Opening(h) => velocity + self.error / h + 0.5 * h * self.curvature,
            Phase::Closing(_) | Phase::Impact => velocity,
            Phase::Correction(furthest) => self.error.clamp_length_max(furthest),
        };
        (
            Bounded::new(f64::NEG_INFINITY, f64::INFINITY, force * phase.kick()),
            bias,
        )
    }

    /// The same for a limit (JOINT-2).
    pub(super) fn limit(&self, phase: Phase, velocity: f64, effort: f64) -> (Bounded, DVec3) {
        let bias = match phase {
            Phase::Opening(h) => velocity + self.error.x.max(0.0) / h,
            Phase::Closing(_) | Phase::Impact if self.error.x <= AT_LIMIT => velocity,
            Phase::Closing(_) | Phase::Impact => return (Bounded::FREE, DVec3::ZERO),
            Phase::Correction(furthest) => self.error.x.max(-furthest),
        };
        (
            Bounded::new(0.0, f64::INFINITY, DVec3::X * effort * phase.kick()),
            DVec3::X * bias,
        )
    }
}
