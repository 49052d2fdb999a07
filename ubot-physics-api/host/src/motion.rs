//! The measured velocity of a movable component that no solver moves.

use ubot_physics_api::{DVec3, Pose};

/// The velocity of an origin and an angular velocity, in SI units and world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Twist {
    pub(crate) linear: DVec3,
    pub(crate) angular: DVec3,
}

impl Twist {
    /// The constant twist that goes from one pose to another in `seconds`, the short way round.
    pub(crate) fn between(from: Pose, to: Pose, seconds: f64) -> Self {
        let rotation = to.rotation * from.rotation.conjugate();
        // atan2 keeps its precision for small angles, where acos loses it.
        let angle = 2.0 * rotation.xyz().length().atan2(rotation.w.abs());
        Self {
            linear: (to.position - from.position) / seconds,
            angular: rotation.xyz().normalize_or_zero() * angle.copysign(rotation.w) / seconds,
        }
    }

    /// The twist of a point that is fixed to the same body, `offset` away: v + ω × r.
    pub(crate) fn at(self, offset: DVec3) -> Self {
        Self {
            linear: self.linear + self.angular.cross(offset),
            ..self
        }
    }
}

/// The two parts of a kinematic component's velocity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    /// Its pose before the application first moved it since the last frame.
    pub(crate) start: Option<Pose>,
    /// From the application's moves in the last frame.
    pub(crate) swept: Twist,
    /// From the bound body that it is attached below.
    pub(crate) carried: Twist,
}

impl Motion {
    pub(crate) fn twist(&self) -> Twist {
        Twist {
            linear: self.swept.linear + self.carried.linear,
            angular: self.swept.angular + self.carried.angular,
        }
    }
}
