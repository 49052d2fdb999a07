//! Boxes that tumble through empty space at 1 kHz, where the exact motion is known.

use ubot_physics_api::BodyState;
use ubot_physics_api::glam::{DQuat, DVec3};

use super::setup::{Part, Setup, grid_point, largest, random_rotation, random_vector, scaled};
use crate::bench::Figure;
use crate::random::Random;

/// Three different edges, so that the spin wanders in the body.
const HALF_EXTENTS: DVec3 = DVec3::new(0.3, 0.2, 0.1);

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(2000, 1000.0, judge);
    setup.gravity = DVec3::ZERO;
    let count = scaled(1000, scale);
    let side = (count as f64).cbrt().round() as usize;
    let drone = Part::cuboid(HALF_EXTENTS);
    let mut random = Random::new(3);
    for index in 0..count {
        setup.add_body(
            &drone,
            grid_point(index, side, 50.0),
            random_rotation(&mut random),
        );
    }
    for body in &mut setup.bodies {
        body.linear_velocity = random_vector(&mut random, 2.0);
        body.angular_velocity = random_vector(&mut random, 2.0);
    }
    setup
}

/// L = R I Rᵀ ω, up to the factor m / 3, which a ratio does not need.
fn angular_momentum(rotation: DQuat, angular_velocity: DVec3) -> DVec3 {
    let squares = HALF_EXTENTS * HALF_EXTENTS;
    let moments = squares.element_sum() - squares;
    rotation * (moments * (rotation.inverse() * angular_velocity))
}

fn judge(setup: &Setup, states: &[BodyState], seconds: f64) -> Vec<Figure> {
    let position_errors = setup
        .displacements(states)
        .zip(&setup.bodies)
        .map(|(moved, body)| moved.distance(body.linear_velocity * seconds));
    let momentum_errors = setup.bodies.iter().zip(states).map(|(body, state)| {
        let first = angular_momentum(body.transform.rotation, body.angular_velocity);
        angular_momentum(state.pose.rotation, state.angular_velocity).distance(first)
            / first.length()
    });
    vec![
        Figure::new(
            "position error",
            1e3 * largest(position_errors),
            0.001,
            "mm",
        ),
        Figure::new(
            "angular momentum error",
            largest(momentum_errors),
            0.0005,
            "",
        ),
    ]
}
