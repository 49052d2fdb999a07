//! One box at rest on the ground at 1 kHz, where a step is all overhead.

use ubot_physics_api::BodyState;
use ubot_physics_api::glam::{DQuat, DVec2, DVec3};

use super::setup::{Part, Setup, grid_point, largest, scaled, side_for};
use crate::bench::Figure;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(100_000, 1000.0, judge);
    let count = scaled(1, scale);
    let side = side_for(count);
    setup.add_ground(DVec2::splat(side as f64 + 4.0));
    let cube = Part::cuboid(DVec3::splat(0.5));
    for index in 0..count {
        setup.add_body(
            &cube,
            grid_point(index, side, 2.0) + 0.5 * DVec3::Z,
            DQuat::IDENTITY,
        );
    }
    setup
}

/// The bound on sag is that of PHYS-4. Without it, a box that fell straight through would pass.
fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let moves = || setup.displacements(states);
    vec![
        Figure::new(
            "creep",
            1e3 * largest(moves().map(|moved| moved.truncate().length())),
            0.1,
            "mm",
        ),
        Figure::new(
            "sag",
            1e3 * largest(moves().map(|moved| moved.z.abs())),
            5.0,
            "mm",
        ),
    ]
}
