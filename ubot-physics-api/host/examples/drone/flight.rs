//! The airframe and its flight controller. Nothing here knows of a world or a backend.

use ubot_physics_api::{BodyState, DMat3, DVec3, Inertia, ext::Wrench};

pub(crate) const GRAVITY: f64 = 9.8;
/// In kilograms.
pub(crate) const MASS: f64 = 1.0;
/// The airframe is a solid box of this size, in metres.
pub(crate) const SIZE: DVec3 = DVec3::new(0.3, 0.3, 0.1);

/// Each rotor's distance from the centre along X and along Y, in metres.
const ARM: f64 = 0.15;
/// Of one rotor, in N.
const MAX_THRUST: f64 = 8.0;
/// A rotor's reaction torque for each newton of thrust, in metres.
const DRAG: f64 = 0.02;
/// The natural frequencies of the two critically damped loops, in rad/s.
const POSITION_BANDWIDTH: f64 = 2.5;
const ATTITUDE_BANDWIDTH: f64 = 25.0;

pub(crate) fn inertia() -> Inertia {
    let squares = SIZE * SIZE;
    let moments = (squares.element_sum() - squares) * MASS / 12.0;
    Inertia::new(DVec3::ZERO, DMat3::from_diagonal(moments))
}

/// Cascaded PD control: the position loop picks a thrust vector, and the attitude loop tilts the
/// airframe towards it.
pub(crate) fn track(state: &BodyState, position: DVec3, velocity: DVec3) -> Wrench {
    let pd =
        |bandwidth: f64, error: DVec3, rate: DVec3| bandwidth * (bandwidth * error + 2.0 * rate);
    let acceleration = pd(
        POSITION_BANDWIDTH,
        position - state.pose.position,
        velocity - state.linear_velocity,
    );
    let force = MASS * (acceleration + GRAVITY * DVec3::Z);

    // In body axes from here on.
    let to_body = state.pose.rotation.inverse();
    let tilt = DVec3::Z.cross(to_body * force.normalize_or(DVec3::Z));
    let angular_acceleration = pd(ATTITUDE_BANDWIDTH, tilt, to_body * -state.angular_velocity);
    let wrench = mix((to_body * force).z, inertia().tensor * angular_acceleration);
    Wrench::new(
        state.pose.rotation * wrench.force,
        state.pose.rotation * wrench.torque,
    )
}

/// Shares a thrust and a torque among four rotors, and returns what they give within their limits.
fn mix(thrust: f64, torque: DVec3) -> Wrench {
    let mut total = Wrench::ZERO;
    for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)] {
        let spin = x * y;
        let share = thrust + (y * torque.x - x * torque.y) / ARM + spin * torque.z / DRAG;
        let lift = (share / 4.0).clamp(0.0, MAX_THRUST) * DVec3::Z;
        total = total + Wrench::from_force_at(lift, ARM * DVec3::new(x, y, 0.0));
        total.torque += spin * DRAG * lift;
    }
    total
}
