//! Turning: by a given angle, and freely under a body's own inertia.

use ubot_physics_api::{DQuat, DVec3};

use crate::tuning::{GENTLE_TUMBLE, MAX_TUMBLE};

/// The most parts that one tick's tumble is divided into. More would only refine absurd spins.
const MAX_PARTS: f64 = 64.0;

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

/// The rotation about `angle`'s direction by its length, in radians.
#[inline(always)]
pub(super) fn turn(angle: DVec3) -> DQuat {
    let (sine, cosine) = half_angle(angle.length_squared());
    DQuat::from_vec4((angle * sine).extend(cosine))
}

/// Takes the rounding out of a quaternion that is nearly of unit length, without a square root.
#[inline]
pub(super) fn renormalized(rotation: DQuat) -> DQuat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// Lets a body turn freely. `momentum` is its angular momentum along its principal axes, and `y`
/// has the middle moment. Gives the turn, in those axes, and the momentum along them afterwards.
///
/// Both ways of doing it keep the momentum exactly, and the energy from drifting (PHYS-2).
#[inline(always)]
pub(super) fn tumble(momentum: DVec3, inverse_moments: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let rates = inverse_moments * seconds;
    let greatest = rates.x.max(rates.z);
    if momentum.length_squared() * greatest * greatest > GENTLE_TUMBLE * GENTLE_TUMBLE {
        return tumble_by_parts(momentum, inverse_moments, seconds);
    }
    // The implicit midpoint rule for dl/dt = l × ω. At so small an angle, two rounds converge.
    let mut middle = momentum;
    for _ in 0..2 {
        middle = momentum + middle.cross(middle * (0.5 * rates));
    }
    let rotation = turn(middle * rates);
    (rotation, rotation.conjugate() * momentum)
}

/// The energy splits into three terms, `l²/2Iy + (1/Ix - 1/Iy) lx²/2 + (1/Iz - 1/Iy) lz²/2`, and
/// each alone is a plain rotation. Taking them in turns is stable at any spin, and exact for a body
/// with two equal moments.
#[inline(never)]
fn tumble_by_parts(mut momentum: DVec3, inverse_moments: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let rates = (inverse_moments - inverse_moments.y) * seconds;
    let square_angle = (rates.x * rates.z).abs() * momentum.length_squared();
    // The first term commutes with the others, so it takes the whole time at once.
    let mut rotation = turn(momentum * (inverse_moments.y * seconds));
    let (parts, rates) = if square_angle < MAX_TUMBLE * MAX_TUMBLE {
        (1, rates)
    } else {
        let parts = (square_angle.sqrt() / MAX_TUMBLE).ceil().min(MAX_PARTS);
        (parts as u32, rates / parts)
    };
    for _ in 0..parts {
        turn_about::<0>(0.5 * rates.x, &mut rotation, &mut momentum);
        turn_about::<2>(rates.z, &mut rotation, &mut momentum);
        turn_about::<0>(0.5 * rates.x, &mut rotation, &mut momentum);
    }
    (rotation, momentum)
}

/// Turns the body about one of its axes. Seen from the body, the momentum turns the other way.
#[inline(always)]
fn turn_about<const AXIS: usize>(rate: f64, rotation: &mut DQuat, momentum: &mut DVec3) {
    let angle = rate * momentum[AXIS];
    let (sine, c) = half_angle(angle * angle);
    let s = sine * angle;
    let (u, v) = ((AXIS + 1) % 3, (AXIS + 2) % 3);

    let (q, mut turned) = (rotation.to_array(), [0.0; 4]);
    (turned[AXIS], turned[3]) = (c * q[AXIS] + s * q[3], c * q[3] - s * q[AXIS]);
    (turned[u], turned[v]) = (c * q[u] + s * q[v], c * q[v] - s * q[u]);
    *rotation = DQuat::from_array(turned);

    let (sin, cos, l) = (2.0 * s * c, 1.0 - 2.0 * s * s, *momentum);
    (momentum[u], momentum[v]) = (cos * l[u] + sin * l[v], cos * l[v] - sin * l[u]);
}
