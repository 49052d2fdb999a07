//! Rotation vectors, and the torque-free rotation of a rigid body.

use ubot_physics_api::{DQuat, DVec3};

use crate::tuning::{MAX_SPLITTING_ANGLE, MIDPOINT_ANGLE};

/// The most steps of the splitting method in one tick. More would only refine absurd spins.
const MAX_SPLITTING_STEPS: f64 = 64.0;

/// sin(θ/2) / θ and cos(θ/2), from θ².
#[inline(always)]
fn half_angle(square: f64) -> (f64, f64) {
    // Below 0.1 rad these Taylor series are right to 1e-15, and several times faster.
    if square < 0.01 {
        let x = square;
        let sine = 0.5 + x * (-1.0 / 48.0 + x * (1.0 / 3840.0 - x * (1.0 / 645_120.0)));
        let cosine = 1.0 + x * (-1.0 / 8.0 + x * (1.0 / 384.0 - x * (1.0 / 46_080.0)));
        return (sine, cosine);
    }
    let angle = square.sqrt();
    let (sine, cosine) = (0.5 * angle).sin_cos();
    (sine / angle, cosine)
}

/// The exponential map: the rotation about `angle`'s direction by its length, in radians.
#[inline(always)]
pub(super) fn exp(angle: DVec3) -> DQuat {
    let (sine, cosine) = half_angle(angle.length_squared());
    DQuat::from_vec4((angle * sine).extend(cosine))
}

/// The shortest rotation vector that takes `start` to `end`, in world axes.
#[inline]
pub(crate) fn rotation_between(start: DQuat, end: DQuat) -> DVec3 {
    if start == end {
        return DVec3::ZERO;
    }
    let turn = end * start.conjugate();
    let (axis, sine) = turn.xyz().normalize_and_length();
    axis * (2.0 * sine.atan2(turn.w.abs())).copysign(turn.w)
}

/// One Newton step towards unit length, which needs no square root.
#[inline]
pub(super) fn renormalized(rotation: DQuat) -> DQuat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// A solution of Euler's equations without torque, in principal axes of which `y` has the middle
/// moment. Both methods conserve the angular momentum exactly, and the energy without drift (PHYS-2).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FreeRotation {
    pub(super) rotation: DQuat,
    /// The angular momentum afterwards.
    pub(super) momentum: DVec3,
}

impl FreeRotation {
    #[inline(always)]
    pub(super) fn new(momentum: DVec3, inverse_moments: DVec3, seconds: f64) -> Self {
        let rates = inverse_moments * seconds;
        let greatest = rates.x.max(rates.z);
        if momentum.length_squared() * greatest * greatest > MIDPOINT_ANGLE * MIDPOINT_ANGLE {
            return Self::by_splitting(momentum, inverse_moments, seconds);
        }
        // The implicit midpoint rule for dl/dt = l × ω. At so small an angle, two rounds converge.
        let mut middle = momentum;
        for _ in 0..2 {
            middle = momentum + middle.cross(middle * (0.5 * rates));
        }
        let rotation = exp(middle * rates);
        let momentum = rotation.conjugate() * momentum;
        Self { rotation, momentum }
    }

    /// Strang splitting of the energy `l²/2Iy + (1/Ix - 1/Iy) lx²/2 + (1/Iz - 1/Iy) lz²/2`. Each
    /// term alone is a plain rotation. It is stable at any spin, and exact for a symmetric top.
    #[inline(never)]
    fn by_splitting(momentum: DVec3, inverse_moments: DVec3, seconds: f64) -> Self {
        let rates = (inverse_moments - inverse_moments.y) * seconds;
        let square_angle = (rates.x * rates.z).abs() * momentum.length_squared();
        // The first term commutes with the others, so it takes the whole time at once.
        let rotation = exp(momentum * (inverse_moments.y * seconds));
        let (steps, rates) = if square_angle < MAX_SPLITTING_ANGLE * MAX_SPLITTING_ANGLE {
            (1, rates)
        } else {
            let steps = square_angle.sqrt() / MAX_SPLITTING_ANGLE;
            let steps = steps.ceil().min(MAX_SPLITTING_STEPS);
            (steps as u32, rates / steps)
        };
        let mut free = Self { rotation, momentum };
        for _ in 0..steps {
            free.rotate_about::<0>(0.5 * rates.x);
            free.rotate_about::<2>(rates.z);
            free.rotate_about::<0>(0.5 * rates.x);
        }
        free
    }

    /// Rotates about one principal axis. In the body's frame, the momentum turns the other way.
    #[inline(always)]
    fn rotate_about<const AXIS: usize>(&mut self, rate: f64) {
        let angle = rate * self.momentum[AXIS];
        let (sine, c) = half_angle(angle * angle);
        let s = sine * angle;
        let (u, v) = ((AXIS + 1) % 3, (AXIS + 2) % 3);

        let (q, mut turned) = (self.rotation.to_array(), [0.0; 4]);
        (turned[AXIS], turned[3]) = (c * q[AXIS] + s * q[3], c * q[3] - s * q[AXIS]);
        (turned[u], turned[v]) = (c * q[u] + s * q[v], c * q[v] - s * q[u]);
        self.rotation = DQuat::from_array(turned);

        let (sin, cos, l) = (2.0 * s * c, 1.0 - 2.0 * s * s, self.momentum);
        (self.momentum[u], self.momentum[v]) = (cos * l[u] + sin * l[v], cos * l[v] - sin * l[u]);
    }
}
